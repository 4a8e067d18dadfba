//! Type inference. Equalities are unified as terms arrive. A few passes then deduce what follows from sizes,
//! and guess the rest, from the results towards the inputs.

use super::literal::{self, LiteralKind};
use super::terms::{SourceTerms, TermMeaning, TermUse};
use super::unknowns::{PartialType, TypeConflict};
use crate::ir::float::Format;
use crate::ir::{Op, Scalar, Slot, Type};
use crate::read::build::{MAX_LANES, MAX_WIDTH, Operation, Spread, fixed_type, is_wide};
use crate::syntax::{Diagnostic, Form};

/// A constant number of bits, and the term that it is applied to.
struct ConstantAmount<'t> {
    value: usize,
    bits: u16,
    form: Form<'t>,
}

/// What becomes of an overloaded operation whose types do not yet tell which it is.
#[derive(Clone, Copy, PartialEq, Eq)]
enum IfUnknown {
    Wait,
    Integer,
}

impl<'t> SourceTerms<'t> {
    /// Gives a term the type that the text states.
    pub fn state(&mut self, value: TermUse, ty: Type) -> Result<(), Diagnostic> {
        let clash = |found: String| value.form.error(format!("expected {ty}, found {found}"));
        (self.types.elements.require(value.term, ty.element.into())).map_err(|it| clash(it.found.to_string()))?;
        (self.types.lanes.require(value.term, PartialType::sized(ty.lanes))).map_err(|it| clash(lane_count(it.found)))
    }

    /// Gives a term the width that follows its operator, as in `add:16`.
    pub fn state_width(&mut self, value: TermUse, width: u8) -> Result<(), Diagnostic> {
        let outcome = self.types.elements.require(value.term, PartialType::sized(width.into()));
        outcome.map_err(|it| value.form.error(format!("expected {width} bits, found {}", it.found)))
    }

    /// Applies what a new term says of its own type and of its operands'.
    pub fn constrain(&mut self, term: usize) -> Result<(), Diagnostic> {
        match self.terms[term].meaning {
            TermMeaning::Literal(LiteralKind::Float) => self.types.elements.prefer(term, PartialType::float()),
            TermMeaning::Literal(LiteralKind::Truth(_)) => self.types.elements.prefer(term, Scalar::int(1).into()),
            TermMeaning::Width(_) => self.types.elements.prefer(term, Scalar::int(32).into()),
            TermMeaning::Apply(Operation::Bitcast) | TermMeaning::Input | TermMeaning::Literal(_) => {}
            TermMeaning::Apply(operation) | TermMeaning::TwoResults([operation, _]) => {
                self.constrain_elements(term, operation)?;
                self.constrain_lanes(term, operation)?;
            }
            TermMeaning::Overloaded(operation, _) => {
                self.constrain_lanes(term, operation)?;
                self.resolve(term, IfUnknown::Wait)?;
            }
            TermMeaning::Arithmetic(operation, _) => {
                self.constrain_lanes(term, operation)?;
                self.share_element_type(term)?;
                self.resolve(term, IfUnknown::Wait)?;
            }
        }
        Ok(())
    }

    /// Gives the operands the type of the result, so that whatever is learnt of one decides the operation.
    fn share_element_type(&mut self, term: usize) -> Result<(), Diagnostic> {
        let word = self.terms[term].word;
        self.operands(term).into_iter().try_for_each(|operand| {
            self.types.elements.unify(operand.term, term).map_err(|TypeConflict { wanted, found }| {
                operand.form.error(format!("`{}` needs {wanted}, as its other operand is, not {found}", word.text()))
            })
        })
    }

    fn constrain_elements(&mut self, term: usize, operation: Operation) -> Result<(), Diagnostic> {
        let (slots, result) = operation.signature();
        let (word, mut own) = (self.terms[term].word, None);
        let operands = self.operands(term).into_iter().enumerate().map(|(at, it)| (slots[at.min(slots.len() - 1)], it));
        for (slot, value) in operands.chain([(result, TermUse { term, form: word })]) {
            let kind = if slot == Slot::Any { PartialType::default() } else { PartialType::of_kind(slot.is_float()) };
            let mut outcome = self.types.elements.require(value.term, fixed_type(slot).map_or(kind, PartialType::from));
            if slot.is_own_type() {
                outcome = outcome.and_then(|()| self.types.elements.unify(value.term, *own.get_or_insert(value.term)));
            }
            outcome.map_err(|TypeConflict { wanted, found }| {
                let verb = if value.term == term { "gives" } else { "needs" };
                let error = value.form.error(format!("`{}` {verb} {wanted}, not {found}", word.text()));
                match wanted.is_float.zip(found.is_float) {
                    Some((a, b)) if a != b => error.with_help("convert the value, or read its bits with `bitcast`"),
                    _ => error,
                }
            })?;
        }
        Ok(())
    }

