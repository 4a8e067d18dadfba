//! What to tell someone who has written an operator that does not exist.

use indexmap::IndexSet;

use super::{Head, Operation, heads, lowercase, predicates};
use crate::syntax::{Diagnostic, Form};

/// Words from other languages, whose nearest spelling here is another operation, or which leave a choice open.
#[rustfmt::skip]
const MEANT: &[(&[&str], &str)] = &[
    (&["fmin", "fminf"], "did you mean `minnum`? It ignores a NaN, which `minimum` passes on"),
    (&["fmax", "fmaxf"], "did you mean `maxnum`? It ignores a NaN, which `maximum` passes on"),
    (&["min", "imin"], "integers have no sign of their own: write `umin` or `smin`, or `minnum` for floats"),
    (&["max", "imax"], "integers have no sign of their own: write `umax` or `smax`, or `maxnum` for floats"),
    (&["/", "div", "idiv"], "integers have no sign of their own: write `udiv` or `sdiv`, or `fdiv` for floats"),
    (&["%", "rem", "irem", "mod", "umod", "smod"], "integers have no sign of their own: write `urem` or `srem`"),
    (&["mulh", "mulhi", "mul_hi"], "integers have no sign of their own: write `mulhu` or `mulhs`"),
    (&["med3"], "integers have no sign of their own: write `umed3` or `smed3`, or `fmed3` for floats"),
    (&["bfe"], "integers have no sign of their own: write `ubfe` or `sbfe`"),
    (&["mul24", "mul_24"], "integers have no sign of their own: write `mul.u24` or `mul.i24`"),
    (&["mad24", "mad_24", "mad_u24", "mad_i24"], "write `(add (mul.u24 a b) c)`, or the same with `mul.i24`"),
    (&["shr", ">>>"], "`lshr` and `>>` shift zeros in, and `ashr` copies of the sign"),
    (&["<", "lt"], "write `ult` or `slt` for integers, or `fcmp olt` for floats"),
    (&["<=", "le"], "write `ule` or `sle` for integers, or `fcmp ole` for floats"),
    (&[">", "gt"], "write `ugt` or `sgt` for integers, or `fcmp ogt` for floats"),
    (&[">=", "ge"], "write `uge` or `sge` for integers, or `fcmp oge` for floats"),
    (&["=", "==", "feq"], "write `eq` for integers, or `fcmp oeq` for floats"),
    (&["!=", "/=", "neq", "fne"], "write `ne` for integers, or `fcmp une` for floats"),
    (&["flt", "fle", "fgt", "fge"], "floats are compared as in `(fcmp olt a b)`"),
    (&["!"], "`not` and `~` flip every bit, and `(eq a 0)` tests for zero"),
    (&["nand", "nor", "xnor"], "write `not` around `and`, `or` or `xor`"),
    (&["frem", "fmod"], "the remainder of floats is not supported"),
    (&["pow", "fpow", "powf"], "only a whole power is supported, as `powi`"),
    (&["if", "ite", "?", "cond"], "did you mean `select`?"),
    (&["lsl", "sll", "sal"], "did you mean `shl`?"),
    (&["lsr", "ushr"], "did you mean `lshr`?"),
    (&["asr", "sar", "sshr"], "did you mean `ashr`?"),
    (&["rol"], "did you mean `rotl`?"),
    (&["ror"], "did you mean `rotr`?"),
    (&["ctz"], "did you mean `cttz`?"),
    (&["popcount", "popcnt"], "did you mean `ctpop`?"),
    (&["rsqrt", "frsqrt"], "did you mean `rsq`?"),
    (&["iadd", "uadd", "sadd"], "did you mean `add`?"),
    (&["isub", "usub", "ssub"], "did you mean `sub`?"),
    (&["imul", "umul", "smul"], "did you mean `mul`?"),
    (&["imad", "umad", "smad"], "`mad` is for floats: write `(add (mul a b) c)`"),
];

/// The first letters that say what an operator works on: floats, or signed or unsigned integers.
const TYPE_LETTERS: [char; 4] = ['f', 'i', 's', 'u'];

/// Adds what may have been meant by an unknown operator, which may be one of the `others`.
pub fn with_hint<'o>(error: Diagnostic, word: &str, others: impl Iterator<Item = &'o str>) -> Diagnostic {
    let word = lowercase(word);
    let name = word.trim_start_matches("llvm.");
    if let Some((_, hint)) = MEANT.iter().find(|(words, _)| words.contains(&name)) {
        return error.with_help(*hint);
    }
    // `fmed` is a slip for `fmed3`, and never for `umed3`.
    let letter = |name: &str| name.chars().next().filter(|first| TYPE_LETTERS.contains(first));
    let is_for_same_type = |known: &&str| letter(known).zip(letter(name)).is_none_or(|(known, own)| known == own);
    let mut known: Vec<&str> = heads().collect();
    known.extend(others);
    error.suggesting(name, known.into_iter().filter(is_for_same_type))
}

/// The error for a comparison whose operand at `place` should be a predicate that `named` knows.
pub fn no_predicate(comparison: Form, place: Form, named: fn(&str) -> Option<Head>) -> Diagnostic {
    let error = place.error(format!("`{}` has no predicate `{}`", comparison.text(), place.text()));
    let known: IndexSet<_> = predicates().filter(|name| named(name).is_some()).collect();
    // `lt` is as near to `slt` as to `ult`, and only the writer knows which.
    let word = lowercase(place.text());
    let completions: Vec<_> = known.iter().copied().filter(|name| name[1..] == *word).collect();
    if completions.len() > 1 {
        return error.with_help(format!("did you mean `{}`?", completions.join("` or `")));
    }
    // The nearest spelling to `slt` among those for floats is `ult`, which means something else there.
    if Operation::integer_compare(&word).is_some() {
        return error.with_help(format!("integers are compared with `icmp {word}`, and floats as in `fcmp olt`"));
    }
    if Operation::float_compare(&word).is_some() {
        return error.with_help(format!("floats are compared with `fcmp {word}`, and integers as in `icmp slt`"));
    }
    error.suggesting(&word, known)
}
