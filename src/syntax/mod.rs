//! What every text format shares: positions, diagnostics and s-expression trees.

mod diagnostic;
mod tree;

pub use diagnostic::{Diagnostic, Span};
pub use tree::{Form, Forms, Tree};
