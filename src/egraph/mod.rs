//! The e-graph: egg's, with our analyses, and a matcher that tries all patterns of an operator at once.

mod cut;
mod graph;
mod journal;
mod known;
mod trie;
mod view;

pub use cut::{Cut, INPUTS, Truth};
pub use graph::{Graph, Lowering, Value};
pub use journal::{Entry, Event, Journal, Site};
pub use known::Known;
pub use trie::{Bindings, Trie};
pub use view::View;
