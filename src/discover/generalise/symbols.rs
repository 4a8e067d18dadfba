//! Puts symbols in place of the left side's constants, and terms over those in place of the right side's.

use indexmap::IndexMap;
use rustc_hash::FxHashMap;

use super::samples::{self, PointSample, SymbolRelation};
use crate::discover::idiom::{Fillers, for_each_choice};
use crate::discover::piece::TermPiece;
use crate::discover::search::RuleCandidate;
use crate::discover::term::{FIRST_SYMBOL, OperandPurpose, Point, RuleTerm};
use crate::ir::bits::{mask, sign_bit};
use crate::ir::{Concrete, Op, Word};
use crate::pattern::MAX_VARIABLES;

/// How many ways to write the right side's constants are tried on the samples.
const MAX_RIGHT_SIDES: f64 = 256.0;
/// A later way must hold on more samples by this fraction, since any holds on a few more by luck.
const LUCK: usize = 8;

/// Two sides with symbols, which are equal for some values of those.
pub struct SymbolicSides<'s> {
    pub piece: &'s TermPiece,
    pub left: RuleTerm,
    pub right: RuleTerm,
    /// The values that the symbols have in the piece.
    pub own: Point,
    pub relations: Vec<SymbolRelation>,
    pub samples: Vec<PointSample>,
}

impl<'s> SymbolicSides<'s> {
    fn new(piece: &'s TermPiece, left: RuleTerm, right: RuleTerm, mut own: Point) -> Self {
        own.iter_mut().zip(&piece.variables).for_each(|(word, known)| word.width = known.width);
        let relations = samples::relations(&left, &own, piece.mode);
        let samples = samples::draw(piece, &left, &own, &relations);
        Self { piece, left, right, own, relations, samples }
    }

    /// With no symbol at all.
    pub fn literal(RuleCandidate { piece, right, .. }: &'s RuleCandidate) -> Self {
        Self::new(piece, piece.term.clone(), right.clone(), Point::default())
    }

    /// `None` if the piece has no constant that is worth a symbol.
    pub fn of(RuleCandidate { piece, right, .. }: &'s RuleCandidate) -> Option<Self> {
        let (mut own, mut next) = (Point::default(), FIRST_SYMBOL);
        let mut symbol_for = |op: Op, slot: usize, literal: &RuleTerm| {
            let (bits, width) = (literal.as_literal()?, literal.width);
            let is_special = [0, mask(width), sign_bit(width), sign_bit(width) - 1].contains(&bits);
            if is_special || next == MAX_VARIABLES || OperandPurpose::of(op, slot) == OperandPurpose::Variant(Op::FCmp)
            {
                return None;
            }
            own[next] = Word { bits, width };
            next += 1;
            Some(RuleTerm::unknown(width, next - 1))
        };
        let mut renamed = FxHashMap::default();
        let left = with_constants(&piece.term, &mut renamed, &mut symbol_for);
        let mut symbolic = left.has_symbols().then(|| Self::new(piece, left, right.clone(), own))?;
        symbolic.right = symbolic.most_general_right(&renamed);
        Some(symbolic)
    }

    /// Of the ways to make the right side's constants from the symbols, the one that holds on most samples.
    fn most_general_right(&self, shared: &FxHashMap<RuleTerm, RuleTerm>) -> RuleTerm {
        let (fillers, mode) = (Fillers::of(&self.left), self.piece.mode);
        let mut ways = IndexMap::<(Op, usize, RuleTerm), Vec<RuleTerm>>::new();
        with_constants(&self.right, &mut shared.clone(), &mut |op, slot, literal| {
            let mut made = fillers.synthesised(OperandPurpose::of(op, slot), literal.width);
            let is_general = |it: &RuleTerm| {
                let is_literal = |part: &RuleTerm| part.as_literal().is_some();
                it.has_symbols() || !(is_literal(it) || it.operands.iter().any(is_literal))
            };
            let value = |it: &RuleTerm| it.evaluate(&mut Concrete(mode), &self.own).bits;
            // Any number of terms come to zero by chance.
            let is_plain = OperandPurpose::of(op, slot) != OperandPurpose::Amount && literal.as_literal() == Some(0);
            made.retain(|it| !is_plain && is_general(it) && Some(value(it)) == literal.as_literal());
            ways.insert((op, slot, literal.clone()), made);
            None
        });
        let open = ways.values().filter(|made| !made.is_empty()).count().max(1);
        let each = (MAX_RIGHT_SIDES.powf(1.0 / open as f64) as usize).max(2);
        let choices: Vec<Vec<&RuleTerm>> =
            ways.iter().map(|((_, _, literal), made)| made.iter().take(each - 1).chain([literal]).collect()).collect();
        let mut best = (0, self.right.clone());
        for_each_choice(&choices, |chosen| {
            let mut choice =
                |op, slot, literal: &RuleTerm| Some(chosen[ways.get_index_of(&(op, slot, literal.clone()))?].clone());
            let right = with_constants(&self.right, &mut shared.clone(), &mut choice);
            let holding = self.samples.iter().filter(|sample| sample.refutation(&right, mode).is_none()).count();
            if holding > best.0 + best.0 / LUCK {
                best = (holding, right);
            }
        });
        best.1
    }
}

/// A term with other terms in place of some literals, each of which is offered with its operator and its place.
/// An operation that `renamed` has is replaced as a whole, and each other one is added to that.
fn with_constants(
    term: &RuleTerm,
    renamed: &mut FxHashMap<RuleTerm, RuleTerm>,
    replace: &mut impl FnMut(Op, usize, &RuleTerm) -> Option<RuleTerm>,
) -> RuleTerm {
    let Some(op) = term.op() else { return term.clone() };
    if let Some(known) = renamed.get(term) {
        return known.clone();
    }
    let operand = |(slot, operand): (usize, &RuleTerm)| match operand.as_literal() {
        Some(_) => replace(op, slot, operand).unwrap_or_else(|| operand.clone()),
        None => with_constants(operand, renamed, replace),
    };
    let new = RuleTerm::apply(op, term.width, term.operands.iter().enumerate().map(operand).collect());
    renamed.insert(term.clone(), new.clone());
    new
}
