//! Cuts a text into units, one for each DAG.

use std::borrow::Cow;
use std::sync::Arc;

use super::{Format, llvm, sexpr};
use crate::ir::{Dag, FloatMode};
use crate::syntax::{Diagnostic, Position, Span};

/// The denormal mode of DAGs that state none.
#[derive(Debug, Clone, Copy, PartialEq, Eq, strum::EnumString, strum::Display, strum::VariantNames)]
#[strum(serialize_all = "lowercase", ascii_case_insensitive)]
pub enum Denormals {
    Ieee,
    Flush,
}

impl Denormals {
    pub fn defaults(self) -> FloatMode {
        let flush = self == Denormals::Flush;
        FloatMode { flush_f32: flush, flush_f16_f64: flush, ..FloatMode::default() }
    }
}

/// A format, with whatever its units share.
#[derive(Debug, Clone)]
pub(super) enum Language {
    Llvm(Arc<llvm::Declarations>),
    Sexpr,
}

#[derive(Debug)]
struct Source<'t> {
    text: Cow<'t, str>,
    language: Language,
}

/// The text of one DAG, not yet read.
#[derive(Debug, Clone)]
pub struct Unit<'t> {
    source: Arc<Source<'t>>,
    span: Span,
    position: Position,
}

impl Unit<'_> {
    pub fn text(&self) -> &str {
        &self.source.text[self.span.clone()]
    }

    /// Where the unit is in the text that [`units`] was given.
    pub fn span(&self) -> Span {
        self.span.clone()
    }

    pub fn is_llvm(&self) -> bool {
        matches!(self.source.language, Language::Llvm(_))
    }

    /// Where the unit starts in its file.
    pub fn position(&self) -> Position {
        self.position
    }

    /// The name that the text gives the DAG.
    pub fn name(&self) -> Option<String> {
        match self.source.language {
            Language::Llvm(_) => llvm::unit_name(&self.source.text, self.span.clone()),
            Language::Sexpr => sexpr::unit_name(self.text()),
        }
    }

    /// Only the denormal modes of `defaults` count, and only for a DAG that states none.
    pub fn read(&self, defaults: FloatMode) -> Result<Dag, Diagnostic> {
        match &self.source.language {
            Language::Llvm(declarations) => llvm::read(&self.source.text, self.span.clone(), declarations, defaults),
            Language::Sexpr => sexpr::read(&self.source.text, self.span.clone(), defaults),
        }
    }

    /// An error about the DAG as a whole.
    pub fn error(&self, message: impl Into<String>) -> Diagnostic {
        Diagnostic { message: message.into(), span: self.span.clone(), help: None }
    }

    /// Shows an error of this unit with its place in the file.
    pub fn render(&self, error: &Diagnostic, path: &str) -> String {
        let text = &self.source.text;
        error.render_at(path, text, self.position.after(&text[self.span.start..error.span.start]))
    }
}

/// The units of a whole text, found as they are asked for.
pub fn units(text: &str, format: Format) -> impl Iterator<Item = Unit<'_>> {
    let language = match format {
        Format::Sexpr => Language::Sexpr,
        Format::Llvm => {
            let mut declarations = llvm::Declarations::default();
            declarations.scan(text);
            Language::Llvm(Arc::new(declarations))
        }
    };
    Units::new(text.into(), language, Position::START, true)
}

/// The units in one piece of a text.
pub(super) struct Units<'t> {
    source: Arc<Source<'t>>,
    /// Whether the text ends with this piece. If not, its last unit may be incomplete and is held back.
    pub is_last: bool,
    forms: sexpr::Splitter,
    upcoming: Option<Span>,
    /// The end of the last unit given out.
    done: (usize, Position),
}

impl<'t> Units<'t> {
    pub fn new(text: Cow<'t, str>, language: Language, start: Position, is_last: bool) -> Self {
        let at = text.len() - text.trim_start_matches('\u{feff}').len();
        let (source, forms) = (Arc::new(Source { text, language }), sexpr::Splitter::default());
        let mut units = Self { source, is_last, forms, upcoming: None, done: (at, start) };
        units.upcoming = units.find(at);
        units
    }

    /// The text that no unit has taken, and where it starts.
    pub fn rest(&self) -> (&str, Position) {
        (&self.source.text[self.done.0..], self.done.1)
    }

    fn find(&mut self, at: usize) -> Option<Span> {
        match self.source.language {
            Language::Llvm(_) => llvm::next_unit(&self.source.text, at),
            Language::Sexpr => self.forms.next_unit(&self.source.text, at, self.is_last),
        }
    }
}

impl<'t> Iterator for Units<'t> {
    type Item = Unit<'t>;

    fn next(&mut self) -> Option<Unit<'t>> {
        let span = self.upcoming.take()?;
        self.upcoming = self.find(span.end);
        if self.upcoming.is_none() && !self.is_last {
            return None;
        }
        let position = self.done.1.after(&self.source.text[self.done.0..span.start]);
        self.done = (span.end, position.after(&self.source.text[span.clone()]));
        Some(Unit { source: self.source.clone(), span, position })
    }
}
