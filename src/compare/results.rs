//! What was measured, and the figures that follow from it.

use std::time::Duration;

use serde::Serialize;

use super::Variant;
use super::llc::Selector;
use crate::emit::Cost;
use crate::optimise::Extraction;
use crate::read::Coverage;

#[derive(Debug, Clone, Serialize)]
pub struct Measured {
    /// Under the variant's cost model. The counts are always the table's.
    pub score: f64,
    #[serde(flatten)]
    pub counts: Cost,
    #[serde(flatten)]
    pub extraction: Option<Extraction>,
    /// Which of `llc`'s selectors wrote the code.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub selector: Option<Selector>,
    pub asm: String,
}

/// One variant of one DAG.
#[derive(Debug, Clone)]
pub struct Entry {
    pub result: Result<Measured, String>,
    /// Of every stage that the result needs, shared or not.
    pub time: Duration,
}

#[derive(Debug, Clone)]
pub struct Row {
    pub name: String,
    /// Its file, line and column.
    pub place: String,
    /// Its line in the program that was compiled.
    pub source: Option<String>,
    /// One for each variant.
    pub entries: Vec<Entry>,
}

#[derive(Debug, Clone)]
pub struct Comparison {
    pub variants: Vec<Variant>,
    /// In input order.
    pub rows: Vec<Row>,
    /// Of the functions that were cut into regions.
    pub coverage: Option<Coverage>,
}

type Measure = fn(&Measured) -> f64;

/// The measures that are added up over DAGs.
const MEASURES: [(&str, Measure); 7] = [
    ("score", |it| it.score),
    ("cycles", |it| it.counts.cycles as f64),
    ("copies", |it| it.counts.copies as f64),
    ("cycles+copies", |it| (it.counts.cycles + it.counts.copies) as f64),
    ("instructions", |it| it.counts.instructions as f64),
    ("bytes", |it| it.counts.bytes as f64),
    ("vgprs", |it| it.counts.vgprs.into()),
];

#[derive(Debug, Clone, Serialize)]
pub struct Total {
    pub measure: &'static str,
    pub sum: f64,
    /// Over the reference's sum.
    pub ratio: Option<f64>,
}

/// One variant over all DAGs. What involves the reference is over the DAGs for which both have code.
#[derive(Debug, Clone, Serialize)]
pub struct Summary {
    /// How many have code.
    pub dags: usize,
    pub totals: Vec<Total>,
    /// Of [`Measured::ratio`].
    pub geomean: Option<f64>,
    pub wins: usize,
    pub ties: usize,
    pub losses: usize,
    /// How many are proved optimal in their e-graphs.
    pub optimal: usize,
}

impl Row {
    /// Its name, and its source line without the folders.
    pub fn label(&self) -> String {
        let line = self.source.as_ref().and_then(|source| source.rsplit(['/', '\\']).next());
        line.map_or_else(|| self.name.clone(), |line| format!("{} ({line})", self.name))
    }
}

impl Measured {
    /// Each score counts as at least 1, so that empty code has a ratio.
    pub fn ratio(&self, reference: &Self) -> f64 {
        self.score.max(1.0) / reference.score.max(1.0)
    }
}

/// Scores are whole thousandths, so this removes only the noise of adding floats.
fn rounded(value: f64) -> f64 {
    (value * 1000.0).round() / 1000.0 + 0.0
}

impl Comparison {
    /// A variant's code and its reference's, if there are both.
    pub fn pair<'r>(&self, row: &'r Row, variant: usize) -> Option<(&'r Measured, &'r Measured)> {
        let [ours, theirs] = [variant, self.variants[variant].reference].map(|it| row.entries[it].result.as_ref().ok());
        ours.zip(theirs)
    }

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

    pub fn summary(&self, variant: usize) -> Summary {
        let own: Vec<_> = self.rows.iter().filter_map(|row| row.entries[variant].result.as_ref().ok()).collect();
        let pairs: Vec<_> = self.rows.iter().filter_map(|row| self.pair(row, variant)).collect();
        let total = |&(measure, of): &(_, Measure)| {
            let (ours, theirs) = pairs.iter().fold((0.0, 0.0), |sums, (a, b)| (sums.0 + of(a), sums.1 + of(b)));
            let sum = rounded(own.iter().map(|it| of(it)).sum());
            Total { measure, sum, ratio: (theirs > 0.0).then_some(ours / theirs) }
        };
        let count = |order| pairs.iter().filter(|(ours, theirs)| ours.score.total_cmp(&theirs.score) == order).count();
        let logarithms: f64 = pairs.iter().map(|(ours, theirs)| ours.ratio(theirs).ln()).sum();
        Summary {
            dags: own.len(),
            totals: MEASURES.iter().map(total).collect(),
            geomean: (!pairs.is_empty()).then(|| (logarithms / pairs.len() as f64).exp()),
            wins: count(std::cmp::Ordering::Less),
            ties: count(std::cmp::Ordering::Equal),
            losses: count(std::cmp::Ordering::Greater),
            optimal: own.iter().filter(|it| it.extraction.is_some_and(|extraction| extraction.optimal)).count(),
        }
    }
}
