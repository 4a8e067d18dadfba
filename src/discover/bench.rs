//! The batch under the rules so far. It says what a change of rules saves, by running the DAGs that it can touch.

use rayon::prelude::*;
use rustc_hash::FxHashMap;

use super::equation::Equation;
use crate::analysis::Facts;
use crate::cost::thousandths;
use crate::egraph::{Journal, Trie, Value, View};
use crate::ir::{Dag, Domain, FloatMode, Id, Node, Op, Word, fold};
use crate::optimise::{Error, Optimiser, Options};
use crate::rules::Rule;
use crate::target::Processor;

/// What came of optimising one DAG.
pub struct BenchRun {
    pub processor: &'static Processor,
    /// In thousandths.
    pub score: i64,
    mode: FloatMode,
    view: View,
}

pub struct BenchDag {
    pub dag: Dag,
    pub run: BenchRun,
}

/// Which matches of a rule count.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Matches {
    All,
    /// Those whose right side the rules have not derived.
    New,
}

impl BenchRun {
    /// The rules of these numbers are left out.
    pub fn of(optimiser: &Optimiser, dag: &Dag, skipped: &[usize]) -> Result<Self, Error> {
        let saturated = optimiser.saturate_with(dag, (!skipped.is_empty()).then(|| Journal::skipping(skipped)))?;
        let score = thousandths(saturated.select(0).extract(optimiser.method())?.score.value());
        Ok(Self { processor: saturated.processor, score, mode: saturated.graph.mode(), view: saturated.view })
    }

    /// Whether a rule applies anywhere in the e-graph.
    pub fn has(&self, matches: Matches, rule: &Rule) -> bool {
        let (view, mut found) = (&self.view, false);
        let mut trie = Trie::default();
        (0..).zip(&rule.instances).for_each(|(number, instance)| trie.insert(&instance.pattern, rule.left, number));
        let mut lookup = Lookup { view, mode: self.mode, classes: FxHashMap::default() };
        for class in view.ids() {
            for node in view.nodes_of(class, rule.root()) {
                let mut work = u64::MAX;
                trie.search(view, node, true, &mut work, &mut |number, bindings| {
                    let instance = &rule.instances[number as usize];
                    let bound = &bindings[..rule.variables.len()];
                    let facts: Vec<Facts> = bound.iter().map(|&id| view.facts(id)).collect();
                    if !found && rule.holds(instance, &facts, self.mode) {
                        let values: Vec<_> = bound.iter().map(|&id| Ok(Value::of(id, view.facts(id)))).collect();
                        let own = Ok(Value::of(class, view.facts(class)));
                        found = matches == Matches::All
                            || instance.pattern.evaluate(&mut lookup, rule.right, &values) != own;
                    }
                });
            }
        }
        found
    }
}

/// Finds terms in an e-graph without adding any. One that is not there has only a width.
struct Lookup<'l> {
    view: &'l View,
    mode: FloatMode,
    /// Filled when it is first needed.
    classes: FxHashMap<Node, Id>,
}

impl Lookup<'_> {
    fn find(&mut self, node: Node) -> Option<Id> {
        if self.classes.is_empty() {
            let view = self.view;
            self.classes.extend(view.ids().flat_map(|class| view.nodes(class).iter().map(move |&node| (node, class))));
        }
        self.classes.get(&node.sorted()).copied()
    }
}

impl Domain for Lookup<'_> {
    type Value = Result<Value, u8>;

    fn width(&self, value: Self::Value) -> u8 {
        let (Ok(Value::Constant(Word { width, .. }) | Value::Class { width, .. }) | Err(width)) = value;
        width
    }

    fn constant(&mut self, width: u8, bits: u64) -> Self::Value {
        Ok(Value::Constant(Word { bits, width }))
    }

    fn apply(&mut self, op: Op, width: u8, operands: &[Self::Value]) -> Self::Value {
        let word = |operand: &Self::Value| if let Ok(Value::Constant(word)) = *operand { Some(word) } else { None };
        let words: Option<Vec<Word>> = operands.iter().map(word).collect();
        if let Some(bits) = words.and_then(|words| fold(op, width, &words, self.mode)) {
            return self.constant(width, bits);
        }
        let class = |operand: &Self::Value| match operand.ok()? {
            Value::Constant(word) => self.find(Node::constant(word.width, word.bits)),
            Value::Class { id, .. } => Some(id),
        };
        let classes: Option<Vec<Id>> = operands.iter().map(class).collect();
        let id = classes.and_then(|classes| self.find(Node::new(op, width, &classes))).ok_or(width)?;
        Ok(Value::of(id, self.view.facts(id)))
    }
}

