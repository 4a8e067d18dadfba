//! Runs the code on the simulator, with an input on which its lifted DAG fails.

use super::CodeFault;
use super::departure::{StepRecord, departure};
use super::program::StraightCode;
use crate::ir::bits::mask;
use crate::ir::float::Format;
use crate::ir::{Dag, Domain, Id, Op};
use crate::machine::{Lifted, Machine, Transition, Wave, extended};
use crate::target::{Bank, Interface, Kind, Register, Run};
use crate::verify::batch::{Batch, Column, LANES, Vectors, members, vectors_where};
use crate::verify::inputs::Inputs;
use crate::verify::interpret::{Expected, Interpreter, walk};
use crate::verify::output::{Memory, Nans, Simulator};
use crate::verify::refine::{Counterexample, Fusions, Observable, Side};
use crate::verify::{Semantics, Values};

/// How many times the failing input is run, each time beside other lanes and among other garbage.
const REPLAYS: u64 = 64;

pub struct Replay<'r> {
    pub source: &'r Dag,
    pub program: &'r StraightCode<'r>,
    pub lifted: &'r Lifted,
    pub interface: &'r Interface,
}

/// One run of both sides.
struct ReplayRun {
    batch: Batch,
    /// The value of each node of the source.
    allowed: Vec<Option<Expected>>,
    /// For each lane of each result.
    found: Vec<Column>,
    written: Vec<StepRecord>,
    accesses_differ: bool,
}

