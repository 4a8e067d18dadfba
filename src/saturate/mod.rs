//! Applies every rule to the e-graph until nothing changes or a limit is reached.

mod procedures;

use std::sync::OnceLock;

use crate::analysis::Facts;
use crate::egraph::{Bindings, Graph, Site, Trie, Value, View};
use crate::ir::{Id, Node, Op};
use crate::pattern::MAX_VARIABLES;
use crate::rules::{Procedure, Rules};

/// Limits are counts, never the clock, so that output is reproducible.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Limits {
    pub iterations: usize,
    pub nodes: usize,
}

/// How many nodes the matcher may try in one iteration, for each node that the limit allows.
const MATCH_WORK_PER_NODE: u64 = 200;

#[derive(Debug, Clone, Copy, PartialEq, Eq, serde::Serialize, strum::Display)]
#[serde(rename_all = "kebab-case")]
#[strum(serialize_all = "kebab-case")]
pub enum Stop {
    Saturated,
    IterationLimit,
    NodeLimit,
    /// Patterns matched in too many ways.
    MatchLimit,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, serde::Serialize)]
pub struct Saturation {
    pub iterations: usize,
    pub enodes: usize,
    pub stop: Stop,
    /// Whether any rule told the graph something new.
    #[serde(skip)]
    pub changed: bool,
}

/// A rule's number, and that of one of its instances.
type InstanceId = (u32, u32);

/// The left sides of a set of rules, by outermost operator: the rules' numbers, and a trie that is made when first needed.
#[derive(Debug, Clone)]
pub struct Matcher(Vec<(Vec<u32>, OnceLock<Trie<InstanceId>>)>);

impl Matcher {
    pub fn new(rules: &Rules) -> Self {
        let mut matcher = Self(vec![Default::default(); Op::ALL.len()]);
        for (number, rule) in rules.iter().enumerate().filter(|(_, rule)| rule.saturates()) {
            matcher.0[rule.root() as usize].0.push(number as u32);
        }
        matcher
    }

    #[inline]
    fn trie(&self, op: Op, rules: &Rules) -> &Trie<InstanceId> {
        let (numbers, trie) = &self.0[op as usize];
        trie.get_or_init(|| {
            let mut trie = Trie::default();
            for &number in numbers {
                let rule = &rules[number as usize];
                for (index, instance) in rule.instances.iter().enumerate() {
                    trie.insert(&instance.pattern, rule.left, (number, index as u32));
                }
            }
            trie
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
        let (size, mut rewriter) = (graph.size(), Rewriter { graph, view, rules, merged: false });
        if iterations == 1 && size < limits.nodes {
            procedures::on_input(&mut rewriter, roots);
        }
        let depths = view.ids().flat_map(|class| view.nodes(class)).map(|node| matcher.trie(node.op, rules).depth());
        let near_fresh = view.near_fresh(depths.fold(2, usize::max) - 1);
        let is_worth_a_look = |(node, fresh): &(&Node, bool)| {
            *fresh || node.operands().iter().any(|&operand| near_fresh[usize::from(operand)])
        };
        for class in view.ids() {
            for (node, fresh) in view.marked_nodes(class).filter(is_worth_a_look) {
                matcher.trie(node.op, rules).search(view, node, fresh, &mut work, &mut |&instance, bindings| {
                    if rewriter.graph.size() < limits.nodes {
                        rewriter.fire(instance, class, bindings);
                    }
                });
                if rewriter.graph.size() < limits.nodes {
                    procedures::on_node(&mut rewriter, class, node, fresh);
                }
            }
        }
        let changed = rewriter.merged || graph.size() > size;
        if changed {
            changed_ever = true;
            graph.rebuild();
            std::mem::swap(view, &mut earlier);
            view.fill(graph);
            view.forget_known(&earlier);
        }
        match () {
            () if graph.size() >= limits.nodes => break Stop::NodeLimit,
            () if work == 0 => break Stop::MatchLimit,
            () if !changed || graph.is_contradictory() => break Stop::Saturated,
            () => {}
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
}

impl Rewriter<'_, '_> {
    /// Tries a rule where its left side matched.
    #[inline]
    fn fire(&mut self, (number, index): InstanceId, class: Id, bindings: Bindings) {
        let site = || {
            let bound = bindings[..self.rules[number as usize].variables.len()].iter();
            let variables = bound.map(|&id| (Value::of(id, self.view.facts(id)), self.view.facts(id))).collect();
            Some(Site { instance: index as usize, class: Some(class), variables })
        };
        if self.graph.enter(number as usize, site) {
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
    fn apply(&mut self, (number, index): InstanceId, class: Id, bindings: Bindings) {
        let (rule, mode) = (&self.rules[number as usize], self.graph.mode());
        let instance = &rule.instances[index as usize];
        if !instance.guard.admits(self.graph.features(), mode) || !mode.is_regular_for_all(&instance.pattern.nodes) {
            return;
        }
        let mut facts = [Facts::default(); MAX_VARIABLES];
        facts.iter_mut().zip(&bindings[..rule.variables.len()]).for_each(|(facts, &id)| *facts = self.view.facts(id));
        if rule.holds(instance, &facts, mode) {
            let mut values = [Value::Class { id: class, width: 0 }; MAX_VARIABLES];
            (0..rule.variables.len())
                .for_each(|variable| values[variable] = Value::of(bindings[variable], facts[variable]));
            let right = instance.pattern.evaluate(self.graph, rule.right, &values);
            self.merged |= self.graph.merge(class, right);
        }
    }

    /// Records what a rewrite in Rust has found.
    fn merge(&mut self, class: Id, value: Value) {
        self.merged |= self.graph.merge(class, value);
    }
}
