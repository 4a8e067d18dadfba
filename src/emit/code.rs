//! Finished code: what it costs, and its text.

use std::fmt::{self, Display, Formatter};

use super::Protocol;
use super::twin::join_packed;
use super::waits::{first_hazard, insert_waits};
use crate::cost::Charge;
use crate::hazard::{Counters, Wait};
use crate::ir::Convention;
use crate::target::{Bank, Dual, Features, Placed, Processor, Source};

#[derive(Debug, Clone)]
pub struct Code {
    pub instructions: Vec<Placed>,
    /// One for each instruction.
    pub issues: Vec<Issue>,
    /// When the return, or the code after this, may start.
    pub ending: Issue,
    pub memory: Protocol,
    pub convention: Convention,
    /// For each step of the program, how many instructions there are once it is done.
    pub step_ends: Vec<usize>,
}

/// When an instruction may start. This never changes what the code computes.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Issue {
    InTurn,
    /// After this many wait states.
    AfterNops(u8),
    /// Once these counters of unfinished instructions are zero.
    AfterDrain(Counters),
    /// The same under gfx12's name, for writes to SGPRs.
    AfterSgprs(Counters),
    /// Together with the instruction before, as the other half of a dual issue.
    Alongside,
}

impl Issue {
    pub fn wait(self) -> Option<Wait> {
        match self {
            Issue::InTurn | Issue::Alongside => None,
            Issue::AfterNops(states) => Some(Wait::Nops(states)),
            Issue::AfterDrain(counters) => Some(Wait::Drain(counters)),
            Issue::AfterSgprs(counters) => Some(Wait::Alu(counters)),
        }
    }
}

/// What a piece of code costs.
///
/// Copies, which are plain moves within a bank, are counted apart: code around this may make them vanish.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Default, serde::Serialize, serde::Deserialize)]
pub struct Cost {
    /// The sum of issue cycles in LLVM's scheduling model.
    pub cycles: u64,
    /// How many instructions those cycles are for.
    pub instructions: u64,
    /// The size of the encoded instructions.
    pub bytes: u64,
    /// How many copies there are.
    pub copies: u64,
    /// The wait states of `s_nop`. They add nothing to the other figures.
    #[serde(default)]
    pub nops: u64,
    /// One more than the highest VGPR that is named.
    pub vgprs: u16,
}

impl Cost {
    /// The cycles, with one for each copy and each wait state.
    pub fn all_in(&self) -> u64 {
        self.cycles + self.copies + self.nops
    }
}

impl Code {
    pub(super) fn new(
        mut instructions: Vec<Placed>,
        mut step_ends: Vec<usize>,
        processor: &'static Processor,
        convention: Convention,
        is_fenced: bool,
    ) -> Self {
        if processor.has(Features::PACKED_F32) {
            join_packed(&mut instructions, &mut step_ends, processor);
        }
        let mut issues = vec![Issue::InTurn; instructions.len()];
        for next in (1..instructions.len()).filter(|_| processor.has(Features::DUAL_ISSUE)) {
            let neighbours = &mut instructions[next - 1..=next];
            if issues[next - 1] == Issue::InTurn
                && !neighbours.iter().any(|placed| placed.inst.is_copy())
                && let Some(halves) = neighbours[0].dual_with(&neighbours[1], processor)
            {
                neighbours.copy_from_slice(&halves);
                issues[next] = Issue::Alongside;
            }
        }
        let ending = insert_waits(&instructions, &mut issues, processor, convention);
        Self {
            ending,
            memory: Protocol::new(&instructions, &issues, processor, is_fenced),
            instructions,
            issues,
            convention,
            step_ends,
        }
    }

    /// The first instruction that breaks a hazard's rule, and how, as the end of a sentence.
    pub fn first_hazard(&self, processor: &Processor) -> Option<(&Placed, &'static str)> {
        first_hazard(self, processor)
    }

    /// How many registers its copies write.
    pub(super) fn copied_words(&self) -> usize {
        self.instructions.iter().filter(|placed| placed.inst.is_copy()).flat_map(Placed::written).count()
    }

    pub(super) fn has_nops(&self) -> bool {
        self.issues.iter().any(|issue| matches!(issue, Issue::AfterNops(_)))
    }

    /// What each instruction is charged for.
    pub fn charges(&self) -> impl Iterator<Item = Charge<'_>> {
        self.instructions.iter().zip(&self.issues).enumerate().map(|(index, (placed, &issue))| {
            let (inst, is_alongside) = (&placed.inst, issue == Issue::Alongside);
            let shares_literal =
                is_alongside && inst.has_literal_word() && self.instructions[index - 1].inst.has_literal_word();
            Charge {
                placed,
                takes_turn: !is_alongside && !inst.is_copy(),
                bytes: if inst.is_copy() { 0 } else { inst.bytes(placed.encoding) - 4 * u32::from(shares_literal) },
                has_literal: inst.has_literal_word() && !shares_literal,
                nops: if let Issue::AfterNops(count) = issue { count } else { 0 },
            }
        })
    }

    pub fn cost(&self) -> Cost {
        let limit = |cycles: u8| Cost { cycles: cycles.into(), instructions: 1, bytes: 4, ..Cost::default() };
        let mut cost = self.memory.sets_limit.map(limit).unwrap_or_default();
        for Charge { placed, takes_turn, bytes, nops, .. } in self.charges() {
            let (inst, row) = (&placed.inst, placed.inst.row);
            cost.copies += u64::from(inst.is_copy());
            cost.nops += u64::from(nops);
            cost.bytes += u64::from(bytes);
            if takes_turn {
                cost.cycles += u64::from(row.cycles);
                cost.instructions += 1;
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
            self.memory.write_entry(out)?;
        }
        self.memory.write_start(out)?;
        for (index, (placed, issue)) in self.instructions.iter().zip(&self.issues).enumerate() {
            self.memory.write_wait(out, index)?;
            match issue {
                Issue::Alongside => continue,
                wait => wait.fmt(out)?,
            }
            match self.issues.get(index + 1) {
                Some(Issue::Alongside) => writeln!(out, "\t{}", Dual([placed, &self.instructions[index + 1]]))?,
                _ => writeln!(out, "\t{placed}")?,
            }
        }
        self.memory.write_end(out, self.instructions.len())?;
        self.ending.fmt(out)?;
        if is_callable { out.write_str("\ts_setpc_b64 s[30:31]\n") } else { Ok(()) }
    }
}

/// The indented line that waits, if there is one.
impl Display for Issue {
    fn fmt(&self, out: &mut Formatter) -> fmt::Result {
        self.wait().map_or(Ok(()), |wait| writeln!(out, "\t{wait}"))
    }
}

impl Display for Cost {
    fn fmt(&self, out: &mut Formatter) -> fmt::Result {
        let Self { cycles, instructions, bytes, copies, nops, vgprs } = self;
        write!(out, "cycles {cycles}, instructions {instructions}, bytes {bytes}, ")?;
        write!(out, "copies {copies}, nops {nops}, VGPRs {vgprs}")
    }
}
