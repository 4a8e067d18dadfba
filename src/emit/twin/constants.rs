//! Moves constants to the bank in which they let steps pair.

use rustc_hash::FxHashMap;

use crate::emit::program::{Program, Step, Unit, Words, Work};
use crate::target::{Bank, Inst, Kind, Processor, Role, Row, Source};

pub(super) fn literal_of(inst: &Inst<Words>) -> Option<u32> {
    inst.operands().iter().find_map(|it| if let Source::Literal(bits) = it.source { Some(bits) } else { None })
}

/// A packed instruction takes no literal, so twins read theirs from an SGPR that is set before the first of them.
pub(super) fn with_literals_in_sgprs(mut program: Program, processor: &'static Processor) -> Program {
    let mut registers = FxHashMap::<u32, Words>::default();
    for mut step in std::mem::take(&mut program.steps) {
        if step.is_twin()
            && let Work::Execute(inst, _) = &mut step.work
            && let Some(bits) = literal_of(inst)
        {
            let words = *registers.entry(bits).or_insert_with(|| program.push_scalar_constant(bits, processor));
            for operand in inst.operands_mut().iter_mut().filter(|it| it.source == Source::Literal(bits)) {
                operand.source = Source::Register(Bank::Sgpr, words);
            }
            inst.row = without_literal(inst.row, processor);
        }
        program.steps.push(step);
    }
    program
}

/// The row itself, or the one that does the same work on registers alone.
fn without_literal(row: &'static Row, processor: &'static Processor) -> &'static Row {
    let is_plain = |other: &&Row| other.packs_to == row.packs_to && other.literal.is_none() && other.tied.is_none();
    row.literal.and_then(|_| processor.table().rows.iter().find(is_plain)).unwrap_or(row)
}

/// By unit: whether it is a constant in an SGPR that all its readers could take from a VGPR as well.
pub(super) fn movable_constants(program: &Program, processor: &'static Processor) -> Vec<bool> {
    let mut is_movable = vec![false; program.units.len()];
    for step in &program.steps {
        let takes_vgpr = |unit: Unit| match &step.work {
            Work::Execute(inst, _) if !inst.row.form.is_scalar() => {
                let mut operands = inst.operands().iter().zip(&inst.row.operands);
                let is_mask = operands.any(|(it, &kind)| kind == Kind::Mask && first_unit(it.source) == Some(unit));
                !is_mask && reading_vgprs(*inst, |it| it == unit).encodes_without_vcc(processor)
            }
            _ => false,
        };
        step.for_each_read(|unit| is_movable[unit as usize] = is_movable[unit as usize] && takes_vgpr(unit));
        if matches!(&step.work, Work::Execute(inst, _) if inst.row.role == Some(Role::ScalarMove)) {
            let unit = step.result.first() as usize;
            is_movable[unit] = program.units[unit].constant.is_some();
        }
    }
    program.outputs.iter().for_each(|&(unit, _)| is_movable[unit as usize] = false);
    is_movable
}

/// The program with some of its [movable constants](movable_constants) made in VGPRs.
pub(super) fn with_constants_in_vgprs(program: &Program, is_moved: &[bool], processor: &'static Processor) -> Program {
    let mut program = program.clone();
    for Step { work, result, .. } in &mut program.steps {
        let Work::Execute(inst, using) = work else { continue };
        *inst = reading_vgprs(*inst, |unit| is_moved[unit as usize]);
        if let &[unit] = result.units()
            && is_moved[unit as usize]
        {
            inst.row = processor.table().playing(Role::VectorMove);
            *using = &inst.row.meaning;
            program.units[unit as usize].bank = Bank::Vgpr;
        }
    }
    program
}

fn first_unit(source: Source<Words>) -> Option<Unit> {
    source.register().map(Words::first)
}

fn reading_vgprs(mut inst: Inst<Words>, is_moved: impl Fn(Unit) -> bool) -> Inst<Words> {
    for operand in inst.operands_mut() {
        if let Some(words) = operand.source.register().filter(|words| is_moved(words.first())) {
            operand.source = Source::Register(Bank::Vgpr, words);
        }
    }
    inst
}
