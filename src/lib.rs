//! An equality-saturation optimiser and instruction selector for AMD GCN.
//!
#![doc = include_str!("../docs/library.md")]
// Parts of the stages serve only the command line.
#![cfg_attr(not(feature = "cli"), allow(dead_code, unused_imports))]

mod analysis;
mod api;
mod asm;
#[cfg(feature = "cli")]
mod check;
#[cfg(feature = "cli")]
mod compare;
mod cost;
#[cfg(feature = "cli")]
mod discover;
mod egraph;
mod emit;
mod explain;
mod extract;
mod hazard;
mod inline_asm;
mod ir;
mod lower;
mod machine;
#[cfg(feature = "cli")]
pub mod missed;
mod optimise;
#[cfg(feature = "cli")]
mod page;
mod pattern;
mod read;
mod report;
mod rewrite;
mod rules;
mod saturate;
mod select;
mod syntax;
mod target;
mod threads;
mod verify;
mod write;

pub use api::*;
/// The version of egg that [`Node`] and [`language`] are for.
pub use egg;

/// The stages, for this package's binary, tests and benchmarks. They are no part of the API.
#[cfg(feature = "cli")]
#[doc(hidden)]
pub mod internals {
    macro_rules! expose {
        ($($stage:ident)*) => { $(pub mod $stage { pub use crate::$stage::*; })* };
    }
    expose!(asm discover hazard check machine rewrite);
    expose!(analysis compare cost egraph emit explain extract inline_asm ir lower optimise pattern read report rules);
    expose!(saturate select syntax target verify write);
}
