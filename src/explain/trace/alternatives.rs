//! The instructions that could have computed a value, and what the code would then have cost.

use std::collections::BTreeSet;

use rustc_hash::{FxHashMap, FxHashSet};

use super::Trace;
use crate::extract::{CoverGraph, Goal};
use crate::ir::{Id, Node};
use crate::select::Action;

/// How many times the goals outside the cover are gone over, and so how long a chain of them can be priced.
const PASSES: usize = 32;

#[derive(Debug)]
pub struct Alternative {
    /// The value in one bank.
    pub goal: Goal,
    /// Its instruction, or what takes the place of one.
    pub action: Action,
    /// The value is the carry of the instruction.
    pub is_second_result: bool,
    /// Its own price, in the units of a score.
    pub cost: f64,
    pub is_chosen: bool,
    /// How much dearer the cover is with this choice, if the code needs the value.
    pub extra: Option<f64>,
}

pub struct Alternatives<'a> {
    trace: &'a Trace<'a>,
    /// The cover's choices, and for other goals the cheapest way to add them to it.
    choices: Vec<Option<u32>>,
    goals: FxHashMap<Id, Vec<Goal>>,
}

impl<'a> Alternatives<'a> {
    pub fn new(trace: &'a Trace<'a>) -> Self {
        let (graph, mut choices) = (&trace.choice.selection.graph, trace.choice.cover.choices.clone());
        let mut prices: Vec<Option<u64>> = choices.iter().map(|choice| choice.map(|_| 0)).collect();
        for goal in (0..PASSES).flat_map(|_| (0..graph.goals.len()).rev()) {
            for (number, candidate) in graph.options(goal as Goal) {
                let add = |sum: u64, &read: &Goal| Some(sum.saturating_add(prices[read as usize]?));
                let price = candidate.reads().iter().try_fold(candidate.cost.into(), add);
                if price.is_some_and(|price| prices[goal].is_none_or(|known| price < known)) {
                    (prices[goal], choices[goal]) = (price, Some(number));
                }
            }
        }
        let terms = &trace.history.terms;
        let mut goals: FxHashMap<Id, Vec<Goal>> = FxHashMap::default();
        for (goal, key) in trace.choice.selection.keys.iter().enumerate().take(graph.goals.len()) {
            let term = match *key {
                key if let Some((bits, width)) = key.constant() => terms.lookup(Node::constant(width, bits)),
                key => key.class().map(|class| trace.history.term(class)),
            };
            if let Some(term) = term {
                goals.entry(terms.class(term)).or_default().push(goal as Goal);
            }
        }
        Self { trace, choices, goals }
    }

    /// If the code needs the value, the ways that could take the place of the chosen ones, which come first.
    /// Otherwise, the ways to compute it from other values. The cheaper come before the dearer.
    pub fn of(&self, term: Id) -> Vec<Alternative> {
        let goals = self.goals.get(&self.trace.history.terms.class(term)).map_or(&[][..], Vec::as_slice);
        let is_needed = |goal: &Goal| self.trace.choice.cover.choices[*goal as usize].is_some();
        let is_any_needed = goals.iter().any(is_needed);
        let mut all = Vec::new();
        for &goal in goals.iter().filter(|goal| is_needed(goal) || !is_any_needed) {
            for (number, candidate) in self.trace.choice.selection.graph.options(goal) {
                let is_of_others = candidate
                    .reads()
                    .iter()
                    .all(|read| !goals.contains(read) && self.choices[*read as usize].is_some());
                let alternative = self.alternative(goal, number);
                all.extend(alternative.filter(|it| if is_any_needed { it.extra.is_some() } else { is_of_others }));
            }
        }
        let order = |it: &Alternative| it.extra.unwrap_or(it.cost);
        all.sort_by(|a, b| b.is_chosen.cmp(&a.is_chosen).then(order(a).total_cmp(&order(b))));
        let mut seen = FxHashSet::default();
        all.retain(|it| self.outline(it).is_none_or(|outline| seen.insert(outline)) || it.is_chosen);
        all
    }

    /// The row of an instruction and the classes that it reads. Those with one outline differ only in the order of
    /// their operands or in where those are kept, so the cheapest stands for all.
    fn outline(&self, alternative: &Alternative) -> Option<(usize, BTreeSet<Id>)> {
        let (inst, keys) = (alternative.action.instruction()?, &self.trace.choice.selection.keys);
        Some((inst.row.number, inst.reads().filter_map(|read| keys[read as usize].class()).collect()))
    }

    /// `None` for a result of an instruction whose operands cannot be had.
    fn alternative(&self, goal: Goal, number: u32) -> Option<Alternative> {
        let Trace { choice, prices, .. } = self.trace;
        let (selection, cover) = (choice.selection, &choice.cover);
        let own_action = &selection.actions[number as usize];
        let worker =
            selection.both_results(own_action).map_or(Some(number), |both| self.choices[both as usize])? as usize;
        let price = cover.choices[goal as usize].and_then(|_| self.price_with(&selection.graph, goal, number));
        Some(Alternative {
            goal,
            action: selection.actions[worker],
            is_second_result: matches!(own_action, Action::FlagOf(_) | Action::ExecuteForFlag(_)),
            cost: prices.score_of(selection.graph.candidates[worker].cost.into()),
            is_chosen: cover.choices[goal as usize] == Some(number),
            extra: price.map(|price| prices.score_of(price) - prices.score_of(cover.cost)),
        })
    }

    /// The price of the cover with one choice changed, unless that makes a cycle.
    fn price_with(&self, graph: &CoverGraph, changed: Goal, number: u32) -> Option<u64> {
        // For each goal that has been reached, whether all that it reads has been paid for.
        let (mut is_done, mut price) = (vec![None; self.choices.len()], 0);
        let mut pending: Vec<(Goal, bool)> = graph.roots.iter().map(|&root| (root, false)).collect();
        while let Some((goal, is_leaving)) = pending.pop() {
            match (is_done[goal as usize], is_leaving) {
                (_, true) => is_done[goal as usize] = Some(true),
                (Some(true), _) => {}
                (Some(false), _) => return None,
                (None, _) => {
                    let candidate =
                        &graph.candidates[if goal == changed { number } else { self.choices[goal as usize]? } as usize];
                    is_done[goal as usize] = Some(false);
                    price += u64::from(candidate.cost);
                    pending.push((goal, true));
                    pending.extend(candidate.reads().iter().map(|&read| (read, false)));
                }
            }
        }
        Some(price)
    }
}
