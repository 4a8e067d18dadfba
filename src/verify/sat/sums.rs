//! A normal form for sums and products, since a SAT solver is lost once a long sum is put in another order.
//!
//! A word that is a sum has a form: a coefficient for each bit that it adds up. Two with one form get the same gates.

use std::rc::Rc;

use rustc_hash::FxHashMap;

use super::aig::{Bit, Circuit};
use super::words::Word;
use crate::ir::bits::mask;

/// A form with more terms than this is not kept, so that time stays linear in the length of a chain.
const MAX_TERMS: usize = 6000;

/// A sum modulo 2^width. The terms are in order, none is zero, and no bit is inverted but the constant one.
#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub struct Form {
    width: usize,
    terms: Rc<[(Bit, u64)]>,
}

impl Form {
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
    pub fn combined(width: usize, parts: &[(&Form, u64)]) -> Self {
        let scaled = parts.iter().flat_map(|&(form, factor)| {
            form.terms.iter().map(move |&(bit, coefficient)| (bit, coefficient.wrapping_mul(factor)))
        });
        Self::new(width, scaled)
    }

    pub fn of_bits(word: &[Bit]) -> Self {
        Self::new(word.len(), word.iter().enumerate().map(|(place, &bit)| (bit, 1 << place)))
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

#[derive(Debug, Default)]
pub struct Sums {
    forms: FxHashMap<Word, Form>,
    words: FxHashMap<Form, Word>,
}

impl Sums {
    pub fn known_form(&self, word: &[Bit]) -> Option<Form> {
        self.forms.get(word).cloned()
    }

    pub fn form(&mut self, word: &[Bit]) -> Form {
        self.known_form(word).unwrap_or_else(|| {
            let form = Form::of_bits(word);
            self.words.entry(form.clone()).or_insert_with(|| word.to_vec());
            form
        })
    }

    /// Notes that a word has a form, and so has its low word.
    pub fn record(&mut self, word: &[Bit], form: Form) {
        if form.terms.len() > MAX_TERMS {
            return;
        }
        if word.len() > 32 {
            self.record(&word[..32], Form::combined(32, &[(&form, 1)]));
        }
        self.words.entry(form.clone()).or_insert_with(|| word.to_vec());
        self.forms.entry(word.to_vec()).or_insert(form);
    }

    /// The word that has this form, which `build` makes if there is none yet.
    pub fn word(&mut self, circuit: &mut Circuit, form: Form, build: impl FnOnce(&mut Circuit) -> Word) -> Word {
        let mut word = self.words.get(&form).cloned().unwrap_or_else(|| build(circuit));
        if let Some(low) = (word.len() > 32).then(|| self.words.get(&Form::combined(32, &[(&form, 1)]))).flatten() {
            word[..32].copy_from_slice(low);
        }
        word.iter_mut().for_each(|bit| *bit = circuit.representative(*bit));
        self.record(&word, form);
        word
    }
}
