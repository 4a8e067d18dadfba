//! `gcnsat cc`
//!
//! Clang's driver lists its jobs, and they are run here, each device's compilation in two steps with `rewrite` between.
//! If any job fails, the command is run again just as it was given, so that errors and the status are clang's own.

mod jobs;

use std::ffi::OsString;
use std::fs;
use std::io::{self, IsTerminal, Write};
use std::path::Path;
use std::process::{Command, ExitCode, Stdio};

use clap::Args;
use gcnsat::{Error, Optimiser, RewriteOptions};

use super::inputs::file_text;
use super::output::Destination;
use super::rewrite::{Rewriting, report_faults, summary};
use super::{Status, report};
use jobs::{Job, JobPlan, JobProduct};

/// Under these, the driver does work of its own beside its jobs, or only lists them.
const DRIVER_OPTIONS: [&str; 3] = ["-###", "-MJ", "-gen-cdb-fragment-path"];

/// Run a clang command, with `rewrite` on the assembly of each device
#[derive(Args)]
pub struct Cc {
    #[command(flatten)]
    rewriting: Rewriting,
    /// Print the savings, as `rewrite` does
    #[arg(long)]
    savings: bool,
    /// The compiler and its arguments
    #[arg(value_name = "COMPILER ARGUMENT", required = true, trailing_var_arg = true, allow_hyphen_values = true)]
    command: Vec<OsString>,
}

/// What the jobs have printed. It is held back until all have succeeded.
#[derive(Default)]
struct Transcript {
    output: Vec<u8>,
    errors: Vec<u8>,
}

impl Transcript {
    /// Whether the command succeeded.
    fn run(&mut self, mut command: Command) -> io::Result<bool> {
        let done = command.stdin(Stdio::null()).output()?;
        self.output.extend(done.stdout);
        self.errors.extend(done.stderr);
        Ok(done.status.success())
    }

    fn note(&mut self, text: &str) {
        self.errors.extend(format!("gcnsat: note: {text}\n").bytes());
    }
}

impl Cc {
    pub fn run(self) -> io::Result<ExitCode> {
        let scratch = tempfile::tempdir()?;
        let Some(plan) = self.plan(scratch.path())? else { return self.unchanged() };
        let products: Vec<JobProduct> = plan.jobs.iter().filter_map(Job::product).collect();
        if products.iter().all(|&product| product == JobProduct::Bitcode) {
            if !products.is_empty() && !self.has("-emit-llvm") {
                report("gcnsat: note: compiling unchanged: the device code stays bitcode, with no assembly step");
            }
            return self.unchanged();
        }
        if plan.jobs.iter().any(Job::reads_standard_input) || DRIVER_OPTIONS.iter().any(|option| self.has(option)) {
            report("gcnsat: note: compiling unchanged: the command cannot be run a job at a time");
            return self.unchanged();
        }
        let (optimiser, status) = self.rewriting.optimiser();
        if status != Status::Done {
            return Ok(ExitCode::FAILURE);
        }

        let mut transcript = Transcript { errors: plan.messages.into_bytes(), ..Transcript::default() };
        for job in &plan.jobs {
            if !self.carry_out(job, optimiser, scratch.path(), &mut transcript).unwrap_or(false) {
                let status = self.unchanged()?;
                if status == ExitCode::SUCCESS {
                    report("gcnsat: note: compiled unchanged: the command failed when it was run a job at a time");
                }
                return Ok(status);
            }
        }
        io::stderr().write_all(&transcript.errors)?;
        io::stdout().write_all(&transcript.output)?;
        Ok(ExitCode::SUCCESS)
    }

    fn has(&self, option: &str) -> bool {
        self.command.iter().any(|argument| argument.as_encoded_bytes().starts_with(option.as_bytes()))
    }

    fn cannot_start(&self, error: &io::Error) -> io::Error {
        io::Error::new(error.kind(), format!("cannot run {}: {error}", self.command[0].display()))
    }

    /// `None` if the driver lists no jobs, as when it finds an error. Its temporary files are named in `scratch`.
    fn plan(&self, scratch: &Path) -> io::Result<Option<JobPlan>> {
        let mut driver = Command::new(&self.command[0]);
        // It cannot see the terminal from here. The user's own choice comes later, and wins.
        driver.args(io::stderr().is_terminal().then_some("-fcolor-diagnostics"));
        driver.args(&self.command[1..]).arg("-###").env("TMPDIR", scratch).stdin(Stdio::null());
        let listed = driver.output().map_err(|error| self.cannot_start(&error))?;
        let listing = String::from_utf8(listed.stderr).ok().filter(|_| listed.status.success());
        Ok(listing.and_then(|listing| JobPlan::read(&listing)))
    }

    fn unchanged(&self) -> io::Result<ExitCode> {
        let status = Command::new(&self.command[0]).args(&self.command[1..]).status();
        let code = status.map_err(|error| self.cannot_start(&error))?.code();
        Ok(code.and_then(|code| u8::try_from(code).ok()).map_or(ExitCode::FAILURE, ExitCode::from))
    }

    /// Whether the job succeeded.
    fn carry_out(
        &self,
        job: &Job,
        optimiser: &Optimiser,
        scratch: &Path,
        transcript: &mut Transcript,
    ) -> io::Result<bool> {
        let Some(product @ (JobProduct::Object | JobProduct::Assembly)) = job.product() else {
            return transcript.run(job.command());
        };
        let path = scratch.join("device.s");
        if !transcript.run(job.to_assembly(&path))? {
            return Ok(false);
        }
        let original = file_text(&path)?;
        let name = format!(
            "{} for {}",
            job.value("-main-file-name").unwrap_or("code"),
            job.value("-target-cpu").unwrap_or("amdgcn")
        );
        let text = self.rewritten(original, &name, optimiser, transcript);
        if product == JobProduct::Object {
            fs::write(&path, text)?;
            return transcript.run(job.assembler(&path));
        }
        let mut output = Destination::create(job.value("-o").map(Path::new))?;
        output.write(&text)?;
        output.finish().map(|()| true)
    }

    /// Code that cannot be rewritten is compiled as it is.
    fn rewritten(&self, original: String, name: &str, optimiser: &Optimiser, transcript: &mut Transcript) -> String {
        let reason = |error| match error {
            Error::Text(error) | Error::UnknownTarget(error) => error.message,
            error => error.to_string(),
        };
        let attempt = self.rewriting.run(optimiser, &original, RewriteOptions::default());
        match attempt.and_then(|result| result.map_err(reason)) {
            Ok(rewritten) => {
                report_faults(&rewritten, name);
                if self.savings {
                    transcript.errors.extend(summary(&rewritten, name).bytes());
                } else if rewritten.functions().iter().all(|function| function.left.is_some())
                    && let Some(obstacle) = rewritten.functions().first().and_then(|function| function.left.as_ref())
                {
                    transcript.note(&format!("{name} is compiled unchanged: {}", obstacle.reason));
                }
                rewritten.assembly().to_owned()
            }
            Err(reason) => {
                transcript.note(&format!("{name} is compiled unchanged: {reason}"));
                original
            }
        }
    }
}
