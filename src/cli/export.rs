//! `gcnsat export`

use std::io;
use std::path::Path;

use clap::{Args, ValueEnum};
use gcnsat::input::Names;
use gcnsat::{Dag, Error};

use super::Status;
use super::output::{Destination, explain, names_folder};
use super::runs::Runs;

/// File systems allow 255 bytes, which must also hold a suffix and the name of a temporary copy.
const MAX_STEM: usize = 200;

/// Write each DAG's saturated graph as a line of JSON, for extraction-gym or the e-graph visualiser
///
/// With `-o FOLDER/`, each graph is a file of its own.
#[derive(Args)]
pub struct Export {
    #[command(flatten)]
    runs: Runs,
    /// Which graph to write
    #[arg(long, value_enum, ignore_case = true, default_value = "egraph")]
    graph: ExportedGraph,
}

#[derive(Clone, Copy, ValueEnum)]
enum ExportedGraph {
    /// Operators and their e-classes
    Egraph,
    /// Instructions with their costs, as the extractors see them
    Cover,
}

impl Export {
    pub fn run(self) -> io::Result<Status> {
        let (optimiser, status) = self.runs.optimiser();
        let line = |dag: &Dag| -> Result<String, Error> {
            let saturated = optimiser.saturate(dag)?;
            Ok(match self.graph {
                ExportedGraph::Egraph => saturated.to_json(),
                ExportedGraph::Cover => saturated.cover_graph_json(),
            })
        };
        let written = match self.runs.output.as_deref() {
            Some(folder) if names_folder(folder) => self.fill(folder, line),
            file => self.runs.batch.write(file, line),
        };
        Ok(written?.max(status))
    }

    /// Writes a file for each DAG. The folder is made when there is something to put in it.
    fn fill(&self, folder: &Path, text: impl Fn(&Dag) -> Result<String, Error> + Sync) -> io::Result<Status> {
        let mut taken = Names::default();
        let work = |dag: &Dag| text(dag).map(|text| (file_stem(dag.name()), text));
        let tally = self.runs.batch.run(&mut Destination::folder(folder), work, |_, (stem, text)| {
            // Some file systems do not tell letter cases apart.
            let distinct = taken.assign(Some(&stem.to_ascii_lowercase()));
            let suffix = &distinct[stem.len()..];
            std::fs::create_dir_all(folder).map_err(|error| explain(Some(folder), error))?;
            let mut file = Destination::create(Some(&folder.join(format!("{stem}{suffix}.json"))))?;
            file.write(&text)?;
            file.finish()
        })?;
        Ok(tally.status())
    }
}

/// A DAG's name as that of a visible file within the folder.
fn file_stem(name: &str) -> String {
    let plain = |(at, character): (usize, char)| {
        let is_safe = character.is_ascii_alphanumeric() || (at > 0 && ".-".contains(character));
        if is_safe { character } else { '_' }
    };
    name.char_indices().take(MAX_STEM).map(plain).collect()
}
