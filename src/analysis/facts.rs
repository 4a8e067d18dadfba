//! The lattice of facts.

use super::Range;
use crate::ir::Promise;
use crate::ir::bits::{mask, only_if, sign_bit, sign_bits, signed};
use crate::ir::float::{Format, class};

#[derive(Debug, Clone, Copy, PartialEq, Eq, Default)]
pub struct Facts {
    /// Bits known to be 0.
    pub zeros: u64,
    /// Bits known to be 1.
    pub ones: u64,
    /// Float classes that the value is never in, beyond those that its known bits rule out. See [`Self::classes`].
    pub never: u16,
    /// At least this many top bits equal the sign bit, itself included.
    pub sign_bits: u8,
    pub width: u8,
    /// The same on every lane of a wave.
    pub uniform: bool,
    pub range: Range,
}

impl Facts {
    #[inline]
    pub fn unknown(width: u8) -> Self {
        Self::from_bits(width, 0, 0)
    }

    #[inline]
    pub fn from_bits(width: u8, zeros: u64, ones: u64) -> Self {
        let (zeros, ones) = (zeros & mask(width), ones & mask(width));
        Self { zeros, ones, never: 0, sign_bits: 1, width, uniform: false, range: Range::OPEN }
    }

    #[inline]
    pub fn constant(width: u8, bits: u64) -> Self {
        Self { sign_bits: sign_bits(bits, width), uniform: true, ..Self::from_bits(width, !bits, bits) }
    }

    /// An unsigned value no greater than `bound`.
    #[inline]
    pub fn at_most(width: u8, bound: u64) -> Self {
        Self::from_bits(width, !mask(64 - bound.leading_zeros() as u8), 0)
    }

    pub fn promised(width: u8, promise: Promise) -> Self {
        let facts = Self { never: promise.never, ..Self::from_bits(width, promise.zeros, promise.ones) };
        facts.with_sign_bits(promise.sign_bits.into()).tightened()
    }

    #[inline]
    pub fn with_sign_bits(self, count: i32) -> Self {
        Self { sign_bits: count.clamp(1, self.width.into()) as u8, ..self }
    }

    #[inline]
    pub fn is_constant(&self) -> bool {
        self.zeros | self.ones == mask(self.width)
    }

    #[inline]
    pub fn as_constant(&self) -> Option<u64> {
        self.is_constant().then_some(self.ones)
    }

    /// The largest unsigned value, which is also the set of bits that may be 1.
    #[inline]
    pub fn max(&self) -> u64 {
        !self.zeros & mask(self.width)
    }

    /// The least and greatest signed values.
    #[inline]
    pub fn signed_range(&self) -> (i64, i64) {
        let (sign, limit) = (sign_bit(self.width), mask(self.width - self.sign_bits) as i64);
        let least = signed(self.ones | self.max() & sign, self.width);
        let greatest = signed(self.max() & !sign | self.ones & sign, self.width);
        let bounds = self.range.integers();
        (least.max(!limit).max(bounds.0), greatest.min(limit).min(bounds.1))
    }

    /// The least and greatest unsigned values.
    #[inline]
    pub fn unsigned_range(&self) -> (u64, u64) {
        match self.range.integers() {
            (least @ 0.., greatest) => (self.ones.max(least as u64), self.max().min(greatest as u64)),
            _ => (self.ones, self.max()),
        }
    }

    /// The float classes that the value may be in.
    pub fn classes(&self) -> u16 {
        let Some(format) = Format::try_of(self.width) else { return class::ALL };
        if self.zeros | self.ones == 0 {
            return class::ALL & !self.never;
        }
        let (exponent, fraction, quiet) = (format.infinity(), mask(format.fraction_bits), format.quiet_bit());
        let can_clear = |bits: u64| self.ones & bits == 0;
        let can_fill = |bits: u64| self.zeros & bits == 0;
        let can_touch = |bits: u64| self.max() & bits != 0;
        let possible = only_if(can_clear(exponent | fraction), class::ZERO)
            | only_if(can_clear(exponent) && can_touch(fraction), class::DENORMAL)
            | only_if(can_touch(exponent) && self.ones & exponent != exponent, class::NORMAL)
            | only_if(can_fill(exponent) && can_clear(fraction), class::INF)
            | only_if(can_fill(exponent | quiet), class::QUIET)
            | only_if(can_fill(exponent) && can_clear(quiet) && can_touch(quiet - 1), class::SIGNALLING);
        let signs =
            only_if(can_clear(format.sign()), class::POSITIVE) | only_if(can_fill(format.sign()), class::NEGATIVE);
        possible & (signs | class::NAN) & !self.never
    }

    /// Passes what the sign bits say on to the known bits, and back.
    #[inline]
    pub fn tightened(mut self) -> Self {
        let (spare, copies) = (64 - self.width, mask(self.width) & !mask(self.width - self.sign_bits));
        if self.zeros & copies != 0 {
            self.zeros |= copies;
            self.sign_bits = (self.zeros << spare).leading_ones() as u8;
        } else if self.ones & copies != 0 {
            self.ones |= copies;
            self.sign_bits = (self.ones << spare).leading_ones() as u8;
        }
        self.uniform |= self.is_constant();
        self
    }

    /// What is known when both hold.
    #[inline]
    pub fn and(self, other: Self) -> Self {
        Self {
            zeros: self.zeros | other.zeros,
            ones: self.ones | other.ones,
            never: self.never | other.never,
            sign_bits: self.sign_bits.max(other.sign_bits),
            width: self.width,
            uniform: self.uniform | other.uniform,
            range: self.range.and(other.range),
        }
        .tightened()
    }

    /// What is known of a value that is one or the other. It has no range, which would grow for long around a loop.
    #[inline]
    pub fn or(self, other: Self) -> Self {
        Self {
            zeros: self.zeros & other.zeros,
            ones: self.ones & other.ones,
            never: if self.never | other.never == 0 { 0 } else { class::ALL & !(self.classes() | other.classes()) },
            sign_bits: self.sign_bits.min(other.sign_bits),
            width: self.width,
            uniform: false,
            range: Range::OPEN,
        }
    }

    /// Whether no value fits, which only an unsound rule or an impossible promise can cause.
    pub fn is_contradictory(&self) -> bool {
        self.zeros & self.ones != 0
            || self.range.least > self.range.greatest
            || (self.never != 0 && self.classes() == 0)
    }

    /// Whether the facts hold for this value.
    pub fn admit(&self, bits: u64) -> bool {
        let (least, greatest) = self.range.integers();
        let is_in_span = |format: Format| {
            let (Range { low, high, smallest, .. }, value) = (self.range, format.decode(bits));
            !(value < low.into() || value > high.into() || (value != 0.0 && value.abs() < smallest.into()))
        };
        bits & self.zeros == 0
            && (least..=greatest).contains(&signed(bits, self.width))
            && Format::try_of(self.width).is_none_or(is_in_span)
            && !bits & self.ones == 0
            && sign_bits(bits, self.width) >= self.sign_bits
            && Format::try_of(self.width).is_none_or(|format| format.class_of(bits) & self.classes() != 0)
    }
}
