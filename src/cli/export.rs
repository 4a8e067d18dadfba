//! `gcnsat export`

use std::io;
use std::path::PathBuf;

use clap::{Args, ValueEnum};
use gcnsat::internals::compare::exchange;
use gcnsat::internals::ir::Dag;
use gcnsat::internals::optimise::{Error, Optimiser};

use super::Status;
use super::batch::Batch;
use super::rule_set::RuleSet;
use super::settings::Settings;

/// Write each DAG's saturated graph as a line of JSON, for extraction-gym or the e-graph visualiser
#[derive(Args)]
pub struct Export {
    #[command(flatten)]
    batch: Batch,
    #[command(flatten)]
    settings: Settings,
    #[command(flatten)]
    rules: RuleSet,
    /// Which graph to write
    #[arg(long, value_enum, ignore_case = true, default_value = "egraph")]
    graph: Graph,
    /// Write to this file, which is replaced only when the run ends
    #[arg(short, long, value_name = "FILE")]
    output: Option<PathBuf>,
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
        let (rules, status) = self.rules.load();
        let optimiser = Optimiser::new(rules, self.settings.options(false));
        let line = |dag: &Dag| -> Result<String, Error> {
            let saturated = optimiser.saturate(dag)?;
            let graph = match self.graph {
                Graph::Egraph => exchange::egraph(&saturated),
                Graph::Cover => exchange::cover_graph(&saturated.select(0)),
            };
            Ok(serde_json::to_string(&graph).expect("a graph has only strings and numbers") + "\n")
        };
        Ok(self.batch.write(self.output.as_deref(), line)?.max(status))
    }
}
