//! Correctly rounded `fdiv` and `sqrt`, from the hardware's estimates.
//!
//! Each finds a result that is at most one float off, and lets an exact residual choose between it and its neighbour.
//! So nothing rests on the last bit of an estimate, and the code never changes the denormal mode.
//! The exception is the hardware's own sequence for a quotient, which relies on its own estimate.

use super::promote::{Held, Promoter};
use crate::ir::bits::mask;
use crate::ir::float::{Format, class, relation};
use crate::ir::{Domain, Extension, Op, Word, define, fold, term};
use crate::target::Features;

impl Promoter<'_, '_> {
    pub(super) fn folded(&mut self, op: Op, operands: &[Held]) -> Option<Held> {
        let width = operands[0].width;
        let word = |operand: &Held| operand.value.constant().map(|bits| Word { bits, width });
        let words = [word(operands.first()?)?, word(operands.last()?)?];
        fold(op, width, &words[..operands.len()], self.graph.mode()).map(|bits| self.constant(width, bits))
    }

    pub(super) fn quotient(&mut self, a: Held, b: Held) -> Held {
        let format = Format::of(a.width);
        let is_power_of_two = |bits: &u64| bits & mask(format.fraction_bits) == 0;
        if let Some(inverse) = b.value.constant().filter(is_power_of_two).and_then(|bits| format.reciprocal(bits)) {
            return term!(self, [FMul a inverse]);
        }
        if a.width == 16 {
            return self.half_quotient(a, b);
        }
        if let Some(quotient) = self.scaled_quotient(a, b) {
            return quotient;
        }
        // Both significands are from 1/2 to 1, so no step overflows or meets a denormal. Zeros, infinities and NaNs
        // give garbage, which the last instruction replaces.
        let ([n, n_exponent], [d, d_exponent]) = (self.split(a), self.split(b));
        let (n, d) = (term!(self, (FAbs n)), term!(self, (FAbs d)));
        let (up, down) = (term!(self, (Sub n_exponent d_exponent)), term!(self, (Sub d_exponent n_exponent)));
        let residual = |this: &mut Self, n, q| term!(this, (Fma (FNeg d) q n));
        let mut inverse = self.inverse(d);
        if a.width == 64 && d.value.constant().is_none() {
            let one = self.float(64, 1.0);
            inverse = term!(self, (Fma {residual(self, one, inverse)} inverse inverse));
        }
        let rough = term!(self, (FMul n inverse));
        // This is exact wherever the quotient is, so scaling it breaks a tie between denormals as it should.
        let near = term!(self, (Ldexp (Fma {residual(self, n, rough)} inverse rough) up));

        let unscaled = term!(self, (Ldexp near down));
        let rest = residual(self, n, unscaled);
        let leading = self.top_word(near);
        let [exponent, least] = [format.infinity(), 1 << format.fraction_bits].map(|bits| bits >> (a.width - 32));
        let leading = term!(self, [UMax [And leading exponent] least]);
        let leading = self.with_top_word(leading, a.width);
        let half_step = term!(self, (Ldexp leading [Sub down u64::from(format.fraction_bits + 1)]));
        let (error, limit) = (term!(self, (FAbs rest)), term!(self, (FMul d half_step)));
        let is_off = self.compare(error, limit, relation::GREATER);
        let direction = term!(self, [Or [AShr {self.top_word(rest)} 31] 1]);
        let mut step = term!(self, (Select is_off direction {self.constant(32, 0)}));
        if a.width == 64 {
            step = self.apply(Op::SExt, 64, &[step]);
        }
        let mut nearest = term!(self, (Add near step));
        if self.graph.mode().flushes(a.width) {
            // The step may end on a denormal, which the last instruction would pass on.
            nearest = term!(self, (Canonicalize nearest));
        }
        term!(self, (DivFixup nearest b a))
    }

    /// Whether the sequence that `v_div_scale` and `v_div_fmas` were made for is right, and cheaper than the other.
    fn divides_in_steps(&self, divisor: Held) -> bool {
        // The other sequence needs no f64 reciprocal of a constant, and does much of its work on words.
        let is_cheaper = match divisor.width {
            32 => self.divides_quickly,
            _ => self.has_quick_doubles || divisor.value.constant().is_none(),
        };
        // Its steps need denormals, and on gfx6 its mask is faulty.
        is_cheaper && !self.graph.mode().may_flush(divisor.width) && self.graph.features().contains(Features::GFX8)
    }

    fn scaled_quotient(&mut self, a: Held, b: Held) -> Option<Held> {
        if !self.divides_in_steps(b) {
            return None;
        }
        let (width, format) = (a.width, Format::of(a.width));
        let (graph, a, b) = (&mut *self.graph, a.value, b.value);
        // A mask that is known already would leave no `select` for the instruction to match.
        let is_moved = Some(term!(graph, (DivMoves a b a))).filter(|mask| mask.constant().is_none())?;
        let (n, d) = (term!(graph, (DivScale a b a)), term!(graph, (DivScale b b a)));
        let minus_d = term!(graph, [Xor d format.sign()]);
        let newton_steps = if width == 64 { 2 } else { 1 };
        let mut inverse = term!(graph, (Rcp d));
        for _ in 0..newton_steps {
            inverse = term!(graph, (Fma (Fma minus_d inverse {graph.float(width, 1.0)}) inverse inverse));
        }
        let rough = term!(graph, (FMul n inverse));
        // This is exact wherever the quotient is. `llc` leaves it out in f64, and breaks some ties of denormals wrongly.
        let near = term!(graph, (Fma (Fma minus_d rough n) inverse rough));
        let rest = term!(graph, (Fma minus_d near n));
        let nearest = term!(graph, (Select is_moved (DivFmaBack rest inverse near) (DivFma rest inverse near)));
        Some(Held { value: term!(graph, (DivFixup nearest b a)), width })
    }

