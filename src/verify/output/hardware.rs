//! Float operators as the least helpful hardware performs them.

use fastrand::Rng;

use super::batch::{Batch, LANES, Value, members};
use super::interpret::Expected;
use super::memory::Memory;
use crate::ir::bits::mask;
use crate::ir::float::{Format, class};
use crate::ir::{Domain, Op};

/// The domain that one instruction is evaluated in.
pub struct Hardware<'m> {
    pub batch: &'m mut Batch,
    pub rng: &'m mut Rng,
    pub memory: &'m mut Memory,
    /// The instruction has [`Traits::QUIET`](crate::target::Traits::QUIET).
    pub minds_signals: bool,
}

impl Domain for Hardware<'_> {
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
        if !op.is_arithmetic() {
            return result;
        }
        let (batch, format) = (&mut *self.batch, Format::of(width));
        let (mut nans, mut column) = (batch.nans(result), batch[result]);
        if op == Op::Clamp && !batch.mode.dx10_clamp {
            nans = batch.nans(operands[0]);
        }
        for &operand in operands.iter().filter(|_| self.minds_signals && op != Op::Clamp) {
            let signals = |&at: &usize| format.class_of(batch[operand][at]) == class::SIGNALLING;
            for at in members(batch.nans(operand)).filter(signals) {
                if batch.mode.ieee {
                    nans |= 1 << at;
                } else if nans >> at & 1 == 1 {
                    (column[at], nans) = (batch[operand][at], nans & !(1 << at));
                }
            }
        }
        // The lanes of a wave get the same NaN, or a uniform value would stop being one.
        let noise = self.rng.u64(..);
        members(nans)
            .for_each(|at| column[at] = noise.rotate_left((at / LANES) as u32) & mask(width) | format.quiet_nan());
        batch.store(width, &column)
    }
}
