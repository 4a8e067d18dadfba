//! What is known of a value: its bits, sign bits, float classes, range and uniformity.
//!
//! Facts start from nothing and only grow, which keeps them sound on a cyclic e-graph.

mod facts;
mod float;
mod integer;
mod range;
mod span;

pub use facts::Facts;
pub use float::given;
pub use range::Range;
pub use span::Span;

use crate::ir::{Domain, FloatMode, Id, Node, Op, Word, define, fold};

/// Abstract interpretation in a float mode: the facts of a result from those of its operands.
#[derive(Debug, Clone, Copy)]
pub struct Transfer(pub FloatMode);

impl Transfer {
    /// The facts of an e-node that is no leaf, from those of its operands' classes.
    #[inline]
    pub fn of_operation(mut self, node: &Node, facts_of: impl Fn(Id) -> Facts) -> Facts {
        let operand = |index: usize| node.operands().get(index).map_or(Facts::default(), |&id| facts_of(id));
        let mut operands = [operand(0), operand(1), operand(2)];
        // A square is that of the magnitude, which facts about each factor alone would not show.
        if matches!(node.op, Op::FMul | Op::Fma | Op::Mad) && node[0] == node[1] {
            let size = self.op(Op::FAbs, [operands[0]]);
            operands[..2].fill(size);
        }
        self.apply(node.op, node.width, &operands[..node.op.arity()])
    }
}

impl Domain for Transfer {
    type Value = Facts;

    #[inline]
    fn width(&self, value: Facts) -> u8 {
        value.width
    }

    #[inline]
    fn constant(&mut self, width: u8, bits: u64) -> Facts {
        Facts::constant(width, bits)
    }

    fn apply(&mut self, op: Op, width: u8, operands: &[Facts]) -> Facts {
        if op.is_access() {
            return Facts::unknown(width);
        }
        if operands.iter().all(Facts::is_constant) {
            let word =
                |index: usize| operands.get(index).map_or(Word::default(), |x| Word { bits: x.ones, width: x.width });
            if let Some(bits) = fold(op, width, &[word(0), word(1), word(2)][..operands.len()], self.0) {
                return Facts::constant(width, bits);
            }
        }
        let mut facts = integer::transfer(op, width, operands)
            .or_else(|| float::transfer(op, width, operands, self.0))
            .unwrap_or_else(|| define(self, op, width, operands));
        if let Some((least, greatest)) = range::transfer(op, width, operands) {
            facts = facts.within(least, greatest);
        }
        if let Some(span) = span::passed_on(op, width, operands) {
            facts = facts.spanning(span);
        }
        facts.uniform = operands.iter().all(|operand| operand.uniform);
        facts.tightened()
    }
}
