//! Enumerates short sequences of operations, and keeps those that agree with a piece on the first test vectors.
//!
//! A pool holds each operation on leaves. The last operation then reads one of those, and leaves otherwise. Most
//! choices of those leaves are ruled out by the analyses before the pool is looked at.

use std::rc::Rc;

use indexmap::IndexMap;
use rustc_hash::{FxBuildHasher, FxHashMap};
use smallvec::SmallVec;

use super::leaves::Leaves;
use super::operators::SearchOperator;
use super::pool::{EstimatedCost, Pool, PoolRecipe};
use crate::analysis::{Facts, Transfer};
use crate::discover::idiom::for_each_choice;
use crate::discover::piece::TermPiece;
use crate::discover::term::{OperandPurpose, RuleTerm, works_on_floats};
use crate::discover::vectors::SamplePoints;
use crate::ir::bits::mask;
use crate::ir::{Concrete, Domain, Op, Word};
use crate::verify::batch::{Batch, Column, VECTORS, Value, members, vectors_where};

/// An operator with more choices of leaves than this comes only last.
const MAX_CHOICES: usize = 1000;
/// How many terms are tried for each operand of each last operator. One vector rules out only half of the one-bit terms.
const PROBES: usize = 10_000;
const BIT_PROBES: usize = 2000;
/// On how many vectors the analyses are asked whether an operation can give the piece's value.
const ANALYSED_VECTORS: usize = 3;
/// How many of the likeliest terms are returned.
const MAX_RESULTS: usize = 24;

/// Terms that may be equal to a piece and take no more than its cycles, the likeliest first.
pub fn equals(piece: &TermPiece, vectors: &SamplePoints, operators: &[SearchOperator], cycles: u64) -> Vec<RuleTerm> {
    let widths: Vec<u8> = piece.term.parts().iter().map(|part| part.width).chain([32]).collect();
    let has_floats = piece.has_floats();
    let is_apt = |operator: &&SearchOperator| {
        operator.cycles <= cycles
            && (has_floats || !works_on_floats(operator.op))
            && operator.operands.iter().chain([&operator.width]).all(|width| widths.contains(width))
    };
    let operators: Vec<&SearchOperator> = operators.iter().filter(is_apt).collect();
    let mut search = Enumeration::new(piece, vectors, operators.as_slice(), cycles);
    let width = piece.term.width;
    if search.target.iter().all(|&bits| bits == search.target[0]) {
        return vec![RuleTerm::literal(width, search.target[0])];
    }
    let leaf = search.pool.find(width, &search.target).map(|entry| search.pool.term(entry));
    if cycles > 1 {
        operators.iter().for_each(|operator| search.add_operations(operator));
    }
    search.equal = search.pool.find(width, &search.target);
    search.try_last_operations(&operators);
    if cycles > 2 {
        operators.iter().for_each(|operator| search.try_inverse(operator));
    }
    search.found.sort_by_key(|_, estimate| *estimate);
    let found = search.found.iter().take(MAX_RESULTS).map(|(recipe, _)| search.pool.written_out(recipe));
    leaf.into_iter().chain(found).collect()
}

/// Numbers of entries in the pool.
type PoolNumbers = Rc<[usize]>;

struct Enumeration<'s> {
    piece: &'s TermPiece,
    leaves: Leaves<'s>,
    pool: Pool,
    target: Column,
    /// The entry that has the piece's own values, and so is no step toward them.
    equal: Option<usize>,
    values: Vec<usize>,
    fields: Vec<usize>,
    constants: FxHashMap<(OperandPurpose, u8), Vec<usize>>,
    has_variable_amounts: bool,
    /// The set of the variables that the piece is seen to depend on.
    needed: u8,
    /// Two operations may fuse into one instruction, so an estimate may be as much as the piece's cycles.
    max_cycles: u64,
    found: IndexMap<PoolRecipe, EstimatedCost, FxBuildHasher>,
}

/// The entries of one width that read certain variables, cheapest first, with their values on the first vector side by side.
struct Shelf {
    entries: Vec<usize>,
    firsts: Vec<Value>,
}

