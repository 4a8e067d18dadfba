//! Which operands and modifiers an instruction can encode, and in how many bytes.

use super::{Bank, Features, Field, Form, Inline, Inst, Kind, Operand, Placed, Processor, Row, Source, Traits, VCC};

/// How an instruction is encoded.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Encoding {
    /// Four bytes, and perhaps a literal: every scalar form, and `_e32`.
    Short,
    /// VOP3 and VOP3P.
    Long,
    /// Eight bytes, which choose a part of each operand.
    Sdwa,
}

impl Row {
    #[inline]
    pub fn has_sdwa(&self) -> bool {
        self.form.has_short_encoding()
            && !self.has(Traits::ONE_ENCODING | Traits::NO_SDWA)
            && self.tied.is_none()
            && self.result.width() < 64
            && self.operands[0].width() < 64
    }
}

impl<R: Copy + PartialEq> Inst<R> {
    /// The smallest encoding, if there is any. `masks_in_vcc` says whether every lane mask that it touches is VCC.
    #[inline]
    pub fn encoding(&self, processor: &Processor, masks_in_vcc: bool) -> Option<Encoding> {
        let (row, operands) = (self.row, self.operands());
        if row.form.is_scalar() {
            return self.fits_scalar_form().then_some(Encoding::Short);
        }
        if row.form == Form::Ds {
            return self.fits_access().then_some(Encoding::Long);
        }
        if row.has(Traits::SCALAR_OPERANDS) && operands[0].source.is_vgpr() {
            return None;
        }
        let has_wide_bus = processor.has(Features::WIDE_BUS) && !row.has(Traits::NARROW_BUS);
        let bus_room = 1 + usize::from(has_wide_bus) - usize::from(row.has(Traits::READS_VCC));
        if self.count_operands(Operand::uses_bus) > bus_room && self.constant_bus_reads() > bus_room {
            return None;
        }
        let has_literal = self.has_literal();
        if has_literal && has_wide_bus && !self.has_one_literal() {
            return None;
        }
        // The assembler takes a pair of 8-bit floats for an f16, and may make it an inline constant of other bits.
        if has_literal && row.result == Kind::B64 && row.operands[0] == Kind::I16 {
            return None;
        }
        let is_inline_float = |operand: &Operand<R>| matches!(operand.source, Source::Inline(Inline::Float(_)));
        if (row.has(Traits::NO_INLINE_FLOATS) && operands.iter().any(is_inline_float))
            || (row.has(Traits::SHORT_AMOUNT) && matches!(operands[2].source, Source::Literal(0x10000..)))
        {
            return None;
        }
        if self.reads_second_word_of_constant() {
            return None;
        }
        // The carry's register takes the bits that would say `abs`.
        if row.writes_carry() && operands.iter().any(|operand| operand.abs) {
            return None;
        }
        if row.has(Traits::PICKS_BYTE) {
            let Operand { field, sext, source, .. } = operands[0];
            if self.field != Field::Dword
                || self.clamp
                || self.scale.is_some()
                || sext
                || matches!(field, Field::Word(_))
            {
                return None;
            }
            if field != Field::Dword && !row.has_sdwa() {
                return source.is_vgpr().then_some(Encoding::Long);
            }
        }
        let has_masks_for_short = masks_in_vcc || !self.touches_mask();
        if self.field != Field::Dword || self.count_operands(|operand| operand.field != Field::Dword) > 0 {
            if row.has_sdwa() {
                let fits = match processor.has(Features::SCALAR_SDWA) {
                    true => !has_literal && (has_masks_for_short || row.form == Form::Vopc),
                    false => {
                        has_masks_for_short
                            && self.scale.is_none()
                            && operands.iter().take(2).all(|operand| operand.source.is_vgpr())
                    }
                };
                return fits.then_some(Encoding::Sdwa);
            }
            if !self.fits_op_sel(processor) {
                return None;
            }
        }
        if has_masks_for_short && self.fits_short_form() {
            return Some(Encoding::Short);
        }
        let takes_literal = || processor.has(Features::LONG_LITERAL) && !self.has_unwritable_literal();
        ((!has_literal || takes_literal()) && !row.has(Traits::ONE_ENCODING)).then_some(Encoding::Long)
    }

    /// The smallest encoding if every lane mask that it touches is VCC.
    #[inline]
    pub fn encoding_with_vcc(&self, processor: &Processor) -> Option<Encoding> {
        self.encoding(processor, true)
    }

    /// Whether it has an encoding whatever registers its lane masks are in.
    #[inline]
    pub fn encodes_without_vcc(&self, processor: &Processor) -> bool {
        self.encoding(processor, false).is_some()
    }

    #[inline]
    pub fn bytes(&self, encoding: Encoding) -> u32 {
        4 + 4 * u32::from(encoding != Encoding::Short) + 4 * u32::from(self.has_literal_word())
    }

