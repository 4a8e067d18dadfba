//! What is to be minimised.

use std::sync::Arc;

use globset::GlobMatcher;

use crate::target::Time;

/// The measure that a model starts from.
#[derive(
    Debug,
    Clone,
    Copy,
    PartialEq,
    Eq,
    Default,
    serde::Deserialize,
    strum::EnumString,
    strum::Display,
    strum::VariantNames,
)]
#[strum(serialize_all = "lowercase", ascii_case_insensitive)]
#[serde(rename_all = "lowercase")]
pub enum Objective {
    /// The sum of issue cycles and wait states, with ties broken by bytes.
    #[default]
    Cycles,
    /// Bytes, with ties broken by cycles.
    Size,
    /// The latency of the critical path, with ties broken by the sum of cycles.
    Latency,
    /// The number of instructions, with ties broken by bytes.
    Instructions,
}

/// What a model counts as time.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Clock {
    /// An instruction takes its issue cycles, and a wait state takes one.
    Issue,
    /// An instruction takes its latency, and wait states are free. Cost files and baselines of format 1 count so.
    Latency,
}

/// Scores and weights are counted in thousandths, so that sums are exact.
pub(super) const ONE: u64 = 1000;

/// What each of these adds to a score, in thousandths.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Default)]
pub struct Weights {
    /// Under [`Objective::Latency`], a cycle of the critical path. Under [`Objective::Instructions`], an
    /// instruction.
    pub cycle: u64,
    pub byte: u64,
    pub literal: u64,
    pub vgpr: u64,
}

#[derive(Debug, Clone)]
pub struct CostModel {
    /// The objective's name, or the path of a file.
    pub name: String,
    pub objective: Objective,
    pub weights: Weights,
    pub clock: Clock,
    /// Cycles by mnemonic. The last that matches counts.
    pub(super) overrides: Vec<(GlobMatcher, u8)>,
    /// Each is applied in turn, after the overrides.
    pub functions: Vec<CycleFunction>,
}

/// Gives an instruction's cycles from its mnemonic and its cycles so far.
#[derive(Clone)]
pub struct CycleFunction(pub Arc<Repricing>);

type Repricing = dyn Fn(&str, u8) -> u8 + Send + Sync;

impl std::fmt::Debug for CycleFunction {
    fn fmt(&self, out: &mut std::fmt::Formatter) -> std::fmt::Result {
        out.write_str("CycleFunction")
    }
}

impl Objective {
    pub(crate) fn weights(self) -> Weights {
        match self {
            Objective::Cycles | Objective::Latency | Objective::Instructions => {
                Weights { cycle: ONE, ..Weights::default() }
            }
            Objective::Size => Weights { byte: ONE, ..Weights::default() },
        }
    }
}

impl From<Objective> for CostModel {
    fn from(objective: Objective) -> Self {
        let weights = objective.weights();
        Self {
            name: objective.to_string(),
            objective,
            weights,
            clock: Clock::Issue,
            overrides: Vec::new(),
            functions: Vec::new(),
        }
    }
}

impl Default for CostModel {
    fn default() -> Self {
        Objective::default().into()
    }
}

impl CostModel {
    /// The cycles of an instruction that takes `listed` in the processor's table.
    pub fn cycles(&self, mnemonic: &str, listed: u8) -> u8 {
        let overridden = self.overrides.iter().rfind(|(pattern, _)| pattern.is_match(mnemonic));
        let cycles = overridden.map_or(listed, |&(_, cycles)| cycles);
        self.functions.iter().fold(cycles, |cycles, function| function.0(mnemonic, cycles))
    }

    /// The time of an instruction that takes `listed` on the processor.
    pub fn time(&self, mnemonic: &str, listed: Time) -> Time {
        let issue = match (self.objective, self.clock) {
            (Objective::Instructions, _) => 1,
            (_, Clock::Latency) => listed.latency,
            (_, Clock::Issue) => listed.issue,
        };
        Time { issue: self.cycles(mnemonic, issue), latency: self.cycles(mnemonic, listed.latency) }
    }

    /// The same model, counting time by another clock.
    pub fn with_clock(&self, clock: Clock) -> Self {
        Self { clock, ..self.clone() }
    }

    /// Whether a score is just the sum of the table's cycles and the wait states.
    pub fn is_plain_cycles(&self) -> bool {
        (self.objective, self.clock) == (Objective::Cycles, Clock::Issue)
            && self.weights == self.objective.weights()
            && self.overrides.is_empty()
            && self.functions.is_empty()
    }

    /// The part of the score that no extractor can minimise exactly.
    pub fn approximation(&self) -> Option<&'static str> {
        match self.objective {
            _ if self.weights.vgpr > 0 => Some("peak VGPRs are known only after extraction"),
            Objective::Latency => Some("the critical path is minimised first, and the rest by a heuristic"),
            _ if self.weights.byte > 0 => Some("some encodings are chosen only after extraction"),
            _ => None,
        }
    }
}

impl std::fmt::Display for Weights {
    fn fmt(&self, out: &mut std::fmt::Formatter) -> std::fmt::Result {
        let [cycle, byte, literal, vgpr] =
            [self.cycle, self.byte, self.literal, self.vgpr].map(|weight| weight as f64 / ONE as f64);
        write!(out, "cycles {cycle}, bytes {byte}, literals {literal}, vgprs {vgpr}")
    }
}
