//! A flat copy of the e-graph, which matching and selection read without hashing.

use super::{Graph, Value};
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
    /// By class: see [`Self::stale_depth`].
    stale_depths: Vec<u8>,
}

/// How far a search for an equal node goes in a class. It keeps the work on huge classes linear.
const NEARBY_NODES: usize = 16;

/// Fresh nodes are not tracked further than this below a class. Deeper patterns are always tried.
const MAX_STALE_DEPTH: u8 = 8;

impl View {
    /// Copies a rebuilt graph.
    pub fn fill(&mut self, graph: &Graph) {
        let egraph = graph.egraph();
        self.nodes.clear();
        self.nodes.reserve(egraph.nodes().len());
        self.classes.clear();
        self.classes.resize(egraph.nodes().len(), Class::default());
        for class in egraph.classes() {
            let start = self.nodes.len();
            let mut ops = 0;
            if let Some(bits) = class.data.as_constant() {
                self.nodes.push(Node::constant(class.data.width, bits));
                ops = Op::Const.bit();
            } else {
                for node in class.nodes.iter().map(|node| node.sorted()) {
                    let is_known = || self.nodes[start..].iter().rev().take(NEARBY_NODES).any(|known| *known == node);
                    // A node that reads its own class, such as `x + 0`, only breeds more of its kind.
                    if !node.reads(class.id) && (ops & node.op.bit() == 0 || !is_known()) {
                        self.nodes.push(node);
                        ops |= node.op.bit();
                    }
                }
            }
            self.classes[usize::from(class.id)] =
                Class { ops, facts: class.data, start: start as u32, end: self.nodes.len() as u32 };
        }
        self.mark_all_fresh();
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
        self.mark_all_fresh();
    }

    fn mark_all_fresh(&mut self) {
        self.fresh.clear();
        self.fresh.resize(self.nodes.len(), true);
        self.stale_depths.clear();
        self.stale_depths.resize(self.classes.len(), 0);
    }

    /// Marks the nodes that `earlier` had too, with the same facts below them: their matches are known.
    pub fn forget_known(&mut self, earlier: &View) {
        let pairs = || self.classes.iter().zip(&earlier.classes);
        let has_same_facts: Vec<bool> = pairs().map(|(class, old)| class.facts == old.facts).collect();
        // For each operation in a class that has nothing fresh: the class, and three operands.
        let mut stale_edges: Vec<[Id; 4]> = Vec::with_capacity(earlier.nodes.len());
        for (id, (class, old)) in pairs().enumerate() {
            let mut old_nodes = &earlier.nodes[old.start as usize..old.end as usize];
            let (first_edge, mut has_fresh) = (stale_edges.len(), false);
            for index in class.start as usize..class.end as usize {
                let node = &self.nodes[index];
                // Both lists are in the same order, so a search can start where the last one ended.
                if let Some(offset) = old_nodes.iter().take(NEARBY_NODES).position(|old| old == node) {
                    old_nodes = &old_nodes[offset + 1..];
                    let operands = node.operands_or(id.into());
                    let is_same = |operand: Id| has_same_facts[usize::from(operand)] | (operand == id.into());
                    self.fresh[index] = !operands.into_iter().fold(true, |all, operand| all & is_same(operand));
                    stale_edges.push([id.into(), operands[0], operands[1], operands[2]]);
                }
                has_fresh |= self.fresh[index];
            }
            if has_fresh {
                stale_edges.truncate(first_edge);
            } else {
                self.stale_depths[id] = MAX_STALE_DEPTH;
            }
        }
        self.settle_stale_depths(&stale_edges);
    }

    /// Operands are mostly older than their readers, so a few passes are enough.
    fn settle_stale_depths(&mut self, edges: &[[Id; 4]]) {
        let depths = &mut self.stale_depths[..];
        let mut changed = true;
        while std::mem::take(&mut changed) {
            for &[class, a, b, c] in edges {
                let depth = |id: Id| depths[usize::from(id)];
                let least = depth(class).min(depth(a).min(depth(b)).min(depth(c)) + 1);
                changed |= least != depth(class);
                depths[usize::from(class)] = least;
            }
        }
    }

    /// A pattern that looks no more operations deep than this finds no fresh node from the class.
    #[inline]
    pub fn stale_depth(&self, id: Id) -> u8 {
        self.stale_depths[usize::from(id)]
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

    /// The class as an operand of new terms.
    #[inline]
    pub fn value(&self, id: Id) -> Value {
        Value::of(id, self.facts(id))
    }

    /// A binary node as its other operand and its constant one.
    #[inline]
    pub fn with_constant(&self, node: &Node) -> Option<(Id, u64)> {
        let second = self.constant(node[1]).map(|bits| (node[0], bits));
        second.or_else(|| self.constant(node[0]).filter(|_| node.op.commutes()).map(|bits| (node[1], bits)))
    }
}
