//! An earlier comparison, saved as JSON, that a later one must not fall behind.

use rustc_hash::FxHashMap;
use serde::Deserialize;

use super::formats::JSON_FORMAT;
use super::{Author, Row, Variant};
use crate::cost::Clock;
use crate::syntax::quoted;

#[derive(Deserialize)]
struct Saved {
    format: u32,
    dags: Vec<SavedDag>,
}

#[derive(Deserialize)]
struct SavedDag {
    name: String,
    results: Vec<SavedResult>,
}

#[derive(Deserialize)]
struct SavedResult {
    variant: String,
    score: Option<f64>,
}

/// The scores of an earlier comparison, which a later one must not fall behind.
#[derive(Debug, Clone)]
pub struct Baseline {
    /// By the name of a DAG and the id of a variant.
    scores: FxHashMap<String, FxHashMap<String, f64>>,
    /// The clock that every score was counted by, if the format had only one.
    pub(crate) clock: Option<Clock>,
}

/// How a comparison stands against a baseline.
#[derive(Debug, Default)]
pub struct Gate {
    /// How many results the baseline has a score for.
    pub compared: usize,
    /// How many of those are now lower.
    pub improved: usize,
    /// How many it has none for.
    pub new: usize,
    /// A sentence for each that is now higher, or refused.
    pub regressions: Vec<String>,
    /// The ids of the variants that the baseline knows nothing of, so that it cannot hold them to anything.
    pub ungated: Vec<String>,
}

impl Gate {
    /// Whether something was compared, nothing is worse, and every variant was held to account.
    pub fn passes(&self) -> bool {
        self.compared > 0 && self.regressions.is_empty() && self.ungated.is_empty()
    }
}

impl Baseline {
    /// Reads the JSON of a comparison.
    pub fn read(text: &str) -> Result<Self, String> {
        let saved: Saved =
            serde_json::from_str(text).map_err(|cause| format!("this is not the JSON of `gcnsat compare`: {cause}"))?;
        let clock = match saved.format {
            1 => Some(Clock::Latency),
            JSON_FORMAT => None,
            _ => return Err(format!("this release reads only formats up to {JSON_FORMAT}")),
        };
        let scores = |results: Vec<SavedResult>| results.into_iter().filter_map(|it| Some((it.variant, it.score?)));
        let scores = saved.dags.into_iter().map(|dag| (dag.name, scores(dag.results).collect())).collect();
        Ok(Self { scores, clock })
    }

    /// A result regresses if its score is higher, or if it is now refused. `llc` is not held to this.
    pub(crate) fn check(&self, variants: &[Variant], rows: &[Row]) -> Gate {
        let is_known = |id: &String| self.scores.values().any(|scores| scores.contains_key(id));
        let extracted = variants.iter().filter(|variant| matches!(variant.source, Author::Extracted(_)));
        let ungated = extracted.map(|variant| variant.id.clone()).filter(|id| !is_known(id)).collect();
        let mut gate = Gate { ungated, ..Gate::default() };
        for row in rows {
            let entries = variants.iter().zip(&row.entries);
            for (variant, entry) in entries.filter(|(variant, _)| variant.source != Author::Llc) {
                let Some(&earlier) = self.scores.get(&row.name).and_then(|scores| scores.get(&variant.id)) else {
                    gate.new += 1;
                    continue;
                };
                gate.compared += 1;
                let now = match &entry.result {
                    Ok(measured) if measured.score <= earlier => {
                        gate.improved += usize::from(measured.score < earlier);
                        continue;
                    }
                    Ok(measured) => format!("costs {}", measured.score),
                    Err(_) => "is refused".to_owned(),
                };
                let name = quoted(&row.name);
                gate.regressions.push(format!("{name} under {} cost {earlier} and now {now}", variant.label));
            }
        }
        gate
    }
}
