//! The check of every output: the allocated code is run against the DAG that it came from.

mod accuracy;
mod legal;
mod memory;
mod proof;
mod simulator;

use super::batch::{Batch, LANES, VECTORS, members, vectors_where};
use super::inputs::Inputs;
use super::interpret::{Expected, Interpreter, walk};
pub use legal::require_real_registers;
pub use memory::Memory;
pub use proof::{Assurance, prove};
pub use simulator::{Nans, Simulator};

use super::{Semantics, Values};
use crate::emit::Code;
use crate::ir::{Dag, Extension, Op};
use crate::lower::Prepared;
use crate::machine::{Machine, extended};
use crate::target::Bank;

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
pub fn check(prepared: &Prepared, code: &Code, seed: u64) -> Result<usize, Mismatch> {
    let mut values = Values::new(seed, &prepared.dag().nodes);
    let inputs = Inputs::draw(prepared.dag(), &mut values);
    check_on(prepared, code, &inputs, &mut values)
}

/// The same with every lane given these inputs. The seed chooses only the garbage.
pub fn replay(prepared: &Prepared, code: &Code, inputs: &[u64], seed: u64) -> Result<usize, Mismatch> {
    let inputs = Inputs { columns: inputs.iter().map(|&bits| [bits; VECTORS]).collect(), void: 0 };
    check_on(prepared, code, &inputs, &mut Values::new(seed, &[]))
}

fn check_on(prepared: &Prepared, code: &Code, inputs: &Inputs, values: &mut Values) -> Result<usize, Mismatch> {
    if prepared.dag().mode.is_dynamic() {
        return prepared.in_each_mode().map(|prepared| check_on(&prepared, code, inputs, values)).sum();
    }
    let (dag, processor, interface) = (prepared.dag(), prepared.processor(), prepared.interface());
    let mut batch = Batch::new(dag.mode);
    let mut memory = Memory::default();
    let expected = interpret(dag, inputs, &mut batch, &mut memory);
    accuracy::check(dag, inputs, &expected, &batch)?;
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
    if let Some((placed, fault)) = code.first_hazard(processor) {
        return Err(Mismatch::Illegal { instruction: placed.to_string(), fault });
    }
    memory.compare(&machine.wave.memory, dag, inputs)?;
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
                return Err(Mismatch::Result { inputs: describe(dag, inputs, at), result, expected, found });
            }
            compared += visible.count_ones() as usize;
            batch.sweep();
        }
    }
    Ok(compared)
}

/// The value of each node, in gcnsat's own semantics. Only those of results and estimates are still held at the end.
fn interpret(dag: &Dag, inputs: &Inputs, batch: &mut Batch, memory: &mut Memory) -> Vec<Option<Expected>> {
    let wanted = dag.roots().chain(accuracy::watched(dag));
    walk(dag, wanted, batch, |batch, id, operands| match dag[id].op {
        Op::Input => Expected::exactly(batch.store(dag[id].width, &inputs.columns[dag[id].payload() as usize])),
        op if op.is_access() => memory.access(op, operands, batch),
        _ => Semantics::Strict.apply(batch, dag, id, operands),
    })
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
