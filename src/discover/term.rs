//! Terms as trees.

use smallvec::SmallVec;

use super::idiom::Phrase;
use crate::ir::bits::mask;
use crate::ir::{Domain, Op, Slot, Word};
use crate::pattern::MAX_VARIABLES;

/// The unknowns by number: first those that match any value, and then the symbols, which match only constants.
pub const NAMES: [&str; MAX_VARIABLES] = ["?x", "?y", "?z", "?w", "#a", "#b", "#c", "#d"];
pub const FIRST_SYMBOL: usize = 4;

/// A value for each unknown.
pub type Point = [Word; MAX_VARIABLES];

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub enum TermHead {
    Unknown(usize),
    Literal(u64),
    Apply(Op),
    Phrase(Phrase),
}

#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub struct RuleTerm {
    pub head: TermHead,
    pub width: u8,
    pub operands: Vec<RuleTerm>,
}

/// What an operand is for, which says what is worth putting there.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub enum OperandPurpose {
    Value,
    /// A shift amount, or a field's offset or size.
    Amount,
    /// A constant that picks one of this operator's variants.
    Variant(Op),
}

impl OperandPurpose {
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

impl RuleTerm {
    pub fn unknown(width: u8, number: usize) -> Self {
        Self { head: TermHead::Unknown(number), width, operands: Vec::new() }
    }

    pub fn literal(width: u8, bits: u64) -> Self {
        Self { head: TermHead::Literal(bits & mask(width)), width, operands: Vec::new() }
    }

    pub fn apply(op: Op, width: u8, operands: Vec<RuleTerm>) -> Self {
        Self { head: TermHead::Apply(op), width, operands }
    }

    pub fn op(&self) -> Option<Op> {
        if let TermHead::Apply(op) = self.head { Some(op) } else { None }
    }

    pub fn as_literal(&self) -> Option<u64> {
        if let TermHead::Literal(bits) = self.head { Some(bits) } else { None }
    }

    /// The term and all within it, each once, operands first.
    pub fn parts(&self) -> Vec<&RuleTerm> {
        fn gather<'t>(term: &'t RuleTerm, parts: &mut Vec<&'t RuleTerm>) {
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
        self.parts().into_iter().filter_map(RuleTerm::op)
    }

    /// Each operand of an operation within the term, with that operation's operator and its place there.
    pub fn uses(&self) -> Vec<(Op, usize, &RuleTerm)> {
        let operations = self.parts().into_iter().filter_map(|part| Some((part.op()?, &part.operands)));
        operations.flat_map(|(op, all)| all.iter().enumerate().map(move |(slot, it)| (op, slot, it))).collect()
    }

    /// Whether it is known once the symbols are.
    pub fn is_constant(&self) -> bool {
        match self.head {
            TermHead::Unknown(number) => number >= FIRST_SYMBOL,
            TermHead::Phrase(phrase) => phrase.read(&self.operands).all(RuleTerm::is_constant),
            _ => self.operands.iter().all(RuleTerm::is_constant),
        }
    }

    /// The set of the numbers of its unknowns.
    pub fn unknowns(&self) -> u8 {
        let own = if let TermHead::Unknown(number) = self.head { 1 << number } else { 0 };
        self.operands.iter().fold(own, |set, operand| set | operand.unknowns())
    }

    pub fn has_symbols(&self) -> bool {
        self.unknowns() >> FIRST_SYMBOL != 0
    }

    /// A copy in which `replace` may stand something else in for any part, outermost first.
    pub fn rewritten(&self, replace: &mut impl FnMut(&RuleTerm) -> Option<RuleTerm>) -> RuleTerm {
        replace(self).unwrap_or_else(|| RuleTerm {
            operands: self.operands.iter().map(|operand| operand.rewritten(replace)).collect(),
            ..*self
        })
    }

    pub fn evaluate<D: Domain>(&self, domain: &mut D, unknowns: &[D::Value]) -> D::Value {
        let operands: SmallVec<[D::Value; 3]> = self.operands.iter().map(|it| it.evaluate(domain, unknowns)).collect();
        match self.head {
            TermHead::Unknown(number) => unknowns[number],
            TermHead::Literal(bits) => domain.constant(self.width, bits),
            TermHead::Apply(op) => domain.apply(op, self.width, &operands),
            TermHead::Phrase(phrase) => phrase.evaluate(domain, &operands),
        }
    }
}
