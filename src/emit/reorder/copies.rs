//! Holds back each step that would take over a register until the old value there has been read.

use std::cmp::Reverse;
use std::collections::{BTreeSet, BinaryHeap};

use smallvec::SmallVec;

use super::graph::Graph;
use crate::emit::Program;
use crate::target::Processor;

/// Waiting for more readers than this would hold too much back, and take quadratic time.
const MAX_READERS: usize = 64;

/// `None` if nothing moves.
pub fn avoid_copies(program: &Program, processor: &'static Processor) -> Option<Program> {
    let graph = Graph::new(program, processor);
    let count = graph.nodes.len();
    let (mut must, mut should) = (Constraints::new(count), Constraints::new(count));
    for (number, node) in graph.nodes.iter().enumerate() {
        node.after.iter().for_each(|&(earlier, _)| must.add(earlier, number));
        let readers = node.overwrites.iter().map(|&unit| &graph.readers[unit as usize]);
        for &reader in readers.filter(|readers| readers.len() <= MAX_READERS).flatten() {
            should.add(reader, number);
        }
    }

    let (mut ready, mut held) = (BinaryHeap::new(), BTreeSet::new());
    let mut arrivals: Vec<usize> = (0..count).filter(|&number| must.left[number] == 0).collect();
    let mut order = Vec::with_capacity(count);
    loop {
        for number in arrivals.drain(..) {
            if should.left[number] == 0 {
                ready.push(Reverse(number));
            } else {
                held.insert(number);
            }
        }
        // When all that are left wait for each other, the first of them gets its copy.
        let Some(next) = ready.pop().map(|Reverse(number)| number).or_else(|| held.pop_first()) else { break };
        order.push(next);
        should.release(next, |number| arrivals.extend(held.take(&number)));
        must.release(next, |number| arrivals.push(number));
    }
    graph.in_order(&order)
}

/// Which nodes wait for which.
struct Constraints {
    followers: Vec<SmallVec<[usize; 2]>>,
    /// For each node, how many it still waits for.
    left: Vec<u32>,
}

impl Constraints {
    fn new(count: usize) -> Self {
        Self { followers: vec![SmallVec::new(); count], left: vec![0; count] }
    }

    fn add(&mut self, first: usize, then: usize) {
        if first != then {
            self.followers[first].push(then);
            self.left[then] += 1;
        }
    }

    /// Calls `freed` for each node that waited only for this one.
    fn release(&mut self, done: usize, mut freed: impl FnMut(usize)) {
        for &follower in &self.followers[done] {
            self.left[follower] -= 1;
            if self.left[follower] == 0 {
                freed(follower);
            }
        }
    }
}
