//! The intrinsics that are understood.

use crate::ir::Op;
use crate::read::build::Operation::{self, *};
use crate::read::build::Packed::*;
use crate::read::build::Toward;

const FP8: u8 = 0;
const BF8: u8 = crate::ir::fp8::BF8 as u8;

macro_rules! intrinsics {
    ($($($name:literal)|+ => $operation:expr,)*) => {
        /// Names without `llvm.` and type suffixes.
        pub const NAMES: &[&str] = &[$($($name),+),*];

        pub fn named(name: &str) -> Option<Operation> {
            match name { $($($name)|+ => Some($operation),)* _ => None }
        }
    };
}

intrinsics! {
    "fshl" => Plain(Op::Fshl),
    "fshr" | "amdgcn.alignbit" => Plain(Op::Fshr),
    "umin" => Plain(Op::UMin),
    "umax" => Plain(Op::UMax),
    "smin" => Plain(Op::SMin),
    "smax" => Plain(Op::SMax),
    "abs" => Plain(Op::Abs),
    "ctpop" => Plain(Op::Ctpop),
    "ctlz" => Plain(Op::Ctlz),
    "cttz" => Plain(Op::Cttz),
    "bitreverse" => Plain(Op::Bitreverse),
    "bswap" => Plain(Op::Bswap),
    "uadd.sat" => Plain(Op::UAddSat),
    "usub.sat" => Plain(Op::USubSat),
    "sadd.sat" => Plain(Op::SAddSat),
    "ssub.sat" => Plain(Op::SSubSat),
    "ushl.sat" => ShlSat(Op::LShr),
    "sshl.sat" => ShlSat(Op::AShr),
    "ucmp" => ThreeWay(Op::Ult),
    "scmp" => ThreeWay(Op::Slt),

    "fabs" => Plain(Op::FAbs),
    "copysign" => Plain(Op::CopySign),
    "sqrt" => Plain(Op::Sqrt),
    "fma" => Plain(Op::Fma),
    "fmuladd" => Plain(Op::FMulAdd),
    "minnum" | "minimumnum" => Plain(Op::FMin),
    "maxnum" | "maximumnum" => Plain(Op::FMax),
    "minimum" => Plain(Op::Minimum),
    "maximum" => Plain(Op::Maximum),
    "canonicalize" => Plain(Op::Canonicalize),
    "floor" => Plain(Op::Floor),
    "ceil" => Plain(Op::Ceil),
    "trunc" => Plain(Op::FTrunc),
    "rint" | "nearbyint" | "roundeven" => Plain(Op::Rint),
    "round" => Plain(Op::Round),
    "ldexp" | "amdgcn.ldexp" => Plain(Op::Ldexp),
    "is.fpclass" | "amdgcn.class" => Plain(Op::Class),
    "exp2" => Plain(Op::Exp2),
    "exp" => Plain(Op::Exp),
    "exp10" => Plain(Op::Exp10),
    "log2" => Plain(Op::Log2),
    "log" => Plain(Op::Log),
    "log10" => Plain(Op::Log10),
    "sin" => Plain(Op::Sin),
    "cos" => Plain(Op::Cos),
    "powi" => Power,
    "fptosi.sat" => Plain(Op::FpToSiSat),
    "fptoui.sat" => Plain(Op::FpToUiSat),

    "vector.reduce.add" => Reduce(Op::Add),
    "vector.reduce.mul" => Reduce(Op::Mul),
    "vector.reduce.and" => Reduce(Op::And),
    "vector.reduce.or" => Reduce(Op::Or),
    "vector.reduce.xor" => Reduce(Op::Xor),
    "vector.reduce.umin" => Reduce(Op::UMin),
    "vector.reduce.umax" => Reduce(Op::UMax),
    "vector.reduce.smin" => Reduce(Op::SMin),
    "vector.reduce.smax" => Reduce(Op::SMax),
    "vector.reduce.fmin" => Reduce(Op::FMin),
    "vector.reduce.fmax" => Reduce(Op::FMax),
    "vector.reduce.fminimum" => Reduce(Op::Minimum),
    "vector.reduce.fmaximum" => Reduce(Op::Maximum),
    "vector.reduce.fadd" => ReduceFrom(Op::FAdd),
    "vector.reduce.fmul" => ReduceFrom(Op::FMul),

    "amdgcn.ubfe" => Plain(Op::Ubfe),
    "amdgcn.sbfe" => Plain(Op::Sbfe),
    "amdgcn.perm" => Plain(Op::Perm),
    "amdgcn.alignbyte" => AlignByte,
    "amdgcn.mul.u24" => Plain(Op::MulU24),
    "amdgcn.mul.i24" => Plain(Op::MulI24),
    "amdgcn.mulhi.u24" => Plain(Op::MulHiU24),
    "amdgcn.mulhi.i24" => Plain(Op::MulHiI24),
    "amdgcn.fmad.ftz" => Plain(Op::Mad),
    "amdgcn.fmed3" => Plain(Op::FMed3),
    "amdgcn.fract" => Plain(Op::Fract),
    "amdgcn.rcp" => Plain(Op::Rcp),
    "amdgcn.rsq" => Plain(Op::Rsq),
    "amdgcn.sqrt" => Plain(Op::SqrtEstimate),
    "amdgcn.exp2" => Plain(Op::Exp2Estimate),
    "amdgcn.log" => Plain(Op::Log2Estimate),
    "amdgcn.sin" => Plain(Op::SinEstimate),
    "amdgcn.cos" => Plain(Op::CosEstimate),
    "amdgcn.frexp.mant" => Plain(Op::FrexpMant),
    "amdgcn.frexp.exp" => Plain(Op::FrexpExp),
    "amdgcn.div.fixup" => Plain(Op::DivFixup),
    "amdgcn.cvt.pkrtz" => PackRtz,
    "amdgcn.udot2" => Packed(Dot(Op::Dot2U)),
    "amdgcn.sdot2" => Packed(Dot(Op::Dot2S)),
    "amdgcn.udot4" => Packed(Dot(Op::Dot4U)),
    "amdgcn.sdot4" => Packed(Dot(Op::Dot4S)),
    "amdgcn.udot8" => Packed(Dot(Op::Dot8U)),
    "amdgcn.sdot8" => Packed(Dot(Op::Dot8S)),
    "amdgcn.fdot2" => Packed(Dot(Op::Dot2F)),
    "amdgcn.sudot4" => Packed(MixedDot(8)),
    "amdgcn.sudot8" => Packed(MixedDot(4)),
    "amdgcn.cvt.f32.fp8" => Packed(Widen(FP8)),
    "amdgcn.cvt.f32.bf8" => Packed(Widen(BF8)),
    "amdgcn.cvt.pk.f32.fp8" => Packed(WidenPair(FP8)),
    "amdgcn.cvt.pk.f32.bf8" => Packed(WidenPair(BF8)),
    "amdgcn.cvt.pk.fp8" => Packed(NarrowPair(FP8)),
    "amdgcn.cvt.pk.bf8" => Packed(NarrowPair(BF8)),
}

