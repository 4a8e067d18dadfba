//! Terms as trees, and their text in the rule language.

use smallvec::SmallVec;

use super::idiom::Phrase;
use crate::ir::bits::{mask, sign_bit};
use crate::ir::float::relation;
use crate::ir::{Domain, Op, Scalar, Slot, Word};
use crate::pattern::MAX_VARIABLES;
use crate::write::literal;

/// The unknowns by number: first those that match any value, and then the symbols, which match only constants.
pub const NAMES: [&str; MAX_VARIABLES] = ["?x", "?y", "?z", "?w", "#a", "#b", "#c", "#d"];
pub const FIRST_SYMBOL: usize = 4;

/// A value for each unknown.
pub type Point = [Word; MAX_VARIABLES];

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub enum Head {
    Unknown(usize),
    Literal(u64),
    Apply(Op),
    Phrase(Phrase),
}

#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub struct Term {
    pub head: Head,
    pub width: u8,
    pub operands: Vec<Term>,
}

/// What an operand is for, which says what is worth putting there.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub enum Role {
    Value,
    /// A shift amount, or a field's offset or size.
    Amount,
    /// A constant that picks one of this operator's variants.
    Variant(Op),
}

impl Role {
    pub fn of(op: Op, slot: usize) -> Self {
        match op {
            Op::FCmp | Op::Class | Op::CvtUbyte | Op::Deposit if slot == op.arity() - 1 => Self::Variant(op),
            _ if op.operands()[slot] == Slot::Count => Self::Amount,
            _ => Self::Value,
        }
    }
}

pub fn works_on_floats(op: Op) -> bool {
    op.result().is_float() || op.operands().iter().any(|slot| slot.is_float())
}

impl Term {
    pub fn unknown(width: u8, number: usize) -> Self {
        Self { head: Head::Unknown(number), width, operands: Vec::new() }
    }

    pub fn literal(width: u8, bits: u64) -> Self {
        Self { head: Head::Literal(bits & mask(width)), width, operands: Vec::new() }
    }

    pub fn apply(op: Op, width: u8, operands: Vec<Term>) -> Self {
        Self { head: Head::Apply(op), width, operands }
    }

    pub fn op(&self) -> Option<Op> {
        if let Head::Apply(op) = self.head { Some(op) } else { None }
    }

    pub fn as_literal(&self) -> Option<u64> {
        if let Head::Literal(bits) = self.head { Some(bits) } else { None }
    }

    /// The term and all within it, each once, operands first.
    pub fn parts(&self) -> Vec<&Term> {
        fn gather<'t>(term: &'t Term, parts: &mut Vec<&'t Term>) {
            if !parts.contains(&term) {
                term.operands.iter().for_each(|operand| gather(operand, parts));
                parts.push(term);
            }
        }
        let mut parts = Vec::new();
        gather(self, &mut parts);
        parts
    }

    /// The operator of each distinct operation.
    pub fn operations(&self) -> impl DoubleEndedIterator<Item = Op> {
        self.parts().into_iter().filter_map(Term::op)
    }

    /// Each operand of an operation within the term, with that operation's operator and its place there.
    pub fn uses(&self) -> Vec<(Op, usize, &Term)> {
        let operations = self.parts().into_iter().filter_map(|part| Some((part.op()?, &part.operands)));
        operations.flat_map(|(op, all)| all.iter().enumerate().map(move |(slot, it)| (op, slot, it))).collect()
    }

    /// Whether it is known once the symbols are.
    pub fn is_constant(&self) -> bool {
        match self.head {
            Head::Unknown(number) => number >= FIRST_SYMBOL,
            Head::Phrase(phrase) => phrase.read(&self.operands).all(Term::is_constant),
            _ => self.operands.iter().all(Term::is_constant),
        }
    }

    /// The set of the numbers of its unknowns.
    pub fn unknowns(&self) -> u8 {
        let own = if let Head::Unknown(number) = self.head { 1 << number } else { 0 };
        self.operands.iter().fold(own, |set, operand| set | operand.unknowns())
    }

    pub fn has_symbols(&self) -> bool {
        self.unknowns() >> FIRST_SYMBOL != 0
    }

    /// A copy in which `replace` may stand something else in for any part, outermost first.
    pub fn rewritten(&self, replace: &mut impl FnMut(&Term) -> Option<Term>) -> Term {
        replace(self).unwrap_or_else(|| Term {
            operands: self.operands.iter().map(|operand| operand.rewritten(replace)).collect(),
            ..*self
        })
    }

    pub fn evaluate<D: Domain>(&self, domain: &mut D, unknowns: &[D::Value]) -> D::Value {
        let operands: SmallVec<[D::Value; 3]> = self.operands.iter().map(|it| it.evaluate(domain, unknowns)).collect();
        match self.head {
            Head::Unknown(number) => unknowns[number],
            Head::Literal(bits) => domain.constant(self.width, bits),
            Head::Apply(op) => domain.apply(op, self.width, &operands),
            Head::Phrase(phrase) => phrase.evaluate(domain, &operands),
        }
    }
}

/// Writes the terms of one rule.
pub struct Writer {
    /// Widths are stated where nothing implies them, so that the rule holds at just one choice of them.
    pub states_widths: bool,
    pub is_named: [bool; MAX_VARIABLES],
}

impl Writer {
    pub fn text(&mut self, term: &Term) -> String {
        self.text_as(term, Scalar::int(term.width))
    }

    fn text_as(&mut self, term: &Term, ty: Scalar) -> String {
        let stated = if self.states_widths { format!(":{}", term.width) } else { String::new() };
        match term.head {
            Head::Unknown(number) => {
                let is_new = !std::mem::replace(&mut self.is_named[number], true);
                format!("{}{}", NAMES[number], if is_new && number < FIRST_SYMBOL { &stated } else { "" })
            }
            Head::Literal(bits) if ty.is_float || term.width == 1 => literal(bits, ty),
            Head::Literal(bits) if bits == sign_bit(term.width) => "sign".to_owned(),
            Head::Literal(bits) if bits == sign_bit(term.width) - 1 => "magnitude".to_owned(),
            Head::Literal(bits) => literal(bits, ty),
            Head::Phrase(phrase) => phrase.text(term.operands.iter().map(|operand| self.text(operand))),
            Head::Apply(op) => {
                let operand = |(slot, operand): (usize, &Term)| match (Role::of(op, slot), operand.as_literal()) {
                    (Role::Variant(Op::FCmp), Some(set)) => relation::NAMES[set as usize % 16].to_owned(),
                    _ => self.text_as(operand, Scalar::new(operand.width, op.operands()[slot].is_float())),
                };
                let operands: Vec<String> = term.operands.iter().enumerate().map(operand).collect();
                format!("({}{} {})", op.name(), if implies_width(op, term) { "" } else { &stated }, operands.join(" "))
            }
        }
    }
}

/// Whether the width of an operation follows from its operator and from the operands that are not constants.
fn implies_width(op: Op, term: &Term) -> bool {
    let mut operands = op.operands().iter().zip(&term.operands);
    !op.result().is_own_type()
        || operands.any(|(&slot, operand)| (slot.is_own_type() || slot == Slot::Half) && !operand.is_constant())
}
