//! An equality-saturation optimiser and instruction selector for AMD GCN.

pub mod analysis;
mod api;
pub mod compare;
pub mod cost;
pub mod egraph;
pub mod emit;
pub mod explain;
pub mod extract;
pub mod inline_asm;
pub mod ir;
pub mod lower;
pub mod optimise;
pub mod pattern;
pub mod read;
pub mod report;
pub mod rules;
pub mod saturate;
pub mod select;
pub mod syntax;
pub mod target;
pub mod verify;
pub mod write;

pub use api::{Dag, DagBuilder, Error, Extractor, Optimised, Optimiser, OptimiserBuilder, TextError, Value};
pub use cost::Objective;
pub use emit::Cost;
pub use extract::{Candidate, CoverGraph, Goal};
pub use optimise::{Effort, Method};
