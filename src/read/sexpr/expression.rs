//! Turns an expression into terms, with a stack of its own so that any depth will do.

use smallvec::SmallVec;

use super::clauses::CLAUSES;
use super::input::Declared;
use super::literal::Literal;
use super::terms::{Kind, Terms, Use};
use super::vocabulary::{self, Head, lowercase, type_named};
use crate::ir::{Flags, Op, Type};
use crate::read::build::{Clash, MAX_LANES, Operation};
use crate::syntax::{Diagnostic, Form};

/// A list whose operands are still being read.
struct Call<'t> {
    form: Form<'t>,
    word: Form<'t>,
    head: Head,
    flags: Flags,
    stated: Option<Type>,
    operands: SmallVec<[Form<'t>; 3]>,
    /// Where its operands start on the stack of finished terms.
    base: usize,
}

impl<'t> Terms<'t> {
    pub fn expression(&mut self, form: Form<'t>) -> Result<usize, Diagnostic> {
        let (mut calls, mut done) = (Vec::<Call>::new(), Vec::<Use>::new());
        let mut next = Some(form);
        loop {
            match next {
                Some(form) if form.atom().is_none() => calls.push(self.open(form, done.len())?),
                Some(form) => done.push(Use { term: self.atom(form, calls.last(), done.len())?, form }),
                None => {
                    let call = calls.pop().expect("a call without operands left is open");
                    let term = self.close(&call, &done[call.base..])?;
                    done.truncate(call.base);
                    done.push(Use { term, form: call.form });
                }
            }
            let Some(call) = calls.last() else { return Ok(done[0].term) };
            next = call.operands.get(done.len() - call.base).copied();
        }
    }

    fn atom(&mut self, form: Form<'t>, parent: Option<&Call>, finished: usize) -> Result<usize, Diagnostic> {
        let text = form.text();
        if let Some(&term) = self.names.get(text) {
            return Ok(term);
        }
        if let Some(literal) = Literal::of(text) {
            return self.push(Kind::Literal(literal), form, Flags::empty(), &[]);
        }
        let is_width =
            |call: &&Call| matches!(call.head, Head::Operation(Operation::SextInReg)) && finished > call.base;
        if let Some(ty) = parent.filter(is_width).and_then(|_| type_named(text)) {
            return self.push(Kind::Width(ty.element.width), form, Flags::empty(), &[]);
        }
        if !self.has_free_names {
            return Err(form.error(format!("`{text}` is not defined")).suggesting(text, self.names.keys()));
        }
        self.declare(Declared::free(form))?;
        Ok(self.terms.len() - 1)
    }

    /// Sorts the members of a list into operator, flags, predicate, type and operands.
    fn open(&self, form: Form<'t>, base: usize) -> Result<Call<'t>, Diagnostic> {
        let mut members = form.members();
        let word = members.next().filter(|word| word.atom().is_some());
        let word = word.ok_or_else(|| form.error("expected an operator after `(`"))?;
        let head = vocabulary::head(word.text()).ok_or_else(|| unknown_operator(word))?;
        let mut call =
            Call { form, word, head, flags: Flags::empty(), stated: None, operands: members.collect(), base };

        // A word is an operand, whatever else it spells, if it is defined and the operator needs it.
        let is_word = |index: usize, atom: Form| {
            !self.names.contains_key(atom.text()) || call.operands.len() - index > arity(head).unwrap_or(usize::MAX)
        };
        let flags = call
            .operands
            .iter()
            .enumerate()
            .map_while(|(index, &atom)| vocabulary::flag(atom.atom()?).filter(|_| is_word(index, atom)));
        let (count, flags) = flags.fold((0, Flags::empty()), |(count, all), flag| (count + 1, all | flag));
        call.operands.drain(..count);
        call.flags = flags;
        call.take_predicate()?;
        call.take_poison_bit();
        call.take_type(|name| self.names.contains_key(name));

        match (arity(call.head), call.operands.len()) {
            (Some(wanted), found) if wanted != found => {
                Err(word.error(format!("`{}` {}", word.text(), Clash::arity(wanted, found).message)))
            }
            (None, found) if !(1..=MAX_LANES).contains(&found) => {
                Err(word.error(format!("a vector must have from 1 to {MAX_LANES} lanes")))
            }
            _ => Ok(call),
        }
    }

    fn close(&mut self, call: &Call<'t>, operands: &[Use<'t>]) -> Result<usize, Diagnostic> {
        let checked = &operands[usize::from(matches!(call.head, Head::ExtractValue))..];
        checked.iter().try_for_each(|&operand| self.refuse_struct(operand))?;
        let (word, flags) = (call.word, call.flags);
        let term = match call.head {
            Head::Operation(operation) => self.push(Kind::Apply(operation), word, flags, operands)?,
            Head::Partial(op) => {
                self.push(Kind::Apply(Operation::Plain(op)), word, flags | Flags::PARTIAL, operands)?
            }
            Head::Overloaded(integer, float) => self.push(Kind::Overloaded(integer, float), word, flags, operands)?,
            Head::TwoResults(operations) => self.push(Kind::TwoResults(operations), word, flags, operands)?,
            Head::Type(ty) => self.state(operands[0], ty).map(|()| operands[0].term)?,
            Head::ExtractValue => {
                let [whole, member] = [operands[0], operands[1]];
                let Kind::TwoResults(operations) = self.terms[whole.term].kind else {
                    return Err(whole.form.error("expected the result of an operator such as `uadd.with.overflow`"));
                };
                let operation = member.form.text().parse().ok().and_then(|index: usize| operations.get(index));
                let operation = *operation.ok_or_else(|| member.form.error("expected 0 or 1"))?;
                self.push(Kind::Apply(operation), self.terms[whole.term].word, flags, &self.operands(whole.term))?
            }
            Head::Comparison(_) => unreachable!("the predicate has chosen the operation"),
        };
        call.stated.into_iter().try_for_each(|ty| self.state(Use { term, form: call.form }, ty))?;
        Ok(term)
    }
}

