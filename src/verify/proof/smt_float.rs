//! The core float operators as SMT-LIB terms.

use std::fmt::Display;

use super::smt::{CostlyOperators, Script, SmtTerm, SmtValue, as_bit, bit_vector, is_set, literal, resized};
use crate::ir::bits::{mask, sign_bit};
use crate::ir::float::Format;
use crate::ir::{Domain, Op, term};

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
fn any_of(set: SmtValue, formulas: &[String]) -> String {
    let cases: Vec<_> = (0..).zip(formulas).map(|(bit, case)| format!("(and {} {case})", is_set(set, bit))).collect();
    as_bit(format!("(or {})", cases.join(" ")))
}

impl Script {
    pub(super) fn name_float(&mut self, width: u8, text: impl Display) -> SmtTerm {
        self.name(&sort(width), text)
    }

    /// The value as a float. All NaNs are one.
    pub fn as_float(&mut self, value: SmtValue) -> SmtTerm {
        let reinterpreted = format!("({} {value})", indexed("to_fp", value.width));
        value.float.unwrap_or_else(|| self.name_float(value.width, reinterpreted))
    }

    /// The value, but with any sign and payload if it is a quiet NaN.
    pub fn with_any_nan(&mut self, value: SmtValue) -> SmtValue {
        let (float, open) = (self.as_float(value), self.unknown(value.width));
        let text = format!("(ite (fp.isNaN {float}) (bvor {value} {open}) {value})");
        SmtValue { float: Some(float), ..self.value(value.width, text) }
    }

    fn flushed(&mut self, width: u8, float: SmtTerm) -> SmtTerm {
        if self.never_denormal.contains(&float) {
            return float;
        }
        let zero = format!("(ite (fp.isNegative {float}) {} {})", indexed("-zero", width), indexed("+zero", width));
        let flushed = self.name_float(width, format!("(ite (fp.isSubnormal {float}) {zero} {float})"));
        self.never_denormal.insert(flushed);
        flushed
    }

    fn read(&mut self, value: SmtValue) -> SmtTerm {
        let float = self.as_float(value);
        if self.mode.flushes(value.width) { self.flushed(value.width, float) } else { float }
    }

    fn write(&mut self, width: u8, text: impl Display) -> SmtValue {
        let exact = self.name_float(width, text);
        let float = if self.mode.flushes(width) { self.flushed(width, exact) } else { exact };
        let (nan, to_fp) = (literal(width, Format::of(width).quiet_nan()), indexed("to_fp", width));
        let bits = self.such_that(width, format!("(ite (fp.isNaN {float}) (= @ {nan}) (= ({to_fp} @) {float}))"));
        SmtValue { float: Some(float), ..bits }
    }

    /// `None` if the operator is not in the core.
    pub(super) fn apply_float(&mut self, op: Op, w: u8, [a, b, c]: [SmtValue; 3]) -> Option<SmtValue> {
        let rounded = |mode: &str, x: SmtTerm| format!("(fp.roundToIntegral {mode} {x})");
        let text = match op {
            Op::Flush => {
                let (format, float) = (Format::of(w), self.as_float(a));
                let flushed = term!(self, (Select [Eq [And a format.infinity()] 0] [And a format.sign()] a));
                return Some(SmtValue { float: Some(self.flushed(w, float)), ..flushed });
            }
            Op::Class => return Some(self.class(a, b)),
            Op::FCmp => {
                let (x, y) = (self.read(a), self.read(b));
                let [equal, greater, less] = ["eq", "gt", "lt"].map(|relation| format!("(fp.{relation} {x} {y})"));
                let unordered = format!("(or (fp.isNaN {x}) (fp.isNaN {y}))");
                return Some(self.value(1, any_of(c, &[equal, greater, less, unordered])));
            }
            Op::FpToSiSat | Op::FpToUiSat => return Some(self.saturated(op, w, a)),
            _ if op.is_opaque() => {
                let operands: Vec<_> = [a, b, c][..op.arity()].iter().map(|&x| (sort(w), self.read(x))).collect();
                self.uninterpreted(op, &sort(w), &operands).to_string()
            }
            Op::FAdd | Op::FMul | Op::Fma | Op::Ldexp => {
                let [x, y, z] =
                    if op == Op::Ldexp { [self.read(a), b.bits, b.bits] } else { [a, b, c].map(|x| self.read(x)) };
                match self.detail {
                    CostlyOperators::Exact => self.exact(op, w, [x, y, z]),
                    _ => self.by_laws(op, w, [x, y, z]),
                }
            }
            Op::FDiv => format!("(fp.div RNE {} {})", self.read(a), self.read(b)),
            Op::Sqrt => format!("(fp.sqrt RNE {})", self.read(a)),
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
            Op::FpExt => {
                let text = converted(w, "RNE", self.read(a));
                let wider = self.name_float(w, &text);
                self.never_denormal.insert(wider);
                text
            }
            Op::FpTrunc => converted(w, "RNE", self.read(a)),
            Op::FpTruncRtz => converted(w, "RTZ", self.read(a)),
            Op::SiToFp => converted(w, "RNE", format!("((_ sign_extend 1) {a})")),
            Op::UiToFp => converted(w, "RNE", resized(a, a.width, a.width + 1)),
            _ => return None,
        };
        Some(self.write(w, text))
    }

