//! Operations on all the lanes of a word at once.

use smallvec::SmallVec;

use crate::egraph::{Graph, Value};
use crate::ir::bits::{mask, sign_bit};
use crate::ir::{Domain, Op, term};
use crate::saturate::procedures::permute::permuted;
use crate::target::Features;

const EVEN_BYTES: u64 = 0x00ff_00ff;

/// Builds terms on words whose lanes have `size` bits: 4, 8, or on a processor with packed instructions 16.
pub(super) struct Swar<'s, 'g> {
    pub graph: &'s mut Graph<'g>,
    pub size: u8,
}

/// A word with the same bits in each lane.
pub(super) fn splat(bits: u64, size: u8) -> u64 {
    (bits & mask(size)) * (mask(32) / mask(size))
}

/// An operation on both halves of words, in the form that a packed instruction is selected for.
pub(super) fn on_halves(graph: &mut Graph, op: Op, words: &[Value]) -> Value {
    let halves = [Op::Trunc, Op::Hi].map(|half| {
        let operands: SmallVec<[Value; 3]> = words.iter().map(|&word| graph.apply(half, 16, &[word])).collect();
        graph.apply(op, 16, &operands)
    });
    graph.apply(Op::Pair, 32, &halves)
}

/// Moves a word's bits down, or up by a negative amount.
pub(super) fn lowered(graph: &mut Graph, word: Value, by: i32) -> Value {
    graph.op_with(if by < 0 { Op::Shl } else { Op::LShr }, word, by.unsigned_abs().into())
}

/// Records that two words are equal, so that extraction can choose between them.
pub(super) fn either(graph: &mut Graph, first: Value, second: Value) -> Value {
    let class = graph.class(first);
    graph.merge(class, second);
    first
}

impl Swar<'_, '_> {
    fn has(&self, features: Features) -> bool {
        self.graph.features().contains(features)
    }

    /// The top bit of each lane.
    fn tops(&self) -> u64 {
        splat(sign_bit(self.size), self.size)
    }

    /// Whether a test holds for each lane of two constants.
    fn in_each_lane(&self, a: u64, b: u64, holds: impl Fn(u64, u64) -> bool) -> bool {
        (0..32).step_by(self.size.into()).all(|at| holds(a >> at & mask(self.size), b >> at & mask(self.size)))
    }

    /// `op` is `Add` or `Sub`.
    pub fn sum(&mut self, op: Op, a: Value, b: Value) -> Value {
        let (of_a, of_b, tops) = (self.graph.facts(a), self.graph.facts(b), self.tops());
        let stays_within = match op {
            Op::Add => self.in_each_lane(of_a.max(), of_b.max(), |x, y| x + y <= mask(self.size)),
            _ => self.in_each_lane(of_a.ones, of_b.max(), |x, y| x >= y),
        };
        let packs = self.has(Features::GFX9);
        let graph = &mut *self.graph;
        if self.size == 16 {
            return on_halves(graph, op, &[a, b]);
        }
        if stays_within {
            return graph.op(op, [a, b]);
        }
        // The top bits are set aside, so that nothing carries into the next lane.
        let guarded = match op {
            Op::Add => term!(graph, (Xor (Add [And a !tops] [And b !tops]) [And (Xor a b) tops])),
            _ => term!(graph, (Xor (Sub [Or a tops] [And b !tops]) [And [Xor (Xor a b) u64::MAX] tops])),
        };
        if self.size != 8 || !packs {
            return guarded;
        }
        let odd_of_b = term!(graph, [And b !EVEN_BYTES]);
        let [even, odd] = [b, odd_of_b].map(|b| on_halves(graph, op, &[a, b]));
        let packed = term!(graph, (Bfi {graph.constant(32, EVEN_BYTES)} even odd));
        either(graph, guarded, packed)
    }

    /// A product that stays within each lane, of a word and a constant. `None` if it may not.
    pub fn small_product(&mut self, a: Value, factor: u64) -> Option<Value> {
        let stays_within = self.in_each_lane(self.graph.facts(a).max(), 0, |x, _| x * factor <= mask(self.size));
        stays_within.then(|| match self.has(Features::GFX9) {
            true => {
                let factors = self.graph.constant(32, splat(factor, 16));
                on_halves(self.graph, Op::Mul, &[a, factors])
            }
            false => self.graph.op_with(Op::Mul, a, factor),
        })
    }

