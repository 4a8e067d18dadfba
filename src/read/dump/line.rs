//! One line of a dump, as `SDNode::print` writes it: `t7: i32 = srl exact # D:1 t5, Constant:i32<8>`.

use crate::ir::Flags;
use crate::syntax::Span;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum DumpOperand<'t> {
    /// A node, and the number of one of its results.
    Value(&'t str, usize),
    /// A node without operands, printed in place.
    Leaf(Leaf<'t>),
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Leaf<'t> {
    pub opcode: &'t str,
    pub ty: &'t str,
    /// What follows in angle brackets, or after a colon.
    pub detail: &'t str,
}

#[derive(Debug)]
pub struct DumpNode<'t> {
    pub id: &'t str,
    pub types: Vec<&'t str>,
    pub opcode: &'t str,
    pub detail: &'t str,
    pub flags: Vec<&'t str>,
    pub is_divergent: bool,
    pub operands: Vec<DumpOperand<'t>>,
    /// The first word after the operands' start that is nothing known.
    pub stray: Option<&'t str>,
    /// Of the opcode.
    pub span: Span,
}

/// `t7`, or the address that a build without assertions prints instead.
fn is_id(word: &str) -> bool {
    let all = |digits: &str, radix| !digits.is_empty() && digits.chars().all(|digit| digit.is_digit(radix));
    word.strip_prefix('t').is_some_and(|digits| all(digits, 10))
        || word.strip_prefix("0x").is_some_and(|digits| all(digits, 16))
}

/// The name, the types and the rest of a node.
fn parts(line: &str) -> Option<(&str, &str, &str)> {
    let (id, rest) = line.split_once(':').filter(|(id, _)| is_id(id))?;
    let (types, rest) = rest.split_once('=')?;
    Some((id, types, rest.trim_start()))
}

pub fn is_node(line: &str) -> bool {
    parts(line).is_some()
}

/// Whether a line is a node, or starts as one does and has a slip in it. A log's own lines start with other words.
pub fn is_meant_as_node(line: &str) -> bool {
    let mut words = line.split(|character: char| !character.is_ascii_alphanumeric()).filter(|word| !word.is_empty());
    let (first, second) = (words.next().unwrap_or_default(), words.next().unwrap_or_default());
    let is_named = is_id(&first.to_ascii_lowercase());
    let is_typed = second == "ch" || crate::read::vocabulary::type_named(second).is_some();
    let is_defined = line.split_once('=').is_some_and(|(before, _)| before.split_whitespace().count() <= 2);
    let signs = [is_named, is_typed, is_defined].into_iter().filter(|&sign| sign).count();
    // A node may have been pasted with a line number, the mark of a diff or a colour code before it.
    let unmarked = line.strip_prefix("\u{1b}[").and_then(|code| code.split_once('m')).map_or(line, |(_, rest)| rest);
    let unmarked = unmarked.trim_start_matches(|character: char| !character.is_alphabetic());
    is_node(line) || is_node(unmarked) || (line.starts_with(first) && signs >= 2)
}

/// The words between commas and white space. Brackets hold a word together.
fn words(text: &str) -> impl Iterator<Item = &str> {
    let mut depth = 0u32;
    let separates = move |character: char| {
        depth = match character {
            '<' | '(' | '[' => depth.saturating_add(1),
            '>' | ')' | ']' => depth.saturating_sub(1),
            _ => depth,
        };
        depth == 0 && (character == ',' || character.is_whitespace())
    };
    text.split(separates).filter(|word| !word.is_empty())
}

/// A word, and what is in the angle brackets that end it.
fn with_detail(word: &str) -> (&str, &str) {
    word.strip_suffix('>').and_then(|word| word.split_once('<')).unwrap_or((word, ""))
}

impl<'t> DumpOperand<'t> {
    fn parse(word: &'t str) -> Option<Self> {
        let (name, rest) = word.split_once(':').unwrap_or((word, "0"));
        if is_id(name) {
            return rest.parse().ok().map(|result| Self::Value(name, result));
        }
        let (ty, detail) = rest.strip_prefix("ch:").map_or_else(|| with_detail(rest), |ty| ("ch", ty));
        let is_leaf = name.chars().all(char::is_alphanumeric) && ty.starts_with(char::is_alphabetic);
        is_leaf.then_some(Self::Leaf(Leaf { opcode: name, ty, detail }))
    }
}

impl<'t> DumpNode<'t> {
    /// The line starts at `start` in its text.
    pub fn parse(line: &'t str, start: usize) -> Option<Self> {
        let (id, types, rest) = parts(line)?;
        let (mut words, at) = (words(rest).take_while(|word| !word.starts_with(';')), start + line.len() - rest.len());
        let (opcode, detail) = with_detail(words.next().unwrap_or_default());
        let (types, span) = (types.split(',').map(str::trim).collect(), at..at + opcode.len());
        let (flags, operands) = Default::default();
        let mut node = Self { id, types, opcode, detail, flags, is_divergent: false, operands, stray: None, span };
        for word in words {
            // A source location, an order, a register, an offset or a flag with no meaning here.
            let is_remark = || {
                word.starts_with(['#', '[', '%', '$', '@', '+', '-'])
                    || word.rsplit_once(':').is_some_and(|(_, line)| line.parse::<u32>().is_ok())
                    || matches!(word, "0" | "nofpexcept" | "inbounds" | "noconvergent" | "unpredictable")
            };
            match DumpOperand::parse(word) {
                Some(operand) => node.operands.push(operand),
                None if word == "D:1" => node.is_divergent = true,
                None if Flags::of_llvm(word).is_some() => node.flags.push(word),
                None if is_remark() => {}
                None => node.stray = node.stray.or(Some(word)),
            }
        }
        Some(node)
    }

    /// The node as it would be printed in place, if it has no operands.
    pub fn as_leaf(&self) -> Option<Leaf<'t>> {
        let (opcode, detail) = self.opcode.split_once(':').unwrap_or((self.opcode, self.detail));
        self.operands.is_empty().then_some(Leaf { opcode, ty: self.types[0], detail })
    }
}
