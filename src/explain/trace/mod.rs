//! One recorded run of the optimiser, as steps between terms, and the steps that its code rests on.

mod alternatives;
mod attempts;
mod covered;
mod history;
mod needs;
mod terms;

pub use alternatives::{Alternative, Alternatives};
pub use attempts::{Attempts, RewriteAttempt};
pub use history::{Cause, History, Step};
pub use needs::{Enablers, Needs};
pub use terms::Terms;

use std::borrow::Cow;
use std::collections::BTreeSet;

use rustc_hash::FxHashMap;

use crate::cost::Prices;
use crate::egraph::Journal;
use crate::extract::{Cover, Goal};
use crate::ir::{Dag, Id};
use crate::optimise::{Choice, Error, Optimised, Optimiser, Saturated, Stretch};
use crate::rules::Rules;
use crate::select::Key;
use crate::target::Bank;

pub struct Trace<'t> {
    pub dag: &'t Dag,
    pub optimiser: &'t Optimiser,
    pub saturated: &'t Saturated<'t>,
    pub optimised: Optimised,
    pub history: History<'t>,
    /// Each result and each access to memory as it was imported, and as the code computes it.
    pub results: Vec<[Id; 2]>,
    /// Each instruction, and the term that it completes.
    pub lines: Vec<(String, Option<Id>)>,
    /// The steps from the input to the code.
    pub used: BTreeSet<usize>,
    /// The other steps that lowered the input on its way in.
    pub lowered: BTreeSet<usize>,
    pub choice: Choice<'t>,
    /// For each goal of the cover, the term that the code computes.
    pub computed: Vec<Option<Id>>,
    prices: &'t Prices,
}

impl Trace<'_> {
    /// Optimises a DAG just as [`Optimiser::optimise`] does, and lets `read` look at what happened.
    pub fn record<T>(optimiser: &Optimiser, dag: &Dag, read: impl FnOnce(&mut Trace) -> T) -> Result<T, Error> {
        let saturated = optimiser.saturate_with(dag, Some(Journal::recording()))?;
        let selected = saturated.select(0);
        let (optimised, choice) = selected.extract_with_choice(optimiser.method())?;
        let mut history = History::new(&saturated.graph, optimiser.rules());
        let computed = covered::terms_of_goals(&mut history, &choice);

        let mut lines: Vec<_> = optimised.code.instructions.iter().map(|placed| (placed.to_string(), None)).collect();
        let mut written = 0;
        for (step, &count) in optimised.program.steps.iter().zip(&optimised.code.step_ends) {
            if std::mem::replace(&mut written, count) < count {
                lines[count - 1].1 = computed.get(step.goal as usize).copied().flatten();
            }
        }

        let imported = if choice.is_plain { &saturated.imported.plain() } else { &saturated.imported };
        let mut goals = choice.selection.graph.roots[..imported.roots.len()].to_vec();
        let numbers: FxHashMap<Key, Goal> = choice.selection.keys.iter().copied().zip(0..).collect();
        let class = |id: Id| match history.attempts.snapshots.first() {
            Some(imported) if choice.is_plain => imported[usize::from(id)].0,
            _ => saturated.graph.find(id),
        };
        goals.extend(imported.accesses.iter().map(|access| numbers[&Key::Class(class(access.class), Bank::Vgpr)]));
        let result = |(root, goal): (Id, Goal)| Some([root, computed[goal as usize]?]);
        let results: Vec<_> = history.roots(imported).zip(goals).filter_map(result).collect();
        let mut used = Needs::new(&history).proof(results.iter().copied());
        used.extend((0..history.steps.len()).filter(|&step| history.steps[step].is_licensed() && !choice.is_plain));
        let input = history.terms.cone(results.iter().map(|[imported, _]| *imported));
        let makers = input.into_iter().filter_map(|term| history.makers[usize::from(term)]);
        let lowered = makers.filter(|&step| !used.contains(&step) && !history.steps[step].is_licensed()).collect();

        let (saturated, prices) = (&saturated, selected.prices);
        Ok(read(&mut Trace {
            dag,
            optimiser,
            saturated,
            optimised,
            history,
            results,
            lines,
            used,
            lowered,
            choice,
            computed,
            prices,
        }))
    }

    /// The rewrite of each step that the code rests on.
    pub fn uses(&self) -> impl Iterator<Item = usize> {
        self.used.union(&self.lowered).filter_map(|&step| self.history.steps[step].rewrite())
    }

    /// The terms that the code computes, with those that its modifiers stand for.
    pub fn chosen_terms(&self) -> BTreeSet<Id> {
        self.history.terms.cone(self.results.iter().map(|[_, computed]| *computed))
    }
}

/// For each list of nodes of a lifted DAG, with the goals that compute them anew: the rules that make those equal.
/// The stretch's graph must have kept a journal.
pub fn rules_behind<'g>(
    stretch: &Stretch,
    cover: &Cover,
    rules: &Rules,
    lists: impl Iterator<Item = &'g [(Id, Goal)]>,
) -> Vec<Vec<String>> {
    let mut history = History::new(&stretch.graph, rules);
    let choice = Choice { selection: &stretch.selection, cover: Cow::Borrowed(cover), is_plain: false };
    let computed = covered::terms_of_goals(&mut history, &choice);
    let needs = Needs::new(&history);
    let names: Vec<&str> = rules.names().map(|[name, _]| name).collect();
    let behind = |list: &[(Id, Goal)]| {
        let pairs =
            list.iter().filter_map(|&(node, goal)| Some([history.term(stretch.node(node)?), computed[goal as usize]?]));
        let rewrites = needs.proof(pairs).into_iter().filter_map(|step| history.steps[step].rewrite());
        rewrites.map(|number| names[number].to_owned()).collect()
    };
    lists.map(behind).collect()
}
