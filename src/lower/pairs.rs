//! Lanes side by side. One instruction can work on two lanes only where the graph holds them as a pair.

use smallvec::SmallVec;

use super::promote::Held;
use crate::egraph::{Graph, Value};
use crate::ir::{Dag, Domain, Id, Node, Op};
use crate::target::Bank;

/// No lowering of a 16-bit operation is deeper.
const MAX_DEPTH: u32 = 4;

/// Pairs the steps into which two lanes of one operation were lowered.
pub(super) fn pair_steps(graph: &mut Graph, lanes: [Value; 2]) {
    if let [Value::Class { id: low, .. }, Value::Class { id: high, .. }] = lanes {
        pair_operands(graph, [low, high], MAX_DEPTH);
    }
}

fn pair_operands(graph: &mut Graph, [low, high]: [Id; 2], depth: u32) {
    for lanes in like_operands(graph, low, high) {
        let size = graph.size();
        graph.apply(Op::Pair, 32, &lanes.map(|id| Value::Class { id, width: 16 }));
        // A pair that was there already belongs to an earlier operation.
        if graph.size() > size && depth > 1 {
            pair_operands(graph, lanes, depth - 1);
        }
    }
}

/// The computed 16-bit values that stand in the same place under the same operator of two classes.
fn like_operands(graph: &Graph, low: Id, high: Id) -> SmallVec<[[Id; 2]; 4]> {
    let egraph = graph.egraph();
    let is_variable = |id: &Id| egraph[*id].data.width == 16 && !egraph[*id].data.is_constant();
    let variables = |node: Node| (0..node.op.arity()).map(move |slot| node[slot]).filter(is_variable);
    let is_computed = |id: &Id| egraph[*id].nodes.iter().all(|node| !matches!(node.op, Op::Trunc | Op::Hi));
    let mut found = SmallVec::new();
    for &first in &egraph[low].nodes {
        if let Some(&second) = egraph[high].nodes.iter().find(|second| second.op == first.op) {
            let places = variables(first).zip(variables(second)).map(<[Id; 2]>::from);
            found.extend(places.filter(|lanes| lanes[0] != lanes[1] && lanes.iter().all(is_computed)));
        }
    }
    found
}

/// Joins neighbouring bitwise operations on words that lie in pairs of SGPRs, since one instruction takes both.
pub(super) fn pair_scalar_logic(graph: &mut Graph, dag: &Dag, values: &[Held], registers: &[(Bank, u16)]) {
    let register = |graph: &Graph, value: Value| {
        let Value::Class { id, width: 32 } = value else { return None };
        let input = graph.egraph()[id].nodes.iter().find(|node| node.op == Op::Input)?;
        Some(registers[input.payload() as usize]).filter(|&(bank, _)| bank == Bank::Sgpr).map(|(_, number)| number)
    };
    let mut starts_pair = vec![false; dag.nodes.len()];
    for (index, nodes) in dag.nodes.windows(2).enumerate() {
        let (low, high) = (nodes[0], nodes[1]);
        let results = [index, index + 1].map(|index| values[index].value);
        // A dead node has a constant for its value.
        let is_logic = matches!(low.op, Op::And | Op::Or | Op::Xor) && results.iter().all(|it| it.constant().is_none());
        if !is_logic || (low.op, low.width, high.width) != (high.op, 32, 32) {
            continue;
        }
        let operands = [0, 1].map(|slot| [low, high].map(|node| usize::from(node[slot])));
        let is_pair =
            |&[first, second]: &[usize; 2]| match [first, second].map(|word| register(graph, values[word].value)) {
                [Some(first), Some(second)] => first.is_multiple_of(2) && second == first + 1,
                _ => starts_pair[first] && second == first + 1,
            };
        if operands.iter().all(is_pair) {
            let wholes = operands.map(|words| graph.apply(Op::Pair, 64, &words.map(|word| values[word].value)));
            graph.op(low.op, wholes);
            starts_pair[index] = true;
        }
    }
}
