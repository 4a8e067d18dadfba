//! Cuts a text into units, one for each form or function.

use std::borrow::Cow;
use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::{Coverage, InputFormat, dump, llvm, sexpr};
use crate::ir::{Dag, FloatMode, Id};
use crate::syntax::{Diagnostic, Position, Span};

/// The denormal mode of DAGs that state none.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Default, strum::EnumString, strum::Display, strum::VariantNames)]
#[strum(serialize_all = "lowercase", ascii_case_insensitive)]
pub enum Denormals {
    /// They are kept.
    #[default]
    Ieee,
    /// They are flushed to zero, at every width.
    Flush,
}

impl Denormals {
    pub(crate) fn defaults(self) -> FloatMode {
        let flush = self == Denormals::Flush;
        FloatMode { flush_f32: flush, flush_f16_f64: flush, ..FloatMode::default() }
    }
}

/// A format, with whatever its units share.
#[derive(Debug, Clone)]
pub(super) enum Language {
    Llvm(Arc<llvm::Modules>),
    Sexpr,
    Dump,
}

#[derive(Debug)]
struct TextPiece<'t> {
    text: Cow<'t, str>,
    /// How many bytes of the whole text come before this piece.
    offset: usize,
    language: Language,
}

/// Where a piece starts in the whole text.
#[derive(Debug, Clone, Copy)]
pub(super) struct Start {
    offset: usize,
    position: Position,
}

impl Start {
    pub const OF_TEXT: Self = Self { offset: 0, position: Position::START };
}

/// The text of one DAG, not yet read.
#[derive(Debug, Clone)]
pub struct Unit<'t> {
    source: Arc<TextPiece<'t>>,
    span: Span,
    position: Position,
    /// For a part of a function: its DAG, and its share of the function's bytes.
    region: Option<Arc<(llvm::Region, usize)>>,
}

impl Unit<'_> {
    /// The regions of a function that is a kernel, or has branches, calls or unsupported memory operations.
    /// There are none in clang's spare copy of a kernel. `None` for any other unit, which is one DAG as it stands.
    pub fn regions(&self) -> Result<Option<(Vec<Self>, Coverage)>, Diagnostic> {
        let (text, span) = (&*self.source.text, self.span.clone());
        let module = match &self.source.language {
            Language::Llvm(modules) if self.region.is_none() => modules.at(self.offset()),
            _ => return Ok(None),
        };
        if module.is_spare_kernel_body(text, span.clone()) {
            return Ok(Some(Default::default()));
        }
        if !llvm::has_regions(text, span.clone(), module) {
            return Ok(None);
        }
        let (regions, coverage) = llvm::regions(text, span, self.position, module)?;
        let nodes: usize = regions.iter().map(llvm::Region::nodes).sum();
        let unit = |region: llvm::Region| {
            let (span, position, share) = (region.span.clone(), region.position, self.size() * region.nodes() / nodes);
            Self { source: self.source.clone(), span, position, region: Some(Arc::new((region, share))) }
        };
        Ok(Some((regions.into_iter().map(unit).collect(), coverage)))
    }

    fn offset(&self) -> usize {
        self.source.offset + self.span.start
    }

    /// How many bytes of the input it stands for.
    pub fn size(&self) -> usize {
        self.region.as_ref().map_or(self.span.len(), |region| region.1)
    }

    /// For a region, its first instruction.
    pub fn text(&self) -> &str {
        &self.source.text[self.span.clone()]
    }

    /// A region's own instructions, if it is made of whole ones.
    pub fn excerpt(&self) -> Option<&llvm::excerpt::Excerpt> {
        self.region.as_ref()?.0.excerpt(&self.source.text, self.module()?)
    }

    /// The line in the file of [`Dag::source`] for each node that has one. Only the nodes of a region do.
    pub fn source_lines(&self) -> FxHashMap<Id, u32> {
        match (&self.region, self.module()) {
            (Some(region), Some(module)) => region.0.source_lines(module),
            _ => FxHashMap::default(),
        }
    }

    /// A function that is written for this unit's module, with what it needs of that module.
    pub fn standalone(&self, function: &str) -> Option<llvm::Standalone> {
        Some(llvm::standalone(function, self.module()?))
    }

    fn module(&self) -> Option<&llvm::Declarations> {
        match &self.source.language {
            Language::Llvm(modules) => Some(modules.at(self.offset())),
            _ => None,
        }
    }

    /// Whether it is a part of a function.
    pub fn is_region(&self) -> bool {
        self.region.is_some()
    }

    /// Whether its text is a whole function in LLVM IR.
    pub fn is_llvm(&self) -> bool {
        self.region.is_none() && matches!(self.source.language, Language::Llvm(_))
    }

    /// Where the unit starts in its file.
    pub fn position(&self) -> Position {
        self.position
    }

    /// The name that the text gives the DAG.
    pub fn name(&self) -> Option<String> {
        match self.source.language {
            _ if let Some(region) = &self.region => Some(region.0.name().to_owned()),
            Language::Llvm(_) => llvm::unit_name(&self.source.text, self.span.clone()),
            Language::Sexpr => sexpr::unit_name(self.text()),
            Language::Dump => dump::unit_name(self.text()),
        }
    }

    /// Only the denormal modes of `defaults` count, and only for a DAG that states none.
    pub fn read(&self, defaults: FloatMode) -> Result<Dag, Diagnostic> {
        self.read_as_written(defaults).map(Dag::refined)
    }

    /// The same, but with `freeze`, `undef` and `poison` marked by [`Flags::MARKS`](crate::ir::Flags::MARKS), and
    /// with every flag and promise that they would take away. It is for reasoning by LLVM's semantics, and the
    /// optimiser must not be given it. A region is always [refined](Dag::refined).
    pub fn read_as_written(&self, defaults: FloatMode) -> Result<Dag, Diagnostic> {
        match &self.source.language {
            _ if let Some(region) = &self.region => Ok(region.0.dag(defaults)),
            Language::Llvm(modules) => {
                llvm::read(&self.source.text, self.span.clone(), modules.at(self.offset()), defaults)
            }
            Language::Dump => dump::read(&self.source.text, self.span.clone(), defaults),
            Language::Sexpr => sexpr::read(&self.source.text, self.span.clone(), defaults),
        }
    }

    /// The numbers of the parameters that a caller may pass poison for, which only LLVM IR has.
    pub fn poisonable_parameters(&self) -> Result<Vec<usize>, Diagnostic> {
        match self.module().filter(|_| self.is_llvm()) {
            Some(module) => llvm::poisonable_parameters(&self.source.text, self.span.clone(), module),
            None => Ok(Vec::new()),
        }
    }

    /// Where an error of this unit is in the file.
    pub fn position_of(&self, error: &Diagnostic) -> Position {
        self.position.after(&self.source.text[self.span.start..error.span.start])
    }

    /// What reading takes for granted where the text does not say, for the user to see.
    pub fn guesses(&self) -> Option<String> {
        matches!(self.source.language, Language::Dump).then(|| dump::guesses(&self.source.text, self.span.clone()))?
    }

    /// An error about the DAG as a whole.
    pub fn error(&self, message: impl Into<String>) -> Diagnostic {
        Diagnostic { message: message.into(), span: self.span.clone(), help: None }
    }

    /// Shows an error of this unit with its place in the file.
    pub fn render(&self, error: &Diagnostic, path: &str) -> String {
        error.render_at(path, &self.source.text, self.position_of(error))
    }
}

