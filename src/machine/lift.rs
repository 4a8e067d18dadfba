//! Allocated code as a DAG again, with the interface of the DAG that it is meant to compute.

use rustc_hash::FxHashMap;

use super::{Fidelity, HALF, Machine, Symbol, Symbolic, Transition, Wave};
use crate::ir::float::Flushing;
use crate::ir::{Dag, Domain, Extension, Flags, FloatMode, Id, Op, Scalar};
use crate::lower::passed_single;
use crate::target::{Bank, Interface, Outcome, Processor, Register, RegisterSet, Row, Run};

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
    /// What is in the parameters' registers at the start, and in the others that the code reads before it writes them.
    pub initial: Vec<(Register, Id)>,
    /// The registers that the convention preserves, and that do not end as they started.
    pub clobbered: Vec<Register>,
}

pub fn lift<'c>(
    code: impl IntoIterator<Item = impl Into<Transition<'c>>>,
    source: &Dag,
    interface: &Interface,
    processor: &'static Processor,
    fidelity: Fidelity,
) -> Lifted {
    let steps: Vec<Transition> = code.into_iter().map(Into::into).collect();
    let empty = Dag {
        name: source.name.clone(),
        mode: least_flushing(source.mode, &steps),
        convention: source.convention,
        processor: source.processor.clone(),
        ..Dag::default()
    };
    let mut machine = Machine::new(Symbolic::new(empty, processor, fidelity), processor);
    machine.step(Transition::SetMode(source.mode));
    let lanes: Vec<Symbol> = source.parameters.iter().flat_map(|it| machine.wave.parameter(it.clone())).collect();
    for ((input, place), lane) in source.inputs.iter().zip(&interface.inputs).zip(lanes) {
        let parameter = &source.parameters[input.parameter];
        let value = match parameter.ty.element {
            HALF if interface.widens_halves => passed_single(&mut machine.wave, source.mode, lane),
            Scalar::BFLOAT if interface.widens_halves => {
                let zero = machine.wave.constant(16, 0);
                machine.wave.apply(Op::Pair, 32, &[zero, lane])
            }
            _ => lane,
        };
        let named = machine.wave.dag.parameters.len();
        machine.load(parameter, place, value);
        name_garbage(&mut machine.wave.dag, named, || format!("the garbage around {}", parameter.name));
    }
    let initial =
        if fidelity == Fidelity::Exact { initial_values(&mut machine, &steps, interface) } else { Vec::new() };

    let mut computed = Vec::new();
    for step in steps {
        let Transition::Compute(parts) = step else {
            machine.step(step);
            continue;
        };
        let outcomes: Vec<_> = parts.iter().map(|placed| machine.evaluate(placed)).collect();
        for (placed, outcome) in parts.iter().zip(outcomes) {
            machine.commit(placed, outcome);
            computed.push((placed.inst.row, outcome));
        }
        machine.wave.finish();
    }
    let is_clobbered = |&&(register, id): &&(Register, Id)| {
        !interface.usable.contains(register) && machine.peek(register) != Some(Symbol::Bits(id))
    };
    let clobbered = initial.iter().filter(is_clobbered).map(|&(register, _)| register).collect();

    let mut outputs = source.outputs.clone();
    let mut places = interface.outputs.iter();
    for output in &mut outputs {
        if fidelity == Fidelity::Exact && output.lanes.len() == 1 && output.extension != Extension::Garbage {
            output.element.width = output.element.width.next_multiple_of(32);
        }
        for (lane, place) in output.lanes.iter_mut().zip(&mut places) {
            let Some(lane) = lane else { continue };
            let value = machine.fetch_result(place, output.element, interface, source.mode);
            // A result in a scalar register is that of the first active lane.
            *lane =
                if place.low.0 == Bank::Vgpr { machine.wave.on_any_lane(value) } else { machine.wave.number(value) };
        }
    }
    let mut dag = Dag { outputs, ..machine.wave.dag };
    keep_unread_loads(&mut dag);
    Lifted { rows: rows_by_node(&dag, &computed), dag, initial, clobbered }
}

/// A DAG has one mode, so it keeps the denormals of a type if the code ever does otherwise than at its start.
fn least_flushing(start: FloatMode, steps: &[Transition]) -> FloatMode {
    let changes = |width: u8| {
        steps
            .iter()
            .any(|step| matches!(step, Transition::SetMode(mode) if mode.flushing(width) != start.flushing(width)))
    };
    [32, 64]
        .into_iter()
        .filter(|&width| changes(width))
        .fold(start, |mode, width| mode.with_flushing(width, Flushing::Never))
}

/// Names the parameters from this one on, for whoever is shown a failing input.
fn name_garbage(dag: &mut Dag, first: usize, name: impl Fn() -> String) {
    dag.parameters[first..].iter_mut().for_each(|parameter| parameter.name = name());
}

/// Also those of the preserved registers that the code writes.
fn initial_values(machine: &mut Machine<Symbolic>, steps: &[Transition], interface: &Interface) -> Vec<(Register, Id)> {
    let mut wanted: RegisterSet =
        interface.inputs.iter().flat_map(|place| place.high.into_iter().chain([place.low])).collect();
    let mut written = RegisterSet::default();
    for step in steps {
        wanted.extend(step.read().into_iter().filter(|&register| !written.contains(register)));
        written.extend(step.written());
    }
    let value = |register: Register| {
        let named = machine.wave.dag.parameters.len();
        let Symbol::Bits(id) = machine.get(register) else { return None };
        name_garbage(&mut machine.wave.dag, named, || format!("the garbage in {}", Run::from(register)));
        Some((register, id))
    };
    (wanted | (written - interface.usable)).iter().filter_map(value).collect()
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
