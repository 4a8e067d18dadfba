//! Finds rules that make a batch cheaper, and for a rule, a DAG on which it fires.

use std::io;

use super::rule_set::{Rule, RuleSet};
use super::{Dag, Error, Llc, Optimiser};
pub use crate::discover::Idle;
use crate::discover::{self, BenchDag};
use crate::optimise::{self, Options};
use crate::threads::thread_pool;

/// A DAG of the batch, with the code that it gets so far.
pub struct Sample(BenchDag);

/// The search of `gcnsat rules discover`.
#[derive(Debug, Clone, Copy)]
pub struct Discovery<'d> {
    /// Its rules are the ones to improve on, under its cost model.
    pub optimiser: &'d Optimiser,
    /// A compiler to learn from too, wherever its code is the cheaper.
    pub llc: Option<&'d Llc>,
    /// The result does not depend on how many there are.
    pub threads: usize,
}

impl Discovery<'_> {
    /// Optimises one DAG of the batch.
    pub fn sample(&self, dag: &Dag) -> Result<Sample, Error> {
        Ok(Sample(BenchDag::new(&self.optimiser.0, &dag.0)?))
    }

    /// A file of proved rules that make the samples cheaper. `progress` is given a line after each round.
    pub fn run(&self, samples: Vec<Sample>, progress: impl Fn(String) + Send) -> io::Result<String> {
        let subjects = samples.into_iter().map(|sample| sample.0).collect();
        thread_pool(self.threads)?.install(|| discover::discover(&self.optimiser.0, subjects, self.llc, progress))
    }
}

/// Makes witnesses: DAGs on which one rule fires, while all the others of a set run too.
///
/// ```
/// let set = gcnsat::rule_set::RuleSet::built_in();
/// let rule = set.rules().into_iter().find(|rule| rule.group() == "shift-add").unwrap();
/// let witness = gcnsat::discovery::Witnesses::among(&set).of(rule)?;
/// assert!(witness.to_string().starts_with("(dag"));
/// # Ok::<(), gcnsat::discovery::Idle>(())
/// ```
#[derive(Debug)]
pub struct Witnesses(optimise::Optimiser);

impl Witnesses {
    /// The rules need not be admitted, since no code comes of them.
    pub fn among(set: &RuleSet) -> Self {
        Self(optimise::Optimiser::new(set.rules.clone(), Options::default()))
    }

    /// A procedure has no witness, and nor has a rule that is not in the set.
    pub fn of(&self, rule: Rule) -> Result<Dag, Idle> {
        let number = self.0.rules().iter().position(|known| known.name == rule.name()).ok_or(Idle::NeverApplies)?;
        discover::witness(&self.0, number).map(Dag::new)
    }
}