pub struct Bench<'b> {
    /// It has none of the discovered rules.
    start: &'b Optimiser,
    pub equations: Vec<Equation>,
    pub subjects: Vec<BenchDag>,
}

/// The batch under other rules.
pub struct RuleTrial {
    equations: Vec<Equation>,
    runs: Vec<(usize, BenchRun)>,
    /// For each DAG whose score changes, its number and how much less that is.
    pub savings: Vec<(usize, i64)>,
}

impl RuleTrial {
    pub fn saved(&self) -> i64 {
        self.savings.iter().map(|(_, saved)| saved).sum()
    }
}

impl<'b> Bench<'b> {
    pub fn new(start: &'b Optimiser, subjects: Vec<BenchDag>) -> Self {
        Self { start, equations: Vec::new(), subjects }
    }

    pub fn score(&self) -> i64 {
        self.subjects.iter().map(|subject| subject.run.score).sum()
    }

    /// With these rules after the starting ones. It does not check its code, since the rules may be still unproved.
    pub fn optimiser<'e>(&self, equations: impl IntoIterator<Item = &'e Equation>) -> Optimiser {
        let mut rules = self.start.rules().clone();
        equations.into_iter().for_each(|equation| _ = equation.add_to(&mut rules));
        Optimiser::new(rules, Options { skip_check: true, ..self.start.options().clone() })
    }

    /// The numbers of the DAGs in which any of the rules applies.
    fn sites(&self, matches: Matches, equations: &[Equation]) -> Vec<usize> {
        let rules: Vec<Rule> = equations.iter().filter_map(Equation::rule).collect();
        let is_site = |&number: &usize| rules.iter().any(|rule| self.subjects[number].run.has(matches, rule));
        (0..self.subjects.len()).into_par_iter().filter(is_site).collect()
    }

    /// `None` if some DAG then gets no code.
    fn trial(&self, equations: Vec<Equation>, sites: Vec<usize>) -> Option<RuleTrial> {
        let optimiser = (!sites.is_empty()).then(|| self.optimiser(&equations));
        let run =
            |number: usize| Some((number, BenchRun::of(optimiser.as_ref()?, &self.subjects[number].dag, &[]).ok()?));
        let runs: Vec<(usize, BenchRun)> = sites.into_par_iter().map(run).collect::<Option<_>>()?;
        let savings = runs.iter().map(|(number, run)| (*number, self.subjects[*number].run.score - run.score));
        Some(RuleTrial { equations, savings: savings.filter(|&(_, saved)| saved != 0).collect(), runs })
    }

    pub fn with(&self, added: &[Equation]) -> Option<RuleTrial> {
        self.trial([&self.equations, added].concat(), self.sites(Matches::New, added))
    }

    pub fn without(&self, index: usize) -> Option<RuleTrial> {
        let mut equations = self.equations.clone();
        let removed = equations.remove(index);
        self.trial(equations, self.sites(Matches::All, &[removed]))
    }

    /// Every DAG afresh, under just these rules.
    pub fn with_only(&self, equations: Vec<Equation>) -> Option<RuleTrial> {
        self.trial(equations, (0..self.subjects.len()).collect())
    }

    pub fn adopt(&mut self, trial: RuleTrial) {
        self.equations = trial.equations;
        trial.runs.into_iter().for_each(|(number, run)| self.subjects[number].run = run);
    }
}
