//! The form of a rule: after one kind of instruction, another kind must not use the same register too soon.

use super::event::{Ports, Span};
use super::{Counters, Event, Kinds};
use crate::target::Features;

/// One of a rule's two instructions.
#[derive(Debug, Clone, Copy)]
pub(super) struct Side {
    /// It is of one of these kinds, of all of these, and of none of these.
    pub any: Kinds,
    pub all: Kinds,
    pub none: Kinds,
    /// How it uses the register. With no port, it need not name one.
    pub ports: Ports,
}

impl Side {
    pub const fn of(any: Kinds) -> Self {
        Self { any, all: Kinds::empty(), none: Kinds::empty(), ports: Ports::empty() }
    }

    pub const fn and(self, all: Kinds) -> Self {
        Self { all, ..self }
    }

    pub const fn but(self, none: Kinds) -> Self {
        Self { none, ..self }
    }

    pub const fn by(self, ports: Ports) -> Self {
        Self { ports, ..self }
    }

    #[inline]
    pub fn admits(&self, kinds: Kinds) -> bool {
        kinds.intersects(self.any) && kinds.contains(self.all) && !kinds.intersects(self.none)
    }
}

/// How long a hazard lasts.
#[derive(Debug, Clone, Copy)]
pub(super) enum Life {
    States(u8),
    /// As many wait states as the first instruction has passes, and so many more.
    Passes(i8),
    /// Until one of the two counts is reached, each of instructions of some kinds. Only the remedy ends it sooner.
    Counted([(Kinds, u8); 2], Remedy),
    /// Until a wait for these counters follows the instruction between. Each register counts by itself.
    Undrained(Counters),
}

#[derive(Debug, Clone, Copy)]
pub(super) enum Remedy {
    Nop,
    Drain(Counters),
    VectorNop,
    /// A move of the second instruction's first VGPR source to itself.
    Move,
}

/// What else the two instructions must have in common, or not.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Likeness {
    Any,
    Same,
    Other,
}

impl Likeness {
    #[inline]
    pub fn admits(self, is_same: bool) -> bool {
        self == Likeness::Any || is_same == (self == Likeness::Same)
    }
}

#[derive(Debug, Clone, Copy)]
pub(super) struct Rule {
    /// Completes a sentence that starts with the second instruction.
    pub fault: &'static str,
    pub has: Features,
    pub lacks: Features,
    pub first: Side,
    pub second: Side,
    /// The registers that it concerns.
    pub registers: Span,
    pub life: Life,
    /// Of the instructions' subjects, and of the extents of their two operands.
    pub subjects: Likeness,
    pub extents: Likeness,
    /// There is a hazard only once such an instruction has come between.
    pub via: Option<Side>,
    /// Either of these ends the hazard, as long as that instruction has not come.
    pub averted_by: [Option<Side>; 2],
    /// An instruction of these kinds ends the hazard.
    pub ended_by: Kinds,
    /// If not empty, so does any instruction that is not of these.
    pub kept_by: Kinds,
    /// Not every release of LLVM waits for it, so correct code from a compiler may break it.
    pub is_cautious: bool,
    /// LLVM waits for it even where one of the two is inline assembly.
    pub is_seen_in_asm: bool,
}

impl Rule {
    pub const fn new(fault: &'static str, first: Side, registers: Span, second: Side, life: Life) -> Self {
        Self {
            fault,
            has: Features::empty(),
            lacks: Features::empty(),
            first,
            second,
            registers,
            life,
            subjects: Likeness::Any,
            extents: Likeness::Any,
            via: None,
            averted_by: [None; 2],
            ended_by: Kinds::empty(),
            kept_by: Kinds::empty(),
            is_cautious: false,
            is_seen_in_asm: false,
        }
    }

    pub const fn has(self, features: Features) -> Self {
        Self { has: self.has.union(features), ..self }
    }

    pub const fn lacks(self, features: Features) -> Self {
        Self { lacks: self.lacks.union(features), ..self }
    }

    pub const fn subjects(self, subjects: Likeness) -> Self {
        Self { subjects, ..self }
    }

    pub const fn extents(self, extents: Likeness) -> Self {
        Self { extents, ..self }
    }

    pub const fn via(self, via: Side) -> Self {
        Self { via: Some(via), ..self }
    }

    pub const fn averted_by(self, side: Side) -> Self {
        Self { averted_by: [Some(side), self.averted_by[0]], ..self }
    }

    pub const fn ended_by(self, ended_by: Kinds) -> Self {
        Self { ended_by, ..self }
    }

    pub const fn kept_by(self, kept_by: Kinds) -> Self {
        Self { kept_by, ..self }
    }

    pub const fn cautious(self) -> Self {
        Self { is_cautious: true, ..self }
    }

    pub const fn seen_in_asm(self) -> Self {
        Self { is_seen_in_asm: true, ..self }
    }

    /// The most wait states that it can ask for. A hazard that is counted otherwise asks for none.
    pub fn most_states(&self) -> u8 {
        const MOST_PASSES: u8 = 16;
        match self.life {
            Life::States(states) => states,
            Life::Passes(more) => MOST_PASSES.saturating_add_signed(more),
            Life::Counted(..) | Life::Undrained(_) => 0,
        }
    }

    /// What is left of the hazard just after the first instruction, on each of its two counts.
    #[inline]
    pub fn full_life(&self, first: &Event) -> [u8; 2] {
        match self.life {
            Life::States(states) => [states; 2],
            Life::Passes(more) => [first.passes.saturating_add_signed(more); 2],
            Life::Counted(counts, _) => counts.map(|(_, count)| count),
            Life::Undrained(_) => [1; 2],
        }
    }

    /// What is left after one more instruction.
    #[inline]
    pub fn aged(&self, left: [u8; 2], event: &Event) -> [u8; 2] {
        let is_kept = self.kept_by.is_empty() || event.kinds.intersects(self.kept_by);
        match self.life {
            _ if !is_kept || event.kinds.intersects(self.ended_by) => [0; 2],
            Life::Counted(counts, _) => [0, 1].map(|it| left[it] - u8::from(event.kinds.intersects(counts[it].0))),
            Life::Undrained(_) => left,
            _ => left.map(|states| states.saturating_sub(event.states)),
        }
    }
}
