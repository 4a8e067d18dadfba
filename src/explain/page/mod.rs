//! `gcnsat explore`: one run as a page that needs no network.
//!
//! Every drawing is laid out here, and kept small: the chosen code in parts, and the surroundings of each class.

mod classes;
mod frame;
mod layout;
mod rules;

use std::collections::BTreeSet;

use indexmap::{IndexMap, IndexSet};
use serde::Serialize;

use super::story::{self, Naming, visible_length};
use super::trace::Trace;
use crate::ir::{Id, Op};
use crate::page::script_json;
use classes::ShownClass;
use layout::{ArrowDirection, Drawing, draw};
use rules::{RuleGraph, rule_graph};

const MAX_NODES: usize = 20_000;
/// The most classes in a drawing of the code or of the whole graph, and in that of one class's surroundings.
const MAX_BOXES: usize = 100;
const MAX_NEIGHBOURS: usize = 14;
/// The characters that a box's heading keeps for the number of nodes that are not shown.
const COUNT_ROOM: usize = 8;

#[derive(Debug, thiserror::Error)]
pub enum PageError {
    #[error("the e-graph has {0} nodes, and a page holds {MAX_NODES}: lower --node-limit, or use `gcnsat explain`")]
    TooLarge(usize),
    #[error("the graph could not be laid out: {0}")]
    Layout(#[from] dugong::LayoutError),
}

/// What the script reads. `page.js` has the same types. Names are marked in all text but that of instructions in `lines`.
#[derive(Serialize)]
struct Data<'d> {
    classes: Vec<&'d ShownClass>,
    /// Each name, and the number of its class.
    names: Vec<(String, usize)>,
    /// The chosen code, and then the whole graph if it is small.
    drawings: Vec<Drawing>,
    /// One for each class.
    surroundings: Vec<Drawing>,
    lines: Vec<CodeLine<'d>>,
    rules: RuleGraph,
    /// The input and the rewrites, as `explain` gives them.
    story: String,
}

#[derive(Serialize)]
struct CodeLine<'d> {
    text: &'d str,
    comment: Option<String>,
    /// The class that the instruction computes.
    class: Option<usize>,
}

fn draw_classes(
    title: String,
    classes: &IndexMap<Id, ShownClass>,
    shown: &IndexSet<usize>,
) -> Result<Drawing, PageError> {
    let boxed = |class: usize| classes[class].nodes.iter().filter(|node| node.boxed);
    let shape = |&class: &usize| {
        let widest = boxed(class)
            .map(|node| visible_length(&node.text))
            .fold(visible_length(&classes[class].name) + COUNT_ROOM, usize::max);
        (class, widest, 1 + boxed(class).count())
    };
    let reads = |&class: &usize| {
        classes[class].nodes.iter().flat_map(|node| &node.operands).map(move |&operand| [operand, class])
    };
    let arrows: IndexSet<_> =
        shown.iter().flat_map(reads).filter(|[from, to]| from != to && shown.contains(from)).collect();
    Ok(draw(title, ArrowDirection::Down, &shown.iter().map(shape).collect::<Vec<_>>(), &Vec::from_iter(arrows))?)
}

/// For each class: itself, its operands, its readers, and its operands' operands.
fn surroundings(classes: &IndexMap<Id, ShownClass>) -> Result<Vec<Drawing>, PageError> {
    let operands = |class: usize| classes[class].nodes.iter().flat_map(|node| node.operands.iter().copied());
    let mut readers = vec![BTreeSet::new(); classes.len()];
    (0..classes.len()).for_each(|class| operands(class).for_each(|operand| _ = readers[operand].insert(class)));
    let around = |class: usize| {
        let readers = readers[class].iter().copied().take(MAX_NEIGHBOURS / 2);
        let near = operands(class).chain(readers).chain(operands(class).flat_map(operands));
        let mut shown: IndexSet<usize> =
            [class].into_iter().chain(near.filter(|&it| !classes[it].is_constant)).collect();
        shown.truncate(MAX_NEIGHBOURS);
        draw_classes(format!("Around {}", classes[class].name), classes, &shown)
    };
    (0..classes.len()).map(around).collect()
}

/// The chosen code, in parts if it is long; and then the whole graph, if it is small.
fn drawings(trace: &Trace, classes: &IndexMap<Id, ShownClass>) -> Result<Vec<Drawing>, PageError> {
    let number = |term: Id| classes.get_index_of(&trace.history.terms.class(term));
    let results = trace.results.iter().filter_map(|&[_, computed]| number(computed));
    let inner =
        trace.chosen_terms().into_iter().filter(|&term| trace.history.terms[term].op != Op::Const).filter_map(number);
    let chosen = Vec::from_iter(inner.chain(results).collect::<IndexSet<usize>>());
    let (mut drawings, parts) = (Vec::new(), chosen.len().div_ceil(MAX_BOXES).max(1));
    for (index, part) in chosen.chunks(chosen.len().div_ceil(parts).max(1)).enumerate() {
        let title =
            if parts == 1 { "Chosen code".to_owned() } else { format!("Chosen code, part {} of {parts}", index + 1) };
        drawings.push(draw_classes(title, classes, &part.iter().copied().collect())?);
    }
    let all: IndexSet<usize> = (0..classes.len()).filter(|&class| !classes[class].is_constant).collect();
    if all.len() <= MAX_BOXES {
        drawings.push(draw_classes("Whole e-graph".to_owned(), classes, &all)?);
    }
    Ok(drawings)
}

pub fn page(trace: &Trace) -> Result<String, PageError> {
    if trace.saturated.graph.size() > MAX_NODES {
        return Err(PageError::TooLarge(trace.saturated.graph.size()));
    }
    // Names are given out in the order of `explain`, so both have the same. Other classes get theirs after that.
    let mut naming = Naming::marking(trace);
    let story = story::derivation(trace, &mut naming);
    let comments = story::comments(trace, &mut naming);
    let classes = classes::classes(trace, &mut naming);

    let number = |term: Id| classes.get_index_of(&trace.history.terms.class(term));
    let lines = trace.lines.iter().zip(comments);
    let makers = classes.values().flat_map(|class| &class.nodes).filter_map(|node| node.rule);
    let data = Data {
        classes: classes.values().collect(),
        names: naming.named_terms().into_iter().filter_map(|term| naming.known(term).zip(number(term))).collect(),
        drawings: drawings(trace, &classes)?,
        surroundings: surroundings(&classes)?,
        lines: lines.map(|((text, term), comment)| CodeLine { text, comment, class: term.and_then(number) }).collect(),
        rules: rule_graph(trace, makers)?,
        story,
    };
    Ok(frame::frame(trace, &script_json(&data)))
}