    /// A quotient of halves is at a tie, or further from one than an f32 can err once it is corrected.
    fn half_quotient(&mut self, a: Held, b: Held) -> Held {
        let [n, d] = [a, b].map(|half| self.apply(Op::FpExt, 32, &[half]));
        let inverse = self.inverse(d);
        let rough = term!(self, (FMul n inverse));
        let near = if self.graph.features().contains(Features::FAST_FMA) {
            term!(self, (Fma (Fma (FNeg d) rough n) inverse rough))
        } else {
            // An fma is slow here. The product of 13 bits and 11 is exact without one.
            let short = term!(self, [And rough !mask(11)]);
            term!(self, (FAdd (FMul (FSub n (FMul d short)) inverse) short))
        };
        let quotient = term!(self, (DivFixup near d n));
        self.apply(Op::FpTrunc, 16, &[quotient])
    }

    pub(super) fn root(&mut self, x: Held) -> Held {
        if x.width == 16 {
            // The roots of halves that come within an f32's error of a tie are all just below it.
            let wide = self.apply(Op::FpExt, 32, &[x]);
            let lowered = term!(self, (FMul (SqrtEstimate wide) {self.float(32, 1.0 - 3.0 / f64::from(1 << 24))}));
            return self.apply(Op::FpTrunc, 16, &[lowered]);
        }
        // Small values are scaled by the square of a power of two, so that no residual is denormal.
        let (small, power) = if x.width == 32 { (0x1f80_0000, 32u64) } else { (0x1000_0000, 128) };
        let is_small = term!(self, [Slt {self.top_word(x)} small]);
        let scaled_if_small = |this: &mut Self, value, power| term!(this, (Ldexp value (Select is_small {this.constant(32, power)} {this.constant(32, 0)})));
        let x = scaled_if_small(self, x, 2 * power);
        let near = if x.width == 32 { term!(self, (SqrtEstimate x)) } else { self.near_root(x) };

        // Tuckerman's test: the root rounds to y when x is above y times the float before, and not above y times the next.
        let (before, next) = (term!(self, [Add near u64::MAX]), term!(self, [Add near 1]));
        let mut root = near;
        for (neighbour, sign) in [(before, relation::LESS | relation::EQUAL), (next, relation::GREATER)] {
            let (rest, zero) = (term!(self, (Fma (FNeg neighbour) near x)), self.constant(x.width, 0));
            root = term!(self, (Select {self.compare(rest, zero, sign)} neighbour root));
        }
        if x.width == 64 {
            root = term!(self, (Select [Class x (class::ZERO | class::POS_INF).into()] x root));
        }
        scaled_if_small(self, root, power.wrapping_neg())
    }

    /// Two Newton steps from an f64 estimate that has 23 good bits. NaN for zero and infinity.
    fn near_root(&mut self, x: Held) -> Held {
        let inverse = term!(self, (Rsq x));
        // One less in the exponent halves it, and its top word is precise enough.
        let half = term!(self, [Sub {self.top_word(inverse)} 1 << 20]);
        let half = self.with_top_word(half, 64);
        (0..2).fold(term!(self, (FMul x inverse)), |root, _| term!(self, (Fma (Fma (FNeg root) root x) half root)))
    }

    /// `frexp.mant` or `frexp.exp`.
    pub(super) fn fraction_or_exponent(&mut self, op: Op, width: u8, x: Held) -> Held {
        if x.width == 16 && !self.graph.features().contains(Features::GFX8) {
            return define(self, op, width, &[x]);
        }
        let mut part = self.split(x)[usize::from(op == Op::FrexpExp)];
        if !self.graph.features().contains(Features::GFX8) {
            // The first generation's instructions are right only for finite values.
            let other = if op == Op::FrexpExp { self.constant(32, 0) } else { term!(self, (Canonicalize x)) };
            part = term!(self, (Select [Class x (class::INF | class::NAN).into()] other part));
        }
        self.resized(part, width, Extension::Sign)
    }

    /// The significand and the exponent of a finite value.
    fn split(&mut self, x: Held) -> [Held; 2] {
        [(Op::FrexpMant, x.width), (Op::FrexpExp, x.width.min(32))]
            .map(|(op, width)| Held { value: self.graph.apply(op, width, &[x.value]), width })
    }

    fn inverse(&mut self, x: Held) -> Held {
        match x.value.constant().and_then(|bits| Format::of(x.width).reciprocal(bits)) {
            Some(bits) => self.constant(x.width, bits),
            None => term!(self, (Rcp x)),
        }
    }

    /// The word that holds the sign and the exponent.
    pub(super) fn top_word(&mut self, x: Held) -> Held {
        if x.width == 64 { self.apply(Op::Hi, 32, &[x]) } else { x }
    }

    fn with_top_word(&mut self, word: Held, width: u8) -> Held {
        let zero = self.constant(32, 0);
        if width == 64 { self.apply(Op::Pair, 64, &[zero, word]) } else { word }
    }
}
