//! What code must do besides compute: end rightly, leave its caller's state alone, and wait where the hardware does not.

use rustc_hash::FxHashMap;

use super::program::StraightCode;
use super::{CodeFault, Judgement, OrVerdict};
use crate::asm::{Class, Instruction};
use crate::hazard::{Block, Model};
use crate::ir::{Convention, Dag, FloatMode};
use crate::machine::{Lifted, Transition};
use crate::target::{Bank, Features, M0, Run, ends_wave};

const RETURN_ADDRESS: Run = Run { bank: Bank::Sgpr, first: 30, count: 2 };

fn wrong(reason: impl Into<String>) -> Box<Judgement> {
    Judgement::Wrong(CodeFault::Rule(reason.into(), None)).into()
}

pub fn require_ending(program: &StraightCode, source: &Dag) -> OrVerdict<()> {
    let footprints = || program.statements.iter().map(|statement| &statement.instruction.footprint);
    let first = footprints().enumerate().find(|(_, footprint)| matches!(footprint.class, Class::Jump | Class::End));
    let (wanted, is_right) = match source.convention {
        Convention::Callable => {
            let returns = first.is_some_and(|(_, it)| it.class == Class::Jump && it.reads[..] == [RETURN_ADDRESS]);
            ("s_setpc_b64 s[30:31]", returns)
        }
        _ if ends_wave(source) => ("s_endpgm", first.is_some_and(|(_, it)| it.class == Class::End)),
        _ => {
            let reason = "ends code that must run on into what takes its results";
            return first.map_or(Ok(()), |(number, _)| Err(program.wrong(number, reason)));
        }
    };
    let Some((end, _)) = first.filter(|_| is_right) else {
        return Err(wrong(format!("the code does not end with `{wanted}`")));
    };
    // Padding may follow.
    let later = footprints().enumerate().skip(end + 1).find(|(_, footprint)| footprint.class != Class::Wait);
    later.map_or(Ok(()), |(number, _)| Err(program.wrong(number, format!("comes after `{wanted}`"))))
}

pub fn require_preserved(program: &StraightCode, lifted: &Lifted, mode: FloatMode) -> OrVerdict<()> {
    for (number, step) in program.steps() {
        if let Some(register) = step.written().into_iter().find(|register| lifted.clobbered.contains(register)) {
            let reason = format!("overwrites {}, which the calling convention preserves", Run::from(register));
            return Err(program.wrong(number, reason));
        }
    }
    match program.steps().rfind(|(_, step)| matches!(step, Transition::SetMode(_))) {
        Some((number, Transition::SetMode(last))) if last != mode => {
            Err(program.wrong(number, "leaves another denormal mode than the function started in"))
        }
        _ => Ok(()),
    }
}

pub fn require_waits(program: &StraightCode, convention: Convention) -> OrVerdict<()> {
    let instructions = program.statements.iter().map(|statement| statement.instruction);
    let block = Block::new(instructions, Vec::new(), program.processor);
    let model = Model::agreed(program.processor);
    let model = if convention == Convention::Callable { model } else { model.starting_a_wave() };
    match model.check(&[block]) {
        Some(hazard) => Err(program.wrong(hazard.at.index, hazard.fault)),
        None => require_lds_protocol(program),
    }
}

/// Before gfx9, `m0` limits the addresses. Accesses finish in order, and a load's register is not ready until then.
fn require_lds_protocol(program: &StraightCode) -> OrVerdict<()> {
    let mut has_limit = program.processor.has(Features::GFX9);
    // Accesses are numbered from 1.
    let (mut started, mut finished, mut writers) = (0usize, 0, FxHashMap::default());
    for (number, statement) in program.statements.iter().enumerate() {
        let footprint = &statement.instruction.footprint;
        if let Some(outstanding) = lds_wait(statement.instruction) {
            finished = finished.max(started.saturating_sub(outstanding));
        }
        let is_access = footprint.class == Class::Lds;
        let mut touched = footprint.read().chain(footprint.written().filter(|_| !is_access));
        if touched.any(|register| writers.get(&register) > Some(&finished)) {
            return Err(program.wrong(number, "does not wait for a load"));
        }
        has_limit |= footprint.written().any(|register| register == (Bank::Sgpr, M0));
        if is_access && !has_limit {
            return Err(program.wrong(number, "accesses LDS without setting `m0`"));
        }
        if is_access {
            started += 1;
            writers.extend(footprint.written().map(|register| (register, started)));
        }
    }
    if writers.values().any(|&access| access > finished) {
        Err(wrong("the code ends before its loads do"))
    } else {
        Ok(())
    }
}

/// How many accesses to LDS may still be outstanding after a wait.
fn lds_wait(instruction: &Instruction) -> Option<usize> {
    /// gfx12's waits have the count in their low bits.
    const DSCNT: i64 = 0x3f;
    let wait = instruction.as_opaque()?;
    match &*wait.mnemonic {
        "s_waitcnt" => {}
        "s_wait_dscnt" | "s_wait_loadcnt_dscnt" | "s_wait_storecnt_dscnt" => {
            return Some((wait.number(0)? & DSCNT) as usize);
        }
        _ => return None,
    }
    if wait.number(0) == Some(0) {
        return Some(0);
    }
    wait.text.to_ascii_lowercase().split_once("lgkmcnt(")?.1.split_once(')')?.0.trim().parse().ok()
}
