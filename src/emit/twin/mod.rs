//! Brings together steps that the processor may do as one, once they have the right registers.
//!
//! This reorders, may move a constant to the bank where it helps, and leaves wishes for the allocator. Whether two
//! neighbours become one instruction is decided from the registers that they get, so that no copy is ever spent on it.

mod constants;
mod dual;
mod join;
mod packed;
mod parity;
mod precedence;

pub(super) use join::join_packed;

use super::program::{Program, Step, Unit};
use crate::target::{Features, Processor};

/// What units ask of their registers.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Wish {
    /// The low and the high word of a pair.
    Neighbours([Unit; 2]),
    /// An odd register, or an even one.
    Parity { unit: Unit, is_odd: bool },
}

/// The number of a step, and that of its twin if it has one.
type Turn = (usize, Option<usize>);

/// The scheduled program with twins side by side, and what they wish of the allocator. `None` if it has no twins.
pub fn with_twins(program: &Program, processor: &'static Processor) -> Option<(Program, Vec<Wish>)> {
    if processor.has(Features::PACKED_F32) {
        packed::with_packed_pairs(program, processor)
    } else if processor.has(Features::DUAL_ISSUE) {
        dual::with_dual_issues(program, processor)
    } else {
        None
    }
}

fn in_turns(steps: &[Step], turns: &[Turn]) -> Vec<Step> {
    let mut ordered = Vec::with_capacity(steps.len());
    for &(first, second) in turns {
        ordered.push(Step { is_first_twin: second.is_some(), ..steps[first] });
        ordered.extend(second.map(|second| Step { is_second_twin: true, ..steps[second] }));
    }
    ordered
}

/// By unit: the input whose register it will be written to, as an output.
fn overwritten_inputs(program: &Program) -> Vec<Option<Unit>> {
    let mut overwritten = vec![None; program.units.len()];
    for &(unit, register) in program.outputs.iter().rev() {
        overwritten[unit as usize] = program.input_in(register);
    }
    overwritten
}
