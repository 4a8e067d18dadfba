//! `llc` as a rival: of its two selectors' code for a function, the cheaper that is not wrong.

use std::io;
use std::time::Duration;

use super::{Judgement, check_listing};
use crate::compare::llc::{Llc, LlcFunction, Selector};
use crate::compare::{Measured, Miscompile, NoCode};
use crate::cost::CostModel;
use crate::emit::measure_text;
use crate::target::Processor;

/// What `llc` made of one function.
#[derive(Debug)]
pub struct LlcAnswer {
    processor: &'static Processor,
    usable: Vec<Usable>,
    pub miscompiles: Vec<Miscompile>,
    /// Why the first selector that wrote no code failed.
    failure: Option<String>,
}

/// A listing that was not found wrong.
#[derive(Debug)]
struct Usable {
    selector: Selector,
    listing: String,
    /// Why it could not be checked.
    unchecked: Option<String>,
}

impl LlcAnswer {
    /// An answer for each function, and the CPU time of each selector.
    pub fn ask(
        llc: &Llc,
        functions: &[&LlcFunction],
        processor: &'static Processor,
    ) -> io::Result<(Vec<Self>, [Duration; 2])> {
        let blank = |_| Self { processor, usable: Vec::new(), miscompiles: Vec::new(), failure: None };
        let mut answers: Vec<_> = functions.iter().map(blank).collect();
        let mut times = [Duration::ZERO; 2];
        for (selector, time) in Selector::BOTH.into_iter().zip(&mut times) {
            let compiled = llc.compile(functions, processor, selector)?;
            *time = compiled.time;
            for ((answer, function), listing) in answers.iter_mut().zip(functions).zip(compiled.listings) {
                match listing {
                    Ok(listing) => answer.add(function, selector, listing),
                    Err(cause) => _ = answer.failure.get_or_insert(cause),
                }
            }
        }
        Ok((answers, times))
    }

    fn add(&mut self, function: &LlcFunction, selector: Selector, listing: String) {
        let verdict = check_listing(function, &listing, self.processor, None);
        match (&verdict, verdict.reason()) {
            (Judgement::Wrong(_), Some(reason)) => self.miscompiles.push(Miscompile { selector, reason }),
            (_, unchecked) => self.usable.push(Usable { selector, listing, unchecked }),
        }
    }

    /// Code that cannot be costed might be the cheaper, so that is an error too.
    pub fn cheapest(&self, model: &CostModel) -> Result<Measured, NoCode> {
        let mut costed = Vec::new();
        for usable in &self.usable {
            let unknown = |mnemonic| NoCode::Unpriced { selector: usable.selector, mnemonic };
            costed.push((measure_text(&usable.listing, self.processor, model).map_err(unknown)?, usable));
        }
        let Some(((counts, score), best)) = costed.into_iter().min_by_key(|&((_, score), _)| score) else {
            return Err(match &self.failure {
                Some(cause) if self.miscompiles.is_empty() => NoCode::LlcFailed(cause.clone()),
                _ => NoCode::Miscompiled,
            });
        };
        Ok(Measured {
            score: score.value(),
            counts,
            extraction: None,
            selector: Some(best.selector),
            unchecked: best.unchecked.clone(),
            asm: best.listing.clone(),
        })
    }
}
