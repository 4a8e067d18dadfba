//! A claim as queries to an SMT solver.

use super::smt::{self, Detail, Script, Value};
use super::{Answer, Outcome, Solver, SolverError};
use crate::verify::rule::Claim;

fn query(claim: &Claim, detail: Detail) -> String {
    let (script, _, formulas) = negation(claim, detail);
    script.query(&formulas, &[])
}

/// Whether it has products, quotients or float sums, once its operators are defined.
pub(super) fn has_costly_operators(claim: &Claim) -> bool {
    query(claim, Detail::Abstract) != query(claim, Detail::Exact)
}

/// Tries abstraction first. Only the last, exact query can refute.
pub(super) fn decide(claim: &Claim, solver: &mut Solver) -> Result<Outcome, SolverError> {
    if has_costly_operators(claim) && solver.check(&query(claim, Detail::Abstract), &[])? == Answer::Unsat {
        return Ok(Outcome::Holds);
    }
    let (script, terms, formulas) = negation(claim, Detail::Exact);
    // Asking for values from the start would make the solver relate every float to its bits.
    let names: Vec<String> = terms.iter().map(Value::to_string).collect();
    Ok(match solver.check(&script.query(&formulas, &[]), &[])? {
        Answer::Unsat => Outcome::Holds,
        Answer::Unknown => Outcome::Unknown,
        Answer::Sat(_) => match solver.check(&script.query(&formulas, &names), &names)? {
            Answer::Sat(bits) => Outcome::Fails(bits),
            _ => Outcome::Unknown,
        },
    })
}

/// A script with the value of each term, and the formulas that say that the conditions hold.
fn export(claim: &Claim, detail: Detail) -> (Script, Vec<Value>, Vec<String>) {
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
fn negation(claim: &Claim, detail: Detail) -> (Script, Vec<Value>, Vec<String>) {
    let (mut script, terms, mut formulas) = export(claim, detail);
    let compared = |side: usize| if claim.allows_any_nan() { script.as_float(terms[side]) } else { terms[side].bits };
    let [left, right] = [claim.left, claim.right].map(compared);
    formulas.push(format!("(distinct {left} {right})"));
    (script, terms, formulas)
}
