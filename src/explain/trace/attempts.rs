//! The journal, gathered into one record for each time that a rewrite was tried.

use std::time::Duration;

use crate::analysis::Facts;
use crate::egraph::{Entry, Event, Site};
use crate::ir::Id;

#[derive(Debug)]
pub struct RewriteAttempt<'j> {
    pub rewrite: usize,
    pub site: Option<&'j Site>,
    /// 0 is the import.
    pub iteration: usize,
    /// What the source lacked, for a licensed rule.
    pub refusal: Option<&'j Event>,
    /// The classes that it gave a term, each with whether the graph did not know that yet.
    pub merges: Vec<(Id, bool)>,
    /// It is a licensed rule, and took the place of what it matched.
    pub replaced: bool,
    /// These two leave out the lowering that it set off.
    pub nodes: usize,
    pub time: Duration,
}

impl RewriteAttempt<'_> {
    /// How many new things it told the graph.
    pub fn firings(&self) -> usize {
        self.merges.iter().filter(|(_, is_news)| *is_news).count() + usize::from(self.replaced)
    }

    /// Whether the graph would differ without it.
    pub fn left_a_mark(&self) -> bool {
        self.nodes + self.firings() > 0
    }
}

#[derive(Debug, Default)]
pub struct Attempts<'j> {
    /// In the order in which they began.
    pub all: Vec<RewriteAttempt<'j>>,
    /// For each e-node, the attempt that made it.
    pub makers: Vec<Option<usize>>,
    /// The class and facts of each e-node, before each iteration.
    pub snapshots: Vec<&'j [(Id, Facts)]>,
}

impl<'j> Attempts<'j> {
    pub fn new(entries: &'j [Entry]) -> Self {
        let (Self { mut all, mut makers, mut snapshots }, mut open) = (Self::default(), Vec::new());
        let mut last_time = Duration::ZERO;
        for Entry { event, size, time } in entries {
            let (made, spent) = (size - makers.len(), *time - std::mem::replace(&mut last_time, *time));
            makers.resize(*size, open.last().copied());
            if let Some(attempt) = open.last().map(|&index: &usize| &mut all[index]) {
                attempt.nodes += made;
                attempt.time += spent;
                match event {
                    Event::Merged { class, is_news, .. } => attempt.merges.push((*class, *is_news)),
                    Event::Replaced(_) | Event::Supplanted { .. } => attempt.replaced = true,
                    Event::Lacks(_) | Event::Shared => attempt.refusal = Some(event),
                    _ => {}
                }
            }
            match event {
                Event::Iteration(snapshot) => snapshots.push(snapshot),
                Event::Entered(rewrite, site) => {
                    open.push(all.len());
                    let (refusal, merges, replaced, nodes, time) = Default::default();
                    let (rewrite, site, iteration) = (*rewrite, site.as_ref(), snapshots.len());
                    all.push(RewriteAttempt { rewrite, site, iteration, refusal, merges, replaced, nodes, time });
                }
                Event::Left => _ = open.pop(),
                _ => {}
            }
        }
        Self { all, makers, snapshots }
    }
}
