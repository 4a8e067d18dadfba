//! A random walk over the values of a claim's variables.
//!
//! Its one tool is steering: changing a variable so that some term takes a wanted value. That meets tight conditions,
//! and also finds the rare inputs that make an inner term zero, or equal to one of the rule's constants.

use std::hash::BuildHasher;

use rustc_hash::FxBuildHasher;
use smallvec::SmallVec;

use super::{Claim, RuleCounterexample};
use crate::ir::bits::{mask, sign_bit, signed};
use crate::ir::float::Format;
use crate::ir::{Concrete, Domain, Op, Word};
use crate::verify::Values;

/// The walk starts afresh once in so many trials.
const RESTART_PERIOD: u32 = 8;
/// Attempts to make failing conditions true, in one trial.
const REPAIRS: u32 = 12;
/// Random operands tried where no formula gives the wanted result.
const GUESSES: u32 = 12;

#[derive(Debug)]
pub enum TestOutcome {
    Agreement,
    NeverMet,
    /// The sides differ only if an estimate is not exact, or in the bits of a NaN beside one.
    RestsOnEstimate,
    Counterexample(RuleCounterexample),
}

pub fn search(claim: &Claim, trials: u32) -> TestOutcome {
    let mut walk = RandomWalk::new(claim, 0);
    let mut finding = TestOutcome::NeverMet;
    // Values that met the conditions. Going back to them keeps the walk where they are tight.
    let mut foothold = None;
    for trial in 0..trials {
        walk.step(trial);
        if !walk.meet_conditions() {
            if let Some(terms) = &foothold {
                walk.terms.clone_from(terms);
            }
            continue;
        }
        let (left, right) = (walk.terms[claim.left], walk.terms[claim.right]);
        let is_nan = |word: Word| Format::of(word.width).is_nan(word.bits);
        if left != right && !(claim.allows_any_nan() && is_nan(left) && is_nan(right)) {
            match claim.refutation(&walk.terms.iter().map(|word| word.bits).collect::<Vec<_>>()) {
                Some(example) => return TestOutcome::Counterexample(example),
                None => finding = TestOutcome::RestsOnEstimate,
            }
        } else if matches!(finding, TestOutcome::NeverMet) {
            finding = TestOutcome::Agreement;
        }
        foothold.get_or_insert_with(Vec::new).clone_from(&walk.terms);
    }
    finding
}

/// Values of the variables that meet the conditions.
pub fn meet(claim: &Claim, seed: u64, trials: u32) -> Option<Vec<Word>> {
    let mut walk = RandomWalk::new(claim, seed);
    let is_met = (0..trials).any(|trial| {
        walk.step(trial);
        walk.meet_conditions()
    });
    is_met.then(|| walk.terms[..claim.variables().len()].to_vec())
}

struct RandomWalk<'c> {
    claim: &'c Claim<'c>,
    values: Values,
    /// The present value of each term.
    terms: Vec<Word>,
    /// Whether each term depends on a variable.
    movable: Vec<bool>,
}

impl<'c> RandomWalk<'c> {
    fn new(claim: &'c Claim, seed: u64) -> Self {
        let mut movable = Vec::<bool>::new();
        for node in &claim.nodes {
            movable.push(node.op == Op::Input || node.operands().iter().any(|&id| movable[usize::from(id)]));
        }
        let terms = claim.variables().iter().map(|variable| Word { bits: 0, width: variable.width }).collect();
        Self { claim, values: Values::new(seed, &claim.nodes), terms, movable }
    }

    fn evaluate(&mut self) {
        let Self { claim, values, terms, .. } = self;
        claim.evaluate(&mut Concrete(claim.mode), terms, |domain, term, mut word| {
            let op = claim.nodes[term].op;
            if op.is_opaque() {
                // Never exact, so that a rule about one operand cannot pass by luck.
                let error = 1 + (FxBuildHasher.hash_one((op, word.bits)) >> 32) % 3;
                word.bits = (word.bits ^ error) & mask(word.width);
                word = domain.op(Op::Canonicalize, [word]);
            }
            if op.is_arithmetic() && Format::of(word.width).is_nan(word.bits) {
                word.bits |= values.integer(word.width);
            }
            word
        });
    }

    fn step(&mut self, trial: u32) {
        if trial.is_multiple_of(RESTART_PERIOD) {
            for variable in 0..self.claim.variables().len() {
                self.terms[variable].bits = self.values.any(self.terms[variable].width);
            }
        } else {
            let among = if self.values.rng.bool() { self.claim.variables().len() } else { self.terms.len() };
            let term = self.values.rng.usize(..among);
            let wanted = self.guess(self.terms[term].width);
            self.steer(term, wanted);
        }
        self.evaluate();
    }

