//! Float operations that gfx6 lacks, and that come down to bit operations, so that no rule could prove them for NaNs.

use super::promote::{Held, Promoter};
use crate::ir::float::relation;
use crate::ir::{Domain, Op, fma_to_half, term};
use crate::target::Features;

/// The high word of 2^52, from where on every f64 is whole.
const ALL_WHOLE: u64 = 0x4330_0000;

impl Promoter<'_, '_> {
    /// `None` if the processor can do without this.
    pub(super) fn emulated(&mut self, op: Op, operands: &[Held]) -> Option<Held> {
        if self.graph.features().contains(Features::GFX8) {
            return None;
        }
        let a = operands[0];
        Some(match (op, a.width) {
            (Op::Floor | Op::Ceil | Op::FTrunc | Op::Rint, 64) => self.whole_double(op, a),
            (Op::Fma, 16) => fma_to_half(self, [a, operands[1], operands[2]]),
            (_, 16) if op.is_opaque() => self.through_singles(op, operands),
            _ => return None,
        })
    }

    /// An f16 operation as the f32 one.
    fn through_singles(&mut self, op: Op, operands: &[Held]) -> Held {
        let singles: Vec<Held> = operands.iter().map(|&half| self.apply(Op::FpExt, 32, &[half])).collect();
        let single = self.apply(op, 32, &singles);
        self.apply(Op::FpTrunc, 16, &[single])
    }

    /// Adding and removing 2^52 rounds to nearest, and a step of one corrects the direction.
    fn whole_double(&mut self, op: Op, a: Held) -> Held {
        let (zero, high) = (self.constant(32, 0), self.apply(Op::Hi, 32, &[a]));
        let double_if = |this: &mut Self, condition: Held, high: Held| {
            let high = term!(this, (Select condition high zero));
            this.apply(Op::Pair, 64, &[zero, high])
        };
        // High words order as f32 values do, and those that look like NaNs are large.
        let (size, limit) = (term!(self, (FAbs high)), self.constant(32, ALL_WHOLE));
        let is_small = self.compare(size, limit, relation::LESS);
        let (x, limit) = match op {
            Op::Floor | Op::Ceil => (a, term!(self, (CopySign limit high))),
            _ => (term!(self, (FAbs a)), limit),
        };
        let shift = double_if(self, is_small, limit);
        let mut whole = term!(self, (FSub (FAdd x shift) shift));
        if op != Op::Rint {
            let (overshot, step) = if op == Op::Ceil { (relation::LESS, 1f64) } else { (relation::GREATER, -1f64) };
            let (is_off, step) = (self.compare(whole, x, overshot), self.constant(32, step.to_bits() >> 32));
            whole = term!(self, (FAdd whole {double_if(self, is_off, step)}));
        }
        term!(self, (CopySign whole a))
    }
}
