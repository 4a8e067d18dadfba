//! Constants in patterns, whose bits depend on the width that they are used at.

use crate::ir::bits::{mask, sign_bit};
use crate::ir::float::{Format, class, relation};

#[derive(Debug, Clone, Copy, PartialEq)]
pub(super) enum Literal {
    /// A whole number in decimal: its value as a float where a float is expected.
    Decimal(i128),
    Bits(u64),
    Float(f64),
    /// The top bit alone.
    Sign,
}

impl Literal {
    pub fn parse(word: &str) -> Option<Self> {
        if let Some(digits) = word.strip_prefix("0x") {
            return u64::from_str_radix(digits, 16).ok().map(Self::Bits);
        }
        if word.trim_start_matches('-').starts_with(|first: char| first.is_ascii_digit()) {
            return word.parse().map(Self::Decimal).or_else(|_| word.parse().map(Self::Float)).ok();
        }
        match word {
            "sign" => Some(Self::Sign),
            "inf" => Some(Self::Float(f64::INFINITY)),
            "-inf" => Some(Self::Float(f64::NEG_INFINITY)),
            "true" => Some(Self::Bits(1)),
            _ => match word.strip_prefix("is-") {
                Some(name) => class::NAMES.iter().find(|(known, _)| *known == name).map(|&(_, set)| set.into()),
                None => relation::NAMES.iter().position(|known| *known == word).map(|set| set as u64),
            }
            .map(Self::Bits),
        }
    }

    pub fn as_float(self) -> Self {
        if let Self::Decimal(value) = self { Self::Float(value as f64) } else { self }
    }

    /// `None` if the constant does not fit.
    pub fn bits(self, width: u8) -> Option<u64> {
        match self {
            Self::Decimal(value) => {
                (-i128::from(sign_bit(width))..=i128::from(mask(width))).contains(&value).then_some(value as u64)
            }
            Self::Bits(bits) => (bits <= mask(width)).then_some(bits),
            Self::Float(value) => Format::try_of(width).map(|format| format.encode(value)),
            Self::Sign => Some(sign_bit(width)),
        }
    }
}
