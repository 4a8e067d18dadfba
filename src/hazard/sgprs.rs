//! gfx12's hazard on SGPRs, as LLVM's `AMDGPUWaitSGPRHazards` has it.
//!
//! Once the vector unit has read from an aligned pair of SGPRs, the pair is *exposed* for the rest of the wave: a write
//! to it must land before the next read. That takes a memory without end, which a [`Rule`](super::rule::Rule) lacks.

use super::event::{Ports, Span};
use super::{Counters, Event, Kinds};
use crate::target::{M0, VCC};

pub(super) const FAULT: &str = "may come before a write to an SGPR has landed";

/// A set of the SGPRs below `m0`, by number.
type Set = u128;

const VCC_BIT: Set = 1 << VCC;
const EVEN: Set = Set::MAX / 3;

#[derive(Debug, Clone, Copy, PartialEq, Eq, Default)]
pub(super) struct Sgprs {
    exposed: Set,
    /// The exposed registers to which each unit has a write under way.
    from_scalar: Set,
    from_vector: Set,
}

/// The two halves of VCC count as one register.
fn named(event: &Event, ports: Ports) -> Set {
    let numbers = event.spans(ports).flat_map(Span::halves).map(|half| half / 2).filter(|&number| number < M0);
    numbers.fold(0, |set, number| set | 1 << if number == VCC + 1 { VCC } else { number })
}

fn whole_pairs(set: Set) -> Set {
    let firsts = (set | set >> 1) & EVEN;
    firsts | firsts << 1
}

/// The counters that cover writes of the vector unit to these registers.
fn vector_counters(set: Set) -> Counters {
    let mut counters = Counters::empty();
    counters.set(Counters::VA_VCC, set & VCC_BIT != 0);
    counters.set(Counters::VA_SDST, set & !VCC_BIT != 0);
    counters
}

impl Sgprs {
    /// Where other code has run before, which may have read any.
    pub const ALL_EXPOSED: Self = Self { exposed: Set::MAX, from_scalar: 0, from_vector: 0 };

    /// Adds what holds on another path. Returns whether anything was new.
    pub fn join(&mut self, other: &Self) -> bool {
        let before = *self;
        self.exposed |= other.exposed;
        self.from_scalar |= other.from_scalar;
        self.from_vector |= other.from_vector;
        *self != before
    }

    /// The counters that must be drained before the event.
    pub fn awaited_by(&self, event: &Event) -> Counters {
        if self.from_scalar | self.from_vector == 0 || !event.kinds.intersects(Kinds::SCALAR | Kinds::VECTOR) {
            return Counters::empty();
        }
        // The code that control goes to knows nothing of these writes.
        let leaves = event.kinds.contains(Kinds::LEAVES);
        let reads = if leaves { Set::MAX } else { named(event, Ports::SOURCE) };
        let mut counters = Counters::empty();
        counters.set(Counters::SA_SDST, reads & self.from_scalar != 0);
        if leaves || event.kinds.contains(Kinds::VECTOR) {
            counters |= vector_counters(reads & self.from_vector);
        }
        counters
    }

    /// Moves past an event.
    pub fn advance(&mut self, event: &Event) {
        self.drain(if event.kinds.contains(Kinds::AWAITS_SGPRS) { Counters::SGPRS } else { event.drained });
        let is_vector = event.kinds.contains(Kinds::VECTOR);
        if is_vector {
            self.exposed |= whole_pairs(named(event, Ports::SOURCE));
        } else if event.kinds.contains(Kinds::SCALAR) {
            // A scalar read waits for the vector unit by itself.
            self.drain(vector_counters(named(event, Ports::SOURCE) & self.exposed));
        } else {
            return;
        }
        if event.kinds.contains(Kinds::LEAVES) {
            self.exposed = Set::MAX;
        }
        let written = named(event, Ports::RESULT) & self.exposed;
        // Of VCC's writes, only the last counts.
        self.from_scalar &= !(written & VCC_BIT);
        self.from_vector &= !(written & VCC_BIT);
        *if is_vector { &mut self.from_vector } else { &mut self.from_scalar } |= written;
    }

    fn drain(&mut self, counters: Counters) {
        if counters.contains(Counters::SA_SDST) {
            self.from_scalar = 0;
        }
        if counters.contains(Counters::VA_SDST) {
            self.from_vector &= VCC_BIT;
        }
        if counters.contains(Counters::VA_VCC) {
            self.from_vector &= !VCC_BIT;
        }
    }
}
