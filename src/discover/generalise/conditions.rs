//! Infers the weakest conditions under which two sides can be proved equal.
//!
//! Conditions are picked from those that hold in the piece, so as to rule out every known counterexample and as few
//! other samples as can be. The prover then either agrees, or gives one more counterexample.

use indexmap::IndexSet;

use super::symbols::SymbolicSides;
use super::{CONFLICTS, all_that_is_known};
use crate::analysis::{Facts, Transfer};
use crate::discover::equation::Equation;
use crate::discover::idiom::{Fillers, IdiomList};
use crate::discover::term::{FIRST_SYMBOL, NAMES, Point, RuleTerm, TermHead};
use crate::ir::{Concrete, FloatMode, Op};
use crate::verify::proof::{RuleVerdict, prove_briefly};
use crate::verify::rule::Fault;

const MAX_COUNTEREXAMPLES: usize = 40;
/// A rule with more conditions than this describes its samples, and no law.
const MAX_CONDITIONS: usize = 6;

/// A condition, and whether it holds at each point where the sides are equal and at each where they differ.
struct SampledCondition {
    term: RuleTerm,
    at_equal: Vec<bool>,
    at_unequal: Vec<bool>,
}

fn holds(condition: &RuleTerm, point: &Point, mode: FloatMode) -> bool {
    condition.evaluate(&mut Concrete(mode), point).bits == 1
}

/// A proved rule, unless none is found.
pub fn weakest(symbolic: SymbolicSides) -> Option<Equation> {
    let SymbolicSides { piece, left, right, own, samples, .. } = &symbolic;
    let (mode, mut equal, mut unequal) = (piece.mode, Vec::new(), Vec::new());
    for sample in samples {
        match sample.refutation(right, mode) {
            Some(point) => unequal.push(point),
            None => equal.push(sample.point()),
        }
    }
    let atom = |term: RuleTerm| {
        let at = |points: &[Point]| points.iter().map(|point| holds(&term, point, mode)).collect();
        SampledCondition { at_equal: at(&equal), at_unequal: at(&unequal), term }
    };
    let mut atoms: Vec<SampledCondition> = true_conditions(&symbolic).into_iter().map(atom).collect();
    let (mut flushing, mut unequal) = (Vec::new(), unequal.len());
    for _ in 0..MAX_COUNTEREXAMPLES {
        let conditions = cover(&atoms, equal.len(), unequal)?;
        let equation = Equation { flushing: flushing.clone(), ..with_pins_inlined(&symbolic, conditions) };
        let example = match prove_briefly(&equation.rule()?, CONFLICTS) {
            RuleVerdict::Proved => return (equation.conditions.len() <= MAX_CONDITIONS).then_some(equation),
            RuleVerdict::Refuted(Fault::Unsound(example)) => example,
            _ => return None,
        };
        let mut point = *own;
        for (name, word) in example.variables {
            point[NAMES.iter().position(|&known| known == name)?] = word;
        }
        let other_mode = example.setting.flushing.iter().find(|&&(width, flushes)| flushes != mode.flushes(width));
        let [left, right] = [left, right].map(|side| side.evaluate(&mut Concrete(mode), &point));
        if let Some(&(width, flushes)) = other_mode.filter(|_| left == right) {
            flushing.push((width, !flushes));
        } else {
            atoms.iter_mut().for_each(|atom| atom.at_unequal.push(holds(&atom.term, &point, mode)));
            unequal += 1;
        }
    }
    None
}

