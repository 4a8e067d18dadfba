//! Replaces exponentials, logarithms, sines and cosines with steps around the hardware's estimates.
//!
//! Each is recorded as an [`Estimate`], which holds the bounds on its error.

use std::borrow::Cow;
use std::f64::consts;

use crate::ir::float::{Format, relation};
use crate::ir::{Dag, Domain, Estimate, Flags, Id, Op, library_function, term};
use crate::target::{Features, Processor};

/// The power of two that takes any denormal f32 into the normal range.
const LIFT: i32 = 32;

/// Past this, every exponential of an f32 is zero or infinite.
const WIDEST_POWER: f64 = 128.0;

pub fn expand_functions<'d>(dag: &'d Dag, processor: &Processor) -> Cow<'d, Dag> {
    if !dag.nodes.iter().any(|node| library_function(node.op).is_some()) {
        return Cow::Borrowed(dag);
    }
    let (mut estimates, uses) = (Vec::new(), dag.use_counts());
    let mut expanded = dag.rewritten(|new, id, node, _| {
        library_function(node.op).filter(|_| node.width < 64 && uses[usize::from(id)] > 0)?;
        let flags = dag.flags[usize::from(id)];
        let is_loose = flags.contains(Flags::AFN) || node.width == 16;
        let minds_denormals = !is_loose && !dag.mode.flush_f32;
        let (x, mut steps) = (node[0], Steps { d: new, is_loose, minds_denormals });
        let value = match node.op {
            Op::Exp2 => steps.exp2(x),
            Op::Exp => steps.exp(x, consts::LOG2_E),
            Op::Exp10 => steps.exp(x, consts::LOG2_10),
            Op::Log2 => steps.log2(x),
            Op::Log => steps.log(x, consts::LN_2),
            Op::Log10 => steps.log(x, consts::LOG10_2),
            Op::Sin => steps.wave(Op::SinEstimate, x, processor),
            _ => steps.wave(Op::CosEstimate, x, processor),
        };
        estimates.push(Estimate { value, exact: new.push(node, flags) });
        Some(value)
    });
    expanded.estimates.extend(estimates);
    Cow::Owned(expanded)
}

struct Steps<'d> {
    d: &'d mut Dag,
    /// One product will do for a change of base.
    is_loose: bool,
    /// The f32 estimates take and give no denormals, and here that matters.
    minds_denormals: bool,
}

impl Steps<'_> {
    fn exp2(&mut self, x: Id) -> Id {
        let d = &mut *self.d;
        if !self.minds_denormals {
            return term!(d, (Exp2Estimate x));
        }
        let least_normal_power = d.float(32, f64::from(f32::MIN_POSITIVE).log2());
        let is_tiny = d.compare(x, least_normal_power, relation::LESS);
        let lifted = term!(d, (Exp2Estimate (Select is_tiny (FAdd x {d.float(32, LIFT.into())}) x)));
        term!(d, (Select is_tiny (FMul lifted {d.float(32, 2f64.powi(-LIFT))}) lifted))
    }

    fn log2(&mut self, x: Id) -> Id {
        let d = &mut *self.d;
        if !self.minds_denormals {
            return term!(d, (Log2Estimate x));
        }
        let least_normal = d.float(32, f32::MIN_POSITIVE.into());
        let is_tiny = d.compare(x, least_normal, relation::LESS);
        let lifted = term!(d, (Log2Estimate (Select is_tiny (FMul x {d.float(32, 2f64.powi(LIFT))}) x)));
        term!(d, (Select is_tiny (FAdd lifted {d.float(32, (-LIFT).into())}) lifted))
    }

    /// `scale` is the logarithm of the base, to base 2.
    fn exp(&mut self, x: Id, scale: f64) -> Id {
        if self.d.width(x) == 16 {
            let single = self.d.apply(Op::FpExt, 32, &[x]);
            let power = self.exp(single, scale);
            return self.d.apply(Op::FpTrunc, 16, &[power]);
        }
        let d = &mut *self.d;
        if self.is_loose {
            return term!(d, (Exp2Estimate (FMul x {d.float(32, scale)})));
        }
        let [head, tail] = split(d, scale);
        let limited = term!(d, (FMin (FMax x {d.float(32, -WIDEST_POWER)}) {d.float(32, WIDEST_POWER)}));
        let power = term!(d, (FMul limited head));
        // The tail reads x itself, and so brings back a NaN or an infinity.
        let lost = term!(d, (Fma x tail (Fma limited head (FNeg power))));
        let whole = term!(d, (Rint power));
        term!(d, (Ldexp (Exp2Estimate (FAdd (FSub power whole) lost)) (FpToSiSat whole)))
    }

    /// `scale` is the logarithm of 2, to the base.
    fn log(&mut self, x: Id, scale: f64) -> Id {
        let (binary, d) = (self.log2(x), &mut *self.d);
        if self.is_loose {
            return term!(d, (FMul binary {d.float(d.width(x), scale)}));
        }
        let [head, tail] = split(d, scale);
        term!(d, (Fma binary head (FMul binary tail)))
    }

    fn wave(&mut self, estimate: Op, x: Id, processor: &Processor) -> Id {
        let d = &mut *self.d;
        let mut turns = term!(d, (FMul x {d.float(d.width(x), consts::TAU.recip())}));
        if !processor.has(Features::GFX9) {
            // These processors take at most 256 turns.
            turns = term!(d, (Fract turns));
        }
        d.op(estimate, [turns])
    }
}

/// A positive number as the sum of two positive f32 values, whose products with an infinity therefore never cancel.
fn split(d: &mut Dag, value: f64) -> [Id; 2] {
    let format = Format::of(32);
    let nearest = format.encode(value);
    let head = format.decode(nearest - u64::from(format.decode(nearest) >= value));
    [head, value - head].map(|part| d.float(32, part))
}
