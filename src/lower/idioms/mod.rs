//! `source-idioms`: short runs of operations that have a cheaper form as a whole.
//!
//! They are found in the source, since they hold at any width, rest on poison, or have a step that lowering expands.
//! Like a licensed rule, each replaces what it matches, and so must pay wherever it fires.

mod division;
mod float;
mod integer;
mod means;

use super::promote::{Held, Promoter};
use super::source::Source;
use crate::ir::bits::mask;
use crate::ir::{Flags, Id, Node, Op};

pub(super) struct Idioms<'i, 'g, 'r> {
    pub source: &'i Source<'i>,
    /// Those of the earlier nodes.
    pub values: &'i [Held],
    pub promoter: &'i mut Promoter<'g, 'r>,
}

impl Idioms<'_, '_, '_> {
    /// The cheaper form of the idiom that ends at this node.
    pub fn replacement(&mut self, id: Id) -> Option<Held> {
        let node = self.node(id);
        let found = match node.op {
            Op::ZExt | Op::SExt => self.extension(node),
            Op::Trunc | Op::Hi if node.width < 16 => self.half_of_pair(id).map(|half| self.value(half)),
            Op::Shl | Op::LShr | Op::AShr if self.source.has(id, Flags::PARTIAL) => self.partial_shift(id),
            Op::Fshl | Op::Fshr if node.width == 16 => self.scalar_funnel(id),
            Op::Add | Op::Sub if let Some(mean) = self.mean(id) => Some(mean),
            Op::Add | Op::Sub if self.source.has(id, Flags::NUW) => self.sum_at_the_limit(id),
            Op::Add | Op::Sub if node.width < 16 => self.checked_result(id),
            Op::Mul if node.width <= 24 => self.checked_result(id).or_else(|| self.narrow_product_of_successor(node)),
            Op::UMin | Op::UMax | Op::SMin | Op::SMax if node[0] == node[1] => Some(self.value(node[0])),
            Op::Select => self.guarded_count(node).or_else(|| self.distance(id)),
            Op::UDiv | Op::SDiv | Op::URem | Op::SRem => self.division(id),
            Op::Eq | Op::Ne => self.remainder_test(node),
            Op::SiToFp | Op::UiToFp => self.float_round_trip(id),
            Op::FpToSi | Op::FpToUi if self.source.has(id, Flags::PARTIAL) => self.integer_round_trip(node),
            Op::Floor | Op::Ceil | Op::FTrunc | Op::Rint | Op::Round if self.converts_integer(node[0]) => {
                Some(self.value(node[0]))
            }
            Op::FpTrunc if node.width == 16 => self.half_by_way_of_double(node),
            Op::CopySign => self.sign_of_conversion(node),
            Op::FNeg => self.negated_sum(id),
            Op::FMul | Op::FAdd => self.scaled_result(id),
            _ => None,
        };
        found.or_else(|| self.stored_negated(id)).or_else(|| self.decided_by_count(node))
    }

    fn node(&self, id: Id) -> Node {
        self.source.dag[id]
    }

    fn value(&self, id: Id) -> Held {
        self.values[usize::from(id)]
    }

    fn constant(&self, id: Id) -> Option<u64> {
        self.value(id).value.constant().map(|bits| bits & mask(self.node(id).width))
    }

    /// The two operands of an operation that commutes, in both orders.
    fn either_way(node: Node) -> [(Id, Id); 2] {
        [(node[0], node[1]), (node[1], node[0])]
    }

    /// The other operand of an operation that commutes and has a constant one, and that constant.
    fn with_constant(&self, node: Node) -> Option<(Id, u64)> {
        Self::either_way(node).into_iter().find_map(|(other, constant)| Some((other, self.constant(constant)?)))
    }
}
