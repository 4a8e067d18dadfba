//! The words that name operations, types and flags. All are read in any letter case.

use std::borrow::Cow;

use super::literal::Literal;
use crate::ir::float::{Format, relation};
use crate::ir::{Flags, Op, Scalar, Type};
use crate::read::build::Operation::{self, *};
use crate::read::build::{INTEGER_PREDICATES, MAX_LANES, MAX_WIDTH};
use crate::read::llvm::intrinsics;

/// What the head of a list stands for.
#[derive(Debug, Clone, Copy)]
pub enum Head {
    Operation(Operation),
    /// An operation that is poison outside its usual domain.
    Partial(Op),
    /// One operation on integers and another on floats.
    Overloaded(Operation, Operation),
    /// A comparison with a predicate among its operands.
    Comparison(fn(&str) -> Option<Head>),
    TwoResults([Operation; 2]),
    ExtractValue,
    /// States the type of its one operand.
    Type(Type),
}

/// The words that are neither an [`Op`] nor an intrinsic.
const HEADS: &[(&str, Head)] = &[
    ("trunc", Head::Overloaded(Plain(Op::Trunc), Plain(Op::FTrunc))),
    ("icmp", Head::Comparison(|word| Operation::integer_compare(word).map(Head::Operation))),
    ("fcmp", Head::Comparison(|word| Operation::float_compare(word).map(Head::Operation))),
    ("setcc", Head::Comparison(condition_code)),
    ("extractvalue", Head::ExtractValue),
    ("ctlz_zero_undef", Head::Partial(Op::Ctlz)),
    ("cttz_zero_undef", Head::Partial(Op::Cttz)),
    ("not", Head::Operation(Not)),
    ("neg", Head::Operation(Negate)),
    ("rotl", Head::Operation(Rotate(Op::Fshl))),
    ("rotr", Head::Operation(Rotate(Op::Fshr))),
    ("sext_inreg", Head::Operation(SextInReg)),
    ("sign_extend_inreg", Head::Operation(SextInReg)),
    ("cvt_f32_ubyte0", Head::Operation(Ubyte(0))),
    ("cvt_f32_ubyte1", Head::Operation(Ubyte(1))),
    ("cvt_f32_ubyte2", Head::Operation(Ubyte(2))),
    ("cvt_f32_ubyte3", Head::Operation(Ubyte(3))),
    ("cvt_pkrtz", Head::Operation(PackRtz)),
    ("cvt_pkrtz_f16_f32", Head::Operation(PackRtz)),
    ("freeze", Head::Operation(Freeze)),
    ("bitcast", Head::Operation(Bitcast)),
    ("extractelement", Head::Operation(Extract)),
    ("extract_vector_elt", Head::Operation(Extract)),
    ("insertelement", Head::Operation(Insert)),
    ("insert_vector_elt", Head::Operation(Insert)),
    ("shufflevector", Head::Operation(Shuffle)),
    ("vector_shuffle", Head::Operation(Shuffle)),
    ("build_vector", Head::Operation(Build)),
    ("splat_vector", Head::Operation(Splat)),
    ("fpowi", Head::Operation(Power)),
    ("fminnum_ieee", Head::Operation(Signalling(Op::FMin))),
    ("fmaxnum_ieee", Head::Operation(Signalling(Op::FMax))),
];

pub fn lowercase(word: &str) -> Cow<'_, str> {
    if word.bytes().any(|byte| byte.is_ascii_uppercase()) { word.to_ascii_lowercase().into() } else { word.into() }
}

