//! Minima and maxima whose operands need not be quieted, because a NaN among them is poison or is passed on.

use super::promote::{Held, Promoter};
use crate::analysis::Facts;
use crate::ir::float::{class, relation};
use crate::ir::words::words;
use crate::ir::{Domain, Flags, Op, define, term};

impl Promoter<'_, '_> {
    /// `None` for what is one instruction, given quiet operands.
    pub(super) fn extreme(&mut self, op: Op, a: Held, b: Held, flags: Flags) -> Option<Held> {
        let [quiet, signalling] = match op {
            Op::FMin | Op::Minimum | Op::FMinIeee => [Op::FMin, Op::FMinIeee],
            _ => [Op::FMax, Op::FMaxIeee],
        };
        let classes = self.graph.facts(a.value).classes() | self.graph.facts(b.value).classes();
        let only_signals = self.graph.min_max_hazards(a.width) & classes == class::SIGNALLING;
        let takes_raw_operands = only_signals && self.is_native(signalling, a.width);
        let of_numbers = |this: &mut Self| match takes_raw_operands {
            true => Held { value: this.graph.op(signalling, [a.value, b.value]), ..a },
            false => this.op(quiet, [a, b]),
        };
        let has_no_nan = flags.contains(Flags::NNAN) || classes & class::NAN == 0;
        match op {
            Op::FMin | Op::FMax => (has_no_nan && takes_raw_operands).then(|| of_numbers(self)),
            Op::Minimum | Op::Maximum if self.is_native(op, a.width) => None,
            Op::Minimum | Op::Maximum if has_no_nan => Some(of_numbers(self)),
            Op::Minimum | Op::Maximum => {
                let extreme = of_numbers(self);
                let is_unordered = self.compare(a, b, relation::UNORDERED);
                Some(self.nan_if(is_unordered, extreme))
            }
            _ if takes_raw_operands || classes & class::SIGNALLING == 0 => Some(of_numbers(self)),
            _ => Some(define(self, op, a.width, &[a, b])),
        }
    }

    /// Any quiet NaN will do. All ones is an inline constant, and makes one of an f64 whatever its low word is.
    fn nan_if(&mut self, condition: Held, x: Held) -> Held {
        if x.width < 64 {
            return term!(self, (Select condition {self.constant(x.width, u64::MAX)} x));
        }
        let [low, high] = words(self, x);
        let high = self.nan_if(condition, high);
        let result = self.apply(Op::Pair, 64, &[low, high]);
        let never = class::ALL & !(self.graph.facts(x.value).classes() | class::QUIET);
        self.graph.assume(result.value, Facts { never, ..Facts::unknown(64) });
        result
    }
}
