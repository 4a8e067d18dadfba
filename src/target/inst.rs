//! A row with its operands, and how it is written in assembly.

use std::fmt::{self, Display, Formatter, Write};

use super::{Bank, Encoding, Field, Form, Inline, Kind, Operand, Role, Row, Run, Source, Traits, VCC};
use crate::ir::FloatMode;
use crate::ir::float::{Flushing, Format};

#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Inst<R> {
    pub row: &'static Row,
    /// Only as many count as the row has.
    slots: [Operand<R>; 3],
    /// The part of the destination that takes the low bits of the result.
    pub field: Field,
    /// The VGPR whose other bits are kept, and which is therefore the destination. Without one they are cleared.
    pub preserved: Option<R>,
    /// Until allocation, the lane mask that a row with [`Traits::READS_VCC`] must find in VCC.
    pub implied_mask: Option<R>,
    /// Limits a float result to the range from 0 to 1.
    pub clamp: bool,
    pub scale: Option<Scale>,
    /// Bits of the instruction itself that are no operand: see [`Traits::TRUTH_TABLE`].
    pub immediate: u8,
}

/// Each row exists once, in its processor's table.
impl PartialEq for Row {
    fn eq(&self, other: &Self) -> bool {
        std::ptr::eq(self, other)
    }
}

/// The output modifier: a factor of a float result, which also turns -0 into +0.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Scale {
    Half,
    Double,
    Quadruple,
}

impl Scale {
    pub fn factor(self) -> f64 {
        [0.5, 2.0, 4.0][self as usize]
    }

    /// The modifier that multiplies by the float with these bits.
    pub fn by(bits: u64, width: u8) -> Option<Self> {
        let factor = Format::of(width).decode(bits);
        [Scale::Half, Scale::Double, Scale::Quadruple].into_iter().find(|scale| scale.factor() == factor)
    }

    /// Whether the hardware applies an output modifier to a result of this width. Otherwise it ignores it.
    #[inline]
    pub fn works(mode: FloatMode, width: u8) -> bool {
        !mode.ieee && matches!(mode.flushing(width), Flushing::Always | Flushing::Results)
    }
}

impl<R: Copy> Inst<R> {
    #[inline]
    pub fn new(row: &'static Row, operands: &[Operand<R>]) -> Self {
        let slots = std::array::from_fn(|index| operands.get(index).copied().unwrap_or(Source::Exec.into()));
        let field = if row.has(Traits::WRITES_HIGH) { Field::Word(1) } else { Field::Dword };
        Self { row, slots, field, preserved: None, implied_mask: None, clamp: false, scale: None, immediate: 0 }
    }

    #[inline]
    pub fn operands(&self) -> &[Operand<R>] {
        &self.slots[..self.row.operands.len()]
    }

    #[inline]
    pub fn operands_mut(&mut self) -> &mut [Operand<R>] {
        &mut self.slots[..self.row.operands.len()]
    }

    /// How many operands pass a test that a plain read of EXEC fails. It takes no branch.
    #[inline]
    pub fn count_operands(&self, test: impl Fn(&Operand<R>) -> bool) -> usize {
        self.slots.iter().map(|operand| usize::from(test(operand))).sum()
    }

    /// Slots beyond the row's operands must be plain reads of EXEC.
    #[inline]
    pub fn set_operands(&mut self, slots: [Operand<R>; 3]) {
        self.slots = slots;
    }

    /// Every register that is read. No row both preserves a register and implies one.
    #[inline]
    pub fn reads(&self) -> impl Iterator<Item = R> {
        self.read_slots().into_iter().flatten()
    }

    /// The same, with a gap for each place that reads none. Hot loops are quicker over this.
    #[inline]
    pub fn read_slots(&self) -> [Option<R>; 4] {
        let [a, b, c] = &self.slots;
        [a.source.register(), b.source.register(), c.source.register(), self.preserved.or(self.implied_mask)]
    }

    /// The register that the destination must be.
    pub fn tied(&self) -> Option<R> {
        self.preserved.or_else(|| self.slots[self.row.tied?].source.register())
    }

    #[inline]
    pub fn map<S>(&self, mut rename: impl FnMut(R) -> S) -> Inst<S> {
        let Self { row, field, clamp, scale, immediate, .. } = *self;
        Inst {
            row,
            slots: [self.slots[0].map(&mut rename), self.slots[1].map(&mut rename), self.slots[2].map(&mut rename)],
            field,
            preserved: self.preserved.map(&mut rename),
            implied_mask: self.implied_mask.map(rename),
            clamp,
            scale,
            immediate,
        }
    }

