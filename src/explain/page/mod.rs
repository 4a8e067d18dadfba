//! `gcnsat explore`: one run as a page that needs no network.
//!
//! Every drawing is laid out here, and kept small: the chosen code in parts, and the surroundings of each class.

mod classes;
mod layout;

use std::collections::BTreeSet;

use indexmap::{IndexMap, IndexSet};
use maud::{DOCTYPE, PreEscaped, html};
use serde::Serialize;

use super::story::{self, Naming, plain};
use super::survey::{Interactions, Relation};
use super::trace::Trace;
use crate::ir::Id;
use classes::Class;
use layout::{Drawing, draw};

const MAX_NODES: usize = 20_000;
/// The most classes in a drawing of the code or of the whole graph, and in that of one class's surroundings.
const MAX_BOXES: usize = 100;
const MAX_NEIGHBOURS: usize = 14;
const MAX_INTERACTIONS: usize = 60;

#[derive(Debug, thiserror::Error)]
pub enum PageError {
    #[error("the e-graph has {0} nodes, and a page holds {MAX_NODES}: lower --node-limit, or use `gcnsat explain`")]
    TooLarge(usize),
    #[error("the graph could not be laid out: {0}")]
    Layout(#[from] dugong::LayoutError),
}

/// What the script reads. `page.js` has the same types.
#[derive(Serialize)]
struct Data<'d> {
    classes: Vec<&'d Class>,
    /// The chosen code, and then the whole graph if it is small.
    drawings: Vec<Drawing>,
    /// One for each class.
    surroundings: Vec<Drawing>,
    /// Each instruction, and the class that it computes.
    lines: Vec<(&'d str, Option<usize>)>,
    rules: RuleGraph,
}

#[derive(Serialize)]
struct RuleGraph {
    /// Each rule's name and pattern, and whether the code uses it.
    names: Vec<(String, String, bool)>,
    /// Two rules, what the first does to the second, and how often.
    links: Vec<([usize; 2], String, f64)>,
    drawing: Drawing,
}

fn draw_classes(title: String, classes: &IndexMap<Id, Class>, shown: &IndexSet<usize>) -> Result<Drawing, PageError> {
    let boxed = |class: usize| classes[class].nodes.iter().filter(|node| node.boxed);
    let shape = |&class: &usize| {
        // The heading has room for the number of nodes that are not shown.
        let widest = boxed(class)
            .map(|node| node.text.chars().count())
            .fold(classes[class].name.chars().count() + 8, usize::max);
        (class, widest, 1 + boxed(class).count())
    };
    let reads = |&class: &usize| {
        classes[class].nodes.iter().flat_map(|node| &node.operands).map(move |&operand| [operand, class])
    };
    let arrows: IndexSet<_> =
        shown.iter().flat_map(reads).filter(|[from, to]| from != to && shown.contains(from)).collect();
    Ok(draw(title, &shown.iter().map(shape).collect::<Vec<_>>(), &Vec::from_iter(arrows))?)
}

/// For each class: itself, its operands, its readers, and its operands' operands.
fn surroundings(classes: &IndexMap<Id, Class>) -> Result<Vec<Drawing>, PageError> {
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

/// The most frequent interactions, those between rules that the code uses first.
fn rule_graph(trace: &Trace) -> Result<RuleGraph, PageError> {
    let used: BTreeSet<usize> = trace.uses().collect();
    let mut pairs: Vec<_> =
        Interactions::seen(trace).0.into_iter().filter(|(pair, _)| pair.first != pair.second).collect();
    pairs.sort_by_key(|(pair, seen)| {
        std::cmp::Reverse((used.contains(&pair.second), used.contains(&pair.first), seen.amount as u64))
    });
    pairs.truncate(MAX_INTERACTIONS);
    let mut rules: IndexSet<usize> = used.iter().copied().collect();
    let mut link = |ends: [usize; 2], relation: Relation, amount| {
        (ends.map(|rule| rules.insert_full(rule).0), relation.to_string(), amount)
    };
    let links: Vec<_> =
        pairs.iter().map(|(pair, seen)| link([pair.first, pair.second], pair.relation, seen.amount)).collect();
    let name = |&number: &usize| {
        let rewrite = trace.history.rules.rewrite(number);
        (plain(rewrite.name()), plain(&rewrite.wording().to_string()), used.contains(&number))
    };
    let names: Vec<_> = rules.iter().map(name).collect();
    let shapes: Vec<_> = names.iter().enumerate().map(|(index, (name, ..))| (index, name.chars().count(), 1)).collect();
    let arrows: IndexSet<_> = links.iter().map(|(ends, ..)| *ends).collect();
    Ok(RuleGraph { drawing: draw("Rule interactions".to_owned(), &shapes, &Vec::from_iter(arrows))?, names, links })
}

pub fn page(trace: &Trace) -> Result<String, PageError> {
    if trace.saturated.graph.size() > MAX_NODES {
        return Err(PageError::TooLarge(trace.saturated.graph.size()));
    }
    let mut naming = Naming::new(trace);
    let story = story::derivation(trace, &mut naming);
    let classes = classes::classes(trace, &mut naming);
    let number = |term: Id| classes.get_index_of(&trace.history.terms.class(term));

    let results = trace.results.iter().filter_map(|&[_, computed]| number(computed));
    let inner = trace.chosen_terms().into_iter().filter_map(number).filter(|&class| !classes[class].is_constant);
    let chosen = Vec::from_iter(inner.chain(results).collect::<IndexSet<usize>>());
    let (mut drawings, parts) = (Vec::new(), chosen.len().div_ceil(MAX_BOXES).max(1));
    for (index, part) in chosen.chunks(chosen.len().div_ceil(parts).max(1)).enumerate() {
        let title =
            if parts == 1 { "Chosen code".to_owned() } else { format!("Chosen code, part {} of {parts}", index + 1) };
        drawings.push(draw_classes(title, &classes, &part.iter().copied().collect())?);
    }
    let all: IndexSet<usize> = (0..classes.len()).filter(|&class| !classes[class].is_constant).collect();
    if all.len() <= MAX_BOXES {
        drawings.push(draw_classes("Whole e-graph".to_owned(), &classes, &all)?);
    }
    let lines = trace.lines.iter().map(|(text, term)| (text.as_str(), term.and_then(number))).collect();
    let (surroundings, rules) = (surroundings(&classes)?, rule_graph(trace)?);
    let data = Data { classes: classes.values().collect(), drawings, surroundings, lines, rules };
    // Without a `<`, no name can end the element.
    let data = serde_json::to_string(&data).expect("the data are strings and numbers").replace('<', "\\u003c");

    let (name, optimised) = (plain(&trace.dag.name), &trace.optimised);
    let page = html! {
        (DOCTYPE)
        html lang="en" {
            head {
                meta charset="utf-8";
                title { (name) " - gcnsat explore" }
                style { (PreEscaped(include_str!("page.css"))) }
            }
            body {
                header {
                    h1 { (name) }
                    span {
                        (optimised.processor.name) ": "
                        @if let Some((before, _)) = optimised.before { (before.cycles) " → " }
                        (optimised.after.cycles) " cycles. " (story::stop(trace))
                    }
                }
                nav {
                    select #drawing aria-label="Drawing" {}
                    button #fit { "Fit" }
                    input #iteration type="range" min="0" max=(optimised.saturation.iterations) value=(optimised.saturation.iterations) aria-label="Iteration";
                    output #when {}
                    span.hint { "Green is chosen, and amber is new. Click a class for details, and double-click to expand it." }
                }
                main { svg #graph {} }
                aside {
                    section { h2 { "Code" } div #code {} }
                    section #details {}
                    section { details { summary { "Input and rewrites" } pre { (story) } } }
                }
                script #data type="application/json" { (PreEscaped(data)) }
                script { (PreEscaped(include_str!("page.js"))) }
            }
        }
    };
    Ok(page.into_string() + "\n")
}
