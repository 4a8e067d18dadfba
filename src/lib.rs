//! An equality-saturation optimiser and instruction selector for AMD GCN.
//!
#![doc = include_str!("../docs/library.md")]
// Whatever a caller can reach must have a name and a description.
#![warn(missing_docs, unnameable_types)]
// Parts of the stages serve only the modules of the `cli` feature.
#![cfg_attr(not(feature = "cli"), allow(dead_code, unused_imports))]

// The tests and the benchmark of the stages compile this file as a module, and so need `pub(crate)`.
pub(crate) mod analysis;
pub(crate) mod api;
pub(crate) mod asm;
#[cfg(feature = "cli")]
pub(crate) mod check;
#[cfg(feature = "cli")]
pub(crate) mod compare;
pub(crate) mod cost;
#[cfg(feature = "cli")]
pub(crate) mod discover;
pub(crate) mod egraph;
pub(crate) mod emit;
pub(crate) mod explain;
pub(crate) mod extract;
pub(crate) mod hazard;
pub(crate) mod inline_asm;
pub(crate) mod ir;
pub(crate) mod lower;
pub(crate) mod machine;
#[cfg(feature = "cli")]
pub mod missed;
pub(crate) mod optimise;
#[cfg(feature = "cli")]
pub(crate) mod page;
#[cfg(feature = "cli")]
pub mod panics;
pub(crate) mod pattern;
pub(crate) mod read;
pub(crate) mod report;
pub(crate) mod rewrite;
pub(crate) mod rules;
pub(crate) mod saturate;
pub(crate) mod select;
pub(crate) mod syntax;
pub(crate) mod target;
pub(crate) mod threads;
pub(crate) mod verify;
pub(crate) mod write;

pub use api::*;
/// The version of egg that [`Node`] and [`language`] are for.
pub use egg;
