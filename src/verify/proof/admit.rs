//! Lets an added rule near any output only once it is proved.

use std::fmt;
use std::time::Duration;

use super::{Cache, ClaimOutcome, Prover, RuleVerdict, SolverError, SolverOptions, claims};
use crate::rules::{Rule, Rules};
use crate::verify::rule::{Claim, Fault, Setting, check};

/// How long each means of proof gets for one claim.
const TIMEOUT: Duration = Duration::from_secs(10);

/// Why an added rule is not used.
#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Refusal {
    Faulty(Fault),
    /// It passed its tests, but is not proved in this setting.
    Undecided(Setting, Option<SolverError>),
}

impl fmt::Display for Refusal {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Faulty(fault) => fault.fmt(out),
            Self::Undecided(setting, _) => write!(out, "is undecided {setting}"),
        }
    }
}

impl Refusal {
    /// Whether trusting the rule would let it in.
    pub fn is_for_want_of_proof(&self) -> bool {
        matches!(self, Self::Undecided(..) | Self::Faulty(Fault::RestsOnEstimate))
    }
}

/// The terms on which added rules are used.
#[derive(Debug, Clone, Default)]
pub struct Admission {
    /// A rule that is neither proved nor refuted is used at the widths where it was tested.
    pub trusts: bool,
    pub cache: Cache,
}

impl Admission {
    /// Tests and proves the rules that `is_new` picks. Those that fail are removed, and returned.
    pub fn admit(&self, rules: &mut Rules, is_new: impl Fn(&Rule) -> bool) -> Vec<(Rule, Refusal)> {
        let options = SolverOptions { command: None, timeout: TIMEOUT };
        let mut prover = Prover { options, solver: None, cache: self.cache.clone() };
        let mut refused = Vec::new();
        rules.retain(|rule| {
            let refusal = is_new(rule).then(|| self.judge(rule, &mut prover).err()).flatten();
            refusal.map(|refusal| refused.push((rule.clone(), refusal))).is_none()
        });
        refused
    }

    fn judge(&self, rule: &mut Rule, prover: &mut Prover) -> Result<(), Refusal> {
        let tested = match check(rule) {
            Err(Fault::RestsOnEstimate) if self.trusts => return Ok(()),
            // Conditions that no test value meets may still hold somewhere.
            Err(Fault::NeverMet) => None,
            tested => Some(tested.map_err(Refusal::Faulty)?),
        };
        let (verdict, solver_error) = prover.recall_or_prove(rule);
        match (verdict, tested) {
            (RuleVerdict::Proved, _) => Ok(()),
            (RuleVerdict::Refuted(fault), _) => Err(Refusal::Faulty(fault)),
            (_, None) => Err(Refusal::Faulty(Fault::NeverMet)),
            (_, Some(tested)) if self.trusts => {
                let mut tested = tested.into_iter();
                rule.retain_instances(|_| tested.next() == Some(true));
                Ok(())
            }
            (RuleVerdict::Undecided(mut settings) | RuleVerdict::ProvedAtHalf(mut settings), _) => {
                Err(Refusal::Undecided(settings.remove(0), solver_error))
            }
        }
    }
}

impl Prover {
    /// Stops at the first claim that is not proved.
    fn recall_or_prove(&mut self, rule: &Rule) -> (RuleVerdict, Option<SolverError>) {
        let mut verdict = RuleVerdict::Refuted(Fault::Vacuous);
        for claim in claims(rule) {
            let undecided = RuleVerdict::Undecided(vec![claim.setting()]);
            match self.recall_or_decide(&claim) {
                Ok(ClaimOutcome::Holds) => verdict = RuleVerdict::Proved,
                Ok(ClaimOutcome::Vacuous) => {}
                Ok(ClaimOutcome::Fails(unknowns)) if let Some(example) = claim.refutation(&unknowns) => {
                    return (RuleVerdict::Refuted(Fault::Unsound(example)), None);
                }
                Ok(ClaimOutcome::NeedsSolver) => return (undecided, self.missing_solver().cloned()),
                Ok(_) => return (undecided, None),
                Err(error) => return (undecided, Some(error)),
            }
        }
        (verdict, None)
    }

    fn recall_or_decide(&mut self, claim: &Claim) -> Result<ClaimOutcome, SolverError> {
        // A solver may have been installed since.
        let known =
            self.cache.get(claim).filter(|outcome| *outcome != ClaimOutcome::NeedsSolver || self.solver().is_none());
        if let Some(outcome) = known {
            return Ok(outcome);
        }
        let outcome = self.decide(claim, self.options.timeout)?;
        self.cache.put(claim, &outcome);
        Ok(outcome)
    }
}
