//! A whole file of assembly, as functions of labels and instructions.

use rustc_hash::FxHashSet;

use super::{AsmParser, Instruction};
use crate::syntax::{Span, unescape};
use crate::target::Processor;

#[derive(Debug, Clone)]
pub struct Listing {
    pub functions: Vec<Function>,
    /// Each directive that does not stand among a function's instructions, in order.
    pub directives: Vec<ListingEntry>,
    /// A directive or a comment that opens a part which the text never closes.
    pub unclosed: Option<ListingEntry>,
}

/// What stands between a function's label and its end.
#[derive(Debug, Clone)]
pub struct Function {
    /// Empty for instructions that come before any label.
    pub name: String,
    /// The line of its label.
    pub line: usize,
    pub entries: Vec<ListingEntry>,
}

#[derive(Debug, Clone)]
pub struct ListingEntry {
    /// Counted from 1.
    pub line: usize,
    /// Its own text, without indentation, a label's colon or a comment.
    pub span: Span,
    pub item: ListingItem,
}

#[derive(Debug, Clone)]
pub enum ListingItem {
    Label,
    Instruction(Box<Instruction>),
    /// One that puts no bytes among the instructions, such as `.loc`, or only padding.
    Directive,
    /// A directive that makes the code differ from its text: data, a macro, a repeat or a condition.
    Data,
    /// The comments with which a compiler fences its user's inline assembly.
    InlineStart,
    InlineEnd,
}

impl ListingEntry {
    pub fn instruction(&self) -> Option<&Instruction> {
        if let ListingItem::Instruction(instruction) = &self.item { Some(instruction) } else { None }
    }
}

impl Function {
    pub fn instructions(&self) -> impl Iterator<Item = &Instruction> {
        self.entries.iter().filter_map(ListingEntry::instruction)
    }
}

/// Directives that may stand among instructions without changing them, by how they start.
const HARMLESS: [&str; 15] = [
    ".loc",
    ".cfi_",
    ".file",
    ".p2align",
    ".align",
    ".balign",
    ".set",
    ".equ",
    ".globl",
    ".global",
    ".type",
    ".size",
    ".weak",
    ".hidden",
    ".protected",
];
/// Directives after which no more of a function's code follows.
const ENDINGS: [&str; 7] = [".section", ".data", ".rodata", ".amdhsa_", ".amdgpu_", ".amdgcn_", ".amd_"];
/// Directives around text that is not assembly.
const FENCES: [[&str; 2]; 3] = [
    [".amdgpu_metadata", ".end_amdgpu_metadata"],
    [".amdgpu_pal_metadata", ".end_amdgpu_pal_metadata"],
    [".amd_kernel_code_t", ".end_amd_kernel_code_t"],
];

/// The processor's name in a file's `.amdgcn_target` or `.amd_amdgpu_isa`, without features such as `:xnack-`, and
/// where it stands.
pub fn target_of(text: &str) -> Option<(&str, Span)> {
    const DIRECTIVES: [&str; 2] = [".amdgcn_target", ".amd_amdgpu_isa"];
    let is_first_on_line =
        |&(at, _): &(usize, &str)| text[..at].rsplit('\n').next().is_some_and(|it| it.trim().is_empty());
    let (at, _) = DIRECTIVES.iter().find_map(|directive| text.match_indices(directive).find(is_first_on_line))?;
    let line = text[at..].lines().next()?;
    let start = line.find("gfx").unwrap_or(line.len());
    let name = line[start..].split(['"', ':']).next()?;
    Some((name, at + start..at + start + name.len()))
}

impl Listing {
    /// Reading never fails: what is not understood is an opaque instruction, or [`ListingItem::Data`].
    pub fn read(text: &str, processor: &'static Processor) -> Self {
        let (statements, unclosed) = statements(text);
        let starts = function_names(text, &statements);
        let mut parser = AsmParser::new(processor);
        let mut listing = Self { functions: Vec::new(), directives: Vec::new(), unclosed };
        let mut is_open = false;
        for AsmStatement { line, span, shape } in statements {
            let words = &text[span.clone()];
            let item = match shape {
                StatementKind::Label if starts.contains(words) => {
                    listing.functions.push(Function { name: symbol(words), line, entries: Vec::new() });
                    is_open = true;
                    continue;
                }
                StatementKind::Label => {
                    is_open &= !words.starts_with(".Lfunc_end");
                    ListingItem::Label
                }
                StatementKind::Directive => {
                    let starts_with = |starts: &[&str]| starts.iter().any(|start| has_prefix(words, start));
                    is_open &= !starts_with(&ENDINGS);
                    if !is_open || starts_with(&HARMLESS) || words.eq_ignore_ascii_case(".text") {
                        ListingItem::Directive
                    } else {
                        ListingItem::Data
                    }
                }
                StatementKind::Instruction => {
                    if listing.functions.is_empty() {
                        listing.functions.push(Function { name: String::new(), line, entries: Vec::new() });
                        is_open = true;
                    }
                    ListingItem::Instruction(Box::new(parser.instruction(words)))
                }
                StatementKind::InlineStart => ListingItem::InlineStart,
                StatementKind::InlineEnd => ListingItem::InlineEnd,
            };
            let entry = ListingEntry { line, span, item };
            match listing.functions.last_mut() {
                Some(function) if is_open => function.entries.push(entry),
                _ if matches!(entry.item, ListingItem::Directive) => listing.directives.push(entry),
                _ => {}
            }
        }
        listing
    }
}

