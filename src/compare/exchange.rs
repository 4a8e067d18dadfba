//! Graphs in the format of `egraph-serialize`, which extraction-gym and the e-graph visualiser read.

use egraph_serialize::{ClassData, Cost, EGraph, Node};

use crate::extract::Goal;
use crate::ir::{Id, Op};
use crate::optimise::{Saturated, Selected};
use crate::select::{Action, Key};

/// The format names a child class by any of its nodes, so the nodes of class `c` are `c.0`, `c.1` and so on.
fn add_class<C>(graph: &mut EGraph, class: usize, kind: String, nodes: impl Iterator<Item = (String, C, f64)>)
where
    C: Iterator<Item = usize>,
{
    for (index, (op, children, cost)) in nodes.enumerate() {
        let children = children.map(|child| format!("{child}.0").into()).collect();
        let cost = Cost::new(cost).expect("a cost is a number");
        let node = Node { op, children, eclass: class.to_string().into(), cost, subsumed: false };
        graph.add_node(format!("{class}.{index}"), node);
    }
    graph.class_data.insert(class.to_string().into(), ClassData { typ: Some(kind), extra: Default::default() });
}

/// Operators have no price until they are selected, so each costs 1 here and a leaf 0.
pub fn egraph(saturated: &Saturated) -> EGraph {
    let (mut graph, view) = (EGraph::default(), &saturated.view);
    for class in view.ids() {
        let nodes = view.nodes(class).iter().map(|node| {
            let op = match node.op {
                Op::Const => format!("{:#x}", node.payload()),
                op if op.arity() == 0 => format!("{} {}", op.name(), node.payload()),
                op => op.name().to_owned(),
            };
            (op, node.operands().iter().map(|&operand| operand.into()), f64::from(node.op.arity() > 0))
        });
        add_class(&mut graph, class.into(), format!("b{}", view.width(class)), nodes);
    }
    let name = |class: Id| usize::from(saturated.graph.find(class)).to_string().into();
    graph.root_eclasses = saturated.imported.roots.iter().map(|root| name(root.class)).collect();
    graph
}

/// A class is a goal, and a node a candidate with its cost. Ties are the fractions. Goals that cannot be met are left out.
pub fn cover_graph(selected: &Selected) -> EGraph {
    let (mut graph, selection) = (EGraph::default(), &selected.selection);
    let can_be_met = selection.graph.can_be_met();
    for goal in (0..can_be_met.len()).filter(|&goal| can_be_met[goal]) {
        let options = selection.graph.options(goal as Goal);
        let usable = options.filter(|(_, candidate)| candidate.reads().iter().all(|&read| can_be_met[read as usize]));
        let nodes = usable.map(|(number, candidate)| {
            let reads = candidate.reads().iter().map(|&read| read as usize);
            (action_name(&selection.actions[number as usize]), reads, selected.prices.in_score_units(candidate.cost))
        });
        let kind = match selection.keys[goal] {
            Key::Unflushed(_) => "vgpr".to_owned(),
            Key::Class(_, bank) | Key::Constant { bank, .. } | Key::ConstantWord { bank, .. } => {
                format!("{bank:?}").to_lowercase()
            }
            _ => "results".to_owned(),
        };
        add_class(&mut graph, goal, kind, nodes);
    }
    graph.root_eclasses = selection.graph.roots.iter().map(|root| root.to_string().into()).collect();
    graph
}

fn action_name(action: &Action) -> String {
    match (action.instruction(), action) {
        (Some(inst), _) => inst.row.mnemonic.clone(),
        (_, Action::Input(number)) => format!("input {number}"),
        (_, Action::Word(_, index)) => format!("word {index}"),
        (_, Action::Pair(_)) => "pair".to_owned(),
        (_, Action::FlagOf(_)) => "flag".to_owned(),
        _ => "same".to_owned(),
    }
}
