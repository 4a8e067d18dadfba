//! The waits that keep a statement safe among instructions that are not known.
//!
//! LLVM's `GCNHazardRecognizer` takes a statement for neither a vector nor a scalar instruction, so it applies few of
//! its rules to one. Here each rule is met for the worst neighbour that the compiler could choose. It may also give a
//! statement's temporaries any register, so every register counts, and not only inputs and results.

use crate::emit::Issue;
use crate::hazard::{Event, Kinds, Model, Wait};
use crate::target::{Features, Placed, Processor};

/// What the kernel around a statement may hold.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Default)]
pub enum Neighbours {
    #[default]
    Any,
    /// No matrix instruction, and no use of their accumulation registers.
    NoMatrix,
}

/// What stands before a statement's instructions, and what after.
pub struct Padding {
    pub before: Vec<Issue>,
    pub after: Vec<Issue>,
}

impl Padding {
    pub fn of(code: &[Placed], processor: &Processor, neighbours: Neighbours) -> Self {
        let absent = if neighbours == Neighbours::NoMatrix { Kinds::MATRICES } else { Kinds::empty() };
        let model = Model::cautious(processor).among(Kinds::all() - absent);
        let needs = code.iter().map(|&placed| model.states_around(&Event::issued(&[placed], processor)));
        let mut before = nops(needs.clone().map(|[before, _]| before));
        let mut after = nops(needs.rev().map(|[_, after]| after));
        let has = |kinds: Kinds| code.iter().any(|placed| Kinds::of(&placed.inst).contains(kinds));
        if processor.has(Features::TRANSCENDENTAL_HAZARD) {
            before.extend(has(Kinds::VECTOR).then_some(Issue::AfterVectorResults));
            after.extend(has(Kinds::TRANSCENDENTAL).then_some(Issue::AfterVectorResults));
        }
        Self { before, after }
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
