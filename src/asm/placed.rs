//! Reads an instruction by its row: the inverse of printing a [`Placed`].

use smallvec::SmallVec;

use super::constant::constant;
use super::modifiers::{Modifiers, Switches};
use super::words::{register, unwrapped};
use crate::target::{
    Bank, EXEC, Encoding, Features, Field, Form, Inline, Inst, Kind, NULL, Operand, Placed, Processor, Row, Run,
    Source, Traits, VCC,
};

/// An instruction's text, taken apart.
#[derive(Debug, Clone, Copy)]
pub(super) struct InstructionText<'w> {
    /// What the mnemonic's suffix asks for.
    pub encoding: Option<Encoding>,
    pub operands: &'w [&'w str],
    pub modifiers: Modifiers,
}

/// `None` if the text is not an instruction of this row.
pub(super) fn placed(row: &'static Row, written: InstructionText, processor: &Processor) -> Option<Placed> {
    let InstructionText { operands, mut modifiers, .. } = written;
    // What the row says of signs, the text must say too.
    modifiers.neg_lo ^= Switches::from(row.has(Traits::SIGNED_A)) | Switches::from(row.has(Traits::SIGNED_B)) << 1;
    if !takes_modifiers(row, &modifiers) {
        return None;
    }
    let has_result = row.names_result();
    let is_shown = |index: usize, kind: Kind| {
        kind != Kind::Scc && row.tied != Some(index) && !(row.form == Form::Ds && kind == Kind::Uimm)
    };
    let sources = row.operands.iter().enumerate().filter(|&(index, &kind)| is_shown(index, kind)).count();
    // The lane masks of a short encoding are VCC, and may be left out.
    let omits_masks = operands.len() < usize::from(has_result) + usize::from(row.writes_carry()) + sources;
    let mut reader = OperandReader { row, processor, modifiers, words: operands.iter(), omits_masks };

    let (result, half) = if has_result { reader.destination(row.result_bank(), row.result)? } else { (0, None) };
    let carry = if row.writes_carry() { reader.destination(Bank::Sgpr, Kind::Mask)?.0 } else { VCC };
    let mut operands = SmallVec::<[Operand<u16>; 4]>::new();
    for (index, &kind) in row.operands.iter().enumerate() {
        operands.push(match kind {
            _ if is_shown(index, kind) => reader.operand(index, kind)?,
            Kind::Scc => Source::Register(Bank::Scc, 0).into(),
            Kind::Uimm => Source::Literal(modifiers.offset.unwrap_or(0).into()).into(),
            _ => Source::Register(row.result_bank(), result).into(),
        });
    }
    if reader.words.next().is_some() {
        return None;
    }

    let mut inst = Inst::new(row, &operands);
    if inst.reads_second_word_of_constant() {
        return None;
    }
    inst.clamp = modifiers.clamp && !row.has(Traits::SATURATES);
    inst.scale = modifiers.scale;
    inst.immediate = modifiers.truth_table;
    let is_sdwa = modifiers.is_sdwa || written.encoding == Some(Encoding::Sdwa);
    let picks_high = row.has(Traits::WRITES_HIGH)
        || half == Some(Field::Word(1))
        || (row.has(Traits::OP_SEL) && modifiers.op_sel >> operands.len() != 0);
    if is_sdwa {
        inst.field = modifiers.dst_sel;
        inst.preserved = (inst.field != Field::Dword && !modifiers.pads).then_some(result);
    } else if picks_high {
        inst.field = Field::Word(1);
        inst.preserved = Some(result);
    }
    if inst.field != Field::Dword && (row.tied.is_some() && is_sdwa || row.result_bank() != Bank::Vgpr) {
        return None;
    }
    let mut placed = Placed { inst, result, carry, encoding: Encoding::Short };
    placed.encoding = match written.encoding {
        _ if is_sdwa => {
            Some(Encoding::Sdwa).filter(|_| row.form.has_short_encoding() && processor.has(Features::SDWA))?
        }
        _ if row.form.is_scalar() => Encoding::Short,
        _ if !row.form.has_short_encoding() => Encoding::Long,
        Some(encoding) => encoding,
        None if row.has(Traits::ONE_ENCODING) => Encoding::Short,
        None => placed.smallest_encoding(processor).filter(|&it| it == Encoding::Short).unwrap_or(Encoding::Long),
    };
    Some(placed)
}

