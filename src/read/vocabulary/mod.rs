//! The words that name operations, types and flags, in DAGs and in rules alike. All are read in any letter case.

mod hints;

pub use super::build::Operation;
pub use hints::{no_predicate, with_hint};

use std::borrow::Cow;

use super::build::Operation::*;
use super::build::{INTEGER_PREDICATES, MAX_LANES, MAX_WIDTH};
use super::llvm::intrinsics;
use crate::ir::float::{Format, relation};
use crate::ir::{Flags, Op, Scalar, Type};
use crate::syntax::{Diagnostic, Form};

/// What the head of a list stands for.
#[derive(Debug, Clone, Copy)]
pub enum Head {
    Operation(Operation),
    /// An operation that is poison outside its usual domain.
    Partial(Op),
    /// One operation on integers and another on floats.
    Overloaded(Operation, Operation),
    /// The same, where the result has the type of the operands: `+`, `-` and `*`.
    Arithmetic(Operation, Operation),
    /// A comparison with a predicate among its operands.
    Comparison(fn(&str) -> Option<Head>),
    TwoResults([Operation; 2]),
    ExtractValue,
    /// States the type of its one operand.
    Type(Type),
    Let,
}

impl Head {
    /// How many operands it takes, a predicate included; `None` for any number.
    pub fn arity(self) -> Option<usize> {
        match self {
            Head::Operation(Build) | Head::Let => None,
            Head::Operation(operation)
            | Head::Overloaded(operation, _)
            | Head::Arithmetic(operation, _)
            | Head::TwoResults([operation, _]) => Some(operation.signature().0.len()),
            Head::Partial(_) | Head::Type(_) => Some(1),
            Head::ExtractValue => Some(2),
            Head::Comparison(_) => Some(3),
        }
    }

    /// Whether so many operands make a chain from the left, as `(add a b c)` is `(add (add a b) c)`.
    pub fn chains(self, operands: usize) -> bool {
        use Op::*;
        let (Head::Operation(Plain(op)) | Head::Arithmetic(Plain(op), _)) = self else { return false };
        let is_integer_chain = matches!(op, Add | Mul | And | Or | Xor | UMin | UMax | SMin | SMax);
        operands > 2 && (is_integer_chain || matches!(op, FAdd | FMul | FMin | FMax | Minimum | Maximum))
    }

    /// How many operands it takes, in words, where [`Self::arity`] is not the only choice.
    pub fn choice_of_arity(self) -> Option<&'static str> {
        match self {
            Head::Arithmetic(Plain(Op::Sub), _) => Some("1 or 2"),
            _ if self.chains(3) => Some("2 or more"),
            _ => None,
        }
    }

    /// What it stands for with so many operands: `-` negates one.
    pub fn given(self, operands: usize) -> Self {
        match self {
            Head::Arithmetic(Plain(Op::Sub), _) if operands == 1 => Head::Arithmetic(Negate, Plain(Op::FNeg)),
            head => head,
        }
    }
}

macro_rules! heads {
    ($($($name:literal)|+ => $head:expr,)*) => {
        const HEAD_NAMES: &[&str] = &[$($($name),+),*];

        fn head_named(name: &str) -> Option<Head> {
            match name { $($($name)|+ => Some($head),)* _ => None }
        }
    };
}

// The words that are neither an `Op` nor an intrinsic.
heads! {
    "trunc" => Head::Overloaded(Plain(Op::Trunc), Plain(Op::FTrunc)),
    "lo" => Head::Operation(Plain(Op::Trunc)),
    "icmp" => Head::Comparison(|word| Operation::integer_compare(word).map(Head::Operation)),
    "fcmp" => Head::Comparison(|word| Operation::float_compare(word).map(Head::Operation)),
    "setcc" => Head::Comparison(condition_code),
    "extractvalue" => Head::ExtractValue,
    "ctlz_zero_undef" => Head::Partial(Op::Ctlz),
    "cttz_zero_undef" => Head::Partial(Op::Cttz),
    "not" | "~" => Head::Operation(Not),
    "neg" => Head::Operation(Negate),
    "rotl" => Head::Operation(Rotate(Op::Fshl)),
    "rotr" => Head::Operation(Rotate(Op::Fshr)),
    "sext_inreg" | "sign_extend_inreg" => Head::Operation(SextInReg),
    "cvt_f32_ubyte0" => Head::Operation(Ubyte(0)),
    "cvt_f32_ubyte1" => Head::Operation(Ubyte(1)),
    "cvt_f32_ubyte2" => Head::Operation(Ubyte(2)),
    "cvt_f32_ubyte3" => Head::Operation(Ubyte(3)),
    "cvt_pkrtz" | "cvt_pkrtz_f16_f32" => Head::Operation(PackRtz),
    "freeze" => Head::Operation(Freeze),
    "bitcast" => Head::Operation(Bitcast),
    "extractelement" | "extract_vector_elt" => Head::Operation(Extract),
    "insertelement" | "insert_vector_elt" => Head::Operation(Insert),
    "shufflevector" | "vector_shuffle" => Head::Operation(Shuffle),
    "build_vector" => Head::Operation(Build),
    "splat_vector" => Head::Operation(Splat),
    "fpowi" => Head::Operation(Power),
    "fminnum_ieee" => Head::Operation(Plain(Op::FMinIeee)),
    "fmaxnum_ieee" => Head::Operation(Plain(Op::FMaxIeee)),
    "let" => Head::Let,
    "+" => Head::Arithmetic(Plain(Op::Add), Plain(Op::FAdd)),
    "-" => Head::Arithmetic(Plain(Op::Sub), Plain(Op::FSub)),
    "*" => Head::Arithmetic(Plain(Op::Mul), Plain(Op::FMul)),
    "&" => Head::Operation(Plain(Op::And)),
    "|" => Head::Operation(Plain(Op::Or)),
    "^" => Head::Operation(Plain(Op::Xor)),
    "<<" => Head::Operation(Plain(Op::Shl)),
    // No type has a sign, so this is the shift of C's unsigned integers.
    ">>" => Head::Operation(Plain(Op::LShr)),
}

