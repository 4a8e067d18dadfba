//! The types that the calls leave open: those of constants, and of the results of conversions.

use super::{CallAction, RecordedCall, ValueOrigin};
use crate::ir::float::Format;
use crate::ir::{Op, Scalar, Slot, Type};
use crate::read::build::{MAX_LANES, MAX_WIDTH, Operation, Spread, fixed_type};

/// The width of whatever nothing else decides.
const USUAL_WIDTH: u8 = 32;

/// What is known of the type of one lane of each step's result.
pub(super) struct Elements(Vec<Option<Scalar>>);

impl Elements {
    /// Passes types from operands to results, and then from each operation back to its operands.
    pub fn of(steps: &[RecordedCall]) -> Self {
        let mut elements = Self(steps.iter().map(|step| step.stated.map(|ty| ty.element)).collect());
        for number in (0..steps.len()).chain((0..steps.len()).rev()) {
            elements.spread(number, &steps[number]);
        }
        elements
    }

    fn get(&self, operand: ValueOrigin) -> Option<Scalar> {
        if let ValueOrigin::Step(step) = operand { self.0[step] } else { None }
    }

    /// The step's operation on integers, unless an operand is known to be a float.
    pub fn operation(&self, step: &RecordedCall) -> Option<Operation> {
        let CallAction::Apply(operations, _) = step.action else { return None };
        let is_float = |&operand: &ValueOrigin| !self.get(operand).unwrap_or(usual(operand)).is_integer();
        Some(operations[usize::from(step.operands.iter().any(is_float))])
    }

    /// The operands and then the result, each with its slot.
    fn places(number: usize, step: &RecordedCall, operation: Operation) -> impl Iterator<Item = (Slot, ValueOrigin)> {
        let operands = step.operands.iter().enumerate().map(move |(index, &it)| (slot(operation, index), it));
        operands.chain([(operation.signature().1, ValueOrigin::Step(number))])
    }

    /// The type `w` that the operation's slots are stated in.
    fn own(&self, number: usize, step: &RecordedCall, operation: Operation) -> Option<Scalar> {
        Self::places(number, step, operation).find_map(|(slot, place)| match slot {
            Slot::Half => self.get(place).map(|half| Scalar::int(half.width.saturating_mul(2).min(MAX_WIDTH))),
            _ => self.get(place).filter(|_| slot.is_own_type()),
        })
    }

    fn spread(&mut self, number: usize, step: &RecordedCall) {
        let Some(operation) = self.operation(step).filter(|&it| it != Operation::Bitcast) else { return };
        let own = self.own(number, step, operation);
        for (slot, place) in Self::places(number, step, operation) {
            if let ValueOrigin::Step(place) = place {
                self.0[place] = self.0[place].or(required(slot, own));
            }
        }
    }

    /// Settles the type of a step's result. `types` has those of its operands that are not constants.
    pub fn settle(&mut self, number: usize, step: &RecordedCall, operation: Operation, types: &[Option<Type>]) -> Type {
        self.spread(number, step);
        let element = self.0[number].unwrap_or_else(|| usual_result(step, operation, types[0]));
        self.0[number] = Some(element);
        let lanes_of = |index: usize| types.get(index).copied().flatten().map_or(1, |ty| usize::from(ty.lanes));
        let lanes = match operation {
            Operation::Bitcast => types[0].map_or(1, |source| source.bits() / usize::from(element.width)),
            Operation::Shuffle => lanes_of(2),
            _ => operation.result_lanes(types.len()).or((0..types.len()).map(lanes_of).max()).unwrap_or(1),
        };
        step.stated.unwrap_or(Type { element, lanes: lanes.clamp(1, MAX_LANES) as u16 })
    }

    /// The type of the constant that is this operand of a step.
    pub fn constant(
        &self,
        number: usize,
        step: &RecordedCall,
        operation: Operation,
        index: usize,
        result: Type,
    ) -> Type {
        let (slot, own) = (slot(operation, index), self.own(number, step, operation));
        let element = match (slot, own) {
            _ if operation == Operation::Bitcast => Scalar::int(result.bits().min(MAX_WIDTH.into()) as u8),
            (Slot::Count, Some(own)) => Scalar::int(own.width.min(USUAL_WIDTH)),
            (Slot::Any, None) => usual(step.operands[index]),
            _ => required(slot, own).unwrap_or(Scalar::new(USUAL_WIDTH, slot.is_float())),
        };
        let lanes = match operation.spread(index) {
            Spread::AsResult | Spread::AsFirst => result.lanes,
            Spread::Two => 2,
            Spread::AsResultOrOne | Spread::One | Spread::Free => 1,
        };
        Type { element, lanes }
    }
}

/// The last slot stands for any further operands.
fn slot(operation: Operation, operand: usize) -> Slot {
    let slots = operation.signature().0;
    slots[operand.min(slots.len() - 1)]
}

/// The type of a slot, where the operation's own type decides it.
fn required(slot: Slot, own: Option<Scalar>) -> Option<Scalar> {
    match slot {
        Slot::Half => own.map(|own| Scalar::int(own.width.div_ceil(2))),
        _ if slot.is_own_type() => own,
        _ => fixed_type(slot),
    }
}

/// The type of a constant whose place says nothing.
pub(super) fn usual(constant: ValueOrigin) -> Scalar {
    Scalar::new(USUAL_WIDTH, matches!(constant, ValueOrigin::Float(_)))
}

/// The type of a result that no later operation decides.
fn usual_result(step: &RecordedCall, operation: Operation, first: Option<Type>) -> Scalar {
    let source = first.unwrap_or_else(|| usual(step.operands[0]).into());
    let slot = operation.signature().1;
    let width = match operation {
        Operation::Bitcast => {
            let width = source.bits().min(MAX_WIDTH.into()) as u8;
            return Scalar::new(width, source.element.is_integer() && Format::try_of(width).is_some());
        }
        Operation::Plain(Op::ZExt | Op::SExt | Op::FpExt) if source.element.width >= USUAL_WIDTH => 64,
        Operation::Plain(Op::Trunc) if source.element.width <= USUAL_WIDTH => {
            [16, 8].into_iter().find(|&width| width < source.element.width).unwrap_or(1)
        }
        Operation::Plain(Op::FpTrunc) | Operation::Narrow(_) if source.element.width <= USUAL_WIDTH => 16,
        _ if slot == Slot::Count => source.element.width,
        _ => USUAL_WIDTH,
    };
    let has_float = step.operands.iter().any(|operand| matches!(operand, ValueOrigin::Float(_)));
    Scalar::new(width, slot.is_float() || (slot == Slot::Any && has_float))
}
