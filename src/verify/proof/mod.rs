//! Proving rules: with the built-in prover, with algebra for products, and with an SMT solver for what is left.

mod admit;
mod algebra;
mod cache;
mod external;
mod polynomial;
mod products;
mod smt;
mod smt_float;
mod solver;

pub use admit::{Admission, Refusal};
pub use cache::Cache;
#[cfg(test)]
pub use smt::{CostlyOperators, Script, SmtValue};
pub use solver::{Solver, SolverAnswer, SolverError, SolverOptions};

use std::time::{Duration, Instant};

use super::rule::{Claim, Fault, NeverApplies, Setting, TestOutcome, check, search};
use super::sat::{self, deadline_after};
use crate::rules::Rule;

/// Assignments tried on a claim that was left undecided.
const TRIALS: u32 = 300_000;

/// How long the built-in prover's first try takes at most. Most claims need far less, and the rest other means.
const FIRST_TRY: Duration = Duration::from_millis(500);

#[derive(Debug, Clone, PartialEq, Eq)]
pub enum RuleVerdict {
    Proved,
    /// A built-in rule that is proved at f16. In these wider settings it defeated the provers, and passed tests.
    ProvedAtHalf(Vec<Setting>),
    Refuted(Fault),
    Undecided(Vec<Setting>),
}

#[derive(Debug, Clone, PartialEq, Eq, serde::Serialize, serde::Deserialize)]
enum ClaimOutcome {
    Holds,
    Vacuous,
    /// Values of the claim's unknowns, which count only once evaluation confirms them.
    Fails(Vec<u64>),
    Unknown,
    /// Unknown, with no SMT solver to ask.
    NeedsSolver,
}

impl From<sat::SatOutcome> for ClaimOutcome {
    fn from(outcome: sat::SatOutcome) -> Self {
        match outcome {
            sat::SatOutcome::Holds => Self::Holds,
            sat::SatOutcome::Fails(unknowns) => Self::Fails(unknowns),
            sat::SatOutcome::Unknown => Self::Unknown,
        }
    }
}

/// Proves rules, one at a time.
#[derive(Debug)]
pub struct Prover {
    options: SolverOptions,
    /// Started when it is first needed.
    solver: Option<Result<Solver, SolverError>>,
    /// Is told the outcome of each claim of an added rule.
    cache: Cache,
}

/// The rule at each width and in each mode. Narrow claims come first, since they are the quickest to refute.
fn claims(rule: &Rule) -> Vec<Claim<'_>> {
    let mut claims: Vec<Claim> =
        rule.instances.iter().flat_map(|instance| Claim::in_each_mode(rule, instance)).collect();
    claims.sort_by_key(|claim| claim.nodes.iter().map(|node| u32::from(node.width)).sum::<u32>());
    claims
}

/// Tests a rule, and spends a little on proving it, with no SMT solver.
///
/// The built-in prover's limit is a count of conflicts for each step, so that the verdict is reproducible. Algebra has counts for limits too, and a
/// time that it seldom needs.
pub fn prove_briefly(rule: &Rule, conflicts: u64) -> RuleVerdict {
    const FIRST_CONFLICTS: u64 = 1000;
    const ALGEBRA_TIME: Duration = Duration::from_secs(10);
    if let Err(fault) = check(rule) {
        return RuleVerdict::Refuted(fault);
    }
    for claim in claims(rule) {
        let within = |conflicts| sat::prove_within(&claim, conflicts, deadline_after(Duration::MAX));
        let by_algebra =
            || external::has_costly_operators(&claim) && products::by_algebra(&claim, deadline_after(ALGEBRA_TIME));
        let outcome = match within(FIRST_CONFLICTS) {
            sat::SatOutcome::Unknown if by_algebra() => sat::SatOutcome::Holds,
            sat::SatOutcome::Unknown if conflicts > FIRST_CONFLICTS => within(conflicts),
            outcome => outcome,
        };
        match outcome {
            sat::SatOutcome::Holds => {}
            sat::SatOutcome::Fails(unknowns) if let Some(example) = claim.refutation(&unknowns) => {
                return RuleVerdict::Refuted(Fault::Unsound(example));
            }
            _ => return RuleVerdict::Undecided(vec![claim.setting()]),
        }
    }
    RuleVerdict::Proved
}

