//! Covers with the shortest critical path that the graph allows.
//!
//! Each goal gets a deadline, and only the candidates that keep it are left to another extractor. The path is then
//! the shortest, but other deadlines might allow a cheaper cover.

use super::cover::NONE;
use super::order::Shape;
use super::settle::{Settled, least_first};
use super::{Candidate, Cover, CoverGraph, Extractor, Goal};

pub struct Shallow<'s> {
    /// The time that each candidate takes.
    pub delays: &'s [u32],
    /// Chooses among the candidates that are quick enough.
    pub inner: &'s dyn Extractor,
}

impl Extractor for Shallow<'_> {
    fn extract(&self, graph: &CoverGraph) -> Result<Cover, Goal> {
        let shape = Shape::of(graph);
        let cheap = self.inner.extract(graph)?;
        let (earliest, unhurried) = (self.arrivals(graph, &shape, None), self.arrivals(graph, &shape, Some(&cheap)));
        let depth = |times: &Settled| graph.roots.iter().map(|&root| times.values[root as usize]).max().unwrap_or(0);
        if depth(&unhurried) == depth(&earliest) {
            return Ok(cheap);
        }

        // A goal may take as long as it does in the cheap cover, unless the quick cover needs it sooner.
        // So every goal of either cover can keep its deadline.
        let quick = self.inner.extract(&self.within(graph, &earliest.values))?;
        let mut deadlines = self.latest(graph, &self.arrivals(graph, &shape, Some(&quick)), depth(&earliest));
        for (goal, deadline) in deadlines.iter_mut().enumerate() {
            if unhurried.choices[goal] != NONE {
                *deadline = unhurried.values[goal].min(*deadline);
            } else if *deadline == u64::MAX {
                *deadline = earliest.values[goal];
            }
        }
        let relaxed = self.inner.extract(&self.within(graph, &deadlines))?;
        Ok(Cover { lower_bound: cheap.lower_bound, ..if relaxed.cost <= quick.cost { relaxed } else { quick } })
    }
}

impl Shallow<'_> {
    fn finish(&self, number: u32, candidate: &Candidate, times: &[u64]) -> u64 {
        let start = candidate.reads().iter().map(|&read| times[read as usize]).max().unwrap_or(0);
        start + u64::from(self.delays[number as usize])
    }

    /// When each goal is ready in the cover, or without one, at the earliest.
    fn arrivals(&self, graph: &CoverGraph, shape: &Shape, cover: Option<&Cover>) -> Settled {
        let mut is_allowed = vec![cover.is_none(); graph.candidates.len()];
        cover.iter().flat_map(|cover| cover.choices.iter().flatten()).for_each(|&number| {
            is_allowed[number as usize] = true;
        });
        least_first(graph, shape, |number, candidate, times| {
            is_allowed[number as usize].then(|| self.finish(number, candidate, times))
        })
    }

    /// The latest that each goal of a cover can be ready, if the roots are to be ready by `depth`.
    fn latest(&self, graph: &CoverGraph, cover: &Settled, depth: u64) -> Vec<u64> {
        let mut latest = vec![u64::MAX; graph.goals.len()];
        graph.roots.iter().for_each(|&root| latest[root as usize] = depth);
        for &goal in cover.order.iter().rev() {
            let number = cover.choices[goal as usize] as usize;
            let start = latest[goal as usize] - u64::from(self.delays[number]);
            for &read in graph.candidates[number].reads() {
                latest[read as usize] = latest[read as usize].min(start);
            }
        }
        latest
    }

    /// The graph with the same numbering, in which a candidate that may be late reads its own goal and so is useless.
    fn within(&self, graph: &CoverGraph, deadlines: &[u64]) -> CoverGraph {
        let mut limited = graph.clone();
        for goal in 0..graph.goals.len() as Goal {
            for (number, candidate) in graph.options(goal) {
                if self.finish(number, candidate, deadlines) > deadlines[goal as usize] {
                    limited.candidates[number as usize] = Candidate::new(candidate.cost, [goal]);
                }
            }
        }
        limited
    }
}
