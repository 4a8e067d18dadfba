//! Whether an operation fits the types of its operands and result. Nothing ill-typed gets into a DAG.

use super::{Operation, Spread, Value};
use crate::ir::{Op, Scalar, Slot, Type, library_function};

/// Why an operation cannot be built. The message reads on from the operation's name.
#[derive(Debug)]
pub struct Clash {
    /// The operand at fault, if it is not the operation as a whole.
    pub operand: Option<usize>,
    pub message: String,
}

impl Clash {
    #[cold]
    pub(super) fn new(operand: Option<usize>, message: impl Into<String>) -> Self {
        Self { operand, message: message.into() }
    }

    #[cold]
    pub fn arity(wanted: usize, found: usize) -> Self {
        Self::new(None, format!("takes {wanted} operand{}, not {found}", if wanted == 1 { "" } else { "s" }))
    }

    #[cold]
    fn mismatch(operand: Option<usize>, wanted: impl std::fmt::Display, found: Type) -> Self {
        Self::new(operand, format!("{} {wanted}, not {found}", if operand.is_some() { "needs" } else { "gives" }))
    }
}

/// The type of a slot that is the same wherever it stands.
#[inline]
pub fn fixed_type(slot: Slot) -> Option<Scalar> {
    match slot {
        Slot::Bit => Some(Scalar::int(1)),
        Slot::I16 => Some(Scalar::int(16)),
        Slot::I32 => Some(Scalar::int(32)),
        Slot::I64 => Some(Scalar::int(64)),
        Slot::F16 => Some(Scalar::float(16)),
        Slot::F32 => Some(Scalar::float(32)),
        _ => None,
    }
}

#[inline]
pub(super) fn check(operation: Operation, result: Type, operands: &[Value]) -> Result<(), Clash> {
    let (slots, result_slot) = operation.signature();
    if operands.len() != slots.len() && operation != Operation::Build {
        return Err(Clash::arity(slots.len(), operands.len()));
    }
    if operation == Operation::Bitcast {
        let source = operands[0].ty;
        let message = || format!("cannot make {result} from {source}, which differs in size");
        return if source.bits() == result.bits() { Ok(()) } else { Err(Clash::new(None, message())) };
    }
    let own = slots.iter().zip(operands).find(|(slot, _)| slot.is_own_type());
    let own = own.map_or(result.element, |(_, operand)| operand.ty.element);
    for (index, operand) in operands.iter().enumerate() {
        check_element(slots[index.min(slots.len() - 1)], own, operand.ty, Some(index))?;
        if operand.ty.lanes > 1 || result.lanes > 1 || matches!(operation, Operation::Shuffle | Operation::Packed(_)) {
            let lanes = match operation.spread(index) {
                Spread::AsResultOrOne if operand.ty.lanes == 1 => 1,
                Spread::AsResult | Spread::AsResultOrOne => result.lanes,
                Spread::AsFirst => operands[0].ty.lanes,
                Spread::One => 1,
                Spread::Two => 2,
                Spread::Free => operand.ty.lanes,
            };
            if lanes != operand.ty.lanes {
                return Err(Clash::mismatch(Some(index), Type { lanes, ..operand.ty }, operand.ty));
            }
        }
    }
    check_element(result_slot, own, result, None)?;
    match operation.result_lanes(operands.len()) {
        Some(lanes) if lanes != usize::from(result.lanes) => {
            Err(Clash::mismatch(None, Type { lanes: lanes as u16, ..result }, result))
        }
        _ => check_widths(operation, operands[0].ty.element, result.element),
    }
}

#[inline]
fn check_element(slot: Slot, own: Scalar, found: Type, operand: Option<usize>) -> Result<(), Clash> {
    let wanted = match slot {
        Slot::Any => own,
        _ if slot.is_float() == found.element.is_integer() => {
            return Err(Clash::mismatch(operand, if slot.is_float() { "a float" } else { "an integer" }, found));
        }
        Slot::Int | Slot::Float => own,
        Slot::Half if own.width % 2 == 1 => return Err(Clash::new(None, format!("cannot halve {own}"))),
        Slot::Half => Scalar::int(own.width / 2),
        _ => fixed_type(slot).unwrap_or(found.element),
    };
    if wanted == found.element {
        Ok(())
    } else {
        Err(Clash::mismatch(operand, Type { element: wanted, ..found }, found))
    }
}

#[inline]
fn check_widths(operation: Operation, source: Scalar, result: Scalar) -> Result<(), Clash> {
    let message = match operation {
        Operation::Plain(Op::ZExt | Op::SExt | Op::FpExt) if result.width <= source.width => {
            format!("must widen, but goes from {source} to {result}")
        }
        Operation::Plain(Op::Trunc | Op::FpTrunc) | Operation::Narrow(_) if result.width >= source.width => {
            format!("must narrow, but goes from {source} to {result}")
        }
        Operation::Plain(op) if result.width == 64 && library_function(op).is_some() => {
            "of f64 is not supported".to_owned()
        }
        Operation::Plain(Op::Bswap) if !result.width.is_multiple_of(8) => format!("needs whole bytes, not {result}"),
        Operation::ThreeWay(_) if result.width < 2 => "gives at least two bits".to_owned(),
        _ => return Ok(()),
    };
    Err(Clash::new(None, message))
}