    /// Whether this is a plain move within a bank, of one register or of two.
    #[inline]
    pub fn is_copy(&self) -> bool {
        let operand = self.slots[0];
        if matches!(self.row.role, Some(Role::WideVectorMove | Role::PairMove)) {
            return self.operands().iter().all(|operand| operand.source.is_vgpr());
        }
        self.row.is_move()
            && matches!(operand.source, Source::Register(bank, _) if bank == self.row.result_bank())
            && (operand.field, self.field) == (Field::Dword, Field::Dword)
    }
}

/// An instruction with its registers and encoding chosen.
#[derive(Debug, Clone, Copy)]
pub struct Placed {
    pub inst: Inst<u16>,
    /// The first register of the result, in the row's result bank.
    pub result: u16,
    /// The first register of the lane mask, where the row writes a carry.
    pub carry: u16,
    pub encoding: Encoding,
}

impl Placed {
    /// Whether a 16-bit result goes to the low half of a register, and the high half stays as it was.
    pub fn keeps_high_half(&self) -> bool {
        let Inst { row, field, .. } = self.inst;
        let is_half = row.result.width() == 16 && row.form != Form::Vop3p;
        is_half && field == Field::Dword && self.encoding != Encoding::Sdwa && !row.clears_high()
    }

    /// For a copy, the register that each word of the result comes from.
    pub fn copied_registers(&self) -> impl Iterator<Item = (Bank, u16)> {
        let is_shuffle = self.inst.row.role == Some(Role::PairMove);
        let picked = self.read_runs().zip(self.inst.operands()).map(move |(run, operand)| match is_shuffle {
            true => Run { first: run.first + u16::from(operand.field == Field::Word(1)), count: 1, ..run },
            false => run,
        });
        picked.flat_map(Run::registers)
    }

    pub fn read_runs(&self) -> impl Iterator<Item = Run> {
        let (inst, row) = (&self.inst, self.inst.row);
        let operands = inst.operands().iter().zip(&row.operands).filter_map(|(operand, &kind)| match operand.source {
            Source::Register(bank, first) => Some(Run { bank, first, count: row.registers(kind) }),
            _ => None,
        });
        let vcc =
            row.has(Traits::READS_VCC).then(|| Run { bank: Bank::Sgpr, first: VCC, count: row.registers(Kind::Mask) });
        operands.chain(inst.preserved.map(|first| Run { bank: Bank::Vgpr, first, count: 1 })).chain(vcc)
    }

    pub fn written_runs(&self) -> impl Iterator<Item = Run> {
        let row = self.inst.row;
        let result = Run { bank: row.result_bank(), first: self.result, count: row.registers(row.result) };
        let carry =
            row.writes_carry().then(|| Run { bank: Bank::Sgpr, first: self.carry, count: row.registers(Kind::Mask) });
        let scc = row.writes_scc().then_some(Run { bank: Bank::Scc, first: 0, count: 1 });
        [result].into_iter().chain(carry).chain(scc)
    }

    /// Every register that is read.
    pub fn read(&self) -> impl Iterator<Item = (Bank, u16)> {
        self.read_runs().flat_map(Run::registers)
    }

    /// Every register that is written.
    pub fn written(&self) -> impl Iterator<Item = (Bank, u16)> {
        self.written_runs().flat_map(Run::registers)
    }
}

impl Row {
    pub(super) fn write_source(
        &self,
        out: &mut Formatter,
        source: Source<u16>,
        kind: Kind,
        field: Field,
    ) -> fmt::Result {
        let is_pair = self.registers(kind) == 2;
        match source {
            Source::Register(Bank::Vgpr, number) if self.has(Traits::NAMES_HALVES) && kind.stored_width() == 16 => {
                write!(out, "v{number}.{}", if field == Field::Word(1) { 'h' } else { 'l' })
            }
            Source::Register(bank, first) => Run { bank, first, count: self.registers(kind) }.fmt(out),
            Source::Inline(Inline::Integer(value)) => write!(out, "{value}"),
            Source::Inline(Inline::Float(8)) if kind.width() == 64 => out.write_str("0.15915494309189532"),
            Source::Inline(Inline::Float(index)) => out.write_str(Inline::FLOATS[usize::from(index)].0),
            Source::Literal(bits) => write!(out, "{bits:#x}"),
            Source::Exec => out.write_str(if is_pair { "exec" } else { "exec_lo" }),
        }
    }
}

impl Display for Field {
    fn fmt(&self, out: &mut Formatter) -> fmt::Result {
        match self {
            Field::Dword => out.write_str("DWORD"),
            Field::Word(index) => write!(out, "WORD_{index}"),
            Field::Byte(index) => write!(out, "BYTE_{index}"),
        }
    }
}

