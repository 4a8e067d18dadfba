//! Copies an e-graph from our form to egg's, and back.

use egg::{Id, Language};
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::analysis::is_well_typed;
use super::{EGraph, FactFinder};
use crate::api::{Facts, Node};
use crate::egraph::{Graph, Known, Value, View};
use crate::ir::{self, Domain, Op};

/// Hands each node to `add` once its operands have copies, which a graph with cycles has no fixed order for.
///
/// `add` gets the node's old class, the node with new operands, and the copy of its class if there is one yet. It
/// returns the new class, or `None` to leave the node out. The result is the copy of each class.
fn copy(
    nodes: impl Iterator<Item = (Id, ir::Node)>,
    mut add: impl FnMut(Id, ir::Node, Option<Id>) -> Option<Id>,
) -> FxHashMap<Id, Id> {
    let mut copies = FxHashMap::<Id, Id>::default();
    let mut waiting = FxHashMap::<Id, Vec<(Id, ir::Node)>>::default();
    let mut pending: Vec<_> = nodes.collect();
    pending.reverse();
    while let Some((class, node)) = pending.pop() {
        if let Some(&missing) = node.operands().iter().find(|operand| !copies.contains_key(operand)) {
            waiting.entry(missing).or_default().push((class, node));
        } else if let Some(new) = add(class, node.map_children(|it| copies[&it]), copies.get(&class).copied()) {
            copies.insert(class, new);
            pending.extend(waiting.remove(&class).into_iter().flatten());
        }
    }
    copies
}

/// The graph as egg's, and the copies of the roots.
pub fn export(graph: &Graph, view: &View, roots: &[Id]) -> (EGraph, Vec<Id>) {
    let mut egraph = EGraph::new(FactFinder::new(graph.features(), graph.mode()));
    let nodes = view.ids().flat_map(|class| view.nodes(class).iter().map(move |&node| (class, node)));
    let copies = copy(nodes, |class, node, earlier| {
        let new = egraph.add(Node::of(node.sorted()));
        match earlier {
            Some(earlier) => _ = egraph.union(earlier, new),
            // Our graph also knows what the source promises.
            None => egraph.set_analysis_data(new, Facts(egraph[new].data.0.and(view.facts(class)))),
        }
        Some(new)
    });
    egraph.rebuild();
    let roots = roots.iter().map(|root| egraph.find(copies[root])).collect();
    (egraph, roots)
}

/// Adds the nodes and equalities of egg's graph, apart from any that are ill typed or read what the DAG lacks.
pub fn absorb(graph: &mut Graph, egraph: &EGraph) {
    // The nodes that the analysis has dropped from their classes count too: they may be all that our graph has.
    let nodes = egraph.nodes().iter().enumerate().map(|(id, node)| (egraph.find(id.into()), node));
    let usable = nodes.filter(|(_, node)| node.name.is_none() && is_well_typed(egraph, node));
    let canonical = usable.map(|(class, node)| (class, node.inner.map_children(|operand| egraph.find(operand))));
    copy(canonical, |_, node, earlier| {
        let value_of = |graph: &Graph, id| Value::of(id, graph.egraph().class_facts(id));
        let operands: SmallVec<[Value; 3]> = node.operands().iter().map(|&id| value_of(graph, id)).collect();
        let value = match node.op {
            Op::Const => graph.constant(node.width, node.payload()),
            op if op == Op::Input || op.is_access() => value_of(graph, graph.lookup(node)?),
            op => graph.apply(op, node.width, &operands),
        };
        if let Some(earlier) = earlier {
            graph.merge(earlier, value);
        }
        Some(graph.class(value))
    });
}