pub fn lowercase(word: &str) -> Cow<'_, str> {
    if word.bytes().any(|byte| byte.is_ascii_uppercase()) { word.to_ascii_lowercase().into() } else { word.into() }
}

pub fn head(word: &str) -> Option<Head> {
    head_named(word).or_else(|| head_in_any_spelling(word))
}

fn head_in_any_spelling(word: &str) -> Option<Head> {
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
    head_named(name)
        .or_else(|| Operation::integer_compare(name).map(Head::Operation))
        .or_else(|| Op::spelled(name).map(|op| Head::Operation(Plain(op))))
        .or_else(|| type_named(name).map(Head::Type))
        .or_else(|| intrinsic(name))
        .or_else(|| intrinsic(&format!("amdgcn.{name}")))
}

/// A word such as `add:32` as its name and its width. The colons of `ISD::ADD` are part of the name.
#[inline]
pub fn split_width(word: &str) -> (&str, Option<&str>) {
    match word.bytes().rposition(|byte| byte == b':') {
        Some(colon) if !word[..colon].ends_with(':') => (&word[..colon], Some(&word[colon + 1..])),
        _ => (word, None),
    }
}

/// Which of a comparison's operands is its predicate, and what that makes of it. The predicate comes first in LLVM IR,
/// and last in SelectionDAG. The error is the place where one is expected, unless there are too few operands.
pub fn find_predicate<'w>(
    comparison: &str,
    named: fn(&str) -> Option<Head>,
    operands: usize,
    word_at: impl Fn(usize) -> Option<Cow<'w, str>>,
) -> Result<(usize, Head), Option<usize>> {
    let last = operands.checked_sub(1).filter(|&last| last >= 2).ok_or(None)?;
    let places = if lowercase(comparison).ends_with("setcc") { [last, 0] } else { [0, last] };
    places.into_iter().find_map(|at| Some((at, named(&word_at(at)?)?))).ok_or(Some(places[0]))
}

/// The name and the value of each binding in `((NAME VALUE)...)`.
pub fn bindings(list: Form<'_>) -> Result<Vec<[Form<'_>; 2]>, Diagnostic> {
    let mut bindings = Vec::new();
    for binding in list.members() {
        match binding.members().collect::<Vec<_>>()[..] {
            [name, value] if name.atom().is_some() => bindings.push([name, value]),
            _ => return Err(binding.error("expected `(NAME VALUE)`").with_help(LET_USAGE)),
        }
    }
    Ok(bindings)
}

const LET_USAGE: &str = "a `let` within an expression is written `(let ((NAME VALUE)...) BODY)`";

/// The bindings and the body of `(let ((NAME VALUE)...) BODY)`.
pub fn let_parts(form: Form<'_>) -> Result<(Vec<[Form<'_>; 2]>, Form<'_>), Diagnostic> {
    match form.members().collect::<Vec<_>>()[..] {
        [_, list, body] if list.atom().is_none() => Ok((bindings(list)?, body)),
        _ => Err(form.error("expected a list of bindings and a body").with_help(LET_USAGE)),
    }
}

/// The heads to suggest for one that is unknown.
fn heads() -> impl Iterator<Item = &'static str> {
    let operators = Op::spellings().map(|(name, _)| name);
    operators.chain(HEAD_NAMES.iter().copied()).chain(intrinsics::NAMES.iter().copied())
}

fn predicates() -> impl Iterator<Item = &'static str> {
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
