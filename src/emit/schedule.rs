//! Orders the steps so that few registers are live, lane masks and constants are made just before their use, and SCC
//! holds what each reader needs.

use smallvec::SmallVec;

use super::program::{Program, Step, Unit, Words, Work};
use crate::target::Bank;

/// What the order follows, where nothing else decides.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Order {
    /// Each result in turn, deepest operand first.
    Results,
    Source,
}

/// The producer of an input.
const CALLER: u32 = u32::MAX;
/// A unit with more readers than this is not watched for chances to end its life early.
const MAX_WATCHED_READERS: usize = 16;

#[derive(Debug, Clone, Copy)]
enum Task {
    /// Emit the step, after all that it reads.
    Visit(u32),
    /// Emit all that the step reads.
    Prepare(u32),
    Emit(u32),
}

/// Lists, one for each index, stored end to end.
struct Lists {
    starts: Vec<u32>,
    items: Vec<u32>,
}

impl Lists {
    #[inline]
    fn get(&self, index: u32) -> &[u32] {
        &self.items[self.starts[index as usize] as usize..self.starts[index as usize + 1] as usize]
    }

    /// For each of `count` items, the indices of the lists that have it.
    fn inverted(&self, count: usize) -> Lists {
        let mut starts = vec![0u32; count + 1];
        self.items.iter().for_each(|&item| starts[item as usize] += 1);
        (1..=count).for_each(|item| starts[item] += starts[item - 1]);
        let mut items = vec![0; self.items.len()];
        for index in (0..self.starts.len() as u32 - 1).rev() {
            for &item in self.get(index) {
                starts[item as usize] -= 1;
                items[starts[item as usize] as usize] = index;
            }
        }
        Lists { starts, items }
    }
}

struct Scheduler<'p> {
    program: &'p Program,
    /// By step: the distinct units that it reads, and the length of the longest path below it.
    reads: Lists,
    depth: Vec<u32>,
    done: Vec<bool>,
    /// By unit: the steps that read it, how many of them and of the outputs are left, and the step that writes it.
    readers: Lists,
    remaining: Vec<u32>,
    producer: Vec<u32>,
    /// By step: an input that must die before the step can write its result straight to the output register.
    blocker: Vec<Option<Unit>>,
    tasks: Vec<Task>,
    order: Vec<u32>,
}

pub fn schedule(program: &Program, order: Order) -> Program {
    let mut scheduler = Scheduler::new(program);
    if order == Order::Source {
        let mut steps: Vec<u32> = (0..program.steps.len() as u32).filter(|&step| !scheduler.is_late(step)).collect();
        steps.sort_by_key(|&step| program.steps[step as usize].source_order);
        steps.into_iter().for_each(|step| scheduler.run(Task::Visit(step)));
    }
    let mut finals: Vec<u32> = program
        .outputs
        .iter()
        .map(|&(unit, _)| scheduler.producer[unit as usize])
        .filter(|&step| step != CALLER)
        .collect();
    for &step in &finals {
        scheduler.run(Task::Prepare(step));
        if !scheduler.is_blocked(step) || scheduler.freed_vgprs(step) > 2 {
            scheduler.run(Task::Visit(step));
        }
    }
    for &unit in program.last_access.units() {
        scheduler.run(Task::Visit(scheduler.producer[unit as usize]));
    }
    while !finals.is_empty() {
        let next = finals.iter().position(|&step| !scheduler.is_blocked(step)).unwrap_or(0);
        scheduler.run(Task::Visit(finals.remove(next)));
    }
    with_scc_restored(program, &scheduler.order, &scheduler.producer)
}

