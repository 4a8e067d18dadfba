//! Dependences that the hardware leaves to the compiler: one model that checks their waits, and inserts them.
//!
//! The facts are those of LLVM's `GCNHazardRecognizer`, as rows in `rules.rs`. An instruction is seen as an [`Event`],
//! and a function as [`Block`]s of them. Nothing is pending when a function starts.
//!
//! Nothing can be said of an instruction of [`Class::Unknown`](crate::asm::Class::Unknown). Waits for memory are not
//! modelled here.

mod delay;
mod event;
mod kinds;
mod model;
mod placement;
mod rule;
mod rules;
mod sgprs;
mod state;
mod straddle;
mod wait;

pub use delay::delay_hints;
pub use event::Event;
pub use kinds::Kinds;
pub use model::{Block, Hazard, Model, Position};
pub use wait::{Counters, Wait};
