//! `regroup-chain`. General associativity makes an e-graph explode, so each chain gets one good order instead.
//!
//! The order is left-deep, where any two neighbours can share a three-operand instruction. Uniform terms come first,
//! so that the scalar unit can combine them. Terms that fuse with the operator come last, so that each takes one
//! operation with it.

use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::Skeleton;
use crate::egraph::Value;
use crate::ir::{Domain, Id, Op};
use crate::saturate::Rewriter;

/// A longer chain is regrouped in pieces.
const MAX_TERMS: usize = 48;
/// Chains with more terms than this are not searched for pairs that others have too.
const MAX_SHARING_TERMS: usize = 12;

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Stage {
    Uniform,
    /// Uniform, but able to fuse as well: both places are tried.
    UniformOrFused,
    Plain,
    Constant,
    Fused,
}

#[derive(Debug, Clone, Copy)]
struct Term {
    value: Value,
    /// The order within a stage, and the term's identity.
    key: (Id, Id),
    stage: Stage,
    /// A sum takes it away.
    negative: bool,
}

struct Chain {
    class: Id,
    op: Op,
    terms: SmallVec<[Term; 8]>,
    /// It has lost or gained a term, so it is worth building however short it is.
    reduced: bool,
}

/// The operator of the chains that this one is a link of.
fn family(op: Op) -> Option<Op> {
    use Op::*;
    match op {
        Sub => Some(Add),
        Add | And | Or | Xor | UMin | UMax | SMin | SMax | FMin | FMax => Some(op),
        _ => None,
    }
}

pub(super) fn regroup_chains(rewriter: &mut Rewriter, skeleton: &Skeleton) {
    let mut is_link = vec![false; rewriter.view.id_limit()];
    let mut chains = Vec::new();
    for &class in skeleton.order.iter().rev() {
        let node = skeleton.node(class);
        if node.op.is_arithmetic() && !rewriter.graph.mode().is_regular_at(node.width) {
            continue;
        }
        if let Some(op) = family(node.op).filter(|_| !is_link[usize::from(class)]) {
            chains.push(flatten(rewriter, skeleton, class, op, &mut is_link));
        }
    }
    share_pairs(rewriter, &mut chains);
    for chain in chains.iter_mut().filter(|chain| chain.reduced || chain.terms.len() > 2) {
        join_kin(rewriter, skeleton, chain);
        join_tests(rewriter, chain);
        let value = build(rewriter, chain);
        rewriter.merge(chain.class, value);
        if chain.terms.iter().any(|term| term.stage == Stage::UniformOrFused)
            && !rewriter.view.facts(chain.class).uniform
        {
            chain
                .terms
                .iter_mut()
                .filter(|term| term.stage == Stage::UniformOrFused)
                .for_each(|term| term.stage = Stage::Fused);
            let value = build(rewriter, chain);
            rewriter.merge(chain.class, value);
        }
    }
}

fn flatten(rewriter: &Rewriter, skeleton: &Skeleton, class: Id, op: Op, is_link: &mut [bool]) -> Chain {
    let view = rewriter.view;
    let mut chain = Chain { class, op, terms: SmallVec::new(), reduced: false };
    let mut pending = SmallVec::<[(Id, bool); 8]>::from_elem((class, false), 1);
    while let Some((id, negative)) = pending.pop() {
        let (node, facts) = (skeleton.node(id), view.facts(id));
        if id == class
            || (skeleton.is_private(id) && family(node.op) == Some(op) && chain.terms.len() + pending.len() < MAX_TERMS)
        {
            is_link[usize::from(id)] = true;
            pending.extend([(node[1], negative != (node.op == Op::Sub)), (node[0], negative)]);
            continue;
        }
        // A term met twice cancels in an xor or a difference, and counts once in anything else but a sum.
        if let Some(index) =
            chain.terms.iter().position(|term| term.key.1 == id && (op != Op::Add || term.negative != negative))
        {
            if matches!(op, Op::Add | Op::Xor) {
                chain.terms.remove(index);
            }
            chain.reduced = true;
            continue;
        }
        let fuses = match op {
            Op::Add => {
                matches!(node.op, Op::Xor | Op::Shl | Op::Mul | Op::MulU24 | Op::MulI24 | Op::Select | Op::Ctpop)
            }
            Op::Or => matches!(node.op, Op::And | Op::Shl) && node.width > 1,
            _ => false,
        };
        let stage = if facts.is_constant() {
            Stage::Constant
        } else if facts.uniform {
            let can_fuse = node.op == Op::Mul && fuses && skeleton.is_private(id);
            if can_fuse { Stage::UniformOrFused } else { Stage::Uniform }
        } else if fuses && skeleton.is_private(id) {
            Stage::Fused
        } else {
            Stage::Plain
        };
        // Tests of one value end up side by side, where they may merge.
        let tested = node.operands().iter().find(|&&operand| node.width == 1 && view.constant(operand).is_none());
        chain.terms.push(Term { value: Value::of(id, facts), key: (*tested.unwrap_or(&id), id), stage, negative });
    }
    chain
}

