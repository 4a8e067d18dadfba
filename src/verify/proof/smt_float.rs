//! The core float operators as SMT-LIB terms.

use std::fmt::Display;

use super::smt::{Script, Term, Value, as_bit, bit_vector, is_set, literal, resized};
use crate::ir::bits::{mask, sign_bit};
use crate::ir::float::Format;
use crate::ir::{Domain, Op};
use crate::term;

/// The sizes of the exponent and of the significand.
fn fields(width: u8) -> (u8, u8) {
    let significand = if width == 128 { 113 } else { Format::of(width).fraction_bits + 1 };
    (width - significand, significand)
}

/// One of SMT-LIB's symbols that are indexed by a format.
fn indexed(symbol: &str, width: u8) -> String {
    let (exponent, significand) = fields(width);
    format!("(_ {symbol} {exponent} {significand})")
}

fn sort(width: u8) -> String {
    indexed("FloatingPoint", width)
}

fn converted(width: u8, rounding: &str, term: impl Display) -> String {
    format!("({} {rounding} {term})", indexed("to_fp", width))
}

/// Whether the formula at some set bit's position holds.
fn any_of(set: Value, formulas: &[String]) -> String {
    let cases: Vec<_> = (0..).zip(formulas).map(|(bit, case)| format!("(and {} {case})", is_set(set, bit))).collect();
    as_bit(format!("(or {})", cases.join(" ")))
}

impl Script {
    pub(super) fn name_float(&mut self, width: u8, text: impl Display) -> Term {
        self.name(&sort(width), text)
    }

    /// The value as a float. All NaNs are one.
    pub fn as_float(&mut self, value: Value) -> Term {
        let reinterpreted = format!("({} {value})", indexed("to_fp", value.width));
        value.float.unwrap_or_else(|| self.name_float(value.width, reinterpreted))
    }

    /// The value, but with any sign and payload if it is a quiet NaN.
    pub fn with_any_nan(&mut self, value: Value) -> Value {
        let (float, open) = (self.as_float(value), self.unknown(value.width));
        let text = format!("(ite (fp.isNaN {float}) (bvor {value} {open}) {value})");
        Value { float: Some(float), ..self.value(value.width, text) }
    }

    fn flushed(&mut self, width: u8, float: Term) -> Term {
        let zero = format!("(ite (fp.isNegative {float}) {} {})", indexed("-zero", width), indexed("+zero", width));
        self.name_float(width, format!("(ite (fp.isSubnormal {float}) {zero} {float})"))
    }

    fn read(&mut self, value: Value) -> Term {
        let float = self.as_float(value);
        if self.mode.flushes(value.width) { self.flushed(value.width, float) } else { float }
    }

    fn write(&mut self, width: u8, text: impl Display) -> Value {
        let exact = self.name_float(width, text);
        let float = if self.mode.flushes(width) { self.flushed(width, exact) } else { exact };
        let (nan, to_fp) = (literal(width, Format::of(width).quiet_nan()), indexed("to_fp", width));
        let bits = self.such_that(width, format!("(ite (fp.isNaN {float}) (= @ {nan}) (= ({to_fp} @) {float}))"));
        Value { float: Some(float), ..bits }
    }

    /// `None` if the operator is not in the core.
    pub(super) fn apply_float(&mut self, op: Op, w: u8, [a, b, c]: [Value; 3]) -> Option<Value> {
        let rounded = |mode: &str, x: Term| format!("(fp.roundToIntegral {mode} {x})");
        let text = match op {
            Op::Flush => {
                let (format, float) = (Format::of(w), self.as_float(a));
                let flushed = term!(self, (Select [Eq [And a format.infinity()] 0] [And a format.sign()] a));
                return Some(Value { float: Some(self.flushed(w, float)), ..flushed });
            }
            Op::Class => return Some(self.class(a, b)),
            Op::FCmp => {
                let (x, y) = (self.read(a), self.read(b));
                let [equal, greater, less] = ["eq", "gt", "lt"].map(|relation| format!("(fp.{relation} {x} {y})"));
                let unordered = format!("(or (fp.isNaN {x}) (fp.isNaN {y}))");
                return Some(self.value(1, any_of(c, &[equal, greater, less, unordered])));
            }
            Op::FpToSiSat | Op::FpToUiSat => return Some(self.saturated(op == Op::FpToSiSat, w, a)),
            Op::Rcp => {
                let x = self.read(a);
                self.uninterpreted(op, &sort(w), &[(sort(w), x)]).to_string()
            }
            Op::FAdd | Op::FMul | Op::Fma | Op::Ldexp if self.abstracts => self.abstracted(op, w, [a, b, c]),
            Op::FAdd => format!("(fp.add RNE {} {})", self.read(a), self.read(b)),
            Op::FMul => format!("(fp.mul RNE {} {})", self.read(a), self.read(b)),
            Op::Fma => format!("(fp.fma RNE {} {} {})", self.read(a), self.read(b), self.read(c)),
            Op::FMin | Op::FMax => {
                let (x, y) = (self.read(a), self.read(b));
                let (beats, side) = if op == Op::FMin { ("lt", "Negative") } else { ("gt", "Positive") };
                let wins_tie = format!("(and (fp.eq {x} {y}) (fp.is{side} {x}))");
                format!("(ite (or (fp.isNaN {y}) (fp.{beats} {x} {y}) {wins_tie}) {x} {y})")
            }
            Op::Canonicalize => self.read(a).to_string(),
            Op::Floor => rounded("RTN", self.read(a)),
            Op::Ceil => rounded("RTP", self.read(a)),
            Op::FTrunc => rounded("RTZ", self.read(a)),
            Op::Rint => rounded("RNE", self.read(a)),
            Op::Ldexp => self.scaled(a, b),
            Op::FpExt | Op::FpTrunc => converted(w, "RNE", self.read(a)),
            Op::FpTruncRtz => converted(w, "RTZ", self.read(a)),
            Op::SiToFp => converted(w, "RNE", format!("((_ sign_extend 1) {a})")),
            Op::UiToFp => converted(w, "RNE", resized(a, a.width, a.width + 1)),
            _ => return None,
        };
        Some(self.write(w, text))
    }

