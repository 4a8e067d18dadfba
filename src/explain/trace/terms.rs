//! Shared terms under congruence closure, with a proof forest (Nieuwenhuis and Oliveras, 2005).
//!
//! egg's own explanations would slow every run, recurse on deep terms and write shared ones out.

use std::collections::BTreeSet;

use egg::Language;
use rustc_hash::{FxHashMap, FxHashSet};

use crate::ir::{Id, Node};

/// Why two terms are equal.
#[derive(Debug, Clone, Copy)]
enum Link {
    Step(usize),
    /// Their operands are equal, with the first two perhaps swapped.
    Congruence {
        swapped: bool,
    },
}

#[derive(Debug, Default)]
pub struct Terms {
    /// Operands come before their users.
    nodes: Vec<Node>,
    numbers: FxHashMap<Node, Id>,
    leaders: Vec<Id>,
    /// These two are kept for leaders only.
    members: Vec<Vec<Id>>,
    users: Vec<Vec<Id>>,
    /// The oldest term with each operator on each choice of classes.
    signatures: FxHashMap<Node, Id>,
    forest: Vec<Option<(Id, Link)>>,
}

impl Terms {
    pub fn nodes(&self) -> &[Node] {
        &self.nodes
    }

    /// The term that stands for all that are equal to this one, until the next merge.
    pub fn class(&self, term: Id) -> Id {
        self.leaders[usize::from(term)]
    }

    /// The node over classes, which congruent terms have in common.
    pub fn signature(&self, node: Node) -> Node {
        node.map_children(|operand| self.class(operand)).sorted()
    }

    /// The oldest term that is congruent to the node.
    pub fn lookup(&self, node: Node) -> Option<Id> {
        self.signatures.get(&self.signature(node)).copied()
    }

    /// The terms that equal this one, without those that are congruent to an older one.
    pub fn equals(&self, term: Id) -> impl Iterator<Item = Id> {
        let members = self.members[usize::from(self.class(term))].iter().copied();
        members.filter(|&member| self.lookup(self[member]) == Some(member))
    }

    /// The terms and all below them, operands first.
    pub fn cone(&self, roots: impl IntoIterator<Item = Id>) -> BTreeSet<Id> {
        let (mut cone, mut pending) = (BTreeSet::new(), Vec::from_iter(roots));
        while let Some(term) = pending.pop() {
            if cone.insert(term) {
                pending.extend_from_slice(self[term].operands());
            }
        }
        cone
    }

    pub(super) fn add(&mut self, node: Node) -> Id {
        if let Some(&known) = self.numbers.get(&node.sorted()) {
            return known;
        }
        let term = Id::from(self.nodes.len());
        self.numbers.insert(node.sorted(), term);
        self.nodes.push(node);
        self.leaders.push(term);
        self.members.push(vec![term]);
        self.users.push(Vec::new());
        self.forest.push(None);
        match self.file(term) {
            Some(twins) => self.close(twins),
            None => node.for_each(|operand| self.users[usize::from(self.leaders[usize::from(operand)])].push(term)),
        }
        term
    }

    /// Records that a step makes two terms equal.
    pub(super) fn join(&mut self, left: Id, right: Id, step: usize) {
        self.close((left, right, Link::Step(step)));
    }

    /// Enters a term under its signature, and returns its congruence with any that was there.
    fn file(&mut self, term: Id) -> Option<(Id, Id, Link)> {
        let oldest = self.signatures.entry(self.signature(self[term])).or_insert(term);
        let twin = std::mem::replace(oldest, term.min(*oldest));
        let differ = |(&a, &b): (&Id, &Id)| self.class(a) != self.class(b);
        let swapped = self[term].operands().iter().zip(self[twin].operands()).any(differ);
        (twin != term).then_some((term, twin, Link::Congruence { swapped }))
    }

    fn close(&mut self, equality: (Id, Id, Link)) {
        let mut pending = vec![equality];
        while let Some((a, b, link)) = pending.pop() {
            let weight = |term: &Id| {
                let class = usize::from(self.class(*term));
                self.members[class].len() + self.users[class].len()
            };
            let (small, large) = if weight(&a) <= weight(&b) { (a, b) } else { (b, a) };
            let (from, into) = (usize::from(self.class(small)), self.class(large));
            if from == usize::from(into) {
                continue;
            }
            // The smaller tree is turned round to hang from the new link.
            let mut next = Some((small, (large, link)));
            while let Some((term, edge)) = next {
                next = self.forest[usize::from(term)].replace(edge).map(|(parent, link)| (parent, (term, link)));
            }
            let (members, users) = (std::mem::take(&mut self.members[from]), std::mem::take(&mut self.users[from]));
            members.iter().for_each(|&member| self.leaders[usize::from(member)] = into);
            pending.extend(users.iter().filter_map(|&user| self.file(user)));
            self.members[usize::from(into)].extend(members);
            self.users[usize::from(into)].extend(users);
        }
    }

    fn ancestors(&self, term: Id) -> impl Iterator<Item = Id> {
        std::iter::successors(Some(term), |&term| self.forest[usize::from(term)].map(|(parent, _)| parent))
    }

    /// The steps that make the two terms of each pair equal, which they must be.
    pub fn proof(&self, pairs: impl IntoIterator<Item = [Id; 2]>) -> BTreeSet<usize> {
        let (mut steps, mut pending, mut seen) = (BTreeSet::new(), Vec::from_iter(pairs), FxHashSet::default());
        while let Some([a, b]) = pending.pop() {
            if a == b {
                continue;
            }
            let above: FxHashSet<Id> = self.ancestors(a).collect();
            let meeting = self.ancestors(b).find(|term| above.contains(term));
            let path = [a, b].into_iter().flat_map(|end| self.ancestors(end).take_while(|&term| Some(term) != meeting));
            for term in path.filter(|&term| seen.insert(term)) {
                match self.forest[usize::from(term)].expect("equal terms are in one tree") {
                    (_, Link::Step(step)) => _ = steps.insert(step),
                    (twin, Link::Congruence { swapped }) => {
                        let operands = self[term].operands().iter().zip(operand_order(swapped));
                        pending.extend(operands.map(|(&operand, slot)| [operand, self[twin][slot]]));
                    }
                }
            }
        }
        steps
    }
}

pub(super) fn operand_order(swapped: bool) -> [usize; 3] {
    if swapped { [1, 0, 2] } else { [0, 1, 2] }
}

impl std::ops::Index<Id> for Terms {
    type Output = Node;

    fn index(&self, term: Id) -> &Node {
        &self.nodes[usize::from(term)]
    }
}
