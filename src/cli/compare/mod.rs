//! `gcnsat compare`

mod rival;
mod terminal;

use std::fs::File;
use std::io;
use std::path::PathBuf;
use std::time::Duration;

use clap::{ArgAction, Args, ValueEnum};
use cpu_time::ProcessTime;
use gcnsat::internals::compare::llc::Llc;
use gcnsat::internals::compare::{Axes, Baseline, Comparison, Plan, Row, Verdict, formats};
use gcnsat::internals::cost::CostModel;
use gcnsat::internals::optimise::{Effort, Method};
use gcnsat::internals::read;
use gcnsat::internals::target::Processor;
use indexmap::IndexMap;

use self::rival::Challenge;
use super::batch::{Batch, Task};
use super::inputs::is_same_file;
use super::output::{Output, format_for};
use super::rule_set::RuleSet;
use super::settings::{Limits, cost_model, one_of, processors};
use super::{Status, report};

/// Compare costs across extractors, processors, cost models, modes, rule sets and llc
///
/// Every combination of the listed values is a variant. With `--rules` or `--disable`, the rule sets with and without
/// those rules are compared. With nothing to vary, the input as it stands is compared with the three extractors.
#[derive(Args)]
#[command(mut_arg("denormals", |arg| arg.action(ArgAction::Append).value_delimiter(',')))]
pub struct Compare {
    #[command(flatten)]
    batch: Batch,
    /// Extractors, separated by commas
    #[arg(long, ignore_case = true, value_delimiter = ',', value_parser = one_of::<Method>())]
    extractor: Vec<Method>,
    /// Processors
    #[arg(long, value_name = "NAME", ignore_case = true, value_delimiter = ',', value_parser = processors())]
    mcpu: Vec<&'static Processor>,
    /// Cost models: cycles, size, latency, or TOML files of overrides
    #[arg(long, value_name = "MODEL", default_value = "cycles", value_delimiter = ',', value_parser = cost_model)]
    cost: Vec<CostModel>,
    /// Efforts
    #[arg(long, ignore_case = true, default_value = "default", value_delimiter = ',', value_parser = one_of::<Effort>())]
    effort: Vec<Effort>,
    #[command(flatten)]
    rules: RuleSet,
    #[command(flatten)]
    limits: Limits,
    /// Compare against this llc at -O3, with the cheaper of its two selectors for each DAG
    #[arg(long, value_name = "BINARY", value_parser = Llc::new)]
    llc: Option<Llc>,
    /// Exit with 1 if any score is higher than in this JSON result of an earlier run
    #[arg(long, value_name = "FILE", value_parser = baseline)]
    baseline: Option<(PathBuf, Baseline)>,
    /// What to write [default: by the extension of the output file, or else table]
    #[arg(long, alias = "emit", value_enum, ignore_case = true)]
    format: Option<Format>,
    /// Write to this file, which is replaced only when the run ends
    #[arg(short, long, value_name = "FILE")]
    output: Option<PathBuf>,
}

#[derive(Clone, Copy, PartialEq, Eq, Default, ValueEnum)]
enum Format {
    /// A row for each DAG and then totals, or for one DAG the listings side by side
    #[default]
    Table,
    /// Every result with its listing, and the totals
    Json,
    /// A line for each variant of each DAG
    Csv,
    /// One offline page with a plot and the listings
    Html,
}

fn baseline(path: &str) -> Result<(PathBuf, Baseline), String> {
    let text = File::open(path).and_then(read::text).map_err(|cause| cause.to_string())?;
    Ok((path.into(), Baseline::read(&text)?))
}

/// Each value once, however it was spelled.
fn distinct<T: Clone>(values: &[T], name: impl Fn(&T) -> String) -> Vec<T> {
    values.iter().map(|value| (name(value), value.clone())).collect::<IndexMap<_, _>>().into_values().collect()
}

