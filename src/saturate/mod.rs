//! Applies every rule to the e-graph until nothing changes or a limit is reached.

use crate::analysis::Facts;
use crate::egraph::{Bindings, Graph, Trie, Value, View};
use crate::ir::Id;
use crate::pattern::MAX_VARIABLES;
use crate::rules::{LOWERING, Rules};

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

/// The left sides of a set of rules, ready to match.
#[derive(Debug, Clone)]
pub struct Matcher(Trie<InstanceId>);

impl Matcher {
    pub fn new(rules: &Rules) -> Self {
        let mut trie = Trie::default();
        for (number, rule) in rules.iter().enumerate().filter(|(_, rule)| rule.file.group != LOWERING) {
            for (index, instance) in rule.instances.iter().enumerate() {
                trie.insert(&instance.pattern, rule.left, (number as u32, index as u32));
            }
        }
        Self(trie)
    }
}

/// `view` shows the graph, which is rebuilt. Both hold again on return.
pub fn saturate(graph: &mut Graph, view: &mut View, rules: &Rules, matcher: &Matcher, limits: Limits) -> Saturation {
    let mut earlier = View::default();
    let (mut iterations, mut changed_ever) = (0, false);
    let stop = loop {
        if iterations == limits.iterations {
            break Stop::IterationLimit;
        }
        iterations += 1;
        let (size, mut merged) = (graph.size(), false);
        let mut work = MATCH_WORK_PER_NODE.saturating_mul(limits.nodes as u64);
        for class in view.ids() {
            for (node, fresh) in view.marked_nodes(class) {
                matcher.0.search(view, node, fresh, &mut work, &mut |&instance, bindings| {
                    merged |= graph.size() < limits.nodes && fire(graph, view, rules, instance, class, bindings);
                });
            }
        }
        let changed = merged || graph.size() > size;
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

/// Applies a rule where its left side matched, if its conditions hold. Returns whether two classes became one.
#[inline]
fn fire(
    graph: &mut Graph,
    view: &View,
    rules: &Rules,
    (number, index): InstanceId,
    class: Id,
    bindings: Bindings,
) -> bool {
    let rule = &rules[number as usize];
    let instance = &rule.instances[index as usize];
    if !instance.guard.admits(graph.features(), graph.mode()) {
        return false;
    }
    let mut facts = [Facts::default(); MAX_VARIABLES];
    facts.iter_mut().zip(&bindings[..rule.variables.len()]).for_each(|(facts, &id)| *facts = view.facts(id));
    if !rule.holds(instance, &facts, graph.mode()) {
        return false;
    }
    let values: [Value; MAX_VARIABLES] = std::array::from_fn(|variable| Value::of(bindings[variable], facts[variable]));
    let right = instance.pattern.evaluate(graph, rule.right, &values);
    graph.merge(class, right)
}
