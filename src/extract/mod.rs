//! Chooses the cheapest cover of an AND/OR graph. Nothing here knows about GCN.

mod cover;
mod greedy;
mod improve;
mod order;

pub use cover::{Candidate, Cover, CoverGraph, Goal, MAX_READS};
pub use greedy::greedy;
