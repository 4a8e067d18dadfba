//! The operations that source languages have, and their signatures.

use super::Packed;
use crate::ir::{Flags, Op, Slot, float::relation};

/// An operation on scalars or vectors. Each becomes a few [`Op`]s for every lane.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Operation {
    Plain(Op),
    /// A comparison with its operands exchanged.
    Swapped(Op),
    /// `fcmp` with this set of relations.
    Compare(u8),
    /// `ucmp` or `scmp`, by its "less than".
    ThreeWay(Op),
    /// `ushl.sat` or `sshl.sat`, by the shift that undoes it.
    ShlSat(Op),
    /// A funnel shift of a value with itself.
    Rotate(Op),
    Not,
    Negate,
    AlignByte,
    /// Converts this byte to a float.
    Ubyte(u8),
    /// A 64-bit product, by the operators that give its low and high words.
    WideProduct(Op, Op),
    /// Extends the sign of a constant number of low bits.
    SextInReg,
    Freeze,

    Bitcast,
    Extract,
    Insert,
    Shuffle,
    /// A vector from any number of lanes.
    Build,
    PackRtz,
    /// Combines all lanes.
    Reduce(Op),
    /// Combines a first value with each lane in turn.
    ReduceFrom(Op),
    /// A vector with one value in every lane.
    Splat,
    /// A float to a whole power.
    Power,
    /// `fptrunc` that rounds some other way than to nearest.
    Narrow(Toward),
    Packed(Packed),
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Toward {
    Zero,
    Up,
    Down,
}

/// How many lanes an operand has.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Spread {
    AsResult,
    /// One lane serves for all.
    AsResultOrOne,
    AsFirst,
    One,
    Two,
    Free,
}

impl Operation {
    /// The comparison for a predicate of `icmp`.
    pub fn integer_compare(predicate: &str) -> Option<Self> {
        INTEGER_PREDICATES.iter().find(|(name, _)| *name == predicate).map(|&(_, operation)| operation)
    }

    /// The comparison for a predicate of `fcmp`.
    pub fn float_compare(predicate: &str) -> Option<Self> {
        relation::NAMES.iter().position(|&name| name == predicate).map(|set| Self::Compare(set as u8))
    }

    /// The two members of the result of `frexp`, or of `NAME.with.overflow`.
    pub fn two_results(name: &str) -> Option<[Self; 2]> {
        if name == "frexp" {
            return Some([Op::FrexpMant, Op::FrexpExp].map(Self::Plain));
        }
        let operators = match name.strip_suffix(".with.overflow")? {
            "uadd" => [Op::Add, Op::Carry],
            "sadd" => [Op::Add, Op::SAddOverflow],
            "usub" => [Op::Sub, Op::Ult],
            "ssub" => [Op::Sub, Op::SSubOverflow],
            "umul" => [Op::Mul, Op::UMulOverflow],
            "smul" => [Op::Mul, Op::SMulOverflow],
            _ => return None,
        };
        Some(operators.map(Self::Plain))
    }

    /// The element types of the operands and the result. [`Self::Build`] repeats its one operand, and
    /// [`Self::Bitcast`] leaves both types free.
    #[inline]
    pub fn signature(self) -> (&'static [Slot], Slot) {
        use Slot::*;
        match self {
            Self::Plain(Op::Ldexp) | Self::Power => (&[Float, OtherInt], Float),
            Self::Plain(Op::Load) => (&[I32], Any),
            Self::Plain(Op::Store) => (&[Any, I32], I32),
            Self::Narrow(_) => (&[OtherFloat], Float),
            Self::Packed(packed) => packed.signature(),
            Self::Plain(op) | Self::Swapped(op) | Self::ReduceFrom(op) => (op.operands(), op.result()),
            Self::Compare(_) => (&[Float, Float], Bit),
            Self::ThreeWay(_) => (&[Int, Int], OtherInt),
            Self::ShlSat(_) | Self::Rotate(_) | Self::SextInReg => (&[Int, Count], Int),
            Self::Not | Self::Negate => (&[Int], Int),
            Self::AlignByte => (&[I32, I32, I32], I32),
            Self::Ubyte(_) => (&[I32], F32),
            Self::WideProduct(..) => (&[I32, I32], Int),
            Self::Freeze | Self::Bitcast | Self::Build | Self::Splat => (&[Any], Any),
            Self::Extract => (&[Any, OtherInt], Any),
            Self::Insert => (&[Any, Any, OtherInt], Any),
            Self::Shuffle => (&[Any, Any, I32], Any),
            Self::PackRtz => (&[F32, F32], F16),
            Self::Reduce(op) => (&op.operands()[..1], op.result()),
        }
    }

