//! Intervals through the float operators.

use super::{Facts, Range};
use crate::ir::Op;
use crate::ir::bits::only_if;
use crate::ir::float::class::*;
use crate::ir::float::{Format, relation};

/// Where a float lies, unless it is NaN. The two zeros are one value.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Span {
    pub low: f64,
    pub high: f64,
    /// The least size of any value but zero.
    pub smallest: f64,
}

impl Facts {
    /// The interval that the range, the known bits and the classes leave. The width must be that of a float.
    pub fn span(&self) -> Span {
        let (format, classes) = (Format::of(self.width), self.classes());
        let size = |bits: u64, limit: u64| format.decode((bits & !format.sign()).min(limit));
        let largest = size(self.max(), format.infinity() - u64::from(classes & INF == 0));
        let unless_denormal = if classes & DENORMAL == 0 { format.least_normal() } else { 0.0 };
        let smallest = size(self.ones, format.infinity()).max(unless_denormal).max(self.range.smallest.into());
        let nearest_zero = if classes & ZERO == 0 { smallest } else { 0.0 };
        let low = if classes & NEGATIVE & !ZERO == 0 { nearest_zero } else { -largest };
        let high = if classes & POSITIVE & !ZERO == 0 { -nearest_zero } else { largest };
        Span { low: low.max(self.range.low.into()), high: high.min(self.range.high.into()), smallest }
    }

    /// These facts, for a float that lies in the span.
    pub fn spanning(self, span: Span) -> Self {
        let below =
            |bound: f64| if f64::from(bound as f32) > bound { (bound as f32).next_down() } else { bound as f32 };
        let range =
            Range { low: below(span.low), high: -below(-span.high), smallest: below(span.smallest), ..Range::OPEN };
        Self { range: self.range.and(range), ..self }
    }

    /// Whether the span may say more than the classes do. It is worked out only then.
    #[inline]
    pub(super) fn has_span(&self) -> bool {
        self.range.bounds_floats() || (self.zeros | self.ones) & Format::of(self.width).infinity() != 0
    }

    /// The span as arithmetic reads it.
    pub(super) fn read_span(&self) -> Span {
        self.span().maybe_flushed(Format::of(self.width))
    }
}

impl Span {
    fn of_whole_numbers(low: f64, high: f64) -> Self {
        Self { low, high, smallest: 1.0 }
    }

    fn negated(self) -> Self {
        Self { low: -self.high, high: -self.low, ..self }
    }

    fn joined(self, other: Self) -> Self {
        Self {
            low: self.low.min(other.low),
            high: self.high.max(other.high),
            smallest: self.smallest.min(other.smallest),
        }
    }

    pub(super) fn largest(self) -> f64 {
        self.high.max(-self.low)
    }

    fn maybe_flushed(self, format: Format) -> Self {
        let normal = format.least_normal();
        let low = if self.low < normal { self.low.min(0.0) } else { self.low };
        let high = if self.high > -normal { self.high.max(0.0) } else { self.high };
        Self { low, high, ..self }
    }

    /// Makes up for the rounding of the f64 arithmetic that gave the bounds, and opens any that came out as NaN.
    fn widened(self) -> Self {
        Self {
            low: self.low.next_down().max(f64::NEG_INFINITY),
            high: self.high.next_up().min(f64::INFINITY),
            smallest: self.smallest.next_down().max(0.0),
        }
    }

    /// Rounding keeps order, so the bounds round as the values do.
    fn rounded(self, format: Format) -> Self {
        let [low, high, smallest] = [self.low, self.high, self.smallest].map(|it| format.decode(format.encode(it)));
        Self { low, high, smallest }.maybe_flushed(format)
    }

    fn times(self, other: Self) -> Self {
        let corners = [self.low * other.low, self.low * other.high, self.high * other.low, self.high * other.high];
        let corners = corners.map(|corner| if corner.is_nan() { 0.0 } else { corner });
        let low = corners.into_iter().fold(f64::INFINITY, f64::min);
        let high = corners.into_iter().fold(f64::NEG_INFINITY, f64::max);
        Self { low, high, smallest: self.smallest * other.smallest }.widened()
    }

    fn plus(self, other: Self) -> Self {
        Self { low: self.low + other.low, high: self.high + other.high, smallest: 0.0 }.widened()
    }

    /// The classes that its values may be in.
    pub(super) fn classes(self, format: Format) -> u16 {
        let sizes = |span: Self| {
            only_if(span.high == f64::INFINITY, POS_INF)
                | only_if(span.high > 0.0, POS_NORMAL)
                | only_if(span.high > 0.0 && span.low.max(span.smallest) < format.least_normal(), POS_DENORMAL)
        };
        NAN | sizes(self) | negated(sizes(self.negated())) | only_if(self.low <= 0.0 && self.high >= 0.0, ZERO)
    }

    /// The ways in which its values can compare with another's.
    pub(super) fn relations(self, other: Self) -> u64 {
        relation::UNORDERED
            | only_if(self.low < other.high, relation::LESS)
            | only_if(self.high > other.low, relation::GREATER)
            | only_if(self.low <= other.high && self.high >= other.low, relation::EQUAL)
    }
}

