//! One lane of an operation on `bfloat`, which is computed in f32 and rounded once.

use super::{Clash, Operation, scalar};
use crate::ir::bits::mask;
use crate::ir::float::relation;
use crate::ir::{Dag, Domain, Flags, Id, Node, Op, Scalar, library_function, rounded_to_odd, rounding, term};

/// The significant bits of an f32.
const PRECISION: u8 = 24;

/// The types are those of the first operand and of the result.
pub(super) fn apply(
    d: &mut Dag,
    operation: Operation,
    flags: Flags,
    [source, result]: [Scalar; 2],
    operands: &mut [Id],
) -> Result<Id, Clash> {
    use Op::*;
    let unsupported = || Clash::new(None, "of bf16 is not supported");
    let op = match operation {
        // On these, flags would speak of the classes of an f16.
        Operation::Plain(op @ (FNeg | FAbs | CopySign | Select)) => {
            if flags.intersects(Flags::NNAN | Flags::NINF | Flags::NSZ) {
                d.dropped_promise = Some("a flag on a `bfloat`'s sign or `select`");
            }
            return Ok(d.apply(op, 16, operands));
        }
        Operation::Plain(op) => op,
        Operation::Compare(_) => FCmp,
        _ => return Err(unsupported()),
    };
    if source.is_bfloat {
        let floats = operands.iter_mut().zip(op.operands()).filter(|(_, slot)| slot.is_float());
        floats.for_each(|(operand, _)| *operand = widened(d, *operand));
    }
    let a = operands[0];
    // Nothing is fused here, but `contract` tells a check of others' code that this rounding may be missing there.
    let fusable = if op == FMulAdd { Flags::CONTRACT } else { flags & Flags::CONTRACT };
    let rounded = |d: &mut Dag, single| d.push(Node::new(RoundBf16, 32, &[single]), flags & Flags::NNAN | fusable);
    let single = match op {
        FpExt if result.width == 32 => return Ok(a),
        FpExt | FCmp | Class | FrexpExp | FpToSi | FpToUi | FpToSiSat | FpToUiSat => {
            return scalar::apply(d, operation, flags, result.width, operands);
        }
        FMin | FMax | FMinIeee | FMaxIeee | Minimum | Maximum | Canonicalize | Floor | Ceil | FTrunc | Rint | Round
        | FrexpMant => {
            let exact = scalar::apply(d, operation, flags, 32, operands)?;
            return Ok(d.apply(Hi, 16, &[exact]));
        }
        // An f32 has over twice the precision, so for these a second rounding does no harm.
        FAdd | FSub | FMul | FDiv | Sqrt | Ldexp => scalar::apply(d, operation, flags, 32, operands)?,
        _ if library_function(op).is_some() => scalar::apply(d, operation, flags, 32, operands)?,
        FMulAdd => {
            let product = term!(d, (FMul a {operands[1]}));
            let product = rounded(d, product);
            let product = d.apply(Hi, 16, &[product]);
            term!(d, (FAdd {widened(d, product)} {operands[2]}))
        }
        Fma => fma_rounded_to_odd(d, [a, operands[1], operands[2]]),
        FpTrunc if source.width == 32 => a,
        FpTrunc => rounding::to_odd_single(d, a),
        SiToFp | UiToFp => integer_rounded_to_odd(d, op, a),
        _ => return Err(unsupported()),
    };
    let nearest = rounded(d, single);
    Ok(d.apply(Hi, 16, &[nearest]))
}

fn widened(d: &mut Dag, bfloat: Id) -> Id {
    let zero = d.constant(16, 0);
    d.apply(Op::Pair, 32, &[zero, bfloat])
}

/// Only where the product is the larger term can an inexact sum land on a tie. There `rest` is exact. Elsewhere it may
/// not be, but a step to an odd neighbour never reaches a tie or crosses one.
fn fma_rounded_to_odd(d: &mut Dag, [a, b, c]: [Id; 3]) -> Id {
    let sum = term!(d, (Fma a b c));
    let (rest, minus_c) = (term!(d, (Fma a b (FNeg sum))), term!(d, (FNeg c)));
    // What the sum lost may be flushed, which leaves only its sign.
    let (is_inexact, lost) = (d.compare(rest, minus_c, relation::LESS | relation::GREATER), term!(d, (FAdd rest c)));
    rounded_to_odd(d, sum, lost, is_inexact)
}

/// Folds the bits that an f32 cannot hold into the last that it can.
fn integer_rounded_to_odd(d: &mut Dag, convert: Op, mut x: Id) -> Id {
    let width = d.width(x);
    if width > PRECISION {
        let size = if convert == Op::SiToFp { term!(d, (Abs x)) } else { x };
        let excess = term!(d, (LShr {d.constant(width, mask(width - PRECISION))} (Ctlz size)));
        x = term!(d, (And (Or x (Add (And x excess) excess)) {d.not(excess)}));
    }
    d.apply(convert, 32, &[x])
}
