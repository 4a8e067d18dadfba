//! Constants, as flat lists of lanes.

use std::iter::repeat_n;

use super::instruction::simple;
use super::lexer::{Lexer, Token};
use super::types::{IrType, Types};
use crate::ir::bits::mask;
use crate::ir::float::Format;
use crate::ir::{Scalar, Type, Word};
use crate::read::build::{Lane, is_wide, split_constant};
use crate::read::integer_bits;
use crate::syntax::Diagnostic;

/// Reads a constant of a known type, and adds its lanes to a list.
pub fn parse<'t>(
    lexer: &mut Lexer<'t>,
    types: &mut Types<'t>,
    ty: IrType,
    lanes: &mut Vec<Lane<Word>>,
) -> Result<(), Diagnostic> {
    let (token, count) = (lexer.take(), types.lanes(ty));
    match (token.text, ty) {
        ("poison", _) => lanes.extend(repeat_n(Lane::Poison, count)),
        ("undef", _) => lanes.extend(repeat_n(Lane::Undef, count)),
        ("zeroinitializer", _) => types.for_each_leaf(ty, &mut |leaf| {
            let width = leaf.element.width;
            lanes.extend(repeat_n(Lane::Defined(Word { bits: 0, width: width.min(64) }), leaf.lanes.into()));
            lanes.extend(is_wide(leaf).then(|| Lane::Defined(Word { bits: 0, width: width - 64 })));
        }),
        (_, IrType::Simple(ty)) if is_wide(ty) => lanes.extend(wide(token, ty.element)?),
        ("null", IrType::Simple(Type { element, lanes: 1 })) if types.space.is_some() => {
            lanes.push(Lane::Defined(Word { bits: 0, width: element.width }))
        }
        ("inttoptr", IrType::Simple(Type { element, lanes: 1 })) if types.space.is_some() => {
            lexer.expect("(")?;
            let integer = simple(types.parse(lexer)?, token)?.element;
            let bits = scalar(lexer.take(), Scalar::int(integer.width.min(64)))?.bits & mask(element.width);
            lanes.push(Lane::Defined(Word { bits, width: element.width }));
            lexer.expect("to")?;
            member_type(lexer, types, 0, ty)?;
            lexer.expect(")")?;
        }
        _ if token.first() == b'@' => {
            let error = token.error("the address of a global is not supported");
            return Err(error.with_help("pass the pointer as a parameter"));
        }
        ("splat", IrType::Simple(Type { element, .. })) => {
            lexer.expect("(")?;
            lanes.extend(repeat_n(lane(lexer, types, 0, element)?, count));
            lexer.expect(")")?;
        }
        ("<", IrType::Simple(Type { element, .. })) => {
            for index in 0..count {
                lanes.push(lane(lexer, types, index, element)?);
            }
            lexer.expect(">")?;
        }
        ("{" | "[" | "<", IrType::Aggregate(_)) => {
            let is_packed = token.text == "<" && lexer.accept("{");
            for index in 0..types.members(ty).len() {
                let member = types.members(ty)[index];
                member_type(lexer, types, index, member)?;
                parse(lexer, types, member, lanes)?;
            }
            lexer.expect(if token.text == "[" { "]" } else { "}" })?;
            if is_packed {
                lexer.expect(">")?;
            }
        }
        (_, IrType::Simple(Type { element, lanes: 1 })) => lanes.push(Lane::Defined(scalar(token, element)?)),
        _ => return Err(token.unexpected(&format!("a value of type `{}`", types.describe(ty)))),
    }
    Ok(())
}

/// Reads what stands before the value of a member: a comma, unless it is the first, and its type.
fn member_type<'t>(lexer: &mut Lexer<'t>, types: &mut Types<'t>, index: usize, ty: IrType) -> Result<(), Diagnostic> {
    if index > 0 {
        lexer.expect(",")?;
    }
    let start = lexer.next;
    if types.parse(lexer)? == ty { Ok(()) } else { Err(start.unexpected(&format!("`{}`", types.describe(ty)))) }
}

fn lane<'t>(
    lexer: &mut Lexer<'t>,
    types: &mut Types<'t>,
    index: usize,
    element: Scalar,
) -> Result<Lane<Word>, Diagnostic> {
    member_type(lexer, types, index, IrType::Simple(element.into()))?;
    let token = lexer.take();
    Ok(match token.text {
        "poison" => Lane::Poison,
        "undef" => Lane::Undef,
        _ => Lane::Defined(scalar(token, element)?),
    })
}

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
