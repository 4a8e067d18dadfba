//! Random DAGs compile to code that agrees with them, and the check that says so has teeth.

use std::sync::LazyLock;

use quickcheck::TestResult;

use crate::common::lanes::RandomLanes;
use crate::common::random::{RandomDag, check};
use crate::ir::{Concrete, Dag, Domain, Flags, FloatMode, Id, Op, Word};
use crate::lower::prepare;
use crate::optimise::{Error, Optimised, Optimiser, Options};
use crate::read::{InputFormat, read_all};
use crate::rules::{RuleFile, Rules};
use crate::target::{Bank, Source};
use crate::verify::Values;
use crate::verify::output::{self, Mismatch};

static OPTIMISERS: LazyLock<Vec<Optimiser>> = LazyLock::new(|| {
    let options = crate::common::distinct_processors()
        .map(|processor| Options { processor: Some(processor), ..Options::default() });
    options.map(|options| Optimiser::new(Rules::built_in(), options)).collect()
});

fn read(text: &str) -> Dag {
    read_all(text, InputFormat::Sexpr, FloatMode::default()).remove(0).unwrap()
}

fn compile(text: &str) -> Optimised {
    OPTIMISERS[0].optimise(&read(text)).unwrap()
}

/// Checks code against a DAG on several batches, and counts the results compared.
fn run(dag: &Dag, optimised: &Optimised) -> Result<usize, Mismatch> {
    let Optimised { processor, code, .. } = optimised;
    let prepared = prepare(dag, processor).unwrap();
    (1000..1016).map(|seed| output::check(&prepared, code, seed)).sum()
}

#[test]
fn random_dags_compile_and_agree() {
    fn property(RandomDag(dag): RandomDag) -> TestResult {
        for optimiser in OPTIMISERS.iter() {
            if let Err(error) = optimiser.optimise(&dag).and_then(|optimised| Ok(run(&dag, &optimised)?)) {
                return TestResult::error(error.to_string());
            }
        }
        TestResult::passed()
    }
    check(800, property as fn(RandomDag) -> TestResult);
}

/// A wrong merge, by a rule or by a rewrite in Rust, shows here even if extraction would have passed it over.
#[test]
fn the_nodes_of_each_class_agree_with_each_other_and_with_its_facts() {
    fn property(RandomDag(mut dag): RandomDag) -> TestResult {
        // Without promises and licences, the registers may hold anything.
        dag.parameters.iter_mut().for_each(|it| (it.promise, it.extension) = Default::default());
        dag.flags.iter_mut().for_each(|flags| *flags &= Flags::PARTIAL);
        classes_agree(&dag, &OPTIMISERS[0], 8, |values| values.any(32))
    }
    check(1500, property as fn(RandomDag) -> TestResult);
}

fn classes_agree(dag: &Dag, optimiser: &Optimiser, vectors: usize, register: fn(&mut Values) -> u64) -> TestResult {
    let saturated = optimiser.saturate(dag).unwrap();
    let (egraph, values) = (saturated.graph.egraph(), &mut Values::new(0, &dag.nodes));
    for _ in 0..vectors {
        let registers: Vec<_> = saturated.imported.inputs.iter().map(|_| register(values)).collect();
        let mut known = vec![None::<Word>; egraph.nodes().len()];
        // Each node is younger than some node in each class that it reads.
        for (id, node) in egraph.nodes().iter().enumerate() {
            let class = |id: Id| usize::from(egraph.find(id));
            let operands: Vec<_> = node.operands().iter().map(|&id| known[class(id)].unwrap()).collect();
            let value = match node.op {
                Op::Const => Word { bits: node.payload(), width: node.width },
                Op::Input => Word { bits: registers[node.payload() as usize], width: node.width },
                op => Concrete(dag.mode).apply(op, node.width, &operands),
            };
            let (first, facts) = (*known[class(id.into())].get_or_insert(value), egraph[id.into()].data);
            if value != first || !facts.admit(value.bits) {
                let node = node.op.name();
                return TestResult::error(format!(
                    "{node} of {operands:x?} is {value:x?}, not {first:x?} in {facts:x?}"
                ));
            }
        }
    }
    TestResult::passed()
}

