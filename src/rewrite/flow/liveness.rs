//! Which registers are read again, as seen by a lane that is active.

use std::collections::BTreeSet;

use super::halves::for_each_write;
use super::lanes::Pause;
use super::{Blocks, Live};
use crate::asm::{Class, Instruction};
use crate::ir::Convention;
use crate::target::{Bank, Processor, RegisterSet, VCC};

const ARGUMENT_VGPRS: u16 = 32;
/// Up to the stack and frame pointers.
const ARGUMENT_SGPRS: u16 = 34;

pub fn passed_to_callee() -> RegisterSet {
    let vgprs = (0..ARGUMENT_VGPRS).map(|number| (Bank::Vgpr, number));
    vgprs.chain((0..ARGUMENT_SGPRS).map(|number| (Bank::Sgpr, number))).collect()
}

/// What may be read once control has left a function by this instruction.
pub fn returned(last: &Instruction, processor: &Processor) -> RegisterSet {
    let everything = processor.usable(Convention::Bare);
    if last.footprint.class != Class::Jump {
        return everything;
    }
    // A tail call has arguments, and conventions differ on which SGPRs a callee saves.
    let sgprs = (0..VCC).map(|number| (Bank::Sgpr, number)).collect();
    (everything - processor.usable(Convention::Callable)) | passed_to_callee() | sgprs
}

/// What is live before each block, and after it.
pub fn solve(blocks: &Blocks, pauses: &[Pause], processor: &Processor) -> (Vec<Live>, Vec<Live>) {
    let count = blocks.blocks.len();
    // Only the general registers are ever dead: `m0`, `exec` and the like have readers that no text shows.
    let special: RegisterSet =
        RegisterSet::of_bank(Bank::Sgpr).iter().filter(|&(_, number)| number > VCC + 1).collect();
    let scalars = Live::from(RegisterSet::of_bank(Bank::Sgpr) | RegisterSet::of_bank(Bank::Scc));
    let mut reads = vec![Live::default(); count];
    let mut writes = vec![Live::default(); count];
    let mut live_out = vec![Live::default(); count];
    let mut dependants = vec![Vec::new(); count];
    for (number, block) in blocks.blocks.iter().enumerate() {
        let last = blocks.last(number);
        for instruction in blocks.code(number).iter().rev() {
            reads[number].step_back(instruction);
            for_each_write(instruction, |register, halves| writes[number].insert(register, halves));
        }
        let mut always = special | pauses[number].exposed;
        if block.returns {
            always |= returned(last, processor);
        }
        // A call is a block by itself. It reads all of the convention's registers, and kills only its return address:
        // a caller may know which registers its callee leaves alone.
        if last.footprint.class == Class::Call {
            reads[number] = reads[number].union(passed_to_callee().into());
            always |= passed_to_callee();
        }
        live_out[number] = always.into();
        block.successors.iter().chain(&pauses[number].resumes).for_each(|&other| dependants[other].push(number));
    }

    let mut live_in = vec![Live::default(); count];
    let mut pending: BTreeSet<usize> = (0..count).collect();
    while let Some(block) = pending.pop_last() {
        let followers = blocks.blocks[block].successors.iter().map(|&next| live_in[next]);
        let resumers = pauses[block].resumes.iter().map(|&other| live_out[other].without(scalars));
        let after = followers.chain(resumers).fold(live_out[block], Live::union);
        let before = after.without(writes[block]).union(reads[block]);
        if (before, after) != (live_in[block], live_out[block]) {
            live_in[block] = before;
            live_out[block] = after;
            pending.extend(&dependants[block]);
        }
    }
    (live_in, live_out)
}
