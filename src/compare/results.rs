//! What was measured, and the figures that follow from it.

use std::time::Duration;

use indexmap::IndexMap;
use serde::{Serialize, Serializer};

use super::Variant;
use super::llc::Selector;
use crate::cost::rounded;
use crate::emit::Cost;
use crate::optimise::Extraction;
use crate::read::Coverage;

/// The code of one variant for one DAG, and what it costs.
#[derive(Debug, Clone, Serialize)]
pub struct Measured {
    /// Under the variant's cost model. The counts are always the table's.
    pub score: f64,
    /// By the processor's table.
    #[serde(flatten)]
    pub counts: Cost,
    /// Present if an extractor of gcnsat's chose the code.
    #[serde(flatten)]
    pub extraction: Option<Extraction>,
    /// Which of `llc`'s selectors wrote the code.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub selector: Option<Selector>,
    /// Why `llc`'s code could not be checked.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub unchecked: Option<String>,
    /// The instructions.
    pub asm: String,
}

/// Code of `llc`'s that was found wrong.
#[derive(Debug, Clone, Serialize)]
pub struct Miscompile {
    /// The selector that wrote it.
    pub selector: Selector,
    /// A failing input, or a rule that it breaks.
    pub reason: String,
}

/// Why a variant has no code for a DAG. In JSON it is its message.
#[derive(Debug, Clone, PartialEq, Eq, Hash, thiserror::Error)]
#[non_exhaustive]
pub enum NoCode {
    /// gcnsat refused the DAG, with this message.
    #[error("{0}")]
    Refused(String),
    /// `llc` wrote no code, for this cause.
    #[error("`llc` failed: {0}")]
    LlcFailed(String),
    /// Whatever `llc` wrote is wrong. This is a finding, and no failure of the run.
    #[error("`llc` wrote only wrong code")]
    Miscompiled,
    /// `llc`'s code cannot be costed.
    #[error("{selector} uses `{mnemonic}`, which has no fixed cost")]
    Unpriced {
        /// The selector that wrote the code.
        selector: Selector,
        /// The instruction at fault.
        mnemonic: String,
    },
}

impl Serialize for NoCode {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_str(self)
    }
}

/// One variant of one DAG.
#[derive(Debug, Clone)]
pub struct Entry {
    /// The code, or why there is none.
    pub result: Result<Measured, NoCode>,
    /// There is none if the DAG names one that is not known.
    pub processor: Option<&'static str>,
    /// Each selector of `llc` whose code is wrong, and so is not the result.
    pub miscompiles: Vec<Miscompile>,
    /// Of every stage that the result needs, shared or not.
    pub time: Duration,
}

/// One DAG under every variant.
#[derive(Debug, Clone)]
pub struct Row {
    /// Distinct within the batch.
    pub name: String,
    /// Its file, line and column.
    pub place: String,
    /// Its line in the program that was compiled.
    pub source: Option<String>,
    /// All its lines there.
    pub source_range: Option<String>,
    /// Whether `llc`, if it ran, was given the input's own IR.
    pub llc_input_as_written: Option<bool>,
    /// One for each variant.
    pub entries: Vec<Entry>,
}

/// What was compared.
#[derive(Debug, Clone, Serialize)]
pub struct Subject {
    /// Those that gave a DAG.
    pub files: Vec<String>,
    /// The patterns that chose the DAGs.
    pub only: Vec<String>,
    /// Those that any code is for.
    pub processors: Vec<&'static str>,
    /// By their names.
    pub cost_models: Vec<String>,
    /// The version of gcnsat.
    pub gcnsat: &'static str,
    /// The version of `llc`, if it ran.
    pub llc: Option<String>,
}

/// One cause for which a DAG has no code, and so is in no total.
#[derive(Debug, Clone, Serialize)]
pub struct Omission<'c> {
    /// The DAG's name.
    pub name: &'c str,
    /// Its file, line and column.
    pub place: &'c str,
    /// By their labels.
    pub variants: Vec<&'c str>,
    /// Why those have no code.
    pub cause: &'c NoCode,
}

impl Omission<'_> {
    /// Whether `llc` wrote only wrong code, which is a finding and no failure of the run.
    pub fn is_miscompiled(&self) -> bool {
        *self.cause == NoCode::Miscompiled
    }
}

/// Every DAG under every variant.
#[derive(Debug, Clone)]
pub struct Comparison {
    /// What was compared.
    pub subject: Subject,
    /// Other lists and methods know a variant by its place here.
    pub variants: Vec<Variant>,
    /// In input order.
    pub rows: Vec<Row>,
    /// The place and cause of each input that gave no DAG.
    pub refused: Vec<String>,
    /// Of the functions that were cut into regions.
    pub coverage: Option<Coverage>,
}

type Measure = fn(&Measured) -> f64;

/// The measures that are added up over DAGs.
const MEASURES: [(&str, Measure); 9] = [
    ("score", |it| it.score),
    ("cycles", |it| it.counts.cycles as f64),
    ("cycles+copies+nops", |it| it.all_in() as f64),
    ("copies", |it| it.counts.copies as f64),
    ("nops", |it| it.counts.nops as f64),
    ("cycles+copies", |it| (it.counts.cycles + it.counts.copies) as f64),
    ("instructions", |it| it.counts.instructions as f64),
    ("bytes", |it| it.counts.bytes as f64),
    ("vgprs", |it| it.counts.vgprs.into()),
];

/// One measure of one variant, added up over the DAGs.
#[derive(Debug, Clone, Serialize)]
pub struct Total {
    /// Its name, such as `cycles`.
    pub measure: &'static str,
    /// Over the DAGs that have code under every variant.
    pub sum: f64,
    /// Over the reference's sum.
    pub ratio: Option<f64>,
}

