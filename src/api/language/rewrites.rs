//! The rules as egg's rewrites. All searching is done by egg's own patterns.

use std::sync::{Arc, OnceLock};

use egg::{Applier, ENodeOrVar, Id, Language, Pattern, PatternAst, SearchMatches, Searcher, Subst, Symbol, Var};
use smallvec::SmallVec;

use super::terms::Terms;
use super::{EGraph, FactFinder, Rewrite};
use crate::analysis::Facts;
use crate::api::Node;
use crate::egraph::{Lowering, Value};
use crate::ir::Op;
use crate::pattern::{self, MAX_VARIABLES};
use crate::rules::{Instance, Rule, Rules};

/// Each operation that commutes doubles the patterns of a left side. Any beyond these match only as they are written.
const MAX_COMMUTED: u32 = 12;

pub fn rewrites(rules: &Rules, analysis: &FactFinder) -> Vec<Rewrite> {
    let shared = Arc::new((rules.clone(), Lowering::new(rules)));
    let is_on = |instance: &Instance| {
        instance.guard.admits(analysis.features, analysis.mode)
            && analysis.mode.is_regular_for_all(&instance.pattern.nodes)
    };
    let mut all = vec![Rewrite::new("commute", Commute, Commute).expect("it has no variables")];
    for (number, rule) in shared.0.iter().enumerate().filter(|(_, rule)| rule.saturates()) {
        for (index, _) in rule.instances.iter().enumerate().filter(|(_, instance)| is_on(instance)) {
            let name = if index == 0 { rule.name.clone() } else { format!("{}#{}", rule.name, index + 1) };
            let variables = (0..rule.variables.len()).map(|variable| Var::from_u32(variable as u32)).collect();
            let sides = Sides { shared: shared.clone(), number, index, variables, patterns: OnceLock::new() };
            all.push(Rewrite::new(name, sides.clone(), sides).expect("both sides have the same variables"));
        }
    }
    all
}

/// A rule at one choice of widths.
#[derive(Clone)]
struct Sides {
    shared: Arc<(Rules, Lowering)>,
    number: usize,
    index: usize,
    variables: Vec<Var>,
    /// The left side with its operands in each order. They are compiled when a graph first has their operator.
    patterns: OnceLock<Vec<Pattern<Node>>>,
}

impl Sides {
    fn rule(&self) -> &Rule {
        &self.shared.0[self.number]
    }

    fn instance(&self) -> &Instance {
        &self.rule().instances[self.index]
    }

    fn patterns(&self) -> &[Pattern<Node>] {
        self.patterns.get_or_init(|| {
            let (source, left) = (&self.instance().pattern, self.rule().left);
            let orders = 0..1 << commuted(source, left).min(MAX_COMMUTED);
            let compiled = |mut swaps| {
                let mut ast = PatternAst::default();
                write_term(&mut ast, source, left, &mut swaps);
                Pattern::new(ast)
            };
            orders.map(compiled).collect()
        })
    }

    /// Whether the variables are of the right widths, are constants where they must be, and meet the conditions.
    fn admits(&self, egraph: &EGraph, bound: &Subst) -> bool {
        let source = &self.instance().pattern;
        let facts: SmallVec<[Facts; MAX_VARIABLES]> =
            self.variables.iter().map(|&it| egraph[bound[it]].data.0).collect();
        let fits = |(variable, facts): (usize, &Facts)| {
            let must_be_constant = source.constant_variables >> variable & 1 != 0;
            facts.width == source.variable_widths[variable] && (facts.is_constant() || !must_be_constant)
        };
        facts.iter().enumerate().all(fits) && self.rule().holds(self.instance(), &facts, egraph.analysis.mode)
    }
}

fn has_two_orders(source: &pattern::Pattern, term: Id) -> bool {
    let node = &source[term];
    node.op.commutes() && source[node[0]] != source[node[1]]
}

/// How many operations of a term have two orders.
fn commuted(source: &pattern::Pattern, term: Id) -> u32 {
    let below: u32 = source[term].operands().iter().map(|&operand| commuted(source, operand)).sum();
    below + u32::from(has_two_orders(source, term))
}

