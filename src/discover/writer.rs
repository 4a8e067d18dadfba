//! The text of terms in the rule language.

use super::term::{FIRST_SYMBOL, NAMES, OperandPurpose, RuleTerm, TermHead};
use crate::ir::bits::sign_bit;
use crate::ir::float::relation;
use crate::ir::{Op, Scalar, Slot};
use crate::pattern::MAX_VARIABLES;
use crate::write::literal;

/// Writes the terms of one rule.
pub struct RuleWriter {
    /// Widths are stated where nothing implies them, so that the rule holds at just one choice of them.
    pub states_widths: bool,
    pub is_named: [bool; MAX_VARIABLES],
}

impl RuleWriter {
    pub fn text(&mut self, term: &RuleTerm) -> String {
        self.text_as(term, Scalar::int(term.width))
    }

    fn text_as(&mut self, term: &RuleTerm, ty: Scalar) -> String {
        let stated = if self.states_widths { format!(":{}", term.width) } else { String::new() };
        match term.head {
            TermHead::Unknown(number) => {
                let is_new = !std::mem::replace(&mut self.is_named[number], true);
                format!("{}{}", NAMES[number], if is_new && number < FIRST_SYMBOL { &stated } else { "" })
            }
            TermHead::Literal(bits) if ty.is_float || term.width == 1 => literal(bits, ty),
            TermHead::Literal(bits) if bits == sign_bit(term.width) => "sign".to_owned(),
            TermHead::Literal(bits) if bits == sign_bit(term.width) - 1 => "magnitude".to_owned(),
            TermHead::Literal(bits) => literal(bits, ty),
            TermHead::Phrase(phrase) => phrase.text(term.operands.iter().map(|operand| self.text(operand))),
            TermHead::Apply(op) => {
                let operand =
                    |(slot, operand): (usize, &RuleTerm)| match (OperandPurpose::of(op, slot), operand.as_literal()) {
                        (OperandPurpose::Variant(Op::FCmp), Some(set)) => relation::NAMES[set as usize % 16].to_owned(),
                        _ => self.text_as(operand, Scalar::new(operand.width, op.operands()[slot].is_float())),
                    };
                let operands: Vec<String> = term.operands.iter().enumerate().map(operand).collect();
                format!("({}{} {})", op.name(), if implies_width(op, term) { "" } else { &stated }, operands.join(" "))
            }
        }
    }
}

/// Whether the width of an operation follows from its operator and from the operands that are not constants.
fn implies_width(op: Op, term: &RuleTerm) -> bool {
    let mut operands = op.operands().iter().zip(&term.operands);
    !op.result().is_own_type()
        || operands.any(|(&slot, operand)| (slot.is_own_type() || slot == Slot::Half) && !operand.is_constant())
}
