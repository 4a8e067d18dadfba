//! What tests and proofs have in common, so that a statement is written once for both.

use super::batch::Column;
use crate::ir::bits::mask;
use crate::ir::float::Format;
use crate::ir::{Domain, FloatMode, Promise};

/// A domain in which a value stands for many cases at once: a batch of test vectors, or all inputs.
pub trait Logic: Domain {
    /// Some of the cases.
    type Set: Copy + PartialEq;

    const NONE: Self::Set;

    fn both(&mut self, first: Self::Set, second: Self::Set) -> Self::Set;

    fn others(&mut self, set: Self::Set) -> Self::Set;

    /// The cases in which the bits under the mask are the wanted ones.
    fn matching(&mut self, value: Self::Value, mask: u64, wanted: u64) -> Self::Set;

    /// The cases in which a float is in one of the [`class`](crate::ir::float::class)es.
    fn in_classes(&mut self, value: Self::Value, classes: u16) -> Self::Set;

    /// The value that is `bits` in these cases, and zero in the others.
    fn spread(&mut self, set: Self::Set, width: u8, bits: u64) -> Self::Value;

    /// Sets the mode of the operations that follow.
    fn set_mode(&mut self, mode: FloatMode);

    /// Says that only these cases matter.
    fn assume(&mut self, _: Self::Set) {}

    /// The same value, which is that of a node of a DAG. A prover looks for an earlier one that equals it.
    fn merged(&mut self, value: Self::Value) -> Self::Value {
        value
    }

    /// The same set, perhaps in a simpler form.
    fn simplified(&mut self, set: Self::Set) -> Self::Set {
        set
    }

    /// Keeps a value usable until it is released.
    fn hold(&mut self, _: Self::Value) {}

    fn release(&mut self, _: Self::Value) {}

    /// Lets go of every value that is not held.
    fn tidy(&mut self) {}

    #[inline]
    fn either(&mut self, first: Self::Set, second: Self::Set) -> Self::Set {
        let (first, second) = (self.others(first), self.others(second));
        let neither = self.both(first, second);
        self.others(neither)
    }

    #[inline]
    fn without(&mut self, set: Self::Set, left_out: Self::Set) -> Self::Set {
        let rest = self.others(left_out);
        self.both(set, rest)
    }

    /// The cases in which a value keeps a promise.
    fn keeping(&mut self, value: Self::Value, promise: Promise) -> Self::Set {
        let width = self.width(value);
        let has_bits = self.matching(value, (promise.zeros | promise.ones) & mask(width), promise.ones & mask(width));
        let copies = mask(width) & !mask(width.saturating_sub(promise.sign_bits));
        let (is_small, is_small_negative) = (self.matching(value, copies, 0), self.matching(value, copies, copies));
        let has_copies = self.either(is_small, is_small_negative);
        let keeps = self.both(has_bits, has_copies);
        let is_banned = Format::try_of(width).map_or(Self::NONE, |_| self.in_classes(value, promise.never));
        self.without(keeps, is_banned)
    }

    /// The cases in which some bit under the mask is set.
    #[inline]
    fn touching(&mut self, value: Self::Value, mask: u64) -> Self::Set {
        let clear = self.matching(value, mask, 0);
        self.others(clear)
    }
}

/// A statement about all values of some unknowns.
pub trait Conjecture {
    /// The width of each unknown.
    fn widths(&self) -> &[u8];

    /// Telling values, in a column for each unknown.
    fn samples(&self, seed: u64) -> Vec<Column>;

    /// For each part of the statement, the cases in which it is false. The caller holds the unknowns.
    fn failures<D: Logic>(&self, d: &mut D, unknowns: &[D::Value]) -> Vec<D::Set>;
}