fn takes_modifiers(row: &Row, modifiers: &Modifiers) -> bool {
    let is_packed = row.form == Form::Vop3p;
    let has_two_selects = is_packed || row.form == Form::Mix;
    let says_signs = row.has(Traits::SIGNED_BY_NEG) && modifiers.neg_lo < 0b100 && modifiers.neg_hi == 0;
    let clamp_fits = match row.has(Traits::SATURATES) {
        true => modifiers.clamp,
        false => !modifiers.clamp || row.result.is_float(),
    };
    clamp_fits
        && (modifiers.scale.is_none() || row.can_scale())
        && (modifiers.op_sel == 0 || has_two_selects || row.has(Traits::OP_SEL))
        && (modifiers.op_sel_hi.is_none() || has_two_selects)
        && (modifiers.neg_lo | modifiers.neg_hi == 0 || (is_packed && row.result.is_float()) || says_signs)
        && (modifiers.truth_table == 0 || row.has(Traits::TRUTH_TABLE))
        && (!modifiers.picks_byte || row.has(Traits::PICKS_BYTE))
        && !(row.has(Traits::PICKS_BYTE) && matches!(modifiers.src_sel[0], Field::Word(_)))
        && (modifiers.offset.is_none() || row.form == Form::Ds)
}

struct OperandReader<'r> {
    row: &'static Row,
    processor: &'r Processor,
    modifiers: Modifiers,
    words: std::slice::Iter<'r, &'r str>,
    omits_masks: bool,
}

impl OperandReader<'_> {
    /// The first register, and the half if the text names one.
    fn destination(&mut self, bank: Bank, kind: Kind) -> Option<(u16, Option<Field>)> {
        if kind == Kind::Mask && self.omits_masks {
            return Some((VCC, None));
        }
        let word = self.words.next()?;
        if *word == "null" && bank == Bank::Sgpr {
            return Some((NULL, None));
        }
        let (found, first, half) = self.register(word, kind)?;
        (found == bank && !Run::from((bank, first)).is_trap_handlers()).then_some((first, half))
    }

    fn register(&self, word: &str, kind: Kind) -> Option<(Bank, u16, Option<Field>)> {
        let (run, half) = register(word)?;
        let names_half = kind.stored_width() == 16 && self.row.has(Traits::NAMES_HALVES) && run.bank == Bank::Vgpr;
        let fits = run.count == self.row.registers(kind) && run.is_alu_operand() && (half.is_none() || names_half);
        fits.then_some((run.bank, run.first, half))
    }

    fn operand(&mut self, index: usize, kind: Kind) -> Option<Operand<u16>> {
        if kind == Kind::Mask && self.omits_masks {
            return Some(Source::Register(Bank::Sgpr, VCC).into());
        }
        let (row, modifiers) = (self.row, self.modifiers);
        let is_set = |switches: Switches| switches >> index & 1 == 1;
        let word = unwrapped(self.words.next()?);
        if (word.neg || word.abs) && (!kind.is_float() || row.form == Form::Vop3p || row.form.is_scalar())
            || word.sext && kind.is_float()
        {
            return None;
        }
        let select_high = modifiers.op_sel_hi.map_or(row.form == Form::Vop3p, is_set);
        let read_kind = if kind == Kind::Mix && select_high { Kind::F16 } else { kind };
        let (source, half) = match self.register(word.inner, kind) {
            Some((Bank::Sgpr, EXEC, _)) if row.registers(kind) == row.registers(Kind::Mask) => (Source::Exec, None),
            Some((bank, first, half)) => (Source::Register(bank, first), half),
            None if word.inner == "null" => (Source::Inline(Inline::Integer(0)), None),
            // The assembler encodes the constant of a mixed operand as an f16, however it is read.
            None if kind == Kind::Mix => (constant(word.inner, row, Kind::F16, self.processor)?, None),
            None => (constant(word.inner, row, kind, self.processor)?, None),
        };
        let source = match source {
            Source::Inline(_) if row.literal == Some(index) && row.tied.is_none() => {
                Source::Literal(source.constant(kind)? as u32)
            }
            _ if row.literal == Some(index) && !matches!(source, Source::Literal(_)) => return None,
            _ if source.is_vgpr() && (row.form.is_scalar() || kind == Kind::Mask) => return None,
            _ => source,
        };
        let is_high = half == Some(Field::Word(1)) || is_set(modifiers.op_sel);
        let has_halves = read_kind.stored_width() == 16 || row.is_packed_f32();
        let field = match is_high {
            true if has_halves => Field::Word(1),
            true => return None,
            false => modifiers.src_sel.get(index).copied().unwrap_or_default(),
        };
        Some(Operand {
            source,
            field,
            sext: word.sext,
            abs: word.abs,
            neg: word.neg || is_set(modifiers.neg_lo),
            select_high,
            neg_high: is_set(modifiers.neg_hi),
        })
    }
}
