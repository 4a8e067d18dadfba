//! `skip-unread-bits`. Which bits are read is a fact about one use, not about a class, so it is the reader that is
//! rewritten: `x & 0xff` may read past a step of `x`, but `x` is never merged with what comes before that step.

use crate::egraph::{Graph, Value, View};
use crate::ir::bits::{mask, sign_bit};
use crate::ir::{Domain, Id, Node, Op};
use crate::saturate::Rewriter;

/// The operators that may ignore bits of an operand.
pub(super) const READERS: u128 = Op::And.bit()
    | Op::Or.bit()
    | Op::Bfi.bit()
    | Op::Trunc.bit()
    | Op::Hi.bit()
    | Op::Shl.bit()
    | Op::LShr.bit()
    | Op::AShr.bit()
    | Op::Fshr.bit()
    | Op::Ubfe.bit()
    | Op::Sbfe.bit()
    | Op::Deposit.bit()
    | Op::MulU24.bit()
    | Op::MulI24.bit()
    | Op::MulHiU24.bit()
    | Op::MulHiI24.bit()
    | Op::Perm.bit()
    | Op::Slt.bit();

/// The operators that a reader may look into.
const TRANSPARENT: u128 = Op::And.bit()
    | Op::Or.bit()
    | Op::Xor.bit()
    | Op::Add.bit()
    | Op::Sub.bit()
    | Op::Bfi.bit()
    | Op::Shl.bit()
    | Op::LShr.bit()
    | Op::AShr.bit()
    | Op::Fshr.bit()
    | Op::Sbfe.bit()
    | Op::SExt.bit()
    | Op::Mul.bit()
    | Op::Perm.bit()
    | Op::Select.bit();

/// How many operations deep a reader looks.
const DEPTH: u32 = 2;

pub(super) fn skip_unread_bits(rewriter: &mut Rewriter, class: Id, node: &Node, fresh: bool) {
    let view = rewriter.view;
    let is_news = |&operand: &Id| view.has(operand, TRANSPARENT) && (fresh || view.stale_depth(operand) == 0);
    if view.width(node[0]) > 1
        && node.operands().iter().any(is_news)
        && let Some(value) = narrowed_operands(rewriter.graph, view, node, mask(node.width), DEPTH)
    {
        rewriter.merge(class, value);
        // What lies deeper may be needed whole by others, and then only the nearest step is worth skipping.
        if let Some(nearer) = narrowed_operands(rewriter.graph, view, node, mask(node.width), 0) {
            rewriter.merge(class, nearer);
        }
    }
}

/// Every bit up to the highest of these: what a sum or product must know to get them right.
fn and_below(bits: u64) -> u64 {
    mask(64 - bits.leading_zeros() as u8)
}

/// The bits of an operand that matter to the `wanted` bits of a node. Only constants are trusted to hide bits:
/// two operands that each hid bits of the other could not both be simplified.
pub(super) fn bits_read(view: &View, node: &Node, index: usize, wanted: u64) -> u64 {
    let (width, constant) = (view.width(node[index]), |index: usize| view.constant(node[index]));
    let last = u64::from(node.width - 1);
    let amount = |index: usize| constant(index).map(|bits| bits & last);
    let read = match (node.op, index) {
        (Op::And, _) => wanted & constant(1 - index).unwrap_or(u64::MAX),
        (Op::Or, _) => wanted & !constant(1 - index).unwrap_or(0),
        (Op::Xor | Op::Trunc, _) | (Op::Select, 1 | 2) | (Op::Bfi, 0) => wanted,
        (Op::Bfi, 1) => wanted & constant(0).unwrap_or(u64::MAX),
        (Op::Bfi, _) => wanted & !constant(0).unwrap_or(0),
        (Op::Add | Op::Sub | Op::Mul, _) => and_below(wanted),
        (Op::Hi, _) => wanted << node.width,
        (Op::Shl | Op::LShr | Op::AShr, 1) | (Op::Fshr, 2) | (Op::Ubfe | Op::Sbfe, 1 | 2) => last,
        (Op::Shl, _) => amount(1).map_or(and_below(wanted), |amount| wanted >> amount),
        (Op::LShr, _) if let Some(amount) = amount(1) => wanted << amount,
        (Op::AShr, _) if let Some(amount) = amount(1) => wanted << amount | sign_bit(width),
        (Op::Fshr, 0) if let Some(amount @ 1..) = amount(2) => wanted >> (last + 1 - amount),
        (Op::Fshr, 1) if let Some(amount) = amount(2) => wanted << amount,
        (Op::Ubfe | Op::Sbfe, _) if let (Some(at), Some(size)) = (amount(1), amount(2)) => mask(size as u8) << at,
        (Op::Deposit, 0) => wanted & !constant(2).unwrap_or(0),
        (Op::Deposit, 1) if let Some(field @ 1..) = constant(2) => field >> field.trailing_zeros(),
        (Op::MulU24 | Op::MulI24 | Op::MulHiU24 | Op::MulHiI24, _) => mask(24),
        (Op::Perm, 0 | 1) if let Some(selectors) = constant(2) => {
            let byte = |selector: u8| match selector {
                ..8 => 0xff << (8 * selector),
                8..12 => 0x8000 << (16 * (selector - 8)),
                _ => 0u64,
            };
            (selectors as u32).to_le_bytes().map(byte).into_iter().fold(0, |all, bits| all | bits) >> (32 * (1 - index))
        }
        (Op::Slt, 0) if constant(1) == Some(0) => sign_bit(width),
        (Op::Slt, 1) if constant(0) == Some(mask(width)) => sign_bit(width),
        _ => u64::MAX,
    };
    read & mask(width)
}

