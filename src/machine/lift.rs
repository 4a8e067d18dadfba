//! Allocated code as a DAG again, with the interface of the DAG that it is meant to compute.

use rustc_hash::FxHashMap;

use super::{Fidelity, Machine, Symbol, Symbolic};
use crate::ir::{Dag, Extension, Flags, Id, Op, Scalar};
use crate::lower::{passed_half, passed_single};
use crate::target::{Bank, Interface, Outcome, Placed, Processor, Row};

const HALF: Scalar = Scalar::float(16);

#[derive(Debug, Clone)]
pub struct Lifted {
    /// Its first parameters are those of the source, and any others stand for garbage. With [`Fidelity::Exact`], a
    /// result that the convention extends has all the bits of its registers.
    ///
    /// Garbage also stands for what other lanes hold, so an input on which this DAG is wrong shows a fault of the code
    /// only if the simulator agrees.
    pub dag: Dag,
    /// For each node that an instruction computes, that instruction's row. A move computes nothing new, so one node
    /// can have several.
    pub rows: FxHashMap<Id, Vec<&'static Row>>,
}

/// `code` gives each instruction, or both halves of a dual issue.
pub fn lift<'c>(
    code: impl IntoIterator<Item = &'c [Placed]>,
    source: &Dag,
    interface: &Interface,
    processor: &'static Processor,
    fidelity: Fidelity,
) -> Lifted {
    let empty = Dag {
        name: source.name.clone(),
        mode: source.mode,
        convention: source.convention,
        processor: source.processor.clone(),
        ..Dag::default()
    };
    let mut machine = Machine::new(Symbolic::new(empty, processor, fidelity), processor);
    let lanes: Vec<Symbol> = source.parameters.iter().flat_map(|it| machine.wave.parameter(it.clone())).collect();
    for ((input, place), lane) in source.inputs.iter().zip(&interface.inputs).zip(lanes) {
        let parameter = &source.parameters[input.parameter];
        let is_widened = interface.widens_halves && parameter.ty.element == HALF;
        let value = if is_widened { passed_single(&mut machine.wave, source.mode, lane) } else { lane };
        machine.load(parameter, place, value);
    }

    let mut computed = Vec::new();
    for parts in code {
        let outcomes: Vec<_> = parts.iter().map(|placed| machine.evaluate(placed)).collect();
        for (placed, outcome) in parts.iter().zip(outcomes) {
            machine.commit(placed, outcome);
            computed.push((placed.inst.row, outcome));
        }
    }

    let mut outputs = source.outputs.clone();
    let mut places = interface.outputs.iter();
    for output in &mut outputs {
        if fidelity == Fidelity::Exact && output.lanes.len() == 1 && output.extension != Extension::Garbage {
            output.element.width = output.element.width.next_multiple_of(32);
        }
        for (lane, place) in output.lanes.iter_mut().zip(&mut places) {
            let Some(lane) = lane else { continue };
            let value = if interface.widens_halves && output.element == HALF {
                let single = machine.fetch(place, 32);
                passed_half(&mut machine.wave, source.mode, single)
            } else {
                machine.fetch(place, output.element.width)
            };
            // A result in a scalar register is that of the first active lane.
            *lane =
                if place.low.0 == Bank::Vgpr { machine.wave.on_any_lane(value) } else { machine.wave.number(value) };
        }
    }
    let mut dag = Dag { outputs, ..machine.wave.dag };
    keep_unread_loads(&mut dag);
    Lifted { rows: rows_by_node(&dag, &computed), dag }
}

fn keep_unread_loads(dag: &mut Dag) {
    let uses = dag.use_counts();
    for ((node, flags), uses) in dag.nodes.iter().zip(&mut dag.flags).zip(uses) {
        flags.set(Flags::VOLATILE, node.op == Op::Load && uses == 0);
    }
}

fn rows_by_node(dag: &Dag, computed: &[(&'static Row, Outcome<Symbol>)]) -> FxHashMap<Id, Vec<&'static Row>> {
    let uses = dag.use_counts();
    let node = |symbol| match symbol {
        Symbol::Bits(id) => id,
        Symbol::Mask(mask) => mask.lane,
    };
    let mut rows = FxHashMap::<Id, Vec<_>>::default();
    for &(row, Outcome { result, flag }) in computed {
        let result = node(result);
        let only_flag = flag.map(node).filter(|_| uses[usize::from(result)] == 0);
        rows.entry(only_flag.unwrap_or(result)).or_default().push(row);
    }
    rows
}