/// While two chains have a pair of terms in common, combines the most common pair once for all (Paar's heuristic).
fn share_pairs(rewriter: &mut Rewriter, chains: &mut [Chain]) {
    // Neighbours in the list are near each other in the code, and a window keeps the search linear.
    for window in chains.chunks_mut(64) {
        let is_open = |chain: &&mut Chain| (2..=MAX_SHARING_TERMS).contains(&chain.terms.len());
        let mut open: SmallVec<[&mut Chain; 16]> = window.iter_mut().filter(is_open).collect();
        if open.len() < 2 || open.iter().all(|chain| chain.terms.len() == 2) {
            continue;
        }
        let mut counts = FxHashMap::<(Op, Id, Id), u32>::default();
        loop {
            counts.clear();
            let mut best = (1, None);
            for chain in &open {
                let terms = || chain.terms.iter().filter(|term| !term.negative && term.stage != Stage::Constant);
                for (a, b) in terms().flat_map(|a| terms().filter(move |b| a.key.1 < b.key.1).map(move |b| (a, b))) {
                    let count = counts.entry((chain.op, a.key.1, b.key.1)).or_default();
                    *count += 1;
                    if *count > best.0 {
                        best = (*count, Some((chain.op, *a, *b)));
                    }
                }
            }
            let Some((op, a, b)) = best.1 else { break };
            let value = rewriter.graph.op(op, [a.value, b.value]);
            let id = rewriter.graph.class(value);
            let stage = if a.stage.max(b.stage) < Stage::Plain { Stage::Uniform } else { Stage::Plain };
            for chain in open.iter_mut().filter(|chain| chain.op == op) {
                let position = |term: Term| chain.terms.iter().position(|own| own.key == term.key && !own.negative);
                if let (Some(first), Some(second)) = (position(a), position(b)) {
                    chain.terms[first] = Term { value, key: (id, id), stage, negative: false };
                    chain.terms.remove(second);
                    chain.reduced |= chain.terms.len() > 1;
                }
            }
        }
    }
}

/// Makes one term of two that rules can do in one step: two halves of a funnel shift or, in an xor, two like shifts or masks.
fn join_kin(rewriter: &mut Rewriter, skeleton: &Skeleton, chain: &mut Chain) {
    let (view, op) = (rewriter.view, chain.op);
    let shape = |term: &Term| {
        let node = skeleton
            .private_node(term.key.1)
            .filter(|node| matches!(node.op, Op::Shl | Op::LShr | Op::And) && !term.negative)?;
        Some((node.op, view.with_constant(node)?.1))
    };
    let are_kin = |(first, j): (Op, u64), (second, k): (Op, u64)| match (first, second) {
        (Op::Shl, Op::LShr) | (Op::LShr, Op::Shl) => {
            j.wrapping_add(k) == 32 && matches!(op, Op::Xor | Op::Or | Op::Add)
        }
        _ => op == Op::Xor && (first, j) == (second, k),
    };
    let mut index = 0;
    while let Some(&term) = chain.terms.get(index) {
        index += 1;
        let Some(own) = shape(&term) else { continue };
        while let Some(offset) =
            chain.terms[index..].iter().position(|other| shape(other).is_some_and(|other| are_kin(own, other)))
        {
            let other = chain.terms.remove(index + offset);
            let joined = &mut chain.terms[index - 1];
            joined.value = rewriter.graph.op(op, [joined.value, other.value]);
            joined.stage = joined.stage.max(other.stage).min(Stage::Plain);
            if shape(&other) != Some(own) {
                break;
            }
        }
    }
}

/// Makes one term of the tests of each value, where rules may merge them.
fn join_tests(rewriter: &mut Rewriter, chain: &mut Chain) {
    if rewriter.view.width(chain.class) > 1 {
        return;
    }
    chain.terms.sort_by_key(|term| (term.stage, term.key));
    chain.terms.dedup_by(|next, kept| {
        let is_same_value = next.key.0 == kept.key.0 && next.negative == kept.negative && next.stage == kept.stage;
        if is_same_value {
            kept.value = rewriter.graph.op(chain.op, [kept.value, next.value]);
        }
        is_same_value
    });
}

fn build(rewriter: &mut Rewriter, chain: &mut Chain) -> Value {
    let (graph, op, width) = (&mut *rewriter.graph, chain.op, rewriter.view.width(chain.class));
    let mut constant: Option<Value> = None;
    chain.terms.retain(|term| {
        if term.stage == Stage::Constant {
            let value = if term.negative { graph.negate(term.value) } else { term.value };
            constant = Some(constant.map_or(value, |sum| graph.op(op, [sum, value])));
        }
        term.stage != Stage::Constant
    });
    // The constant joins the uniform terms if there are any, since the scalar unit takes a literal anywhere.
    let stage = if chain.terms.iter().any(|term| term.stage < Stage::Plain) { Stage::Uniform } else { Stage::Constant };
    let last = Id::from(u32::MAX as usize);
    chain.terms.extend(constant.map(|value| Term { value, key: (last, last), stage, negative: false }));
    chain.terms.sort_by_key(|term| (term.stage, term.key));

    let mut join = |negative: bool| {
        let terms = chain.terms.iter().filter(|term| term.negative == negative);
        terms.map(|term| term.value).reduce(|so_far, value| graph.op(op, [so_far, value]))
    };
    let (added, taken) = (join(false), join(true));
    let added = added.unwrap_or(graph.constant(width, 0));
    match taken {
        Some(taken) => graph.op(Op::Sub, [added, taken]),
        // A lone float is not yet the result of arithmetic.
        None if op.is_arithmetic() && chain.terms.len() == 1 => graph.op(Op::Canonicalize, [added]),
        None => added,
    }
}
