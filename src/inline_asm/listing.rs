//! The assembly that is really emitted: the optimised code made fit for any registers, with what stands around each
//! statement. Its cost is counted here too.

use std::fmt;

use super::padding::{Neighbours, Padding, SGPR_WAIT};
use super::statements::{CodePart, InlineStatement, divide};
use crate::emit::{Code, Cost, Issue};
use crate::optimise::Optimised;
use crate::target::{Encoding, Features, Form, Processor, Rate};

/// The size of a scalar instruction with no literal.
const SHORT_BYTES: u64 = 4;

/// One function's code, divided into statements.
pub struct InlineListing {
    pub processor: &'static Processor,
    pub parts: Vec<CodePart>,
    code: Code,
    neighbours: Neighbours,
    is_fenced: bool,
}

/// A line that is not part of the optimised code.
enum Extra {
    Wait(Issue),
    /// A wait for memory, which is free.
    MemoryWait(&'static str),
    Copy(String),
    Scalar(&'static str),
    /// An access to LDS that does nothing.
    LdsNop,
}

impl InlineListing {
    pub fn new(optimised: &Optimised, neighbours: Neighbours) -> Self {
        let (mut code, processor) = (optimised.code.clone(), optimised.processor);
        // Short encodings of halves, and dual issue, depend on register numbers, which the compiler chooses.
        for placed in code.instructions.iter_mut().filter(|placed| placed.needs_low_vgprs() && placed.can_be_long()) {
            placed.encoding = Encoding::Long;
        }
        for issue in code.issues.iter_mut().filter(|issue| **issue == Issue::Alongside) {
            *issue = Issue::InTurn;
        }
        let parts = divide(&code.instructions);
        // The padding takes the place of any wait between parts.
        for part in &parts {
            code.issues[part.start()] = Issue::InTurn;
        }
        Self { processor, parts, code, neighbours, is_fenced: optimised.program.is_fenced }
    }

    pub fn statements(&self) -> impl Iterator<Item = &InlineStatement> {
        self.parts.iter().filter_map(|part| match part {
            CodePart::Statement(statement) => Some(statement),
            CodePart::Copy { .. } => None,
        })
    }

    pub fn accesses_memory(&self, statement: &InlineStatement) -> bool {
        self.code.instructions[statement.instructions.clone()].iter().any(|placed| placed.inst.row.form == Form::Ds)
    }

    /// Whether the statement lifts the limit in `m0`, which belongs to the compiler and so must be put back.
    pub fn saves_m0(&self, statement: &InlineStatement) -> bool {
        self.code.memory.sets_limit.is_some() && self.accesses_memory(statement)
    }

    pub fn cost(&self) -> Cost {
        let mut cost = self.code.cost();
        // The code's own cost has the first move to `m0`.
        let mut scalars = self.statements().filter(|statement| self.saves_m0(statement)).skip(1).count() as u64;
        for extra in self.statements().flat_map(|statement| self.extras(statement)).flatten() {
            match extra {
                Extra::Wait(Issue::AfterNops(states)) => cost.nops += u64::from(states),
                Extra::Wait(_) | Extra::MemoryWait(_) => {}
                Extra::Copy(_) => cost.copies += 1,
                Extra::Scalar(_) => scalars += 1,
                Extra::LdsNop => cost.nops += 1,
            }
        }
        cost.cycles += scalars * u64::from(self.processor.cycles(Rate::Scalar));
        cost.instructions += scalars;
        cost.bytes += scalars * SHORT_BYTES;
        cost
    }

    /// One line for each instruction of a statement.
    pub fn text(&self, statement: &InlineStatement) -> String {
        let (code, has_accesses) = (&self.code, self.accesses_memory(statement));
        let [before, after] = self.extras(statement);
        let text = fmt::from_fn(|out| {
            before.iter().try_for_each(|extra| write!(out, "{extra}"))?;
            if has_accesses {
                code.memory.write_start(out)?;
            }
            for index in statement.instructions.clone() {
                code.memory.write_wait(out, index)?;
                writeln!(out, "{}{}", code.issues[index], code.instructions[index])?;
            }
            if has_accesses {
                // The compiler takes an output to be there when the statement ends.
                if code.memory.wait_before(code.instructions.len()).is_none() {
                    code.memory.write_count(out, 0)?;
                }
                code.memory.write_end(out, code.instructions.len())?;
            }
            after.iter().try_for_each(|extra| write!(out, "{extra}"))
        });
        text.to_string()
    }

    /// What stands before a statement's instructions, and what after.
    fn extras(&self, statement: &InlineStatement) -> [Vec<Extra>; 2] {
        let InlineStatement { receives, passes, .. } = *statement;
        let instructions = &self.code.instructions[statement.instructions.clone()];
        let padding = Padding::of(instructions, self.processor, self.neighbours);
        let lanes = self.processor.lanes();
        let vcc = if lanes == 32 { "vcc_lo" } else { "vcc" };

        let mut before: Vec<_> = padding.before.into_iter().map(Extra::Wait).collect();
        before.extend(receives.vcc.then(|| Extra::Copy(format!("s_mov_b{lanes} {vcc}, saved_vcc"))));
        before.extend(receives.scc.then_some(Extra::Scalar("s_cmp_lg_u32 saved_scc, 0")));
        let mut after = Vec::new();
        after.extend(passes.vcc.then(|| Extra::Copy(format!("s_mov_b{lanes} saved_vcc, {vcc}"))));
        after.extend(passes.scc.then_some(Extra::Scalar("s_cselect_b32 saved_scc, 1, 0")));
        if self.accesses_memory(statement) {
            before.extend(self.wait_for_earlier_accesses().map(Extra::MemoryWait));
        }
        if self.saves_m0(statement) {
            before.push(Extra::Scalar("s_mov_b32 saved_m0, m0"));
            after.push(Extra::Scalar("s_mov_b32 m0, saved_m0"));
            // A message, or an indexed move, may not read `m0` at once.
            after.extend(padding.after.is_empty().then_some(Extra::Wait(Issue::AfterNops(1))));
        }
        // The moves above read and write SGPRs themselves.
        if self.processor.has(Features::SGPR_READ_HAZARD) {
            for (extras, moves) in [(&mut before, receives.any()), (&mut after, passes.any())] {
                if moves {
                    extras.insert(0, Extra::Wait(SGPR_WAIT));
                    extras.push(Extra::Wait(SGPR_WAIT));
                }
            }
        }
        after.extend(padding.after.into_iter().map(Extra::Wait));
        after.extend((0..padding.lds_nops).map(|_| Extra::LdsNop));
        [before, after]
    }

    /// The compiler waits for its own accesses only where a statement names their registers.
    fn wait_for_earlier_accesses(&self) -> Option<&'static str> {
        // A load from global memory straight into LDS has no register to name.
        let loads_into_lds = self.processor.has(Features::GFX9) && !self.processor.has(Features::GFX11);
        match (self.is_fenced, loads_into_lds) {
            (true, _) if self.processor.has(Features::GFX12) => {
                Some("s_wait_loadcnt_dscnt 0x0\ns_wait_samplecnt 0x0\ns_wait_bvhcnt 0x0")
            }
            (true, _) if self.processor.has(Features::GFX9) => Some("s_waitcnt vmcnt(0) lgkmcnt(0)"),
            (true, _) => Some("s_waitcnt lgkmcnt(0)"),
            (false, true) => Some("s_waitcnt vmcnt(0)"),
            (false, false) => None,
        }
    }
}

impl fmt::Display for Extra {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Extra::Wait(issue) => issue.fmt(out),
            Extra::MemoryWait(line) | Extra::Scalar(line) => writeln!(out, "{line}"),
            Extra::Copy(line) => writeln!(out, "{line}"),
            Extra::LdsNop => writeln!(out, "ds_nop"),
        }
    }
}
