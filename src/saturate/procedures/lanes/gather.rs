//! Builds the word that has given lanes, from words that have their operands.

use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::lane::{Lane, raised};
use super::swar::{Swar, either, lowered, splat};
use crate::egraph::{Graph, Value, View};
use crate::ir::bits::mask;
use crate::ir::{Domain, Id, Node, Op, term};
use crate::saturate::procedures::permute::{ZERO_BYTE, permuted};
use crate::saturate::procedures::{Skeleton, common};
use crate::target::Features;

/// One item for each lane of a word, lowest first. Their number tells their size.
pub(super) type Each<T> = SmallVec<[T; 8]>;

/// How many operations deep lanes are kept together.
const MAX_DEPTH: usize = 32;

pub struct Gatherer<'a, 'g> {
    pub graph: &'a mut Graph<'g>,
    pub view: &'a View,
    pub skeleton: &'a Skeleton,
    known: FxHashMap<Each<Lane>, Option<Value>>,
    depth: usize,
}

pub(super) fn size_of<T>(lanes: &[T]) -> u8 {
    32 / lanes.len() as u8
}

/// A word with some bits of each lane in their place.
fn in_word(lanes: &[Lane], bits: impl Fn(&Lane) -> u64) -> u64 {
    lanes.iter().rev().fold(0, |word, lane| word << size_of(lanes) | bits(lane))
}

/// The lanes that are not constant, each with the place of its lowest bit in the word.
fn variable(lanes: &[Lane]) -> impl Iterator<Item = (i32, &Lane)> + Clone {
    (0..).step_by(size_of(lanes).into()).zip(lanes).filter(|(_, lane)| lane.reads())
}

impl<'a, 'g> Gatherer<'a, 'g> {
    pub fn new(graph: &'a mut Graph<'g>, view: &'a View, skeleton: &'a Skeleton) -> Self {
        Self { graph, view, skeleton, known: FxHashMap::default(), depth: 0 }
    }

    pub(super) fn has(&self, features: Features) -> bool {
        self.graph.features().contains(features)
    }

    pub(super) fn swar(&mut self, size: u8) -> Swar<'_, 'g> {
        Swar { graph: self.graph, size }
    }

    pub(super) fn value(&self, class: Id) -> Value {
        self.view.value(class)
    }

    /// The word whose lanes are the low bits of these values. Where one is missing, the lane may hold anything.
    pub fn word(&mut self, values: &[Option<Value>]) -> Option<Value> {
        let size = size_of(values);
        let lanes: Each<Lane> = values.iter().map(|it| it.map_or(Lane::default(), |it| Lane::of(it, size))).collect();
        let gathered = self.gather(&lanes);
        self.or_paired(values, gathered)
    }

    /// A packed instruction can read two halves only if their pair has a class. Pairing them for its sake alone would
    /// cost as much as it saves.
    fn or_paired(&mut self, values: &[Option<Value>], word: Option<Value>) -> Option<Value> {
        let &[Some(low), Some(high)] = values else { return word };
        let is_free = |graph: &Graph| match (low, high) {
            (Value::Class { id: low, .. }, Value::Class { id: high, .. }) => {
                low == high || graph.lookup(Node::new(Op::Pair, 32, &[low, high])).is_some()
            }
            _ => false,
        };
        if self.graph.width(low).max(self.graph.width(high)) > 32 || (word.is_none() && !is_free(self.graph)) {
            return word;
        }
        let halves = [low, high].map(|half| self.graph.resize(half, 16));
        let pair = self.graph.apply(Op::Pair, 32, &halves);
        Some(word.map_or(pair, |word| either(self.graph, pair, word)))
    }

    /// `None` if the lanes are not alike enough.
    pub(super) fn gather(&mut self, lanes: &[Lane]) -> Option<Value> {
        let lanes: Each<Lane> = lanes.iter().map(|lane| lane.followed(self.view, self.skeleton)).collect();
        if let Some(&known) = self.known.get(&lanes) {
            return known;
        }
        if self.depth == MAX_DEPTH {
            return None;
        }
        self.known.insert(lanes.clone(), None);
        self.depth += 1;
        let word = self.in_place(&lanes).or_else(|| self.worked_out(&lanes)).or_else(|| self.moved(&lanes));
        self.depth -= 1;
        self.known.insert(lanes, word);
        word
    }

