//! The waits that keep a statement safe among instructions that are not known.
//!
//! LLVM's `GCNHazardRecognizer` takes a statement for neither a vector nor a scalar instruction, so it applies few of
//! its rules to one. Here each rule is met for the worst neighbour that the compiler could choose. It may also give a
//! statement's temporaries any register, so every register counts, and not only inputs and results.

use crate::emit::Issue;
use crate::hazard::{Counters, Event, Kinds, Model, Wait};
use crate::target::{Bank, Features, Placed, Processor};

/// What the kernel around a statement may hold.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Default)]
pub enum Neighbours {
    /// Any instruction.
    #[default]
    Any,
    /// No matrix instruction, and no use of their accumulation registers.
    NoMatrix,
}

/// So many `ds_nop` in a row make gfx12 forget which SGPRs the vector unit has read, for each 32 lanes of a wave.
const FORGETTING_NOPS: u8 = 4;
/// On gfx12, until every write to an SGPR has landed.
pub const SGPR_WAIT: Issue = Issue::AfterSgprs(Counters::SGPRS);

/// On gfx11, until every vector instruction has written its VGPRs.
const VECTOR_WAIT: Issue = Issue::AfterDrain(Counters::VA_VDST);

/// Whether some padding makes the code safe. In gfx11's waves of 64, a write to an SGPR must be waited for if that was
/// last read as a lane mask. The compiler chooses the SGPRs, and sees neither such reads nor such writes in a statement.
pub fn can_be_padded(code: &[Placed], processor: &Processor) -> bool {
    let writes_sgpr = |placed: &Placed| placed.written().any(|(bank, _)| bank == Bank::Sgpr);
    !processor.has(Features::WAVE64_HAZARDS) || !code.iter().any(writes_sgpr)
}

/// What stands before a statement's instructions, and what after.
pub struct Padding {
    pub before: Vec<Issue>,
    pub after: Vec<Issue>,
    /// How many `ds_nop` come last.
    pub lds_nops: u8,
}

impl Padding {
    pub fn of(code: &[Placed], processor: &Processor, neighbours: Neighbours) -> Self {
        let absent = if neighbours == Neighbours::NoMatrix { Kinds::MATRICES } else { Kinds::empty() };
        let model = Model::cautious(processor).among(Kinds::all() - absent);
        let needs = code.iter().map(|&placed| model.states_around(&Event::issued(&[placed], processor)));
        let mut before = nops(needs.clone().map(|[before, _]| before));
        let mut after = nops(needs.rev().map(|[_, after]| after));
        let has = |kinds: Kinds| code.iter().any(|placed| Kinds::of(&placed.inst).contains(kinds));
        if processor.features.intersects(Features::TRANSCENDENTAL_HAZARD | Features::WAVE64_HAZARDS) {
            // In a wave of 64, any result may be on one side of a write to `exec`.
            let late = if processor.has(Features::WAVE64_HAZARDS) { Kinds::VECTOR } else { Kinds::TRANSCENDENTAL };
            before.extend(has(Kinds::VECTOR).then_some(VECTOR_WAIT));
            after.extend(has(late).then_some(VECTOR_WAIT));
        }
        let mut lds_nops = 0;
        if processor.has(Features::SGPR_READ_HAZARD) {
            let reads_sgpr = |placed: &Placed| placed.read().any(|(bank, _)| bank == Bank::Sgpr);
            let writes_sgpr = |placed: &Placed| placed.written().any(|(bank, _)| bank == Bank::Sgpr);
            before.extend(code.iter().any(|placed| reads_sgpr(placed) || writes_sgpr(placed)).then_some(SGPR_WAIT));
            after.extend(code.iter().any(writes_sgpr).then_some(SGPR_WAIT));
            // The compiler does not see these reads, so it would not wait for its own later writes to those SGPRs.
            if code.iter().any(|placed| Kinds::of(&placed.inst).contains(Kinds::VECTOR) && reads_sgpr(placed)) {
                lds_nops = FORGETTING_NOPS * (processor.lanes() / 32);
            }
        }
        Self { before, after, lds_nops }
    }
}

/// The waits at one end, given what each instruction needs, from that end inward. Each instruction is one wait state.
fn nops(needs: impl Iterator<Item = u8>) -> Vec<Issue> {
    const LONGEST_NOP: usize = Wait::LONGEST_NOP as usize;
    let states =
        needs.enumerate().map(|(passed, needed)| usize::from(needed).saturating_sub(passed)).max().unwrap_or(0);
    let lengths = (0..states).step_by(LONGEST_NOP).map(|done| (states - done).min(LONGEST_NOP));
    lengths.map(|length| Issue::AfterNops(length as u8)).collect()
}
