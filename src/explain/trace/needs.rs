//! What a step needed of earlier ones.

use std::collections::{BTreeMap, BTreeSet};

use rustc_hash::FxHashMap;

use super::{Cause, History, Step};
use crate::analysis::Facts;
use crate::ir::Id;

/// How many terms below a rule's variables are searched for the step that gave a fact.
const FACT_REACH: usize = 48;

/// The earlier steps that one step rests on.
#[derive(Debug, Default)]
pub struct Enablers {
    /// They built the terms that it matched, or made them equal to the operands of those above.
    pub builders: BTreeSet<usize>,
    /// They made known what its condition asks.
    pub informers: BTreeSet<usize>,
}

pub struct Needs<'h> {
    history: &'h History<'h>,
    /// By class, the steps that made something known of it.
    lessons: FxHashMap<Id, Vec<(usize, Facts)>>,
}

impl<'h> Needs<'h> {
    pub fn new(history: &'h History<'h>) -> Self {
        let mut lessons: FxHashMap<Id, Vec<_>> = FxHashMap::default();
        for (index, step) in history.steps.iter().enumerate().filter(|(_, step)| step.iteration > 0) {
            lessons.entry(history.terms.class(step.left)).or_default().extend(step.learnt.map(|facts| (index, facts)));
        }
        Self { history, lessons }
    }

    pub fn enablers(&self, index: usize) -> Enablers {
        let (History { terms, makers, steps, .. }, step) = (self.history, &self.history.steps[index]);
        let mut builders = terms.proof(step.matched.first().map(|&root| [root, step.left]));
        builders.extend(step.matched.iter().filter_map(|&term| makers[usize::from(term)]));
        builders.retain(|&builder| builder < index);
        let is_earlier =
            |other: usize| other < index && (step.site.is_none() || steps[other].iteration < step.iteration);
        Enablers { builders, informers: self.informers(step, is_earlier) }
    }

    /// The steps that make each pair equal, and all that those rest on.
    pub fn proof(&self, pairs: impl IntoIterator<Item = [Id; 2]>) -> BTreeSet<usize> {
        let mut steps = self.history.terms.proof(pairs);
        let mut pending = Vec::from_iter(steps.iter().copied());
        while let Some(step) = pending.pop() {
            let Enablers { builders, informers } = self.enablers(step);
            pending.extend(builders.into_iter().chain(informers).filter(|&enabler| steps.insert(enabler)));
        }
        steps
    }

    /// One step whose facts are enough, if there is one; else all that told something of the terms nearby.
    fn informers(&self, step: &Step, is_earlier: impl Fn(usize) -> bool) -> BTreeSet<usize> {
        let History { terms, own_facts, rules, mode, .. } = self.history;
        let subjects = if step.cause == Cause::KnownBits { &[step.left][..] } else { &step.variables };
        let is_enough = |facts_of: &dyn Fn(Id) -> Facts| {
            let facts: Vec<Facts> = subjects.iter().map(|&term| facts_of(term)).collect();
            match (step.rewrite(), step.site) {
                (Some(rule), Some(site)) => rules[rule].holds(&rules[rule].instances[site.instance], &facts, *mode),
                _ => facts.iter().all(Facts::is_constant),
            }
        };
        let own = |term: Id| own_facts[usize::from(term)];
        if step.iteration == 0 || is_enough(&own) {
            return BTreeSet::new();
        }
        let (mut nearby, mut next) = (subjects.to_vec(), 0);
        while next < nearby.len().min(FACT_REACH) {
            nearby.extend_from_slice(terms[nearby[next]].operands());
            next += 1;
        }
        let nearby = BTreeSet::from_iter(nearby);
        let lessons = nearby.iter().filter_map(|&term| self.lessons.get(&terms.class(term))).flatten();
        let lessons: BTreeMap<usize, Facts> = lessons.copied().filter(|&(teacher, _)| is_earlier(teacher)).collect();
        let suffices = |&(&teacher, &learnt): &(&usize, &Facts)| {
            let (taught, mut known) = (terms.class(self.history.steps[teacher].left), FxHashMap::default());
            for &term in &nearby {
                let below =
                    self.history.transfer(&terms[term], |operand| *known.get(&operand).unwrap_or(&own(operand)));
                let facts = own(term).and(below);
                known.insert(term, if terms.class(term) == taught { facts.and(learnt) } else { facts });
            }
            is_enough(&|term| known[&term])
        };
        lessons
            .iter()
            .find(suffices)
            .map_or_else(|| lessons.keys().copied().collect(), |(&teacher, _)| [teacher].into())
    }
}
