//! Builds the DAG of a function that is one basic block.

use std::borrow::Cow;

use rustc_hash::{FxBuildHasher, FxHashMap};
use smallvec::SmallVec;

use super::attributes::ValueAttributes;
use super::header::{self, Declared, Header};
use super::instruction::{Action, Instruction, Parser};
use super::lexer::{Lexer, Token};
use super::module::Declarations;
use super::settings::Scope;
use super::types::{IrType, Types, simple};
use crate::ir::{Convention, Dag, Flags, FloatMode, Parameter, Type};
use crate::read::build::{Builder, Clash, Operation, Value, stored_lanes};
use crate::syntax::{Diagnostic, Span, unescape};

/// About how many bytes of text an instruction takes.
const BYTES_PER_INSTRUCTION: usize = 32;

/// A value of any type, by where its lanes start in the builder.
#[derive(Clone, Copy)]
pub struct Local {
    pub ty: IrType,
    pub start: usize,
}

pub struct Function<'t> {
    pub parser: Parser<'t>,
    pub builder: Builder,
    pub locals: FxHashMap<Cow<'t, str>, Local>,
}

pub fn read(text: &str, unit: Span, module: &Declarations, defaults: FloatMode) -> Result<Dag, Diagnostic> {
    let size = unit.len() / BYTES_PER_INSTRUCTION;
    let (mut lexer, mut types) = (Lexer::new(text, unit.clone()), Types::new(module));
    let header = header::parse(&mut lexer, &mut types, module)?;
    header.attributes.check(Scope::WholeFunction, header.name)?;
    if header.convention == Convention::Callable
        && let Some(parameter) = header.parameters.iter().find(|parameter| parameter.attributes.inreg)
    {
        header.attributes.check(Scope::ScalarParameters, parameter.token)?;
    }
    let mut function = Function::new(lexer, types, size + header.parameters.len());
    function.parameters(&header.parameters)?;
    function.body(&header)?;

    let mut dag = function.builder.dag;
    let is_shader = header.convention == Convention::Shader;
    dag.mode = header.attributes.mode(is_shader, defaults);
    dag.wave_size = header.attributes.unusual_wave_size();
    dag.name = unescape(header.name.name());
    dag.convention = header.convention;
    dag.processor = header.attributes.processor;
    module.debug.place_function(&mut dag, &text[unit]);
    Ok(dag)
}

impl<'t> Function<'t> {
    /// With room for about this many values.
    pub fn new(lexer: Lexer<'t>, types: Types<'t>, size: usize) -> Self {
        let locals = FxHashMap::with_capacity_and_hasher(size.min(1 << 16), FxBuildHasher);
        Self { parser: Parser::new(lexer, types), builder: Builder::with_capacity(size), locals }
    }

    /// Adds a value from outside. Each member of an aggregate is a parameter of its own.
    pub fn input(&mut self, ty: IrType, like: impl Fn(Type) -> Parameter) -> Local {
        let (start, mut members) = (self.builder.next_lane(), 0..);
        self.parser.types.for_each_leaf(ty, &mut |leaf| {
            let mut parameter = like(leaf);
            if let Some(member) = members.next().filter(|_| ty != IrType::Simple(leaf)) {
                parameter.name = format!("{}.{member}", parameter.name);
                if !leaf.element.is_float {
                    parameter.promise = Default::default();
                }
            }
            self.builder.parameter(parameter);
        });
        Local { ty, start }
    }

