//! What is lost without each rewrite, and without each group.

use std::collections::{BTreeMap, BTreeSet};

use rustc_hash::FxHashMap;

use super::Example;
use crate::cost::rounded;
use crate::egraph::Journal;
use crate::explain::trace::Trace;
use crate::optimise::Error;

/// Runs a DAG again without some rewrites.
pub(super) struct Reruns<'r> {
    trace: &'r Trace<'r>,
    known: FxHashMap<Vec<usize>, f64>,
}

impl<'r> Reruns<'r> {
    pub fn new(trace: &'r Trace<'r>) -> Self {
        Self { trace, known: FxHashMap::default() }
    }

    /// How much dearer the code gets, in whole thousandths.
    pub fn loss(&mut self, skipped: &[usize]) -> Result<f64, Error> {
        if let Some(&loss) = self.known.get(skipped) {
            return Ok(loss);
        }
        let Trace { optimiser, dag, optimised, .. } = self.trace;
        let without =
            optimiser.saturate_with(dag, Some(Journal::skipping(skipped)))?.select(0).extract(optimiser.method())?;
        let loss = rounded(without.score.value() - optimised.score.value());
        self.known.insert(skipped.to_vec(), loss);
        Ok(loss)
    }
}

/// What is switched off.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord)]
pub enum Ablated {
    /// All rules of the group with this name.
    Group(String),
    /// The rule or procedure with this number.
    Rewrite(usize),
}

/// How much dearer the code gets without a rule or a group.
#[derive(Debug, Clone, Default)]
pub struct Loss {
    /// Under the cost model, over all DAGs. Below zero, the code is better without the subject.
    pub total: f64,
    /// How many DAGs it changed the e-graph of.
    pub reruns: usize,
    /// How many get worse code without it.
    pub worse: usize,
    /// How many get better code without it.
    pub better: usize,
    /// The greatest change, either way, and the smallest DAG that shows it.
    pub greatest: Option<(f64, Example)>,
}

/// The loss for each rule and group that fired.
#[derive(Debug, Default)]
pub struct Ablation(pub BTreeMap<Ablated, Loss>);

impl Ablation {
    /// Tries each wanted rewrite and its group, if it left a mark on the graph: otherwise the run would be the same.
    pub(crate) fn of(trace: &Trace, is_wanted: impl Fn(usize) -> bool) -> Result<Self, Error> {
        let rules = trace.history.rules;
        let group = |number: usize| rules.rewrite(number).names()[1];
        let marks = trace.history.attempts.all.iter().filter(|attempt| attempt.left_a_mark()).map(|it| it.rewrite);
        let fired: BTreeSet<usize> =
            marks.filter(|&number| is_wanted(number) && rules.rewrite(number).can_be_disabled()).collect();
        let groups: BTreeSet<&str> = fired.iter().map(|&number| group(number)).collect();
        let members = |name: &str| (0..rules.rewrites().count()).filter(|&number| group(number) == name).collect();
        let singles = fired.into_iter().map(|number| (Ablated::Rewrite(number), vec![number]));

        let (mut reruns, mut losses, example) = (Reruns::new(trace), BTreeMap::new(), Example::of(trace.dag));
        for (subject, skipped) in
            singles.chain(groups.into_iter().map(|name| (Ablated::Group(name.into()), members(name))))
        {
            let total = reruns.loss(&skipped)?;
            let (worse, better) = (usize::from(total > 0.0), usize::from(total < 0.0));
            let greatest = (total != 0.0).then(|| (total, example.clone()));
            losses.insert(subject, Loss { total, reruns: 1, worse, better, greatest });
        }
        Ok(Self(losses))
    }

    /// Adds the findings on other DAGs.
    pub fn add(&mut self, other: Self) {
        for (subject, Loss { total, reruns, worse, better, greatest }) in other.0 {
            let loss = self.0.entry(subject).or_default();
            loss.total += total;
            loss.reruns += reruns;
            loss.worse += worse;
            loss.better += better;
            let merit = |it: &Option<(f64, Example)>| {
                it.as_ref().map(|(change, dag)| (change.abs(), std::cmp::Reverse(dag.operations)))
            };
            if merit(&greatest) > merit(&loss.greatest) {
                loss.greatest = greatest;
            }
        }
    }
}
