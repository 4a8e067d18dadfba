//! Changes to a scheduled program's order that save copies and wait states. Twins stay side by side.

mod copies;
mod graph;
mod waits;

pub(super) use copies::avoid_copies;
pub(super) use waits::{Priority, hide_waits};
