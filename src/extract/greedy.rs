//! The default extractor: a first cover from estimates that share each goal's cost among its readers, then local search.
//! A second cover, from estimates that share nothing, is searched too if it is much unlike the first.

use super::cover::NONE;
use super::order::Shape;
use super::search::Search;
use super::{Cover, CoverGraph, Extractor, Goal};

/// A second start is searched from if its own goals cost more than this part of the first result. With fewer, the
/// search would end about where the first did.
const LEAST_NOVELTY: f64 = 0.1;

/// The second result must save this part of the first. Less only breaks ties, which dual issue may well undo.
const LEAST_GAIN: f64 = 0.0005;

#[derive(Debug, Clone, Copy)]
pub struct Greedy {
    /// Whether to try chains of moves and a second start, which take longer than all the rest.
    is_thorough: bool,
}

impl Greedy {
    pub const QUICK: Self = Self { is_thorough: false };
    pub const THOROUGH: Self = Self { is_thorough: true };

    fn improve(self, search: &mut Search) {
        let mut estimates = Vec::new();
        search.prepare_unneeded(&mut estimates);
        search.switch_each();
        search.switch_readers();
        if !self.is_thorough {
            return;
        }
        let before = search.cost;
        search.prepare_unneeded(&mut estimates);
        search.switch_in_chains();
        // A chain follows up only nearby, and may leave a value made twice, or a constant that no reader needs.
        if search.cost < before {
            search.switch_each();
            search.switch_readers();
        }
    }
}

impl Extractor for Greedy {
    fn extract(&self, graph: &CoverGraph) -> Result<Cover, Goal> {
        let shape = Shape::of(graph);
        let choices = settle(graph, &shape, |goal| shape.readers(goal).len().max(1));
        graph.check_roots(&choices)?;
        let mut first = Search::new(graph, &shape, choices);
        self.improve(&mut first);
        if !self.is_thorough {
            return Ok(first.into_cover());
        }

        // Goals with many possible readers look cheap, and local search cannot get from shared powers to Horner's rule.
        // So the second start counts on no sharing.
        let mut second = Search::new(graph, &shape, settle(graph, &shape, |_| 1));
        if second.cost_beyond(&first) as f64 > first.cost as f64 * LEAST_NOVELTY || second.cost < first.cost {
            self.improve(&mut second);
        }
        let gain = first.cost.saturating_sub(second.cost);
        let best = if gain as f64 > first.cost as f64 * LEAST_GAIN { second } else { first };
        Ok(best.into_cover())
    }
}

/// Gives each goal its cheapest candidate among those whose reads are settled already, so no cycle can form.
/// A reader is charged one of a goal's `shares`.
fn settle(graph: &CoverGraph, shape: &Shape, shares: impl Fn(Goal) -> usize) -> Vec<u32> {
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
            (estimates[goal as usize], choices[goal as usize]) = ((best.0 / shares(goal) as f32).min(1e30), best.1);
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
