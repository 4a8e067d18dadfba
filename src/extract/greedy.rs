//! The default extractor: a first cover from estimates that share each goal's cost among its readers, then local search.

use super::cover::NONE;
use super::order::Shape;
use super::search::Search;
use super::{Cover, CoverGraph, Extractor, Goal};

#[derive(Debug, Clone, Copy)]
pub struct Greedy {
    /// Whether to try chains of moves, which take as long as all the rest.
    chains: bool,
}

impl Greedy {
    pub const QUICK: Self = Self { chains: false };
    pub const THOROUGH: Self = Self { chains: true };
}

impl Extractor for Greedy {
    fn extract(&self, graph: &CoverGraph) -> Result<Cover, Goal> {
        let shape = Shape::of(graph);
        let shares: Vec<f32> =
            (0..graph.goals.len() as Goal).map(|goal| (shape.readers(goal).len() as f32).max(1.0)).collect();
        let choices = settle(graph, &shape, &shares);
        graph.check_roots(&choices)?;
        let (mut search, mut estimates) = (Search::new(graph, &shape, choices), Vec::new());
        search.prepare_unneeded(&mut estimates);
        search.switch_each();
        search.switch_readers();
        if self.chains {
            let before = search.cost;
            search.prepare_unneeded(&mut estimates);
            search.switch_in_chains();
            // A chain follows up only nearby, and may leave a value made twice, or a constant that no reader needs.
            if search.cost < before {
                search.switch_each();
                search.switch_readers();
            }
        }
        Ok(search.into_cover())
    }
}

/// Gives each goal its cheapest candidate among those whose reads are settled already, so no cycle can form.
fn settle(graph: &CoverGraph, shape: &Shape, shares: &[f32]) -> Vec<u32> {
    let count = graph.goals.len();
    let (mut choices, mut estimates, mut waiting) = (vec![NONE; count], vec![f32::INFINITY; count], vec![false; count]);
    let (mut retry, mut any_waiting) = (Vec::new(), 0usize);
    for &next in &shape.order {
        retry.push(next);
        while let Some(goal) = retry.pop() {
            let mut best = (f32::INFINITY, NONE);
            for (number, candidate) in graph.options(goal) {
                let estimate =
                    candidate.reads().iter().fold(candidate.cost as f32, |sum, &read| sum + estimates[read as usize]);
                if estimate < best.0 {
                    best = (estimate, number);
                }
            }
            if best.1 == NONE {
                waiting[goal as usize] = true;
                any_waiting += 1;
                continue;
            }
            // The cap keeps sums over deep, much-shared graphs finite.
            (estimates[goal as usize], choices[goal as usize]) = ((best.0 / shares[goal as usize]).min(1e30), best.1);
            if any_waiting > 0 {
                for &reader in shape.readers(goal) {
                    if std::mem::take(&mut waiting[reader as usize]) {
                        any_waiting -= 1;
                        retry.push(reader);
                    }
                }
            }
        }
    }
    choices
}
