//! Saturating arithmetic and tests for overflow, where no instruction has them.

use super::promote::{Held, Promoter};
use crate::ir::bits::{mask, sign_bit, signed, signed_limits};
use crate::ir::{Domain, Extension, Op, term};

/// The operation that wraps where this one saturates or reports an overflow.
fn wrapping(op: Op) -> Op {
    if matches!(op, Op::UAddSat | Op::SAddSat | Op::SAddOverflow) { Op::Add } else { Op::Sub }
}

fn extension_for(test: Op) -> Extension {
    if test == Op::UMulOverflow { Extension::Zero } else { Extension::Sign }
}

/// The operands with a constant second, if they commute.
fn constant_last(op: Op, a: Held, b: Held) -> (Held, Held) {
    if op.commutes() && a.value.constant().is_some() { (b, a) } else { (a, b) }
}

impl Promoter<'_, '_> {
    /// `None` if the operator is best left to its definition.
    pub(super) fn saturating(&mut self, op: Op, a: Held, b: Held) -> Option<Held> {
        let (a, b) = constant_last(op, a, b);
        if b.value.constant() == Some(0) {
            return Some(a);
        }
        Some(match (op, a.width) {
            (Op::UAddSat, 64) => term!(self, (Select (Carry a b) {self.constant(64, u64::MAX)} (Add a b))),
            (Op::USubSat, 64) => term!(self, (Select (Ult a b) {self.constant(64, 0)} (Sub a b))),
            (Op::UAddSat | Op::USubSat, 32) => return None,
            (Op::UAddSat | Op::USubSat, width) => {
                let [x, y] = [a, b].map(|operand| self.in_words(operand, Extension::Zero));
                let result = match op {
                    Op::UAddSat => term!(self, [UMin (Add x y) mask(width)]),
                    _ => term!(self, (USubSat x y)),
                };
                self.resize(result, width)
            }
            (_, 32 | 64) => self.saturating_words(op, a, b),
            _ => self.saturating_field(op, a, b),
        })
    }

    fn saturating_words(&mut self, op: Op, a: Held, b: Held) -> Held {
        let (width, top) = (a.width, u64::from(a.width - 1));
        let wrapped = self.op(wrapping(op), [a, b]);
        let overflows = self.op(if op == Op::SAddSat { Op::SAddOverflow } else { Op::SSubOverflow }, [a, b]);
        // The second operand says which way a result can overflow. So does the wrapped result, by its wrong sign.
        let is_too_large = match term!(self, [AShr b top]) {
            signs if signs.value.constant().is_none() => term!(self, [AShr wrapped top]),
            signs if op == Op::SAddSat => self.not(signs),
            signs => signs,
        };
        term!(self, (Select overflows [Xor is_too_large sign_bit(width)] wrapped))
    }

    /// A signed result that is narrower than its register is computed exactly, and then limited.
    fn saturating_field(&mut self, op: Op, a: Held, b: Held) -> Held {
        let [x, y] = [a, b].map(|operand| self.in_words(operand, Extension::Sign));
        let [of_x, of_y] = [x, y].map(|operand| self.graph.facts(operand.value).signed_range());
        let (lowest, highest) = match op {
            Op::SAddSat => (of_x.0 + of_y.0, of_x.1 + of_y.1),
            _ => (of_x.0 - of_y.1, of_x.1 - of_y.0),
        };
        let (least, greatest) = signed_limits(a.width);
        let (may_be_low, may_be_high) = (i128::from(lowest) < least, i128::from(highest) > greatest);
        // At the top of a word it saturates by itself. A byte does better still, since it is extended as it is read.
        if may_be_low && may_be_high && a.width != 8 && self.is_native(op, x.width) && !self.are_uniform(&[a, b]) {
            let spare = u64::from(x.width - a.width);
            let raised = [x, y].map(|operand| term!(self, [Shl operand spare]));
            let result = term!(self, [AShr {self.op(op, raised)} spare]);
            return self.resize(result, a.width);
        }
        let mut result = self.op(wrapping(op), [x, y]);
        if may_be_low {
            result = term!(self, [SMax result least as u64]);
        }
        if may_be_high {
            result = term!(self, [SMin result greatest as u64]);
        }
        self.resize(result, a.width)
    }

