//! The modifiers that follow an instruction's operands.

use super::words::integer;
use crate::target::{Field, Scale};

/// A list such as `[0,1,1]`, with the first member in bit 0.
pub(super) type Switches = u8;

#[derive(Debug, Clone, Copy, Default)]
pub(super) struct Modifiers {
    pub clamp: bool,
    pub scale: Option<Scale>,
    pub op_sel: Switches,
    pub op_sel_hi: Option<Switches>,
    pub neg_lo: Switches,
    pub neg_hi: Switches,
    /// Some modifier belongs to SDWA.
    pub is_sdwa: bool,
    pub dst_sel: Field,
    /// `UNUSED_PAD`, where the assembler's default is `UNUSED_PRESERVE`.
    pub pads: bool,
    pub src_sel: [Field; 2],
    /// `byte_sel` has set the first of those.
    pub picks_byte: bool,
    pub offset: Option<u16>,
    pub truth_table: u8,
}

pub(super) fn is_modifier(word: &str) -> bool {
    word == "clamp" || word.bytes().find(|byte| matches!(byte, b':' | b'[' | b'(')) == Some(b':')
}

impl Modifiers {
    /// `None` if any is unknown, or has a meaning that no row can express.
    pub fn read(words: &[&str]) -> Option<Self> {
        let mut all = Self::default();
        for word in words {
            let (name, value) = word.split_once(':').unwrap_or((word, ""));
            match (name, value.trim_start()) {
                ("clamp", "") => all.clamp = true,
                ("mul" | "div", "1") => {}
                ("div", "2") => all.scale = Some(Scale::Half),
                ("mul", "2") => all.scale = Some(Scale::Double),
                ("mul", "4") => all.scale = Some(Scale::Quadruple),
                ("op_sel", list) => all.op_sel = switches(list)?,
                ("op_sel_hi", list) => all.op_sel_hi = Some(switches(list)?),
                ("neg_lo", list) => all.neg_lo = switches(list)?,
                ("neg_hi", list) => all.neg_hi = switches(list)?,
                ("dst_sel", value) => all.dst_sel = field(value)?,
                ("dst_unused", "unused_pad") => all.pads = true,
                ("dst_unused", "unused_preserve") => {}
                ("src0_sel", value) => all.src_sel[0] = field(value)?,
                ("src1_sel", value) => all.src_sel[1] = field(value)?,
                ("byte_sel", byte @ ("0" | "1" | "2" | "3")) => {
                    (all.src_sel[0], all.picks_byte) = (Field::Byte(byte.parse().ok()?), true)
                }
                ("offset", value) => all.offset = Some(integer(value)?.try_into().ok()?),
                ("bitop3", value) => all.truth_table = integer(value)?.try_into().ok()?,
                _ => return None,
            }
            all.is_sdwa |= name.starts_with("dst_") || name.starts_with("src");
        }
        Some(all)
    }
}

fn switches(list: &str) -> Option<Switches> {
    const LONGEST: usize = 4;
    let members = list.strip_prefix('[')?.strip_suffix(']')?.split(',');
    members.enumerate().try_fold(0, |set, (index, member)| match member.trim() {
        "0" if index < LONGEST => Some(set),
        "1" if index < LONGEST => Some(set | 1 << index),
        _ => None,
    })
}

fn field(name: &str) -> Option<Field> {
    match name.split_once('_') {
        None if name == "dword" => Some(Field::Dword),
        Some(("word", index)) => index.parse().ok().filter(|&index| index < 2).map(Field::Word),
        Some(("byte", index)) => index.parse().ok().filter(|&index| index < 4).map(Field::Byte),
        _ => None,
    }
}
