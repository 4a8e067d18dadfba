//! What a kernel's instructions cost.
//!
//! Unlike a DAG's code, a kernel's is all there is, so its copies cost what any move does. Accesses to memory, matrix
//! instructions and branches never change, and count nothing.

use crate::asm::{Class, Instruction, Opaque};
use crate::cost::{Meter, Prices};
use crate::target::{Encoding, Processor};

/// An opaque instruction that is not for an ALU is no longer, but for an image instruction with a list of addresses.
const LONGEST: u32 = 12;
const LONGEST_IMAGE: u32 = 20;

/// Issue cycles in the processor's table, and wait states.
pub fn cycles(instruction: &Instruction, processor: &Processor) -> u64 {
    match instruction.as_opaque() {
        Some(opaque) => u64::from(opaque.nops()) + u64::from(opaque.rate.map_or(0, |rate| processor.cycles(rate))),
        None if instruction.footprint.class.is_alu() => instruction.parts()[0].inst.row.cycles.into(),
        None => 0,
    }
}

/// Its size, or for an opaque instruction a bound on that.
pub fn bytes(instruction: &Instruction) -> u32 {
    match instruction.parts() {
        [] if instruction.mnemonic().starts_with("image_") => LONGEST_IMAGE,
        [] if instruction.footprint.class == Class::Wait => 4,
        [] => instruction.as_opaque().filter(|it| it.rate.is_some()).map_or(LONGEST, |opaque| opaque.bytes),
        [only] => only.inst.bytes(only.encoding),
        halves => halves.iter().map(|half| half.inst.bytes(Encoding::Long)).fold(0, u32::max),
    }
}

/// The score under the user's model, with so many more wait states.
pub fn score<'i>(code: impl Iterator<Item = &'i Instruction>, states: u32, prices: &Prices) -> f64 {
    let mut meter = Meter::new(&prices.model);
    meter.wait(states.into());
    for instruction in code {
        let footprint = &instruction.footprint;
        meter.wait(instruction.as_opaque().map_or(0, Opaque::nops).into());
        // Opaque instructions are the same before and after.
        if let Some(first) = instruction.parts().first().filter(|_| footprint.class.is_alu()) {
            let has_literal = instruction.parts().iter().any(|part| part.inst.has_literal_word());
            meter.count(prices.cycles(first.inst.row), bytes(instruction), has_literal);
            meter.trace(prices.latency(first.inst.row), || (footprint.read(), footprint.written()));
        }
    }
    meter.score(0).value()
}
