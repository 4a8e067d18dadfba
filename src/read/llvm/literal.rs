//! Numbers, each of which is one token.

use super::lexer::Token;
use crate::ir::bits::mask;
use crate::ir::float::Format;
use crate::ir::{Scalar, Type, Word};
use crate::read::build::{Lane, split_constant};
use crate::read::integer_bits;
use crate::syntax::Diagnostic;

pub fn scalar(token: Token, ty: Scalar) -> Result<Word, Diagnostic> {
    let (text, width) = (token.text, ty.width);
    let bits = match text {
        "true" | "false" if width == 1 => Some(u64::from(text == "true")),
        _ if ty.is_integer() && (text.starts_with("u0x") || text.starts_with("s0x")) => {
            hexadecimal(text).and_then(|value| integer_bits(value, width))
        }
        _ if !matches!(token.first(), b'0'..=b'9' | b'-' | b'+') => {
            return Err(token.unexpected("a local value or a plain constant"));
        }
        _ if ty.is_bfloat => bfloat_bits(text),
        _ if ty.is_float => float_bits(text, Format::of(width)),
        _ => text.parse().ok().and_then(|value| integer_bits(value, width)),
    };
    Ok(Word { bits: bits.ok_or_else(|| misfit(token, ty))?, width })
}

fn misfit(token: Token, ty: Scalar) -> Diagnostic {
    token.error(format!("the constant `{}` does not fit `{}`", token.text, Type::from(ty).in_llvm()))
}

/// An integer of over 64 bits.
pub fn wide(token: Token, ty: Scalar) -> Result<[Lane<Word>; 2], Diagnostic> {
    let (is_negative, size) = match token.text.strip_prefix("u0x") {
        Some(digits) => (false, u128::from_str_radix(digits, 16)),
        None if token.first().is_ascii_digit() => (false, token.text.parse()),
        None if token.first() == b'-' => (true, token.text[1..].parse()),
        None => return Err(token.unexpected("a local value or a plain constant")),
    };
    size.ok().and_then(|size| split_constant(is_negative, size, ty.width)).ok_or_else(|| misfit(token, ty))
}

/// `0xR` and its own bits, or a double that it holds exactly.
fn bfloat_bits(text: &str) -> Option<u64> {
    match text.strip_prefix("0xR") {
        Some(digits) => u16::from_str_radix(digits, 16).ok().map(u64::from),
        None => float_bits(text, Format::of(32)).filter(|bits| bits & mask(16) == 0).map(|bits| bits >> 16),
    }
}

/// `u0x...` or `s0x...`. In LLVM the sign of the second is its highest one, so `s0x1` is -1.
fn hexadecimal(text: &str) -> Option<i128> {
    let value = i128::from(u64::from_str_radix(&text["u0x".len()..], 16).ok()?);
    let is_negative = text.starts_with('s') && value != 0;
    Some(if is_negative { value - (2 << value.ilog2()) } else { value })
}

/// LLVM spells every float as a double that the narrower type holds exactly, or a half as `0xH` and its own bits.
fn float_bits(text: &str, format: Format) -> Option<u64> {
    if let Some(digits) = text.strip_prefix("0xH") {
        return u16::from_str_radix(digits, 16).ok().filter(|_| format.width == 16).map(u64::from);
    }
    let double = match text.strip_prefix("0x") {
        Some(digits) => u64::from_str_radix(digits, 16).ok()?,
        None => text.parse::<f64>().ok().filter(|value| value.is_finite())?.to_bits(),
    };
    if Format::of(64).is_nan(double) {
        // A conversion would quiet a signalling NaN.
        let dropped = 52 - format.fraction_bits;
        let bits = ((double >> 63) * format.sign()) | format.infinity() | (double & mask(52)) >> dropped;
        return (double & mask(dropped) == 0).then_some(bits);
    }
    Some(format.encode(f64::from_bits(double))).filter(|&bits| format.decode(bits).to_bits() == double)
}
