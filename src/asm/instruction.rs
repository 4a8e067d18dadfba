//! One instruction of a listing.

use std::fmt::{self, Display, Formatter};

use smallvec::SmallVec;

use super::Footprint;
use super::words::{OperandWords, integer, register, unwrapped};
use crate::analysis::Facts;
use crate::ir::FloatMode;
use crate::ir::bits::mask;
use crate::ir::float::Flushing;
use crate::target::{Bank, Dual, Field, Placed, Rate, Run};

#[derive(Debug, Clone)]
pub struct Instruction {
    pub operation: Operation,
    pub footprint: Footprint,
}

#[derive(Debug, Clone)]
pub enum Operation {
    Placed(Placed),
    /// Two that are issued together. Both read before either writes.
    Dual(Box<[Placed; 2]>),
    Opaque(Opaque),
}

/// An instruction whose meaning is not known, or that has operands or modifiers which its row cannot take.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Opaque {
    /// In lower case, without `_e32` and its kin.
    pub mnemonic: Box<str>,
    /// The whole instruction, as it was written.
    pub text: Box<str>,
    /// Its encoded size, if it is written as LLVM prints it. Lists of addresses are not counted.
    pub bytes: u32,
    /// How long it takes, if it runs on an ALU.
    pub rate: Option<Rate>,
    /// It is a load that extends so many bits to a word: by sign if the number is negative.
    pub extends: Option<i8>,
}

/// Some registers, and the half of one if only that is meant.
type NamedRegisters = (Run, Option<Field>);

impl Opaque {
    /// Its operands and modifiers, as they were written.
    pub fn words(&self) -> impl Iterator<Item = &str> {
        OperandWords::new(&self.text).skip(1)
    }

    /// For each of its words, the registers that it names.
    pub fn registers(&self) -> SmallVec<[Option<NamedRegisters>; 8]> {
        OperandWords::new(&self.text.to_ascii_lowercase()).skip(1).map(|word| register(unwrapped(word).inner)).collect()
    }

    /// The value of an operand that is a plain number.
    pub fn number(&self, operand: usize) -> Option<i64> {
        integer(self.words().nth(operand)?)
    }

    /// The VGPRs that a `v_swap` exchanges, each with its half if only halves are exchanged.
    pub fn swapped(&self) -> Option<[(u16, Field); 2]> {
        let usual = match &*self.mnemonic {
            "v_swap_b32" => Field::Dword,
            "v_swap_b16" => Field::Word(0),
            _ => return None,
        };
        let place = |word: &str| {
            let (run, half) = register(&word.to_ascii_lowercase())?;
            let fits = run.bank == Bank::Vgpr && run.count == 1 && run.is_alu_operand();
            (fits && (half.is_none() || usual != Field::Dword)).then_some((run.first, half.unwrap_or(usual)))
        };
        let places: Vec<_> = self.words().map(place).collect::<Option<_>>()?;
        places.try_into().ok()
    }

    /// The float mode after an instruction that sets only the denormal mode.
    pub fn mode_after(&self, mode: FloatMode) -> Option<FloatMode> {
        // The low bit of each pair keeps the denormals of operands, and the high bit those of results.
        const F32: i64 = 0b0011;
        const F16_F64: i64 = 0b1100;
        let (changed, bits) = match &*self.mnemonic {
            "s_denorm_mode" => (F32 | F16_F64, self.number(0)?),
            "s_setreg_imm32_b32" => match mode_field(&self.words().next()?.to_ascii_lowercase())? {
                (4, 2) => (F32, self.number(1)?),
                (4, 4) => (F32 | F16_F64, self.number(1)?),
                (6, 2) => (F16_F64, self.number(1)? << 2),
                _ => return None,
            },
            _ => return None,
        };
        let set = |mode: FloatMode, pair: i64, width: u8| {
            let settings = [Flushing::Always, Flushing::Results, Flushing::Inputs, Flushing::Never];
            let setting = settings[((bits & pair) >> pair.trailing_zeros()) as usize];
            if changed & pair == 0 { mode } else { mode.with_flushing(width, setting) }
        };
        Some(set(set(mode, F32, 32), F16_F64, 64))
    }

    /// The wait states of an `s_nop`.
    pub fn nops(&self) -> u32 {
        match &*self.mnemonic {
            "s_nop" => self.number(0).map_or(1, |count| (count & 0xf) as u32 + 1),
            _ => 0,
        }
    }
}

/// The offset and size in an operand such as `hwreg(hw_reg_mode, 4, 2)`.
fn mode_field(word: &str) -> Option<(i64, i64)> {
    let mut members = OperandWords::new(word.strip_prefix("hwreg(")?.strip_suffix(')')?);
    members.next().filter(|name| matches!(*name, "hw_reg_mode" | "hw_reg_wave_mode" | "1"))?;
    Some((integer(members.next()?)?, integer(members.next()?)?))
}

impl From<Placed> for Instruction {
    fn from(placed: Placed) -> Self {
        Self { footprint: Footprint::of(&placed), operation: Operation::Placed(placed) }
    }
}

impl Instruction {
    pub fn dual(halves: [Placed; 2]) -> Self {
        let mut footprint = Footprint::of(&halves[0]);
        footprint.add(&halves[1]);
        Self { footprint, operation: Operation::Dual(Box::new(halves)) }
    }

    /// The instruction, both halves of a dual issue, or nothing if it is opaque.
    pub fn parts(&self) -> &[Placed] {
        match &self.operation {
            Operation::Placed(placed) => std::slice::from_ref(placed),
            Operation::Dual(halves) => &halves[..],
            Operation::Opaque(_) => &[],
        }
    }

    pub fn as_opaque(&self) -> Option<&Opaque> {
        if let Operation::Opaque(opaque) = &self.operation { Some(opaque) } else { None }
    }

    /// What is known of the word that a narrow load gives.
    pub fn loaded_facts(&self) -> Option<Facts> {
        let bits = self.as_opaque()?.extends.filter(|_| self.footprint.written().count() == 1)?;
        let facts = match u8::try_from(bits) {
            Ok(bits) => Facts::at_most(32, mask(bits)),
            Err(_) => Facts::unknown(32).with_sign_bits(33 + i32::from(bits)),
        };
        Some(facts.tightened())
    }

    /// Without `_e32` and its kin. A dual issue has that of its first half.
    pub fn mnemonic(&self) -> &str {
        match &self.operation {
            Operation::Opaque(opaque) => &opaque.mnemonic,
            _ => &self.parts()[0].inst.row.mnemonic,
        }
    }
}

impl Display for Instruction {
    fn fmt(&self, out: &mut Formatter) -> fmt::Result {
        match &self.operation {
            Operation::Placed(placed) => placed.fmt(out),
            Operation::Dual(halves) => Dual([&halves[0], &halves[1]]).fmt(out),
            Operation::Opaque(opaque) => out.write_str(&opaque.text),
        }
    }
}
