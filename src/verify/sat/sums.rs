//! A normal form for sums and products, since a SAT solver is lost once a long sum is put in another order.
//!
//! A word that is a sum has a form: a coefficient for each bit that it adds up. Two with one form get the same gates.

use std::rc::Rc;

use rustc_hash::FxHashMap;

use super::aig::{Bit, Circuit};
use super::words::BitVector;
use crate::ir::bits::mask;

/// A form with more terms than this is not kept, so that time stays linear in the length of a chain.
const MAX_TERMS: usize = 6000;

/// A sum modulo 2^width. The terms are in order, none is zero, and no bit is inverted but the constant one.
#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub struct LinearForm {
    width: usize,
    terms: Rc<[(Bit, u64)]>,
}

impl LinearForm {
    fn new(width: usize, terms: impl IntoIterator<Item = (Bit, u64)>) -> Self {
        let mut all = Vec::new();
        for (bit, coefficient) in terms.into_iter().filter(|&(bit, _)| bit != Bit::ZERO) {
            if bit.is_inverted() {
                all.push((Bit::ONE, coefficient));
            }
            if !bit.is_constant() {
                all.push((bit.plain(), if bit.is_inverted() { coefficient.wrapping_neg() } else { coefficient }));
            }
        }
        all.sort_unstable_by_key(|&(bit, _)| bit);
        let total = |like: &[(Bit, u64)]| like.iter().fold(0, |sum: u64, term| sum.wrapping_add(term.1));
        let terms = all.chunk_by(|one, next| one.0 == next.0).map(|like| (like[0].0, total(like) & mask(width as u8)));
        Self { width, terms: terms.filter(|&(_, coefficient)| coefficient != 0).collect() }
    }

    /// The sum of some forms, each times a factor.
    pub fn combined(width: usize, parts: &[(&LinearForm, u64)]) -> Self {
        let scaled = parts.iter().flat_map(|&(form, factor)| {
            form.terms.iter().map(move |&(bit, coefficient)| (bit, coefficient.wrapping_mul(factor)))
        });
        Self::new(width, scaled)
    }

    pub fn of_bits(word: &[Bit]) -> Self {
        Self::new(word.len(), word.iter().enumerate().map(|(place, &bit)| (bit, 1 << place)))
    }

    fn coefficient(&self, bit: Bit) -> u64 {
        self.terms.binary_search_by_key(&bit, |term| term.0).map_or(0, |at| self.terms[at].1)
    }

    /// The rest of the sum, if it holds all of a word's bits, each at its place and times this factor.
    fn without(&self, word: &[Bit], factor: u64) -> Option<Self> {
        let part = Self::new(self.width, word.iter().enumerate().map(|(place, &bit)| (bit, factor << place)));
        let is_held = |&(bit, coefficient): &(Bit, u64)| bit == Bit::ONE || self.coefficient(bit) == coefficient;
        part.terms.iter().all(is_held).then(|| Self::combined(self.width, &[(self, 1), (&part, u64::MAX)]))
    }

    /// `None` if it would be too long.
    pub fn times(&self, other: &Self, circuit: &mut Circuit) -> Option<Self> {
        if self.terms.len() * other.terms.len() > MAX_TERMS {
            return None;
        }
        let pairs = self.terms.iter().flat_map(|one| other.terms.iter().map(move |two| (one, two)));
        let terms = pairs.filter_map(|(&(a, first), &(b, second))| {
            let coefficient = first.wrapping_mul(second) & mask(self.width as u8);
            (coefficient != 0).then(|| (circuit.and(a, b), coefficient))
        });
        Some(Self::new(self.width, terms))
    }
}

/// The widths of the registers, and halves of registers, that a wider sum is computed in.
const PARTS: [usize; 2] = [32, 16];

/// The most words in one sum that are replaced by their own forms.
const MAX_EXPANSIONS: usize = 8;

#[derive(Debug, Default)]
pub struct Sums {
    forms: FxHashMap<BitVector, LinearForm>,
    words: FxHashMap<LinearForm, BitVector>,
    /// The words that have forms, by the gate of their lowest bit that is no constant.
    by_lowest_bit: FxHashMap<Bit, Vec<BitVector>>,
    /// The same, by such a bit of their high halves.
    by_high_half: FxHashMap<Bit, Vec<BitVector>>,
}

