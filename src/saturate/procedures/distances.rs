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
    let may_be_lane =
        |term: Id| view.facts(term).sign_bits >= view.width(term) / 2 - 1 || skeleton.node(term).op == Op::Sub;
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
        let (graph, width) = (&mut *rewriter.graph, view.width(class));
        let mut sum = graph.constant(32, 0);
        for other in others {
            sum = term!(graph, (Add sum {graph.resize(view.value(other), 32)}));
        }
        for (Kin { lane_size, words }, (taken, _)) in groups {
            let words = [view.value(words.0), words.1.map_or(graph.constant(32, 0), |word| view.value(word))];
            let words = words.map(|word| term!(graph, [And word taken]));
            let distances = graph.op(if lane_size == 8 { Op::Sad8 } else { Op::Sad16 }, words);
            sum = graph.op(Op::Add, [sum, distances]);
        }
        let sum = graph.resize(sum, width);
        rewriter.merge(class, sum);
    }
}

/// The kin of a term that is a lane or the distance between two, and the bits of that lane.
fn distance(view: &View, skeleton: &Skeleton, term: Id) -> Option<(Kin, u64)> {
    let is_lane = |field: &Field| {
        matches!(field.size, 8 | 16)
            && field.offset.is_multiple_of(field.size)
            && !field.signed
            && view.width(field.whole) == 32
    };
    let own = field_of(view, skeleton, term);
    let between = || {
        let (ends, room) = ends(skeleton, own.whole).filter(|_| own.offset == 0 && !own.signed)?;
        let [a, b] = ends.map(|end| field_of(view, skeleton, end));
        let are_alike = is_lane(&a) && is_lane(&b) && (a.offset, a.size) == (b.offset, b.size);
        (are_alike && a.size <= room.min(own.size)).then(|| (a, (a.whole.min(b.whole), Some(a.whole.max(b.whole)))))
    };
    let (lane, words) = between().or_else(|| is_lane(&own).then_some((own, (own.whole, None))))?;
    Some((Kin { lane_size: lane.size, words }, mask(lane.size) << lane.offset))
}

/// The two values that a class is the distance between, if they are unsigned values of at most that many bits.
fn ends(skeleton: &Skeleton, class: Id) -> Option<([Id; 2], u8)> {
    let node = skeleton.node(class);
    let operand = |index: usize| skeleton.node(node[index]);
    match node.op {
        // An absolute value, as it is lowered.
        Op::SMax => (0..2).find_map(|side| {
            let (difference, negation) = (operand(side), operand(1 - side));
            let is_negation = negation.op == Op::Sub
                && skeleton.node(negation[0]).as_constant() == Some(0)
                && negation[1] == node[side];
            (is_negation && difference.op == Op::Sub).then(|| ([difference[0], difference[1]], node.width - 1))
        }),
        Op::Sub => {
            let (greater, lesser) = (operand(0), operand(1));
            let room = match (greater.op, lesser.op) {
                (Op::UMax, Op::UMin) => node.width,
                (Op::SMax, Op::SMin) => node.width - 1,
                _ => return None,
            };
            (greater.operands() == lesser.operands()).then(|| ([greater[0], greater[1]], room))
        }
        _ => None,
    }
}
