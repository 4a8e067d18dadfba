//! From a program with registers back to instructions.

use super::order::ScheduledStep;
use super::program::{BlockProgram, RegisterUse, StepWork};
use super::read::Original;
use super::{Context, NewInstruction};
use crate::target::{Bank, Encoding, Kind, Placed, Source, Traits, VCC};

/// `None` if some instruction has no encoding with its registers.
pub fn lines<'l>(
    program: &BlockProgram,
    order: &[ScheduledStep],
    registers: &[Option<u16>],
    original: &Original,
    context: &Context<'_, 'l>,
) -> Option<Vec<NewInstruction<'l>>> {
    let register = |site: &RegisterUse| site.words.units().first().map_or(site.was, |&unit| registers[unit as usize]);
    let is_unchanged = |step: usize| {
        let is_same = |site: &RegisterUse| register(site) == site.was;
        program.is_original(step) && program.reads(step).iter().chain(program.writes(step)).all(is_same)
    };
    let mut lines = Vec::<NewInstruction>::with_capacity(order.len());
    let mut slots = order.iter().peekable();
    while let Some(&ScheduledStep { step, position }) = slots.next() {
        let following = program.steps[position..program.is_open.len()].iter().find_map(|step| step.origin);
        let place = following.unwrap_or(context.code.len());
        let origin = program.steps[step].origin;
        let StepWork::Compute { inst, .. } = program.steps[step].work else {
            lines.extend(origin.map(|origin| NewInstruction::original(context.code[origin], origin, place)));
            continue;
        };
        let result = program.writes(step)[0].words.units().first();
        let constant =
            result.and_then(|&unit| original.facts.get(unit as usize)?.as_constant()).map(|bits| bits as u32);
        let constant = constant.or_else(|| {
            inst.row.is_move().then(|| inst.operands()[0].source.constant(Kind::B32))?.map(|bits| bits as u32)
        });
        let movable = |line: NewInstruction<'l>| NewInstruction { is_movable: true, constant, ..line };
        if let Some(origin) = origin.filter(|_| is_unchanged(step)) {
            let is_partner =
                |next: &&ScheduledStep| program.steps[next.step].origin == Some(origin) && is_unchanged(next.step);
            if context.code[origin].parts().len() == 1 || slots.next_if(is_partner).is_some() {
                lines.push(movable(NewInstruction::original(context.code[origin], origin, place)));
                continue;
            }
        }

        let [result, flag] = [0, 1].map(|index| register(&program.writes(step)[index]));
        let mut inst = inst.map(|site| register(&program.reads(step)[site]).unwrap_or_default());
        let old = original.placed.get(step).copied().flatten();
        if old.is_some_and(|old| old.inst.preserved.is_some()) {
            inst.preserved = result;
        }
        let carry = flag.filter(|_| inst.row.writes_carry()).unwrap_or(VCC);
        let placed = encoded(Placed { inst, result: result.unwrap_or(0), carry, encoding: Encoding::Long }, context)?;
        if !(inst.row.is_move() && inst.is_copy() && inst.operands()[0].source.register() == result) {
            lines.push(movable(NewInstruction::new(placed.into(), origin.unwrap_or(place), place)));
        }
    }
    Some(lines)
}

fn encoded(mut placed: Placed, context: &Context) -> Option<Placed> {
    let row = placed.inst.row;
    placed.encoding = placed.smallest_encoding(context.processor)?;
    let is_last_of_eight =
        matches!(placed.inst.operands().first()?.source, Source::Register(Bank::Vgpr, n) if n % 8 == 7);
    if (row.has(Traits::MISREADS_AMOUNT) && is_last_of_eight)
        || (row.has(Traits::ONE_ENCODING) && placed.encoding != Encoding::Short)
    {
        return None;
    }
    Some(Some(placed.shrunk(context.processor)).filter(Placed::reaches_its_halves).unwrap_or(placed))
}
