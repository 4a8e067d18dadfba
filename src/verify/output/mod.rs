//! The check of every output: the allocated code is run against the DAG that it came from.

mod accuracy;
pub mod batch;
mod inputs;
mod interpret;
mod legal;
mod memory;
mod simulator;

use batch::{Batch, LANES, VECTORS, members, vectors_where};
use inputs::Inputs;
use interpret::{Expected, Interpreter, interpret};
pub use legal::require_usable_registers;
use memory::Memory;
pub use simulator::{Nans, Simulator};

use super::Values;
use crate::emit::Code;
use crate::ir::{Dag, Extension};
use crate::machine::{Machine, extended};
use crate::target::{Bank, Interface, Processor};

/// The most inputs that an error lists.
const SHOWN_INPUTS: usize = 64;

#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
pub enum Mismatch {
    #[error("with {inputs}, {result} should be {expected:#x}, but the code gives {found:#x}")]
    Result { inputs: String, result: String, expected: u64, found: u64 },
    #[error("`{instruction}` {fault}")]
    Illegal { instruction: String, fault: &'static str },
    #[error("the code {0}")]
    Memory(&'static str),
}

/// Runs the code and the DAG on one batch of vectors, which the seed chooses, and compares every bit that the DAG
/// defines. Returns how many result lanes were compared, over all vectors. A dynamic mode is tried in every setting.
///
/// The DAG must say which multiply-adds are fused: see [`resolve_fusion`](crate::lower::resolve_fusion).
pub fn check(
    dag: &Dag,
    processor: &'static Processor,
    interface: &Interface,
    code: &Code,
    seed: u64,
) -> Result<usize, Mismatch> {
    if dag.mode.is_dynamic() {
        let in_mode = |mode| check(&Dag { mode, ..dag.clone() }, processor, interface, code, seed);
        return dag.mode.possibilities().map(in_mode).sum();
    }
    let (mut values, mut batch) = (Values::new(seed, &dag.nodes), Batch::new(dag.mode));
    let inputs = Inputs::draw(dag, &mut values);
    let mut memory = Memory::default();
    let expected = interpret(dag, &inputs, &mut batch, &mut memory);
    accuracy::check(dag, &inputs, &expected, &batch)?;
    let mut machine = Machine::new(Simulator::new(&mut batch, &mut values.rng, processor), processor);
    for ((input, place), column) in dag.inputs.iter().zip(&interface.inputs).zip(&inputs.columns) {
        let parameter = &dag.parameters[input.parameter];
        let value = machine.wave.batch.store(parameter.ty.element.width, column);
        machine.load(parameter, place, value);
    }
    for placed in &code.instructions {
        let legality = legal::require_legal(placed, processor, interface, dag.mode);
        legality.map_err(|fault| Mismatch::Illegal { instruction: placed.to_string(), fault })?;
        machine.execute(placed);
    }
    memory.compare(&machine.wave.memory, dag, &inputs)?;
    if !memory.is_untouched() {
        memory::check_protocol(code, processor)?;
    }

    let (mut places, mut compared) = (interface.outputs.iter(), 0);
    for (number, output) in dag.outputs.iter().enumerate() {
        for (lane, (id, place)) in output.lanes.iter().zip(places.by_ref()).enumerate() {
            let Some(expected) = id.and_then(|id| expected[usize::from(id)]) else { continue };
            let extension = if output.lanes.len() == 1 { output.extension } else { Extension::Garbage };
            let Expected { bits, open, unknown } = extended(&mut Interpreter(machine.wave.batch), expected, extension);
            let found = machine.fetch(place, bits.width);
            let batch = &mut *machine.wave.batch;
            // A result in a scalar register is that of the first active lane.
            let visible = vectors_where(|at| place.low.0 == Bank::Vgpr || at % LANES == 0) & !(unknown | inputs.void);
            let open = open.map_or([0; VECTORS], |open| batch[open]);
            let wrong = vectors_where(|at| (batch[bits][at] ^ batch[found][at]) & !open[at] != 0);
            if let Some(at) = members(wrong & visible).next() {
                let result = lane_name(&format!("result {}", number + 1), lane, output.lanes.len());
                let (expected, found) = (batch[bits][at], batch[found][at]);
                return Err(Mismatch::Result { inputs: describe(dag, &inputs, at), result, expected, found });
            }
            compared += visible.count_ones() as usize;
            batch.sweep();
        }
    }
    Ok(compared)
}

fn lane_name(whole: &str, lane: usize, lanes: usize) -> String {
    if lanes == 1 { whole.to_owned() } else { format!("{whole}[{lane}]") }
}

fn describe(dag: &Dag, inputs: &Inputs, vector: usize) -> String {
    let assignments = dag.inputs.iter().zip(&inputs.columns).take(SHOWN_INPUTS).map(|(input, column)| {
        let parameter = &dag.parameters[input.parameter];
        format!("{} = {:#x}", lane_name(&parameter.name, input.lane.into(), parameter.ty.lanes.into()), column[vector])
    });
    match (assignments.collect::<Vec<_>>().join(", "), dag.inputs.len()) {
        (_, 0) => "no inputs".to_owned(),
        (list, ..=SHOWN_INPUTS) => list,
        (list, count) => format!("{list} and {} more inputs", count - SHOWN_INPUTS),
    }
}
