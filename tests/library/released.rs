//! Programs that were written to the first release's manual. They use only what it had, and must keep compiling.

use gcnsat::{
    Candidate, Cost, CoverGraph, Dag, DagBuilder, Effort, Error, Extractor, Goal, Method, Objective, Optimised,
    Optimiser, OptimiserBuilder, TextError, Value,
};

fn dag(text: &str) -> Dag {
    text.parse().expect("the DAG parses")
}

#[test]
fn the_manuals_calls_keep_their_types() -> Result<(), Error> {
    let builder: OptimiserBuilder = Optimiser::builder().processor("gfx906")?.effort(Effort::Default);
    let optimiser: Optimiser = builder.objective(Objective::Size).cost_model("")?.disable("shift-add")?.build();
    let mut dags: Vec<Result<Dag, TextError>> = Dag::parse_all("(uitofp (and (lshr pixel 8) 0xff))");
    let mut dag = dags.remove(0)?;
    dag.set_flush_denormals(true, false);
    let code: Optimised = std::thread::scope(|scope| scope.spawn(|| optimiser.optimise(&dag)).join().unwrap())?;
    let (assembly, cost, score): (&str, Cost, f64) = (code.assembly(), code.cost(), code.score());
    assert!(assembly.contains("v_cvt_f32_ubyte1") && assembly.contains("f32 denormals flushed"));
    assert_eq!((cost.instructions, score, code.is_optimal()), (1, cost.cycles as f64, false));
    let (story, llvm): (String, String) = (optimiser.explain(&dag)?, dag.to_llvm());
    assert!(story.contains("byte-extract") && llvm.contains(dag.name()));
    Ok(())
}

#[test]
fn a_built_dag_equals_the_written_one() {
    let mut built = DagBuilder::new("scale it");
    let (pixel, gain) = (built.input("pixel", "i8 zeroext"), built.input("t1", "f32 uniform"));
    let level = built.operation("uitofp", &[pixel]);
    let product = built.operation("fmul nsz", &[level, gain]);
    let results = [built.operation("fadd", &[product, Value::float(-1e-3)]), level];
    let written = r#"(dag "scale it" (in (pixel i8 zeroext) (t1 f32 uniform))
        (let level (uitofp pixel)) (out (fadd (fmul nsz level t1) -0.001) level))"#;
    assert_eq!(built.finish(&results).unwrap().to_string(), dag(written).to_string());
}

#[test]
fn a_builders_words_stay_words() {
    let mut built = DagBuilder::new("f");
    let x = built.input("x", "i32");
    let sum = built.operation("add t1 t1)) (let z (neg", &[x]);
    assert!(built.finish(&[sum]).is_err());
}

#[test]
fn a_bad_dag_costs_only_itself() {
    let dags = Dag::parse_all("(add a b)\n(ad a b)\n(sub a b)\n  (mull a b)");
    let places: Vec<_> = dags.iter().map(|dag| dag.as_ref().err().map(|error| (error.line, error.column))).collect();
    assert_eq!(places, [None, Some((2, 2)), None, Some((4, 4))]);
}

#[test]
fn errors_have_their_kinds() {
    assert_eq!(Optimiser::builder().processor("gfx9000").unwrap_err(), Error::UnknownProcessor("gfx9000".into()));
    assert_eq!(Optimiser::builder().disable("lower").unwrap_err(), Error::UnknownRule("lower".into()));
    assert!(matches!(Optimiser::builder().rules("mine", "(rule"), Err(Error::Text(_))));
    assert!(matches!(Optimiser::builder().cost_model("[instructions]\nv_ad_f32 = 1"), Err(Error::Text(_))));
    let crowded = dag("(dag f (in (v v1024i32)) (out v))");
    assert!(matches!(Optimiser::default().optimise(&crowded), Err(Error::Unsupported(_))));
}

#[test]
fn a_callers_rule_changes_the_code() {
    let input = dag("(sub (mul a (add b c)) (mul a c))");
    let rule = "(rule cancel-product (sub (mul ?a (add ?b ?c)) (mul ?a ?c)) (mul ?a ?b))";
    let builder = Optimiser::builder().disable("procedures").unwrap();
    let plain = builder.clone().build();
    let code = builder.rules("mine", rule).unwrap().method(Method::Exact).build().optimise(&input).unwrap();
    let product = plain.optimise(&dag("(mul a b)")).unwrap();
    assert_eq!((code.cost().cycles, code.is_optimal()), (product.cost().cycles, true));
    assert!(code.score() < plain.optimise(&input).unwrap().score());
}

/// Takes whatever a function says of each goal.
struct Each(fn(&CoverGraph, Goal) -> Option<u32>);

impl Extractor for Each {
    fn choose(&self, graph: &CoverGraph) -> Vec<Option<u32>> {
        (0..graph.goal_count() as Goal).map(|goal| self.0(graph, goal)).collect()
    }
}

#[test]
fn a_broken_extractor_gets_an_error() {
    // Copies lead from one bank to the other and back.
    let cyclic = |graph: &CoverGraph, goal| {
        let reads_back = |&other: &Goal| graph.options(other).any(|(_, candidate)| candidate.reads() == [goal]);
        let closes_cycle = |(_, candidate): &(_, &Candidate)| matches!(candidate.reads(), [other] if reads_back(other));
        graph.options(goal).max_by_key(closes_cycle).map(|(number, _)| number)
    };
    for extractor in [Each(|_, _| None), Each(|_, _| Some(u32::MAX)), Each(cyclic)] {
        let result = Optimiser::builder()
            .extractor(extractor)
            .build()
            .optimise(&dag("(dag f (in (a i32 uniform) (b i32 uniform)) (out (xor a b)))"));
        assert!(matches!(result, Err(Error::BadCover(_))), "{result:?}");
    }
}
