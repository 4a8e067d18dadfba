//! The check of a rewritten block: it is run against the original, with all other instructions opaque.
//!
//! Both must make the same accesses, branches and other events in the same order, with the same operands, and leave
//! the same values in the registers that are live. What an event writes is arbitrary, and the same for both.

use std::time::Duration;

use super::batch::{Batch, LANES, VECTORS, Value, members, vectors_where};
use super::inputs::fitted;
use super::output::{Assurance, Nans, Simulator};
use super::refine::{Query, Side, Verdict};
use super::{Semantics, Values};
use crate::analysis::Facts;
use crate::asm::{Class, Instruction};
use crate::ir::bits::mask;
use crate::ir::{Dag, Domain, Extension, FloatMode, Id, Node, Op, Output, Scalar};
use crate::machine::{Fidelity, Machine, Symbol, Symbolic, Wave};
use crate::target::{Bank, Processor, Register, RegisterSet, Run, Source};

/// Draws made to find a value that the facts admit.
const ATTEMPTS: usize = 100;

#[derive(Debug, Clone, Copy)]
pub struct BlockChange<'c> {
    pub before: &'c [&'c Instruction],
    pub after: &'c [&'c Instruction],
    /// What is known of registers at the start.
    pub facts: &'c [(Register, Facts)],
    /// The registers whose low halves are read after the end, and those whose high halves are.
    pub live_halves: [RegisterSet; 2],
    pub mode: FloatMode,
    pub processor: &'static Processor,
}

#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
pub enum Difference {
    #[error("the new code has other accesses, branches or waits for memory than the old")]
    Events,
    #[error("{register} should be {expected:#x} {place}, but the new code gives {found:#x}")]
    Value { register: Run, place: String, expected: u64, found: u64 },
}

/// A register as an event reads it, or as the block leaves it.
#[derive(Debug, Clone, Copy)]
struct Sight<'c> {
    event: Option<&'c Instruction>,
    register: Register,
    /// The bits that count.
    bits: u64,
}

fn is_event(instruction: &Instruction) -> bool {
    let footprint = &instruction.footprint;
    match footprint.class {
        Class::Wait => {
            !["s_nop", "s_delay_alu", "s_waitcnt_depctr", "s_wait_alu", "v_nop"].contains(&instruction.mnemonic())
        }
        class => !class.is_alu() || instruction.parts().is_empty() || footprint.writes_exec(),
    }
}

