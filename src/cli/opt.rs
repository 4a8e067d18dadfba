//! `gcnsat opt`

use std::io;

use clap::{Args, ValueEnum};
use gcnsat::internals::ir::Dag;
use gcnsat::internals::optimise::{Error, Optimiser};
use gcnsat::internals::{inline_asm, report, write};

use super::Status;
use super::runs::Runs;

/// Optimise every DAG in the files, folders or standard input
#[derive(Args)]
pub struct Opt {
    #[command(flatten)]
    runs: Runs,
    /// What to write for each DAG
    #[arg(long, value_enum, ignore_case = true, default_value = "asm")]
    emit: Emit,
}

#[derive(Clone, Copy, ValueEnum)]
enum Emit {
    /// Assembly, with registers allocated
    Asm,
    /// The chosen code as a DAG, with one `let` for each instruction
    Sexpr,
    /// One line for each DAG, with its assembly and its cost before and after
    Json,
    /// The input, unoptimised, as an LLVM IR function
    Llvm,
    /// A function for HIP and OpenCL C, in which the compiler chooses the registers
    InlineAsm,
}

impl Opt {
    pub fn run(self) -> io::Result<Status> {
        let (optimiser, status) = self.runs.optimiser(matches!(self.emit, Emit::Json));
        Ok(self.runs.batch.write(self.runs.output.as_deref(), |dag| self.emit(&optimiser, dag))?.max(status))
    }

    fn emit(&self, optimiser: &Optimiser, dag: &Dag) -> Result<String, Error> {
        let format = match self.emit {
            Emit::Asm => report::assembly,
            Emit::Sexpr => report::sexpr,
            Emit::Json => report::json,
            Emit::InlineAsm => return inline_asm::function(optimiser, dag),
            Emit::Llvm => return Ok(write::llvm(dag)),
        };
        Ok(format(dag, &optimiser.optimise(dag)?))
    }
}
