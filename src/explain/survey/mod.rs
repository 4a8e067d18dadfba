//! What rules do over a batch. Each survey looks at one DAG at a time, and its findings are added up in input order.

mod ablation;
mod growth;
mod interactions;
mod statistics;

pub use ablation::{Ablated, Ablation, Loss};
pub use growth::{Growth, Round};
pub use interactions::{Interaction, Interactions, Relation, RulePair};
pub use statistics::{Counts, Statistics};

use crate::ir::Dag;

/// A DAG that shows a finding.
#[derive(Debug, Clone, Default)]
pub struct Example {
    /// Its name.
    pub name: String,
    /// How many of its operations a result depends on.
    pub operations: usize,
}

impl Example {
    fn of(dag: &Dag) -> Self {
        let live = dag.nodes.iter().zip(dag.use_counts()).filter(|(node, uses)| node.op.arity() > 0 && *uses > 0);
        Self { name: dag.name.clone(), operations: live.count() }
    }
}
