//! One lane of an operation, as operators.

use super::{Clash, Operation, float};
use crate::ir::bits::{mask, sign_bit};
use crate::ir::{Dag, Domain, Flags, Id, Op, Slot, term};

/// The flags go on the last node.
#[inline]
pub(super) fn apply(
    d: &mut Dag,
    operation: Operation,
    flags: Flags,
    width: u8,
    operands: &mut [Id],
) -> Result<Id, Clash> {
    let id = expand(d, operation, flags, width, operands)?;
    d.flags[usize::from(id)] |= flags;
    Ok(id)
}

#[inline]
fn expand(d: &mut Dag, operation: Operation, flags: Flags, width: u8, operands: &mut [Id]) -> Result<Id, Clash> {
    // Definitions do arithmetic on counts, so a count must be able to hold its operator's width.
    for (index, _) in operation.signature().0.iter().enumerate().filter(|(_, slot)| **slot == Slot::Count) {
        let needed = d.width(operands[0]).min(8).max(d.width(operands[index]));
        operands[index] = d.resize(operands[index], needed);
    }
    let (a, b) = (operands[0], operands[1.min(operands.len() - 1)]);
    Ok(match operation {
        Operation::Plain(Op::Ldexp) => term!(d, (Ldexp a {exponent(d, b)})),
        Operation::Plain(Op::FCmp) if d[operands[2]].as_constant().is_none_or(|set| set > 15) => {
            return Err(Clash::new(Some(2), "needs a constant set of relations, from 0 to 15"));
        }
        Operation::Plain(op) => d.apply(op, width, operands),
        Operation::Swapped(op) => d.op(op, [b, a]),
        Operation::Compare(relations) => d.compare(a, b, relations.into()),
        Operation::ThreeWay(less) => {
            let (below, differs) = (d.op(less, [a, b]), term!(d, (Ne a b)));
            term!(d, (Select below {d.constant(width, u64::MAX)} {d.resize(differs, width)}))
        }
        Operation::ShlSat(back) => {
            let limit = match back {
                Op::AShr => term!(d, [Xor [AShr a u64::from(width - 1)] sign_bit(width) - 1]),
                _ => d.constant(width, u64::MAX),
            };
            let shifted = term!(d, (Shl a b));
            term!(d, (Select (Eq {d.op(back, [shifted, b])} a) shifted limit))
        }
        Operation::Rotate(op) => d.op(op, [a, a, b]),
        Operation::Power => {
            let power = if d[b].op == Op::Const { b } else { exponent(d, b) };
            float::power(d, a, power, flags)?
        }
        Operation::Narrow(toward) => float::narrowed(d, a, width, toward),
        Operation::Not => d.not(a),
        Operation::Negate => d.negate(a),
        Operation::AlignByte => {
            let amount = match d[operands[2]].as_constant() {
                Some(bytes) => d.constant(32, bytes % 4 * 8),
                None => d.op_with(Op::Shl, operands[2], 3),
            };
            term!(d, (Fshr a b amount))
        }
        Operation::Ubyte(index) => term!(d, [CvtUbyte a index.into()]),
        Operation::WideProduct(low, high) => {
            let words = [low, high].map(|op| d.op(op, [a, b]));
            d.apply(Op::Pair, 64, &words)
        }
        Operation::SextInReg => match d[b].as_constant() {
            Some(size) if size == u64::from(width) => a,
            Some(size) if (1..u64::from(width)).contains(&size) => term!(d, (Sbfe a {d.constant(d.width(b), 0)} b)),
            _ => return Err(Clash::new(Some(1), format!("needs a constant width from 1 to {width}"))),
        },
        _ => unreachable!("{operation:?} does not work lane by lane"),
    })
}

/// An exponent of any width as an i32 with the same effect.
fn exponent(d: &mut Dag, power: Id) -> Id {
    match d.width(power) {
        ..32 => d.apply(Op::SExt, 32, &[power]),
        32 => power,
        _ => {
            let limited = term!(d, [SMin [SMax power !mask(31)] mask(31)]);
            d.resize(limited, 32)
        }
    }
}
