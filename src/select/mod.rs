//! From the saturated e-graph and the instruction table to a cover graph.
//!
//! A goal is a class in a register bank, and a candidate is one legal instruction with the goals that it reads.
//! Banks, modifiers and encodings live here, and never in the e-graph.
//!
//! Each file uses only those before it: `selector`, `goals`, `forms`, `cuts`, `record`, `selection`, `builder`,
//! `constants`, `reads`, `instantiate`, the files for each kind of candidate, and `build`.

mod build;
mod builder;
mod constants;
mod cuts;
mod forms;
mod goals;
mod instantiate;
mod memory;
mod packed;
mod reads;
mod record;
mod selection;
mod selector;
mod truth;
mod unflushed;
mod writes;

pub use build::select;
pub use goals::Key;
pub use record::{PatternMatch, Record};
pub use selection::{Action, Selection};
pub use selector::Selector;
