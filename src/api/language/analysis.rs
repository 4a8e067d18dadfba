//! Our analyses, for egg's e-graph.

use egg::{Analysis, DidMerge, Id};
use smallvec::SmallVec;

use super::EGraph;
use crate::analysis;
use crate::api::{Facts, Node};
use crate::egraph::Known;
use crate::ir::{self, FloatMode, Op};
use crate::pattern::is_graph_shape;
use crate::target::{Features, PROCESSORS};

/// The [`egg::Analysis`] that finds each class's [`Facts`], and folds constants.
///
/// It also drops the nodes that could only breed more of their kind: those that read their own class, and all but the
/// constant in a class that has one.
///
/// The default is for gfx900 with denormals kept. An e-graph from [`Graph::to_egg`](crate::Graph::to_egg) has its
/// DAG's processor and float mode.
#[derive(Debug, Clone)]
pub struct FactFinder {
    pub(super) features: Features,
    pub(super) mode: FloatMode,
    is_contradicted: bool,
}

impl Default for FactFinder {
    fn default() -> Self {
        Self::new(PROCESSORS[0].features, FloatMode::default())
    }
}

impl FactFinder {
    pub(super) fn new(features: Features, mode: FloatMode) -> Self {
        Self { features, mode, is_contradicted: false }
    }

    /// Whether two classes that cannot be equal have been merged, which shows that some rewrite is unsound.
    pub fn is_contradicted(&self) -> bool {
        self.is_contradicted
    }
}

/// Whether the operands have the widths that the operator needs. egg's parser cannot know.
pub(super) fn is_well_typed(egraph: &EGraph, node: &Node) -> bool {
    let widths: SmallVec<[u8; 3]> = node.operands().iter().map(|&operand| egraph[operand].data.width()).collect();
    widths.is_empty() || is_graph_shape(node.op(), node.width(), &widths)
}

impl Known for EGraph {
    fn mode(&self) -> FloatMode {
        self.analysis.mode
    }

    fn canonical(&self, id: Id) -> Id {
        self.find(id)
    }

    fn class_facts(&self, id: Id) -> analysis::Facts {
        self[id].data.0
    }

    fn class_nodes(&self, id: Id) -> impl Iterator<Item = &ir::Node> {
        self[id].nodes.iter().map(|node| &node.inner)
    }
}

impl Analysis<Node> for FactFinder {
    type Data = Facts;

    fn make(egraph: &mut EGraph, node: &Node, _: Id) -> Facts {
        Facts(match node.op() {
            Op::Const => analysis::Facts::constant(node.width(), node.inner.payload()),
            op if op == Op::Input || !is_well_typed(egraph, node) => analysis::Facts::unknown(node.width()),
            _ => egraph.operation_facts(&node.inner),
        })
    }

    fn merge(&mut self, kept: &mut Facts, other: Facts) -> DidMerge {
        let both = (kept.width() == other.width()).then(|| kept.0.and(other.0));
        let Some(both) = both.filter(|both| !both.is_contradictory()).map(Facts) else {
            self.is_contradicted = true;
            return DidMerge(false, true);
        };
        let changes = DidMerge(both != *kept, both != other);
        *kept = both;
        changes
    }

    fn modify(egraph: &mut EGraph, id: Id) {
        let facts = egraph[id].data;
        if let Some(bits) = facts.as_constant() {
            let constant = Node::of(ir::Node::constant(facts.width(), bits));
            let other = egraph.add_uncanonical(constant);
            egraph.union_trusted(id, other, "known-bits");
            egraph[id].nodes = vec![constant];
        } else {
            let (id, mut nodes) = (egraph.find(id), std::mem::take(&mut egraph[id].nodes));
            nodes.retain(|node| node.operands().iter().all(|&operand| egraph.find(operand) != id));
            egraph[id].nodes = nodes;
        }
    }
}
