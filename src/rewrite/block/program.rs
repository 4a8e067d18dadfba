//! A block as steps over values that are each written once.
//!
//! The original steps come first, and a step's number is its *position*. New steps are added after them, and take
//! effect when a read is turned to their results. A step that nothing reads is not written out.

use std::ops::Range;

use crate::emit::{Unit, Words};
use crate::target::{Bank, Inst, Kind, Processor, Role, Source, VCC};

/// The step that writes what is in registers when the block starts.
pub const ENTRY: usize = 0;

/// A register, or a pair, that a step reads or writes.
#[derive(Debug, Clone, Copy)]
pub struct RegisterUse {
    pub words: Words,
    /// The register that it must be.
    pub pin: Option<u16>,
    /// The register that it was in the original.
    pub was: Option<u16>,
}

impl RegisterUse {
    pub const ABSENT: Self = Self::free(Words::NONE);

    pub const fn free(words: Words) -> Self {
        Self { words, pin: None, was: None }
    }

    pub fn pinned(unit: Unit, register: u16) -> Self {
        Self { words: Words::of(unit, None), pin: Some(register), was: Some(register) }
    }
}

#[derive(Debug, Clone, Copy)]
pub enum StepWork {
    /// Keeps its place among the other anchors, its registers and its text. One without text stands for the block's
    /// entry or exit, or for the arrival of a loaded value.
    Anchor,
    /// Its registers are numbers of the sites that it reads. It writes two sites: its result, and its carry or SCC.
    Compute {
        inst: Inst<usize>,
        /// The read that must be in the register of the result.
        tied: Option<usize>,
    },
}

/// When a step would like to run.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum WantedTime {
    At(usize),
    /// Just before its first reader.
    Late,
    /// As soon as its operands are there.
    Early,
    /// Before all else at this position.
    Before(usize),
}

#[derive(Debug, Clone)]
pub struct BlockStep {
    pub work: StepWork,
    pub reads: Range<usize>,
    pub writes: Range<usize>,
    pub timing: WantedTime,
    /// The instruction of the block that it is, or whose work it does.
    pub origin: Option<usize>,
}

#[derive(Debug, Clone, Copy)]
pub struct RegisterValue {
    pub bank: Bank,
    pub producer: usize,
    /// The register that it would like.
    pub home: Option<u16>,
    /// The unit that is read in its place.
    pub alias: Option<Unit>,
    /// Some site of the original needs it in its home.
    pub is_pinned: bool,
    pub is_mask: bool,
    /// It was made only to meet a constraint on registers.
    pub is_copy: bool,
}

#[derive(Debug, Clone, Default)]
pub struct BlockProgram {
    pub steps: Vec<BlockStep>,
    pub sites: Vec<RegisterUse>,
    /// By unit.
    pub values: Vec<RegisterValue>,
    /// By position: whether other steps may go before that one. They may only where the original computes, so that
    /// none comes between a clause's accesses, or between a wait and its reason.
    pub is_open: Vec<bool>,
}

impl BlockProgram {
    #[inline]
    pub fn reads(&self, step: usize) -> &[RegisterUse] {
        &self.sites[self.steps[step].reads.clone()]
    }

    #[inline]
    pub fn writes(&self, step: usize) -> &[RegisterUse] {
        &self.sites[self.steps[step].writes.clone()]
    }

    #[inline]
    pub fn read_units(&self, step: usize) -> impl Iterator<Item = Unit> {
        self.reads(step).iter().flat_map(|site| site.words.units()).copied()
    }

    #[inline]
    pub fn written_units(&self, step: usize) -> impl Iterator<Item = Unit> {
        self.writes(step).iter().flat_map(|site| site.words.units()).copied()
    }

    #[inline]
    pub fn value(&self, unit: Unit) -> &RegisterValue {
        &self.values[unit as usize]
    }

    pub fn is_original(&self, step: usize) -> bool {
        step < self.is_open.len()
    }

