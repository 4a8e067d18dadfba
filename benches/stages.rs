//! Times each stage of the pipeline, and the library as a whole, on DAGs of 20 to 20,000 operations.

// The stages are no part of the API, so their source is compiled here.
#[path = "../src/lib.rs"]
#[allow(dead_code, unused_imports, unnameable_types)]
mod source;

use std::fmt::Write;
use std::sync::LazyLock;

use divan::Bencher;
use source::*;

use crate::egraph::{Graph, Lowering, View};
use crate::emit::{Order, Program, allocate, schedule};
use crate::extract::{Extractor, Greedy};
use crate::ir::{Dag, FloatMode};
use crate::optimise::{Optimiser, Options};
use crate::read::{InputFormat, read_all};
use crate::rules::Rules;
use crate::saturate::{Limits, Matcher};
use crate::target::{Interface, Processor};

#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

/// Numbers of operations.
const SIZES: [usize; 3] = [20, 200, 20_000];

static RULES: LazyLock<Rules> = LazyLock::new(Rules::built_in);
static OPTIMISER: LazyLock<Optimiser> = LazyLock::new(|| Optimiser::new(RULES.clone(), Options::default()));

fn main() {
    divan::main();
}

/// Rounds of ten operations, of the kinds that hashes and image filters are made of.
fn text(operations: usize) -> String {
    let mut text = "(dag rounds (denormals flush) (in (a0 i32) (b0 i32) (x0 f32) (key i32 uniform))\n".to_owned();
    let rounds = operations / 10;
    for (this, next) in (0..rounds).zip(1..) {
        let (constant, turn) = (0x9e37_79b9_u32.wrapping_mul(next), 1 + next % 31);
        let _ = writeln!(text, "(let a{next} (add (add (xor a{this} key) {constant:#x}) (shl b{this} 2)))");
        let _ = writeln!(text, "(let b{next} (fshl b{this} a{next} {turn}))");
        let _ = writeln!(text, "(let x{next} (fadd (fmul x{this} 0.75) (uitofp (and (lshr b{next} 8) 255))))");
    }
    text + &format!("(out a{rounds} x{rounds}))")
}

fn read(text: &str, format: InputFormat) -> Dag {
    read_all(text, format, FloatMode::default()).remove(0).expect("the generated text is valid")
}

fn dag(operations: usize) -> Dag {
    read(&text(operations), InputFormat::Sexpr)
}

fn gfx900() -> &'static Processor {
    Processor::named("gfx900").expect("gfx900 is known")
}

/// The e-graph of a DAG, rebuilt, and the classes of its results.
fn lowered<'r>(dag: &Dag, lowering: &'r Lowering) -> (Graph<'r>, Vec<crate::ir::Id>) {
    let mut graph = Graph::new(&RULES, lowering, gfx900().features, dag.mode);
    let prepared = crate::lower::prepare(dag, gfx900()).expect("the interface is small");
    let imported = crate::lower::import(&prepared, &mut graph).expect("the operators are supported");
    graph.rebuild();
    let roots = imported.root_classes(&graph);
    (graph, roots)
}

#[divan::bench]
fn s0_load_rules() -> Optimiser {
    Optimiser::new(Rules::built_in(), Options::default())
}

#[divan::bench(args = SIZES)]
fn s1_read_sexpr(bencher: Bencher, size: usize) {
    let text = text(size);
    bencher.bench(|| read(&text, InputFormat::Sexpr));
}

#[divan::bench(args = SIZES)]
fn s1_read_llvm(bencher: Bencher, size: usize) {
    let text = crate::write::llvm(&dag(size));
    bencher.bench(|| read(&text, InputFormat::Llvm));
}

#[divan::bench(args = SIZES)]
fn s2_lower(bencher: Bencher, size: usize) {
    let (dag, lowering) = (dag(size), Lowering::new(&RULES));
    bencher.bench_local(|| lowered(&dag, &lowering));
}

#[divan::bench(args = SIZES, max_time = 2)]
fn s3_saturate(bencher: Bencher, size: usize) {
    let (dag, lowering, matcher) = (dag(size), Lowering::new(&RULES), Matcher::new(&RULES));
    bencher.with_inputs(|| lowered(&dag, &lowering)).bench_local_refs(|(graph, roots)| {
        let (mut view, limits) = (View::default(), Limits { iterations: 6, nodes: 6 * (graph.size() + 50) });
        view.fill(graph);
        crate::saturate::saturate(graph, &mut view, roots, &RULES, &matcher, limits)
    });
}

#[divan::bench(args = SIZES, max_time = 2)]
fn s4_select(bencher: Bencher, size: usize) {
    let dag = dag(size);
    let saturated = OPTIMISER.saturate(&dag).expect("the DAG saturates");
    bencher.bench_local(|| saturated.select(0));
}

#[divan::bench(args = SIZES, max_time = 2)]
fn s5_extract(bencher: Bencher, size: usize) {
    let dag = dag(size);
    let saturated = OPTIMISER.saturate(&dag).expect("the DAG saturates");
    let selected = saturated.select(0);
    bencher.bench_local(|| Greedy::THOROUGH.extract(&selected.selection.graph));
}

#[divan::bench(args = SIZES, max_time = 2)]
fn s6_schedule_and_allocate(bencher: Bencher, size: usize) {
    let dag = dag(size);
    let saturated = OPTIMISER.saturate(&dag).expect("the DAG saturates");
    let selection = saturated.select(0).selection.into_owned();
    let cover = Greedy::THOROUGH.extract(&selection.graph).expect("there is a cover");
    let program = Program::new(&selection, &cover, &saturated.imported, |_| 0);
    let interface = Interface::of(&dag, gfx900()).expect("the interface is small");
    bencher.bench_local(|| allocate(&schedule(&program, Order::Results), &[], gfx900(), &interface));
}

#[divan::bench(args = SIZES, max_time = 2)]
fn s7_check(bencher: Bencher, size: usize) {
    let dag = dag(size);
    let optimised = OPTIMISER.optimise(&dag).expect("the DAG compiles");
    let prepared = crate::lower::prepare(&dag, gfx900()).expect("the interface is small");
    bencher.bench_local(|| crate::verify::output::check(&prepared, &optimised.code, 0));
}

#[divan::bench(args = SIZES, max_time = 2)]
fn s8_print(bencher: Bencher, size: usize) {
    let dag = dag(size);
    let optimised = OPTIMISER.optimise(&dag).expect("the DAG compiles");
    bencher.bench_local(|| crate::report::assembly(&dag, &optimised));
}

/// From text to assembly through the public API, for a number of DAGs and their size.
#[divan::bench(args = [(1, 20), (100_000, 10), (1, 100_000)], max_time = 2)]
fn whole_library(bencher: Bencher, (dags, size): (usize, usize)) {
    let (text, optimiser) = (text(size), gcnsat::Optimiser::default());
    let compile = |_| optimiser.optimise(&text.parse().expect("the text is valid")).expect("the DAG compiles").cost();
    bencher.bench_local(|| (0..dags).map(compile).map(|cost| cost.cycles).sum::<u64>());
}
