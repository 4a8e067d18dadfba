//! Joins instructions that can be one, now that their registers are known: a dual issue, packed f32 arithmetic, or a
//! move of a pair. One of the two may move a little way to meet the other.

use super::{Context, NewInstruction};
use crate::asm::{Footprint, Instruction};
use crate::target::{Placed, RegisterSet, Run};

/// How far apart two instructions may stand.
const WINDOW: usize = 12;

/// `calm` has the registers that may be read at any time, as a packed instruction reads the rest of a pair.
pub fn with_twins<'l>(
    mut lines: Vec<NewInstruction<'l>>,
    calm: &RegisterSet,
    context: &Context,
) -> Vec<NewInstruction<'l>> {
    let mut first = 0;
    while first < lines.len() {
        if let Some((second, both)) = twin_of(&lines[first..], calm, context) {
            let run = &lines[first..=first + second];
            let between = &run[1..second];
            let is_free = |line: &NewInstruction| between.iter().all(|other| !conflict(line, other));
            let (gone, kept) = if is_free(&run[second]) { (second, 0) } else { (0, second) };
            let NewInstruction { origin, place, .. } = run[kept];
            lines[first + kept] = NewInstruction { is_movable: true, ..NewInstruction::new(both, origin, place) };
            lines.remove(first + gone);
            if gone == 0 {
                continue;
            }
        }
        first += 1;
    }
    lines
}

/// The instruction of a line that may be half of a twin.
fn half<'l>(line: &'l NewInstruction) -> Option<&'l Placed> {
    let [placed] = line.instruction.parts() else { return None };
    let row = placed.inst.row;
    (line.is_movable && (row.can_be_dual() || row.packs_to.is_some() || row.is_move())).then_some(placed)
}

/// The nearest line that the first can be joined with, and what they become.
fn twin_of(lines: &[NewInstruction], calm: &RegisterSet, context: &Context) -> Option<(usize, Instruction)> {
    let first = half(&lines[0])?;
    let mut first_can_sink = true;
    for (second, line) in lines.iter().enumerate().skip(1).take(WINDOW).take_while(|(_, line)| line.is_movable) {
        let both = half(line).and_then(|next| joined([first, next], [lines[0].constant, line.constant], calm, context));
        let can_rise = || lines[1..second].iter().all(|other| !conflict(line, other));
        if let Some(both) = both.filter(|_| first_can_sink || can_rise()) {
            return Some((second, both));
        }
        first_can_sink &= !conflict(&lines[0], line);
    }
    None
}

/// Whether two lines must keep their order.
fn conflict(first: &NewInstruction, second: &NewInstruction) -> bool {
    let overlap = |x: &Run, y: &Run| x.bank == y.bank && x.first < y.first + y.count && y.first < x.first + x.count;
    let changes = |writer: &Footprint, other: &Footprint| {
        writer.writes.iter().any(|written| other.reads.iter().chain(&other.writes).any(|run| overlap(written, run)))
    };
    let [first, second] = [first, second].map(|line| &line.instruction.footprint);
    changes(first, second) || changes(second, first)
}

fn joined(
    halves: [&Placed; 2],
    constants: [Option<u32>; 2],
    calm: &RegisterSet,
    context: &Context,
) -> Option<Instruction> {
    let [first, next] = halves;
    let processor = context.processor;
    if first.inst.row.can_be_dual() && next.inst.row.can_be_dual() {
        return first.dual_with(next, processor).map(Instruction::dual);
    }
    let both = first.packed_with(next, processor).or_else(|| first.moved_with(next, constants, processor))?;
    let was_read = |register| halves.iter().any(|half| half.read().any(|read| read == register));
    both.read().all(|register| calm.contains(register) || was_read(register)).then(|| both.into())
}
