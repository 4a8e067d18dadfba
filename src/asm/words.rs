//! The words of an instruction, and the registers and numbers that they name.

use crate::target::{Bank, Encoding, FIRST_AGPR, Field, NAMED_SGPRS, Run, TTMP};

/// Splits at commas and spaces, except within brackets or between the bars of an absolute value.
#[derive(Debug, Clone)]
pub(super) struct OperandWords<'t>(&'t str);

impl<'t> OperandWords<'t> {
    pub fn new(text: &'t str) -> Self {
        Self(text)
    }
}

impl<'t> Iterator for OperandWords<'t> {
    type Item = &'t str;

    fn next(&mut self) -> Option<&'t str> {
        let is_gap = |byte: u8| byte == b',' || byte.is_ascii_whitespace();
        let start = self.0.bytes().position(|byte| !is_gap(byte))?;
        let rest = &self.0[start..];
        let mut depth = 0u32;
        let mut is_between_bars = false;
        let mut previous = b' ';
        let ends_word = |byte: u8| {
            match byte {
                b'(' | b'[' => depth += 1,
                b')' | b']' => depth = depth.saturating_sub(1),
                b'|' if depth == 0 => is_between_bars = !is_between_bars,
                _ => {}
            }
            // A sign and a modifier's colon belong to what follows them.
            let is_joined = byte != b',' && matches!(previous, b'-' | b':');
            if !is_gap(byte) {
                previous = byte;
            }
            is_gap(byte) && depth == 0 && !is_between_bars && !is_joined
        };
        let length = rest.bytes().position(ends_word).unwrap_or(rest.len());
        self.0 = &rest[length..];
        Some(&rest[..length])
    }
}

/// The mnemonic, and the encoding that its suffix names. DPP shows in the modifiers, so its suffix says nothing.
pub(super) fn without_suffix(word: &str) -> (&str, Option<Encoding>) {
    match word.rsplit_once('_') {
        Some((mnemonic, "e32")) => (mnemonic, Some(Encoding::Short)),
        Some((mnemonic, "e64")) => (mnemonic, Some(Encoding::Long)),
        Some((mnemonic, "sdwa")) => (mnemonic, Some(Encoding::Sdwa)),
        Some((mnemonic, "dpp")) => (without_suffix(mnemonic).0, None),
        _ => (word, None),
    }
}

/// An operand, and the modifiers that were written around it.
#[derive(Debug, Clone, Copy, Default)]
pub(super) struct Wrapped<'t> {
    pub inner: &'t str,
    pub neg: bool,
    pub abs: bool,
    pub sext: bool,
}

pub(super) fn unwrapped(word: &str) -> Wrapped<'_> {
    fn within<'t>(word: &'t str, open: &str, close: char) -> Option<&'t str> {
        Some(word.strip_prefix(open)?.strip_suffix(close)?.trim())
    }
    // Before a digit, a minus sign is part of the number.
    let after_sign = word.strip_prefix('-').map(str::trim_start);
    let negated = after_sign.filter(|rest| !rest.starts_with(|first: char| first.is_ascii_digit() || first == '.'));
    let negated = negated.or_else(|| within(word, "neg(", ')'));
    let word = negated.unwrap_or(word);
    let absolute = within(word, "|", '|').or_else(|| within(word, "abs(", ')'));
    let word = absolute.unwrap_or(word);
    let extended = within(word, "sext(", ')');
    Wrapped {
        inner: extended.unwrap_or(word),
        neg: negated.is_some(),
        abs: absolute.is_some(),
        sext: extended.is_some(),
    }
}

/// The registers that a word names, and the half if it names one, as `v0.h` does.
pub(super) fn register(word: &str) -> Option<(Run, Option<Field>)> {
    let (name, half) = match word.as_bytes() {
        [.., b'.', b'l'] => (&word[..word.len() - 2], Some(Field::Word(0))),
        [.., b'.', b'h'] => (&word[..word.len() - 2], Some(Field::Word(1))),
        _ => (word, None),
    };
    let run = numbered(name).or_else(|| {
        let &(_, first, count) = NAMED_SGPRS.iter().find(|(known, ..)| *known == name)?;
        Some(Run { bank: Bank::Sgpr, first, count })
    });
    Some((run?, half))
}

fn numbered(name: &str) -> Option<Run> {
    /// Each file's prefix, its bank, its first number there, and how many registers it can have.
    const FILES: [(&str, Bank, u16, u16); 5] = [
        ("v", Bank::Vgpr, 0, 256),
        ("s", Bank::Sgpr, 0, 106),
        ("acc", Bank::Vgpr, FIRST_AGPR, 256),
        ("a", Bank::Vgpr, FIRST_AGPR, 256),
        ("ttmp", Bank::Sgpr, TTMP, 16),
    ];
    let &(prefix, bank, base, size) = FILES.iter().find(|(prefix, ..)| name.starts_with(prefix))?;
    let numbers = &name[prefix.len()..];
    let (first, last) = match numbers.strip_prefix('[').and_then(|rest| rest.strip_suffix(']')) {
        Some(range) => range.split_once(':').unwrap_or((range, range)),
        None => (numbers, numbers),
    };
    let first: u16 = first.trim().parse().ok()?;
    let last: u16 = last.trim().parse().ok()?;
    (first <= last && last < size).then(|| Run { bank, first: base + first, count: last - first + 1 })
}

/// A whole number as the assembler reads it: decimal, `0x` hexadecimal, `0b` binary, or octal after a zero.
pub(super) fn integer(word: &str) -> Option<i64> {
    let digits = word.strip_prefix('-').map_or(word, str::trim_start);
    let (digits, radix) = match digits.as_bytes() {
        [b'0', b'x' | b'X', ..] => (&digits[2..], 16),
        [b'0', b'b' | b'B', ..] => (&digits[2..], 2),
        [b'0', _, ..] => (&digits[1..], 8),
        _ => (digits, 10),
    };
    let size = u64::from_str_radix(digits, radix).ok()? as i64;
    Some(if word.starts_with('-') { size.wrapping_neg() } else { size })
}
