//! Reads terms whose widths are still open.

use std::sync::LazyLock;

use indexmap::IndexMap;
use rustc_hash::FxBuildHasher;
use smallvec::SmallVec;

use super::literal::Literal;
use super::widths::{ANY_WIDTH, WidthSet, width_set};
use super::{MAX_VARIABLES, Scope, for_each_member};
use crate::ir::{Id, Op};
use crate::syntax::{Diagnostic, Form, Forms};

/// The most operators that a term may have once macros and shared terms are written out.
const MAX_SIZE: u32 = 2000;
const MAX_DEPTH: usize = 64;

#[derive(Debug, Clone, Copy)]
pub(super) enum Kind {
    Variable(usize),
    Literal(Literal),
    /// `(bits x)`: the width of a term, as a constant.
    WidthOf(usize),
    Apply(Op, [usize; 3]),
}

#[derive(Debug, Clone, Copy)]
pub(super) struct Term {
    pub kind: Kind,
    pub widths: WidthSet,
    size: u32,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Variable {
    /// As written: `?x`, or `#c` for one that matches only constants.
    pub name: String,
    pub(super) term: usize,
}

#[derive(Debug, Clone)]
struct Macro {
    body: Draft,
    root: usize,
}

/// Names for common terms, from `(define (NAME ?x...) TERM)` and `(define NAME TERM)`.
#[derive(Debug, Clone, Default)]
pub struct Macros {
    own: IndexMap<String, Macro, FxBuildHasher>,
    outer: Option<&'static Macros>,
}

static PRELUDE: LazyLock<Macros> = LazyLock::new(|| {
    let mut macros = Macros::default();
    for tree in Forms::new(include_str!("prelude.terms")) {
        let defined = tree.and_then(|tree| for_each_member(tree.root(), &mut |form, scope| macros.define(form, scope)));
        defined.expect("the prelude is well formed");
    }
    macros
});

impl Macros {
    /// The macros of a file that has defined none of its own yet.
    pub fn over_prelude() -> Self {
        Self { own: IndexMap::default(), outer: Some(&PRELUDE) }
    }

    fn get(&self, name: &str) -> Option<&Macro> {
        self.own.get(name).or_else(|| self.outer?.get(name))
    }

    /// The macro that a word stands for, or else its operator.
    fn meaning(&self, name: &str) -> (Option<&Macro>, Option<Op>) {
        let own = self.get(name);
        let op = if own.is_some() { None } else { Op::spelled(name) };
        (own.or_else(|| self.get(op?.name())), op)
    }

    /// The outermost operator of a term that starts with this word.
    pub fn outermost(&self, name: &str) -> Option<Op> {
        match self.meaning(name) {
            (Some(Macro { body, root }), _) => body.application_at((*root).into()).map(|(op, _)| op),
            (None, op) => op,
        }
    }

    fn names(&self) -> impl Iterator<Item = &str> {
        self.outer.into_iter().chain([self]).flat_map(|macros| macros.own.keys().map(String::as_str))
    }

    pub fn define<'t>(&mut self, form: Form<'t>, scope: &Scope<'t>) -> Result<(), Diagnostic> {
        let [_, head, body] = form.members().collect::<Vec<_>>()[..] else {
            return Err(form.error("expected `(define (NAME ?x...) TERM)`"));
        };
        let mut draft = Draft::default();
        for parameter in head.members().skip(1) {
            draft.declare(&scope.word(parameter)?, parameter)?;
        }
        draft.close();
        let root = draft.read(body, scope, self)?.into();
        let name = head.members().next().unwrap_or(head);
        match self.own.insert(scope.word(name)?.into_owned(), Macro { body: draft, root }) {
            Some(_) => Err(name.error(format!("`{}` is defined twice", name.text()))),
            None => Ok(()),
        }
    }
}

