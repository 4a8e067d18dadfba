//! Parses one instruction at a time, without looking up its operands or building anything.

use std::ops::Range;

use super::attributes::ValueAttributes;
use super::lexer::{Lexer, Token};
use super::opcode::Opcode;
use super::types::{IrType, Types, simple};
use super::{constant, intrinsics, module};
use crate::ir::float::relation;
use crate::ir::{Flags, Op, Scalar, Type, Word};
use crate::read::build::{INTEGER_PREDICATES, Lane, Operation};
use crate::syntax::Diagnostic;

pub struct Operand<'t> {
    pub ty: IrType,
    /// The address space of a pointer.
    pub space: Option<usize>,
    /// The name of a local value, or the start of a constant.
    pub token: Token<'t>,
    /// The lanes of a constant, within [`Parser::constants`].
    pub constant: Option<Range<usize>>,
}

pub enum Action {
    Compute(Operation, Type),
    /// Two operations on the same operands, whose results make a struct of these types.
    TwoResults([Operation; 2], [Type; 2], IrType),
    /// Reads the member of this type that starts at this lane.
    ExtractValue(usize, IrType),
    /// Replaces the member that starts at this lane.
    InsertValue(usize),
    FreezeAggregate,
    /// The first operand, plus each other times its stride in [`Parser::strides`], plus this.
    Address(u64),
    Return,
    /// A label, a debug record or a hint.
    Nothing,
}

pub struct Instruction<'t> {
    pub result: Option<Token<'t>>,
    /// The opcode, or the callee of a call.
    pub name: Token<'t>,
    pub action: Action,
    pub flags: Flags,
}

pub struct Parser<'t> {
    pub lexer: Lexer<'t>,
    pub types: Types<'t>,
    /// The operands of the last instruction, and the lanes of its constants.
    pub operands: Vec<Operand<'t>>,
    pub constants: Vec<Lane<Word>>,
    pub strides: Vec<u64>,
}

impl<'t> Parser<'t> {
    pub fn new(lexer: Lexer<'t>, types: Types<'t>) -> Self {
        Self { lexer, types, operands: Vec::with_capacity(4), constants: Vec::with_capacity(16), strides: Vec::new() }
    }

