//! Proves claims about products by algebra, with the solver's help in reading the conditions.

use std::time::Instant;

use super::algebra::Algebra;
use super::smt::{Value, literal};
use super::{Answer, Detail, Solver, SolverError, export};
use crate::analysis::Facts;
use crate::ir::bits::mask;
use crate::ir::{Op, Slot};
use crate::verify::rule::Claim;

/// The most cases that a claim is split into: enough for every pair of 64-bit shift amounts.
const MAX_CASES: usize = 4096;

/// Some bits of one term.
type Field = (usize, u64);

/// Whether algebra proves the claim: outright, for each choice of shift amounts, or for each choice of constants too.
pub fn by_algebra(claim: &Claim, solver: &mut Solver) -> Result<bool, SolverError> {
    let amounts = claim.nodes.iter().flat_map(|node| {
        let counts = node.op.operands().iter().zip(node.operands()).filter(|(slot, _)| **slot == Slot::Count);
        counts.map(|(_, &amount)| (usize::from(amount), u64::from(node.width - 1)))
    });
    let amounts: Vec<Field> = amounts.filter(|&(term, _)| claim.nodes[term].op != Op::Const).collect();
    let constants = (0..claim.variables().len()).filter(|&variable| claim.is_constant(variable));
    let constants = constants.filter(|&variable| amounts.iter().all(|&(term, _)| term != variable));
    let all: Vec<Field> = constants.map(|term| (term, mask(claim.nodes[term].width))).chain(amounts.clone()).collect();
    let mut facts: Vec<Facts> = claim.nodes.iter().map(|node| Facts::unknown(node.width)).collect();
    let (script, terms, conditions) = export(claim, Detail::Exact);
    let names: Vec<String> = terms.iter().map(Value::to_string).collect();
    let cases = Cases { claim, opening: script.query(&conditions, &names), terms, names };
    if !conditions.is_empty() && !cases.refine(cases.opening.clone(), &mut facts, solver)? {
        return Ok(false);
    }
    let mut splits = vec![(&amounts, false), (&all, false), (&amounts, true)];
    splits.dedup();
    let mut holds = sides_are_equal(claim, &facts);
    for (fields, refines) in splits {
        holds = holds || !fields.is_empty() && cases.all_hold(&facts, fields, refines, solver)?;
    }
    Ok(holds)
}

/// The solutions of a claim's conditions.
struct Cases<'c> {
    claim: &'c Claim<'c>,
    /// The query that states the conditions.
    opening: String,
    terms: Vec<Value>,
    names: Vec<String>,
}

impl Cases<'_> {
    /// Whether the sides are equal for every value that the conditions allow the fields. With `refines`, each case
    /// also gets the facts that follow from it, which is slow.
    fn all_hold(
        &self,
        common: &[Facts],
        fields: &[Field],
        refines: bool,
        solver: &mut Solver,
    ) -> Result<bool, SolverError> {
        let (mut commands, start) = (self.opening.clone(), Instant::now());
        for _ in 0..=MAX_CASES {
            let solution = match solver.check(&commands, &self.names)? {
                Answer::Sat(solution) => solution,
                answer => return Ok(answer == Answer::Unsat),
            };
            let mut facts = common.to_vec();
            for &(term, field) in fields {
                let bits = solution[term];
                facts[term] = facts[term].and(Facts::from_bits(facts[term].width, !bits & field, bits & field));
            }
            let case = formula(&self.terms, &facts);
            commands = format!("{}(assert (not {case}))\n", if refines { "(pop 1)\n" } else { "" });
            if refines && !self.refine(format!("(push 1)\n(assert {case})\n"), &mut facts, solver)?
                || !sides_are_equal(self.claim, &facts)
                || start.elapsed() > solver.options.timeout
            {
                break;
            }
        }
        Ok(false)
    }

    /// Gives the terms of the conditions the bits and sign bits that the solver's assertions force on them: those of a
    /// first solution, weakened by each solution that breaks them until there is none. `false` if the solver gives up.
    fn refine(&self, mut commands: String, facts: &mut [Facts], solver: &mut Solver) -> Result<bool, SolverError> {
        let mut is_tested: Vec<bool> = (0..facts.len()).map(|term| self.claim.conditions.contains(&term)).collect();
        for (term, node) in self.claim.nodes.iter().enumerate().rev() {
            node.operands().iter().for_each(|&operand| is_tested[usize::from(operand)] |= is_tested[term]);
        }
        let mut is_first = true;
        loop {
            let solution = match solver.check(&commands, &self.names)? {
                Answer::Sat(solution) => solution,
                answer => return Ok(answer == Answer::Unsat),
            };
            for (term, facts) in facts.iter_mut().enumerate().filter(|&(term, _)| is_tested[term]) {
                let found = Facts::constant(facts.width, solution[term]);
                *facts = if is_first { found } else { facts.or(found) };
            }
            (commands, is_first) = (format!("(assert (not {}))\n", formula(&self.terms, facts)), false);
        }
    }
}

/// `facts` has an entry for each term.
fn sides_are_equal(claim: &Claim, facts: &[Facts]) -> bool {
    let mut algebra = Algebra::default();
    let mut terms = facts[..claim.variables().len()].iter().map(|&facts| algebra.unknown(facts)).collect();
    claim.evaluate(&mut algebra, &mut terms, |algebra, term, value| algebra.assuming(value, facts[term]));
    terms[claim.left].equals(terms[claim.right])
}

/// The formula that each value has the bits and sign bits of its facts.
fn formula(values: &[Value], facts: &[Facts]) -> String {
    let known = values.iter().zip(facts).filter(|&(_, facts)| *facts != Facts::unknown(facts.width));
    let formulas = known.map(|(value, facts)| {
        let numbers = [facts.zeros | facts.ones, facts.ones, (facts.sign_bits - 1).into()];
        let [known, ones, copies] = numbers.map(|number| literal(facts.width, number));
        format!(" (= (bvand {value} {known}) {ones}) (= {value} (bvashr (bvshl {value} {copies}) {copies}))")
    });
    format!("(and true true{})", formulas.collect::<String>())
}