/// Random DAGs seldom have the shapes that the rewrites in Rust look for, so each gets DAGs of its own.
#[test]
fn procedures_keep_the_values_of_the_networks_that_they_rebuild() {
    // Tests of halves meet their constants only if both halves of a register do.
    let register =
        |values: &mut Values| if values.rng.bool() { values.any(32) } else { values.any(16) | values.any(16) << 16 };
    for (procedure, generate) in crate::common::networks::BY_PROCEDURE {
        let mut rules = Rules::built_in();
        rules.disable(|[name, _]| name == procedure);
        let (without, mut gains) = (Optimiser::new(rules, Options::default()), 0);
        for seed in 0..crate::common::random::setting("QUICKCHECK_TESTS", 100) {
            let text = generate(&mut fastrand::Rng::with_seed(seed));
            let dag = read(&text);
            let agreement = classes_agree(&dag, &OPTIMISERS[0], 64, register);
            assert!(!agreement.is_failure(), "{text}: {agreement:?}");
            let [ours, theirs] = [&OPTIMISERS[0], &without].map(|it| it.optimise(&dag).expect(&text).after.cycles);
            gains += usize::from(ours < theirs);
        }
        assert!(gains >= 5, "{procedure} made only {gains} cheaper");
    }
}

#[test]
fn means_and_distances_keep_their_values_at_every_width() {
    let mut rules = Rules::built_in();
    rules.disable(|[name, _]| name == "source-idioms");
    let (without, mut gains) = (Optimiser::new(rules, Options::default()), 0);
    for seed in 0..crate::common::random::setting("QUICKCHECK_TESTS", 300) {
        let text = crate::common::networks::mean_or_distance(&mut fastrand::Rng::with_seed(seed));
        let dag = read(&text);
        let elsewhere = OPTIMISERS[seed as usize % OPTIMISERS.len()].optimise(&dag).expect(&text);
        assert!(run(&dag, &elsewhere).expect(&text) > 0, "{text}");
        let [ours, theirs] = [&OPTIMISERS[0], &without].map(|it| it.optimise(&dag).expect(&text).after.cycles);
        gains += usize::from(ours < theirs);
    }
    assert!(gains >= 30, "the idioms made only {gains} cheaper");
}

#[test]
fn work_on_lanes_and_on_few_bits_keeps_its_values() {
    fn property(RandomLanes(text): RandomLanes, turn: usize) -> TestResult {
        let dag = read_all(&text, InputFormat::Llvm, FloatMode::default()).remove(0).unwrap();
        let optimiser = &OPTIMISERS[turn % OPTIMISERS.len()];
        match optimiser.optimise(&dag).and_then(|optimised| Ok(run(&dag, &optimised)?)) {
            Ok(_) => classes_agree(&dag, optimiser, 16, |values| values.any(32)),
            Err(error) => TestResult::error(error.to_string()),
        }
    }
    check(800, property as fn(RandomLanes, usize) -> TestResult);
}

#[test]
fn a_carry_that_comes_to_equal_a_compare_keeps_its_instruction() {
    compile("(dag f (in (a i32) (b i32)) (let t (carry a b)) (out (carry t t)))");
}

#[test]
fn an_input_that_is_always_nan_does_not_contradict_a_licence() {
    compile("(dag f (in (a f32 (ones 0x7fc00000)) (b f32)) (out (fadd nnan b b)))");
}

#[test]
fn rare_shapes_compile_on_every_processor() {
    let texts = [
        // A 16-bit mad clears the high half on gfx8, and its shorter form is not known to.
        "(dag f (in (a v2f16)) (let x (extractelement a 1)) (out (zeroext (bitcast i16 (mad x 65504.0 x)))))",
        // Sign operations breed more candidates than a goal keeps.
        "(dag f (convention shader) (in (a f32 uniform)) (let x (amdgcn.exp2 a))
           (let y (bitcast i32 (fneg (copysign x x)))) (out (build_vector y y)))",
        // On gfx6 the halves arrive as f32s.
        "(dag f (convention shader) (in (a f16) (b f16)) (out (fdiv arcp a b)))",
    ];
    for (text, optimiser) in texts.into_iter().flat_map(|text| OPTIMISERS.iter().map(move |it| (text, it))) {
        let dag = read(text);
        run(&dag, &optimiser.optimise(&dag).unwrap_or_else(|error| panic!("{text}: {error}"))).unwrap();
    }
}