    /// `op` is an integer minimum or maximum.
    pub fn extreme(&mut self, op: Op, a: Value, b: Value) -> Value {
        if self.size == 16 {
            return on_halves(self.graph, op, &[a, b]);
        }
        if self.size == 8 && self.has(Features::GFX9) {
            // The high byte of a half decides, whatever lies below it.
            let raised = [a, b].map(|word| lowered(self.graph, word, -8));
            let words = [raised, [a, b]].map(|words| on_halves(self.graph, op, &words));
            return permuted(self.graph, words, [1, 5, 3, 7]);
        }
        let tops = self.at_least(if matches!(op, Op::SMin | Op::SMax) { Op::Slt } else { Op::Ult }, a, b);
        let [chosen, other] = if matches!(op, Op::UMax | Op::SMax) { [a, b] } else { [b, a] };
        self.choice(tops, chosen, other)
    }

    /// Each lane's `bits` low bits, which have zeros above them, extended by sign.
    pub fn sign_extended(&mut self, word: Value, bits: u8) -> Value {
        if self.size == 16 {
            let spare = self.graph.constant(32, splat((16 - bits).into(), 16));
            let raised = on_halves(self.graph, Op::Shl, &[word, spare]);
            return on_halves(self.graph, Op::AShr, &[raised, spare]);
        }
        let signs = self.graph.op_with(Op::And, word, splat(sign_bit(bits), self.size));
        let copies = self.small_product(signs, (mask(self.size) ^ mask(bits)) >> (bits - 1));
        let copies = copies.expect("the copies of a sign fill the rest of its lane");
        match self.has(Features::GFX9) {
            true => on_halves(self.graph, Op::Add, &[copies, word]),
            false => self.graph.op(Op::Or, [copies, word]),
        }
    }

    /// In the top bit of each lane, whether the lane is not zero.
    pub fn non_zero(&mut self, word: Value) -> Value {
        let (tops, graph) = (self.tops(), &mut *self.graph);
        let rest = graph.constant(32, !tops);
        match self.size {
            16 => on_halves(graph, Op::UAddSat, &[word, rest]),
            _ if graph.facts(word).max() & tops == 0 => term!(graph, (Add word rest)),
            _ => term!(graph, (Or (Add (And word rest) rest) word)),
        }
    }

    /// In the top bit of each lane, whether `less`, which is `Ult` or `Slt`, does not hold.
    pub fn at_least(&mut self, less: Op, a: Value, b: Value) -> Value {
        let (tops, graph) = (self.tops(), &mut *self.graph);
        let rest = term!(graph, (Sub [Or a tops] [And b !tops]));
        if (graph.facts(a).max() | graph.facts(b).max()) & tops == 0 {
            return rest;
        }
        // Where the top bits differ, they decide.
        term!(graph, (Bfi (Xor a b) {if less == Op::Ult { a } else { b }} rest))
    }

    /// Each lane from one word if its top bit in `tops` is set, and else from the other.
    pub fn choice(&mut self, tops: Value, chosen: Value, other: Value) -> Value {
        let (top_bits, permutes) = (self.tops(), self.has(Features::GFX8));
        let graph = &mut *self.graph;
        let lanes = match self.size {
            16 => {
                let last = graph.constant(32, splat(15, 16));
                on_halves(graph, Op::AShr, &[tops, last])
            }
            // These selectors spread the top bits of the odd bytes.
            8 if permutes => {
                let raised = lowered(graph, tops, -8);
                permuted(graph, [tops, raised], [10, 8, 11, 9])
            }
            size => {
                let bits = term!(graph, [And tops top_bits]);
                term!(graph, (Sub [Shl bits 1] [LShr bits u64::from(size - 1)]))
            }
        };
        match other.constant() {
            Some(0) => term!(graph, (And lanes chosen)),
            _ => term!(graph, (Bfi lanes chosen other)),
        }
    }
}
