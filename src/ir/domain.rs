//! Interpretations of operators. Folding, simulation, analysis, expansion and SMT export are each one [`Domain`].

use super::bits::mask;
use super::float::Format;
use super::{FloatMode, Kernel, Op, Shape, define, with_core};

/// A kind of value that operators can be applied to.
pub trait Domain {
    type Value: Copy;

    fn width(&self, value: Self::Value) -> u8;

    /// Bits above the width are ignored. A domain that has over 64 bits extends these by sign.
    fn constant(&mut self, width: u8, bits: u64) -> Self::Value;

    /// A domain handles the core operators itself, and may leave any other to [`define`].
    fn apply(&mut self, op: Op, width: u8, operands: &[Self::Value]) -> Self::Value;

    /// Applies an operator whose result is one bit or as wide as its first operand.
    #[inline]
    fn op<const N: usize>(&mut self, op: Op, operands: [Self::Value; N]) -> Self::Value {
        let width = match op.result() {
            super::Slot::Bit => 1,
            _ => self.width(operands[usize::from(op == Op::Select)]),
        };
        self.apply(op, width, &operands)
    }

    /// Applies an operator to a value and a constant of the same width.
    #[inline]
    fn op_with(&mut self, op: Op, value: Self::Value, bits: u64) -> Self::Value {
        let width = match op.operands()[1] {
            super::Slot::Count => self.width(value).min(32),
            super::Slot::I32 => 32,
            _ => self.width(value),
        };
        let constant = self.constant(width, bits);
        self.op(op, [value, constant])
    }

    #[inline]
    fn not(&mut self, value: Self::Value) -> Self::Value {
        self.op_with(Op::Xor, value, u64::MAX)
    }

    #[inline]
    fn negate(&mut self, value: Self::Value) -> Self::Value {
        let zero = self.constant(self.width(value), 0);
        self.op(Op::Sub, [zero, value])
    }

    /// Truncates or zero-extends.
    #[inline]
    fn resize(&mut self, value: Self::Value, width: u8) -> Self::Value {
        match self.width(value).cmp(&width) {
            std::cmp::Ordering::Less => self.apply(Op::ZExt, width, &[value]),
            std::cmp::Ordering::Equal => value,
            std::cmp::Ordering::Greater => self.apply(Op::Trunc, width, &[value]),
        }
    }

    #[inline]
    fn float(&mut self, width: u8, value: f64) -> Self::Value {
        self.constant(width, Format::of(width).encode(value))
    }

    /// Whether two floats compare in one of the given [`relation`](super::float::relation)s.
    #[inline]
    fn compare(&mut self, a: Self::Value, b: Self::Value, relations: u64) -> Self::Value {
        let relations = self.constant(32, relations);
        self.op(Op::FCmp, [a, b, relations])
    }
}

/// A bit pattern and its width.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Default)]
pub struct Word {
    pub bits: u64,
    pub width: u8,
}

/// Plain evaluation, in a float mode.
#[derive(Debug, Clone, Copy)]
pub struct Concrete(pub FloatMode);

struct Once<'a>(&'a [Word]);

impl Kernel for Once<'_> {
    type Output = u64;

    #[inline(always)]
    fn run(self, function: impl Fn(u64, u64, u64) -> u64) -> u64 {
        let operand = |index: usize| self.0.get(index).map_or(0, |word| word.bits);
        function(operand(0), operand(1), operand(2))
    }
}

impl Domain for Concrete {
    type Value = Word;

    #[inline]
    fn width(&self, value: Word) -> u8 {
        value.width
    }

    #[inline]
    fn constant(&mut self, width: u8, bits: u64) -> Word {
        Word { bits: bits & mask(width), width }
    }

    fn apply(&mut self, op: Op, width: u8, operands: &[Word]) -> Word {
        match with_core(op, Shape { result: width, source: operands[0].width, mode: self.0 }, Once(operands)) {
            Some(bits) => Word { bits, width },
            None => define(self, op, width, operands),
        }
    }
}

/// The result of an operator on constants, unless the hardware or a dynamic mode leaves some of its bits open.
#[inline]
pub fn fold(op: Op, width: u8, operands: &[Word], mode: FloatMode) -> Option<u64> {
    let bits = Concrete(mode).apply(op, width, operands).bits;
    let open = op.is_opaque() || (op.is_arithmetic() && Format::of(width).is_nan(bits));
    let differs = |mode| Concrete(mode).apply(op, width, operands).bits != bits;
    let varies = mode.is_dynamic() && mode.possibilities().any(differs);
    (!open && !varies).then_some(bits)
}