    /// Clears and sets the bits that the lanes do not take from their classes.
    fn masked(&mut self, mut word: Value, lanes: &[Lane]) -> Value {
        let (zeros, ones) = (in_word(lanes, |it| it.care & !it.keep & !it.ones), in_word(lanes, |it| it.ones));
        if self.graph.facts(word).max() & zeros != 0 {
            word = self.graph.op_with(Op::And, word, in_word(lanes, |it| it.keep));
        }
        if ones & !self.graph.facts(word).ones != 0 { self.graph.op_with(Op::Or, word, ones) } else { word }
    }

    /// The word that has the bits which a lane reads, and the lane's offset in it.
    fn home(&mut self, lane: &Lane) -> Option<(Value, i32)> {
        let value = self.graph.op_with(Op::Xor, self.value(lane.class), lane.flipped);
        match lane.read() {
            read if read >> 32 == 0 => Some((self.graph.resize(value, 32), lane.offset)),
            read if read & mask(32) == 0 => Some((self.graph.apply(Op::Hi, 32, &[value]), lane.offset - 32)),
            _ => None,
        }
    }

    /// Lanes that are constant, or lie in one word as they should but for a shift.
    fn in_place(&mut self, lanes: &[Lane]) -> Option<Value> {
        let Some((at, first)) = variable(lanes).next() else {
            return Some(self.graph.constant(32, in_word(lanes, |lane| lane.ones)));
        };
        common(variable(lanes).map(|(at, lane)| (lane.class, lane.offset - at)))?;
        let whole = Lane { offset: first.offset - at, keep: in_word(lanes, |lane| lane.keep), ..*first };
        let (word, offset) = self.home(&whole)?;
        let word = lowered(self.graph, word, offset);
        Some(self.masked(word, lanes))
    }

    /// Lanes that like operations compute, each its own.
    pub(super) fn worked_out(&mut self, lanes: &[Lane]) -> Option<Value> {
        if common(variable(lanes).map(|(_, lane)| lane.class)).is_some() {
            return None;
        }
        let word = self.sign_extended(lanes).or_else(|| self.computed(lanes))?;
        Some(self.masked(word, lanes))
    }

    /// Lanes whose upper bits are copies of a sign.
    fn sign_extended(&mut self, lanes: &[Lane]) -> Option<Value> {
        let extends = |lane: &Lane| matches!(self.skeleton.node(lane.class).op, Op::AShr | Op::Sbfe | Op::SExt);
        variable(lanes).find(|(_, lane)| extends(lane))?;
        let significant = |lane: &Lane| {
            let facts = self.view.facts(lane.class);
            i32::from(facts.width - facts.sign_bits) + 1 - lane.offset
        };
        let bits = variable(lanes).map(|(_, lane)| significant(lane)).max()?.clamp(1, 32) as u8;
        // Each lane's sign must be a bit of its class.
        let has_sign =
            |lane: &Lane| (1..=self.view.width(lane.class).into()).contains(&(i32::from(bits) + lane.offset));
        if variable(lanes).all(|(_, lane)| lane.keep >> bits == 0) || !variable(lanes).all(|(_, lane)| has_sign(lane)) {
            return None;
        }
        let size = size_of(lanes);
        let low_bits = |lane: &Lane| match lane.reads() {
            true => Lane { care: mask(size), ..Lane::field(lane.class, lane.offset, bits) },
            false => Lane::constant(0, size),
        };
        let word = self.gather(&lanes.iter().map(low_bits).collect::<Each<_>>())?;
        Some(self.swar(size).sign_extended(word, bits))
    }

    /// Lanes that take the same bits of their classes.
    fn computed(&mut self, lanes: &[Lane]) -> Option<Value> {
        let offset = common(variable(lanes).map(|(_, lane)| lane.offset))?;
        let read = variable(lanes).fold(0, |bits, (_, lane)| bits | lane.read());
        let size = size_of(lanes);
        let classes: Each<Option<Id>> = lanes.iter().map(|lane| lane.reads().then_some(lane.class)).collect();
        if read >> size != 0 {
            if let Some(mean) = (offset == 1).then(|| self.mean(&classes)).flatten() {
                return Some(mean);
            }
            return (read >> (2 * size) == 0).then(|| self.by_turns(lanes))?;
        }
        let word = self.lanewise(&classes)?;
        let values: Each<Option<Value>> = classes.iter().map(|class| class.map(|class| self.value(class))).collect();
        let word = self.or_paired(&values, Some(word))?;
        Some(lowered(self.graph, word, offset))
    }

