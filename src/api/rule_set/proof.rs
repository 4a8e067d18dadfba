//! Proving rules.

use std::path::PathBuf;
use std::time::Duration;

use super::{Rule, SolverError};
use crate::verify::proof::{self, Cache, RuleVerdict, SolverOptions};
use crate::verify::rule::{self, Setting};

/// Why a rule may not be used, with a counterexample if there is one. It reads on from the rule's name.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
#[error("{0}")]
pub struct Fault(String);

impl Fault {
    pub(super) fn of(fault: rule::Fault) -> Self {
        Self(fault.to_string())
    }

    pub(super) fn of_procedure() -> Self {
        Self("is a procedure, of which only the outputs can be checked".to_owned())
    }
}

/// What came of trying to prove a rule. A setting is a width and a float mode, in words.
#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Proof {
    /// It holds at every width and in every float mode.
    Proved,
    /// A built-in rule that is proved at f16. In these wider settings it defeated the provers, and passed tests.
    ProvedAtHalf(Vec<String>),
    /// It is false, or can never apply.
    Refuted(Fault),
    /// It passed tests in these settings, but defeated the provers.
    Undecided(Vec<String>),
}

/// Proves rules, one at a time.
#[derive(Debug)]
pub struct Prover(proof::Prover);

impl Prover {
    /// `solver` is a command that answers SMT-LIB on its standard input. Without one, the built-in prover runs, and then
    /// Bitwuzla if it is installed. Each answer may take so long. Proofs of added rules are kept in the cache's folder.
    pub fn new(solver: Option<&str>, timeout: Duration, cache: Option<PathBuf>) -> Result<Self, SolverError> {
        let options = SolverOptions { command: solver.map(str::to_owned), timeout };
        proof::Prover::new(&options, Cache(cache)).map(Self)
    }

    /// Proves a rule afresh, at each width and in each mode that it is on for.
    pub fn prove(&mut self, rule: Rule) -> Result<Proof, SolverError> {
        let Some(rule) = rule.as_written() else { return Ok(Proof::Undecided(vec!["as a procedure".to_owned()])) };
        let in_words = |settings: Vec<Setting>| settings.iter().map(Setting::to_string).collect();
        Ok(match self.0.prove(rule)? {
            RuleVerdict::Proved => Proof::Proved,
            RuleVerdict::ProvedAtHalf(settings) => Proof::ProvedAtHalf(in_words(settings)),
            RuleVerdict::Refuted(fault) => Proof::Refuted(Fault::of(fault)),
            RuleVerdict::Undecided(settings) => Proof::Undecided(in_words(settings)),
        })
    }

    /// Why Bitwuzla did not start, if it was needed.
    pub fn missing_solver(&self) -> Option<&SolverError> {
        self.0.missing_solver()
    }
}
