//! `gcnsat rules discover`

use std::io;
use std::time::Duration;

use clap::Args;
use gcnsat::internals::compare::llc::Llc;
use gcnsat::internals::discover::{Subject, discover};

use super::output::Output;
use super::parallel::pool;
use super::runs::Runs;
use super::settings::seconds;
use super::{Status, report};

#[derive(Args)]
pub struct Discover {
    #[command(flatten)]
    runs: Runs,
    /// Learn from this llc too, wherever its code is the cheaper
    #[arg(long, value_name = "BINARY", value_parser = Llc::new)]
    llc: Option<Llc>,
    /// Stop llc if it spends this long on one function
    #[arg(long, value_name = "SECONDS", default_value = "30", value_parser = seconds, requires = "llc")]
    llc_timeout: Duration,
}

impl Discover {
    pub fn run(mut self) -> io::Result<Status> {
        self.llc.iter_mut().for_each(|llc| llc.timeout = self.llc_timeout);
        let (optimiser, status) = self.runs.optimiser(false);
        let (mut output, mut subjects) = (Output::create(self.runs.output.as_deref())?, Vec::new());
        let keep = |_: &mut Output, subject| {
            subjects.push(subject);
            Ok(())
        };
        let tally = self.runs.batch.run(&mut output, |dag| Subject::new(&optimiser, dag), keep)?;
        if tally.done > 0 || tally.refused == 0 {
            let pool = pool(self.runs.batch.threads.count())?;
            output.write(&pool.install(|| discover(&optimiser, subjects, self.llc.as_ref(), report))?)?;
            output.finish()?;
        }
        Ok(tally.status().max(status))
    }
}
