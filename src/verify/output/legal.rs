//! The rules of the processor and of the calling convention that one instruction can break.

use crate::ir::FloatMode;
use crate::target::{Bank, Features, Interface, Kind, NULL, Placed, Processor, Run, VCC};

/// For gcnsat's own code, which also always takes the smallest encoding. The error completes a sentence.
pub fn require_legal(
    placed: &Placed,
    processor: &Processor,
    interface: &Interface,
    mode: FloatMode,
) -> Result<(), &'static str> {
    let row = placed.inst.row;
    if placed.smallest_encoding(processor) != Some(placed.encoding) {
        return Err("has no such encoding");
    }
    let mut operands = placed.inst.operands().iter().zip(&row.operands);
    if operands.any(|(operand, &kind)| operand.source.is_vgpr() && (row.form.is_scalar() || kind == Kind::Mask)) {
        return Err("needs a scalar operand");
    }
    if !row.guard.admits_mode(mode) {
        return Err("does something else in this float mode");
    }
    require_usable_registers(placed, processor, interface)
}

/// For anyone's code.
pub fn require_usable_registers(
    placed: &Placed,
    processor: &Processor,
    interface: &Interface,
) -> Result<(), &'static str> {
    require_real_registers(placed, processor)?;
    let is_discarded = |run: &Run| (run.bank, run.first) == (Bank::Sgpr, NULL);
    let mut written = placed.written_runs().filter(|run| !is_discarded(run)).flat_map(Run::registers);
    if !written.all(|register| interface.usable.contains(register)) {
        return Err("overwrites a register that the calling convention preserves");
    }
    Ok(())
}

pub fn require_real_registers(placed: &Placed, processor: &Processor) -> Result<(), &'static str> {
    let are_real = placed.read_runs().chain(placed.written_runs()).all(|run| exists(run, processor));
    if are_real { Ok(()) } else { Err("names a register or a pair that does not exist") }
}

fn exists(Run { bank, first, count }: Run, processor: &Processor) -> bool {
    let is_aligned = count < 2 || first.is_multiple_of(2);
    match bank {
        Bank::Vgpr => first + count <= processor.vgprs && (is_aligned || !processor.has(Features::EVEN_VGPRS)),
        Bank::Sgpr => {
            (first == NULL && processor.has(Features::GFX10))
                || ((first + count <= processor.sgprs || (first >= VCC && first != NULL)) && is_aligned)
        }
        Bank::Scc => true,
    }
}
