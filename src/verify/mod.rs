//! The checks behind "never wrong": rules are tested and proved, and every output is run against its input.

pub mod batch;
pub mod block;
mod flags;
pub mod inputs;
pub mod interpret;
mod logic;
pub mod output;
pub mod proof;
pub mod refine;
pub mod rule;
mod sat;
mod values;

pub use flags::Semantics;
pub use logic::{Conjecture, Logic};
pub use values::Values;
