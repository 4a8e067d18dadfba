//! `gcnsat check`

mod code;

use std::io;
use std::path::PathBuf;
use std::time::Duration;

use clap::{Args, ValueEnum};
use gcnsat::internals::check::{Judgement, Pair, Record, Tally, pairs};
use gcnsat::internals::compare::llc::Llc;
use gcnsat::internals::read::Denormals;
use gcnsat::internals::target::Processor;
use globset::{Glob, GlobMatcher};

use super::inputs::{Inputs, is_same_file};
use super::output::{Output, format_for};
use super::parallel::{Threads, map_in_order};
use super::settings::{Proving, one_of, processors, seconds};
use super::{Status, panics, report};

/// Check assembly, or llc's code, against the IR that it stands for
///
/// Given neither, it checks that each @tgt function gives only results that its @src allows.
#[derive(Args)]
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
    /// Stop llc if it spends this long on one function
    #[arg(long, value_name = "SECONDS", default_value = "30", value_parser = seconds, requires = "llc")]
    llc_timeout: Duration,
    /// Shrink each function that llc gets wrong to a test for a bug report
    #[arg(long, requires = "llc", conflicts_with = "code")]
    reduce: bool,
    /// The processor [default: the one that the assembly names, or a function's `target-cpu`, or else gfx900]
    #[arg(long, value_name = "NAME", ignore_case = true, value_parser = processors())]
    mcpu: Option<&'static Processor>,
    /// The assembly is for waves of 64 lanes, on a processor that usually has 32
    #[arg(long, conflicts_with = "llc")]
    wave64: bool,
    #[command(flatten)]
    proving: Proving,
    /// Take only the functions whose names match
    #[arg(long, value_name = "GLOB", value_parser = |glob: &str| Glob::new(glob).map(|glob| glob.compile_matcher()))]
    only: Vec<GlobMatcher>,
    /// The denormal mode of functions that state none
    #[arg(long, ignore_case = true, default_value = "ieee", value_parser = one_of::<Denormals>())]
    denormals: Denormals,
    /// How to write the verdicts [default: by the extension of the output file, or else text]
    #[arg(long, value_enum, ignore_case = true)]
    format: Option<Format>,
    /// Write to this file, which is replaced only when the run ends
    #[arg(short, long, value_name = "FILE")]
    output: Option<PathBuf>,
    #[command(flatten)]
    threads: Threads,
}

#[derive(Clone, Copy, Default, ValueEnum)]
enum Format {
    /// A line for each function
    #[default]
    Text,
    /// An object on a line for each function
    Json,
}

/// Writes and counts the records.
struct Verdicts {
    output: Output,
    format: fn(&Record) -> String,
    tally: Tally,
}

impl Verdicts {
    fn write(&mut self, record: &Record) -> io::Result<()> {
        self.tally.count(&record.verdict);
        self.output.write(&(self.format)(record))
    }
}

fn caught(check: impl FnOnce() -> Judgement) -> Judgement {
    panics::caught(check).unwrap_or_else(|panic| Judgement::Undecided(format!("internal error: {panic}"), None))
}

impl Check {
    pub fn run(self) -> io::Result<Status> {
        let format = match format_for(self.format, self.output.as_deref()) {
            Format::Json => Record::json,
            Format::Text if self.reduce => Record::module,
            Format::Text => Record::text,
        };
        let mut verdicts =
            Verdicts { output: Output::create(self.output.as_deref())?, format, tally: Tally::default() };
        let status = match (&self.code, self.llc.clone()) {
            (Some(code), _) if is_same_file(code, verdicts.output.path()) => {
                return Err(io::Error::other(format!("{} is both an input and the output", code.display())));
            }
            (Some(code), _) => self.check_file(code, &mut verdicts)?,
            (None, Some(mut llc)) => {
                llc.timeout = self.llc_timeout;
                self.check_llc(&llc, &mut verdicts)?
            }
            (None, None) => self.check_pairs(&mut verdicts)?,
        };
        if verdicts.tally.is_empty() {
            report(match (self.only.is_empty(), self.code.is_some() || self.llc.is_some()) {
                (true, true) => "error: the input has no function",
                (true, false) => "error: the input has no `@src` and `@tgt`; to check code, give `CODE.s` or `--llc`",
                (false, true) => "error: no function matches `--only`",
                (false, false) => "error: no pair matches `--only`",
            });
            return Ok(Status::Refused);
        }
        verdicts.output.finish()?;
        report(verdicts.tally);
        Ok(if verdicts.tally.all_pass() { status } else { Status::Refused })
    }

    fn is_chosen(&self, name: &str) -> bool {
        self.only.is_empty() || self.only.iter().any(|glob| glob.is_match(name))
    }

    fn check_pairs(&self, verdicts: &mut Verdicts) -> io::Result<Status> {
        let (pairs, status) = self.read_pairs(&verdicts.output);
        let check = |(path, pair): (String, Pair)| {
            let verdict = caught(|| pair.check(&path, self.denormals.defaults(), self.proving.time()).into());
            Record::new(pair.name, verdict)
        };
        map_in_order(self.threads.count(), pairs.into_iter(), check, |record| verdicts.write(&record))?;
        Ok(status)
    }

    /// The chosen pairs, each with its file. What cannot be read is reported.
    fn read_pairs(&self, output: &Output) -> (Vec<(String, Pair<'static>)>, Status) {
        let (mut all, mut status) = (Vec::new(), Status::Done);
        for input in Inputs::of_path(self.path.clone()).list(output.path()) {
            let (mut path, mut units) = (String::new(), Vec::new());
            for unit in input.units() {
                match unit {
                    Ok((name, unit)) => {
                        path = name.to_string();
                        units.push(unit);
                    }
                    Err(message) => {
                        report(message);
                        status = Status::Refused;
                    }
                }
            }
            let is_chosen = |pair: &Pair| self.is_chosen(&pair.name);
            all.extend(pairs(units).into_iter().filter(is_chosen).map(|pair| (path.clone(), pair)));
        }
        (all, status)
    }
}
