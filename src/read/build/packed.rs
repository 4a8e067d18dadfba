//! The intrinsics on the fields of a word: dot products, and conversions of 8-bit floats.

use super::{Builder, Clash, Lane, Value};
use crate::ir::bits::mask;
use crate::ir::dot::Dot;
use crate::ir::words::words;
use crate::ir::{Dag, Domain, Flags, Id, Op, Slot, fp8, term};

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Packed {
    /// Two factors, an addend, and whether the sum saturates.
    Dot(Op),
    /// The same for fields of this size, with a flag before each factor that says whether it is signed.
    MixedDot(u8),
    /// From here on, by [`fp8::BF8`] or 0. This one takes a word and the number of a byte.
    Widen(u8),
    /// A word, and whether the pair is its high half.
    WidenPair(u8),
    /// Two floats, a word, and whether they replace its high half.
    NarrowPair(u8),
}

impl Packed {
    pub fn signature(self) -> (&'static [Slot], Slot) {
        use Slot::*;
        match self {
            Self::Dot(Op::Dot2F) => (&[F16, F16, F32, Bit], F32),
            Self::Dot(Op::Dot2U | Op::Dot2S) => (&[I16, I16, I32, Bit], I32),
            Self::Dot(_) => (&[I32, I32, I32, Bit], I32),
            Self::MixedDot(_) => (&[Bit, I32, Bit, I32, I32, Bit], I32),
            Self::Widen(_) => (&[I32, I32], F32),
            Self::WidenPair(_) => (&[I32, Bit], F32),
            Self::NarrowPair(_) => (&[F32, F32, I32, Bit], I32),
        }
    }

    /// Whether its first two operands are vectors of two lanes.
    pub fn takes_pairs(self) -> bool {
        matches!(self, Self::Dot(Op::Dot2F | Op::Dot2U | Op::Dot2S))
    }
}

impl Builder {
    pub(super) fn packed(&mut self, packed: Packed, operands: &[Value]) -> Result<(), Clash> {
        let ids: Vec<Id> = operands.iter().map(|&operand| self.word(operand)).collect();
        let d = &mut self.dag;
        let constant = |d: &Dag, index: usize| {
            d[ids[index]].as_constant().ok_or_else(|| Clash::new(Some(index), "needs a constant"))
        };
        let last = constant(d, ids.len() - 1)?;
        let format = |d: &mut Dag, kind: u8| d.constant(32, fp8::NATIVE | u64::from(kind));
        let result = match packed {
            Packed::Dot(op) => match Dot::of(op) {
                Some(dot) if last == 1 => saturated_dot(d, dot, [ids[0], ids[1], ids[2]]),
                Some(_) => term!(d, (Add {d.op(op, [ids[0], ids[1]])} {ids[2]})),
                None if last == 1 => term!(d, (Clamp {d.apply(op, 32, &ids[..3])})),
                None => d.apply(op, 32, &ids[..3]),
            },
            Packed::MixedDot(size) => {
                let dot = Dot { size, signed: [constant(d, 0)? == 1, constant(d, 2)? == 1] };
                let sum = dot.apply(d, [ids[1], ids[3]]).expect("bytes and nibbles may have any signs");
                d.op(if last == 1 { Op::SAddSat } else { Op::Add }, [sum, ids[4]])
            }
            Packed::Widen(_) if last > 3 => return Err(Clash::new(Some(1), "needs the number of a byte, from 0 to 3")),
            Packed::Widen(kind) if last == 0 => term!(d, (Fp8Widen {ids[0]} {format(d, kind)})),
            Packed::Widen(kind) => {
                term!(d, (Fp8Widen (Ubfe {ids[0]} {d.constant(32, 8 * last)} {d.constant(32, 8)}) {format(d, kind)}))
            }
            Packed::WidenPair(kind) => {
                let operands = [d.apply(if last == 1 { Op::Hi } else { Op::Trunc }, 16, &ids[..1]), format(d, kind)];
                let both = d.apply(Op::Fp8WidenPair, 64, &operands);
                self.lanes.extend(words(d, both).map(Lane::Defined));
                return Ok(());
            }
            Packed::NarrowPair(kind) => {
                // The old word is often poison, which spoils only the half that is kept.
                if d.flags[usize::from(ids[2])].contains(Flags::POISON) {
                    d.flags[usize::from(ids[2])] = Flags::UNDEF;
                }
                let mut halves = [Op::Trunc, Op::Hi].map(|half| d.apply(half, 16, &[ids[2]]));
                let operands = [ids[0], ids[1], format(d, kind)];
                halves[last as usize] = d.apply(Op::Fp8Narrow, 16, &operands);
                d.apply(Op::Pair, 32, &halves)
            }
        };
        self.lanes.push(Lane::Defined(result));
        Ok(())
    }

    /// A scalar, or two 16-bit lanes as one word.
    fn word(&mut self, value: Value) -> Id {
        let mut lane = |index: usize| self.read(self.lanes[value.start + index], value.ty.element.width);
        if value.ty.lanes == 1 {
            return lane(0);
        }
        let halves = [lane(0), lane(1)];
        self.dag.apply(Op::Pair, 32, &halves)
    }
}

fn saturated_dot(d: &mut Dag, dot: Dot, [a, b, addend]: [Id; 3]) -> Id {
    let is_signed = dot.signed[0];
    if dot.size < 16 {
        let sum = dot.apply(d, [a, b]).expect("it is an operator's");
        return d.op(if is_signed { Op::SAddSat } else { Op::UAddSat }, [sum, addend]);
    }
    // Two products of halves can overflow a word by themselves.
    let addend = d.apply(if is_signed { Op::SExt } else { Op::ZExt }, 64, &[addend]);
    let sum = term!(d, (Add {dot.sum(d, [a, b], 64)} addend));
    let limited =
        if is_signed { term!(d, [SMin [SMax sum !mask(31)] mask(31)]) } else { term!(d, [UMin sum mask(32)]) };
    d.resize(limited, 32)
}
