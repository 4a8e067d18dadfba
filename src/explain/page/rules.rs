//! The rules that the page mentions, and how they act on each other.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};

use indexmap::IndexSet;
use serde::Serialize;

use super::layout::{ArrowDirection, Drawing, draw};
use crate::explain::story::plain;
use crate::explain::survey::Interactions;
use crate::explain::trace::Trace;

const MAX_INTERACTIONS: usize = 60;

#[derive(Serialize)]
struct RuleCard {
    name: String,
    /// As it is written, a part a line.
    text: String,
    /// Its file and line.
    place: String,
    /// The code rests on it.
    used: bool,
}

/// What one rule does to another, and how often.
#[derive(Serialize)]
struct Influence {
    from: usize,
    to: usize,
    relation: String,
    count: f64,
}

#[derive(Serialize)]
pub struct RuleGraph {
    /// By the rewrite's number.
    cards: BTreeMap<usize, RuleCard>,
    influences: Vec<Influence>,
    drawing: Drawing,
}

/// The most frequent interactions, those between rules that the code uses first.
fn influences(trace: &Trace, used: &BTreeSet<usize>) -> Vec<Influence> {
    let Interactions(seen) = Interactions::seen(trace);
    let mut pairs: Vec<_> = seen.into_iter().filter(|(pair, _)| pair.first != pair.second).collect();
    pairs.sort_by_key(|(pair, seen)| {
        Reverse((used.contains(&pair.second), used.contains(&pair.first), seen.amount as u64))
    });
    pairs.truncate(MAX_INTERACTIONS);
    pairs
        .into_iter()
        .map(|(pair, seen)| Influence {
            from: pair.first,
            to: pair.second,
            relation: pair.relation.to_string(),
            count: seen.amount,
        })
        .collect()
}

fn card(trace: &Trace, number: usize, used: &BTreeSet<usize>) -> RuleCard {
    let rewrite = trace.history.rules.rewrite(number);
    let wording = plain(&rewrite.wording().to_string());
    RuleCard {
        name: plain(rewrite.name()),
        text: wording.replace(" => ", "\n=> ").replace(" :let ", "\n:let ").replace(" :if ", "\n:if "),
        place: plain(&rewrite.source()),
        used: used.contains(&number),
    }
}

/// `makers` are the rewrites that made the nodes on the page.
pub fn rule_graph(trace: &Trace, makers: impl Iterator<Item = usize>) -> Result<RuleGraph, dugong::LayoutError> {
    let used: BTreeSet<usize> = trace.uses().collect();
    let influences = influences(trace, &used);
    let arrows: IndexSet<[usize; 2]> = influences.iter().map(|influence| [influence.from, influence.to]).collect();
    let drawn: IndexSet<usize> = used.iter().chain(arrows.iter().flatten()).copied().collect();

    let mentioned: BTreeSet<usize> = drawn.iter().copied().chain(makers).collect();
    let cards: BTreeMap<usize, RuleCard> =
        mentioned.into_iter().map(|number| (number, card(trace, number, &used))).collect();
    let shapes: Vec<_> = drawn.iter().map(|number| (*number, cards[number].name.chars().count(), 1)).collect();
    let drawing = draw("Rule interactions".to_owned(), ArrowDirection::Right, &shapes, &Vec::from_iter(arrows))?;
    Ok(RuleGraph { cards, influences, drawing })
}