impl<'p> Scheduler<'p> {
    fn new(program: &'p Program) -> Self {
        let (steps, units) = (program.steps.len(), program.units.len());
        let mut reads = Lists { starts: Vec::with_capacity(steps + 1), items: Vec::with_capacity(steps * 3) };
        let (mut producer, mut depth) = (vec![CALLER; units], Vec::with_capacity(steps));
        for (number, step) in program.steps.iter().enumerate() {
            let (start, mut below) = (reads.items.len(), 0);
            reads.starts.push(start as u32);
            step.for_each_read(|unit| {
                if !reads.items[start..].contains(&unit) {
                    reads.items.push(unit);
                    below = below.max(
                        depth.get(producer[unit as usize] as usize).map_or(1, |&depth| depth + u32::from(depth > 0)),
                    );
                }
            });
            depth.push(below);
            step.writes().for_each(|unit| producer[unit as usize] = number as u32);
        }
        reads.starts.push(reads.items.len() as u32);
        let readers = reads.inverted(units);
        let mut remaining: Vec<u32> = (0..units as Unit).map(|unit| readers.get(unit).len() as u32).collect();
        let mut blocker = vec![None; steps];
        for &(unit, register) in &program.outputs {
            remaining[unit as usize] += 1;
            if let Some(blocker) = blocker.get_mut(producer[unit as usize] as usize) {
                *blocker = program.input_in(register).or(*blocker);
            }
        }
        let (done, tasks, order) = (vec![false; steps], Vec::with_capacity(64), Vec::with_capacity(steps));
        Self { program, reads, depth, done, readers, remaining, producer, blocker, tasks, order }
    }

    fn is_done(&self, step: u32) -> bool {
        self.done.get(step as usize).is_none_or(|&done| done)
    }

    /// Constants, lane masks and SCC are made as late as can be.
    fn is_late(&self, step: u32) -> bool {
        let Step { is_mask, result, .. } = self.program.steps[step as usize];
        (self.depth[step as usize] == 0 || is_mask || result == Words::NONE)
            && !self.program.steps[step as usize].is_access()
    }

    fn is_blocked(&self, step: u32) -> bool {
        self.blocker[step as usize]
            .is_some_and(|input| self.remaining[input as usize] > u32::from(self.reads.get(step).contains(&input)))
    }

    fn freed_vgprs(&self, step: u32) -> usize {
        let is_freed = |&&unit: &&Unit| {
            self.remaining[unit as usize] == 1
                && self.program.bank(unit) == Bank::Vgpr
                && self.is_done(self.producer[unit as usize])
        };
        self.reads.get(step).iter().filter(is_freed).count()
    }

    /// Whether all that the step reads is there, but for constants and the compares of values that are.
    fn is_ready(&self, step: u32, compares: u32) -> bool {
        let is_there = |from: u32| {
            self.is_done(from)
                || self.depth[from as usize] == 0
                || (compares > 0 && self.is_late(from) && self.is_ready(from, compares - 1))
        };
        self.reads.get(step).iter().all(|&unit| is_there(self.producer[unit as usize]))
    }

    fn run(&mut self, task: Task) {
        self.tasks.push(task);
        while let Some(task) = self.tasks.pop() {
            match task {
                Task::Visit(step) | Task::Prepare(step) | Task::Emit(step) if self.done[step as usize] => {}
                Task::Visit(step) => {
                    self.tasks.push(Task::Emit(step));
                    self.push_operands(step, true);
                }
                Task::Prepare(step) => self.push_operands(step, false),
                Task::Emit(step) => self.emit(step),
            }
        }
    }

