//! The mean of two integers and the distance between them, as they are written to avoid an overflow.

use super::Idioms;
use crate::ir::{Domain, Extension, Id, Node, Op, term};
use crate::lower::promote::Held;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
enum Rounding {
    Down,
    Up,
}

#[derive(Debug, Clone, Copy)]
struct Mean {
    operands: [Id; 2],
    /// The shift that halves, which says whether the operands are signed.
    halve: Op,
    rounding: Rounding,
}

fn are_same_two(own: [Id; 2], others: [Id; 2]) -> bool {
    own == others || own == [others[1], others[0]]
}

impl Idioms<'_, '_, '_> {
    pub(super) fn mean(&mut self, id: Id) -> Option<Held> {
        let node = self.node(id);
        let of_halves = self.mean_of_halves(node);
        let mean = of_halves.or_else(|| self.mean_by_logic(node))?;

        // With room for the carry, the sum itself can be halved. Lanes do better side by side in one VGPR, and
        // `keep-lanes` can put them back there from such a sum only if they are narrow and unsigned.
        let stays_in_lane = self.source.is_lane(id) || (self.source.is_narrow_lane(id) && mean.halve == Op::AShr);
        if node.width < 32 && !stays_in_lane {
            let half = self.halved_sum(mean);
            return Some(self.promoter.resize(half, node.width));
        }

        // The form by logic is the cheapest of the others, so only that by halves is replaced.
        let Mean { operands, halve, rounding } = of_halves?;
        let [x, y] = operands.map(|operand| self.value(operand));
        let differing = term!(self.promoter, (Xor x y));
        let half = self.promoter.op_with(halve, differing, 1);
        Some(match rounding {
            Rounding::Down => term!(self.promoter, (Add (And x y) half)),
            Rounding::Up => term!(self.promoter, (Sub (Or x y) half)),
        })
    }

    fn halved_sum(&mut self, mean: Mean) -> Held {
        let extension = if mean.halve == Op::AShr { Extension::Sign } else { Extension::Zero };
        let operands = mean.operands.map(|operand| self.promoter.in_words(self.value(operand), extension));
        let sum = self.promoter.op(Op::Add, operands);
        let rounded = self.promoter.op_with(Op::Add, sum, u64::from(mean.rounding == Rounding::Up));
        self.promoter.op_with(mean.halve, rounded, 1)
    }

    /// `(x >> 1) + (y >> 1)` and a carry from their lowest bits, added in any order.
    fn mean_of_halves(&self, node: Node) -> Option<Mean> {
        if node.op != Op::Add {
            return None;
        }
        let orders = Self::either_way(node).into_iter().filter_map(|(inner, last)| {
            let [first, second] = self.private_operands(inner, Op::Add)?;
            Some([[first, second, last], [first, last, second], [second, last, first]])
        });
        orders.flatten().find_map(|[first, second, carry]| {
            let (halve, x) = self.halved(first)?;
            let (_, y) = self.halved(second).filter(|&(other, _)| other == halve)?;
            let rounding = self.carry_of_lowest_bits(carry, [x, y])?;
            Some(Mean { operands: [x, y], halve, rounding })
        })
    }

    /// `(x & y) + ((x ^ y) >> 1)`, or `(x | y) - ((x ^ y) >> 1)`.
    fn mean_by_logic(&self, node: Node) -> Option<Mean> {
        let mean_of = |(base, half): (Id, Id), logic: Op, rounding: Rounding| {
            let operands = self.private_operands(base, logic)?;
            let (halve, differing) = self.halved(half)?;
            let others = self.private_operands(differing, Op::Xor)?;
            are_same_two(operands, others).then_some(Mean { operands, halve, rounding })
        };
        match node.op {
            Op::Add => Self::either_way(node).into_iter().find_map(|terms| mean_of(terms, Op::And, Rounding::Down)),
            Op::Sub => mean_of((node[0], node[1]), Op::Or, Rounding::Up),
            _ => None,
        }
    }

    /// The shift and its operand, if the node is one to the right by a bit.
    fn halved(&self, id: Id) -> Option<(Op, Id)> {
        // At one bit, the amount would wrap.
        let shift = Some(self.node(id)).filter(|node| matches!(node.op, Op::LShr | Op::AShr) && node.width > 1)?;
        let [operand, amount] = self.private_operands(id, shift.op)?;
        (self.constant(amount) == Some(1)).then_some((shift.op, operand))
    }

    /// `x & y & 1` rounds down, and `(x | y) & 1` rounds up.
    fn carry_of_lowest_bits(&self, id: Id, operands: [Id; 2]) -> Option<Rounding> {
        let [first, second] = self.private_operands(id, Op::And)?;
        let is_one = |id: Id| self.constant(id) == Some(1);
        [(first, second), (second, first)].into_iter().find_map(|(inner, last)| {
            if let Some(either) = self.private_operands(inner, Op::Or) {
                return (is_one(last) && are_same_two(either, operands)).then_some(Rounding::Up);
            }
            let [a, b] = self.private_operands(inner, Op::And)?;
            let mut orders = [(a, [b, last]), (b, [a, last]), (last, [a, b])].into_iter();
            orders.any(|(one, rest)| is_one(one) && are_same_two(rest, operands)).then_some(Rounding::Down)
        })
    }

    /// `x < y ? y - x : x - y` is the greater less the lesser, and the other way round it is the lesser less the greater.
    pub(super) fn distance(&mut self, id: Id) -> Option<Held> {
        let node = self.node(id);
        // No instruction gives the minimum of bits, of narrow lanes, or of 64-bit values.
        if !(2..=32).contains(&node.width) || self.source.is_narrow_lane(id) {
            return None;
        }
        let compare = self.node(node[0]);
        let [greater, lesser] = match compare.op {
            Op::Ult | Op::Ule => [Op::UMax, Op::UMin],
            Op::Slt | Op::Sle => [Op::SMax, Op::SMin],
            _ => return None,
        };
        let (x, y) = (compare[0], compare[1]);
        let if_less = self.private_operands(node[1], Op::Sub)?;
        let otherwise = self.private_operands(node[2], Op::Sub)?;
        let ends = match (if_less, otherwise) {
            arms if arms == ([y, x], [x, y]) => [greater, lesser],
            arms if arms == ([x, y], [y, x]) => [lesser, greater],
            _ => return None,
        };
        let operands = [x, y].map(|operand| self.value(operand));
        let ends = ends.map(|end| self.promoter.op(end, operands));
        Some(self.promoter.op(Op::Sub, ends))
    }

    /// The operands of a binary operation that has one reader, and so is saved if that does without it.
    fn private_operands(&self, id: Id, op: Op) -> Option<[Id; 2]> {
        let node = self.node(id);
        (node.op == op && self.source.is_unshared(id)).then(|| [node[0], node[1]])
    }
}
