//! Typed operations on scalars and vectors, turned into the scalar nodes of a DAG. Both readers build through this.

mod bfloat;
mod check;
mod float;
mod memory;
mod operation;
mod packed;
mod scalar;
mod vector;
mod wide;
mod wide_arithmetic;

pub use check::{Clash, fixed_type};
pub use operation::{INTEGER_PREDICATES, Operation, Spread, Toward};
pub use packed::Packed;
pub use wide::{MAX_WIDTH, is_wide, split_constant, stored_lanes};

use crate::ir::{Dag, Domain, Extension, Flags, Id, Node, Op, Output, Parameter, Promise, Scalar, Type, Word};

/// The most lanes in one vector or aggregate.
pub const MAX_LANES: usize = 1024;

/// The most nodes in one DAG, and the most lanes in all its values.
const MAX_SIZE: usize = 4_000_000;

/// One lane of a value: a node, or a constant that has none yet.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Lane<T = Id> {
    /// Spreads to whatever is computed from it.
    Poison,
    /// Any bits will do. Code that reads it reads zero.
    Undef,
    Defined(T),
}

impl<T> Lane<T> {
    pub fn defined(self) -> Option<T> {
        match self {
            Lane::Defined(content) => Some(content),
            _ => None,
        }
    }
}

/// A scalar or vector whose lanes are in a [`Builder`].
#[derive(Debug, Clone, Copy)]
pub struct Value {
    pub ty: Type,
    /// Where its lanes start. Values made one after the other lie side by side.
    pub start: usize,
}

pub struct Builder {
    pub dag: Dag,
    /// The lanes of every value, so that a value is cheap to copy.
    lanes: Vec<Lane>,
    /// Whether `freeze`, and a `select` of poison, get nodes for [`Dag::refined`] to remove. If not, the caller must
    /// see that nothing which is frozen can be poison.
    pub keeps_choices: bool,
}

impl Builder {
    /// A builder with room for about this many operations.
    pub fn with_capacity(operations: usize) -> Self {
        let room = operations.min(1 << 16) * 2;
        let dag = Dag { nodes: Vec::with_capacity(room), flags: Vec::with_capacity(room), ..Dag::default() };
        Self { dag, lanes: Vec::with_capacity(room), keeps_choices: true }
    }

    /// Where the lanes of the next value will start.
    pub fn next_lane(&self) -> usize {
        self.lanes.len()
    }

    pub fn parameter(&mut self, mut parameter: Parameter) -> Value {
        if is_wide(parameter.ty) {
            return self.wide_parameter(parameter);
        }
        if parameter.ty.element.is_bfloat && parameter.promise.never != 0 {
            // Its classes would be taken for those of an f16.
            parameter.promise = Promise { never: 0, ..parameter.promise };
            self.dag.dropped_promise = Some("`nofpclass` on a `bfloat`");
        }
        let value = Value { ty: parameter.ty, start: self.next_lane() };
        self.lanes.extend(self.dag.add_parameter(parameter).into_iter().map(Lane::Defined));
        value
    }

    /// Adds constant lanes, and returns where they start.
    #[inline]
    pub fn constants(&mut self, constants: impl IntoIterator<Item = Lane<Word>>) -> usize {
        let start = self.next_lane();
        for constant in constants {
            self.lanes.push(match constant {
                Lane::Poison => Lane::Poison,
                Lane::Undef => Lane::Undef,
                Lane::Defined(word) => Lane::Defined(self.dag.constant(word.width, word.bits)),
            });
        }
        start
    }

    /// Adds a copy of some lanes.
    pub fn copy_lanes(&mut self, lanes: std::ops::Range<usize>) {
        self.lanes.extend_from_within(lanes);
    }

    pub fn output(&mut self, value: Value, extension: Extension) {
        if is_wide(value.ty) {
            return self.wide_output(value, extension);
        }
        let mut lanes: Vec<_> = self.lanes_of(value).iter().map(|lane| lane.defined()).collect();
        // The bits above an undefined value must still be its extension.
        if extension != Extension::Garbage && self.lanes[value.start] == Lane::Undef {
            lanes[0] = Some(self.dag.constant(value.ty.element.width, 0));
        }
        self.dag.outputs.push(Output { element: value.ty.element, extension, lanes });
    }

    /// Refuses to go on once the DAG is too large.
    #[inline]
    pub fn check_size(&self) -> Result<(), Clash> {
        if self.lanes.len().max(self.dag.nodes.len()) > MAX_SIZE {
            return Err(Clash::new(None, format!("takes this DAG past the limit of {MAX_SIZE} scalar values")));
        }
        Ok(())
    }

