//! Integer division, which no processor has: by multiplication with a reciprocal.

use super::promote::{Held, Promoter};
use crate::analysis::Facts;
use crate::ir::bits::{mask, signed};
use crate::ir::{Domain, Extension, Op, term};

impl Promoter<'_, '_> {
    pub(super) fn divide(&mut self, op: Op, a: Held, b: Held) -> Held {
        let (is_signed, is_remainder) = (matches!(op, Op::SDiv | Op::SRem), matches!(op, Op::URem | Op::SRem));
        if a.width > 32 {
            return match b.value.constant() {
                Some(divisor @ 1..=64) if op == Op::URem => self.wide_remainder(a, divisor),
                _ => self.refuse(op, a.width),
            };
        }
        let [x, y] =
            [a, b].map(|operand| self.resized(operand, 32, if is_signed { Extension::Sign } else { Extension::Zero }));
        // A remainder does not depend on the divisor's sign.
        let y = if op == Op::SRem && y.value.constant().is_some() { term!(self, (Abs y)) } else { y };
        let is_signed = is_signed && [x, y].iter().any(|operand| self.graph.facts(operand.value).max() >> 31 != 0);
        let remainder = |this: &mut Self, quotient| term!(this, (Sub x (Mul quotient y)));
        let result = match y.value.constant() {
            Some(0) => y,
            Some(divisor) if is_remainder && !is_signed && divisor.is_power_of_two() => {
                term!(self, [And x divisor - 1])
            }
            Some(divisor) if is_remainder && !is_signed => {
                let quotient = self.by_constant(x, divisor);
                let rest = remainder(self, quotient);
                self.graph.assume(rest.value, Facts::at_most(32, divisor - 1));
                rest
            }
            Some(divisor) => {
                let quotient = if is_signed {
                    self.signed_by_constant(x, signed(divisor, 32))
                } else {
                    self.by_constant(x, divisor)
                };
                if is_remainder { remainder(self, quotient) } else { quotient }
            }
            None if is_signed => {
                let [size, divisor] = [x, y].map(|operand| self.magnitude(operand));
                let size = self.by_variable(size, divisor)[usize::from(is_remainder)];
                let negative = if is_remainder { term!(self, [AShr x 31]) } else { term!(self, [AShr (Xor x y) 31]) };
                term!(self, (Sub (Xor size negative) negative))
            }
            None => self.by_variable(x, y)[usize::from(is_remainder)],
        };
        self.resize(result, a.width)
    }

    /// The absolute value, with the leading zeros that its sign bits imply on record.
    fn magnitude(&mut self, x: Held) -> Held {
        let (size, bits) = (term!(self, (Abs x)), 33 - self.graph.facts(x.value).sign_bits);
        self.graph.assume(size.value, Facts::at_most(32, mask(bits)));
        size
    }

    /// What wraps the amount of a shift whose width is over 32 and no power of two.
    fn wide_remainder(&mut self, a: Held, divisor: u64) -> Held {
        let x = self.resize(a, 64);
        let [low, high] = [Op::Trunc, Op::Hi].map(|half| self.apply(half, 32, &[x]));
        let rest = term!(self, [URem (Add [URem low divisor] [Mul [URem high divisor] (1 << 32) % divisor]) divisor]);
        self.resize(rest, a.width)
    }

    fn by_constant(&mut self, x: Held, divisor: u64) -> Held {
        if divisor.is_power_of_two() {
            return term!(self, [LShr x divisor.ilog2().into()]);
        }
        let (largest, twos) = (self.graph.facts(x.value).max(), u64::from(divisor.trailing_zeros()));
        let in_one_word = |divisor, largest: u64| {
            Some(reciprocal(divisor, largest, 0, false))
                .filter(|&(factor, shift)| factor.saturating_mul(largest) <= mask(32) && shift < 32)
        };
        if let Some((factor, shift)) = in_one_word(divisor, largest) {
            return term!(self, [LShr [Mul x factor] shift]);
        }
        let (factor, shift) = reciprocal(divisor, largest, 32, false);
        // Shifting out the divisor's twos first leaves room for the factor.
        if twos > 0 && (factor > mask(32) || in_one_word(divisor >> twos, largest >> twos).is_some()) {
            let shifted = term!(self, [LShr x twos]);
            return self.by_constant(shifted, divisor >> twos);
        }
        match (factor, shift) {
            (factor @ ..=0xffff_ffff, shift) => term!(self, [LShr [MulHiU x factor] shift - 32]),
            // A factor of 33 bits: halve the sum with x so that it cannot overflow.
            (factor, shift) => {
                let high = term!(self, [MulHiU x factor]);
                term!(self, [LShr (Add [LShr (Sub x high) 1] high) shift - 33])
            }
        }
    }

