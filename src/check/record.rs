//! Verdicts as lines of text and of JSON.

use std::fmt;

use serde::Serialize;

use crate::syntax::escape;
use crate::verify::refine::Verdict;

/// The verdict on one function.
#[derive(Debug, Clone)]
pub struct Record {
    pub name: String,
    pub verdict: Verdict,
}

#[derive(Serialize)]
struct Line<'r> {
    name: &'r str,
    verdict: &'static str,
    #[serde(skip_serializing_if = "Option::is_none")]
    reason: Option<&'r str>,
    #[serde(flatten)]
    failure: Option<Failure<'r>>,
}

/// Bits are strings, since JSON's numbers do not hold 64 of them.
#[derive(Serialize)]
struct Failure<'r> {
    input: &'r str,
    result: String,
    expected: String,
    actual: String,
}

impl Record {
    pub fn text(&self) -> String {
        let line = format!("{}: {}", self.name, self.verdict);
        format!("{}\n", escape(&line, |_, character| !character.is_control()))
    }

    pub fn json(&self) -> String {
        let mut line = Line { name: &self.name, verdict: self.verdict.name(), reason: None, failure: None };
        match &self.verdict {
            Verdict::Proved | Verdict::Tested => {}
            Verdict::Undecided(reason) => line.reason = Some(reason),
            Verdict::Wrong(example) => {
                line.failure = Some(Failure {
                    input: &example.inputs_in_words,
                    result: example.place.to_string(),
                    expected: format!("{:#x}", example.expected),
                    actual: example.found.map_or("poison".to_owned(), |bits| format!("{bits:#x}")),
                });
            }
        }
        serde_json::to_string(&line).expect("a record has only strings") + "\n"
    }
}

/// How many functions got each verdict.
#[derive(Debug, Clone, Copy, Default)]
pub struct Tally {
    proved: usize,
    tested: usize,
    wrong: usize,
    undecided: usize,
}

impl Tally {
    pub fn count(&mut self, verdict: &Verdict) {
        *match verdict {
            Verdict::Proved => &mut self.proved,
            Verdict::Tested => &mut self.tested,
            Verdict::Wrong(_) => &mut self.wrong,
            Verdict::Undecided(_) => &mut self.undecided,
        } += 1;
    }

    pub fn all_pass(self) -> bool {
        self.wrong + self.undecided == 0
    }
}

impl fmt::Display for Tally {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        let Self { proved, tested, wrong, undecided } = self;
        write!(out, "{proved} proved, {tested} tested, {wrong} wrong, {undecided} undecided")
    }
}
