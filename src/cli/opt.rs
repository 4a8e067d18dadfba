//! `gcnsat opt`

use std::io;

use clap::{Args, ValueEnum};
use gcnsat::escape::quoted;
use gcnsat::inline::{Identifiers, InlineFunction, Neighbours};
use gcnsat::{Dag, Error, Optimised, Optimiser};

use super::Status;
use super::runs::Runs;
use super::settings::Proving;

/// Optimise every DAG in the files, folders or standard input
#[derive(Args)]
pub struct Opt {
    #[command(flatten)]
    runs: Runs,
    /// What to write for each DAG
    #[arg(long, value_enum, ignore_case = true, default_value = "asm")]
    emit: Emit,
    /// In inline assembly, leave out the waits that only a kernel with matrix instructions needs
    #[arg(long)]
    no_matrix_padding: bool,
    #[command(flatten)]
    proving: Proving,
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
    /// One line for each DAG, with that function and its cost
    InlineJson,
}

impl Opt {
    pub fn run(self) -> io::Result<Status> {
        let (mut builder, status) = self.runs.builder();
        if let Emit::Json = self.emit {
            builder = builder.measure_before();
        }
        let optimiser = self.proving.set_on(builder).build();
        let written = match self.emit {
            Emit::Asm => self.write_code(&optimiser, |code| code.assembly().to_owned()),
            Emit::Sexpr => self.write_code(&optimiser, Optimised::to_sexpr),
            Emit::Json => self.write_code(&optimiser, Optimised::to_json),
            Emit::Llvm => self.runs.batch.write(self.runs.output.as_deref(), |dag| Ok::<_, Error>(dag.to_llvm())),
            Emit::InlineAsm => self.write_functions(&optimiser, InlineFunction::text),
            Emit::InlineJson => self.write_functions(&optimiser, InlineFunction::json),
        };
        Ok(written?.max(status))
    }

    fn write_code(&self, optimiser: &Optimiser, format: fn(&Optimised) -> String) -> io::Result<Status> {
        let text = |dag: &Dag| optimiser.optimise(dag).map(|optimised| format(&optimised));
        self.runs.batch.write(self.runs.output.as_deref(), text)
    }

    fn write_functions(
        &self,
        optimiser: &Optimiser,
        format: fn(&InlineFunction, &str) -> String,
    ) -> io::Result<Status> {
        let neighbours = if self.no_matrix_padding { Neighbours::NoMatrix } else { Neighbours::Any };
        let mut identifiers = Identifiers::default();
        let text = |function: InlineFunction| {
            let usual = function.usual_name();
            let name = identifiers.assign(&usual);
            if name != usual {
                let [usual, dag, name] = [&usual, function.dag_name(), &name].map(quoted);
                super::report(format_args!("warning: {usual} is taken, so {dag} is {name} in C"));
            }
            format(&function, &name)
        };
        let work = |dag: &Dag| optimiser.inline(dag, neighbours);
        self.runs.batch.write_in_order(self.runs.output.as_deref(), work, text)
    }
}
