//! A caller's own extractor.

use crate::extract::{self, Cover, CoverGraph, Goal};

/// Chooses among the instructions that selection found. `examples/extractor.rs` has one.
///
/// The choice cannot make the code wrong. Where the input's own code is cheaper, that is returned instead.
pub trait Extractor: Send + Sync {
    /// For each goal, the number of one of its [`CoverGraph::options`].
    ///
    /// The roots, and whatever a chosen candidate reads, each need a choice, with no cycle among them.
    fn choose(&self, graph: &CoverGraph) -> Vec<Option<u32>>;
}

pub(super) struct Checked<E>(pub E);

impl<E: Extractor> extract::Extractor for Checked<E> {
    fn extract(&self, graph: &CoverGraph) -> Result<Cover, Goal> {
        Cover::checked(graph, &self.0.choose(graph))
    }
}
