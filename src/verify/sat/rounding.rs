//! Float arithmetic on finite numbers as circuits: each operation is exact, and then rounded once.
//!
//! Denormals are kept. `floats.rs` sees to flushing, NaNs, infinities and division by zero.

use super::aig::{Bit, Circuit};
use super::words::{BitVector, constant, extended, resized, top};
use crate::ir::Op;
use crate::ir::float::Format;

/// Enough for the exponent of any product or quotient of f64 values, and for `ldexp` within its reach.
const EXPONENT_BITS: usize = 15;

/// Scaling by this power of two takes any finite value out of range.
const REACH: i128 = 4096;

/// `digits * 2^exponent`
#[derive(Debug, Clone)]
struct ScaledNumber {
    sign: Bit,
    digits: BitVector,
    exponent: BitVector,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
enum Rounding {
    ToEven,
    TowardZero,
}

/// The fraction and the exponent field of a float.
pub fn fields(float: &[Bit]) -> (&[Bit], &[Bit]) {
    float[..float.len() - 1].split_at(Format::of(float.len() as u8).fraction_bits.into())
}

/// The value of the exponent field is this much more than the exponent of the last digit.
fn offset(width: usize) -> i128 {
    let format = Format::of(width as u8);
    i128::from(format.bias()) + i128::from(format.fraction_bits)
}

impl Circuit {
    /// The exact circuit of an operator. It is right where the operands are finite and the result is no NaN.
    /// `None` if there is none, as for the hardware's estimates.
    pub fn exact_float(&mut self, op: Op, width: usize, operands: &[BitVector]) -> Option<BitVector> {
        let mut number = |slot: usize| self.unpacked(&operands[slot.min(operands.len() - 1)]);
        let exact = match op {
            Op::SiToFp | Op::UiToFp => {
                let sign = if op == Op::SiToFp { top(&operands[0]) } else { Bit::ZERO };
                ScaledNumber { sign, digits: self.negated_if(sign, &operands[0]), exponent: constant(EXPONENT_BITS, 0) }
            }
            Op::FpExt | Op::FpTrunc | Op::FpTruncRtz => number(0),
            Op::FAdd => {
                let (a, b) = (number(0), number(1));
                self.sum(a, b)
            }
            Op::FMul => {
                let (a, b) = (number(0), number(1));
                self.product(a, b)
            }
            Op::Fma => {
                let (a, b, c) = (number(0), number(1), number(2));
                let product = self.product(a, b);
                let (product, addend) = (self.leading(product), self.leading(c));
                self.sum(product, addend)
            }
            Op::FDiv => {
                let (a, b) = (number(0), number(1));
                self.quotient(a, b)
            }
            Op::Sqrt => {
                let square = number(0);
                self.square_root(square)
            }
            Op::Ldexp => {
                let value = number(0);
                let power = self.clamped(&operands[1], REACH);
                ScaledNumber { exponent: self.add(&value.exponent, &power), ..value }
            }
            Op::Floor | Op::Ceil | Op::FTrunc | Op::Rint => {
                let value = number(0);
                self.whole(op, value)
            }
            _ => return None,
        };
        Some(self.rounded(exact, width, if op == Op::FpTruncRtz { Rounding::TowardZero } else { Rounding::ToEven }))
    }

    /// A float's whole part as an integer, saturated. It is right for all but NaNs.
    pub fn saturated_integer(&mut self, op: Op, width: usize, float: &[Bit]) -> BitVector {
        let ScaledNumber { sign, digits, exponent } = self.unpacked(float);
        // Start with the digits just above the result, and shift them down.
        let raised = [constant(width, 0), digits].concat();
        let amount = self.subtract(&constant(EXPONENT_BITS, width as i128), &exponent);
        let (size, _) = self.shift_right(&raised, &amount, Bit::ZERO);
        let is_signed = op == Op::FpToSiSat;
        let is_special = self.all(fields(float).1);
        let is_large = self.any(&[&size[width - usize::from(is_signed)..], &[top(&amount), is_special]].concat());
        if !is_signed {
            let limited = self.choose(is_large, &constant(width, -1), &size);
            return self.only_if(!sign, &limited);
        }
        let limit = [vec![!sign; width - 1], vec![sign]].concat();
        let value = self.negated_if(sign, &size[..width]);
        self.choose(is_large, &limit, &value)
    }

