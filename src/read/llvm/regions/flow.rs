//! The control flow of a function, and where lanes that have parted meet again.

use std::collections::BTreeMap;

use rustc_hash::{FxHashMap, FxHashSet};

use super::kind::IrStatementKind;
use super::outline::Outline;

/// Following every branch can take time in proportion to the square of this.
const MAX_BLOCKS: usize = 10_000;

const UNREACHED: usize = usize::MAX;

/// From one block to another.
pub type Edge = (usize, usize);

pub struct ControlFlow {
    successors: Vec<Vec<usize>>,
    /// Each block's place in reverse postorder, in which only the edges that repeat a loop lead backwards.
    ranks: Vec<usize>,
    /// The blocks of each loop, by its header.
    pub loops: FxHashMap<usize, FxHashSet<usize>>,
}

/// What comes of lanes taking different edges.
#[derive(Default)]
pub struct Parting {
    /// The blocks that they can reach by different ways.
    pub joins: Vec<usize>,
    /// The headers of the loops that some may leave while others go round again.
    pub loops: Vec<usize>,
}

impl ControlFlow {
    /// `None` if a loop has two entries, a block has no label to find it by, or there are too many.
    pub fn of(outline: &Outline) -> Option<Self> {
        let count = outline.blocks.len();
        if !(1..=MAX_BLOCKS).contains(&count)
            || outline.labels.values().filter(|&&block| block > 0).count() != count - 1
        {
            return None;
        }
        let mut successors = vec![Vec::new(); count];
        for (index, statement) in
            outline.statements.iter().enumerate().filter(|(_, it)| it.kind == IrStatementKind::Branch)
        {
            let targets = outline.mentions(index).iter().filter_map(|name| outline.labels.get(name));
            successors[statement.block].extend(targets);
        }
        let mut flow = Self { ranks: ranks(&successors), successors, loops: FxHashMap::default() };
        let edges: Vec<Edge> = (0..count).flat_map(|block| flow.edges_from(block)).collect();
        let mut predecessors = vec![Vec::new(); count];
        edges.iter().for_each(|&(from, to)| predecessors[to].push(from));
        for (latch, header) in edges.into_iter().filter(|&(from, to)| flow.ranks[to] <= flow.ranks[from]) {
            let members = flow.loops.entry(header).or_insert_with(|| FxHashSet::from_iter([header]));
            let mut pending = vec![latch];
            while let Some(block) = pending.pop() {
                if flow.ranks[block] < flow.ranks[header] {
                    return None;
                }
                if members.insert(block) {
                    pending.extend(&predecessors[block]);
                }
            }
        }
        Some(flow)
    }

    /// None leave a block that is never reached.
    pub fn edges_from(&self, block: usize) -> impl Iterator<Item = Edge> {
        self.successors[block].iter().filter(move |_| self.ranks[block] != UNREACHED).map(move |&to| (block, to))
    }

    pub fn exits(&self, header: usize) -> impl Iterator<Item = Edge> {
        let members = &self.loops[&header];
        members.iter().flat_map(|&block| self.edges_from(block)).filter(|(_, to)| !members.contains(to))
    }

    /// Follows lanes that leave `origin`, or the loop that it heads, by these edges, until all are together again.
    ///
    /// Each edge starts a group of lanes. A block that two groups reach is a join, and starts a new one.
    pub fn part(&self, origin: usize, edges: impl Iterator<Item = Edge>) -> Parting {
        let mut arrivals: Vec<(Edge, usize)> = edges.zip(0..).collect();
        let (mut parting, mut groups) = (Parting::default(), arrivals.len());
        // The group at each block that is still to be left, by rank, and at each header of a loop around the origin.
        let (mut ahead, mut repeating) = (BTreeMap::new(), BTreeMap::new());
        loop {
            for ((from, to), group) in arrivals.drain(..) {
                let waiting = if self.ranks[to] > self.ranks[from] {
                    ahead.entry((self.ranks[to], to)).or_insert(group)
                } else if self.loops[&to].contains(&origin) {
                    repeating.entry(to).or_insert(group)
                } else {
                    continue;
                };
                if *waiting != group {
                    parting.joins.push(to);
                    *waiting = groups;
                    groups += 1;
                }
            }
            let Some(((_, block), group)) = ahead.pop_first() else { break };
            if ahead.is_empty() && !repeating.keys().any(|header| self.loops[header].contains(&block)) {
                break;
            }
            arrivals.extend(self.edges_from(block).map(|edge| (edge, group)));
        }
        parting.loops.extend(repeating.keys());
        parting
    }
}

fn ranks(successors: &[Vec<usize>]) -> Vec<usize> {
    let (mut ranks, mut is_seen) = (vec![UNREACHED; successors.len()], vec![false; successors.len()]);
    let (mut path, mut unfinished) = (vec![(0, successors[0].iter())], successors.len());
    is_seen[0] = true;
    while let Some((block, rest)) = path.last_mut() {
        if let Some(&next) = rest.find(|&&next| !is_seen[next]) {
            is_seen[next] = true;
            path.push((next, successors[next].iter()));
        } else {
            unfinished -= 1;
            ranks[*block] = unfinished;
            path.pop();
        }
    }
    ranks
}