fn has_prefix(text: &str, prefix: &str) -> bool {
    text.get(..prefix.len()).is_some_and(|start| start.eq_ignore_ascii_case(prefix))
}

/// A label's name, without the quotes and escapes that the assembler needs.
fn symbol(label: &str) -> String {
    match label.strip_prefix('"').and_then(|rest| rest.strip_suffix('"')) {
        Some(quoted) => unescape(&quoted.replace("\\\\", "\\")),
        None => label.to_owned(),
    }
}

/// The labels that start functions: those declared to, or else all that are neither local nor gone to by a branch.
fn function_names<'t>(text: &'t str, statements: &[AsmStatement]) -> FxHashSet<&'t str> {
    let of_shape = |shape| statements.iter().filter(move |it| it.shape == shape).map(|it| &text[it.span.clone()]);
    let declared = of_shape(StatementKind::Directive).filter_map(|words| {
        let (name, kind) = words.strip_prefix(".type")?.rsplit_once(',')?;
        (kind.trim() == "@function").then_some(name.trim())
    });
    let declared: FxHashSet<&str> = declared.collect();
    if !declared.is_empty() {
        return declared;
    }
    let branches =
        of_shape(StatementKind::Instruction).filter(|it| has_prefix(it, "s_branch") || has_prefix(it, "s_cbranch"));
    let targets: FxHashSet<&str> = branches.filter_map(|words| words.split_whitespace().nth(1)).collect();
    of_shape(StatementKind::Label).filter(|label| !label.starts_with(".L") && !targets.contains(label)).collect()
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
enum StatementKind {
    Label,
    Directive,
    Instruction,
    InlineStart,
    InlineEnd,
}

#[derive(Debug, Clone)]
struct AsmStatement {
    line: usize,
    span: Span,
    shape: StatementKind,
}

/// All that is not a comment or fenced off, and what opens a part that is never closed.
fn statements(text: &str) -> (Vec<AsmStatement>, Option<ListingEntry>) {
    let mut statements = Vec::new();
    // The text that closes the part being skipped, and what opened it.
    let mut skipped: Option<(&str, ListingEntry)> = None;
    let span_of = |part: &str| {
        let start = part.as_ptr().addr() - text.as_ptr().addr();
        start..start + part.len()
    };
    for (line, mut rest) in (1..).zip(text.lines()) {
        loop {
            if let Some((closer, _)) = skipped {
                let Some((_, after)) = rest.split_once(closer) else { break };
                skipped = None;
                rest = after;
            }
            let (code, comment) = rest.split_at(comment_start(rest));
            let mut push = |part: &str, shape| statements.push(AsmStatement { line, span: span_of(part), shape });
            let mut code = code.trim();
            while let Some((label, after)) = split_label(code) {
                push(label, StatementKind::Label);
                code = after.trim_start();
            }
            let is_assignment = code.split_whitespace().nth(1) == Some("=");
            if code.starts_with('.') || is_assignment {
                push(code, StatementKind::Directive);
            } else if !code.is_empty() {
                push(code, StatementKind::Instruction);
            }
            match comment.trim_end() {
                ";;#ASMSTART" => push(comment, StatementKind::InlineStart),
                ";;#ASMEND" => push(comment, StatementKind::InlineEnd),
                _ => {}
            }
            let opener = |part: &str| ListingEntry { line, span: span_of(part), item: ListingItem::Directive };
            if let Some([_, closer]) = FENCES.iter().find(|[start, _]| code == *start) {
                skipped = Some((closer, opener(code)));
            }
            let Some(after) = comment.strip_prefix("/*") else { break };
            skipped = Some(("*/", opener(comment)));
            rest = after;
        }
    }
    (statements, skipped.map(|(_, opener)| opener))
}

/// Where the line's comment starts, or else its length.
fn comment_start(line: &str) -> usize {
    if line.trim_start().starts_with('#') {
        return 0;
    }
    let bytes = line.as_bytes();
    let mut is_quoted = false;
    let mut at = 0;
    while at < bytes.len() {
        match bytes[at] {
            b'\\' if is_quoted => at += 1,
            b'"' => is_quoted = !is_quoted,
            b';' if !is_quoted => return at,
            b'/' if !is_quoted && matches!(bytes.get(at + 1), Some(b'/' | b'*')) => return at,
            _ => {}
        }
        at += 1;
    }
    line.len()
}

/// The label that the text starts with, and what follows its colon.
fn split_label(code: &str) -> Option<(&str, &str)> {
    let length = match code.strip_prefix('"') {
        Some(quoted) => quoted.find("\":")? + 2,
        None => code.find(|letter: char| !letter.is_alphanumeric() && !"_.$-".contains(letter))?,
    };
    let (label, rest) = code.split_at(length);
    let after = rest.trim_start().strip_prefix(':')?;
    (length > 0).then_some((label, after))
}
