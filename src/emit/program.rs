//! The chosen cover as steps over virtual registers.

use crate::extract::{Cover, Goal};
use crate::lower::Imported;
use crate::select::{Action, Key, Selection};
use crate::target::{Bank, Form, Inst, Kind, Processor, Role, Source, Use};

/// One virtual 32-bit register, or SCC. Each is written once.
pub type Unit = u32;

/// The one or two units that hold a value. Two must end up in neighbouring registers.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub struct Words([Unit; 2]);

const ABSENT: Unit = Unit::MAX;

impl Words {
    pub const NONE: Self = Self([ABSENT; 2]);

    pub fn of(low: Unit, high: Option<Unit>) -> Self {
        Self([low, high.unwrap_or(ABSENT)])
    }

    #[inline]
    pub fn units(&self) -> &[Unit] {
        &self.0[..usize::from(self.0[0] != ABSENT) + usize::from(self.0[1] != ABSENT)]
    }

    #[inline]
    pub fn map(self, mut rename: impl FnMut(Unit) -> Unit) -> Self {
        Self(self.0.map(|unit| if unit == ABSENT { unit } else { rename(unit) }))
    }

    #[inline]
    pub fn first(self) -> Unit {
        self.0[0]
    }
}

#[derive(Debug, Clone, Copy)]
pub enum Work {
    Execute(Inst<Words>, &'static Use),
    /// Gives one unit, or two as a pair, the registers of the result. It costs a copy for each that is not in place.
    /// Where one unit gives a pair, the high word may be anything.
    Gather(Words),
}

#[derive(Debug, Clone, Copy)]
pub struct Step {
    pub work: Work,
    pub result: Words,
    /// SCC, or a lane mask that is written beside the result. An access to memory has a unit here that gets no
    /// register, and only shows that it has happened.
    pub flag: Words,
    /// For an access, that unit of the access before it.
    pub after: Words,
    /// The result is a lane mask.
    pub is_mask: bool,
    /// The step may become one instruction with the next, or with the one before.
    pub is_first_twin: bool,
    pub is_second_twin: bool,
    /// Where its value stands in the source, roughly.
    pub source_order: u32,
    /// The goal of the cover that it meets, or `Goal::MAX`.
    pub goal: Goal,
}

impl Step {
    /// Whether the two do the same to the same units, whichever goals they stand for.
    fn is_like(&self, other: &Self) -> bool {
        let places = |step: &Self| (step.result, step.flag, step.after, step.is_mask, step.source_order);
        let has_same_work = match (&self.work, &other.work) {
            (Work::Execute(own, _), Work::Execute(others, _)) => own == others,
            (Work::Gather(own), Work::Gather(others)) => own == others,
            _ => false,
        };
        has_same_work && places(self) == places(other)
    }

    /// Calls `visit` for each unit that is read, as often as it is.
    #[inline]
    pub fn for_each_read(&self, mut visit: impl FnMut(Unit)) {
        self.after.units().iter().copied().for_each(&mut visit);
        match &self.work {
            Work::Execute(inst, _) => {
                for words in inst.read_slots() {
                    words.unwrap_or(Words::NONE).units().iter().copied().for_each(&mut visit);
                }
            }
            Work::Gather(words) => words.units().iter().copied().for_each(visit),
        }
    }

    #[inline]
    pub fn is_access(&self) -> bool {
        matches!(&self.work, Work::Execute(inst, _) if inst.row.form == Form::Ds)
    }

    /// The units whose registers the result takes over if it can, each with the unit of the result that goes there.
    pub fn handovers(&self) -> impl Iterator<Item = (Unit, Unit)> {
        let source = match &self.work {
            Work::Gather(words) => *words,
            Work::Execute(inst, _) => inst.tied().unwrap_or(Words::NONE),
        };
        source.0.into_iter().zip(self.result.0).filter(|&(from, to)| from != ABSENT && to != ABSENT)
    }

    pub fn is_twin(&self) -> bool {
        self.is_first_twin || self.is_second_twin
    }

    #[inline]
    pub fn writes(&self) -> impl Iterator<Item = Unit> {
        self.result.units().iter().chain(self.flag.units()).copied()
    }
}

#[derive(Debug, Clone, Copy)]
pub struct UnitInfo {
    pub bank: Bank,
    /// Its value, if that is a constant, and so can be made again.
    pub constant: Option<u32>,
}

#[derive(Debug, Clone)]
pub struct Program {
    pub steps: Vec<Step>,
    pub units: Vec<UnitInfo>,
    /// The register of each input. Input `n` is unit `n`.
    pub inputs: Vec<(Bank, u16)>,
    pub outputs: Vec<(Unit, (Bank, u16))>,

    /// The [`Step::flag`] of the last access to memory.
    pub last_access: Words,
    /// Some access is ordered with those to other kinds of memory.
    pub is_fenced: bool,
}

impl Program {
    /// Whether two new programs for one DAG would become the same code.
    pub fn is_like(&self, other: &Self) -> bool {
        self.outputs == other.outputs
            && self.steps.len() == other.steps.len()
            && self.steps.iter().zip(&other.steps).all(|(own, others)| own.is_like(others))
    }

