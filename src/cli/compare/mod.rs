//! `gcnsat compare`

mod rival;
mod terminal;

use std::fs::File;
use std::io;
use std::path::PathBuf;
use std::sync::Arc;
use std::time::Duration;

use clap::{ArgAction, Args, ValueEnum};
use cpu_time::{ProcessTime, ThreadTime};
use gcnsat::internals::check::Answer;
use gcnsat::internals::compare::llc::Llc;
use gcnsat::internals::compare::{Axes, Baseline, Comparison, Omission, Plan, Row, Subject, Verdict, formats};
use gcnsat::internals::cost::CostModel;
use gcnsat::internals::optimise::{Effort, Method};
use gcnsat::internals::read;
use gcnsat::internals::target::Processor;
use indexmap::{IndexMap, IndexSet};

use self::rival::Challenge;
use super::batch::{Batch, Tally, Task};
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
#[command(mut_arg("iter_limit", |arg| arg.action(ArgAction::Append).value_delimiter(',')))]
#[command(mut_arg("node_limit", |arg| arg.action(ArgAction::Append).value_delimiter(',')))]
pub struct Compare {
    #[command(flatten)]
    batch: Batch,
    /// Extractors, separated by commas
    #[arg(long, ignore_case = true, value_delimiter = ',', value_parser = one_of::<Method>())]
    extractor: Vec<Method>,
    /// Processors
    #[arg(long, value_name = "NAME", ignore_case = true, value_delimiter = ',', value_parser = processors())]
    mcpu: Vec<&'static Processor>,
    /// Cost models: cycles, size, latency, instructions, or TOML files of overrides
    #[arg(long, value_name = "MODEL", default_value = "cycles", value_delimiter = ',', value_parser = cost_model)]
    cost: Vec<CostModel>,
    /// Efforts
    #[arg(long, ignore_case = true, default_value = "default", value_delimiter = ',', value_parser = one_of::<Effort>())]
    effort: Vec<Effort>,
    #[command(flatten)]
    rules: RuleSet,
    #[command(flatten)]
    limits: Limits,
    /// Compare against this llc at -O3, with the cheaper of its two selectors that is right for each DAG
    #[arg(long, value_name = "BINARY", value_parser = Llc::new)]
    llc: Option<Llc>,
    /// Give up on a function once llc has spent this long on it
    #[arg(long, value_name = "SECONDS", default_value_t = Llc::DEFAULT_TIMEOUT.as_secs(), value_parser = clap::value_parser!(u64).range(1..))]
    llc_timeout: u64,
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

/// The values of a setting, or else only `None`.
fn or_default<T>(values: Vec<T>) -> Vec<Option<T>> {
    if values.is_empty() { vec![None] } else { values.into_iter().map(Some).collect() }
}

/// What one DAG gave.
struct Outcome {
    path: Arc<str>,
    row: Row,
    /// The same under the baseline's clock.
    gated_row: Option<Row>,
    challenge: Option<Challenge>,
    /// All but reading it.
    time: Duration,
}

/// What all of them gave.
#[derive(Default)]
struct Outcomes {
    paths: IndexSet<Arc<str>>,
    rows: Vec<Row>,
    gated_rows: Vec<Row>,
    challenges: Vec<Challenge>,
    refused: Vec<String>,
    time: Duration,
    tally: Tally,
}

impl Compare {
    pub fn run(self) -> io::Result<Status> {
        let (axes, status) = self.axes();
        // A baseline that counted time in another way is held against code that is chosen and scored in that way.
        let clock = self.baseline.as_ref().and_then(|(_, baseline)| baseline.clock);
        let gated_plan = clock.map(|clock| Plan::new(axes.with_clock(clock)));
        let plan = Plan::new(axes);
        let format = format_for(self.format, self.output.as_deref());
        let mut output = Output::create(self.output.as_deref())?;

        let outcomes = self.measure(&plan, gated_plan.as_ref(), format, &mut output)?;
        let subject = self.subject(&plan, &outcomes);
        let Outcomes { mut rows, gated_rows, challenges, refused, time, tally, .. } = outcomes;
        let status = status.max(tally.status());
        let gated_rows = if gated_plan.is_some() { &gated_rows } else { &rows };
        let verdict = self.baseline.as_ref().map(|(_, baseline)| baseline.check(&plan.variants, gated_rows));
        if gated_plan.is_some() {
            report(
                "note: the baseline is of format 1, so the gate counts latencies and no wait states; save a new one",
            );
        }
        if rows.is_empty() {
            return Ok(status.max(report_verdict(verdict)));
        }

        // Starting up and reading count for every variant, as they would if it ran alone.
        let common = ProcessTime::now().as_duration().saturating_sub(time);
        let own = |variant: usize| rows.iter().map(|row| row.entries[variant].time).sum::<Duration>();
        let mut times: Vec<_> = (0..plan.variants.len()).map(|variant| common + own(variant)).collect();
        if let Some(mut llc) = self.llc.clone() {
            llc.timeout = Duration::from_secs(self.llc_timeout);
            rival::compete(&llc, &plan, &challenges, &mut rows, &mut times)?;
        }

        let coverage = Some(tally.coverage).filter(|coverage| coverage.functions > 0);
        let comparison = Comparison { subject, variants: plan.variants, rows, refused, coverage };
        output.write(&match format {
            Format::Table => terminal::table(&comparison),
            Format::Json => formats::json(&comparison),
            Format::Csv => formats::csv(&comparison),
            Format::Html => formats::html(&comparison),
        })?;
        // A gate that fails keeps its baseline, or a second run would pass.
        let replaces_baseline = self.baseline.as_ref().is_some_and(|(path, _)| is_same_file(path, output.path()));
        if !replaces_baseline || verdict.as_ref().is_some_and(Verdict::passes) {
            output.finish()?;
        }
        // Times differ from run to run, so they stay out of the results.
        report(terminal::times(&comparison, &times).trim_end());
        Ok(status.max(report_failures(&comparison)).max(report_verdict(verdict)))
    }

