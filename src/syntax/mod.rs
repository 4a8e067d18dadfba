//! What every text format shares: positions, diagnostics and s-expression trees.

mod diagnostic;
mod escape;
mod tree;

pub use diagnostic::{Diagnostic, Position, Span};
pub use escape::{escape, quoted, unescape};
pub use tree::{Form, Forms, Tree, next_token};