    /// The even lanes and the odd ones, each in lanes of twice the size.
    pub(super) fn by_turns(&mut self, lanes: &[Lane]) -> Option<Value> {
        let size = size_of(lanes);
        if size == 16 || (size == 8 && !self.has(Features::GFX9)) {
            return None;
        }
        let mut turn = |first: usize| self.gather(&lanes[first..].iter().copied().step_by(2).collect::<Each<_>>());
        let (even, odd) = (turn(0)?, turn(1)?);
        let graph = &mut *self.graph;
        Some(match size {
            8 => permuted(graph, [even, odd], [0, 4, 2, 6]),
            _ => term!(graph, (Bfi {graph.constant(32, splat(mask(size), 2 * size))} even [Shl odd size.into()])),
        })
    }

    /// Lanes that lie elsewhere in one or two words.
    fn moved(&mut self, lanes: &[Lane]) -> Option<Value> {
        let word = self.by_permute(lanes).or_else(|| self.by_product(lanes))?;
        Some(self.masked(word, lanes))
    }

    fn by_permute(&mut self, lanes: &[Lane]) -> Option<Value> {
        let size = size_of(lanes);
        // Halves of their own are better paired.
        let is_half = |(_, lane): (i32, &Lane)| size == 16 && self.view.width(lane.class) == 16;
        if size < 8 || !self.has(Features::GFX8) || variable(lanes).any(is_half) {
            return None;
        }
        // Each source is a word, and the shift that brings its bits in line with the bytes.
        let (mut sources, mut selectors) = (SmallVec::<[(Value, i32); 4]>::new(), [ZERO_BYTE; 4]);
        for (at, lane) in variable(lanes) {
            let (word, offset) = self.home(lane)?;
            for start in (0..size.into()).step_by(8).filter(|start| lane.keep >> start & 0xff != 0) {
                let from = offset + start;
                let source = (word, if from < 0 { from } else { from % 8 });
                let side = sources.iter().position(|&known| known == source).unwrap_or(sources.len());
                sources.extend((side == sources.len()).then_some(source));
                selectors[(at + start) as usize / 8] = 4 * side as u8 + from.max(0) as u8 / 8;
            }
        }
        let keeps_whole_bytes = in_word(lanes, |lane| lane.keep).to_le_bytes().iter().all(|it| matches!(it, 0 | 0xff));
        let ones = in_word(lanes, |lane| lane.ones);
        let words = match sources[..] {
            [low, high] => [low, high].map(|(word, by)| lowered(self.graph, word, by)),
            // The other operand is free to give the constant bytes.
            [(word, by)] if keeps_whole_bytes && ones != 0 => {
                (4..).zip(&mut selectors).filter(|(_, it)| **it == ZERO_BYTE).for_each(|(own, it)| *it = own);
                [lowered(self.graph, word, by), self.graph.constant(32, ones)]
            }
            [(word, by)] => [lowered(self.graph, word, by); 2],
            _ => return None,
        };
        Some(permuted(self.graph, words, selectors))
    }

    /// Lanes from a few bits of one class, which a product copies to each place without any copies meeting.
    fn by_product(&mut self, lanes: &[Lane]) -> Option<Value> {
        let (class, flipped) = common(variable(lanes).map(|(_, lane)| (lane.class, lane.flipped)))?;
        let read = variable(lanes).fold(0, |bits, (_, lane)| bits | lane.read());
        let lowest = read.trailing_zeros() as i32;
        let (bits, mut factor, mut covered) = (read >> lowest, 0, 0);
        for (at, lane) in variable(lanes) {
            let distance = at + lowest - lane.offset;
            if distance < 0 || (factor >> distance & 1 == 0 && raised(bits, distance) & covered != 0) {
                return None;
            }
            (factor, covered) = (factor | 1u64 << distance, covered | raised(bits, distance));
        }
        let (word, offset) = self.home(&Lane { class, offset: lowest, keep: bits, flipped, ..Lane::default() })?;
        let graph = &mut *self.graph;
        Some(term!(graph, [Mul [And {lowered(graph, word, offset)} bits] factor]))
    }
}
