//! `keep-lanes`: where a word is joined from halves, bytes or nibbles that are computed alike, computes it whole.
//!
//! Vectors are scalarised as they are read, and source code often takes words apart itself. This goes the other way,
//! from each join back to the words that the lanes came from. Extraction chooses between the two forms.

mod conditions;
mod convert;
mod gather;
mod lane;
mod operations;
mod swar;
mod tables;

use gather::Each;
pub(super) use gather::Gatherer;
use lane::Lane;

use super::Skeleton;
use crate::egraph::{Value, View};
use crate::ir::bits::mask;
use crate::ir::{Domain, Id, Op};
use crate::saturate::Rewriter;
use crate::target::Features;

pub(super) fn keep_lanes(rewriter: &mut Rewriter, skeleton: &Skeleton) {
    let view = rewriter.view;
    let mut gatherer = Gatherer::new(rewriter.graph, view, skeleton);
    let mut found = Vec::new();
    // By class: whether it is only a part of a larger join.
    let mut is_part = vec![false; view.id_limit()];
    for &class in skeleton.order.iter().rev() {
        let (node, is_inner) = (skeleton.node(class), is_part[usize::from(class)]);
        let joins = is_join(view, skeleton, class);
        if joins || (is_inner && matches!(node.op, Op::And | Op::Shl | Op::ZExt | Op::Trunc)) {
            node.operands().iter().for_each(|&part| is_part[usize::from(part)] = skeleton.is_private(part));
        }
        if joins && !is_inner {
            found.extend(whole_word(&mut gatherer, class).map(|value| (class, value)));
        }
    }
    found.into_iter().for_each(|(class, value)| rewriter.merge(class, value));
}

/// Whether the class puts two variable parts side by side, in a word or half of one.
fn is_join(view: &View, skeleton: &Skeleton, class: Id) -> bool {
    let node = skeleton.node(class);
    let is_apart = || view.facts(node[0]).max() & view.facts(node[1]).max() == 0;
    match (node.op, node.width) {
        (Op::Pair, 32) => true,
        (Op::Or | Op::Xor | Op::Add, 16 | 32) => is_apart() && view.with_constant(node).is_none(),
        _ => false,
    }
}

/// The class from the widest lanes that are not themselves joined from narrower ones. A lane may also be a join of two
/// fields, so where bytes are joins, both they and the nibbles are tried.
fn whole_word(gatherer: &mut Gatherer, class: Id) -> Option<Value> {
    let (view, skeleton, width) = (gatherer.view, gatherer.skeleton, gatherer.view.width(class));
    let mut found = None;
    for size in [16, 8, 4] {
        let lane = |at: u8| Lane::field(class, at.into(), if at < width { size } else { 0 }).followed(view, skeleton);
        let lanes: Each<Lane> = (0..32).step_by(size.into()).map(lane).collect();
        let sources = || lanes.iter().filter(|lane| lane.reads());
        let has_joins = sources().any(|lane| is_join(view, skeleton, lane.class));
        let is_suited = size < 16 || (!has_joins && gatherer.has(Features::GFX9));
        if is_suited && sources().all(|lane| lane.class != class) && sources().count() > 1 {
            // Whole bytes that only move are left to `trace-bytes`.
            let only_bytes = size > 4 && sources().all(|lane| lane.offset % 8 == 0 && lane.keep == mask(size));
            let word = if only_bytes { gatherer.worked_out(&lanes) } else { gatherer.gather(&lanes) };
            let value = word.map(|word| gatherer.graph.resize(word, width));
            found = match (found, value) {
                (Some(first), Some(second)) => Some(swar::either(gatherer.graph, first, second)),
                (first, second) => first.or(second),
            };
        }
        if !has_joins {
            break;
        }
    }
    found
}
