//! From a block's instructions to a [`BlockProgram`].

use smallvec::SmallVec;

use super::Context;
use super::program::{BlockProgram, ENTRY, RegisterUse, StepWork, WantedTime};
use crate::analysis::Facts;
use crate::asm::Instruction;
use crate::emit::{Unit, Words};
use crate::rewrite::flow::{Follower, Halves, Live};
use crate::target::{
    Bank, Encoding, Kind, NULL, Placed, REGISTERS, Register, RegisterSet, Run, Source, Traits, VCC, index_of,
};

/// In a function that can be called, these hold the stack and frame pointers, which `.cfi` lines describe.
const FRAME_SGPRS: std::ops::RangeInclusive<u16> = 32..=34;

/// The original block.
#[derive(Debug)]
pub struct Original {
    pub program: BlockProgram,
    /// By position, for the steps that compute.
    pub placed: Vec<Option<Placed>>,
    /// By unit: what is known of it, and which of its halves are read.
    pub facts: Vec<Facts>,
    pub demand: Vec<Halves>,
    /// The registers that steps may be given.
    pub usable: RegisterSet,
    /// Those of the function's registers that no load is under way to, anywhere in the block.
    pub calm: RegisterSet,
}

struct BlockReader<'c> {
    context: &'c Context<'c, 'c>,
    original: Original,
    follower: Follower,
    /// By register, the unit that is in it.
    current: Vec<Option<Unit>>,
    inputs: Vec<RegisterUse>,
    /// The last instruction was one that computes.
    follows_compute: bool,
}

pub fn read(context: &Context) -> Original {
    let original = Original {
        program: BlockProgram::default(),
        placed: Vec::new(),
        facts: Vec::new(),
        demand: Vec::new(),
        usable: context.descriptor.usable,
        calm: context.descriptor.usable - context.entry.loading.registers(),
    };
    let mut reader = BlockReader {
        context,
        original,
        follower: Follower::new(context.entry, context.processor),
        current: vec![None; REGISTERS],
        inputs: Vec::new(),
        follows_compute: false,
    };
    reader.add_anchor(&[], &[], None);
    // A constant that is in a register already is free to new code.
    for &(register, facts) in &context.entry.facts {
        if facts.is_constant() && is_general(register) && !reader.follower.is_busy(register) {
            reader.unit_in(register);
        }
    }

    let mut live_after = vec![*context.live_out; context.code.len()];
    for index in (1..context.code.len()).rev() {
        live_after[index - 1] = live_after[index];
        live_after[index - 1].step_back(context.code[index]);
    }
    for (index, live) in live_after.iter().enumerate().filter(|&(index, _)| !context.is_redone[index]) {
        reader.instruction(index, live);
    }
    reader.finish()
}

fn is_general((bank, number): Register) -> bool {
    number < if bank == Bank::Vgpr { 256 } else { VCC + 2 }
}

