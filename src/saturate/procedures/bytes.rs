//! `trace-bytes`: where each byte of a word comes from, through shifts, masks, swaps and joins.

use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::Skeleton;
use super::permute::{ONES_BYTE, ZERO_BYTE, permuted};
use crate::egraph::{Graph, Value, View};
use crate::ir::{Domain, Id, Node, Op, term};
use crate::saturate::Rewriter;
use crate::target::Features;

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Byte {
    Zero,
    Ones,
    /// That byte of a 16-bit or 32-bit class.
    Of(Id, u8),
}

/// The bytes of a class, lowest first, and how many operations were seen through to find them.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
struct Trace {
    bytes: [Byte; 4],
    steps: u32,
}

const MOVERS: u128 = Op::And.bit()
    | Op::Or.bit()
    | Op::Xor.bit()
    | Op::Add.bit()
    | Op::Bfi.bit()
    | Op::Perm.bit()
    | Op::Shl.bit()
    | Op::LShr.bit()
    | Op::Fshr.bit()
    | Op::Ubfe.bit()
    | Op::ZExt.bit()
    | Op::Pair.bit()
    | Op::Trunc.bit()
    | Op::Hi.bit();

pub(super) fn trace_bytes(rewriter: &mut Rewriter, skeleton: &Skeleton) {
    let view = rewriter.view;
    // For each class: followed as far as possible, and followed only through what nothing else needs.
    let mut traces: Vec<[Option<Trace>; 2]> = vec![[None; 2]; view.id_limit()];
    let mut scattered = Vec::new();
    for &class in &skeleton.order {
        let node = skeleton.node(class);
        if node.op.bit() & MOVERS == 0
            || !matches!(node.width, 16 | 32)
            || view.width(node[0]) > 32
            || view.width(node[0]) == 1
        {
            continue;
        }
        let known = |operand: Id, depth: usize| {
            traces[usize::from(operand)][depth].filter(|_| depth == 0 || skeleton.is_private(operand))
        };
        let Some(far) = trace(view, node, |operand| known(operand, 0)) else { continue };
        let near = trace(view, node, |operand| known(operand, 1));
        traces[usize::from(class)] = [Some(far), near];
        if far.steps > 1 && is_scattered(far.bytes) {
            scattered.push((class, far.bytes));
        }
        for found in [Some(far), near.filter(|near| near.bytes != far.bytes)].into_iter().flatten() {
            if node.width == 32 && found.steps > 1 {
                for value in spellings(rewriter.graph, view, found.bytes) {
                    rewriter.merge(class, value);
                }
            }
        }
    }
    if scattered.len() > 1 && rewriter.graph.features().contains(Features::GFX8) {
        interleave(rewriter, &scattered);
    }
}

/// Whether all the bytes have sources, and those are too many for one permute.
fn is_scattered(bytes: [Byte; 4]) -> bool {
    bytes.iter().all(|byte| matches!(byte, Byte::Of(..))) && sources_of(&bytes).len() > 2
}

fn sources_of(bytes: &[Byte]) -> SmallVec<[Id; 4]> {
    let mut sources = SmallVec::new();
    for &byte in bytes {
        if let Byte::Of(class, _) = byte
            && !sources.contains(&class)
        {
            sources.push(class);
        }
    }
    sources
}

/// Builds several words in two rounds, as in a transpose. Each interleaves its even bytes with its odd ones, and one
/// permute fetches those for two words at once if they have the same sources.
fn interleave(rewriter: &mut Rewriter, words: &[(Id, [Byte; 4])]) {
    let view = rewriter.view;
    let word = |graph: &mut Graph, class: Id| graph.resize(view.value(class), 32);
    // Request `2n` is for the even bytes of word `n`, and the next for its odd ones.
    let request = |number: usize| [0, 2].map(|at| words[number / 2].1[at + number % 2]);
    // By request: the permute that has its bytes, and where they start.
    let mut answers: Vec<Option<(Value, u8)>> = vec![None; 2 * words.len()];
    let mut waiting = FxHashMap::<SmallVec<[Id; 4]>, usize>::default();
    for number in 0..answers.len() {
        let mut sources = sources_of(&request(number));
        sources.sort();
        match waiting.remove(&sources) {
            None => _ = waiting.insert(sources, number),
            Some(earlier) => {
                // With the lower bytes first, the two rounds of a transpose have the same selectors.
                let mut numbers = [earlier, number];
                numbers.sort_by_key(|&number| request(number));
                let [[a, b], [c, d]] = numbers.map(request);
                let both = picked(rewriter.graph, [a, b, c, d], &sources_of(&[a, b]), word);
                (answers[numbers[0]], answers[numbers[1]]) = (Some((both, 0)), Some((both, 2)));
            }
        }
    }
    for (&(class, _), answers) in words.iter().zip(answers.chunks(2)) {
        if let &[Some((even, from)), Some((odd, next))] = answers {
            let value = permuted(rewriter.graph, [even, odd], [from, 4 + next, from + 1, 5 + next]);
            rewriter.merge(class, value);
        }
    }
}

