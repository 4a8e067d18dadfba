//! The blocks and statements of any function, and which values each reads. No type needs to be understood.

use std::borrow::Cow;
use std::ops::Range;

use rustc_hash::FxHashMap;

use super::kind::{IntrinsicCall, IrStatementKind};
use crate::ir::Promise;
use crate::read::llvm::attributes::ValueAttributes;
use crate::read::llvm::lexer::{Lexer, Token};
use crate::read::llvm::module::Declarations;
use crate::read::llvm::opcode::Opcode;
use crate::read::llvm::settings::FunctionAttributes;
use crate::read::llvm::types::Types;
use crate::read::llvm::{debug, header};
use crate::syntax::{Diagnostic, Position, Span, unescape};

pub struct IrStatement<'t> {
    pub kind: IrStatementKind,
    pub opcode: Opcode,
    pub result: Option<Token<'t>>,
    pub block: usize,
    pub span: Span,
    pub position: Position,
    /// The number of its `!dbg` node.
    pub location: Option<u32>,
    /// Within [`Outline::mentions`].
    mentions: Range<usize>,
}

#[derive(Clone, Copy)]
pub enum NameDefinition {
    Parameter { uniform: bool, promise: Promise },
    Statement(usize),
}

pub struct Outline<'t> {
    pub name: Token<'t>,
    pub is_shader: bool,
    pub attributes: FunctionAttributes,
    /// The number of its `!dbg` node.
    pub subprogram: Option<u32>,
    pub blocks: Vec<String>,
    /// The block that each label starts.
    pub labels: FxHashMap<&'t str, usize>,
    /// Without hints.
    pub statements: Vec<IrStatement<'t>>,
    pub definitions: FxHashMap<Cow<'t, str>, NameDefinition>,
    /// The local names in each statement. Some are labels or types.
    mentions: Vec<&'t str>,
}

pub fn is_kernel(convention: &str) -> bool {
    matches!(convention, "amdgpu_kernel" | "spir_kernel")
}

/// As LLVM's `AMDGPU::isShader`: the conventions under which IEEE mode is off.
fn is_shader(convention: &str) -> bool {
    let stage = convention.strip_prefix("amdgpu_").unwrap_or_default();
    matches!(stage, "vs" | "ls" | "hs" | "es" | "gs" | "ps" | "cs" | "cs_chain" | "cs_chain_preserve")
}

impl<'t> Outline<'t> {
    pub fn of(text: &'t str, unit: Span, start: Position, module: &'t Declarations) -> Result<Self, Diagnostic> {
        let mut lexer = Lexer::new(text, unit.clone());
        let (mut kernel, mut shader) = (false, false);
        while !matches!(lexer.next.first(), b'@' | 0) {
            let word = lexer.take().text;
            (kernel, shader) = (kernel || is_kernel(word), shader || is_shader(word));
        }
        let name = lexer.take();
        let definitions = parameters(&mut lexer, kernel, module)?;
        let before = lexer.next.start;
        let attributes = header::attributes(&mut lexer, name, module)?;
        let subprogram = lexer.since(before).split_once("!dbg ").and_then(|(_, node)| debug::number(node));
        let (blocks, labels, statements, mentions) = Default::default();
        let mut outline =
            Self { name, is_shader: shader, attributes, subprogram, blocks, labels, statements, definitions, mentions };

        let (mut place, mut is_in_block) = ((unit.start, start), false);
        while !lexer.accept("}") {
            let (first, mut ahead) = (lexer.next, lexer.clone());
            if ahead.take().text.is_empty() {
                return Err(first.unexpected("`}`"));
            }
            if ahead.accept(":") {
                let label = unescape(first.name());
                outline.labels.insert(first.name(), outline.blocks.len());
                outline.blocks.push(if label.parse::<u64>().is_ok() { format!("bb{label}") } else { label });
                (lexer, is_in_block) = (ahead, true);
                continue;
            }
            if !is_in_block {
                outline.blocks.push(if outline.blocks.is_empty() { "entry" } else { "unlabelled" }.to_owned());
            }
            place = (first.start, place.1.after(&text[place.0..first.start]));
            is_in_block =
                !matches!(outline.statement(&mut lexer, place.1)?, IrStatementKind::Branch | IrStatementKind::Return);
        }
        if lexer.continues_line() { Err(lexer.next.unexpected("the end of the line")) } else { Ok(outline) }
    }

