//! The numbers of registers, and sets of them.

use std::fmt::{self, Display, Formatter};
use std::ops::{BitAnd, BitOr, BitOrAssign, Sub};

use super::Bank;

// The scalar registers that have names. Their numbers are gfx10's, whatever the processor.
pub const VCC: u16 = 106;
pub const TTMP: u16 = 108;
pub const M0: u16 = 124;
/// Reads as zero, and discards what is written.
pub const NULL: u16 = 125;
pub const EXEC: u16 = 126;
const FLAT_SCRATCH: u16 = 128;
const XNACK_MASK: u16 = 130;
const SGPRS: u16 = 132;

/// The accumulation registers of matrix instructions are numbered on from the VGPRs.
pub const FIRST_AGPR: u16 = 256;
const VGPRS: u16 = 512;

/// Each name, with its first register and how many it has.
pub const NAMED_SGPRS: [(&str, u16, u16); 13] = [
    ("vcc", VCC, 2),
    ("vcc_lo", VCC, 1),
    ("vcc_hi", VCC + 1, 1),
    ("m0", M0, 1),
    ("exec", EXEC, 2),
    ("exec_lo", EXEC, 1),
    ("exec_hi", EXEC + 1, 1),
    ("flat_scratch", FLAT_SCRATCH, 2),
    ("flat_scratch_lo", FLAT_SCRATCH, 1),
    ("flat_scratch_hi", FLAT_SCRATCH + 1, 1),
    ("xnack_mask", XNACK_MASK, 2),
    ("xnack_mask_lo", XNACK_MASK, 1),
    ("xnack_mask_hi", XNACK_MASK + 1, 1),
];

/// One 32-bit register, or SCC, which is number 0 of its bank.
pub type Register = (Bank, u16);

/// How many registers there can be.
pub const REGISTERS: usize = (VGPRS + SGPRS + 1) as usize;

/// A register's place among all [`REGISTERS`].
#[inline]
pub fn index_of((bank, number): Register) -> usize {
    usize::from(match bank {
        Bank::Vgpr => number,
        Bank::Sgpr => VGPRS + number,
        Bank::Scc => VGPRS + SGPRS,
    })
}

/// The inverse of [`index_of`].
pub fn register_at(index: usize) -> Register {
    match index as u16 {
        number if number < VGPRS => (Bank::Vgpr, number),
        number if number < VGPRS + SGPRS => (Bank::Sgpr, number - VGPRS),
        _ => (Bank::Scc, 0),
    }
}

/// The neighbouring registers of one operand.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub struct Run {
    pub bank: Bank,
    pub first: u16,
    pub count: u16,
}

impl Run {
    pub fn registers(self) -> impl Iterator<Item = Register> {
        let Self { bank, first, count } = self;
        (first..first + count).map(move |number| (bank, if bank == Bank::Scc { 0 } else { number }))
    }

    /// Whether a row's operand can be these registers. The AGPRs cannot.
    pub fn is_alu_operand(self) -> bool {
        self.bank != Bank::Vgpr || self.first < FIRST_AGPR
    }

    /// Only the trap handler may write these. From gfx12 on, a kernel reads the ids of its work-group from them.
    pub fn is_trap_handlers(self) -> bool {
        self.bank == Bank::Sgpr && (TTMP..M0).contains(&self.first)
    }
}

impl From<Register> for Run {
    fn from((bank, first): Register) -> Self {
        Self { bank, first, count: 1 }
    }
}

impl Display for Run {
    fn fmt(&self, out: &mut Formatter) -> fmt::Result {
        let Self { bank, first, count } = *self;
        let (prefix, first) = match bank {
            Bank::Scc => return out.write_str("scc"),
            Bank::Vgpr if first < FIRST_AGPR => ("v", first),
            Bank::Vgpr => ("a", first - FIRST_AGPR),
            Bank::Sgpr if first < VCC => ("s", first),
            Bank::Sgpr if (TTMP..M0).contains(&first) => ("ttmp", first - TTMP),
            Bank::Sgpr => {
                let named = NAMED_SGPRS.iter().find(|&&(_, start, length)| (start, length) == (first, count));
                return out.write_str(named.map_or("null", |(name, ..)| name));
            }
        };
        out.write_str(prefix)?;
        if count == 1 {
            out.write_str(itoa::Buffer::new().format(first))
        } else {
            write!(out, "[{first}:{}]", first + count - 1)
        }
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Default)]
pub struct RegisterSet([u64; REGISTERS.div_ceil(64)]);

impl RegisterSet {
    pub fn of_bank(bank: Bank) -> Self {
        (0..REGISTERS).map(register_at).filter(|register| register.0 == bank).collect()
    }

    #[inline]
    pub fn contains(&self, register: Register) -> bool {
        let index = index_of(register);
        self.0[index / 64] >> (index % 64) & 1 == 1
    }

    #[inline]
    pub fn insert(&mut self, register: Register) {
        let index = index_of(register);
        self.0[index / 64] |= 1 << (index % 64);
    }

    #[inline]
    pub fn remove(&mut self, register: Register) {
        let index = index_of(register);
        self.0[index / 64] &= !(1 << (index % 64));
    }

    /// The members: VGPRs, then SGPRs, then SCC, each lowest first.
    pub fn iter(&self) -> impl Iterator<Item = Register> + use<> {
        self.0.into_iter().enumerate().flat_map(|(word, mut bits)| {
            std::iter::from_fn(move || {
                let lowest = (bits != 0).then(|| bits.trailing_zeros() as usize)?;
                bits &= bits - 1;
                Some(register_at(64 * word + lowest))
            })
        })
    }

    fn combined(self, other: Self, combine: impl Fn(u64, u64) -> u64) -> Self {
        Self(std::array::from_fn(|word| combine(self.0[word], other.0[word])))
    }
}

impl Extend<Register> for RegisterSet {
    fn extend<I: IntoIterator<Item = Register>>(&mut self, registers: I) {
        registers.into_iter().for_each(|register| self.insert(register));
    }
}

impl FromIterator<Register> for RegisterSet {
    fn from_iter<I: IntoIterator<Item = Register>>(registers: I) -> Self {
        let mut set = Self::default();
        set.extend(registers);
        set
    }
}

impl BitOr for RegisterSet {
    type Output = Self;

    fn bitor(self, other: Self) -> Self {
        self.combined(other, |ours, theirs| ours | theirs)
    }
}

impl BitOrAssign for RegisterSet {
    fn bitor_assign(&mut self, other: Self) {
        *self = *self | other;
    }
}

impl BitAnd for RegisterSet {
    type Output = Self;

    fn bitand(self, other: Self) -> Self {
        self.combined(other, |ours, theirs| ours & theirs)
    }
}

impl Sub for RegisterSet {
    type Output = Self;

    fn sub(self, other: Self) -> Self {
        self.combined(other, |ours, theirs| ours & !theirs)
    }
}
