//! Says where and why a draft is well typed at no choice of widths.

use super::draft::{Content, Draft};
use super::widths::{ANY_WIDTH, WIDTHS, WidthSet, width_set};
use crate::ir::Id;
use crate::syntax::{Diagnostic, Form};

impl Draft {
    /// The error for a rule without instances. It points at the first term that no widths suit, given those before
    /// it. If there is none, the two sides disagree, and it points at the right one.
    pub fn misfit(&self, [left, right]: [Id; 2], right_form: Form) -> Diagnostic {
        let indices: Vec<usize> = (0..self.terms.len()).collect();
        let culprit = indices.partition_point(|&last| self.first_terms(last + 1).first_instance().is_some());
        let before = self.first_terms(culprit);
        let Some(term) = self.terms.get(culprit) else {
            let [left, right] = [left, right].map(|side| in_words(before.possible_widths(side.into())));
            let error = right_form.error("this side is never as wide as the left side");
            return error.with_help(format!("the left side can have {left}, and this one {right}"));
        };
        let error = |message: String| Diagnostic::new(term.place.clone(), message);
        let wanted = (term.widths != ANY_WIDTH).then(|| in_words(term.widths));
        match term.content {
            Content::Variable(number) => {
                error(format!("no width suits every use of `{}`", self.variables[number].name))
            }
            _ if term.widths == 0 => error("no width suits every use of this term".to_owned()),
            Content::Literal(_) | Content::WidthOf(_) => {
                error(format!("this constant does not fit {}", wanted.unwrap_or_else(|| "any width".to_owned())))
            }
            Content::Apply(op, operands) => {
                let mut help = Vec::new();
                for (index, &operand) in operands[..op.arity()].iter().enumerate() {
                    help.push(format!("operand {} can have {}", index + 1, in_words(before.possible_widths(operand))));
                }
                help.extend(wanted.map(|widths| format!("the result must have {widths}")));
                error(format!("no choice of widths makes this `{}` well typed", op.name())).with_help(help.join("; "))
            }
        }
    }

    /// The draft as it was when it had this many terms, and no two had been equated.
    fn first_terms(&self, count: usize) -> Self {
        let mut part = self.clone();
        part.terms.truncate(count);
        part.variables.retain(|variable| variable.term < count);
        part.equal_widths.clear();
        part
    }

    fn possible_widths(&self, term: usize) -> WidthSet {
        let is_possible = |&width: &u8| {
            let mut trial = self.clone();
            trial.restrict(term.into(), [width]);
            trial.first_instance().is_some()
        };
        WIDTHS.into_iter().filter(is_possible).fold(0, |set, width| set | width_set(width))
    }
}

/// As in `16 or 32 bits`.
fn in_words(set: WidthSet) -> String {
    let mut widths: Vec<u8> = WIDTHS.into_iter().filter(|&width| set & width_set(width) != 0).collect();
    widths.sort_unstable();
    let words: Vec<String> = widths.iter().map(u8::to_string).collect();
    words.join(" or ") + if widths == [1] { " bit" } else { " bits" }
}
