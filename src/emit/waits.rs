//! Finished code before the hazard model.

use std::ops::Range;

use super::code::Issue;
use crate::hazard::{Block, Event, Kinds, Model, Wait};
use crate::target::{Placed, Processor, Traits};

/// The rules that can matter to the code.
fn model(code: &[Placed], processor: &Processor) -> Model {
    Model::cautious(processor).among(code.iter().map(|placed| Kinds::of(&placed.inst)).collect())
}

/// The indices of each instruction, or of the two halves of a dual issue.
fn turns(issues: &[Issue]) -> impl Iterator<Item = Range<usize>> {
    let lengths = issues.chunk_by(|_, &next| next == Issue::Alongside).map(<[Issue]>::len);
    lengths.scan(0, |end, length| {
        *end += length;
        Some(*end - length..*end)
    })
}

/// Makes each instruction that would come too early wait.
pub(super) fn insert_waits(code: &[Placed], issues: &mut [Issue], processor: &Processor) {
    let model = model(code, processor);
    if model.is_empty() {
        return;
    }
    let turns: Vec<_> = turns(issues).collect();
    let events = turns.iter().map(|turn| Event::issued(&code[turn.clone()], processor)).collect();
    for (at, wait) in model.repair(&[Block { events, successors: Vec::new() }]) {
        // The instructions that are selected need only these two, and never both. The check would find any other.
        issues[turns[at.index].start] = match wait {
            Wait::Nops(states) => Issue::AfterNops(states),
            _ => Issue::AfterVectorResults,
        };
    }
}

/// The first instruction that breaks a hazard's rule, and how, as the end of a sentence.
pub(super) fn first_hazard<'c>(
    code: &'c [Placed],
    issues: &[Issue],
    processor: &Processor,
) -> Option<(&'c Placed, &'static str)> {
    let model = model(code, processor);
    let minds_registers = |placed: &Placed| placed.inst.row.has(Traits::WRITES_EARLY | Traits::MISREADS_AMOUNT);
    if model.is_empty() && !code.iter().any(minds_registers) {
        return None;
    }
    let (mut events, mut owners) = (Vec::with_capacity(code.len()), Vec::with_capacity(code.len()));
    for turn in turns(issues) {
        let parts = code.get(turn.clone())?;
        events.extend(issues[turn.start].wait().map(Event::from));
        events.push(Event::issued(parts, processor));
        owners.resize(events.len(), &parts[0]);
    }
    let hazard = model.check(&[Block { events, successors: Vec::new() }])?;
    Some((owners[hazard.at.index], hazard.fault))
}
