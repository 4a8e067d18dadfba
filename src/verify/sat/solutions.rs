//! The solutions of conditions on integers, one after another.

use std::time::Instant;

use super::aig::{Bit, CASES};
use super::settle::Refinement;
use super::window::Window;
use super::{Blaster, SimulatedInputs, SolverBudget, WordId};
use crate::analysis::Facts;
use crate::ir::Promise;
use crate::verify::Logic;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct OutOfTime;

/// Something that a solution may or may not meet.
pub type SolutionTest = Bit;

/// Some terms, and what is required of them so far.
pub struct Solutions<'c> {
    blaster: Blaster<'c>,
    window: Window,
    terms: Vec<WordId>,
}

impl Solutions<'_> {
    /// The first terms are unknowns of these widths. `build` adds the others, and `work` then asks about them.
    pub fn with<T>(
        widths: &[u8],
        deadline: Instant,
        build: impl FnOnce(&mut Blaster, &mut Vec<WordId>),
        work: impl FnOnce(&mut Solutions) -> T,
    ) -> T {
        let mut cases = SimulatedInputs { values: vec![[0; CASES]; widths.len()], learnt: 0 };
        let mut blaster = Blaster::new(&mut cases, SolverBudget::NONE, deadline);
        let mut terms = blaster.add_unknowns(widths);
        build(&mut blaster, &mut terms);
        work(&mut Solutions { window: Window::new(&blaster, u64::MAX, Refinement::None), blaster, terms })
    }

    /// Makes a term part of the solutions. The values of the others mean nothing.
    pub fn watch(&mut self, term: usize) {
        self.window.include(&self.blaster, &self.blaster.word(self.terms[term]));
    }

    /// That each term has the bits and sign bits of its facts.
    pub fn fitting(&mut self, facts: &[Facts]) -> SolutionTest {
        let d = &mut self.blaster;
        self.terms.iter().zip(facts).fold(Bit::ONE, |all, (&term, &Facts { zeros, ones, sign_bits, .. })| {
            let fits = d.keeping(term, Promise { zeros, ones, sign_bits, never: 0 });
            d.both(all, fits)
        })
    }

    pub fn require(&mut self, condition: SolutionTest) {
        self.window.require(&self.blaster, &[condition]);
    }

    /// The value of each term in a solution that meets these conditions too, if there is one.
    pub fn find(&mut self, conditions: &[SolutionTest]) -> Result<Option<Vec<u64>>, OutOfTime> {
        let is_solved = self.window.solve(&self.blaster, conditions).ok_or(OutOfTime)?;
        let value = |&term: &WordId| self.window.value(&self.blaster, &self.blaster.word(term));
        Ok(is_solved.then(|| self.terms.iter().map(value).collect()))
    }
}
