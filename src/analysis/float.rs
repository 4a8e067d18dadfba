//! Float classes through the float operators.

use super::integer::decided;
use super::span::{self, is_far_from_denormal};
use super::{Facts, Span};
use crate::ir::bits::{mask, only_if, signed_limits};
use crate::ir::float::class::{self, *};
use crate::ir::float::{Format, relation};
use crate::ir::{FloatMode, Op};

/// `None` if the operator is left to its definition.
pub(super) fn transfer(op: Op, width: u8, operands: &[Facts], mode: FloatMode) -> Option<Facts> {
    let read = |index: usize| in_mode(mode, operands[index].width, operands[index].classes());
    let classes = match op {
        Op::Class => {
            let (classes, set) = (u64::from(operands[0].classes()), operands[1]);
            return Some(decided(classes & !set.ones == 0, classes & set.max() == 0));
        }
        Op::FCmp => {
            let (mut possible, set) = (relations(read(0), read(1)), operands[2]);
            if operands[..2].iter().all(Facts::has_span) {
                possible &= operands[0].read_span().relations(operands[1].read_span());
            }
            return Some(decided(possible & !set.ones == 0, possible & set.max() == 0));
        }
        Op::Flush => {
            return Some(Facts { never: ALL & !flushed_if(true, operands[0].classes()), ..Facts::unknown(width) });
        }
        Op::FpToUiSat | Op::FpToSiSat => {
            let Span { low, high, .. } = operands[0].span();
            let (floor, ceiling) = if op == Op::FpToSiSat { signed_limits(width) } else { (0, mask(width).into()) };
            let [least, greatest] = [low, high].map(|bound| (bound as i128).clamp(floor, ceiling));
            return Some(match read(0) & NAN {
                0 => Facts::unknown(width).within(least, greatest),
                _ => Facts::unknown(width).within(least.min(0), greatest.max(0)),
            });
        }
        Op::FAdd | Op::FSub => {
            let right = if op == Op::FSub { class::negated(read(1)) } else { read(1) };
            let never_tiny = (0..2).any(|index| {
                is_far_from_denormal(&operands[index]) && (read(index) & ZERO == 0 || read(1 - index) & DENORMAL == 0)
            });
            sum(read(0), right) & if never_tiny { !DENORMAL } else { ALL }
        }
        Op::FMul => {
            // With a factor of at least 1, only a zero gives a zero.
            let zero = match [0, 1].into_iter().find(|&index| is_at_least_one(&operands[index])) {
                Some(large) => product(read(1 - large) & (ZERO | DENORMAL), read(large)) & ZERO,
                None => ZERO,
            };
            product(read(0), read(1)) & (zero | !ZERO)
        }
        Op::Fma => {
            // The exact product may be too small for the format, and so may its sum with the addend.
            let classes = sum(product(read(0), read(1)), read(2));
            classes | only_if(classes & NEGATIVE != 0, NEG_ZERO)
        }
        Op::Mad => {
            let [a, b, c] = [0, 1, 2].map(|index| flushed_if(true, operands[index].classes()));
            flushed_if(true, sum(product(a, b), c))
        }
        Op::FMax => greater(read(0), read(1)),
        Op::FMin => class::negated(greater(class::negated(read(0)), class::negated(read(1)))),
        Op::FMinIeee | Op::FMaxIeee => quieted(read(0) | read(1)),
        Op::FMed3 | Op::Minimum | Op::Maximum => {
            (0..operands.len()).fold(QUIET, |classes, index| classes | read(index))
        }
        Op::Canonicalize => quieted(read(0)),
        Op::Floor | Op::Ceil | Op::FTrunc | Op::Rint | Op::Round => same_sign(read(0), ZERO | NORMAL),
        Op::FpExt => same_sign(read(0), NORMAL | only_if(read(0) & ZERO != 0, ZERO)),
        Op::FpTrunc | Op::FpTruncRtz | Op::RoundBf16 | Op::Ldexp => same_sign(read(0), ALL),
        Op::FrexpExp => {
            // Zeros, infinities and NaNs have exponent 0.
            let exponent = |size: f64| i128::from(libm::frexp(size.clamp(0f64.next_up(), f64::MAX)).1);
            let span = operands[0].span();
            return Some(Facts::unknown(width).within(exponent(span.smallest).min(0), exponent(span.largest()).max(0)));
        }
        Op::Fract | Op::FrexpMant | Op::FDiv | Op::Sqrt | Op::DivScale | Op::FmaToHalf => ALL & !SIGNALLING,
        Op::DivFixup => {
            let never = SIGNALLING | only_if(operands[0].classes() & DENORMAL == 0, DENORMAL);
            return Some(Facts { never, ..Facts::unknown(width) });
        }
        _ if op.is_opaque() => ALL & !SIGNALLING,
        Op::Dot2F => ALL & !SIGNALLING,
        Op::Fp8Widen => ALL & !(SIGNALLING | DENORMAL),
        Op::CvtUbyte => POS_ZERO | POS_NORMAL,
        Op::SiToFp | Op::UiToFp => {
            let negative = op == Op::SiToFp && operands[0].signed_range().0 < 0;
            let overflows = width == 16 && (op == Op::UiToFp || operands[0].width > 16);
            POS_ZERO | (NORMAL | only_if(overflows, INF)) & (POSITIVE | only_if(negative, NEGATIVE))
        }
        _ => return None,
    };
    let span = span::transfer(op, width, operands);
    let classes = in_mode(mode, width, classes) & span.map_or(ALL, |span| span.classes(Format::of(width)));
    // A NaN's sign is open, so the sign bit is known only of a value that is never NaN.
    let sign_if = |side: u16| if classes & !side == 0 { Format::of(width).sign() } else { 0 };
    let facts = Facts { never: ALL & !classes, ..Facts::from_bits(width, sign_if(POSITIVE), sign_if(NEGATIVE)) };
    Some(span.map_or(facts, |span| facts.spanning(span)))
}