/// No sum with this value is smaller, unless it is zero or the value is. What cancels leaves whole last places.
fn least_sum_with(facts: &Facts) -> f64 {
    facts.span().smallest.min(f64::MAX) / (4u64 << Format::of(facts.width).fraction_bits) as f64
}

/// Whether no sum with this value is denormal, unless the value is read as zero.
pub(super) fn is_far_from_denormal(facts: &Facts) -> bool {
    facts.has_span() && least_sum_with(facts) >= Format::of(facts.width).least_normal()
}

/// The span of an arithmetic result, where it says more than the classes do.
pub(super) fn transfer(op: Op, width: u8, operands: &[Facts]) -> Option<Span> {
    let (format, span) = (Format::try_of(width)?, |index: usize| operands[index].read_span());
    let any_has_span = || operands.iter().any(Facts::has_span);
    let factors_have_spans = || operands[..2].iter().all(Facts::has_span);
    let exact = match op {
        Op::FAdd | Op::FSub if any_has_span() => {
            let sum = span(0).plus(if op == Op::FSub { span(1).negated() } else { span(1) });
            let smallest = |index: usize| {
                let may_vanish = operands[index].classes() & (ZERO | DENORMAL) != 0;
                let other = if may_vanish { span(1 - index).smallest } else { f64::INFINITY };
                least_sum_with(&operands[index]).min(other)
            };
            Span { smallest: smallest(0).max(smallest(1)), ..sum }
        }
        Op::FMul if factors_have_spans() => span(0).times(span(1)),
        Op::Fma if factors_have_spans() => span(0).times(span(1)).plus(span(2)),
        Op::FMax if any_has_span() => greater(&operands[0], &operands[1], |span| span),
        Op::FMin if any_has_span() => greater(&operands[0], &operands[1], Span::negated),
        Op::FMed3 if any_has_span() => median(operands),
        Op::Canonicalize | Op::FpExt | Op::FpTrunc if any_has_span() => span(0),
        Op::Floor | Op::Ceil | Op::FTrunc | Op::Rint | Op::Round => {
            Span::of_whole_numbers(span(0).low.floor(), span(0).high.ceil())
        }
        Op::Fract => Span { low: 0.0, high: 1.0, smallest: 0.0 },
        Op::CvtUbyte => Span::of_whole_numbers(0.0, 255.0),
        Op::SiToFp => {
            let (least, greatest) = operands[0].signed_range();
            Span { smallest: 1.0, ..Span::of_whole_numbers(least as f64, greatest as f64).widened() }
        }
        Op::UiToFp => {
            let (least, greatest) = operands[0].unsigned_range();
            Span { smallest: 1.0, ..Span::of_whole_numbers(least as f64, greatest as f64).widened() }
        }
        _ => return None,
    };
    Some(exact.rounded(format))
}

/// The maximum, or seen through a negation the minimum. It passes over a NaN.
fn greater(a: &Facts, b: &Facts, seen: fn(Span) -> Span) -> Span {
    let (x, y) = (seen(a.read_span()), seen(b.read_span()));
    let sure_low = |facts: &Facts, span: Span| if facts.classes() & NAN == 0 { span.low } else { f64::NEG_INFINITY };
    let either = x.joined(y);
    seen(Span { low: either.low.max(sure_low(a, x)).max(sure_low(b, y)), ..either })
}

fn median(operands: &[Facts]) -> Span {
    let [a, b, c] = [0, 1, 2].map(|index| operands[index].read_span());
    let middle = |x: f64, y: f64, z: f64| x.min(y).max(x.max(y).min(z));
    let (low, high) = (middle(a.low, b.low, c.low), middle(a.high, b.high, c.high));
    let may_be_nan = (0..3).filter(|&index| operands[index].classes() & NAN != 0);
    let least_of_others = |index: usize| greater(&operands[(index + 1) % 3], &operands[(index + 2) % 3], Span::negated);
    may_be_nan.map(least_of_others).fold(Span { low, high, ..a.joined(b).joined(c) }, Span::joined)
}

/// The span of what hands a float on without arithmetic: a select, or a change of sign.
#[inline]
pub(super) fn passed_on(op: Op, width: u8, operands: &[Facts]) -> Option<Span> {
    let format = Format::try_of(width)?;
    match op {
        Op::Select => {
            let is_number = |bits: u64| format.class_of(bits) & (DENORMAL | NAN) == 0;
            let is_bounded = |arm: &Facts| arm.range.bounds_floats() || arm.as_constant().is_some_and(is_number);
            operands[1..].iter().all(is_bounded).then(|| operands[1].span().joined(operands[2].span()))
        }
        Op::And | Op::Xor => {
            let side = operands.iter().position(|operand| operand.range.bounds_floats())?;
            let (bits, span) = (operands[1 - side].as_constant()?, operands[side].span());
            match op {
                Op::Xor => (bits == format.sign()).then(|| span.negated()),
                _ => (bits == format.sign() - 1).then(|| Span {
                    low: span.low.max(-span.high).max(0.0),
                    high: span.largest(),
                    ..span
                }),
            }
        }
        _ => None,
    }
}
