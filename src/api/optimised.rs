//! The code for one DAG.

use std::fmt;
use std::sync::OnceLock;

use super::{Dag, Instruction, Processor};
use crate::emit::Cost;
use crate::optimise::{self, Extraction};
use crate::report;
use crate::saturate::Saturation;
use crate::verify::output::Assurance;

/// The code for one DAG.
#[derive(Clone)]
pub struct Optimised {
    dag: Dag,
    inner: optimise::Optimised,
    assembly: OnceLock<String>,
}

impl Optimised {
    pub(super) fn new(dag: &Dag, inner: optimise::Optimised) -> Self {
        Self { dag: dag.clone(), inner, assembly: OnceLock::new() }
    }

    /// The code under a label, with registers allocated, as `gcnsat opt` prints it.
    pub fn assembly(&self) -> &str {
        self.assembly.get_or_init(|| report::assembly(&self.dag.0, &self.inner))
    }

    /// The code as a DAG that can be read again, with one `let` for each instruction.
    pub fn to_sexpr(&self) -> String {
        report::sexpr(&self.dag.0, &self.inner)
    }

    /// One line of JSON, with the assembly and its costs.
    pub fn to_json(&self) -> String {
        report::json(&self.dag.0, &self.inner)
    }

    /// The instructions that compute the DAG, in order. Waits and the return are only in the [assembly](Self::assembly).
    pub fn instructions(&self) -> impl Iterator<Item = Instruction<'_>> {
        self.inner.code.charges().map(Instruction)
    }

    /// The processor that the code is for.
    pub fn processor(&self) -> Processor {
        Processor(self.inner.processor)
    }

    /// The counts by the processor's table, whatever the cost model.
    pub fn cost(&self) -> Cost {
        self.inner.after
    }

    /// The counts of the input with no combine applied, if [`measure_before`](crate::OptimiserBuilder::measure_before)
    /// asked for them.
    pub fn cost_before(&self) -> Option<Cost> {
        self.inner.before.map(|(cost, _)| cost)
    }

    /// The cost under the cost model.
    pub fn score(&self) -> f64 {
        self.inner.score.value()
    }

    /// Whether the code is proved right for all inputs, as [`prove`](crate::OptimiserBuilder::prove) asks.
    pub fn is_proved(&self) -> bool {
        self.inner.assurance == Some(Assurance::Proved)
    }

    /// Whether [`Method::Exact`](crate::Method::Exact) proved that the e-graph holds no cheaper code.
    pub fn is_optimal(&self) -> bool {
        self.inner.extraction.optimal
    }

    /// How saturation went.
    pub fn saturation(&self) -> Saturation {
        self.inner.saturation
    }

    /// What extraction can say of its choice.
    pub fn extraction(&self) -> Extraction {
        self.inner.extraction
    }
}

impl fmt::Debug for Optimised {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        out.debug_tuple("Optimised").field(&self.assembly()).finish()
    }
}
