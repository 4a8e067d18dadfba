//! The library's public face. It wraps the stages, so that they are free to change.

mod builder;
mod dag;
mod error;
mod extractor;
mod optimiser;
mod rewritten;

pub use builder::{DagBuilder, Value};
pub use dag::Dag;
pub use error::{Error, TextError};
pub use extractor::Extractor;
pub use optimiser::{Optimised, Optimiser, OptimiserBuilder};
pub use rewritten::Rewritten;
