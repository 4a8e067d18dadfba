//! Integer division, which no processor has: by multiplication with a reciprocal.

use super::promote::{Held, Promoter};
use crate::analysis::Facts;
use crate::ir::bits::{mask, signed};
use crate::ir::words::words;
use crate::ir::{Domain, Extension, Op, term};
use crate::target::Features;

impl Promoter<'_, '_> {
    pub(super) fn divide(&mut self, op: Op, a: Held, b: Held) -> Held {
        let (is_signed, is_remainder) = (matches!(op, Op::SDiv | Op::SRem), matches!(op, Op::URem | Op::SRem));
        let extension = if is_signed { Extension::Sign } else { Extension::Zero };
        let [x, y] = [a, b].map(|operand| self.resized(operand, a.width.next_multiple_of(32), extension));
        // A remainder does not depend on the divisor's sign.
        let y = if op == Op::SRem && y.value.constant().is_some() { term!(self, (Abs y)) } else { y };
        let (width, top) = (x.width, u64::from(x.width - 1));
        let is_signed = is_signed && [x, y].iter().any(|operand| self.graph.facts(operand.value).max() >> top != 0);
        let result = match y.value.constant() {
            Some(0) => y,
            Some(divisor) if is_signed && is_remainder => self.signed_remainder_by_constant(x, signed(divisor, width)),
            Some(divisor) if is_signed => self.signed_by_constant(x, signed(divisor, width)),
            Some(divisor) if is_remainder => self.remainder_by_constant(x, divisor),
            Some(divisor) => self.by_constant(x, divisor),
            None if is_signed => {
                let [size, divisor] = [x, y].map(|operand| self.magnitude(operand));
                let size = self.by_variable(size, divisor)[usize::from(is_remainder)];
                let negative = if is_remainder { term!(self, [AShr x top]) } else { term!(self, [AShr (Xor x y) top]) };
                term!(self, (Sub (Xor size negative) negative))
            }
            None => self.by_variable(x, y)[usize::from(is_remainder)],
        };
        self.resize(result, a.width)
    }

    /// The absolute value, with the leading zeros that its sign bits imply on record.
    fn magnitude(&mut self, x: Held) -> Held {
        let (size, bits) = (term!(self, (Abs x)), x.width + 1 - self.graph.facts(x.value).sign_bits);
        self.graph.assume(size.value, Facts::at_most(x.width, mask(bits)));
        size
    }

    /// The value as one word, if it has two and the high one is known to be zero.
    fn as_word(&mut self, x: Held) -> Option<Held> {
        (x.width == 64 && self.graph.facts(x.value).max() <= mask(32)).then(|| self.resize(x, 32))
    }

    fn remainder_by_constant(&mut self, x: Held, divisor: u64) -> Held {
        if divisor.is_power_of_two() {
            return term!(self, [And x divisor - 1]);
        }
        let quotient = self.by_constant(x, divisor);
        // A remainder that fits a word needs only the low words.
        let width = if divisor <= mask(32) { 32 } else { 64 };
        let rest = term!(self, (Sub {self.resize(x, width)} [Mul {self.resize(quotient, width)} divisor]));
        self.graph.assume(rest.value, Facts::at_most(width, divisor - 1));
        self.resize(rest, x.width)
    }

    fn signed_remainder_by_constant(&mut self, x: Held, divisor: i64) -> Held {
        let quotient = self.signed_by_constant(x, divisor);
        let bits = (u64::BITS + 1 - (divisor.unsigned_abs() - 1).leading_zeros()) as u8;
        let width = if bits <= 32 { 32 } else { x.width };
        let rest = term!(self, (Sub {self.resize(x, width)} [Mul {self.resize(quotient, width)} divisor as u64]));
        self.graph.assume(rest.value, Facts::unknown(width).with_sign_bits(i32::from(width + 1) - i32::from(bits)));
        self.resized(rest, x.width, Extension::Sign)
    }

    fn by_constant(&mut self, x: Held, divisor: u64) -> Held {
        if divisor.is_power_of_two() {
            return term!(self, [LShr x divisor.ilog2().into()]);
        }
        let (largest, twos) = (self.graph.facts(x.value).max(), u64::from(divisor.trailing_zeros()));
        let (width, all) = (u64::from(x.width), u128::from(mask(x.width)));
        if divisor > largest / 2 {
            let fits_once = term!(self, (Ule {self.constant(x.width, divisor)} x));
            return self.resize(fits_once, x.width);
        }
        if let Some(word) = self.as_word(x) {
            let quotient = self.by_constant(word, divisor);
            return self.resize(quotient, 64);
        }
        let in_low_half = |divisor, largest: u64| {
            Some(reciprocal(divisor, largest, 0, false))
                .filter(|&(factor, shift)| factor.saturating_mul(largest.into()) <= all && shift < width)
        };
        let (factor, shift) = reciprocal(divisor, largest, width, false);
        // The scalar unit has the high half of a product as quickly as the low one.
        if shift == 32 && self.multiplies_on_scalar_unit(&[x]) {
            return term!(self, [MulHiU x factor as u64]);
        }
        if let Some((factor, shift)) = in_low_half(divisor, largest) {
            return term!(self, [LShr [Mul x factor as u64] shift]);
        }
        // Shifting out the divisor's twos first leaves room for the factor.
        if twos > 0 && (factor > all || in_low_half(divisor >> twos, largest >> twos).is_some()) {
            let shifted = term!(self, [LShr x twos]);
            return self.by_constant(shifted, divisor >> twos);
        }
        let high = term!(self, [MulHiU x factor as u64]);
        if factor <= all {
            return term!(self, [LShr high shift - width]);
        }
        // The factor has one more bit: halve the sum with x so that it cannot overflow.
        term!(self, [LShr (Add [LShr (Sub x high) 1] high) shift - width - 1])
    }

