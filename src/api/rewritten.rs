//! A whole file of assembly, made cheaper.

use super::{Error, TextError};
use crate::rewrite::{self, FunctionReport};

/// What [`Optimiser::rewrite`](crate::Optimiser::rewrite) gives.
#[derive(Debug, Clone)]
pub struct Rewritten(rewrite::Rewritten);

impl Rewritten {
    pub(super) fn of(result: Result<rewrite::Rewritten, rewrite::Error>, text: &str) -> Result<Self, Error> {
        result.map(Self).map_err(|error| match error {
            rewrite::Error::Text(error) => TextError::new(error, "<assembly>", text).into(),
            rewrite::Error::UnknownProcessor(error) => Error::UnknownProcessor(text[error.span].to_owned()),
            rewrite::Error::Threads(_) => Error::Unsupported(error.to_string()),
        })
    }

    /// The file, which assembles and links in the original's place.
    pub fn assembly(&self) -> &str {
        &self.0.text
    }

    /// What became of each function, in the order of the file.
    pub fn functions(&self) -> &[FunctionReport] {
        &self.0.functions
    }
}
