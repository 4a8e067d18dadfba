//! Small integers to halves by a biased exponent. Put in the fraction of 1024.0, `n` makes 1024 + `n`, so one packed
//! sum converts two of them.

use super::gather::Gatherer;
use super::lane::Lane;
use super::swar::{on_halves, splat};
use crate::egraph::Value;
use crate::ir::bits::{mask, sign_bit, signed};
use crate::ir::float::Format;
use crate::ir::{Domain, Id, Op};
use crate::target::Features;

const FRACTION_BITS: u8 = 10;

/// An f16 holds every integer up to this size.
const EXACT: i64 = 2 << FRACTION_BITS;

/// One lane's share of the work.
struct Biased {
    /// The integer's bits within a power of two.
    lane: Lane,
    /// Its sign bit, which is flipped to make it unsigned.
    flip: u64,
    /// The f16 that is then added.
    addend: u64,
    /// The addend takes in a constant that the source adds first.
    saves_sum: bool,
}

impl Gatherer<'_, '_> {
    pub(super) fn converted(&mut self, classes: &[Option<Id>]) -> Option<Value> {
        if !self.graph.mode().is_regular_at(16) {
            return None;
        }
        let (mut low, mut high) = (self.biased(classes[0]?)?, self.biased(classes[1]?)?);
        // Where each constant takes a move, a permute pays only if sums are saved too.
        let is_in_place = high.lane.offset == low.lane.offset + 16;
        if !is_in_place && !low.saves_sum && !self.has(Features::LONG_LITERAL) {
            return None;
        }
        // The signs of all the fields of a word are flipped at once, for all its pairs.
        if let Some(signs) = self.signs_of_word(&low).filter(|&signs| Some(signs) == self.signs_of_word(&high))
            && low.lane.class == high.lane.class
        {
            (low.lane.flipped, high.lane.flipped, low.flip, high.flip) = (signs, signs, 0, 0);
        }
        let word = self.gather(&[low.lane, high.lane])?;
        let word = self.graph.op_with(Op::Xor, word, high.flip << 16 | low.flip);
        let addends = self.graph.constant(32, high.addend << 16 | low.addend);
        Some(on_halves(self.graph, Op::FAdd, &[word, addends]))
    }

    /// The top bits of a word's fields, if the integer is one of them, and signed.
    fn signs_of_word(&self, Biased { lane, flip, .. }: &Biased) -> Option<u64> {
        let (size, start) = (lane.keep.count_ones() as u8, lane.read().trailing_zeros() as u8);
        let is_field = matches!(size, 2 | 4 | 8) && start % size == 0 && lane.read() == mask(size) << start;
        let is_signed = lane.keep >> 1 < *flip && lane.keep & flip != 0;
        (is_field && is_signed && self.view.width(lane.class) == 32).then(|| splat(sign_bit(size), size))
    }

    fn biased(&self, half: Id) -> Option<Biased> {
        let (integer, constant) = self.without_constant(self.converted_integer(half)?);
        let (least, greatest) = self.view.facts(integer).signed_range();
        let size = (64 - (greatest.max(0) | !least.min(-1)).leading_zeros()) as u8 + u8::from(least < 0);
        let spare = FRACTION_BITS.checked_sub(size)?;
        let sign = if least < 0 { 1 << (size - 1) } else { 0 };

        // A field need not be shifted down: a smaller power of two has a lower place for its units.
        let field = Lane { care: mask(16), ..Lane::field(integer, 0, size) }.followed(self.view, self.skeleton);
        let places = [16, 8].map(|unit| field.offset.rem_euclid(unit) as u8);
        let place = places.into_iter().find(|&place| place <= spare).unwrap_or(0);
        let (format, bias) = (Format::of(16), 1 << (FRACTION_BITS - place));
        let mut lane = field.moved_up(place);
        lane.ones |= format.encode(bias as f64);
        let addend = Some(constant - sign - bias).filter(|addend| addend.abs() <= EXACT)?;
        Some(Biased {
            lane,
            flip: (sign as u64) << place,
            addend: format.encode(addend as f64),
            saves_sum: constant != 0,
        })
    }

    /// The class whose signed value an f16 is converted from.
    fn converted_integer(&self, half: Id) -> Option<Id> {
        let mut node = self.skeleton.node(half);
        if node.op == Op::FpTrunc {
            node = self.skeleton.node(node[0]);
        }
        let is_signed = match node.op {
            Op::SiToFp => true,
            Op::UiToFp => self.view.facts(node[0]).signed_range().0 >= 0,
            _ => false,
        };
        (is_signed && self.view.width(node[0]) > 1).then(|| node[0])
    }

    /// A signed value as the sum of a class and a constant, both small, or as itself and zero.
    fn without_constant(&self, integer: Id) -> (Id, i64) {
        let is_small = |class: Id| {
            let (least, greatest) = self.view.facts(class).signed_range();
            self.view.width(class) > 1 && -EXACT < least && greatest < EXACT
        };
        let mut node = self.skeleton.node(integer);
        if matches!(node.op, Op::Trunc | Op::SExt) && is_small(node[0]) {
            node = self.skeleton.node(node[0]);
        }
        let parts = matches!(node.op, Op::Add | Op::Sub).then(|| self.view.with_constant(node)).flatten();
        let parts = parts.map(|(class, bits)| (class, signed(bits, node.width)));
        match parts.filter(|&(class, constant)| is_small(class) && (-EXACT..EXACT).contains(&constant)) {
            Some((class, constant)) => (class, if node.op == Op::Sub { -constant } else { constant }),
            None => (integer, 0),
        }
    }
}