    /// A fresh value, or one close to that of some term.
    fn guess(&mut self, width: u8) -> u64 {
        let other = self.terms[self.values.rng.usize(..self.terms.len())].bits;
        let bits = match self.values.rng.u8(..16) {
            0 | 1 => other,
            2 => other ^ sign_bit(width),
            3 => other.wrapping_add(1),
            4 => other.wrapping_sub(1),
            5 => other ^ 1 << self.values.rng.u8(..width),
            6 => 0,
            _ => self.values.any(width),
        };
        bits & mask(width)
    }

    fn meet_conditions(&mut self) -> bool {
        for _ in 0..REPAIRS {
            let failing = self.claim.conditions.iter().filter(|&&condition| self.terms[condition].bits == 0);
            let Some(&condition) = self.values.rng.choice(failing.collect::<SmallVec<[_; 4]>>()) else { return true };
            self.steer(condition, 1);
            self.evaluate();
        }
        false
    }

    /// Follows one path from a term down to a variable, and sets that so as to give the term these bits, with luck.
    fn steer(&mut self, mut term: usize, mut wanted: u64) {
        while self.movable[term] {
            let node = self.claim.nodes[term];
            if node.op == Op::Input {
                self.terms[term].bits = wanted;
                return;
            }
            let movable = (0..node.op.arity()).filter(|&position| self.movable[usize::from(node[position])]);
            let movable: SmallVec<[usize; 3]> = movable.collect();
            let position = movable[self.values.rng.usize(..movable.len())];
            (term, wanted) = (node[position].into(), self.operand_for(term, position, wanted));
        }
    }

    /// A value for one operand that gives the wanted result, or failing that any value.
    fn operand_for(&mut self, term: usize, position: usize, wanted: u64) -> u64 {
        let node = self.claim.nodes[term];
        let mut operands: SmallVec<[Word; 3]> = node.operands().iter().map(|&id| self.terms[usize::from(id)]).collect();
        let Word { bits: old, width } = operands[position];
        let other = operands[usize::from(position == 0).min(operands.len() - 1)].bits;
        let mut domain = Concrete(self.claim.mode);
        let mut works = |bits: u64| {
            operands[position].bits = bits & mask(width);
            domain.apply(node.op, node.width, &operands).bits == wanted
        };
        let (amount, place) = ((other % u64::from(width)) as u8, self.values.rng.u8(..width));
        let inverses: &[u64] = match node.op {
            Op::Add => &[wanted.wrapping_sub(other)],
            Op::Sub => &[wanted.wrapping_add(other), other.wrapping_sub(wanted)],
            Op::Mul => &[(wanted >> (other.trailing_zeros() % 64)).wrapping_mul(inverse_of_odd_part(other))],
            Op::Xor => &[wanted ^ other],
            Op::And => &[old & !other | wanted],
            Op::Or => &[wanted & (old | !other)],
            Op::Shl if position == 0 => &[wanted >> amount | old & !mask(width - amount)],
            Op::LShr | Op::AShr | Op::Ubfe | Op::Sbfe if position == 0 => &[wanted << amount | old & mask(amount)],
            Op::Fshl | Op::Fshr => &[wanted << place, wanted >> place],
            Op::Trunc => &[old & !mask(node.width) | wanted],
            Op::Hi => &[old & mask(node.width) | wanted << node.width],
            Op::Pair => &[wanted >> (usize::from(width) * position)],
            Op::Bitreverse | Op::Bswap => &[Concrete(self.claim.mode).op(node.op, [Word { bits: wanted, width }]).bits],
            Op::Ctpop => &[self.with_ones(width, wanted)],
            Op::FitsSigned => &[signed(old, other.clamp(1, 64) as u8) as u64],
            Op::Eq | Op::Ne => &[other],
            Op::Ult | Op::Ule | Op::Slt | Op::Sle | Op::FCmp => {
                let near = [other, other.wrapping_add(1), other.wrapping_sub(1)];
                &[self.values.rng.u64(..=other), near[self.values.rng.usize(..3)], old >> place]
            }
            _ => &[wanted],
        };
        let found = inverses.iter().copied().find(|&bits| works(bits));
        let found = found.or_else(|| (0..GUESSES).map(|_| self.guess(width)).find(|&bits| works(bits)));
        found.unwrap_or_else(|| self.guess(width)) & mask(width)
    }

    /// A random value with this many bits set.
    fn with_ones(&mut self, width: u8, count: u64) -> u64 {
        let mut bits = 0u64;
        while u64::from(bits.count_ones()) < count.min(width.into()) {
            bits |= 1 << self.values.rng.u8(..width);
        }
        bits
    }
}

/// The inverse modulo 2^64, by Newton's iteration, which doubles the correct bits at each step.
fn inverse_of_odd_part(factor: u64) -> u64 {
    let odd = factor >> (factor.trailing_zeros() % 64);
    (0..5).fold(odd, |inverse, _| inverse.wrapping_mul(2u64.wrapping_sub(odd.wrapping_mul(inverse))))
}
