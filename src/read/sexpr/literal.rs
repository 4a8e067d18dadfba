//! Constants. Their bits depend on the type that is inferred for them.

use crate::ir::float::Format;
use crate::ir::{Scalar, Word};
use crate::read::build::Lane;
use crate::read::integer_bits;
use crate::syntax::{Diagnostic, Form};

/// What the spelling of a constant says of its type.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Literal {
    /// A whole number, which suits any type.
    Whole,
    Float,
    Truth(bool),
    Poison,
    Undef,
}

impl Literal {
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
            _ if !ty.is_float => integer(form, width)?,
            _ if radix(text).1 == 10 => float(form, Format::of(width))?,
            _ => integer(form, width).map_err(|error| if number(text).is_some() { misfit(form, ty) } else { error })?,
        };
        Ok(Lane::Defined(Word { bits, width }))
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

/// A whole number in decimal, hexadecimal or binary. One too large for any type is still a number.
pub fn number(text: &str) -> Option<i128> {
    let (digits, base) = radix(text.strip_prefix(['-', '+']).unwrap_or(text));
    let mut digits = digits.chars().filter(|&digit| digit != '_').map(|digit| digit.to_digit(base).map(i128::from));
    let first = digits.next()??;
    let size = digits.try_fold(first, |size, digit| Some(size.saturating_mul(base.into()).saturating_add(digit?)))?;
    Some(if text.starts_with('-') { -size } else { size })
}

pub fn integer(form: Form, width: u8) -> Result<u64, Diagnostic> {
    let value = number(form.text()).ok_or_else(|| form.error(format!("`{}` is not a whole number", form.text())))?;
    integer_bits(value, width).ok_or_else(|| misfit(form, Scalar::int(width)))
}

/// The nearest float. A number that would round to zero or to infinity does not fit.
fn float(form: Form, format: Format) -> Result<u64, Diagnostic> {
    let text = form.text().replace('_', "");
    let value = if format.width == 32 { text.parse::<f32>().map(f64::from) } else { text.parse() };
    let value = value.map_err(|_| form.error(format!("`{}` is not a decimal number", form.text())))?;
    let size = format.encode(value.abs());
    let mut digits = text.chars().take_while(|character| !character.eq_ignore_ascii_case(&'e'));
    if (size == 0 || size == format.infinity()) && digits.any(|digit| matches!(digit, '1'..='9')) {
        return Err(misfit(form, Scalar::float(format.width)));
    }
    Ok(if text.starts_with('-') { size | format.sign() } else { size })
}

fn misfit(form: Form, ty: Scalar) -> Diagnostic {
    form.error(format!("the constant `{}` does not fit {ty}", form.text()))
}
