//! Terms whose widths are still open.

use smallvec::SmallVec;

use super::literal::Literal;
use super::macros::Macro;
use super::widths::{ANY_WIDTH, WidthSet, width_set};
use super::{MAX_VARIABLES, Macros};
use crate::ir::{Id, Op};
use crate::syntax::{Diagnostic, Form, Span};

#[derive(Debug, Clone, Copy)]
pub(super) enum Content {
    Variable(usize),
    Literal(Literal),
    /// `(bits x)`: the width of a term, as a constant.
    WidthOf(usize),
    Apply(Op, [usize; 3]),
}

#[derive(Debug, Clone)]
pub(super) struct DraftTerm {
    pub content: Content,
    pub widths: WidthSet,
    /// Its operators, once macros and shared terms are written out.
    pub size: u32,
    /// Some operator or constant takes it for a float.
    pub is_float: bool,
    /// A symbol such as `+` applies its integer operator, until it is found to need this one.
    pub on_floats: Option<Op>,
    /// Where it is written, or where its macro is used.
    pub place: Span,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Variable {
    /// As written: `?x`, or `#c` for one that matches only constants.
    pub name: String,
    pub(super) term: usize,
}

/// The terms of one rule or table row, before widths are chosen.
#[derive(Debug, Clone, Default)]
pub struct Draft {
    pub(super) terms: Vec<DraftTerm>,
    pub(super) variables: Vec<Variable>,
    pub(super) equal_widths: SmallVec<[[usize; 2]; 1]>,
    /// The place of the terms that are being added.
    pub(super) place: Span,
    /// Some term has [`DraftTerm::on_floats`].
    pub(super) has_symbols: bool,
    named_terms: Vec<(String, usize)>,
    /// No new variable may appear.
    closed: bool,
}

impl Draft {
    pub fn variables(&self) -> &[Variable] {
        &self.variables
    }

    /// From now on, an unknown variable is an error.
    pub fn close(&mut self) {
        self.closed = true;
    }

    /// Lets later terms refer to this one by name.
    pub fn name(&mut self, name: &str, term: Id, place: Form) -> Result<(), Diagnostic> {
        if !name.starts_with(['?', '#']) || self.names().any(|(known, _)| known == name) {
            return Err(place.error("expected a new name that starts with `?` or `#`"));
        }
        self.named_terms.push((name.to_owned(), term.into()));
        Ok(())
    }

    fn names(&self) -> impl Iterator<Item = (&String, usize)> {
        let variables = self.variables.iter().map(|variable| (&variable.name, variable.term));
        variables.chain(self.named_terms.iter().map(|(name, term)| (name, *term)))
    }

    /// Requires two terms to have the same width.
    pub fn equate_widths(&mut self, first: Id, second: Id) {
        self.equal_widths.push([first.into(), second.into()]);
        self.settle_symbols();
    }

    /// Allows a term only these widths.
    pub fn restrict(&mut self, term: Id, widths: impl IntoIterator<Item = u8>) {
        self.terms[usize::from(term)].widths &= widths.into_iter().fold(0, |set, width| set | width_set(width));
    }

    /// The operator and the operands of a term that has them.
    pub fn application_at(&self, term: Id) -> Option<(Op, [Id; 3])> {
        let Content::Apply(op, operands) = self.terms[usize::from(term)].content else { return None };
        Some((op, operands.map(Id::from)))
    }

    /// The operator of a term, unless it has none or may yet get another.
    pub(super) fn fixed_operator(&self, term: usize) -> Option<Op> {
        self.application_at(term.into()).filter(|_| self.terms[term].on_floats.is_none()).map(|(op, _)| op)
    }

    /// Applies one of the prelude's macros.
    pub fn expand(&mut self, name: &str, operands: &[Id], macros: &Macros) -> Id {
        let operands: SmallVec<[usize; 2]> = operands.iter().map(|&operand| operand.into()).collect();
        self.place = self.terms[operands[0]].place.clone();
        self.splice(macros.of_prelude(name).expect("the prelude has this macro"), &operands).into()
    }

    /// Adds the next variable.
    pub fn declare(&mut self, name: &str, place: Form) -> Result<Id, Diagnostic> {
        if self.variables.len() == MAX_VARIABLES {
            return Err(place.error(format!("a pattern may have {MAX_VARIABLES} variables")));
        }
        self.place = place.span();
        let term = self.push(Content::Variable(self.variables.len()));
        self.variables.push(Variable { name: name.to_owned(), term });
        Ok(term.into())
    }

    /// The term of a name that starts with `?` or `#`, which is a new variable if it is unknown.
    pub(super) fn variable(&mut self, name: &str, place: Form) -> Result<usize, Diagnostic> {
        if let Some((_, term)) = self.names().find(|(known, _)| *known == name) {
            return Ok(term);
        }
        if self.closed {
            let error = place.error(format!("`{name}` does not appear on the left side"));
            return Err(error.suggesting(name, self.names().map(|(name, _)| name)));
        }
        self.declare(name, place).map(usize::from)
    }

    pub(super) fn push(&mut self, content: Content) -> usize {
        let operands = if let Content::Apply(op, operands) = &content { &operands[..op.arity()] } else { &[] };
        let size = operands.iter().fold(1u32, |size, &operand| size.saturating_add(self.terms[operand].size));
        let is_float = matches!(content, Content::Literal(Literal::Float(_)));
        let place = self.place.clone();
        self.terms.push(DraftTerm { content, widths: ANY_WIDTH, size, is_float, on_floats: None, place });
        self.terms.len() - 1
    }

    pub(super) fn apply(&mut self, op: Op, operands: &[usize]) -> usize {
        for (&operand, _) in operands.iter().zip(op.operands()).filter(|(_, slot)| slot.is_float()) {
            self.read_as_float(operand);
        }
        let term =
            self.push(Content::Apply(op, std::array::from_fn(|index| operands.get(index).copied().unwrap_or(0))));
        self.terms[term].is_float = op.result().is_float();
        term
    }

    /// A decimal constant then stands for its value, and not for its bits.
    pub(super) fn read_as_float(&mut self, term: usize) {
        let term = &mut self.terms[term];
        term.is_float = true;
        if let Content::Literal(literal) = &mut term.content {
            *literal = literal.as_float();
        }
    }

    /// Copies a macro's body in, with the arguments in place of its variables.
    pub(super) fn splice(&mut self, definition: &Macro, arguments: &[usize]) -> usize {
        let mut copies = SmallVec::<[usize; 16]>::new();
        for term in &definition.body.terms {
            let copy = match term.content {
                Content::Variable(number) => arguments[number],
                Content::Literal(_) => self.push(term.content),
                Content::WidthOf(inner) => self.push(Content::WidthOf(copies[inner])),
                Content::Apply(op, operands) => self.apply(op, &operands.map(|operand| copies[operand])[..op.arity()]),
            };
            copies.push(copy);
            let copy = &mut self.terms[copy];
            copy.widths &= term.widths;
            copy.is_float |= term.is_float;
            copy.on_floats = copy.on_floats.or(term.on_floats);
        }
        self.has_symbols |= definition.body.has_symbols;
        copies[definition.root]
    }
}
