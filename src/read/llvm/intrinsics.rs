//! The intrinsics that are understood.

use crate::ir::Op;
use crate::read::build::Operation::{self, *};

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

/// For a library function that the hardware only estimates, advice that names the estimate.
pub fn instead_of(name: &str) -> Option<String> {
    let (estimate, meaning) = match name {
        "exp" | "exp2" | "exp10" => ("exp2", "2 to a power"),
        "log" | "log2" | "log10" => ("log", "the logarithm to base 2"),
        "sin" => ("sin", "the sine of an angle in whole turns"),
        "cos" => ("cos", "the cosine of an angle in whole turns"),
        _ => return None,
    };
    Some(format!("`llvm.amdgcn.{estimate}` is the hardware's less exact estimate of {meaning}"))
}

/// Whether a call only informs the optimiser or the debugger.
pub fn is_hint(name: &str) -> bool {
    name.starts_with("dbg.") || matches!(name, "assume" | "donothing" | "experimental.noalias.scope.decl")
}
