//! One rule or procedure.

use super::Fault;
use crate::api::Processor;
use crate::pattern::WIDTHS;
use crate::rules::{self, Rewrite, Rules};
use crate::syntax::Diagnostic;
use crate::target::Features;
use crate::verify::rule::check;

/// A rule or a procedure of a [`RuleSet`](super::RuleSet) or an [`Optimiser`](crate::Optimiser).
///
/// It is displayed as `LEFT => RIGHT :if CONDITIONS`.
#[derive(Debug, Clone, Copy)]
pub struct Rule<'r> {
    rewrite: Rewrite<'r>,
    number: usize,
}

impl<'r> Rule<'r> {
    pub(crate) fn all(rules: &'r Rules) -> Vec<Self> {
        rules.rewrites().enumerate().map(|(number, rewrite)| Self { rewrite, number }).collect()
    }

    /// `None` for a procedure.
    pub(super) fn as_written(self) -> Option<&'r rules::Rule> {
        if let Rewrite::Rule(rule) = self.rewrite { Some(rule) } else { None }
    }

    /// Its place in the list that it came from. [Surveys](crate::survey) know rules by this.
    pub fn number(self) -> usize {
        self.number
    }

    /// Its name, which is its own within the set.
    pub fn name(self) -> &'r str {
        self.names()[0]
    }

    /// The name of its file, without the extension.
    pub fn group(self) -> &'r str {
        self.names()[1]
    }

    /// Its name and its group. Either one chooses it in a command.
    pub fn names(self) -> [&'r str; 2] {
        self.rewrite.names()
    }

    /// Its file, and a rule's line there.
    pub fn source(self) -> String {
        self.rewrite.source()
    }

    /// Whether it is written in Rust, and so has no pattern to test or prove.
    pub fn is_procedure(self) -> bool {
        self.as_written().is_none()
    }

    /// The rules for lowering cannot be, since without them some operators would have no code.
    pub fn can_be_disabled(self) -> bool {
        self.rewrite.can_be_disabled()
    }

    /// `LEFT => RIGHT`, or what a procedure does; and each condition.
    pub fn wording(self) -> (String, Vec<String>) {
        let wording = self.rewrite.wording();
        (wording.pattern, wording.conditions)
    }

    /// The widths that a rule's result can have, from the least.
    pub fn widths(self) -> Vec<u8> {
        let Some(rule) = self.as_written() else { return Vec::new() };
        let mut widths = WIDTHS.to_vec();
        widths.retain(|&width| rule.instances.iter().any(|instance| instance.pattern[rule.left].width == width));
        widths.sort_unstable();
        widths
    }

    /// Whether it is on for some DAG on this processor.
    pub fn applies_to(self, processor: Processor) -> bool {
        let features = [processor.0.features, processor.0.features | Features::ADDRESSES];
        let admits = |instance: &rules::Instance| features.iter().any(|&it| instance.guard.admits_features(it));
        self.as_written().is_none_or(|rule| rule.instances.iter().any(admits))
    }

    /// Runs a rule on edge and random values that meet its conditions, at each width and in each float mode.
    pub fn test(self) -> Result<(), Fault> {
        check(self.as_written().ok_or_else(Fault::of_procedure)?).map(drop).map_err(Fault::of)
    }

    /// An error that says something of the rule, with its place and text. The words read on from its name.
    pub fn error(self, predicate: impl std::fmt::Display) -> String {
        match self.as_written() {
            Some(rule) => rule.error(predicate),
            None => format!("error: `{}` {predicate}", self.name()),
        }
    }
}

impl std::fmt::Display for Rule<'_> {
    fn fmt(&self, out: &mut std::fmt::Formatter) -> std::fmt::Result {
        self.rewrite.wording().fmt(out)
    }
}

/// Asks whether a name or a group was meant, if one is near enough for the word to be a slip.
pub fn hint(word: &str, rules: &[Rule]) -> Option<String> {
    Diagnostic::new(0..0, "").suggesting(word, rules.iter().flat_map(|rule| rule.names())).help
}
