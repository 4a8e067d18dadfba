//! Accesses to LDS as LLVM instructions.

use std::fmt::Write;

use super::body::{FunctionBody, IrValue};
use crate::ir::{Flags, Op, Scalar};
use crate::write::ReadAs;

impl FunctionBody {
    pub fn access(&mut self, op: Op, flags: Flags, operands: &[IrValue]) -> IrValue {
        let address = self.read(operands[op.address_operand()], ReadAs::Integer);
        let pointer = self.line(format_args!("inttoptr {address} to ptr addrspace(3)"));
        let (pointer, word) = (format!("ptr addrspace(3) {pointer}"), Scalar::int(32));
        let volatile = if flags.contains(Flags::VOLATILE) { "volatile " } else { "" };
        let (atomic, ordering) = match flags.contains(Flags::FENCED) {
            true => ("atomic ", " seq_cst"),
            false => ("", if op == Op::AtomicAdd { " monotonic" } else { "" }),
        };
        if op == Op::Load {
            return self.instruction(word, format_args!("load {atomic}{volatile}i32, {pointer}{ordering}, align 4"));
        }
        let data = self.read(operands[1 - op.address_operand()], ReadAs::Integer);
        if op == Op::AtomicAdd {
            return self.instruction(word, format_args!("atomicrmw add {pointer}, {data}{ordering}, align 4"));
        }
        let _ = writeln!(self.text, "  store {atomic}{data}, {pointer}{ordering}, align 4");
        IrValue::default()
    }
}
