//! `gcnsat explain` and `gcnsat explore`

use std::io;

use clap::Args;
use gcnsat::Dag;
use gcnsat::escape::quoted;

use super::batch::DagFailure;
use super::output::Destination;
use super::rule_set::RuleGlob;
use super::runs::Runs;
use super::{Status, report};

/// Show the rewrites that lead from each input to its code
#[derive(Args)]
pub struct Explain {
    #[command(flatten)]
    runs: Runs,
    /// Say where the rules whose name or group matches were tried, and what came of it
    #[arg(long, value_name = "GLOB", value_parser = RuleGlob::parse)]
    why_not: Vec<RuleGlob>,
    /// Instead, say whether the input equals this expression, and by which rewrites
    #[arg(long, value_name = "EXPR", conflicts_with = "why_not")]
    to: Option<String>,
}

impl Explain {
    pub fn run(self) -> io::Result<Status> {
        let (builder, status) = self.runs.builder();
        let optimiser = builder.measure_before().build();
        let asked = RuleGlob::matching(&self.why_not, "--why-not", optimiser.rules(), status);
        let explain = |dag: &Dag| -> Result<String, DagFailure> {
            let text = match &self.to {
                Some(other) => optimiser.explain_equality(dag, &read_one(other, dag)?)?,
                None => optimiser.explain_why_not(dag, &asked)?,
            };
            Ok(text + "\n")
        };
        Ok(self.runs.batch.write(self.runs.output.as_deref(), explain)?.max(status))
    }
}

/// The DAG of `--to`, in the mode of the one that it is compared with.
fn read_one(text: &str, like: &Dag) -> Result<Dag, String> {
    match <[_; 1]>::try_from(like.parse_alike("<to>", text)) {
        Ok([dag]) => dag.map_err(|error| format!("`--to` cannot be read\n{error}")),
        Err(all) => Err(format!("`--to` needs one expression, not {}", all.len())),
    }
}

/// Write one DAG's e-graph and its history as a page that needs no network
#[derive(Args)]
pub struct Explore {
    #[command(flatten)]
    runs: Runs,
}

impl Explore {
    pub fn run(self) -> io::Result<Status> {
        let (optimiser, status) = self.runs.optimiser();
        let (mut output, mut dags) = (Destination::create(self.runs.output.as_deref())?, Vec::new());
        let keep = |_: &mut Destination, dag: Dag| {
            dags.push(dag);
            match &dags[..] {
                [first, second] => Err(io::Error::other(format!(
                    "a page shows one DAG, but there are {}, {} and perhaps more: choose one with --only",
                    quoted(first.name()),
                    quoted(second.name())
                ))),
                _ => Ok(()),
            }
        };
        let tally = self.runs.batch.run(&mut output, |dag| Ok::<_, String>(dag.clone()), keep)?;
        let Some(dag) = dags.pop() else { return Ok(Status::Refused) };
        match optimiser.explore(&dag).map_err(DagFailure::from) {
            Ok(page) => output.write(&page).and_then(|()| output.finish()).map(|()| tally.status().max(status)),
            Err(DagFailure(error)) => {
                report(format_args!("error: in {}: {error}", quoted(dag.name())));
                Ok(Status::Refused)
            }
        }
    }
}
