//! Merges each new value with an earlier one that simulation cannot tell from it, once the two are proved equal.
//!
//! The two sides of a query then share all that leads up to the next difference, and each proof is a local one.

use std::hash::BuildHasher;

use rustc_hash::{FxBuildHasher, FxHashMap};

use super::Blaster;
use super::aig::{Bit, Circuit, ROUNDS};
use super::floats::quiet_bits;
use super::settle::Refinement;
use super::words::BitVector;
use crate::ir::float::Format;

/// How many earlier values one is held against.
const CANDIDATES: usize = 3;

/// The values so far, by a hash of their simulation.
#[derive(Debug, Default)]
pub struct SweepPoints {
    /// Without their top bits, in which floats may differ and still be worth merging.
    words: FxHashMap<u64, Vec<BitVector>>,
    /// Each is inverted so that it is clear in the first case.
    bits: FxHashMap<u64, Vec<Bit>>,
    /// By gate.
    is_point: Vec<bool>,
}

/// The last round is left out, since counterexamples change it.
fn key(circuit: &Circuit, word: &[Bit]) -> u64 {
    word.iter().fold(0, |key, &bit| FxBuildHasher.hash_one((key, &circuit.signature(bit)[..ROUNDS - 1])))
}

fn is_first_set(circuit: &Circuit, bit: Bit) -> bool {
    circuit.signature(bit)[0] & 1 == 1
}

impl Blaster<'_> {
    /// Whether a bit is part of a value of the DAGs, and not just a step on the way to one.
    pub(super) fn is_point(&self, bit: Bit) -> bool {
        self.points.is_point.get(bit.gate()) == Some(&true)
    }

    pub(super) fn representatives(&self, word: &[Bit]) -> BitVector {
        word.iter().map(|&bit| self.circuit.representative(bit)).collect()
    }

    pub(super) fn mark_points(&mut self, word: &[Bit]) {
        self.points.is_point.resize(self.circuit.gates.len(), false);
        for &bit in word {
            if !std::mem::replace(&mut self.points.is_point[bit.gate()], true) {
                let clear = bit.inverted_if(is_first_set(&self.circuit, bit));
                self.points.bits.entry(key(&self.circuit, &[clear])).or_default().push(clear);
            }
        }
    }

    /// The word, with each bit replaced by an earlier one where they can be proved equal.
    pub(super) fn merged_word(&mut self, original: &[Bit]) -> BitVector {
        let (word, length) = (self.representatives(original), original.len().max(2) - 1);
        let word_key = key(&self.circuit, &word[..length]);
        if !self.is_exhausted() {
            self.merge_whole(&word[..length], word_key);
            // Two results of arithmetic that have only some bits in common do so by chance, but for their signs.
            let is_result = Format::try_of(word.len() as u8).is_some() && self.results.contains_key(quiet_bits(&word));
            let refinement = if word.len() == 1 { Refinement::Calls } else { Refinement::None };
            self.merge_bits(&word[if is_result { length } else { 0 }..], refinement);
        }
        let word = self.representatives(&word);
        self.mark_points(&word);
        let alike = self.points.words.entry(word_key).or_default();
        if length > 1 && !alike.iter().any(|earlier| earlier[..] == word[..length]) {
            alike.push(word[..length].to_vec());
        }
        if let Some(form) = self.sums.known_form(original) {
            self.sums.record(&word, form);
        }
        word
    }

    fn is_new(&self, bit: Bit) -> bool {
        !self.is_point(self.circuit.representative(bit))
    }

    fn merge_whole(&mut self, word: &[Bit], key: u64) {
        let alike = self.points.words.get(&key).into_iter().flatten().rev();
        let agrees = |other: &&BitVector| word.iter().zip(*other).all(|(&a, &b)| self.circuit.agree(a, b));
        for other in alike.filter(agrees).take(CANDIDATES).cloned().collect::<Vec<_>>() {
            let pairs: Vec<[Bit; 2]> = word.iter().zip(other).map(|(&bit, other)| [bit, other]).collect();
            if word.iter().any(|&bit| self.is_new(bit)) && pairs.iter().all(|&[a, b]| self.circuit.agree(a, b)) {
                self.settle(pairs, self.effort, Refinement::Calls);
            }
        }
    }

    /// Tries the earliest candidate first, which may be a constant, and then the latest.
    fn merge_bits(&mut self, word: &[Bit], refinement: Refinement) {
        for attempt in 0..CANDIDATES {
            let pairs = word.iter().filter(|&&bit| self.is_new(bit)).filter_map(|&bit| {
                let clear = bit.inverted_if(is_first_set(&self.circuit, bit));
                let alike = self.points.bits.get(&key(&self.circuit, &[clear]))?;
                let mut alike = alike.iter().filter(|&&other| self.circuit.agree(clear, other));
                let first = alike.next();
                Some([clear, *if attempt == 0 { first } else { alike.nth_back(attempt - 1) }?])
            });
            self.settle(pairs.collect(), self.effort, refinement);
        }
    }
}