    /// A statement ends with its line, unless a bracket is open or the line ends in a comma.
    fn statement(&mut self, lexer: &mut Lexer<'t>, position: Position) -> Result<IrStatementKind, Diagnostic> {
        let (start, mentioned) = (lexer.next.start, self.mentions.len());
        let result = (lexer.next.first() == b'%').then(|| lexer.take());
        if result.is_some() {
            lexer.expect("=")?;
        }
        let (opcode, mut depth, mut location) = (lexer.next, 0, None);
        loop {
            let token = lexer.take();
            match token.first() {
                b'(' | b'[' | b'{' => depth += 1,
                b')' | b']' | b'}' => depth -= 1,
                b'%' => self.mentions.push(token.name()),
                b'!' if token.text == "!dbg" => location = debug::number(lexer.next.text),
                0 => return Err(token.unexpected("the rest of an instruction")),
                _ => {}
            }
            let goes_on = || lexer.continues_line() || matches!(lexer.next.text, "to" | "cleanup" | "catch" | "filter");
            if depth <= 0 && token.text != "," && (lexer.next.text == "}" || !goes_on()) {
                break;
            }
        }
        let kind = IrStatementKind::of(lexer.since(start));
        if kind == IrStatementKind::Effect
            && let Some(call) = IntrinsicCall::of(lexer.since(start)).filter(IntrinsicCall::changes_float_mode)
        {
            return Err(opcode.error(format!("`llvm.{}` changes the float mode, which is not supported", call.name)));
        }
        if let Some(name) = result
            && self.definitions.insert(name.name().into(), NameDefinition::Statement(self.statements.len())).is_some()
        {
            return Err(name.error(format!("`{}` is defined twice", name.text)));
        }
        if kind != IrStatementKind::Hint || result.is_some() {
            let (block, mentions) = (self.blocks.len() - 1, mentioned..self.mentions.len());
            let (span, opcode) = (start..lexer.taken, Opcode::of(opcode)?);
            self.statements.push(IrStatement { kind, opcode, result, block, span, position, location, mentions });
        }
        Ok(kind)
    }

    /// The values, labels and types that a statement names.
    pub fn mentions(&self, statement: usize) -> &[&'t str] {
        &self.mentions[self.statements[statement].mentions.clone()]
    }

    /// The statements whose results a statement reads.
    pub fn operands(&self, statement: usize) -> impl Iterator<Item = usize> {
        self.mentions(statement).iter().filter_map(|&name| match self.definitions.get(name) {
            Some(&NameDefinition::Statement(index)) => Some(index),
            _ => None,
        })
    }

    /// For each statement, whether its result can reach a `freeze`, through any instruction and across blocks.
    pub fn frozen(&self) -> Vec<bool> {
        let mut is_frozen: Vec<_> =
            self.statements.iter().map(|statement| statement.kind == IrStatementKind::Freeze).collect();
        let mut pending: Vec<_> = (0..is_frozen.len()).filter(|&index| is_frozen[index]).collect();
        while let Some(index) = pending.pop() {
            pending.extend(self.operands(index).filter(|&operand| !std::mem::replace(&mut is_frozen[operand], true)));
        }
        is_frozen
    }
}

fn parameters<'t>(
    lexer: &mut Lexer<'t>,
    is_kernel: bool,
    module: &'t Declarations,
) -> Result<FxHashMap<Cow<'t, str>, NameDefinition>, Diagnostic> {
    let (mut definitions, mut types, mut unnamed) = (FxHashMap::default(), Types::new(module), 0u64);
    lexer.expect("(")?;
    while !lexer.accept(")") {
        let mut typed = lexer.clone();
        let attributes = types.parse(&mut typed).and_then(|_| ValueAttributes::parse(&mut typed, &mut types));
        let (mut uniform, mut name) = (is_kernel, None);
        lexer.skip_item();
        while !lexer.accept(",") && lexer.next.text != ")" {
            if lexer.next.text.is_empty() {
                return Err(lexer.next.unexpected("`)`"));
            }
            uniform |= lexer.next.text == "inreg";
            name = (lexer.next.first() == b'%').then(|| lexer.next.name());
            lexer.skip_item();
        }
        let name = name.map_or_else(|| Cow::Owned(unnamed.to_string()), Cow::Borrowed);
        unnamed = name.parse::<u64>().map_or(unnamed, |number| number.saturating_add(1));
        definitions
            .insert(name, NameDefinition::Parameter { uniform, promise: attributes.unwrap_or_default().promise });
    }
    Ok(definitions)
}