pub fn head(word: &str) -> Option<Head> {
    let word = lowercase(word);
    let intrinsic = |name: &str| {
        (intrinsics::named(name).map(Head::Operation)).or_else(|| Operation::two_results(name).map(Head::TwoResults))
    };
    if let Some(name) = word.trim_start_matches('@').strip_prefix("llvm.") {
        return intrinsic(name);
    }
    if let Some(mode) = word.strip_prefix("fptrunc.") {
        return intrinsics::rounding(mode).map(Head::Operation);
    }
    // These two nodes are the hardware's estimates, to base 2.
    if let Some(name @ ("exp" | "log")) = word.strip_prefix("amdgpuisd::") {
        return Some(Head::Operation(Plain(if name == "exp" { Op::Exp2Estimate } else { Op::Log2Estimate })));
    }
    let name = word.rsplit_once("isd::").map_or(&*word, |(_, name)| name);
    (HEADS.iter().find(|(known, _)| *known == name).map(|&(_, head)| head))
        .or_else(|| Op::spelled(name).map(|op| Head::Operation(Plain(op))))
        .or_else(|| type_named(name).map(Head::Type))
        .or_else(|| Operation::integer_compare(name).map(Head::Operation))
        .or_else(|| intrinsic(name))
        .or_else(|| intrinsic(&format!("amdgcn.{name}")))
}

/// The heads to suggest for one that is unknown.
pub fn heads() -> impl Iterator<Item = &'static str> {
    let operators = Op::spellings().map(|(name, _)| name);
    operators.chain(HEADS.iter().map(|&(name, _)| name)).chain(intrinsics::NAMES.iter().copied()).chain(["dag"])
}

pub fn predicates() -> impl Iterator<Item = &'static str> {
    INTEGER_PREDICATES.into_iter().map(|(name, _)| name).chain(relation::NAMES)
}

/// SelectionDAG's `setlt` is signed on integers, and `setult` is unsigned there but unordered on floats.
fn condition_code(word: &str) -> Option<Head> {
    let code = word.rsplit_once("set").map_or(word, |(_, code)| code);
    let (integer, float) = match code {
        "eq" => ("eq", "oeq"),
        "ne" => ("ne", "une"),
        "lt" => ("slt", "olt"),
        "le" => ("sle", "ole"),
        "gt" => ("sgt", "ogt"),
        "ge" => ("sge", "oge"),
        "o" => ("", "ord"),
        "uo" => ("", "uno"),
        _ => (code, code),
    };
    match (Operation::integer_compare(integer), Operation::float_compare(float)) {
        (Some(integer), Some(float)) => Some(Head::Overloaded(integer, float)),
        (integer, float) => integer.or(float).map(Head::Operation),
    }
}

/// Whether a word, as the name of a value, could be taken for a constant, a keyword or a type.
pub fn is_reserved(word: &str) -> bool {
    Literal::of(word).is_some()
        || flag(word).is_some()
        || type_named(word).is_some()
        || word.eq_ignore_ascii_case("dag")
}

pub fn flag(word: &str) -> Option<Flags> {
    let word = lowercase(word.strip_prefix(':').unwrap_or(word));
    match &*word {
        "partial" => Some(Flags::PARTIAL),
        "volatile" => Some(Flags::VOLATILE),
        "fenced" => Some(Flags::FENCED),
        "ulp1" => Some(Flags::ULP1),
        "ulp2.5" => Some(Flags::ULP2_5),
        _ => Flags::of_llvm(&word),
    }
}

/// `i32`, `f16`, `v2f16`, or LLVM's name for a float.
pub fn type_named(word: &str) -> Option<Type> {
    let word = lowercase(word);
    let (lanes, element) = match word.strip_prefix('v') {
        Some(vector) => vector.split_at(vector.find(|digit: char| !digit.is_ascii_digit())?),
        None => ("1", &*word),
    };
    let element = match element.as_bytes() {
        b"half" => Scalar::float(16),
        b"bfloat" | b"bf16" => Scalar::BFLOAT,
        b"float" => Scalar::float(32),
        b"double" => Scalar::float(64),
        [b'i', b'1'..=b'9', ..] => Scalar::int(element[1..].parse().ok().filter(|&width| width <= MAX_WIDTH)?),
        [b'f', b'1'..=b'9', ..] => Scalar::float(Format::try_of(element[1..].parse().ok()?)?.width),
        _ => return None,
    };
    let lanes = lanes.parse().ok().filter(|&lanes| (1..=MAX_LANES).contains(&usize::from(lanes)))?;
    Some(Type { element, lanes })
}
