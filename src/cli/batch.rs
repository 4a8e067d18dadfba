//! What every command does with DAGs: read them, work on each in parallel, and take the results in order.

use std::io;
use std::path::Path;
use std::time::Duration;

use clap::{ArgAction, Args};
use gcnsat::escape::quoted;
use gcnsat::input::{Coverage, Denormals, Names, Unit};
use gcnsat::{Dag, Error, TextError, panics};
use indicatif::{ProgressBar, ProgressDrawTarget, ProgressStyle};
use smallvec::{SmallVec, smallvec};

use super::inputs::{InputOptions, InputSource, is_same_file};
use super::only::{NameGlob, is_chosen};
use super::output::Destination;
use super::settings::one_of;
use super::{Status, parallel, report};

/// A job ends at this many DAGs or bytes of text: enough to outweigh handing it to a thread.
const JOB_DAGS: usize = 32;
const JOB_BYTES: usize = 4096;

/// A run shorter than this shows no progress bar.
const QUIET_TIME: Duration = Duration::from_millis(500);

#[derive(Args)]
pub struct BatchOptions {
    #[command(flatten)]
    inputs: InputOptions,
    /// Take only the DAGs whose names match, or the regions of the functions whose names do
    #[arg(long, value_name = "GLOB")]
    pub only: Vec<NameGlob>,
    /// The denormal mode of DAGs that state none
    // Only `compare` lets this hold more than one.
    #[arg(long, action = ArgAction::Set, ignore_case = true, default_value = "ieee", value_parser = one_of::<Denormals>())]
    pub denormals: Vec<Denormals>,
    #[command(flatten)]
    pub threads: parallel::Threads,
}

/// How many DAGs gave a result, and how many errors were reported.
#[derive(Debug, Default, Clone, Copy)]
pub struct Tally {
    pub done: usize,
    pub refused: usize,
    /// Of the chosen functions that were cut into regions.
    pub coverage: Coverage,
}

impl Tally {
    pub fn status(self) -> Status {
        if self.refused == 0 { Status::Done } else { Status::Refused }
    }
}

/// Why the work on a DAG gave no result.
pub struct DagFailure(pub String);

impl From<String> for DagFailure {
    fn from(message: String) -> Self {
        Self(message)
    }
}

impl From<Error> for DagFailure {
    fn from(error: Error) -> Self {
        let advice = if matches!(error, Error::UnknownProcessor(_)) { "; choose one with --mcpu" } else { "" };
        Self(format!("{error}{advice}"))
    }
}

/// A DAG that is not yet read.
struct PendingDag {
    /// Its label is distinct within the batch.
    unit: Unit,
    /// The name of its form or function, if this is the first task to repeat it.
    repeated: Option<String>,
}

type SizedTasks = SmallVec<[(usize, Option<Result<PendingDag, String>>); 1]>;

/// What came of one task, or of an input that cannot be read.
struct TaskResult<T> {
    result: Result<T, String>,
    remarks: Vec<String>,
}

impl BatchOptions {
    /// Whether this file, whose links are resolved, is one of those that are named as input.
    pub fn names(&self, file: Option<&Path>) -> bool {
        self.inputs.paths.iter().any(|path| is_same_file(path, file))
    }

    /// Writes a text for each DAG to the file, or else to standard output.
    pub fn write<E: Into<DagFailure>>(
        &self,
        path: Option<&Path>,
        text: impl Fn(&Dag) -> Result<String, E> + Sync,
    ) -> io::Result<Status> {
        self.write_in_order(path, text, |text| text)
    }

    /// The same where a text depends on those before it: `work` runs in parallel, and `text` in input order.
    pub fn write_in_order<T: Send, E: Into<DagFailure>>(
        &self,
        path: Option<&Path>,
        work: impl Fn(&Dag) -> Result<T, E> + Sync,
        mut text: impl FnMut(T) -> String,
    ) -> io::Result<Status> {
        let mut output = Destination::create(path)?;
        let tally = self.run(&mut output, work, |output, done| output.write(&text(done)))?;
        // A run that gives nothing but errors leaves an earlier file alone.
        if tally.done > 0 || tally.refused == 0 {
            output.finish()?;
        }
        Ok(tally.status())
    }

