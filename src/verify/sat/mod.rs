//! The prover that comes with the binary: every value is a circuit over the bits of the unknowns, for a SAT solver.

mod aig;
mod calls;
mod floats;
mod integers;
mod rounding;
mod settle;
mod solutions;
mod sums;
mod sweep;
mod window;
mod words;

pub use solutions::{OutOfTime, SolutionTest, Solutions};

use std::time::{Duration, Instant};

use rustc_hash::FxHashMap;

use super::batch::{VECTORS, failing_vectors};
use super::{Conjecture, Logic};
use crate::ir::{Domain, FloatMode, Op, define};
use aig::{AigGate, Bit, CASES, Circuit};
use calls::Calls;
use settle::Refinement;
use sums::Sums;
use sweep::SweepPoints;
use words::{BitVector, constant};

/// A circuit of more gates than this, about 400 MB of them, is given up.
const MAX_GATES: usize = 4_000_000;

/// The conjecture itself gets this many times the conflicts of a step on the way to it.
const FINAL_SHARE: u64 = 4;

#[derive(Debug, Clone, PartialEq, Eq)]
pub enum SatOutcome {
    Holds,
    /// Values of the unknowns for which plain evaluation finds it false.
    Fails(Vec<u64>),
    Unknown,
}

/// What one query to the solver may spend.
#[derive(Debug, Clone, Copy)]
struct SolverBudget {
    conflicts: u64,
    /// How many calls may get their whole circuits.
    openings: usize,
    /// A window that holds more calls than this is widened no further.
    reach: usize,
}

impl SolverBudget {
    const NONE: Self = Self { conflicts: 0, openings: 0, reach: 0 };
    const FIRST: Self = Self { conflicts: 1000, openings: 0, reach: 6 };

    fn next(self) -> Self {
        Self { conflicts: self.conflicts * 4, openings: 2 * self.openings + 3, reach: self.reach * 2 }
    }
}

/// The values that each unknown is simulated on.
#[derive(Debug)]
struct SimulatedInputs {
    values: Vec<[u64; CASES]>,
    /// How many counterexamples have taken the place of a sample.
    learnt: usize,
}

/// A longer time than this is as good as none, and might not fit an [`Instant`].
const FOR_EVER: Duration = Duration::from_secs(1 << 30);

pub fn deadline_after(time: Duration) -> Instant {
    Instant::now() + time.min(FOR_EVER)
}

/// Builds the circuit again and again, with more effort each time, until it has an answer or the time is up.
pub fn prove(conjecture: &impl Conjecture, deadline: Instant) -> SatOutcome {
    /// So many conflicts cannot run out before any deadline does.
    const AMPLE_CONFLICTS: u64 = 1 << 40;
    prove_within(conjecture, AMPLE_CONFLICTS, deadline)
}

/// The same, but it also gives up once a step on the way would get more conflicts than this.
pub fn prove_within(conjecture: &impl Conjecture, max_conflicts: u64, deadline: Instant) -> SatOutcome {
    let batches: Vec<_> = (0..CASES / VECTORS).map(|seed| conjecture.samples(seed as u64)).collect();
    let values = |unknown: usize| std::array::from_fn(|case| batches[case / VECTORS][unknown][case % VECTORS]);
    let mut cases = SimulatedInputs { values: (0..conjecture.widths().len()).map(values).collect(), learnt: 0 };
    let mut effort = SolverBudget::FIRST;
    while effort.conflicts <= max_conflicts {
        let mut blaster = Blaster::new(&mut cases, effort, deadline);
        if let Some(outcome) = blaster.attempt(conjecture) {
            return outcome;
        }
        effort = effort.next();
    }
    SatOutcome::Unknown
}

/// A word of a [`Blaster`].
#[derive(Debug, Clone, Copy)]
pub struct WordId(usize);

/// The domain in which applying an operator builds its circuit.
pub struct Blaster<'c> {
    circuit: Circuit,
    words: Vec<BitVector>,
    unknowns: Vec<BitVector>,
    mode: FloatMode,
    calls: Calls,
    /// The results of float arithmetic, by their [`quiet_bits`](floats::quiet_bits).
    results: FxHashMap<BitVector, BitVector>,
    sums: Sums,
    /// For a carry out of a sum, or a borrow out of a difference, the two words that it came from.
    carries: FxHashMap<(Op, Bit), [BitVector; 2]>,
    points: SweepPoints,
    assumed: Vec<Bit>,
    cases: &'c mut SimulatedInputs,
    effort: SolverBudget,
    deadline: Instant,
}

