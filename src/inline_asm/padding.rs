//! The waits that keep a statement safe among instructions that are not known.
//!
//! LLVM's `GCNHazardRecognizer` takes a statement for neither a vector nor a scalar instruction, so it applies few of
//! its rules to one. Here each rule is met for the worst neighbour that the compiler could choose. It may also give a
//! statement's temporaries any register, so every register counts, and not only inputs and results.

use crate::emit::Issue;
use crate::target::{Bank, Features, Form, Placed, Processor, Rate, Traits};

/// What the kernel around a statement may hold.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Default)]
pub enum Neighbours {
    #[default]
    Any,
    /// No matrix instruction, and no use of their accumulation registers.
    NoMatrix,
}

/// From the longest matrix instruction to a use of a VGPR that it reads or writes.
const AFTER_MATRIX: usize = 19;
/// From writing a VGPR to a matrix instruction that reads it. On gfx908, also from `v_accvgpr_read` to an access.
const BEFORE_MATRIX: usize = 2;
/// From a dot product to a use of its result.
const AFTER_DOT: usize = 3;
/// Before gfx10, from a vector instruction's write of an SGPR to the slowest reader, an access to memory.
const AFTER_SGPR_WRITE: usize = 5;
/// From a vector instruction's write of `exec` to a lane read.
const BEFORE_LANE_READ: usize = 4;
/// From a vector instruction's write of an SGPR to the next that reads it.
const SGPR_FORWARDING: usize = 2;
/// From writing a VGPR to a lane read, and from a transcendental or a write of a field to any use.
const VGPR_FORWARDING: usize = 1;

/// The most wait states that one `s_nop` gives on every processor.
const LONGEST_NOP: usize = 8;

/// What stands before a statement's instructions, and what after.
pub struct Padding {
    pub before: Vec<Issue>,
    pub after: Vec<Issue>,
}

impl Padding {
    pub fn of(code: &[Placed], processor: &Processor, neighbours: Neighbours) -> Self {
        let has_matrix = processor.has(Features::MATRIX) && neighbours == Neighbours::Any;
        let hazards = Hazards { processor, has_matrix };
        let mut before = nops(code.iter().map(|placed| hazards.wait_before(placed)));
        let mut after = nops(code.iter().rev().map(|placed| hazards.wait_after(placed)));
        if processor.has(Features::TRANSCENDENTAL_HAZARD) {
            before.extend(code.iter().any(is_vector).then_some(Issue::AfterVectorResults));
            after.extend(code.iter().any(is_transcendental).then_some(Issue::AfterVectorResults));
        }
        Self { before, after }
    }
}

/// The waits at one end, given what each instruction needs, from that end inward. Each instruction is one wait state.
fn nops(needs: impl Iterator<Item = usize>) -> Vec<Issue> {
    let states = needs.enumerate().map(|(passed, needed)| needed.saturating_sub(passed)).max().unwrap_or(0);
    let lengths = (0..states).step_by(LONGEST_NOP).map(|done| (states - done).min(LONGEST_NOP));
    lengths.map(|length| Issue::AfterNops(length as u8)).collect()
}

struct Hazards<'p> {
    processor: &'p Processor,
    has_matrix: bool,
}

impl Hazards<'_> {
    /// The wait states from any instruction to this one.
    fn wait_before(&self, placed: &Placed) -> usize {
        let uses_vgpr = placed.read().chain(placed.written()).any(|(bank, _)| bank == Bank::Vgpr);
        // From gfx90a on, matrix instructions and dot products write VGPRs that are not ready at once.
        let results_are_late = self.processor.has(Features::DOT_HAZARD);
        let forwards = self.processor.has(Features::FORWARDING_HAZARDS) && is_vector(placed);
        longest([
            (self.has_matrix && results_are_late && uses_vgpr, AFTER_MATRIX),
            (self.has_matrix && placed.inst.row.form == Form::Ds, BEFORE_MATRIX),
            (results_are_late && uses_vgpr, AFTER_DOT),
            (forwards && placed.inst.row.has(Traits::FIRST_LANE), BEFORE_LANE_READ),
            (forwards, SGPR_FORWARDING),
        ])
    }

    /// The wait states from this instruction to any other.
    fn wait_after(&self, placed: &Placed) -> usize {
        let writes = |bank: Bank| is_vector(placed) && placed.written().any(|written| written.0 == bank);
        longest([
            (self.has_matrix && writes(Bank::Vgpr), BEFORE_MATRIX),
            (self.processor.has(Features::DOT_HAZARD) && placed.inst.row.has(Traits::DOT), AFTER_DOT),
            (!self.processor.has(Features::GFX10) && writes(Bank::Sgpr), AFTER_SGPR_WRITE),
            (self.processor.has(Features::FORWARDING_HAZARDS) && writes(Bank::Vgpr), VGPR_FORWARDING),
        ])
    }
}

/// The longest wait among the rules that apply.
fn longest<const N: usize>(rules: [(bool, usize); N]) -> usize {
    rules.into_iter().filter_map(|(applies, states)| applies.then_some(states)).max().unwrap_or(0)
}

fn is_vector(placed: &Placed) -> bool {
    !placed.inst.row.form.is_scalar() && placed.inst.row.form != Form::Ds
}

fn is_transcendental(placed: &Placed) -> bool {
    matches!(placed.inst.row.rate, Rate::Transcendental | Rate::DoubleTranscendental)
}