    fn unpacked(&mut self, float: &[Bit]) -> ScaledNumber {
        let (fraction, field) = fields(float);
        let is_normal = self.any(field);
        let mut exponent = resized(field, EXPONENT_BITS);
        exponent[0] = self.or(exponent[0], !is_normal);
        let exponent = self.add_constant(&exponent, -offset(float.len()));
        ScaledNumber { sign: top(float), digits: [fraction, &[is_normal]].concat(), exponent }
    }

    /// A signed word, limited to this size.
    fn clamped(&mut self, word: &[Bit], size: i128) -> BitVector {
        let [low, high] = [-size, size].map(|limit| constant(word.len(), limit));
        let (is_low, is_high) = (self.less(word, &low), self.less(&high, word));
        let raised = self.choose(is_low, &low, word);
        resized(&self.choose(is_high, &high, &raised), EXPONENT_BITS)
    }

    /// The same number with its top digit set. A zero gets an exponent below all others.
    fn leading(&mut self, number: ScaledNumber) -> ScaledNumber {
        let (digits, amount) = self.normalised(&number.digits);
        let lowered = self.subtract(&number.exponent, &resized(&amount, EXPONENT_BITS));
        let exponent = self.choose(top(&digits), &lowered, &constant(EXPONENT_BITS, -2 * REACH));
        ScaledNumber { digits, exponent, ..number }
    }

    /// The same number with zeros after its digits.
    fn padded(&mut self, number: ScaledNumber, length: usize) -> ScaledNumber {
        let zeros = length - number.digits.len();
        let exponent = self.add_constant(&number.exponent, -(zeros as i128));
        ScaledNumber { digits: [constant(zeros, 0), number.digits].concat(), exponent, ..number }
    }

    fn product(&mut self, a: ScaledNumber, b: ScaledNumber) -> ScaledNumber {
        let digits = self.multiply(&a.digits, &b.digits, a.digits.len() + b.digits.len());
        ScaledNumber { sign: self.xor(a.sign, b.sign), digits, exponent: self.add(&a.exponent, &b.exponent) }
    }

    /// The last digit says whether anything was lost. That is enough, since the one with the greater exponent has its
    /// top digit set, and so cancels by more than a digit only where nothing is lost.
    fn sum(&mut self, a: ScaledNumber, b: ScaledNumber) -> ScaledNumber {
        let length = a.digits.len().max(b.digits.len()) + 3;
        let (a, b) = (self.padded(a, length), self.padded(b, length));
        let [first, second] = [&a, &b].map(|number| [&number.digits[..], &number.exponent].concat());
        let swaps = self.less(&first, &second);
        let (large, small) = (self.choose(swaps, &second, &first), self.choose(swaps, &first, &second));
        let distance = self.subtract(&large[length..], &small[length..]);
        let (mut aligned, is_inexact) = self.shift_right(&small[..length], &distance, Bit::ZERO);
        aligned[0] = self.or(aligned[0], is_inexact);

        let subtracts = self.xor(a.sign, b.sign);
        let addend = self.bitwise(&resized(&aligned, length + 1), &vec![subtracts; length + 1], Self::xor);
        let (digits, _) = self.add_with_carry(&resized(&large[..length], length + 1), &addend, subtracts);
        let (is_nonzero, sign_of_zero) = (self.any(&digits), self.and(a.sign, b.sign));
        let sign_of_larger = self.select(swaps, b.sign, a.sign);
        ScaledNumber {
            sign: self.select(is_nonzero, sign_of_larger, sign_of_zero),
            digits,
            exponent: large[length..].to_vec(),
        }
    }

    /// The number with one more digit, which says whether anything is left over.
    fn with_rest(&mut self, number: ScaledNumber, rest: &[Bit]) -> ScaledNumber {
        let length = number.digits.len() + 1;
        let mut longer = self.padded(number, length);
        longer.digits[0] = self.any(rest);
        longer
    }

