//! What a new order must keep of the old one, and what it should.

use std::ops::Range;

use smallvec::SmallVec;

use crate::emit::program::{Program, Step, Unit, Words, Work};
use crate::hazard::{Kinds, Model};
use crate::target::{Bank, Processor};

/// One step, or two twins.
#[derive(Default)]
pub(super) struct Node {
    steps: Range<usize>,
    /// The nodes that must come first, and how many wait states must lie between.
    pub after: SmallVec<[(usize, u8); 4]>,
    /// The units whose registers it would like to take over. Each that is still live then costs a copy.
    pub overwrites: SmallVec<[Unit; 2]>,
    pub reads_a_load: bool,
    /// It only gathers a pair, which may need no instruction.
    pub may_vanish: bool,
}

pub(super) struct Graph<'p> {
    program: &'p Program,
    pub nodes: Vec<Node>,
    /// By unit: the nodes that read it, in order.
    pub readers: Vec<SmallVec<[usize; 2]>>,
}

impl<'p> Graph<'p> {
    pub fn new(program: &'p Program, processor: &'static Processor) -> Self {
        let (replaced, needs_vcc) = (replaced_inputs(program), program.masks_for_vcc(processor));
        let model = Model::cautious(processor).among(kinds_in(program));
        let mut nodes = Vec::<Node>::with_capacity(program.steps.len());
        let mut readers = vec![SmallVec::<[usize; 2]>::new(); program.units.len()];
        let mut writers: Vec<Option<(usize, &Step)>> = vec![None; program.units.len()];
        let (mut in_vcc, mut last_with_scc) = (None, None);
        for (index, step) in program.steps.iter().enumerate() {
            if !step.is_second_twin {
                nodes.push(Node { steps: index..index, ..Node::default() });
            }
            let number = nodes.len() - 1;
            let node = &mut nodes[number];
            node.steps.end += 1;
            let mut touches_scc = false;
            match &step.work {
                Work::Gather(words) => node.may_vanish = words.units().len() == 2,
                Work::Execute(inst, _) => {
                    touches_scc = inst.row.writes_scc();
                    node.overwrites.extend(inst.tied().iter().flat_map(Words::units).copied());
                }
            }
            step.for_each_read(|unit| {
                touches_scc |= program.bank(unit) == Bank::Scc;
                if let Some((earlier, writer)) = writers[unit as usize] {
                    node.after.push((earlier, waits(writer, step, program.bank(unit), &model, processor)));
                    node.reads_a_load |= writer.is_access();
                }
                if readers[unit as usize].last() != Some(&number) {
                    readers[unit as usize].push(number);
                }
            });
            if touches_scc {
                node.after.extend(last_with_scc.replace(number).map(|earlier| (earlier, 0)));
            }
            for unit in step.writes() {
                writers[unit as usize] = Some((number, step));
                node.overwrites.extend(replaced[unit as usize]);
                if needs_vcc[unit as usize] {
                    node.overwrites.extend(in_vcc.replace(unit));
                }
            }
        }
        Self { program, nodes, readers }
    }

    /// The program with its nodes in this order, unless that is the order that it has.
    pub fn in_order(&self, order: &[usize]) -> Option<Program> {
        let steps = order.iter().flat_map(|&number| &self.program.steps[self.nodes[number].steps.clone()]);
        (!order.is_sorted()).then(|| self.program.with_steps(steps.copied().collect()))
    }
}

/// By unit: the input in whose register it should be written, so as to end up as an output without a copy.
fn replaced_inputs(program: &Program) -> Vec<Option<Unit>> {
    let mut replaced = vec![None; program.units.len()];
    for &(unit, register) in &program.outputs {
        replaced[unit as usize] = program.input_in(register);
    }
    for step in program.steps.iter().rev() {
        for (from, to) in step.handovers() {
            replaced[from as usize] = replaced[from as usize].or(replaced[to as usize]);
        }
    }
    replaced
}

fn kinds_in(program: &Program) -> Kinds {
    let kinds = program.steps.iter().map(|step| match &step.work {
        Work::Execute(inst, _) if step.is_twin() => Kinds::of(inst) | Kinds::MAY_WRITE_FIELD,
        Work::Execute(inst, _) => Kinds::of(inst),
        Work::Gather(_) => Kinds::empty(),
    });
    kinds.collect()
}

fn waits(writer: &Step, reader: &Step, bank: Bank, model: &Model, processor: &'static Processor) -> u8 {
    let (Work::Execute(written_by, _), Work::Execute(read_by, _)) = (&writer.work, &reader.work) else { return 0 };
    let packed = writer.is_twin().then(|| written_by.as_packed(processor)).flatten();
    model.states_to_read(packed.as_ref().unwrap_or(written_by), read_by, bank)
}
