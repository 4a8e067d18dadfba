//! How operators, types and flags are written.

use std::fmt;

use super::{Convention, Extension, Flags, Flushing, Op, Scalar, Type};

/// Other names for operators: LLVM's intrinsics and SelectionDAG's nodes.
#[rustfmt::skip]
const SYNONYMS: &[(&str, Op)] = &[
    ("srl", Op::LShr), ("sra", Op::AShr), ("alignbit", Op::Fshr), ("vselect", Op::Select),
    ("zero_extend", Op::ZExt), ("any_extend", Op::ZExt), ("anyext", Op::ZExt), ("sign_extend", Op::SExt),
    ("truncate", Op::Trunc), ("build_pair", Op::Pair),
    ("uaddsat", Op::UAddSat), ("usubsat", Op::USubSat), ("saddsat", Op::SAddSat), ("ssubsat", Op::SSubSat),
    ("ffbh_u32", Op::Ffbh), ("ffbl_b32", Op::Ffbl), ("bfe_u32", Op::Ubfe), ("bfe_i32", Op::Sbfe),
    ("mul_u24", Op::MulU24), ("mul_i24", Op::MulI24), ("mulhi_u24", Op::MulHiU24), ("mulhi_i24", Op::MulHiI24),

    ("fcopysign", Op::CopySign), ("fmad", Op::Mad), ("fmad.ftz", Op::Mad), ("fmad_ftz", Op::Mad),
    ("fminnum", Op::FMin), ("minimumnum", Op::FMin), ("fminimumnum", Op::FMin), ("fminimum", Op::Minimum),
    ("fmaxnum", Op::FMax), ("maximumnum", Op::FMax), ("fmaximumnum", Op::FMax), ("fmaximum", Op::Maximum),
    ("fcanonicalize", Op::Canonicalize), ("ffloor", Op::Floor), ("fceil", Op::Ceil), ("fround", Op::Round),
    ("frint", Op::Rint), ("nearbyint", Op::Rint), ("fnearbyint", Op::Rint), ("roundeven", Op::Rint),
    ("froundeven", Op::Rint), ("fldexp", Op::Ldexp), ("fexp2", Op::Exp2), ("fexp", Op::Exp), ("fexp10", Op::Exp10), ("fsin", Op::Sin), ("fcos", Op::Cos),
    ("flog2", Op::Log2), ("flog", Op::Log), ("flog10", Op::Log10), ("rcp_iflag", Op::Rcp),
    ("fsqrt", Op::Sqrt), ("div_fixup", Op::DivFixup),
    ("sin_hw", Op::SinEstimate), ("cos_hw", Op::CosEstimate), ("atomic_load_add", Op::AtomicAdd),
    ("fp_class", Op::Class), ("is.fpclass", Op::Class), ("is_fpclass", Op::Class),
    ("fp_extend", Op::FpExt), ("fp_round", Op::FpTrunc), ("sint_to_fp", Op::SiToFp), ("uint_to_fp", Op::UiToFp),
    ("fp_to_sint", Op::FpToSi), ("fp_to_uint", Op::FpToUi),
    ("fp_to_sint_sat", Op::FpToSiSat), ("fp_to_uint_sat", Op::FpToUiSat),
];

impl Op {
    /// The operator with this name or synonym, in any letter case. Leaves have no spelling.
    pub fn spelled(name: &str) -> Option<Op> {
        let any_spelling = || Self::spellings().find(|(known, _)| known.eq_ignore_ascii_case(name)).map(|(_, op)| op);
        Op::named(name).filter(|op| op.arity() > 0).or_else(any_spelling)
    }

    /// Whether LLVM's fast-math flags can stand on this operator, given the kind of its result.
    #[inline]
    pub(crate) fn takes_fast_math(self, gives_float: bool) -> bool {
        self == Op::FCmp || (gives_float && !matches!(self, Op::SiToFp | Op::UiToFp | Op::CvtUbyte))
    }

    /// Every name that [`Self::spelled`] knows.
    pub(crate) fn spellings() -> impl Iterator<Item = (&'static str, Op)> {
        Op::ALL.iter().filter(|op| op.arity() > 0).map(|&op| (op.name(), op)).chain(SYNONYMS.iter().copied())
    }
}

