//! Steps as text: the rewrite, the part of the term that changed, and what met its condition.

use std::collections::BTreeSet;
use std::fmt::Write;

use super::facts::{describe, needed};
use super::naming::{Naming, plain, visible_length};
use crate::analysis::Facts;
use crate::explain::trace::{Cause, History, Step};
use crate::ir::{Id, Op};
use crate::write::ReadAs;

/// The most operations of one side that are written out, where no pattern says which they are.
const MAX_OPEN: usize = 24;

pub fn write_steps(text: &mut String, history: &History, naming: &mut Naming, steps: &BTreeSet<usize>) {
    for (position, &index) in steps.iter().enumerate() {
        let step = &history.steps[index];
        let title = match step.cause {
            Cause::Rewrite(number) => {
                let rewrite = history.rules.rewrite(number);
                format!("{}  {}", naming.rule(rewrite.name()), plain(&rewrite.source()))
            }
            Cause::KnownBits => "every bit is known".to_owned(),
            Cause::Shortcut => "simplified as it was built".to_owned(),
        };
        let (left, right) = (left_side(history, naming, step), right_side(history, naming, index));
        let indent = " ".repeat(left.split_once(" = ").map_or(0, |(name, _)| visible_length(name)));
        let _ = writeln!(text, "{:4}. {title}\n        {left}\n       {indent} => {right}", position + 1);
        let reasons = reasons(history, naming, step);
        if !reasons.is_empty() {
            let _ = writeln!(text, "      because {}", reasons.join("; "));
        }
        write_definitions(text, naming);
    }
}

pub fn write_definitions(text: &mut String, naming: &mut Naming) {
    for (index, definition) in naming.definitions().iter().enumerate() {
        let _ = writeln!(text, "      {} {definition}", if index == 0 { "where" } else { "     " });
    }
}

/// What a step matched, after its name if it has one.
pub fn left_side(history: &History, naming: &mut Naming, step: &Step) -> String {
    let open = match step.site {
        Some(_) => above(history, step.left, &step.variables),
        None => not_in(history, step.left, step.right),
    };
    let name = step.matched.iter().take(1).chain([&step.left]).find_map(|&term| naming.known(term));
    let term = naming.opened(step.left, ReadAs::Integer, &open);
    name.map_or_else(|| format!("   {term}"), |name| format!("{name} = {term}"))
}

pub fn right_side(history: &History, naming: &mut Naming, index: usize) -> String {
    let step = &history.steps[index];
    let open = match step.site {
        Some(_) => above(history, step.right, &step.variables),
        None => built_by(history, index),
    };
    naming.opened(step.right, ReadAs::float_if(history.terms[step.left].op.result().is_float()), &open)
}

/// The first terms, from the top down, that pass the test and lie under no term that fails it.
fn top(history: &History, root: Id, limit: usize, is_open: impl Fn(Id) -> bool) -> BTreeSet<Id> {
    let (mut open, mut pending) = (BTreeSet::new(), BTreeSet::from([root]));
    while let Some(term) = pending.pop_last().filter(|_| open.len() < limit) {
        if history.terms[term].op.arity() > 0 && is_open(term) {
            open.insert(term);
            pending.extend(history.terms[term].operands());
        }
    }
    open
}

/// The terms that one side of a rule spells out.
fn above(history: &History, root: Id, variables: &[Id]) -> BTreeSet<Id> {
    top(history, root, usize::MAX, |term| !variables.contains(&term))
}

fn built_by(history: &History, step: usize) -> BTreeSet<Id> {
    top(history, history.steps[step].right, MAX_OPEN, |term| history.makers[usize::from(term)] == Some(step))
}

/// The part of `left` that lies above what it has in common with `right`.
fn not_in(history: &History, left: Id, right: Id) -> BTreeSet<Id> {
    let terms = &history.terms;
    let near_right = top(history, right, 4 * MAX_OPEN, |_| true);
    let operands = near_right.iter().flat_map(|&term| terms[term].operands()).chain([&right]);
    let common: BTreeSet<Id> =
        operands.filter(|&&term| terms[term].op != Op::Const).map(|&term| terms.class(term)).collect();
    let mut open = BTreeSet::from([left]);
    for term in top(history, left, MAX_OPEN, |term| term == left || !common.contains(&terms.class(term))) {
        if terms[term]
            .operands()
            .iter()
            .any(|&operand| open.contains(&operand) || common.contains(&terms.class(operand)))
        {
            open.insert(term);
        }
    }
    open
}

fn reasons(history: &History, naming: &mut Naming, step: &Step) -> Vec<String> {
    let (Some(number), Some(site)) = (step.rewrite(), step.site) else { return Vec::new() };
    let (rule, mode) = (&history.rules[number], history.mode);
    let (instance, known) = (&rule.instances[site.instance], site.variables.iter().map(|&(_, facts)| facts).collect());
    let holds = |facts: &[Facts]| match &rule.licence {
        Some(licence) => rule.conditions[..licence.conditions].iter().all(|&term| instance.proves(term, facts, mode)),
        None => rule.holds(instance, facts, mode),
    };
    let flags = rule.licence.iter().flat_map(|licence| &licence.flags).flat_map(|(_, flag)| flag.words());
    let mut reasons: Vec<String> = flags.map(|flag| format!("the source allows `{flag}`")).collect();
    reasons.extend(super::modes(&instance.guard));
    for (&term, facts) in step.variables.iter().zip(needed(known, holds)) {
        if !facts.is_constant() && facts != Facts::unknown(facts.width) {
            reasons.extend(describe(&naming.mention(term), facts));
        }
    }
    reasons
}
