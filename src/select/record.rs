//! Which e-nodes each candidate covers. Selection keeps this record only for a run that is to be explained.

use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::forms::{parts_through, signed_forms_through};
use crate::egraph::{Bindings, Journal, View};
use crate::extract::{Candidate, Goal, MAX_READS};
use crate::ir::{Id, Node};

/// A place where the pattern of an instruction matched.
#[derive(Debug, Clone, Copy)]
pub struct PatternMatch {
    /// An instruction with two results is matched once for both, and so has no class of its own.
    pub class: Option<Id>,
    pub bindings: Bindings,
}

#[derive(Debug, Clone, Default)]
pub struct Record {
    /// The matches that the next candidate rests on.
    open: Vec<PatternMatch>,
    /// A goal keeps only one candidate for each list of reads, so the two identify it.
    matches: FxHashMap<(Goal, SmallVec<[Goal; MAX_READS]>), Vec<PatternMatch>>,
    passed: FxHashMap<Id, Vec<Node>>,
}

impl Record {
    /// The match of each lane of a candidate, the low one first. A move, or a candidate without a pattern, has none.
    pub fn matches(&self, goal: Goal, candidate: &Candidate) -> &[PatternMatch] {
        self.matches.get(&(goal, candidate.reads().into())).map_or(&[], Vec::as_slice)
    }

    /// The nodes of a class that selection covered outside any pattern: by a modifier, an offset, a truth table or
    /// the choice of a register.
    pub fn passed(&self, class: Id) -> &[Node] {
        self.passed.get(&class).map_or(&[], Vec::as_slice)
    }

    #[cold]
    fn pass(&mut self, class: Id, node: &Node) {
        let known = self.passed.entry(class).or_default();
        if !known.contains(node) {
            known.push(*node);
        }
    }

    #[cold]
    fn keep(&mut self, goal: Goal, candidate: &Candidate) {
        self.matches.insert((goal, candidate.reads().into()), self.open.iter().rev().copied().collect());
    }
}

/// Writes a [`Record`], or does nothing.
pub(super) struct Recorder(pub Option<Box<Record>>);

impl Recorder {
    /// Records if the graph's journal does. It starts with the nodes that the modifiers of operands can stand for.
    pub fn new(journal: Option<&Journal>, view: &View) -> Self {
        if !journal.is_some_and(Journal::is_recording) {
            return Self(None);
        }
        let mut record = Box::<Record>::default();
        for class in view.ids() {
            signed_forms_through(view, class, |outer, node| record.pass(outer, node));
            parts_through(view, class, |outer, node| record.pass(outer, node));
        }
        Self(Some(record))
    }

    /// The candidates that are kept until [`Self::leave`] rest on this match.
    #[inline]
    pub fn enter(&mut self, class: Option<Id>, bindings: &Bindings) {
        if let Some(record) = &mut self.0 {
            record.open.push(PatternMatch { class, bindings: *bindings });
        }
    }

    #[inline]
    pub fn leave(&mut self) {
        if let Some(record) = &mut self.0 {
            record.open.pop();
        }
    }

    /// Selection looks through this node of the class, and needs no pattern for it.
    #[inline]
    pub fn pass(&mut self, class: Id, node: &Node) {
        if let Some(record) = &mut self.0 {
            record.pass(class, node);
        }
    }

    /// The same for each node of the class whose operator is in the set.
    #[inline]
    pub fn pass_each(&mut self, view: &View, class: Id, ops: u128) {
        if let Some(record) = &mut self.0 {
            view.nodes(class).iter().filter(|node| node.op.bit() & ops != 0).for_each(|node| record.pass(class, node));
        }
    }

    #[inline]
    pub fn keep(&mut self, goal: Goal, candidate: &Candidate) {
        if let Some(record) = &mut self.0 {
            record.keep(goal, candidate);
        }
    }
}