/// A class as its own source.
fn opaque(view: &View, class: Id) -> Trace {
    let facts = view.facts(class);
    let byte = |index: usize| match (facts.max() >> (8 * index) & 0xff, facts.ones >> (8 * index) & 0xff) {
        (0, _) => Byte::Zero,
        (_, 0xff) => Byte::Ones,
        _ => Byte::Of(class, index as u8),
    };
    Trace { bytes: std::array::from_fn(byte), steps: 0 }
}

/// `None` if some byte of the result mixes bits.
fn trace(view: &View, node: &Node, known: impl Fn(Id) -> Option<Trace>) -> Option<Trace> {
    let operand = |index: usize| known(node[index]).unwrap_or_else(|| opaque(view, node[index]));
    let whole_bytes = |index: usize| {
        view.constant(node[index])
            .map(|bits| bits as usize % usize::from(node.width))
            .filter(|bits| bits % 8 == 0)
            .map(|bits| bits / 8)
    };
    let amount = match node.op {
        Op::Shl | Op::LShr | Op::Ubfe => whole_bytes(1)?,
        Op::Fshr => whole_bytes(2)?,
        _ => 0,
    };
    let [a, b, c] = [0, 1, 2].map(|index| operand(index.min(node.op.arity() - 1)));
    let steps = [a, b, c][..node.op.arity()]
        .iter()
        .fold(u32::from(node.op != Op::Trunc), |steps, operand| steps.saturating_add(operand.steps));
    let (a, b, c) = (a.bytes, b.bytes, c.bytes);
    let pool = |index: usize| if index < 4 { b[index] } else { a[index - 4] };
    let mut bytes = [Byte::Zero; 4];
    for (at, byte) in bytes.iter_mut().enumerate().take(usize::from(node.width / 8)) {
        *byte = match (node.op, a[at], b[at]) {
            (Op::And, Byte::Ones, other) | (Op::And, other, Byte::Ones) => other,
            (Op::And, Byte::Zero, _) | (Op::And, _, Byte::Zero) => Byte::Zero,
            (Op::Or | Op::Xor | Op::Add, Byte::Zero, other) | (Op::Or | Op::Xor | Op::Add, other, Byte::Zero) => other,
            (Op::Or, Byte::Ones, _) | (Op::Or, _, Byte::Ones) => Byte::Ones,
            (Op::Bfi, Byte::Ones, chosen) | (Op::ZExt | Op::Trunc, chosen, _) => chosen,
            (Op::Bfi, Byte::Zero, _) => c[at],
            (Op::Shl, ..) => at.checked_sub(amount).map_or(Byte::Zero, |from| a[from]),
            (Op::Ubfe, ..) if at >= whole_bytes(2)? => Byte::Zero,
            (Op::LShr | Op::Ubfe, ..) => a.get(at + amount).copied().unwrap_or(Byte::Zero),
            (Op::Fshr, ..) => pool(at + amount),
            (Op::Hi, ..) => a[at + 2],
            (Op::Pair, ..) => [a, b][at / 2][at % 2],
            (Op::Perm, ..) => match (view.constant(node[2])? >> (8 * at) & 0xff) as usize {
                selector @ ..8 => pool(selector),
                8..12 => return None,
                12 => Byte::Zero,
                _ => Byte::Ones,
            },
            _ => return None,
        };
    }
    Some(Trace { bytes, steps })
}

