//! The loops that hold no other, where most of a kernel's time goes.

use rustc_hash::{FxHashMap, FxHashSet};

use super::Blocks;

/// The blocks of each such loop, its head first, in the order of the heads.
pub fn innermost_loops(blocks: &Blocks) -> Vec<Vec<usize>> {
    let latches = latches(blocks);
    let body = |head: usize| {
        let mut body = vec![head];
        let mut seen = FxHashSet::from_iter([head]);
        let mut pending = latches[&head].clone();
        while let Some(block) = pending.pop() {
            if seen.insert(block) {
                if latches.contains_key(&block) {
                    return None;
                }
                body.push(block);
                pending.extend(&blocks.blocks[block].predecessors);
            }
        }
        Some(body)
    };
    (0..blocks.blocks.len()).filter(|block| latches.contains_key(block)).filter_map(body).collect()
}

/// By the head of a loop, the blocks that go back to it.
fn latches(blocks: &Blocks) -> FxHashMap<usize, Vec<usize>> {
    let mut latches = FxHashMap::<usize, Vec<usize>>::default();
    let mut is_seen = vec![false; blocks.blocks.len()];
    let mut is_on_path = is_seen.clone();
    // Each block on the path from the entry, and how many of its successors have been taken.
    let mut path: Vec<(usize, usize)> = blocks.blocks.first().map(|_| (0, 0)).into_iter().collect();
    while let Some((block, taken)) = path.pop() {
        let next = blocks.blocks[block].successors.get(taken);
        is_seen[block] = true;
        is_on_path[block] = next.is_some();
        let Some(&next) = next else { continue };
        path.push((block, taken + 1));
        if is_on_path[next] {
            latches.entry(next).or_default().push(block);
        } else if !is_seen[next] {
            path.push((next, 0));
        }
    }
    latches
}
