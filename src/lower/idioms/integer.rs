//! Idioms of extensions, shifts and counts.

use super::Idioms;
use crate::analysis::{Facts, Transfer};
use crate::ir::bits::mask;
use crate::ir::{Domain, Extension, Flags, Id, Node, Op, term};
use crate::lower::promote::{Held, container};
use crate::pattern::is_graph_shape;

impl Idioms<'_, '_, '_> {
    pub(super) fn extension(&mut self, node: Node) -> Option<Held> {
        let extension = if node.op == Op::SExt { Extension::Sign } else { Extension::Zero };
        let wider = self.extended(node[0], extension)?;
        Some(self.promoter.resized(wider, node.width, extension))
    }

    /// A wider value that is the node's extension unless the node is poison, and that costs no more than it.
    pub(super) fn extended(&mut self, id: Id, extension: Extension) -> Option<Held> {
        let node = self.node(id);
        let (no_wrap, conversion) = match extension {
            Extension::Sign => (Flags::NSW, Op::FpToSi),
            _ => (Flags::NUW, Op::FpToUi),
        };
        let is_field = node.width < container(node.width);
        match node.op {
            Op::Trunc if self.source.relies_on(id, no_wrap) => Some(self.value(node[0])),
            _ if node.width >= 32 => None,
            Op::Ctlz | Op::Cttz if self.is_partial_count(id) => {
                Some(self.promoter.count_zeros(node.op, self.value(node[0]), Flags::PARTIAL))
            }
            op if op == conversion && self.source.has(id, Flags::PARTIAL) && self.node(node[0]).width > 16 => {
                Some(self.promoter.apply_flagged(op, 32, &[self.value(node[0])], Flags::PARTIAL))
            }
            Op::Add | Op::Sub | Op::Mul | Op::Shl if is_field && self.node(node[1]).width == node.width => {
                let operands = [node[0], node[1]].map(|operand| Held { width: 32, ..self.value(operand) });
                let is_extended = |operand: &Held| {
                    let facts = self.promoter.graph.facts(operand.value);
                    match extension {
                        Extension::Sign => facts.sign_bits > 32 - node.width,
                        _ => facts.max() <= mask(node.width),
                    }
                };
                let wraps_amount = node.op == Op::Shl && !self.source.has(id, Flags::PARTIAL);
                let is_free = operands.iter().all(is_extended) && !wraps_amount && self.source.is_unshared(id);
                // Another idiom may have given the node a value that needs no extension.
                let is_needed = !is_extended(&self.value(id));
                (is_needed && is_free && self.source.relies_on(id, no_wrap))
                    .then(|| self.promoter.op(node.op, operands))
            }
            _ => None,
        }
    }

    /// The half that a node takes from a pair, as after two casts between vectors.
    pub(super) fn half_of_pair(&self, id: Id) -> Option<Id> {
        let node = Some(self.node(id)).filter(|node| matches!(node.op, Op::Trunc | Op::Hi))?;
        if self.node(node[0]).width != 2 * node.width {
            return None;
        }
        let whole = self.node(self.half_of_pair(node[0]).unwrap_or(node[0]));
        (whole.op == Op::Pair).then(|| whole[usize::from(node.op == Op::Hi)])
    }

    /// A shift whose amount is below its width.
    pub(super) fn partial_shift(&mut self, id: Id) -> Option<Held> {
        let node = self.node(id);
        if node.op != Op::Shl && node[0] == node[1] {
            return Some(self.promoter.constant(node.width, 0));
        }
        if let Some(shifted) = self.undone_shift(node) {
            return Some(shifted);
        }
        // The scalar unit shifts only words, and need not wrap this amount at 16. Two lanes do better in one VGPR.
        let (x, amount) = (self.value(node[0]), self.value(node[1]));
        let is_scalar =
            node.width == 16 && amount.value.constant().is_none() && self.promoter.are_uniform(&[x, amount]);
        if !is_scalar || self.source.is_lane(id) {
            return None;
        }
        let x = self.promoter.in_words(x, if node.op == Op::AShr { Extension::Sign } else { Extension::Zero });
        let shifted = self.promoter.op(node.op, [x, amount]);
        Some(self.promoter.resize(shifted, 16))
    }

    /// A shift back, after one that lost nothing. At the widths of registers, licensed rules have been there first.
    fn undone_shift(&mut self, back: Node) -> Option<Held> {
        let there = self.node(back[0]);
        let flag = match (there.op, back.op) {
            _ if back.width == container(back.width) => return None,
            (Op::Shl, Op::LShr) => Flags::NUW,
            (Op::Shl, Op::AShr) => Flags::NSW,
            (Op::LShr | Op::AShr, Op::Shl) => Flags::EXACT,
            _ => return None,
        };
        let (first, second) = (self.constant(there[1])?, self.constant(back[1])?);
        if first.max(second) >= back.width.into() || !self.source.relies_on(back[0], flag) {
            return None;
        }
        let op = if first > second { there.op } else { back.op };
        Some(self.promoter.op_with(op, self.value(there[0]), first.abs_diff(second)))
    }

    /// The scalar unit has no 16-bit shifts. Two lanes do better in one VGPR.
    pub(super) fn scalar_funnel(&mut self, id: Id) -> Option<Held> {
        let node = self.node(id);
        let operands = [0, 1, 2].map(|slot| self.value(node[slot]));
        let is_scalar = !self.source.is_lane(id) && self.promoter.are_uniform(&operands);
        is_scalar.then(|| self.promoter.funnel_in_words(node.op, operands))
    }

    /// Only 0 can be added to all ones or taken from 0, and all ones can be taken only from itself.
    pub(super) fn sum_at_the_limit(&mut self, id: Id) -> Option<Held> {
        let (node, [x, y]) = (self.node(id), [0, 1].map(|slot| self.constant(self.node(id)[slot])));
        let ones = mask(node.width);
        let result = match node.op {
            Op::Add if x == Some(ones) || y == Some(ones) => ones,
            Op::Sub if x == Some(0) || y == Some(ones) => 0,
            _ => return None,
        };
        self.source.relies_on(id, Flags::NUW).then(|| self.promoter.constant(node.width, result))
    }

    /// A narrow result whose overflow is tested too is had from the exact one, which the test needs.
    pub(super) fn checked_result(&mut self, id: Id) -> Option<Held> {
        let node = self.node(id);
        // The two members of a `with.overflow` are neighbours.
        let next = Id::from(usize::from(id) + 1);
        let test = self.source.dag.nodes.get(usize::from(next)).filter(|test| test.operands() == node.operands())?;
        let exact = self.promoter.exact_result(test.op, self.value(node[0]), self.value(node[1]));
        let (op, exact) = exact.filter(|_| self.source.uses[usize::from(next)] > 0)?;
        (op == node.op).then(|| self.promoter.resize(exact, node.width))
    }

    /// `x * (y + 1)` is one mad. Where the factors have garbage above them, no rule could say so.
    pub(super) fn narrow_product_of_successor(&mut self, node: Node) -> Option<Held> {
        if node.width == container(node.width) {
            return None;
        }
        let (x, y) = Self::either_way(node).into_iter().find_map(|(x, sum)| {
            let sum = Some(self.node(sum)).filter(|it| it.op == Op::Add && self.source.is_unshared(sum))?;
            let (y, _) = self.with_constant(sum).filter(|&(_, step)| step == 1)?;
            Some((self.value(x), self.value(y)))
        })?;
        x.value.constant().is_none().then(|| term!(self.promoter, (Add (Mul x y) x)))
    }

    /// A choice that gives a count of zeros, for zero, the value that another operator has there.
    pub(super) fn guarded_count(&mut self, node: Node) -> Option<Held> {
        let test = self.node(node[0]);
        let (for_zero, count) = match test.op {
            Op::Eq => (node[1], self.node(node[2])),
            Op::Ne => (node[2], self.node(node[1])),
            _ => return None,
        };
        let raw = match count.op {
            Op::Ctlz => Op::Ffbh,
            Op::Cttz => Op::Ffbl,
            _ => return None,
        };
        let (tested, _) = self.with_constant(test).filter(|&found| found == (count[0], 0))?;
        let x = self.value(tested);
        let op = match self.constant(for_zero)? {
            bits if bits == mask(node.width) => raw,
            bits if bits == u64::from(x.width) => count.op,
            _ => return None,
        };
        Some(self.promoter.apply(op, node.width, &[x]))
    }

    fn is_partial_count(&self, id: Id) -> bool {
        let node = self.node(id);
        let holds_count = || node.width >= self.node(node[0]).width.min(8) && node.width > 2;
        matches!(node.op, Op::Ctlz | Op::Cttz) && self.source.has(id, Flags::PARTIAL) && holds_count()
    }

    /// A count of a value that is not zero is below the width. The graph cannot know that: its count of zero is -1.
    pub(super) fn decided_by_count(&mut self, node: Node) -> Option<Held> {
        if node.op.arity() != 2 || !node.operands().iter().any(|&operand| self.is_partial_count(operand)) {
            return None;
        }
        let operands = [node[0], node[1]].map(|operand| match self.node(operand) {
            count if self.is_partial_count(operand) => {
                Facts::at_most(count.width, u64::from(self.node(count[0]).width - 1))
            }
            _ => self.promoter.graph.facts(self.value(operand).value),
        });
        let widths = [node[0], node[1]].map(|operand| self.node(operand).width);
        if !is_graph_shape(node.op, node.width, &widths) {
            return None;
        }
        let bits = Transfer(self.source.dag.mode).apply(node.op, node.width, &operands).as_constant()?;
        Some(self.promoter.constant(node.width, bits))
    }
}