    /// Tasks run last in, first out: the deepest operand first, then constants and masks, and SCC last.
    fn push_operands(&mut self, step: u32, late_too: bool) {
        let mut tasks = SmallVec::<[(u32, Task); 8]>::new();
        for &unit in self.reads.get(step) {
            let from = self.producer[unit as usize];
            if self.is_done(from) {
                continue;
            }
            let (depth, is_scc) = (self.depth[from as usize], self.program.bank(unit) == Bank::Scc);
            if !is_scc && !self.is_late(from) {
                tasks.push((3 + depth, Task::Visit(from)));
                continue;
            }
            if depth > 0 {
                // Preparing a chain of masks again at each link would take quadratic time.
                tasks.push((
                    3 + depth,
                    if late_too || self.is_ready(from, 2) || depth <= 4 {
                        Task::Prepare(from)
                    } else {
                        Task::Visit(from)
                    },
                ));
            }
            if late_too {
                tasks.push((if is_scc { 0 } else { 1 + u32::from(depth == 0) }, Task::Visit(from)));
            }
        }
        // A sum whose carry is in SCC waits for the other operands of the carry's reader.
        let flag = self.program.steps[step as usize].flag;
        if late_too && flag != Words::NONE && self.program.bank(flag.first()) == Bank::Scc {
            let others = self.readers.get(flag.first()).iter().take(2).flat_map(|&reader| self.reads.get(reader));
            let others = others.map(|&unit| self.producer[unit as usize]).filter(|&from| !self.is_done(from));
            tasks.extend(
                others
                    .filter(|&from| self.depth[from as usize] < self.depth[step as usize])
                    .map(|from| (3, Task::Visit(from))),
            );
        }
        tasks.sort_by_key(|&(priority, _)| priority);
        self.tasks.extend(tasks.into_iter().map(|(_, task)| task));
    }

    fn emit(&mut self, step: u32) {
        self.done[step as usize] = true;
        self.order.push(step);
        self.reads.get(step).iter().for_each(|&unit| self.remaining[unit as usize] -= 1);

        // Follow with each step that is now ready, and that either ends as many lives as it starts or reads the flag.
        let emitted = &self.program.steps[step as usize];
        let nearly_dead = self.reads.get(step).iter().copied().filter(|&unit| self.remaining[unit as usize] == 1);
        // What reads a load would have to wait for it.
        let written = emitted.writes().filter(|_| !emitted.is_access());
        for unit in nearly_dead.chain(written).filter(|_| self.depth[step as usize] > 0) {
            let readers =
                Some(self.readers.get(unit)).filter(|readers| readers.len() <= MAX_WATCHED_READERS).unwrap_or_default();
            let is_flag =
                emitted.flag.units().first() == Some(&unit) || (emitted.is_mask && emitted.result.first() == unit);
            for &reader in readers.iter().rev().filter(|&&reader| !self.done[reader as usize]) {
                let result = self.program.steps[reader as usize].result;
                let pays = || match is_flag {
                    true => {
                        self.program.bank(unit) == Bank::Scc
                            || (self.freed_vgprs(reader) > 0 && !self.is_blocked(reader))
                    }
                    false => {
                        !self.is_late(reader)
                            && self.freed_vgprs(reader) >= result.units().len()
                            && !self.is_blocked(reader)
                    }
                };
                if pays() && self.is_ready(reader, u32::from(!is_flag)) {
                    self.tasks.push(Task::Visit(reader));
                }
            }
        }
    }
}

/// The steps in order. Where SCC was overwritten before a reader, its producer runs again.
fn with_scc_restored(program: &Program, order: &[u32], producer: &[u32]) -> Program {
    let Program { units, inputs, outputs, .. } = program;
    let mut scheduled = Program {
        steps: Vec::with_capacity(order.len()),
        units: units.clone(),
        inputs: inputs.clone(),
        outputs: outputs.clone(),
        ..*program
    };
    let (mut scc, mut chain) = (None, Vec::new());
    let scc_read = |step: &Step| {
        let Work::Execute(inst, _) = &step.work else { return None };
        inst.operands().last()?.source.register().map(Words::first).filter(|&unit| program.bank(unit) == Bank::Scc)
    };
    for &number in order {
        chain.push(program.steps[number as usize]);
        while let Some(lost) = chain.last().and_then(scc_read).filter(|&unit| scc != Some(unit)) {
            let mut again = program.steps[producer[lost as usize] as usize];
            again.result = scheduled.new_words(Bank::Sgpr, again.result.units().len());
            chain.push(again);
        }
        while let Some(step) = chain.pop() {
            if matches!(&step.work, Work::Execute(inst, _) if inst.row.writes_scc()) {
                scc = step.flag.units().first().copied();
            }
            scheduled.steps.push(step);
        }
    }
    scheduled
}
