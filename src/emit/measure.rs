//! Costs assembly that was read, by the rules that cost gcnsat's own code.

use super::Cost;
use crate::asm::{Function, Instruction, Listing};
use crate::cost::{CostModel, Meter, Score};
use crate::target::{Bank, FIRST_AGPR, Processor};

/// Fails with the mnemonic of the first instruction that has no fixed time.
pub fn measure<'i>(
    instructions: impl IntoIterator<Item = &'i Instruction>,
    processor: &Processor,
    model: &CostModel,
) -> Result<(Cost, Score), String> {
    let (mut cost, mut meter) = (Cost::default(), Meter::new(model));
    for instruction in instructions {
        let bill = model.bill(instruction, processor).ok_or_else(|| instruction.mnemonic().to_owned())?;
        cost.cycles += u64::from(bill.listed_cycles);
        cost.instructions += u64::from(bill.bytes > 0);
        cost.bytes += u64::from(bill.bytes);
        cost.copies += u64::from(bill.copies);
        cost.nops += u64::from(bill.nops);
        let touched = instruction.footprint.read().chain(instruction.footprint.written());
        let vgprs = touched.filter(|&(bank, number)| bank == Bank::Vgpr && number < FIRST_AGPR);
        cost.vgprs = vgprs.map(|(_, number)| number + 1).fold(cost.vgprs, u16::max);
        meter.wait(bill.nops.into());
        meter.count(bill.time.issue, bill.bytes, bill.has_literal);
        trace(instruction, bill.time.latency, &mut meter);
    }
    Ok((cost, meter.score(cost.vgprs)))
}

/// The same for all the instructions of a text.
pub fn measure_text(text: &str, processor: &'static Processor, model: &CostModel) -> Result<(Cost, Score), String> {
    measure(Listing::read(text, processor).functions.iter().flat_map(Function::instructions), processor, model)
}

fn trace(instruction: &Instruction, latency: u8, meter: &mut Meter) {
    let mut parts: Vec<_> = instruction.parts().iter().collect();
    if parts.is_empty() {
        return meter.trace(latency, || (instruction.footprint.read(), instruction.footprint.written()));
    }
    // Both halves of a dual issue read before either writes.
    if let [first, second] = parts[..]
        && second.read().any(|register| first.written().any(|written| written == register))
    {
        parts.reverse();
    }
    for part in parts {
        meter.trace(if part.inst.is_copy() { 0 } else { latency }, || (part.read(), part.written()));
    }
}
