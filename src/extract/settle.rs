//! Knuth's extension of Dijkstra's algorithm to AND/OR graphs: the best choices under a measure that ignores sharing.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use super::cover::NONE;
use super::order::Shape;
use super::{Candidate, CoverGraph, Goal};

pub(super) struct Settled {
    /// They form no cycle.
    pub choices: Vec<u32>,
    /// Meaningful where there is a choice.
    pub values: Vec<u64>,
    /// The goals with a choice, each after those that it reads.
    pub order: Vec<Goal>,
}

impl CoverGraph {
    /// For each goal, whether some choices meet it without a cycle.
    pub fn can_be_met(&self) -> Vec<bool> {
        least_first(self, &Shape::of(self), |_, _, _| Some(0)).choices.iter().map(|&choice| choice != NONE).collect()
    }
}

/// Gives each goal the candidate of least value. `value` sees a candidate's number and the values of all goals, and
/// gives at least that of each read, or `None` to rule the candidate out.
pub(super) fn least_first(
    graph: &CoverGraph,
    shape: &Shape,
    value: impl Fn(u32, &Candidate, &[u64]) -> Option<u64>,
) -> Settled {
    let count = graph.goals.len();
    let mut settled = Settled { choices: vec![NONE; count], values: vec![0; count], order: Vec::new() };
    let mut queue = BinaryHeap::new();
    let offer = |goal: Goal, settled: &Settled| {
        let is_ready =
            |candidate: &Candidate| candidate.reads().iter().all(|&read| settled.choices[read as usize] != NONE);
        let ready = graph.options(goal).filter(|(_, candidate)| is_ready(candidate));
        let valued = ready.filter_map(|(number, candidate)| Some((value(number, candidate, &settled.values)?, number)));
        valued.min().map(|(value, number)| Reverse((value, goal, number)))
    };
    queue.extend(shape.order.iter().filter_map(|&goal| offer(goal, &settled)));
    while let Some(Reverse((value, goal, number))) = queue.pop() {
        if settled.choices[goal as usize] == NONE {
            (settled.choices[goal as usize], settled.values[goal as usize]) = (number, value);
            settled.order.push(goal);
            let open = shape.readers(goal).iter().filter(|&&reader| settled.choices[reader as usize] == NONE);
            queue.extend(open.filter_map(|&reader| offer(reader, &settled)));
        }
    }
    settled
}
