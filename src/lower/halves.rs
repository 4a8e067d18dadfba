//! Where a calling convention passes each f16 as an f32, the DAG that the code must really compute.

use std::borrow::Cow;

use crate::ir::float::{Format, class, relation};
use crate::ir::{Dag, Domain, Flags, Id, Node, Op, Promise, Scalar};
use crate::target::Interface;
use crate::term;

const HALF: Scalar = Scalar::float(16);
const SINGLE: Scalar = Scalar::float(32);
/// The value of the lowest bit of a denormal f16.
const STEP: f64 = 1.0 / (1 << 24) as f64;

/// The DAG with its f16 parameters and results converted from and to f32, if the interface says so.
pub fn widen_halves<'d>(dag: Cow<'d, Dag>, interface: &Interface) -> Cow<'d, Dag> {
    let mut elements = dag.parameters.iter().map(|p| p.ty.element).chain(dag.outputs.iter().map(|o| o.element));
    if !interface.widens_halves || !elements.any(|element| element == HALF) {
        return dag;
    }
    // What is only moved from a parameter to a result stays an f32, and so keeps its bits.
    let mut singles: Vec<Option<Id>> = Vec::with_capacity(dag.nodes.len());
    let mut renamed = Vec::with_capacity(dag.nodes.len());
    let mut new = dag.rewritten(|new, id, node, _| {
        let single = |index: usize| singles[usize::from(dag[id][index])];
        let is_half_input = || dag.parameters[dag.inputs[node.payload() as usize].parameter].ty.element == HALF;
        let wide = match node.op {
            _ if node.width != 16 => None,
            Op::Input if is_half_input() => Some(new.push(Node::input(32, node.payload() as usize), Flags::empty())),
            Op::Const if !Format::of(16).is_nan(node.payload()) => {
                Some(new.float(32, Format::of(16).decode(node.payload())))
            }
            Op::FNeg | Op::FAbs => single(0).map(|x| new.op(node.op, [x])),
            Op::CopySign => single(0).zip(single(1)).map(|(x, y)| new.op(node.op, [x, y])),
            Op::Select => single(1).zip(single(2)).map(|(x, y)| new.op(node.op, [node[0], x, y])),
            _ => None,
        };
        singles.push(wide);
        renamed.push(match wide {
            Some(wide) if node.op == Op::Input => narrowed(new, wide),
            _ => new.push(node, dag.flags[usize::from(id)]),
        });
        renamed.last().copied()
    });
    for parameter in new.parameters.iter_mut().filter(|parameter| parameter.ty.element == HALF) {
        let never = parameter.promise.never & (class::NAN | class::INF);
        (parameter.ty.element, parameter.promise) = (SINGLE, Promise { never, ..Promise::default() });
    }
    for (index, output) in dag.outputs.iter().enumerate().filter(|(_, output)| output.element == HALF) {
        let mut widen = |id: usize| singles[id].unwrap_or_else(|| widened(&mut new, renamed[id]));
        let lanes = output.lanes.iter().map(|lane| lane.map(|id| widen(id.into()))).collect();
        (new.outputs[index].element, new.outputs[index].lanes) = (SINGLE, lanes);
    }
    Cow::Owned(new)
}

/// Passing a value is no arithmetic, so a denormal must survive a mode in which the conversion would flush it.
fn narrowed(dag: &mut Dag, single: Id) -> Id {
    let half = dag.apply(Op::FpTrunc, 16, &[single]);
    if !dag.mode.flushes(16) {
        return half;
    }
    let (size, least_normal) = (term!(dag, (FAbs single)), dag.float(32, 1024.0 * STEP));
    let steps = term!(dag, (FpToUiSat (FMul size {dag.float(32, 1.0 / STEP)})));
    let denormal = term!(dag, (CopySign {dag.resize(steps, 16)} {dag.apply(Op::Hi, 16, &[single])}));
    term!(dag, (Select {dag.compare(size, least_normal, relation::LESS)} denormal half))
}

fn widened(dag: &mut Dag, half: Id) -> Id {
    let single = dag.apply(Op::FpExt, 32, &[half]);
    if !dag.mode.flushes(16) || dag[half].op.is_arithmetic() {
        return single;
    }
    let steps = term!(dag, [And {dag.resize(half, 32)} 0x7fff]);
    let size = term!(dag, (FMul (UiToFp steps) {dag.float(32, STEP)}));
    term!(dag, (Select [Ult steps 1024] (CopySign size [Shl {dag.resize(half, 32)} 16]) single))
}
