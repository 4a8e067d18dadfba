//! `gcnsat export`

use std::io;

use clap::{Args, ValueEnum};
use gcnsat::internals::compare::exchange;
use gcnsat::internals::ir::Dag;
use gcnsat::internals::optimise::Error;

use super::Status;
use super::runs::Runs;

/// Write each DAG's saturated graph as a line of JSON, for extraction-gym or the e-graph visualiser
#[derive(Args)]
pub struct Export {
    #[command(flatten)]
    runs: Runs,
    /// Which graph to write
    #[arg(long, value_enum, ignore_case = true, default_value = "egraph")]
    graph: Graph,
}

#[derive(Clone, Copy, ValueEnum)]
enum Graph {
    /// Operators and their e-classes
    Egraph,
    /// Instructions with their costs, as the extractors see them
    Cover,
}

impl Export {
    pub fn run(self) -> io::Result<Status> {
        let (optimiser, status) = self.runs.optimiser(false);
        let line = |dag: &Dag| -> Result<String, Error> {
            let saturated = optimiser.saturate(dag)?;
            let graph = match self.graph {
                Graph::Egraph => exchange::egraph(&saturated),
                Graph::Cover => exchange::cover_graph(&saturated.select(0)),
            };
            Ok(serde_json::to_string(&graph).expect("a graph has only strings and numbers") + "\n")
        };
        Ok(self.runs.batch.write(self.runs.output.as_deref(), line)?.max(status))
    }
}
