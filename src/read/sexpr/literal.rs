//! Constants. Their bits depend on the type that is inferred for them.

use crate::ir::bits::sign_bit;
use crate::ir::float::Format;
use crate::ir::{Concrete, Domain, FloatMode, Op, Scalar, Word, rounding};
use crate::read::build::{Lane, split_constant};
use crate::read::integer_bits;
use crate::syntax::{Diagnostic, Form};

/// What the spelling of a constant says of its type.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum LiteralKind {
    /// A whole number, which suits any type.
    Whole,
    Float,
    Truth(bool),
    Poison,
    Undef,
}

impl LiteralKind {
    /// `None` for a name. Whatever starts like a number is one, if only a malformed one.
    pub fn of(atom: &str) -> Option<Self> {
        let unsigned = atom.strip_prefix(['-', '+']).unwrap_or(atom);
        let is = |text: &str, word: &str| text.eq_ignore_ascii_case(word);
        Some(match unsigned.as_bytes() {
            [b'0'..=b'9', ..] | [b'.', b'0'..=b'9', ..] => {
                let is_decimal = radix(unsigned).1 == 10;
                if is_decimal && unsigned.contains(['.', 'e', 'E']) { Self::Float } else { Self::Whole }
            }
            _ if is(unsigned, "inf") || is(unsigned, "nan") => Self::Float,
            _ if is(atom, "true") || is(atom, "false") => Self::Truth(is(atom, "true")),
            _ if is(atom, "poison") => Self::Poison,
            _ if is(atom, "undef") => Self::Undef,
            _ => return None,
        })
    }

    pub fn lane(self, form: Form, ty: Scalar) -> Result<Lane<Word>, Diagnostic> {
        let (text, width) = (form.text(), ty.width);
        let bits = match self {
            Self::Poison => return Ok(Lane::Poison),
            Self::Undef => return Ok(Lane::Undef),
            Self::Truth(truth) => truth.into(),
            _ if ty.is_integer() => integer(form, width)?,
            _ if radix(text).1 == 10 => float(form, ty)?,
            _ => integer(form, width).map_err(|error| if number(text).is_some() { misfit(form, ty) } else { error })?,
        };
        Ok(Lane::Defined(Word { bits, width }))
    }

    /// The same for an integer of over 64 bits.
    pub fn wide_lanes(self, form: Form, ty: Scalar) -> Result<[Lane<Word>; 2], Diagnostic> {
        let (text, size) = (form.text(), size(form.text()).flatten());
        match self {
            Self::Poison => Ok([Lane::Poison; 2]),
            Self::Undef => Ok([Lane::Undef; 2]),
            _ => size
                .and_then(|size| split_constant(text.starts_with('-'), size, ty.width))
                .ok_or_else(|| misfit(form, ty)),
        }
    }
}

/// The digits of an unsigned number, and their base.
fn radix(text: &str) -> (&str, u32) {
    match text.as_bytes() {
        [b'0', b'x' | b'X', ..] => (&text[2..], 16),
        [b'0', b'b' | b'B', ..] => (&text[2..], 2),
        _ => (text, 10),
    }
}

/// The size of a whole number in decimal, hexadecimal or binary, which is `None` if it is too large for any type.
fn size(text: &str) -> Option<Option<u128>> {
    let (digits, base) = radix(text.strip_prefix(['-', '+']).unwrap_or(text));
    let mut digits = digits.chars().filter(|&digit| digit != '_').map(|digit| digit.to_digit(base).map(u128::from));
    let first = digits.next()??;
    let append = |size: Option<u128>, digit| size?.checked_mul(base.into())?.checked_add(digit);
    digits.try_fold(Some(first), |size, digit| Some(append(size, digit?)))
}

/// A whole number. One too large for any type is still a number.
pub fn number(text: &str) -> Option<i128> {
    let size = size(text)?.and_then(|size| size.try_into().ok()).unwrap_or(i128::MAX);
    Some(if text.starts_with('-') { -size } else { size })
}

pub fn integer(form: Form, width: u8) -> Result<u64, Diagnostic> {
    let value = number(form.text()).ok_or_else(|| form.error(format!("`{}` is not a whole number", form.text())))?;
    integer_bits(value, width).ok_or_else(|| misfit(form, Scalar::int(width)))
}

/// The nearest float. A number that would round to zero or to infinity does not fit.
fn float(form: Form, ty: Scalar) -> Result<u64, Diagnostic> {
    let text = form.text().replace('_', "");
    let value = if ty.width == 32 { text.parse::<f32>().map(f64::from) } else { text.parse() };
    let value = value.map_err(|_| form.error(format!("`{}` is not a decimal number", form.text())))?;
    let mut digits = text.chars().take_while(|character| !character.eq_ignore_ascii_case(&'e'));
    let is_lost_in_parsing = (value == 0.0 || value.is_infinite()) && digits.any(|digit| matches!(digit, '1'..='9'));
    nearest_float(value, ty).filter(|_| !is_lost_in_parsing).ok_or_else(|| misfit(form, ty))
}

/// `None` if the type is an integer, or if rounding turns the value into zero or infinity.
pub fn nearest_float(value: f64, ty: Scalar) -> Option<u64> {
    let (size, infinity) = match Format::try_of(ty.width).filter(|_| !ty.is_integer())? {
        _ if ty.is_bfloat => (nearest_bfloat(value.abs()), Format::of(32).infinity() >> 16),
        format => (format.encode(value.abs()), format.infinity()),
    };
    let is_lost = (size == 0 && value != 0.0) || (size == infinity && value.is_finite());
    (!is_lost).then(|| if value.is_sign_negative() { size | sign_bit(ty.width) } else { size })
}

fn nearest_bfloat(value: f64) -> u64 {
    let mut machine = Concrete(FloatMode::default());
    let single = rounding::to_odd_single(&mut machine, Word { bits: value.to_bits(), width: 64 });
    machine.op(Op::RoundBf16, [single]).bits >> 16
}

fn misfit(form: Form, ty: Scalar) -> Diagnostic {
    form.error(format!("the constant `{}` does not fit {ty}", form.text()))
}
