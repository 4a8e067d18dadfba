//! Fills in `llc`'s side of a comparison.

use std::io;
use std::time::Duration;

use gcnsat::internals::check::{Judgement, check_listing};
use gcnsat::internals::compare::llc::{Function, Llc, Selector};
use gcnsat::internals::compare::{Measured, Miscompile, Plan, Row, Source};
use gcnsat::internals::cost::CostModel;
use gcnsat::internals::emit::measure_text;
use gcnsat::internals::ir::Dag;
use gcnsat::internals::read::Unit;
use gcnsat::internals::target::Processor;
use indexmap::IndexMap;

/// Why a DAG has no code of `llc`'s to be compared with. It is a finding, and no failure of the run.
pub const ONLY_WRONG_CODE: &str = "`llc` wrote only wrong code";

/// One DAG as `llc` is to see it.
pub struct Challenge {
    /// For each denormal mode.
    functions: Vec<Function>,
    /// For each variant. A DAG that names an unknown processor has none.
    processors: Vec<Option<&'static Processor>>,
}

impl Challenge {
    pub fn new(plan: &Plan, unit: &Unit, dags: &[Dag]) -> Self {
        let processors = plan.variants.iter().map(|variant| plan.processor_for(variant, &dags[0]).ok()).collect();
        Self { functions: dags.iter().map(|dag| Function::of(unit, dag)).collect(), processors }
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
        plan.variants.iter().enumerate().filter(|(_, variant)| variant.source == Source::Llc).collect();
    // Neighbouring variants differ only in the cost model, and so share their code.
    for alike in rivals.chunks(plan.models.len()) {
        let (first, denormals) = (alike[0].0, alike[0].1.denormals);
        let mut by_processor = IndexMap::<_, (_, Vec<usize>)>::new();
        for (row, challenge) in challenges.iter().enumerate() {
            if let Some(processor) = challenge.processors[first] {
                by_processor.entry(processor.number()).or_insert((processor, Vec::new())).1.push(row);
            }
        }
        let mut spent = [Duration::ZERO; 2];
        for (processor, members) in by_processor.into_values() {
            let functions: Vec<_> = members.iter().map(|&row| &challenges[row].functions[denormals]).collect();
            let [dag, global] = Selector::BOTH.map(|selector| llc.compile(&functions, processor, selector));
            let compiled = [dag?, global?];
            spent = [0, 1].map(|selector| spent[selector] + compiled[selector].time);
            for (place, &row) in members.iter().enumerate() {
                let listings = compiled.each_ref().map(|it| &it.listings[place]);
                let Sifted { usable, miscompiles } = sifted(functions[place], listings, processor);
                for &(index, variant) in alike {
                    let entry = &mut rows[row].entries[index];
                    entry.miscompiles.clone_from(&miscompiles);
                    entry.result = cheapest(&usable, processor, &plan.models[variant.model]).and_then(|cheapest| {
                        cheapest.ok_or_else(|| match listings[0] {
                            Err(cause) if miscompiles.is_empty() => format!("`llc` failed: {cause}"),
                            _ => ONLY_WRONG_CODE.to_owned(),
                        })
                    });
                }
            }
        }
        alike.iter().for_each(|&(index, _)| times[index] = spent[0].min(spent[1]));
    }
    Ok(())
}

/// The listings that were not found wrong, each with the reason if it could not be checked, and the others.
struct Sifted<'l> {
    usable: Vec<(Selector, &'l str, Option<String>)>,
    miscompiles: Vec<Miscompile>,
}

fn sifted<'l>(
    function: &Function,
    listings: [&'l Result<String, String>; 2],
    processor: &'static Processor,
) -> Sifted<'l> {
    let mut sifted = Sifted { usable: Vec::new(), miscompiles: Vec::new() };
    for (selector, listing) in Selector::BOTH.into_iter().zip(listings) {
        let Ok(listing) = listing else { continue };
        let verdict = check_listing(function, listing, processor, None);
        match (&verdict, verdict.reason()) {
            (Judgement::Wrong(_), Some(reason)) => sifted.miscompiles.push(Miscompile { selector, reason }),
            (_, unchecked) => sifted.usable.push((selector, listing, unchecked)),
        }
    }
    sifted
}

/// Code that cannot be costed might be the cheaper, so that is an error.
fn cheapest(
    usable: &[(Selector, &str, Option<String>)],
    processor: &'static Processor,
    model: &CostModel,
) -> Result<Option<Measured>, String> {
    let mut costed = Vec::new();
    for &(selector, asm, ref unchecked) in usable {
        let unknown = |mnemonic| format!("{selector} uses `{mnemonic}`, which has no fixed cost");
        let (counts, score) = measure_text(asm, processor, model).map_err(unknown)?;
        let (selector, unchecked, asm) = (Some(selector), unchecked.clone(), asm.to_owned());
        costed.push((score, Measured { score: score.value(), counts, extraction: None, selector, unchecked, asm }));
    }
    Ok(costed.into_iter().min_by_key(|&(score, _)| score).map(|(_, measured)| measured))
}
