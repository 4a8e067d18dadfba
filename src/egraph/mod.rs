//! The e-graph: egg's, with our analyses, and a matcher that tries all patterns of an operator at once.

mod graph;
mod trie;
mod view;

pub use graph::{Graph, Lowering, Value};
pub use trie::{Bindings, Trie};
pub use view::View;
