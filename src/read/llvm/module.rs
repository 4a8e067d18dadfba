//! The top level of a module: where its functions are, and the declarations that they refer to.

use rustc_hash::{FxHashMap, FxHashSet};

use super::debug::DebugInfo;
use super::lexer::{Lexer, Token, line_end};
use super::literal;
use super::machine::ModuleTarget;
use super::settings::{FunctionAttributes, Scope};
use super::verbatim::Verbatim;
use crate::ir::{Flags, Scalar};
use crate::syntax::{Diagnostic, Span, unescape};

/// clang puts the body of an OpenCL kernel in a function with this before its name, and inlines it into the kernel.
const KERNEL_BODY: &str = "__clang_ocl_kern_imp_";

/// One module's attribute groups, named types, `!fpmath` nodes and debug information. They may follow their uses, so they are
/// gathered in a pass of their own.
#[derive(Debug, Default)]
pub struct Declarations {
    groups: FxHashMap<String, FunctionAttributes>,
    /// `None` for a name with two definitions.
    types: FxHashMap<String, Option<String>>,
    kernels: FxHashSet<String>,
    /// The kernels whose bodies something calls.
    called_bodies: FxHashSet<String>,
    pub(super) machine: ModuleTarget,
    allowed_errors: FxHashMap<String, Flags>,
    pub(super) debug: DebugInfo,
    pub(super) verbatim: Verbatim,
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
        self.verbatim.scan(text);
        lines_starting(text, "target").for_each(|line| self.machine.take(&text[line]));
        self.scan_groups(text);
        self.scan_allowed_errors(text);
        self.scan_types(text);
        self.scan_kernels(text);
    }

    fn scan_groups(&mut self, text: &str) {
        for line in lines_starting(text, "attributes") {
            let mut lexer = Lexer::new(text, line.start..text.len());
            let [_, name, _, brace] = std::array::from_fn(|_| lexer.take().text);
            if brace != "{" {
                continue;
            }
            let mut group = FunctionAttributes::default();
            while !matches!(lexer.next.text, "}" | "" | "attributes" | "define") {
                group.take(&mut lexer);
            }
            let known = self.groups.entry(name.to_owned()).or_insert_with(|| group.clone());
            if *known != group {
                known.refuse(Scope::All, defined_twice(&format!("attribute group `{name}`")));
            }
        }
    }

    fn scan_allowed_errors(&mut self, text: &str) {
        for node in memchr::memmem::find_iter(text.as_bytes(), "!{float") {
            let before = text[..node].trim_end_matches([' ', '\t', '=']);
            let name = before.trim_end_matches(|digit: char| digit.is_ascii_digit()).len().saturating_sub(1);
            if before.as_bytes().get(name) == Some(&b'!') && starts_line(text, name) {
                let allowed = allowed_error(Lexer::new(text, node + 1..text.len()));
                // A node with two definitions allows only what both do.
                *self.allowed_errors.entry(before[name..].to_owned()).or_insert(allowed) &= allowed;
            }
        }
    }

    fn scan_types(&mut self, text: &str) {
        let mut searched = 0;
        for keyword in memchr::memmem::find_iter(text.as_bytes(), "type") {
            if keyword >= searched {
                let start = memchr::memrchr2(b'\n', b'\r', &text.as_bytes()[..keyword]).map_or(0, |end| end + 1);
                searched = line_end(text.as_bytes(), keyword);
                if let Some((name, body)) = type_definition(&text[start..searched]) {
                    let known = self.types.entry(name.to_owned()).or_insert_with(|| Some(body.to_owned()));
                    known.take_if(|known| known != body);
                }
            }
        }
    }

    fn scan_kernels(&mut self, text: &str) {
        let name_at = |sigil: usize| Lexer::new(text, sigil..text.len()).next.name();
        let mut defined = FxHashSet::default();
        for line in lines_starting(text, "define") {
            let Some((before, _)) = text[line.clone()].split_once('@') else { continue };
            let sigil = line.start + before.len();
            if before.contains("amdgpu_kernel") {
                self.kernels.insert(name_at(sigil).to_owned());
            } else if name_at(sigil).starts_with(KERNEL_BODY) {
                defined.insert(sigil);
            }
        }
        let mention = format!("@{KERNEL_BODY}");
        for sigil in memchr::memmem::find_iter(text.as_bytes(), &mention).filter(|sigil| !defined.contains(sigil)) {
            self.called_bodies.insert(name_at(sigil)[KERNEL_BODY.len()..].to_owned());
        }
    }

    /// Whether a function only repeats one of the module's kernels.
    pub fn is_spare_kernel_body(&self, text: &str, unit: Span) -> bool {
        let is_spare = |kernel: &str| self.kernels.contains(kernel) && !self.called_bodies.contains(kernel);
        !self.kernels.is_empty()
            && unit_name(text, unit).is_some_and(|name| name.strip_prefix(KERNEL_BODY).is_some_and(is_spare))
    }

    pub(super) fn group(&self, name: &str) -> Option<&FunctionAttributes> {
        self.groups.get(name)
    }

    /// A node that is not defined allows nothing.
    pub(super) fn allowed_error(&self, name: &str) -> Flags {
        self.allowed_errors.get(name).copied().unwrap_or_default()
    }

    /// The body of a named type, if the token names one.
    pub(super) fn named_type(&self, name: Token) -> Result<Option<&str>, Diagnostic> {
        let ambiguous = || name.error(defined_twice(&format!("type `{}`", name.text)));
        self.types.get(name.text).map(|body| body.as_deref().ok_or_else(ambiguous)).transpose()
    }
}

fn defined_twice(what: &str) -> String {
    format!("{what} is defined twice: start each module with its `source_filename` or `target` line")
}

fn starts_line(text: &str, at: usize) -> bool {
    let before = text[..at].trim_end_matches([' ', '\t', '\u{feff}']);
    before.is_empty() || before.ends_with(['\n', '\r'])
}

/// The lines whose first word is this one, without their indentation.
pub(super) fn lines_starting<'t>(text: &'t str, word: &'t str) -> impl Iterator<Item = Span> + 't {
    let starts = memchr::memmem::find_iter(text.as_bytes(), word);
    let is_first_word = move |&at: &usize| starts_with_word(&text[at..], word) && starts_line(text, at);
    starts.filter(is_first_word).map(|at| at..line_end(text.as_bytes(), at))
}

/// What the body of an `!fpmath` node, such as `{float 2.5}`, allows.
pub(super) fn allowed_error(mut lexer: Lexer) -> Flags {
    let is_float = lexer.accept("{") && lexer.accept("float");
    let units = literal::scalar(lexer.next, Scalar::float(64)).ok().filter(|_| is_float);
    units.map_or(Flags::empty(), |units| Flags::allowing_error(f64::from_bits(units.bits)))
}

/// The name and body in `%name = type body`.
fn type_definition(line: &str) -> Option<(&str, &str)> {
    let mut lexer = Lexer::new(line, 0..line.len());
    let name = lexer.take();
    (name.first() == b'%' && lexer.accept("=") && lexer.accept("type")).then(|| (name.text, lexer.rest()))
}

fn starts_with_word(line: &str, word: &str) -> bool {
    line.strip_prefix(word).is_some_and(|rest| rest.starts_with([' ', '\t', '=']) || rest.is_empty())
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
            // Files that were joined keep their byte-order marks.
            if text[start..].starts_with('\u{feff}') {
                at = start + '\u{feff}'.len_utf8();
                continue;
            }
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
