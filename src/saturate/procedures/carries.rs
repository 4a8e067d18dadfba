//! `chain-carries`. A long sum is often written limb by limb in a wider type, with the carry shifted down. Each limb's
//! carry shows itself only once the one before has, so rules would take an iteration for each.

use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::Skeleton;
use crate::egraph::Value;
use crate::ir::{Domain, Id, Op, term};
use crate::saturate::Rewriter;

pub(super) fn chain_carries(rewriter: &mut Rewriter, skeleton: &Skeleton) {
    if skeleton.classes_with(Op::AddC.bit()).next().is_some() {
        join_limbs(rewriter, skeleton);
        lift_scalar_terms(rewriter, skeleton);
    }
}

/// Two words and a bit carry at most once, so the two carries of their sum are the one of `v_addc`.
fn join_limbs(rewriter: &mut Rewriter, skeleton: &Skeleton) {
    let view = rewriter.view;
    // The words that are 0 or 1, each with its condition.
    let mut bits = FxHashMap::<Id, Value>::default();
    let is = |class: Id, bits: u64| view.constant(class) == Some(bits);
    for class in skeleton.classes_with(Op::AddC.bit() | Op::Select.bit() | Op::Trunc.bit()) {
        let node = skeleton.node(class);
        let bit = match node.op {
            _ if node.width != 32 => None,
            Op::Select => (is(node[1], 1) && is(node[2], 0)).then(|| view.value(node[0])),
            Op::AddC if is(node[0], 0) && is(node[1], 0) => Some(view.value(node[2])),
            Op::AddC => limb_carry(rewriter, skeleton, class, &bits),
            _ => {
                let shift = Some(skeleton.node(node[0])).filter(|shift| shift.op == Op::LShr && is(shift[1], 32));
                let pair = shift.map(|shift| skeleton.node(shift[0])).filter(|pair| pair.op == Op::Pair);
                pair.and_then(|pair| bits.get(&pair[1]).copied())
            }
        };
        if let Some(bit) = bit {
            bits.insert(class, bit);
            let word = rewriter.graph.resize(bit, 32);
            rewriter.merge(class, word);
        }
    }
}

/// The carry that a class is, if it counts the carries of `(a + b) + c`, and one of those three is a bit.
fn limb_carry(rewriter: &mut Rewriter, skeleton: &Skeleton, class: Id, bits: &FxHashMap<Id, Value>) -> Option<Value> {
    let view = rewriter.view;
    let with_op = |class: Id, op: Op| Some(skeleton.node(class)).filter(|node| node.op == op);
    let outer = skeleton.node(class);
    let inner = with_op(view.with_constant(outer).filter(|&(_, bits)| bits == 0)?.0, Op::AddC)?;
    let (first, second) = (with_op(inner[2], Op::Carry)?, with_op(outer[2], Op::Carry)?);
    let is_first_sum = |class: Id| with_op(class, Op::Add).is_some_and(|sum| sum.operands() == first.operands());
    let side = (0..2).find(|&side| is_first_sum(second[side]))?;
    if inner.operands()[..2].iter().any(|&word| view.constant(word) != Some(0)) {
        return None;
    }
    let terms = [first[0], first[1], second[1 - side]];
    let (place, &bit) = terms.iter().enumerate().find_map(|(place, term)| Some((place, bits.get(term)?)))?;
    let [x, y] = [1, 2].map(|step| view.value(terms[(place + step) % 3]));
    let sum = term!(rewriter.graph, (Add {view.value(second[0])} {view.value(second[1])}));
    let (sum, chained) = (rewriter.graph.class(sum), term!(rewriter.graph, (AddC x y bit)));
    rewriter.merge(sum, chained);
    Some(term!(rewriter.graph, (CarryOn x y bit)))
}

/// A carry takes up the constant bus, so a scalar term is better added apart, where it can fuse with another.
fn lift_scalar_terms(rewriter: &mut Rewriter, skeleton: &Skeleton) {
    let view = rewriter.view;
    let fuses = |&term: &Id| skeleton.private_node(term).is_some_and(|node| matches!(node.op, Op::Xor | Op::Shl));
    for (class, terms) in skeleton.sums(Op::Add.bit() | Op::AddC.bit()) {
        let (carries, words): (SmallVec<[Id; 8]>, SmallVec<[Id; 8]>) =
            terms.into_iter().partition(|&it| view.width(it) == 1);
        let (scalars, mut others): (SmallVec<[Id; 8]>, SmallVec<[Id; 8]>) =
            words.into_iter().partition(|&word| view.facts(word).uniform);
        let has_scalar = scalars.iter().any(|&word| view.constant(word).is_none());
        let Some(fused) = others.iter().position(fuses).filter(|_| has_scalar && !carries.is_empty()) else { continue };
        let graph = &mut *rewriter.graph;
        let mut sum = graph.constant(32, 0);
        for word in scalars.into_iter().chain([others.remove(fused)]) {
            sum = graph.op(Op::Add, [sum, view.value(word)]);
        }
        for carry in carries {
            let word = others.pop().map_or(graph.constant(32, 0), |word| view.value(word));
            sum = graph.op(Op::AddC, [sum, word, view.value(carry)]);
        }
        let sum = others.into_iter().fold(sum, |sum, word| graph.op(Op::Add, [sum, view.value(word)]));
        rewriter.merge(class, sum);
    }
}
