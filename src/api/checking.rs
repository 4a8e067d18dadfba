//! Holds code that gcnsat did not make against the IR that it stands for, as `gcnsat check` does.
//!
//! ```
//! use gcnsat::checking::{Checker, Outcome};
//!
//! let unit = gcnsat::input::units("f.dag", "(dag f (in a b) (out (sub a b)))".as_bytes())?.next().unwrap()?;
//! let checker = Checker::default();
//! assert_eq!(checker.assembly("f: v_sub_u32 v0, v0, v1")?.check(&unit).outcome(), Outcome::Tested);
//! assert_eq!(checker.assembly("f: v_sub_u32 v0, v1, v0")?.check(&unit).outcome(), Outcome::Wrong);
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

use std::io;
use std::sync::OnceLock;
use std::time::Duration;

use super::input::{Denormals, Unit};
use super::{Error, Llc, Processor, Selector};
use crate::asm::target_of;
use crate::check::{self, CheckedListing, Compiler, Judgement, VerdictRecord, reduce};
use crate::compare::llc::{LlcFunction, by_processor};
use crate::optimise::Options;
use crate::{ir, target};

/// How to check. The default only tests, on each function's own processor or else on gfx900.
#[derive(Debug, Clone, Copy, Default)]
pub struct Checker {
    /// Takes the place of the processor that the assembly or a function names.
    pub processor: Option<Processor>,
    /// The lanes in a wave, for functions that do not say.
    pub wave_size: Option<u8>,
    /// The denormal mode of functions that state none.
    pub denormals: Denormals,
    /// How long each proof may take. Without it, code is only tested.
    pub proof_time: Option<Duration>,
    /// Whether each function that `llc` gets wrong is shrunk to a test for a bug report.
    pub reduces: bool,
}

/// What came of a check.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, strum::Display)]
#[strum(serialize_all = "lowercase")]
pub enum Outcome {
    /// It is right for all inputs.
    Proved,
    /// It is right for every input that was tried.
    Tested,
    /// It fails on some input, or breaks a rule of the processor or of the calling convention.
    Wrong,
    /// It could not be checked.
    Undecided,
}

/// The verdict on one function.
#[derive(Debug, Clone)]
pub struct Verdict(VerdictRecord);

impl Verdict {
    /// The verdict on a function that could not be checked, and on that selector's code if `llc` was to compile it.
    pub fn undecided(name: String, selector: Option<Selector>, reason: String) -> Self {
        Self(VerdictRecord { selector, ..VerdictRecord::new(name, Judgement::Undecided(reason, None)) })
    }

    /// The function's name.
    pub fn name(&self) -> &str {
        &self.0.name
    }

    /// The selector of `llc` that wrote the code, if one did.
    pub fn selector(&self) -> Option<Selector> {
        self.0.selector
    }

    /// What came of the check.
    pub fn outcome(&self) -> Outcome {
        match self.0.verdict {
            Judgement::Proved => Outcome::Proved,
            Judgement::Tested => Outcome::Tested,
            Judgement::Wrong(_) => Outcome::Wrong,
            Judgement::Undecided(..) => Outcome::Undecided,
        }
    }

    /// Why it is wrong or undecided, with any failing input.
    pub fn reason(&self) -> Option<String> {
        self.0.verdict.reason()
    }

    /// The line of the assembly that the reason is about.
    pub fn line(&self) -> Option<usize> {
        self.0.verdict.line().map(|line| line.number)
    }

    /// One line for people.
    pub fn to_text(&self) -> String {
        self.0.text()
    }

    /// One line of JSON.
    pub fn to_json(&self) -> String {
        self.0.json()
    }

    /// The verdict as a comment, and then any [reduced](Checker::reduces) test. Joined, these are a module of LLVM IR.
    pub fn to_module(&self) -> String {
        self.0.module()
    }
}

/// A function whose name starts with `src`, and the one that has `tgt` in its place.
#[derive(Debug)]
pub struct Transformation {
    path: String,
    pair: check::FunctionPair<'static>,
}

impl Transformation {
    /// Those among the units of one file, in order of first mention.
    pub fn among(units: Vec<Unit>) -> Vec<Self> {
        let path = units.first().map(|unit| unit.path().to_owned()).unwrap_or_default();
        let pairs = check::pairs(units.into_iter().map(|unit| unit.inner));
        pairs.into_iter().map(|pair| Self { path: path.clone(), pair }).collect()
    }

