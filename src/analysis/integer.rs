//! Known bits and sign bits through the integer core, and through derived operators whose definitions would lose them.

use super::Facts;
use crate::ir::Op;
use crate::ir::bits::{mask, sign_bit, signed};
use crate::ir::float::class;

/// `None` if the operator is left to its definition or is not an integer one.
#[inline]
pub(super) fn transfer(op: Op, width: u8, operands: &[Facts]) -> Option<Facts> {
    let (a, b) = (operands[0], operands[1.min(operands.len() - 1)]);
    let bits = |zeros, ones| Facts::from_bits(width, zeros, ones);
    let fewest_sign_bits = i32::from(a.sign_bits.min(b.sign_bits));
    Some(match op {
        Op::And => logic(op, a, b, bits(a.zeros | b.zeros, a.ones & b.ones)),
        Op::Or => logic(op, a, b, bits(a.zeros & b.zeros, a.ones | b.ones)),
        Op::Xor => logic(op, a, b, bits(a.zeros & b.zeros | a.ones & b.ones, a.zeros & b.ones | a.ones & b.zeros)),
        Op::Add => sum(a, b, 0).with_sign_bits(fewest_sign_bits - 1),
        Op::Sub => sum(a, bits(b.ones, b.zeros), 1).with_sign_bits(fewest_sign_bits - 1),
        Op::Mul => product(a, b),
        Op::MulHiU => Facts::at_most(width, ((u128::from(a.max()) * u128::from(b.max())) >> width) as u64),
        Op::UDiv if b.ones != 0 => Facts::at_most(width, a.max() / b.ones),
        Op::UDiv => Facts::unknown(width),
        Op::URem => Facts::at_most(width, a.max()),
        Op::Shl | Op::LShr | Op::AShr => shift(op, a, b),
        Op::Eq => {
            let (x, y) = (a.signed_range(), b.signed_range());
            decided(false, a.ones & b.zeros != 0 || a.zeros & b.ones != 0 || x.1 < y.0 || y.1 < x.0)
        }
        Op::Ult => {
            let (a, b) = (a.unsigned_range(), b.unsigned_range());
            decided(a.1 < b.0, a.0 >= b.1)
        }
        Op::Carry => {
            let (x, y) = (a.unsigned_range(), b.unsigned_range());
            let carries = |first: u64, second: u64| first > mask(a.width) - second;
            decided(carries(x.0, y.0), !carries(x.1, y.1))
        }
        Op::Slt => {
            let (a, b) = (a.signed_range(), b.signed_range());
            decided(a.1 < b.0, a.0 >= b.1)
        }
        Op::FitsSigned => decided(u64::from(a.width - a.sign_bits) < b.ones, false),
        Op::Select => match a.as_constant() {
            Some(condition) => operands[2 - condition as usize],
            None => b.or(operands[2]),
        },
        Op::ZExt => bits(a.zeros | !mask(a.width), a.ones),
        Op::SExt => bits(signed(a.zeros, a.width) as u64, signed(a.ones, a.width) as u64)
            .with_sign_bits((a.sign_bits + width - a.width).into()),
        Op::Trunc => bits(a.zeros, a.ones).with_sign_bits(i32::from(a.sign_bits + width) - i32::from(a.width)),
        Op::Hi => bits(a.zeros >> width, a.ones >> width).with_sign_bits(a.sign_bits.into()),
        Op::Pair => bits(a.zeros | b.zeros << a.width, a.ones | b.ones << a.width).with_sign_bits(b.sign_bits.into()),
        Op::Ctpop => Facts::at_most(width, a.max().count_ones().into()),
        Op::Ctlz => Facts::at_most(width, u64::from(a.ones.leading_zeros()) - u64::from(64 - a.width)),
        Op::Bitreverse => bits(a.zeros.reverse_bits() >> (64 - width), a.ones.reverse_bits() >> (64 - width)),
        Op::UMin => a.or(b).and(Facts::at_most(width, a.max().min(b.max()))),
        Op::USubSat => Facts::at_most(width, a.max().saturating_sub(b.ones)),
        // Their ranges say the rest.
        Op::SMin | Op::SMax => a.or(b),
        Op::SMed3 => Facts::unknown(width),
        Op::Sad8 => Facts::at_most(width, 4 * 0xff),
        Op::Sad16 => Facts::at_most(width, 2 * 0xffff),
        Op::Sbfe if let (Some(offset), Some(size)) = (b.as_constant(), operands[2].as_constant()) => {
            let (offset, size) = ((offset % u64::from(width)) as u8, (size % u64::from(width)) as u8);
            let field = |known: u64| signed((signed(known, width) >> offset) as u64, size) as u64;
            match size {
                0 => Facts::constant(width, 0),
                _ => bits(field(a.zeros), field(a.ones)).with_sign_bits((width - size + 1).into()),
            }
        }
        // The definitions of these take dozens of steps.
        Op::Fshl | Op::Fshr | Op::Bswap if a.zeros | a.ones | b.zeros | b.ones == 0 => Facts::unknown(width),
        Op::Perm => permuted(a, b, operands[2]),
        _ => return None,
    })
}

