//! egg's own runner, scheduler and extractor on a GCN term, with a rewrite in egg's own notation.
//!
//! The e-graph then comes back, so that the code is selected and checked as usual.

use gcnsat::egg::{BackoffScheduler, CostFunction, Extractor, Id, Language, Runner, rewrite};
use gcnsat::{Dag, Node, Op, Optimiser};

/// Counts operations, and a multiply as four.
struct Operations;

impl CostFunction<Node> for Operations {
    type Cost = usize;

    fn cost<C: FnMut(Id) -> usize>(&mut self, node: &Node, mut cost_of: C) -> usize {
        let own = match node.op() {
            Op::Const | Op::Input => 0,
            Op::Mul => 4,
            _ => 1,
        };
        node.fold(own, |sum, operand| sum + cost_of(operand))
    }
}

fn main() -> Result<(), gcnsat::Error> {
    let optimiser = Optimiser::default();
    let dag: Dag = "(add (shl a 20) (sub (mul b (add c d)) (mul b d)))".parse()?;
    let mut graph = optimiser.import(&dag)?;
    let (egraph, roots) = graph.to_egg();

    let mut rewrites = optimiser.egg_rewrites(&egraph.analysis);
    rewrites.push(rewrite!("cancel-product"; "(sub (mul ?a (add ?b ?c)) (mul ?a ?c))" => "(mul ?a ?b)"));
    let scheduler = BackoffScheduler::default().with_initial_match_limit(100);
    let runner = Runner::default().with_egraph(egraph).with_scheduler(scheduler).with_iter_limit(6).run(&rewrites);
    for (number, iteration) in runner.iterations.iter().enumerate() {
        println!("iteration {number}: {} e-nodes, {} rules applied", iteration.egraph_nodes, iteration.applied.len());
    }

    let (cost, term) = Extractor::new(&runner.egraph, Operations).find_best(roots[0]);
    println!("\negg's choice, at a cost of {cost}: {term}\n");

    graph.absorb(&runner.egraph)?;
    print!("{}", graph.extract()?.assembly());
    Ok(())
}
