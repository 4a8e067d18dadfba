//! The same DAGs under several settings, and under `llc`, side by side, as `gcnsat compare` gives them.
//!
//! A [`Plan`] measures each unit by itself, on any thread, and then joins the measurements.
//!
//! ```
//! use gcnsat::comparison::{Axes, Circumstances, Plan};
//! use gcnsat::{Processor, input};
//!
//! let processors = ["fiji", "gfx900"].map(|name| Processor::named(name).unwrap()).to_vec();
//! let plan = Plan::new(Axes { processors, ..Axes::default() })?;
//! let unit = input::units("sum.dag", "(add (shl a 20) b)".as_bytes())?.next().unwrap()?;
//! let findings = plan.finish(vec![plan.measure(&unit)?], Circumstances::default())?;
//! assert_eq!(findings.comparison.summary(1).wins, 1);
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod rival;

/// A [`Comparison`] as JSON, CSV or a page, and the parts of a table for people.
pub mod formats {
    pub use crate::compare::formats::{csv, html, json, listing, notes, omissions, score_cell, summary_lines};
}

use std::hash::Hash;
use std::io;
use std::time::Duration;

use cpu_time::ThreadTime;
use indexmap::{IndexMap, IndexSet};

use self::rival::Challenge;
use super::input::{Coverage, Denormals, Unit};
use super::rule_set::{Admission, RuleSet};
use super::{CostModel, Effort, Error, Llc, Method, Processor, TextError};
use crate::compare;
pub use crate::compare::{
    Author, Baseline, Comparison, Entry, Gate, Measured, Miscompile, NoCode, Omission, Row, Subject, Summary, Total,
    Variant,
};
use crate::optimise::Options;

/// The values of each setting. Every combination is a variant, and a setting with no values has its default.
///
/// With nothing to vary, the input as it stands is compared with the three extractors.
#[derive(Debug, Clone, Default)]
pub struct Axes {
    /// The default is each DAG's own.
    pub processors: Vec<Processor>,
    /// For DAGs that state no mode.
    pub denormals: Vec<Denormals>,
    /// They must differ in name.
    pub models: Vec<CostModel>,
    /// How long to look for cheaper code.
    pub efforts: Vec<Effort>,
    /// Each with a name.
    pub rule_sets: Vec<(String, RuleSet)>,
    /// The default is the effort's.
    pub iteration_limits: Vec<usize>,
    /// The default is the effort's.
    pub node_limits: Vec<usize>,
    /// The default is the effort's.
    pub extractors: Vec<Method>,
    /// The reference for every other variant, if there is one.
    pub llc: Option<Llc>,
    /// An earlier result that no score may fall behind.
    pub baseline: Option<Baseline>,
    /// Whether code is taken without being run against its input.
    pub skips_check: bool,
}

/// The variants, and an optimiser for each.
pub struct Plan {
    plan: compare::Plan,
    /// A baseline that counted time in another way is held against code that is chosen and scored in that way.
    gated_plan: Option<compare::Plan>,
    llc: Option<Llc>,
    baseline: Option<Baseline>,
}

/// gcnsat's side of one DAG.
pub struct Measurement {
    path: String,
    row: Row,
    gated_row: Option<Row>,
    challenge: Option<Challenge>,
    time: Duration,
}

/// What a comparison is to say of the run around it.
#[derive(Debug, Clone, Default)]
pub struct Circumstances {
    /// The patterns that chose the DAGs.
    pub only: Vec<String>,
    /// The place and cause of each input that gave no DAG.
    pub refused: Vec<String>,
    /// Of the functions that were cut into regions.
    pub coverage: Coverage,
    /// The CPU time of starting up and reading. It counts for each of gcnsat's variants, as it would if that ran alone.
    pub overhead: Duration,
}

/// What [`Plan::finish`] gives.
#[derive(Debug)]
#[non_exhaustive]
pub struct Findings {
    /// The results, which are the same in every run.
    pub comparison: Comparison,
    /// The CPU time of each variant. That of `llc` is its faster selector's.
    pub times: Vec<Duration>,
    /// How the results stand against the baseline, if there is one.
    pub gate: Option<Gate>,
}

/// Each value once, or else the default.
fn distinct<T: Clone + Default, K: Hash + Eq>(values: impl IntoIterator<Item = T>, key: impl Fn(&T) -> K) -> Vec<T> {
    let values: IndexMap<K, T> = values.into_iter().map(|value| (key(&value), value)).collect();
    if values.is_empty() { vec![T::default()] } else { values.into_values().collect() }
}

