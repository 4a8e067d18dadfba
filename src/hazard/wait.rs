//! The instructions that make a later one wait.

use std::fmt::{self, Display, Formatter};

use crate::asm::Instruction;

bitflags::bitflags! {
    /// The counters of `s_waitcnt_depctr`, each as its field of the immediate.
    #[derive(Debug, Clone, Copy, PartialEq, Eq, Default)]
    pub struct Counters: u16 {
        /// Vector instructions that have yet to write a VGPR.
        const VA_VDST = 0xf000;
        const VA_SDST = 0x0e00;
        const VA_SSRC = 0x0100;
        const HOLD_CNT = 0x0080;
        const VM_VSRC = 0x001c;
        const VA_VCC = 0x0002;
        const SA_SDST = 0x0001;
    }
}

impl Counters {
    /// Those that cover every write to an SGPR.
    pub const SGPRS: Self = Self::VA_SDST.union(Self::VA_VCC).union(Self::SA_SDST);
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Wait {
    /// One `s_nop`, of so many wait states.
    Nops(u8),
    /// Until these counters are zero.
    Drain(Counters),
    /// The same under gfx12's name.
    Alu(Counters),
    /// `v_nop`, where only a vector instruction will do.
    VectorNop,
    /// A move of this VGPR to itself, where the hardware would discard a `v_nop`.
    Move(u16),
}

impl Wait {
    /// The most wait states that one `s_nop` gives on every processor.
    pub const LONGEST_NOP: u8 = 8;

    /// The wait that an instruction is. A counter that may stay above zero is left out.
    pub fn of(instruction: &Instruction) -> Option<Self> {
        let opaque = instruction.as_opaque()?;
        match &*opaque.mnemonic {
            "s_nop" => Some(Wait::Nops(opaque.nops() as u8)),
            "v_nop" => Some(Wait::VectorNop),
            "s_waitcnt_depctr" | "s_wait_alu" => {
                let (immediate, text) = (opaque.number(0), opaque.text.to_ascii_uppercase().replace(' ', ""));
                let is_drained = |(name, counter): &(&str, Counters)| match immediate {
                    Some(immediate) => immediate as u16 & counter.bits() == 0,
                    None => text.contains(&format!("DEPCTR_{name}(0)")),
                };
                let counters = Counters::all().iter_names().filter(is_drained).map(|(_, it)| it).collect();
                Some(if &*opaque.mnemonic == "s_wait_alu" { Wait::Alu(counters) } else { Wait::Drain(counters) })
            }
            _ => None,
        }
    }
}

impl Display for Wait {
    fn fmt(&self, out: &mut Formatter) -> fmt::Result {
        match self {
            Wait::Nops(states) => write!(out, "s_nop {}", states - 1),
            // Every release of the assembler reads the number.
            Wait::Drain(counters) => write!(out, "s_waitcnt_depctr {:#x}", !counters.bits()),
            Wait::Alu(counters) => write!(out, "s_wait_alu {:#x}", !counters.bits()),
            Wait::VectorNop => out.write_str("v_nop"),
            Wait::Move(register) => write!(out, "v_mov_b32_e32 v{register}, v{register}"),
        }
    }
}
