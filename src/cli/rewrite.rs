//! `gcnsat rewrite`

use std::io;
use std::path::{Path, PathBuf};

use clap::{Args, ValueEnum};
use gcnsat::{Error, FunctionReport, Optimiser, RewriteOptions, Rewritten, Stretch, panics};

use super::inputs::{is_same_file, whole_text};
use super::only::{NameGlob, is_chosen};
use super::output::{Destination, format_for};
use super::parallel::Threads;
use super::rule_set::RuleOptions;
use super::settings::{Proving, Settings};
use super::{Status, report, table};

/// Make a compiler's finished assembly cheaper, and write a file that assembles in its place
#[derive(Args)]
pub struct RewriteCommand {
    /// What clang, llc, hipcc --save-temps or Triton wrote; `-` for standard input
    #[arg(value_name = "FILE.s")]
    path: PathBuf,
    /// Write the assembly to this file, which may be the input, and not to standard output
    #[arg(short, long, value_name = "FILE")]
    output: Option<PathBuf>,
    /// The form of the report [default: by the extension of its file, or else table]
    #[arg(long, value_enum, ignore_case = true)]
    format: Option<RewriteFormat>,
    /// Write the report to this file, and not to standard error
    #[arg(long, value_name = "FILE")]
    report: Option<PathBuf>,
    /// Show each changed stretch beside the original, with its rules and its source line
    #[arg(long)]
    diff: bool,
    #[command(flatten)]
    rewriting: Rewriting,
}

/// How to rewrite.
#[derive(Args)]
pub struct Rewriting {
    /// Rewrite only the functions whose names match
    #[arg(long, value_name = "GLOB")]
    only: Vec<NameGlob>,
    #[command(flatten)]
    settings: Settings,
    #[command(flatten)]
    proving: Proving,
    #[command(flatten)]
    rules: RuleOptions,
    #[command(flatten)]
    threads: Threads,
}

#[derive(Clone, Copy, PartialEq, Eq, Default, ValueEnum)]
enum RewriteFormat {
    #[default]
    Table,
    /// One line for each function
    Json,
    /// One offline page, with every change
    Html,
}

impl Rewriting {
    /// It lives as long as the process: freeing its rules would be a twentieth of the time for a small kernel.
    pub fn optimiser(&self) -> (&'static Optimiser, Status) {
        let (builder, status) = self.rules.builder();
        (Box::leak(Box::new(self.proving.set_on(self.settings.set_on(builder)).build())), status)
    }

    /// Rewrites with the functions and the threads that were chosen here. The outer error is a panic.
    pub fn run(
        &self,
        optimiser: &Optimiser,
        text: &str,
        options: RewriteOptions,
    ) -> Result<Result<Rewritten, Error>, String> {
        let is_chosen = &|name: &str| is_chosen(&self.only, [name]);
        let options = RewriteOptions { is_chosen, threads: self.threads.count(), ..options };
        panics::caught(|| optimiser.rewrite_with(text, options))
    }
}

impl RewriteCommand {
    pub fn run(self) -> io::Result<Status> {
        let (name, text) = whole_text(&self.path)?;
        let (optimiser, status) = self.rewriting.optimiser();
        let lists_changes = self.diff || self.format() == RewriteFormat::Html;
        let options = RewriteOptions { path: &name, lists_changes, ..RewriteOptions::default() };
        let rewritten = match self.rewriting.run(optimiser, &text, options).map_err(io::Error::other)? {
            Ok(rewritten) => rewritten,
            Err(Error::Text(error) | Error::UnknownTarget(error)) => {
                report(error);
                return Ok(Status::Refused);
            }
            Err(error) => return Err(io::Error::other(error)),
        };
        let is_unmatched = |glob: &&NameGlob| !rewritten.functions().iter().any(|it| glob.matches(&it.name));
        if let Some(glob) = self.rewriting.only.iter().find(is_unmatched) {
            return Err(io::Error::other(format!("`--only {glob}` matches no function of {name}")));
        }
        let mut output = Destination::create(self.output.as_deref())?;
        let report_file = self.report.as_deref().map(|path| self.open_report(path, &output)).transpose()?;
        output.write(rewritten.assembly())?;
        self.write_report(&rewritten, &name, report_file)?;
        output.finish()?;
        Ok(status.max(report_faults(&rewritten, &name)))
    }

    fn format(&self) -> RewriteFormat {
        format_for(self.format, self.report.as_deref())
    }

    fn open_report(&self, path: &Path, assembly: &Destination) -> io::Result<Destination> {
        let file = Destination::create(Some(path))?;
        let place = |output: &Destination| output.path().map(std::path::absolute).transpose();
        let is_device = path.exists() && !path.is_file();
        if !is_device && (is_same_file(&self.path, file.path()) || place(&file)? == place(assembly)?) {
            return Err(io::Error::other(format!("`--report {}` would replace assembly", path.display())));
        }
        Ok(file)
    }