    /// The steps come in an order in which each follows those that it reads.
    pub fn new(
        selection: &Selection,
        cover: &Cover,
        imported: &Imported,
        source_order: impl Fn(crate::ir::Id) -> u32,
    ) -> Self {
        let mut units = Vec::with_capacity(selection.keys.len());
        units.extend(imported.inputs.iter().map(|&(bank, _)| UnitInfo { bank, constant: None }));
        let steps = Vec::with_capacity(selection.keys.len() / 2);
        let (inputs, is_fenced) = (imported.inputs.clone(), imported.accesses.iter().any(|access| access.is_fenced));

        let mut program = Self { steps, units, inputs, outputs: Vec::new(), last_access: Words::NONE, is_fenced };
        // For each goal, its value and its second result.
        let mut held = vec![[Words::NONE; 2]; selection.keys.len()];
        let mut pending: Vec<Goal> = selection.graph.roots.iter().rev().copied().collect();
        while let Some(&goal) = pending.last() {
            let (choice, depth) =
                (cover.choices[goal as usize].expect("a cover meets what it reads") as usize, pending.len());
            if held[goal as usize] == [Words::NONE; 2] {
                let reads = selection.graph.candidates[choice].reads().iter().rev();
                pending.extend(reads.filter(|&&read| held[read as usize] == [Words::NONE; 2]));
                if pending.len() > depth {
                    continue;
                }
                let key = selection.keys[goal as usize];
                let order = if let Key::Class(class, _) = key { source_order(class) } else { u32::MAX };
                held[goal as usize] = program.carry_out(&selection.actions[choice], goal, key, order, &held);
            }
            pending.pop();
        }
        let roots = selection.graph.roots.iter().zip(&imported.roots);
        program.outputs = roots.map(|(&goal, root)| (held[goal as usize][0].first(), root.register)).collect();
        program
    }

    /// The same units, inputs and outputs, with other steps.
    pub(super) fn with_steps(&self, steps: Vec<Step>) -> Self {
        Self { steps, units: self.units.clone(), inputs: self.inputs.clone(), outputs: self.outputs.clone(), ..*self }
    }

    /// Whether the output with this number is an input that arrives in another register.
    fn is_moved_input(&self, output: usize) -> bool {
        let (unit, register) = self.outputs[output];
        self.inputs.get(unit as usize).is_some_and(|&own| own != register)
    }

    /// The outputs that need a copy in any order: inputs from other registers, and repeats of a result.
    pub(super) fn least_copied_words(&self) -> usize {
        let is_repeat = |output: usize| {
            let (unit, _) = self.outputs[output];
            unit as usize >= self.inputs.len() && self.outputs[..output].iter().any(|&(other, _)| other == unit)
        };
        (0..self.outputs.len()).filter(|&output| self.is_moved_input(output) || is_repeat(output)).count()
    }

    /// The same program with a last step for each input that is returned in another register, so that the copy can be
    /// moved like any other work. `None` if there is no such input.
    pub(super) fn with_steps_for_returned_inputs(&self) -> Option<Self> {
        let mut moved = (0..self.outputs.len()).filter(|&output| self.is_moved_input(output)).peekable();
        moved.peek()?;
        let mut program = self.clone();
        for index in moved {
            let step = program.gather(Words::of(self.outputs[index].0, None), u32::MAX, Goal::MAX);
            program.outputs[index].0 = step.result.first();
            program.steps.push(step);
        }
        Some(program)
    }

    pub(super) fn new_words(&mut self, bank: Bank, count: usize) -> Words {
        let first = self.units.len() as Unit;
        self.units.extend((0..count).map(|_| UnitInfo { bank, constant: None }));
        Words(std::array::from_fn(|index| if index < count { first + index as Unit } else { ABSENT }))
    }

    /// Adds a step that no goal asked for, which sets a new SGPR to a literal.
    pub(super) fn push_scalar_constant(&mut self, bits: u32, processor: &'static Processor) -> Words {
        let row = processor.table().playing(Role::ScalarMove);
        let step = self.execute(Inst::new(row, &[Source::Literal(bits).into()]), &row.meaning, u32::MAX, Goal::MAX);
        self.units[step.result.first() as usize].constant = Some(bits);
        self.steps.push(step);
        step.result
    }

    #[inline]
    pub fn bank(&self, unit: Unit) -> Bank {
        self.units[unit as usize].bank
    }

    /// The input that arrives in this register.
    pub(super) fn input_in(&self, register: (Bank, u16)) -> Option<Unit> {
        self.inputs.iter().position(|&input| input == register).map(|input| input as Unit)
    }