/// A name without the types that overloading adds, as in `.v2f16.i32`.
pub fn without_types(mut name: &str) -> &str {
    while let Some(dot) = name.bytes().rposition(|byte| byte == b'.') {
        let (stem, suffix) = (&name[..dot], &name.as_bytes()[dot + 1..]);
        let is_type = matches!(suffix, [b'i' | b'f' | b'v', b'0'..=b'9', ..] | b"bf16");
        // In `mul.i24` the last part belongs to the name.
        if !is_type
            || (suffix == b"i24" && (stem.ends_with("mulhi") || stem.ends_with("mul") && !stem.contains("reduce")))
        {
            break;
        }
        name = stem;
    }
    name
}

/// The known names one slip away. Any further, and the name is more likely another intrinsic.
pub fn near(name: &str) -> impl Iterator<Item = &str> {
    NAMES.iter().copied().filter(move |known| strsim::osa_distance(name, known) == 1)
}

/// `fptrunc.round`, by what follows `round.` in its last argument.
pub fn rounding(mode: &str) -> Option<Operation> {
    Some(match mode {
        "tonearest" => Plain(Op::FpTrunc),
        "towardzero" => Narrow(Toward::Zero),
        "upward" => Narrow(Toward::Up),
        "downward" => Narrow(Toward::Down),
        _ => return None,
    })
}

/// Whether a call only informs the optimiser or the debugger.
pub fn is_hint(name: &str) -> bool {
    name.starts_with("dbg.") || matches!(name, "assume" | "donothing" | "experimental.noalias.scope.decl")
}
