//! Applies every rule to the e-graph until nothing changes or a limit is reached.

mod added;
mod procedures;
mod refusals;

use std::sync::OnceLock;

use crate::analysis::Facts;
use crate::egraph::{Bindings, Graph, Site, Trie, Value, View};
use crate::ir::{Id, Op};
use crate::pattern::MAX_VARIABLES;
use crate::rules::{Procedure, Rules};
use refusals::Refusals;

/// Limits are counts, never the clock, so that output is reproducible.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Limits {
    pub iterations: usize,
    pub nodes: usize,
}

/// How many nodes the matcher may try in one iteration, for each node that the limit allows.
const MATCH_WORK_PER_NODE: u64 = 200;

/// Why saturation ended.
#[non_exhaustive]
#[derive(Debug, Clone, Copy, PartialEq, Eq, serde::Serialize, strum::Display)]
#[serde(rename_all = "kebab-case")]
#[strum(serialize_all = "kebab-case")]
pub enum Stop {
    /// No rule had anything to add.
    Saturated,
    /// The last iteration that was allowed has run.
    IterationLimit,
    /// The e-graph has as many nodes as are allowed.
    NodeLimit,
    /// Patterns matched in too many ways.
    MatchLimit,
}

/// How saturation went.
#[non_exhaustive]
#[derive(Debug, Clone, Copy, PartialEq, Eq, serde::Serialize)]
pub struct Saturation {
    /// How many iterations ran.
    pub iterations: usize,
    /// How many e-nodes there were at the end.
    pub enodes: usize,
    /// Why it ended.
    pub stop: Stop,
    /// Whether any rule told the graph something new.
    #[serde(skip)]
    pub(crate) changed: bool,
}

/// A rule's number, and that of one of its instances.
type InstanceId = (usize, usize);

/// The left sides of a set of rules, by outermost operator.
#[derive(Debug, Clone)]
pub struct Matcher(Vec<Rooted>);

/// The rules that start with one operator.
#[derive(Debug, Clone, Default)]
struct Rooted {
    numbers: Vec<usize>,
    /// Made when first needed. The trie's numbers are places in the list.
    compiled: OnceLock<(Trie, Vec<InstanceId>)>,
}

impl Matcher {
    pub fn new(rules: &Rules) -> Self {
        let mut matcher = Self(vec![Rooted::default(); Op::ALL.len()]);
        for (number, rule) in rules.iter().enumerate().filter(|(_, rule)| rule.saturates()) {
            matcher.0[rule.root() as usize].numbers.push(number);
        }
        matcher
    }

    #[inline]
    fn compiled(&self, op: Op, rules: &Rules) -> &(Trie, Vec<InstanceId>) {
        let Rooted { numbers, compiled } = &self.0[op as usize];
        compiled.get_or_init(|| {
            let (mut trie, mut instances) = (Trie::default(), Vec::new());
            for &number in numbers {
                let rule = &rules[number];
                for (index, instance) in rule.instances.iter().enumerate() {
                    trie.insert(&instance.pattern, rule.left, instances.len() as u32);
                    instances.push((number, index));
                }
            }
            (trie, instances)
        })
    }
}

