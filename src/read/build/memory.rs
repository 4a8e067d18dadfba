//! Accesses to LDS, and addresses in any memory.

use std::cmp::Ordering;

use super::{Builder, Clash, Lane, Operation, Value};
use crate::ir::bits::mask;
use crate::ir::{Domain, Flags, Node, Op, Scalar, Type};

const WORD: Type = Type { element: Scalar::int(32), lanes: 1 };

impl Builder {
    /// Any type of 32 bits can be loaded and stored. A store gives `undef`, so nothing reads its node.
    pub(super) fn access(&mut self, op: Op, flags: Flags, ty: Type, operands: &[Value]) -> Result<Value, Clash> {
        if operands.len() != op.arity() {
            return Err(Clash::arity(op.arity(), operands.len()));
        }
        let mut words = Vec::new();
        for (index, &operand) in operands.iter().enumerate() {
            let is_stored = op == Op::Store && index == 0;
            if operand.ty != WORD && !(is_stored && operand.ty.bits() == 32) {
                let wanted = if is_stored { "a value of 32 bits" } else { "i32" };
                return Err(Clash::new(Some(index), format!("needs {wanted}, not {}", operand.ty)));
            }
            let word = self.apply(Operation::Bitcast, Flags::empty(), WORD, &[operand])?;
            words.push(self.read(self.lanes[word.start], 32));
        }
        if ty.bits() != 32 {
            return Err(Clash::new(None, format!("gives a value of 32 bits, not {ty}")));
        }
        let id = self.dag.push(Node::new(op, 32, &words), flags & Flags::of_access(op));
        let word = Value { ty: WORD, start: self.next_lane() };
        self.lanes.push(if op == Op::Store { Lane::Undef } else { Lane::Defined(id) });
        self.apply(Operation::Bitcast, Flags::empty(), ty, &[word])
    }

    /// The base, plus each signed index times its stride, plus the offset.
    ///
    /// `nuw` holds of every step. `nsw` holds only of the scaled indices, since an address is not signed.
    pub fn address(&mut self, base: Value, indices: &[(Value, u64)], offset: u64, flags: Flags) -> Value {
        let (scaling, adding) = (flags & (Flags::NUW | Flags::NSW), flags & Flags::NUW);
        let width = base.ty.element.width;
        let mut sum = self.read(self.lanes[base.start], width);
        for &(index, stride) in indices {
            let (index, d) = (self.read(self.lanes[index.start], index.ty.element.width), &mut self.dag);
            let index = match d.width(index).cmp(&width) {
                Ordering::Less => d.apply(Op::SExt, width, &[index]),
                Ordering::Equal => index,
                Ordering::Greater => d.push(Node::new(Op::Trunc, width, &[index]), scaling),
            };
            let stride = stride & mask(width);
            let (op, amount) =
                if stride.is_power_of_two() { (Op::Shl, stride.ilog2().into()) } else { (Op::Mul, stride) };
            let amount = d.constant(width, amount);
            let scaled = d.push(Node::new(op, width, &[index, amount]), scaling);
            sum = d.push(Node::new(Op::Add, width, &[sum, scaled]), adding);
        }
        if offset & mask(width) != 0 {
            let offset = self.dag.constant(width, offset);
            sum = self.dag.push(Node::new(Op::Add, width, &[sum, offset]), adding);
        }
        self.lanes.push(Lane::Defined(sum));
        Value { ty: base.ty, start: self.next_lane() - 1 }
    }
}
