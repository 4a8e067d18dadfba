//! `tabulate-bits`: a value that depends on up to eight bits is worked out for all of them, and rebuilt from that table
//! as a test of a range, a field of a constant, or a permute of constants.

use smallvec::SmallVec;

use super::permute::ZERO_BYTE;
use super::support::{Support, span};
use super::{Skeleton, common};
use crate::egraph::{Graph, Value, View};
use crate::ir::bits::mask;
use crate::ir::{Domain, Id, Node, Op, term};
use crate::saturate::Rewriter;
use crate::target::Features;

const MAX_INDEX_BITS: u8 = 8;

/// Only a range is looked for in a table with more entries than a word has bits.
const MAX_ENTRIES: usize = 32;

/// How often the entries of a range may change. It shows twice where one bit of the index makes no difference.
const MAX_CHANGES: usize = 4;

/// Fewer operations than this are as cheap as a look-up.
const MIN_OPERATIONS: usize = 4;

pub(super) fn tabulate_bits(rewriter: &mut Rewriter, skeleton: &Skeleton) {
    let mut weights = weights(skeleton, rewriter.view);
    for &class in skeleton.order.iter().rev() {
        if weights[usize::from(class)] >= MIN_OPERATIONS
            && let Some(support) = tabulated(rewriter, skeleton, class)
        {
            let parts = support.cone.iter().filter(|&&part| skeleton.is_private(part));
            parts.for_each(|&part| weights[usize::from(part)] = 0);
        }
    }
}

/// By class: the size of the largest term that computes it from a single class and constants.
fn weights(skeleton: &Skeleton, view: &View) -> Vec<usize> {
    let mut weights = vec![0usize; view.id_limit()];
    let mut origins: Vec<Id> = (0..view.id_limit()).map(Id::from).collect();
    for &class in &skeleton.order {
        let operands = skeleton.node(class).operands().iter().filter(|&&operand| view.constant(operand).is_none());
        let operands = operands.map(|&operand| usize::from(operand));
        if let Some(origin) = common(operands.clone().map(|operand| origins[operand])) {
            origins[usize::from(class)] = origin;
            weights[usize::from(class)] = operands.fold(1, |sum, operand| weights[operand].saturating_add(sum));
        }
    }
    weights
}

/// Gives a class the spellings of its table, if it has any, and returns what it was found to depend on.
fn tabulated(rewriter: &mut Rewriter, skeleton: &Skeleton, class: Id) -> Option<Support> {
    let (view, mode) = (rewriter.view, rewriter.graph.mode());
    let width = Some(view.width(class)).filter(|&width| width <= 32)?;
    // Setting or clearing a few bits of a value flips some of them. Which those are is what gets a table.
    let changed = changed_bits(view, skeleton.node(class));
    let wanted = changed.map_or(mask(width), |(_, bits)| bits);
    // Whether a bit flips depends on the operand, even where the result's bit is known.
    let needed: SmallVec<[(Id, u64); 2]> = [(class, wanted)].into_iter().chain(changed).collect();
    let support = Support::of(view, skeleton, &needed, MAX_INDEX_BITS)?;
    if support.cone.len() < MIN_OPERATIONS {
        return None;
    }
    let base = changed.map(|(base, _)| base);
    let entry = |index| {
        let values = support.evaluate(view, skeleton, mode, index)?;
        Some((values.of(class) ^ base.map_or(0, |base| values.of(base))) & wanted)
    };
    let table = useful_table(support.indices().map(entry))?;
    let value = |class: Id| view.value(class);
    let source = rewriter.graph.resize(value(support.source), 32);
    let index = Index { word: term!(rewriter.graph, [LShr source support.low.into()]), bits: support.bits };
    let found = spellings(rewriter.graph, &table, index, width);
    for &entry in &found {
        let whole = base.map_or(entry, |base| rewriter.graph.op(Op::Xor, [value(base), entry]));
        rewriter.merge(class, whole);
    }
    (!found.is_empty()).then_some(support)
}

/// The operand of which an `and` or an `or` changes only a few bits, by another that is no constant, and those bits.
fn changed_bits(view: &View, node: &Node) -> Option<(Id, u64)> {
    let changed_by = |operand: Id| match (node.op, view.facts(operand)) {
        (_, facts) if facts.is_constant() => None,
        (Op::Or, facts) => Some(facts.max()),
        (_, facts) => Some(!facts.ones & mask(node.width)),
    };
    let is_narrow = |bits: u64| span(bits) <= MAX_INDEX_BITS;
    let mut sides = if matches!(node.op, Op::And | Op::Or) { 0..2 } else { 0..0 };
    sides.find_map(|side| {
        let (base, bits) = (node[side], changed_by(node[1 - side])?);
        let facts = view.facts(base);
        (is_narrow(bits) && !is_narrow(facts.max() & !facts.ones)).then_some((base, bits))
    })
}