    /// Whether a signed sum or difference overflows.
    pub(super) fn sum_overflows(&mut self, op: Op, a: Held, b: Held) -> Held {
        let ((a, b), width) = (constant_last(op, a, b), a.width);
        if let Some(bits) = b.value.constant().filter(|_| width < 64) {
            let step = i128::from(signed(bits, width)) * if op == Op::SAddOverflow { 1 } else { -1 };
            let (least, greatest) = signed_limits(width);
            return match step {
                // A compare extends bytes as it reads them, but then takes no literal.
                ..0 if width == 8 => term!(self, (Slt a {self.op(wrapping(op), [a, b])})),
                _ if width == 8 => term!(self, (Slt {self.op(wrapping(op), [a, b])} a)),
                ..0 => term!(self, [Slt a (least - step) as u64]),
                _ => term!(self, (Slt {self.constant(width, (greatest - step) as u64)} a)),
            };
        }
        let wrapped = self.op(wrapping(op), [a, b]);
        let saturating = if op == Op::SAddOverflow { Op::SAddSat } else { Op::SSubSat };
        if self.is_native(saturating, width) && !self.are_uniform(&[a, b]) {
            return term!(self, (Ne {self.op(saturating, [a, b])} wrapped));
        }
        if let Some(overflows) = self.exact_result_overflows(op, a, b) {
            return overflows;
        }
        let [a, mut b, wrapped] = [a, b, wrapped].map(|value| self.top_word(value));
        if b.value.constant().is_some() {
            b = term!(self, [AShr b 31]);
        }
        let other = if op == Op::SAddOverflow { term!(self, (Xor b wrapped)) } else { term!(self, (Xor a b)) };
        term!(self, [Slt (And (Xor a wrapped) other) 0])
    }

    /// The operator whose overflow `test` reports, and its result in 32 bits, if those hold it exactly.
    pub(super) fn exact_result(&mut self, test: Op, a: Held, b: Held) -> Option<(Op, Held)> {
        let op = match test {
            _ if a.value.constant().or(b.value.constant()).is_some() => return None,
            Op::SAddOverflow | Op::SSubOverflow if a.width < 32 => wrapping(test),
            Op::UMulOverflow | Op::SMulOverflow if a.width <= 16 => Op::Mul,
            _ => return None,
        };
        let operands = [a, b].map(|operand| self.in_words(operand, extension_for(test)));
        Some((op, self.op(op, operands)))
    }

    fn exact_result_overflows(&mut self, test: Op, a: Held, b: Held) -> Option<Held> {
        let (_, exact) = self.exact_result(test, a, b)?;
        let wrapped = self.resize(exact, a.width);
        Some(term!(self, (Ne exact {self.in_words(wrapped, extension_for(test))})))
    }

    /// A product with a constant overflows where the other factor is outside a range. `None` if the definition is best.
    pub(super) fn product_overflows(&mut self, op: Op, a: Held, b: Held) -> Option<Held> {
        let ((a, b), width) = (constant_last(op, a, b), a.width);
        let Some(factor) = b.value.constant().map(|bits| bits & mask(width)).filter(|&bits| bits != 0) else {
            return self.exact_result_overflows(op, a, b);
        };
        if op == Op::UMulOverflow {
            return Some(term!(self, (Ult {self.constant(width, mask(width) / factor)} a)));
        }
        let ((least, greatest), factor) = (signed_limits(width), i128::from(signed(factor, width)));
        let ends = [least / factor, greatest / factor];
        let (first, last) = (ends[0].min(ends[1]), ends[0].max(ends[1]).min(greatest));
        Some(term!(self, (Ult {self.constant(width, (last - first) as u64)} [Sub a first as u64])))
    }
}