impl Compare {
    pub fn run(self) -> io::Result<Status> {
        let (plan, mut status) = self.plan();
        let format = format_for(self.format, self.output.as_deref());
        let mut output = Output::create(self.output.as_deref())?;

        let (mut rows, mut challenges, mut in_stages) = (Vec::<Row>::new(), Vec::new(), Duration::ZERO);
        let work = |task: &Task| {
            let dags = plan.denormals.iter().map(|&mode| task.read(mode)).collect::<Result<Vec<_>, _>>()?;
            let (entries, time) = plan.measure(&dags);
            let challenge = self.llc.as_ref().map(|_| Challenge::new(&plan, task, &dags));
            Ok((
                Row { name: task.name.clone(), place: task.place(), source: dags[0].source.clone(), entries },
                time,
                challenge,
            ))
        };
        let tally = self.batch.run_tasks(&mut output, work, |_, (mut row, time, challenge)| {
            if matches!(format, Format::Table | Format::Csv) && !rows.is_empty() {
                row.entries.iter_mut().flat_map(|entry| &mut entry.result).for_each(|it| it.asm = String::new());
            }
            rows.push(row);
            challenges.extend(challenge);
            in_stages += time;
            Ok(())
        })?;
        let coverage = Some(tally.coverage).filter(|coverage| coverage.functions > 0);
        if rows.is_empty() {
            let verdict = self.verdict(&Comparison { variants: plan.variants, rows, coverage });
            return Ok(status.max(tally.status()).max(report_verdict(verdict)));
        }

        // Starting up and reading count for every variant, as they would if it ran alone.
        let common = ProcessTime::now().as_duration().saturating_sub(in_stages);
        let own = |variant: usize| rows.iter().map(|row| row.entries[variant].time).sum::<Duration>();
        let mut times: Vec<_> = (0..plan.variants.len()).map(|variant| common + own(variant)).collect();
        if let Some(llc) = &self.llc {
            rival::compete(llc, &plan, &challenges, &mut rows, &mut times)?;
        }

        let comparison = Comparison { variants: plan.variants, rows, coverage };
        output.write(&match format {
            Format::Table => terminal::table(&comparison),
            Format::Json => formats::json(&comparison),
            Format::Csv => formats::csv(&comparison),
            Format::Html => formats::html(&comparison),
        })?;
        // A gate that fails keeps its baseline, or a second run would pass.
        let verdict = self.verdict(&comparison);
        let replaces_baseline = self.baseline.as_ref().is_some_and(|(path, _)| is_same_file(path, output.path()));
        if !replaces_baseline || verdict.as_ref().is_some_and(Verdict::passes) {
            output.finish()?;
        }
        // Times differ from run to run, so they stay out of the results.
        report(terminal::times(&comparison, &times).trim_end());
        status = status.max(report_failures(&comparison));
        Ok(status.max(tally.status()).max(report_verdict(verdict)))
    }

    fn plan(&self) -> (Plan, Status) {
        let (rule_sets, status) = self.rules.load_each_step();
        let mut processors: Vec<_> = distinct(&self.mcpu, |it| it.name.to_owned()).into_iter().map(Some).collect();
        processors.extend(self.mcpu.is_empty().then_some(None));
        let axes = Axes {
            processors,
            denormals: distinct(&self.batch.denormals, ToString::to_string),
            models: distinct(&self.cost, |model| model.name.clone()),
            efforts: distinct(&self.effort, ToString::to_string),
            rule_sets,
            extractors: distinct(&self.extractor, ToString::to_string),
            with_llc: self.llc.is_some(),
            options: self.limits.options(),
        };
        (Plan::new(axes), status)
    }

    fn verdict(&self, comparison: &Comparison) -> Option<Verdict> {
        self.baseline.as_ref().map(|(_, baseline)| baseline.check(comparison))
    }
}

fn report_verdict(verdict: Option<Verdict>) -> Status {
    let Some(verdict) = verdict else { return Status::Done };
    if verdict.compared == 0 {
        report("error: the baseline has none of these DAGs under these settings");
        return Status::Refused;
    }
    verdict.ungated.iter().for_each(|id| report(format_args!("error: the baseline has no result under `{id}`")));
    verdict.regressions.iter().for_each(|regression| report(format_args!("regression: {regression}")));
    let (compared, worse, better, new) = (verdict.compared, verdict.regressions.len(), verdict.improved, verdict.new);
    report(format_args!("baseline: {compared} compared, {worse} worse, {better} better, {new} not in it"));
    if verdict.passes() { Status::Done } else { Status::Refused }
}

fn report_failures(comparison: &Comparison) -> Status {
    let mut status = Status::Done;
    for row in &comparison.rows {
        let mut labels_by_cause = IndexMap::<_, Vec<&str>>::new();
        for (variant, entry) in comparison.variants.iter().zip(&row.entries) {
            if let Err(cause) = &entry.result {
                labels_by_cause.entry(cause).or_default().push(&variant.label);
            }
        }
        for (cause, labels) in labels_by_cause {
            report(format_args!("{}: error: in `{:.100}` under {}: {cause}", row.place, row.name, labels.join(", ")));
            status = Status::Refused;
        }
    }
    status
}
