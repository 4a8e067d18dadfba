//! The top level of a module: where its functions are, and the declarations that they refer to.

use rustc_hash::FxHashMap;

use super::attributes::FunctionAttributes;
use super::constant;
use super::debug::DebugInfo;
use super::lexer::{Lexer, line_end};
use crate::ir::{Flags, Scalar};
use crate::syntax::{Span, unescape};

/// Attribute groups, named types, `!fpmath` nodes and debug information. They may follow their uses, so they are
/// gathered in a pass of their own.
#[derive(Debug, Default)]
pub struct Declarations {
    groups: FxHashMap<String, FunctionAttributes>,
    types: FxHashMap<String, String>,
    allowed_errors: FxHashMap<String, Flags>,
    pub(super) debug: DebugInfo,
}

impl Declarations {
    /// How much of a text that goes on can be scanned without cutting a line or an attribute group.
    pub fn whole_part(text: &str) -> usize {
        let line_start = |at: usize| text[..at].rfind(['\n', '\r']).map_or(0, |end| end + 1);
        let lines = &text[..line_start(text.len())];
        let group = memchr::memmem::rfind(lines.as_bytes(), b"attributes #");
        group.filter(|&group| !lines[group..].contains('}')).map_or(lines.len(), line_start)
    }

    /// Adds the declarations in some whole lines.
    pub fn scan(&mut self, text: &str) {
        self.debug.scan(text);
        let line_around = |at: usize| {
            let start = text[..at].trim_end_matches([' ', '\t']);
            (start.is_empty() || start.ends_with(['\n', '\r'])).then(|| at..line_end(text.as_bytes(), at))
        };
        for line in memchr::memmem::find_iter(text.as_bytes(), "attributes").filter_map(line_around) {
            let mut lexer = Lexer::new(text, line.start..text.len());
            let [keyword, name, _, brace] = std::array::from_fn(|_| lexer.take().text);
            if (keyword, brace) == ("attributes", "{") {
                let group = self.groups.entry(name.to_owned()).or_default();
                while !matches!(lexer.next.text, "}" | "" | "attributes" | "define") {
                    group.take(&mut lexer);
                }
            }
        }
        for node in memchr::memmem::find_iter(text.as_bytes(), "!{float") {
            let before = text[..node].trim_end_matches([' ', '\t', '=']);
            let name = before.trim_end_matches(|digit: char| digit.is_ascii_digit()).len().saturating_sub(1);
            if before.as_bytes().get(name) == Some(&b'!') && line_around(name).is_some() {
                self.allowed_errors
                    .insert(before[name..].to_owned(), allowed_error(Lexer::new(text, node + 1..text.len())));
            }
        }
        let mut searched = 0;
        for keyword in memchr::memmem::find_iter(text.as_bytes(), "type") {
            if keyword >= searched {
                let start = memchr::memrchr2(b'\n', b'\r', &text.as_bytes()[..keyword]).map_or(0, |end| end + 1);
                searched = line_end(text.as_bytes(), keyword);
                if let Some((name, body)) = type_definition(&text[start..searched]) {
                    self.types.insert(name.to_owned(), body.to_owned());
                }
            }
        }
    }

    pub(super) fn group(&self, name: &str) -> Option<&FunctionAttributes> {
        self.groups.get(name)
    }

    /// A node that is not defined allows nothing.
    pub(super) fn allowed_error(&self, name: &str) -> Flags {
        self.allowed_errors.get(name).copied().unwrap_or_default()
    }

    pub(super) fn named_type(&self, name: &str) -> Option<&str> {
        self.types.get(name).map(String::as_str)
    }
}

/// What the body of an `!fpmath` node, such as `{float 2.5}`, allows.
pub(super) fn allowed_error(mut lexer: Lexer) -> Flags {
    let is_float = lexer.accept("{") && lexer.accept("float");
    let units = constant::scalar(lexer.next, Scalar::float(64)).ok().filter(|_| is_float);
    units.map_or(Flags::empty(), |units| Flags::allowing_error(f64::from_bits(units.bits)))
}

/// The name and body in `%name = type body`.
fn type_definition(line: &str) -> Option<(&str, &str)> {
    let mut lexer = Lexer::new(line, 0..line.len());
    let name = lexer.take();
    (name.first() == b'%' && lexer.accept("=") && lexer.accept("type")).then(|| (name.text, lexer.rest()))
}

fn starts_with_word(line: &str, word: &str) -> bool {
    line.strip_prefix(word).is_some_and(|rest| rest.starts_with([' ', '\t']) || rest.is_empty())
}

/// Whether a line starts something other than a function that may stand at the top level.
fn is_declaration(line: &str) -> bool {
    let keywords = ["declare", "source_filename", "target", "module", "uselistorder", "uselistorder_bb"];
    line.starts_with(['@', '!', '$', '^'])
        || keywords.iter().any(|keyword| starts_with_word(line, keyword))
        || (starts_with_word(line, "attributes") && (line.contains('}') || line.trim_end().ends_with('{')))
        || type_definition(line).is_some()
}

/// Whether a text whose first line of code is this one is LLVM IR.
pub fn starts_module(line: &str) -> bool {
    starts_with_word(line, "define") || is_declaration(line)
}

/// The lines from `at` on that hold code: whether each is indented, and its span without the indentation.
pub fn code_lines(text: &str, mut at: usize) -> impl Iterator<Item = (bool, Span)> {
    let bytes = text.as_bytes();
    std::iter::from_fn(move || {
        loop {
            let start = at + bytes[at..].iter().position(|byte| !byte.is_ascii_whitespace())?;
            at = line_end(bytes, start);
            if bytes[start] != b';' {
                return Some((start > 0 && matches!(bytes[start - 1], b' ' | b'\t'), start..at));
            }
        }
    })
}

/// The next function from `at` on, or the next run of lines that are nothing known. A function that is not
/// closed ends where the next one starts.
pub fn next_unit(text: &str, at: usize) -> Option<Span> {
    let mut lines = code_lines(text, at);
    let mut in_declaration = false;
    let (_, mut unit) = lines.find(|(is_indented, span)| {
        let line = &text[span.clone()];
        let continues = in_declaration && (*is_indented || line.starts_with([']', '}', ')']));
        in_declaration = !starts_with_word(line, "define") && (continues || is_declaration(line));
        !in_declaration
    })?;
    for (_, span) in lines {
        let first = text.as_bytes()[span.start];
        if first == b'd' && starts_with_word(&text[span.clone()], "define") {
            break;
        }
        unit.end = span.end;
        if first == b'}' {
            break;
        }
    }
    Some(unit)
}

/// The name of the function that a unit defines.
pub fn unit_name(text: &str, unit: Span) -> Option<String> {
    let sigil = memchr::memchr(b'@', text[unit.clone()].as_bytes())?;
    let name = Lexer::new(text, unit.start + sigil..unit.end).next;
    starts_with_word(&text[unit], "define").then(|| unescape(name.name()))
}
