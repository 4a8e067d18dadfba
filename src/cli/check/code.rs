//! `gcnsat check` on assembly: a file of it, or what `llc` writes.

use std::io;
use std::path::Path;

use gcnsat::checking::Verdict;
use gcnsat::input::{Names, Unit};
use gcnsat::{Llc, Selector, panics};

use super::{Check, Verdicts, caught};
use crate::cli::batch::DagFailure;
use crate::cli::inputs::{InputOptions, InputSource, whole_text};
use crate::cli::only::is_chosen;
use crate::cli::parallel::map_in_order;
use crate::cli::{Status, report};

/// How many functions a thread takes at a time. Starting `llc` costs as much as compiling a few dozen.
const JOB: usize = 16;
const LLC_JOB: usize = 200;

impl Check {
    pub(super) fn check_file(&self, path: &Path, verdicts: &mut Verdicts) -> io::Result<Status> {
        let (name, text) = whole_text(path)?;
        let assembly = self.checker().assembly(&text);
        let assembly = assembly.map_err(|error| io::Error::other(format!("{name}: {}", DagFailure::from(error).0)))?;
        let check = |unit: &Unit| caught(unit.label(), || assembly.check(unit));
        self.for_each_job(JOB, verdicts, |units| Ok(units.iter().map(check).collect()))
    }

    pub(super) fn check_llc(&self, llc: &Llc, verdicts: &mut Verdicts) -> io::Result<Status> {
        self.for_each_job(if self.proving.time().is_some() { JOB } else { LLC_JOB }, verdicts, |units| {
            let [dag, global] = Selector::BOTH.map(|selector| self.compile(llc, selector, units));
            Ok(dag?.into_iter().zip(global?).flat_map(<[Verdict; 2]>::from).collect())
        })
    }

    /// A verdict for each unit. A panic costs only the function that causes it.
    fn compile(&self, llc: &Llc, selector: Selector, units: &[Unit]) -> io::Result<Vec<Verdict>> {
        panics::as_internal_error(|| self.checker().llc(llc, selector, units)).unwrap_or_else(|panic| {
            if let [only] = units {
                return Ok(vec![Verdict::undecided(only.label(), Some(selector), panic)]);
            }
            let (first, second) = units.split_at(units.len() / 2);
            Ok([self.compile(llc, selector, first)?, self.compile(llc, selector, second)?].concat())
        })
    }

    /// Works on the chosen functions in groups of this size, and writes the verdicts in order.
    fn for_each_job(
        &self,
        size: usize,
        verdicts: &mut Verdicts,
        work: impl Fn(&[Unit]) -> io::Result<Vec<Verdict>> + Sync,
    ) -> io::Result<Status> {
        let (mut names, mut status) = (Names::default(), Status::Done);
        let units = InputOptions::of_path(self.path.clone())
            .list(verdicts.output.path())
            .into_iter()
            .flat_map(InputSource::units);
        let mut chosen = units.filter_map(|unit| {
            let refuse = |message: &String| {
                report(message);
                status = Status::Refused;
            };
            let unit = unit.inspect_err(refuse).ok()?;
            let name = names.assign(unit.name().as_deref());
            is_chosen(&self.only, [name.as_str()]).then(|| unit.labelled(name))
        });
        let jobs =
            std::iter::from_fn(|| Some(chosen.by_ref().take(size).collect::<Vec<_>>()).filter(|job| !job.is_empty()));
        let write = |all: io::Result<Vec<Verdict>>| all?.iter().try_for_each(|verdict| verdicts.write(verdict));
        map_in_order(self.threads.count(), jobs, |job| work(&job), write)?;
        Ok(status)
    }
}