/// Each is a DAG, and another whose code is a tempting but wrong stand-in.
#[test]
fn code_that_is_nearly_right_is_refused() {
    let cases = [
        ("(fneg a)", "(fmul a -1)"),
        ("(fabs (fmul (fabs a) (fabs b)))", "(fmul (fabs a) (fabs b))"),
        ("(fadd (fadd a a) b)", "(fma a 2 b)"),
        ("(fneg (fadd a b))", "(fsub (fneg a) b)"),
        ("(dag f (in (a f32)) (out (fmul a 1)))", "(dag f (in (a f32)) (out a))"),
        ("(minnum a b)", "(dag f (in (a f32 (nofpclass snan)) (b f32 (nofpclass snan))) (out (minnum a b)))"),
        ("(dag f (in (a i8)) (out (zext i32 a)))", "(dag f (in (a i32)) (out a))"),
        ("(dag f (in (a i16 zeroext)) (out (zeroext (add a 1))))", "(dag f (in (a i32)) (out (add a 1)))"),
        ("(dag f (in (a i32)) (out (lshr a 3)))", "(dag f (in (a i32)) (out (ashr a 3)))"),
        ("(select (ult a 1000) a b)", "(select (ule a 1000) a b)"),
        ("(select (ult a b) c 0)", "(select (ule a b) c 0)"),
    ];
    for (wanted, stand_in) in cases {
        assert!(run(&read(wanted), &compile(wanted)).is_ok(), "{wanted}");
        assert!(matches!(run(&read(wanted), &compile(stand_in)), Err(Mismatch::Result { .. })), "{wanted}");
    }
}

/// Each is a DAG that leaves something open, and another that settles it differently.
#[test]
fn code_may_use_what_the_dag_leaves_open() {
    let cases = [
        ("(fneg (fmul a b))", "(fmul (fneg a) b)"),
        ("(fneg (fadd nsz a b))", "(fsub (fneg a) b)"),
        ("(fmul (fadd nsz a 0) b)", "(fmul a b)"),
        ("(select nnan nsz (fcmp olt a b) a b)", "(minnum a b)"),
        ("(fadd (fsub nnan ninf a a) b)", "(dag f (in (a f32) (b f32)) (out (fadd 0 b)))"),
        ("(udiv a a)", "(dag f (in (a i32)) (out (or (and a 0) 1)))"),
    ];
    for (wanted, stand_in) in cases {
        let compared = run(&read(wanted), &compile(stand_in)).unwrap_or_else(|error| panic!("{wanted}: {error}"));
        assert!(compared > 256, "only {compared} of 512 results of {wanted} were compared");
    }
}

#[test]
fn a_planted_rule_is_caught() {
    let mut rules = Rules::built_in();
    assert_eq!(rules.read(&RuleFile::new("planted.rules".into(), "(rule planted (lshr (shl ?x #n) #n) ?x)")), []);
    let refused = Optimiser::new(rules, Options::default()).optimise(&read("(lshr (shl a 4) 4)"));
    let Err(Error::Mismatch(Mismatch::Result { inputs, expected, found, .. })) = refused else { panic!("{refused:?}") };
    assert_eq!((inputs, expected), (format!("a = {found:#x}"), found & 0x0fff_ffff));
}

#[test]
fn a_planted_register_assignment_is_caught() {
    let text = "(dag f (in (a i64) (b i64) (c i32 uniform)) (out (add a b) (mul (add c 77) (trunc i32 a))))";
    let (dag, optimised) = (read(text), compile(text));
    for (index, placed) in optimised.code.instructions.iter().enumerate() {
        let mut planted = optimised.clone();
        planted.code.instructions[index].result += 20;
        assert!(run(&dag, &planted).is_err(), "the result of {placed}");
        for (position, operand) in placed.inst.operands().iter().enumerate() {
            if placed.inst.row.tied == Some(position) {
                continue;
            }
            let Source::Register(bank @ (Bank::Vgpr | Bank::Sgpr), number) = operand.source else { continue };
            let mut planted = optimised.clone();
            planted.code.instructions[index].inst.operands_mut()[position].source = Source::Register(bank, number ^ 2);
            assert!(run(&dag, &planted).is_err(), "operand {position} of {placed}");
        }
    }
}

#[test]
fn a_write_to_a_preserved_register_is_caught() {
    let text = "(dag f (convention callable) (in (a i32)) (out (add a 1)))";
    let mut planted = compile(text);
    let stray = crate::target::Placed { result: 40, ..planted.code.instructions[0] };
    planted.code.instructions.push(stray);
    assert!(matches!(run(&read(text), &planted), Err(Mismatch::Illegal { .. })));
}