    /// Whether a packed f32 lane reads the second word of a constant other than 0. Sources disagree on what that holds.
    #[inline]
    pub fn reads_second_word_of_constant(&self) -> bool {
        let reads = |operand: &Operand<R>| {
            let picks_second = operand.field == Field::Word(1) || (operand.select_high && self.row.has_two_lanes());
            picks_second && operand.source.constant(Kind::F32).is_some_and(|bits| bits != 0)
        };
        self.row.is_packed_f32() && self.operands().iter().any(reads)
    }

    /// Whether a literal follows the instruction.
    #[inline]
    pub fn has_literal_word(&self) -> bool {
        !matches!(self.row.form, Form::Sopk | Form::Ds) && self.has_literal()
    }

    /// Its size with the kindest choice of registers.
    pub fn least_bytes(&self, processor: &Processor) -> u32 {
        self.encoding(processor, true)
            .filter(|_| self.row.shrinks_to.is_none())
            .map_or(4, |encoding| self.bytes(encoding))
    }

    #[inline]
    pub fn touches_mask(&self) -> bool {
        self.row.result == Kind::Mask || self.row.writes_carry() || self.row.operands.last() == Some(&Kind::Mask)
    }

    /// Whether it has no encoding unless its lane masks are VCC.
    #[inline]
    pub fn needs_vcc(&self, processor: &Processor) -> bool {
        self.implied_mask.is_some() || (self.touches_mask() && self.encoding(processor, false).is_none())
    }

    #[inline]
    fn has_literal(&self) -> bool {
        self.count_operands(|operand| matches!(operand.source, Source::Literal(_))) > 0
    }

    #[inline]
    fn literal(&self) -> Option<Source<R>> {
        self.operands().iter().map(|operand| operand.source).find(|source| matches!(source, Source::Literal(_)))
    }

    /// Whether the assembler would refuse one of its literals in a long encoding, or read it as something else.
    fn has_unwritable_literal(&self) -> bool {
        self.operands().iter().zip(&self.row.operands).any(|(operand, kind)| match (operand.source, kind) {
            (Source::Literal(_), Kind::Mix) => true,
            (Source::Literal(_), Kind::F64) => operand.neg || operand.abs,
            (Source::Literal(bits), Kind::S16 | Kind::U16) => {
                Inline::FLOATS.iter().any(|(_, [half, ..])| *half == u64::from(bits))
            }
            _ => false,
        })
    }

    /// Whether all its literals are the same word, read at the same width.
    fn has_one_literal(&self) -> bool {
        let operands = self.operands().iter().zip(&self.row.operands);
        let mut literals = operands
            .filter(|(operand, _)| matches!(operand.source, Source::Literal(_)))
            .map(|(operand, kind)| (operand.source, kind.stored_width()));
        let first = literals.next();
        literals.all(|other| Some(other) == first)
    }

    /// Distinct scalar registers and literals.
    #[inline]
    fn constant_bus_reads(&self) -> usize {
        let (operands, kinds) = (self.operands(), &self.row.operands);
        // A register is fetched once, whether it is read as a float or as an integer.
        let is_read_alike = |one: Kind, other: Kind, index: usize| {
            one == other || (operands[index].source.register().is_some() && one.width() == other.width())
        };
        let is_new = |index: usize| {
            let same = |earlier: usize| {
                operands[earlier].source == operands[index].source && is_read_alike(kinds[earlier], kinds[index], index)
            };
            operands[index].uses_bus() && !(0..index).any(same)
        };
        (0..operands.len()).filter(|&index| is_new(index)).count()
    }

    fn fits_access(&self) -> bool {
        let fits = |(operand, kind): (&Operand<R>, &Kind)| {
            let is_offset = matches!(operand.source, Source::Literal(..=0xffff));
            *operand == operand.source.into() && if *kind == Kind::Uimm { is_offset } else { operand.source.is_vgpr() }
        };
        self.field == Field::Dword && self.operands().iter().zip(&self.row.operands).all(fits)
    }

    fn fits_scalar_form(&self) -> bool {
        let (operands, literal) = (self.operands(), self.literal());
        let is_register = |index: usize| operands[index].source.register().is_some();
        operands.iter().all(|operand| !matches!(operand.source, Source::Literal(_)) || Some(operand.source) == literal)
            && operands.iter().all(|&operand| operand == operand.source.into())
            && !self.clamp
            && self.scale.is_none()
            && self.row.literal.is_none_or(|index| matches!(operands[index].source, Source::Literal(_)))
            && self.row.tied.is_none_or(is_register)
            && (self.row.form != Form::Sopk || operands.len() == 1 || is_register(0))
    }