/// One variant over the DAGs that have code under every variant.
#[derive(Debug, Clone, Serialize)]
pub struct Summary {
    /// How many those are.
    pub dags: usize,
    /// One for each measure.
    pub totals: Vec<Total>,
    /// Of [`Measured::ratio`].
    pub geomean: Option<f64>,
    /// The same of cycles alone.
    pub cycles_geomean: Option<f64>,
    /// The same of [`Measured::all_in`].
    pub all_in_geomean: Option<f64>,
    /// How many score less than under the reference.
    pub wins: usize,
    /// How many score the same.
    pub ties: usize,
    /// How many score more.
    pub losses: usize,
    /// How many are proved optimal in their e-graphs.
    pub optimal: usize,
}

impl Row {
    /// Saves memory where the code will not be shown.
    pub fn drop_listings(&mut self) {
        self.entries.iter_mut().flat_map(|entry| &mut entry.result).for_each(|it| it.asm = String::new());
    }

    /// Whether it has code under every variant, and so is in the totals.
    pub fn is_counted(&self) -> bool {
        self.entries.iter().all(|entry| entry.result.is_ok())
    }

    /// Its name, and its source lines without the folders.
    pub fn label(&self) -> String {
        let line = self.source_range.as_ref().and_then(|source| source.rsplit(['/', '\\']).next());
        line.map_or_else(|| self.name.clone(), |line| format!("{} ({line})", self.name))
    }
}

impl Measured {
    /// Its score over the reference's, where each counts as at least 1.
    pub fn ratio(&self, reference: &Self) -> f64 {
        ratio(self.score, reference.score)
    }

    /// Its cycles, and one for each copy and each wait state.
    pub fn all_in(&self) -> u64 {
        self.counts.cycles + self.counts.copies + self.counts.nops
    }
}

/// Each figure counts as at least 1, so that empty code has a ratio.
fn ratio(ours: f64, theirs: f64) -> f64 {
    ours.max(1.0) / theirs.max(1.0)
}

impl Comparison {
    /// A variant's code and its reference's, if there are both.
    pub fn pair<'r>(&self, row: &'r Row, variant: usize) -> Option<(&'r Measured, &'r Measured)> {
        let [ours, theirs] = [variant, self.variants[variant].reference].map(|it| row.entries[it].result.as_ref().ok());
        ours.zip(theirs)
    }

    /// Whether ratios are taken against this variant.
    pub fn is_reference(&self, variant: usize) -> bool {
        self.variants[variant].reference == variant
    }

    /// The last variant's score less its reference's.
    pub fn difference(&self, row: &Row) -> Option<f64> {
        self.pair(row, self.variants.len() - 1).map(|(ours, theirs)| rounded(ours.score - theirs.score))
    }

    /// From the greatest saving to the greatest loss, and then the rows with no difference to give.
    pub fn sorted_rows(&self) -> Vec<&Row> {
        let mut rows: Vec<_> = self.rows.iter().collect();
        let key = |row| self.difference(row).unwrap_or(f64::INFINITY);
        rows.sort_by(|a, b| key(a).total_cmp(&key(b)));
        rows
    }

    /// The one set of DAGs that all totals and ratios cover.
    pub fn counted_rows(&self) -> impl Iterator<Item = &Row> {
        self.rows.iter().filter(|row| row.is_counted())
    }

    /// Why each DAG that is in no total has no code.
    pub fn left_out(&self) -> Vec<Omission<'_>> {
        let mut omissions = Vec::new();
        for Row { name, place, entries, .. } in &self.rows {
            let mut labels = IndexMap::<&NoCode, Vec<&str>>::new();
            for (variant, entry) in self.variants.iter().zip(entries) {
                if let Err(cause) = &entry.result {
                    labels.entry(cause).or_default().push(&variant.label);
                }
            }
            omissions.extend(labels.into_iter().map(|(cause, variants)| Omission { name, place, variants, cause }));
        }
        omissions
    }

    /// A variant's totals, and how it does against its reference.
    pub fn summary(&self, variant: usize) -> Summary {
        let pairs: Vec<_> = self.counted_rows().filter_map(|row| self.pair(row, variant)).collect();
        let total = |&(measure, of): &(_, Measure)| {
            let (ours, theirs) = pairs.iter().fold((0.0, 0.0), |sums, (a, b)| (sums.0 + of(a), sums.1 + of(b)));
            Total { measure, sum: rounded(ours), ratio: (theirs > 0.0).then_some(ours / theirs) }
        };
        let geomean = |of: Measure| {
            let logarithms: f64 = pairs.iter().map(|(ours, theirs)| ratio(of(ours), of(theirs)).ln()).sum();
            (!pairs.is_empty()).then(|| (logarithms / pairs.len() as f64).exp())
        };
        let count = |order| pairs.iter().filter(|(ours, theirs)| ours.score.total_cmp(&theirs.score) == order).count();
        Summary {
            dags: pairs.len(),
            totals: MEASURES.iter().map(total).collect(),
            geomean: geomean(|it| it.score),
            cycles_geomean: geomean(|it| it.counts.cycles as f64),
            all_in_geomean: geomean(|it| it.all_in() as f64),
            wins: count(std::cmp::Ordering::Less),
            ties: count(std::cmp::Ordering::Equal),
            losses: count(std::cmp::Ordering::Greater),
            optimal: pairs.iter().filter(|(ours, _)| ours.extraction.is_some_and(|it| it.optimal)).count(),
        }
    }
}