    fn constrain_lanes(&mut self, term: usize, operation: Operation) -> Result<(), Diagnostic> {
        let (word, operands) = (self.terms[term].word, self.operands(term));
        let last_lane =
            self.constant_index(operation, term).map_or(1, |(lane, _)| lane.clamp(1, MAX_LANES as i128 - 1));
        let lanes = &mut self.types.lanes;
        if let Some(count) = operation.result_lanes(operands.len()) {
            lanes.prefer(term, PartialType::sized(count as u16));
        }
        if matches!(operation, Operation::Extract | Operation::Insert | Operation::Shuffle | Operation::Reduce(_)) {
            lanes.prefer(operands[0].term, PartialType { above: last_lane as u16, ..PartialType::default() });
        }
        for (index, operand) in operands.iter().enumerate() {
            let outcome = match operation.spread(index) {
                Spread::AsResultOrOne if lanes.get(operand.term).size.is_none_or(|count| count == 1) => Ok(()),
                Spread::AsResult | Spread::AsResultOrOne => lanes.unify(operand.term, term),
                Spread::AsFirst => lanes.unify(operand.term, operands[0].term),
                Spread::One => lanes.require(operand.term, PartialType::sized(1)),
                Spread::Two => lanes.require(operand.term, PartialType::sized(2)),
                Spread::Free => Ok(()),
            };
            outcome.map_err(|TypeConflict { wanted, found }| {
                operand.form.error(format!("`{}` needs {}, not {}", word.text(), lane_count(wanted), lane_count(found)))
            })?;
        }
        Ok(())
    }

    /// Chooses between an integer and a float operation, if the types tell.
    fn resolve(&mut self, term: usize, if_unknown: IfUnknown) -> Result<(), Diagnostic> {
        let (TermMeaning::Overloaded(integer, float) | TermMeaning::Arithmetic(integer, float)) =
            self.terms[term].meaning
        else {
            return Ok(());
        };
        let result = Some(term).filter(|_| float.signature().1 != Slot::Bit);
        let mut telling = self.operands(term).into_iter().map(|operand| operand.term).chain(result);
        let fallback = (if_unknown == IfUnknown::Integer).then_some(false);
        let Some(is_float) = telling.find_map(|it| self.types.elements.get(it).is_float).or(fallback) else {
            return Ok(());
        };
        let operation = if is_float { float } else { integer };
        self.terms[term].meaning = TermMeaning::Apply(operation);
        self.constrain_elements(term, operation)
    }

    pub fn infer(&mut self) -> Result<(), Diagnostic> {
        let all = 0..self.terms.len();
        let mut amounts: Vec<ConstantAmount> = all.clone().flat_map(|term| self.constant_amounts(term)).collect();
        for amount in &amounts {
            self.types.elements.prefer(amount.value, PartialType { least: amount.bits + 1, ..PartialType::default() });
        }
        for term in all.clone().chain(all.clone().rev()) {
            self.resolve(term, IfUnknown::Wait)?;
            self.deduce(term);
        }
        for term in all.clone() {
            self.resolve(term, IfUnknown::Integer)?;
            // As in LLVM, a count of bits has the type of the value, unless something says otherwise.
            if matches!(self.terms[term].meaning, TermMeaning::Apply(operation) if operation.signature().1 == Slot::Count)
            {
                let _ = self.types.elements.unify(term, self.operands(term)[0].term);
            }
            self.deduce(term);
        }
        amounts.retain(|amount| self.types.elements.get(amount.value).size.is_none());
        for term in all.rev() {
            self.guess(term);
            self.deduce(term);
            self.guess_counts(term);
        }
        // An amount wraps only in a type that the text gives.
        for ConstantAmount { value, bits, form } in amounts {
            let width = self.types.elements.get(value).width();
            if bits >= width {
                let message = format!("`{}` is too large for i{width}, which is only a guess at the type", form.text());
                return Err(form.error(message).with_help("state the value's type, as in `(i64 x)`"));
            }
        }
        Ok(())
    }

