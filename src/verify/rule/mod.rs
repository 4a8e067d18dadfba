//! Testing a rule without a solver.

mod claim;
mod search;

pub(super) use claim::Claim;
pub use claim::{Counterexample, Setting};
pub(super) use search::{Finding, search};

use crate::rules::{Rule, Rules};

/// Assignments tried for a rule at one choice of widths, in one mode.
const TRIALS: u32 = 3000;

/// Why a rule may not be used.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
pub enum Fault {
    #[error("is unsound {0}")]
    Unsound(Counterexample),
    #[error("has conditions that no test value met")]
    NeverMet,
    #[error("has conditions that cannot hold")]
    Vacuous,
}

/// Tests a rule at each width and in each mode, on values that meet its conditions.
///
/// Returns, for each of its instances, whether any value met them there.
pub fn check(rule: &Rule) -> Result<Vec<bool>, Fault> {
    let mut tested = vec![false; rule.instances.len()];
    for (instance, tested) in rule.instances.iter().zip(&mut tested) {
        for claim in Claim::in_each_mode(rule, instance) {
            match search(&claim, TRIALS) {
                Finding::Counterexample(example) => return Err(Fault::Unsound(example)),
                Finding::Agreement => *tested = true,
                Finding::NeverMet => {}
            }
        }
    }
    if tested.contains(&true) { Ok(tested) } else { Err(Fault::NeverMet) }
}

/// Runs [`check`] on the rules that are not trusted. Each is kept only at the widths where it was tested, and one that
/// fails is removed and returned.
pub fn remove_faulty(rules: &mut Rules, is_trusted: impl Fn(&Rule) -> bool) -> Vec<(Rule, Fault)> {
    let mut faulty = Vec::new();
    rules.retain(|rule| {
        match (!is_trusted(rule)).then(|| check(rule)) {
            None => {}
            Some(Ok(tested)) => {
                let mut tested = tested.into_iter();
                rule.retain_instances(|_| tested.next() == Some(true));
            }
            Some(Err(fault)) => {
                faulty.push((rule.clone(), fault));
                return false;
            }
        }
        true
    });
    faulty
}
