//! One instruction of a listing.

use std::fmt::{self, Display, Formatter};

use super::Footprint;
use super::words::{Words, integer};
use crate::target::{Dual, Placed, Rate};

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
    /// How long it takes, if it runs on an ALU.
    pub rate: Option<Rate>,
    /// It is a load that extends so many bits to a word: by sign if the number is negative.
    pub extends: Option<i8>,
}

impl Opaque {
    /// Its operands and modifiers, as they were written.
    pub fn words(&self) -> impl Iterator<Item = &str> {
        Words::new(&self.text).skip(1)
    }

    /// The value of an operand that is a plain number.
    pub fn number(&self, operand: usize) -> Option<i64> {
        integer(self.words().nth(operand)?)
    }

    /// The wait states of an `s_nop`.
    pub fn nops(&self) -> u32 {
        match &*self.mnemonic {
            "s_nop" => self.number(0).map_or(1, |count| (count & 0xf) as u32 + 1),
            _ => 0,
        }
    }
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
