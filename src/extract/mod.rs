//! Chooses the cheapest cover of an AND/OR graph. Nothing here knows about GCN.

mod cover;
mod exact;
mod greedy;
mod improve;
mod order;
mod search;
mod settle;
mod shallow;
mod tree;

pub use cover::{Candidate, Cover, CoverGraph, Goal, MAX_READS};
pub use exact::Exact;
pub use greedy::Greedy;
pub use shallow::Shallow;
pub use tree::Tree;

pub trait Extractor {
    /// A cover of the graph, or a root that cannot be met.
    fn extract(&self, graph: &CoverGraph) -> Result<Cover, Goal>;
}
