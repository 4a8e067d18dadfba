//! A claim as queries to an SMT solver.

use super::smt::{self, CostlyOperators, Script, SmtValue};
use super::{ClaimOutcome, Solver, SolverAnswer, SolverError};
use crate::verify::rule::Claim;

fn query(claim: &Claim, detail: CostlyOperators) -> String {
    let (script, _, formulas) = negation(claim, detail);
    script.query(&formulas, &[])
}

/// Whether it has products, quotients or float sums, once its operators are defined.
pub(super) fn has_costly_operators(claim: &Claim) -> bool {
    query(claim, CostlyOperators::Abstract) != query(claim, CostlyOperators::Exact)
}

/// Tries abstraction first. Only the last, exact query can refute.
pub(super) fn decide(claim: &Claim, solver: &mut Solver) -> Result<ClaimOutcome, SolverError> {
    if has_costly_operators(claim)
        && solver.check(&query(claim, CostlyOperators::Abstract), &[])? == SolverAnswer::Unsat
    {
        return Ok(ClaimOutcome::Holds);
    }
    let (script, terms, formulas) = negation(claim, CostlyOperators::Exact);
    // Asking for values from the start would make the solver relate every float to its bits.
    let names: Vec<String> = terms.iter().map(SmtValue::to_string).collect();
    Ok(match solver.check(&script.query(&formulas, &[]), &[])? {
        SolverAnswer::Unsat => ClaimOutcome::Holds,
        SolverAnswer::Unknown => ClaimOutcome::Unknown,
        SolverAnswer::Sat(_) => match solver.check(&script.query(&formulas, &names), &names)? {
            SolverAnswer::Sat(bits) => ClaimOutcome::Fails(bits),
            _ => ClaimOutcome::Unknown,
        },
    })
}

/// A script with the value of each term, and the formulas that say that the conditions hold.
fn export(claim: &Claim, detail: CostlyOperators) -> (Script, Vec<SmtValue>, Vec<String>) {
    let mut script = Script::new(claim.mode, detail);
    let mut terms = claim.variables().iter().map(|variable| script.unknown(variable.width)).collect();
    claim.evaluate(&mut script, &mut terms, |script, term, value| match claim.nodes[term].op.is_arithmetic() {
        true => script.with_any_nan(value),
        false => value,
    });
    let conditions = claim.conditions.iter().map(|&condition| smt::is_set(terms[condition], 0)).collect();
    (script, terms, conditions)
}

/// As [`export`], with one more formula: that the sides differ.
fn negation(claim: &Claim, detail: CostlyOperators) -> (Script, Vec<SmtValue>, Vec<String>) {
    let (mut script, terms, mut formulas) = export(claim, detail);
    let compared = |side: usize| if claim.allows_any_nan() { script.as_float(terms[side]) } else { terms[side].bits };
    let [left, right] = [claim.left, claim.right].map(compared);
    formulas.push(format!("(distinct {left} {right})"));
    (script, terms, formulas)
}