/// The units of a whole text, found as they are asked for.
pub fn units(text: &str, format: InputFormat) -> impl Iterator<Item = Unit<'_>> {
    let language = match format {
        InputFormat::Sexpr => Language::Sexpr,
        InputFormat::Dump => Language::Dump,
        InputFormat::Llvm => {
            let mut modules = llvm::Modules::default();
            modules.scan(text);
            Language::Llvm(Arc::new(modules))
        }
    };
    Units::new(text.into(), language, Start::OF_TEXT, TextEnd::Here)
}

/// Whether a text ends with some piece of it.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum TextEnd {
    Here,
    Later,
}

/// The units in one piece of a text.
pub(super) struct Units<'t> {
    source: Arc<TextPiece<'t>>,
    /// If the text ends later, the piece's last unit may be incomplete and is held back.
    pub text_end: TextEnd,
    forms: sexpr::Splitter,
    upcoming: Option<Span>,
    /// The end of the last unit given out.
    done: (usize, Position),
}

impl<'t> Units<'t> {
    pub fn new(text: Cow<'t, str>, language: Language, start: Start, text_end: TextEnd) -> Self {
        let at = text.len() - text.trim_start_matches('\u{feff}').len();
        let (source, forms) =
            (Arc::new(TextPiece { text, offset: start.offset, language }), sexpr::Splitter::default());
        let mut units = Self { source, text_end, forms, upcoming: None, done: (at, start.position) };
        units.upcoming = units.find(at);
        units
    }

    /// The text that no unit has taken, and where it starts.
    pub fn rest(&self) -> (&str, Start) {
        (&self.source.text[self.done.0..], Start { offset: self.source.offset + self.done.0, position: self.done.1 })
    }

    fn find(&mut self, at: usize) -> Option<Span> {
        match self.source.language {
            Language::Llvm(_) => llvm::next_unit(&self.source.text, at),
            Language::Dump => dump::next_unit(&self.source.text, at),
            Language::Sexpr => self.forms.next_unit(&self.source.text, at, self.text_end),
        }
    }
}

impl<'t> Iterator for Units<'t> {
    type Item = Unit<'t>;

    fn next(&mut self) -> Option<Unit<'t>> {
        let span = self.upcoming.take()?;
        self.upcoming = self.find(span.end);
        if self.upcoming.is_none() && self.text_end == TextEnd::Later {
            return None;
        }
        let position = self.done.1.after(&self.source.text[self.done.0..span.start]);
        self.done = (span.end, position.after(&self.source.text[span.clone()]));
        Some(Unit { source: self.source.clone(), span, position, region: None })
    }
}