/// How many operands a head takes, a predicate included; `None` for any number.
fn arity(head: Head) -> Option<usize> {
    match head {
        Head::Operation(Operation::Build) => None,
        Head::Operation(operation) | Head::Overloaded(operation, _) | Head::TwoResults([operation, _]) => {
            Some(operation.signature().0.len())
        }
        Head::Partial(_) | Head::Type(_) => Some(1),
        Head::ExtractValue => Some(2),
        Head::Comparison(_) => Some(3),
    }
}

impl Call<'_> {
    /// The predicate comes first in LLVM IR, and last in SelectionDAG.
    fn take_predicate(&mut self) -> Result<(), Diagnostic> {
        let Head::Comparison(named) = self.head else { return Ok(()) };
        let (word, last) = (self.word, self.operands.len().saturating_sub(1));
        if last < 2 {
            return Err(word.error(format!("`{}` takes a predicate and 2 operands", word.text())));
        }
        let places = if word.text().to_ascii_lowercase().ends_with("setcc") { [last, 0] } else { [0, last] };
        let found = places.into_iter().find_map(|at| Some((at, named(&lowercase(self.operands[at].atom()?))?)));
        if let Some((at, head)) = found {
            self.operands.remove(at);
            self.head = head;
        } else if word.text().eq_ignore_ascii_case("fcmp") && self.operands[last].text().parse::<u8>().is_ok() {
            self.head = Head::Operation(Operation::Plain(Op::FCmp));
        } else {
            let place = self.operands[places[0]];
            let known = vocabulary::predicates().filter(|name| named(name).is_some());
            let error = place.error(format!("`{}` has no predicate `{}`", word.text(), place.text()));
            return Err(error.suggesting(place.text(), known));
        }
        Ok(())
    }

    /// The last argument of LLVM's `ctlz`, `cttz` and `abs`, which may be left out.
    fn take_poison_bit(&mut self) {
        if let Head::Operation(Operation::Plain(Op::Ctlz | Op::Cttz | Op::Abs)) = self.head
            && let [_, .., last] = self.operands[..]
            && let Some(Literal::Truth(is_partial)) = last.atom().and_then(Literal::of)
        {
            self.operands.pop();
            self.flags |= if is_partial { Flags::PARTIAL } else { Flags::empty() };
        }
    }

    /// The type of the result, before the operands or after them (and perhaps after `to`).
    fn take_type(&mut self, is_defined: impl Fn(&str) -> bool) {
        let (count, wanted) = (self.operands.len(), arity(self.head));
        if count <= wanted.unwrap_or(1) {
            return;
        }
        let is_type = |at: usize| {
            let atom = self.operands[at].atom()?;
            let ty = type_named(atom).filter(|ty| wanted.is_some() || (ty.lanes > 1 && !is_defined(atom)))?;
            Some((at, ty))
        };
        let Some((at, ty)) = is_type(0).or_else(|| is_type(count - 1)) else { return };
        self.stated = Some(ty);
        self.operands.remove(at);
        if wanted == Some(count - 2) && at > 0 && self.operands[at - 1].text().eq_ignore_ascii_case("to") {
            self.operands.pop();
        }
    }
}

fn unknown_operator(word: Form) -> Diagnostic {
    let (text, name) = (word.text(), lowercase(word.text()));
    if name == "dag" {
        return word.error("a `dag` cannot stand inside another form").with_help("is a `)` missing before it?");
    }
    if CLAUSES.iter().any(|(clause, _)| *clause == name) {
        return word.error(format!("`{text}` belongs directly in a `(dag NAME ...)`"));
    }
    if name == "frem" {
        return word.error(format!("operator `{text}` is not supported"));
    }
    word.error(format!("unknown operator `{text}`")).suggesting(name.trim_start_matches("llvm."), vocabulary::heads())
}
