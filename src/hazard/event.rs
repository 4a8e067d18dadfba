//! What hazards see of one instruction.

use std::hash::BuildHasher;

use rustc_hash::FxBuildHasher;
use smallvec::SmallVec;

use super::kinds::{is_accumulating, mfma_timing};
use super::placement::Flaw;
use super::{Counters, Kinds, Wait};
use crate::asm::{Footprint, Instruction, Opaque};
use crate::target::{
    Bank, EXEC, Encoding, FIRST_AGPR, Features, Field, Form, Kind, M0, Placed, Processor, Run, Source, Traits, VCC,
};

/// Neighbouring halves of registers, in one numbering of all banks.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) struct Span {
    start: u16,
    end: u16,
}

impl Span {
    /// Where the VGPRs start. The SGPRs and their kin come before.
    const FIRST_VGPR: u16 = 256;
    pub const SGPRS: Self = Self::registers(0, Self::FIRST_VGPR);
    pub const BELOW_VCC: Self = Self::registers(0, VCC);
    pub const VCC: Self = Self::registers(VCC, 2);
    pub const M0: Self = Self::registers(M0, 1);
    pub const EXEC: Self = Self::registers(EXEC, 2);
    pub const VGPRS: Self = Self::registers(Self::FIRST_VGPR, FIRST_AGPR);
    pub const AGPRS: Self = Self::registers(Self::FIRST_VGPR + FIRST_AGPR, 256);
    /// VGPRs and AGPRs.
    pub const VECTORS: Self = Self { start: Self::VGPRS.start, end: Self::AGPRS.end };
    pub const ALL: Self = Self { start: 0, end: Self::AGPRS.end };

    const fn registers(first: u16, count: u16) -> Self {
        Self { start: 2 * first, end: 2 * (first + count) }
    }

    /// No hazard concerns SCC.
    pub fn of(Run { bank, first, count }: Run) -> Option<Self> {
        match bank {
            Bank::Vgpr if count > 0 => Some(Self::registers(Self::FIRST_VGPR + first, count)),
            Bank::Sgpr if count > 0 => Some(Self::registers(first, count)),
            _ => None,
        }
    }

    fn half(self, field: Field) -> Self {
        let start = self.start + u16::from(field == Field::Word(1));
        Self { start, end: start + 1 }
    }

    #[inline]
    pub fn overlaps(self, other: Self) -> bool {
        self.start < other.end && other.start < self.end
    }

    pub fn halves(self) -> std::ops::Range<u16> {
        self.start..self.end
    }

    /// Each whole register that it touches.
    pub fn each_register(self) -> impl Iterator<Item = Self> {
        (self.start / 2..self.end.div_ceil(2)).map(|number| Self::registers(number, 1))
    }

    pub fn first_vgpr(self) -> Option<u16> {
        (self.start / 2).checked_sub(Self::FIRST_VGPR)
    }
}

bitflags::bitflags! {
    /// How an instruction uses a register.
    #[derive(Debug, Clone, Copy, PartialEq, Eq)]
    pub(super) struct Ports: u8 {
        const RESULT = 1;
        const SOURCE = 1 << 1;
        const ANY = Self::RESULT.bits() | Self::SOURCE.bits();
        /// Of the sources of a dot product or a matrix instruction, the accumulator, and the others.
        const ADDEND = 1 << 2;
        const FACTOR = 1 << 3;
        /// The source that picks a lane.
        const LANE = 1 << 4;
        /// More than eight bytes that are stored.
        const WIDE_DATA = 1 << 5;
        /// The encoding has no field for it.
        const IMPLIED = 1 << 6;
        /// A source that a vector instruction takes one bit of for each lane.
        const MASK = 1 << 7;
    }
}

#[derive(Debug, Clone, Default)]
pub struct Event {
    pub(super) kinds: Kinds,
    /// The wait states that it provides.
    pub(super) states: u8,
    /// How many passes an MFMA takes.
    pub(super) passes: u8,
    /// What some rules compare between two events: an opcode, or the hardware register that is named.
    pub(super) subject: u32,
    pub(super) operands: SmallVec<[(Ports, Span); 6]>,
    pub(super) flaw: Option<Flaw>,
    /// The counters that it waits to reach zero.
    pub(super) drained: Counters,
}

fn subject(name: &str) -> u32 {
    FxBuildHasher.hash_one(name) as u32
}

impl From<Wait> for Event {
    fn from(wait: Wait) -> Self {
        let plain = Self::of_kinds;
        match wait {
            Wait::Nops(states) => Self { states, ..Self::default() },
            Wait::Drain(drained) | Wait::Alu(drained) => {
                let mut kinds = Kinds::empty();
                kinds.set(Kinds::VECTOR_WAIT, drained.contains(Counters::VA_VDST));
                kinds.set(Kinds::SCALAR_WAIT, drained.contains(Counters::SA_SDST));
                Self { drained, ..plain(kinds) }
            }
            Wait::VectorNop => plain(Kinds::VECTOR),
            Wait::Move(first) => {
                let mut event = plain(Kinds::WORKING_VECTOR);
                event.add(Ports::ANY, Run { bank: Bank::Vgpr, first, count: 1 }, None);
                event
            }
        }
    }
}

