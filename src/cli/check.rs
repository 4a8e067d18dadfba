//! `gcnsat check`

use std::io;
use std::path::PathBuf;

use clap::{Args, ValueEnum};
use gcnsat::internals::check::{Pair, Record, Tally, pairs};
use gcnsat::internals::read::Denormals;
use gcnsat::internals::verify::refine::Verdict;
use globset::{Glob, GlobMatcher};

use super::inputs::Inputs;
use super::output::{Output, format_for};
use super::parallel::{Threads, map_in_order};
use super::settings::{Proving, one_of};
use super::{Status, panics, report};

/// Check that each @tgt function gives only results that its @src allows
#[derive(Args)]
pub struct Check {
    /// A file of LLVM IR, a folder of them, or `-` for standard input
    #[arg(value_name = "PATH")]
    path: PathBuf,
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

impl Check {
    pub fn run(self) -> io::Result<Status> {
        let mut output = Output::create(self.output.as_deref())?;
        let (pairs, status) = self.read_pairs(&output);
        if pairs.is_empty() {
            let cause =
                if self.only.is_empty() { "the input has no `@src` and `@tgt`" } else { "no pair matches `--only`" };
            report(format_args!("error: {cause}"));
            return Ok(Status::Refused);
        }

        let (format, mut tally) = (format_for(self.format, self.output.as_deref()), Tally::default());
        let check = |(path, pair): (String, Pair)| {
            let verdict = panics::caught(|| pair.check(&path, self.denormals.defaults(), self.proving.time()));
            let verdict = verdict.unwrap_or_else(|panic| Verdict::Undecided(format!("internal error: {panic}")));
            Record { name: pair.name, verdict }
        };
        map_in_order(self.threads.count(), pairs.into_iter(), check, |record| {
            tally.count(&record.verdict);
            output.write(&match format {
                Format::Text => record.text(),
                Format::Json => record.json(),
            })
        })?;
        output.finish()?;
        report(tally);
        Ok(if tally.all_pass() { status } else { Status::Refused })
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
            let is_chosen =
                |pair: &Pair| self.only.is_empty() || self.only.iter().any(|glob| glob.is_match(&pair.name));
            all.extend(pairs(units).into_iter().filter(is_chosen).map(|pair| (path.clone(), pair)));
        }
        (all, status)
    }
}
