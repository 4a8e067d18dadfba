//! Runs a DAG on one vector of inputs, straight from the definitions of its operators.

use crate::ir::float::Format;
use crate::ir::{Concrete, Dag, Domain, Flags, Op, Word};

/// The lanes of each result, given one value for each lane of each parameter.
///
/// `None` is poison: a lane without a node, or one that depends on a partial operation outside its domain.
pub fn evaluate(dag: &Dag, inputs: &[u64]) -> Vec<Vec<Option<u64>>> {
    let mut machine = Concrete(dag.mode);
    let mut values: Vec<Option<Word>> = Vec::new();
    for (node, flags) in dag.nodes.iter().zip(&dag.flags) {
        let operands: Vec<_> = node.operands().iter().map(|&id| values[usize::from(id)]).collect();
        values.push(match node.op {
            Op::Const => Some(machine.constant(node.width, node.payload())),
            Op::Input => Some(machine.constant(node.width, inputs[node.payload() as usize])),
            Op::Select => operands[0].and_then(|condition| operands[if condition.bits == 1 { 1 } else { 2 }]),
            op => (operands.into_iter().collect::<Option<Vec<_>>>())
                .filter(|words| !flags.contains(Flags::PARTIAL) || is_in_domain(op, node.width, words))
                .map(|words| machine.apply(op, node.width, &words)),
        });
    }
    let lane = |lane: &Option<_>| values[usize::from((*lane)?)].map(|word| word.bits);
    dag.outputs.iter().map(|output| output.lanes.iter().map(lane).collect()).collect()
}

fn is_in_domain(op: Op, width: u8, operands: &[Word]) -> bool {
    let whole = || Format::of(operands[0].width).decode(operands[0].bits).trunc();
    let limit = 2_f64.powi(width.into());
    match op {
        Op::Shl | Op::LShr | Op::AShr => operands[1].bits < width.into(),
        Op::Ctlz | Op::Cttz => operands[0].bits != 0,
        Op::FpToSi => (-limit / 2.0..limit / 2.0).contains(&whole()),
        Op::FpToUi => (0.0..limit).contains(&whole()),
        _ => true,
    }
}
