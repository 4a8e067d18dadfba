//! Turns the recorded steps into a DAG.

use smallvec::SmallVec;

use super::infer::{Elements, usual};
use super::{CallAction, RecordedCall, ValueOrigin, complaint, mistake};
use crate::api::TextError;
use crate::ir::{Dag, Extension, Flags, Type, Word};
use crate::read::build::{Builder, Clash, Lane, Operation, Value, is_wide, split_constant};
use crate::read::{integer_bits, nearest_float};
use crate::syntax::Diagnostic;

struct Assembler {
    builder: Builder,
    elements: Elements,
    /// For each step that is built.
    values: Vec<Option<Value>>,
}

pub(super) fn dag(steps: &[RecordedCall], results: &[ValueOrigin], last_call: usize) -> Result<Dag, TextError> {
    let builder = Builder::with_capacity(steps.len());
    let mut assembler = Assembler { builder, elements: Elements::of(steps), values: vec![None; steps.len()] };
    // Inputs come first in a DAG, wherever they were declared.
    let mut in_order: Vec<_> = steps.iter().enumerate().collect();
    in_order.sort_by_key(|(_, step)| !matches!(step.action, CallAction::Input(_)));
    for (number, step) in in_order {
        let value = assembler.step(number, step).map_err(|error| mistake(step.call, &step.name, error))?;
        assembler.values[number] = Some(value);
    }
    for &result in results {
        let value = assembler.value(result, usual(result).into());
        let value = value.map_err(|error| mistake(last_call, "finish", error))?;
        assembler.builder.output(value, Extension::Garbage);
    }
    Ok(assembler.builder.dag.refined())
}

impl Assembler {
    fn step(&mut self, number: usize, step: &RecordedCall) -> Result<Value, Diagnostic> {
        let built = match step.action {
            CallAction::Input(parameter) => {
                let value = self.builder.parameter(parameter.named(&step.name));
                self.builder.check_size().map(|()| value)
            }
            CallAction::Apply(_, flags) => self.apply(number, step, flags)?,
        };
        built.map_err(|clash| complaint(format!("`{}` {}", step.name, clash.message)))
    }

    fn apply(&mut self, number: usize, step: &RecordedCall, flags: Flags) -> Result<Result<Value, Clash>, Diagnostic> {
        let operation = self.elements.operation(step).expect("the step is an operation");
        let arity = operation.signature().0.len();
        if step.operands.len() != arity && operation != Operation::Build {
            return Ok(Err(Clash::arity(arity, step.operands.len())));
        }
        let type_of = |&operand: &ValueOrigin| self.built(operand).map(|value| value.ty);
        let types: SmallVec<[Option<Type>; 3]> = step.operands.iter().map(type_of).collect();
        let result = self.elements.settle(number, step, operation, &types);
        let mut operands = SmallVec::<[Value; 3]>::new();
        for (index, &operand) in step.operands.iter().enumerate() {
            let if_constant = self.elements.constant(number, step, operation, index, result);
            operands.push(self.value(operand, if_constant)?);
        }
        // LLVM makes a lane past the end poison. From a caller, it is a slip.
        if let (Operation::Extract | Operation::Insert, [.., ValueOrigin::Integer(lane)]) =
            (operation, &step.operands[..])
            && !(0..operands[0].ty.lanes.into()).contains(lane)
        {
            return Err(complaint(format!("{} has no lane {lane}", operands[0].ty)));
        }
        Ok(self.builder.apply(operation, flags, result, &operands))
    }

    fn built(&self, origin: ValueOrigin) -> Option<Value> {
        if let ValueOrigin::Step(step) = origin { self.values[step] } else { None }
    }

    /// An earlier step's value, or a constant of this type.
    fn value(&mut self, origin: ValueOrigin, ty: Type) -> Result<Value, Diagnostic> {
        let (element, width) = (ty.element, ty.element.width);
        let misfit = |constant: String| complaint(format!("the constant {constant} does not fit {element}"));
        let bits = match origin {
            ValueOrigin::Step(_) | ValueOrigin::Struct(_) => {
                return Ok(self.built(origin).expect("operands are built first"));
            }
            ValueOrigin::Integer(value) if is_wide(ty) => {
                let words = split_constant(value < 0, value.unsigned_abs(), width);
                let words = words.ok_or_else(|| misfit(value.to_string()))?;
                return Ok(Value { ty: element.into(), start: self.builder.constants(words) });
            }
            ValueOrigin::Integer(value) if element.is_integer() => {
                integer_bits(value, width).ok_or_else(|| misfit(value.to_string()))?
            }
            ValueOrigin::Integer(value) => {
                nearest_float(value as f64, element).ok_or_else(|| misfit(value.to_string()))?
            }
            ValueOrigin::Float(bits) => {
                let value = f64::from_bits(bits);
                nearest_float(value, element).ok_or_else(|| misfit(format!("{value:?}")))?
            }
        };
        let lanes = std::iter::repeat_n(Lane::Defined(Word { bits, width }), ty.lanes.into());
        Ok(Value { ty, start: self.builder.constants(lanes) })
    }
}