    pub fn instruction(&mut self) -> Result<Instruction<'t>, Diagnostic> {
        self.operands.clear();
        self.constants.clear();
        let (mut name, mut result) = (self.lexer.take(), None);
        if name.first() == b'%' {
            self.lexer.expect("=")?;
            (result, name) = (Some(name), self.lexer.take());
        } else if self.lexer.accept(":") {
            return Ok(Instruction { result, name, action: Action::Nothing, flags: Flags::empty() });
        }
        if matches!(name.text, "tail" | "notail" | "musttail") {
            name = self.lexer.take();
        }
        // Shifts and conversions to integers are partial. The builder drops the flag from all else.
        let mut instruction =
            Instruction { result, name, action: Action::Nothing, flags: self.flags() | Flags::PARTIAL };
        instruction.action = match name.text {
            "call" => self.call(&mut instruction)?,
            "load" | "store" | "atomicrmw" => self.access(&mut instruction)?,
            "getelementptr" => self.address(&mut instruction.flags)?,
            _ => self.action(name)?,
        };
        while self.lexer.accept(",") || self.lexer.next.first() == b'!' {
            instruction.flags |= self.attachment()?;
        }
        Ok(instruction)
    }

    fn flags(&mut self) -> Flags {
        let mut flags = Flags::empty();
        while let Some(flag) = Flags::of_llvm(self.lexer.next.text) {
            flags |= flag;
            self.lexer.take();
        }
        flags
    }

    /// Reads metadata such as `!dbg !7`. Only `!fpmath` licenses anything.
    fn attachment(&mut self) -> Result<Flags, Diagnostic> {
        let [kind, node] = [self.lexer.take(), self.lexer.take()];
        if let Some(token) = [kind, node].into_iter().find(|token| token.first() != b'!') {
            return Err(token.unexpected("the end of the instruction"));
        }
        let flags = match (kind.text, node.text) {
            ("!fpmath", "!") => module::allowed_error(self.lexer.clone()),
            ("!fpmath", name) => self.types.declarations.allowed_error(name),
            _ => Flags::empty(),
        };
        if matches!(self.lexer.next.text, "{" | "(") {
            self.lexer.skip_item();
        }
        Ok(flags)
    }

    fn action(&mut self, opcode: Token<'t>) -> Result<Action, Diagnostic> {
        match opcode.text {
            "add" => self.binary(Op::Add),
            "sub" => self.binary(Op::Sub),
            "mul" => self.binary(Op::Mul),
            "udiv" => self.binary(Op::UDiv),
            "urem" => self.binary(Op::URem),
            "sdiv" => self.binary(Op::SDiv),
            "srem" => self.binary(Op::SRem),
            "and" => self.binary(Op::And),
            "or" => self.binary(Op::Or),
            "xor" => self.binary(Op::Xor),
            "shl" => self.binary(Op::Shl),
            "lshr" => self.binary(Op::LShr),
            "ashr" => self.binary(Op::AShr),
            "fadd" => self.binary(Op::FAdd),
            "fsub" => self.binary(Op::FSub),
            "fmul" => self.binary(Op::FMul),
            "fdiv" => self.binary(Op::FDiv),
            "zext" => self.cast(Operation::Plain(Op::ZExt)),
            "sext" => self.cast(Operation::Plain(Op::SExt)),
            "trunc" => self.cast(Operation::Plain(Op::Trunc)),
            "fpext" => self.cast(Operation::Plain(Op::FpExt)),
            "fptrunc" => self.cast(Operation::Plain(Op::FpTrunc)),
            "sitofp" => self.cast(Operation::Plain(Op::SiToFp)),
            "uitofp" => self.cast(Operation::Plain(Op::UiToFp)),
            "fptosi" => self.cast(Operation::Plain(Op::FpToSi)),
            "fptoui" => self.cast(Operation::Plain(Op::FpToUi)),
            "bitcast" => self.cast(Operation::Bitcast),
            "icmp" => self.compare(Operation::integer_compare, &INTEGER_PREDICATES.map(|(name, _)| name)),
            "fcmp" => self.compare(Operation::float_compare, &relation::NAMES),
            "fneg" => self.simple_operands().map(|[ty]| Action::Compute(Operation::Plain(Op::FNeg), ty)),
            "select" => {
                self.typed_operands(3)?;
                Ok(Action::Compute(Operation::Plain(Op::Select), self.simple_type(1)?))
            }
            "freeze" => Ok(match self.typed_operand()? {
                IrType::Simple(ty) => Action::Compute(Operation::Freeze, ty),
                IrType::Aggregate(_) => Action::FreezeAggregate,
            }),
            "extractelement" => {
                self.simple_operands().map(|[ty, _]| Action::Compute(Operation::Extract, ty.element.into()))
            }
            "insertelement" => self.simple_operands().map(|[ty, _, _]| Action::Compute(Operation::Insert, ty)),
            "shufflevector" => {
                let [source, _, order] = self.simple_operands()?;
                Ok(Action::Compute(Operation::Shuffle, Type { lanes: order.lanes, ..source }))
            }
            "extractvalue" => {
                self.typed_operands(1)?;
                self.member().map(|(lane, ty)| Action::ExtractValue(lane, ty))
            }
            "insertvalue" => {
                self.typed_operands(2)?;
                match self.member()? {
                    (lane, ty) if ty == self.operands[1].ty => Ok(Action::InsertValue(lane)),
                    (_, ty) => Err(self.operands[1].token.unexpected(&format!("a `{}`", self.types.describe(ty)))),
                }
            }
            "inttoptr" | "ptrtoint" | "ptrtoaddr" => self.pointer_cast(),
            "addrspacecast" => self.space_cast(),
            "ret" if self.lexer.next.text == "void" => {
                let (token, ty) = (self.lexer.next, self.types.result(&mut self.lexer)?);
                self.operands.push(Operand { ty, space: None, token, constant: Some(0..0) });
                Ok(Action::Return)
            }
            "ret" => self.typed_operand().map(|_| Action::Return),
            record if record.starts_with("#dbg_") => {
                self.lexer.skip_item();
                Ok(Action::Nothing)
            }
            "}" => Err(opcode.error("the function ends without `ret`")),
            other => Opcode::of(opcode).and(Err(opcode.error(format!("instruction `{other}` is not supported")))),
        }
    }

    fn binary(&mut self, op: Op) -> Result<Action, Diagnostic> {
        Ok(Action::Compute(Operation::Plain(op), self.like_operands()?))
    }

    fn compare(&mut self, named: fn(&str) -> Option<Operation>, names: &[&str]) -> Result<Action, Diagnostic> {
        let predicate = self.lexer.take();
        let unknown = || predicate.unexpected("a predicate").suggesting(predicate.text, names);
        let operation = named(predicate.text).ok_or_else(unknown)?;
        Ok(Action::Compute(operation, Type { element: Scalar::int(1), ..self.like_operands()? }))
    }

    pub(super) fn cast(&mut self, operation: Operation) -> Result<Action, Diagnostic> {
        self.typed_operand()?;
        self.lexer.expect("to")?;
        let start = self.lexer.next;
        Ok(Action::Compute(operation, simple(self.types.parse(&mut self.lexer)?, start)?))
    }

    fn call(&mut self, instruction: &mut Instruction<'t>) -> Result<Action, Diagnostic> {
        let _ = self.lexer.accept("fastcc") || self.lexer.accept("ccc");
        let before = self.lexer.clone();
        let ty =
            ValueAttributes::parse(&mut self.lexer, &mut self.types).and_then(|_| self.types.parse(&mut self.lexer));
        if ty.is_err() || self.lexer.next.first() != b'@' {
            // The callee says more about what is not supported than its type does.
            self.lexer = before;
            while self.lexer.continues_line() && self.lexer.next.first() != b'@' && self.lexer.next.text != "asm" {
                self.lexer.take();
            }
        }
        let callee = self.lexer.take();
        let Some(name) = callee.name().strip_prefix("llvm.").map(intrinsics::without_types) else {
            return Err(match callee.first() {
                b'@' => callee.error(format!("a call to `{}` is not supported", callee.text)),
                _ => instruction.name.error("only calls to intrinsics are supported"),
            });
        };
        instruction.name = callee;
        let action = if let Some(operation) = intrinsics::named(name) {
            let ty = simple(ty?, callee)?;
            self.arguments()?;
            Action::Compute(self.settle(operation, ty, instruction)?, ty)
        } else if let Some(operations) = Operation::two_results(name) {
            let ty = ty?;
            let &[IrType::Simple(value), IrType::Simple(overflow)] = self.types.members(ty) else {
                return Err(callee.error(format!("`{}` gives a struct of two values", callee.text)));
            };
            self.arguments()?;
            Action::TwoResults(operations, [value, overflow], ty)
        } else if name == "fptrunc.round" {
            Action::Compute(self.rounding()?, simple(ty?, callee)?)
        } else if intrinsics::is_hint(name) {
            self.lexer.skip_item();
            Action::Nothing
        } else {
            let error = callee.error(format!("intrinsic `{}` is not supported", callee.name()));
            return Err(error.suggesting(name, intrinsics::near(name)));
        };
        // Attributes and operand bundles.
        while self.lexer.continues_line()
            && !matches!(self.lexer.next.text, "," | "ret" | "call" | "tail" | "}")
            && self.lexer.next.first() != b'%'
        {
            let token = self.lexer.next;
            if matches!(token.text, "strictfp" | "[") && !matches!(action, Action::Nothing) {
                let what = if token.text == "[" { "an operand bundle" } else { "attribute `strictfp`" };
                return Err(token.error(format!("{what} is not supported")));
            }
            self.lexer.skip_item();
        }
        Ok(action)
    }

    /// Deals with what an intrinsic's name leaves open: a wide result, or a last argument that allows poison.
    fn settle(&mut self, operation: Operation, ty: Type, call: &mut Instruction) -> Result<Operation, Diagnostic> {
        match operation {
            Operation::Plain(Op::MulU24) if ty.bits() == 64 => Ok(Operation::WideProduct(Op::MulU24, Op::MulHiU24)),
            Operation::Plain(Op::MulI24) if ty.bits() == 64 => Ok(Operation::WideProduct(Op::MulI24, Op::MulHiI24)),
            Operation::Plain(Op::Ctlz | Op::Cttz | Op::Abs) => match self.operands.pop() {
                Some(Operand { constant: Some(lanes), .. }) if self.operands.len() == 1 => {
                    let allows_poison = self.constants[lanes.start].defined().is_some_and(|word| word.bits == 1);
                    call.flags.set(Flags::PARTIAL, allows_poison);
                    Ok(operation)
                }
                _ => Err(call.name.error(format!("`{}` takes a value and a constant `i1`", call.name.text))),
            },
            _ => Ok(operation),
        }
    }

    /// The arguments of `fptrunc.round`.
    fn rounding(&mut self) -> Result<Operation, Diagnostic> {
        self.lexer.expect("(")?;
        self.argument()?;
        self.lexer.expect(",")?;
        self.lexer.expect("metadata")?;
        let first = self.lexer.next;
        while self.lexer.next.text != ")" && self.lexer.continues_line() {
            self.lexer.take();
        }
        let mode = if first.text == ")" { "" } else { self.lexer.since(first.start) }.trim_matches(['!', '"', ' ']);
        self.lexer.expect(")")?;
        let operation = mode.strip_prefix("round.").and_then(intrinsics::rounding);
        operation.ok_or_else(|| first.error(format!("the rounding mode `{mode}` is not supported")))
    }

    fn arguments(&mut self) -> Result<(), Diagnostic> {
        self.lexer.expect("(")?;
        while !self.lexer.accept(")") {
            if !self.operands.is_empty() {
                self.lexer.expect(",")?;
            }
            self.argument()?;
        }
        Ok(())
    }

    fn argument(&mut self) -> Result<(), Diagnostic> {
        let ty = self.types.parse(&mut self.lexer)?;
        ValueAttributes::parse(&mut self.lexer, &mut self.types)?;
        self.operand(ty)
    }

    /// Reads the indices into the first operand, and gives that member's first lane and its type.
    fn member(&mut self) -> Result<(usize, IrType), Diagnostic> {
        let (mut lane, mut ty) = (0, self.operands[0].ty);
        self.lexer.expect(",")?;
        loop {
            let token = self.lexer.next;
            let (index, members) = (self.lexer.number()?, self.types.members(ty));
            let missing = || token.error(format!("`{}` has no member {index}", self.types.describe(ty)));
            ty = *members.get(index).ok_or_else(missing)?;
            lane += members[..index].iter().map(|&member| self.types.lanes(member)).sum::<usize>();
            if !self.lexer.accept(",") || self.lexer.next.first() == b'!' {
                return Ok((lane, ty));
            }
        }
    }

    #[inline]
    fn operand(&mut self, ty: IrType) -> Result<(), Diagnostic> {
        let (token, space) = (self.lexer.next, self.types.space);
        let constant = if token.first() == b'%' {
            self.lexer.take();
            None
        } else {
            let start = self.constants.len();
            constant::parse(&mut self.lexer, &mut self.types, ty, &mut self.constants)?;
            Some(start..self.constants.len())
        };
        self.operands.push(Operand { ty, space, token, constant });
        Ok(())
    }

    #[inline]
    pub(super) fn typed_operand(&mut self) -> Result<IrType, Diagnostic> {
        let ty = self.types.parse(&mut self.lexer)?;
        self.operand(ty)?;
        Ok(ty)
    }

    pub(super) fn typed_operands(&mut self, count: usize) -> Result<(), Diagnostic> {
        self.typed_operand()?;
        (1..count).try_for_each(|_| self.lexer.expect(",").and_then(|()| self.typed_operand()).map(drop))
    }

    fn simple_operands<const N: usize>(&mut self) -> Result<[Type; N], Diagnostic> {
        self.typed_operands(N)?;
        let mut types = [Scalar::int(1).into(); N];
        for (index, ty) in types.iter_mut().enumerate() {
            *ty = self.simple_type(index)?;
        }
        Ok(types)
    }

    /// Reads a type and two operands that share it.
    #[inline]
    fn like_operands(&mut self) -> Result<Type, Diagnostic> {
        let ty = self.typed_operand()?;
        self.lexer.expect(",")?;
        self.operand(ty)?;
        self.simple_type(0)
    }

    #[inline]
    pub(super) fn simple_type(&self, operand: usize) -> Result<Type, Diagnostic> {
        simple(self.operands[operand].ty, self.operands[operand].token)
    }
}