impl Convention {
    pub const NAMES: [(&str, Convention); 3] =
        [("bare", Convention::Bare), ("shader", Convention::Shader), ("callable", Convention::Callable)];
}

impl Flushing {
    /// As in s-expressions. The first name of each setting is the one that is written.
    pub const NAMES: [(&str, Flushing); 6] = [
        ("ieee", Flushing::Never),
        ("flush", Flushing::Always),
        ("preserve-sign", Flushing::Always),
        ("flush-inputs", Flushing::Inputs),
        ("flush-results", Flushing::Results),
        ("dynamic", Flushing::Dynamic),
    ];

    pub fn word(self) -> &'static str {
        Self::NAMES.into_iter().find(|&(_, setting)| setting == self).expect("every setting has a name").0
    }

    /// As in LLVM's `"denormal-fp-math"`, which gives results first.
    pub fn in_llvm(self) -> &'static str {
        match self {
            Flushing::Never => "ieee,ieee",
            Flushing::Always => "preserve-sign,preserve-sign",
            Flushing::Inputs => "ieee,preserve-sign",
            Flushing::Results => "preserve-sign,ieee",
            Flushing::Dynamic => "dynamic,dynamic",
        }
    }
}

/// What becomes of denormals.
impl fmt::Display for Flushing {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(match self {
            Flushing::Never => "kept",
            Flushing::Always => "flushed",
            Flushing::Inputs => "flushed in inputs only",
            Flushing::Results => "flushed in results only",
            Flushing::Dynamic => "kept or flushed",
        })
    }
}

impl Extension {
    pub const NAMES: [(&str, Extension); 2] = [("zeroext", Extension::Zero), ("signext", Extension::Sign)];

    pub fn word(self) -> Option<&'static str> {
        Self::NAMES.into_iter().find(|&(_, extension)| extension == self).map(|(name, _)| name)
    }
}

impl Flags {
    /// The flags that can make a result poison.
    pub(crate) const POISONING: Self = Self::NNAN.union(Self::NINF).union(Self::PARTIAL).union(Self::INTEGER);

    /// The name of each flag that is set.
    pub(crate) fn words(self) -> impl Iterator<Item = String> {
        (self - Self::MARKS).iter_names().map(|(name, _)| name.to_ascii_lowercase().replace('_', "."))
    }

    /// What a flag of an LLVM instruction stands for.
    #[inline]
    pub(crate) fn of_llvm(word: &str) -> Option<Flags> {
        Some(match word {
            "nnan" => Flags::NNAN,
            "ninf" => Flags::NINF,
            "nsz" => Flags::NSZ,
            "contract" => Flags::CONTRACT,
            "reassoc" => Flags::REASSOC,
            "arcp" => Flags::ARCP,
            "afn" => Flags::AFN,
            "fast" => Flags::FAST,
            "nuw" => Flags::NUW,
            "nsw" => Flags::NSW,
            "exact" => Flags::EXACT,
            "disjoint" => Flags::DISJOINT,
            "nneg" => Flags::NNEG,
            "samesign" => Flags::SAMESIGN,
            _ => return None,
        })
    }
}

/// As in s-expressions: `i32`, `f16`.
impl fmt::Display for Scalar {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let kind = if self.is_float { "f" } else { "i" };
        if self.is_bfloat { f.write_str("bf16") } else { write!(f, "{kind}{}", self.width) }
    }
}

/// As in s-expressions: `i32`, `v2f16`.
impl fmt::Display for Type {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        if self.lanes > 1 { write!(f, "v{}{}", self.lanes, self.element) } else { self.element.fmt(f) }
    }
}

impl Type {
    /// As in LLVM IR: `i32`, `<2 x half>`.
    pub fn in_llvm(self) -> impl fmt::Display {
        let element = fmt::from_fn(move |f| match self.element {
            Scalar { width: 16, is_float: true, .. } => f.write_str("half"),
            Scalar { width: 32, is_float: true, .. } => f.write_str("float"),
            Scalar { width: 64, is_float: true, .. } => f.write_str("double"),
            Scalar::BFLOAT => f.write_str("bfloat"),
            integer => write!(f, "{integer}"),
        });
        fmt::from_fn(
            move |f| if self.lanes > 1 { write!(f, "<{} x {element}>", self.lanes) } else { write!(f, "{element}") },
        )
    }
}