impl Plan {
    /// Fails if a rule set has a rule that is not admitted and cannot be proved.
    pub fn new(mut axes: Axes) -> Result<Self, Error> {
        if axes.rule_sets.is_empty() {
            axes.rule_sets.push(("built-in".to_owned(), RuleSet::built_in()));
        }
        for (_, rules) in &mut axes.rule_sets {
            rules.admit_all(&Admission::default())?;
        }
        let limits = |limits: Vec<usize>| distinct(limits.into_iter().map(Some), |&limit| limit);
        let extractors = distinct(axes.extractors.into_iter().map(Some), |it| it.map(|method| method as u8));
        let inner = compare::Axes {
            processors: distinct(axes.processors.iter().map(|it| Some(it.0)), |it| it.map(|it| it.name)),
            denormals: distinct(axes.denormals, ToString::to_string),
            models: distinct(axes.models.into_iter().map(|model| model.0), |model| model.name.clone()),
            efforts: distinct(axes.efforts, ToString::to_string),
            rule_sets: axes.rule_sets.into_iter().map(|(name, set)| (name, set.rules)).collect(),
            iteration_limits: limits(axes.iteration_limits),
            node_limits: limits(axes.node_limits),
            extractors: extractors.into_iter().flatten().collect(),
            with_llc: axes.llc.is_some(),
            options: Options { skip_check: axes.skips_check, ..Options::default() },
        };
        let clock = axes.baseline.as_ref().and_then(|baseline| baseline.clock);
        let gated_plan = clock.map(|clock| compare::Plan::new(inner.with_clock(clock)));
        Ok(Self { plan: compare::Plan::new(inner), gated_plan, llc: axes.llc, baseline: axes.baseline })
    }

    /// Whether the baseline is of format 1, so that the gate counts latencies and no wait states.
    pub fn has_old_baseline(&self) -> bool {
        self.gated_plan.is_some()
    }

    /// Reads a unit and optimises it under every variant. A variant that gives no code is no error here.
    pub fn measure(&self, unit: &Unit) -> Result<Measurement, TextError> {
        let dags = self.plan.denormals.iter().map(|&mode| unit.read_inner(mode)).collect::<Result<Vec<_>, _>>()?;
        let clock = ThreadTime::now();
        let challenge = self.llc.as_ref().map(|_| Challenge::new(&self.plan, &unit.inner, &dags));
        let row_under = |plan: &compare::Plan| Row {
            name: dags[0].name.clone(),
            place: unit.place(),
            source: dags[0].source.clone(),
            source_range: dags[0].source_range(),
            llc_input_as_written: challenge.as_ref().map(Challenge::is_as_written),
            entries: plan.measure(&dags),
        };
        let row = row_under(&self.plan);
        let mut gated_row = self.gated_plan.as_ref().map(row_under);
        gated_row.iter_mut().for_each(Row::drop_listings);
        Ok(Measurement { path: unit.path().to_owned(), row, gated_row, challenge, time: clock.elapsed() })
    }

    /// Runs any `llc`, and joins this plan's measurements in the order given. It fails only if `llc` cannot start.
    pub fn finish(&self, measurements: Vec<Measurement>, circumstances: Circumstances) -> io::Result<Findings> {
        let (mut files, mut rows) = (IndexSet::new(), Vec::new());
        let (mut gated_rows, mut challenges) = (Vec::new(), Vec::new());
        for Measurement { path, row, gated_row, challenge, .. } in measurements {
            files.insert(path);
            rows.push(row);
            gated_rows.extend(gated_row);
            challenges.extend(challenge);
        }
        let variants = self.plan.variants.clone();
        let gated_rows = if self.has_old_baseline() { &gated_rows } else { &rows };
        let gate = self.baseline.as_ref().map(|baseline| baseline.check(&variants, gated_rows));

        let Circumstances { only, refused, coverage, overhead } = circumstances;
        let own = |variant: usize| rows.iter().map(|row| row.entries[variant].time).sum::<Duration>();
        let mut times: Vec<_> = (0..variants.len()).map(|variant| overhead + own(variant)).collect();
        if let Some(llc) = &self.llc {
            rival::compete(llc, &self.plan, &challenges, &mut rows, &mut times)?;
        }

        let processors: IndexSet<_> = rows.iter().flat_map(|row| &row.entries).filter_map(|it| it.processor).collect();
        let subject = Subject {
            files: files.into_iter().collect(),
            only,
            processors: processors.into_iter().collect(),
            cost_models: self.plan.models.iter().map(|model| model.name.clone()).collect(),
            gcnsat: env!("CARGO_PKG_VERSION"),
            llc: self.llc.as_ref().map(|llc| llc.version.clone()),
        };
        let coverage = Some(coverage).filter(|coverage| coverage.functions > 0);
        Ok(Findings { comparison: Comparison { subject, variants, rows, refused, coverage }, times, gate })
    }
}

impl Measurement {
    /// The CPU time that it took, without reading the unit.
    pub fn time(&self) -> Duration {
        self.time
    }

    /// Saves memory where the code will not be shown.
    pub fn drop_listings(&mut self) {
        self.row.drop_listings();
    }
}