    /// Applies `work` to each DAG and passes the results to `consume` in input order. A DAG that cannot be read, or
    /// on which the work fails or panics, is reported on standard error. Only a failure of `consume` ends the run.
    pub fn run<T: Send, E: Into<DagFailure>>(
        &self,
        output: &mut Destination,
        work: impl Fn(&Dag) -> Result<T, E> + Sync,
        consume: impl FnMut(&mut Destination, T) -> io::Result<()>,
    ) -> io::Result<Tally> {
        let work = |unit: &Unit| work(&unit.read(self.denormals[0])?).map_err(|error| unit.error(error.into().0));
        self.run_tasks(output, work, consume)
    }

    /// The same for work that reads the DAG itself.
    pub fn run_tasks<T: Send>(
        &self,
        output: &mut Destination,
        work: impl Fn(&Unit) -> Result<T, TextError> + Sync,
        consume: impl FnMut(&mut Destination, T) -> io::Result<()>,
    ) -> io::Result<Tally> {
        self.run_tasks_noting(output, work, consume, |_| ())
    }

    /// The same, where the caller too must know of each error that is reported.
    pub fn run_tasks_noting<T: Send>(
        &self,
        output: &mut Destination,
        work: impl Fn(&Unit) -> Result<T, TextError> + Sync,
        mut consume: impl FnMut(&mut Destination, T) -> io::Result<()>,
        mut note_error: impl FnMut(&str),
    ) -> io::Result<Tally> {
        let inputs = self.inputs.list(output.path());
        let (bar, mut tally) = (progress_bar(&inputs), Tally::default());
        let do_job = |(bytes, tasks): (usize, Vec<_>)| {
            (bytes, tasks.into_iter().map(|task| Self::attempt(task, &work)).collect::<Vec<_>>())
        };
        let mut coverage = Coverage::default();
        let jobs = self.jobs(inputs, &mut coverage);
        let finished = parallel::map_in_order(self.threads.count(), jobs, do_job, |(bytes, outcomes)| {
            outcomes.iter().filter_map(|it| it.result.as_ref().err()).for_each(|message| note_error(message));
            let disturbs_bar =
                output.is_terminal() || outcomes.iter().any(|it| it.result.is_err() || !it.remarks.is_empty());
            let take = || outcomes.into_iter().try_for_each(|outcome| tally.take(outcome, |it| consume(output, it)));
            if disturbs_bar { bar.suspend(take) } else { take() }?;
            advance(&bar, bytes, tally);
            Ok(())
        });
        bar.finish_and_clear();
        finished?;
        tally.coverage = coverage;
        if coverage.functions > 0 {
            report(format_args!("note: {coverage}"));
        } else if tally.done + tally.refused == 0 {
            tally.refused = usize::from(!self.only.is_empty() || output.path().is_some());
            match output.path() {
                _ if !self.only.is_empty() => report("error: no DAG matches `--only`"),
                // Most likely the command before it in a pipe has failed.
                Some(path) => report(format_args!("error: the input has no DAG, so {} is not written", path.display())),
                None => report("warning: the input has no DAG"),
            }
        }
        Ok(tally)
    }

    /// The chosen units in groups, each with the bytes of text that it stands for.
    fn jobs(
        &self,
        inputs: Vec<InputSource>,
        coverage: &mut Coverage,
    ) -> impl Iterator<Item = (usize, Vec<Result<PendingDag, String>>)> {
        let (units, mut names) = (inputs.into_iter().flat_map(InputSource::units), Names::default());
        let mut sized = units.flat_map(move |unit| match unit {
            Ok(unit) => self.tasks(unit, &mut names, coverage),
            Err(message) => smallvec![(0, Some(Err(message)))],
        });
        std::iter::from_fn(move || {
            let (mut tasks, mut bytes, mut skipped) = (Vec::new(), 0, 0);
            while tasks.len() < JOB_DAGS && bytes < JOB_BYTES {
                let Some((size, task)) = sized.next() else { break };
                *if task.is_some() { &mut bytes } else { &mut skipped } += size;
                tasks.extend(task);
            }
            (!tasks.is_empty()).then_some((bytes + skipped, tasks))
        })
    }

