//! The terms of one DAG, operands first, and how they are built.

use std::iter::repeat_n;

use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::input::{DeclaredInput, checked_extension};
use super::literal::{self, LiteralKind};
use super::unknowns::Unknowns;
use crate::ir::{Dag, Extension, Flags, Op, Scalar, Type, Word};
use crate::read::build::{Builder, Clash, Lane, Operation, Value, is_wide};
use crate::syntax::{Diagnostic, Form};

/// A term, and the place where it is used.
#[derive(Debug, Clone, Copy)]
pub struct TermUse<'t> {
    pub term: usize,
    pub form: Form<'t>,
}

#[derive(Debug, Clone, Copy)]
pub enum TermMeaning {
    Input,
    Literal(LiteralKind),
    /// The width that a type stands for in `(sext_inreg x i8)`.
    Width(u8),
    Apply(Operation),
    /// An operation on integers or one on floats, until inference says which.
    Overloaded(Operation, Operation),
    /// The same, where the result has the type of the operands.
    Arithmetic(Operation, Operation),
    /// A struct of two results, which only `extractvalue` can read.
    TwoResults([Operation; 2]),
}

#[derive(Debug, Clone)]
pub struct SourceTerm<'t> {
    pub meaning: TermMeaning,
    /// The atom itself, or the head of a list.
    pub word: Form<'t>,
    pub flags: Flags,
    /// A range of [`SourceTerms::uses`].
    pub operands: std::ops::Range<usize>,
}

/// What a name means that nothing has defined.
#[derive(Clone, Copy, PartialEq, Eq, Default)]
pub enum UndefinedNames {
    /// As in a bare expression, or a DAG without `in`.
    #[default]
    AreInputs,
    AreErrors,
}