    fn exact(&mut self, op: Op, w: u8, [x, y, z]: [SmtTerm; 3]) -> String {
        match op {
            Op::FAdd => format!("(fp.add RNE {x} {y})"),
            Op::FMul => format!("(fp.mul RNE {x} {y})"),
            Op::Fma => format!("(fp.fma RNE {x} {y} {z})"),
            _ => self.scaled(w, x, y),
        }
    }

    /// The operator as its laws of NaN, sign, zero and one, around a function for all other cases.
    fn by_laws(&mut self, op: Op, w: u8, [x, y, z]: [SmtTerm; 3]) -> String {
        let negated_if = |formula: &str, float: &dyn Display| format!("(ite {formula} (fp.neg {float}) {float})");
        let (nan, size_x) = (indexed("NaN", w), self.name_float(w, format!("(fp.abs {x})")));
        if op == Op::Ldexp {
            let size = self.general_case(op, w, [size_x, y, y]);
            return format!("(ite (fp.isNaN {x}) {nan} {})", negated_if(&format!("(fp.isNegative {x})"), &size));
        }
        let size_y = self.name_float(w, format!("(fp.abs {y})"));
        let signs_differ = format!("(xor (fp.isNegative {x}) (fp.isNegative {y}))");
        let ordered = match op {
            Op::FAdd => {
                let sum = self.general_case(op, w, [x, y, y]);
                let keeps_x = format!("(and (fp.isZero {y}) (or (not (fp.isZero {x})) (fp.isPositive {x})))");
                format!("(ite {keeps_x} {x} (ite (fp.isZero {x}) {y} {sum}))")
            }
            Op::FMul => {
                let (one, size) = (self.float(w, 1.0), self.general_case(op, w, [size_x, size_y, size_y]));
                let one = self.as_float(one);
                let size = format!("(ite (= {size_y} {one}) {size_x} (ite (= {size_x} {one}) {size_y} {size}))");
                negated_if(&signs_differ, &self.name_float(w, size))
            }
            _ => {
                let sign = self.value(1, as_bit(&signs_differ)).bits;
                let operands = [(sort(w), size_x), (sort(w), size_y), (sort(w), z), (bit_vector(1), sign)];
                let signed = self.name_float(w, negated_if(&signs_differ, &size_x));
                match self.detail {
                    CostlyOperators::Abstract => self.uninterpreted(op, &sort(w), &operands).to_string(),
                    _ => self.exact(op, w, [signed, size_y, z]),
                }
            }
        };
        format!("(ite (or (fp.isNaN {x}) (fp.isNaN {y})) {nan} {ordered})")
    }

    fn general_case(&mut self, op: Op, w: u8, operands: [SmtTerm; 3]) -> SmtTerm {
        if self.detail == CostlyOperators::ExactByLaws {
            let exact = self.exact(op, w, operands);
            return self.name_float(w, exact);
        }
        let sorts = op.operands().iter().map(|slot| if slot.is_float() { sort(w) } else { bit_vector(32) });
        self.uninterpreted(op, &sort(w), &sorts.zip(operands).collect::<Vec<_>>())
    }

    fn class(&mut self, value: SmtValue, set: SmtValue) -> SmtValue {
        let (x, quiet) = (self.as_float(value), is_set(value, Format::of(value.width).fraction_bits - 1));
        let mut formulas = vec![format!("(and (fp.isNaN {x}) (not {quiet}))"), format!("(and (fp.isNaN {x}) {quiet})")];
        let sizes = ["Infinite", "Normal", "Subnormal", "Zero"];
        let classes = sizes.map(|size| ("Negative", size)).into_iter();
        let classes = classes.chain(sizes.map(|size| ("Positive", size)).into_iter().rev());
        formulas.extend(classes.map(|(side, size)| format!("(and (fp.is{side} {x}) (fp.is{size} {x}))")));
        self.value(1, any_of(set, &formulas))
    }

    fn saturated(&mut self, conversion: Op, w: u8, value: SmtValue) -> SmtValue {
        let signed = conversion == Op::FpToSiSat;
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
    fn scaled(&mut self, w: u8, float: SmtTerm, exponent: SmtTerm) -> String {
        let ((exponent_bits, significand), exponent) = (fields(2 * w), self.value(32, exponent));
        // Scaling by this much takes any value out of range.
        let reach = 2u64 << fields(w).0;
        let bias = mask(exponent_bits - 1);
        let biased = term!(self, [Add [SMin [SMax exponent reach.wrapping_neg()] reach] bias]);
        let power = format!("(fp #b0 {} {})", resized(biased, 32, exponent_bits), literal(significand - 1, 0));
        converted(w, "RNE", format!("(fp.mul RNE {} {power})", converted(2 * w, "RNE", float)))
    }
}
