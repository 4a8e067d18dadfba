//! What extraction needs to know of a cover graph's shape: an order, its cycles, and who reads whom.

use super::{CoverGraph, Goal};

pub(super) struct Shape {
    /// The goals that the roots reach. Outside cycles, each comes after those it may read.
    pub order: Vec<Goal>,
    /// Goals with the same number lie on a cycle together.
    pub component: Vec<u32>,
    reader_starts: Vec<u32>,
    readers: Vec<Goal>,
}

const UNSEEN: u32 = u32::MAX;

impl Shape {
    pub fn of(graph: &CoverGraph) -> Self {
        let count = graph.goals.len();
        // The distinct goals that each goal may read.
        let (mut starts, mut edges) = (Vec::with_capacity(count + 1), Vec::with_capacity(graph.candidates.len() * 2));
        let (mut last_reader, mut reader_starts) = (vec![UNSEEN; count], vec![0u32; count + 1]);
        for goal in 0..count as Goal {
            starts.push(edges.len() as u32);
            for (_, candidate) in graph.options(goal) {
                for &read in candidate.reads() {
                    if std::mem::replace(&mut last_reader[read as usize], goal) != goal {
                        edges.push(read);
                        reader_starts[read as usize] += 1;
                    }
                }
            }
        }
        starts.push(edges.len() as u32);

        (1..=count).for_each(|goal| reader_starts[goal] += reader_starts[goal - 1]);
        let mut readers = vec![0; edges.len()];
        for goal in 0..count {
            for &read in &edges[starts[goal] as usize..starts[goal + 1] as usize] {
                reader_starts[read as usize] -= 1;
                readers[reader_starts[read as usize] as usize] = goal as Goal;
            }
        }
        let (order, component) = components(&graph.roots, &starts, &edges);
        Self { order, component, reader_starts, readers }
    }

    /// The goals that have a candidate which reads this one.
    #[inline]
    pub fn readers(&self, goal: Goal) -> &[Goal] {
        &self.readers[self.reader_starts[goal as usize] as usize..self.reader_starts[goal as usize + 1] as usize]
    }
}

/// Tarjan's algorithm, with a stack of its own. Returns the goals in post-order, and their components.
fn components(roots: &[Goal], starts: &[u32], edges: &[Goal]) -> (Vec<Goal>, Vec<u32>) {
    let count = starts.len() - 1;
    let (mut low, mut component) = (vec![UNSEEN; count], vec![UNSEEN; count]);
    let (mut order, mut open) = (Vec::with_capacity(count), Vec::with_capacity(64));
    // A goal, its number in the search, and its next edge.
    let mut path: Vec<(Goal, u32, u32)> = Vec::with_capacity(64);
    let mut seen = 0;
    for &root in roots {
        let mut entering = Some(root).filter(|&root| low[root as usize] == UNSEEN);
        loop {
            if let Some(goal) = entering.take() {
                low[goal as usize] = seen;
                path.push((goal, seen, starts[goal as usize]));
                open.push(goal);
                seen += 1;
            }
            let Some(&mut (goal, number, ref mut next)) = path.last_mut() else { break };
            if *next < starts[goal as usize + 1] {
                let read = edges[*next as usize];
                if low[read as usize] == UNSEEN {
                    entering = Some(read);
                    continue;
                }
                *next += 1;
                if component[read as usize] == UNSEEN {
                    low[goal as usize] = low[goal as usize].min(low[read as usize]);
                }
                continue;
            }
            path.pop();
            order.push(goal);
            while low[goal as usize] == number && component[goal as usize] == UNSEEN {
                let Some(member) = open.pop() else { break };
                component[member as usize] = number;
            }
        }
    }
    (order, component)
}