/// The terms of one rule or table row, before widths are chosen.
#[derive(Debug, Clone, Default)]
pub struct Draft {
    pub(super) terms: Vec<Term>,
    pub(super) variables: Vec<Variable>,
    pub(super) equal_widths: SmallVec<[[usize; 2]; 1]>,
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
    }

    /// Allows a term only these widths.
    pub fn restrict(&mut self, term: Id, widths: impl IntoIterator<Item = u8>) {
        self.terms[usize::from(term)].widths &= widths.into_iter().fold(0, |set, width| set | width_set(width));
    }

    /// The operator and the operands of a term that has them.
    pub fn application_at(&self, term: Id) -> Option<(Op, [Id; 3])> {
        let Kind::Apply(op, operands) = self.terms[usize::from(term)].kind else { return None };
        Some((op, operands.map(Id::from)))
    }

    /// Applies one of the prelude's macros to a term.
    pub fn expand(&mut self, name: &str, operand: Id, macros: &Macros) -> Id {
        let definition = macros.outer.and_then(|prelude| prelude.get(name)).expect("the prelude has this macro");
        self.splice(definition, &[operand.into()]).into()
    }

    /// Adds the next variable.
    pub fn declare(&mut self, name: &str, place: Form) -> Result<Id, Diagnostic> {
        if self.variables.len() == MAX_VARIABLES {
            return Err(place.error(format!("a pattern may have {MAX_VARIABLES} variables")));
        }
        let term = self.push(Kind::Variable(self.variables.len()));
        self.variables.push(Variable { name: name.to_owned(), term });
        Ok(term.into())
    }

    pub fn read<'t>(&mut self, form: Form<'t>, scope: &Scope<'t>, macros: &Macros) -> Result<Id, Diagnostic> {
        self.term(form, scope, macros, 0).map(Id::from)
    }

    fn push(&mut self, kind: Kind) -> usize {
        let operands = if let Kind::Apply(op, operands) = &kind { &operands[..op.arity()] } else { &[] };
        let size = operands.iter().fold(1u32, |size, &operand| size.saturating_add(self.terms[operand].size));
        self.terms.push(Term { kind, widths: ANY_WIDTH, size });
        self.terms.len() - 1
    }

    fn term<'t>(
        &mut self,
        form: Form<'t>,
        scope: &Scope<'t>,
        macros: &Macros,
        depth: usize,
    ) -> Result<usize, Diagnostic> {
        let head = form.members().next().unwrap_or(form);
        let word = scope.word(head)?;
        let (name, width) = word.split_once(':').map_or((&*word, None), |(name, width)| (name, Some(width)));
        if depth > MAX_DEPTH {
            return Err(head.error(format!("a pattern may nest {MAX_DEPTH} deep")));
        }
        let mut operands = SmallVec::<[usize; 4]>::new();
        for operand in form.members().skip(1) {
            operands.push(self.term(operand, scope, macros, depth + 1)?);
        }
        let term = match form.atom() {
            Some(_) if name.starts_with(['?', '#']) => self.variable(name, form)?,
            Some(_) if let Some(literal) = Literal::parse(name) => self.push(Kind::Literal(literal)),
            _ => self.application(name, &operands, head, macros)?,
        };
        if self.terms[term].size > MAX_SIZE || self.terms.len() > MAX_SIZE as usize {
            return Err(head.error(format!("a pattern may have {MAX_SIZE} operators")));
        }
        if let Some(width) = width {
            let width = width.parse().ok().filter(|&width| width_set(width) != 0);
            self.restrict(term.into(), [width.ok_or_else(|| head.error("a width is 1, 16, 32 or 64"))?]);
        }
        Ok(term)
    }

    fn variable(&mut self, name: &str, place: Form) -> Result<usize, Diagnostic> {
        if let Some((_, term)) = self.names().find(|(known, _)| *known == name) {
            return Ok(term);
        }
        if self.closed {
            let error = place.error(format!("`{name}` does not appear on the left side"));
            return Err(error.suggesting(name, self.names().map(|(name, _)| name)));
        }
        self.declare(name, place).map(usize::from)
    }

    fn application(
        &mut self,
        name: &str,
        operands: &[usize],
        head: Form,
        macros: &Macros,
    ) -> Result<usize, Diagnostic> {
        let expect = |arity: usize| match operands.len() {
            given if given == arity => Ok(()),
            given => Err(head.error(format!("`{name}` takes {arity} operand(s), not {given}"))),
        };
        if name == "bits" {
            return expect(1).map(|()| self.push(Kind::WidthOf(operands[0])));
        }
        let (definition, op) = macros.meaning(name);
        if let Some(definition) = definition {
            return expect(definition.body.variables.len()).map(|()| self.splice(definition, operands));
        }
        let Some(op) = op else {
            let known = Op::ALL.iter().map(|op| op.name()).chain(macros.names());
            let error = head.error(format!("unknown operator or constant `{name}`"));
            return Err(match operands {
                [] => error.with_help(format!("a variable is written `?{name}`")),
                _ => error.suggesting(name, known),
            });
        };
        expect(op.arity())?;
        Ok(self.apply(op, operands))
    }

    fn apply(&mut self, op: Op, operands: &[usize]) -> usize {
        for (&operand, slot) in operands.iter().zip(op.operands()) {
            if let (Kind::Literal(literal), true) = (&mut self.terms[operand].kind, slot.is_float()) {
                *literal = literal.as_float();
            }
        }
        self.push(Kind::Apply(op, std::array::from_fn(|index| operands.get(index).copied().unwrap_or(0))))
    }

    /// Copies a macro's body in, with the arguments in place of its variables.
    fn splice(&mut self, definition: &Macro, arguments: &[usize]) -> usize {
        let mut copies = SmallVec::<[usize; 16]>::new();
        for term in &definition.body.terms {
            let copy = match term.kind {
                Kind::Variable(number) => arguments[number],
                Kind::Literal(_) => self.push(term.kind),
                Kind::WidthOf(inner) => self.push(Kind::WidthOf(copies[inner])),
                Kind::Apply(op, operands) => self.apply(op, &operands.map(|operand| copies[operand])[..op.arity()]),
            };
            self.terms[copy].widths &= term.widths;
            copies.push(copy);
        }
        copies[definition.root]
    }
}