/// What is known of a float where it compares with another in one of a set of ways, as in one arm of a select.
pub fn given(value: Facts, set: u64, other: Facts, mode: FloatMode) -> Facts {
    if value.is_constant() {
        return value;
    }
    let read = |classes: u16| in_mode(mode, value.width, classes);
    let others = read(other.classes());
    let each_class = (0..ALL.count_ones()).map(|number| 1 << number);
    let never: u16 = each_class.filter(|&class| relations(read(class), others) & set == 0).sum();
    let facts = Facts { never: value.never | never, ..value };
    if !other.has_span() || (set & relation::UNORDERED != 0 && others & NAN != 0) {
        return facts;
    }
    // A denormal may compare as zero does.
    let (bounds, slack) = (other.span(), Format::of(value.width).least_normal());
    let below = |bound: f64| if bound.abs() < slack { -slack } else { bound };
    let low = if set & relation::LESS == 0 { below(bounds.low) } else { f64::NEG_INFINITY };
    let high = if set & relation::GREATER == 0 { -below(-bounds.high) } else { f64::INFINITY };
    facts.spanning(Span { low, high, smallest: 0.0 })
}

/// The classes as arithmetic reads or writes them. In an irregular mode, a denormal may stay or go.
fn in_mode(mode: FloatMode, width: u8, classes: u16) -> u16 {
    flushed_if(mode.may_flush(width), classes) | only_if(!mode.is_regular_at(width), classes)
}

fn flushed_if(flushes: bool, classes: u16) -> u16 {
    if flushes { classes & !DENORMAL | (classes & NEG_DENORMAL) << 1 | (classes & POS_DENORMAL) >> 1 } else { classes }
}

fn quieted(classes: u16) -> u16 {
    classes & !NAN | only_if(classes & NAN != 0, QUIET)
}

/// NaNs and infinities stay as they are, and finite values land in `finite`, with their sign.
fn same_sign(classes: u16, finite: u16) -> u16 {
    let side = |sign: u16| only_if(classes & sign & !INF != 0, sign & finite);
    quieted(classes) & (QUIET | INF) | side(POSITIVE) | side(NEGATIVE)
}

fn is_at_least_one(facts: &Facts) -> bool {
    let format = Format::of(facts.width);
    facts.ones & format.infinity() >= format.encode(1.0)
}

fn sum(a: u16, b: u16) -> u16 {
    let nan = (a | b) & NAN != 0 || a & class::negated(b) & INF != 0;
    let side = |sign: u16| only_if((a | b) & sign & !ZERO != 0, sign & !ZERO);
    only_if(nan, QUIET) | side(POSITIVE) | side(NEGATIVE) | POS_ZERO | a & b & NEG_ZERO
}

fn product(a: u16, b: u16) -> u16 {
    let meet = |x: u16, y: u16| (a & x != 0 && b & y != 0) || (a & y != 0 && b & x != 0);
    only_if((a | b) & NAN != 0 || meet(ZERO, INF), QUIET)
        | only_if(meet(POSITIVE, POSITIVE) || meet(NEGATIVE, NEGATIVE), POSITIVE)
        | only_if(meet(POSITIVE, NEGATIVE), NEGATIVE)
}

/// Classes are numbered in the order of their values, so a bound on a value is a bound on its class.
fn greater(a: u16, b: u16) -> u16 {
    let at_least = |x: u16| if x & NAN == 0 { x.wrapping_neg() | x } else { ALL };
    // Outside IEEE mode the instruction hands one of two NaNs on as it is.
    let nans = only_if(a & NAN != 0 && b & NAN != 0, QUIET | (a | b) & SIGNALLING);
    (a | b) & !NAN & at_least(a) & at_least(b) | nans
}

/// The ways in which values of these classes can compare.
fn relations(a: u16, b: u16) -> u64 {
    // The two zeros compare as one value.
    let ordered = |x: u16| x & !(NAN | NEG_ZERO) | (x & NEG_ZERO) << 1;
    let (x, y) = (ordered(a), ordered(b));
    let can_be_less = |x: u16, y: u16| x != 0 && (y >> x.trailing_zeros() > 1 || x & y & (NORMAL | DENORMAL) != 0);
    only_if((a | b) & NAN != 0, relation::UNORDERED)
        | only_if(x & y != 0, relation::EQUAL)
        | only_if(can_be_less(x, y), relation::LESS)
        | only_if(can_be_less(y, x), relation::GREATER)
}
