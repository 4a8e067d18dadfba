//! Rules and procedures in words. A rule keeps no text, to start quickly, so its source is read again for this.

use super::rule::KEYWORDS;
use super::{AddedProcedure, Phase, Procedure, Rule, Rules};
use crate::pattern::{Scope, for_each_member};
use crate::syntax::{Form, Forms, Position};

/// A rule as it is written, with its family's placeholders filled in.
#[derive(Debug, Clone, Default)]
pub struct Wording {
    /// `LEFT => RIGHT`, and any `:let`.
    pub pattern: String,
    pub conditions: Vec<String>,
    /// Those conditions that the analyses must prove, in the order of [`Body::conditions`](super::rule::Body::conditions).
    pub terms: Vec<String>,
}

fn spelled<'t>(form: Form<'t>, scope: &Scope<'t>) -> String {
    match scope.word(form) {
        Ok(word) => word.into_owned(),
        Err(_) => format!("({})", form.members().map(|member| spelled(member, scope)).collect::<Vec<_>>().join(" ")),
    }
}

impl Wording {
    fn read<'t>(rule: Form<'t>, scope: &Scope<'t>) -> Self {
        let (mut wording, mut is_condition) = (Self::default(), false);
        let mut members = rule.members().skip(2);
        wording.pattern = members.by_ref().take(2).map(|side| spelled(side, scope)).collect::<Vec<_>>().join(" => ");
        for member in members {
            let (text, head) = (spelled(member, scope), spelled(member.members().next().unwrap_or(member), scope));
            is_condition = text == ":if" || (is_condition && text != ":let");
            if !is_condition {
                wording.pattern.extend([" ", &text]);
            } else if text != ":if" {
                wording.terms.extend((!KEYWORDS.contains(&head.as_str())).then(|| text.clone()));
                wording.conditions.push(text);
            }
        }
        wording
    }
}

impl std::fmt::Display for Wording {
    fn fmt(&self, out: &mut std::fmt::Formatter) -> std::fmt::Result {
        let keyword = if self.conditions.is_empty() { "" } else { " :if " };
        write!(out, "{}{keyword}{}", self.pattern, self.conditions.join(" "))
    }
}

impl Rule {
    pub fn wording(&self) -> Wording {
        let mut wording = Wording::default();
        let family = Forms::new(&self.file.text).flatten().find(|tree| tree.root().span().contains(&self.span.start));
        // A family's errors were reported when it was first read.
        let _ = family.as_ref().map(|tree| {
            for_each_member(tree.root(), &mut |form, scope| {
                if form.span() == self.span && form.members().nth(1).is_some_and(|it| spelled(it, scope) == self.name) {
                    wording = Wording::read(form, scope);
                }
                Ok(())
            })
        });
        wording
    }
}

/// A rule or a procedure.
#[derive(Debug, Clone, Copy)]
pub enum Rewrite<'r> {
    Rule(&'r Rule),
    Procedure(Procedure),
    Added(&'r AddedProcedure),
}

impl<'r> Rewrite<'r> {
    /// Its name and its group.
    pub fn names(self) -> [&'r str; 2] {
        match self {
            Self::Rule(rule) => rule.names(),
            Self::Procedure(procedure) => [procedure.name(), Procedure::GROUP],
            Self::Added(procedure) => procedure.names(),
        }
    }

    pub fn name(self) -> &'r str {
        self.names()[0]
    }

    pub fn can_be_disabled(self) -> bool {
        !matches!(self, Self::Rule(rule) if rule.phase() == Phase::Lowering)
    }

    /// The file, and a rule's line.
    pub fn source(self) -> String {
        match self {
            Self::Rule(Rule { file, span, .. }) => {
                format!("{}:{}", file.path, Position::START.after(&file.text[..span.start]).line)
            }
            Self::Procedure(Procedure::SourceIdioms) => "src/lower/idioms".to_owned(),
            Self::Procedure(_) => "src/saturate/procedures".to_owned(),
            Self::Added(_) => "the calling program".to_owned(),
        }
    }

    pub fn wording(self) -> Wording {
        match self {
            Self::Rule(rule) => rule.wording(),
            Self::Procedure(procedure) => Wording { pattern: procedure.description().to_owned(), ..Wording::default() },
            Self::Added(_) => Wording::default(),
        }
    }
}

impl Rules {
    /// The rules and then the procedures. Their places here are their numbers.
    pub fn rewrites(&self) -> impl Iterator<Item = Rewrite<'_>> {
        (0..self.iter().len() + self.procedures.len() + self.added.len()).map(|number| self.rewrite(number))
    }

    pub fn rewrite(&self, number: usize) -> Rewrite<'_> {
        match number.checked_sub(self.iter().len()) {
            Some(index) if index < self.procedures.len() => Rewrite::Procedure(self.procedures[index]),
            Some(index) => Rewrite::Added(&self.added[index - self.procedures.len()]),
            None => Rewrite::Rule(&self[number]),
        }
    }
}
