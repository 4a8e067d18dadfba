//! Orders the steps so that few registers are live, lane masks and constants are made just before their use, and SCC
//! holds what each reader needs.
//!
//! `dependences` says what each step needs, `walk` takes the steps depth first, and `scc` repairs the order.

mod dependences;
mod scc;
mod walk;

use self::dependences::{Dependences, StepId};
use self::scc::with_scc_restored;
use self::walk::Walk;
use super::program::Program;

/// What the order follows, where nothing else decides.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Order {
    /// Each result in turn, deepest operand first.
    Results,
    Source,
}

/// A result that frees so many VGPRs is not held back, even if that costs a copy.
const VGPRS_WORTH_A_COPY: usize = 3;

pub fn schedule(program: &Program, order: Order) -> Program {
    let dependences = Dependences::new(program);
    let mut walk = Walk::new(program, &dependences);

    // The source says how far ahead of their readers loads should be. Late steps still follow from their readers.
    if order == Order::Source {
        let all = 0..program.steps.len() as StepId;
        let mut steps: Vec<StepId> = all.filter(|&step| !walk.is_late(step)).collect();
        steps.sort_by_key(|&step| program.steps[step as usize].source_order);
        for step in steps {
            walk.take(step);
        }
    }

    // A result whose register still holds a live input would need a copy, so at first only its operands are taken.
    let mut results: Vec<StepId> = program.outputs.iter().filter_map(|&(unit, _)| dependences.writer(unit)).collect();
    for &step in &results {
        walk.prepare(step);
        if !walk.is_blocked(step) || walk.freed_vgprs(step) >= VGPRS_WORTH_A_COPY {
            walk.take(step);
        }
    }

    // No result reads a store, but each access follows the one before, so the last brings them all.
    if let Some(step) = program.last_access.units().first().and_then(|&unit| dependences.writer(unit)) {
        walk.take(step);
    }

    // Each result that is taken may free the register of another. If all are blocked, the first gets a copy.
    while !results.is_empty() {
        let next = results.iter().position(|&step| !walk.is_blocked(step)).unwrap_or(0);
        walk.take(results.remove(next));
    }

    with_scc_restored(program, walk.order(), &dependences)
}