impl BlockReader<'_> {
    /// The unit in a register, which the entry wrote if nothing else has.
    fn unit_in(&mut self, register: Register) -> Unit {
        if let Some(unit) = self.current[index_of(register)] {
            return unit;
        }
        let unit = self.define(register.into(), Halves::all()).first();
        self.original.program.values[unit as usize].producer = ENTRY;
        self.inputs.push(RegisterUse::pinned(unit, register.1));
        unit
    }

    /// New units for the next step's write of a register or a pair.
    fn define(&mut self, run: Run, demand: Halves) -> Words {
        let words = self.original.program.new_words(run.bank, run.count, Some(run.first));
        for (register, &unit) in run.registers().zip(words.units()) {
            self.current[index_of(register)] = Some(unit);
            self.original.facts.push(self.follower.facts(register));
            self.original.demand.push(demand);
        }
        words
    }

    fn pinned_reads(&mut self, registers: impl Iterator<Item = Register>) -> SmallVec<[RegisterUse; 8]> {
        registers.map(|register| RegisterUse::pinned(self.unit_in(register), register.1)).collect()
    }

    fn add_anchor(&mut self, reads: &[RegisterUse], written: &[Register], origin: Option<usize>) {
        let pinned =
            |&register: &Register| RegisterUse::pinned(self.define(register.into(), Halves::all()).first(), register.1);
        let writes: SmallVec<[RegisterUse; 8]> = written.iter().map(pinned).collect();
        let program = &mut self.original.program;
        program.add_step(StepWork::Anchor, reads, &writes, WantedTime::At(program.steps.len()), origin);
        program.is_open.push(self.follows_compute);
        self.original.placed.push(None);
        self.follows_compute = false;
    }

    fn instruction(&mut self, index: usize, live_after: &Live) {
        let instruction = self.context.code[index];
        let footprint = &instruction.footprint;
        let touched = || footprint.read().chain(footprint.written());
        let mut busy: SmallVec<[Register; 8]> = touched().filter(|&it| self.follower.is_busy(it)).collect();
        busy.sort_unstable_by_key(|&register| index_of(register));
        busy.dedup();
        self.follower.arrive(instruction);

        // What a load gives is a new value only from here on, and its register is nobody else's before.
        let (still_busy, arrived): (SmallVec<[_; 8]>, SmallVec<[_; 8]>) =
            busy.into_iter().partition(|&register| self.follower.is_busy(register));
        if !arrived.is_empty() {
            let reads = self.pinned_reads(arrived.iter().copied());
            self.add_anchor(&reads, &arrived, None);
        }
        if still_busy.is_empty()
            && let Some(parts) = self.movable_parts(instruction)
        {
            return self.computes(index, &parts, live_after);
        }
        let reads = self.pinned_reads(footprint.read().chain(still_busy));
        self.follower.execute(instruction);
        self.original.calm = self.original.calm - self.follower.state.loading.registers();
        let mut written: SmallVec<[Register; 8]> = footprint.written().collect();
        written.sort_unstable_by_key(|&register| index_of(register));
        written.dedup();
        self.add_anchor(&reads, &written, Some(index));
    }

    /// The parts in an order in which they could run one after the other, if they may be moved and renamed.
    fn movable_parts(&self, instruction: &Instruction) -> Option<SmallVec<[Placed; 2]>> {
        let footprint = &instruction.footprint;
        let is_frame = |(bank, number): Register| bank == Bank::Sgpr && FRAME_SGPRS.contains(&number);
        let is_readable = |register: Register| is_general(register) || Run::from(register).is_trap_handlers();
        let names_special = |placed: &Placed| placed.inst.row.has(Traits::READS_VCC) || !placed.read().all(is_readable);
        let stays = !footprint.class.is_alu()
            || !footprint.marks.is_empty()
            || !footprint.written().all(is_general)
            || (!self.context.descriptor.is_kernel && footprint.written().any(is_frame))
            || instruction.parts().iter().any(names_special);
        let overwrites =
            |first: &Placed, second: &Placed| second.read().any(|read| first.written().any(|it| it == read));
        match *instruction.parts() {
            _ if stays => None,
            [only] => Some(SmallVec::from_slice(&[only])),
            [x, y] if !overwrites(&x, &y) => Some([x, y].into()),
            [x, y] if !overwrites(&y, &x) => Some([y, x].into()),
            _ => None,
        }
    }

    fn computes(&mut self, index: usize, parts: &[Placed], live_after: &Live) {
        let reads: SmallVec<[_; 2]> = parts.iter().map(|placed| self.operands(placed, live_after)).collect();
        self.follower.execute(self.context.code[index]);
        for (number, (placed, (work, reads))) in parts.iter().zip(reads).enumerate() {
            let row = placed.inst.row;
            let result = Run { bank: row.result_bank(), first: placed.result, count: row.registers(row.result) };
            let carry = Run { bank: Bank::Sgpr, first: placed.carry, count: row.registers(Kind::Mask) };
            let result = if row.result == Kind::Scc { RegisterUse::ABSENT } else { self.written(result, live_after) };
            let flag = match (row.writes_carry(), row.writes_scc()) {
                (true, _) => self.written(carry, live_after),
                (_, true) => self.written((Bank::Scc, 0).into(), live_after),
                _ => RegisterUse::ABSENT,
            };
            let is_nameable = self.can_rename(placed);
            let program = &mut self.original.program;
            let start = program.sites.len();
            program.add_step(work, &reads, &[result, flag], WantedTime::At(program.steps.len()), Some(index));
            program.pin_masks(self.context.processor);
            if !is_nameable {
                program.sites[start..].iter_mut().for_each(|site| site.pin = site.was);
            }
            // Nothing can come between the halves of a dual issue.
            program.is_open.push(number == 0);
            self.original.placed.push(Some(*placed));
        }
        self.follows_compute = true;
    }

    /// Whether the instruction can be printed with other registers.
    fn can_rename(&self, placed: &Placed) -> bool {
        let row = placed.inst.row;
        let smallest = placed.smallest_encoding(self.context.processor);
        // Without SDWA, the same operation would keep the high half that this one clears.
        let needs_sdwa = placed.encoding == Encoding::Sdwa && smallest != Some(placed.encoding);
        smallest.is_some() && !needs_sdwa && row.suits_assembler(self.context.names_halves)
    }

    fn written(&mut self, run: Run, live_after: &Live) -> RegisterUse {
        if (run.bank, run.first) == (Bank::Sgpr, NULL) {
            return RegisterUse { was: Some(NULL), ..RegisterUse::ABSENT };
        }
        let words = self.define(run, Halves::empty());
        for (register, &unit) in run.registers().zip(words.units()) {
            self.original.demand[unit as usize] = live_after.get(register);
        }
        RegisterUse { words, pin: None, was: Some(run.first) }
    }

    fn operands(&mut self, placed: &Placed, live_after: &Live) -> (StepWork, SmallVec<[RegisterUse; 4]>) {
        let processor = self.context.processor;
        let row = placed.inst.row;
        let mut sites = SmallVec::<[RegisterUse; 4]>::new();
        let mut inst = placed.inst.map(|_| 0);
        // `tied` stands for it.
        inst.preserved = None;
        let mut site = |this: &mut Self, run: Run| {
            let mut units = run.registers().map(|register| this.unit_in(register));
            let words = Words::of(units.next().expect("an operand has a register"), units.next());
            sites.push(RegisterUse { words, pin: None, was: Some(run.first) });
            sites.len() - 1
        };
        for (index, (operand, &kind)) in placed.inst.operands().iter().zip(&row.operands).enumerate() {
            if let Source::Register(bank, first) = operand.source {
                let number = site(self, Run { bank, first, count: row.registers(kind) });
                inst.operands_mut()[index].source = Source::Register(bank, number);
            }
        }
        let mut tied = row.tied.and_then(|index| inst.operands()[index].source.register());
        let destination = (Bank::Vgpr, placed.result);
        let passes_on =
            row.result_bank() == Bank::Vgpr && !Halves::replaced_by(placed).contains(live_after.get(destination));
        if passes_on && row.registers(row.result) == 1 {
            tied = Some(tied.unwrap_or_else(|| site(self, destination.into())));
        } else if let Some(longer) = row.shrinks.filter(|_| row.form.has_short_encoding()) {
            // The long form frees the result from its operand's register. It shrinks again where it can.
            let mut untied = inst;
            untied.row = &processor.table().rows[longer];
            let encodes = untied.map(|site| sites[site].words).encodes_without_vcc(processor);
            if encodes && untied.row.clears_high() == row.clears_high() {
                (inst, tied) = (untied, None);
            }
        }
        (StepWork::Compute { inst, tied }, sites)
    }

    fn finish(mut self) -> Original {
        let state = &self.follower.state;
        let needed = self.context.live_out.registers() | state.loading.registers() | state.draining;
        let touched: RegisterSet = needed.iter().filter(|&it| self.current[index_of(it)].is_some()).collect();
        let reads = self.pinned_reads(touched.iter());
        self.add_anchor(&reads, &[], None);
        let mut original = self.original;
        original.usable = original.usable - (needed - touched);
        original.program.steps[ENTRY].writes = original.program.add_sites(self.inputs);
        let BlockProgram { sites, values, .. } = &mut original.program;
        let pinned = sites.iter().filter(|site| site.pin.is_some()).flat_map(|site| site.words.units());
        pinned.for_each(|&unit| values[unit as usize].is_pinned = true);
        original
    }
}
