//! Operators as SMT-LIB terms. The float operators are in `smt_float.rs`.

use std::fmt::{self, Write};

use indexmap::IndexSet;
use rustc_hash::{FxHashMap, FxHashSet};

use crate::ir::bits::{mask, sign_bit};
use crate::ir::float::Format;
use crate::ir::{Domain, FloatMode, Op, define};

pub(super) const PREAMBLE: &str = "(reset)\n(set-option :produce-models true)\n(set-logic ALL)\n";

/// A named SMT term. It prints as `$N`, which is also how a text's dependencies are found.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub struct SmtTerm(usize);

impl fmt::Display for SmtTerm {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        write!(out, "${}", self.0)
    }
}

/// A value as a bit-vector and, if it has a better form than its bits reinterpreted, as a float.
///
/// SMT-LIB has no way from a float to its bits but an equation, which is slow to solve. With both forms at hand, a
/// chain of arithmetic never needs one.
#[derive(Debug, Clone, Copy)]
pub struct SmtValue {
    pub bits: SmtTerm,
    pub(super) float: Option<SmtTerm>,
    pub(super) constant: Option<u64>,
    pub(super) width: u8,
}

impl fmt::Display for SmtValue {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        self.bits.fmt(out)
    }
}

/// How the operators that are costly to solve are written: products, quotients and float sums.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum CostlyOperators {
    Exact,
    /// As unknown functions within a few laws. What holds of any such function holds of the real one.
    Abstract,
    /// As the real functions within the same laws. Proving this equal to `Exact` proves the laws.
    ExactByLaws,
}

/// The domain in which applying an operator writes its term.
#[derive(Debug)]
pub struct Script {
    pub(super) mode: FloatMode,
    pub detail: CostlyOperators,
    /// The commands that introduce each term, with `@` for its name.
    terms: IndexSet<String>,
    /// Assertions to make wherever a term is used.
    axioms: FxHashMap<SmtTerm, String>,
    /// Floats that need no flushing. A needless flush can hide from the solver that two products are alike.
    pub(super) never_denormal: FxHashSet<SmtTerm>,
}

pub(super) fn bit_vector(width: u8) -> String {
    format!("(_ BitVec {width})")
}

pub(super) fn literal(width: u8, bits: u64) -> String {
    format!("(_ bv{} {width})", bits & mask(width))
}

fn extract(high: u8, low: u8, term: impl fmt::Display) -> String {
    format!("((_ extract {high} {low}) {term})")
}

pub(super) fn resized(term: impl fmt::Display, from: u8, to: u8) -> String {
    if to > from { format!("((_ zero_extend {}) {term})", to - from) } else { extract(to - 1, 0, term) }
}

pub(super) fn is_set(value: SmtValue, bit: u8) -> String {
    format!("(= {} #b1)", extract(bit, bit, value))
}

pub(super) fn as_bit(formula: impl fmt::Display) -> String {
    format!("(ite {formula} #b1 #b0)")
}

impl Script {
    pub fn new(mode: FloatMode, detail: CostlyOperators) -> Self {
        Self {
            mode,
            detail,
            terms: IndexSet::new(),
            axioms: FxHashMap::default(),
            never_denormal: FxHashSet::default(),
        }
    }

    fn introduce(&mut self, commands: String) -> SmtTerm {
        SmtTerm(self.terms.insert_full(commands).0)
    }

    pub(super) fn name(&mut self, sort: &str, text: impl fmt::Display) -> SmtTerm {
        self.introduce(format!("(define-fun @ () {sort} {text})"))
    }

    pub(super) fn value(&mut self, width: u8, text: impl fmt::Display) -> SmtValue {
        SmtValue { bits: self.name(&bit_vector(width), text), float: None, constant: None, width }
    }

    /// A bit-vector of which only the formula is known, with `@` for its name.
    pub(super) fn such_that(&mut self, width: u8, formula: impl fmt::Display) -> SmtValue {
        let bits = self.introduce(format!("(declare-const @ {})\n(assert {formula})", bit_vector(width)));
        SmtValue { bits, float: None, constant: None, width }
    }

    pub fn unknown(&mut self, width: u8) -> SmtValue {
        let serial = self.terms.len();
        let bits = self.introduce(format!("(declare-const @ {}) ; {serial}", bit_vector(width)));
        SmtValue { bits, float: None, constant: None, width }
    }

    /// Applies the unknown function that stands for an operator, to operands given with their sorts.
    pub(super) fn uninterpreted(&mut self, op: Op, sort: &str, operands: &[(String, SmtTerm)]) -> SmtTerm {
        let sorts: Vec<_> = operands.iter().map(|(sort, _)| sort.as_str()).collect();
        let function = self.introduce(format!("(declare-fun @ ({}) {sort}) ; {}", sorts.join(" "), op.name()));
        let mut names: Vec<_> = operands.iter().map(|(_, term)| term.to_string()).collect();
        let result = self.name(sort, format!("({function} {})", names.join(" ")));
        if op.commutes() {
            names.swap(0, 1);
            self.axioms.insert(result, format!("(assert (= @ ({function} {})))", names.join(" ")));
        }
        result
    }

