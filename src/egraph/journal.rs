//! An optional record of what happens to a graph, from which `explain` tells its story.

use std::time::{Duration, Instant};

use super::Value;
use crate::analysis::Facts;
use crate::ir::{Flags, Id, Node, Op};

/// Where the left side of a rule matched.
#[derive(Debug, Clone)]
pub struct Site {
    pub instance: usize,
    /// A licensed rule matches the source, and so has none.
    pub class: Option<Id>,
    /// What each variable stands for, and what was known of it.
    pub variables: Vec<(Value, Facts)>,
}

#[derive(Debug, Clone)]
pub enum Event {
    /// An iteration starts. For each node, its class and the facts of that.
    Iteration(Vec<(Id, Facts)>),
    /// A rewrite starts work. It is numbered as in [`Rules::names`](crate::rules::Rules::names). A procedure has no site.
    Entered(usize, Option<Site>),
    /// The procedure at work starts from this node, rather than from the first of its class.
    Reads(Node),
    /// What the procedure at work finds follows from these nodes' being equal.
    RestsOn([Node; 2]),
    /// The latest rewrite that is still at work ends. Lowering nests in other rewrites.
    Left,
    /// `learnt` is what is known of the two, where that is more than was known of the first.
    Merged { class: Id, other: Id, is_news: bool, learnt: Option<Facts> },
    /// The analyses have found every bit of a class.
    Folded { class: Id, constant: Id },
    /// A licensed rule has put this in the place of what it matched.
    Replaced(Value),
    /// An idiom has put a value in the place of an operation on the first of these operands.
    Supplanted { op: Op, operands: [Value; 3], value: Value },
    /// The source lacks a flag that a licensed rule needs.
    Lacks(Flags),
    /// The source shares a term that a licensed rule needs to itself.
    Shared,
}

#[derive(Debug, Clone)]
pub struct Entry {
    pub event: Event,
    /// How many nodes had been made.
    pub size: usize,
    pub time: Duration,
}

#[derive(Debug, Clone)]
pub struct Journal {
    pub entries: Vec<Entry>,
    /// Present if entries are kept.
    start: Option<Instant>,
    skipped: Vec<usize>,
}

impl Journal {
    pub fn recording() -> Self {
        Self { entries: Vec::new(), start: Some(Instant::now()), skipped: Vec::new() }
    }

    /// Records nothing, but keeps these rewrites from running: `--disable` without the cost of a new matcher.
    pub fn skipping(skipped: &[usize]) -> Self {
        Self { entries: Vec::new(), start: None, skipped: skipped.to_vec() }
    }

    pub fn is_recording(&self) -> bool {
        self.start.is_some()
    }

    #[cold]
    pub(super) fn note(&mut self, size: usize, event: impl FnOnce() -> Event) {
        if let Some(start) = self.start {
            self.entries.push(Entry { event: event(), size, time: start.elapsed() });
        }
    }

    pub(super) fn skips(&self, rewrite: usize) -> bool {
        self.skipped.contains(&rewrite)
    }
}
