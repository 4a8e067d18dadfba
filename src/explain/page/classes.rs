//! The e-graph as the page shows it: each class with its nodes, its facts over time and its instructions.

use indexmap::IndexMap;
use rustc_hash::{FxHashMap, FxHashSet};
use serde::Serialize;

use crate::explain::story::{Naming, describe, plain, verdict};
use crate::explain::trace::{Alternative, Alternatives, Trace};
use crate::ir::{Id, Op};

/// A box shows this many nodes, and a click the rest.
const MAX_ROWS: usize = 5;

#[derive(Serialize)]
pub struct Member {
    pub text: String,
    /// The numbers of the classes that it reads.
    pub operands: Vec<usize>,
    /// The rewrite that made it, and where that is written.
    rule: Option<String>,
    source: Option<String>,
    /// After the import and after each iteration, the e-class that it was in, if it had been made.
    homes: Vec<Option<usize>>,
    pub chosen: bool,
    pub boxed: bool,
}

#[derive(Serialize)]
pub struct Class {
    pub name: String,
    width: u8,
    /// Readers show such a class as a literal, so it needs no box.
    #[serde(skip)]
    pub is_constant: bool,
    /// Oldest first.
    pub nodes: Vec<Member>,
    /// What was known of the oldest node after the import and after each iteration.
    facts: Vec<Vec<String>>,
    /// An instruction with its operands, its cycles, and how it compares with the chosen one.
    alternatives: Vec<(String, u8, String)>,
}

/// The classes, by the term that stands for each.
pub fn classes(trace: &Trace, naming: &mut Naming) -> IndexMap<Id, Class> {
    let (history, terms, last) = (&trace.history, &trace.history.terms, trace.saturated.graph.snapshot());
    let snapshots: Vec<_> = history.attempts.snapshots.iter().copied().chain([&last[..]]).collect();
    let chosen: FxHashSet<_> = trace.chosen_terms().into_iter().map(|term| terms.signature(terms[term])).collect();
    let (mut members, mut seen) = (IndexMap::<Id, Vec<usize>>::new(), FxHashSet::default());
    for node in 0..last.len() {
        let term = history.term(node.into());
        if seen.insert(terms.signature(terms[term])) {
            members.entry(terms.class(term)).or_default().push(node);
        }
    }
    let numbers: FxHashMap<Id, usize> = members.keys().copied().zip(0..).collect();
    let alternatives = Alternatives::new(trace);

    let mut class = |leader: Id, nodes: &[usize]| {
        let (name, facts) = (naming.value(leader), last[nodes[0]].1);
        let member = |&node: &usize| {
            let (term, maker) = (history.term(node.into()), history.attempts.makers.get(node).copied().flatten());
            let rewrite = maker.map(|attempt| history.rules.rewrite(history.attempts.all[attempt].rewrite));
            Member {
                text: naming.over_values(term),
                operands: terms[term].operands().iter().map(|&operand| numbers[&terms.class(operand)]).collect(),
                rule: rewrite.map(|rewrite| plain(rewrite.name())),
                source: rewrite.map(|rewrite| plain(&rewrite.source())),
                homes: snapshots.iter().map(|snapshot| Some(snapshot.get(node)?.0.into())).collect(),
                chosen: chosen.contains(&terms.signature(terms[term])),
                boxed: false,
            }
        };
        let mut members: Vec<Member> = nodes.iter().map(member).collect();
        let (chosen, others): (Vec<_>, Vec<_>) = members.iter_mut().partition(|member| member.chosen);
        chosen.into_iter().chain(others).take(MAX_ROWS).for_each(|member| member.boxed = true);
        let alternative = |it: Alternative| {
            let reads: Vec<_> = it.reads.iter().map(|&read| naming.value(read)).collect();
            (format!("{} {}", it.work, reads.join(", ")), it.cycles, verdict(trace, &it))
        };
        Class {
            width: facts.width,
            is_constant: nodes.iter().all(|&node| terms[history.term(node.into())].op == Op::Const),
            nodes: members,
            facts: snapshots
                .iter()
                .map(|it| it.get(nodes[0]).map_or_else(Vec::new, |it| describe(&name, it.1)))
                .collect(),
            alternatives: alternatives.of(leader).into_iter().map(alternative).collect(),
            name,
        }
    };
    members.iter().map(|(&leader, nodes)| (leader, class(leader, nodes))).collect()
}
