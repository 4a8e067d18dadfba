//! The e-graph as the page shows it: each class with its nodes, its facts over time and its instructions.

use indexmap::IndexMap;
use rustc_hash::{FxHashMap, FxHashSet};
use serde::Serialize;

use crate::explain::story::{Naming, describe, price, rival_text, verdict};
use crate::explain::trace::{Alternative, Alternatives, Trace};
use crate::ir::{Id, Node, Op};

/// A box shows this many nodes, and a click the rest.
const MAX_ROWS: usize = 5;

#[derive(Serialize)]
pub struct Member {
    pub text: String,
    /// What `explain` calls the terms that it stands for.
    names: Vec<String>,
    /// The numbers of the classes that it reads.
    pub operands: Vec<usize>,
    /// The number of the rewrite that made it.
    pub rule: Option<usize>,
    /// The iteration that made it, and the one that put it in a class with the oldest node. 0 is the import.
    born: usize,
    joined: usize,
    /// It is a term that a step or an instruction spells out, and that the e-graph never held as a node.
    implied: bool,
    pub chosen: bool,
    pub boxed: bool,
}

/// An instruction that can compute a class.
#[derive(Serialize)]
struct Rival {
    text: String,
    cost: String,
    /// How the whole code compares with it, if the code needs the value.
    verdict: Option<String>,
    chosen: bool,
}

#[derive(Serialize)]
pub struct ShownClass {
    pub name: String,
    width: u8,
    /// Readers show such a class as a literal, so it needs no box.
    #[serde(skip)]
    pub is_constant: bool,
    /// Oldest first.
    pub nodes: Vec<Member>,
    /// What was known of the oldest node after the import and after each iteration.
    facts: Vec<Vec<String>>,
    rivals: Vec<Rival>,
}

/// A term that gets a row, and its e-node if it has one.
type ShownTerm = (Id, Option<usize>);

/// By class, one row for each e-node, and for each other term under `mentioned` that is congruent to none.
fn rows(trace: &Trace, mentioned: impl Iterator<Item = Id>) -> IndexMap<Id, Vec<ShownTerm>> {
    let (history, terms) = (&trace.history, &trace.history.terms);
    let of_nodes = (0..trace.saturated.graph.size()).map(|node| (history.term(node.into()), Some(node)));
    let (mut rows, mut seen) = (IndexMap::<Id, Vec<ShownTerm>>::new(), FxHashSet::default());
    for (term, node) in of_nodes.chain(terms.cone(mentioned).into_iter().map(|term| (term, None))) {
        if seen.insert(terms.signature(terms[term])) {
            rows.entry(terms.class(term)).or_default().push((term, node));
        }
    }
    rows
}

/// The classes, by the term that stands for each. The naming must have told the story already.
pub fn classes(trace: &Trace, naming: &mut Naming) -> IndexMap<Id, ShownClass> {
    let (history, terms, last) = (&trace.history, &trace.history.terms, trace.saturated.graph.snapshot());
    let snapshots: Vec<_> = history.attempts.snapshots.iter().copied().chain([&last[..]]).collect();
    let signature = |term: Id| terms.signature(terms[term]);
    let chosen: FxHashSet<Node> = trace.chosen_terms().into_iter().map(signature).collect();
    let rows = rows(trace, naming.named_terms().into_iter().chain(trace.computed.iter().flatten().copied()));
    // A class that the story has not mentioned is named after its oldest term.
    let class_names: Vec<String> = rows.values().map(|rows| naming.value(rows[0].0)).collect();
    let mut names = FxHashMap::<Node, Vec<String>>::default();
    for term in naming.named_terms() {
        names.entry(signature(term)).or_default().extend(naming.known(term));
    }
    let alternatives = Alternatives::new(trace);

    let mut member = |naming: &mut Naming, (term, node): ShownTerm, oldest: Option<usize>| {
        let step = history.makers[usize::from(term)].map(|step| &history.steps[step]);
        let first_snapshot = |node: usize| snapshots.iter().position(|snapshot| node < snapshot.len());
        let born = node.and_then(first_snapshot).or(step.map(|step| step.iteration)).unwrap_or(0);
        let joined = node.zip(oldest).and_then(|(node, oldest)| {
            snapshots.iter().position(|snapshot| node < snapshot.len() && snapshot[node].0 == snapshot[oldest].0)
        });
        let attempt = node.and_then(|node| *history.attempts.makers.get(node)?);
        let rule = match node {
            Some(_) => attempt.map(|attempt| history.attempts.all[attempt].rewrite),
            None => step.and_then(|step| step.rewrite()),
        };
        let number = |&operand: &Id| rows.get_index_of(&terms.class(operand)).expect("an operand has a row");
        Member {
            text: naming.over_values(term),
            names: names.remove(&signature(term)).unwrap_or_default(),
            operands: terms[term].operands().iter().map(number).collect(),
            rule,
            born,
            joined: joined.unwrap_or(born),
            implied: node.is_none(),
            chosen: chosen.contains(&signature(term)),
            boxed: false,
        }
    };
    let mut classes = IndexMap::new();
    for ((&leader, rows), name) in rows.iter().zip(class_names) {
        let oldest = rows[0].1;
        let mut nodes: Vec<Member> = rows.iter().map(|&row| member(naming, row, oldest)).collect();
        fill_box(&mut nodes);
        let known =
            |snapshot: &&[_]| oldest.and_then(|node| snapshot.get(node)).map(|&(_, facts)| describe(&name, facts));
        let class = ShownClass {
            width: terms[leader].width,
            is_constant: rows.iter().all(|&(term, _)| terms[term].op == Op::Const),
            nodes,
            facts: snapshots.iter().map(|snapshot| known(snapshot).unwrap_or_default()).collect(),
            rivals: rivals(trace, naming, &name, alternatives.of(leader)),
            name,
        };
        classes.insert(leader, class);
    }
    classes
}

/// The chosen nodes get a row in their class's box first, and then the oldest e-nodes.
fn fill_box(members: &mut [Member]) {
    let mut order: Vec<&mut Member> = members.iter_mut().collect();
    order.sort_by_key(|member| !member.chosen);
    let shown = order.into_iter().enumerate().filter(|(index, member)| *index == 0 || member.chosen || !member.implied);
    shown.take(MAX_ROWS).for_each(|(_, member)| member.boxed = true);
}

fn rivals(trace: &Trace, naming: &mut Naming, result: &str, alternatives: Vec<Alternative>) -> Vec<Rival> {
    let rival = |rival: Alternative| Rival {
        text: rival_text(trace, &rival, result, |read| naming.value(read)),
        cost: price(trace, rival.cost),
        verdict: verdict(trace, &rival),
        chosen: rival.is_chosen,
    };
    let mut seen = FxHashSet::default();
    alternatives.into_iter().map(rival).filter(|rival| seen.insert(rival.text.clone())).collect()
}