/// The conditions that the analyses prove of the piece. The last ones leave nothing general.
fn true_conditions(SymbolicSides { piece, left, right, own, relations, .. }: &SymbolicSides) -> Vec<RuleTerm> {
    let (fillers, made) = (Fillers::of(left), Fillers::of(right));
    let equality = |a: &RuleTerm, b: RuleTerm| RuleTerm::apply(Op::Eq, 1, vec![a.clone(), b]);
    let mut conditions = IndexSet::<RuleTerm>::from_iter(fillers.phrases(IdiomList::Conditions, 1));
    // A constant of the right side is tested alone or with values. Tests that tie it to its own sources are riddles.
    let is_made = |constant: &RuleTerm| matches!(constant.head, TermHead::Phrase(_));
    let alone = Fillers { values: fillers.values.clone(), ..Fillers::default() };
    for amount in made.amounts.into_iter().filter(is_made) {
        conditions.extend(Fillers { amounts: vec![amount], ..alone.clone() }.phrases(IdiomList::Conditions, 1));
    }
    for constant in made.constants.into_iter().filter(is_made) {
        conditions.extend(Fillers { constants: vec![constant], ..alone.clone() }.phrases(IdiomList::Conditions, 1));
    }
    conditions.extend(relations.iter().map(|(symbol, other)| equality(symbol, other.clone())));
    conditions.extend(all_that_is_known(piece));
    let symbols = own.iter().enumerate().skip(FIRST_SYMBOL).filter(|(_, word)| word.width > 0);
    let facts_of = |number: usize| match piece.variables.get(number) {
        Some(known) => known.facts(),
        None => Facts::constant(own[number].width.max(1), own[number].bits),
    };
    let facts: Vec<Facts> = (0..own.len()).map(facts_of).collect();
    conditions.retain(|condition| condition.evaluate(&mut Transfer(piece.mode), &facts).ones == 1);
    // Of conditions that say the same, the first is picked.
    conditions.sort_by_cached_key(|condition| condition.parts().len());
    let pins = symbols.map(|(number, word)| {
        equality(&RuleTerm::unknown(word.width, number), RuleTerm::literal(word.width, word.bits))
    });
    conditions.into_iter().chain(pins).collect()
}

/// Conditions that together rule out all points where the sides differ. `None` if there are none.
fn cover(atoms: &[SampledCondition], equal: usize, unequal: usize) -> Option<Vec<RuleTerm>> {
    let (mut equal, mut left): (Vec<usize>, Vec<usize>) = ((0..equal).collect(), (0..unequal).collect());
    let mut chosen = Vec::<&SampledCondition>::new();
    while !left.is_empty() {
        let failing = |truths: &[bool], points: &[usize]| points.iter().filter(|&&point| !truths[point]).count() as f64;
        let price =
            |atom: &SampledCondition| (failing(&atom.at_equal, &equal) + 1.0) / failing(&atom.at_unequal, &left);
        let priced = atoms.iter().map(|atom| (price(atom), atom)).filter(|(price, _)| price.is_finite());
        let (_, best) = priced.min_by(|a, b| a.0.total_cmp(&b.0))?;
        equal.retain(|&point| best.at_equal[point]);
        left.retain(|&point| best.at_unequal[point]);
        chosen.push(best);
    }
    // Given the others, a condition may be needless, or a weaker one may do.
    for _ in 0..chosen.len() {
        chosen.remove(0);
        let is_left = |&point: &usize| chosen.iter().all(|other| other.at_unequal[point]);
        let left: Vec<usize> = (0..unequal).filter(is_left).collect();
        let enough =
            atoms.iter().filter(|other| !left.is_empty() && left.iter().all(|&point| !other.at_unequal[point]));
        let weakness =
            |atom: &&SampledCondition| atom.at_equal.iter().chain(&atom.at_unequal).filter(|&&holds| holds).count();
        chosen.extend(enough.rev().max_by_key(weakness));
    }
    Some(chosen.into_iter().map(|atom| atom.term.clone()).collect())
}

/// The rule, in which each symbol that must have its own value is a literal again.
fn with_pins_inlined(
    SymbolicSides { piece, left, right, own, .. }: &SymbolicSides,
    conditions: Vec<RuleTerm>,
) -> Equation {
    let is_pin = |it: &RuleTerm| it.op() == Some(Op::Eq) && it.operands[1].as_literal().is_some();
    let (pins, conditions): (Vec<RuleTerm>, Vec<RuleTerm>) = conditions.into_iter().partition(is_pin);
    let is_pinned = |symbol: &&RuleTerm| pins.iter().any(|pin| pin.operands[0] == **symbol);
    let mut inline = |part: &RuleTerm| {
        let mut symbols = part.parts().into_iter().filter(|it| matches!(it.head, TermHead::Unknown(FIRST_SYMBOL..)));
        let is_fixed = part.is_constant() && part.has_symbols() && symbols.all(|symbol| is_pinned(&symbol));
        is_fixed.then(|| RuleTerm::literal(part.width, part.evaluate(&mut Concrete(piece.mode), own).bits))
    };
    let [left, right] = [left, right].map(|side| side.rewritten(&mut inline));
    let conditions = conditions.iter().map(|condition| condition.rewritten(&mut inline));
    Equation::new(left, right, conditions.filter(|condition| condition.as_literal().is_none()).collect())
}
