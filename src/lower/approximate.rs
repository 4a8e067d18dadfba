//! Replaces each `fdiv` and `sqrt` whose flags allow an error with cheaper, inexact code.
//!
//! As with fusion, the forms differ, so the choice is made before the e-graph. Each is recorded as an [`Estimate`].

use std::borrow::Cow;

use crate::ir::float::{Format, relation};
use crate::ir::{Dag, Domain, Estimate, Flags, Id, Node, Op, term};

pub fn approximate(dag: &Dag) -> Cow<'_, Dag> {
    let is_choice = |node: &Node, flags: Flags| {
        matches!(node.op, Op::FDiv | Op::Sqrt) && flags.intersects(Flags::AFN | Flags::ARCP | Flags::FPMATH)
    };
    if !dag.nodes.iter().zip(&dag.flags).any(|(node, &flags)| is_choice(node, flags)) {
        return Cow::Borrowed(dag);
    }
    // The check computes every estimate, so a dead one would bring a dead load to life.
    let (mut estimates, uses) = (Vec::new(), dag.use_counts());
    let mut approximated = dag.rewritten(|new, id, node, renamed| {
        let flags =
            Some(dag.flags[usize::from(id)]).filter(|&flags| is_choice(&node, flags) && uses[usize::from(id)] > 0)?;
        let first = new.nodes.len();
        let value = if node.op == Op::Sqrt {
            root(new, node[0], flags)?
        } else {
            let divisor = usize::from(dag[id][1]);
            let is_loose_root = dag.nodes[divisor].op == Op::Sqrt && dag.flags[divisor].contains(Flags::AFN);
            let square = is_loose_root.then(|| renamed[usize::from(dag.nodes[divisor][0])]);
            quotient(new, node[0], node[1], square, flags)?
        };
        // A last product may still fuse with the sum that reads it.
        if usize::from(value) >= first {
            new.flags[usize::from(value)] = flags & Flags::CONTRACT;
        }
        estimates.push(Estimate { value, exact: new.push(node, flags) });
        Some(value)
    });
    approximated.estimates.extend(estimates);
    Cow::Owned(approximated)
}

/// `square` is what the divisor is an `afn` root of.
fn quotient(d: &mut Dag, a: Id, b: Id, square: Option<Id>, flags: Flags) -> Option<Id> {
    let (width, format) = (d.width(a), Format::of(d.width(a)));
    if let Some(divisor) = d[b].as_constant() {
        let is_allowed = flags.intersects(Flags::AFN | Flags::ARCP | Flags::ULP2_5);
        return format.reciprocal(divisor).filter(|_| is_allowed).map(|inverse| term!(d, [FMul a inverse]));
    }
    let numerator = d[a].as_constant().map(|bits| format.decode(bits));
    let is_reciprocal = numerator.is_some_and(|value| value.abs() == 1.0);
    let signed = |d: &mut Dag, value| if numerator == Some(-1.0) { term!(d, (FNeg value)) } else { value };
    let is_loose = flags.contains(Flags::AFN) || (width == 16 && flags.contains(Flags::ARCP));
    let is_allowed = flags.intersects(if is_reciprocal { Flags::FPMATH } else { Flags::ULP2_5 });
    Some(match width {
        64 if is_loose => {
            let (estimate, minus_b) = (term!(d, (Rcp b)), term!(d, (FNeg b)));
            let inverse = term!(d, (Fma (Fma minus_b estimate {d.float(64, 1.0)}) estimate estimate));
            let rough = if is_reciprocal { signed(d, inverse) } else { term!(d, (FMul a inverse)) };
            term!(d, (DivFixup (Fma (Fma minus_b rough a) inverse rough) b a))
        }
        64 => return None,
        _ if let Some(square) = square.filter(|_| flags.contains(Flags::AFN)) => {
            let inverse = term!(d, (Rsq square));
            if numerator == Some(1.0) { inverse } else { term!(d, (FMul a inverse)) }
        }
        _ if is_reciprocal && (is_loose || (is_allowed && (width == 16 || d.mode.flush_f32))) => {
            term!(d, (Rcp {signed(d, b)}))
        }
        _ if is_loose => term!(d, (FMul a (Rcp b))),
        16 if flags.intersects(Flags::FPMATH) => {
            let [x, y] = [a, b].map(|half| d.apply(Op::FpExt, 32, &[half]));
            let wide = term!(d, (FMul x (Rcp y)));
            d.apply(Op::FpTrunc, 16, &[wide])
        }
        _ if !is_allowed => return None,
        _ if d.mode.flush_f32 => {
            // The reciprocal of a huge divisor would be flushed.
            let (size, huge) = (term!(d, (FAbs b)), d.float(32, 2f64.powi(96)));
            let is_huge = d.compare(size, huge, relation::GREATER);
            let scale = term!(d, (Select is_huge {d.float(32, 2f64.powi(-32))} {d.float(32, 1.0)}));
            term!(d, (FMul scale (FMul a (Rcp (FMul b scale)))))
        }
        // The estimate takes and gives no denormals, so it sees only the significand.
        _ if is_reciprocal => term!(d, (Ldexp (Rcp (FrexpMant {signed(d, b)})) (Sub {d.constant(32, 0)} (FrexpExp b)))),
        _ => term!(d, (Ldexp (FMul (FrexpMant a) (Rcp (FrexpMant b))) (Sub (FrexpExp a) (FrexpExp b)))),
    })
}

fn root(d: &mut Dag, x: Id, flags: Flags) -> Option<Id> {
    if d.width(x) == 64 || d[x].op == Op::Const || !flags.intersects(Flags::AFN | Flags::FPMATH) {
        return None;
    }
    if flags.contains(Flags::AFN) || d.width(x) == 16 || d.mode.flush_f32 {
        return Some(term!(d, (SqrtEstimate x)));
    }
    // The estimate takes no denormals.
    let is_tiny = term!(d, [Slt x 0x0080_0000]);
    let [up, down] =
        [32, -16].map(|power: i64| term!(d, (Select is_tiny {d.constant(32, power as u64)} {d.constant(32, 0)})));
    Some(term!(d, (Ldexp (SqrtEstimate (Ldexp x up)) down)))
}
