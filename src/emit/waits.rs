//! Finished code before the hazard model.

use std::ops::Range;

use super::code::{Code, Issue};
use crate::hazard::{Block, Event, Kinds, Model, Wait};
use crate::ir::Convention;
use crate::target::{Placed, Processor, Traits};

/// The rules that can matter to the code.
fn model(code: &[Placed], processor: &Processor, convention: Convention) -> Model {
    let present: Kinds = code.iter().map(|placed| Kinds::of(&placed.inst)).collect();
    let model = Model::cautious(processor).among(present | Kinds::LEAVES);
    if convention == Convention::Shader { model.starting_a_wave() } else { model }
}

/// The indices of each instruction, or of the two halves of a dual issue.
fn turns(issues: &[Issue]) -> impl Iterator<Item = Range<usize>> {
    let lengths = issues.chunk_by(|_, &next| next == Issue::Alongside).map(<[Issue]>::len);
    lengths.scan(0, |end, length| {
        *end += length;
        Some(*end - length..*end)
    })
}

/// Makes each instruction that would come too early wait. Returns the wait that the end of the code needs.
pub(super) fn insert_waits(
    code: &[Placed],
    issues: &mut [Issue],
    processor: &Processor,
    convention: Convention,
) -> Issue {
    let model = model(code, processor, convention);
    let mut ending = Issue::InTurn;
    if model.is_empty() {
        return ending;
    }
    let turns: Vec<_> = turns(issues).collect();
    let events = turns.iter().map(|turn| Event::issued(&code[turn.clone()], processor));
    let events = events.chain([Event::leaving()]).collect();
    for (at, wait) in model.repair(&[Block { events, successors: Vec::new() }]) {
        // The instructions that are selected need only these, and never two. The check would find any other.
        let issue = turns.get(at.index).map_or(&mut ending, |turn| &mut issues[turn.start]);
        *issue = match wait {
            Wait::Alu(counters) => Issue::AfterSgprs(counters),
            Wait::Nops(states) => Issue::AfterNops(states),
            Wait::Drain(counters) => Issue::AfterDrain(counters),
            Wait::VectorNop | Wait::Move(_) => continue,
        };
    }
    ending
}

/// The first instruction that breaks a hazard's rule, and how, as the end of a sentence.
pub(super) fn first_hazard<'c>(whole: &'c Code, processor: &Processor) -> Option<(&'c Placed, &'static str)> {
    let Code { instructions: code, issues, .. } = whole;
    let model = model(code, processor, whole.convention);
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
    events.extend(whole.ending.wait().map(Event::from));
    events.push(Event::leaving());
    owners.resize(events.len(), code.last()?);
    let hazard = model.check(&[Block { events, successors: Vec::new() }])?;
    Some((owners[hazard.at.index], hazard.fault))
}
