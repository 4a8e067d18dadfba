//! `gather-distances`. `v_sad_u8` adds up the distances between two words' bytes, and so against zero the bytes of one
//! word. Those may lie anywhere in a sum.

use indexmap::IndexMap;
use rustc_hash::FxBuildHasher;

use super::Skeleton;
use super::dots::{Field, field_of};
use crate::egraph::View;
use crate::ir::bits::mask;
use crate::ir::{Domain, Id, Op, term};
use crate::saturate::Rewriter;

/// Terms that come from the same lanes of one word, or of two.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
struct Kin {
    lane_size: u8,
    words: (Id, Option<Id>),
}

pub(super) fn gather_distances(rewriter: &mut Rewriter, skeleton: &Skeleton) {
    let view = rewriter.view;
    let may_be_lane = |term: Id| view.facts(term).sign_bits >= 15 || skeleton.node(term).op == Op::Sub;
    for (class, terms) in skeleton.sums(Op::Add.bit()) {
        if terms.iter().filter(|&&term| may_be_lane(term)).count() < 2 {
            continue;
        }
        let mut others = Vec::new();
        let mut groups = IndexMap::<Kin, (u64, Vec<Id>), FxBuildHasher>::default();
        for term in terms {
            match distance(view, skeleton, term).map(|(kin, bits)| (groups.entry(kin).or_default(), bits)) {
                Some(((taken, members), bits)) if *taken & bits == 0 => {
                    *taken |= bits;
                    members.push(term);
                }
                _ => others.push(term),
            }
        }
        groups.retain(|_, (_, members)| {
            others.extend(members.first().filter(|_| members.len() == 1));
            members.len() > 1
        });
        if groups.is_empty() {
            continue;
        }
        let graph = &mut *rewriter.graph;
        let mut sum =
            others.iter().fold(graph.constant(32, 0), |sum, &other| term!(graph, (Add sum {view.value(other)})));
        for (Kin { lane_size, words }, (taken, _)) in groups {
            let words = [view.value(words.0), words.1.map_or(graph.constant(32, 0), |word| view.value(word))];
            let words = words.map(|word| term!(graph, [And word taken]));
            let distances = graph.op(if lane_size == 8 { Op::Sad8 } else { Op::Sad16 }, words);
            sum = graph.op(Op::Add, [sum, distances]);
        }
        rewriter.merge(class, sum);
    }
}

/// The kin of a term that is a lane or the distance between two, and the bits of that lane.
fn distance(view: &View, skeleton: &Skeleton, term: Id) -> Option<(Kin, u64)> {
    let lane = |class: Id| {
        let field @ Field { whole, offset, size, signed } = field_of(view, skeleton, class);
        (matches!(size, 8 | 16) && offset % size == 0 && !signed && view.width(whole) == 32).then_some(field)
    };
    let (first, second) = match ends(skeleton, term) {
        Some([a, b]) => (lane(a)?, Some(lane(b)?)),
        None => (lane(term)?, None),
    };
    let words = match second {
        Some(second) if (second.offset, second.size) != (first.offset, first.size) => return None,
        Some(second) => (first.whole.min(second.whole), Some(first.whole.max(second.whole))),
        None => (first.whole, None),
    };
    Some((Kin { lane_size: first.size, words }, mask(first.size) << first.offset))
}

/// The two values that a term is the distance between, if both are lanes.
fn ends(skeleton: &Skeleton, term: Id) -> Option<[Id; 2]> {
    let node = skeleton.node(term);
    let operand = |index: usize| skeleton.node(node[index]);
    match node.op {
        Op::ZExt if operand(0).op == Op::Sub => ends(skeleton, node[0]),
        // An absolute value, as it is lowered.
        Op::SMax => (0..2).find_map(|side| {
            let (difference, negation) = (operand(side), operand(1 - side));
            let is_negation = negation.op == Op::Sub
                && skeleton.node(negation[0]).as_constant() == Some(0)
                && negation[1] == node[side];
            (is_negation && difference.op == Op::Sub).then(|| [difference[0], difference[1]])
        }),
        Op::Sub => {
            let (greater, lesser) = (operand(0), operand(1));
            let is_spread = match (greater.op, lesser.op) {
                (Op::UMax, Op::UMin) => true,
                (Op::SMax, Op::SMin) => node.width == 32,
                _ => false,
            };
            (is_spread && greater.sorted().operands() == lesser.sorted().operands()).then(|| [greater[0], greater[1]])
        }
        _ => None,
    }
}
