//! The instructions that could have computed a value, and what the code would then have cost.

use rustc_hash::FxHashMap;

use super::Trace;
use crate::extract::{CoverGraph, Goal};
use crate::ir::Id;
use crate::select::{Action, Key};

/// How many times the goals outside the cover are gone over, and so how long a chain of them can be priced.
const PASSES: usize = 32;

#[derive(Debug)]
pub struct Alternative {
    /// Its mnemonic, or what takes the place of an instruction.
    pub work: String,
    pub cycles: u8,
    /// The terms whose values it reads.
    pub reads: Vec<Id>,
    pub is_chosen: bool,
    /// How much dearer the cover is with this choice, if the code needs the value and the choice makes no cycle.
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
        let mut goals: FxHashMap<Id, Vec<Goal>> = FxHashMap::default();
        for (goal, key) in trace.choice.selection.keys.iter().enumerate().take(graph.goals.len()) {
            if let &Key::Class(class, _) = key {
                goals.entry(trace.history.terms.class(trace.history.term(class))).or_default().push(goal as Goal);
            }
        }
        Self { trace, choices, goals }
    }

    /// The chosen ways come first, and then the cheapest.
    pub fn of(&self, term: Id) -> Vec<Alternative> {
        let Trace { choice, history, prices, .. } = self.trace;
        let (selection, cover) = (choice.selection, &choice.cover);
        let chosen = |goal: Goal| match selection.keys[goal as usize] {
            Key::Dual(_) => self.choices[goal as usize],
            _ => None,
        };
        let value = |&read: &Goal| match selection.keys[read as usize] {
            Key::Class(class, _) | Key::Unflushed(class) => Some(history.term(class)),
            _ => None,
        };
        let mut all = Vec::new();
        for &goal in self.goals.get(&history.terms.class(term)).into_iter().flatten() {
            for (number, candidate) in selection.graph.options(goal) {
                let worker = candidate.reads().first().and_then(|&read| chosen(read)).unwrap_or(number) as usize;
                let row = selection.actions[worker].instruction().map(|inst| inst.row);
                let work = match (row, selection.actions[worker]) {
                    (Some(row), _) => row.mnemonic.clone(),
                    (_, Action::Input(_)) => "an input register".to_owned(),
                    _ => "the registers of".to_owned(),
                };
                let price = cover.choices[goal as usize].and_then(|_| self.price_with(&selection.graph, goal, number));
                all.push(Alternative {
                    work,
                    cycles: row.map_or(0, |row| prices.cycles(row)),
                    reads: selection.graph.candidates[worker].reads().iter().filter_map(value).collect(),
                    is_chosen: cover.choices[goal as usize] == Some(number),
                    extra: price.map(|price| prices.score_of(price) - prices.score_of(cover.cost)),
                });
            }
        }
        let extra = |it: &Alternative| it.extra.unwrap_or(f64::INFINITY);
        all.sort_by(|a, b| b.is_chosen.cmp(&a.is_chosen).then(extra(a).total_cmp(&extra(b))));
        let mut seen = rustc_hash::FxHashSet::default();
        all.retain(|it| seen.insert((it.work.clone(), it.reads.clone())));
        all
    }

    /// The price of the cover with one choice changed.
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
