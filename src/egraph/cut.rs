//! Bitwise functions of up to three classes, as truth tables.

use super::View;
use crate::ir::Id;

/// Bit `n` is the function's value where the inputs are the bits of `n`.
pub type Truth = u8;

pub const INPUTS: [Truth; 3] = [0xaa, 0xcc, 0xf0];
/// A class as a function of up to three others.
#[derive(Debug, Clone, Copy, Default)]
pub struct Cut {
    pub leaves: [Id; 3],
    pub count: usize,
    pub truth: Truth,
    /// The operations between the class and the leaves, and how many of those nothing else needs.
    pub size: u32,
    pub private: u32,
}

impl Cut {
    /// A class as a function of itself, or all ones as a function of nothing.
    pub fn trivial(view: &View, class: Id) -> Self {
        let facts = view.facts(class);
        match facts.as_constant() {
            Some(_) if facts.zeros == 0 => Self { truth: Truth::MAX, ..Self::default() },
            _ => Self { leaves: [class; 3], count: 1, truth: INPUTS[0], size: 0, private: 0 },
        }
    }

    /// Both cuts' truth tables over their leaves together, if those are at most three.
    pub fn joined(&self, other: &Self) -> Option<(Self, Truth)> {
        let (mut cut, mut places) = (*self, [0; 3]);
        for (place, leaf) in places.iter_mut().zip(&other.leaves[..other.count]) {
            *place = cut.leaves[..cut.count].iter().position(|own| own == leaf).unwrap_or(cut.count);
            *cut.leaves.get_mut(*place)? = *leaf;
            cut.count = cut.count.max(*place + 1);
        }
        let row = |own: u8| (0..other.count).fold(0, |row, leaf| row | (own >> places[leaf] & 1) << leaf);
        (cut.size, cut.private) = (self.size + other.size, self.private + other.private);
        Some((cut, (0..8).fold(0, |truth, own| truth | (other.truth >> row(own) & 1) << own)))
    }
}
