//! Errors that point at a place in a text.

use annotate_snippets::{AnnotationKind, Level, Renderer, Snippet};

/// A range of bytes in a text.
pub type Span = std::ops::Range<usize>;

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
        Self { message: message.into(), span, help: None }
    }

    pub fn with_help(self, help: impl Into<String>) -> Self {
        Self { help: Some(help.into()), ..self }
    }

    /// Offers the known name nearest to `unknown`, if one is near enough to be a slip.
    pub fn suggesting<S: AsRef<str>>(self, unknown: &str, known: impl IntoIterator<Item = S>) -> Self {
        let distances = known.into_iter().map(|name| (strsim::osa_distance(unknown, name.as_ref()), name));
        match distances.min_by_key(|(distance, _)| *distance) {
            Some((distance, name)) if distance <= unknown.len().div_ceil(3) => {
                self.with_help(format!("did you mean `{}`?", name.as_ref()))
            }
            _ => self,
        }
    }

    /// The message with `path:line:column` and the source line.
    pub fn render(&self, path: &str, text: &str) -> String {
        let snippet = Snippet::source(text).path(path).annotation(AnnotationKind::Primary.span(self.span.clone()));
        let help = self.help.iter().map(|help| Level::HELP.message(help));
        Renderer::plain().render(&[Level::ERROR.primary_title(&self.message).element(snippet).elements(help)])
    }
}
