//! The hardware's steps toward a correctly rounded quotient: `v_div_scale`, `v_div_fmas` and `v_div_fixup`.
//!
//! The manuals' pseudocode for them does not add up to a division. These follow what AMD measured on gfx11 and gfx12.

use super::float::{Format, class, relation};
use super::{Domain, term};

/// The power of two by which operands are moved away from the ends of the range.
fn step(format: Format) -> u64 {
    2 * u64::from(format.width)
}

/// The exponent as it is stored, which is 0 for a denormal.
fn exponent<D: Domain>(d: &mut D, value: D::Value) -> D::Value {
    let format = Format::of(d.width(value));
    let field = term!(d, [LShr [And value format.infinity()] format.fraction_bits.into()]);
    d.resize(field, 32)
}

/// Whether the quotient is huge, and whether it is tiny.
fn extremes<D: Domain>(d: &mut D, divisor: D::Value, dividend: D::Value) -> [D::Value; 2] {
    let limit = (Format::of(d.width(divisor)).bias() + 1) / 4 * 3;
    let gap = term!(d, (Sub {exponent(d, dividend)} {exponent(d, divisor)}));
    [term!(d, (Sle {d.constant(32, limit)} gap)), term!(d, [Sle gap limit.wrapping_neg()])]
}

pub(super) fn moves_quotient<D: Domain>(d: &mut D, divisor: D::Value, dividend: D::Value) -> D::Value {
    let [is_huge, is_tiny] = extremes(d, divisor, dividend);
    term!(d, (Or is_huge is_tiny))
}

pub(super) fn scale<D: Domain>(d: &mut D, value: D::Value, divisor: D::Value, dividend: D::Value) -> D::Value {
    let format = Format::of(d.width(value));
    let [is_huge, is_tiny] = extremes(d, divisor, dividend);
    let [divisor_exponent, dividend_exponent] = [divisor, dividend].map(|operand| exponent(d, operand));
    let [none, up, down] = [0, step(format), step(format).wrapping_neg()].map(|power| d.constant(32, power));
    let is_divisor = d.compare(value, divisor, relation::EQUAL);
    let divisor_is_huge = term!(d, (Ule {d.constant(32, 2 * format.bias() - 1)} divisor_exponent));
    let dividend_is_tiny = term!(d, [Ule dividend_exponent u64::from(format.fraction_bits) + 1]);
    // The first that holds decides.
    let cases = [
        (is_huge, term!(d, (Select is_divisor up none))),
        (term!(d, [Eq divisor_exponent 0]), up),
        (term!(d, (And divisor_is_huge is_tiny)), term!(d, (Select is_divisor down none))),
        (divisor_is_huge, down),
        (is_tiny, term!(d, (Select is_divisor none up))),
        (dividend_is_tiny, up),
    ];
    let power = cases.into_iter().rfold(none, |other, (holds, power)| term!(d, (Select holds power other)));
    let zero = d.constant(format.width, 0);
    let [no_divisor, no_dividend] = [divisor, dividend].map(|operand| d.compare(operand, zero, relation::EQUAL));
    term!(d, (Select (Or no_divisor no_dividend) {d.float(format.width, f64::NAN)} (Ldexp value power)))
}

pub(super) fn fixup<D: Domain>(d: &mut D, quotient: D::Value, divisor: D::Value, dividend: D::Value) -> D::Value {
    let format = Format::of(d.width(quotient));
    let [zero, infinity, nan] = [0, format.infinity(), format.quiet_nan()].map(|bits| d.constant(format.width, bits));
    let mut size = term!(d, (UMin (FAbs quotient) infinity));
    if format.width > 16 {
        let gap = term!(d, (Sub {exponent(d, divisor)} {exponent(d, dividend)}));
        let widest = d.constant(32, format.bias() + u64::from(format.fraction_bits));
        size = term!(d, (Select (Slt widest gap) zero size));
    }
    let [by_zero, of_zero] = [divisor, dividend].map(|operand| d.compare(operand, zero, relation::EQUAL));
    let [by_infinity, of_infinity] = [divisor, dividend].map(|operand| term!(d, [Class operand class::INF.into()]));
    let (is_infinite, is_zero) = (term!(d, (Or by_zero of_infinity)), term!(d, (Or of_zero by_infinity)));
    let is_nan = term!(d, (Or (And is_infinite is_zero) {d.compare(divisor, dividend, relation::UNORDERED)}));
    let size = term!(d, (Select is_infinite infinity (Select is_zero zero size)));
    term!(d, (Select is_nan nan (CopySign size (Xor divisor dividend))))
}

/// The power of two that undoes the scaling. The quotient so far is the addend, and it moves away from 1.
pub(super) fn undoing_power(format: Format, addend: u64) -> i32 {
    let is_large = (addend & format.infinity()) >> format.fraction_bits > format.bias();
    if is_large { step(format) as i32 } else { -(step(format) as i32) }
}

/// A finite value as a whole number and the exponent of its last place.
fn whole(value: f64) -> (i128, i32) {
    let (fraction, exponent) = libm::frexp(value);
    (libm::scalbn(fraction, 53) as i128, exponent - 53)
}

/// How many bits the size of a whole number has.
fn length(value: i128) -> i32 {
    128 - value.unsigned_abs().leading_zeros() as i32
}

/// Multiplies by a power of two. A result that is not whole is rounded to odd, which keeps a later rounding right.
fn shifted(value: i128, power: i32) -> i128 {
    if power >= 0 {
        return value << power;
    }
    let places = power.unsigned_abs().min(127);
    value >> places | i128::from(value.trailing_zeros() < places)
}

/// `(a * b + c) * 2^power`, rounded once to the format's precision.
pub(super) fn scaled_fma(format: Format, [a, b, c]: [f64; 3], power: i32) -> f64 {
    if a == 0.0 || b == 0.0 || [a, b, c].iter().any(|value| !value.is_finite()) {
        return libm::scalbn(a.mul_add(b, c), power);
    }
    let [(x, x_place), (y, y_place), addend] = [a, b, c].map(whole);
    let terms = [(x * y, x_place + y_place), addend].into_iter().filter(|&(value, _)| value != 0);
    // The larger term fills 124 bits, which hold a whole product and leave room for the sum.
    let place = terms.clone().map(|(value, place)| place + length(value)).fold(i32::MIN, i32::max) - 124;
    let sum: i128 = terms.map(|(value, own)| shifted(value, own - place)).sum();

    let (place, precision) = (place + power, i32::from(format.fraction_bits) + 1);
    let last_place = (place + length(sum) - precision).max(2 - format.bias() as i32 - precision);
    let quarters = shifted(sum.abs(), place - last_place + 2);
    let nearest_even = (quarters + 1 + (quarters >> 2 & 1)) >> 2;
    libm::scalbn(nearest_even as f64, last_place).copysign(sum as f64)
}
