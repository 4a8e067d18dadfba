//! What rules do over a batch.
//!
//! Each survey looks at one DAG, and `add` sums the findings of several. Rules are known by their
//! [numbers](crate::rule_set::Rule::number), which are their places in [`Optimiser::rules`].
//!
//! ```
//! let optimiser = gcnsat::Optimiser::default();
//! let statistics = optimiser.statistics(&"(add (shl a 20) b)".parse()?)?;
//! let mut used = statistics.0.iter().filter(|(_, counts)| counts.uses > 0);
//! assert!(used.any(|(&number, _)| optimiser.rules()[number].group() == "shift-add"));
//! # Ok::<(), gcnsat::Error>(())
//! ```

use super::{Dag, Error, Optimiser};
pub use crate::explain::survey::{
    Ablated, Ablation, Counts, Example, Growth, Interaction, Interactions, Loss, Relation, Round, RulePair, Statistics,
};
use crate::explain::trace::Trace;

impl Optimiser {
    /// How often each rule matches, fires and is used on a DAG.
    pub fn statistics(&self, dag: &Dag) -> Result<Statistics, Error> {
        Ok(Trace::record(&self.0, &dag.0, |trace| Statistics::of(trace))?)
    }

    /// The e-nodes that each rule adds to the DAG's e-graph in each iteration.
    pub fn growth(&self, dag: &Dag) -> Result<Growth, Error> {
        Ok(Trace::record(&self.0, &dag.0, |trace| Growth::of(trace))?)
    }

    /// What the DAG loses without each wanted rule that fires on it, and without that rule's group.
    pub fn ablation(&self, dag: &Dag, is_wanted: impl Fn(usize) -> bool) -> Result<Ablation, Error> {
        Ok(Trace::record(&self.0, &dag.0, |trace| Ablation::of(trace, is_wanted))??)
    }

    /// The pairs with a wanted rule that enable, beat, complement or overlap each other on the DAG.
    pub fn interactions(&self, dag: &Dag, is_wanted: impl Fn(usize) -> bool) -> Result<Interactions, Error> {
        Ok(Trace::record(&self.0, &dag.0, |trace| Interactions::of(trace, is_wanted))??)
    }
}
