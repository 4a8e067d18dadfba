//! `gcnsat missed`

use std::io;
use std::path::{Path, PathBuf};
use std::time::Duration;

use clap::builder::{PathBufValueParser, TypedValueParser};
use clap::{Args, ValueEnum};
use gcnsat::Llc;
use gcnsat::escape::quoted;
use gcnsat::input::Unit;
use gcnsat::missed::{Kind, LeftOut, Report, Search, Test};
use indexmap::IndexMap;
use indicatif::{ProgressBar, ProgressStyle};

use super::batch::BatchOptions;
use super::output::{Destination, explain, format_for};
use super::parallel::map_in_order;
use super::rule_set::RuleOptions;
use super::settings::{LlcTimeout, Settings, seconds};
use super::table::{aligned, printable, side_by_side, without_controls};
use super::{Status, report};

/// List the kinds of optimisation that llc misses, most valuable first
///
/// Each DAG on which llc is dearer is cut down to the smallest pieces on which it still is. Pieces that have the same
/// operators are one kind, and the kinds are ranked by what llc loses over the whole batch.
#[derive(Args)]
pub struct Missed {
    #[command(flatten)]
    batch: BatchOptions,
    /// The llc to study. It runs at -O3, with the cheaper of its two selectors that is right for each piece
    #[arg(long, value_name = "BINARY", value_parser = Llc::new)]
    llc: Llc,
    #[command(flatten)]
    llc_timeout: LlcTimeout,
    #[command(flatten)]
    settings: Settings,
    #[command(flatten)]
    rules: RuleOptions,
    /// Keep only so many of the most valuable kinds
    #[arg(long, value_name = "N")]
    top: Option<usize>,
    /// Write a test for LLVM's suite into this folder for each kind
    #[arg(short, long, value_name = "FOLDER", value_parser = PathBufValueParser::new().try_map(test_folder))]
    output: Option<PathBuf>,
    /// How long the proof of each test may take. A test whose proof takes longer is only tested
    #[arg(long, value_name = "SECONDS", default_value = "10", value_parser = seconds, requires = "output")]
    timeout: Duration,
    /// The form of the report [default: by the extension of its file, or else table]
    #[arg(long, value_enum, ignore_case = true)]
    format: Option<MissedFormat>,
    /// Write the report to this file, and not to standard output
    #[arg(long, value_name = "FILE")]
    report: Option<PathBuf>,
}

#[derive(Clone, Copy, Default, ValueEnum)]
enum MissedFormat {
    /// The ranking, and then each kind's listings, rules and places
    #[default]
    Table,
    /// One object, with every place of every kind
    Json,
    /// One offline page
    Html,
}

/// `compare -o page.html` writes a report, so the same words here should not quietly make a folder of that name.
fn test_folder(path: PathBuf) -> Result<PathBuf, &'static str> {
    match format_for(None, Some(&path)) {
        MissedFormat::Json | MissedFormat::Html if !path.is_dir() => {
            Err("this is the folder for tests: `--report` takes a report")
        }
        _ => Ok(path),
    }
}

