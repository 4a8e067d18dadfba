//! Sets of the cases that some conditions tell apart.

use std::ops::{BitAnd, BitOr, BitXor, Not};

const WORDS: usize = 4;

/// A world is a choice of one cell for each tested value. A set may also hold numbers that are those of no world.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Default)]
pub(super) struct Worlds([u64; WORDS]);

impl Worlds {
    pub const LIMIT: usize = 64 * WORDS;

    pub fn insert(&mut self, world: usize) {
        self.0[world / 64] |= 1 << (world % 64);
    }

    pub fn is_empty(self) -> bool {
        self == Self::default()
    }

    pub fn is_within(self, other: Self) -> bool {
        (self & !other).is_empty()
    }

    pub fn count(self) -> u32 {
        self.0.iter().map(|word| word.count_ones()).sum()
    }
}

impl Not for Worlds {
    type Output = Self;

    fn not(self) -> Self {
        Self(self.0.map(|word| !word))
    }
}

impl BitAnd for Worlds {
    type Output = Self;

    fn bitand(self, other: Self) -> Self {
        Self(std::array::from_fn(|index| self.0[index] & other.0[index]))
    }
}

impl BitOr for Worlds {
    type Output = Self;

    fn bitor(self, other: Self) -> Self {
        Self(std::array::from_fn(|index| self.0[index] | other.0[index]))
    }
}

impl BitXor for Worlds {
    type Output = Self;

    fn bitxor(self, other: Self) -> Self {
        Self(std::array::from_fn(|index| self.0[index] ^ other.0[index]))
    }
}
