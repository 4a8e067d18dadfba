//! Divisions that need no reciprocal: exact ones, those by a power of two, and tests of a remainder.

use super::Idioms;
use crate::ir::bits::{mask, signed};
use crate::ir::{Domain, Flags, Id, Node, Op, term};
use crate::lower::promote::Held;

/// How many operations deep a divisor is searched for a power of two.
const MAX_DEPTH: u32 = 3;

/// The inverse of an odd number modulo 2^64. Each Newton step doubles the 3 bits that are right at first.
fn inverse(odd: u64) -> u64 {
    (0..5).fold(odd, |inverse, _| inverse.wrapping_mul(2u64.wrapping_sub(odd.wrapping_mul(inverse))))
}

impl Idioms<'_, '_, '_> {
    pub(super) fn division(&mut self, id: Id) -> Option<Held> {
        let node = self.node(id);
        let (x, y) = (self.value(node[0]), self.value(node[1]));
        let is_signed = matches!(node.op, Op::SDiv | Op::SRem);
        if let Some(quotient) = self.cofactor(node, if is_signed { Flags::NSW } else { Flags::NUW }) {
            let is_remainder = matches!(node.op, Op::URem | Op::SRem);
            return Some(if is_remainder { self.promoter.constant(node.width, 0) } else { quotient });
        }
        match self.constant(node[1]) {
            // Multiplying by an odd number can be undone.
            Some(divisor @ 1..) if self.source.relies_on(id, Flags::EXACT) => {
                let twos = divisor.trailing_zeros();
                let (shift, odd) = match is_signed {
                    true => (Op::AShr, (signed(divisor, node.width) >> twos) as u64),
                    false => (Op::LShr, divisor >> twos),
                };
                let shifted = self.promoter.op_with(shift, x, twos.into());
                Some(term!(self.promoter, [Mul shifted inverse(odd)]))
            }
            None if !is_signed && self.has_one_bit_at_most(node[1], MAX_DEPTH) => Some(match node.op {
                Op::URem => term!(self.promoter, (And x [Add y u64::MAX])),
                _ => {
                    let amount = self.logarithm(node[1]);
                    self.promoter.apply_flagged(Op::LShr, node.width, &[x, amount], Flags::PARTIAL)
                }
            }),
            _ => None,
        }
    }

    /// The quotient, if the dividend is a multiple of the divisor that did not wrap.
    fn cofactor(&mut self, node: Node, no_wrap: Flags) -> Option<Held> {
        let product = Some(self.node(node[0])).filter(|it| it.op == Op::Mul && self.source.has(node[0], no_wrap))?;
        let read = |bits| if no_wrap == Flags::NSW { signed(bits, node.width).into() } else { i128::from(bits) };
        let (other, times) = Self::either_way(product).into_iter().find_map(|(other, factor)| {
            if factor == node[1] {
                return Some((other, 1));
            }
            let (factor, divisor) = (read(self.constant(factor)?), read(self.constant(node[1])?));
            (factor.checked_rem(divisor)? == 0).then(|| (other, factor / divisor))
        })?;
        let other = self.value(other);
        self.source.relies_on(node[0], no_wrap).then(|| term!(self.promoter, [Mul other times as u64]))
    }

    /// Dividing by zero gives poison, so such a divisor is a power of two.
    fn has_one_bit_at_most(&self, id: Id, depth: u32) -> bool {
        let (node, holds) = (self.node(id), |operand| depth > 0 && self.has_one_bit_at_most(operand, depth - 1));
        match node.op {
            Op::Const => node.payload().count_ones() <= 1,
            Op::Shl | Op::LShr | Op::ZExt | Op::Trunc | Op::Bitreverse => holds(node[0]),
            Op::Select => holds(node[1]) && holds(node[2]),
            Op::UMin | Op::UMax => holds(node[0]) && holds(node[1]),
            _ => false,
        }
    }

    /// Of a power of two, in at least 8 bits.
    fn logarithm(&mut self, id: Id) -> Held {
        let node = self.node(id);
        match node.op {
            Op::ZExt => self.logarithm(node[0]),
            Op::Shl | Op::LShr
                if let Some(bit @ 1..) = self.constant(node[0])
                    && self.source.has(id, Flags::PARTIAL) =>
            {
                let amount = self.value(node[1]);
                let amount = self.promoter.resize(amount, amount.width.clamp(8, 32));
                let start = self.promoter.constant(amount.width, bit.ilog2().into());
                self.promoter.op(if node.op == Op::Shl { Op::Add } else { Op::Sub }, [start, amount])
            }
            _ => self.promoter.count_zeros(Op::Cttz, self.value(id), Flags::PARTIAL),
        }
    }

    /// Whether a remainder by a constant is a constant (Granlund and Montgomery, 1994, section 9). Dividing exactly
    /// takes the multiples of the divisor, and only those, to the lowest values.
    pub(super) fn remainder_test(&mut self, node: Node) -> Option<Held> {
        let (rest, wanted) = self.with_constant(node)?;
        let remainder = Some(self.node(rest)).filter(|it| matches!(it.op, Op::URem | Op::SRem))?;
        let (x, width, mut divisor) = (self.value(remainder[0]), remainder.width, self.constant(remainder[1])?);
        if remainder.op == Op::SRem {
            divisor = signed(divisor, width).unsigned_abs();
        }
        if !self.source.is_unshared(rest) || wanted >= divisor || (remainder.op == Op::SRem && wanted != 0) {
            return None;
        }
        let twos = divisor.trailing_zeros();
        let holds = if divisor.is_power_of_two() {
            term!(self.promoter, [Eq [And x divisor - 1] wanted])
        } else {
            // Signed multiples lie on both sides of zero, and are moved up to start there.
            let (offset, greatest) = match remainder.op {
                Op::SRem => ((mask(width - 1) / divisor) << twos, mask(width - 1) / divisor * 2),
                _ => (wanted.wrapping_mul(inverse(divisor >> twos)).wrapping_neg(), (mask(width) - wanted) / divisor),
            };
            let mut quotient = term!(self.promoter, [Add [Mul x inverse(divisor >> twos)] offset]);
            if twos > 0 {
                quotient = term!(self.promoter, (Fshr quotient quotient {self.promoter.constant(32, twos.into())}));
            }
            term!(self.promoter, [Ule quotient greatest])
        };
        Some(if node.op == Op::Eq { holds } else { self.promoter.not(holds) })
    }
}
