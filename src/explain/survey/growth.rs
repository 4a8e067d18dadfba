//! How many e-nodes each rewrite adds in each iteration.

use std::collections::BTreeMap;

use crate::explain::trace::Trace;

/// What one iteration added, over all DAGs that came so far.
#[derive(Debug, Clone, Default)]
pub struct Round {
    /// How many DAGs came so far.
    pub dags: usize,
    /// Those of the input and folded constants are among them, and belong to no rewrite.
    pub nodes: usize,
    /// By the rewrite's number.
    pub added: BTreeMap<usize, usize>,
}

/// By iteration, where 0 is the import.
#[derive(Debug, Default)]
pub struct Growth(pub Vec<Round>);

impl Growth {
    pub(crate) fn of(trace: &Trace) -> Self {
        let attempts = &trace.history.attempts;
        let sizes = attempts.snapshots.iter().map(|snapshot| snapshot.len()).chain([trace.saturated.graph.size()]);
        let mut before = 0;
        let round =
            |size: usize| Round { dags: 1, nodes: size - std::mem::replace(&mut before, size), added: BTreeMap::new() };
        let mut rounds: Vec<Round> = sizes.map(round).collect();
        for attempt in attempts.all.iter().filter(|attempt| attempt.nodes > 0) {
            *rounds[attempt.iteration].added.entry(attempt.rewrite).or_default() += attempt.nodes;
        }
        Self(rounds)
    }

    /// Adds the findings on other DAGs.
    pub fn add(&mut self, other: Self) {
        self.0.resize(self.0.len().max(other.0.len()), Round::default());
        for (round, Round { dags, nodes, added }) in self.0.iter_mut().zip(other.0) {
            round.dags += dags;
            round.nodes += nodes;
            added.into_iter().for_each(|(rewrite, count)| *round.added.entry(rewrite).or_default() += count);
        }
    }

    /// The e-nodes of all graphs after each iteration. A graph that has stopped keeps its size.
    pub fn sizes(&self) -> Vec<usize> {
        (1..=self.0.len()).map(|count| self.0[..count].iter().map(|round| round.nodes).sum()).collect()
    }
}
