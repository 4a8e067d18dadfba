//! Reads the text of a term into a draft. Its operators are those of DAGs, from [`vocabulary`].

use std::borrow::Cow;

use smallvec::SmallVec;

use super::draft::{Content, Draft};
use super::literal::Literal;
use super::macros::Macro;
use super::widths::width_set;
use super::{Macros, Scope};
use crate::ir::{Id, Op, Type};
use crate::read::vocabulary::{self, Head, Operation};
use crate::syntax::{Diagnostic, Form};

/// The most operators that a term may have once macros and shared terms are written out.
const MAX_SIZE: u32 = 2000;
const MAX_DEPTH: usize = 64;
/// Most rules have no more terms than this, and so are read without growing their list.
const USUAL_TERMS: usize = 16;

type OperandForms<'t> = SmallVec<[Form<'t>; 4]>;

/// A name that an enclosing `let` gives to a term.
struct Local<'t> {
    name: Cow<'t, str>,
    place: Form<'t>,
    term: usize,
    is_used: bool,
}

struct TermReader<'r, 't> {
    draft: &'r mut Draft,
    scope: &'r Scope<'t>,
    macros: &'r Macros,
    locals: Vec<Local<'t>>,
    depth: usize,
}

impl Draft {
    pub fn read<'t>(&mut self, form: Form<'t>, scope: &Scope<'t>, macros: &Macros) -> Result<Id, Diagnostic> {
        self.terms.reserve(USUAL_TERMS.saturating_sub(self.terms.len()));
        let term = TermReader { draft: self, scope, macros, locals: Vec::new(), depth: 0 }.term(form)?;
        self.settle_symbols();
        Ok(term.into())
    }
}

/// What a word that is no macro stands for. An operator's own name comes first, so `trunc` is for integers.
fn head_of(name: &str) -> Option<Head> {
    match Op::named(name) {
        Some(op) if op.arity() > 0 && op != Op::FCmp => Some(Head::Operation(Operation::Plain(op))),
        _ => vocabulary::head(name),
    }
}

/// The outermost operator of an operation, if a pattern can have it.
fn operator_of(operation: Operation) -> Option<Op> {
    Some(match operation {
        Operation::Plain(op) | Operation::Swapped(op) | Operation::Rotate(op) => op,
        Operation::Compare(_) => Op::FCmp,
        Operation::Not => Op::Xor,
        Operation::Negate => Op::Sub,
        Operation::Ubyte(_) => Op::CvtUbyte,
        Operation::SextInReg => Op::Sbfe,
        _ => return None,
    })
}

/// The outermost operator of a term that starts with a word that is no macro, if the word alone decides it.
pub(super) fn outermost_operator(name: &str) -> Option<Op> {
    Op::named(name)
        .or_else(|| if let Head::Operation(operation) = head_of(name)? { operator_of(operation) } else { None })
}

fn expect(operator: Form, arity: usize, given: usize) -> Result<(), Diagnostic> {
    if given == arity {
        return Ok(());
    }
    let operands = if arity == 1 { "operand" } else { "operands" };
    Err(operator.error(format!("`{}` takes {arity} {operands}, not {given}", operator.text())))
}

