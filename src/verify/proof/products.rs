//! Proves claims about products by algebra, with the SAT solver's help in reading the conditions.

use std::time::Instant;

use super::algebra::Algebra;
use crate::analysis::Facts;
use crate::ir::bits::mask;
use crate::ir::{Op, Slot};
use crate::verify::rule::Claim;
use crate::verify::sat::{OutOfTime, SolutionTest, Solutions};

/// The most cases that a claim is split into: enough for every pair of 64-bit shift amounts.
const MAX_CASES: usize = 4096;

/// Some bits of one term.
type TermBits = (usize, u64);

/// Whether algebra proves the claim: outright, for each choice of shift amounts, or for each choice of constants too.
pub fn by_algebra(claim: &Claim, deadline: Instant) -> bool {
    let is_float = |op: Op| op.is_arithmetic() || op.operands().iter().any(|slot| slot.is_float());
    !claim.nodes.iter().any(|node| is_float(node.op)) && in_cases(claim, deadline) == Ok(true)
}

fn in_cases(claim: &Claim, deadline: Instant) -> Result<bool, OutOfTime> {
    let amounts = claim.nodes.iter().flat_map(|node| {
        let counts = node.op.operands().iter().zip(node.operands()).filter(|(slot, _)| **slot == Slot::Count);
        counts.map(|(_, &amount)| (usize::from(amount), u64::from(node.width - 1)))
    });
    let amounts: Vec<TermBits> = amounts.filter(|&(term, _)| claim.nodes[term].op != Op::Const).collect();
    let constants = (0..claim.variables().len()).filter(|&variable| claim.is_constant(variable));
    let constants = constants.filter(|&variable| amounts.iter().all(|&(term, _)| term != variable));
    let all: Vec<TermBits> =
        constants.map(|term| (term, mask(claim.nodes[term].width))).chain(amounts.clone()).collect();
    let mut facts: Vec<Facts> = claim.nodes.iter().map(|node| Facts::unknown(node.width)).collect();
    with_cases(claim, deadline, |cases| cases.refine(&[], &mut facts))?;
    let mut splits =
        vec![(&amounts, Knowledge::CommonFacts), (&all, Knowledge::CommonFacts), (&amounts, Knowledge::OwnFacts)];
    splits.dedup();
    let mut holds = sides_are_equal(claim, &facts);
    for (fields, knowledge) in splits.into_iter().filter(|(fields, _)| !fields.is_empty()) {
        holds = holds || with_cases(claim, deadline, |cases| cases.all_hold(&facts, fields, knowledge))?;
    }
    Ok(holds)
}

/// What algebra is told in each case.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
enum Knowledge {
    CommonFacts,
    /// Also the facts that follow from the case, which is slow.
    OwnFacts,
}

/// The solutions of a claim's conditions.
struct ClaimCases<'c, 's> {
    claim: &'c Claim<'c>,
    solutions: &'c mut Solutions<'s>,
    /// For each term, whether the conditions read it.
    is_tested: Vec<bool>,
}

fn with_cases<T>(claim: &Claim, deadline: Instant, work: impl FnOnce(&mut ClaimCases) -> T) -> T {
    let mut is_tested: Vec<bool> = (0..claim.nodes.len()).map(|term| claim.conditions.contains(&term)).collect();
    for (term, node) in claim.nodes.iter().enumerate().rev() {
        node.operands().iter().for_each(|&operand| is_tested[usize::from(operand)] |= is_tested[term]);
    }
    let widths: Vec<u8> = claim.variables().iter().map(|variable| variable.width).collect();
    Solutions::with(
        &widths,
        deadline,
        |blaster, terms| claim.evaluate(blaster, terms, |_, _, value| value),
        |solutions| {
            let mut facts: Vec<Facts> = claim.nodes.iter().map(|node| Facts::unknown(node.width)).collect();
            claim.conditions.iter().for_each(|&condition| facts[condition] = Facts::constant(1, 1));
            let applies = solutions.fitting(&facts);
            solutions.require(applies);
            (0..facts.len()).filter(|&term| is_tested[term]).for_each(|term| solutions.watch(term));
            work(&mut ClaimCases { claim, solutions, is_tested })
        },
    )
}

impl ClaimCases<'_, '_> {
    /// Whether the sides are equal for every value that the conditions allow the fields.
    fn all_hold(&mut self, common: &[Facts], fields: &[TermBits], knowledge: Knowledge) -> Result<bool, OutOfTime> {
        fields.iter().for_each(|&(term, _)| self.solutions.watch(term));
        for _ in 0..=MAX_CASES {
            let Some(solution) = self.solutions.find(&[])? else { return Ok(true) };
            let mut facts = common.to_vec();
            for &(term, field) in fields {
                let bits = solution[term];
                facts[term] = facts[term].and(Facts::from_bits(facts[term].width, !bits & field, bits & field));
            }
            let case = self.solutions.fitting(&facts);
            if knowledge == Knowledge::OwnFacts {
                self.refine(&[case], &mut facts)?;
            }
            if !sides_are_equal(self.claim, &facts) {
                break;
            }
            self.solutions.require(!case);
        }
        Ok(false)
    }

    /// Gives the terms of the conditions the bits and sign bits that a case forces on them: those of a first solution,
    /// weakened by each solution that breaks them until there is none.
    fn refine(&mut self, case: &[SolutionTest], facts: &mut [Facts]) -> Result<(), OutOfTime> {
        let mut breaks = None;
        while let Some(solution) = self.solutions.find(&[case, breaks.as_slice()].concat())? {
            for (term, facts) in facts.iter_mut().enumerate().filter(|&(term, _)| self.is_tested[term]) {
                let found = Facts::constant(facts.width, solution[term]);
                *facts = if breaks.is_none() { found } else { facts.or(found) };
            }
            breaks = Some(!self.solutions.fitting(facts));
        }
        Ok(())
    }
}

/// `facts` has an entry for each term.
fn sides_are_equal(claim: &Claim, facts: &[Facts]) -> bool {
    let mut algebra = Algebra::default();
    let mut terms = facts[..claim.variables().len()].iter().map(|&facts| algebra.unknown(facts)).collect();
    claim.evaluate(&mut algebra, &mut terms, |algebra, term, value| algebra.assuming(value, facts[term]));
    terms[claim.left].equals(terms[claim.right])
}
