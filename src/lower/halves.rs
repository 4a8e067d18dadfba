//! Where a calling convention passes each f16 and `bfloat` as an f32, the DAG that the code must really compute.

use std::borrow::Cow;

use crate::ir::float::{Format, class, relation};
use crate::ir::{Dag, Domain, Flags, FloatMode, Id, Node, Op, Promise, Scalar, term};
use crate::target::Interface;

const HALF: Scalar = Scalar::float(16);
const SINGLE: Scalar = Scalar::float(32);
/// The value of the lowest bit of a denormal f16.
const STEP: f64 = 1.0 / (1 << 24) as f64;

/// The power of two that takes the exponents of f16 to those at the ends of f32.
const HEADROOM: i32 = 112;

/// The f32 that equals an f16 value.
#[derive(Debug, Clone, Copy)]
struct Single {
    id: Id,
    /// It was made by arithmetic, so the mode has already flushed it.
    is_flushed: bool,
}

/// The DAG with its f16 parameters and results as f32 values, if the interface says so.
///
/// The caller promises that each such parameter is exactly an f16. Values stay in f32 until their bits are read, or
/// until they need rounding.
pub fn widen_halves<'d>(dag: Cow<'d, Dag>, interface: &Interface) -> Cow<'d, Dag> {
    if !interface.widens_halves {
        return dag;
    }
    let dag = if passes(&dag, Scalar::BFLOAT) { Cow::Owned(widen_bfloats(&dag)) } else { dag };
    if !passes(&dag, HALF) {
        return dag;
    }
    let mut singles: Vec<Option<Single>> = Vec::with_capacity(dag.nodes.len());
    let mut renamed = Vec::with_capacity(dag.nodes.len());
    let mut new = dag.rewritten(|new, id, node, _| {
        let operands =
            std::array::from_fn(|index| dag[id].operands().get(index).and_then(|&it| singles[usize::from(it)]));
        let flags = dag.flags[usize::from(id)];
        let (value, single) = match node.op {
            Op::Input if dag.parameter_of(node.payload() as usize).ty.element == HALF => {
                let id = new.push(Node::input(32, node.payload() as usize), flags);
                (passed_half(new, dag.mode, id), Some(Single { id, is_flushed: false }))
            }
            _ => computed(new, node, flags, operands).unwrap_or_else(|| {
                let value = new.push(node, flags);
                (value, moved(new, value, operands))
            }),
        };
        singles.push(single);
        renamed.push(value);
        Some(value)
    });
    for parameter in new.parameters.iter_mut().filter(|parameter| parameter.ty.element == HALF) {
        let never = parameter.promise.never & (class::NAN | class::INF) | class::SIGNALLING | class::DENORMAL;
        (parameter.ty.element, parameter.promise) = (SINGLE, Promise { never, ..Promise::default() });
    }
    for (index, output) in dag.outputs.iter().enumerate().filter(|(_, output)| output.element == HALF) {
        let mut widen =
            |id: usize| singles[id].map_or_else(|| passed_single(&mut new, dag.mode, renamed[id]), |single| single.id);
        let lanes = output.lanes.iter().map(|lane| lane.map(|id| widen(id.into()))).collect();
        (new.outputs[index].element, new.outputs[index].lanes) = (SINGLE, lanes);
    }
    // The check's inputs are now any f32s, on which an f16 estimate and its exact value need not be close.
    new.estimates.retain(|estimate| new.nodes[usize::from(estimate.exact)].width != 16);
    Cow::Owned(new)
}

/// Whether some parameter or result has lanes of this type.
fn passes(dag: &Dag, element: Scalar) -> bool {
    dag.parameters.iter().any(|it| it.ty.element == element) || dag.outputs.iter().any(|it| it.element == element)
}

/// A `bfloat` travels as the f32 whose high half it is.
fn widen_bfloats(dag: &Dag) -> Dag {
    let mut new = dag.rewritten(|new, _, node, _| {
        let number = (node.op == Op::Input).then(|| node.payload() as usize)?;
        (dag.parameter_of(number).ty.element == Scalar::BFLOAT).then(|| {
            let single = new.push(Node::input(32, number), Flags::empty());
            new.apply(Op::Hi, 16, &[single])
        })
    });
    for parameter in new.parameters.iter_mut().filter(|parameter| parameter.ty.element == Scalar::BFLOAT) {
        (parameter.ty.element, parameter.promise) = (SINGLE, Promise::default());
    }
    let (mut outputs, zero) = (std::mem::take(&mut new.outputs), new.constant(16, 0));
    for output in outputs.iter_mut().filter(|output| output.element == Scalar::BFLOAT) {
        output.element = SINGLE;
        output.lanes.iter_mut().flatten().for_each(|lane| *lane = new.apply(Op::Pair, 32, &[zero, *lane]));
    }
    Dag { outputs, ..new }
}