    /// An unknown function that keeps one law: the signs of factors matter only through the sign of their product.
    fn abstracted(&mut self, op: Op, w: u8, [a, b, c]: [Value; 3]) -> String {
        let x = self.read(a);
        let y = if op == Op::Ldexp { b.bits } else { self.read(b) };
        let mut size = |float: Term| (sort(w), self.name_float(w, format!("(fp.abs {float})")));
        let negative = format!("(xor (fp.isNegative {x}) (fp.isNegative {y}))");
        let (operands, negated) = match op {
            Op::FMul => (vec![size(x), size(y)], negative),
            Op::Ldexp => (vec![size(x), (bit_vector(32), y)], format!("(fp.isNegative {x})")),
            Op::Fma => {
                let factors = [size(x), size(y)];
                let rest = [(bit_vector(1), self.value(1, as_bit(negative)).bits), (sort(w), self.read(c))];
                ([factors, rest].concat(), "false".into())
            }
            _ => (vec![(sort(w), x), (sort(w), y)], "false".into()),
        };
        let result = self.uninterpreted(op, &sort(w), &operands);
        let mut any_nan = format!("(fp.isNaN {x})");
        if op != Op::Ldexp {
            any_nan = format!("(or {any_nan} (fp.isNaN {y}))");
        }
        format!("(ite {any_nan} {} (ite {negated} (fp.neg {result}) {result}))", indexed("NaN", w))
    }

    fn class(&mut self, value: Value, set: Value) -> Value {
        let (x, quiet) = (self.as_float(value), is_set(value, Format::of(value.width).fraction_bits - 1));
        let mut formulas = vec![format!("(and (fp.isNaN {x}) (not {quiet}))"), format!("(and (fp.isNaN {x}) {quiet})")];
        let sizes = ["Infinite", "Normal", "Subnormal", "Zero"];
        let classes = sizes.map(|size| ("Negative", size)).into_iter();
        let classes = classes.chain(sizes.map(|size| ("Positive", size)).into_iter().rev());
        formulas.extend(classes.map(|(side, size)| format!("(and (fp.is{side} {x}) (fp.is{size} {x}))")));
        self.value(1, any_of(set, &formulas))
    }

    fn saturated(&mut self, signed: bool, w: u8, value: Value) -> Value {
        let (least, greatest) = if signed { (sign_bit(w), mask(w - 1)) } else { (0, mask(w)) };
        let limit = 2f64.powi(i32::from(w) - i32::from(signed));
        let [low, high] = [if signed { -limit } else { 0.0 }, limit].map(|bound| {
            let bound = self.float(value.width, bound);
            self.as_float(bound)
        });
        let x = self.as_float(value);
        let inside = resized(format!("((_ fp.to_sbv {}) RTZ {x})", w + 1), w + 1, w);
        let ordered = format!("(ite (fp.geq {x} {high}) {} {inside})", literal(w, greatest));
        let ordered = format!("(ite (fp.leq {x} {low}) {} {ordered})", literal(w, least));
        self.value(w, format!("(ite (fp.isNaN {x}) {} {ordered})", literal(w, 0)))
    }

    /// `ldexp` as an exact product in the format of twice the width, rounded once.
    fn scaled(&mut self, value: Value, exponent: Value) -> String {
        let (w, (exponent_bits, significand)) = (value.width, fields(2 * value.width));
        // Scaling by this much takes any value out of range.
        let reach = 2u64 << fields(w).0;
        let bias = mask(exponent_bits - 1);
        let biased = term!(self, [Add [SMin [SMax exponent reach.wrapping_neg()] reach] bias]);
        let power = format!("(fp #b0 {} {})", resized(biased, 32, exponent_bits), literal(significand - 1, 0));
        converted(w, "RNE", format!("(fp.mul RNE {} {power})", converted(2 * w, "RNE", self.read(value))))
    }
}
