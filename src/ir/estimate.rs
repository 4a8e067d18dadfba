//! How far a quotient, a root or a library function may be from the true one.

use egg::Id;

use super::float::{Format, class};
use super::{Dag, Flags, Op, library_function};

/// Inexact code that stands in for an `fdiv`, a `sqrt` or a library function.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Estimate {
    pub value: Id,
    /// The operation itself, with its flags. Nothing reads it.
    pub exact: Id,
}

/// What is promised under `afn` and `arcp`, which state no bound, in units in the last place.
const LOOSE_ERROR: f64 = 4.0;

impl Estimate {
    /// Whether the flags allow this result for these operands. A function of one operand ignores the second.
    pub fn allows(self, dag: &Dag, operands: [u64; 2], result: u64) -> bool {
        let (node, flags) = (dag[self.exact], dag.flags[usize::from(self.exact)]);
        let (format, flushes) = (Format::of(node.width), dag.mode.flushes(node.width));
        let [a, b] = operands.map(|bits| format.decode(if flushes { format.flush(bits) } else { bits }));
        if let Some(function) = library_function(node.op) {
            return self.allows_of_function(dag, a, function(a), result);
        }
        let (truth, found) = (if node.op == Op::Sqrt { a.sqrt() } else { a / b }, format.decode(result));
        let is_loose = flags.intersects(Flags::AFN | Flags::ARCP);
        // Loose code may overflow or flush on its way, so it promises nothing near the ends of the range.
        let least = format.least_normal();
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
        let units = if is_loose {
            LOOSE_ERROR
        } else if flags.contains(Flags::ULP2_5) {
            2.5
        } else {
            1.0
        };
        is_near(format, truth, result, units) || (flushes && found == 0.0 && may_be_denormal(format, truth, units))
    }

    /// The bounds hold if each of the hardware's estimates is one of the two floats around the true value.
    fn allows_of_function(self, dag: &Dag, x: f64, truth: f64, result: u64) -> bool {
        let (node, is_loose) = (dag[self.exact], dag.flags[usize::from(self.exact)].contains(Flags::AFN));
        let (format, may_flush) = (Format::of(node.width), is_loose || dag.mode.may_flush(node.width));
        let found = format.decode(result);
        if may_flush && format.class_of(format.encode(x)) & class::DENORMAL != 0 {
            return true;
        }
        if truth.is_nan() || found.is_nan() {
            return truth.is_nan() && found.is_nan();
        }
        let units = match node.op {
            // The angle is rounded when it is taken in turns, so the error is absolute, and grows with the angle.
            Op::Sin | Op::Cos => return (found - truth).abs() <= (x.abs() + 8.0) * last_place(format, 1.0),
            _ if truth == 0.0 || truth.is_infinite() => return found == truth,
            Op::Exp | Op::Exp10 if is_loose && node.width == 32 => 2.0 + 2.0 * truth.log2().abs(),
            Op::Log | Op::Log10 => 4.0,
            _ => 2.0,
        };
        let is_flushed = may_flush && found == 0.0 && may_be_denormal(format, truth, units);
        is_flushed || (truth.is_sign_negative() == found.is_sign_negative() && is_near(format, truth, result, units))
    }
}

/// What the last place of a float near this value is worth.
fn last_place(format: Format, value: f64) -> f64 {
    let binade = f64::from_bits(value.to_bits() & Format::of(64).infinity()).max(format.least_normal());
    binade / (1u64 << format.fraction_bits) as f64
}

/// Whether the size of a result is within so many units in the last place of the true one.
fn is_near(format: Format, truth: f64, result: u64, units: f64) -> bool {
    let (size, error) = (format.decode(result).abs(), units * last_place(format, truth));
    let [low, high] = [truth.abs() - error, truth.abs() + error];
    if size.is_infinite() { format.encode(high) == format.infinity() } else { (low..=high).contains(&size) }
}

fn may_be_denormal(format: Format, truth: f64, units: f64) -> bool {
    truth.abs() - units * last_place(format, truth) < format.least_normal()
}
