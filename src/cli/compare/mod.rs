//! `gcnsat compare`

mod list;
mod terminal;

use std::io;
use std::path::PathBuf;
use std::str::FromStr;

use clap::{Args, ValueEnum};
use cpu_time::ProcessTime;
use gcnsat::comparison::{
    Axes, Baseline, Circumstances, Comparison, Findings, Gate, Measurement, Omission, Plan, formats,
};
use gcnsat::escape::quoted;
use gcnsat::input::Denormals;
use gcnsat::{CostModel, Effort, Llc, Method, Processor};

use self::list::{Trimmed, list_of};
use super::batch::BatchOptions;
use super::inputs::{file_text, is_same_file};
use super::output::{Destination, format_for};
use super::rule_set::RuleOptions;
use super::settings::{LimitOptions, LlcTimeout, cost_model, one_of, processors};
use super::{Status, report};

/// Compare costs across extractors, processors, cost models, modes, rule sets and llc
///
/// Every combination of the listed values is a variant. With `--rules` or `--disable`, the rule sets with and without
/// those rules are compared. With nothing to vary, the input as it stands is compared with the three extractors.
#[derive(Args)]
#[command(mut_arg("denormals", |arg| list_of(one_of::<Denormals>(), arg)))]
#[command(mut_arg("iter_limit", |arg| list_of(usize::from_str, arg)))]
#[command(mut_arg("node_limit", |arg| list_of(usize::from_str, arg)))]
pub struct Compare {
    #[command(flatten)]
    batch: BatchOptions,
    /// Extractors, separated by commas
    #[arg(long, ignore_case = true, value_delimiter = ',', value_parser = Trimmed(one_of::<Method>()))]
    extractor: Vec<Method>,
    /// Processors
    #[arg(long, value_name = "NAME", ignore_case = true, value_delimiter = ',', value_parser = Trimmed(processors()))]
    mcpu: Vec<Processor>,
    /// Cost models: cycles, size, latency, instructions, or TOML files of overrides
    #[arg(long, value_name = "MODEL", default_value = "cycles")]
    #[arg(value_delimiter = ',', value_parser = Trimmed(cost_model))]
    cost: Vec<CostModel>,
    /// Efforts
    #[arg(long, ignore_case = true, default_value = "default")]
    #[arg(value_delimiter = ',', value_parser = Trimmed(one_of::<Effort>()))]
    effort: Vec<Effort>,
    #[command(flatten)]
    rules: RuleOptions,
    #[command(flatten)]
    limits: LimitOptions,
    /// Compare against this llc at -O3, with the cheaper of its two selectors that is right for each DAG
    #[arg(long, value_name = "BINARY", value_parser = Llc::new)]
    llc: Option<Llc>,
    #[command(flatten)]
    llc_timeout: LlcTimeout,
    /// Exit with 1 if any score is higher than in this JSON result of an earlier run
    #[arg(long, value_name = "FILE", value_parser = baseline)]
    baseline: Option<(PathBuf, Baseline)>,
    /// What to write [default: by the extension of the output file, or else table]
    #[arg(long, alias = "emit", value_enum, ignore_case = true)]
    format: Option<ComparisonFormat>,
    /// Write to this file, which is replaced only when the run ends
    #[arg(short, long, value_name = "FILE")]
    output: Option<PathBuf>,
}

#[derive(Clone, Copy, PartialEq, Eq, Default, ValueEnum)]
enum ComparisonFormat {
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
    let text = file_text(path).map_err(|cause| cause.to_string())?;
    Ok((path.into(), Baseline::read(&text)?))
}

