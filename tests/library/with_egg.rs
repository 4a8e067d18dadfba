//! egg's own runner on our language, analysis and rules.

use std::collections::HashMap;
use std::time::Duration;

use gcnsat::egg::{Id, Language, RecExpr, Runner, SimpleScheduler, rewrite};
use gcnsat::language::{EGraph, FactFinder};
use gcnsat::{Dag, Error, Node, Optimiser, Stop};

/// For each class of one graph, the class of the other that has all of its nodes. The error is a node that has none.
fn embedding(from: &EGraph, into: &EGraph) -> Result<HashMap<Id, Id>, String> {
    let mut images = HashMap::new();
    let mut pending: Vec<(Id, Node)> =
        from.classes().flat_map(|it| it.nodes.iter().map(|&node| (it.id, node))).collect();
    while let Some(at) = pending.iter().position(|(_, node)| node.all(|operand| images.contains_key(&operand))) {
        let (class, node) = pending.swap_remove(at);
        let mut image = node.map_children(|operand| images[&operand]);
        let found = into.lookup(image).or_else(|| {
            node.op().commutes().then(|| image.children_mut().swap(0, 1))?;
            into.lookup(image)
        });
        let is_right = |found: &Id| *images.entry(class).or_insert(*found) == *found;
        found.filter(is_right).ok_or_else(|| {
            let smallest = gcnsat::egg::Extractor::new(from, gcnsat::egg::AstSize);
            node.join_recexprs(|operand| smallest.find_best(operand).1).to_string()
        })?;
    }
    assert_eq!(pending, []);
    Ok(images)
}

/// The DAGs of the file tests.
fn dags() -> impl Iterator<Item = Dag> {
    let files = walkdir::WalkDir::new("tests/files/combines").sort_by_file_name().into_iter().map(Result::unwrap);
    let texts = files.filter(|file| file.file_type().is_file()).map(|file| std::fs::read_to_string(file.path()));
    texts.flat_map(|text| Dag::parse_all(&text.unwrap())).map(Result::unwrap)
}

/// A difference need not be the matcher's fault. Whether half of a pair gets a node, for one, depends on which rule came
/// first, and egg goes rule by rule where we go class by class. No such race is among these DAGs.
#[test]
fn our_matcher_reaches_the_same_e_graph_as_eggs() {
    const NODES: usize = 400;
    let builder = Optimiser::builder().disable("procedures").unwrap().iteration_limit(12).node_limit(NODES);
    let (mut compared, mut grown, mut differences) = (0, 0, Vec::new());
    for processor in ["gfx900", "gfx1100"] {
        let optimiser = builder.clone().processor(processor).unwrap().build();
        for dag in dags() {
            let ours = optimiser.saturate(&dag).unwrap();
            if ours.saturation().stop != Stop::Saturated {
                continue;
            }
            let (start, _) = optimiser.import(&dag).unwrap().to_egg();
            let (rewrites, size) = (optimiser.egg_rewrites(&start.analysis), start.total_number_of_nodes());
            let runner = Runner::default().with_scheduler(SimpleScheduler).with_time_limit(Duration::MAX);
            let (ours, eggs) = (ours.to_egg().0, runner.with_egraph(start).run(&rewrites).egraph);
            match (embedding(&ours, &eggs), embedding(&eggs, &ours)) {
                (Err(term), _) => differences.push(format!("{} on {processor}: only we have {term}", dag.name())),
                (_, Err(term)) => differences.push(format!("{} on {processor}: only egg has {term}", dag.name())),
                (Ok(images), Ok(_)) if images.iter().all(|(&class, &image)| ours[class].data == eggs[image].data) => {}
                _ => differences.push(format!("{} on {processor}: the facts differ", dag.name())),
            }
            compared += 1;
            grown += usize::from(eggs.total_number_of_nodes() > size);
        }
    }
    assert!(differences.is_empty(), "of {compared}:\n{}", differences.join("\n"));
    assert!(compared > 100 && grown > compared / 2, "{compared} compared, of which {grown} grew");
}

#[test]
fn every_node_is_read_as_it_is_written() {
    let optimiser = Optimiser::default();
    for dag in dags() {
        for node in optimiser.import(&dag).unwrap().to_egg().0.nodes() {
            assert_eq!(gcnsat::egg::FromOp::from_op(&node.to_string(), node.operands().to_vec()), Ok(*node));
        }
    }
    for bad in ["(add a)", "(ad a b)", "(add:8 a b)", "0x10000:16", "0.5:1", "(load a)", "(add#1 a b)", "$x"] {
        assert!(bad.parse::<RecExpr<Node>>().is_err(), "{bad}");
    }
}

#[test]
fn egg_explains_by_our_rules_names() {
    let rewrites = Optimiser::default().egg_rewrites(&FactFinder::default());
    let [sum, fused]: [RecExpr<Node>; 2] =
        ["(add b (shl a 20))", "(lshl_add a 20 b)"].map(|text| text.parse().unwrap());
    let mut runner = Runner::default().with_explanations_enabled().with_expr(&sum).with_iter_limit(2).run(&rewrites);
    let proof = runner.explain_equivalence(&sum, &fused).get_flat_string();
    assert!(rewrites.iter().any(|rewrite| proof.contains(&format!("Rewrite=> {}", rewrite.name))), "{proof}");
}

#[test]
fn a_term_of_mixed_widths_is_left_alone() {
    let rewrites = Optimiser::default().egg_rewrites(&FactFinder::default());
    let term = "(fadd:1 (shl:64 a:16 1:1) (add (shl a 20:16) b:64))".parse().unwrap();
    let runner = Runner::default().with_expr(&term).run(&rewrites);
    assert_eq!(runner.egraph.total_number_of_nodes(), term.len());
}

#[test]
fn what_egg_finds_comes_back_and_is_checked() {
    let (optimiser, dag) = (Optimiser::default(), super::dag("(sub (mul a (add b c)) (mul a c))"));
    let code_after = |rewrite| {
        let mut graph = optimiser.import(&dag)?;
        graph.absorb(&Runner::default().with_egraph(graph.to_egg().0).run([&rewrite]).egraph)?;
        graph.extract()
    };
    let code = code_after(rewrite!("right"; "(sub (mul ?a (add ?b ?c)) (mul ?a ?c))" => "(mul ?a ?b)")).unwrap();
    assert_eq!(code.instructions().map(|it| it.mnemonic()).collect::<Vec<_>>(), ["v_mul_lo_u32"]);
    for wrong in [rewrite!("value"; "(sub ?a ?b)" => "?a"), rewrite!("width"; "(sub ?a ?b)" => "1:16")] {
        assert!(matches!(code_after(wrong), Err(Error::Unsound(_))));
    }
}

#[test]
fn a_graph_gives_as_cheap_code_after_a_trip_through_eggs() {
    let optimiser = Optimiser::builder().disable("procedures").unwrap().build();
    for dag in dags() {
        let (ours, mut copy) = (optimiser.saturate(&dag).unwrap(), optimiser.import(&dag).unwrap());
        copy.absorb(&ours.to_egg().0).unwrap();
        assert_eq!(copy.extract().unwrap().score(), ours.extract().unwrap().score(), "{}", dag.name());
    }
}
