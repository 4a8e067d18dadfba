//! The operators that a processor's instructions compute.

use indexmap::IndexMap;

use crate::ir::{Dag, Domain, Op, define};
use crate::target::{Features, Processor, Traits};

/// An operator whose definition has more nodes than this is too slow to enumerate.
const MAX_DEFINITION: usize = 12;

/// Ways to read and write registers, which take no instruction: each with the widths of its result and operands.
const FREE: [(Op, u8, &[u8]); 6] = [
    (Op::Trunc, 32, &[64]),
    (Op::Hi, 32, &[64]),
    (Op::Pair, 64, &[32, 32]),
    (Op::Trunc, 16, &[32]),
    (Op::Clamp, 32, &[32]),
    (Op::Clamp, 16, &[16]),
];

#[derive(Debug, Clone)]
pub struct SearchOperator {
    pub op: Op,
    pub width: u8,
    pub operands: Vec<u8>,
    /// Those of the quickest instruction that ends with it.
    pub cycles: u64,
}

pub fn of(processor: &Processor) -> Vec<SearchOperator> {
    let mut all: IndexMap<_, u8> =
        FREE.iter().map(|&(op, width, operands)| ((op, width, operands.to_vec()), 0)).collect();
    if processor.has(Features::SDWA) {
        all.insert((Op::Deposit, 32, vec![32; 3]), 0);
    }
    for row in processor.table().rows.iter().filter(|row| !row.has(Traits::UNSELECTED)) {
        for using in row.also.iter().chain([&row.meaning]) {
            let root = using.pattern[using.term];
            let operands = root.operands().iter().map(|&operand| using.pattern[operand].width).collect();
            let cycles = all.entry((root.op, root.width, operands)).or_insert(row.cycles);
            *cycles = row.cycles.min(*cycles);
        }
    }
    let operator =
        |((op, width, operands), cycles): (_, u8)| SearchOperator { op, width, operands, cycles: cycles.into() };
    all.into_iter().map(operator).filter(is_quick).collect()
}

fn is_quick(&SearchOperator { op, width, ref operands, .. }: &SearchOperator) -> bool {
    if op.arity() == 0 || op.is_access() || op.is_opaque() {
        return false;
    }
    let mut definition = Dag::default();
    let operands: Vec<_> = operands.iter().map(|&width| definition.constant(width, 0)).collect();
    if !op.is_core() {
        define(&mut definition, op, width, &operands);
    }
    definition.nodes.len() - operands.len() <= MAX_DEFINITION
}