impl<'c> Blaster<'c> {
    fn new(cases: &'c mut SimulatedInputs, effort: SolverBudget, deadline: Instant) -> Self {
        let (circuit, words, unknowns, mode, calls, results, sums, carries, points, assumed) = Default::default();
        Self { circuit, words, unknowns, mode, calls, results, sums, carries, points, assumed, cases, effort, deadline }
    }

    fn is_exhausted(&self) -> bool {
        self.circuit.gates.len() > MAX_GATES || Instant::now() > self.deadline
    }

    fn value(&mut self, word: BitVector) -> WordId {
        self.words.push(word);
        WordId(self.words.len() - 1)
    }

    fn word(&self, value: WordId) -> BitVector {
        self.representatives(&self.words[value.0])
    }

    fn add_unknowns(&mut self, widths: &[u8]) -> Vec<WordId> {
        self.mark_points(&[Bit::ZERO]);
        let unknown = |(number, &width): (usize, &u8)| {
            let word = self.circuit.push_word(AigGate::Free, width, &self.cases.values[number]);
            self.unknowns.push(word.clone());
            self.mark_points(&word);
            self.value(word)
        };
        widths.iter().enumerate().map(unknown).collect()
    }

    /// `None` if more effort may help.
    fn attempt(&mut self, conjecture: &impl Conjecture) -> Option<SatOutcome> {
        let unknowns = self.add_unknowns(conjecture.widths());
        let failures = conjecture.failures(self, &unknowns);
        // Once it is exhausted, operators give nonsense.
        if self.is_exhausted() {
            return Some(SatOutcome::Unknown);
        }
        let mut holds = true;
        for failure in failures {
            let effort =
                SolverBudget { conflicts: FINAL_SHARE * self.effort.conflicts, reach: usize::MAX, ..self.effort };
            self.settle(vec![[failure, Bit::ZERO]], effort, Refinement::Calls);
            holds &= self.circuit.representative(failure) == Bit::ZERO;
            if let Some(case) = (0..CASES).find(|&case| self.circuit.simulated(&[failure], case) == 1) {
                let point: Vec<u64> = self.cases.values.iter().map(|values| values[case]).collect();
                let columns: Vec<_> = point.iter().map(|&bits| [bits; VECTORS]).collect();
                let is_real = failing_vectors(conjecture, &columns) != 0;
                return Some(if is_real { SatOutcome::Fails(point) } else { SatOutcome::Unknown });
            }
        }
        holds.then_some(SatOutcome::Holds)
    }
}

impl Domain for Blaster<'_> {
    type Value = WordId;

    fn width(&self, value: WordId) -> u8 {
        self.words[value.0].len() as u8
    }

    fn constant(&mut self, width: u8, bits: u64) -> WordId {
        self.value(constant(width.into(), bits.into()))
    }

    fn apply(&mut self, op: Op, width: u8, operands: &[WordId]) -> WordId {
        if self.is_exhausted() {
            return self.constant(width, 0);
        }
        let words: Vec<BitVector> = operands.iter().map(|&operand| self.word(operand)).collect();
        match self.apply_integer(op, width.into(), &words).or_else(|| self.apply_float(op, width.into(), &words)) {
            Some(word) => self.value(word),
            None => define(self, op, width, operands),
        }
    }
}

