//! Makes packed instructions of the twins that got their registers, and of moves into the two words of a pair.

use crate::target::{Bank, Kind, Placed, Processor};

/// How far apart two moves may stand.
const WINDOW: usize = 16;

/// `step_ends` counts instructions, and goes on doing so.
pub(crate) fn join_packed(code: &mut Vec<Placed>, step_ends: &mut [usize], processor: &'static Processor) {
    let mut slots: Vec<Option<Placed>> = code.iter().copied().map(Some).collect();
    for first in 0..slots.len() {
        if let [Some(low), Some(high), ..] = &slots[first..]
            && let Some(both) = low.packed_with(high, processor)
        {
            (slots[first], slots[first + 1]) = (Some(both), None);
        }
    }
    for first in 0..slots.len() {
        join_moves(&mut slots[first..], processor);
    }
    let absorbed: Vec<usize> = (0..slots.len()).filter(|&index| slots[index].is_none()).collect();
    step_ends.iter_mut().for_each(|end| *end -= absorbed.partition_point(|index| index < end));
    *code = slots.into_iter().flatten().collect();
}

/// Joins the first instruction with the next that writes the other word of its pair, if both are moves, and one can
/// pass all that stands between.
fn join_moves(slots: &mut [Option<Placed>], processor: &'static Processor) -> Option<()> {
    let first = slots[0].filter(|first| first.inst.row.is_move() && first.inst.row.result_bank() == Bank::Vgpr)?;
    let writes_other_word = |placed: Placed| placed.written().any(|it| it == (Bank::Vgpr, first.result ^ 1));
    let place = (1..slots.len().min(WINDOW)).find(|&place| slots[place].is_some_and(writes_other_word))?;
    let second = slots[place]?;
    let constants = [first, second].map(|it| it.inst.operands()[0].source.constant(Kind::B32).map(|bits| bits as u32));
    let both = first.moved_with(&second, constants, processor)?;
    let can_pass = |moved: &Placed| slots[1..place].iter().flatten().all(|other| !conflict(moved, other));
    (slots[0], slots[place]) = match can_pass(&first) {
        true => (None, Some(both)),
        false => (Some(can_pass(&second).then_some(both)?), None),
    };
    Some(())
}

/// Whether two instructions must keep their order.
fn conflict(first: &Placed, second: &Placed) -> bool {
    let changes = |writer: &Placed, other: &Placed| {
        writer.written().any(|written| other.read().chain(other.written()).any(|it| it == written))
    };
    changes(first, second) || changes(second, first)
}