impl Event {
    fn of_kinds(kinds: Kinds) -> Self {
        Self { kinds, states: 1, ..Self::default() }
    }

    /// The end of code that returns, or runs on into other code.
    pub fn leaving() -> Self {
        Self::of_kinds(Kinds::SCALAR | Kinds::LEAVES)
    }

    pub fn of(instruction: &Instruction, processor: &Processor) -> Self {
        match (Wait::of(instruction), instruction.as_opaque()) {
            (Some(wait), _) => wait.into(),
            (None, Some(opaque)) => Self::of_opaque(opaque, &instruction.footprint, processor),
            (None, None) => Self::issued(instruction.parts(), processor),
        }
    }

    /// One instruction, or the halves of a dual issue.
    pub fn issued(parts: &[Placed], processor: &Processor) -> Self {
        let mut event = Self::of_kinds(parts.iter().map(|placed| Kinds::of(&placed.inst)).collect());
        for placed in parts {
            event.add_placed(placed, processor);
            event.flaw = event.flaw.or(Flaw::of(placed));
        }
        if event.kinds.contains(Kinds::DOT) {
            event.subject = subject(&parts[0].inst.row.mnemonic);
        }
        if processor.has(Features::WAVE64_HAZARDS) {
            event.note_scalar_sources();
            if event.kinds.contains(Kinds::VECTOR) && parts.iter().any(|placed| placed.inst.has_literal_word()) {
                event.kinds |= Kinds::READS_SCALAR;
            }
        }
        event
    }

    #[inline]
    pub(super) fn spans(&self, ports: Ports) -> impl Iterator<Item = Span> {
        self.operands.iter().filter(move |(its, _)| its.intersects(ports)).map(|&(_, span)| span)
    }

    fn add(&mut self, ports: Ports, run: Run, half: Option<Field>) {
        self.operands.extend(Span::of(run).map(|span| (ports, half.map_or(span, |field| span.half(field)))));
    }

    fn note_scalar_sources(&mut self) {
        let is_sgpr = |span: Span| span.overlaps(Span::SGPRS) && !span.overlaps(Span::EXEC);
        if self.kinds.contains(Kinds::VECTOR) && self.spans(Ports::SOURCE).any(is_sgpr) {
            self.kinds |= Kinds::READS_SCALAR;
        }
    }

    fn add_placed(&mut self, placed: &Placed, processor: &Processor) {
        let (inst, row) = (&placed.inst, placed.inst.row);
        let is_half =
            |kind: Kind, bank| row.has(Traits::NAMES_HALVES) && kind.stored_width() == 16 && bank == Bank::Vgpr;
        // The short encodings have no field for a lane mask.
        let is_short = placed.encoding == Encoding::Short && !row.form.is_scalar();
        let implied = |is_mask: bool| if is_mask && is_short { Ports::IMPLIED } else { Ports::empty() };
        for (index, (operand, &kind)) in inst.operands().iter().zip(&row.operands).enumerate() {
            let (bank, first) = match operand.source {
                Source::Register(bank, first) => (bank, first),
                Source::Exec => (Bank::Sgpr, EXEC),
                _ => continue,
            };
            let field = if row.tied == Some(index) { inst.field } else { operand.field };
            let role = if index == 2 { Ports::ADDEND } else { Ports::FACTOR };
            let mut ports = Ports::SOURCE | role | implied(kind == Kind::Mask);
            ports.set(Ports::MASK, kind == Kind::Mask);
            self.add(ports, Run { bank, first, count: row.registers(kind) }, is_half(kind, bank).then_some(field));
        }
        // Where halves have names, the one that is kept is not read.
        let writes_half = processor.has(Features::TRUE16) && row.result.width() == 16 && row.form != Form::Vop3p;
        let is_mixed_half = row.form == Form::Mix && row.result.width() == 16;
        if let Some(first) = inst.preserved.or(is_mixed_half.then_some(placed.result)).filter(|_| !writes_half) {
            // Only for these does LLVM count what is kept among the operands.
            let is_operand = is_mixed_half || row.mnemonic.starts_with("v_cvt_");
            let ports = if is_operand { Ports::SOURCE | Ports::ADDEND } else { Ports::SOURCE };
            self.add(ports, Run { bank: Bank::Vgpr, first, count: 1 }, None);
        }
        if row.has(Traits::READS_VCC) {
            let vcc = Run { bank: Bank::Sgpr, first: VCC, count: row.registers(Kind::Mask) };
            self.add(Ports::SOURCE | Ports::IMPLIED | Ports::MASK, vcc, None);
        }
        for run in placed.written_runs() {
            let is_mask = run.bank == Bank::Sgpr && !row.has(Traits::FIRST_LANE | Traits::SCALAR_OPERANDS);
            self.add(
                Ports::RESULT | implied(is_mask),
                run,
                (writes_half && run.bank == Bank::Vgpr).then_some(inst.field),
            );
        }
    }