impl<'t> TermReader<'_, 't> {
    fn term(&mut self, form: Form<'t>) -> Result<usize, Diagnostic> {
        let head = form.members().next().unwrap_or(form);
        let word = self.scope.word(head)?;
        let (name, width) = vocabulary::split_width(&word);
        if self.depth > MAX_DEPTH {
            return Err(head.error(format!("a pattern may nest {MAX_DEPTH} deep")));
        }
        self.depth += 1;
        let term = match form.atom() {
            Some(_) if let Some(term) = self.local(name) => term,
            Some(_) if name.starts_with(['?', '#']) => self.draft.variable(name, form)?,
            Some(_) if let Some(literal) = Literal::parse(name) => self.literal(literal, form),
            _ => self.application(name, head, form)?,
        };
        self.depth -= 1;
        if self.draft.terms[term].size > MAX_SIZE || self.draft.terms.len() > MAX_SIZE as usize {
            return Err(head.error(format!("a pattern may have {MAX_SIZE} operators")));
        }
        if let Some(width) = width {
            self.restrict(term, width.parse().ok(), head)?;
        }
        Ok(term)
    }

    fn local(&mut self, name: &str) -> Option<usize> {
        let local = self.locals.iter_mut().rfind(|local| local.name == name)?;
        local.is_used = true;
        Some(local.term)
    }

    fn literal(&mut self, literal: Literal, place: Form) -> usize {
        self.draft.place = place.span();
        self.draft.push(Content::Literal(literal))
    }

    fn restrict(&mut self, term: usize, width: Option<u8>, place: Form) -> Result<(), Diagnostic> {
        let width = width.filter(|&width| width_set(width) != 0);
        self.draft.restrict(term.into(), [width.ok_or_else(|| place.error("a width is 1, 16, 32 or 64"))?]);
        Ok(())
    }

    fn state(&mut self, term: usize, ty: Type, place: Form) -> Result<(), Diagnostic> {
        if ty.lanes > 1 || ty.element.is_bfloat {
            return Err(place.error(format!("no rule sees {ty}, which is taken apart as a DAG is read")));
        }
        if ty.element.is_float {
            self.draft.read_as_float(term);
        }
        self.restrict(term, Some(ty.element.width), place)
    }

    /// Reads the operands of a list, and makes the list the place of the terms that come next.
    fn operands(
        &mut self,
        forms: impl Iterator<Item = Form<'t>>,
        list: Form,
    ) -> Result<SmallVec<[usize; 4]>, Diagnostic> {
        let mut operands = SmallVec::new();
        for form in forms {
            operands.push(self.term(form)?);
        }
        self.draft.place = list.span();
        Ok(operands)
    }

    fn application(&mut self, name: &str, word: Form<'t>, form: Form<'t>) -> Result<usize, Diagnostic> {
        let (forms, op) = (form.members().skip(1), Op::named(name));
        let count = forms.clone().count();
        if name == "bits" {
            expect(word, 1, count)?;
            let operands = self.operands(forms, form)?;
            return Ok(self.draft.push(Content::WidthOf(operands[0])));
        }
        if let Some(definition) = self.macros.get(name) {
            expect(word, definition.body.variables.len(), count)?;
            let operands = self.operands(forms, form)?;
            return Ok(self.apply_macro(definition, op, &operands));
        }
        // Most lists are an operator under its own name and just its operands. Start-up reads thousands of them.
        if let Some(op) = op.filter(|&op| count > 0 && op.arity() == count && op != Op::FCmp) {
            let operands = self.operands(forms, form)?;
            return Ok(self.draft.apply(op, &operands));
        }
        self.other_spelling(name, word, form)
    }

    fn other_spelling(&mut self, name: &str, word: Form<'t>, form: Form<'t>) -> Result<usize, Diagnostic> {
        let mut forms: OperandForms = form.members().skip(1).collect();
        let head = head_of(name).ok_or_else(|| self.unknown(name, word, forms.is_empty()))?;
        let head = self.take_predicate(head, word, &mut forms)?.given(forms.len());
        let stated = self.take_type(head, &mut forms);
        if let Some(arity) = head.arity().filter(|_| !head.chains(forms.len())) {
            if let Some(choice) = head.choice_of_arity().filter(|_| arity != forms.len()) {
                return Err(word.error(format!("`{}` takes {choice} operands, not {}", word.text(), forms.len())));
            }
            expect(word, arity, forms.len())?;
        }
        let term = match head {
            // A synonym stands for the prelude's macro of its operator, as `fcopysign` does for `copysign`.
            Head::Operation(Operation::Plain(op))
                if op.name() != name
                    && let Some(definition) = self.macros.of_prelude(op.name()) =>
            {
                let operands = self.operands(forms.iter().copied(), form)?;
                self.apply_macro(definition, Some(op), &operands)
            }
            Head::Let => self.bindings(form)?,
            Head::Type(ty) => {
                let term = self.term(forms[0])?;
                self.state(term, ty, word)?;
                term
            }
            Head::Operation(operation) if let Some(op) = operator_of(operation) => {
                self.operation(operation, op, &forms, form)?
            }
            Head::Arithmetic(on_integers, Operation::Plain(on_floats)) => {
                self.symbol(on_integers, on_floats, &forms, form)?
            }
            Head::Overloaded(..) => {
                let error = word.error(format!("this `{name}` may be for integers or for floats"));
                return Err(error.with_help("a value in a rule has only a width: write `icmp` or `fcmp`"));
            }
            _ => {
                let error = word.error(format!("no rule sees `{name}`, which is expanded as a DAG is read"));
                return Err(error.with_help("`gcnsat explain` shows a DAG as rules see it"));
            }
        };
        stated.into_iter().try_for_each(|(ty, place)| self.state(term, ty, place))?;
        Ok(term)
    }

    /// `op` is the operator that has the name of the macro, if any.
    fn apply_macro(&mut self, definition: &Macro, op: Option<Op>, operands: &[usize]) -> usize {
        let term = self.draft.splice(definition, operands);
        // The sign operations are macros over bits, but still say that their values are floats.
        if op.is_some_and(|op| op.result().is_float()) {
            operands.iter().chain([&term]).for_each(|&value| self.draft.terms[value].is_float = true);
        }
        term
    }

    fn unknown(&self, name: &str, word: Form, is_alone: bool) -> Diagnostic {
        let error = word.error(format!("unknown operator or constant `{name}`"));
        match is_alone {
            true if vocabulary::flag(name).is_some() => {
                error.with_help("a rule asks for a flag with `:if (licensed FLAG)`")
            }
            true => error.with_help(format!("a variable is written `?{name}`")),
            false => vocabulary::with_hint(error, name, self.macros.names()),
        }
    }

    fn take_predicate(&self, head: Head, word: Form<'t>, forms: &mut OperandForms<'t>) -> Result<Head, Diagnostic> {
        let Head::Comparison(named) = head else { return Ok(head) };
        let spelling = self.scope.word(word)?;
        let (name, _) = vocabulary::split_width(&spelling);
        let word_at = |at: usize| self.scope.word(forms[at].atom().map(|_| forms[at])?).ok();
        match vocabulary::find_predicate(name, named, forms.len(), word_at) {
            Ok((at, head)) => {
                forms.remove(at);
                Ok(head)
            }
            // The set of relations may be any term.
            Err(_) if name == Op::FCmp.name() && forms.first().is_none_or(|&first| self.is_term(first)) => {
                Ok(Head::Operation(Operation::Plain(Op::FCmp)))
            }
            Err(Some(at)) => Err(vocabulary::no_predicate(word, forms[at], named)),
            Err(None) => Err(word.error(format!("`{name}` takes a predicate and 2 operands"))),
        }
    }

    /// Whether a member of a list is an operand, and so no predicate or type.
    fn is_term(&self, form: Form<'t>) -> bool {
        let Ok(word) = self.scope.word(form) else { return true };
        let (name, _) = vocabulary::split_width(&word);
        name.starts_with(['?', '#'])
            || Literal::parse(name).is_some()
            || self.macros.get(name).is_some()
            || self.locals.iter().any(|local| local.name == name)
    }

    /// The type that a member of a list names.
    fn type_at(&self, form: Form<'t>) -> Option<Type> {
        vocabulary::type_named(&self.scope.word(form).ok()?).filter(|_| !self.is_term(form))
    }

    /// The type of the result, before the operands or after them (and perhaps after `to`).
    fn take_type(&self, head: Head, forms: &mut OperandForms<'t>) -> Option<(Type, Form<'t>)> {
        head.arity().filter(|&arity| forms.len() > arity)?;
        let (at, ty) = [0, forms.len() - 1].into_iter().find_map(|at| Some((at, self.type_at(forms[at])?)))?;
        let place = forms.remove(at);
        if at > 0 && forms[at - 1].text().eq_ignore_ascii_case("to") {
            forms.pop();
        }
        Some((ty, place))
    }

    /// `(let ((NAME TERM)...) BODY)`
    fn bindings(&mut self, form: Form<'t>) -> Result<usize, Diagnostic> {
        let (bindings, body) = vocabulary::let_parts(form)?;
        let outer = self.locals.len();
        for [place, value] in bindings {
            let (name, term) = (self.scope.word(place)?, self.term(value)?);
            if Literal::parse(&name).is_some() || name.contains(':') {
                return Err(place.error(format!("`{name}` cannot be a name")));
            }
            self.locals.push(Local { name, place, term, is_used: false });
        }
        let term = self.term(body)?;
        // Its variables would be bound by no match.
        match self.locals.drain(outer..).find(|local| !local.is_used) {
            Some(Local { name, place, .. }) => Err(place.error(format!("`{name}` is never used"))),
            None => Ok(term),
        }
    }

    fn operation(&mut self, operation: Operation, op: Op, forms: &[Form<'t>], list: Form) -> Result<usize, Diagnostic> {
        if operation == Operation::SextInReg {
            let value = self.term(forms[0])?;
            let size = match self.type_at(forms[1]) {
                Some(ty) => self.literal(Literal::Decimal(ty.element.width.into()), forms[1]),
                None => self.term(forms[1])?,
            };
            let offset = self.literal(Literal::Decimal(0), list);
            return Ok(self.draft.apply(op, &[value, offset, size]));
        }
        let mut operands = self.operands(forms.iter().copied(), list)?;
        match operation {
            Operation::Swapped(_) => operands.swap(0, 1),
            Operation::Rotate(_) => operands.insert(0, operands[0]),
            Operation::Not => operands.push(self.literal(Literal::Decimal(-1), list)),
            Operation::Negate => operands.insert(0, self.literal(Literal::Decimal(0), list)),
            Operation::Compare(number) | Operation::Ubyte(number) => {
                operands.push(self.literal(Literal::Bits(number.into()), list))
            }
            _ => {}
        }
        let (first, more) = operands.split_at(op.arity());
        let first = self.draft.apply(op, first);
        Ok(more.iter().fold(first, |chain, &next| self.draft.apply(op, &[chain, next])))
    }

    fn symbol(
        &mut self,
        on_integers: Operation,
        on_floats: Op,
        forms: &[Form<'t>],
        list: Form,
    ) -> Result<usize, Diagnostic> {
        let op = operator_of(on_integers).expect("a symbol is a sum, a difference or a product");
        let mut operands = self.operands(forms.iter().copied(), list)?;
        if on_integers == Operation::Negate {
            operands.insert(0, self.literal(Literal::Decimal(0), list));
        }
        Ok(operands[1..]
            .iter()
            .fold(operands[0], |chain, &next| self.draft.apply_symbol(op, on_floats, &[chain, next])))
    }
}
