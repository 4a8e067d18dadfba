//! Proves bits equal in ever wider windows, and tells the solver more about calls only where its solutions are false.

use rustc_hash::FxHashMap;

use super::aig::{AigGate, Bit, CASES};
use super::window::Window;
use super::{Blaster, SolverBudget};

/// How far each attempt moves the edge of the window back.
const WIDENINGS: [usize; 6] = [1, 1, 2, 4, 8, usize::MAX];

/// The most false solutions that are ruled out in one window by equating calls.
const CONGRUENCE_ROUNDS: usize = 12;

/// How many of the simulated cases, the last ones, counterexamples may replace.
const LEARNT_CASES: usize = 64;

/// What the solver may be told about calls.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Refinement {
    None,
    /// That equal operands give equal results, and the whole circuits of a few calls.
    Calls,
}

/// A window, and what has been added to it.
struct WindowAttempt {
    window: Window,
    effort: SolverBudget,
    refinement: Refinement,
    opened: Vec<usize>,
    congruence_rounds: usize,
}

impl Blaster<'_> {
    /// Merges those of the pairs that it can prove equal.
    pub(super) fn settle(&mut self, mut pairs: Vec<[Bit; 2]>, effort: SolverBudget, refinement: Refinement) {
        let has_calls = self.settle_with(&mut pairs, effort, Refinement::None);
        if has_calls && refinement != Refinement::None {
            self.settle_with(&mut pairs, effort, refinement);
        }
    }

    fn is_open(&self, [a, b]: [Bit; 2]) -> bool {
        self.circuit.agree(a, b) && self.circuit.representative(a) != self.circuit.representative(b)
    }

    /// Leaves the pairs that are neither merged nor told apart. Returns whether calls may be why.
    fn settle_with(&mut self, pairs: &mut Vec<[Bit; 2]>, effort: SolverBudget, refinement: Refinement) -> bool {
        pairs.retain(|&pair| self.is_open(pair));
        if pairs.is_empty() {
            return false;
        }
        let mut window = Window::new(self, effort.conflicts, refinement);
        window.include(self, pairs.as_flattened());
        let mut attempt = WindowAttempt { window, effort, refinement, opened: Vec::new(), congruence_rounds: 0 };
        for steps in WIDENINGS {
            attempt.window.widen(self, steps, effort.reach);
            attempt.congruence_rounds = 0;
            let has_budget = self.settle_within(&mut attempt, pairs).is_some();
            pairs.retain(|&pair| self.is_open(pair));
            if pairs.is_empty() || !has_budget || attempt.window.is_whole() || attempt.window.calls.len() > effort.reach
            {
                break;
            }
        }
        !attempt.window.calls.is_empty()
    }

    /// Goes through the pairs in order, so that each proof helps the next. `None` if the budget runs out.
    fn settle_within(&mut self, attempt: &mut WindowAttempt, pairs: &[[Bit; 2]]) -> Option<()> {
        let mut left: Vec<[Bit; 2]> = pairs.iter().rev().copied().collect();
        while let Some(&[a, b]) = left.last() {
            if !self.is_open([a, b]) {
                left.pop();
                continue;
            }
            let window = &mut attempt.window;
            if !(window.solve(self, &[a, !b])? || window.solve(self, &[!a, b])?) {
                window.require(self, &[a, !b]);
                window.require(self, &[!a, b]);
                self.circuit.merge(a, b);
                continue;
            }
            if window.is_whole() && (window.calls.is_empty() || attempt.refinement == Refinement::Calls) {
                self.learn(window, [a, b]);
            }
            if self.is_open([a, b]) && !self.refine(attempt) {
                left.retain(|&[a, b]| attempt.window.value(self, &[a]) == attempt.window.value(self, &[b]));
            }
        }
        Some(())
    }

    /// Simulates the unknowns of a solution, with the true result of each call. The case stays if it parts the pair.
    fn learn(&mut self, window: &Window, [a, b]: [Bit; 2]) {
        let case = CASES - 1 - self.cases.learnt % LEARNT_CASES;
        for unknown in 0..self.unknowns.len() {
            let bits = window.value(self, &self.unknowns[unknown]);
            self.cases.values[unknown][case] = bits;
            self.circuit.set_simulated(&self.unknowns[unknown], case, bits);
        }
        for gate in 0..self.circuit.gates.len() {
            match self.circuit.gates[gate] {
                AigGate::Result(number) if self.calls.all[number as usize].result[0].gate() == gate => {
                    let call = &self.calls.all[number as usize];
                    let bits = call.evaluate(|word| self.circuit.simulated(word, case));
                    self.circuit.set_simulated(&call.result, case, bits);
                }
                _ => self.circuit.resimulate(gate, case),
            }
        }
        self.cases.learnt += usize::from(!self.circuit.agree(a, b));
    }

    /// Rules out the last solution, if some call is false in it and the attempt allows.
    fn refine(&mut self, attempt: &mut WindowAttempt) -> bool {
        if attempt.refinement == Refinement::None {
            return false;
        }
        if attempt.congruence_rounds < CONGRUENCE_ROUNDS && self.equate_calls(&mut attempt.window) {
            attempt.congruence_rounds += 1;
            return true;
        }
        let window = &mut attempt.window;
        let is_false = |&number: &usize| {
            let call = &self.calls.all[number];
            !call.op.is_opaque() && call.evaluate(|word| window.value(self, word)) != window.value(self, &call.result)
        };
        let closed = window.calls.iter().copied().filter(|number| !attempt.opened.contains(number));
        // What both sides have alike is seldom the cause of a difference.
        let chosen = closed.filter(is_false).min_by_key(|&number| self.calls.all[number].is_shared);
        let Some(number) = chosen.filter(|_| attempt.opened.len() < attempt.effort.openings) else { return false };
        attempt.opened.push(number);
        let call = &self.calls.all[number];
        let exact = self.circuit.exact_float(call.op, call.result.len(), &call.operands);
        for (&bit, exact) in call.result.iter().zip(exact.expect("only estimates have no circuit")) {
            window.require(self, &[bit, !exact]);
            window.require(self, &[!bit, exact]);
        }
        true
    }

    /// Where the solution gives two calls the same operands and different results, says that this cannot be.
    fn equate_calls(&mut self, window: &mut Window) -> bool {
        let (mut firsts, mut clashes) = (FxHashMap::default(), Vec::new());
        for call in window.calls.iter().map(|&number| &self.calls.all[number]) {
            let mut operands: Vec<_> = call.operands.iter().map(|word| (window.value(self, word), word)).collect();
            if call.op.commutes() && operands[0].0 > operands[1].0 {
                operands.swap(0, 1);
            }
            let values: Vec<_> = operands.iter().map(|&(value, word)| (value, word.len())).collect();
            let bits: Vec<Bit> = operands.into_iter().flat_map(|(_, word)| word).copied().collect();
            let key = (call.op, call.result.len(), values);
            let (first_bits, first_result) = firsts.entry(key).or_insert((bits.clone(), &call.result));
            if window.value(self, first_result) != window.value(self, &call.result) {
                clashes.push(([first_bits.clone(), bits], [first_result.clone(), call.result.clone()]));
            }
        }
        for (operands, results) in &clashes {
            let [operands, results] = [operands, results].map(|[one, other]| self.circuit.equal(one, other));
            window.require(self, &[!operands, results]);
        }
        !clashes.is_empty()
    }
}
