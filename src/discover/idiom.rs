//! The vocabulary of `idioms.terms`: ways to make one constant from others, and conditions.

use std::sync::LazyLock;

use super::term::{OperandPurpose, RuleTerm, TermHead};
use crate::ir::{Domain, Id, Op};
use crate::pattern::{Draft, Macros, Pattern, Scope};
use crate::syntax::{Form, Forms};

/// The lists of the file, in its order.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub enum IdiomList {
    Amounts,
    Values,
    Conditions,
    Facts,
}

/// The hole of which only the width is read.
const WIDTH_HOLE: &str = "?w";

/// A term with holes.
struct Idiom {
    text: String,
    holes: Vec<String>,
    root: Id,
    instances: Vec<Pattern>,
}

static LISTS: LazyLock<Vec<Vec<Idiom>>> = LazyLock::new(|| {
    let macros = Macros::over_prelude();
    let idiom = |form: Form| {
        let mut draft = Draft::default();
        let root = draft.read(form, &Scope::default(), &macros).expect("an idiom is a term");
        let holes = draft.variables().iter().map(|variable| variable.name.clone()).collect();
        Idiom { text: form.text().to_owned(), holes, root, instances: draft.instances(root) }
    };
    let trees = Forms::new(include_str!("idioms.terms")).map(|tree| tree.expect("the file is well formed"));
    trees.map(|tree| tree.root().members().skip(1).map(idiom).collect()).collect()
});

/// An idiom at one choice of widths. A term that has it as its head has an operand for each hole.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub struct Phrase {
    list: IdiomList,
    number: usize,
    instance: usize,
}

impl Phrase {
    fn idiom(self) -> &'static Idiom {
        &LISTS[self.list as usize][self.number]
    }

    pub fn evaluate<D: Domain>(self, domain: &mut D, operands: &[D::Value]) -> D::Value {
        let idiom = self.idiom();
        idiom.instances[self.instance].evaluate(domain, idiom.root, operands)
    }

    /// Those of the operands whose values matter.
    pub fn read(self, operands: &[RuleTerm]) -> impl Iterator<Item = &RuleTerm> {
        self.idiom().holes.iter().zip(operands).filter(|(hole, _)| *hole != WIDTH_HOLE).map(|(_, operand)| operand)
    }

    /// The idiom with these texts in its holes.
    pub fn text(self, operands: impl Iterator<Item = String>) -> String {
        let Idiom { text, holes, .. } = self.idiom();
        let operands: Vec<String> = operands.collect();
        let filled = |piece: &str| {
            let word = piece.trim_end_matches([' ', ')']);
            match holes.iter().position(|hole| hole == word) {
                Some(hole) => piece.replace(word, &operands[hole]),
                None => piece.to_owned(),
            }
        };
        text.split_inclusive(' ').map(filled).collect()
    }
}

impl IdiomList {
    /// The idiom of this number with these operands, if their widths and that of the result suit it.
    pub fn phrase(self, number: usize, width: u8, operands: &[&RuleTerm]) -> Option<RuleTerm> {
        let Idiom { root, instances, .. } = &LISTS[self as usize][number];
        let suits = |pattern: &Pattern| {
            pattern[*root].width == width
                && operands.iter().zip(pattern.variable_widths).all(|(it, own)| it.width == own)
        };
        let head = TermHead::Phrase(Phrase { list: self, number, instance: instances.iter().position(suits)? });
        Some(RuleTerm { head, width, operands: operands.iter().copied().cloned().collect() })
    }
}

/// What may go into holes.
#[derive(Debug, Clone, Default)]
pub struct Fillers {
    pub amounts: Vec<RuleTerm>,
    pub constants: Vec<RuleTerm>,
    /// The variables come first.
    pub values: Vec<RuleTerm>,
}

impl Fillers {
    /// The constants and the other parts of a term.
    pub fn of(term: &RuleTerm) -> Self {
        let mut values: Vec<RuleTerm> = term.parts().into_iter().filter(|part| !part.is_constant()).cloned().collect();
        values.pop();
        values.sort_by_key(|value| value.op().is_some());
        let mut fillers = Self { values, ..Self::default() };
        for (op, slot, operand) in term.uses().into_iter().filter(|(_, _, operand)| operand.is_constant()) {
            let list = if OperandPurpose::of(op, slot) == OperandPurpose::Amount {
                &mut fillers.amounts
            } else {
                &mut fillers.constants
            };
            if !list.contains(operand) && OperandPurpose::of(op, slot) != OperandPurpose::Variant(Op::FCmp) {
                list.push(operand.clone());
            }
        }
        fillers
    }

    fn for_hole(&self, hole: &str) -> Vec<&RuleTerm> {
        match hole {
            "#j" | "#k" => self.amounts.iter().collect(),
            "#m" | "#n" => self.constants.iter().collect(),
            WIDTH_HOLE => {
                let first_of = |width: u8| self.values.iter().find(|value| value.width == width);
                [32, 64, 16].into_iter().filter_map(first_of).collect()
            }
            _ => self.values.iter().collect(),
        }
    }

    /// Each idiom of a list, in each way to fill its holes with distinct terms that gives a result of this width.
    pub fn phrases(&self, list: IdiomList, width: u8) -> Vec<RuleTerm> {
        let mut phrases = Vec::new();
        for (number, idiom) in LISTS[list as usize].iter().enumerate() {
            let choices: Vec<Vec<&RuleTerm>> = idiom.holes.iter().map(|hole| self.for_hole(hole)).collect();
            for_each_choice(&choices, |operands| {
                let repeats =
                    |index: usize| operands[..index].iter().any(|&other| std::ptr::eq(other, operands[index]));
                if !(1..operands.len()).any(repeats) {
                    phrases.extend(list.phrase(number, width, operands));
                }
            });
        }
        phrases
    }

    /// The constants that can stand in a role: those at hand, and then those that idioms make from them.
    pub fn synthesised(&self, role: OperandPurpose, width: u8) -> Vec<RuleTerm> {
        let (own, list) = if role == OperandPurpose::Amount {
            (&self.amounts, IdiomList::Amounts)
        } else {
            (&self.constants, IdiomList::Values)
        };
        own.iter().filter(|constant| constant.width == width).cloned().chain(self.phrases(list, width)).collect()
    }
}

/// Visits each way to take one member from each list.
pub fn for_each_choice<T: Copy>(lists: &[impl AsRef<[T]>], mut visit: impl FnMut(&[T])) {
    fn extend<T: Copy>(chosen: &mut Vec<T>, lists: &[impl AsRef<[T]>], visit: &mut impl FnMut(&[T])) {
        let Some(list) = lists.get(chosen.len()) else { return visit(chosen) };
        for &member in list.as_ref() {
            chosen.push(member);
            extend(chosen, lists, visit);
            chosen.pop();
        }
    }
    extend(&mut Vec::new(), lists, &mut visit);
}
