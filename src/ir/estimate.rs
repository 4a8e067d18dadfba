//! How far a quotient or a root may be from the true one.

use egg::Id;

use super::float::{Format, class};
use super::{Dag, Flags, Op};

/// Inexact code that stands in for an `fdiv` or a `sqrt`.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Estimate {
    pub value: Id,
    /// The operation itself, with its flags. Nothing reads it.
    pub exact: Id,
}

/// What is promised under `afn` and `arcp`, which state no bound, in units in the last place.
const LOOSE_ERROR: f64 = 4.0;

impl Estimate {
    /// Whether the flags allow this result for these operands. A root ignores the second.
    pub fn allows(self, dag: &Dag, operands: [u64; 2], result: u64) -> bool {
        let (node, flags) = (dag[self.exact], dag.flags[usize::from(self.exact)]);
        let (format, flushes) = (Format::of(node.width), dag.mode.flushes(node.width));
        let [a, b] = operands.map(|bits| format.decode(if flushes { format.flush(bits) } else { bits }));
        let (truth, found) = (if node.op == Op::Sqrt { a.sqrt() } else { a / b }, format.decode(result));
        let is_loose = flags.intersects(Flags::AFN | Flags::ARCP);
        // Loose code may overflow or flush on its way, so it promises nothing near the ends of the range.
        let least = format.decode(1 << format.fraction_bits);
        let margin = if node.width == 64 { 2f64.powi(54) } else { 2.0 };
        let is_extreme = |value: f64| {
            value.is_finite() && value != 0.0 && !(least * margin..=1.0 / (least * margin)).contains(&value.abs())
        };
        let used = &[a, b][..node.op.arity()];
        let is_ordinary = used.iter().all(|value| value.is_finite() && *value != 0.0);
        if is_loose
            && (used.iter().chain([&truth]).any(|&value| is_extreme(value)) || (is_ordinary && !truth.is_normal()))
        {
            return true;
        }
        if truth.is_nan() || found.is_nan() || truth.is_sign_negative() != found.is_sign_negative() {
            return truth.is_nan() && found.is_nan();
        }
        if !is_ordinary {
            return found == truth;
        }
        let units = match () {
            () if is_loose => LOOSE_ERROR,
            () if flags.contains(Flags::ULP2_5) => 2.5,
            () => 1.0,
        };
        let binade = f64::from_bits(truth.to_bits() & Format::of(64).infinity()).max(least);
        let error = units * binade / (1u64 << format.fraction_bits) as f64;
        let [low, high] = [truth.abs() - error, truth.abs() + error];
        match format.class_of(result & !format.sign()) {
            class::POS_INF => format.encode(high) == format.infinity(),
            class::POS_ZERO if flushes => low < least,
            _ => (low..=high).contains(&found.abs()),
        }
    }
}
