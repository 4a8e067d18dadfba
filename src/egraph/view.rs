//! A flat copy of the e-graph, which matching and selection read without hashing.

use super::Graph;
use crate::analysis::Facts;
use crate::ir::{Id, Node, Op};

#[derive(Debug, Clone, Copy, Default)]
struct Class {
    /// The set of its nodes' operators.
    ops: u128,
    facts: Facts,
    start: u32,
    end: u32,
}

/// A constant class shows only its constant: nothing else in it can be cheaper or more useful to match.
#[derive(Debug, Clone, Default)]
pub struct View {
    /// Indexed by id; ids that are not canonical have no nodes.
    classes: Vec<Class>,
    nodes: Vec<Node>,
    /// For each node, whether it or the facts of an operand differ from the view before.
    fresh: Vec<bool>,
}

impl View {
    /// Copies a rebuilt graph.
    pub fn fill(&mut self, graph: &Graph) {
        let egraph = graph.egraph();
        self.nodes.clear();
        self.classes.clear();
        self.classes.resize(egraph.nodes().len(), Class::default());
        for class in egraph.classes() {
            let start = self.nodes.len();
            if let Some(bits) = class.data.as_constant() {
                self.nodes.push(Node::constant(class.data.width, bits));
            } else {
                for node in class.nodes.iter().map(|node| node.sorted()) {
                    // A node that reads its own class, such as `x + 0`, only breeds more of its kind.
                    if !node.operands().contains(&class.id)
                        && !self.nodes[start..].iter().rev().take(16).any(|known| *known == node)
                    {
                        self.nodes.push(node);
                    }
                }
            }
            let ops = self.nodes[start..].iter().fold(0, |ops, node| ops | node.op.bit());
            self.classes[usize::from(class.id)] =
                Class { ops, facts: class.data, start: start as u32, end: self.nodes.len() as u32 };
        }
        self.fresh.clear();
        self.fresh.resize(self.nodes.len(), true);
    }

    /// Shows more nodes, as if the graph had them. Every node counts as fresh after this.
    pub fn extend(&mut self, extra: impl IntoIterator<Item = (Id, Node)>) {
        for (id, node) in extra {
            if self.constant(id).is_none() && self.nodes(id).len() < 64 && !self.nodes(id).contains(&node) {
                let start = self.nodes.len() as u32;
                self.nodes.extend_from_within(self.range(id));
                self.nodes.push(node);
                let class = &mut self.classes[usize::from(id)];
                (class.start, class.end, class.ops) = (start, self.nodes.len() as u32, class.ops | node.op.bit());
            }
        }
        self.fresh.clear();
        self.fresh.resize(self.nodes.len(), true);
    }

    /// Marks the nodes that `earlier` had too, with the same facts below them: their matches are known.
    pub fn forget_known(&mut self, earlier: &View) {
        for (class, old) in self.classes.iter().zip(&earlier.classes) {
            let old_nodes = &earlier.nodes[old.start as usize..old.end as usize];
            let same_facts = |&id: &Id| earlier.facts(id) == self.classes[usize::from(id)].facts;
            // Both lists are in the same order, so a search can start where the last one ended.
            let mut next = 0;
            for index in class.start as usize..class.end as usize {
                let node = &self.nodes[index];
                if let Some(offset) = old_nodes[next..].iter().take(16).position(|old| old == node) {
                    next += offset + 1;
                    self.fresh[index] = !node.operands().iter().all(same_facts);
                }
            }
        }
    }

    /// For each class, whether a pattern of this depth can reach a fresh node from it.
    pub fn near_fresh(&self, depth: usize) -> Vec<bool> {
        let mut near: Vec<bool> = self
            .classes
            .iter()
            .map(|class| self.fresh[class.start as usize..class.end as usize].contains(&true))
            .collect();
        for _ in 1..depth {
            // Newest first, so that a mark seldom travels more than one step in a pass.
            for id in (0..near.len()).rev() {
                near[id] = near[id]
                    || self
                        .nodes(id.into())
                        .iter()
                        .any(|node| node.operands().iter().any(|&operand| near[usize::from(operand)]));
            }
        }
        near
    }

    /// One more than the largest id.
    pub fn id_limit(&self) -> usize {
        self.classes.len()
    }

    pub fn node_count(&self) -> usize {
        self.nodes.len()
    }

    /// The classes, oldest first.
    pub fn ids(&self) -> impl Iterator<Item = Id> {
        (0..self.classes.len()).filter(|&id| self.classes[id].start < self.classes[id].end).map(Id::from)
    }

    #[inline]
    fn range(&self, id: Id) -> std::ops::Range<usize> {
        let class = &self.classes[usize::from(id)];
        class.start as usize..class.end as usize
    }

    #[inline]
    pub fn nodes(&self, id: Id) -> &[Node] {
        &self.nodes[self.range(id)]
    }

    /// The class's nodes, each with whether it is fresh.
    #[inline]
    pub fn marked_nodes(&self, id: Id) -> impl Iterator<Item = (&Node, bool)> {
        self.nodes(id).iter().zip(self.fresh[self.range(id)].iter().copied())
    }

    #[inline]
    pub fn nodes_of(&self, id: Id, op: Op) -> impl Iterator<Item = &Node> {
        let nodes = if self.has(id, op.bit()) { self.nodes(id) } else { &[] };
        nodes.iter().filter(move |node| node.op == op)
    }

    /// The set of the operators of the class's nodes.
    #[inline]
    pub fn ops(&self, id: Id) -> u128 {
        self.classes[usize::from(id)].ops
    }

    /// Whether the class has a node with any operator of the set.
    #[inline]
    pub fn has(&self, id: Id, ops: u128) -> bool {
        self.classes[usize::from(id)].ops & ops != 0
    }

    #[inline]
    pub fn facts(&self, id: Id) -> Facts {
        self.classes[usize::from(id)].facts
    }

    #[inline]
    pub fn width(&self, id: Id) -> u8 {
        self.classes[usize::from(id)].facts.width
    }

    #[inline]
    pub fn constant(&self, id: Id) -> Option<u64> {
        self.has(id, Op::Const.bit()).then(|| self.classes[usize::from(id)].facts.ones)
    }

    /// A binary node as its other operand and its constant one.
    #[inline]
    pub fn with_constant(&self, node: &Node) -> Option<(Id, u64)> {
        let second = self.constant(node[1]).map(|bits| (node[0], bits));
        second.or_else(|| self.constant(node[0]).filter(|_| node.op.commutes()).map(|bits| (node[1], bits)))
    }
}
