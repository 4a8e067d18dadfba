//! From one equal pair of terms to proved rules that are as general as can be found.

mod conditions;
mod samples;
mod symbols;

use super::equation::Equation;
use super::piece::TermPiece;
use super::search::RuleCandidate;
use super::term::RuleTerm;
use super::vectors::SamplePoints;
use crate::verify::proof::{RuleVerdict, prove_briefly};
use symbols::SymbolicSides;

/// What the prover may spend on each step of a proof, and of one at a width that the batch has not shown a need for.
const CONFLICTS: u64 = 16_000;
const CONFLICTS_AT_OTHER_WIDTHS: u64 = 1000;

/// The candidate as it stands and unproved, on condition of all that was known, if it needs any of that.
pub fn provisional(RuleCandidate { piece, right, .. }: &RuleCandidate) -> Equation {
    let free: Vec<_> = piece.variables.iter().map(|known| known.forgotten()).collect();
    let needs_nothing =
        free == piece.variables || SamplePoints::draw(piece, &free).is_some_and(|it| it.agree_with(right));
    let conditions = if needs_nothing { Vec::new() } else { all_that_is_known(piece) };
    Equation::new(piece.term.clone(), right.clone(), conditions)
}

fn all_that_is_known(piece: &TermPiece) -> Vec<RuleTerm> {
    let variables = piece.variables.iter().enumerate();
    variables.flat_map(|(number, known)| known.conditions(&RuleTerm::unknown(known.width, number))).collect()
}

/// Proved rules that include the candidate, each more general than the one before. There are none if it is not proved.
pub fn proved_forms(candidate: &RuleCandidate) -> Vec<Equation> {
    let Some(literal) = conditions::weakest(SymbolicSides::literal(candidate)) else { return Vec::new() };
    let mut forms = vec![literal];
    forms.extend(SymbolicSides::of(candidate).and_then(conditions::weakest));
    forms.extend(forms.last().and_then(at_other_widths));
    forms.dedup();
    forms
}

fn at_other_widths(equation: &Equation) -> Option<Equation> {
    let (_, own) = equation.first_word()?;
    let at = |widths: Vec<u8>| Equation { widths, ..equation.clone() };
    let is_proved = |width: u8| {
        at(vec![width])
            .rule()
            .is_some_and(|rule| prove_briefly(&rule, CONFLICTS_AT_OTHER_WIDTHS) == RuleVerdict::Proved)
    };
    // With just one width stated, the others may be inferred in more ways than were proved.
    let patterns = |it: &Equation| Some(it.rule()?.instances.iter().map(|it| it.pattern.clone()).collect::<Vec<_>>());
    if patterns(&at(vec![own]))? != patterns(equation)? {
        return None;
    }
    let mut widths: Vec<u8> = [16, 32, 64].into_iter().filter(|&width| width != own && is_proved(width)).collect();
    if widths.is_empty() {
        return None;
    }
    widths.push(own);
    widths.sort_unstable();
    Some(at(widths))
}
