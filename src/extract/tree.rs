//! The classic e-graph cost, which pays for a value as often as it is read.

use super::order::Shape;
use super::settle::least_first;
use super::{Cover, CoverGraph, Extractor, Goal};

#[derive(Debug, Clone, Copy)]
pub struct Tree;

impl Extractor for Tree {
    fn extract(&self, graph: &CoverGraph) -> Result<Cover, Goal> {
        let settled = least_first(graph, &Shape::of(graph), |_, candidate, values| {
            // Tree costs can double at each level, so they are floats. Positive floats are ordered as their bits are.
            let reads: f64 = candidate.reads().iter().map(|&read| f64::from_bits(values[read as usize])).sum();
            Some((f64::from(candidate.cost) + reads).to_bits())
        });
        Cover::of(graph, &settled.choices)
    }
}
