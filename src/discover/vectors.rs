//! Test vectors for a piece.

use indexmap::IndexMap;
use rustc_hash::FxBuildHasher;

use super::known::VariableFacts;
use super::piece::TermPiece;
use super::term::{Point, RuleTerm};
use crate::ir::bits::mask;
use crate::ir::float::Format;
use crate::ir::{Concrete, Domain, FloatMode, Node, Op, Word};
use crate::verify::Values;
use crate::verify::batch::VECTORS;
use crate::verify::inputs::fitted;

const POINTS: usize = 8 * VECTORS;
/// Draws made to find a value of which all that is known holds.
const ATTEMPTS: usize = 20;

/// Draws values for variables.
pub struct Draws {
    values: Values,
    has_floats: bool,
    count: usize,
}

impl Draws {
    /// Some values will be near the constants.
    pub fn new(seed: u64, constants: impl Iterator<Item = Word>, piece: &TermPiece) -> Self {
        let nodes: Vec<Node> = constants.map(|word| Node::constant(word.width, word.bits)).collect();
        Self { values: Values::new(seed, &nodes), has_floats: piece.has_floats(), count: 0 }
    }

    /// The first point, and every fourth, is nothing special.
    pub fn point(&mut self, variables: &[VariableFacts]) -> Option<Point> {
        let mut point = Point::default();
        let is_plain = self.count.is_multiple_of(4);
        self.count += 1;
        for (number, known) in variables.iter().enumerate() {
            let (width, facts, values) = (known.width, known.facts(), &mut self.values);
            let mut draw = || match Format::try_of(width).filter(|_| self.has_floats) {
                Some(format) if is_plain && values.rng.u8(..4) > 0 => values.moderate(format),
                _ if is_plain => values.rng.u64(..),
                _ if number > 0 && values.rng.u8(..8) == 0 => point[values.rng.usize(..number)].bits,
                _ => values.any(width),
            };
            let bits = (0..ATTEMPTS).map(|_| fitted(draw() & mask(width), facts)).find(|&bits| facts.admit(bits))?;
            point[number] = Word { bits, width };
        }
        Some(point)
    }
}

/// Points, with the value of a piece at each. The first ones take as many different ways through it as can be.
pub struct SamplePoints {
    pub points: Vec<Point>,
    pub results: Vec<u64>,
    mode: FloatMode,
}

impl SamplePoints {
    /// `None` if values that fit the variables are too rare.
    pub fn draw(piece: &TermPiece, variables: &[VariableFacts]) -> Option<Self> {
        let literals =
            piece.term.parts().into_iter().filter_map(|it| Some(Word { bits: it.as_literal()?, width: it.width }));
        let mut draws = Draws::new(0, literals, piece);
        let mut counts = IndexMap::<u64, usize, FxBuildHasher>::default();
        let mut ranked = Vec::with_capacity(POINTS);
        for point in (0..POINTS).filter_map(|_| draws.point(variables)) {
            let mut path = Path { concrete: Concrete(piece.mode), turns: 0 };
            let result = piece.term.evaluate(&mut path, &point).bits;
            let earlier = counts.entry(path.turns).or_default();
            ranked.push((*earlier, point, result));
            *earlier += 1;
        }
        ranked.sort_by_key(|&(earlier, ..)| earlier);
        let (points, results) = ranked.iter().map(|&(_, point, result)| (point, result)).unzip();
        (ranked.len() >= VECTORS).then_some(Self { points, results, mode: piece.mode })
    }

    pub fn agree_with(&self, term: &RuleTerm) -> bool {
        let value = |point: &Point| term.evaluate(&mut Concrete(self.mode), point).bits;
        self.points.iter().map(value).eq(self.results.iter().copied())
    }
}

/// Evaluation that notes how each compare came out, and which operand each choice took.
struct Path {
    concrete: Concrete,
    turns: u64,
}

impl Domain for Path {
    type Value = Word;

    fn width(&self, value: Word) -> u8 {
        value.width
    }

    fn constant(&mut self, width: u8, bits: u64) -> Word {
        self.concrete.constant(width, bits)
    }

    fn apply(&mut self, op: Op, width: u8, operands: &[Word]) -> Word {
        let result = self.concrete.apply(op, width, operands);
        let taken = operands.iter().position(|&operand| operand == result).unwrap_or(3);
        self.turns = self.turns.rotate_left(2) ^ if width == 1 { result.bits } else { taken as u64 };
        result
    }
}
