//! `gcnsat opt`

use std::convert::Infallible;
use std::io;
use std::path::PathBuf;

use clap::{Args, ValueEnum};
use gcnsat::ir::Dag;
use gcnsat::write;

use super::Status;
use super::batch::Batch;
use super::output::Output;

/// Optimise every DAG in the files, folders or standard input
#[derive(Args)]
pub struct Opt {
    #[command(flatten)]
    batch: Batch,
    /// What to write for each DAG
    #[arg(long, value_enum, ignore_case = true, default_value = "llvm")]
    emit: Emit,
    /// Write to this file, which is replaced only when the run ends
    #[arg(short, long, value_name = "FILE")]
    output: Option<PathBuf>,
}

#[derive(Clone, Copy, ValueEnum)]
enum Emit {
    /// The input, unoptimised, as an LLVM IR function
    Llvm,
}

impl Opt {
    pub fn run(self) -> io::Result<Status> {
        let mut output = Output::create(self.output.as_deref())?;
        let tally = self.batch.run(&mut output, |dag| self.emit(dag), |output, text| output.write(&text))?;
        // A run that gives nothing but errors leaves an earlier file alone.
        if tally.done > 0 || tally.refused == 0 {
            output.finish()?;
        }
        Ok(tally.status())
    }

    fn emit(&self, dag: &Dag) -> Result<String, Infallible> {
        match self.emit {
            Emit::Llvm => Ok(write::llvm(dag)),
        }
    }
}
