//! Testing a rule without a solver.

mod claim;
mod search;

pub(super) use claim::{Claim, NeverApplies};
pub use claim::{RuleCounterexample, Setting};
pub(super) use search::{TestOutcome, search};

use crate::ir::{FloatMode, Word};
use crate::rules::{Instance, Rule};

/// Assignments tried for a rule at one choice of widths, in one mode.
const TRIALS: u32 = 3000;

/// Why a rule may not be used.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
pub enum Fault {
    #[error("is unsound {0}")]
    Unsound(RuleCounterexample),
    #[error("has conditions that no test value met")]
    NeverMet,
    #[error("has conditions that cannot hold")]
    Vacuous,
    #[error("is undecided: it rests on bits of the hardware's estimates, which are not known")]
    RestsOnEstimate,
}

/// Tests a rule at each width and in each mode, on values that meet its conditions.
///
/// Returns, for each of its instances, whether any value met them there.
pub fn check(rule: &Rule) -> Result<Vec<bool>, Fault> {
    let mut tested = vec![false; rule.instances.len()];
    let mut rests_on_estimate = false;
    for (instance, tested) in rule.instances.iter().zip(&mut tested) {
        for claim in Claim::in_each_mode(rule, instance) {
            match search(&claim, TRIALS) {
                TestOutcome::Counterexample(example) => return Err(Fault::Unsound(example)),
                TestOutcome::Agreement => *tested = true,
                TestOutcome::RestsOnEstimate => rests_on_estimate = true,
                TestOutcome::NeverMet => {}
            }
        }
    }
    if rests_on_estimate {
        return Err(Fault::RestsOnEstimate);
    }
    if tested.contains(&true) { Ok(tested) } else { Err(Fault::NeverMet) }
}

/// A mode that an instance is enabled for, and values of its variables that meet its conditions there.
pub fn example(rule: &Rule, instance: &Instance, seed: u64) -> Option<(FloatMode, Vec<Word>)> {
    let claim = fastrand::Rng::with_seed(seed).choice(Claim::in_each_mode(rule, instance))?;
    Some((claim.mode, search::meet(&claim, seed, TRIALS / 10)?))
}