/// Ways to build a word from its bytes.
fn spellings(graph: &mut Graph, view: &View, bytes: [Byte; 4]) -> SmallVec<[Value; 3]> {
    let sources = sources_of(&bytes);
    let word = |graph: &mut Graph, class: Id| graph.resize(view.value(class), 32);
    if let Some(value) = shifted(graph, view, bytes, word) {
        return SmallVec::from_elem(value, 1);
    }
    let mut found = SmallVec::new();
    if graph.features().contains(Features::GFX8) {
        let halves: SmallVec<[Value; 2]> = sources.chunks(2).map(|pair| picked(graph, bytes, pair, word)).collect();
        found.extend(halves.into_iter().reduce(|low, high| term!(graph, (Or low high))));
    }
    if graph.features().contains(Features::SDWA) && !bytes.contains(&Byte::Ones) {
        found.extend(inserted(graph, view, bytes, word));
    }
    found
}

/// The word as one source, shifted or in a funnel with another.
fn shifted(graph: &mut Graph, view: &View, bytes: [Byte; 4], word: impl Fn(&mut Graph, Id) -> Value) -> Option<Value> {
    let source = |byte: &Byte| if let Byte::Of(class, _) = *byte { Some(class) } else { None };
    let (low, high) = (bytes.iter().find_map(source)?, bytes.iter().rev().find_map(source)?);
    let [of_low, of_high] = [low, high].map(|class| opaque(view, class).bytes);
    let choices = [(Some(of_low), None), (None, Some(of_high)), (Some(of_low), Some(of_high))];
    choices.into_iter().find_map(|(below, above)| {
        let pool = |index: usize| [below, above][index / 4].map_or(Byte::Zero, |bytes| bytes[index % 4]);
        let bits = 8 * (0..4).find(|&amount| (0..4).all(|at| bytes[at] == pool(at + amount)))? as u64;
        let (low, high) = (word(graph, low), word(graph, high));
        Some(match (below, above) {
            (_, None) => term!(graph, [LShr low bits]),
            (None, _) => term!(graph, [Shl high 32 - bits]),
            _ => term!(graph, (Fshr high low {graph.constant(32, bits)})),
        })
    })
}

/// The bytes that come from one or two sources, with zeros for those that come from others.
fn picked(graph: &mut Graph, bytes: [Byte; 4], sources: &[Id], word: impl Fn(&mut Graph, Id) -> Value) -> Value {
    let selector = |byte| match byte {
        Byte::Of(class, index) if let Some(side) = sources.iter().position(|&source| source == class) => {
            4 * side as u8 + index
        }
        Byte::Ones => ONES_BYTE,
        _ => ZERO_BYTE,
    };
    let (low, high) = (word(graph, sources[0]), word(graph, sources[sources.len() - 1]));
    permuted(graph, [low, high], bytes.map(selector))
}

/// The word as zero or one of its sources, with the other bytes and halves written into it. `None` if that takes four steps.
fn inserted(graph: &mut Graph, view: &View, bytes: [Byte; 4], word: impl Fn(&mut Graph, Id) -> Value) -> Option<Value> {
    // The place and size in bytes of each field that must be written over a base, if only sources need to be.
    let fields = |base: [Byte; 4]| {
        let mut fields = SmallVec::<[(usize, usize); 4]>::new();
        for at in [0, 2] {
            match (bytes[at], bytes[at + 1]) {
                halves if halves == (base[at], base[at + 1]) => {}
                (Byte::Of(low, first @ (0 | 2)), Byte::Of(high, second)) if low == high && second == first + 1 => {
                    fields.push((at, 2))
                }
                _ => fields.extend((at..at + 2).filter(|&at| bytes[at] != base[at]).map(|at| (at, 1))),
            }
        }
        fields
    };
    let sources = bytes.iter().filter_map(|byte| if let Byte::Of(class, _) = *byte { Some(class) } else { None });
    let bases =
        sources.filter(|&class| view.width(class) == 32).map(|class| (Some(class), fields(opaque(view, class).bytes)));
    let (base, fields) =
        [(None, fields([Byte::Zero; 4]))].into_iter().chain(bases).min_by_key(|(_, fields)| fields.len())?;
    let mut value = base.map_or(graph.constant(32, 0), |class| word(graph, class));
    for &(at, size) in Some(&fields).filter(|fields| fields.len() < 4)? {
        let bits = match bytes[at] {
            Byte::Of(class, 0) => word(graph, class),
            Byte::Of(class, from) => {
                term!(graph, [And [LShr {word(graph, class)} 8 * u64::from(from)] (1 << (8 * size)) - 1])
            }
            _ => graph.constant(32, 0),
        };
        value = term!(graph, (Deposit value bits {graph.constant(32, ((1 << (8 * size)) - 1) << (8 * at))}));
    }
    Some(value)
}
