//! Intervals: what is kept of them in [`Facts`], and how they pass through the integer operators.

use super::Facts;
use super::integer::between;
use crate::ir::Op;
use crate::ir::bits::signed_limits;

/// Bounds on a value, beyond those that its bits and classes set. [`Facts::signed_range`] and [`Facts::span`] have both.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Range {
    /// As a signed integer. The ends of the type stand for no bound. Known bits serve for larger values, and a short
    /// type limits how often a bound can move on a cycle of the e-graph.
    pub least: i16,
    pub greatest: i16,
    /// As a float, unless it is NaN.
    pub low: f32,
    pub high: f32,
    /// The least size that it has as a float, unless it is zero or NaN.
    pub smallest: f32,
}

/// No bound is NaN.
impl Eq for Range {}

impl Default for Range {
    fn default() -> Self {
        Self::OPEN
    }
}

impl Range {
    pub const OPEN: Self =
        Self { least: i16::MIN, greatest: i16::MAX, low: f32::NEG_INFINITY, high: f32::INFINITY, smallest: 0.0 };

    #[inline]
    pub(super) fn and(self, other: Self) -> Self {
        Self {
            least: self.least.max(other.least),
            greatest: self.greatest.min(other.greatest),
            low: self.low.max(other.low),
            high: self.high.min(other.high),
            smallest: self.smallest.max(other.smallest),
        }
    }

    #[inline]
    pub fn integers(self) -> (i64, i64) {
        let least = if self.least == i16::MIN { i64::MIN } else { self.least.into() };
        let greatest = if self.greatest == i16::MAX { i64::MAX } else { self.greatest.into() };
        (least, greatest)
    }

    #[inline]
    pub fn bounds_floats(self) -> bool {
        (self.low, self.high, self.smallest) != (Self::OPEN.low, Self::OPEN.high, Self::OPEN.smallest)
    }
}

impl Facts {
    /// These facts, for a signed value that lies between the bounds. Bounds that the width cannot hold say nothing,
    /// since the value may have wrapped.
    pub fn within(self, least: i128, greatest: i128) -> Self {
        let (floor, ceiling) = signed_limits(self.width);
        if least < floor || greatest > ceiling {
            return self;
        }
        let short = |bound: i128| bound.clamp(i16::MIN.into(), i16::MAX.into()) as i16;
        let range = Range { least: short(least), greatest: short(greatest), ..Range::OPEN };
        self.and(Self { range, ..between(self.width, least as i64, greatest as i64) })
    }
}

/// The least and greatest signed results, before they wrap.
#[inline]
pub(super) fn transfer(op: Op, width: u8, operands: &[Facts]) -> Option<(i128, i128)> {
    let range = |index: usize| {
        let (least, greatest) = operands[index].signed_range();
        (i128::from(least), i128::from(greatest))
    };
    let non_negative = |index: usize| Some(range(index)).filter(|range| range.0 >= 0);
    let amount = || operands[1].as_constant().filter(|&amount| amount < width.into());
    let each = |a: (i128, i128), b: (i128, i128), pick: fn(i128, i128) -> i128| (pick(a.0, b.0), pick(a.1, b.1));
    Some(match op {
        _ if width == 1 => return None,
        Op::Add => each(range(0), range(1), |x, y| x + y),
        Op::Sub => {
            let (a, b) = (range(0), range(1));
            (a.0 - b.1, a.1 - b.0)
        }
        Op::Mul => {
            let (a, b) = (range(0), range(1));
            let corners = [a.0 * b.0, a.0 * b.1, a.1 * b.0, a.1 * b.1];
            (corners.into_iter().min()?, corners.into_iter().max()?)
        }
        Op::SMin => each(range(0), range(1), i128::min),
        Op::SMax => each(range(0), range(1), i128::max),
        Op::UMax => each(non_negative(0)?, non_negative(1)?, i128::max),
        Op::UMin => match (non_negative(0), non_negative(1)) {
            (Some(a), Some(b)) => each(a, b, i128::min),
            (a, b) => (0, a.or(b)?.1),
        },
        Op::SMed3 => {
            let (a, b) = (range(0), range(1));
            each(each(a, b, i128::min), each(each(a, b, i128::max), range(2), i128::min), i128::max)
        }
        Op::URem => (0, non_negative(1).filter(|divisor| divisor.0 > 0)?.1 - 1),
        Op::Select => {
            let (a, b) = (range(1), range(2));
            (a.0.min(b.0), a.1.max(b.1))
        }
        // Known bits pass through the rest without loss.
        _ if operands[0].range.integers() == Range::OPEN.integers() => return None,
        Op::Shl => (range(0).0 << amount()?, range(0).1 << amount()?),
        Op::AShr => (range(0).0 >> amount()?, range(0).1 >> amount()?),
        Op::LShr => (non_negative(0)?.0 >> amount()?, range(0).1 >> amount()?),
        Op::ZExt => non_negative(0)?,
        Op::SExt | Op::Trunc => range(0),
        _ => return None,
    })
}