/// The entries, unless it turns out on the way that no spelling can fit them.
fn useful_table(entries: impl Iterator<Item = Option<u64>>) -> Option<Vec<u64>> {
    let (mut table, mut changes) = (Vec::<u64>::new(), 0);
    for entry in entries {
        changes += usize::from(table.last().is_some_and(|&last| Some(last) != entry));
        table.push(entry?);
        if table.len() > MAX_ENTRIES && changes > MAX_CHANGES {
            return None;
        }
    }
    Some(table)
}

/// Some of the low bits of a word.
#[derive(Clone, Copy)]
struct Index {
    word: Value,
    bits: u64,
}

fn spellings(graph: &mut Graph, table: &[u64], index: Index, width: u8) -> SmallVec<[Value; 3]> {
    let varying = table.iter().fold(0, |bits, entry| bits | (entry ^ table[0]));
    if varying == 0 {
        return SmallVec::from_elem(graph.constant(width, table[0]), 1);
    }
    let mut found = by_range(graph, table, index, width);
    let (low, fixed) = (u64::from(varying.trailing_zeros()), table[0] & !varying);
    let fields: Vec<u64> = table.iter().map(|entry| (entry & varying) >> low).collect();
    found.extend(looked_up(graph, &fields, index, span(varying)).map(|field| match width {
        1 => term!(graph, [Ne field 0]),
        _ => {
            let word = term!(graph, [Or [Shl field low] fixed]);
            graph.resize(word, width)
        }
    }));
    found
}

/// A table that has one value on a run of indices, and another elsewhere.
fn by_range(graph: &mut Graph, table: &[u64], Index { word, bits }: Index, width: u8) -> SmallVec<[Value; 3]> {
    let indices = || (0..=bits).filter(|index| index & !bits == 0);
    let entry = |index: u64| table[index as usize];
    let Some(first) = indices().find(|&index| entry(index) != table[0]) else { return SmallVec::new() };
    let last = indices().rfind(|&index| entry(index) != table[0]).unwrap_or(first);
    if indices().any(|index| (first..=last).contains(&index) && entry(index) != entry(first)) {
        return SmallVec::new();
    }
    let count = last - first + 1;
    let mut distances = SmallVec::<[Value; 2]>::from_elem(term!(graph, [Sub [And word bits] first]), 1);
    // A byte's mask costs nothing for a compare, where it would for a sum with a literal.
    if bits == 0xff {
        distances.push(term!(graph, [And [Add word 0x100 - first] bits]));
    }
    let [inside, outside] = [entry(first), table[0]].map(|bits| graph.constant(width, bits));
    let spell = |distance: Value| match (width, table[0]) {
        (1, 0) => term!(graph, [Ult distance count]),
        (1, _) => term!(graph, (Ule {graph.constant(32, count)} distance)),
        _ => term!(graph, (Select [Ult distance count] inside outside)),
    };
    distances.into_iter().map(spell).collect()
}

/// An entry of a table whose entries have `bits` bits, from one constant or two.
fn looked_up(graph: &mut Graph, table: &[u64], index: Index, bits: u8) -> Option<Value> {
    let (word, all) = (index.word, table.len() as u64 - 1);
    let packed = |stride: u8| table.iter().rev().fold(0, |all, entry| all << stride | entry);
    let stride = bits.next_power_of_two();
    if usize::from(stride) * table.len() <= 32 && stride < 32 {
        let [entries, bits] = [packed(stride), bits.into()].map(|bits| graph.constant(32, bits));
        return Some(term!(graph, (Ubfe entries [Shl [And word all] stride.ilog2().into()] bits)));
    }
    if bits > 8 || table.len() > 8 || !graph.features().contains(Features::GFX8) {
        return None;
    }
    let other_selectors = u32::from_le_bytes([0, ZERO_BYTE, ZERO_BYTE, ZERO_BYTE]);
    let [low, high] = [packed(8), packed(8) >> 32].map(|bits| graph.constant(32, bits));
    Some(term!(graph, (Perm high low [Or [And word all] other_selectors.into()])))
}
