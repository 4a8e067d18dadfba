//! A whole file of assembly, made cheaper.

use super::{Error, Processor, TextError};
use crate::optimise::Optimiser;
use crate::rewrite::{self, FunctionReport, ReportDetail};

/// How [`Optimiser::rewrite_with`](crate::Optimiser::rewrite_with) works. The default takes every function, on one thread.
#[derive(Clone, Copy)]
pub struct RewriteOptions<'o> {
    /// The file's name, for errors.
    pub path: &'o str,
    /// Whether the function with this name is to be rewritten.
    pub is_chosen: &'o (dyn Fn(&str) -> bool + Sync),
    /// Whether to report the [changed stretches](crate::FunctionReport::changes) and their rules, which takes longer.
    pub lists_changes: bool,
    /// The result does not depend on how many there are.
    pub threads: usize,
}

impl Default for RewriteOptions<'_> {
    fn default() -> Self {
        Self { path: "<assembly>", is_chosen: &|_| true, lists_changes: false, threads: 1 }
    }
}

/// What [`Optimiser::rewrite`](crate::Optimiser::rewrite) gives.
#[derive(Debug, Clone)]
pub struct Rewritten(rewrite::Rewritten);

impl Rewritten {
    pub(super) fn of(optimiser: &Optimiser, assembly: &str, options: RewriteOptions) -> Result<Self, Error> {
        let RewriteOptions { path, is_chosen, lists_changes, threads } = options;
        let text = assembly.trim_start_matches('\u{feff}');
        let detail = if lists_changes { ReportDetail::Changes } else { ReportDetail::Figures };
        let result = rewrite::rewrite(text, optimiser, rewrite::RewriteSettings { is_chosen, detail, threads });
        result.map(Self).map_err(|error| match error {
            rewrite::RewriteError::Text(error) => Error::Text(TextError::new(error, path, text)),
            rewrite::RewriteError::UnknownProcessor(error) => Error::UnknownTarget(TextError::new(error, path, text)),
            rewrite::RewriteError::Threads(_) => Error::Unsupported(error.to_string()),
        })
    }

    /// The processor that the file is for.
    pub fn processor(&self) -> Processor {
        Processor(self.0.processor)
    }

    /// The report as one page of HTML that needs no network, under the file's name and with these notes.
    #[cfg(feature = "cli")]
    pub fn to_html(&self, name: &str, notes: Vec<String>) -> String {
        self.0.html(name, notes)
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
