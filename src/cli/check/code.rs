//! `gcnsat check` on assembly: a file of it, or what `llc` writes.

use std::fs::File;
use std::io;
use std::path::Path;
use std::sync::{Arc, OnceLock};

use gcnsat::internals::asm::target_of;
use gcnsat::internals::check::{Assembly, Compiler, Finding, Judgement, Record, reduce};
use gcnsat::internals::compare::llc::{Function, Llc, Selector};
use gcnsat::internals::ir::Dag;
use gcnsat::internals::read::{self, Names, Unit};
use gcnsat::internals::target::{PROCESSORS, Processor};

use super::{Check, Verdicts, caught};
use crate::cli::inputs::{Input, Inputs};
use crate::cli::parallel::map_in_order;
use crate::cli::{Status, panics, report};

/// How many functions a thread takes at a time. Starting `llc` costs as much as compiling a few dozen.
const JOB: usize = 16;
const LLC_JOB: usize = 200;

/// A function or a form that is not yet read.
struct Task {
    path: Arc<str>,
    unit: Unit<'static>,
    name: String,
}

impl Check {
    pub(super) fn check_file(&self, path: &Path, verdicts: &mut Verdicts) -> io::Result<Status> {
        let in_file = |cause: &dyn std::fmt::Display| io::Error::other(format!("{}: {cause}", path.display()));
        let text = if path == "-" { read::text(io::stdin()) } else { File::open(path).and_then(read::text) };
        let text = text.map_err(|cause| in_file(&cause))?;
        let stated = target_of(&text).map(|(name, _)| name).filter(|name| self.mcpu.is_none() && !name.is_empty());
        let stated = stated.map(named_processor).transpose().map_err(|cause| in_file(&cause))?;
        // Each function may name a processor of its own.
        let assemblies = [const { OnceLock::new() }; Processor::LIMIT];
        let judge = |task: &Task| -> Result<Judgement, String> {
            let (dag, processor) = self.read(task, self.mcpu.or(stated))?;
            let assembly = &assemblies[processor.number()];
            Ok(assembly.get_or_init(|| Assembly::read(&text, processor)).check(&dag, self.proving.time()))
        };
        let record = |task: &Task| {
            let verdict = caught(|| judge(task).unwrap_or_else(|reason| Judgement::Undecided(reason, None)));
            Record::new(task.name.clone(), verdict)
        };
        self.for_each_job(JOB, verdicts, |tasks| Ok(tasks.iter().map(record).collect()))
    }

    pub(super) fn check_llc(&self, llc: &Llc, verdicts: &mut Verdicts) -> io::Result<Status> {
        self.for_each_job(if self.proving.time().is_some() { JOB } else { LLC_JOB }, verdicts, |tasks| {
            let read = |task: &Task| {
                let (dag, processor) = self.read(task, self.mcpu)?;
                Ok((Function::of(&task.unit, &dag.refined()), processor))
            };
            let functions: Vec<Result<_, String>> = tasks.iter().map(read).collect();
            let [dag, global] = Selector::BOTH.map(|selector| self.compile(llc, selector, tasks, &functions));
            Ok(dag?.into_iter().zip(global?).flat_map(<[Record; 2]>::from).collect())
        })
    }

    /// A record for each task.
    fn compile(
        &self,
        llc: &Llc,
        selector: Selector,
        tasks: &[Task],
        functions: &[Result<(Function, &'static Processor), String>],
    ) -> io::Result<Vec<Record>> {
        let record = |(task, function): (&Task, &Result<_, String>)| {
            let reason = function.as_ref().err().cloned().unwrap_or_default();
            Record { selector: Some(selector), ..Record::new(task.name.clone(), Judgement::Undecided(reason, None)) }
        };
        let mut records: Vec<Record> = tasks.iter().zip(functions).map(record).collect();
        for processor in Processor::all() {
            let own = functions.iter().enumerate().filter_map(|(number, function)| {
                function
                    .as_ref()
                    .ok()
                    .filter(|(_, its)| std::ptr::eq(*its, processor))
                    .map(|(function, _)| (number, function))
            });
            let (numbers, own): (Vec<usize>, Vec<&Function>) = own.unzip();
            let compiler = Compiler { llc, selector, processor, proof_time: self.proving.time() };
            for ((number, function), finding) in numbers.into_iter().zip(&own).zip(findings(&compiler, &own)?) {
                let record = &mut records[number];
                if self.reduce && matches!(finding.verdict, Judgement::Wrong(_)) {
                    let name = format!("{}.{}", record.name, selector.short_name());
                    record.reduced = Some(reduce(&compiler, function, &finding, &name)?.test(&compiler));
                }
                let Finding { verdict, listing } = finding;
                record.asm = Some(listing).filter(|listing| !verdict.passes() && !listing.is_empty());
                record.verdict = verdict;
            }
        }
        Ok(records)
    }

    /// The DAG, and the processor that is chosen or else its own.
    fn read(&self, task: &Task, chosen: Option<&'static Processor>) -> Result<(Dag, &'static Processor), String> {
        let dag = task.unit.read_as_written(self.denormals.defaults()).map_err(|error| {
            let position = task.unit.position_of(&error);
            format!("{}:{}:{}: {}", task.path, position.line, position.column, error.message)
        })?;
        let processor = match (chosen, &dag.processor) {
            (Some(processor), _) => processor,
            (None, Some(name)) => named_processor(name)?,
            (None, None) => &PROCESSORS[0],
        };
        let wave_size = dag.wave_size.or(self.wave64.then_some(64));
        let processor = processor.with_lanes(wave_size).map_err(|misfit| misfit.to_string())?;
        Ok((Dag { name: task.name.clone(), ..dag }, processor))
    }

    /// Works on the chosen functions in groups of this size, and writes the records in order.
    fn for_each_job(
        &self,
        size: usize,
        verdicts: &mut Verdicts,
        work: impl Fn(&[Task]) -> io::Result<Vec<Record>> + Sync,
    ) -> io::Result<Status> {
        let (mut names, mut status) = (Names::default(), Status::Done);
        let units = Inputs::of_path(self.path.clone()).list(verdicts.output.path()).into_iter().flat_map(Input::units);
        let mut tasks = units.filter_map(|unit| {
            let refuse = |message: &String| {
                report(message);
                status = Status::Refused;
            };
            let (path, unit) = unit.inspect_err(refuse).ok()?;
            let name = names.assign(unit.name().as_deref());
            self.is_chosen(&name).then_some(Task { path, unit, name })
        });
        let jobs =
            std::iter::from_fn(|| Some(tasks.by_ref().take(size).collect::<Vec<_>>()).filter(|job| !job.is_empty()));
        let write = |records: io::Result<Vec<Record>>| records?.iter().try_for_each(|record| verdicts.write(record));
        map_in_order(self.threads.count(), jobs, |job| work(&job), write)?;
        Ok(status)
    }
}

/// A panic costs only the function that causes it.
fn findings(compiler: &Compiler, functions: &[&Function]) -> io::Result<Vec<Finding>> {
    panics::caught(|| compiler.check(functions)).unwrap_or_else(|panic| {
        if functions.len() == 1 {
            let verdict = Judgement::Undecided(format!("internal error: {panic}"), None);
            return Ok(vec![Finding { verdict, listing: String::new() }]);
        }
        let (first, second) = functions.split_at(functions.len() / 2);
        Ok([findings(compiler, first)?, findings(compiler, second)?].concat())
    })
}

fn named_processor(name: &str) -> Result<&'static Processor, String> {
    Processor::named(name).ok_or_else(|| format!("the processor `{name}` is not supported"))
}
