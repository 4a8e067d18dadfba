//! Fills in `llc`'s side of a comparison.

use std::fs::File;
use std::io;
use std::path::Path;
use std::sync::Arc;
use std::time::Duration;

use gcnsat::internals::compare::llc::{Function, Llc, Selector, Timings, declarations};
use gcnsat::internals::compare::{Measured, Plan, Row, Source};
use gcnsat::internals::ir::Dag;
use gcnsat::internals::read;
use gcnsat::internals::target::Processor;
use indexmap::IndexMap;

use crate::cli::batch::Task;

const SELECTORS: [Selector; 2] = [Selector::SelectionDag, Selector::GlobalIsel];

/// One DAG as `llc` is to see it.
pub struct Challenge {
    /// The file whose declarations the functions need, if they are as written there.
    module: Option<Arc<str>>,
    /// For each denormal mode.
    functions: Vec<Function>,
    /// For each variant. A DAG that names an unknown processor has none.
    processors: Vec<Option<&'static Processor>>,
}

impl Challenge {
    pub fn new(plan: &Plan, task: &Task, dags: &[Dag]) -> Self {
        // A stream cannot be read again for its declarations.
        let module = (task.unit.is_llvm() && Path::new(&*task.path).is_file()).then(|| task.path.clone());
        let function =
            |dag| if module.is_some() { Function::as_written(task.unit.text(), dag) } else { Function::of(dag) };
        let processors = plan.variants.iter().map(|variant| plan.processor_for(variant, &dags[0]).ok()).collect();
        Self { functions: dags.iter().map(function).collect(), module, processors }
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
        plan.variants.iter().enumerate().filter(|(_, variant)| variant.source == Source::Llc).collect();
    // Neighbouring variants differ only in the cost model, and so share their code.
    for alike in rivals.chunks(plan.models.len()) {
        let (first, denormals) = (alike[0].0, alike[0].1.denormals);
        let mut modules = IndexMap::<_, (_, Vec<usize>)>::new();
        for (row, challenge) in challenges.iter().enumerate() {
            if let Some(processor) = challenge.processors[first] {
                modules.entry((&challenge.module, processor.name)).or_insert((processor, Vec::new())).1.push(row);
            }
        }
        let mut spent = [Duration::ZERO; 2];
        for ((path, _), (processor, members)) in modules {
            let text = path.as_deref().map(|path| File::open(path).and_then(read::text)).transpose()?;
            let declarations = declarations(&text.unwrap_or_default());
            let functions: Vec<_> = members.iter().map(|&row| &challenges[row].functions[denormals]).collect();
            let [dag, global] = SELECTORS.map(|selector| llc.compile(&declarations, &functions, processor, selector));
            let compiled = [dag?, global?];
            spent = [0, 1].map(|selector| spent[selector] + compiled[selector].time);
            for &(index, variant) in alike {
                let timings = Timings::new(processor, &plan.models[variant.model]);
                for (place, &row) in members.iter().enumerate() {
                    rows[row].entries[index].result =
                        cheaper(&timings, compiled.each_ref().map(|it| &it.listings[place]));
                }
            }
        }
        alike.iter().for_each(|&(index, _)| times[index] = spent[0].min(spent[1]));
    }
    Ok(())
}

/// Code that cannot be costed might be the cheaper, so then there is no result.
fn cheaper(timings: &Timings, listings: [&Result<String, String>; 2]) -> Result<Measured, String> {
    let mut costed = Vec::new();
    for (selector, asm) in SELECTORS.into_iter().zip(listings).filter_map(|(it, asm)| Some((it, asm.as_ref().ok()?))) {
        let unknown = |mnemonic| format!("{selector} uses `{mnemonic}`, which the instruction table lacks");
        costed.push((timings.measure(asm).map_err(unknown)?, selector, asm));
    }
    let Some(((counts, score), selector, asm)) = costed.into_iter().min_by_key(|((_, score), ..)| *score) else {
        return Err(format!("`llc` failed: {}", listings[0].as_ref().err().map_or("", String::as_str)));
    };
    Ok(Measured { score: score.value(), counts, extraction: None, selector: Some(selector), asm: asm.clone() })
}
