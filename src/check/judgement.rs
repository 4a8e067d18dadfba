//! What can be said of a function: a query's verdict, or one about its assembly.

use std::fmt::{self, Display, Formatter};

use crate::verify::refine::{Counterexample, Verdict};

#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Judgement {
    Proved,
    Tested,
    Wrong(CodeFault),
    /// The reason, which is about the line if there is one.
    Undecided(String, Option<AsmLine>),
}

/// One instruction of the assembly.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct AsmLine {
    pub number: usize,
    pub text: String,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub enum CodeFault {
    /// A failing input, and the first instruction on the way to that result whose value the source does not have.
    Value(Counterexample, Option<AsmLine>),
    /// A rule of the calling convention or of the processor that the line breaks, or else the code as a whole.
    Rule(String, Option<AsmLine>),
}

impl From<Verdict> for Judgement {
    fn from(verdict: Verdict) -> Self {
        match verdict {
            Verdict::Proved => Self::Proved,
            Verdict::Tested => Self::Tested,
            Verdict::Wrong(example) => Self::Wrong(CodeFault::Value(example, None)),
            Verdict::Undecided(reason) => Self::Undecided(reason, None),
        }
    }
}

impl Judgement {
    pub fn name(&self) -> &'static str {
        match self {
            Self::Proved => "proved",
            Self::Tested => "tested",
            Self::Wrong(_) => "wrong",
            Self::Undecided(..) => "undecided",
        }
    }

    pub fn passes(&self) -> bool {
        matches!(self, Self::Proved | Self::Tested)
    }

    pub fn line(&self) -> Option<&AsmLine> {
        match self {
            Self::Wrong(CodeFault::Value(_, line) | CodeFault::Rule(_, line)) | Self::Undecided(_, line) => {
                line.as_ref()
            }
            Self::Proved | Self::Tested => None,
        }
    }

    /// Why it does not pass.
    pub fn reason(&self) -> Option<String> {
        Some(match self {
            Self::Proved | Self::Tested => return None,
            Self::Wrong(CodeFault::Value(example, None)) => example.to_string(),
            Self::Wrong(CodeFault::Value(example, Some(line))) => {
                format!("{example}; the code leaves the IR at {line}")
            }
            Self::Wrong(CodeFault::Rule(reason, Some(line))) | Self::Undecided(reason, Some(line)) => {
                format!("{line}, {reason}")
            }
            Self::Wrong(CodeFault::Rule(reason, None)) | Self::Undecided(reason, None) => reason.clone(),
        })
    }
}

impl Display for AsmLine {
    fn fmt(&self, out: &mut Formatter) -> fmt::Result {
        write!(out, "line {}, `{:.200}`", self.number, self.text)
    }
}

impl Display for Judgement {
    fn fmt(&self, out: &mut Formatter) -> fmt::Result {
        out.write_str(self.name())?;
        self.reason().map_or(Ok(()), |reason| write!(out, ": {reason}"))
    }
}
