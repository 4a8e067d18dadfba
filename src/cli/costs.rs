//! `gcnsat costs`

use std::io;

use clap::Args;
use gcnsat::{CostModel, Price, Processor};

use super::output::Destination;
use super::settings::{cost_model, processors};
use super::{Status, table};

/// Print what each instruction of a processor costs
#[derive(Args)]
pub struct Costs {
    /// The processor
    #[arg(long, value_name = "NAME", ignore_case = true, default_value = "gfx900", value_parser = processors())]
    mcpu: Processor,
    /// Cycles, size, latency, instructions, or a TOML file of overrides
    #[arg(long, value_name = "MODEL", default_value = "cycles", value_parser = cost_model)]
    cost: CostModel,
}

impl Costs {
    pub fn run(self) -> io::Result<Status> {
        let Self { mcpu, cost } = self;
        let row = |price: Price| {
            let selected = if price.is_selected { "yes" } else { "no" };
            let figures = [price.cycles, price.listed_cycles, price.latency].map(|cycles| cycles.to_string());
            [price.mnemonic, price.form, selected.into()].into_iter().chain(figures).collect()
        };
        let header = ["instruction", "form", "selected", "cycles", "in LLVM", "latency"].map(String::from).to_vec();
        let mut output = Destination::create(None)?;
        output.write(&format!("{}, base {}, weights: {}\n\n", mcpu, cost.objective(), cost.weights()))?;
        output.write(&table::aligned(3, [header].into_iter().chain(cost.prices(mcpu).into_iter().map(row))))?;
        output.finish().map(|()| Status::Done)
    }
}