    fn signed_by_constant(&mut self, x: Held, divisor: i64) -> Held {
        let (size, largest) = (divisor.unsigned_abs(), 1 << (x.width - self.graph.facts(x.value).sign_bits));
        let (width, top) = (u64::from(x.width), u64::from(x.width - 1));
        if size.is_power_of_two() {
            let shift = u64::from(size.ilog2());
            let quotient = match shift {
                0 => x,
                _ => term!(self, [AShr (Add x [LShr [AShr x top] width - shift]) shift]),
            };
            return if divisor < 0 { self.negate(quotient) } else { quotient };
        }
        // The high half of a word is read with no shift. A byte needs so few bits that its factor may be inline instead.
        let least_shift = if (1 << 8..=1 << 15).contains(&largest) { 16 } else { 0 };
        let rounded_down = if let (factor, shift) = reciprocal(size, largest, least_shift, true)
            && shift < width
            && factor.saturating_mul(largest.into()) < 1 << top
        {
            term!(self, [AShr [Mul x factor as u64] shift])
        } else {
            let (factor, shift) = reciprocal(size, largest, width, true);
            let mut high = term!(self, [MulHiS x factor as u64]);
            if factor >> top != 0 {
                high = term!(self, (Add high x));
            }
            term!(self, [AShr high shift - width])
        };
        match divisor {
            ..0 => term!(self, (Sub [AShr x top] rounded_down)),
            _ => term!(self, (Add rounded_down [LShr x top])),
        }
    }

    /// The quotient and the remainder.
    fn by_variable(&mut self, x: Held, y: Held) -> [Held; 2] {
        match [x, y].map(|operand| self.as_word(operand)) {
            [Some(x), Some(y)] => self.word_by_variable(x, y).map(|word| self.resize(word, 64)),
            _ if x.width == 32 => self.word_by_variable(x, y),
            // The processors with this instruction are those whose f64 arithmetic runs at the full rate.
            _ if self.graph.features().contains(Features::FMAC_F64) => self.long_by_doubles(x, y),
            _ => self.long_by_integers(x, y),
        }
    }

    /// Each of two steps finds over 40 bits of the quotient from below, which leaves it at most one short.
    fn long_by_doubles(&mut self, x: Held, y: Held) -> [Held; 2] {
        let divisor = term!(self, (UiToFp y));
        let estimate = term!(self, (Rcp divisor));
        // A Newton step that aims low by more than all the roundings can add.
        let error = term!(self, (Fma (FNeg divisor) estimate {self.float(64, 1.0 - 2f64.powi(-48))}));
        let inverse = term!(self, (Fma error estimate estimate));
        let rough = term!(self, (FMul (UiToFp x) inverse));
        let first = self.convert(Op::FpToUi, 64, rough, true);
        let rest = term!(self, (Sub x (Mul first y)));
        let rough = term!(self, (FMul (UiToFp rest) inverse));
        let word = self.apply(Op::FpToUiSat, 32, &[rough]);
        let second = self.resize(word, 64);
        let results = [term!(self, (Add first second)), term!(self, (Sub rest (Mul second y)))];
        self.corrected(results, y)
    }

    /// As for words, with a second Newton step.
    fn long_by_integers(&mut self, x: Held, y: Held) -> [Held; 2] {
        let [low, high] = words(self, y).map(|word| term!(self, (UiToFp word)));
        let inverse = term!(self, (Rcp (FAdd [Ldexp high 32] low)));
        let scaled = term!(self, (FMul inverse {self.float(32, 2f64.powi(64) - 2f64.powi(43))}));
        let (mut estimate, minus_y) = (self.convert(Op::FpToUi, 64, scaled, true), self.negate(y));
        for _ in 0..2 {
            estimate = term!(self, (Add estimate (MulHiU estimate (Mul minus_y estimate))));
        }
        let quotient = term!(self, (MulHiU x estimate));
        let results = [quotient, term!(self, (Sub x (Mul quotient y)))];
        (0..2).fold(results, |results, _| self.corrected(results, y))
    }

    /// Mends a 64-bit quotient that may be one short.
    fn corrected(&mut self, [quotient, remainder]: [Held; 2], y: Held) -> [Held; 2] {
        let short = term!(self, (Ule y remainder));
        [term!(self, (Add quotient {self.resize(short, 64)})), term!(self, (Select short (Sub remainder y) remainder))]
    }

    /// Both ways allow for a reciprocal that is one unit in the last place off.
    fn word_by_variable(&mut self, x: Held, y: Held) -> [Held; 2] {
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
fn reciprocal(divisor: u64, largest: u64, least_shift: u64, is_negative: bool) -> (u128, u64) {
    let factor = |shift: u64| (1u128 << shift).div_ceil(divisor.into());
    let is_exact = |&shift: &u64| {
        (factor(shift) * u128::from(divisor) - (1 << shift)) * u128::from(largest)
            < (1 << shift) + u128::from(is_negative)
    };
    let shift = (least_shift..128).find(is_exact).expect("a divisor of at most 63 bits needs no greater shift");
    (factor(shift), shift)
}

#[cfg(test)]
mod tests {
    use super::reciprocal;

    #[test]
    fn reciprocals_divide_every_small_dividend() {
        for bits in 0..10 {
            for divisor in (3..600u64).filter(|divisor| !divisor.is_power_of_two()) {
                let (factor, shift) = reciprocal(divisor, (1 << bits) - 1, 0, false);
                assert!(
                    (0..1 << bits).all(|x| (x * factor as u64) >> shift == x / divisor),
                    "{bits} bits by {divisor}"
                );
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
