//! The machine's values as test vectors, computed as the least helpful hardware would.

use fastrand::Rng;

use super::memory::Memory;
use crate::ir::bits::mask;
use crate::ir::float::{Format, class};
use crate::ir::{Domain, FloatMode, Op};
use crate::machine::Wave;
use crate::target::{Bank, Features, Processor, Row, Traits};
use crate::verify::batch::{Batch, Column, LANES, VECTORS, Value, members};
use crate::verify::interpret::Expected;

/// Each vector's place in its wave, in order. The lanes lie in both words of a mask, and only the first wave has the
/// lowest and the highest.
const PLACES: [u8; VECTORS] = {
    let mut places = [0; VECTORS];
    let mut vector = 0;
    while vector < VECTORS {
        places[vector] = (vector % LANES * 16 + (vector / LANES + 5 * (vector % LANES)) % 16) as u8;
        vector += 1;
    }
    places
};

/// The sign and payload of the NaNs that arithmetic makes.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Nans {
    Random,
    /// All of those bits are clear, or all are set. What differs between two such runs is open.
    Clear,
    Set,
}

/// A scalar register has the same value in each vector of a wave.
pub struct Simulator<'s> {
    pub batch: &'s mut Batch,
    pub rng: &'s mut Rng,
    pub memory: Memory,
    /// The mode register, which code may change as it runs.
    pub mode: FloatMode,
    pub nans: Nans,
    processor: &'static Processor,
    /// The instruction being run has [`Traits::QUIET`].
    minds_signals: bool,
}

/// A column with one value for each wave, given the wave's first vector.
fn by_wave(mut value: impl FnMut(usize) -> u64) -> Column {
    let mut column = [0; VECTORS];
    column.chunks_exact_mut(LANES).enumerate().for_each(|(wave, lanes)| lanes.fill(value(wave * LANES)));
    column
}

impl<'s> Simulator<'s> {
    /// It starts in the batch's mode.
    pub fn new(batch: &'s mut Batch, rng: &'s mut Rng, processor: &'static Processor) -> Self {
        let mode = batch.mode;
        Self { batch, rng, memory: Memory::default(), mode, nans: Nans::Random, processor, minds_signals: false }
    }

    #[inline]
    fn place(&self, vector: usize) -> u8 {
        PLACES[vector] >> u8::from(self.processor.lanes() == 32)
    }

    /// Gives the NaNs of an arithmetic result the bits that the hardware may.
    fn with_nans(&mut self, op: Op, result: Value, operands: &[Value]) -> Value {
        let batch = &mut *self.batch;
        let format = Format::of(result.width);
        let passes_nan = op == Op::Clamp && !batch.mode.dx10_clamp;
        let mut nans = batch.nans(if passes_nan { operands[0] } else { result });
        if nans == 0 && !self.minds_signals {
            return result;
        }
        let mut column = batch[result];
        for &operand in operands.iter().filter(|_| self.minds_signals && op != Op::Clamp) {
            let signals = |&at: &usize| format.class_of(batch[operand][at]) == class::SIGNALLING;
            for at in members(batch.nans(operand)).filter(signals) {
                if batch.mode.ieee {
                    nans |= 1 << at;
                } else if nans >> at & 1 == 1 {
                    column[at] = batch[operand][at];
                    nans &= !(1 << at);
                }
            }
        }
        let noise = match self.nans {
            Nans::Random => self.rng.u64(..),
            Nans::Clear => 0,
            Nans::Set => u64::MAX,
        };
        // The lanes of a wave get the same NaN, or a uniform value would stop being one.
        for at in members(nans) {
            column[at] = noise.rotate_left((at / LANES) as u32) & mask(result.width) | format.quiet_nan();
        }
        batch.store(result.width, &column)
    }
}

impl Domain for Simulator<'_> {
    type Value = Value;

    #[inline]
    fn width(&self, value: Value) -> u8 {
        value.width
    }

    #[inline]
    fn constant(&mut self, width: u8, bits: u64) -> Value {
        self.batch.constant(width, bits)
    }

    fn apply(&mut self, op: Op, width: u8, operands: &[Value]) -> Value {
        if op.is_access() {
            let operands: Vec<_> = operands.iter().copied().map(Expected::exactly).collect();
            return self.memory.access(op, &operands, self.batch).bits;
        }
        let result = self.batch.apply(op, width, operands);
        if op.is_arithmetic() { self.with_nans(op, result, operands) } else { result }
    }
}

impl Wave for Simulator<'_> {
    fn unknown(&mut self, bank: Bank, width: u8) -> Value {
        let mut draw = |_| self.rng.u64(..) & mask(width);
        let column = if bank == Bank::Vgpr { std::array::from_fn(&mut draw) } else { by_wave(&mut draw) };
        self.batch.store(width, &column)
    }

    fn ballot(&mut self, bit: Value) -> Value {
        let bits = &self.batch[bit];
        let column = by_wave(|first| (first..first + LANES).fold(0, |word, at| word | bits[at] << self.place(at)));
        self.batch.store(self.processor.lanes(), &column)
    }

    fn lane_bit(&mut self, mask: Value) -> Value {
        let column = std::array::from_fn(|at| self.batch[mask][at] >> self.place(at) & 1);
        self.batch.store(1, &column)
    }

    fn first_lane(&mut self, value: Value) -> Value {
        let column = by_wave(|first| self.batch[value][first]);
        self.batch.store(value.width, &column)
    }

    fn mode_register(&mut self) -> Option<&mut FloatMode> {
        Some(&mut self.mode)
    }

    fn begin(&mut self, row: &Row) {
        self.minds_signals = row.has(Traits::QUIET);
        self.batch.mode = row.guard.imposed_on(self.mode);
        if self.minds_signals && !self.processor.has(Features::FLUSHING_MIN_MAX) {
            self.batch.mode = self.mode.with_denormals_of(FloatMode::default());
        }
    }

    fn finish(&mut self) {
        self.batch.mode = self.mode;
        self.batch.sweep();
    }

    #[inline]
    fn retain(&mut self, value: Value) {
        self.batch.hold(value);
    }

    #[inline]
    fn release(&mut self, value: Value) {
        self.batch.release(value);
    }
}
