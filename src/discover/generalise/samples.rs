//! Other values for a rule's symbols, on which to tell a true generalisation from a coincidence.

use crate::discover::idiom::Fillers;
use crate::discover::piece::TermPiece;
use crate::discover::term::{FIRST_SYMBOL, OperandPurpose, Point, RuleTerm, TermHead};
use crate::discover::vectors::Draws;
use crate::ir::bits::mask;
use crate::ir::{Concrete, FloatMode, Word};
use crate::verify::Values;

const SAMPLES: usize = 600;
/// At how many values of the variables each choice of the symbols is tried.
const POINTS: usize = 12;

/// A symbol, and a term over the others that has the same value in the piece.
pub type SymbolRelation = (RuleTerm, RuleTerm);

/// Points that share their symbols' values, each with the value of the left side there.
pub struct PointSample(Vec<(Point, Word)>);

impl PointSample {
    /// A point at which the right side differs from the left.
    pub fn refutation(&self, right: &RuleTerm, mode: FloatMode) -> Option<Point> {
        self.0.iter().find(|(point, left)| right.evaluate(&mut Concrete(mode), point) != *left).map(|&(point, _)| point)
    }

    pub fn point(&self) -> Point {
        self.0[0].0
    }
}

fn number_of(symbol: &RuleTerm) -> Option<usize> {
    if let TermHead::Unknown(number) = symbol.head { Some(number) } else { None }
}

/// How the symbols of a left side relate at a point.
pub fn relations(left: &RuleTerm, point: &Point, mode: FloatMode) -> Vec<SymbolRelation> {
    let fillers = Fillers::of(left);
    let value = |term: &RuleTerm| term.evaluate(&mut Concrete(mode), point);
    let mut relations = Vec::new();
    for (role, symbols) in [(OperandPurpose::Amount, &fillers.amounts), (OperandPurpose::Value, &fillers.constants)] {
        for symbol in symbols.iter().filter(|symbol| symbol.has_symbols()) {
            let others = fillers.synthesised(role, symbol.width).into_iter().filter(|it| !it.parts().contains(&symbol));
            let equal = others.filter(|other| other.has_symbols() && value(other) == value(symbol));
            relations.extend(equal.map(|other| (symbol.clone(), other)));
        }
    }
    relations
}

/// `own` has the values that the symbols have in the piece.
pub fn draw(piece: &TermPiece, left: &RuleTerm, own: &Point, relations: &[SymbolRelation]) -> Vec<PointSample> {
    let Fillers { amounts, constants, .. } = Fillers::of(left);
    let free: Vec<_> = piece.variables.iter().map(|known| known.forgotten()).collect();
    let widest = left.parts().iter().map(|part| u64::from(part.width)).fold(1, u64::max);
    let (mut values, mut concrete) = (Values::new(0, &[]), Concrete(piece.mode));
    let mut samples = Vec::with_capacity(SAMPLES);
    for seed in 0..SAMPLES as u64 {
        let mut symbols = *own;
        for number in amounts.iter().filter_map(number_of) {
            symbols[number].bits = match values.rng.u8(..8) {
                0..3 => own[number].bits,
                3 => values.rng.u64(..2 * widest),
                _ => values.rng.u64(..widest),
            };
        }
        for number in constants.iter().filter_map(number_of) {
            let Word { bits, width } = own[number];
            let changed = match values.rng.u8(..8) {
                0..3 => bits,
                3 => bits << values.rng.u8(..width),
                4 => bits >> values.rng.u8(..width),
                _ => values.any(width),
            };
            symbols[number].bits = changed & mask(width);
        }
        // A relation that the rule rests on would seldom hold by chance.
        for (symbol, other) in relations.iter().filter(|_| seed.is_multiple_of(4) && values.rng.bool()) {
            let value = other.evaluate(&mut concrete, &symbols);
            number_of(symbol).into_iter().for_each(|number| symbols[number] = value);
        }
        let near =
            amounts.iter().chain(&constants).map(|constant| constant.evaluate(&mut Concrete(piece.mode), &symbols));
        let mut draws = Draws::new(seed, near, piece);
        // Some samples forget what was known, to show how much of that is needed.
        let variables = if seed.is_multiple_of(3) { &free } else { &piece.variables };
        let evaluated = |mut point: Point| {
            point[FIRST_SYMBOL..].copy_from_slice(&symbols[FIRST_SYMBOL..]);
            (point, left.evaluate(&mut concrete, &point))
        };
        let points: Vec<_> = (0..POINTS).filter_map(|_| draws.point(variables)).map(evaluated).collect();
        samples.extend((!points.is_empty()).then_some(PointSample(points)));
    }
    samples
}