impl<'c> BlockChange<'c> {
    /// With a time, it also tries to prove the change.
    pub fn check(&self, proof_time: Option<Duration>) -> Result<Assurance, Difference> {
        let events = |code: &'c [&'c Instruction]| code.iter().filter(|it| is_event(it));
        let is_same =
            |(old, new): (&&Instruction, &&Instruction)| std::ptr::eq(*old, *new) || old.to_string() == new.to_string();
        if events(self.before).count() != events(self.after).count()
            || !events(self.before).zip(events(self.after)).all(is_same)
        {
            return Err(Difference::Events);
        }
        self.simulate(&[])?;
        match proof_time.map(|time| self.prove(time)) {
            Some(Verdict::Proved) => Ok(Assurance::Proved),
            // The proof takes other lanes to hold anything, so only the simulator can say that a fault is real.
            Some(Verdict::Wrong(example)) => self.simulate(&example.inputs).map(|()| Assurance::Tested),
            _ => Ok(Assurance::Tested),
        }
    }

    fn touched(&self) -> [RegisterSet; 2] {
        let footprints = || self.before.iter().chain(self.after).map(|instruction| &instruction.footprint);
        [footprints().flat_map(|it| it.read()).collect(), footprints().flat_map(|it| it.written()).collect()]
    }

    /// The registers that need a value at the start. `exec` has its own.
    fn starting_registers(&self) -> impl Iterator<Item = Register> {
        let [read, written] = self.touched();
        (read | written).iter().filter(|&(bank, number)| bank != Bank::Sgpr || number & !1 != crate::target::EXEC)
    }

    /// The arbitrary values that a run takes, in order: those of the starting registers, then what each event writes.
    fn unknowns(&self) -> Vec<(Bank, Facts)> {
        let known = |register| self.facts.iter().find(|(known, _)| *known == register).map(|&(_, facts)| facts);
        let at_start = |register| (register, known(register));
        let written = self
            .before
            .iter()
            .filter(|it| is_event(it))
            .flat_map(|event| event.footprint.written().map(|register| (register, event.loaded_facts())));
        let all = self.starting_registers().map(at_start).chain(written);
        all.map(|(register, facts)| (register.0, facts.unwrap_or(Facts::unknown(register.0.width())))).collect()
    }

    /// Runs either side, and returns all that is seen of it.
    fn run<W: Wave>(
        &self,
        machine: &mut Machine<W>,
        code: &[&'c Instruction],
        unknowns: &[W::Value],
    ) -> Vec<(Sight<'c>, W::Value)> {
        let mut unknowns = unknowns.iter().copied();
        let mut sights = Vec::new();
        let mut look = |machine: &mut Machine<W>, sight: Sight<'c>| {
            let value = machine.get(sight.register);
            machine.wave.retain(value);
            sights.push((sight, value));
        };
        let [_, written] = self.touched();
        written.iter().for_each(|register| machine.forget(register));
        self.starting_registers().zip(&mut unknowns).for_each(|(register, value)| machine.set(register, value));
        for &instruction in code {
            if !is_event(instruction) {
                machine.execute_together(instruction.parts());
                continue;
            }
            for register in instruction.footprint.read() {
                look(machine, Sight { event: Some(instruction), register, bits: mask(32) });
            }
            instruction
                .footprint
                .written()
                .zip(&mut unknowns)
                .for_each(|(register, value)| machine.set(register, value));
        }
        let [low, high] = self.live_halves;
        for register in (written & (low | high)).iter() {
            let bits =
                if low.contains(register) { 0xffff } else { 0 } | if high.contains(register) { 0xffff_0000 } else { 0 };
            look(machine, Sight { event: None, register, bits });
        }
        sights
    }

    /// `given` has the values of the first unknowns, for all vectors.
    fn simulate(&self, given: &[u64]) -> Result<(), Difference> {
        let parts = self.before.iter().flat_map(|instruction| instruction.parts());
        let sources = parts.flat_map(|part| part.inst.operands()).map(|operand| operand.source);
        let literal =
            |source| if let Source::Literal(bits) = source { Some(Node::constant(32, bits.into())) } else { None };
        let mut values = Values::new(self.before.len() as u64, &sources.filter_map(literal).collect::<Vec<_>>());
        let mut batch = Batch::new(self.mode);
        let store = |(number, (bank, facts)): (usize, (Bank, Facts))| {
            let column = given.get(number).map_or_else(|| drawn(bank, facts, &mut values), |&bits| [bits; VECTORS]);
            let value = batch.store(facts.width, &column);
            batch.hold(value);
            value
        };
        let unknowns: Vec<Value> = self.unknowns().into_iter().enumerate().map(store).collect();

        let mut machine = Machine::new(Simulator::new(&mut batch, &mut values.rng, self.processor), self.processor);
        machine.wave.nans = Nans::Clear;
        let old = self.run(&mut machine, self.before, &unknowns);
        let new = self.run(&mut machine, self.after, &unknowns);
        let differing = |batch: &Batch, (sight, first): (Sight, Value), second: Value| {
            vectors_where(|at| (batch[first][at] ^ batch[second][at]) & sight.bits != 0)
        };
        if old.iter().zip(&new).all(|(&old, new)| differing(machine.wave.batch, old, new.1) == 0) {
            return Ok(());
        }

        // What changes with the sign and payload of the NaNs that arithmetic makes may be anything.
        machine.wave.nans = Nans::Set;
        let twin = self.run(&mut machine, self.before, &unknowns);
        let batch = &*machine.wave.batch;
        for ((&old, new), twin) in old.iter().zip(&new).zip(&twin) {
            if let Some(at) = members(differing(batch, old, new.1) & !differing(batch, old, twin.1)).next() {
                let place = old.0.event.map_or_else(|| "at the end".to_owned(), |event| format!("for `{event}`"));
                let (expected, found) = (batch[old.1][at], batch[new.1][at]);
                return Err(Difference::Value { register: old.0.register.into(), place, expected, found });
            }
        }
        Ok(())
    }

    fn prove(&self, time: Duration) -> Verdict {
        let mut terms = Symbolic::new(Dag { mode: self.mode, ..Dag::default() }, self.processor, Fidelity::Exact);
        let unknown = |(bank, facts): (Bank, Facts)| terms.input(Facts { uniform: bank != Bank::Vgpr, ..facts });
        let unknowns: Vec<Symbol> = self.unknowns().into_iter().map(unknown).collect();
        let mut machine = Machine::new(terms, self.processor);
        let old = self.run(&mut machine, self.before, &unknowns);
        let new = self.run(&mut machine, self.after, &unknowns);
        let mut terms = machine.wave;
        let mut sides = [Vec::new(), Vec::new()];
        for ((sight, old), (_, new)) in old.into_iter().zip(new).filter(|(old, new)| old.1 != new.1) {
            let pair = match (old, new) {
                (Symbol::Mask(old), Symbol::Mask(new)) if old.is_like(new) => [old.lane, new.lane],
                _ => [old, new].map(|value| {
                    let bits = terms.on_any_lane(value);
                    let seen = terms.op_with(Op::And, Symbol::Bits(bits), sight.bits);
                    terms.number(seen)
                }),
            };
            sides.iter_mut().zip(pair).for_each(|(side, id)| side.push(id));
        }
        let output = |id: Id| Output {
            element: Scalar::int(terms.dag.width(id)),
            extension: Extension::Garbage,
            lanes: vec![Some(id)],
        };
        let [source, target] =
            sides.map(|ids| Dag { outputs: ids.into_iter().map(output).collect(), ..terms.dag.clone() });
        let [source, target] = [&source, &target].map(|dag| Side { dag, semantics: Semantics::Strict });
        Query { source, target }.prove(time)
    }
}

/// Values that the facts admit. The first waves have moderate floats, so that long sums do not all end in NaN.
fn drawn(bank: Bank, facts: Facts, values: &mut Values) -> [u64; VECTORS] {
    const TAME_VECTORS: usize = 3 * LANES;
    let mut column = [0; VECTORS];
    for vector in 0..VECTORS {
        if bank != Bank::Vgpr && vector % LANES > 0 {
            column[vector] = column[vector - 1];
            continue;
        }
        let draw = |attempt: usize| match facts.width {
            32 if vector < TAME_VECTORS && attempt == 0 => values.moderate(crate::ir::float::Format::of(32)),
            width => values.any(width),
        };
        let mut draws = (0..ATTEMPTS).map(draw).map(|bits| fitted(bits, facts));
        column[vector] = draws.find(|&bits| facts.admit(bits)).unwrap_or(facts.ones);
    }
    column
}
