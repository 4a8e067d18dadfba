//! Registers by halves, since 16-bit code keeps two values in one.

use crate::asm::Instruction;
use crate::target::{Bank, Field, Form, Kind, NULL, Operand, Placed, Register, RegisterSet, Run, Source};

bitflags::bitflags! {
    /// Only a VGPR is ever used by one half.
    #[derive(Debug, Clone, Copy, PartialEq, Eq, Default)]
    pub struct Halves: u8 {
        const LOW = 1;
        const HIGH = 2;
    }
}

impl Halves {
    fn holding(field: Field) -> Self {
        match field {
            Field::Dword => Self::all(),
            _ if field.offset() < 16 => Self::LOW,
            _ => Self::HIGH,
        }
    }

    /// Those that an instruction replaces, where it writes one VGPR. Under a write of a byte, both live on.
    pub fn replaced_by(placed: &Placed) -> Self {
        match placed.inst.field {
            _ if placed.keeps_high_half() => Self::LOW,
            _ if placed.inst.preserved.is_none() => Self::all(),
            Field::Byte(_) => Self::empty(),
            field => Self::holding(field),
        }
    }

    fn read_by(placed: &Placed, operand: &Operand<u16>, kind: Kind) -> Self {
        let row = placed.inst.row;
        let is_half = kind.stored_width() == 16 || (kind == Kind::Mix && operand.select_high);
        let first = if is_half && operand.field == Field::Dword { Self::LOW } else { Self::holding(operand.field) };
        match row.form {
            _ if row.registers(kind) > 1 || !operand.source.is_vgpr() => Self::all(),
            Form::Vop3p => first | if operand.select_high { Self::HIGH } else { Self::LOW },
            _ => first,
        }
    }
}

/// What an instruction only leaves in place does not count.
pub fn for_each_read(instruction: &Instruction, mut visit: impl FnMut(Register, Halves)) {
    if instruction.parts().is_empty() {
        return instruction.footprint.read().for_each(|register| visit(register, Halves::all()));
    }
    for placed in instruction.parts() {
        for (operand, &kind) in placed.inst.operands().iter().zip(&placed.inst.row.operands) {
            if let Source::Register(Bank::Vgpr, first) = operand.source {
                let run = Run { bank: Bank::Vgpr, first, count: placed.inst.row.registers(kind) };
                run.registers().for_each(|register| visit(register, Halves::read_by(placed, operand, kind)));
            }
        }
    }
    let scalars = instruction.footprint.read().filter(|register| register.0 != Bank::Vgpr);
    scalars.for_each(|register| visit(register, Halves::all()));
}

pub fn for_each_write(instruction: &Instruction, mut visit: impl FnMut(Register, Halves)) {
    if instruction.parts().is_empty() {
        return instruction.footprint.written().for_each(|register| visit(register, Halves::all()));
    }
    for placed in instruction.parts() {
        for run in placed.written_runs().filter(|run| (run.bank, run.first) != (Bank::Sgpr, NULL)) {
            let halves = if run.bank == Bank::Vgpr { Halves::replaced_by(placed) } else { Halves::all() };
            run.registers().for_each(|register| visit(register, halves));
        }
    }
}

/// A set of halves of registers.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Default)]
pub struct Live {
    pub low: RegisterSet,
    pub high: RegisterSet,
}

impl From<RegisterSet> for Live {
    fn from(whole: RegisterSet) -> Self {
        Self { low: whole, high: whole }
    }
}

impl Live {
    #[inline]
    pub fn get(&self, register: Register) -> Halves {
        Halves::from_bits_retain(u8::from(self.low.contains(register)) | u8::from(self.high.contains(register)) << 1)
    }

    #[inline]
    pub fn insert(&mut self, register: Register, halves: Halves) {
        if halves.contains(Halves::LOW) {
            self.low.insert(register);
        }
        if halves.contains(Halves::HIGH) {
            self.high.insert(register);
        }
    }

    #[inline]
    pub fn remove(&mut self, register: Register, halves: Halves) {
        if halves.contains(Halves::LOW) {
            self.low.remove(register);
        }
        if halves.contains(Halves::HIGH) {
            self.high.remove(register);
        }
    }

    /// The registers of which any half is in the set.
    pub fn registers(&self) -> RegisterSet {
        self.low | self.high
    }

    pub fn union(self, other: Self) -> Self {
        Self { low: self.low | other.low, high: self.high | other.high }
    }

    pub fn without(self, other: Self) -> Self {
        Self { low: self.low - other.low, high: self.high - other.high }
    }

    /// Turns what is live after an instruction into what is live before it.
    pub fn step_back(&mut self, instruction: &Instruction) {
        for_each_write(instruction, |register, halves| self.remove(register, halves));
        for_each_read(instruction, |register, halves| self.insert(register, halves));
    }
}
