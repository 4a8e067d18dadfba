//! Dot products of the fields of two words.

use super::{Domain, Op, term};

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Dot {
    /// The bits in each field.
    pub size: u8,
    /// For each word.
    pub signed: [bool; 2],
}

const OPERATORS: [(Op, Dot); 8] = [
    (Op::Dot2U, Dot { size: 16, signed: [false, false] }),
    (Op::Dot2S, Dot { size: 16, signed: [true, true] }),
    (Op::Dot4U, Dot { size: 8, signed: [false, false] }),
    (Op::Dot4S, Dot { size: 8, signed: [true, true] }),
    (Op::Dot4SU, Dot { size: 8, signed: [true, false] }),
    (Op::Dot8U, Dot { size: 4, signed: [false, false] }),
    (Op::Dot8S, Dot { size: 4, signed: [true, true] }),
    (Op::Dot8SU, Dot { size: 4, signed: [true, false] }),
];

impl Dot {
    pub fn of(op: Op) -> Option<Self> {
        OPERATORS.into_iter().find(|&(known, _)| known == op).map(|(_, dot)| dot)
    }

    /// The sum as one operator. There is none for halves of unlike signedness.
    pub fn apply<D: Domain>(self, d: &mut D, [a, b]: [D::Value; 2]) -> Option<D::Value> {
        if self.signed == [false, true] {
            return Self { signed: [true, false], ..self }.apply(d, [b, a]);
        }
        OPERATORS.into_iter().find(|&(_, dot)| dot == self).map(|(op, _)| d.op(op, [a, b]))
    }

    /// The sum product by product, in 32 or 64 bits.
    pub fn sum<D: Domain>(self, d: &mut D, words: [D::Value; 2], width: u8) -> D::Value {
        (0..32).step_by(self.size.into()).fold(d.constant(width, 0), |sum, offset| {
            let [x, y] = [0, 1].map(|side| {
                let (take, extend) = if self.signed[side] { (Op::Sbfe, Op::SExt) } else { (Op::Ubfe, Op::ZExt) };
                let [offset, size] = [offset, self.size.into()].map(|count| d.constant(32, count));
                let field = d.op(take, [words[side], offset, size]);
                if width == 32 { field } else { d.apply(extend, width, &[field]) }
            });
            term!(d, (Add sum (Mul x y)))
        })
    }
}
