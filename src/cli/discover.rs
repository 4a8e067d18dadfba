//! `gcnsat rules discover`

use std::io;

use clap::Args;
use gcnsat::Llc;
use gcnsat::discovery::Discovery;

use super::output::Destination;
use super::runs::Runs;
use super::settings::LlcTimeout;
use super::{Status, report};

#[derive(Args)]
#[command(mut_arg("llc_timeout", |arg| arg.requires("llc")))]
pub struct Discover {
    #[command(flatten)]
    runs: Runs,
    /// Learn from this llc too, wherever its code is the cheaper
    #[arg(long, value_name = "BINARY", value_parser = Llc::new)]
    llc: Option<Llc>,
    #[command(flatten)]
    llc_timeout: LlcTimeout,
}

impl Discover {
    pub fn run(self) -> io::Result<Status> {
        let (optimiser, status) = self.runs.optimiser();
        let llc = self.llc.as_ref().map(|llc| self.llc_timeout.set_on(llc));
        let discovery =
            Discovery { optimiser: &optimiser, llc: llc.as_ref(), threads: self.runs.batch.threads.count() };
        let (mut output, mut samples) = (Destination::create(self.runs.output.as_deref())?, Vec::new());
        let keep = |_: &mut Destination, sample| {
            samples.push(sample);
            Ok(())
        };
        let tally = self.runs.batch.run(&mut output, |dag| discovery.sample(dag), keep)?;
        if tally.done > 0 || tally.refused == 0 {
            output.write(&discovery.run(samples, report)?)?;
            output.finish()?;
        }
        Ok(tally.status().max(status))
    }
}
