//! Waits that the hardware leaves to the compiler. The rules are those of LLVM's `GCNHazardRecognizer`.

use super::code::Issue;
use crate::target::{Bank, Encoding, Features, Field, Form, Inst, Operand, Placed, Processor, Rate, Source, Traits};

/// No forwarding hazard outlasts this many wait states.
const LONGEST_WAIT: u8 = 3;
/// A transcendental's result has arrived after this many vector instructions, or this many other transcendentals.
const VECTOR_SHADOW: usize = 6;
const TRANSCENDENTAL_SHADOW: usize = 2;

/// Makes each instruction that would come too early wait.
pub(super) fn insert_waits(code: &[Placed], issues: &mut [Issue], processor: &Processor) {
    if processor.features.intersects(Features::FORWARDING_HAZARDS | Features::DOT_HAZARD) {
        insert_nops(code, issues, processor);
    }
    if processor.has(Features::TRANSCENDENTAL_HAZARD) {
        wait_for_transcendentals(code, issues);
    }
}

/// The wait states before one instruction can read a register of this bank that another wrote.
pub(super) fn wait_states_to_read<R: Copy>(
    writer: &Inst<R>,
    reader: &Inst<R>,
    bank: Bank,
    processor: &Processor,
) -> u8 {
    let is_vector = |inst: &Inst<R>| !inst.row.form.is_scalar() && inst.row.form != Form::Ds;
    let is_transcendental = |inst: &Inst<R>| matches!(inst.row.rate, Rate::Transcendental | Rate::DoubleTranscendental);
    if processor.has(Features::DOT_HAZARD) && writer.row.has(Traits::DOT) && !std::ptr::eq(writer.row, reader.row) {
        return 3;
    }
    if !processor.has(Features::FORWARDING_HAZARDS) || !is_vector(writer) || !is_vector(reader) {
        return 0;
    }
    if bank == Bank::Sgpr {
        return 2;
    }
    let writes_field = match writer.row.form {
        Form::Vop3p | Form::Mix => writer.operands()[0].select_high,
        _ => writer.field != Field::Dword,
    };
    let is_late = is_transcendental(writer) && !is_transcendental(reader);
    u8::from(writes_field || is_late || reader.row.has(Traits::FIRST_LANE))
}

fn is_vector(placed: &Placed) -> bool {
    !placed.inst.row.form.is_scalar() && placed.inst.row.form != Form::Ds
}

fn is_transcendental(placed: &Placed) -> bool {
    matches!(placed.inst.row.rate, Rate::Transcendental | Rate::DoubleTranscendental)
}

/// Whether the result goes to part of a register by a path of its own.
fn writes_field(placed: &Placed) -> bool {
    let inst = &placed.inst;
    match inst.row.form {
        // These keep a switch of their first operand in the bit that elsewhere picks the destination's high half.
        Form::Vop3p | Form::Mix => inst.operands()[0].select_high,
        _ if inst.row.has(Traits::DOT) => true,
        _ => inst.field == Field::Word(1) || (placed.encoding == Encoding::Sdwa && inst.field != Field::Dword),
    }
}

fn reads_from(reader: &Placed, writer: &Placed, bank: Bank) -> bool {
    writer.written().any(|written| written.0 == bank && reader.read().any(|read| read == written))
}

fn overwrites(later: &Placed, earlier: &Placed) -> bool {
    earlier.written().any(|written| later.written().any(|again| again == written))
}

/// The wait states that must lie between a dot product and a later instruction. Only the next in a chain needs none.
fn dot_distance(dot: &Placed, later: &Placed) -> u8 {
    let is_factor = |operand: &Operand<u16>| operand.source == Source::Register(Bank::Vgpr, dot.result);
    let is_late = match std::ptr::eq(dot.inst.row, later.inst.row) {
        true => later.inst.operands()[..2].iter().any(is_factor),
        false => reads_from(later, dot, Bank::Vgpr) || overwrites(later, dot),
    };
    3 * u8::from(is_late)
}

/// The wait states that must lie between two vector instructions.
fn forwarding_distance(earlier: &Placed, later: &Placed) -> u8 {
    if reads_from(later, earlier, Bank::Sgpr) {
        return 2;
    }
    let reads = reads_from(later, earlier, Bank::Vgpr);
    let is_late = later.inst.row.has(Traits::FIRST_LANE) || (is_transcendental(earlier) && !is_transcendental(later));
    u8::from((reads && is_late) || (writes_field(earlier) && (reads || overwrites(later, earlier))))
}

fn insert_nops(code: &[Placed], issues: &mut [Issue], processor: &Processor) {
    for (index, later) in code.iter().enumerate() {
        let (mut passed, mut needed) = (0, 0);
        for (earlier, issue) in code[..index].iter().zip(&issues[..index]).rev().take(LONGEST_WAIT.into()) {
            if earlier.inst.row.has(Traits::DOT) {
                needed = needed.max(dot_distance(earlier, later).saturating_sub(passed));
            }
            if processor.has(Features::FORWARDING_HAZARDS) && is_vector(earlier) && is_vector(later) {
                needed = needed.max(forwarding_distance(earlier, later).saturating_sub(passed));
            }
            passed += 1 + if let Issue::AfterNops(count) = issue { *count } else { 0 };
        }
        if needed > 0 {
            issues[index] = Issue::AfterNops(needed);
        }
    }
}

fn wait_for_transcendentals(code: &[Placed], issues: &mut [Issue]) {
    // Each transcendental that may still be running, and how many vector instructions had been issued with it.
    let (mut running, mut count) = (Vec::<(&Placed, usize)>::new(), 0);
    for (index, placed) in code.iter().enumerate().filter(|(_, placed)| is_vector(placed)) {
        let is_alongside = issues[index] == Issue::Alongside;
        count += usize::from(!is_alongside);
        running.retain(|&(_, start)| count - start <= VECTOR_SHADOW);
        if running.iter().any(|(earlier, _)| reads_from(placed, earlier, Bank::Vgpr)) {
            issues[index - usize::from(is_alongside)] = Issue::AfterVectorResults;
            running.clear();
        }
        if is_transcendental(placed) {
            running.push((placed, count));
            running.drain(..running.len().saturating_sub(TRANSCENDENTAL_SHADOW));
        }
    }
}