/// Each operation that has two orders takes the lowest bit of `swaps`.
fn write_term(ast: &mut PatternAst<Node>, source: &pattern::Pattern, term: Id, swaps: &mut u32) -> Id {
    if source[term].op == Op::Input {
        return ast.add(ENodeOrVar::Var(Var::from_u32(source[term].payload() as u32)));
    }
    let mut node = source[term].map_children(|operand| write_term(ast, source, operand, swaps));
    if has_two_orders(source, term) {
        if *swaps & 1 != 0 {
            node.children_mut().swap(0, 1);
        }
        *swaps >>= 1;
    }
    ast.add(ENodeOrVar::ENode(Node::of(node)))
}

/// Conditions are part of the search, so that a scheduler counts only the matches that will be applied.
impl Searcher<Node, FactFinder> for Sides {
    fn search_with_limit(&self, egraph: &EGraph, mut limit: usize) -> Vec<SearchMatches<'_, Node>> {
        let mut all = Vec::new();
        let mut classes = egraph.classes_for_op(&self.rule().root()).into_iter().flatten();
        while let Some(class) = classes.next().filter(|_| limit > 0) {
            let found = self.search_eclass_with_limit(egraph, class, limit);
            limit -= found.as_ref().map_or(0, |found| found.substs.len());
            all.extend(found);
        }
        all
    }

    fn search_eclass_with_limit(&self, egraph: &EGraph, eclass: Id, limit: usize) -> Option<SearchMatches<'_, Node>> {
        let found = self.patterns().iter().filter_map(|pattern| pattern.search_eclass(egraph, eclass));
        let admitted = found.flat_map(|found| found.substs).filter(|bound| self.admits(egraph, bound));
        let substs: Vec<Subst> = admitted.take(limit).collect();
        (!substs.is_empty()).then_some(SearchMatches { eclass, substs, ast: None })
    }

    fn get_pattern_ast(&self) -> Option<&PatternAst<Node>> {
        Some(&self.patterns()[0].ast)
    }

    fn vars(&self) -> Vec<Var> {
        self.variables.clone()
    }
}

impl Applier<Node, FactFinder> for Sides {
    fn apply_one(
        &self,
        egraph: &mut EGraph,
        class: Id,
        bound: &Subst,
        _: Option<&PatternAst<Node>>,
        name: Symbol,
    ) -> Vec<Id> {
        let mut terms = Terms::new(egraph, &self.shared.0, &self.shared.1);
        let values: SmallVec<[Value; MAX_VARIABLES]> =
            self.variables.iter().map(|&it| terms.value(bound[it])).collect();
        let right = self.instance().pattern.evaluate(&mut terms, self.rule().right, &values);
        Vec::from_iter(terms.merge(class, right, name).then_some(class))
    }

    fn vars(&self) -> Vec<Var> {
        self.variables.clone()
    }
}

/// Merges two nodes that differ only in the order of operands that commute. It adds no node.
struct Commute;

impl Commute {
    /// The other classes that have a node of this one with its operands exchanged.
    fn twins(egraph: &EGraph, class: Id) -> impl Iterator<Item = Id> {
        let exchanged = egraph[class].nodes.iter().filter(|node| node.op().commutes()).filter_map(|&node| {
            let mut twin = node;
            twin.children_mut().swap(0, 1);
            egraph.lookup(twin)
        });
        exchanged.filter(move |&other| other != egraph.find(class))
    }
}

impl Searcher<Node, FactFinder> for Commute {
    fn search_eclass_with_limit(&self, egraph: &EGraph, eclass: Id, _: usize) -> Option<SearchMatches<'_, Node>> {
        Self::twins(egraph, eclass).next().map(|_| SearchMatches { eclass, substs: vec![Subst::default()], ast: None })
    }

    fn vars(&self) -> Vec<Var> {
        Vec::new()
    }
}

impl Applier<Node, FactFinder> for Commute {
    fn apply_one(
        &self,
        egraph: &mut EGraph,
        class: Id,
        _: &Subst,
        _: Option<&PatternAst<Node>>,
        name: Symbol,
    ) -> Vec<Id> {
        let mut twins: Vec<Id> = Self::twins(egraph, class).collect();
        twins.retain(|&twin| egraph.union_trusted(class, twin, name));
        twins
    }
}
