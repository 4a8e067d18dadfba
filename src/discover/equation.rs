//! A rule in the making, and its text.

use super::term::{FIRST_SYMBOL, NAMES, RuleTerm, TermHead};
use super::writer::RuleWriter;
use crate::rules::{Rule, RuleFile, Rules};

/// A rule's name mentions at most this many operators of its left side.
const NAMED_OPERATORS: usize = 3;
/// A rule that is longer than this has its right side and its conditions on lines of their own.
const LINE: usize = 120;

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Equation {
    pub left: RuleTerm,
    pub right: RuleTerm,
    pub conditions: Vec<RuleTerm>,
    /// Widths of floats, each with whether its denormals must be flushed or kept.
    pub flushing: Vec<(u8, bool)>,
    /// The widths that [`Self::first_word`] may have, with all others inferred. If empty, all are as the terms have them.
    pub widths: Vec<u8>,
}

impl Equation {
    pub fn new(left: RuleTerm, right: RuleTerm, conditions: Vec<RuleTerm>) -> Self {
        Self { left, right, conditions, flushing: Vec::new(), widths: Vec::new() }
    }

    /// The number and the width of each variable.
    fn variables(&self) -> impl Iterator<Item = (usize, u8)> {
        self.left.parts().into_iter().filter_map(|part| match part.head {
            TermHead::Unknown(number) if number < FIRST_SYMBOL => Some((number, part.width)),
            _ => None,
        })
    }

    /// The first variable that is more than a bit.
    pub fn first_word(&self) -> Option<(usize, u8)> {
        self.variables().find(|&(_, width)| width > 1)
    }

    /// What the right side is, and what it is made from. Several rules may have one such name.
    pub fn name(&self) -> String {
        let made = match self.right.head {
            TermHead::Apply(op) => op.name(),
            _ if self.right.is_constant() => "constant",
            _ => "operand",
        };
        let sources: Vec<&str> = self.left.operations().rev().take(NAMED_OPERATORS).map(|op| op.name()).collect();
        format!("{made}-from-{}", sources.join("-")).replace(['.', '_'], "-")
    }

    pub fn text(&self, name: &str) -> String {
        let mut writer = RuleWriter { states_widths: self.widths.is_empty(), is_named: Default::default() };
        let mut clauses = vec![format!("(rule {name} {}", writer.text(&self.left)), writer.text(&self.right)];
        let mut conditions = Vec::new();
        if let Some((number, _)) = self.first_word().filter(|_| !self.widths.is_empty()) {
            let widths: Vec<String> = self.widths.iter().map(u8::to_string).collect();
            conditions.push(format!("(width {} {})", NAMES[number], widths.join(" ")));
        }
        conditions.extend(self.conditions.iter().map(|condition| writer.text(condition)));
        for &(width, flushes) in &self.flushing {
            let variable = self.variables().find(|&(_, own)| own == width);
            let float = variable.map_or_else(|| format!("0:{width}"), |(number, _)| NAMES[number].to_owned());
            conditions.push(format!("({} {float})", if flushes { "flushes" } else { "keeps-denormals" }));
        }
        clauses.extend((!conditions.is_empty()).then(|| format!(":if {}", conditions.join(" "))));
        let is_short = clauses.iter().map(|clause| clause.len() + 1).sum::<usize>() <= LINE;
        clauses.join(if is_short { " " } else { "\n  " }) + ")\n"
    }

    /// Adds it under a name that no file can have taken. Returns whether the rule language can state it.
    pub fn add_to(&self, rules: &mut Rules) -> bool {
        let name = format!("@{}", rules.iter().len());
        rules.read(&RuleFile::new("discovered".to_owned(), self.text(&name))).is_empty()
    }

    pub fn rule(&self) -> Option<Rule> {
        let mut rules = Rules::empty();
        self.add_to(&mut rules).then(|| rules[0].clone())
    }
}