impl<'s> Enumeration<'s> {
    fn new(piece: &'s TermPiece, vectors: &'s SamplePoints, operators: &[&SearchOperator], cycles: u64) -> Self {
        let (leaves, mut pool) = (Leaves::new(piece, vectors), Pool::new(piece, vectors));
        let cycles_of = |op: Op| operators.iter().find(|operator| operator.op == op).map_or(1, |it| it.cycles);
        let mut add_value = |term: RuleTerm| {
            let cycles = term.operations().map(cycles_of).sum();
            pool.add_leaf(term, cycles)
        };
        let mut values: Vec<usize> = leaves.values().into_iter().map(&mut add_value).collect();
        values.sort_unstable();
        values.dedup();
        let fields = leaves.fields().into_iter().map(|field| pool.add_leaf(field, 0));
        let fields = fields.filter(|field| !values.contains(field)).collect();
        let needed = (0..piece.variables.len()).filter(|&number| leaves.matters(number, u64::MAX));
        let needed = needed.fold(0, |set, number| set | 1 << number);
        let is_variable_amount = |&(op, slot, operand): &(Op, usize, &RuleTerm)| {
            OperandPurpose::of(op, slot) == OperandPurpose::Amount && !operand.is_constant()
        };
        Self {
            piece,
            leaves,
            pool,
            target: std::array::from_fn(|vector| vectors.results[vector]),
            equal: None,
            values,
            fields,
            constants: FxHashMap::default(),
            has_variable_amounts: piece.term.uses().iter().any(is_variable_amount),
            needed,
            max_cycles: cycles,
            found: IndexMap::default(),
        }
    }

    /// Whether anything but a constant is tried as an operand.
    fn takes_values(&self, operator: &SearchOperator, slot: usize) -> bool {
        match OperandPurpose::of(operator.op, slot) {
            OperandPurpose::Value => true,
            OperandPurpose::Amount => self.has_variable_amounts,
            OperandPurpose::Variant(_) => false,
        }
    }

    /// The leaves for each operand.
    fn choices(&mut self, operator: &SearchOperator) -> Vec<PoolNumbers> {
        let choices = |(slot, &width): (usize, &u8)| {
            let (role, takes_values) = (OperandPurpose::of(operator.op, slot), self.takes_values(operator, slot));
            let constants = self.constants.entry((role, width)).or_insert_with(|| {
                let all = self.leaves.constants(role, width).into_iter();
                all.map(|bits| self.pool.add_leaf(RuleTerm::literal(width, bits), 0)).collect()
            });
            // Instructions of three operands have no SDWA.
            let fields = self.fields.iter().filter(|_| operator.op.arity() < 3);
            let values = self.values.iter().chain(fields).filter(|&&it| takes_values && self.pool.width(it) == width);
            values.chain(constants.iter()).copied().filter(|&entry| Some(entry) != self.equal).collect()
        };
        operator.operands.iter().enumerate().map(choices).collect()
    }

    fn add_operations(&mut self, operator: &SearchOperator) {
        let choices = self.choices(operator);
        if choices.iter().map(|leaves| leaves.len()).product::<usize>() > MAX_CHOICES {
            return;
        }
        for_each_choice(&choices, |operands| {
            let is_mirrored = operator.op.commutes() && operands[0] > operands[1];
            if !is_mirrored && self.pool.reads(operands.iter().copied()) != 0 {
                self.pool.add_operation(operator, operands);
            }
        });
    }

    fn shelf(&self, (width, variables): (u8, u8), batch: &mut Batch) -> Shelf {
        let is_apt = |&entry: &usize| {
            let reads = self.pool.entries[entry].reads;
            self.pool.width(entry) == width && reads != 0 && variables & !reads == 0 && Some(entry) != self.equal
        };
        let mut entries: Vec<usize> = (0..self.pool.entries.len()).filter(is_apt).collect();
        entries.sort_by_key(|&entry| self.pool.entries[entry].estimate);
        let firsts = |chunk: &[usize]| {
            let column = std::array::from_fn(|place| self.pool.column(chunk[place % chunk.len()])[0]);
            batch.kept(&[width], &[column])[0]
        };
        Shelf { firsts: entries.chunks(VECTORS).map(firsts).collect(), entries }
    }

    fn try_last_operations(&mut self, operators: &[&SearchOperator]) {
        let (mut batch, mut shelves) = (Batch::new(self.piece.mode), FxHashMap::<_, Shelf>::default());
        let width = self.piece.term.width;
        let probes = if width == 1 { BIT_PROBES } else { PROBES };
        for operator in operators.iter().filter(|operator| operator.width == width) {
            let choices = self.choices(operator);
            for (open, &width) in operator.operands.iter().enumerate() {
                if !self.takes_values(operator, open) || (open == 1 && operator.op.commutes()) {
                    continue;
                }
                let mut choices = choices.clone();
                choices[open] = Rc::new([0]);
                let mut steps = Vec::new();
                for_each_choice(&choices, |operands| {
                    let leaves = operands.iter().enumerate().filter(|&(slot, _)| slot != open).map(|(_, &leaf)| leaf);
                    let key = (width, self.needed & !self.pool.reads(leaves));
                    let shelf = shelves.entry(key).or_insert_with(|| self.shelf(key, &mut batch));
                    let Some(&cheapest) = shelf.entries.first() else { return };
                    let mut step = OpenOperation { operator, operands: operands.into(), open };
                    step.operands[open] = cheapest;
                    if self.pool.estimate(operator, &step.operands).0 <= self.max_cycles && self.is_possible(&step) {
                        steps.push((step, key));
                    }
                });
                let reach = probes.div_ceil(steps.len().max(1));
                steps.into_iter().for_each(|(step, key)| self.complete(step, &shelves[&key], reach, &mut batch));
            }
        }
    }