impl Prover {
    /// A solver that the options name takes the place of the built-in prover, and so must start.
    pub fn new(options: &SolverOptions, cache: Cache) -> Result<Self, SolverError> {
        let solver = options.command.as_ref().map(|_| Solver::start(options)).transpose()?;
        Ok(Self { options: options.clone(), solver: solver.map(Ok), cache })
    }

    /// Why the SMT solver did not start, if it was needed.
    pub fn missing_solver(&self) -> Option<&SolverError> {
        self.solver.as_ref()?.as_ref().err()
    }

    fn solver(&mut self) -> Option<&mut Solver> {
        self.solver.get_or_insert_with(|| Solver::start(&self.options)).as_mut().ok()
    }

    /// Proves a rule afresh, at each width and in each mode that it is enabled for.
    pub fn prove(&mut self, rule: &Rule) -> Result<RuleVerdict, SolverError> {
        let claims = claims(rule);
        let (mut proved, mut open) = (Vec::<&Claim>::new(), Vec::<&Claim>::new());
        let mut stands_in = false;
        for claim in &claims {
            let timeout = self.options.timeout / if stands_in && !claim.computes_at(16) { 4 } else { 1 };
            // What defeats the provers in one mode would only waste their time in the next.
            let is_hopeless = open.last().is_some_and(|last| last.nodes == claim.nodes);
            let outcome = if is_hopeless { ClaimOutcome::Unknown } else { self.decide(claim, timeout)? };
            if !rule.file.is_built_in() && !matches!(outcome, ClaimOutcome::Unknown | ClaimOutcome::NeedsSolver) {
                self.cache.put(claim, &outcome);
            }
            match outcome {
                ClaimOutcome::Holds => proved.push(claim),
                ClaimOutcome::Vacuous => {}
                ClaimOutcome::Fails(unknowns) if let Some(example) = claim.refutation(&unknowns) => {
                    return Ok(RuleVerdict::Refuted(Fault::Unsound(example)));
                }
                _ => open.push(claim),
            }
            stands_in = rule.file.is_built_in() && proved.iter().any(|claim| claim.computes_at(16));
        }

        for claim in &open {
            match search(claim, TRIALS) {
                TestOutcome::Counterexample(example) => return Ok(RuleVerdict::Refuted(Fault::Unsound(example))),
                TestOutcome::NeverMet | TestOutcome::RestsOnEstimate => stands_in = false,
                TestOutcome::Agreement => stands_in &= !claim.computes_at(16),
            }
        }
        let settings = open.iter().map(|claim| claim.setting()).collect();
        Ok(match (proved.is_empty(), open.is_empty()) {
            (true, true) => RuleVerdict::Refuted(Fault::Vacuous),
            (false, true) => RuleVerdict::Proved,
            _ if stands_in => RuleVerdict::ProvedAtHalf(settings),
            _ => RuleVerdict::Undecided(settings),
        })
    }

    fn decide(&mut self, claim: &Claim, timeout: Duration) -> Result<ClaimOutcome, SolverError> {
        if !claim.conditions.is_empty()
            && sat::prove(&NeverApplies(claim), deadline_after(timeout)) == sat::SatOutcome::Holds
        {
            return Ok(ClaimOutcome::Vacuous);
        }
        let is_built_in = self.options.command.is_none();
        let built_in =
            |deadline: Instant| if is_built_in { sat::prove(claim, deadline).into() } else { ClaimOutcome::Unknown };

        match built_in(deadline_after(timeout.min(FIRST_TRY))) {
            ClaimOutcome::Unknown => {}
            outcome => return Ok(outcome),
        }
        // Algebra goes through shifts case by case, which a solver need not.
        let tries_algebra = external::has_costly_operators(claim) || self.solver().is_none();
        if tries_algebra && products::by_algebra(claim, deadline_after(timeout)) {
            return Ok(ClaimOutcome::Holds);
        }
        if let Some(solver) = self.solver() {
            solver.options.timeout = timeout;
            return external::decide(claim, solver);
        }
        Ok(match built_in(deadline_after(timeout)) {
            ClaimOutcome::Unknown => ClaimOutcome::NeedsSolver,
            outcome => outcome,
        })
    }
}
