//! The answers to a refinement query, and their words.

use std::fmt;

#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Verdict {
    /// Right for every input.
    Proved,
    /// Right for every input that was tried.
    Tested,
    Wrong(Counterexample),
    /// The reason why nothing can be said.
    Undecided(String),
}

impl Verdict {
    pub fn name(&self) -> &'static str {
        match self {
            Self::Proved => "proved",
            Self::Tested => "tested",
            Self::Wrong(_) => "wrong",
            Self::Undecided(_) => "undecided",
        }
    }

    /// The first verdict that does not pass, or else the weakest.
    pub fn of_all(verdicts: impl IntoIterator<Item = Self>) -> Self {
        let mut weakest = Self::Proved;
        for verdict in verdicts {
            match verdict {
                Self::Proved => {}
                Self::Tested => weakest = Self::Tested,
                failure => return failure,
            }
        }
        weakest
    }

    pub fn passes(&self) -> bool {
        matches!(self, Self::Proved | Self::Tested)
    }
}

impl fmt::Display for Verdict {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Proved | Self::Tested => out.write_str(self.name()),
            Self::Wrong(example) => write!(out, "wrong: {example}"),
            Self::Undecided(reason) => write!(out, "undecided: {reason}"),
        }
    }
}

/// Something that both sides must agree on. Numbers count from 0, and are shown from 1.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Observable {
    Result { result: usize, lane: usize, is_vector: bool },
    Address(usize),
    Data(usize),
}

impl fmt::Display for Observable {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        match *self {
            Self::Result { result, is_vector: false, .. } => write!(out, "result {}", result + 1),
            Self::Result { result, lane, .. } => write!(out, "result {}[{lane}]", result + 1),
            Self::Address(access) => write!(out, "the address of access {}", access + 1),
            Self::Data(access) => write!(out, "the data of access {}", access + 1),
        }
    }
}

/// The simplest input found on which the target gives what the source does not allow.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Counterexample {
    /// The bits of each of the target's inputs.
    pub inputs: Vec<u64>,
    /// The source's inputs by name, and those others that are not zero.
    pub inputs_in_words: String,
    pub place: Observable,
    pub expected: u64,
    /// The bits of `expected` that may be anything.
    pub open: u64,
    /// `None` is poison, or a value that the target's own semantics leave open.
    pub found: Option<u64>,
}

impl fmt::Display for Counterexample {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        write!(out, "with {}, {} should be {:#x}", self.inputs_in_words, self.place, self.expected)?;
        if self.open != 0 {
            write!(out, " (bits {:#x} may differ)", self.open)?;
        }
        match self.found {
            Some(found) => write!(out, ", but is {found:#x}"),
            None => out.write_str(", but is poison or left open"),
        }
    }
}