    fn signed_by_constant(&mut self, x: Held, divisor: i64) -> Held {
        let (size, largest) = (divisor.unsigned_abs(), 1 << (32 - self.graph.facts(x.value).sign_bits));
        let quotient = if size == 1 {
            x
        } else if size.is_power_of_two() {
            let shift = u64::from(size.ilog2());
            term!(self, [AShr (Add x [LShr [AShr x 31] 32 - shift]) shift])
        } else if let (factor, shift @ ..32) = reciprocal(size, largest, 0, true)
            && factor.saturating_mul(largest) < 1 << 31
        {
            term!(self, (Add [AShr [Mul x factor] shift] [LShr x 31]))
        } else {
            let (factor, shift) = reciprocal(size, largest, 32, true);
            let mut high = term!(self, [MulHiS x factor]);
            if factor >> 31 != 0 {
                high = term!(self, (Add high x));
            }
            term!(self, (Add [AShr high shift - 32] [LShr x 31]))
        };
        if divisor < 0 { self.negate(quotient) } else { quotient }
    }

    /// The quotient and the remainder. Both ways allow for a reciprocal that is one unit in the last place off.
    fn by_variable(&mut self, x: Held, y: Held) -> [Held; 2] {
        let inverse = term!(self, (Rcp (UiToFp y)));
        if self.graph.facts(x.value).max() < 1 << 20 {
            // (x + 1/2) / y is further from a whole number than the rounding errors can carry it.
            let quotient = term!(self, (FpToUiSat (FMul (FAdd (UiToFp x) {self.float(32, 0.5)}) inverse)));
            return [quotient, term!(self, (Sub x (Mul quotient y)))];
        }
        // 2^32 / y from below, one Newton step, and then a quotient that is at most two short
        // (Rodeheffer, "Software Integer Division", 2008).
        let estimate = term!(self, (FpToUiSat (FMul inverse {self.float(32, 4_294_966_784.0)})));
        let refined = term!(self, (Add estimate (MulHiU estimate (Mul {self.negate(y)} estimate))));
        let mut quotient = term!(self, (MulHiU x refined));
        let mut remainder = term!(self, (Sub x (Mul quotient y)));
        for _ in 0..2 {
            let short = term!(self, (Ule y remainder));
            quotient = term!(self, (AddC quotient {self.constant(32, 0)} short));
            remainder = term!(self, (UMin remainder (Sub remainder y)));
        }
        [quotient, remainder]
    }
}

/// The factor and the least shift for which `x * factor >> shift` is `x / divisor`, for every x up to `largest`.
/// If only a negative x can be that large, it may be carried right up to the next quotient, since it rounds the other way.
fn reciprocal(divisor: u64, largest: u64, least_shift: u64, is_negative: bool) -> (u64, u64) {
    let factor = |shift: u64| (1u128 << shift).div_ceil(divisor.into());
    let is_exact = |&shift: &u64| {
        (factor(shift) * u128::from(divisor) - (1 << shift)) * u128::from(largest)
            < (1 << shift) + u128::from(is_negative)
    };
    let shift = (least_shift..64).find(is_exact).unwrap_or(64);
    (factor(shift) as u64, shift)
}

#[cfg(test)]
mod tests {
    use super::reciprocal;

    #[test]
    fn reciprocals_divide_every_small_dividend() {
        for bits in 0..10 {
            for divisor in (3..600u64).filter(|divisor| !divisor.is_power_of_two()) {
                let (factor, shift) = reciprocal(divisor, (1 << bits) - 1, 0, false);
                assert!((0..1 << bits).all(|x| (x * factor) >> shift == x / divisor), "{bits} bits by {divisor}");
                let (factor, shift) = reciprocal(divisor, 1 << bits, 0, true);
                let quotient = |x: i64| ((x * factor as i64) >> shift) + i64::from(x < 0);
                assert!(
                    (-1 << bits..1 << bits).all(|x| quotient(x) == x / divisor as i64),
                    "±{bits} bits by {divisor}"
                );
            }
        }
    }
}