/// The lowest bit that is no constant, and its place.
fn lowest(word: &[Bit]) -> Option<(usize, Bit)> {
    word.iter().copied().enumerate().find(|(_, bit)| !bit.is_constant())
}

impl Sums {
    pub fn known_form(&self, word: &[Bit]) -> Option<LinearForm> {
        self.forms.get(word).cloned()
    }

    pub fn form(&mut self, word: &[Bit]) -> LinearForm {
        self.known_form(word).unwrap_or_else(|| {
            let form = LinearForm::of_bits(word);
            self.words.entry(form.clone()).or_insert_with(|| word.to_vec());
            form
        })
    }

    /// Notes that a word has a form, and so have its low parts.
    pub fn record(&mut self, word: &[Bit], form: LinearForm) {
        if form.terms.len() > MAX_TERMS {
            return;
        }
        if let Some(low) = PARTS.into_iter().find(|&low| low < word.len()) {
            self.record(&word[..low], LinearForm::combined(low, &[(&form, 1)]));
        }
        self.words.entry(form.clone()).or_insert_with(|| word.to_vec());
        if self.forms.contains_key(word) {
            return;
        }
        if form != LinearForm::of_bits(word) {
            for (index, part) in [(&mut self.by_lowest_bit, word), (&mut self.by_high_half, &word[word.len() / 2..])] {
                lowest(part).into_iter().for_each(|(_, bit)| index.entry(bit.plain()).or_default().push(word.to_vec()));
            }
        }
        self.forms.insert(word.to_vec(), form);
    }

    /// The same sum, with each word that it holds whole replaced by that word's form.
    pub fn expanded(&self, mut form: LinearForm) -> LinearForm {
        for _ in 0..MAX_EXPANSIONS {
            let expansion = form.terms.iter().find_map(|&(bit, coefficient)| {
                self.by_lowest_bit.get(&bit)?.iter().rev().find_map(|word| {
                    let (place, lowest) = lowest(word)?;
                    let signed = if lowest.is_inverted() { coefficient.wrapping_neg() } else { coefficient };
                    // The word's form holds only modulo its own width.
                    let factor = Some(signed >> place)
                        .filter(|factor| *factor != 0 && factor.trailing_zeros() as usize + word.len() >= form.width)?;
                    Some(LinearForm::combined(
                        form.width,
                        &[(&form.without(word, factor)?, 1), (&self.forms[word], factor)],
                    ))
                })
            });
            let Some(expansion) = expansion.filter(|expansion| expansion.terms.len() <= MAX_TERMS) else { break };
            form = expansion;
        }
        form
    }

    /// Where a sum adds to the high half of a word, that word's low half and the form of the whole that they make.
    fn wholes(&self, form: &LinearForm) -> Vec<(BitVector, LinearForm)> {
        let width = form.width;
        let words = form.terms.iter().filter_map(|(bit, _)| self.by_high_half.get(bit)).flatten();
        let whole = |word: &BitVector| {
            let rest = form.without(&word[width..], 1)?;
            let whole = LinearForm::combined(2 * width, &[(&self.forms[word], 1), (&rest, 1 << width)]);
            Some((word[..width].to_vec(), self.expanded(whole)))
        };
        words.filter(|word| word.len() == 2 * width).filter_map(whole).take(MAX_EXPANSIONS).collect()
    }

    pub fn existing(&self, form: &LinearForm) -> Option<BitVector> {
        self.words.get(form).cloned()
    }

    /// The word that has this form, which `build` makes if there is none yet.
    pub fn word(
        &mut self,
        circuit: &mut Circuit,
        form: LinearForm,
        build: impl FnOnce(&mut Circuit) -> BitVector,
    ) -> BitVector {
        let wholes = self.wholes(&form);
        let high_half = || wholes.iter().find_map(|(low, whole)| Some(self.existing(whole)?.split_off(low.len())));
        let mut word = self.existing(&form).or_else(high_half).unwrap_or_else(|| build(circuit));
        let parts = PARTS.into_iter().filter(|&low| low < form.width);
        for low in parts.filter_map(|low| self.existing(&LinearForm::combined(low, &[(&form, 1)]))) {
            word[..low.len()].copy_from_slice(&low);
        }
        word.iter_mut().for_each(|bit| *bit = circuit.representative(*bit));
        self.record(&word, form);
        wholes.into_iter().for_each(|(low, whole)| self.record(&[low, word.clone()].concat(), whole));
        word
    }
}