    /// Applies an operation. Flags that mean nothing on it are dropped.
    pub fn apply(
        &mut self,
        operation: Operation,
        mut flags: Flags,
        ty: Type,
        operands: &[Value],
    ) -> Result<Value, Clash> {
        if let Operation::Plain(op) = operation
            && op.is_access()
        {
            return self.access(op, flags, ty, operands);
        }
        check::check(operation, ty, operands)?;
        self.check_size()?;
        let integer_flags = flags & operation.integer_flags();
        if !operation.may_be_partial() {
            flags -= Flags::PARTIAL;
        }
        if !operation.takes_fast_math(!ty.element.is_integer()) {
            flags &= Flags::PARTIAL;
        }
        flags &= match operation {
            Operation::Plain(Op::FDiv | Op::Sqrt) => Flags::FAST | Flags::FPMATH,
            // These are several steps, and the other flags speak only of the whole.
            Operation::ReduceFrom(_) | Operation::Power => Flags::CONTRACT | Flags::AFN | Flags::ARCP,
            _ => Flags::FAST | Flags::PARTIAL,
        };
        flags |= integer_flags;
        if is_wide(ty) || operands.iter().any(|operand| is_wide(operand.ty)) {
            return self.apply_wide(operation, flags, ty, operands);
        }
        let mut result = Value { ty, start: self.next_lane() };
        match operation {
            Operation::Bitcast if operands[0].ty.lanes == ty.lanes => {
                return Ok(Value { ty, ..operands[0] });
            }
            Operation::Bitcast => self.bitcast(operands[0], ty),
            Operation::Extract => self.extract(operands[0], operands[1]),
            Operation::Insert => self.insert(operands[0], operands[1], operands[2]),
            Operation::Shuffle => self.shuffle(operands[0], operands[1], operands[2])?,
            Operation::Build => operands.iter().for_each(|lane| self.lanes.push(self.lanes[lane.start])),
            Operation::Freeze => self.freeze(operands[0]),
            Operation::PackRtz => {
                for lane in operands.chunks(1) {
                    self.lane_by_lane(Operation::Plain(Op::FpTruncRtz), flags, Type { lanes: 1, ..ty }, lane)?;
                }
            }
            Operation::Reduce(op) | Operation::ReduceFrom(op) => {
                let vector = operands[operands.len() - 1];
                let lanes = (0..usize::from(vector.ty.lanes)).map(|index| Value { ty, start: vector.start + index });
                let mut terms = operands[..operands.len() - 1].iter().copied().chain(lanes);
                let first = terms.next().expect("a vector has a lane");
                result =
                    terms.try_fold(first, |total, term| self.apply(Operation::Plain(op), flags, ty, &[total, term]))?;
            }
            Operation::Splat => (0..ty.lanes).for_each(|_| self.lanes.push(self.lanes[operands[0].start])),
            Operation::Packed(packed) => self.packed(packed, operands)?,
            _ => self.lane_by_lane(operation, flags, ty, operands)?,
        }
        if ty.lanes > 1 && ty.element.width == 16 {
            for pair in self.lanes[result.start..].chunks_exact(2) {
                self.dag.lane_pairs.extend(pair[0].defined().zip(pair[1].defined()).map(<[Id; 2]>::from));
            }
        }
        Ok(result)
    }

    #[inline]
    fn lane_by_lane(&mut self, operation: Operation, flags: Flags, ty: Type, operands: &[Value]) -> Result<(), Clash> {
        let has_bfloat = [ty.element, operands[0].ty.element].contains(&Scalar::BFLOAT);
        for index in 0..usize::from(ty.lanes) {
            let mut lanes = [Lane::Undef; 3];
            for (lane, operand) in lanes.iter_mut().zip(operands) {
                *lane = self.lanes[operand.start + if operand.ty.lanes == 1 { 0 } else { index }];
            }
            let is_select = operation == Operation::Plain(Op::Select);
            let lane = match lanes {
                [Lane::Poison, ..] => Lane::Poison,
                [_, Lane::Poison, other] | [_, other, Lane::Poison]
                    if is_select && (!self.keeps_choices || other.defined().is_none()) =>
                {
                    other
                }
                [_, Lane::Poison, _] | [_, _, Lane::Poison] if !is_select => Lane::Poison,
                // As LLVM's back end has it for its own nodes.
                [Lane::Undef, ..] if matches!(operation, Operation::Plain(Op::Rcp | Op::Rsq | Op::Fract)) => {
                    Lane::Undef
                }
                [Lane::Undef, ..] if operation == Operation::Plain(Op::Ldexp) => {
                    Lane::Defined(self.read(Lane::Undef, ty.element.width))
                }
                _ => {
                    let mut ids = [Id::default(); 3];
                    for (index, operand) in operands.iter().enumerate() {
                        ids[index] = self.read(lanes[index], operand.ty.element.width);
                    }
                    let ids = &mut ids[..operands.len()];
                    Lane::Defined(match has_bfloat {
                        true => {
                            bfloat::apply(&mut self.dag, operation, flags, [operands[0].ty.element, ty.element], ids)?
                        }
                        false => scalar::apply(&mut self.dag, operation, flags, ty.element.width, ids)?,
                    })
                }
            };
            self.lanes.push(lane);
        }
        Ok(())
    }

    pub fn lanes_of(&self, value: Value) -> &[Lane] {
        &self.lanes[value.start..][..stored_lanes(value.ty)]
    }

    /// The node that code reads for a lane.
    #[inline]
    fn read(&mut self, lane: Lane, width: u8) -> Id {
        match lane {
            Lane::Defined(id) => id,
            Lane::Undef => self.dag.push(Node::constant(width, 0), Flags::UNDEF),
            Lane::Poison => self.dag.push(Node::constant(width, 0), Flags::POISON),
        }
    }

    fn freeze(&mut self, value: Value) {
        let width = value.ty.element.width;
        for index in 0..usize::from(value.ty.lanes) {
            let mut id = self.read(self.lanes[value.start + index], width);
            let is_plain_constant = self.dag[id].op == Op::Const && self.dag.flags[usize::from(id)].is_empty();
            if self.keeps_choices && !is_plain_constant {
                id = self.dag.push(Node::new(Op::Or, width, &[id, id]), Flags::FREEZE);
            }
            self.lanes.push(Lane::Defined(id));
        }
    }
}
