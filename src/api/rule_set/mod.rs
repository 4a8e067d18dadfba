//! Rules as values: listing, choosing, testing and proving them.
//!
//! [`OptimiserBuilder::rules`](crate::OptimiserBuilder::rules) stops at the first rule that is refused. A [`RuleSet`]
//! reports each, and keeps the others.
//!
//! ```
//! use gcnsat::OptimiserBuilder;
//! use gcnsat::rule_set::{Admission, RuleSet};
//!
//! let mut rules = RuleSet::built_in();
//! let errors = rules.add("mine.rules", "(rule good (sub (or ?x ?y) ?y) (and ?x (not ?y))) (rule bad (add ?x 1) ?x)");
//! let refusals = rules.admit(&Admission::default());
//! assert_eq!((errors.len(), refusals.len(), refusals[0].name.as_str()), (0, 1, "bad"));
//! let optimiser = OptimiserBuilder::with_rules(rules)?.build();
//! assert_eq!(optimiser.rules().iter().filter(|rule| rule.group() == "mine").count(), 1);
//! # Ok::<(), gcnsat::Error>(())
//! ```

mod proof;
mod rule;

pub use proof::{Fault, Proof, Prover};
pub use rule::{Rule, hint};

use std::path::PathBuf;
use std::sync::Arc;

use super::{Error, TextError};
use crate::rules::{RuleFile, Rules};
pub use crate::verify::proof::SolverError;
use crate::verify::proof::{self as inner, Cache};

/// The built-in rules and procedures, and any that are added.
#[derive(Debug, Clone)]
pub struct RuleSet {
    pub(super) rules: Rules,
    /// The files whose rules have been read, and not yet admitted.
    pending: Vec<Arc<RuleFile>>,
}

/// The terms on which added rules are used.
#[derive(Debug, Clone, Default)]
pub struct Admission {
    /// Whether a rule that is neither proved nor refuted is used, at the widths where it was tested.
    pub trusts: bool,
    /// A folder that keeps proofs for later runs.
    pub proof_cache: Option<PathBuf>,
}

/// Why an added rule is not used. It is displayed with the rule's place and text.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
#[error("{rendered}")]
#[non_exhaustive]
pub struct Refusal {
    /// The rule's name.
    pub name: String,
    /// What is wrong, with a counterexample if there is one. It reads on from the name.
    pub fault: String,
    /// Whether the provers ran out of time or of means.
    pub is_undecided: bool,
    /// Whether trusting the rule would let it in.
    pub is_for_want_of_proof: bool,
    /// Why no SMT solver helped, if one was needed.
    pub solver_error: Option<SolverError>,
    rendered: String,
}

impl RuleSet {
    /// The rules that gcnsat comes with.
    pub fn built_in() -> Self {
        Self { rules: Rules::built_in(), pending: Vec::new() }
    }

    /// Adds the rules of a file, as a group that its name gives, and returns what is wrong with any that cannot be read.
    ///
    /// They can be listed, tested and proved at once. An optimiser uses them only once they are [admitted](Self::admit).
    pub fn add(&mut self, path: &str, text: &str) -> Vec<TextError> {
        let file = RuleFile::new(path.to_owned(), text.to_owned());
        let errors = self.rules.read(&file);
        self.pending.push(file);
        errors.into_iter().map(|error| TextError::new(error, path, text)).collect()
    }

    /// Tests and proves the rules that were added since the last call, and removes those that fail.
    pub fn admit(&mut self, admission: &Admission) -> Vec<Refusal> {
        let pending = std::mem::take(&mut self.pending);
        if pending.is_empty() {
            return Vec::new();
        }
        let admission = inner::Admission { trusts: admission.trusts, cache: Cache(admission.proof_cache.clone()) };
        let refused = admission.admit(&mut self.rules, |rule| pending.iter().any(|file| Arc::ptr_eq(&rule.file, file)));
        let described = |(rule, refusal): (crate::rules::Rule, inner::Refusal)| Refusal {
            rendered: rule.error(&refusal),
            name: rule.name,
            fault: refusal.to_string(),
            is_undecided: matches!(refusal, inner::Refusal::Undecided(..)),
            is_for_want_of_proof: refusal.is_for_want_of_proof(),
            solver_error: if let inner::Refusal::Undecided(_, error) = refusal { error } else { None },
        };
        refused.into_iter().map(described).collect()
    }

    /// The same, where the first refusal is an error.
    pub(super) fn admit_all(&mut self, admission: &Admission) -> Result<(), Error> {
        let Some(refusal) = self.admit(admission).into_iter().next() else { return Ok(()) };
        let mut fault = refusal.fault;
        fault.extend(refusal.solver_error.map(|error| format!("\nnote: {error}")));
        if refusal.is_for_want_of_proof {
            fault += "\nhelp: `trust_rules` uses the rule without a proof";
        }
        Err(Error::FaultyRule { name: refusal.name, fault })
    }

    /// The rules, and then the procedures.
    pub fn rules(&self) -> Vec<Rule<'_>> {
        Rule::all(&self.rules)
    }

    /// Switches off the rules and procedures whose name and group pass the test. Those for lowering stay.
    pub fn disable(&mut self, is_off: impl Fn([&str; 2]) -> bool) {
        self.rules.disable(is_off);
    }

    /// Leaves only the added rules, and those for lowering.
    pub fn disable_built_in(&mut self) {
        self.rules.disable_built_in();
    }
}
