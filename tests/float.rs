//! Float arithmetic and conversions, against the software floats of `rustc_apfloat`.

use rustc_apfloat::ieee::{Double, Half, Single};
use rustc_apfloat::{Float, FloatConvert, Round};

use crate::ir::bits::signed;
use crate::ir::float::Format;
use crate::ir::{Concrete, Domain, FloatMode, Op, Word};
use crate::verify::Values;

fn word<F: Float>(value: F) -> Word {
    let width = F::BITS as u8;
    Word { bits: if value.is_nan() { Format::of(width).quiet_nan() } else { value.to_bits() as u64 }, width }
}

fn float<F: Float>(word: Word) -> F {
    F::from_bits(word.bits.into())
}

fn agrees(op: Op, operands: &[Word], expected: Word) {
    assert_eq!(Concrete(FloatMode::default()).apply(op, expected.width, operands), expected, "{op:?} of {operands:x?}");
}

fn converts<F: FloatConvert<T>, T: Float>(op: Op, round: Round, x: Word) {
    agrees(op, &[x], word(float::<F>(x).convert_r(round, &mut false).value));
}

fn unary<F: Float>(x: Word) {
    let roundings = [
        (Op::Floor, Round::TowardNegative),
        (Op::Ceil, Round::TowardPositive),
        (Op::FTrunc, Round::TowardZero),
        (Op::Rint, Round::NearestTiesToEven),
        (Op::Round, Round::NearestTiesToAway),
    ];
    let value = float::<F>(x);
    roundings.into_iter().for_each(|(op, round)| agrees(op, &[x], word(value.round_to_integral(round).value)));
    for width in [16, 32, 64] {
        let integer = |bits| Concrete(FloatMode::default()).constant(width, bits);
        agrees(Op::FpToSiSat, &[x], integer(value.to_i128(width.into()).value as u64));
        agrees(Op::FpToUiSat, &[x], integer(value.to_u128(width.into()).value as u64));
    }
}

fn arithmetic<F: Float>(values: &mut Values) {
    let width = F::BITS as u8;
    let [x, y, z] = [(); 3].map(|()| Word { bits: values.float(Format::of(width)), width });
    let [a, b, c] = [x, y, z].map(float::<F>);
    unary::<F>(x);
    agrees(Op::FAdd, &[x, y], word((a + b).value));
    agrees(Op::FSub, &[x, y], word((a - b).value));
    agrees(Op::FMul, &[x, y], word((a * b).value));
    agrees(Op::FDiv, &[x, y], word((a / b).value));
    agrees(Op::Fma, &[x, y, z], word(a.mul_add(b, c).value));
    // What is left of a product when its rounded value is taken away shows any second rounding.
    let rounded = -(a * b).value;
    agrees(Op::Fma, &[x, y, word(rounded)], word(a.mul_add(b, rounded).value));
    let exponent = Word { bits: values.integer(32) ^ [0, 0xffff_ffff][values.rng.usize(..2)], width: 32 };
    agrees(Op::Ldexp, &[x, exponent], word(a.scalbn(exponent.bits as i32)));
    for width in [16, 32, 64] {
        let n = Word { bits: values.integer(width), width };
        agrees(Op::UiToFp, &[n], word(F::from_u128(n.bits.into()).value));
        agrees(Op::SiToFp, &[n], word(F::from_i128(signed(n.bits, width).into()).value));
    }
}

fn narrows(single: u64, double: u64) {
    let (single, double) = (Word { bits: single, width: 32 }, Word { bits: double, width: 64 });
    converts::<Single, Half>(Op::FpTrunc, Round::NearestTiesToEven, single);
    converts::<Single, Half>(Op::FpTruncRtz, Round::TowardZero, single);
    converts::<Double, Half>(Op::FpTrunc, Round::NearestTiesToEven, double);
    converts::<Double, Single>(Op::FpTrunc, Round::NearestTiesToEven, double);
}

#[test]
fn every_half_converts_and_rounds_alike() {
    for bits in 0..=0xffff {
        let half = Word { bits, width: 16 };
        unary::<Half>(half);
        converts::<Half, Single>(Op::FpExt, Round::NearestTiesToEven, half);
        converts::<Half, Double>(Op::FpExt, Round::NearestTiesToEven, half);
        // The value itself and the tie above it, each with its nearest neighbours.
        let [this, next] = [bits, (bits + 1) & 0xffff].map(|bits| Format::of(16).decode(bits).clamp(-65536.0, 65536.0));
        for value in [this, this.midpoint(next)] {
            for step in [-1, 0, 1] {
                let single = (value as f32).to_bits().wrapping_add_signed(step);
                narrows(single.into(), value.to_bits().wrapping_add_signed(step.into()));
            }
        }
    }
}

#[test]
fn arithmetic_agrees_in_every_format() {
    fn property(seed: u64) {
        let values = &mut Values::new(seed, &[]);
        for _ in 0..50 {
            arithmetic::<Half>(values);
            arithmetic::<Single>(values);
            arithmetic::<Double>(values);
            narrows(values.float(Format::of(32)), values.float(Format::of(64)));
        }
    }
    crate::common::random::check(1000, property as fn(u64));
}
