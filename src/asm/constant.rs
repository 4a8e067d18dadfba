//! Constant operands, read as the assembler reads them.

use super::words::integer;
use crate::ir::bits::mask;
use crate::ir::float::Format;
use crate::target::{Form, Inline, Kind, Processor, Row, Source, Traits};

/// `None` for a number that does not fit, and for one whose bits the generations or the assemblers disagree on.
pub(super) fn constant(word: &str, row: &Row, kind: Kind, processor: &Processor) -> Option<Source<u16>> {
    let kind = if row.has(Traits::NO_INLINE_FLOATS) && kind == Kind::F16 { Kind::I16 } else { kind };
    if let Some(value) = integer(word) {
        return whole(value, row, kind, processor);
    }
    if !word.starts_with(|first: char| first.is_ascii_digit() || matches!(first, '-' | '.')) {
        return None;
    }
    let width = kind.stored_width();
    // A word that holds two f16 values takes `1.0` as an f16.
    let is_plain_word = matches!(kind, Kind::B32 | Kind::B64) && !row.has(Traits::NO_INLINE_FLOATS);
    let takes_floats = kind.is_float() || is_plain_word;
    let bits = Format::try_of(width).filter(|_| takes_floats)?.encode(word.parse().ok()?);
    match processor.immediate(kind, bits) {
        Some(Source::Literal(_)) if kind == Kind::B64 => None,
        None if kind == Kind::F16 => Some(Source::Literal(bits as u32)),
        source => source,
    }
}

fn whole(value: i64, row: &Row, kind: Kind, processor: &Processor) -> Option<Source<u16>> {
    let fits = |width: u8| (-(1 << (width - 1))..1 << width).contains(&value);
    let bits = value as u64;
    match kind {
        Kind::Scc | Kind::Nothing => None,
        Kind::Uimm | Kind::Simm => fits(16).then_some(Source::Literal(bits as u32 & 0xffff)),
        _ if (-16..=64).contains(&value) => Some(Source::Inline(Inline::Integer(value as i8))),
        Kind::Mask => None,
        // The literal of a packed instruction holds both lanes.
        _ if row.form == Form::Vop3p && kind.stored_width() == 16 => match processor.immediate(Kind::B32, bits) {
            _ if !fits(32) => None,
            inline @ Some(Source::Inline(Inline::Integer(_))) => inline,
            Some(Source::Inline(Inline::Float(_))) if kind != Kind::F16 => None,
            _ => Some(Source::Literal(bits as u32)),
        },
        // One word is the high word of a double.
        Kind::F64 if fits(32) => Some(Source::Literal(bits as u32)),
        // Instructions on signed numbers extend a literal by sign.
        Kind::B64 if bits >> 31 == 1 => (!row.mnemonic.contains("_i64")).then_some(Source::Literal(bits as u32)),
        Kind::F64 | Kind::B64 => processor.immediate(kind, bits),
        _ if !fits(kind.stored_width()) => None,
        _ => {
            let stored = bits & mask(kind.stored_width());
            processor.immediate(kind, stored).or(Some(Source::Literal(stored as u32)))
        }
    }
}
