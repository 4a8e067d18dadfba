//! Puts other work where `s_nop` would stand.
//!
//! This is a list scheduler that looks a short way ahead in the given order, so that few more values are live. Two
//! compares that it brings together get their own SGPRs from the allocator, since their masks are then live at once.

use std::cmp::Reverse;

use super::graph::Graph;
use crate::emit::Program;
use crate::target::Processor;

/// How far a node may move up.
const WINDOW: usize = 24;

/// What decides among nodes that can start at once.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Priority {
    /// The given order. This keeps the fewest values live.
    InOrder,
    /// The node with the most waits after it, so that the others are left to fill them.
    MostWaits,
}

/// `None` if nothing moves.
pub fn hide_waits(program: &Program, processor: &'static Processor, priority: Priority) -> Option<Program> {
    let mut graph = Graph::new(program, processor);
    keep_overwrites_late(&mut graph);
    let count = graph.nodes.len();
    let urgency = match priority {
        Priority::InOrder => vec![0; count],
        Priority::MostWaits => waits_ahead(&graph),
    };
    // For each node that has been issued, when the next could start.
    let mut ends: Vec<Option<u32>> = vec![None; count];
    let (mut now, mut oldest, mut order) = (0, 0, Vec::with_capacity(count));
    while oldest < count {
        let start = |number: usize| {
            let node = &graph.nodes[number];
            // What reads a load would have to wait for it.
            if ends[number].is_some() || (node.reads_a_load && number > oldest) {
                return None;
            }
            let mut limits = node.after.iter().map(|&(earlier, waits)| Some(ends[earlier]? + u32::from(waits)));
            limits.try_fold(now, |start, limit| Some(start.max(limit?)))
        };
        let window = oldest..count.min(oldest + WINDOW);
        let ready = window.filter_map(|number| Some((start(number)?, Reverse(urgency[number]), number)));
        let (start, _, number) = ready.min().expect("the oldest node is ready");
        now = start + u32::from(!graph.nodes[number].may_vanish);
        ends[number] = Some(now);
        order.push(number);
        oldest += ends[oldest..].iter().take_while(|end| end.is_some()).count();
    }
    graph.in_order(&order)
}

/// A node that takes over a register would cost a copy if it passed a reader of what is there.
fn keep_overwrites_late(graph: &mut Graph) {
    for (number, node) in graph.nodes.iter_mut().enumerate() {
        for &unit in &node.overwrites {
            let readers = &graph.readers[unit as usize];
            let earlier = &readers[..readers.partition_point(|&reader| reader < number)];
            node.after.extend(earlier.iter().rev().take(WINDOW).map(|&reader| (reader, 0)));
        }
    }
}

/// For each node, the most wait states that any chain from it needs.
fn waits_ahead(graph: &Graph) -> Vec<u32> {
    let mut ahead = vec![0; graph.nodes.len()];
    for (number, node) in graph.nodes.iter().enumerate().rev() {
        for &(earlier, waits) in &node.after {
            ahead[earlier] = ahead[earlier].max(ahead[number] + u32::from(waits));
        }
    }
    ahead
}