    #[inline]
    pub fn spread(self, operand: usize) -> Spread {
        match (self, operand) {
            (Self::Bitcast | Self::Extract | Self::Shuffle | Self::Reduce(_), 0) => Spread::Free,
            (Self::Plain(Op::Store), 0) | (Self::ReduceFrom(_), 1) => Spread::Free,
            (Self::Packed(packed), 0 | 1) if packed.takes_pairs() => Spread::Two,
            (Self::Packed(_) | Self::ReduceFrom(_) | Self::Splat, _) => Spread::One,
            (Self::Plain(Op::Load | Op::Store | Op::AtomicAdd), _) => Spread::One,
            (Self::Shuffle, 1) => Spread::AsFirst,
            (Self::Insert, 0) | (Self::Shuffle, _) => Spread::AsResult,
            (Self::Extract | Self::Insert | Self::Build | Self::PackRtz, _) => Spread::One,
            (Self::Plain(Op::Select), 0) => Spread::AsResultOrOne,
            (Self::Plain(Op::Select), _) => Spread::AsResult,
            _ if self.signature().0[operand] == self.signature().0[0] => Spread::AsResult,
            _ => Spread::AsResultOrOne,
        }
    }

    /// The lanes of the result, where the operation and its number of operands fix them.
    #[inline]
    pub fn result_lanes(self, operands: usize) -> Option<usize> {
        match self {
            Self::Packed(Packed::WidenPair(_)) => Some(2),
            Self::Packed(_) | Self::ReduceFrom(_) => Some(1),
            Self::Extract | Self::Reduce(_) | Self::Plain(Op::Store | Op::AtomicAdd) => Some(1),
            Self::Build | Self::PackRtz => Some(operands),
            _ => None,
        }
    }

    /// Whether LLVM's fast-math flags can stand on this operation, given the kind of its result.
    #[inline]
    pub fn takes_fast_math(self, gives_float: bool) -> bool {
        match self {
            Self::Compare(_) | Self::ReduceFrom(_) | Self::Power => true,
            Self::Plain(op) => op.takes_fast_math(gives_float),
            _ => false,
        }
    }

    /// The integer flags that LLVM allows on this operation.
    #[inline]
    pub fn integer_flags(self) -> Flags {
        match self {
            Self::Plain(op) | Self::Swapped(op) => Flags::integer_flags_of(op),
            _ => Flags::empty(),
        }
    }

    /// Whether the operation has a form that is poison outside its usual domain.
    #[inline]
    pub fn may_be_partial(self) -> bool {
        use Op::*;
        matches!(self, Self::Plain(Shl | LShr | AShr | Ctlz | Cttz | Abs | FpToSi | FpToUi))
    }
}

pub const INTEGER_PREDICATES: [(&str, Operation); 10] = [
    ("eq", Operation::Plain(Op::Eq)),
    ("ne", Operation::Plain(Op::Ne)),
    ("ult", Operation::Plain(Op::Ult)),
    ("ule", Operation::Plain(Op::Ule)),
    ("slt", Operation::Plain(Op::Slt)),
    ("sle", Operation::Plain(Op::Sle)),
    ("ugt", Operation::Swapped(Op::Ult)),
    ("uge", Operation::Swapped(Op::Ule)),
    ("sgt", Operation::Swapped(Op::Slt)),
    ("sge", Operation::Swapped(Op::Sle)),
];
