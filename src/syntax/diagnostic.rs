//! Errors that point at a place in a text.

use annotate_snippets::{AnnotationKind, Level, Renderer, Snippet};

/// A range of bytes in a text.
pub type Span = std::ops::Range<usize>;

/// How many bytes of a long line or message are shown at each end or side.
const SHOWN: usize = 120;

/// A line and a column in characters, both counted from 1.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Position {
    pub line: usize,
    pub column: usize,
}

impl Position {
    pub const START: Self = Self { line: 1, column: 1 };

    /// The position at the end of a text that starts here.
    pub fn after(self, text: &str) -> Self {
        match memchr::memrchr(b'\n', text.as_bytes()) {
            None => Self { column: self.column + text.chars().count(), ..self },
            Some(last) => Self {
                line: self.line + memchr::memchr_iter(b'\n', text.as_bytes()).count(),
                column: text[last..].chars().count(),
            },
        }
    }
}

/// What is wrong with a text, and where.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
#[error("{message}")]
pub struct Diagnostic {
    pub message: String,
    pub span: Span,
    pub help: Option<String>,
}

impl Diagnostic {
    pub fn new(span: Span, message: impl Into<String>) -> Self {
        Self { message: shortened(message.into()), span, help: None }
    }

    pub fn with_help(self, help: impl Into<String>) -> Self {
        Self { help: Some(shortened(help.into())), ..self }
    }

    /// Offers the known name nearest to `unknown`, if one is near enough to be a slip.
    pub fn suggesting<S: AsRef<str>>(self, unknown: &str, known: impl IntoIterator<Item = S>) -> Self {
        let (unknown, slips) = (unknown.to_lowercase(), unknown.len().div_ceil(3).min(unknown.len().saturating_sub(1)));
        let near = |name: &S| unknown.len() <= SHOWN && name.as_ref().len().abs_diff(unknown.len()) <= slips;
        let distance = |name: &S| strsim::osa_distance(&unknown, &name.as_ref().to_lowercase());
        match known.into_iter().filter(near).min_by_key(distance) {
            Some(name) if distance(&name) <= slips => self.with_help(format!("did you mean `{}`?", name.as_ref())),
            _ => self,
        }
    }

    /// The message with `path:line:column` and the source line.
    pub fn render(&self, path: &str, text: &str) -> String {
        self.render_at(path, text, Position::START.after(&text[..self.span.start]))
    }

    /// The same for a caller that knows where the span starts. The time does not depend on the size of the text.
    pub fn render_at(&self, path: &str, text: &str, position: Position) -> String {
        let at = self.span.start;
        let (low, high) = (text.ceil_char_boundary(at.saturating_sub(SHOWN)), text.floor_char_boundary(at + SHOWN));
        let start = text[low..at].rfind(['\n', '\r']).map_or(low, |end| low + end + 1);
        let end = text[at..high].find(['\n', '\r']).map_or(high, |length| at + length);
        let marked = AnnotationKind::Primary.span(at - start..self.span.end.min(end) - start);
        let report = (Level::ERROR.primary_title(&self.message))
            .element(Snippet::source(&text[start..end]).line_start(position.line).annotation(marked))
            .elements(self.help.iter().map(|help| Level::HELP.message(help)));
        let report = Renderer::plain().term_width(3 * SHOWN).render(&[report]);
        format!("{path}:{}:{}: {report}", position.line, position.column)
    }
}

/// Messages quote the input, where one word can be any length.
fn shortened(mut message: String) -> String {
    if message.len() > 3 * SHOWN {
        let middle = message.floor_char_boundary(SHOWN)..message.ceil_char_boundary(message.len() - SHOWN);
        message.replace_range(middle, "...");
    }
    message
}
