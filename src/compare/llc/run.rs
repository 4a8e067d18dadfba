//! Runs `llc`, and cuts its output into functions. A crash or a hang costs only the function that causes it.

use std::fs::File;
use std::io::{self, Read, Seek, Write};
use std::path::PathBuf;
use std::process::{Child, Command};
use std::time::{Duration, Instant};

use wait4::{ResUse, Wait4};

use super::module::{LlcFunction, compatible, module};
use crate::target::Processor;

/// A run of several functions that stalls for this long is divided, which loses nothing if `llc` was only slow.
const SHARED_PATIENCE: Duration = Duration::from_secs(5);
/// How many parts a run that fails is divided into.
const PARTS: usize = 8;
const POLL: Duration = Duration::from_millis(4);

/// One of `llc`'s two instruction selectors.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, serde::Serialize, strum::Display)]
pub enum Selector {
    /// The default.
    #[serde(rename = "SelectionDAG")]
    #[strum(serialize = "SelectionDAG")]
    SelectionDag,
    /// With `-global-isel`, which falls back on the other where it fails.
    #[serde(rename = "GlobalISel")]
    #[strum(serialize = "GlobalISel")]
    GlobalIsel,
}

impl Selector {
    /// The default comes first.
    pub const BOTH: [Self; 2] = [Self::SelectionDag, Self::GlobalIsel];

    /// `sdag` or `gisel`.
    pub fn short_name(self) -> &'static str {
        match self {
            Self::SelectionDag => "sdag",
            Self::GlobalIsel => "gisel",
        }
    }

    /// What `llc` is run with.
    pub(crate) fn options(self, processor: &Processor) -> String {
        let choice = if self == Self::GlobalIsel { " -global-isel -global-isel-abort=2" } else { "" };
        let lanes = if processor.is_widened() { " -mattr=+wavefrontsize64" } else { "" };
        format!("-O3 -mtriple=amdgcn-- -mcpu={}{lanes}{choice}", processor.name)
    }
}

/// An `llc` that runs and has the AMDGPU back end.
#[derive(Debug, Clone)]
pub struct Llc {
    program: PathBuf,
    /// The line of `--version` that gives it.
    pub version: String,
    /// How long it may spend on one function.
    pub timeout: Duration,
}

#[derive(Debug, Default)]
pub struct Compiled {
    /// For each function, its assembly or why there is none.
    pub listings: Vec<Result<String, String>>,
    /// The CPU time for the functions that have a listing.
    pub time: Duration,
}

/// The listings and CPU time of one run, or why it failed.
type RunResult = Result<(Vec<String>, Duration), String>;

impl Llc {
    /// The timeout that a new one has.
    pub const DEFAULT_TIMEOUT: Duration = Duration::from_secs(30);

    /// Fails unless the program runs and has the AMDGPU back end.
    pub fn new(program: &str) -> Result<Self, String> {
        let asked = execute(Command::new(program).arg("--version"), "", Self::DEFAULT_TIMEOUT);
        let text = asked.and_then(|run| run.map_err(io::Error::other));
        let (text, _) = text.map_err(|cause| format!("cannot run it: {cause}"))?;
        if !text.contains("amdgcn") {
            return Err("its `--version` lists no `amdgcn` target".to_owned());
        }
        let version = text.lines().find(|line| line.contains("version")).map_or("unknown version", str::trim);
        Ok(Self { program: program.into(), version: version.to_owned(), timeout: Self::DEFAULT_TIMEOUT })
    }

    /// Compiles the functions in as few runs as it can.
    pub(crate) fn compile(
        &self,
        functions: &[&LlcFunction],
        processor: &Processor,
        selector: Selector,
    ) -> io::Result<Compiled> {
        let (mut compiled, mut rest) = (Compiled::default(), functions);
        while !rest.is_empty() {
            let (first, later) = rest.split_at(compatible(rest));
            let Compiled { listings, time } = compile_module(first, |part| self.run(part, processor, selector))?;
            compiled.listings.extend(listings);
            compiled.time += time;
            rest = later;
        }
        Ok(compiled)
    }

