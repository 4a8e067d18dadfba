//! Finished code: what it costs, and its text.

use std::fmt::{self, Display, Formatter};

use super::hazards::insert_waits;
use crate::ir::Convention;
use crate::target::{Bank, Placed, Processor, Source};

#[derive(Debug, Clone)]
pub struct Code {
    pub instructions: Vec<Placed>,
    /// One for each instruction.
    pub issues: Vec<Issue>,
    pub convention: Convention,
}

/// When an instruction may start. This never changes what the code computes.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Issue {
    InTurn,
    /// After this many wait states.
    AfterNops(u8),
    /// Once every earlier vector instruction has written its result.
    AfterVectorResults,
}

/// Copies, which are plain moves within a bank, are counted apart: code around this may make them vanish.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Default, serde::Serialize, serde::Deserialize)]
pub struct Cost {
    pub cycles: u64,
    pub instructions: u64,
    pub bytes: u64,
    pub copies: u64,
    /// One more than the highest VGPR that is named.
    pub vgprs: u16,
}

impl Code {
    pub(super) fn new(instructions: Vec<Placed>, processor: &Processor, convention: Convention) -> Self {
        let mut issues = vec![Issue::InTurn; instructions.len()];
        insert_waits(&instructions, &mut issues, processor);
        Self { instructions, issues, convention }
    }

    pub fn cost(&self) -> Cost {
        let mut cost = Cost::default();
        for placed in &self.instructions {
            let (inst, row) = (&placed.inst, placed.inst.row);
            if inst.is_copy() {
                cost.copies += 1;
            } else {
                cost.cycles += u64::from(row.cycles);
                cost.instructions += 1;
                cost.bytes += u64::from(inst.bytes(placed.encoding));
            }
            let result = (Source::Register(row.result_bank(), placed.result), &row.result);
            for (source, kind) in
                inst.operands().iter().map(|operand| operand.source).zip(&row.operands).chain([result])
            {
                if let Source::Register(Bank::Vgpr, first) = source {
                    cost.vgprs = cost.vgprs.max(first + row.registers(*kind));
                }
            }
        }
        cost
    }
}

/// One indented line for each instruction.
impl Display for Code {
    fn fmt(&self, out: &mut Formatter) -> fmt::Result {
        let is_callable = self.convention == Convention::Callable;
        if is_callable {
            // The caller need not have waited for the loads of the arguments.
            out.write_str("\ts_waitcnt vmcnt(0) expcnt(0) lgkmcnt(0)\n")?;
        }
        for (placed, issue) in self.instructions.iter().zip(&self.issues) {
            match issue {
                Issue::InTurn => {}
                Issue::AfterNops(count) => writeln!(out, "\ts_nop {}", count - 1)?,
                Issue::AfterVectorResults => out.write_str("\ts_waitcnt_depctr 0xfff\n")?,
            }
            writeln!(out, "\t{placed}")?;
        }
        if is_callable { out.write_str("\ts_setpc_b64 s[30:31]\n") } else { Ok(()) }
    }
}

impl Display for Cost {
    fn fmt(&self, out: &mut Formatter) -> fmt::Result {
        let Self { cycles, instructions, bytes, copies, vgprs } = self;
        write!(out, "cycles {cycles}, instructions {instructions}, bytes {bytes}, copies {copies}, VGPRs {vgprs}")
    }
}