pub(super) fn decided(is_true: bool, is_false: bool) -> Facts {
    Facts::from_bits(1, is_false.into(), is_true.into())
}

/// A signed value in a range.
pub(super) fn between(width: u8, least: i64, greatest: i64) -> Facts {
    let (least, greatest) = (Facts::constant(width, least as u64), Facts::constant(width, greatest as u64));
    let shared = !mask(64 - (least.ones ^ greatest.ones).leading_zeros() as u8);
    Facts::from_bits(width, least.zeros & shared, least.ones & shared)
        .with_sign_bits(least.sign_bits.min(greatest.sign_bits).into())
}

/// Completes the facts of a bitwise operation. One that changes only the sign keeps a float's class.
#[inline]
fn logic(op: Op, a: Facts, b: Facts, mut facts: Facts) -> Facts {
    facts.sign_bits = a.sign_bits.min(b.sign_bits);
    let (value, constant) = if a.never != 0 { (a, b) } else { (b, a) };
    let sign = sign_bit(a.width);
    if value.never != 0
        && if op == Op::And { constant.ones | sign == mask(a.width) } else { constant.max() & !sign == 0 }
    {
        facts.never =
            class::negated(value.never) & if op == Op::Xor && constant.ones == sign { class::ALL } else { value.never };
    }
    facts
}

/// A carry is known where the smallest and the largest sum agree on it.
#[inline]
fn sum(a: Facts, b: Facts, carry: u64) -> Facts {
    let largest = a.max().wrapping_add(b.max()).wrapping_add(carry);
    let smallest = a.ones.wrapping_add(b.ones).wrapping_add(carry);
    let known_carries = !(largest ^ a.max() ^ b.max()) | (smallest ^ a.ones ^ b.ones);
    let known = known_carries & (a.zeros | a.ones) & (b.zeros | b.ones);
    Facts::from_bits(a.width, !smallest & known, smallest & known)
}

fn product(a: Facts, b: Facts) -> Facts {
    let mut facts = Facts::at_most(a.width, a.max().saturating_mul(b.max()));
    facts.zeros |= mask(((a.zeros.trailing_ones() + b.zeros.trailing_ones()) as u8).min(a.width));
    facts.with_sign_bits(i32::from(a.sign_bits) + i32::from(b.sign_bits) - i32::from(a.width) - 1)
}

#[inline]
fn shift(op: Op, a: Facts, amount: Facts) -> Facts {
    let (width, last) = (a.width, u64::from(a.width - 1));
    let (least, most) = match amount.as_constant() {
        _ if width.is_power_of_two() => (amount.ones & last, amount.max() & last),
        Some(amount) => (amount % u64::from(width), amount % u64::from(width)),
        None => (0, last),
    };
    let by = |n: u64| match op {
        Op::Shl => Facts::from_bits(width, a.zeros << n | mask(n as u8), a.ones << n)
            .with_sign_bits(i32::from(a.sign_bits) - n as i32),
        Op::LShr => Facts::from_bits(width, a.zeros >> n | !mask(width - n as u8), a.ones >> n),
        _ => Facts::from_bits(width, (signed(a.zeros, width) >> n) as u64, (signed(a.ones, width) >> n) as u64)
            .with_sign_bits(i32::from(a.sign_bits) + n as i32),
    };
    (least + 1..=most).map(by).fold(by(least), Facts::or)
}

fn permuted(high: Facts, low: Facts, selectors: Facts) -> Facts {
    let mut facts = Facts::unknown(32);
    let Some(selectors) = selectors.as_constant() else { return facts };
    for at in [0, 8, 16, 24] {
        let pick = |high: u64, low: u64, selector: u64| (high << 32 | low) >> (8 * selector) & 0xff;
        let (zeros, ones) = match selectors >> at & 0xff {
            selector @ ..8 => (pick(high.zeros, low.zeros, selector), pick(high.ones, low.ones, selector)),
            8..12 => (0, 0),
            12 => (0xff, 0),
            _ => (0, 0xff),
        };
        facts.zeros |= zeros << at;
        facts.ones |= ones << at;
    }
    facts
}
