//! A test of one value against a constant.

use smallvec::{SmallVec, smallvec};

use crate::ir::bits::{mask, sign_bit};
use crate::ir::float::{class, relation};
use crate::ir::{Domain, Op};

/// What a test does to the value before it compares.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Reading {
    Whole,
    Magnitude,
    Negated,
    Offset(u64),
    /// Only a few bits. Such tests are related to each other, and not to the rest.
    Masked(u64),
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Comparison {
    Float,
    Unsigned,
    Signed,
    /// The constant is a set of float classes. The value is equal to it if it is in one of them, and else less.
    Classes,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) struct Test {
    pub reading: Reading,
    pub comparison: Comparison,
    pub constant: u64,
    /// The [`relation`]s to the constant in which it holds: some of those that the comparison has, but not all.
    pub relations: u64,
}

impl Reading {
    pub fn apply<D: Domain>(self, d: &mut D, value: D::Value) -> D::Value {
        let sign = sign_bit(d.width(value));
        match self {
            Self::Whole => value,
            Self::Magnitude => d.op_with(Op::And, value, sign - 1),
            Self::Negated => d.op_with(Op::Xor, value, sign),
            Self::Offset(bits) => d.op_with(Op::Add, value, bits),
            Self::Masked(bits) => d.op_with(Op::And, value, bits),
        }
    }
}

impl Comparison {
    /// The relations that a value can have to a constant.
    pub fn relations(self) -> u64 {
        match self {
            Self::Float => relation::ORDERED | relation::UNORDERED,
            Self::Unsigned | Self::Signed => relation::ORDERED,
            Self::Classes => relation::LESS | relation::EQUAL,
        }
    }
}

impl Test {
    pub fn equals(reading: Reading, comparison: Comparison, constant: u64) -> Self {
        Self { reading, comparison, constant, relations: relation::EQUAL }
    }

    pub fn is_float(self) -> bool {
        matches!(self.comparison, Comparison::Float | Comparison::Classes)
    }

    pub fn inverse(self) -> Self {
        Self { relations: self.relations ^ self.comparison.relations(), ..self }
    }

    /// The same term is evaluated to learn what a test means, and built when it is used.
    pub fn apply<D: Domain>(self, d: &mut D, value: D::Value) -> D::Value {
        let value = self.reading.apply(d, value);
        let (constant, with_equal) = (d.constant(d.width(value), self.constant), self.relations & relation::EQUAL != 0);
        let less = match (self.comparison, with_equal) {
            (Comparison::Float, _) => return d.compare(value, constant, self.relations),
            (Comparison::Classes, true) => return d.op_with(Op::Class, value, self.constant),
            (Comparison::Classes, false) => return d.op_with(Op::Class, value, !self.constant & u64::from(class::ALL)),
            (Comparison::Unsigned, false) => Op::Ult,
            (Comparison::Unsigned, true) => Op::Ule,
            (Comparison::Signed, false) => Op::Slt,
            (Comparison::Signed, true) => Op::Sle,
        };
        match self.relations & !relation::EQUAL {
            0 => d.op(Op::Eq, [value, constant]),
            relation::LESS => d.op(less, [value, constant]),
            relation::GREATER => d.op(less, [constant, value]),
            _ => d.op(Op::Ne, [value, constant]),
        }
    }

    /// The bit patterns at which the result may differ from that at the pattern before, besides 0, the sign bit, and
    /// the first of each float class.
    pub fn edges(self, width: u8) -> SmallVec<[u64; 4]> {
        let (sign, next) = (sign_bit(width), self.constant.wrapping_add(1));
        match self.reading {
            Reading::Offset(bits) => {
                [self.constant, next, 0, sign].map(|it| it.wrapping_sub(bits) & mask(width)).into()
            }
            _ if self.comparison == Comparison::Classes => smallvec![],
            _ => [self.constant, next, self.constant ^ sign, next ^ sign].map(|it| it & mask(width)).into(),
        }
    }

    /// About how many instructions it takes.
    pub fn price(self, width: u8) -> u32 {
        let reading = u32::from(matches!(self.reading, Reading::Offset(_) | Reading::Masked(_)));
        let classes = self.constant as u16;
        let is_odd_set = self.comparison == Comparison::Classes && classes != class::negated(classes);
        match width {
            64 if is_odd_set => 6,
            64 if self.comparison == Comparison::Classes => 4,
            64 => 3,
            _ => 1 + reading + u32::from(is_odd_set),
        }
    }
}