    pub fn is_anchor(&self, step: usize) -> bool {
        matches!(self.steps[step].work, StepWork::Anchor)
    }

    /// Units that the next step to be added will write.
    pub fn new_words(&mut self, bank: Bank, count: u16, home: Option<u16>) -> Words {
        let first = self.values.len() as Unit;
        let producer = self.steps.len();
        let value = |offset| RegisterValue {
            bank,
            producer,
            home: home.map(|home| home + offset),
            alias: None,
            is_pinned: false,
            is_mask: false,
            is_copy: false,
        };
        self.values.extend((0..count).map(value));
        if count == 0 { Words::NONE } else { Words::of(first, (count == 2).then_some(first + 1)) }
    }

    pub fn add_sites(&mut self, sites: impl IntoIterator<Item = RegisterUse>) -> Range<usize> {
        let start = self.sites.len();
        self.sites.extend(sites);
        start..self.sites.len()
    }

    pub fn add_step(
        &mut self,
        work: StepWork,
        reads: &[RegisterUse],
        writes: &[RegisterUse],
        timing: WantedTime,
        origin: Option<usize>,
    ) {
        let reads = self.add_sites(reads.iter().copied());
        let writes = self.add_sites(writes.iter().copied());
        self.steps.push(BlockStep { work, reads, writes, timing, origin });
    }

    /// Pins the lane masks of the last step to VCC, if it has no encoding with them elsewhere.
    pub fn pin_masks(&mut self, processor: &Processor) {
        let Some(BlockStep { work: StepWork::Compute { inst, .. }, reads, writes, .. }) = self.steps.last().cloned()
        else {
            return;
        };
        let with_units = inst.map(|site| self.sites[reads.start + site].words);
        if !inst.touches_mask() || with_units.encodes_without_vcc(processor) {
            return;
        }
        let operands = inst.operands().iter().zip(&inst.row.operands).filter(|(_, kind)| **kind == Kind::Mask);
        let read = operands.filter_map(|(operand, _)| operand.source.register()).map(|site| reads.start + site);
        let result = (inst.row.result == Kind::Mask).then_some(writes.start);
        let carry = inst.row.writes_carry().then_some(writes.start + 1);
        for site in read.chain(result).chain(carry) {
            let site = &mut self.sites[site];
            site.pin = site.was.or(Some(VCC));
        }
    }

    /// Adds a move of a unit to a new one.
    pub fn add_copy(&mut self, from: Unit, timing: WantedTime, processor: &'static Processor) -> Option<Unit> {
        let bank = self.value(from).bank;
        let role = match bank {
            Bank::Vgpr => Role::VectorMove,
            Bank::Sgpr => Role::ScalarMove,
            Bank::Scc => return None,
        };
        let inst = Inst::new(processor.table().playing(role), &[Source::Register(bank, 0).into()]);
        let copy = self.new_words(bank, 1, None);
        self.values[copy.first() as usize].is_copy = true;
        let writes = [RegisterUse::free(copy), RegisterUse::ABSENT];
        self.add_step(
            StepWork::Compute { inst, tied: None },
            &[RegisterUse::free(Words::of(from, None))],
            &writes,
            timing,
            None,
        );
        Some(copy.first())
    }

    /// Turns every read of the first unit of each pair to the second.
    pub fn replace(&mut self, pairs: impl IntoIterator<Item = (Unit, Unit)>) {
        for (old, new) in pairs {
            let new = self.resolved(new);
            if new != old {
                self.values[old as usize].alias = Some(new);
            }
        }
        for step in 0..self.steps.len() {
            for site in self.steps[step].reads.clone() {
                self.sites[site].words = self.sites[site].words.map(|unit| self.resolved(unit));
            }
        }
    }

    #[inline]
    fn resolved(&self, mut unit: Unit) -> Unit {
        while let Some(alias) = self.value(unit).alias {
            unit = alias;
        }
        unit
    }
}
