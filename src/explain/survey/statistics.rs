//! How often each rewrite matches, fires and is used.

use std::collections::BTreeMap;
use std::time::Duration;

use crate::explain::trace::Trace;

/// What one rule did.
#[derive(Debug, Clone, Copy, Default)]
pub struct Counts {
    /// Times that a rule's left side matched, or that a procedure proposed a term.
    pub matches: usize,
    /// Times that it told the graph something new.
    pub firings: usize,
    /// E-nodes that it added.
    pub nodes: usize,
    /// Steps that chosen code rests on.
    pub uses: usize,
    /// DAGs whose code rests on it.
    pub dags: usize,
    /// Spent on its conditions and its right side. All rules share the matching.
    pub time: Duration,
}

/// By the rewrite's number.
#[derive(Debug, Default)]
pub struct Statistics(pub BTreeMap<usize, Counts>);

impl Statistics {
    pub(crate) fn of(trace: &Trace) -> Self {
        let mut all = BTreeMap::<usize, Counts>::new();
        for attempt in &trace.history.attempts.all {
            let counts = all.entry(attempt.rewrite).or_default();
            counts.matches += if attempt.site.is_some() { 1 } else { attempt.merges.len() };
            counts.firings += attempt.firings();
            counts.nodes += attempt.nodes;
            counts.time += attempt.time;
        }
        for rewrite in trace.uses() {
            let counts = all.entry(rewrite).or_default();
            (counts.uses, counts.dags) = (counts.uses + 1, 1);
        }
        Self(all)
    }

    /// Adds the findings on other DAGs.
    pub fn add(&mut self, other: Self) {
        for (rewrite, Counts { matches, firings, nodes, uses, dags, time }) in other.0 {
            let counts = self.0.entry(rewrite).or_default();
            counts.matches += matches;
            counts.firings += firings;
            counts.nodes += nodes;
            counts.uses += uses;
            counts.dags += dags;
            counts.time += time;
        }
    }
}
