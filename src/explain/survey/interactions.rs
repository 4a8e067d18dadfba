//! Which rewrites enable each other, which compete, and which are worth more or less together than apart.

use std::collections::{BTreeMap, BTreeSet};

use super::Example;
use super::ablation::Reruns;
use crate::explain::trace::{Enablers, Needs, Trace};
use crate::ir::Id;
use crate::optimise::Error;

/// What the first rewrite of a pair does to the second.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, strum::Display)]
#[strum(serialize_all = "kebab-case")]
pub enum Relation {
    /// It built a node that the second matched.
    EnablesByNode,
    /// It made known what the second's condition asks.
    EnablesByFact,
    /// Both gave one class a term, and the code uses only the first's.
    Beats,
    /// The two save more together than the sum of what each saves without the other.
    Complements,
    /// The two save less together than that: one can stand in for the other.
    Overlaps,
}

/// Two rules, by their numbers, and how they are related.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct RulePair {
    /// What the first does to the second.
    pub relation: Relation,
    /// The rule that acts.
    pub first: usize,
    /// The rule that is acted on.
    pub second: usize,
}

/// The evidence for one pair.
#[derive(Debug, Clone)]
pub struct Interaction {
    /// How many times it happened; or, for pairs that are weighed, the difference in cost.
    pub amount: f64,
    /// How many DAGs show it.
    pub dags: usize,
    /// The smallest DAG that shows it.
    pub example: Example,
}

/// Each pair that was found.
#[derive(Debug, Default)]
pub struct Interactions(pub BTreeMap<RulePair, Interaction>);

/// Which merges count as giving a class a term.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Merges {
    /// Those that told the graph something new.
    News,
    All,
}

/// For each class, the rewrites whose steps the code uses, and the others that gave it a term.
fn rivals(trace: &Trace, merges: Merges) -> BTreeSet<(Id, usize, usize)> {
    let history = &trace.history;
    let mut winners = BTreeMap::<Id, BTreeSet<usize>>::new();
    for step in trace.used.iter().map(|&step| &history.steps[step]) {
        winners.entry(history.terms.class(step.left)).or_default().extend(step.rewrite());
    }
    let mut rivals = BTreeSet::new();
    for attempt in &history.attempts.all {
        for &(class, _) in attempt.merges.iter().filter(|&&(_, is_news)| is_news || merges == Merges::All) {
            let class = history.terms.class(history.term(class));
            let winners = winners.get(&class).filter(|winners| !winners.contains(&attempt.rewrite));
            rivals.extend(winners.into_iter().flatten().map(|&winner| (class, winner, attempt.rewrite)));
        }
    }
    rivals
}

/// The pairs in which a rewrite enabled one of these steps.
fn enablings(trace: &Trace, steps: impl Iterator<Item = usize>) -> Vec<RulePair> {
    let (needs, rewrite) = (Needs::new(&trace.history), |step: usize| trace.history.steps[step].rewrite());
    let mut pairs = Vec::new();
    for (step, second) in steps.filter_map(|step| Some((step, rewrite(step)?))) {
        let Enablers { builders, informers } = needs.enablers(step);
        for (relation, enablers) in [(Relation::EnablesByNode, builders), (Relation::EnablesByFact, informers)] {
            let rewrites: BTreeSet<usize> = enablers.into_iter().filter_map(rewrite).collect();
            pairs.extend(rewrites.into_iter().map(|first| RulePair { relation, first, second }));
        }
    }
    pairs
}

impl Interactions {
    /// What one run shows.
    pub(crate) fn seen(trace: &Trace) -> Self {
        let beats = rivals(trace, Merges::News).into_iter().map(|(_, first, second)| RulePair {
            relation: Relation::Beats,
            first,
            second,
        });
        let (mut all, example) = (BTreeMap::new(), Example::of(trace.dag));
        for pair in enablings(trace, 0..trace.history.steps.len()).into_iter().chain(beats) {
            all.entry(pair).or_insert_with(|| Interaction { amount: 0.0, dags: 1, example: example.clone() }).amount +=
                1.0;
        }
        Self(all)
    }

    /// The interactions of the wanted rewrites. Pairs that meet on the way to the chosen code are weighed, by
    /// running without each and without both.
    pub(crate) fn of(trace: &Trace, is_wanted: impl Fn(usize) -> bool) -> Result<Self, Error> {
        let (Self(mut all), example, mut reruns) = (Self::seen(trace), Example::of(trace.dag), Reruns::new(trace));
        all.retain(|pair, _| is_wanted(pair.first) || is_wanted(pair.second));
        let helpers = enablings(trace, trace.used.iter().copied()).into_iter().map(|pair| (pair.first, pair.second));
        let met = helpers.chain(rivals(trace, Merges::All).into_iter().map(|(_, winner, loser)| (winner, loser)));
        let can_go = |number: usize| trace.history.rules.rewrite(number).can_be_disabled();
        let is_weighed = |&(a, b): &(usize, usize)| a != b && can_go(a) && can_go(b) && (is_wanted(a) || is_wanted(b));
        for (first, second) in met.filter(is_weighed).map(|(a, b)| (a.min(b), a.max(b))).collect::<BTreeSet<_>>() {
            let bonus = reruns.loss(&[first])? + reruns.loss(&[second])? - reruns.loss(&[first, second])?;
            if bonus.abs() >= 0.001 {
                let relation = if bonus > 0.0 { Relation::Complements } else { Relation::Overlaps };
                all.insert(
                    RulePair { relation, first, second },
                    Interaction { amount: bonus.abs(), dags: 1, example: example.clone() },
                );
            }
        }
        Ok(Self(all))
    }

    /// Adds the findings on other DAGs.
    pub fn add(&mut self, other: Self) {
        for (pair, found) in other.0 {
            let known = self.0.entry(pair).or_insert_with(|| Interaction { amount: 0.0, dags: 0, ..found.clone() });
            known.amount += found.amount;
            known.dags += found.dags;
            if found.example.operations < known.example.operations {
                known.example = found.example;
            }
        }
    }
}