impl Missed {
    pub fn run(self) -> io::Result<Status> {
        let (builder, mut status) = self.rules.builder();
        let (optimiser, llc) = (self.settings.set_on(builder).build(), self.llc_timeout.set_on(&self.llc));
        let search = Search::new(&optimiser, &llc, self.batch.threads.count());
        let mut output = Destination::create(self.report.as_deref())?;
        // The tests of an earlier run are no input.
        let mut tests = None;
        if let Some(folder) = &self.output {
            std::fs::create_dir_all(folder).map_err(|error| explain(Some(folder), error))?;
            tests = Some(Destination::folder(folder));
        }
        if let Some(path) = self.report.as_ref().filter(|_| self.batch.names(output.path())) {
            return Err(io::Error::other(format!("{} is both an input and the report", path.display())));
        }

        let mut cases = Vec::new();
        let case = |unit: &Unit| search.case(unit, self.batch.denormals[0]);
        let tally = self.batch.run_tasks(tests.as_mut().unwrap_or(&mut output), case, |_, case| {
            cases.push(case);
            Ok(())
        })?;
        status = status.max(tally.status());
        if cases.is_empty() {
            return Ok(status);
        }

        let style = ProgressStyle::with_template("{spinner} llc has compiled {pos} functions and pieces");
        let bar = ProgressBar::no_length().with_style(style.expect("the template is valid"));
        let mut found = search.run(cases, &|count| bar.inc(count as u64))?;
        bar.finish_and_clear();
        found.kinds.truncate(self.top.unwrap_or(usize::MAX));
        output.write(&match format_for(self.format, self.report.as_deref()) {
            MissedFormat::Table => table(&found),
            MissedFormat::Json => found.json(),
            MissedFormat::Html => found.html(),
        })?;
        output.finish()?;
        for LeftOut { name, place, cause, is_miscompiled, .. } in &found.left_out {
            let (level, own) = if *is_miscompiled { ("warning", Status::Done) } else { ("error", Status::Refused) };
            report(format_args!("{place}: {level}: in {}: {cause}", quoted(name)));
            status = status.max(own);
        }
        for bug in &found.bugs {
            report(format_args!("warning: pieces were passed over: {bug}"));
        }
        match &self.output {
            Some(folder) => Ok(status.max(self.write_tests(&found, folder)?)),
            None => Ok(status),
        }
    }

    fn write_tests(&self, found: &Report, folder: &Path) -> io::Result<Status> {
        let (mut status, mut verdicts) = (Status::Done, IndexMap::<&str, usize>::new());
        let test = |kind: &Kind| (folder.join(format!("{}.ll", kind.name)), kind.test(found, self.timeout));
        let write = |(path, test): (PathBuf, Test)| {
            if let Some(fault) = test.fault {
                let what = "is not written, since its code failed the check, which is a bug in gcnsat or in a rule";
                report(format_args!("error: {} {what}: {fault}", path.display()));
                status = Status::Refused;
                return Ok(());
            }
            *verdicts.entry(test.verdict).or_default() += 1;
            let mut file = Destination::create(Some(&path))?;
            file.write(&test.text)?;
            file.finish()
        };
        map_in_order(self.batch.threads.count(), found.kinds.iter(), test, write)?;
        let counts: Vec<_> = verdicts.iter().map(|(verdict, count)| format!("{count} {verdict}")).collect();
        let counts = if counts.is_empty() { "none".to_owned() } else { counts.join(", ") };
        report(format_args!("tests in {}: {counts}", folder.display()));
        Ok(status)
    }
}

fn table(found: &Report) -> String {
    let notes = found.notes().join("\n");
    if found.kinds.is_empty() {
        return notes + "\n";
    }
    let header = ["rank", "lost", "count", "DAGs"].map(String::from).to_vec();
    let figures = |(rank, kind): (usize, &Kind)| {
        vec![rank.to_string(), kind.lost.to_string(), kind.count.to_string(), kind.sites.len().to_string()]
    };
    let figures = aligned(0, [header].into_iter().chain((1..).zip(&found.kinds).map(figures)));
    // Shapes come last and are not padded, since one of them can be very long.
    let shapes = ["kind"].into_iter().chain(found.kinds.iter().map(|kind| kind.shape.as_str()));
    let ranking: String =
        figures.lines().zip(shapes).map(|(line, shape)| format!("{line}  {}\n", printable(shape))).collect();
    format!("{ranking}\n{notes}\n{}", found.kinds.iter().map(details).collect::<String>())
}

fn details(kind: &Kind) -> String {
    let columns =
        kind.listings().map(|(heading, code)| [heading].into_iter().chain(code.lines().map(String::from)).collect());
    let body = side_by_side(&columns);
    let lines =
        body.lines().map(String::from).chain(kind.remarks().into_iter().map(|line| without_controls(&line).collect()));
    format!("\n{}: {}\n{}", kind.name, kind.shape, lines.map(|line| format!("  {line}\n")).collect::<String>())
}
