//! The kinds of optimisation that `llc` misses, most valuable first.
//!
//! Make a [`Case`] of each DAG, and give them all to [`Search::run`]. Its [`Report`] has the [`Kind`]s, each of which
//! can write itself as a [`Test`] for LLVM's suite.

// `whole` makes functions of a DAG's pieces, and `referee` costs those under both compilers. `shrink` chooses the
// pieces, `shape` names their kinds, and `report` adds them up.
mod lit;
mod referee;
mod report;
mod shape;
mod show;
mod shrink;
mod whole;

pub use lit::Test;
pub use report::{Code, Kind, LeftOut, Report, Site};

use std::io;

use rustc_hash::FxHashMap;

use self::referee::{Referee, packed_floats};
use self::shrink::Win;
use self::whole::Whole;
use crate::compare::llc::{Llc, LlcFunction};
use crate::ir::{Dag, Id};
use crate::optimise::{Error, Optimiser};
use crate::read::Unit;
use crate::target::Processor;

/// The two compilers that are held against each other.
#[derive(Debug, Clone, Copy)]
pub struct Search<'s> {
    pub(crate) optimiser: &'s Optimiser,
    pub(crate) llc: &'s Llc,
    pub(crate) threads: usize,
}

/// One DAG that gcnsat has compiled, and that `llc` is yet to.
#[derive(Debug)]
pub struct Case {
    dag: Dag,
    place: String,
    source_lines: FxHashMap<Id, u32>,
    function: LlcFunction,
    is_region: bool,
    processor: &'static Processor,
    score: f64,
}

/// A score, or a difference of two, in thousandths so that sums are exact.
type Amount = i64;

impl Search<'_> {
    /// Optimises the DAG that was read from a unit. `place` says where that is, as `file:line:column`.
    pub(crate) fn case_of(&self, unit: &Unit, dag: Dag, place: String) -> Result<Case, Error> {
        let optimised = self.optimiser.optimise(&dag)?;
        Ok(Case {
            function: LlcFunction::of(unit, &dag),
            dag,
            place,
            source_lines: unit.source_lines(),
            is_region: unit.is_region(),
            processor: optimised.processor,
            score: optimised.score.value(),
        })
    }

    /// Compiles every case with `llc`, and cuts down those on which it is dearer. It fails only if `llc` cannot start.
    ///
    /// Each time that `llc` has compiled some functions, `progress` is told how many.
    pub fn run(&self, cases: Vec<Case>, progress: &(dyn Fn(usize) + Sync)) -> io::Result<Report> {
        let mut referee = Referee::new(*self, progress)?;
        let mut report = Report::new(self);
        let functions: Vec<_> = cases.iter().map(|case| (&case.function, case.processor)).collect();
        let rivals = referee.rivals(&functions)?;
        let (mut wins, mut sites) = (Vec::new(), Vec::new());
        for (case, rival) in cases.into_iter().zip(rivals) {
            let has_vectors = rival.as_ref().is_ok_and(|measured| packed_floats(&measured.asm) > 0);
            let lost = report.count(&case, rival.map(|measured| measured.score));
            if lost > 0 {
                sites.push(Site::of(&case));
                wins.push(Win { whole: Whole::new(case), lost, has_vectors });
            }
        }
        let findings = shrink::shrink(&wins, &mut referee)?;
        report.group(&findings, &sites, &referee);
        report.bugs.extend(referee.bugs);
        Ok(report)
    }
}
