//! Parses the instructions that access LDS or compute addresses.

use super::instruction::{Action, Instruction, Parser};
use super::layout::{self, Inside};
use super::types::{IrType, LDS, simple};
use crate::ir::bits::signed;
use crate::ir::{Flags, Op, Scalar, Type};
use crate::read::build::{Operation, is_wide};
use crate::syntax::Diagnostic;

impl<'t> Parser<'t> {
    /// `load`, `store` or `atomicrmw`.
    pub(super) fn access(&mut self, instruction: &mut Instruction<'t>) -> Result<Action, Diagnostic> {
        let opcode = instruction.name;
        let is_atomic = self.lexer.accept("atomic") || opcode.text == "atomicrmw";
        instruction.flags.set(Flags::VOLATILE, self.lexer.accept("volatile"));
        let (op, ty) = match opcode.text {
            "load" => {
                let start = self.lexer.next;
                let ty = simple(self.types.parse(&mut self.lexer)?, start)?;
                self.lexer.expect(",")?;
                self.typed_operands(1).map(|()| (Op::Load, ty))?
            }
            "store" => self.typed_operands(2).map(|()| (Op::Store, Scalar::int(32).into()))?,
            _ if self.lexer.accept("add") => {
                self.typed_operands(2).map(|()| (Op::AtomicAdd, Scalar::int(32).into()))?
            }
            _ => return Err(self.lexer.next.error(format!("`atomicrmw {}` is not supported", self.lexer.next.text))),
        };
        if let Some(address) = self.operands.get(op.address_operand()).filter(|address| address.space != Some(LDS)) {
            return Err(address.token.error("only accesses to LDS are supported").with_help("LDS is `addrspace(3)`"));
        }
        if is_atomic {
            if self.lexer.accept("syncscope") {
                self.lexer.skip_item();
            }
            let ordering = self.lexer.take();
            match ordering.text {
                "unordered" | "monotonic" => {}
                "acquire" | "release" | "acq_rel" | "seq_cst" => instruction.flags |= Flags::FENCED,
                _ => return Err(ordering.unexpected("a memory ordering")),
            }
        }
        if self.lexer.accept(",") && self.lexer.accept("align") {
            let place = self.lexer.next;
            if self.lexer.number()? < 4 {
                return Err(place.error("an access that is not aligned to 4 bytes is not supported"));
            }
        }
        Ok(Action::Compute(Operation::Plain(op), ty))
    }

    /// `getelementptr`. Its operands are the base, and the indices that are not constants.
    pub(super) fn address(&mut self, flags: &mut Flags) -> Result<Action, Diagnostic> {
        while let "inbounds" | "nusw" | "nuw" = self.lexer.next.text {
            *flags |= if self.lexer.take().text == "nuw" { Flags::NUW } else { Flags::NSW };
        }
        let whole = Inside::Elements(Box::new(layout::parse(&mut self.lexer, &mut self.types)?));
        self.lexer.expect(",")?;
        self.typed_operand()?;
        if self.operands[0].space.is_none() {
            return Err(self.operands[0].token.unexpected("one pointer"));
        }
        let (mut inside, mut offset) = (&whole, 0u64);
        self.strides.clear();
        while self.lexer.accept(",") && self.lexer.next.first() != b'!' {
            let (ty, index) = (self.typed_operand()?, &self.operands[self.operands.len() - 1]);
            if !matches!(ty, IrType::Simple(ty @ Type { element, lanes: 1 }) if element.is_integer() && !is_wide(ty)) {
                return Err(index.token.unexpected("one integer of up to 64 bits"));
            }
            let lane = index.constant.as_ref().map(|lanes| self.constants[lanes.start]);
            let constant = lane.map(|lane| lane.defined().map_or(0, |word| signed(word.bits, word.width) as u64));
            let (step, part) = match (inside, constant) {
                (Inside::Elements(element), Some(index)) => (index.wrapping_mul(element.size), &**element),
                (Inside::Elements(element), None) => {
                    self.strides.push(element.size);
                    (0, &**element)
                }
                (Inside::Members(members), Some(index)) if let Some((at, member)) = members.get(index as usize) => {
                    (*at, member)
                }
                _ => return Err(index.token.error("the type has no such member")),
            };
            self.operands.truncate(1 + self.strides.len());
            (inside, offset) = (&part.inside, offset.wrapping_add(step));
        }
        Ok(Action::Address(offset))
    }

    /// A pointer of 32 bits has a null and an aperture of its own, but those of 64 bits share their addresses.
    pub(super) fn space_cast(&mut self) -> Result<Action, Diagnostic> {
        match self.cast(Operation::Bitcast)? {
            action @ Action::Compute(_, ty) if ty.bits() == 64 && self.simple_type(0)? == ty => Ok(action),
            _ => Err(self.operands[0].token.error("`addrspacecast` is supported only between pointers of 64 bits")),
        }
    }

    /// `inttoptr` or `ptrtoint`.
    pub(super) fn pointer_cast(&mut self) -> Result<Action, Diagnostic> {
        let mut action = self.cast(Operation::Bitcast)?;
        if let Action::Compute(operation, ty) = &mut action {
            match self.simple_type(0)?.element.width.cmp(&ty.element.width) {
                std::cmp::Ordering::Less => *operation = Operation::Plain(Op::ZExt),
                std::cmp::Ordering::Equal => {}
                std::cmp::Ordering::Greater => *operation = Operation::Plain(Op::Trunc),
            }
        }
        Ok(action)
    }
}
