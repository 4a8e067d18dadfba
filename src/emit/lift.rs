//! Chosen code as a DAG again, with the interface of the DAG that it came from.

use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::program::{Program, Words, Work};
use crate::ir::{Dag, Domain, Extension, Flags, Id, Op, Scalar};
use crate::target::{Bank, Interface, Kind, Row};

const HALF: Scalar = Scalar::float(16);

/// The DAG, and for each node that an instruction computes, that instruction's row.
///
/// A move computes nothing new, so one node can have several rows.
pub fn lift(program: &Program, source: &Dag, interface: &Interface) -> (Dag, FxHashMap<Id, Vec<&'static Row>>) {
    let Dag { name, mode, convention, processor, .. } = source.clone();
    let mut lifter = Lifter {
        dag: Dag { name, mode, convention, processor, ..Dag::default() },
        units: vec![None; program.units.len()],
    };
    lifter.parameters(program, source, interface);
    let mut rows: FxHashMap<Id, Vec<&'static Row>> = FxHashMap::default();
    let mut is_read = vec![false; program.units.len()];
    program.steps.iter().for_each(|step| step.for_each_read(|unit| is_read[unit as usize] = true));
    program.outputs.iter().for_each(|&(unit, _)| is_read[unit as usize] = true);
    for step in &program.steps {
        let (inst, using) = match step.work {
            Work::Execute(inst, using) => (inst, using),
            Work::Gather(words) => {
                let pair = lifter.read(words);
                lifter.write(step.result, pair);
                continue;
            }
        };
        let registers: SmallVec<[_; 3]> =
            inst.operands().iter().map(|operand| Some(lifter.read(operand.source.register()?))).collect();
        let preserved = inst.preserved.map(|words| lifter.read(words));
        let outcome = inst.execute(&mut lifter.dag, using, &registers, preserved);
        if step.is_access() {
            let mut flags = if program.is_fenced { Flags::FENCED } else { Flags::empty() };
            flags.set(Flags::VOLATILE, step.result.units().iter().all(|&unit| !is_read[unit as usize]));
            lifter.dag.flags[usize::from(outcome.result)] = flags & Flags::of_access(lifter.dag[outcome.result].op);
        }
        let is_test = inst.row.result == Kind::Scc;
        lifter.write(if is_test { step.flag } else { step.result }, outcome.result);
        outcome.flag.into_iter().for_each(|flag| lifter.write(step.flag, flag));
        let only_flag = outcome.flag.filter(|_| step.result.units().iter().all(|&unit| !is_read[unit as usize]));
        rows.entry(only_flag.unwrap_or(outcome.result)).or_default().push(inst.row);
    }
    lifter.results(program, source, interface);
    (lifter.dag, rows)
}

struct Lifter {
    dag: Dag,
    /// For each unit, the value that it is part of, and which word of that.
    units: Vec<Option<(Id, usize)>>,
}

impl Lifter {
    fn write(&mut self, words: Words, value: Id) {
        words.units().iter().enumerate().for_each(|(index, &unit)| self.units[unit as usize] = Some((value, index)));
    }

    fn word(&mut self, unit: u32) -> Id {
        let (value, index) = self.units[unit as usize].expect("a unit is written before it is read");
        if self.dag.width(value) == 64 { self.dag.apply([Op::Trunc, Op::Hi][index], 32, &[value]) } else { value }
    }

    fn read(&mut self, words: Words) -> Id {
        let &[low, high] = words.units() else { return self.word(words.first()) };
        if let (Some((value, 0)), Some((same, 1))) = (self.units[low as usize], self.units[high as usize])
            && value == same
        {
            return value;
        }
        let halves = [low, high].map(|unit| {
            let word = self.word(unit);
            self.dag.resize(word, 32)
        });
        self.dag.apply(Op::Pair, 64, &halves)
    }

    /// The garbage above a narrow parameter is taken to be zeros.
    fn parameters(&mut self, program: &Program, source: &Dag, interface: &Interface) {
        let mut registers: FxHashMap<(Bank, u16), (Id, usize)> = FxHashMap::default();
        let mut places = interface.inputs.iter();
        for parameter in &source.parameters {
            for (lane, place) in self.dag.add_parameter(parameter.clone()).into_iter().zip(&mut places) {
                let (dag, width) = (&mut self.dag, if place.high.is_some() { 64 } else { 32 });
                let value = match parameter.extension {
                    _ if place.high_half => dag.apply(Op::Pair, 32, &[registers[&place.low].0, lane]),
                    _ if interface.widens_halves && parameter.ty.element == HALF => dag.apply(Op::FpExt, 32, &[lane]),
                    Extension::Sign if parameter.ty.lanes == 1 && dag.width(lane) < width => {
                        dag.apply(Op::SExt, width, &[lane])
                    }
                    _ if dag.width(lane) == 16 => lane,
                    _ => dag.resize(lane, width),
                };
                registers
                    .extend([(place.low, (value, 0))].into_iter().chain(place.high.map(|high| (high, (value, 1)))));
            }
        }
        self.units
            .iter_mut()
            .zip(&program.inputs)
            .for_each(|(unit, register)| *unit = registers.get(register).copied());
    }

    fn results(&mut self, program: &Program, source: &Dag, interface: &Interface) {
        let units: FxHashMap<_, _> = program.outputs.iter().map(|&(unit, register)| (register, unit)).collect();
        let (mut outputs, mut places) = (source.outputs.clone(), interface.outputs.iter());
        for output in &mut outputs {
            for (lane, place) in output.lanes.iter_mut().zip(&mut places) {
                let Some(lane) = lane else { continue };
                let mut value = self.read(Words::of(units[&place.low], place.high.map(|high| units[&high])));
                if place.high_half {
                    let word = self.dag.resize(value, 32);
                    value = self.dag.apply(Op::Hi, 16, &[word]);
                }
                if interface.widens_halves && output.element == HALF {
                    value = self.dag.apply(Op::FpTrunc, 16, &[value]);
                }
                *lane = self.dag.resize(value, output.element.width);
            }
        }
        self.dag.outputs = outputs;
    }
}