    /// The source's name, made distinct.
    pub fn name(&self) -> &str {
        &self.pair.name
    }
}

/// A text of assembly with a label for each function.
#[derive(Debug)]
pub struct Assembly<'t> {
    checker: Checker,
    text: &'t str,
    /// As read for each processor, since each function may name its own.
    readings: Box<[OnceLock<check::Assembly<'t>>]>,
}

impl Assembly<'_> {
    /// Checks the code under the unit's label, or all of it if it has no label.
    pub fn check(&self, unit: &Unit) -> Verdict {
        let judgement = match self.checker.read(unit) {
            Ok((dag, processor)) => {
                let reading =
                    self.readings[processor.number()].get_or_init(|| check::Assembly::read(self.text, processor));
                reading.check(&dag, self.checker.proof_time)
            }
            Err(reason) => Judgement::Undecided(reason, None),
        };
        Verdict(VerdictRecord::new(unit.label(), judgement))
    }
}

impl Checker {
    /// Checks that the target gives only results that the source allows.
    pub fn transformation(&self, transformation: &Transformation) -> Verdict {
        let Transformation { path, pair } = transformation;
        Verdict(VerdictRecord::new(
            pair.name.clone(),
            pair.check(path, self.denormals.defaults(), self.proof_time).into(),
        ))
    }

    /// Prepares to check a compiler's whole output, or lines that were typed by hand.
    pub fn assembly<'t>(&self, text: &'t str) -> Result<Assembly<'t>, Error> {
        let mut checker = *self;
        if let Some((name, _)) = target_of(text).filter(|(name, _)| self.processor.is_none() && !name.is_empty()) {
            checker.processor = Some(Processor::named(name).ok_or_else(|| Error::UnknownProcessor(name.to_owned()))?);
        }
        Ok(Assembly { checker, text, readings: (0..target::Processor::LIMIT).map(|_| OnceLock::new()).collect() })
    }

    /// Has `llc` compile the units at `-O3` in as few runs as it can, and gives a verdict on each.
    pub fn llc(&self, llc: &Llc, selector: Selector, units: &[Unit]) -> io::Result<Vec<Verdict>> {
        let mut verdicts = Vec::new();
        let mut functions = Vec::new();
        for (number, unit) in units.iter().enumerate() {
            let reading = self.read(unit).map(|(dag, processor)| {
                functions.push((processor, (number, LlcFunction::of(&unit.inner, &dag.refined()))));
            });
            // Those that could be read get their verdicts below.
            verdicts.push(Verdict::undecided(unit.label(), Some(selector), reading.err().unwrap_or_default()));
        }
        for (processor, members) in by_processor(functions) {
            let compiler = Compiler { llc, selector, processor, proof_time: self.proof_time };
            let findings = compiler.check(&members.iter().map(|(_, function)| function).collect::<Vec<_>>())?;
            for ((number, function), finding) in members.iter().zip(findings) {
                let record = &mut verdicts[*number].0;
                if self.reduces && matches!(finding.verdict, Judgement::Wrong(_)) {
                    let name = format!("{}.{}", record.name, selector.short_name());
                    record.reduced = Some(reduce(&compiler, function, &finding, &name)?.test(&compiler));
                }
                let CheckedListing { verdict, listing } = finding;
                record.asm = Some(listing).filter(|listing| !verdict.passes() && !listing.is_empty());
                record.verdict = verdict;
            }
        }
        Ok(verdicts)
    }

    /// The DAG with its `freeze`, `undef` and `poison`, and its processor.
    fn read(&self, unit: &Unit) -> Result<(ir::Dag, &'static target::Processor), String> {
        let dag = unit.inner.read_as_written(self.denormals.defaults()).map_err(|error| {
            let position = unit.inner.position_of(&error);
            format!("{}:{}:{}: {}", unit.path(), position.line, position.column, error.message)
        })?;
        let options =
            Options { processor: self.processor.map(|it| it.0), wave_size: self.wave_size, ..Options::default() };
        let processor = options.processor_for(&dag).map_err(|error| error.to_string())?;
        Ok((ir::Dag { name: unit.label(), ..dag }, processor))
    }
}
