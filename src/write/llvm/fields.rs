//! The operators that only the intrinsics of some processors can express.

use super::body::{FunctionBody, IrValue};
use crate::ir::{Op, Scalar, Type, fp8};
use crate::write::ReadAs;

impl FunctionBody {
    /// `None` for any other operator, and for a conversion whose format does not depend on the processor.
    pub fn packed_intrinsic(&mut self, op: Op, operands: &[IrValue]) -> Option<IrValue> {
        let (single, word) = (Scalar::float(32), Scalar::int(32));
        if op == Op::Dot2F {
            let [a, b] = [0, 1].map(|side| {
                let factor = self.read(operands[side], ReadAs::Integer).text;
                self.bitcast(factor, word.into(), Type { element: Scalar::float(16), lanes: 2 })
            });
            let (addend, ty) = (self.read(operands[2], ReadAs::Float), "<2 x half>");
            let call = format_args!("call float @llvm.amdgcn.fdot2({ty} {a}, {ty} {b}, {addend}, i1 false)");
            return Some(self.instruction(single, call));
        }
        let format = self.as_constant(*operands.last().filter(|_| op.converts_fp8())?)?.bits;
        let kind = (format & fp8::NATIVE != 0).then_some(if format & fp8::BF8 == 0 { "fp8" } else { "bf8" })?;
        let first = self.read(operands[0], ReadAs::float_if(op == Op::Fp8Narrow));
        Some(match op {
            Op::Fp8Widen => {
                self.instruction(single, format_args!("call float @llvm.amdgcn.cvt.f32.{kind}({first}, i32 0)"))
            }
            Op::Fp8WidenPair => {
                let bytes = self.line(format_args!("zext {first} to i32"));
                let both =
                    self.line(format_args!("call <2 x float> @llvm.amdgcn.cvt.pk.f32.{kind}(i32 {bytes}, i1 false)"));
                self.instruction(Scalar::int(64), format_args!("bitcast <2 x float> {both} to i64"))
            }
            _ => {
                let second = self.read(operands[1], ReadAs::Float);
                let both = self.line(format_args!(
                    "call i32 @llvm.amdgcn.cvt.pk.{kind}.f32({first}, {second}, i32 undef, i1 false)"
                ));
                self.instruction(Scalar::int(16), format_args!("trunc i32 {both} to i16"))
            }
        })
    }
}