    #[inline]
    fn fits_short_form(&self) -> bool {
        let row = self.row;
        let fits = |(index, (operand, &kind)): (usize, (&Operand<R>, &Kind))| {
            let source_fits = match operand.source {
                source if row.literal == Some(index) => matches!(source, Source::Literal(_)),
                source => source.is_vgpr() || kind == Kind::Mask || (index == 0 && !row.has(Traits::FIRST_LANE)),
            };
            source_fits && !operand.neg && !operand.abs
        };
        row.form.has_short_encoding()
            && !self.clamp
            && self.scale.is_none()
            && !row.has(Traits::SATURATES | Traits::NEVER_SHORT)
            && self.operands().iter().zip(&row.operands).enumerate().all(fits)
    }

    /// Whether the fields are all halves that `op_sel` can pick.
    fn fits_op_sel(&self, processor: &Processor) -> bool {
        let row = self.row;
        let fits = |(operand, kind): (&Operand<R>, &Kind)| match operand.field {
            Field::Dword => true,
            _ if row.has(Traits::SIGNED_BY_NEG) => false,
            _ if row.has(Traits::NAMES_HALVES) && !operand.source.is_vgpr() => false,
            field => {
                field == Field::Word(1) && (kind.stored_width() == 16 || operand.select_high || row.is_packed_f32())
            }
        };
        if row.has(Traits::WRITES_HIGH) {
            return self.field == Field::Word(1) && self.operands().iter().zip(&row.operands).all(fits);
        }
        // LLVM does not rely on gfx9 to keep the high half.
        let is_half = self.field == Field::Word(1) || (self.field == Field::Word(0) && processor.has(Features::GFX10));
        let writes_half = is_half && self.preserved.is_some() && row.result.width() == 16;
        (row.has(Traits::OP_SEL) || matches!(row.form, Form::Vop3p | Form::Mix))
            && self.operands().iter().zip(&row.operands).all(fits)
            && (self.field == Field::Dword || (row.has(Traits::OP_SEL) && writes_half))
    }
}

impl Placed {
    /// The smallest encoding that has room for these registers, if there is any.
    pub fn smallest_encoding(&self, processor: &Processor) -> Option<Encoding> {
        let row = self.inst.row;
        let mut operands = self.inst.operands().iter().zip(&row.operands);
        let masks_in_vcc = (row.result != Kind::Mask || self.result == VCC)
            && (!row.writes_carry() || self.carry == VCC)
            && operands.all(|(operand, &kind)| kind != Kind::Mask || operand.source.register() == Some(VCC));
        let encoding = self.inst.encoding(processor, masks_in_vcc)?;
        Some(if (Self { encoding, ..*self }).reaches_its_halves() { encoding } else { Encoding::Long })
    }

    /// Whether the registers are within reach: a short encoding spends one bit of a half's number on which half.
    pub fn reaches_its_halves(&self) -> bool {
        let is_near = |(bank, number): (Bank, u16)| bank != Bank::Vgpr || number < 128;
        !self.needs_low_vgprs() || self.read().chain(self.written()).all(is_near)
    }

    pub fn needs_low_vgprs(&self) -> bool {
        self.encoding == Encoding::Short && self.inst.row.has(Traits::NUMBERS_HALVES)
    }

    /// Whether a short instruction has a long encoding, on a processor where that can take a literal.
    pub fn can_be_long(&self) -> bool {
        !self.inst.row.has(Traits::ONE_ENCODING) && !self.inst.has_unwritable_literal()
    }

    /// A shorter instruction that does the same because the destination is also an operand, or else this one.
    #[inline]
    pub fn shrunk(self, processor: &'static Processor) -> Self {
        let Some(row) = self.inst.row.shrinks_to.map(|number| &processor.table().rows[number]) else { return self };
        let destination = Source::Register(row.result_bank(), self.result);
        let attempt = |swap: bool| {
            let mut inst = self.inst;
            inst.row = row;
            inst.operands_mut().swap(0, usize::from(swap));
            let fits_field = |(operand, kind): (&Operand<u16>, &Kind)| match (kind, operand.source) {
                (Kind::Simm, Source::Literal(bits)) => i16::try_from(bits as i32).is_ok(),
                (Kind::Simm, _) => false,
                _ => true,
            };
            let fits = inst.operands()[row.tied?].source == destination
                && inst.operands()[row.tied?].field == Field::Dword
                && inst.field == Field::Dword
                && (row.clears_high() || !self.inst.row.clears_high())
                && inst.operands().iter().zip(&row.operands).all(fits_field);
            if let (Form::Sopk, Source::Literal(bits)) = (row.form, &mut inst.operands_mut()[1].source) {
                *bits &= 0xffff;
            }
            (fits && inst.encoding(processor, true) == Some(Encoding::Short)).then_some(Self {
                inst,
                encoding: Encoding::Short,
                ..self
            })
        };
        // Every row that shrinks has first operands that commute.
        attempt(false).or_else(|| attempt(true)).unwrap_or(self)
    }
}
