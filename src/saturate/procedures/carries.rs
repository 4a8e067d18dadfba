//! `chain-carries`. A long sum is often written limb by limb in a wider type, with the carry shifted down. Each limb's
//! carry shows itself only once the one before has, so rules would take an iteration for each.

use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::Skeleton;
use crate::egraph::{Value, View};
use crate::ir::{Domain, Id, Op};
use crate::saturate::Rewriter;

/// The operators of a sum of limbs, or of a difference.
struct Chain {
    plain: Op,
    overflows: Op,
    chained: Op,
    chained_overflows: Op,
    /// How the high word of a limb extends its carry.
    extension: Op,
}

const SUM: Chain = Chain {
    plain: Op::Add,
    overflows: Op::Carry,
    chained: Op::AddC,
    chained_overflows: Op::CarryOn,
    extension: Op::ZExt,
};
const DIFFERENCE: Chain = Chain {
    plain: Op::Sub,
    overflows: Op::Ult,
    chained: Op::SubB,
    chained_overflows: Op::BorrowOn,
    extension: Op::SExt,
};

/// The words that are extensions of one bit, each with the extension and the bit.
type Flags = FxHashMap<Id, (Op, Value)>;

pub(super) fn chain_carries(rewriter: &mut Rewriter, skeleton: &Skeleton) {
    if skeleton.classes_with(Op::AddC.bit() | Op::SubB.bit()).next().is_some() {
        join_limbs(rewriter, skeleton);
        lift_scalar_terms(rewriter, skeleton);
    }
}

/// Two words and a bit carry at most once, so the two carries of their sum are the one of `v_addc`.
fn join_limbs(rewriter: &mut Rewriter, skeleton: &Skeleton) {
    const MAY_BE_FLAGS: u128 = Op::AddC.bit() | Op::SubB.bit() | Op::Select.bit() | Op::Trunc.bit() | Op::And.bit();
    let (view, mut flags) = (rewriter.view, Flags::default());
    let is = |class: Id, bits: u64| view.constant(class) == Some(bits);
    for class in skeleton.classes_with(MAY_BE_FLAGS).filter(|&class| view.width(class) == 32) {
        let node = skeleton.node(class);
        let chain = if node.op == Op::AddC { &SUM } else { &DIFFERENCE };
        let flag = match node.op {
            Op::Select => (is(node[1], 1) && is(node[2], 0)).then(|| (Op::ZExt, view.value(node[0]))),
            Op::And => {
                let word = view.with_constant(node).filter(|&(_, bits)| bits == 1);
                word.and_then(|(word, _)| flags.get(&word)).map(|&(_, bit)| (Op::ZExt, bit))
            }
            Op::Trunc => shifted_down(view, skeleton, node[0], &flags),
            _ if is(node[0], 0) && is(node[1], 0) => Some((chain.extension, view.value(node[2]))),
            _ => limb_carry(rewriter, skeleton, class, chain, &flags).map(|bit| (chain.extension, bit)),
        };
        if let Some((extension, bit)) = flag {
            flags.insert(class, (extension, bit));
            let word = rewriter.graph.apply(extension, 32, &[bit]);
            rewriter.merge(class, word);
        }
    }
}

/// The flag that the low word of a 64-bit shift is.
fn shifted_down(view: &View, skeleton: &Skeleton, class: Id, flags: &Flags) -> Option<(Op, Value)> {
    let shift = Some(skeleton.node(class)).filter(|shift| shift.op == Op::LShr)?;
    let pair = Some(skeleton.node(shift[0])).filter(|pair| pair.op == Op::Pair)?;
    match (view.constant(shift[1])?, *flags.get(&pair[1])?) {
        (32, flag) => Some(flag),
        (63, (Op::SExt, bit)) => Some((Op::ZExt, bit)),
        _ => None,
    }
}

/// The carry that a class extends, if it counts the carries of `(a + b) + c`, and one of those three is a bit.
fn limb_carry(rewriter: &mut Rewriter, skeleton: &Skeleton, class: Id, chain: &Chain, flags: &Flags) -> Option<Value> {
    let view = rewriter.view;
    let with_op = |class: Id, op: Op| Some(skeleton.node(class)).filter(|node| node.op == op);
    let outer = skeleton.node(class);
    let inner = with_op(view.with_constant(outer).filter(|&(_, bits)| bits == 0)?.0, chain.chained)?;
    let (first, second) = (with_op(inner[2], chain.overflows)?, with_op(outer[2], chain.overflows)?);
    let commutes = chain.plain.commutes();
    let is_first_sum = |class: Id| with_op(class, chain.plain).is_some_and(|sum| sum.operands() == first.operands());
    let side = (0..=usize::from(commutes)).find(|&side| is_first_sum(second[side]))?;
    if inner.operands()[..2].iter().any(|&word| view.constant(word) != Some(0)) {
        return None;
    }
    let mut terms = SmallVec::from([first[0], first[1], second[1 - side]]);
    let is_bit = |&place: &usize| matches!(flags.get(&terms[place]), Some((Op::ZExt, _)));
    // The bit of a difference is one of the two that are taken away.
    let place = (usize::from(!commutes)..3).find(is_bit)?;
    let bit = flags[&terms.remove(place)].1;
    let (graph, operands) = (&mut *rewriter.graph, [view.value(terms[0]), view.value(terms[1]), bit]);
    let sum = graph.op(chain.plain, [view.value(second[0]), view.value(second[1])]);
    let (sum, chained) = (graph.class(sum), graph.op(chain.chained, operands));
    rewriter.merge(sum, chained);
    Some(rewriter.graph.op(chain.chained_overflows, operands))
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