/// The node on simpler operands, if any of them has a simpler form that gives the same `wanted` bits.
fn narrowed_operands(graph: &mut Graph, view: &View, node: &Node, wanted: u64, depth: u32) -> Option<Value> {
    let mut simpler = [None; 3];
    for (index, &operand) in node.operands().iter().enumerate().filter(|&(_, &operand)| view.has(operand, TRANSPARENT))
    {
        let read = bits_read(view, node, index, wanted);
        if read != mask(view.width(operand)) {
            simpler[index] = narrowed(graph, view, operand, read, depth);
        }
    }
    simpler.iter().any(Option::is_some).then(|| {
        let operands =
            [0, 1, 2].map(|index| simpler[index].unwrap_or_else(|| view.value(node[index.min(node.op.arity() - 1)])));
        graph.apply(node.op, node.width, &operands[..node.op.arity()])
    })
}

/// Something simpler than the class that has the same `wanted` bits.
fn narrowed(graph: &mut Graph, view: &View, class: Id, wanted: u64, depth: u32) -> Option<Value> {
    let facts = view.facts(class);
    if wanted & !(facts.zeros | facts.ones) == 0 {
        return Some(graph.constant(facts.width, facts.ones & wanted));
    }
    let nodes = || view.nodes(class).iter().filter(|node| node.op.bit() & TRANSPARENT != 0).take(8);
    if let Some(inner) = nodes().find_map(|node| passed_through(view, node, wanted)) {
        let deeper =
            (depth > 0 && view.has(inner, TRANSPARENT)).then(|| narrowed(graph, view, inner, wanted, depth - 1));
        return Some(deeper.flatten().unwrap_or(view.value(inner)));
    }
    nodes().take(2).find_map(|node| {
        cheaper_operator(graph, view, node, wanted)
            .or_else(|| narrowed_operands(graph, view, node, wanted, depth.checked_sub(1)?))
    })
}

/// The operand that has the same `wanted` bits as the node.
fn passed_through(view: &View, node: &Node, wanted: u64) -> Option<Id> {
    let facts = |index: usize| view.facts(node[index]);
    let either = |is_neutral: &dyn Fn(usize) -> bool| (0..2).find(|&side| is_neutral(side)).map(|side| node[1 - side]);
    match node.op {
        Op::And => either(&|side| wanted & facts(1 - side).max() & !facts(side).ones == 0),
        Op::Or | Op::Xor => either(&|side| wanted & facts(side).max() == 0),
        Op::Add => either(&|side| and_below(wanted) & facts(side).max() == 0),
        Op::Sub => (and_below(wanted) & facts(1).max() == 0).then_some(node[0]),
        Op::Bfi if wanted & !facts(0).ones == 0 => Some(node[1]),
        Op::Bfi => (wanted & facts(0).max() == 0).then_some(node[2]),
        Op::Sbfe if view.constant(node[1]) == Some(0) => {
            (wanted >> (view.constant(node[2])? % u64::from(node.width)) == 0).then_some(node[0])
        }
        Op::AShr => (wanted == sign_bit(node.width)).then_some(node[0]),
        _ => None,
    }
}

/// The node as a plainer operation that has the same `wanted` bits.
fn cheaper_operator(graph: &mut Graph, view: &View, node: &Node, wanted: u64) -> Option<Value> {
    let (width, operand) = (u64::from(node.width), |index: usize| view.value(node[index]));
    let amount = |index: usize| view.constant(node[index]).map(|bits| bits % width).filter(|&bits| bits > 0);
    match node.op {
        Op::AShr if wanted >> (width - amount(1)?) == 0 => Some(graph.op(Op::LShr, [operand(0), operand(1)])),
        Op::Fshr if wanted >> (width - amount(2)?) == 0 => Some(graph.op(Op::LShr, [operand(1), operand(2)])),
        Op::Fshr if wanted & mask((width - amount(2)?) as u8) == 0 => {
            Some(graph.op_with(Op::Shl, operand(0), width - amount(2)?))
        }
        // An inverse may be at hand, or come free.
        Op::Xor
            if let Some((inner, bits)) = view.with_constant(node)
                && bits != mask(node.width)
                && wanted & !bits == 0 =>
        {
            Some(graph.not(view.value(inner)))
        }
        Op::Mul if width == 32 && wanted >> 24 == 0 => Some(graph.op(Op::MulU24, [operand(0), operand(1)])),
        // A byte that moves down by itself needs only a shift.
        Op::Perm
            if wanted <= 0xff
                && let selector @ ..8 = view.constant(node[2])? & 0xff =>
        {
            Some(graph.op_with(Op::LShr, operand(usize::from(selector < 4)), selector % 4 * 8))
        }
        Op::SExt if wanted >> view.width(node[0]) == 0 => Some(graph.resize(operand(0), node.width)),
        _ => None,
    }
}
