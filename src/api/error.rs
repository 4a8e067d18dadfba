//! What can go wrong, for a caller to match on.

use crate::optimise;
use crate::syntax::{Diagnostic, Position};

/// Why a call failed.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// A DAG, a rule or a cost model cannot be read.
    #[error(transparent)]
    Text(#[from] TextError),
    /// A rule failed its tests, or could not be proved.
    #[error("rule `{name}` {fault}")]
    FaultyRule {
        /// The rule's name.
        name: String,
        /// What is wrong, with a counterexample if there is one.
        fault: String,
    },
    /// No rule or group that can be switched off has this name.
    #[error("no rule or group that can be switched off is called `{0}`")]
    UnknownRule(String),
    /// No processor has this name.
    #[error("unknown processor `{0}`")]
    UnknownProcessor(String),
    /// A file of assembly may well be right, but is for a processor that is not known.
    #[error(transparent)]
    UnknownTarget(TextError),
    /// The DAG needs an operation, or more registers, than the processor has.
    #[error("{0}")]
    Unsupported(String),
    /// The caller's [`Extractor`](crate::Extractor) left a goal without a choice, or chose a cycle.
    #[error("{0}")]
    BadCover(String),
    /// The code, or a step towards it, failed a check, so none is returned.
    #[error("{0}")]
    Unsound(String),
}

impl From<optimise::Error> for Error {
    fn from(error: optimise::Error) -> Self {
        use optimise::Error::*;
        match error {
            UnknownProcessor(name) => Self::UnknownProcessor(name),
            Unfit(_) | Unsupported(_) | Registers(_) | NoCover(_) | UnsafeInline => {
                Self::Unsupported(error.to_string())
            }
            BadCover => Self::BadCover(error.to_string()),
            Contradiction | Mismatch(_) => Self::Unsound(error.to_string()),
        }
    }
}

/// A mistake in a text. It is displayed with the line that it is on.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
#[error("{rendered}")]
#[non_exhaustive]
pub struct TextError {
    /// What is wrong.
    pub message: String,
    /// Counted from 1.
    pub line: usize,
    /// Counted from 1, in characters.
    pub column: usize,
    rendered: String,
}

impl TextError {
    pub(super) fn new(error: Diagnostic, path: &str, text: &str) -> Self {
        Self::at(Position::START.after(&text[..error.span.start]), error, path, text)
    }

    pub(super) fn at(position: Position, error: Diagnostic, path: &str, text: &str) -> Self {
        Self::rendered(position, error.render_at(path, text, position), error)
    }

    pub(super) fn rendered(Position { line, column }: Position, rendered: String, error: Diagnostic) -> Self {
        Self { message: error.message, line, column, rendered }
    }
}
