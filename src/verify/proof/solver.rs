//! A running SMT solver, spoken to in SMT-LIB over its standard input and output.

use std::io::{BufRead, BufReader, Write};
use std::process::{Child, ChildStdin, Command, Stdio};
use std::sync::mpsc::{self, Receiver, RecvTimeoutError};
use std::time::Duration;

use crate::syntax::{Form, Forms};

/// How to start a solver, and how long to wait for each answer.
#[derive(Debug, Clone)]
pub struct SolverOptions {
    /// A command line, split as a shell would. `None` is Bitwuzla's Python module.
    pub command: Option<String>,
    pub timeout: Duration,
}

#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
#[error(
    "the SMT solver {0}\nhelp: `pip install bitwuzla` installs the default one; another must answer SMT-LIB on its standard input, as `z3 -in` does"
)]
/// Why an SMT solver did not start, or gave no answer that could be read.
pub struct SolverError(String);

#[derive(Debug, PartialEq, Eq)]
pub enum SolverAnswer {
    /// The values of the terms asked for.
    Sat(Vec<u64>),
    Unsat,
    /// The solver gave up or ran out of time, and has forgotten what it was told.
    Unknown,
}

/// One process serves query after query, and is replaced only when it overruns.
#[derive(Debug)]
pub struct Solver {
    pub(super) options: SolverOptions,
    process: Option<Process>,
}

#[derive(Debug)]
struct Process {
    child: Child,
    input: ChildStdin,
    lines: Receiver<String>,
}

impl Drop for Process {
    fn drop(&mut self) {
        // Either call fails only if the process is gone already.
        let _ = self.child.kill();
        let _ = self.child.wait();
    }
}

impl Process {
    fn start(command: Option<&str>) -> Result<Self, SolverError> {
        let words = match command {
            Some(command) => shlex::split(command).unwrap_or_default(),
            None => ["python3", "-c", include_str!("../../../scripts/run_bitwuzla.py")].map(String::from).to_vec(),
        };
        let (program, arguments) =
            words.split_first().ok_or_else(|| SolverError("command is empty or has an open quote".into()))?;
        // All that Python has to say is a traceback for a missing module.
        let errors = if command.is_some() { Stdio::inherit() } else { Stdio::null() };
        let child =
            Command::new(program).args(arguments).stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(errors).spawn();
        let mut child = child.map_err(|error| SolverError(format!("`{program}` did not start: {error}")))?;
        let (input, output) = child.stdin.take().zip(child.stdout.take()).expect("both are piped");
        let (sender, lines) = mpsc::channel();
        std::thread::spawn(move || {
            BufReader::new(output).lines().map_while(Result::ok).try_for_each(|line| sender.send(line))
        });
        Ok(Self { child, input, lines })
    }
}

impl Solver {
    /// Starts the solver, and makes sure that it answers.
    pub fn start(options: &SolverOptions) -> Result<Self, SolverError> {
        let patient = SolverOptions { timeout: options.timeout.max(Duration::from_secs(10)), ..options.clone() };
        let mut solver = Self { options: patient, process: None };
        match solver.check(&format!("{}(assert false)\n", super::smt::PREAMBLE), &[])? {
            SolverAnswer::Unsat => Ok(Self { options: options.clone(), ..solver }),
            _ => Err(SolverError("did not refute `false`".into())),
        }
    }

    /// Sends commands, and asks whether all assertions so far can hold, with what values of the named bit-vectors.
    pub fn check(&mut self, commands: &str, wanted: &[String]) -> Result<SolverAnswer, SolverError> {
        match self.exchange(&format!("{commands}(check-sat)\n"))?.as_deref() {
            Some("unsat") => Ok(SolverAnswer::Unsat),
            Some("unknown" | "timeout") | None => Ok(SolverAnswer::Unknown),
            Some("sat") if wanted.is_empty() => Ok(SolverAnswer::Sat(Vec::new())),
            Some("sat") => match self.exchange(&format!("(get-value ({}))\n", wanted.join(" ")))? {
                Some(reply) => match model(&reply).filter(|values| values.len() == wanted.len()) {
                    Some(values) => Ok(SolverAnswer::Sat(values)),
                    None => Err(SolverError(format!("gave `{reply}` for a model"))),
                },
                None => Ok(SolverAnswer::Unknown),
            },
            Some(reply) => Err(SolverError(format!("answered `{reply}`"))),
        }
    }

    /// The one form that the solver replies with, unless time runs out.
    fn exchange(&mut self, commands: &str) -> Result<Option<String>, SolverError> {
        let is_default = self.options.command.is_none();
        let stopped = || {
            SolverError(
                if is_default { "is not installed, or stopped without an answer" } else { "stopped without an answer" }
                    .into(),
            )
        };
        let mut process = self.process.take().map_or_else(|| Process::start(self.options.command.as_deref()), Ok)?;
        process.input.write_all(commands.as_bytes()).map_err(|_| stopped())?;
        let mut reply = String::new();
        while reply.is_empty() || reply.matches('(').count() > reply.matches(')').count() {
            match process.lines.recv_timeout(self.options.timeout) {
                Ok(line) => reply += line.trim(),
                Err(RecvTimeoutError::Timeout) => return Ok(None),
                Err(RecvTimeoutError::Disconnected) => return Err(stopped()),
            }
        }
        self.process = Some(process);
        Ok(Some(reply))
    }
}

/// Reads `((term value)...)`.
fn model(reply: &str) -> Option<Vec<u64>> {
    let value = |pair: Form| {
        let value = pair.members().last()?;
        let text = value.members().nth(1).unwrap_or(value).text();
        let mut notations = [("#b", 2), ("#x", 16), ("bv", 10)].into_iter();
        notations.find_map(|(prefix, radix)| u64::from_str_radix(text.strip_prefix(prefix)?, radix).ok())
    };
    Forms::new(reply).next()?.ok()?.root().members().map(value).collect()
}