    /// The size of a unit, or of each of its regions, and its task if it is chosen.
    fn tasks(&self, unit: Unit, names: &mut Names, coverage: &mut Coverage) -> SizedTasks {
        let function = unit.name();
        let (own_name, written) = (names.assign(function.as_deref()), function.as_deref().unwrap_or_default());
        // Once for each name is enough.
        let mut repeated = function.clone().filter(|_| own_name.strip_prefix(written) == Some(".2"));
        let mut task = |unit: Unit, name: String, written_name: Option<&str>| {
            let all_names = [function.as_deref(), written_name, Some(&own_name), Some(&name)];
            let is_wanted = is_chosen(&self.only, all_names.into_iter().flatten());
            (unit.size(), is_wanted.then(|| Ok(PendingDag { unit: unit.labelled(name), repeated: repeated.take() })))
        };
        let regions = panics::as_internal_error(|| unit.regions());
        match regions.unwrap_or_else(|panic| Err(unit.error(panic))) {
            Ok(None) => smallvec![task(unit, own_name.clone(), None)],
            Ok(Some((regions, own))) => {
                let named = |region: Unit| {
                    let written_name = region.name().unwrap_or_default();
                    let name = names.assign(Some(&written_name.replacen(written, &own_name, 1)));
                    task(region, name, Some(&written_name))
                };
                let tasks: SizedTasks = regions.into_iter().map(named).collect();
                if is_chosen(&self.only, function.as_deref()) || tasks.iter().any(|(_, task)| task.is_some()) {
                    *coverage += own;
                }
                tasks
            }
            Err(error) => {
                smallvec![(unit.size(), is_chosen(&self.only, function.as_deref()).then(|| Err(error.to_string())))]
            }
        }
    }

    fn attempt<T>(task: Result<PendingDag, String>, work: impl Fn(&Unit) -> Result<T, TextError>) -> TaskResult<T> {
        let PendingDag { unit, repeated } = match task {
            Ok(task) => task,
            Err(message) => return TaskResult { result: Err(message), remarks: Vec::new() },
        };
        let result = panics::as_internal_error(|| work(&unit));
        let result = result.unwrap_or_else(|panic| Err(unit.error(panic)));
        let warning = repeated.map(|written| {
            let (place, name) = (unit.place(), quoted(&written));
            format!("{place}: warning: the name {name} is taken, so repeats of it end in `.2`, `.3` and so on")
        });
        let guesses = result.is_ok().then(|| unit.guesses()).flatten();
        let note = guesses.map(|guesses| format!("{}: note: {guesses}", unit.place()));
        TaskResult {
            result: result.map_err(|error| error.to_string()),
            remarks: warning.into_iter().chain(note).collect(),
        }
    }
}

impl Tally {
    fn take<T>(&mut self, outcome: TaskResult<T>, consume: impl FnOnce(T) -> io::Result<()>) -> io::Result<()> {
        outcome.remarks.into_iter().for_each(report);
        match outcome.result {
            Ok(result) => {
                self.done += 1;
                consume(result)
            }
            Err(message) => {
                self.refused += 1;
                report(message);
                Ok(())
            }
        }
    }
}

/// A bar over the bytes of the inputs, hidden at first.
fn progress_bar(inputs: &[InputSource]) -> ProgressBar {
    let size: Option<u64> = inputs.iter().map(InputSource::size).sum();
    let template = if size.is_some() { "{wide_bar} {percent:>3}% {msg}, {eta} left" } else { "{spinner} {msg}" };
    let style = ProgressStyle::with_template(template).expect("the template is valid");
    ProgressBar::with_draw_target(size, ProgressDrawTarget::hidden()).with_style(style)
}

fn advance(bar: &ProgressBar, bytes: usize, tally: Tally) {
    bar.inc(bytes as u64);
    if bar.elapsed() > QUIET_TIME && io::IsTerminal::is_terminal(&io::stderr()) {
        if bar.is_hidden() {
            bar.set_draw_target(ProgressDrawTarget::stderr());
        }
        bar.set_message(format!("{} DAGs", tally.done + tally.refused));
    }
}

#[cfg(test)]
mod tests {
    use clap::Parser;

    use super::*;

    #[derive(Parser)]
    struct Command {
        #[command(flatten)]
        batch: BatchOptions,
    }

    #[test]
    fn a_panic_or_a_failure_costs_only_its_dag() {
        let text = "(add a b) ".repeat(100);
        for threads in ["1", "3"] {
            let work = |dag: &Dag| match dag.name() {
                "expr7" => panic!("planted"),
                "expr70" => Err("planted".to_owned()),
                name => Ok(name.to_owned()),
            };
            let (batch, mut names) = (Command::parse_from(["", "-j", threads, "-e", &text]).batch, Vec::new());
            let keep = |_: &mut Destination, name| {
                names.push(name);
                Ok(())
            };
            let tally = batch.run(&mut Destination::create(None).unwrap(), work, keep).unwrap();
            let expected: Vec<_> = (1..=100).filter(|&n| n != 7 && n != 70).map(|n| format!("expr{n}")).collect();
            assert_eq!((names, tally.refused), (expected, 2));
        }
    }
}
