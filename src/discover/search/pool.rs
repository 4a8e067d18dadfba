//! Terms with their values on the first test vectors. Of those that agree there, only the cheapest is kept.

use std::hash::BuildHasher;

use rustc_hash::{FxBuildHasher, FxHashMap};
use smallvec::SmallVec;

use super::operators::SearchOperator;
use crate::discover::piece::TermPiece;
use crate::discover::term::RuleTerm;
use crate::discover::vectors::SamplePoints;
use crate::ir::{Domain, Op, Word};
use crate::verify::batch::{Batch, Column, Value};

/// Estimated cycles, and then how many operands are read.
pub type EstimatedCost = (u64, usize);

/// A term, over the numbers of others in the pool.
#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub enum PoolRecipe {
    Leaf(RuleTerm),
    Apply(Op, u8, SmallVec<[usize; 3]>),
}

pub struct PoolEntry {
    recipe: PoolRecipe,
    value: Value,
    pub estimate: EstimatedCost,
    /// The set of the variables that it reads, which is empty for a constant.
    pub reads: u8,
}

pub struct Pool {
    pub entries: Vec<PoolEntry>,
    batch: Batch,
    variables: Vec<Value>,
    by_values: FxHashMap<u64, usize>,
}

fn fingerprint(width: u8, column: &Column) -> u64 {
    FxBuildHasher.hash_one((width, column))
}

impl Pool {
    pub fn new(piece: &TermPiece, vectors: &SamplePoints) -> Self {
        let widths: Vec<u8> = piece.variables.iter().map(|known| known.width).collect();
        let column = |variable: usize| std::array::from_fn(|vector| vectors.points[vector][variable].bits);
        let columns: Vec<Column> = (0..widths.len()).map(column).collect();
        let mut batch = Batch::new(piece.mode);
        let variables = batch.kept(&widths, &columns);
        Self { entries: Vec::new(), batch, variables, by_values: FxHashMap::default() }
    }

    pub fn width(&self, entry: usize) -> u8 {
        self.entries[entry].value.width
    }

    pub fn reads(&self, entries: impl IntoIterator<Item = usize>) -> u8 {
        entries.into_iter().fold(0, |set, entry| set | self.entries[entry].reads)
    }

    pub fn column(&self, entry: usize) -> &Column {
        &self.batch[self.entries[entry].value]
    }

    pub fn word(&self, entry: usize, vector: usize) -> Word {
        Word { bits: self.column(entry)[vector], width: self.width(entry) }
    }

    pub fn find(&self, width: u8, column: &Column) -> Option<usize> {
        self.by_values.get(&fingerprint(width, column)).copied()
    }

    pub fn add_leaf(&mut self, term: RuleTerm, cycles: u64) -> usize {
        let value = term.evaluate(&mut self.batch, &self.variables);
        let (estimate, reads) = ((cycles, term.uses().len()), term.unknowns());
        self.add(PoolEntry { recipe: PoolRecipe::Leaf(term), value, estimate, reads })
    }

    pub fn add_operation(&mut self, operator: &SearchOperator, operands: &[usize]) {
        let values: SmallVec<[Value; 3]> = operands.iter().map(|&operand| self.entries[operand].value).collect();
        let value = self.batch.apply(operator.op, operator.width, &values);
        let (recipe, estimate) = self.recipe(operator, operands);
        self.add(PoolEntry { recipe, value, estimate, reads: self.reads(operands.iter().copied()) });
    }

    pub fn estimate(&self, operator: &SearchOperator, operands: &[usize]) -> EstimatedCost {
        let estimates = operands.iter().map(|&operand| self.entries[operand].estimate);
        estimates.fold((operator.cycles, operands.len()), |sum, part| (sum.0 + part.0, sum.1 + part.1))
    }

    pub fn recipe(&self, operator: &SearchOperator, operands: &[usize]) -> (PoolRecipe, EstimatedCost) {
        (PoolRecipe::Apply(operator.op, operator.width, operands.into()), self.estimate(operator, operands))
    }

    fn add(&mut self, entry: PoolEntry) -> usize {
        let key = fingerprint(entry.value.width, &self.batch[entry.value]);
        let number = *self.by_values.entry(key).or_insert(self.entries.len());
        if number == self.entries.len() {
            self.batch.hold(entry.value);
            self.entries.push(entry);
        } else if entry.estimate < self.entries[number].estimate {
            // An estimate is more than those of its operands, so this makes no cycle.
            self.entries[number] = PoolEntry { value: self.entries[number].value, ..entry };
        }
        self.batch.sweep();
        number
    }

    pub fn term(&self, entry: usize) -> RuleTerm {
        self.written_out(&self.entries[entry].recipe)
    }

    pub fn written_out(&self, recipe: &PoolRecipe) -> RuleTerm {
        match recipe {
            PoolRecipe::Leaf(term) => term.clone(),
            PoolRecipe::Apply(op, width, operands) => {
                RuleTerm::apply(*op, *width, operands.iter().map(|&operand| self.term(operand)).collect())
            }
        }
    }
}