/// `view` shows the graph, which is rebuilt. Both hold again on return.
pub fn saturate(
    graph: &mut Graph,
    view: &mut View,
    roots: &[Id],
    rules: &Rules,
    matcher: &Matcher,
    limits: Limits,
) -> Saturation {
    let mut earlier = View::default();
    let (mut iterations, mut changed_ever) = (0, false);
    let stop = loop {
        if iterations == limits.iterations {
            break Stop::IterationLimit;
        }
        iterations += 1;
        graph.note_iteration();
        let mut work = MATCH_WORK_PER_NODE.saturating_mul(limits.nodes as u64);
        let size = graph.size();
        let mut rewriter = Rewriter { graph, view, rules, merged: false, refusals: Refusals::new(view) };
        if iterations == 1 && size < limits.nodes {
            procedures::on_input(&mut rewriter, roots);
        }
        for class in view.ids() {
            for (node, fresh) in view.marked_nodes(class).filter(|(node, _)| node.op.arity() > 0) {
                let (trie, instances) = matcher.compiled(node.op, rules);
                trie.search(view, node, fresh, &mut work, &mut |number, bindings| {
                    if rewriter.graph.size() < limits.nodes {
                        rewriter.fire(instances[number as usize], class, bindings);
                    }
                });
                if rewriter.graph.size() < limits.nodes {
                    procedures::on_node(&mut rewriter, class, node, fresh);
                }
            }
        }
        rewriter.run_added(limits.nodes);
        let changed = rewriter.merged || graph.size() > size;
        if changed {
            changed_ever = true;
            graph.rebuild();
            std::mem::swap(view, &mut earlier);
            view.fill(graph);
            if iterations < limits.iterations {
                view.forget_known(&earlier);
            }
        }
        if graph.size() >= limits.nodes {
            break Stop::NodeLimit;
        }
        if work == 0 {
            break Stop::MatchLimit;
        }
        if !changed || graph.is_contradictory() {
            break Stop::Saturated;
        }
    };
    Saturation { iterations, enodes: view.node_count(), stop, changed: changed_ever }
}

/// One iteration: matches are found in the view, which stands still, and applied to the graph.
struct Rewriter<'r, 'g> {
    graph: &'r mut Graph<'g>,
    view: &'r View,
    rules: &'r Rules,
    /// Two classes have become one.
    merged: bool,
    refusals: Refusals,
}

impl Rewriter<'_, '_> {
    /// Tries a rule where its left side matched.
    #[inline]
    fn fire(&mut self, (number, index): InstanceId, class: Id, bindings: &Bindings) {
        let site = || {
            let bound = bindings[..self.rules[number].variables.len()].iter();
            let variables = bound.map(|&id| (Value::of(id, self.view.facts(id)), self.view.facts(id))).collect();
            Some(Site { instance: index, class: Some(class), variables })
        };
        if self.graph.enter(number, site) {
            self.apply((number, index), class, bindings);
            self.graph.leave();
        }
    }

    /// Lets a rewrite in Rust work.
    #[inline]
    fn run(&mut self, procedure: Procedure, work: impl FnOnce(&mut Self)) {
        if self.rules.number_of(procedure).is_some_and(|number| self.graph.enter(number, || None)) {
            work(self);
            self.graph.leave();
        }
    }

    /// Applies a rule if its conditions hold.
    #[inline]
    fn apply(&mut self, (number, index): InstanceId, class: Id, bindings: &Bindings) {
        let (rule, mode) = (&self.rules[number], self.graph.mode());
        let instance = &rule.instances[index];
        if !instance.guard.admits(self.graph.features(), mode) || !mode.is_regular_for_all(&instance.pattern.nodes) {
            return;
        }
        let variables = &bindings[..rule.variables.len()];
        let question = self.refusals.question((number, index), variables).filter(|_| !rule.conditions.is_empty());
        if question.is_some_and(|question| self.refusals.has(&question)) {
            return;
        }
        let mut facts = [Facts::default(); MAX_VARIABLES];
        facts.iter_mut().zip(variables).for_each(|(facts, &id)| *facts = self.view.facts(id));
        if !rule.holds(instance, &facts, mode) {
            return question.into_iter().for_each(|question| self.refusals.add(question));
        }
        let mut values = [Value::Class { id: class, width: 0 }; MAX_VARIABLES];
        for (variable, &id) in variables.iter().enumerate() {
            values[variable] = Value::of(id, facts[variable]);
        }
        let right = instance.pattern.evaluate(self.graph, rule.right, &values);
        self.merged |= self.graph.merge(class, right);
    }

    /// Records what a rewrite in Rust has found.
    fn merge(&mut self, class: Id, value: Value) {
        self.merged |= self.graph.merge(class, value);
    }
}