/// The f32 for a node that is a constant or arithmetic, or that only moves values which have one.
fn moved(dag: &mut Dag, value: Id, [a, b, c]: [Option<Single>; 3]) -> Option<Single> {
    let node = dag[value];
    let (id, is_flushed) = match node.op {
        _ if node.width != 16 => return None,
        Op::Const if !Format::of(16).is_nan(node.payload()) => {
            (dag.float(32, Format::of(16).decode(node.payload())), false)
        }
        Op::FNeg | Op::FAbs => (dag.op(node.op, [a?.id]), a?.is_flushed),
        Op::CopySign => (dag.op(node.op, [a?.id, b?.id]), a?.is_flushed),
        Op::Select => (dag.op(node.op, [node[0], b?.id, c?.id]), b?.is_flushed && c?.is_flushed),
        op if op.is_arithmetic() => (dag.apply(Op::FpExt, 32, &[value]), true),
        _ => return None,
    };
    Some(Single { id, is_flushed })
}

/// An operation that reads f16 numbers, done in f32: its value, and the f32 for that if it is an f16.
fn computed(dag: &mut Dag, node: Node, flags: Flags, singles: [Option<Single>; 3]) -> Option<(Id, Option<Single>)> {
    use Op::*;
    let is_exact = matches!(node.op, FMin | FMax | Floor | Ceil | FTrunc | Rint | Round | Canonicalize);
    let rounds = matches!(node.op, FAdd | FSub | FMul | Ldexp);
    let keeps_result = matches!(node.op, FCmp | FpExt | FpToSi | FpToUi | FpToSiSat | FpToUiSat);
    if !(is_exact || rounds || keeps_result) || dag[node[0]].width != 16 {
        return None;
    }
    let mut operands = [node[0], node[1], node[2]];
    for ((operand, single), _) in
        operands.iter_mut().zip(singles).zip(node.op.operands()).filter(|(_, it)| it.is_float())
    {
        *operand = match single {
            Some(single) => flushed(dag, single),
            None => dag.apply(FpExt, 32, &[*operand]),
        };
    }
    let mut push = |op, width| dag.push(Node::new(op, width, &operands[..node.op.arity()]), flags);
    if keeps_result {
        return Some((
            push(if node.op == FpExt && node.width == 32 { Canonicalize } else { node.op }, node.width),
            None,
        ));
    }
    let wide = push(node.op, 32);
    let half = dag.apply(FpTrunc, 16, &[wide]);
    let id = match node.op {
        _ if is_exact => wide,
        // A doubled value needs no rounding, but it may overflow.
        FAdd if node[0] == node[1] => rescaled(dag, operands[0], HEADROOM + 1, -HEADROOM),
        _ => dag.apply(FpExt, 32, &[half]),
    };
    Some((half, Some(Single { id, is_flushed: true })))
}

/// The value as f16 arithmetic reads it.
fn flushed(dag: &mut Dag, single: Single) -> Id {
    if single.is_flushed || !dag.mode.flushes(16) {
        return single.id;
    }
    if dag.mode.flushes(32) {
        return rescaled(dag, single.id, -HEADROOM, HEADROOM);
    }
    let half = dag.apply(Op::FpTrunc, 16, &[single.id]);
    dag.apply(Op::FpExt, 32, &[half])
}

/// Multiplies by two powers of two in turn, to let f32 overflow or flush in between.
fn rescaled(dag: &mut Dag, x: Id, first: i32, second: i32) -> Id {
    let [first, second] = [first, second].map(|exponent| dag.float(32, 2f64.powi(exponent)));
    term!(dag, (FMul (FMul x first) second))
}

/// The f16 that travels as this f32.
///
/// Passing a value is no arithmetic, so a denormal must survive a mode in which the conversion would flush it.
pub fn passed_half<D: Domain>(dag: &mut D, mode: FloatMode, single: D::Value) -> D::Value {
    let half = dag.apply(Op::FpTrunc, 16, &[single]);
    if !mode.may_flush(16) {
        return half;
    }
    let (size, least_normal) = (term!(dag, (FAbs single)), dag.float(32, 1024.0 * STEP));
    let steps = term!(dag, (FpToUiSat (FMul size {dag.float(32, 1.0 / STEP)})));
    let denormal = term!(dag, (CopySign {dag.resize(steps, 16)} {dag.apply(Op::Hi, 16, &[single])}));
    term!(dag, (Select {dag.compare(size, least_normal, relation::LESS)} denormal half))
}

/// The f32 that an f16 travels as.
pub fn passed_single<D: Domain>(dag: &mut D, mode: FloatMode, half: D::Value) -> D::Value {
    let single = dag.apply(Op::FpExt, 32, &[half]);
    if !mode.may_flush(16) {
        return single;
    }
    let steps = term!(dag, [And {dag.resize(half, 32)} 0x7fff]);
    let size = term!(dag, (FMul (UiToFp steps) {dag.float(32, STEP)}));
    term!(dag, (Select [Ult steps 1024] (CopySign size [Shl {dag.resize(half, 32)} 16]) single))
}