    fn write_report(&self, rewritten: &Rewritten, name: &str, file: Option<Destination>) -> io::Result<()> {
        let text = match self.format() {
            RewriteFormat::Table => summary(rewritten, name),
            RewriteFormat::Html => rewritten.to_html(name, notes(rewritten, name).lines().map(String::from).collect()),
            RewriteFormat::Json => rewritten.functions().iter().map(|function| json(function, rewritten)).collect(),
        };
        let Some(mut output) = file else {
            report(text.trim_end());
            return Ok(());
        };
        output.write(&text)?;
        output.finish()
    }
}

/// The report for people.
pub fn summary(rewritten: &Rewritten, name: &str) -> String {
    diff(rewritten, name) + &notes(rewritten, name) + &savings(rewritten)
}

pub fn report_faults(rewritten: &Rewritten, name: &str) -> Status {
    let mut status = Status::Done;
    for fault in rewritten.functions().iter().flat_map(|function| &function.faults) {
        let what = "a block stays as it was, since its change failed the check, which is a bug in gcnsat or in a rule";
        report(format_args!("{name}:{}: error: {what}: {}", fault.line, fault.reason));
        status = Status::Refused;
    }
    status
}

fn json(function: &FunctionReport, rewritten: &Rewritten) -> String {
    #[derive(serde::Serialize)]
    struct FunctionRecord<'r> {
        target: &'r str,
        #[serde(flatten)]
        function: &'r FunctionReport,
    }
    let record = FunctionRecord { target: rewritten.processor().name(), function };
    serde_json::to_string(&record).expect("a record has only strings and numbers") + "\n"
}

/// What was not understood, and so was left as it is.
fn notes(rewritten: &Rewritten, name: &str) -> String {
    let mut text = String::new();
    for function in rewritten.functions() {
        if let Some(obstacle) = &function.left {
            text +=
                &format!("{name}:{}: note: `{}` stays as it is: {}\n", obstacle.line, function.name, obstacle.reason);
        }
    }
    let mut opaque = indexmap::IndexMap::<&str, (usize, usize)>::new();
    for found in rewritten.functions().iter().filter(|it| it.left.is_none()).flat_map(|function| &function.opaque) {
        opaque.entry(&found.mnemonic).or_insert((found.line, 0)).1 += found.count;
    }
    for (mnemonic, (line, count)) in opaque {
        let others = if count > 1 { format!(", like {} more", count - 1) } else { String::new() };
        text += &format!("{name}:{line}: note: this `{mnemonic}` is not understood and stays as it is{others}\n");
    }
    text
}

fn savings(rewritten: &Rewritten) -> String {
    let cycles = |before: u64, after: u64| {
        let ratio = if before == 0 { "-".to_owned() } else { format!("{:.3}", after as f64 / before as f64) };
        [before.to_string(), after.to_string(), ratio]
    };
    let change =
        |before: u16, after: u16| if before == after { before.to_string() } else { format!("{before} -> {after}") };
    let title = format!("{}, static cycles", rewritten.processor().name());
    let mut rows =
        vec![[title.as_str(), "before", "after", "ratio", "VGPRs", "SGPRs", "occupancy"].map(String::from).to_vec()];
    for function @ FunctionReport { before, after, .. } in rewritten.functions() {
        let mut row = vec![function.name.escape_debug().to_string()];
        row.extend(cycles(before.cycles, after.cycles));
        row.extend([change(before.vgprs, after.vgprs), change(before.sgprs, after.sgprs)]);
        row.push(function.occupancy.map_or_else(|| "-".to_owned(), |waves| waves.to_string()));
        rows.push(row);
        for inner in &function.loops {
            rows.push(
                [format!("  loop at line {}", inner.line)]
                    .into_iter()
                    .chain(cycles(inner.before, inner.after))
                    .collect(),
            );
        }
    }
    let changed: usize = rewritten.functions().iter().map(|function| function.changed_blocks).sum();
    let proved: usize = rewritten.functions().iter().map(|function| function.proved_blocks).sum();
    let proofs = if proved > 0 {
        format!("{proved} of {changed} changed blocks are proved, and any others tested\n")
    } else {
        String::new()
    };
    table::aligned(1, rows) + &proofs
}

fn diff(rewritten: &Rewritten, name: &str) -> String {
    let side_by_side = |function: &FunctionReport, stretch: &Stretch| {
        let cell = |side: &[String], row: usize| side.get(row).cloned().unwrap_or_default();
        let rows = (0..stretch.before.len().max(stretch.after.len()))
            .map(|row| vec![format!("  {}", cell(&stretch.before, row)), format!("| {}", cell(&stretch.after, row))]);
        format!("{}\n{}\n", stretch.heading(&function.name, name), table::aligned(2, rows))
    };
    let functions = rewritten.functions().iter();
    functions.flat_map(|function| function.changes.iter().map(|stretch| side_by_side(function, stretch))).collect()
}
