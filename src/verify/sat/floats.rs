//! The core float operators. Signs, zeros, infinities and NaNs are circuits, and the arithmetic on sizes is a call.
//!
//! So the two sides make the same call even where one has moved a negation, or flushes by another route.

use super::Blaster;
use super::aig::{Bit, Circuit};
use super::rounding::fields;
use super::words::{BitVector, constant, resized, top};
use crate::ir::float::{Flushing, Format};
use crate::ir::{FloatMode, Op};

/// A float as arithmetic reads it.
#[derive(Debug, Clone)]
struct Float {
    /// Flushed if the mode says so, and with all NaNs alike.
    bits: BitVector,
    sign: Bit,
    /// The absolute value, or zero if it is not finite.
    size: BitVector,
    is_nan: Bit,
    is_infinite: Bit,
    is_zero: Bit,
}

/// A result, by the first of these that holds.
struct FloatResult {
    is_nan: Bit,
    is_infinite: Bit,
    is_zero: Bit,
    sign: Bit,
    /// Its top bit is ignored.
    size: BitVector,
}

fn magnitude(float: &[Bit]) -> &[Bit] {
    &float[..float.len() - 1]
}

/// The bits that every quiet NaN has set.
pub(super) fn quiet_bits(float: &[Bit]) -> &[Bit] {
    &magnitude(float)[fields(float).0.len() - 1..]
}

fn with_sign(float: &[Bit], sign: Bit) -> BitVector {
    [magnitude(float), &[sign]].concat()
}

fn float_constant(width: usize, value: f64) -> BitVector {
    constant(width, Format::of(width as u8).encode(value).into())
}

impl Circuit {
    pub fn flushed(&mut self, float: &[Bit]) -> BitVector {
        let (fraction, exponent) = fields(float);
        let is_normal = self.any(exponent);
        [&self.only_if(is_normal, fraction), exponent, &[top(float)]].concat()
    }

    pub fn is_nan(&mut self, float: &[Bit]) -> Bit {
        let (fraction, exponent) = fields(float);
        let (is_special, has_fraction) = (self.all(exponent), self.any(fraction));
        self.and(is_special, has_fraction)
    }

    /// Whether a float is in one of the classes whose bits are set.
    pub fn in_classes(&mut self, float: &[Bit], set: &[Bit]) -> Bit {
        let ((fraction, exponent), sign) = (fields(float), top(float));
        let (is_special, is_tiny, has_fraction) = (self.all(exponent), !self.any(exponent), self.any(fraction));
        let of_nan = self.select(top(fraction), set[1], set[0]);
        let [of_infinity, of_normal, of_denormal, of_zero] =
            [2, 3, 4, 5].map(|at| self.select(sign, set[at], set[11 - at]));
        let kinds = [
            [is_special, has_fraction, of_nan],
            [is_special, !has_fraction, of_infinity],
            [!is_special, !is_tiny, of_normal],
            [is_tiny, has_fraction, of_denormal],
            [is_tiny, !has_fraction, of_zero],
        ];
        let kinds = kinds.map(|conditions| self.all(&conditions));
        self.any(&kinds)
    }

    /// The exponent of a finite size, if the gates show that it is a normal power of two.
    fn power_of_two(&mut self, size: &[Bit]) -> Option<BitVector> {
        let (fraction, exponent) = fields(size);
        let is_power = fraction.iter().all(|&bit| bit == Bit::ZERO) && self.any(exponent) == Bit::ONE;
        let bias = (1 << (exponent.len() - 1)) - 1;
        is_power.then(|| self.add_constant(&resized(exponent, 32), -bias))
    }

    /// Whether one float that is no NaN is below another, with -0 below +0.
    fn precedes(&mut self, a: &[Bit], b: &[Bit]) -> Bit {
        let (is_smaller, is_larger) = (self.below(magnitude(a), magnitude(b)), self.below(magnitude(b), magnitude(a)));
        let (if_negative, if_positive) = (self.or(!top(b), is_larger), self.and(!top(b), is_smaller));
        self.select(top(a), if_negative, if_positive)
    }

    fn assembled(&mut self, FloatResult { is_nan, is_infinite, is_zero, sign, size }: FloatResult) -> BitVector {
        let (fraction, exponent) = fields(&size);
        // A call's result is unknown, but no NaN.
        let (overflows, is_special) = (self.all(exponent), self.or(is_nan, is_infinite));
        let has_fraction = !self.any(&[overflows, is_special, is_zero]);
        let mut float = self.only_if(has_fraction, fraction);
        float[fraction.len() - 1] = self.or(top(&float), is_nan);
        for bit in self.only_if(!is_zero, exponent) {
            float.push(self.or(bit, is_special));
        }
        float.push(self.and(sign, !is_nan));
        float
    }
}

