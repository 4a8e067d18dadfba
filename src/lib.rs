//! An equality-saturation optimiser and instruction selector for AMD GCN.

pub mod ir;
pub mod syntax;