#[derive(Default)]
pub struct SourceTerms<'t> {
    pub terms: Vec<SourceTerm<'t>>,
    pub uses: Vec<TermUse<'t>>,
    /// What is known of each term's type.
    pub types: Unknowns,
    pub names: FxHashMap<&'t str, usize>,
    pub undefined_names: UndefinedNames,
    inputs: Vec<(usize, DeclaredInput<'t>)>,
    pub outputs: Vec<(TermUse<'t>, Extension)>,
}

/// The text of an atom that can name a value.
pub fn checked_name(name: Form<'_>) -> Result<&str, Diagnostic> {
    let atom = name.atom().ok_or_else(|| name.error("expected a name"))?;
    if LiteralKind::of(atom).is_some() {
        return Err(name.error(format!("`{atom}` is a constant, so it cannot be a name")));
    }
    Ok(atom)
}

impl<'t> SourceTerms<'t> {
    pub fn new(undefined_names: UndefinedNames) -> Self {
        Self { undefined_names, ..Self::default() }
    }

    pub fn push(
        &mut self,
        meaning: TermMeaning,
        word: Form<'t>,
        flags: Flags,
        operands: &[TermUse<'t>],
    ) -> Result<usize, Diagnostic> {
        let start = self.uses.len();
        self.uses.extend(operands);
        self.terms.push(SourceTerm { meaning, word, flags, operands: start..self.uses.len() });
        self.types.push();
        self.constrain(self.terms.len() - 1)?;
        Ok(self.terms.len() - 1)
    }

    pub fn operands(&self, term: usize) -> SmallVec<[TermUse<'t>; 3]> {
        SmallVec::from_slice(&self.uses[self.terms[term].operands.clone()])
    }

    pub fn declare(&mut self, input: DeclaredInput<'t>) -> Result<(), Diagnostic> {
        let term = self.push(TermMeaning::Input, input.name, Flags::empty(), &[])?;
        self.bind(input.name, term)?;
        input.ty.into_iter().try_for_each(|ty| self.state(TermUse { term, form: input.name }, ty))?;
        self.inputs.push((term, input));
        Ok(())
    }

    pub fn bind(&mut self, name: Form<'t>, term: usize) -> Result<(), Diagnostic> {
        let atom = checked_name(name)?;
        self.names.insert(atom, term).map_or(Ok(()), |_| Err(name.error(format!("`{atom}` is defined twice"))))
    }

    pub fn output(&mut self, form: Form<'t>, extension: Extension) -> Result<(), Diagnostic> {
        let result = TermUse { term: self.expression(form)?, form };
        self.refuse_struct(result)?;
        self.outputs.push((result, extension));
        Ok(())
    }

    pub fn refuse_struct(&self, value: TermUse) -> Result<(), Diagnostic> {
        match self.terms[value.term].meaning {
            TermMeaning::TwoResults(_) => {
                Err(value.form.error("this is a struct: read it with `(extractvalue STRUCT 0)` or 1"))
            }
            _ => Ok(()),
        }
    }

    /// Infers the types and builds the DAG. The flags are added to every operation.
    pub fn build(mut self, flags: Flags) -> Result<Dag, Diagnostic> {
        self.infer()?;
        let mut builder = Builder::with_capacity(self.terms.len());
        let mut values = vec![Value { ty: Scalar::int(1).into(), start: 0 }; self.terms.len()];
        for (term, input) in std::mem::take(&mut self.inputs) {
            values[term] = builder.parameter(input.parameter(self.type_of(term)?)?);
            builder.check_size().map_err(|clash| self.explain(term, clash))?;
        }
        for index in 0..self.terms.len() {
            let (SourceTerm { meaning, word, flags: own_flags, .. }, ty) =
                (self.terms[index].clone(), self.type_of(index)?);
            let constant = match meaning {
                TermMeaning::Literal(literal) if is_wide(ty) => {
                    values[index] = Value { ty, start: builder.constants(literal.wide_lanes(word, ty.element)?) };
                    continue;
                }
                TermMeaning::Literal(literal) => literal.lane(word, ty.element)?,
                TermMeaning::Width(width) => Lane::Defined(Word { bits: width.into(), width: ty.element.width }),
                TermMeaning::Apply(operation) => {
                    let operands: SmallVec<[Value; 3]> =
                        self.operands(index).iter().map(|it| values[it.term]).collect();
                    self.check_index(operation, index, operands[0].ty)?;
                    let result = builder.apply(operation, flags | own_flags, ty, &operands);
                    values[index] = result.map_err(|clash| self.explain(index, clash))?;
                    continue;
                }
                _ => continue,
            };
            values[index] = Value { ty, start: builder.constants(repeat_n(constant, ty.lanes.into())) };
            builder.check_size().map_err(|clash| self.explain(index, clash))?;
        }
        for &(TermUse { term, form }, extension) in &self.outputs {
            builder.output(values[term], checked_extension(extension, values[term].ty, form)?);
        }
        Ok(builder.dag)
    }

    /// The lane that an operation picks with a constant, and where that is written.
    pub fn constant_index(&self, operation: Operation, term: usize) -> Option<(i128, Form<'t>)> {
        let index = self.uses[self.terms[term].operands.end - 1];
        matches!(operation, Operation::Extract | Operation::Insert).then_some(())?;
        Some((literal::number(self.terms[index.term].word.text())?, index.form))
    }

    /// LLVM makes a lane past the end poison. In a text that a person wrote, it is a slip.
    fn check_index(&self, operation: Operation, term: usize, vector: Type) -> Result<(), Diagnostic> {
        match self.constant_index(operation, term) {
            Some((lane, form)) if !(0..vector.lanes.into()).contains(&lane) => {
                Err(form.error(format!("{vector} has no lane {lane}")))
            }
            _ => Ok(()),
        }
    }

    pub fn explain(&self, term: usize, clash: Clash) -> Diagnostic {
        let SourceTerm { word, meaning, .. } = self.terms[term];
        let place = clash.operand.map_or(word, |index| self.operands(term)[index].form);
        let error = place.error(format!("`{}` {}", word.text(), clash.message));
        match meaning {
            TermMeaning::Apply(
                Operation::Plain(Op::ZExt | Op::SExt | Op::Trunc | Op::FpExt | Op::FpTrunc) | Operation::Bitcast,
            ) if clash.operand.is_none() => {
                error.with_help(format!("the result's type can be stated: `({} TYPE x)`", word.text()))
            }
            _ => error,
        }
    }
}