impl Logic for Blaster<'_> {
    type Set = Bit;

    const NONE: Bit = Bit::ZERO;

    fn both(&mut self, first: Bit, second: Bit) -> Bit {
        self.circuit.and(first, second)
    }

    fn others(&mut self, set: Bit) -> Bit {
        !set
    }

    fn matching(&mut self, value: WordId, mask: u64, wanted: u64) -> Bit {
        let bits = self.word(value).into_iter().enumerate().filter(|&(place, _)| mask >> place & 1 == 1);
        let bits: BitVector = bits.map(|(place, bit)| bit.inverted_if(wanted >> place & 1 == 0)).collect();
        self.circuit.all(&bits)
    }

    fn in_classes(&mut self, value: WordId, classes: u16) -> Bit {
        self.circuit.in_classes(&self.word(value), &constant(u16::BITS as usize, classes.into()))
    }

    fn spread(&mut self, set: Bit, width: u8, bits: u64) -> WordId {
        let word = self.circuit.only_if(set, &constant(width.into(), bits.into()));
        self.value(word)
    }

    fn set_mode(&mut self, mode: FloatMode) {
        self.mode = mode;
    }

    fn assume(&mut self, set: Bit) {
        self.assumed.push(set);
    }

    fn merged(&mut self, value: WordId) -> WordId {
        let word = self.merged_word(&self.words[value.0].clone());
        self.value(word)
    }

    fn simplified(&mut self, set: Bit) -> Bit {
        if !self.is_point(set) {
            self.settle(vec![[set, Bit::ZERO]], self.effort, Refinement::None);
            self.mark_points(&[set]);
        }
        self.circuit.representative(set)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::ir::float::Flushing;
    use crate::ir::{self, Concrete, Slot};
    use crate::verify::Values;

    /// Each choice of the widths of an operator's result and operands.
    fn shapes(op: Op) -> Vec<(u8, Vec<u8>)> {
        let mut shapes = Vec::new();
        for (own, other) in
            [1, 13, 16, 32, 64].into_iter().flat_map(|own| [1, 13, 16, 32, 64].map(|other| (own, other)))
        {
            let width = |slot: Slot| match slot {
                Slot::Int | Slot::Float | Slot::Any => own,
                Slot::OtherInt | Slot::OtherFloat => other,
                Slot::Count => own.min(32),
                Slot::Half => own / 2,
                Slot::Bit => 1,
                Slot::F16 => 16,
                Slot::I16 => 16,
                Slot::I32 | Slot::F32 => 32,
                Slot::I64 => 64,
            };
            let mut slots = op.operands().iter().copied().chain([op.result()]);
            let is_typed = match op {
                Op::ZExt | Op::SExt | Op::FpExt => own > other,
                Op::Trunc | Op::FpTrunc => own < other,
                _ => true,
            };
            if is_typed && slots.all(|slot| !slot.is_float() || width(slot) >= 16) {
                shapes.push((width(op.result()), op.operands().iter().map(|&slot| width(slot)).collect()));
            }
        }
        shapes.sort();
        shapes.dedup();
        shapes
    }

    /// Simulation runs the very gates that the solver is given.
    #[test]
    fn circuits_agree_with_evaluation() {
        let mut values = Values::new(1, &[]);
        let handled = |op: &&Op| op.is_core() && !op.is_opaque() || matches!(op, Op::Carry | Op::MulHiS);
        let settings = [Flushing::Never, Flushing::Always, Flushing::Inputs, Flushing::Results];
        for (&op, flushing) in Op::ALL.iter().filter(handled).flat_map(|op| settings.map(|flushing| (op, flushing))) {
            let mode = FloatMode::default().with_flushing(32, flushing).with_flushing(64, flushing);
            let rounds = if op.is_arithmetic() { 4 } else { 1 };
            for (width, widths) in std::iter::repeat_n(shapes(op), rounds).flatten() {
                let mut columns: Vec<[u64; CASES]> =
                    widths.iter().map(|&width| std::array::from_fn(|_| values.any(width))).collect();
                if matches!(op, Op::FAdd | Op::Fma) {
                    nearly_cancel(op, width, &mut columns, &mut values);
                }
                let mut cases = SimulatedInputs { values: columns.clone(), learnt: 0 };
                let mut blaster = Blaster::new(&mut cases, SolverBudget::NONE, deadline_after(FOR_EVER));
                blaster.set_mode(mode);
                let operands = blaster.add_unknowns(&widths);
                let result = blaster.apply(op, width, &operands);
                let columns = blaster.cases.values.clone();
                for case in 0..CASES {
                    let words: Vec<_> = widths
                        .iter()
                        .zip(&columns)
                        .map(|(&width, column)| ir::Word { bits: column[case], width })
                        .collect();
                    let found = blaster.circuit.simulated(&blaster.word(result), case);
                    assert_eq!(
                        found,
                        Concrete(mode).apply(op, width, &words).bits,
                        "{op:?} at {width} of {words:x?} in {mode:?}"
                    );
                }
                for call in &blaster.calls.all {
                    let exact = blaster.circuit.exact_float(call.op, call.result.len(), &call.operands).unwrap();
                    for case in 0..CASES {
                        let read = |word: &BitVector| blaster.circuit.simulated(word, case);
                        let operands: Vec<u64> = call.operands.iter().map(read).collect();
                        assert_eq!(
                            read(&exact),
                            read(&call.result),
                            "the circuit of {op:?} at {width} of {operands:x?}"
                        );
                    }
                }
            }
        }
    }

    /// Makes the last operand about the opposite of the rest, in half of the cases.
    fn nearly_cancel(op: Op, width: u8, columns: &mut [[u64; CASES]], values: &mut Values) {
        let (last, others) = columns.split_last_mut().expect("it has operands");
        for (case, last) in last.iter_mut().enumerate().take(CASES / 2) {
            let [a, b] = [0, others.len() - 1].map(|slot| ir::Word { bits: others[slot][case], width });
            let rest = if op == Op::Fma { Concrete(FloatMode::default()).op(Op::FMul, [a, b]) } else { a };
            let near = (rest.bits ^ ir::bits::sign_bit(width)).wrapping_add(values.rng.u64(..5)).wrapping_sub(2);
            *last = near & ir::bits::mask(width);
        }
    }
}