    /// Whether the analyses allow some value of the open operand to give the piece's.
    fn is_possible(&self, OpenOperation { operator, operands, open }: &OpenOperation) -> bool {
        let is_mirrored = operator.op.commutes() && *open > 1 && operands[0] > operands[1];
        let allows = |vector: usize| {
            let facts = |(slot, &entry): (usize, &usize)| match operator.operands[slot] {
                width if slot == *open => Facts::unknown(width),
                width => Facts::constant(width, self.pool.column(entry)[vector]),
            };
            let facts: SmallVec<[Facts; 3]> = operands.iter().enumerate().map(facts).collect();
            Transfer(self.piece.mode).apply(operator.op, operator.width, &facts).admit(self.target[vector])
        };
        !is_mirrored && (0..ANALYSED_VECTORS).all(allows)
    }

    /// Finds the cheapest of the first `reach` entries that gives the piece's values as the open operand.
    fn complete(
        &mut self,
        OpenOperation { operator, mut operands, open }: OpenOperation,
        shelf: &Shelf,
        reach: usize,
        batch: &mut Batch,
    ) {
        let mut concrete = Concrete(self.piece.mode);
        for (entries, &firsts) in shelf.entries.chunks(VECTORS).zip(&shelf.firsts).take(reach.div_ceil(VECTORS)) {
            operands[open] = entries[0];
            if self.pool.estimate(operator, &operands).0 > self.max_cycles {
                return;
            }
            let value = |(slot, &entry): (usize, &usize)| match self.pool.word(entry, 0) {
                _ if slot == open => firsts,
                word => batch.constant(word.width, word.bits),
            };
            let values: SmallVec<[Value; 3]> = operands.iter().enumerate().map(value).collect();
            let results = batch.apply(operator.op, operator.width, &values);
            let passing = vectors_where(|place| batch[results][place] == self.target[0]);
            batch.sweep();
            for &entry in members(passing).filter_map(|place| entries.get(place)) {
                operands[open] = entry;
                let agrees = |vector: usize| {
                    let words: SmallVec<[Word; 3]> = operands.iter().map(|&it| self.pool.word(it, vector)).collect();
                    concrete.apply(operator.op, operator.width, &words).bits == self.target[vector]
                };
                if (1..VECTORS).all(agrees) {
                    return self.keep(operator, &operands);
                }
            }
        }
    }

    /// Where one operand gives the other, both can be operations.
    fn try_inverse(&mut self, operator: &SearchOperator) {
        let first_from: fn(u64, u64) -> u64 = match operator.op {
            _ if operator.width != self.piece.term.width => return,
            Op::Add => u64::wrapping_sub,
            Op::Sub => u64::wrapping_add,
            Op::Xor => |result, second| result ^ second,
            _ => return,
        };
        for second in 0..self.pool.entries.len() {
            let column = self.pool.column(second);
            let wanted = std::array::from_fn(|at| first_from(self.target[at], column[at]) & mask(operator.width));
            if let Some(first) = self.pool.find(operator.width, &wanted)
                && self.pool.width(second) == operator.width
                && [first, second].iter().all(|&entry| self.pool.entries[entry].estimate.0 > 0)
            {
                self.keep(operator, &[first, second]);
            }
        }
    }

    fn keep(&mut self, operator: &SearchOperator, operands: &[usize]) {
        let mut operands = operands.to_vec();
        if operator.op.commutes() {
            operands[..2].sort_by_key(|&entry| (self.pool.entries[entry].reads == 0, entry));
        }
        let (recipe, estimate) = self.pool.recipe(operator, &operands);
        if estimate.0 <= self.max_cycles {
            self.found.insert(recipe, estimate);
        }
    }
}

/// A last operation of which one operand is still open.
struct OpenOperation<'s> {
    operator: &'s SearchOperator,
    operands: SmallVec<[usize; 3]>,
    open: usize,
}
