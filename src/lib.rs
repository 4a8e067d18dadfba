//! An equality-saturation optimiser and instruction selector for AMD GCN.

pub mod analysis;
pub mod ir;
pub mod pattern;
pub mod read;
pub mod rules;
pub mod syntax;
pub mod target;
pub mod write;
