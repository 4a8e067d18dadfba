//! The checks behind "never wrong": rules are tested and proved, and every output is run against its input.

pub mod output;
pub mod proof;
pub mod rule;
mod values;

pub use values::Values;
