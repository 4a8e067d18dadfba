//! The options of every command that runs one optimiser over a batch.

use std::path::PathBuf;

use clap::Args;
use gcnsat::internals::optimise::{Optimiser, Options};

use super::Status;
use super::batch::Batch;
use super::rule_set::RuleSet;
use super::settings::Settings;

#[derive(Args)]
pub struct Runs {
    #[command(flatten)]
    pub batch: Batch,
    #[command(flatten)]
    settings: Settings,
    #[command(flatten)]
    rules: RuleSet,
    /// Write to this file, which is replaced only when the run ends
    #[arg(short, long, value_name = "FILE")]
    pub output: Option<PathBuf>,
}

impl Runs {
    pub fn optimiser(&self, measure_before: bool) -> (Optimiser, Status) {
        self.optimiser_with(self.options(measure_before))
    }

    pub fn options(&self, measure_before: bool) -> Options {
        self.settings.options(measure_before)
    }

    pub fn optimiser_with(&self, options: Options) -> (Optimiser, Status) {
        let (rules, status) = self.rules.load();
        (Optimiser::new(rules, options), status)
    }
}
