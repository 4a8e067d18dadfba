//! Takes steps depth first. A stack of tasks stands in for recursion, since a program can be very deep.
//!
//! A *late* step makes a constant, a lane mask or SCC. It is cheap to make and dear to keep, so it comes just before its
//! first reader.

use smallvec::SmallVec;

use super::dependences::{Dependences, StepId};
use crate::emit::program::{Program, Step, Unit, Words};
use crate::target::Bank;

/// A unit with more readers than this is not watched for chances to end its life early.
const MAX_WATCHED_READERS: usize = 16;

/// Preparing a chain of masks again at each link would take quadratic time. So a mask is held back for its reader only
/// if it is this shallow, or if this many levels of late steps are all that it lacks.
const MAX_HELD_DEPTH: u32 = 4;
const MAX_HELD_LEVELS: u32 = 2;

/// So many readers of a carry in SCC have their other operands taken before the carry is made.
const MAX_CARRY_READERS: usize = 2;

#[derive(Debug, Clone, Copy)]
enum Task {
    /// Append the step, after all that it reads.
    Take(StepId),
    /// Take all that the step reads, except for late steps.
    Prepare(StepId),
    /// Put the step next in the order.
    Append(StepId),
}

/// How soon an operand is made, from the last to the first.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Urgency {
    /// Almost any scalar step after it would overwrite it.
    Scc,
    Mask,
    Constant,
    /// What the reader of a carry needs besides the carry.
    BesideCarry,
    /// The deepest goes first, because it needs the most registers on the way.
    Depth(u32),
}

type Operands = SmallVec<[(Urgency, Task); 8]>;

pub(super) struct Walk<'p> {
    program: &'p Program,
    dependences: &'p Dependences,
    /// By step.
    is_taken: Vec<bool>,
    /// By unit: how many of its readers have yet to be taken. Each output counts as one more.
    reads_left: Vec<u32>,
    /// The last runs first.
    tasks: Vec<Task>,
    order: Vec<StepId>,
}

impl<'p> Walk<'p> {
    pub fn new(program: &'p Program, dependences: &'p Dependences) -> Self {
        const USUAL_TASKS: usize = 64;
        let units = 0..program.units.len() as Unit;
        let mut reads_left: Vec<u32> = units.map(|unit| dependences.readers(unit).len() as u32).collect();
        for &(unit, _) in &program.outputs {
            reads_left[unit as usize] += 1;
        }
        Self {
            program,
            dependences,
            is_taken: vec![false; program.steps.len()],
            reads_left,
            tasks: Vec::with_capacity(USUAL_TASKS),
            order: Vec::with_capacity(program.steps.len()),
        }
    }

    /// The steps that have been taken.
    pub fn order(&self) -> &[StepId] {
        &self.order
    }

    /// Takes the step, after all that it reads.
    pub fn take(&mut self, step: StepId) {
        self.run(Task::Take(step));
    }

    /// Takes all that the step reads, except for late steps.
    pub fn prepare(&mut self, step: StepId) {
        self.run(Task::Prepare(step));
    }

    pub fn is_late(&self, step: StepId) -> bool {
        let Step { is_mask, result, .. } = *self.step(step);
        let makes_condition = is_mask || result == Words::NONE;
        (makes_condition || self.dependences.is_constant(step)) && !self.step(step).is_access()
    }

    /// Whether the output register of the step's result holds an input that another step has yet to read.
    pub fn is_blocked(&self, step: StepId) -> bool {
        let Some(input) = self.dependences.overwritten_input(step) else { return false };
        let own_reads = u32::from(self.dependences.reads(step).contains(&input));
        self.reads_left[input as usize] > own_reads
    }

    /// How many live VGPRs the step is the last to read.
    pub fn freed_vgprs(&self, step: StepId) -> usize {
        let is_live_vgpr = |unit: Unit| self.program.bank(unit) == Bank::Vgpr && self.untaken_writer(unit).is_none();
        let is_freed = |&&unit: &&Unit| self.has_one_read_left(unit) && is_live_vgpr(unit);
        self.dependences.reads(step).iter().filter(is_freed).count()
    }