    /// The shift amounts, offsets and sizes that an operation is given as constants.
    fn constant_amounts(&self, term: usize) -> Vec<ConstantAmount<'t>> {
        let TermMeaning::Apply(operation) = self.terms[term].meaning else { return Vec::new() };
        let operands = self.operands(term);
        let counts = operation.signature().0.iter().zip(&operands).filter(|(slot, _)| **slot == Slot::Count);
        let amount = |count: &TermUse<'t>| {
            let bits = match self.terms[count.term].meaning {
                TermMeaning::Width(width) => width.into(),
                TermMeaning::Literal(_) => literal::number(self.terms[count.term].word.text())?,
                _ => return None,
            };
            Some(ConstantAmount { value: operands[0].term, bits: u16::try_from(bits.min(64)).ok()?, form: count.form })
        };
        counts.filter_map(|(_, count)| amount(count)).collect()
    }

    /// Passes widths and bounds between an operation's result and its operands.
    fn deduce(&mut self, term: usize) {
        let TermMeaning::Apply(operation) = self.terms[term].meaning else { return };
        let source = self.uses[self.terms[term].operands.start].term;
        match (operation, operation.signature()) {
            (Operation::Bitcast, _) => self.deduce_bitcast(term, source),
            (Operation::Plain(Op::ZExt | Op::SExt | Op::FpExt), _) => self.deduce_order(source, term),
            (Operation::Plain(Op::Trunc | Op::FpTrunc) | Operation::Narrow(_), _) => self.deduce_order(term, source),
            (_, (_, Slot::Half)) => self.deduce_half(term, source),
            (_, ([Slot::Half, ..], _)) => self.operands(term).iter().for_each(|half| self.deduce_half(half.term, term)),
            _ => {}
        }
    }

    fn deduce_order(&mut self, narrow: usize, wide: usize) {
        let elements = &mut self.types.elements;
        let (low, high) = (elements.get(narrow), elements.get(wide));
        if low.size.is_some() || low.above > 0 {
            elements.prefer(wide, PartialType { above: low.width(), ..PartialType::default() });
        } else if low.least > 0 {
            elements.prefer(wide, PartialType { least: low.least.next_power_of_two() + 1, ..PartialType::default() });
        }
        elements.prefer(narrow, PartialType { below: high.size, ..PartialType::default() });
    }

    fn deduce_half(&mut self, half: usize, whole: usize) {
        let elements = &mut self.types.elements;
        match (elements.get(half).size, elements.get(whole).size) {
            (Some(width), None) => elements.prefer(whole, PartialType::sized((2 * width).min(MAX_WIDTH.into()))),
            (None, Some(width)) => elements.prefer(half, PartialType::sized(width.div_ceil(2))),
            _ => {}
        }
    }

    /// The sides have the same size, and unless they are known to agree, one is a float and the other is not.
    fn deduce_bitcast(&mut self, result: usize, source: usize) {
        let types = &mut self.types;
        let mut sides = [result, source].map(|side| (side, types.elements.get(side), types.lanes.get(side)));
        sides.sort_by_key(|(_, element, lanes)| (element.size.and(lanes.size).is_some(), element.size));
        let [(other, other_element, other_lanes), (_, element, lanes)] = sides;
        if let Some(width) = element.size {
            let bits = usize::from(width) * usize::from(lanes.lanes());
            match other_element.size {
                Some(width) => {
                    let count = (bits / usize::from(width)).clamp(1, MAX_LANES);
                    types.lanes.prefer(other, PartialType::sized(count as u16));
                }
                None => {
                    let width = (bits / usize::from(other_lanes.lanes())).clamp(1, MAX_WIDTH.into());
                    types.elements.prefer(other, PartialType::sized(width as u16));
                }
            }
        }
        for (side, opposite) in [(result, source), (source, result)] {
            let may_be_float = types.elements.get(side).size.is_none_or(|width| Format::try_of(width as u8).is_some());
            if let Some(is_float) = types.elements.get(opposite).is_float {
                types.elements.prefer(side, PartialType::of_kind(!is_float && may_be_float));
            }
        }
    }

    /// Settles whatever is still open about a term's type.
    fn guess(&mut self, term: usize) {
        let (element, lanes) = (self.types.elements.get(term), self.types.lanes.get(term));
        let is_float = element.is_float.or(Some(false));
        self.types.elements.prefer(term, PartialType { is_float, ..PartialType::sized(element.width()) });
        self.types.lanes.prefer(term, PartialType::sized(lanes.lanes()));
    }

    /// A constant count is as wide as the value, up to 32 bits.
    fn guess_counts(&mut self, term: usize) {
        let TermMeaning::Apply(operation) = self.terms[term].meaning else { return };
        let operands = self.operands(term);
        for (slot, count) in operation.signature().0.iter().zip(&operands) {
            if *slot == Slot::Count && matches!(self.terms[count.term].meaning, TermMeaning::Literal(_)) {
                let width = self.types.elements.get(operands[0].term).width().min(32);
                self.types.elements.prefer(count.term, PartialType::sized(width));
            }
        }
    }

    /// The type of a term, once inference is done.
    pub fn type_of(&mut self, term: usize) -> Result<Type, Diagnostic> {
        let (element, word) = (self.types.elements.get(term), self.terms[term].word);
        let (width, is_float) = (element.width() as u8, element.is_float == Some(true));
        if is_float && Format::try_of(width).is_none() {
            return Err(word.error(format!("`{}` would be a float of {width} bits", word.text())));
        }
        let element = if element.is_bfloat == Some(true) { Scalar::BFLOAT } else { Scalar::new(width, is_float) };
        let ty = Type { element, lanes: self.types.lanes.get(term).lanes() };
        if is_wide(ty) && ty.lanes > 1 {
            return Err(word.error("vectors of integers of over 64 bits are not supported"));
        }
        Ok(ty)
    }
}

fn lane_count(known: PartialType) -> String {
    if known.lanes() == 1 { "a scalar".to_owned() } else { format!("{} lanes", known.lanes()) }
}
