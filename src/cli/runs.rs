//! The options of every command that runs one optimiser over a batch.

use std::path::PathBuf;

use clap::Args;
use gcnsat::{Optimiser, OptimiserBuilder};

use super::Status;
use super::batch::BatchOptions;
use super::rule_set::RuleOptions;
use super::settings::Settings;

#[derive(Args)]
pub struct Runs {
    #[command(flatten)]
    pub batch: BatchOptions,
    #[command(flatten)]
    settings: Settings,
    #[command(flatten)]
    rules: RuleOptions,
    /// Write to this file, which is replaced only when the run ends
    #[arg(short, long, value_name = "FILE")]
    pub output: Option<PathBuf>,
}

impl Runs {
    pub fn optimiser(&self) -> (Optimiser, Status) {
        let (builder, status) = self.builder();
        (builder.build(), status)
    }

    pub fn builder(&self) -> (OptimiserBuilder, Status) {
        let (builder, status) = self.rules.builder();
        (self.settings.set_on(builder), status)
    }
}
