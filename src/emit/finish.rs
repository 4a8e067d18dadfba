//! From a program to its code: the order, the twins and the registers.

use super::reorder::{Priority, avoid_copies, hide_waits};
use super::{Code, Order, OutOfRegisters, Program, Wish, allocate, schedule, with_twins};
use crate::target::{Interface, Processor};

/// The program in its final order, and its code.
pub fn finish(
    program: &Program,
    order: Order,
    processor: &'static Processor,
    interface: &Interface,
) -> Result<(Program, Code), OutOfRegisters> {
    let attempt = |program, wishes: &[Wish]| {
        with_best_order(program, processor, |program| allocate(program, wishes, processor, interface))
    };
    let program = schedule(program, order);
    let twinned = with_twins(&program, processor).and_then(|(program, wishes)| attempt(program, &wishes).ok());
    twinned.map_or_else(|| attempt(program, &[]), Ok)
}

/// Copies and wait states show only after allocation, so each other order is tried if there are any, and kept if it pays.
fn with_best_order(
    program: Program,
    processor: &'static Processor,
    allocate: impl Fn(&Program) -> Result<Code, OutOfRegisters>,
) -> Result<(Program, Code), OutOfRegisters> {
    let code = allocate(&program)?;
    let mut best = (program, code);
    let consider = |best: &mut (Program, Code), other: Option<Program>| {
        if let Some(program) = other
            && let Ok(code) = allocate(&program)
            && code.cost().all_in() < best.1.cost().all_in()
        {
            *best = (program, code);
        }
    };
    let has_spare_copies = best.1.copied_words() > best.0.least_copied_words();
    if has_spare_copies {
        let other = avoid_copies(&best.0, processor);
        consider(&mut best, other);
    }
    // The copies of returned inputs can make way for results, or fill waits, if they need not come last.
    if (has_spare_copies || best.1.has_nops())
        && let Some(program) = best.0.with_steps_for_returned_inputs()
    {
        let program = avoid_copies(&program, processor).unwrap_or(program);
        let hidden = best.1.has_nops().then(|| hide_waits(&program, processor, Priority::InOrder)).flatten();
        consider(&mut best, Some(program));
        consider(&mut best, hidden);
    }
    for priority in [Priority::InOrder, Priority::MostWaits] {
        if best.1.has_nops() {
            let other = hide_waits(&best.0, processor, priority);
            consider(&mut best, other);
        }
    }
    Ok(best)
}
