//! Scores a listing, whoever wrote it, one instruction at a time.

use rustc_hash::FxHashMap;

use super::model::ONE;
use super::{Clock, CostModel, Objective};
use crate::target::Bank;

/// One 32-bit register, or SCC.
pub type Register = (Bank, u16);

/// What a model makes of some code. The less is the cheaper.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Default)]
pub struct Score {
    thousandths: u64,
    ties: [u64; 2],
}

impl Score {
    /// The score without what only breaks ties.
    pub fn value(self) -> f64 {
        self.thousandths as f64 / ONE as f64
    }
}

#[derive(Debug)]
pub struct Meter<'m> {
    model: &'m CostModel,
    cycles: u64,
    bytes: u64,
    literals: u64,
    critical_path: u64,
    /// When each register's value is ready.
    ready: FxHashMap<Register, u64>,
}

impl<'m> Meter<'m> {
    pub fn new(model: &'m CostModel) -> Self {
        Self { model, cycles: 0, bytes: 0, literals: 0, critical_path: 0, ready: FxHashMap::default() }
    }

    /// Counts an instruction that is not a copy.
    #[inline]
    pub fn count(&mut self, cycles: u8, bytes: u32, has_literal: bool) {
        self.cycles += u64::from(cycles);
        self.bytes += u64::from(bytes);
        self.literals += u64::from(has_literal);
    }

    /// Counts the wait states of an `s_nop`.
    #[inline]
    pub fn wait(&mut self, states: u64) {
        if self.model.clock == Clock::Issue && self.model.objective != Objective::Instructions {
            self.cycles += states;
        }
    }

    /// Follows values through an instruction, where the model cares. A copy has no latency.
    #[inline]
    pub fn trace<R, W>(&mut self, latency: u8, reads_and_writes: impl FnOnce() -> (R, W))
    where
        R: Iterator<Item = Register>,
        W: Iterator<Item = Register>,
    {
        if self.model.objective == Objective::Latency {
            let (reads, writes) = reads_and_writes();
            let start = reads.filter_map(|register| self.ready.get(&register)).max();
            let end = start.unwrap_or(&0) + u64::from(latency);
            self.ready.extend(writes.map(|register| (register, end)));
            self.critical_path = self.critical_path.max(end);
        }
    }

    pub fn score(&self, vgprs: u16) -> Score {
        let Self { model: CostModel { objective, weights, .. }, cycles, bytes, literals, critical_path, .. } = *self;
        let time = if *objective == Objective::Latency { critical_path } else { cycles };
        Score {
            thousandths: time * weights.cycle
                + bytes * weights.byte
                + literals * weights.literal
                + u64::from(vgprs) * weights.vgpr,
            ties: match objective {
                Objective::Cycles | Objective::Instructions => [bytes, cycles],
                Objective::Size | Objective::Latency => [cycles, bytes],
            },
        }
    }
}
