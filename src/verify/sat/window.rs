//! The part of a circuit that is near some bits, as clauses in a SAT solver.
//!
//! The gates at its edge are left free. So what holds in a window holds in the circuit, though not the reverse.

use std::time::Instant;

use batsat::{Callbacks, ClauseKind, Lit, Solver, SolverInterface, SolverOpts, lbool};
use rustc_hash::FxHashMap;

use super::Blaster;
use super::aig::{AigGate, Bit};
use super::settle::Refinement;

/// How many conflicts pass between two looks at the clock.
const CLOCK_PERIOD: u64 = 64;

struct Budget {
    conflicts: u64,
    deadline: Instant,
}

impl Callbacks for Budget {
    fn on_new_clause(&mut self, _: &[Lit], kind: ClauseKind) {
        if matches!(kind, ClauseKind::Learnt) {
            let is_late = self.conflicts.is_multiple_of(CLOCK_PERIOD) && Instant::now() > self.deadline;
            self.conflicts = if is_late { 0 } else { self.conflicts.saturating_sub(1) };
        }
    }

    fn stop(&self) -> bool {
        self.conflicts == 0
    }
}

pub struct Window {
    solver: Solver<Budget>,
    /// The operands of calls are taken in only if something may be said about them.
    refinement: Refinement,
    literals: FxHashMap<usize, Lit>,
    /// Gates that have a variable and are yet to get their clauses.
    pending: Vec<usize>,
    /// The same, for bits of the DAGs' own values. They wait for the window to widen.
    edge: Vec<usize>,
    /// The calls whose results are in it, nearest first.
    pub calls: Vec<usize>,
    clause: Vec<Lit>,
}

impl Window {
    pub fn new(blaster: &Blaster, conflicts: u64, refinement: Refinement) -> Self {
        let solver = Solver::new(SolverOpts::default(), Budget { conflicts, deadline: blaster.deadline });
        let (literals, pending, edge, calls, clause) = Default::default();
        let mut window = Self { solver, refinement, literals, pending, edge, calls, clause };
        for &bit in [Bit::ONE].iter().chain(&blaster.assumed) {
            window.require(blaster, &[bit]);
        }
        window
    }

    fn literal(&mut self, blaster: &Blaster, bit: Bit) -> Lit {
        let bit = blaster.circuit.representative(bit);
        let literal = *self.literals.entry(bit.gate()).or_insert_with(|| {
            let is_free = matches!(blaster.circuit.gates[bit.gate()], AigGate::Zero | AigGate::Free);
            let list = if blaster.is_point(bit) && !is_free { &mut self.edge } else { &mut self.pending };
            list.push(bit.gate());
            let (may_be_decided, is_positive) = (true, true);
            Lit::new(self.solver.new_var(lbool::UNDEF, may_be_decided), is_positive)
        });
        if bit.is_inverted() { !literal } else { literal }
    }

    fn add(&mut self, clause: &[Lit]) {
        self.clause.clear();
        self.clause.extend(clause);
        self.solver.add_clause_reuse(&mut self.clause);
    }

    fn define_pending(&mut self, blaster: &Blaster) {
        while let Some(gate) = self.pending.pop() {
            let out = self.literals[&gate];
            match blaster.circuit.gates[gate] {
                AigGate::Zero | AigGate::Free => {}
                AigGate::And(a, b) => {
                    let (a, b) = (self.literal(blaster, a), self.literal(blaster, b));
                    [&[!out, a][..], &[!out, b], &[out, !a, !b]].into_iter().for_each(|clause| self.add(clause));
                }
                AigGate::Xor(a, b) => {
                    let (a, b) = (self.literal(blaster, a), self.literal(blaster, b));
                    [[!out, a, b], [!out, !a, !b], [out, !a, b], [out, a, !b]]
                        .iter()
                        .for_each(|clause| self.add(clause));
                }
                AigGate::Result(number) if self.calls.contains(&(number as usize)) => {}
                AigGate::Result(number) => {
                    self.calls.push(number as usize);
                    if self.refinement == Refinement::Calls {
                        let call = &blaster.calls.all[number as usize];
                        let bits = call.operands.iter().flatten().chain(&call.result);
                        bits.for_each(|&bit| _ = self.literal(blaster, bit));
                    }
                }
            }
        }
    }

    /// Takes bits in, and gives their literals.
    pub fn include(&mut self, blaster: &Blaster, bits: &[Bit]) -> Vec<Lit> {
        let literals = bits.iter().map(|&bit| self.literal(blaster, bit)).collect();
        self.define_pending(blaster);
        literals
    }

    /// One of the bits must be set.
    pub fn require(&mut self, blaster: &Blaster, bits: &[Bit]) {
        let clause = self.include(blaster, bits);
        self.add(&clause);
    }

    /// Moves the edge back by so many operations of the DAGs, or until it has more than so many calls.
    pub fn widen(&mut self, blaster: &Blaster, steps: usize, calls: usize) {
        for _ in 0..steps {
            if self.is_whole() || self.calls.len() > calls {
                return;
            }
            self.pending = std::mem::take(&mut self.edge);
            self.define_pending(blaster);
        }
    }

    /// Whether it reaches back to the unknowns everywhere.
    pub fn is_whole(&self) -> bool {
        self.edge.is_empty()
    }

    /// Whether the bits can all be set. `None` once the conflicts or the time have run out.
    pub fn solve(&mut self, blaster: &Blaster, bits: &[Bit]) -> Option<bool> {
        let assumptions = self.include(blaster, bits);
        if blaster.is_exhausted() {
            return None;
        }
        let answer = self.solver.solve_limited(&assumptions);
        (answer != lbool::UNDEF).then(|| answer == lbool::TRUE)
    }

    /// The value of a word in the last solution. Bits that are not in the window read as those of a zero gate.
    pub fn value(&self, blaster: &Blaster, word: &[Bit]) -> u64 {
        let model = self.solver.get_model();
        word.iter().rev().fold(0, |bits, &bit| {
            let bit = blaster.circuit.representative(bit);
            let value = self.literals.get(&bit.gate()).and_then(|literal| model.get(literal.var().idx() as usize));
            bits << 1 | u64::from((value == Some(&lbool::TRUE)) != bit.is_inverted())
        })
    }
}