    /// By unit: whether it starts a lane mask whose writer, or some reader, can name no other register than VCC.
    pub(super) fn masks_for_vcc(&self, processor: &Processor) -> Vec<bool> {
        let mut needs_vcc = vec![false; self.units.len()];
        for step in &self.steps {
            if let Work::Execute(inst, _) = &step.work
                && inst.needs_vcc(processor)
            {
                let mask_read = inst.operands().last().filter(|_| inst.row.operands.last() == Some(&Kind::Mask));
                let read = mask_read.and_then(|operand| operand.source.register()).or(inst.implied_mask);
                let written = if step.is_mask && !inst.row.writes_carry() { step.result } else { step.flag };
                for words in read.into_iter().chain([written]).filter(|&words| words != Words::NONE) {
                    needs_vcc[words.first() as usize] = true;
                }
            }
        }
        needs_vcc
    }

    fn carry_out(
        &mut self,
        action: &Action,
        goal: Goal,
        key: Key,
        source_order: u32,
        held: &[[Words; 2]],
    ) -> [Words; 2] {
        let value = |goal: Goal| held[goal as usize][0];
        let only = |words| [words, Words::NONE];
        let mut step = match *action {
            Action::Input(number) => return only(Words::of(number as Unit, None)),
            Action::Same(goal) => return only(value(goal)),
            Action::FlagOf(goal) => return only(held[goal as usize][1]),
            Action::Word(goal, index) => return only(Words::of(value(goal).0[index], None)),
            Action::Pair(halves) => self.gather(Words(halves.map(|half| value(half).first())), source_order, goal),
            Action::Execute(inst, using) if inst.row.reads_low_word(using) => {
                return only(self.execute_on_low_words(inst.map(value), using, source_order, goal));
            }
            Action::Execute(inst, using) => self.execute(inst.map(value), using, source_order, goal),
            Action::ExecuteForFlag(inst) => {
                Step { is_mask: true, ..self.execute(inst.map(value), &inst.row.meaning, source_order, goal) }
            }
        };
        if let Key::Constant { bits, width: 2.., .. } = key {
            step.result
                .units()
                .iter()
                .zip([bits, bits >> 32])
                .for_each(|(&unit, word)| self.units[unit as usize].constant = Some(word as u32));
        }
        let yields_flag = matches!(action, Action::ExecuteForFlag(_)) || step.result == Words::NONE;
        if step.flag != Words::NONE
            && self.bank(step.flag.first()) == Bank::Scc
            && !yields_flag
            && !matches!(key, Key::TwoResults(_))
        {
            step.flag = Words::NONE;
        }
        self.steps.push(step);
        if yields_flag { only(step.flag) } else { [step.result, step.flag] }
    }

    fn gather(&mut self, words: Words, source_order: u32, goal: Goal) -> Step {
        Step {
            work: Work::Gather(words),
            result: self.new_words(self.bank(words.first()), words.units().len()),
            flag: Words::NONE,
            after: Words::NONE,
            is_mask: false,
            is_first_twin: false,
            is_second_twin: false,
            source_order,
            goal,
        }
    }

    fn execute_on_low_words(&mut self, mut inst: Inst<Words>, using: &'static Use, order: u32, goal: Goal) -> Words {
        let row = inst.row;
        for (operand, &kind) in inst.operands_mut().iter_mut().zip(&row.operands) {
            if let (Source::Register(_, words), Kind::B64) = (&mut operand.source, kind) {
                let mut step = self.gather(*words, order, Goal::MAX);
                let high = self.new_words(self.bank(words.first()), 1);
                step.result = Words::of(step.result.first(), Some(high.first()));
                *words = step.result;
                self.steps.push(step);
            }
        }
        let mut step = self.execute(inst, using, order, goal);
        if row.form.is_scalar() {
            // Nothing reads what it leaves in SCC.
            step.flag = Words::NONE;
        }
        self.steps.push(step);
        if using.pattern[using.term].width == 64 { step.result } else { Words::of(step.result.first(), None) }
    }

    fn execute(&mut self, inst: Inst<Words>, using: &'static Use, source_order: u32, goal: Goal) -> Step {
        let row = inst.row;
        let result = if row.result == Kind::Scc {
            Words::NONE
        } else {
            self.new_words(row.result_bank(), row.registers(row.result).into())
        };
        let is_access = row.form == Form::Ds;
        let flag = if is_access {
            self.new_words(Bank::Sgpr, 1)
        } else if row.writes_carry() {
            self.new_words(Bank::Sgpr, row.registers(Kind::Mask).into())
        } else if row.result == Kind::Scc || row.flag.is_some() {
            self.new_words(Bank::Scc, 1)
        } else {
            Words::NONE
        };
        let is_mask = result != Words::NONE && using.pattern[using.term].width == 1;
        let after = if is_access { std::mem::replace(&mut self.last_access, flag) } else { Words::NONE };
        Step {
            work: Work::Execute(inst, using),
            result,
            flag,
            after,
            is_mask,
            is_first_twin: false,
            is_second_twin: false,
            source_order,
            goal,
        }
    }
}