impl Placed {
    fn write_operand(&self, out: &mut Formatter, operand: Operand<u16>, kind: Kind) -> fmt::Result {
        let neg = operand.neg && self.inst.row.form != Form::Vop3p;
        let (open, close) = match (neg, operand.abs) {
            (true, true) => ("-|", "|"),
            (false, true) => ("|", "|"),
            // A minus sign would become part of the constant.
            (true, false) if operand.source.register().is_none() => ("neg(", ")"),
            (true, false) => ("-", ""),
            _ if operand.sext => ("sext(", ")"),
            _ => return self.inst.row.write_source(out, operand.source, kind, operand.field),
        };
        out.write_str(open)?;
        self.inst.row.write_source(out, operand.source, kind, operand.field)?;
        out.write_str(close)
    }

    /// Writes ` name:[...]` with a bit for each operand and then any extra one, unless all have their default.
    fn write_switches(
        &self,
        out: &mut Formatter,
        name: &str,
        default: bool,
        extra: Option<bool>,
        switch: impl Fn(&Operand<u16>) -> bool,
    ) -> fmt::Result {
        let switches = self.inst.operands().iter().map(&switch).chain(extra);
        if switches.clone().all(|set| set == default) {
            return Ok(());
        }
        write!(out, " {name}:")?;
        switches
            .enumerate()
            .try_for_each(|(index, set)| write!(out, "{}{}", if index == 0 { '[' } else { ',' }, u8::from(set)))?;
        out.write_char(']')
    }

    fn write_modifiers(&self, out: &mut Formatter) -> fmt::Result {
        let (inst, row) = (&self.inst, self.inst.row);
        let is_high = |operand: &Operand<u16>| operand.field == Field::Word(1);
        if matches!(row.form, Form::Vop3p | Form::Mix) && !row.has(Traits::SIGNED_BY_NEG) {
            self.write_switches(out, "op_sel", false, None, is_high)?;
            self.write_switches(out, "op_sel_hi", row.form == Form::Vop3p, None, |operand| operand.select_high)?;
        }
        if row.form == Form::Vop3p {
            self.write_switches(out, "neg_lo", false, None, |operand| operand.neg)?;
            self.write_switches(out, "neg_hi", false, None, |operand| operand.neg_high)?;
        }
        if inst.immediate != 0 {
            write!(out, " bitop3:{:#x}", inst.immediate)?;
        }
        if row.has(Traits::OP_SEL) && !row.has(Traits::NAMES_HALVES) {
            self.write_switches(out, "op_sel", false, Some(inst.field == Field::Word(1)), is_high)?;
        }
        if row.has(Traits::SIGNED_A | Traits::SIGNED_B) {
            let [a, b] = [Traits::SIGNED_A, Traits::SIGNED_B].map(|signed| u8::from(row.has(signed)));
            write!(out, " neg_lo:[{a},{b},0]")?;
        }
        if let (Some(Field::Byte(byte)), Encoding::Long) = (inst.operands().first().map(|it| it.field), self.encoding) {
            write!(out, " byte_sel:{byte}")?;
        }
        if inst.clamp || row.has(Traits::SATURATES) {
            out.write_str(" clamp")?;
        }
        if let Some(scale) = inst.scale {
            out.write_str([" div:2", " mul:2", " mul:4"][scale as usize])?;
        }
        if self.encoding == Encoding::Sdwa {
            if row.form != Form::Vopc && !row.has(Traits::PICKS_BYTE) {
                let unused = if inst.preserved.is_some() { "PRESERVE" } else { "PAD" };
                write!(out, " dst_sel:{} dst_unused:UNUSED_{unused}", inst.field)?;
            }
            for (index, operand) in inst.operands().iter().take(2).enumerate() {
                write!(out, " src{index}_sel:{}", operand.field)?;
            }
        }
        Ok(())
    }
}

impl Display for Placed {
    fn fmt(&self, out: &mut Formatter) -> fmt::Result {
        let row = self.inst.row;
        out.write_str(&row.mnemonic)?;
        out.write_str(match self.encoding {
            _ if !row.form.has_short_encoding() || row.has(Traits::ONE_ENCODING) => " ",
            Encoding::Short => "_e32 ",
            Encoding::Sdwa => "_sdwa ",
            Encoding::Long => "_e64 ",
        })?;
        let mut separator = "";
        if row.names_result() {
            row.write_source(out, Source::Register(row.result_bank(), self.result), row.result, self.inst.field)?;
            separator = ", ";
        }
        if row.writes_carry() {
            out.write_str(separator)?;
            row.write_source(out, Source::Register(Bank::Sgpr, self.carry), Kind::Mask, Field::Dword)?;
        }
        for (index, (&operand, &kind)) in self.inst.operands().iter().zip(&row.operands).enumerate() {
            if let (Form::Ds, Source::Literal(offset)) = (row.form, operand.source) {
                return if offset == 0 { Ok(()) } else { write!(out, " offset:{offset}") };
            }
            if kind != Kind::Scc && row.tied != Some(index) {
                out.write_str(std::mem::replace(&mut separator, ", "))?;
                self.write_operand(out, operand, kind)?;
            }
        }
        self.write_modifiers(out)
    }
}