impl Compare {
    pub fn run(self) -> io::Result<Status> {
        let (axes, status) = self.axes();
        let plan = Plan::new(axes).map_err(io::Error::other)?;
        let format = format_for(self.format, self.output.as_deref());
        let mut output = Destination::create(self.output.as_deref())?;
        let (Findings { comparison, times, gate, .. }, measuring) = self.measure(&plan, format, &mut output)?;
        let status = status.max(measuring);
        if plan.has_old_baseline() {
            report(
                "note: the baseline is of format 1, so the gate counts latencies and no wait states; save a new one",
            );
        }
        if comparison.rows.is_empty() {
            return Ok(status.max(report_gate(gate)));
        }
        output.write(&match format {
            ComparisonFormat::Table => terminal::table(&comparison),
            ComparisonFormat::Json => formats::json(&comparison),
            ComparisonFormat::Csv => formats::csv(&comparison),
            ComparisonFormat::Html => formats::html(&comparison),
        })?;
        // A gate that fails keeps its baseline, or a second run would pass.
        let replaces_baseline = self.baseline.as_ref().is_some_and(|(path, _)| is_same_file(path, output.path()));
        if !replaces_baseline || gate.as_ref().is_some_and(Gate::passes) {
            output.finish()?;
        }
        // Times differ from run to run, so they stay out of the results.
        report(terminal::times(&comparison, &times).trim_end());
        Ok(status.max(report_failures(&comparison)).max(report_gate(gate)))
    }

    fn measure(
        &self,
        plan: &Plan,
        format: ComparisonFormat,
        output: &mut Destination,
    ) -> io::Result<(Findings, Status)> {
        let (mut measurements, mut refused) = (Vec::new(), Vec::new());
        let keep = |_: &mut Destination, mut measurement: Measurement| {
            // A table shows listings only where there is one DAG.
            if matches!(format, ComparisonFormat::Table | ComparisonFormat::Csv) && !measurements.is_empty() {
                measurement.drop_listings();
            }
            measurements.push(measurement);
            Ok(())
        };
        let note_refusal = |message: &str| refused.extend(message.lines().next().map(str::to_owned));
        let tally = self.batch.run_tasks_noting(output, |unit| plan.measure(unit), keep, note_refusal)?;
        let circumstances = Circumstances {
            only: self.batch.only.iter().map(ToString::to_string).collect(),
            refused,
            coverage: tally.coverage,
            overhead: ProcessTime::now().as_duration().saturating_sub(measurements.iter().map(Measurement::time).sum()),
        };
        Ok((plan.finish(measurements, circumstances)?, tally.status()))
    }

    fn axes(&self) -> (Axes, Status) {
        let (rule_sets, status) = self.rules.load_each_step();
        let axes = Axes {
            processors: self.mcpu.clone(),
            denormals: self.batch.denormals.clone(),
            models: self.cost.clone(),
            efforts: self.effort.clone(),
            rule_sets,
            iteration_limits: self.limits.iter_limit.clone(),
            node_limits: self.limits.node_limit.clone(),
            extractors: self.extractor.clone(),
            llc: self.llc.as_ref().map(|llc| self.llc_timeout.set_on(llc)),
            baseline: self.baseline.as_ref().map(|(_, baseline)| baseline.clone()),
            skips_check: self.limits.no_check,
        };
        (axes, status)
    }
}

fn report_gate(gate: Option<Gate>) -> Status {
    let Some(gate) = gate else { return Status::Done };
    if gate.compared == 0 {
        report("error: the baseline has none of these DAGs under these settings");
        return Status::Refused;
    }
    gate.ungated.iter().for_each(|id| report(format_args!("error: the baseline has no result under `{id}`")));
    gate.regressions.iter().for_each(|regression| report(format_args!("regression: {regression}")));
    let (compared, worse, better, new) = (gate.compared, gate.regressions.len(), gate.improved, gate.new);
    report(format_args!("baseline: {compared} compared, {worse} worse, {better} better, {new} not in it"));
    if gate.passes() { Status::Done } else { Status::Refused }
}

fn report_failures(comparison: &Comparison) -> Status {
    let mut status = Status::Done;
    for omission @ Omission { name, place, variants, cause } in &comparison.left_out() {
        let (level, own) =
            if omission.is_miscompiled() { ("warning", Status::Done) } else { ("error", Status::Refused) };
        report(format_args!("{place}: {level}: in {} under {}: {cause}", quoted(name), variants.join(", ")));
        status = status.max(own);
    }
    status
}
