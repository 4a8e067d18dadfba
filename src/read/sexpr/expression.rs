//! Turns an expression into terms, with a stack of its own so that any depth will do.

use smallvec::SmallVec;

use super::clauses::CLAUSES;
use super::input::DeclaredInput;
use super::literal::LiteralKind;
use super::terms::{SourceTerms, TermMeaning, TermUse, UndefinedNames, checked_name};
use crate::ir::{Flags, Op, Type};
use crate::read::build::{Clash, MAX_LANES, MAX_WIDTH, Operation};
use crate::read::vocabulary::{self, Head, lowercase, type_named};
use crate::syntax::{Diagnostic, Form};

/// A list whose operands are still being read.
struct OpenList<'t> {
    form: Form<'t>,
    word: Form<'t>,
    head: Head,
    flags: Flags,
    stated: Option<Type>,
    width: Option<u8>,
    /// Those of a `let` are its values, and then its body.
    operands: SmallVec<[Form<'t>; 3]>,
    /// The names that a `let` gives to its values, each with the term that it hides until the `let` ends.
    locals: Vec<(&'t str, Option<usize>)>,
    /// Where its operands start on the stack of finished terms.
    base: usize,
}

impl<'t> SourceTerms<'t> {
    pub fn expression(&mut self, form: Form<'t>) -> Result<usize, Diagnostic> {
        let (mut calls, mut done) = (Vec::<OpenList>::new(), Vec::<TermUse>::new());
        let mut next = Some(form);
        loop {
            match next {
                Some(form) if form.atom().is_none() => calls.push(self.open(form, done.len())?),
                Some(form) => done.push(TermUse { term: self.atom(form, calls.last(), done.len())?, form }),
                None => {
                    let call = calls.pop().expect("a call without operands left is open");
                    let term = self.close(&call, &done[call.base..])?;
                    done.truncate(call.base);
                    done.push(TermUse { term, form: call.form });
                }
            }
            let Some(call) = calls.last_mut() else { return Ok(done[0].term) };
            let finished = &done[call.base..];
            // A value is named as soon as it is read, so the next one can use it.
            if let Some(value) = finished.last()
                && let Some((name, hidden)) = call.locals.get_mut(finished.len() - 1)
            {
                *hidden = self.names.insert(name, value.term);
            }
            next = call.operands.get(finished.len()).copied();
        }
    }

    fn atom(&mut self, form: Form<'t>, parent: Option<&OpenList>, finished: usize) -> Result<usize, Diagnostic> {
        let text = form.text();
        if let Some(&term) = self.names.get(text) {
            return Ok(term);
        }
        if let Some(literal) = LiteralKind::of(text) {
            return self.push(TermMeaning::Literal(literal), form, Flags::empty(), &[]);
        }
        let is_width =
            |call: &&OpenList| matches!(call.head, Head::Operation(Operation::SextInReg)) && finished > call.base;
        if let Some(ty) = parent.filter(is_width).and_then(|_| type_named(text)) {
            return self.push(TermMeaning::Width(ty.element.width), form, Flags::empty(), &[]);
        }
        if self.undefined_names == UndefinedNames::AreErrors {
            return Err(form.error(format!("`{text}` is not defined")).suggesting(text, self.names.keys()));
        }
        self.declare(DeclaredInput::free(form))?;
        Ok(self.terms.len() - 1)
    }

    /// Sorts the members of a list into operator, flags, predicate, type and operands.
    fn open(&self, form: Form<'t>, base: usize) -> Result<OpenList<'t>, Diagnostic> {
        let mut members = form.members();
        let word = members.next().filter(|word| word.atom().is_some());
        let word = word.ok_or_else(|| form.error("expected an operator after `(`"))?;
        let (name, width) = vocabulary::split_width(word.text());
        let head = vocabulary::head(name).ok_or_else(|| unknown_operator(form, word, name))?;
        let width = width.map(|digits| checked_width(digits, word)).transpose()?;
        let (flags, stated, operands, locals) = Default::default();
        let mut call = OpenList { form, word, head, flags, stated, width, operands, locals, base };
        if let Head::Let = head {
            let (bindings, body) = vocabulary::let_parts(form)?;
            for [name, value] in bindings {
                call.locals.push((checked_name(name)?, None));
                call.operands.push(value);
            }
            call.operands.push(body);
            return Ok(call);
        }
        call.operands.extend(members);

        // A word is an operand, whatever else it spells, if it is defined and the operator needs it.
        let is_word = |index: usize, atom: Form| {
            !self.names.contains_key(atom.text()) || call.operands.len() - index > head.arity().unwrap_or(usize::MAX)
        };
        let flags = call
            .operands
            .iter()
            .enumerate()
            .map_while(|(index, &atom)| vocabulary::flag(atom.atom()?).filter(|_| is_word(index, atom)));
        let (count, flags) = flags.fold((0, Flags::empty()), |(count, all), flag| (count + 1, all | flag));
        call.operands.drain(..count);
        call.flags = flags;
        call.take_predicate(name)?;
        call.take_poison_bit();
        call.take_type(|name| self.names.contains_key(name));
        call.head = call.head.given(call.operands.len());

        match (call.head.arity(), call.operands.len()) {
            (Some(wanted), found) if wanted != found && !call.head.chains(found) => {
                let complaint = match call.head.choice_of_arity() {
                    Some(choice) => format!("takes {choice} operands, not {found}"),
                    None => Clash::arity(wanted, found).message,
                };
                Err(word.error(format!("`{}` {complaint}", word.text())))
            }
            (None, found) if !(1..=MAX_LANES).contains(&found) => {
                Err(word.error(format!("a vector must have from 1 to {MAX_LANES} lanes")))
            }
            _ => Ok(call),
        }
    }

    fn close(&mut self, call: &OpenList<'t>, operands: &[TermUse<'t>]) -> Result<usize, Diagnostic> {
        let checked = match call.head {
            Head::Let => &[],
            Head::ExtractValue => &operands[1..],
            _ => operands,
        };
        checked.iter().try_for_each(|&operand| self.refuse_struct(operand))?;
        let (word, flags) = (call.word, call.flags);
        let term = match call.head {
            Head::Operation(operation) => self.push_chain(TermMeaning::Apply(operation), call, operands)?,
            Head::Arithmetic(integer, float) => {
                self.push_chain(TermMeaning::Arithmetic(integer, float), call, operands)?
            }
            Head::Let => {
                for &(name, hidden) in call.locals.iter().rev() {
                    match hidden {
                        Some(term) => self.names.insert(name, term),
                        None => self.names.remove(name),
                    };
                }
                operands[call.locals.len()].term
            }
            Head::Partial(op) => {
                self.push(TermMeaning::Apply(Operation::Plain(op)), word, flags | Flags::PARTIAL, operands)?
            }
            Head::Overloaded(integer, float) => {
                self.push(TermMeaning::Overloaded(integer, float), word, flags, operands)?
            }
            Head::TwoResults(operations) => self.push(TermMeaning::TwoResults(operations), word, flags, operands)?,
            Head::Type(ty) => self.state(operands[0], ty).map(|()| operands[0].term)?,
            Head::ExtractValue => {
                let [whole, member] = [operands[0], operands[1]];
                let TermMeaning::TwoResults(operations) = self.terms[whole.term].meaning else {
                    return Err(whole.form.error("expected the result of an operator such as `uadd.with.overflow`"));
                };
                let operation = member.form.text().parse().ok().and_then(|index: usize| operations.get(index));
                let operation = *operation.ok_or_else(|| member.form.error("expected 0 or 1"))?;
                self.push(
                    TermMeaning::Apply(operation),
                    self.terms[whole.term].word,
                    flags,
                    &self.operands(whole.term),
                )?
            }
            Head::Comparison(_) => unreachable!("the predicate has chosen the operation"),
        };
        call.stated.into_iter().try_for_each(|ty| self.state(TermUse { term, form: call.form }, ty))?;
        call.width.into_iter().try_for_each(|width| self.state_width(TermUse { term, form: call.form }, width))?;
        Ok(term)
    }

    /// Adds an operation; or, if it has more operands than it needs, one for each link of the chain.
    fn push_chain(
        &mut self,
        meaning: TermMeaning,
        call: &OpenList<'t>,
        operands: &[TermUse<'t>],
    ) -> Result<usize, Diagnostic> {
        let (first, more) = operands.split_at(if call.head.chains(operands.len()) { 2 } else { operands.len() });
        let mut term = self.push(meaning, call.word, call.flags, first)?;
        for &next in more {
            term = self.push(meaning, call.word, call.flags, &[TermUse { term, form: call.form }, next])?;
        }
        Ok(term)
    }
}

fn checked_width(digits: &str, word: Form) -> Result<u8, Diagnostic> {
    let width = digits.parse().ok().filter(|width| (1..=MAX_WIDTH).contains(width));
    width.ok_or_else(|| word.error(format!("a width is from 1 to {MAX_WIDTH}")))
}

impl OpenList<'_> {
    fn take_predicate(&mut self, name: &str) -> Result<(), Diagnostic> {
        let Head::Comparison(named) = self.head else { return Ok(()) };
        let word_at = |at: usize| self.operands[at].atom().map(lowercase);
        let ends_in_number = || self.operands.last().is_some_and(|last| last.text().parse::<u8>().is_ok());
        match vocabulary::find_predicate(name, named, self.operands.len(), word_at) {
            Ok((at, head)) => {
                self.operands.remove(at);
                self.head = head;
            }
            Err(None) => return Err(self.word.error(format!("`{name}` takes a predicate and 2 operands"))),
            Err(_) if name.eq_ignore_ascii_case("fcmp") && ends_in_number() => {
                self.head = Head::Operation(Operation::Plain(Op::FCmp));
            }
            Err(Some(at)) => return Err(vocabulary::no_predicate(self.word, self.operands[at], named)),
        }
        Ok(())
    }

    /// The last argument of LLVM's `ctlz`, `cttz` and `abs`, which may be left out.
    fn take_poison_bit(&mut self) {
        if let Head::Operation(Operation::Plain(Op::Ctlz | Op::Cttz | Op::Abs)) = self.head
            && let [_, .., last] = self.operands[..]
            && let Some(LiteralKind::Truth(is_partial)) = last.atom().and_then(LiteralKind::of)
        {
            self.operands.pop();
            self.flags |= if is_partial { Flags::PARTIAL } else { Flags::empty() };
        }
    }

    /// The type of the result, before the operands or after them (and perhaps after `to`).
    fn take_type(&mut self, is_defined: impl Fn(&str) -> bool) {
        let (count, wanted) = (self.operands.len(), self.head.arity());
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

fn unknown_operator(list: Form, word: Form, text: &str) -> Diagnostic {
    let name = lowercase(text);
    if name == "dag" {
        return word.error("a `dag` cannot stand inside another form").with_help("is a `)` missing before it?");
    }
    if CLAUSES.iter().any(|(clause, _)| *clause == name) {
        return word.error(format!("`{text}` belongs directly in a `(dag NAME ...)`"));
    }
    if name == "frem" {
        return word.error(format!("operator `{text}` is not supported"));
    }
    let error = word.error(format!("unknown operator `{text}`"));
    let is_symbol =
        |atom: &&str| atom.bytes().all(|byte| byte.is_ascii_punctuation()) && vocabulary::head(atom).is_some();
    match list.members().nth(1).and_then(|second| second.atom()).filter(is_symbol) {
        Some(symbol) => error.with_help(format!("the operator comes first, as in `({symbol} {text} ...)`")),
        None => vocabulary::with_hint(error, text, ["dag"].into_iter()),
    }
}