    fn parameters(&mut self, parameters: &[Declared<'t>]) -> Result<(), Diagnostic> {
        let mut unnamed = 0;
        self.builder.dag.parameters.reserve(parameters.len());
        for &Declared { token, ty, attributes } in parameters {
            let key = if token.first() == b'%' { Cow::Borrowed(token.name()) } else { Cow::Owned(unnamed.to_string()) };
            let number = key.parse::<usize>().ok();
            unnamed = number.map_or(unnamed, |number| number.saturating_add(1));
            let name = if number.is_some() { format!("arg{key}") } else { unescape(&key) };

            let ValueAttributes { inreg: uniform, extension, promise, range_width, .. } = attributes;
            if range_width.is_some_and(|width| width > 64) {
                self.builder.dag.dropped_promise = Some("`range` on a wide integer");
            }
            let local = self.input(ty, |ty| Parameter { name: name.clone(), ty, uniform, extension, promise });
            self.builder.check_size().map_err(|clash| self.explain(token, clash))?;
            self.define(key, token, local)?;
        }
        Ok(())
    }

    fn body(&mut self, header: &Header<'t>) -> Result<(), Diagnostic> {
        loop {
            let mut instruction = self.parser.instruction()?;
            instruction.flags |= header.attributes.flags;
            if let Action::Return = instruction.action {
                return self.finish(&header.result);
            }
            if let Some((local, name)) = self.execute(&instruction)?.zip(instruction.result) {
                self.define(name.name().into(), name, local)?;
            }
        }
    }

    pub fn execute(&mut self, instruction: &Instruction<'t>) -> Result<Option<Local>, Diagnostic> {
        let &Instruction { name, flags, .. } = instruction;
        Ok(Some(match instruction.action {
            Action::Compute(operation, ty) => {
                let operands = self.simple_operands()?;
                Local { ty: IrType::Simple(ty), start: self.apply(name, operation, flags, ty, &operands)? }
            }
            Action::TwoResults(operations, types, ty) => {
                let operands = self.simple_operands()?;
                let start = self.apply(name, operations[0], flags, types[0], &operands)?;
                self.apply(name, operations[1], flags, types[1], &operands)?;
                Local { ty, start }
            }
            Action::ExtractValue(lane, ty) => Local { ty, start: self.operand(0)?.start + lane },
            Action::InsertValue(lane) => {
                let (whole, member) = (self.operand(0)?, self.operand(1)?);
                let [all, replaced] = [whole, member].map(|local| self.parser.types.lanes(local.ty));
                let start = self.builder.next_lane();
                self.builder.copy_lanes(whole.start..whole.start + lane);
                self.builder.copy_lanes(member.start..member.start + replaced);
                self.builder.copy_lanes(whole.start + lane + replaced..whole.start + all);
                self.builder.check_size().map_err(|clash| self.explain(name, clash))?;
                Local { ty: whole.ty, start }
            }
            Action::FreezeAggregate => {
                let whole = self.operand(0)?;
                let start = self.builder.next_lane();
                for leaf in self.leaves(whole) {
                    self.apply(name, Operation::Freeze, flags, leaf.ty, &[leaf])?;
                }
                Local { ty: whole.ty, start }
            }
            Action::Address(offset) => {
                let operands = self.simple_operands()?;
                let indices: Vec<_> = operands[1..].iter().copied().zip(self.parser.strides.iter().copied()).collect();
                let address = self.builder.address(operands[0], &indices, offset, flags);
                self.builder.check_size().map_err(|clash| self.explain(name, clash))?;
                Local { ty: IrType::Simple(address.ty), start: address.start }
            }
            Action::Return | Action::Nothing => return Ok(None),
        }))
    }

    /// Makes the operand of `ret` the outputs, and sees that nothing follows.
    fn finish(&mut self, result: &Declared) -> Result<(), Diagnostic> {
        let value = self.operand(0)?;
        if value.ty != result.ty {
            let [wanted, found] = [result.ty, value.ty].map(|ty| self.parser.types.describe(ty));
            return Err(self.parser.operands[0].token.error(format!("the function returns `{wanted}`, not `{found}`")));
        }
        for leaf in self.leaves(value) {
            self.builder.output(leaf, result.attributes.extension);
        }
        let lexer = &mut self.parser.lexer;
        match lexer.take() {
            Token { text: "}", .. } if !lexer.continues_line() => Ok(()),
            Token { text: "}", .. } => Err(lexer.next.unexpected("the end of the line")),
            label if lexer.next.text == ":" => Err(label.error("a second basic block is not supported")),
            other => Err(other.unexpected("`}`")),
        }
    }

    pub fn leaves(&self, local: Local) -> SmallVec<[Value; 8]> {
        let (mut leaves, mut start) = (SmallVec::new(), local.start);
        self.parser.types.for_each_leaf(local.ty, &mut |ty| {
            leaves.push(Value { ty, start });
            start += stored_lanes(ty);
        });
        leaves
    }

    #[inline]
    fn apply(
        &mut self,
        name: Token,
        operation: Operation,
        flags: Flags,
        ty: Type,
        operands: &[Value],
    ) -> Result<usize, Diagnostic> {
        let result = self.builder.apply(operation, flags, ty, operands);
        result.map(|value| value.start).map_err(|clash| self.explain(name, clash))
    }

    #[cold]
    pub fn explain(&self, name: Token, clash: Clash) -> Diagnostic {
        let place = clash.operand.map_or(name, |index| self.parser.operands[index].token);
        place.error(format!("`{}` {}", name.name(), clash.message))
    }

    #[inline]
    fn simple_operands(&mut self) -> Result<SmallVec<[Value; 3]>, Diagnostic> {
        let mut values = SmallVec::new();
        for index in 0..self.parser.operands.len() {
            let Local { ty, start } = self.operand(index)?;
            values.push(Value { ty: simple(ty, self.parser.operands[index].token)?, start });
        }
        Ok(values)
    }

    #[inline]
    pub fn operand(&mut self, index: usize) -> Result<Local, Diagnostic> {
        let operand = &self.parser.operands[index];
        if let Some(lanes) = operand.constant.clone() {
            let start = self.builder.constants(self.parser.constants[lanes].iter().copied());
            return Ok(Local { ty: operand.ty, start });
        }
        match self.locals.get(operand.token.name()) {
            Some(&local) if local.ty == operand.ty => Ok(local),
            found => Err(self.misuse(operand.token, operand.ty, found)),
        }
    }

    #[cold]
    fn misuse(&self, name: Token, wanted: IrType, found: Option<&Local>) -> Diagnostic {
        let Some(local) = found else {
            let known = self.locals.keys().map(|known| format!("%{known}"));
            return name.error(format!("`{}` is not defined", name.text)).suggesting(name.text, known);
        };
        let [wanted, found] = [wanted, local.ty].map(|ty| self.parser.types.describe(ty));
        name.error(format!("`{}` has type `{found}`, not `{wanted}`", name.text))
    }

    #[inline]
    fn define(&mut self, key: Cow<'t, str>, name: Token, local: Local) -> Result<(), Diagnostic> {
        match self.locals.insert(key, local) {
            None => Ok(()),
            Some(_) => Err(name.error(format!("`{}` is defined twice", name.text))),
        }
    }
}