impl Blaster<'_> {
    /// An earlier result that these bits are, but for their sign and the payload of a NaN, if the gates show that.
    fn known_result(&mut self, word: &[Bit]) -> Option<BitVector> {
        let result = self.representatives(self.results.get(quiet_bits(word))?);
        let is_nan = self.circuit.is_nan(&result);
        let mut without_payload = |(&bit, &plain): (&Bit, &Bit)| {
            let difference = self.circuit.xor(bit, plain);
            let sign =
                [false, true].into_iter().find(|&sign| self.circuit.implies(difference.inverted_if(sign), is_nan));
            sign.map(|sign| plain.inverted_if(sign))
        };
        let plain: Vec<Option<Bit>> = word.iter().zip(&result).map(&mut without_payload).collect();
        let sign = plain[word.len() - 1].unwrap_or(top(word));
        let has_its_size = magnitude(&result).iter().zip(&plain).all(|(&bit, &plain)| plain == Some(bit));
        let sign = if sign == top(&result) { sign } else { self.circuit.and(sign, !is_nan) };
        has_its_size.then(|| with_sign(&result, sign))
    }

    fn read(&mut self, word: &[Bit], flushing: Flushing) -> Float {
        let bits = self.known_result(word).unwrap_or_else(|| {
            let is_nan = self.circuit.is_nan(word);
            self.circuit.choose(is_nan, &float_constant(word.len(), f64::NAN), word)
        });
        let flushes = matches!(flushing, Flushing::Always | Flushing::Inputs);
        let bits = if flushes { self.circuit.flushed(&bits) } else { bits };
        let bits = self.merged_word(&bits);

        let (circuit, (fraction, exponent)) = (&mut self.circuit, fields(&bits));
        let (is_special, has_fraction) = (circuit.all(exponent), circuit.any(fraction));
        Float {
            sign: top(&bits),
            size: with_sign(&circuit.only_if(!is_special, &bits), Bit::ZERO),
            is_nan: circuit.and(is_special, has_fraction),
            is_infinite: circuit.and(is_special, !has_fraction),
            is_zero: !circuit.any(magnitude(&bits)),
            bits,
        }
    }

    fn call(&mut self, op: Op, width: usize, operands: Vec<BitVector>) -> BitVector {
        self.calls.make(&mut self.circuit, (op, width as u8, operands))
    }

    /// `None` if the operator is not in the core.
    pub(super) fn apply_float(&mut self, op: Op, width: usize, operands: &[BitVector]) -> Option<BitVector> {
        match op {
            Op::Flush => return Some(self.circuit.flushed(&operands[0])),
            Op::Class => return Some(vec![self.circuit.in_classes(&operands[0], &operands[1])]),
            _ if !op.is_core() => return None,
            _ => {}
        }
        let floats = operands.iter().zip(op.operands()).filter(|(_, slot)| slot.is_float());
        let mode = if op.is_arithmetic() && !op.follows_denormal_mode() { FloatMode::default() } else { self.mode };
        let floats: Vec<Float> = floats.map(|(word, _)| self.read(word, mode.flushing(word.len() as u8))).collect();
        let outcome = match (op, &floats[..]) {
            (Op::FCmp, [a, b]) => return Some(vec![self.related(a, b, &operands[2])]),
            (Op::Canonicalize, [a]) => return Some(self.written(a.bits.clone())),
            (Op::FMin | Op::FMax, [a, b]) => return Some(self.extreme(op, a, b)),
            (Op::FpToSiSat | Op::FpToUiSat, [a]) => {
                let whole = self.circuit.saturated_integer(op, width, &a.bits);
                return Some(self.circuit.only_if(!a.is_nan, &whole));
            }
            (Op::SiToFp | Op::UiToFp, _) => self.converted(op, width, &operands[0]),
            (Op::FAdd, [a, b]) => self.sum(a, b),
            (Op::FMul, [a, b]) => self.product(a, b),
            (Op::Fma, [a, b, c]) => self.fused(a, b, c),
            (Op::FDiv, [a, b]) => self.quotient(a, b),
            _ if op.is_opaque() => self.estimate(op, width, &floats),
            _ => self.keeping_sign(op, width, &floats[0], &operands[1..]),
        };
        let result = self.circuit.assembled(outcome);
        Some(self.written(result))
    }

    /// The result must have the one NaN of [`Format::quiet_nan`].
    fn written(&mut self, result: BitVector) -> BitVector {
        let flushes = matches!(self.mode.flushing(result.len() as u8), Flushing::Always | Flushing::Results);
        let result = if flushes { self.circuit.flushed(&result) } else { result };
        self.results.insert(quiet_bits(&result).to_vec(), result.clone());
        result
    }

    fn related(&mut self, a: &Float, b: &Float, relations: &[Bit]) -> Bit {
        let circuit = &mut self.circuit;
        let (is_same, both_zero) = (circuit.equal(&a.bits, &b.bits), circuit.and(a.is_zero, b.is_zero));
        let (is_greater, is_less) = (circuit.precedes(&b.bits, &a.bits), circuit.precedes(&a.bits, &b.bits));
        let (is_equal, is_unordered) = (circuit.or(is_same, both_zero), circuit.or(a.is_nan, b.is_nan));
        let [greater, less] = [is_greater, is_less].map(|holds| circuit.and(holds, !both_zero));
        let ordered = circuit.bitwise(&[is_equal, greater, less], relations, Circuit::and);
        let ordered = circuit.any(&ordered);
        circuit.select(is_unordered, relations[3], ordered)
    }

    fn extreme(&mut self, op: Op, a: &Float, b: &Float) -> BitVector {
        let (circuit, [a, b]) = (&mut self.circuit, ordered(a, b));
        let wins = if op == Op::FMin { circuit.precedes(&a.bits, &b.bits) } else { circuit.precedes(&b.bits, &a.bits) };
        let wins = circuit.and(wins, !a.is_nan);
        let is_first = circuit.or(wins, b.is_nan);
        let extreme = circuit.choose(is_first, &a.bits, &b.bits);
        self.written(extreme)
    }

    /// An integer's size is extended to 64 bits, so that every width and signedness makes the same call.
    fn converted(&mut self, op: Op, width: usize, integer: &[Bit]) -> FloatResult {
        let sign = if op == Op::SiToFp { top(integer) } else { Bit::ZERO };
        let size = resized(&self.circuit.negated_if(sign, integer), 64);
        let size = self.merged_word(&size);
        let is_zero = !self.circuit.any(integer);
        FloatResult {
            is_nan: Bit::ZERO,
            is_infinite: Bit::ZERO,
            is_zero,
            sign,
            size: self.call(Op::UiToFp, width, vec![size]),
        }
    }

    fn estimate(&mut self, op: Op, width: usize, floats: &[Float]) -> FloatResult {
        let size = self.call(op, width, floats.iter().map(|float| float.bits.clone()).collect());
        FloatResult {
            is_nan: self.circuit.is_nan(&size),
            is_infinite: Bit::ZERO,
            is_zero: Bit::ZERO,
            sign: top(&size),
            size,
        }
    }

    fn keeping_sign(&mut self, op: Op, width: usize, a: &Float, others: &[BitVector]) -> FloatResult {
        let own = if matches!(op, Op::Floor | Op::Ceil) { with_sign(&a.size, a.sign) } else { a.size.clone() };
        let mut size = self.call(op, width, [own].into_iter().chain(others.iter().cloned()).collect());
        if op == Op::Ldexp {
            let scales = self.circuit.any(&others[0]);
            size = self.circuit.choose(scales, &size, &a.size);
        }
        let has_no_root = self.circuit.all(&[Bit::constant(op == Op::Sqrt), a.sign, !a.is_zero]);
        let is_nan = self.circuit.or(a.is_nan, has_no_root);
        FloatResult { is_nan, is_infinite: a.is_infinite, is_zero: a.is_zero, sign: a.sign, size }
    }

    /// The larger size comes first in the call, and gives its sign to the sum.
    fn sum(&mut self, a: &Float, b: &Float) -> FloatResult {
        let (circuit, [a, b]) = (&mut self.circuit, ordered(a, b));
        let (swaps, opposed) = (circuit.below(magnitude(&a.bits), magnitude(&b.bits)), circuit.xor(a.sign, b.sign));
        let (large, small) = (circuit.choose(swaps, &b.size, &a.size), circuit.choose(swaps, &a.size, &b.size));
        let is_trivial = circuit.any(&[a.is_zero, b.is_zero, a.is_nan, b.is_nan]);
        let subtracts = circuit.and(opposed, !is_trivial);
        let subtracts = self.merged_word(&[subtracts])[0];
        let called = self.call(Op::FAdd, large.len(), vec![large.clone(), with_sign(&small, subtracts)]);

        let circuit = &mut self.circuit;
        let same_size = circuit.equal(magnitude(&a.bits), magnitude(&b.bits));
        let cancels = circuit.and(same_size, opposed);
        let (is_undefined, sign) = (circuit.and(cancels, a.is_infinite), circuit.select(swaps, b.sign, a.sign));
        FloatResult {
            is_nan: circuit.any(&[a.is_nan, b.is_nan, is_undefined]),
            is_infinite: circuit.or(a.is_infinite, b.is_infinite),
            is_zero: cancels,
            sign: circuit.and(sign, !cancels),
            size: circuit.choose(is_trivial, &large, &called),
        }
    }

    /// All of a product but its size.
    fn special_product(&mut self, a: &Float, b: &Float) -> FloatResult {
        let circuit = &mut self.circuit;
        let (is_infinite, is_zero) = (circuit.or(a.is_infinite, b.is_infinite), circuit.or(a.is_zero, b.is_zero));
        let (has_nan, is_undefined) = (circuit.or(a.is_nan, b.is_nan), circuit.and(is_infinite, is_zero));
        let (is_nan, sign) = (circuit.or(has_nan, is_undefined), circuit.xor(a.sign, b.sign));
        FloatResult { is_nan, is_infinite, is_zero, sign, size: BitVector::new() }
    }

    fn product(&mut self, a: &Float, b: &Float) -> FloatResult {
        let [a, b] = ordered(a, b);
        let one = float_constant(a.size.len(), 1.0);
        let product = (Op::FMul, one.len() as u8, vec![a.size.clone(), b.size.clone()]);
        let scaling = [(a, b), (b, a)].into_iter().find_map(|(factor, other)| {
            let power = self.circuit.power_of_two(&factor.size)?;
            Some((Op::Ldexp, product.1, vec![other.size.clone(), power]))
        });
        let mut size = match scaling {
            Some(scaling) => self.calls.make_equal(&mut self.circuit, product, scaling),
            None => self.calls.make(&mut self.circuit, product),
        };
        for (factor, other) in [(b, a), (a, b)] {
            let is_one = self.circuit.equal(&factor.size, &one);
            size = self.circuit.choose(is_one, &other.size, &size);
        }
        FloatResult { size, ..self.special_product(a, b) }
    }

    /// The call has a positive product. Only the sign of a result that rounds to zero needs the true signs.
    fn fused(&mut self, a: &Float, b: &Float, c: &Float) -> FloatResult {
        let ([a, b], width) = (ordered(a, b), c.size.len());
        let product = self.special_product(a, b);
        let opposed = self.circuit.xor(product.sign, c.sign);
        let is_trivial = self.circuit.any(&[product.is_zero, product.is_nan, c.is_zero, c.is_nan]);
        let subtracts = self.circuit.and(opposed, !is_trivial);
        let subtracts = self.merged_word(&[subtracts])[0];
        let called = self.call(Op::Fma, width, vec![a.size.clone(), b.size.clone(), with_sign(&c.size, subtracts)]);
        let opposites = vec![with_sign(&a.size, Bit::ONE), b.size.clone(), with_sign(&c.size, !subtracts)];
        let negated = self.call(Op::Fma, width, opposites);

        let circuit = &mut self.circuit;
        let has_size = circuit.any(magnitude(&called));
        let if_negative = circuit.select(has_size, !top(&called), top(&negated));
        let of_difference = circuit.select(product.sign, if_negative, top(&called));
        let of_finite = circuit.select(subtracts, of_difference, product.sign);
        let zeros_differ = circuit.all(&[product.is_zero, c.is_zero, opposed]);
        let (is_addend, of_addend) = (circuit.or(product.is_zero, c.is_infinite), circuit.and(c.sign, !zeros_differ));
        let sign = circuit.select(is_addend, of_addend, of_finite);
        let is_undefined = circuit.all(&[product.is_infinite, c.is_infinite, opposed]);
        FloatResult {
            is_nan: circuit.any(&[product.is_nan, c.is_nan, is_undefined]),
            is_infinite: circuit.or(product.is_infinite, c.is_infinite),
            is_zero: Bit::ZERO,
            sign: circuit.select(product.is_infinite, product.sign, sign),
            size: circuit.choose(product.is_zero, &c.size, &called),
        }
    }

    fn quotient(&mut self, a: &Float, b: &Float) -> FloatResult {
        let (width, is_ordinary) = (a.size.len(), self.circuit.any(&b.size));
        let divisor = self.circuit.choose(is_ordinary, &b.size, &float_constant(width, 1.0));
        let size = self.call(Op::FDiv, width, vec![a.size.clone(), divisor]);
        let inverse = Float { is_zero: b.is_infinite, is_infinite: b.is_zero, ..b.clone() };
        FloatResult { size, ..self.special_product(a, &inverse) }
    }
}

/// Operands that commute, in an order that does not depend on their signs.
fn ordered<'f>(a: &'f Float, b: &'f Float) -> [&'f Float; 2] {
    if a.bits <= b.bits { [a, b] } else { [b, a] }
}
