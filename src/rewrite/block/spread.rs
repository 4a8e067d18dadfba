//! Fills wait states with later steps that are ready. Their registers are chosen afterwards, so two compares that both
//! wrote VCC can overlap.

use super::order::ScheduledStep;
use super::program::{BlockProgram, StepWork};
use crate::hazard::Model;
use crate::target::Bank;

/// How far a step may move up.
const WINDOW: usize = 16;

struct Spreader<'s> {
    program: &'s BlockProgram,
    hazards: &'s Model,
    /// By step, when it ran, counting wait states.
    times: Vec<Option<usize>>,
    now: usize,
}

/// The same steps, of which none passes an anchor.
pub fn spread(program: &BlockProgram, mut order: Vec<ScheduledStep>, hazards: &Model) -> Vec<ScheduledStep> {
    let mut spreader = Spreader { program, hazards, times: vec![None; program.steps.len()], now: 0 };
    for next in 0..order.len() {
        if spreader.wait_for(order[next].step) != Some(0)
            && let Some(distance) = spreader.filler(&order[next..])
        {
            order[next + distance].position = order[next].position;
            order[next..=next + distance].rotate_right(1);
        }
        let step = order[next].step;
        spreader.now += spreader.wait_for(step).unwrap_or(0);
        spreader.times[step] = Some(spreader.now);
        spreader.now += usize::from(!program.is_anchor(step) || program.steps[step].origin.is_some());
    }
    order
}

impl Spreader<'_> {
    /// The wait states that a step needs if it runs now. `None` if its operands are not there.
    fn wait_for(&self, step: usize) -> Option<usize> {
        let program = self.program;
        program.read_units(step).try_fold(0, |longest, unit| {
            let value = program.value(unit);
            let passed = self.now - self.times[value.producer]?;
            let states = match (&program.steps[value.producer].work, &program.steps[step].work) {
                (StepWork::Compute { inst: writer, .. }, StepWork::Compute { inst: reader, .. })
                    if passed <= WINDOW =>
                {
                    self.hazards.states_to_read(writer, reader, value.bank)
                }
                _ => 0,
            };
            Some(longest.max((usize::from(states) + 1).saturating_sub(passed.max(1))))
        })
    }

    /// How far away the nearest step is that can run before the first.
    fn filler(&self, pending: &[ScheduledStep]) -> Option<usize> {
        let program = self.program;
        let movable = pending.iter().take(WINDOW).take_while(|slot| !program.is_anchor(slot.step)).count();
        (1..movable).find(|&distance| {
            let step = pending[distance].step;
            self.wait_for(step) == Some(0)
                && pending[..distance].iter().all(|passed| !self.displaces(step, passed.step))
        })
    }

    /// Whether a step's result must go to a register that an earlier step still uses.
    fn displaces(&self, step: usize, earlier: usize) -> bool {
        let program = self.program;
        program.written_units(step).map(|unit| program.value(unit)).any(|written| {
            let units = program.read_units(earlier).chain(program.written_units(earlier));
            let mut used = units.map(|unit| program.value(unit)).filter(|used| used.bank == written.bank);
            used.any(|used| written.bank == Bank::Scc || (written.is_pinned && used.home == written.home))
        })
    }
}
