//! Verdicts as lines of text and of JSON.

use serde::Serialize;

use super::{CodeFault, Judgement};
use crate::compare::llc::Selector;
use crate::syntax::escape;

/// The verdict on one function.
#[derive(Debug, Clone)]
pub struct VerdictRecord {
    pub name: String,
    pub verdict: Judgement,
    /// Where `llc` wrote the code: its selector, the code if it does not pass, and the reduced test if it is wanted.
    pub selector: Option<Selector>,
    pub asm: Option<String>,
    pub reduced: Option<String>,
}

#[derive(Serialize)]
struct VerdictObject<'r> {
    name: &'r str,
    #[serde(skip_serializing_if = "Option::is_none")]
    selector: Option<&'static str>,
    verdict: &'static str,
    #[serde(skip_serializing_if = "Option::is_none")]
    reason: Option<String>,
    #[serde(flatten)]
    failure: Option<FailureRecord<'r>>,
    #[serde(flatten)]
    place: Option<PlaceRecord<'r>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    asm: Option<&'r str>,
    #[serde(skip_serializing_if = "Option::is_none")]
    reduced: Option<&'r str>,
}

#[derive(Serialize)]
struct PlaceRecord<'r> {
    line: usize,
    instruction: &'r str,
}

/// Bits are strings, since JSON's numbers do not hold 64 of them.
#[derive(Serialize)]
struct FailureRecord<'r> {
    input: &'r str,
    result: String,
    expected: String,
    actual: String,
}

impl VerdictRecord {
    pub fn new(name: String, verdict: Judgement) -> Self {
        Self { name, verdict, selector: None, asm: None, reduced: None }
    }

    pub fn text(&self) -> String {
        let selector = self.selector.map(|selector| format!(" ({})", selector.short_name())).unwrap_or_default();
        let line = format!("{}{selector}: {}", self.name, self.verdict);
        format!("{}\n", escape(&line.replace('\t', " "), |_, character| !character.is_control()))
    }

    /// The verdict as a comment, and any reduced test, so that the whole output is a module.
    pub fn module(&self) -> String {
        let test = self.reduced.as_ref().map(|test| format!("{test}\n")).unwrap_or_default();
        format!("; {}{test}", self.text())
    }

    pub fn json(&self) -> String {
        let failure = match &self.verdict {
            Judgement::Wrong(CodeFault::Value(example, _)) => Some(FailureRecord {
                input: &example.inputs_in_words,
                result: example.place.to_string(),
                expected: format!("{:#x}", example.expected),
                actual: example.found.map_or("poison".to_owned(), |bits| format!("{bits:#x}")),
            }),
            _ => None,
        };
        let object = VerdictObject {
            name: &self.name,
            selector: self.selector.map(Selector::short_name),
            verdict: self.verdict.name(),
            reason: self.verdict.reason(),
            failure,
            place: self.verdict.line().map(|line| PlaceRecord { line: line.number, instruction: &line.text }),
            asm: self.asm.as_deref(),
            reduced: self.reduced.as_deref(),
        };
        serde_json::to_string(&object).expect("a record has only strings and numbers") + "\n"
    }
}