    #[inline]
    fn step(&self, step: StepId) -> &'p Step {
        &self.program.steps[step as usize]
    }

    #[inline]
    fn has_one_read_left(&self, unit: Unit) -> bool {
        self.reads_left[unit as usize] == 1
    }

    #[inline]
    fn untaken_writer(&self, unit: Unit) -> Option<StepId> {
        self.dependences.writer(unit).filter(|&writer| !self.is_taken[writer as usize])
    }

    /// Whether the step lacks nothing but constants, and so many levels of other late steps.
    fn is_ready(&self, step: StepId, late_levels: u32) -> bool {
        let mut lacking = self.dependences.reads(step).iter().filter_map(|&unit| self.untaken_writer(unit));
        let is_at_hand = |writer| late_levels > 0 && self.is_late(writer) && self.is_ready(writer, late_levels - 1);
        lacking.all(|writer| self.dependences.is_constant(writer) || is_at_hand(writer))
    }

    fn run(&mut self, task: Task) {
        self.tasks.push(task);
        while let Some(task) = self.tasks.pop() {
            match task {
                Task::Take(step) | Task::Prepare(step) | Task::Append(step) if self.is_taken[step as usize] => {}
                Task::Take(step) => {
                    self.tasks.push(Task::Append(step));
                    self.push_by_urgency(self.all_operands(step));
                }
                Task::Prepare(step) => self.push_by_urgency(self.early_operands(step)),
                Task::Append(step) => self.append(step),
            }
        }
    }

    fn push_by_urgency(&mut self, mut operands: Operands) {
        operands.sort_by_key(|&(urgency, _)| urgency);
        self.tasks.extend(operands.into_iter().map(|(_, task)| task));
    }

    /// How soon a unit is made if that is just before its reader. Any other has `None`.
    fn lateness(&self, unit: Unit, writer: StepId) -> Option<Urgency> {
        if self.program.bank(unit) == Bank::Scc {
            Some(Urgency::Scc)
        } else if !self.is_late(writer) {
            None
        } else if self.dependences.is_constant(writer) {
            Some(Urgency::Constant)
        } else {
            Some(Urgency::Mask)
        }
    }

    /// The tasks that make all that a step lacks.
    fn all_operands(&self, step: StepId) -> Operands {
        let mut operands = Operands::new();
        for &unit in self.dependences.reads(step) {
            let Some(writer) = self.untaken_writer(unit) else { continue };
            let by_depth = Urgency::Depth(self.dependences.depth(writer));
            let Some(late) = self.lateness(unit, writer) else {
                operands.push((by_depth, Task::Take(writer)));
                continue;
            };
            // What a late step reads is not late itself.
            if !self.dependences.is_constant(writer) {
                operands.push((by_depth, Task::Prepare(writer)));
            }
            operands.push((late, Task::Take(writer)));
        }
        self.add_operands_beside_carry(step, &mut operands);
        operands
    }

    /// The same, without the late steps that can be held back.
    fn early_operands(&self, step: StepId) -> Operands {
        let mut operands = Operands::new();
        for &unit in self.dependences.reads(step) {
            let Some(writer) = self.untaken_writer(unit) else { continue };
            let depth = self.dependences.depth(writer);
            let is_held = self.lateness(unit, writer).is_some()
                && (depth <= MAX_HELD_DEPTH || self.is_ready(writer, MAX_HELD_LEVELS));
            if !is_held {
                operands.push((Urgency::Depth(depth), Task::Take(writer)));
            } else if !self.dependences.is_constant(writer) {
                operands.push((Urgency::Depth(depth), Task::Prepare(writer)));
            }
        }
        operands
    }

    /// A sum whose carry is in SCC waits for the other operands of the carry's reader, which might overwrite it.
    fn add_operands_beside_carry(&self, step: StepId, operands: &mut Operands) {
        let Some(&carry) = self.step(step).flag.units().first() else { return };
        if self.program.bank(carry) != Bank::Scc {
            return;
        }
        for &reader in self.dependences.readers(carry).iter().take(MAX_CARRY_READERS) {
            for writer in self.dependences.reads(reader).iter().filter_map(|&unit| self.untaken_writer(unit)) {
                // A deeper one may need the sum itself.
                if self.dependences.depth(writer) < self.dependences.depth(step) {
                    operands.push((Urgency::BesideCarry, Task::Take(writer)));
                }
            }
        }
    }

    fn append(&mut self, step: StepId) {
        self.is_taken[step as usize] = true;
        self.order.push(step);
        let reads = self.dependences.reads(step);
        for &unit in reads {
            self.reads_left[unit as usize] -= 1;
        }

        // A constant comes just before the reader that asked for it, and nothing may come between.
        if self.dependences.is_constant(step) {
            return;
        }
        for &unit in reads {
            if self.has_one_read_left(unit) {
                self.follow_with_readers(unit, step);
            }
        }
        // What reads a load would have to wait for it.
        if !self.step(step).is_access() {
            for unit in self.step(step).writes() {
                self.follow_with_readers(unit, step);
            }
        }
    }

    /// After the last step, takes each reader of the unit that is ready and is better done at once.
    fn follow_with_readers(&mut self, unit: Unit, last: StepId) {
        let readers = self.dependences.readers(unit);
        if readers.len() > MAX_WATCHED_READERS {
            return;
        }
        let Step { flag, result, is_mask, .. } = *self.step(last);
        let is_condition = flag.first() == unit || (is_mask && result.first() == unit);
        for &reader in readers.iter().rev() {
            if self.is_taken[reader as usize] {
                continue;
            }
            let follows = if is_condition { self.spends_condition(reader, unit) } else { self.saves_vgprs(reader) };
            if follows {
                self.tasks.push(Task::Take(reader));
            }
        }
    }

    /// Whether to read a condition while it is fresh. SCC will not last, and a lane mask can wait for a better time.
    fn spends_condition(&self, reader: StepId, condition: Unit) -> bool {
        let is_scc = self.program.bank(condition) == Bank::Scc;
        let pays = is_scc || (self.freed_vgprs(reader) > 0 && !self.is_blocked(reader));
        pays && self.is_ready(reader, 0)
    }

    /// Whether the step ends as many lives as it starts, and lacks at most a compare.
    fn saves_vgprs(&self, step: StepId) -> bool {
        let started = self.step(step).result.units().len();
        let pays = !self.is_late(step) && self.freed_vgprs(step) >= started && !self.is_blocked(step);
        pays && self.is_ready(step, 1)
    }
}
