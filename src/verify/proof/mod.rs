//! Proving rules, with an SMT solver and, for products, with algebra.

mod algebra;
mod polynomial;
mod products;
mod smt;
mod smt_float;
mod solver;

pub use smt::{Detail, Script, Value};
pub use solver::{Answer, Solver, SolverError, SolverOptions};

use super::rule::{Claim, Counterexample, Fault, Finding, Setting, search};
use crate::ir::Op;
use crate::rules::Rule;

/// Assignments tried on a claim that the solver left undecided.
const TRIALS: u32 = 300_000;

#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Verdict {
    Proved,
    /// Proved at f16. In these wider settings it defeated the solver, and passed tests.
    ProvedAtHalf(Vec<Setting>),
    Refuted(Fault),
    Undecided(Vec<Setting>),
}

enum Outcome {
    Holds,
    Vacuous,
    Fails(Counterexample),
    Unknown,
}

/// Proves a rule at each width and in each mode that it is enabled for.
pub fn prove(rule: &Rule, solver: &mut Solver) -> Result<Verdict, SolverError> {
    let mut claims: Vec<Claim> =
        rule.instances.iter().flat_map(|instance| Claim::in_each_mode(rule, instance)).collect();
    // Narrow claims are the quickest to refute.
    claims.sort_by_key(|claim| claim.nodes.iter().map(|node| u32::from(node.width)).sum::<u32>());
    let (mut proved, mut open) = (Vec::<&Claim>::new(), Vec::<&Claim>::new());
    let timeout = solver.options.timeout;
    for claim in &claims {
        let has_stand_in = !claim.computes_at(16) && proved.iter().any(|claim| claim.computes_at(16));
        solver.options.timeout = if has_stand_in { timeout / 4 } else { timeout };
        // What defeats the solver in one mode would only waste its time in the next.
        let is_hopeless = open.last().is_some_and(|last| last.nodes == claim.nodes);
        let outcome = if is_hopeless { Ok(Outcome::Unknown) } else { decide(claim, solver) };
        solver.options.timeout = timeout;
        match outcome? {
            Outcome::Holds => proved.push(claim),
            Outcome::Vacuous => {}
            Outcome::Fails(example) => return Ok(Verdict::Refuted(Fault::Unsound(example))),
            Outcome::Unknown => open.push(claim),
        }
    }
    let mut stands_in = proved.iter().any(|claim| claim.computes_at(16));
    for claim in &open {
        match search(claim, TRIALS) {
            Finding::Counterexample(example) => return Ok(Verdict::Refuted(Fault::Unsound(example))),
            Finding::NeverMet => stands_in = false,
            Finding::Agreement => stands_in &= !claim.computes_at(16),
        }
    }
    let settings = open.iter().map(|claim| claim.setting()).collect();
    Ok(match (proved.is_empty(), open.is_empty()) {
        (true, true) => Verdict::Refuted(Fault::Vacuous),
        (false, true) => Verdict::Proved,
        _ if stands_in => Verdict::ProvedAtHalf(settings),
        _ => Verdict::Undecided(settings),
    })
}

/// Tries the cheap ways first. Only the last, exact query can refute.
fn decide(claim: &Claim, solver: &mut Solver) -> Result<Outcome, SolverError> {
    if !claim.conditions.is_empty() {
        let (script, _, conditions) = export(claim, Detail::Exact);
        match solver.check(&script.query(&conditions, &[]), &[])? {
            Answer::Sat(_) => {}
            Answer::Unsat => return Ok(Outcome::Vacuous),
            Answer::Unknown => return Ok(Outcome::Unknown),
        }
    }
    let (script, terms, formulas) = negation(claim, Detail::Exact);
    let (exact, rough) = (script.query(&formulas, &[]), negation(claim, Detail::Abstract));
    let rough = rough.0.query(&rough.2, &[]);
    // The two differ just if the claim has costly operators.
    if rough != exact {
        let is_float = |op: Op| op.is_arithmetic() || op.operands().iter().any(|slot| slot.is_float());
        let is_integer = !claim.nodes.iter().any(|node| is_float(node.op));
        if is_integer && products::by_algebra(claim, solver)? || solver.check(&rough, &[])? == Answer::Unsat {
            return Ok(Outcome::Holds);
        }
    }
    // Asking for values from the start would make the solver relate every float to its bits.
    let names: Vec<String> = terms.iter().map(Value::to_string).collect();
    Ok(match solver.check(&exact, &[])? {
        Answer::Unsat => Outcome::Holds,
        Answer::Unknown => Outcome::Unknown,
        Answer::Sat(_) => match solver.check(&script.query(&formulas, &names), &names)? {
            Answer::Sat(bits) => Outcome::Fails(claim.counterexample(|term| bits[term])),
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
