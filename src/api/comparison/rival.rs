//! Fills in `llc`'s side of a comparison.

use std::io;
use std::time::Duration;

use crate::check::LlcAnswer;
use crate::compare::llc::{Llc, LlcFunction, by_processor};
use crate::compare::{Author, Plan, Row};
use crate::ir::Dag;
use crate::read::Unit;
use crate::target::Processor;

/// One DAG as `llc` is to see it.
pub struct Challenge {
    /// For each denormal mode.
    functions: Vec<LlcFunction>,
    /// For each variant. A DAG that names an unknown processor has none.
    processors: Vec<Option<&'static Processor>>,
}

impl Challenge {
    pub fn new(plan: &Plan, unit: &Unit, dags: &[Dag]) -> Self {
        let processors = plan.variants.iter().map(|variant| plan.processor_for(variant, &dags[0]).ok()).collect();
        Self { functions: dags.iter().map(|dag| LlcFunction::of(unit, dag)).collect(), processors }
    }

    pub fn is_as_written(&self) -> bool {
        self.functions[0].is_as_written
    }
}

/// There is a challenge for each row, and a time for each variant. `llc`'s time is that of its faster selector.
pub fn compete(
    llc: &Llc,
    plan: &Plan,
    challenges: &[Challenge],
    rows: &mut [Row],
    times: &mut [Duration],
) -> io::Result<()> {
    let rivals: Vec<_> =
        plan.variants.iter().enumerate().filter(|(_, variant)| variant.source == Author::Llc).collect();
    // Neighbouring variants differ only in the cost model, and so share their code.
    for alike in rivals.chunks(plan.models.len()) {
        let (first, denormals) = (alike[0].0, alike[0].1.denormals);
        let known = challenges.iter().enumerate().filter_map(|(row, it)| Some((it.processors[first]?, row)));
        let mut spent = [Duration::ZERO; 2];
        for (processor, members) in by_processor(known) {
            let functions: Vec<_> = members.iter().map(|&row| &challenges[row].functions[denormals]).collect();
            let (answers, own) = LlcAnswer::ask(llc, &functions, processor)?;
            spent = [0, 1].map(|selector| spent[selector] + own[selector]);
            for (row, answer) in members.into_iter().zip(answers) {
                for &(index, variant) in alike {
                    let entry = &mut rows[row].entries[index];
                    entry.miscompiles.clone_from(&answer.miscompiles);
                    entry.result = answer.cheapest(&plan.models[variant.model]);
                }
            }
        }
        alike.iter().for_each(|&(index, _)| times[index] = spent[0].min(spent[1]));
    }
    Ok(())
}
