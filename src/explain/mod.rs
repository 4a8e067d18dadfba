//! Which rewrites gave the code, why others did not, and how rules work together.
//!
//! `trace` turns the journal of one run into a proof. `story` tells it, `survey` adds up many runs, and `page` draws one.

#[cfg(feature = "cli")]
pub mod page;
pub mod story;
pub mod survey;
pub mod trace;