    fn quotient(&mut self, a: ScaledNumber, b: ScaledNumber) -> ScaledNumber {
        let (a, b) = (self.leading(a), self.leading(b));
        let length = a.digits.len();
        let a = self.padded(a, 2 * length + 2);
        let (digits, rest) = self.divide(&a.digits, &b.digits);
        let (sign, exponent) = (self.xor(a.sign, b.sign), self.subtract(&a.exponent, &b.exponent));
        self.with_rest(ScaledNumber { sign, digits: resized(&digits, length + 3), exponent }, &rest)
    }

    fn square_root(&mut self, square: ScaledNumber) -> ScaledNumber {
        let square = self.leading(square);
        let length = 2 * square.digits.len() + 5;
        let square = self.padded(square, length);
        // An odd exponent gives one of its twos to the digits.
        let even = self.shift_left(&resized(&square.digits, length + 1), &square.exponent[..1]);
        let (digits, rest) = self.root(&even);
        let exponent = extended(&square.exponent[1..], EXPONENT_BITS, top(&square.exponent));
        self.with_rest(ScaledNumber { digits, exponent, ..square }, &rest)
    }

    fn whole(&mut self, op: Op, number: ScaledNumber) -> ScaledNumber {
        let has_fraction = top(&number.exponent);
        let places = self.negated_if(Bit::ONE, &number.exponent);
        let places = self.only_if(has_fraction, &places);
        let (kept, is_beyond_half) = self.shift_right(&[&[Bit::ZERO], &number.digits[..]].concat(), &places, Bit::ZERO);
        let is_inexact = self.or(kept[0], is_beyond_half);
        let goes_up = match op {
            Op::Floor => self.and(number.sign, is_inexact),
            Op::Ceil => self.and(!number.sign, is_inexact),
            Op::Rint => self.rounds_up(kept[1], kept[0], is_beyond_half),
            _ => Bit::ZERO,
        };
        let (digits, _) = self.add_with_carry(&kept[1..], &constant(kept.len() - 1, 0), goes_up);
        ScaledNumber { digits, exponent: self.only_if(!has_fraction, &number.exponent), ..number }
    }

    fn rounds_up(&mut self, last: Bit, half: Bit, beyond_half: Bit) -> Bit {
        let breaks_tie = self.or(last, beyond_half);
        self.and(half, breaks_tie)
    }

    fn rounded(&mut self, number: ScaledNumber, width: usize, rounding: Rounding) -> BitVector {
        let format = Format::of(width as u8);
        let precision = usize::from(format.fraction_bits) + 1;
        let length = number.digits.len().max(precision + 1);
        let number = self.leading(number);
        let ScaledNumber { sign, digits, exponent } = self.padded(number, length);
        let (dropped, kept) = digits.split_at(length - precision - 1);

        // One less than the exponent field, since the leading digit adds one to it.
        let field = self.add_constant(&exponent, (length - precision) as i128 + offset(width) - 1);
        let is_denormal = top(&field);
        let shortfall = self.negated_if(Bit::ONE, &field);
        let shortfall = self.only_if(is_denormal, &shortfall);
        let (kept, is_lost) = self.shift_right(kept, &shortfall, Bit::ZERO);
        let beyond_half = self.any(&[dropped, &[is_lost]].concat());
        let goes_up =
            if rounding == Rounding::ToEven { self.rounds_up(kept[1], kept[0], beyond_half) } else { Bit::ZERO };

        let placed = [constant(precision - 1, 0), self.only_if(!is_denormal, &field)].concat();
        let (size, _) = self.add_with_carry(&placed, &resized(&kept[1..], placed.len()), goes_up);
        let is_finite = self.below(&size, &constant(size.len(), format.infinity().into()));
        let overflow = format.infinity() - u64::from(rounding == Rounding::TowardZero);
        let mut float = self.choose(is_finite, &size, &constant(width - 1, overflow.into()));
        float.push(sign);
        float
    }
}