    fn run(&self, functions: &[&LlcFunction], processor: &Processor, selector: Selector) -> io::Result<RunResult> {
        let mut command = Command::new(&self.program);
        command.args(selector.options(processor).split(' ')).args(["-o", "-"]);
        // Looking up the symbols of a crash takes far longer than compiling.
        command.env("LLVM_DISABLE_SYMBOLIZATION", "1");
        let patience = if functions.len() > 1 { self.timeout.min(SHARED_PATIENCE) } else { self.timeout };
        Ok(execute(&mut command, &module(functions), patience)?.and_then(|(text, time)| {
            let listings: Vec<_> = text.split("; -- Begin function").skip(1).map(instructions).collect();
            if listings.len() == functions.len() { Ok((listings, time)) } else { Err("it wrote no code".to_owned()) }
        }))
    }
}

/// If the whole module fails, dividing it finds the functions that are to blame.
fn compile_module(
    functions: &[&LlcFunction],
    run: impl Fn(&[&LlcFunction]) -> io::Result<RunResult>,
) -> io::Result<Compiled> {
    let (mut compiled, mut pending, mut successes) = (Compiled::default(), vec![functions], 0);
    while let Some(part) = pending.pop() {
        match run(part)? {
            Ok((listings, time)) => {
                compiled.listings.extend(listings.into_iter().map(Ok));
                compiled.time += time;
                successes += 1;
            }
            Err(cause) if part.len() == 1 || (part.len() == functions.len() && run(&[])?.is_err()) => {
                compiled.listings.extend(part.iter().map(|_| Err(cause.clone())));
            }
            Err(_) => pending.extend(part.chunks(part.len().div_ceil(PARTS)).rev()),
        }
    }
    // It would be unfair to count the start of every part.
    if successes > 1 {
        let good = functions.iter().zip(&compiled.listings).filter(|(_, listing)| listing.is_ok());
        let good: Vec<_> = good.map(|(&function, _)| function).collect();
        compiled.time = run(&good)?.map_or(compiled.time, |(_, time)| time);
    }
    Ok(compiled)
}

/// A program's output and CPU time, or why it failed.
fn execute(command: &mut Command, text: &str, patience: Duration) -> io::Result<Result<(String, Duration), String>> {
    // Files, unlike pipes, need no threads to keep them from filling.
    let (mut input, output, errors) = (tempfile::tempfile()?, tempfile::tempfile()?, tempfile::tempfile()?);
    input.write_all(text.as_bytes())?;
    input.rewind()?;
    let child = command.stdin(input).stdout(output.try_clone()?).stderr(errors.try_clone()?).spawn()?;
    let Some(ended) = wait_while_writing(child, &output, patience)? else {
        return Ok(Err(format!("it wrote nothing for {} s, and was stopped", patience.as_secs_f64())));
    };
    if !ended.status.success() {
        let errors = text_of(errors)?;
        let line = errors.lines().find(|line| line.to_ascii_lowercase().contains("error"));
        return Ok(Err(line.map_or_else(|| ended.status.to_string(), str::to_owned)));
    }
    Ok(Ok((text_of(output)?, ended.rusage.utime + ended.rusage.stime)))
}

/// `llc` writes functions as it finishes them, so a limit on its silence suits a module of any size.
fn wait_while_writing(mut child: Child, output: &File, patience: Duration) -> io::Result<Option<ResUse>> {
    let (mut size, mut last_write) = (0, Instant::now());
    while last_write.elapsed() < patience {
        if let Some(ended) = child.try_wait4()? {
            return Ok(Some(ended));
        }
        std::thread::sleep(POLL);
        let now = output.metadata()?.len();
        if now > size {
            (size, last_write) = (now, Instant::now());
        }
    }
    child.kill()?;
    child.wait().map(|_| None)
}

fn text_of(mut file: File) -> io::Result<String> {
    let mut bytes = Vec::new();
    file.rewind()?;
    file.read_to_end(&mut bytes)?;
    Ok(String::from_utf8_lossy(&bytes).into_owned())
}

/// One function's instructions and the labels of its blocks, without directives and comments.
fn instructions(function: &str) -> String {
    let mut listing = String::new();
    for line in function.lines().skip(1).take_while(|line| !line.starts_with(".Lfunc_end")) {
        let code = line.split(';').next().unwrap_or_default().trim_end();
        let is_instruction = code.strip_prefix('\t').is_some_and(|rest| rest.starts_with(char::is_alphabetic));
        if is_instruction || code.starts_with(".LBB") {
            listing.extend([code, "\n"]);
        }
    }
    listing
}
