//! Walks a DAG into the e-graph, from the registers of its parameters to those of its results.

use super::promote::{Held, Promoter};
use crate::analysis::Facts;
use crate::egraph::{Graph, Value};
use crate::ir::bits::mask;
use crate::ir::{Dag, Domain, Extension, Id, Node, Op, Parameter};
use crate::target::{Bank, Interface};

/// A class that must end up in a register.
#[derive(Debug, Clone, Copy)]
pub struct Root {
    pub class: Id,
    pub register: (Bank, u16),
}

#[derive(Debug, Clone)]
pub struct Imported {
    /// The register that each [`Op::Input`] of the graph stands for.
    pub inputs: Vec<(Bank, u16)>,
    pub roots: Vec<Root>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, thiserror::Error)]
#[error("`{}` is not supported at {width} bits", op.name())]
pub struct Unsupported {
    pub op: Op,
    pub width: u8,
}

pub fn import(dag: &Dag, interface: &Interface, graph: &mut Graph) -> Result<Imported, Unsupported> {
    let mut promoter = Promoter::new(graph);
    let mut imported = Imported { inputs: Vec::with_capacity(dag.inputs.len()), roots: Vec::new() };
    let lanes = parameters(dag, interface, &mut promoter, &mut imported.inputs);

    let (uses, bit_readers) = (dag.use_counts(), bit_readers(dag));
    let mut values = vec![promoter.constant(32, 0); dag.nodes.len()];
    for (index, node) in dag.nodes.iter().enumerate().filter(|&(index, _)| uses[index] > 0) {
        values[index] = match node.op {
            Op::Input => lanes[node.payload() as usize],
            Op::Const => promoter.constant(node.width, node.payload()),
            op => {
                let operands: [Held; 3] = std::array::from_fn(|slot| values[usize::from(node[slot])]);
                promoter.apply_flagged(op, node.width, &operands[..op.arity()], dag.flags[index])
            }
        };
        // The sign of a NaN that nothing else sees is open, so negating it is as good as arithmetic.
        let hides_nan = || dag[node[0]].op.is_arithmetic() && bit_readers[usize::from(node[0])] == 1;
        if node.op == Op::FNeg && bit_readers[index] > 0 && hides_nan() {
            values[index] = promoter.op(Op::Canonicalize, [values[index]]);
        }
    }
    for pair in dag.lane_pairs.iter().filter(|pair| pair.iter().all(|&lane| uses[usize::from(lane)] > 0)) {
        promoter.apply(Op::Pair, 32, &pair.map(|lane| values[usize::from(lane)]));
    }
    results(dag, interface, &values, &mut promoter, &mut imported.roots);
    promoter.finish().map(|()| imported)
}

/// For each node, how many results and operations read it as bits, and so can tell one NaN from another.
fn bit_readers(dag: &Dag) -> Vec<u32> {
    let reads_values = |node: &&Node| node.op.is_arithmetic() || matches!(node.op, Op::FCmp | Op::FpToSi | Op::FpToUi);
    let mut counts = vec![0; dag.nodes.len()];
    let operands = dag.nodes.iter().filter(|node| !reads_values(node)).flat_map(Node::operands).copied();
    operands.chain(dag.roots()).for_each(|id| counts[usize::from(id)] += 1);
    counts
}

/// The value of each input lane. The garbage above a narrow lane is simply part of its register.
fn parameters(
    dag: &Dag,
    interface: &Interface,
    promoter: &mut Promoter,
    registers: &mut Vec<(Bank, u16)>,
) -> Vec<Held> {
    let mut latest = promoter.graph.constant(32, 0);
    let mut lane = |parameter: &Parameter, place: &crate::target::Place| {
        let (graph, width) = (&mut *promoter.graph, parameter.ty.element.width);
        let mut register = |register, used: u8| {
            registers.push(register);
            let facts = match parameter.extension {
                Extension::Zero if parameter.ty.lanes == 1 => Facts::from_bits(32, !mask(used), 0),
                Extension::Sign if parameter.ty.lanes == 1 => Facts::unknown(32).with_sign_bits(33 - i32::from(used)),
                _ => Facts::unknown(32),
            };
            graph.input(Facts { uniform: parameter.uniform, ..facts }.tightened())
        };
        if !place.high_half {
            latest = register(place.low, width.min(32));
        }
        let value = match place.high.map(|high| register(high, width - 32)) {
            Some(high) => graph.apply(Op::Pair, 64, &[latest, high]),
            None if place.high_half => graph.apply(Op::Hi, 16, &[latest]),
            None => latest,
        };
        let held = promoter.narrowed(value, width);
        promoter.assume(held, parameter.promise);
        held
    };
    dag.inputs
        .iter()
        .zip(&interface.inputs)
        .map(|(input, place)| lane(&dag.parameters[input.parameter], place))
        .collect()
}

fn results(dag: &Dag, interface: &Interface, values: &[Held], promoter: &mut Promoter, roots: &mut Vec<Root>) {
    let mut words: Vec<(Value, (Bank, u16))> = Vec::new();
    let lanes = dag.outputs.iter().flat_map(|output| output.lanes.iter().map(move |lane| (output, lane)));
    for ((output, lane), place) in lanes.zip(&interface.outputs) {
        let Some(held) = lane.map(|id| values[usize::from(id)]) else { continue };
        let extension = if output.lanes.len() == 1 { output.extension } else { Extension::Garbage };
        let value = if held.width == 16 && extension == Extension::Garbage {
            held.value
        } else {
            promoter.widened(held, extension)
        };
        let graph = &mut *promoter.graph;
        if let Some(high) = place.high {
            words.push((graph.apply(Op::Trunc, 32, &[value]), place.low));
            words.push((graph.apply(Op::Hi, 32, &[value]), high));
        } else if place.high_half {
            let low =
                words.pop_if(|(_, register)| *register == place.low).map_or(graph.constant(16, 0), |(low, _)| low);
            words.push((graph.apply(Op::Pair, 32, &[low, value]), place.low));
        } else {
            words.push((value, place.low));
        }
    }
    roots.extend(words.into_iter().map(|(value, register)| Root { class: promoter.graph.class(value), register }));
}