    fn of_opaque(opaque: &Opaque, footprint: &Footprint, processor: &Processor) -> Self {
        let text = opaque.text.to_ascii_lowercase();
        let mut event = Self::of_kinds(Kinds::of_opaque(opaque, &text, footprint));
        event.subject = subject(&opaque.mnemonic);
        if event.kinds.contains(Kinds::MFMA) {
            let (unit, passes) = mfma_timing(&opaque.mnemonic, &text, processor);
            (event.kinds, event.passes) = (event.kinds | unit, passes);
        }
        if event.kinds.intersects(Kinds::SETREG | Kinds::GETREG) {
            event.subject = hardware_register(opaque, &text);
        }
        if event.kinds.contains(Kinds::VECTOR) && !text.contains("::") {
            event.add_vector_operands(opaque, &text, footprint);
            event.note_scalar_sources();
            return event;
        }
        let stores =
            event.kinds.contains(Kinds::VECTOR_MEMORY | Kinds::STORE) && !opaque.mnemonic.starts_with("image_");
        let named = if event.kinds.contains(Kinds::SCALAR) { Some(opaque.registers()) } else { None };
        let is_hidden = |run| named.as_ref().is_some_and(|named| !named.contains(&Some((run, None))));
        let implied = |run| if is_hidden(run) { Ports::IMPLIED } else { Ports::empty() };
        for &run in &footprint.reads {
            // No address of these has more than two VGPRs.
            let is_wide_data = stores && run.bank == Bank::Vgpr && run.count > 2;
            event.add(
                if is_wide_data { Ports::SOURCE | Ports::WIDE_DATA } else { Ports::SOURCE | implied(run) },
                run,
                None,
            );
        }
        footprint.writes.iter().for_each(|&run| event.add(Ports::RESULT | implied(run), run, None));
        event
    }

    /// The text says more than the footprint: which source is which, which half is meant, and that a destination is not
    /// read where the footprint, to be safe, says that it may be.
    fn add_vector_operands(&mut self, opaque: &Opaque, text: &str, footprint: &Footprint) {
        let mut named = opaque.registers().into_iter().peekable();
        let keeps_old = self.kinds.intersects(Kinds::DPP) || text.contains("unused_preserve");
        let results = match is_accumulating(&opaque.mnemonic) || keeps_old {
            true => Ports::ANY | Ports::ADDEND,
            false => Ports::RESULT,
        };
        for &run in &footprint.writes {
            match named.next_if(|operand| operand.is_some_and(|(named, _)| named == run)).flatten() {
                Some((_, half)) => self.add(if run.bank == Bank::Vgpr { results } else { Ports::RESULT }, run, half),
                None => self.add(Ports::RESULT | Ports::IMPLIED, run, None),
            }
        }
        let has_addend = !results.contains(Ports::ADDEND) || self.kinds.contains(Kinds::DPP);
        let picks_lane = self.kinds.intersects(Kinds::LANE_READ | Kinds::LANE_WRITE);
        let takes_mask = opaque.mnemonic.starts_with("v_cndmask_") || opaque.mnemonic.contains("_co_ci_");
        for (index, operand) in named.enumerate() {
            let role = match index {
                1 if picks_lane => Ports::LANE,
                2 if takes_mask => Ports::MASK,
                2 if has_addend => Ports::ADDEND,
                _ => Ports::FACTOR,
            };
            operand.into_iter().for_each(|(run, half)| self.add(Ports::SOURCE | role, run, half));
        }
        if self.kinds.contains(Kinds::DIV_FMAS) {
            self.operands.push((Ports::SOURCE | Ports::IMPLIED | Ports::MASK, Span::VCC));
        }
    }
}

/// The number of the register that `s_setreg` or `s_getreg` names, or else a hash of its name.
fn hardware_register(opaque: &Opaque, text: &str) -> u32 {
    const NAMES: [&str; 7] = ["mode", "status", "trapsts", "hw_id", "gpr_alloc", "lds_alloc", "ib_sts"];
    const NUMBER_BITS: i64 = 0x3f;
    let Some((_, arguments)) = text.split_once("hwreg(") else {
        let place = usize::from(opaque.mnemonic.starts_with("s_getreg"));
        return (opaque.number(place).unwrap_or(0) & NUMBER_BITS) as u32;
    };
    let name = arguments.split([',', ')']).next().unwrap_or_default().trim().trim_start_matches("hw_reg_");
    let listed = (1..).zip(NAMES).find(|&(_, known)| known == name).map(|(number, _)| number);
    listed.or(name.parse().ok()).unwrap_or_else(|| subject(name))
}
