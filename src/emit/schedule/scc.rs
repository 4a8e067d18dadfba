//! There is only one SCC, and most scalar instructions overwrite it. A reader that finds it lost has it made again.

use super::dependences::{Dependences, StepId};
use crate::emit::program::{Program, Step, Unit, Work};
use crate::target::Bank;

/// The program with its steps in this order, and with a repeat of each step whose SCC does not last until a reader.
pub(super) fn with_scc_restored(program: &Program, order: &[StepId], dependences: &Dependences) -> Program {
    let mut scheduled = program.with_steps(Vec::with_capacity(order.len()));
    let mut in_scc = None;
    let mut chain = Vec::new();
    for &number in order {
        // A step that is repeated may itself read an SCC that is lost, as in a chain of carries.
        let mut step = program.steps[number as usize];
        while let Some(lost) = scc_read_by(&step, program).filter(|&unit| in_scc != Some(unit)) {
            chain.push(step);
            let writer = dependences.writer(lost).expect("no input arrives in SCC");
            step = program.steps[writer as usize];
            // Only the flag is wanted, and each unit is written once.
            step.result = scheduled.new_words(Bank::Sgpr, step.result.units().len());
        }
        chain.push(step);

        while let Some(step) = chain.pop() {
            if matches!(&step.work, Work::Execute(inst, _) if inst.row.writes_scc()) {
                in_scc = step.flag.units().first().copied();
            }
            scheduled.steps.push(step);
        }
    }
    scheduled
}

fn scc_read_by(step: &Step, program: &Program) -> Option<Unit> {
    let Work::Execute(inst, _) = &step.work else { return None };
    let unit = inst.operands().last()?.source.register()?.first();
    (program.bank(unit) == Bank::Scc).then_some(unit)
}
