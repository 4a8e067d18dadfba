//! Weighted MaxSAT by unsatisfiable cores: the OLL algorithm, taking heavy charges first.
//!
//! Each core is a set of charges of which one must be paid. It raises the lower bound by its least weight, and is
//! replaced by charges for paying a second of them, a third, and so on.

use batsat::{Callbacks, ClauseKind, Lit, Solver, SolverInterface, SolverOpts, lbool};

/// Charges within this factor of each other are taken together.
const STRATUM: u64 = 8;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Outcome {
    /// Some assignment keeps the clauses, and avoids the charges that count so far.
    Model,
    /// The lower bound has reached the upper one, or the work has run out.
    Finished,
}

/// How many more conflicts one call may meet. The solver shows its propagations only between calls.
struct Conflicts(u64);

impl Callbacks for Conflicts {
    fn on_new_clause(&mut self, _: &[Lit], kind: ClauseKind) {
        self.0 = self.0.saturating_sub(matches!(kind, ClauseKind::Learnt).into());
    }

    fn stop(&self) -> bool {
        self.0 == 0
    }
}

pub struct MaxSat {
    sat: Solver<Conflicts>,
    /// How much is left.
    work: u64,
    /// What is left to pay if a variable is true, by its number.
    weights: Vec<u64>,
    /// The variables with a weight, and some that have lost it.
    charged: Vec<Lit>,
    /// Cores and their weights that are not yet replaced. Waiting finds more cores among the first charges.
    cores: Vec<(Vec<Lit>, u64)>,
    /// Lighter charges are ignored for now.
    threshold: u64,
    lower_bound: u64,
    clause: Vec<Lit>,
}

fn number(variable: Lit) -> usize {
    variable.var().idx() as usize
}

impl MaxSat {
    pub fn new(work: u64) -> Self {
        let sat = Solver::new(SolverOpts::default(), Conflicts(0));
        let (weights, charged, cores, clause) = Default::default();
        Self { sat, work, weights, charged, cores, threshold: u64::MAX, lower_bound: 0, clause }
    }

    pub fn variable(&mut self) -> Lit {
        self.weights.push(0);
        Lit::new(self.sat.new_var(lbool::FALSE, true), true)
    }

    /// One of the literals must hold.
    pub fn require(&mut self, literals: impl IntoIterator<Item = Lit>) {
        self.clause.clear();
        self.clause.extend(literals);
        self.sat.add_clause_reuse(&mut self.clause);
    }

    /// Making the variable true costs this much. It must have no charge yet.
    pub fn charge(&mut self, variable: Lit, weight: u64) {
        self.weights[number(variable)] = weight;
        self.charged.push(variable);
    }

    /// No assignment costs less than this, or else none costs less than the last upper bound.
    pub fn lower_bound(&self) -> u64 {
        self.lower_bound
    }

    /// In the last model.
    pub fn holds(&self, literal: Lit) -> bool {
        self.sat.value_lit(literal) == lbool::TRUE
    }

    /// Makes more count: the cores that wait, or else the next lighter charges.
    /// Call it at the start, and after each model that needs no more clauses.
    pub fn tighten(&mut self) {
        if self.cores.is_empty() {
            let lighter = self.charged.iter().map(|&variable| self.weights[number(variable)]);
            self.threshold = lighter.filter(|&weight| weight < self.threshold).max().unwrap_or(0) / STRATUM;
        }
        for (core, weight) in std::mem::take(&mut self.cores) {
            self.count(&core).into_iter().skip(1).for_each(|at_least| self.charge(at_least, weight));
        }
    }

    /// Looks for an assignment that costs less than `upper_bound`, and raises the lower bound on the way.
    pub fn solve(&mut self, upper_bound: u64) -> Outcome {
        let mut assumptions = Vec::new();
        loop {
            self.settle_charges(upper_bound);
            if self.lower_bound >= upper_bound || self.work == 0 {
                return Outcome::Finished;
            }
            assumptions.clear();
            let heavy = self.charged.iter().filter(|&&variable| self.weights[number(variable)] >= self.threshold);
            assumptions.extend(heavy.map(|&variable| !variable));
            let before = self.sat.num_propagations();
            // A conflict takes at most a propagation for each variable.
            self.sat.cb_mut().0 = 1 + self.work / self.weights.len() as u64;
            let answer = self.sat.solve_limited(&assumptions);
            let model_work = if answer == lbool::TRUE { self.weights.len() * 4 } else { 0 };
            let work = self.sat.num_propagations() - before + (self.charged.len() / 4 + model_work) as u64;
            self.work = self.work.saturating_sub(work + 1);
            if answer == lbool::TRUE {
                return Outcome::Model;
            } else if answer == lbool::UNDEF {
                continue;
            }
            let core: Vec<Lit> = self.sat.unsat_core().iter().map(|literal| Lit::new(literal.var(), true)).collect();
            let Some(weight) = core.iter().map(|&variable| self.weights[number(variable)]).min() else {
                self.lower_bound = upper_bound;
                return Outcome::Finished;
            };
            self.lower_bound += weight;
            core.iter().for_each(|&variable| self.weights[number(variable)] -= weight);
            self.require(core.iter().copied());
            self.cores.push((core, weight));
        }
    }

    /// Pays the charges that cannot be avoided, and forbids those that would reach the upper bound.
    fn settle_charges(&mut self, upper_bound: u64) {
        let mut charged = std::mem::take(&mut self.charged);
        charged.retain(|&variable| {
            let (weight, value) = (self.weights[number(variable)], self.sat.value_lvl_0(variable));
            if value == lbool::TRUE {
                self.lower_bound += weight;
            } else if value == lbool::UNDEF && weight > 0 {
                if self.lower_bound + weight < upper_bound {
                    return true;
                }
                self.require([!variable]);
            }
            false
        });
        self.charged = charged;
    }

    /// A totalizer: result `n` is true if more than `n` of the literals are. Its depth is logarithmic.
    fn count(&mut self, literals: &[Lit]) -> Vec<Lit> {
        if literals.len() == 1 || self.work == 0 {
            return literals[..1].to_vec();
        }
        let (left, right) = literals.split_at(literals.len() / 2);
        let (left, right) = (self.count(left), self.count(right));
        self.work = self.work.saturating_sub((left.len() * right.len()) as u64);
        let sums: Vec<Lit> = (0..left.len() + right.len()).map(|_| self.variable()).collect();
        for from_left in 0..=left.len() {
            for from_right in usize::from(from_left == 0)..=right.len() {
                let causes = left[..from_left].last().into_iter().chain(right[..from_right].last());
                self.require(causes.map(|&cause| !cause).chain([sums[from_left + from_right - 1]]));
            }
        }
        sums
    }
}
