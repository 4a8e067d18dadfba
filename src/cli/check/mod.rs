//! `gcnsat check`

mod code;

use std::io;
use std::path::PathBuf;

use clap::{Args, ValueEnum};
use gcnsat::checking::{Checker, Outcome, Transformation, Verdict};
use gcnsat::input::Denormals;
use gcnsat::{Llc, Processor, panics};

use super::inputs::{InputOptions, is_same_file};
use super::only::{NameGlob, is_chosen};
use super::output::{Destination, format_for};
use super::parallel::{Threads, map_in_order};
use super::settings::{LlcTimeout, Proving, one_of, processors};
use super::{Status, report};

/// Check assembly, or llc's code, against the IR that it stands for
///
/// Given neither, it checks that each @tgt function gives only results that its @src allows.
#[derive(Args)]
#[command(mut_arg("llc_timeout", |arg| arg.requires("llc")))]
pub struct Check {
    /// A file of LLVM IR or s-expressions, a folder of them, or `-` for standard input
    #[arg(value_name = "PATH")]
    path: PathBuf,
    /// Assembly with a label for each function: a compiler's whole output, or lines typed by hand
    #[arg(value_name = "CODE.s", conflicts_with = "llc")]
    code: Option<PathBuf>,
    /// Check the code that this llc writes at -O3, with each of its two selectors
    #[arg(long, value_name = "BINARY", value_parser = Llc::new)]
    llc: Option<Llc>,
    #[command(flatten)]
    llc_timeout: LlcTimeout,
    /// Shrink each function that llc gets wrong to a test for a bug report
    #[arg(long, requires = "llc", conflicts_with = "code")]
    reduce: bool,
    /// The processor [default: the one that the assembly names, or a function's `target-cpu`, or else gfx900]
    #[arg(long, value_name = "NAME", ignore_case = true, value_parser = processors())]
    mcpu: Option<Processor>,
    /// The assembly is for waves of 64 lanes, on a processor that usually has 32
    #[arg(long, conflicts_with = "llc")]
    wave64: bool,
    #[command(flatten)]
    proving: Proving,
    /// Take only the functions whose names match
    #[arg(long, value_name = "GLOB")]
    only: Vec<NameGlob>,
    /// The denormal mode of functions that state none
    #[arg(long, ignore_case = true, default_value = "ieee", value_parser = one_of::<Denormals>())]
    denormals: Denormals,
    /// How to write the verdicts [default: by the extension of the output file, or else text]
    #[arg(long, value_enum, ignore_case = true)]
    format: Option<VerdictFormat>,
    /// Write to this file, which is replaced only when the run ends
    #[arg(short, long, value_name = "FILE")]
    output: Option<PathBuf>,
    #[command(flatten)]
    threads: Threads,
}

#[derive(Clone, Copy, Default, ValueEnum)]
enum VerdictFormat {
    /// A line for each function
    #[default]
    Text,
    /// An object on a line for each function
    Json,
}

/// Writes and counts the verdicts.
struct Verdicts {
    output: Destination,
    format: fn(&Verdict) -> String,
    counts: [(Outcome, usize); 4],
}

impl Verdicts {
    fn new(output: Destination, format: fn(&Verdict) -> String) -> Self {
        let outcomes = [Outcome::Proved, Outcome::Tested, Outcome::Wrong, Outcome::Undecided];
        Self { output, format, counts: outcomes.map(|outcome| (outcome, 0)) }
    }

    fn write(&mut self, verdict: &Verdict) -> io::Result<()> {
        self.counts.iter_mut().for_each(|(outcome, count)| *count += usize::from(*outcome == verdict.outcome()));
        self.output.write(&(self.format)(verdict))
    }

    fn any(&self, test: impl Fn(Outcome) -> bool) -> bool {
        self.counts.iter().any(|&(outcome, count)| count > 0 && test(outcome))
    }
}

fn caught(name: String, check: impl FnOnce() -> Verdict) -> Verdict {
    panics::as_internal_error(check).unwrap_or_else(|panic| Verdict::undecided(name, None, panic))
}

impl Check {
    pub fn run(self) -> io::Result<Status> {
        let format = match format_for(self.format, self.output.as_deref()) {
            VerdictFormat::Json => Verdict::to_json,
            VerdictFormat::Text if self.reduce => Verdict::to_module,
            VerdictFormat::Text => Verdict::to_text,
        };
        let mut verdicts = Verdicts::new(Destination::create(self.output.as_deref())?, format);
        let status = match (&self.code, &self.llc) {
            (Some(code), _) if is_same_file(code, verdicts.output.path()) => {
                return Err(io::Error::other(format!("{} is both an input and the output", code.display())));
            }
            (Some(code), _) => self.check_file(code, &mut verdicts)?,
            (None, Some(llc)) => self.check_llc(&self.llc_timeout.set_on(llc), &mut verdicts)?,
            (None, None) => self.check_pairs(&mut verdicts)?,
        };
        if !verdicts.any(|_| true) {
            report(match (self.only.is_empty(), self.code.is_some() || self.llc.is_some()) {
                (true, true) => "error: the input has no function",
                (true, false) => "error: the input has no `@src` and `@tgt`; to check code, give `CODE.s` or `--llc`",
                (false, true) => "error: no function matches `--only`",
                (false, false) => "error: no pair matches `--only`",
            });
            return Ok(Status::Refused);
        }
        let has_failures = verdicts.any(|outcome| matches!(outcome, Outcome::Wrong | Outcome::Undecided));
        verdicts.output.finish()?;
        report(verdicts.counts.map(|(outcome, count)| format!("{count} {outcome}")).join(", "));
        Ok(if has_failures { Status::Refused } else { status })
    }

    fn checker(&self) -> Checker {
        Checker {
            processor: self.mcpu,
            wave_size: self.wave64.then_some(64),
            denormals: self.denormals,
            proof_time: self.proving.time(),
            reduces: self.reduce,
        }
    }

    fn check_pairs(&self, verdicts: &mut Verdicts) -> io::Result<Status> {
        let (pairs, status) = self.read_pairs(&verdicts.output);
        let check = |pair: &Transformation| caught(pair.name().to_owned(), || self.checker().transformation(pair));
        map_in_order(self.threads.count(), pairs.iter(), check, |verdict| verdicts.write(&verdict))?;
        Ok(status)
    }

    /// The chosen pairs. What cannot be read is reported.
    fn read_pairs(&self, output: &Destination) -> (Vec<Transformation>, Status) {
        let (mut all, mut status) = (Vec::new(), Status::Done);
        for input in InputOptions::of_path(self.path.clone()).list(output.path()) {
            let mut refuse = |message: &String| {
                report(message);
                status = Status::Refused;
            };
            let units = input.units().filter_map(|unit| unit.inspect_err(&mut refuse).ok()).collect();
            all.extend(Transformation::among(units).into_iter().filter(|pair| is_chosen(&self.only, [pair.name()])));
        }
        (all, status)
    }
}
