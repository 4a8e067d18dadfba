//! Integers of over 64 bits. Each is two lanes: its low 64 bits, and the rest.

use smallvec::SmallVec;

use super::wide_arithmetic::{Wide, WideNumber};
use super::{Builder, Clash, Lane, Operation, Value};
use crate::ir::bits::mask;
use crate::ir::{Domain, Extension, Flags, Op, Parameter, Promise, Scalar, Type, Word};

/// The most bits in an integer.
pub const MAX_WIDTH: u8 = 128;

/// The readers make no vectors of such integers.
#[inline]
pub fn is_wide(ty: Type) -> bool {
    ty.element.width > 64
}

/// How many of a builder's lanes a value takes.
#[inline]
pub fn stored_lanes(ty: Type) -> usize {
    usize::from(ty.lanes) + usize::from(is_wide(ty))
}

/// The lanes of a wide constant, if it fits the width, signed or unsigned.
pub fn split_constant(is_negative: bool, size: u128, width: u8) -> Option<[Lane<Word>; 2]> {
    let (bits, largest) =
        if is_negative { (size.wrapping_neg(), 1 << (width - 1)) } else { (size, u128::MAX >> (MAX_WIDTH - width)) };
    let high = Word { bits: (bits >> 64) as u64 & mask(width - 64), width: width - 64 };
    (size <= largest).then_some([Word { bits: bits as u64, width: 64 }, high].map(Lane::Defined))
}

fn parts(value: Value) -> [Value; 2] {
    let part = |width, start| Value { ty: Scalar::int(width).into(), start };
    [part(64, value.start), part(value.ty.element.width - 64, value.start + 1)]
}

impl Builder {
    /// Two parameters take the same registers as the one.
    pub(super) fn wide_parameter(&mut self, whole: Parameter) -> Value {
        let value = Value { ty: whole.ty, start: self.next_lane() };
        let [low, high] = parts(value);
        for (part, suffix, extension) in [(low, "lo", Extension::Garbage), (high, "hi", whole.extension)] {
            let (name, promise) = (format!("{}.{suffix}", whole.name), Promise::default());
            self.parameter(Parameter { name, ty: part.ty, extension, promise, ..whole });
        }
        value
    }

    pub(super) fn wide_output(&mut self, value: Value, extension: Extension) {
        let [low, high] = parts(value);
        self.output(low, Extension::Garbage);
        self.output(high, extension);
    }

    /// An operation whose result or some operand is wide. Its flags become a `select` of poison.
    pub(super) fn apply_wide(
        &mut self,
        operation: Operation,
        flags: Flags,
        ty: Type,
        operands: &[Value],
    ) -> Result<Value, Clash> {
        let result = Value { ty, start: self.next_lane() };
        let types = || operands.iter().map(|operand| operand.ty).chain([ty]);
        let widest = types().max_by_key(|ty| ty.element.width).unwrap_or(ty);
        let unsupported = || Clash::new(None, format!("of {widest} is not supported"));
        match operation {
            Operation::Bitcast if operands[0].ty == ty => return Ok(operands[0]),
            Operation::Bitcast if is_wide(ty) => self.join_wide(operands[0], ty),
            Operation::Bitcast => self.split_wide(operands[0], ty),
            _ if types().any(|ty| ty.lanes > 1 || !ty.element.is_integer()) => return Err(unsupported()),
            Operation::Freeze => parts(operands[0]).into_iter().for_each(|part| self.freeze(part)),
            Operation::Plain(Op::Select) => {
                for (yes, no) in parts(operands[1]).into_iter().zip(parts(operands[2])) {
                    self.lane_by_lane(operation, flags, yes.ty, &[operands[0], yes, no])?;
                }
            }
            _ if operands.iter().any(|&operand| self.lanes_of(operand).iter().all(|&lane| lane == Lane::Poison)) => {
                self.lanes.extend(std::iter::repeat_n(Lane::Poison, stored_lanes(ty)));
            }
            _ => {
                let numbers: SmallVec<[WideNumber; 3]> = operands.iter().map(|&operand| self.number(operand)).collect();
                let found = Wide(&mut self.dag).operation(operation, flags, ty.element.width, &numbers);
                let found = found.ok_or_else(unsupported)?;
                let breaches = match operation {
                    Operation::Plain(op) | Operation::Swapped(op) if self.keeps_choices => {
                        Wide(&mut self.dag).breaches(op, flags, &numbers, found)
                    }
                    _ => Vec::new(),
                };
                for part in [found.low].into_iter().chain(found.high) {
                    let lane = breaches.iter().fold(part, |part, breach| {
                        let poison = self.read(Lane::Poison, self.dag.width(part));
                        self.dag.op(Op::Select, [breach.low, poison, part])
                    });
                    self.lanes.push(Lane::Defined(lane));
                }
            }
        }
        Ok(result)
    }

    fn number(&mut self, value: Value) -> WideNumber {
        let mut read = |part: Value| self.read(self.lanes[part.start], part.ty.element.width);
        match is_wide(value.ty).then(|| parts(value)) {
            Some([low, high]) => WideNumber { low: read(low), high: Some(read(high)) },
            None => WideNumber { low: read(value), high: None },
        }
    }

    fn join_wide(&mut self, vector: Value, ty: Type) {
        if ty.element.width == MAX_WIDTH {
            return self.bitcast(vector, Type { element: Scalar::int(64), lanes: 2 });
        }
        let (mut lanes, width) = (self.lanes_of(vector).to_vec(), vector.ty.element.width);
        lanes.resize(MAX_WIDTH.div_ceil(width).into(), Lane::Poison);
        let [low, mut high] = [0, 1].map(|index| self.field(&lanes, width, index, 64));
        if let Lane::Defined(id) = &mut high {
            *id = self.dag.resize(*id, ty.element.width - 64);
        }
        self.lanes.extend([low, high]);
    }

    fn split_wide(&mut self, value: Value, ty: Type) {
        if value.ty.element.width == MAX_WIDTH {
            return self.bitcast(Value { ty: Type { element: Scalar::int(64), lanes: 2 }, ..value }, ty);
        }
        let mut halves = [0, 1].map(|half| self.lanes[value.start + half]);
        if let Lane::Defined(id) = &mut halves[1] {
            *id = self.dag.resize(*id, 64);
        }
        for index in 0..usize::from(ty.lanes) {
            let lane = self.field(&halves, 64, index, ty.element.width);
            self.lanes.push(lane);
        }
    }
}
