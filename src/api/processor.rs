//! The processors, and what their instructions cost.

use std::fmt;
use std::sync::Arc;

use super::TextError;
use crate::asm::timings;
use crate::cost::{self, Objective};
use crate::target::{self, PROCESSORS};

/// A processor that code can be made for. It is displayed as its name.
#[derive(Clone, Copy)]
pub struct Processor(pub(super) &'static target::Processor);

impl Processor {
    /// The processor with this name, alias or target id, as for `llc -mcpu`, in any letter case.
    pub fn named(name: &str) -> Option<Self> {
        target::Processor::named(name).map(Self)
    }

    /// Every processor. The first is the default.
    pub fn all() -> impl Iterator<Item = Self> {
        PROCESSORS.iter().map(Self)
    }

    /// Its name, such as `gfx803`.
    pub fn name(self) -> &'static str {
        self.0.name
    }

    /// LLVM's other names for it, such as `fiji`.
    pub fn aliases(self) -> &'static [&'static str] {
        self.0.aliases
    }
}

impl PartialEq for Processor {
    fn eq(&self, other: &Self) -> bool {
        std::ptr::eq(self.0, other.0)
    }
}

impl Eq for Processor {}

impl fmt::Display for Processor {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        out.write_str(self.name())
    }
}

impl fmt::Debug for Processor {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        out.write_str(self.name())
    }
}

/// What is to be minimised: an [`Objective`], a cost file, or either with a caller's own cycles.
#[derive(Debug, Clone, Default)]
pub struct CostModel(pub(super) cost::CostModel);

/// What one instruction of a processor costs under a model.
#[derive(Debug, Clone, PartialEq, Eq)]
#[non_exhaustive]
pub struct Price {
    /// Its name, without a suffix such as `_e32`.
    pub mnemonic: String,
    /// Its family of encodings, such as `vop2`.
    pub form: String,
    /// Whether gcnsat's own code can have it.
    pub is_selected: bool,
    /// Its issue cycles under the model.
    pub cycles: u8,
    /// Its issue cycles in LLVM's scheduling model.
    pub listed_cycles: u8,
    /// Its latency under the model.
    pub latency: u8,
}

impl From<Objective> for CostModel {
    fn from(objective: Objective) -> Self {
        Self(objective.into())
    }
}

impl CostModel {
    /// Reads the text of a cost file. The name stands in errors and in reports.
    pub fn read(name: &str, toml: &str) -> Result<Self, TextError> {
        cost::CostModel::read(name, toml).map(Self).map_err(|error| TextError::new(error, name, toml))
    }

    /// The same model, but with the cycles that a function gives for an instruction's mnemonic and its cycles so far.
    ///
    /// The function must give the same answer each time, since its answers are kept in a table.
    #[must_use]
    pub fn with_cycles(mut self, name: &str, cycles: impl Fn(&str, u8) -> u8 + Send + Sync + 'static) -> Self {
        self.0.name = name.to_owned();
        self.0.functions.push(cost::CycleFunction(Arc::new(cycles)));
        self
    }

    /// The name of the objective, of the file or of the function.
    pub fn name(&self) -> &str {
        &self.0.name
    }

    /// The measure that it starts from.
    pub fn objective(&self) -> Objective {
        self.0.objective
    }

    /// What a cycle, a byte and the like each add to a score, in words.
    pub fn weights(&self) -> impl fmt::Display + use<> {
        self.0.weights
    }

    /// Each instruction of a processor that has a cost, in alphabetical order.
    pub fn prices(&self, processor: Processor) -> Vec<Price> {
        let price = |timing: crate::asm::Timing| {
            let modelled = self.0.time(&timing.mnemonic, timing.time);
            Price {
                form: timing.form.to_string(),
                is_selected: timing.is_selected(),
                cycles: modelled.issue,
                listed_cycles: timing.time.issue,
                latency: modelled.latency,
                mnemonic: timing.mnemonic,
            }
        };
        timings(processor.0).into_iter().map(price).collect()
    }
}