    /// gcnsat's side of every DAG.
    fn measure(
        &self,
        plan: &Plan,
        gated_plan: Option<&Plan>,
        format: Format,
        output: &mut Output,
    ) -> io::Result<Outcomes> {
        let work = |task: &Task| {
            let dags = plan.denormals.iter().map(|&mode| task.read(mode)).collect::<Result<Vec<_>, _>>()?;
            let clock = ThreadTime::now();
            let challenge = self.llc.as_ref().map(|_| Challenge::new(plan, &task.unit, &dags));
            let row_under = |plan: &Plan| Row {
                name: task.name.clone(),
                place: task.place(),
                source: dags[0].source.clone(),
                source_range: dags[0].source_range(),
                llc_input_as_written: challenge.as_ref().map(Challenge::is_as_written),
                entries: plan.measure(&dags),
            };
            let (row, gated_row) = (row_under(plan), gated_plan.map(row_under));
            Ok(Outcome { path: task.path.clone(), row, gated_row, challenge, time: clock.elapsed() })
        };
        let (mut all, mut refused) = (Outcomes::default(), Vec::new());
        let keep = |_: &mut Output, mut outcome: Outcome| {
            if matches!(format, Format::Table | Format::Csv) && !all.rows.is_empty() {
                outcome.row.drop_listings();
            }
            outcome.gated_row.iter_mut().for_each(Row::drop_listings);
            all.paths.insert(outcome.path);
            all.rows.push(outcome.row);
            all.gated_rows.extend(outcome.gated_row);
            all.challenges.extend(outcome.challenge);
            all.time += outcome.time;
            Ok(())
        };
        let note_refusal = |message: &str| refused.extend(message.lines().next().map(str::to_owned));
        let tally = self.batch.run_tasks_noting(output, work, keep, note_refusal)?;
        Ok(Outcomes { refused, tally, ..all })
    }

    fn subject(&self, plan: &Plan, outcomes: &Outcomes) -> Subject {
        let entries = outcomes.rows.iter().flat_map(|row| &row.entries);
        let processors: IndexSet<_> = entries.filter_map(|entry| entry.processor).collect();
        Subject {
            files: outcomes.paths.iter().map(ToString::to_string).collect(),
            only: self.batch.only.iter().map(|matcher| matcher.glob().to_string()).collect(),
            processors: processors.into_iter().collect(),
            cost_models: plan.models.iter().map(|model| model.name.clone()).collect(),
            gcnsat: env!("CARGO_PKG_VERSION"),
            llc: self.llc.as_ref().map(|llc| llc.version.clone()),
        }
    }

    fn axes(&self) -> (Axes, Status) {
        let (rule_sets, status) = self.rules.load_each_step();
        let axes = Axes {
            processors: or_default(distinct(&self.mcpu, |it| it.name.to_owned())),
            denormals: distinct(&self.batch.denormals, ToString::to_string),
            models: distinct(&self.cost, |model| model.name.clone()),
            efforts: distinct(&self.effort, ToString::to_string),
            rule_sets,
            iteration_limits: or_default(distinct(&self.limits.iter_limit, ToString::to_string)),
            node_limits: or_default(distinct(&self.limits.node_limit, ToString::to_string)),
            extractors: distinct(&self.extractor, ToString::to_string),
            with_llc: self.llc.is_some(),
            options: self.limits.options(),
        };
        (axes, status)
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
    let omissions = comparison.left_out();
    for Omission { name, place, variants, cause } in &omissions {
        let level = if *cause == Answer::ONLY_WRONG_CODE { "warning" } else { "error" };
        report(format_args!("{place}: {level}: in `{name:.100}` under {}: {cause}", variants.join(", ")));
    }
    if omissions.iter().all(|omission| omission.cause == Answer::ONLY_WRONG_CODE) {
        Status::Done
    } else {
        Status::Refused
    }
}