impl Replay<'_> {
    /// The fault, if the simulator shows it too.
    pub fn confirm(&self, example: &Counterexample) -> Option<CodeFault> {
        let fusions = Fusions::of(Side { dag: self.source, semantics: Semantics::Llvm });
        let source = fusions.applied(&fusions.likeliest(&self.lifted.dag, &[]));
        (0..REPLAYS).find_map(|seed| {
            // At first a whole wave has the input. Later one lane of it does, among others.
            let failing: Vectors =
                if seed % 8 == 0 { mask(LANES as u8) as Vectors } else { 1 << (seed as usize % LANES) };
            let run = |nans| self.run(&source, example, failing, seed, nans);
            let Observable::Result { result, lane, .. } = example.place else {
                // Several accesses may rightly be made in another order.
                let is_alone = source.nodes.iter().filter(|node| node.op.is_access()).count() == 1;
                return (is_alone && run(Nans::Clear).accesses_differ).then(|| CodeFault::Value(example.clone(), None));
            };
            // A compiler may know which NaNs the hardware makes, so the code must be wrong whichever they are.
            let fault = |nans| self.wrong_result(&source, example, [result, lane], failing, run(nans));
            fault(Nans::Set).and_then(|_| fault(Nans::Clear))
        })
    }

    fn wrong_result(
        &self,
        source: &Dag,
        example: &Counterexample,
        [result, lane]: [usize; 2],
        failing: Vectors,
        mut trial: ReplayRun,
    ) -> Option<CodeFault> {
        let output = &source.outputs[result];
        let number = source.outputs[..result].iter().map(|earlier| earlier.lanes.len()).sum::<usize>() + lane;
        let place = self.interface.outputs[number];
        // A result in a scalar register is that of the first active lane.
        let visible = failing & vectors_where(|at| place.low.0 == Bank::Vgpr || at % LANES == 0);
        let reads_memory = source.nodes.iter().any(|node| node.op.is_access());
        members(visible).find_map(|at| {
            let mut example = Counterexample { found: Some(trial.found[number][at]), ..example.clone() };
            if reads_memory {
                // The simulator's memory does not hold the words that the query chose.
                let allowed = trial.allowed[usize::from(output.lanes[lane]?)].filter(|it| it.unknown >> at & 1 == 0)?;
                let allowed = extended(&mut Interpreter(&mut trial.batch), allowed, output.extension);
                example.expected = trial.batch[allowed.bits][at];
                example.open = allowed.open.map_or(0, |open| trial.batch[open][at]);
            }
            let format = Format::try_of(output.element.width).filter(|_| output.element.is_float);
            let difference = difference(&example, format);
            let register = place.high.filter(|_| difference as u32 == 0).unwrap_or(place.low);
            // A `bfloat` that travels as an f32 may be converted on its way, which keeps no NaN's bits.
            let is_nan = |bits: u64| Format::of(32).is_nan(bits << 16 & mask(32));
            let is_converted = output.element.is_bfloat && self.interface.widens_halves;
            let is_excused = is_converted && is_nan(example.expected) && example.found.is_some_and(is_nan);
            (difference != 0 && !is_excused).then(|| {
                let statement = departure(source, &trial.allowed, &trial.batch, &trial.written, register, at);
                CodeFault::Value(example, statement.map(|number| self.program.line(number)))
            })
        })
    }

    fn run(&self, source: &Dag, example: &Counterexample, failing: Vectors, seed: u64, nans: Nans) -> ReplayRun {
        let (code, processor) = (&self.lifted.dag, self.program.processor);
        let mut values = Values::new(seed, &source.nodes);
        let mut inputs = Inputs::draw(code, &mut values);
        let keeps_garbage = seed < REPLAYS / 2;
        let given = if keeps_garbage { code.inputs.len() } else { source.inputs.len() };
        for ((column, input), &bits) in inputs.columns.iter_mut().zip(&code.inputs).zip(&example.inputs).take(given) {
            let is_uniform = code.parameters[input.parameter].uniform;
            (0..LANES).filter(|at| is_uniform || failing >> at & 1 == 1).for_each(|at| column[at] = bits);
        }

        let (mut batch, mut memory) = (Batch::new(source.mode), Memory::default());
        let mut evaluate = |dag: &Dag, wanted: Vec<Id>, semantics: Semantics| {
            walk(dag, wanted.into_iter(), &mut batch, |batch, id, operands| match dag[id].op {
                Op::Input => Expected::exactly(batch.store(dag[id].width, &inputs.columns[dag[id].payload() as usize])),
                // Only the source's accesses count here. The code's are the simulator's.
                op if op.is_access() && semantics == Semantics::Llvm => memory.access(op, operands, batch),
                op if op.is_access() => Expected::exactly(batch.constant(32, 0)),
                _ => semantics.apply(batch, dag, id, operands),
            })
        };
        let initial = evaluate(code, self.lifted.initial.iter().map(|&(_, id)| id).collect(), Semantics::Machine);
        let uses = source.use_counts();
        let live = (0..source.nodes.len()).filter(|&index| uses[index] > 0).map(Id::from);
        let allowed = evaluate(source, live.collect(), Semantics::Llvm);

        let mut machine = Machine::new(Simulator::new(&mut batch, &mut values.rng, processor), processor);
        machine.wave.nans = nans;
        for &(register, id) in &self.lifted.initial {
            machine.set(register, initial[usize::from(id)].expect("it is wanted").bits);
        }
        let written = self.program.steps().map(|(number, step)| traced(&mut machine, number, step)).collect();
        let elements = code.outputs.iter().flat_map(|output| output.lanes.iter().map(|_| output.element));
        let found = elements.zip(&self.interface.outputs).map(|(element, place)| {
            let value = machine.fetch_result(place, element, self.interface, source.mode);
            machine.wave.batch[value]
        });
        let found = found.collect();
        let accesses_differ = memory.compare(&machine.wave.memory, source, &inputs).is_err();
        ReplayRun { batch, allowed, found, written, accesses_differ }
    }
}

/// The bits that are wrong. Any NaN will do for one whose payload is open.
fn difference(example: &Counterexample, format: Option<Format>) -> u64 {
    let found = example.found.unwrap_or_default();
    match format {
        Some(format) if format.is_nan(example.expected) && example.open & 1 == 1 => u64::from(!format.is_nan(found)),
        _ => (found ^ example.expected) & !example.open,
    }
}

/// Runs a step, and notes what it wrote.
fn traced(machine: &mut Machine<Simulator>, statement: usize, step: Transition) -> StepRecord {
    machine.step(step);
    let registers: Vec<Register> = step.written();
    let mut values: Vec<_> = registers.iter().map(|&register| machine.get(register)).collect();
    if let Transition::Compute([placed]) = step
        && placed.inst.row.result_bank() == Bank::Sgpr
    {
        let row = placed.inst.row;
        let run = Run { bank: Bank::Sgpr, first: placed.result, count: row.registers(row.result) };
        // It may be a lane mask, which stands for one bit.
        if run.count == row.registers(Kind::Mask) {
            let whole = machine.read(run);
            values.push(machine.wave.lane_bit(whole));
        }
    }
    let values = values.into_iter().map(|value| (value.width, machine.wave.batch[value])).collect();
    StepRecord { statement, read: step.read(), registers, values }
}
