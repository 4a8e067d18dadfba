//! From the saturated e-graph and the instruction table to a cover graph.
//!
//! A goal is a class in a register bank, and a candidate is one legal instruction with the goals that it reads.
//! Banks, modifiers and encodings live here, and never in the e-graph.

mod build;
mod constants;
mod goals;
mod memory;
mod packed;
mod reads;
mod record;
mod selector;
mod truth;
mod unflushed;
mod writes;

pub use build::{Action, Selection, select};
pub use goals::Key;
pub use record::{PatternMatch, Record};
pub use selector::Selector;