    /// A whole query: the formulas, and the terms that they or the `wanted` names depend on.
    pub fn query(&self, formulas: &[String], wanted: &[String]) -> String {
        let mut needed = vec![false; self.terms.len()];
        let mark = |needed: &mut [bool], text: &str| {
            let numbers = text.split('$').skip(1).filter_map(|rest| rest.split([' ', ')']).next());
            numbers.for_each(|number| needed[number.parse::<usize>().expect("a term's number")] = true);
        };
        formulas.iter().chain(wanted).for_each(|text| mark(&mut needed, text));
        for (number, commands) in self.terms.iter().enumerate().rev() {
            if needed[number] {
                mark(&mut needed, commands);
            }
        }
        let mut query = PREAMBLE.to_owned();
        for (number, commands) in self.terms.iter().enumerate().filter(|&(number, _)| needed[number]) {
            for command in [commands].into_iter().chain(self.axioms.get(&SmtTerm(number))) {
                let _ = writeln!(query, "{}", command.replace('@', &SmtTerm(number).to_string()));
            }
        }
        formulas.iter().fold(query, |query, formula| query + "(assert " + formula + ")\n")
    }

    /// The float form of a bit operation's result, where the operation keeps it a simple one.
    fn float_form(&mut self, op: Op, width: u8, operands: &[SmtValue]) -> Option<SmtTerm> {
        Format::try_of(width)?;
        let beside = |bits: u64| (0..2).find(|&at| operands[at].constant == Some(bits)).map(|at| operands[1 - at]);
        let text = match op {
            Op::Xor => format!("(fp.neg {})", self.as_float(beside(sign_bit(width))?)),
            Op::And => format!("(fp.abs {})", self.as_float(beside(mask(width - 1))?)),
            Op::Or => format!("(fp.neg (fp.abs {}))", self.as_float(beside(sign_bit(width))?)),
            Op::Select => {
                let [chosen, other] = [1, 2].map(|at| self.as_float(operands[at]));
                format!("(ite {} {chosen} {other})", is_set(operands[0], 0))
            }
            _ => return None,
        };
        Some(self.name_float(width, text))
    }
}

/// The number of ones among `count` bits, as a balanced sum of seven-bit terms.
fn ones(value: SmtValue, from: u8, count: u8) -> String {
    match count {
        1 => resized(extract(from, from, value), 1, 7),
        _ => format!("(bvadd {} {})", ones(value, from, count / 2), ones(value, from + count / 2, count - count / 2)),
    }
}

impl Domain for Script {
    type Value = SmtValue;

    fn width(&self, value: SmtValue) -> u8 {
        value.width
    }

    fn constant(&mut self, width: u8, bits: u64) -> SmtValue {
        SmtValue { constant: Some(bits & mask(width)), ..self.value(width, literal(width, bits)) }
    }

    fn apply(&mut self, op: Op, w: u8, operands: &[SmtValue]) -> SmtValue {
        let [a, b, c] = std::array::from_fn(|index| operands[index.min(operands.len() - 1)]);
        let binary = |name: &str| format!("({name} {a} {b})");
        let shift = |name: &str| match w.is_power_of_two() {
            true => format!("({name} {a} (bvand {} {}))", resized(b, b.width, w), literal(w, u64::from(w - 1))),
            false => {
                let amount = format!("(bvurem {} {})", resized(b, b.width, 64), literal(64, w.into()));
                format!("({name} {a} {})", resized(amount, 64, w))
            }
        };
        let text = match op {
            Op::Mul | Op::MulHiU | Op::UDiv | Op::URem if self.detail == CostlyOperators::Abstract => {
                self.uninterpreted(op, &bit_vector(w), &[a, b].map(|x| (bit_vector(w), x.bits))).to_string()
            }
            Op::Add => binary("bvadd"),
            Op::Sub => binary("bvsub"),
            Op::Mul => binary("bvmul"),
            Op::MulHiU => extract(2 * w - 1, w, format!("(bvmul {} {})", resized(a, w, 2 * w), resized(b, w, 2 * w))),
            Op::UDiv => binary("bvudiv"),
            Op::URem => binary("bvurem"),
            Op::And => binary("bvand"),
            Op::Or => binary("bvor"),
            Op::Xor => binary("bvxor"),
            Op::Shl => shift("bvshl"),
            Op::LShr => shift("bvlshr"),
            Op::AShr => shift("bvashr"),
            Op::Eq => as_bit(binary("=")),
            Op::Ult => as_bit(binary("bvult")),
            Op::Slt => as_bit(binary("bvslt")),
            Op::Select => format!("(ite {} {b} {c})", is_set(a, 0)),
            Op::ZExt | Op::Trunc => resized(a, a.width, w),
            Op::SExt => format!("((_ sign_extend {}) {a})", w - a.width),
            Op::Ctpop => resized(ones(a, 0, a.width), 7, w),
            Op::Ctlz => (0..a.width).fold(literal(w, a.width.into()), |lower, bit| {
                format!("(ite {} {} {lower})", is_set(a, bit), literal(w, (a.width - 1 - bit).into()))
            }),
            Op::Bitreverse => {
                (1..w).fold(extract(0, 0, a), |high, bit| format!("(concat {high} {})", extract(bit, bit, a)))
            }
            _ => return self.apply_float(op, w, [a, b, c]).unwrap_or_else(|| define(self, op, w, operands)),
        };
        SmtValue { float: self.float_form(op, w, operands), ..self.value(w, text) }
    }
}
