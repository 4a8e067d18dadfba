//! Chooses the steps that are issued together, by list scheduling.

use std::cmp::Reverse;
use std::collections::VecDeque;

use smallvec::SmallVec;

use super::constants::{movable_constants, with_constants_in_vgprs};
use super::parity::{Parities, Relation};
use super::precedence::{reads_mask, writes_mask};
use super::{Turn, Wish, in_turns, overwritten_inputs};
use crate::emit::program::{Program, Step, Unit, Words, Work};
use crate::target::{Bank, Encoding, Inst, Kind, Operand, Processor};

/// How far a step may move up. This bounds the time taken, and how many more values are live.
const WINDOW: usize = 24;

type Relations = SmallVec<[Relation; 6]>;

#[derive(Debug, Clone, Copy)]
struct Entry {
    number: usize,
    step: Step,
    /// The step as half of a twin, if it can be one.
    half: Option<Inst<Words>>,
    /// The length of the longest path from it to a result, and the number of the first result that it feeds.
    height: u32,
    lane: u32,
    /// The input whose register it will write its result to.
    overwrites: Option<Unit>,
}

/// A step in the window that could come next.
#[derive(Debug, Clone, Copy)]
struct Ready {
    index: usize,
    /// It must follow this one, which reads the input that it overwrites.
    after: Option<usize>,
}

struct Twinner {
    pending: VecDeque<Entry>,
    is_written: Vec<bool>,
    /// By unit: how many reads of it are still to come, as an output too.
    reads_left: Vec<u32>,
    parities: Parities,
    /// A unit of each relation that some dual issue rests on.
    related: Vec<Unit>,
}

/// An order of the steps, and what its dual issues ask of the registers.
struct Plan {
    turns: Vec<Turn>,
    twinner: Twinner,
}

impl Plan {
    /// `None` unless at least two steps can be halves.
    fn new(program: &Program, processor: &'static Processor) -> Option<Self> {
        let pending = entries(program, processor);
        pending.iter().filter(|entry| entry.half.is_some()).nth(1)?;
        let is_written = (0..program.units.len()).map(|unit| unit < program.inputs.len()).collect();
        let mut reads_left = vec![0; program.units.len()];
        program.steps.iter().for_each(|step| step.for_each_read(|unit| reads_left[unit as usize] += 1));
        program.outputs.iter().for_each(|&(unit, _)| reads_left[unit as usize] += 1);
        let parities = fixed_parities(program);
        let mut twinner = Twinner { pending, is_written, reads_left, parities, related: Vec::new() };
        let mut turns = Vec::with_capacity(program.steps.len());
        while !twinner.pending.is_empty() {
            let (first, second) = twinner.choose();
            let first_number = twinner.issue(first);
            let second_number = second.map(|second| twinner.issue(second - usize::from(second > first)));
            turns.push((first_number, second_number));
        }
        Some(Self { turns, twinner })
    }

    /// Sends each constant whose move found no twin back to its SGPR. Returns whether there was any.
    fn return_lone_constants(&self, program: &Program, is_moved: &mut [bool]) -> bool {
        let singles = self.turns.iter().filter(|(_, twin)| twin.is_none());
        let mut any = false;
        for unit in singles.flat_map(|&(number, _)| program.steps[number].writes()) {
            any |= std::mem::take(&mut is_moved[unit as usize]);
        }
        any
    }
}

/// A constant is tried in a VGPR, where its move can be half of a dual issue, and stays there only if it is one.
pub(super) fn with_dual_issues(original: &Program, processor: &'static Processor) -> Option<(Program, Vec<Wish>)> {
    let mut is_moved = movable_constants(original, processor);
    let plan_for = |is_moved: &[bool]| Plan::new(&with_constants_in_vgprs(original, is_moved, processor), processor);
    let mut plan = plan_for(&is_moved)?;
    // The readers of such a constant were paired as if it had a parity.
    if plan.return_lone_constants(original, &mut is_moved) {
        plan = plan_for(&is_moved)?;
        // No third plan is made. One that is out of date only loses pairs, since the final registers decide them.
        plan.return_lone_constants(original, &mut is_moved);
    }
    let Plan { turns, twinner } = plan;
    let mut twinned = with_constants_in_vgprs(original, &is_moved, processor);
    twinned.steps = in_turns(&twinned.steps, &turns);
    for step in twinned.steps.iter_mut().filter(|step| step.is_twin()) {
        if let Work::Execute(inst, _) = step.work
            && let Some(half) = inst.with_literal_addend(processor).and_then(|inst| as_half(inst, processor))
        {
            step.work = Work::Execute(half, &half.row.meaning);
        }
    }
    let wishes = twinner.wished_parities(&twinned);
    (!wishes.is_empty()).then_some((twinned, wishes))
}

fn entries(program: &Program, processor: &'static Processor) -> VecDeque<Entry> {
    let overwritten = overwritten_inputs(program);
    let mut above = vec![(0, u32::MAX); program.units.len()];
    for (lane, &(unit, _)) in program.outputs.iter().enumerate().rev() {
        above[unit as usize] = (0, lane as u32);
    }
    let mut entries = VecDeque::with_capacity(program.steps.len());
    // The next lane mask waits until this one is spent.
    let mut height_of_next_mask = 0;
    for (number, &step) in program.steps.iter().enumerate().rev() {
        let (mut height, lane) = step.writes().map(|unit| above[unit as usize]).max().unwrap_or_default();
        if reads_mask(&step) {
            height = height.max(height_of_next_mask);
        }
        if writes_mask(&step) {
            height_of_next_mask = height;
        }
        step.for_each_read(|unit| {
            let below = &mut above[unit as usize];
            (below.0, below.1) = (below.0.max(height + 1), below.1.min(lane));
        });
        let half = if let Work::Execute(inst, _) = step.work { as_half(inst, processor) } else { None };
        let overwrites = step.writes().find_map(|unit| overwritten[unit as usize]);
        entries.push_front(Entry { number, step, half, height, lane, overwrites });
    }
    entries
}

fn as_half(mut inst: Inst<Words>, processor: &'static Processor) -> Option<Inst<Words>> {
    inst = inst.with_literal_addend(processor).unwrap_or(inst);
    inst.row = inst.row.shrinks_to.map_or(inst.row, |number| &processor.table().rows[number]);
    let is_short = |inst: &Inst<Words>| inst.encoding_with_vcc(processor) == Some(Encoding::Short);
    inst.row.can_be_dual().then(|| inst.orders().find(is_short))?
}

/// The parities that the calling convention, 64-bit values and tied operands already fix, or that save a copy.
fn fixed_parities(program: &Program) -> Parities {
    let mut parities = Parities::new(program.units.len());
    let inputs = program.inputs.iter().enumerate().map(|(unit, &register)| (unit as Unit, register));
    for (unit, (_, number)) in inputs.chain(program.outputs.iter().copied()) {
        parities.add(parities.placed(unit, number));
    }
    for step in &program.steps {
        if let &[low, high] = step.result.units() {
            parities.add(Relation::unlike(low, high));
        }
        for (from, to) in step.handovers() {
            parities.add(Relation::like(from, to));
        }
    }
    parities
}

impl Twinner {
    /// Takes a step out of the window, and returns its number.
    fn issue(&mut self, index: usize) -> usize {
        let Entry { number, step, .. } = self.pending.remove(index).expect("it was chosen from the window");
        step.writes().for_each(|unit| self.is_written[unit as usize] = true);
        step.for_each_read(|unit| self.reads_left[unit as usize] -= 1);
        number
    }

    /// A parity for each VGPR of the final program on which some dual issue depends.
    fn wished_parities(&self, program: &Program) -> Vec<Wish> {
        let mut matters = vec![false; program.units.len() + 1];
        self.related.iter().for_each(|&unit| matters[self.parities.root(unit).0 as usize] = true);
        (0..program.units.len() as Unit)
            .filter(|&unit| program.bank(unit) == Bank::Vgpr && matters[self.parities.root(unit).0 as usize])
            .map(|unit| Wish::Parity { unit, is_odd: self.parities.is_odd(unit) })
            .collect()
    }

    /// The places in the window of the next step, and of its twin if it has one.
    fn choose(&mut self) -> (usize, Option<usize>) {
        let mut ready = match self.ready_halves() {
            Ok(ready) => ready,
            Err(single) => return (single, None),
        };
        ready.sort_by_key(|ready| Reverse(self.pending[ready.index].height));
        let mut firsts = ready.iter().filter(|first| first.after.is_none());
        for &Ready { index, .. } in firsts.clone() {
            let seconds = ready.iter().filter(|it| it.index != index && it.after.is_none_or(|after| after == index));
            let matches = seconds.filter_map(|it| {
                let [first, second] = [index, it.index].map(|index| self.pending[index]);
                let is_alike = first.half?.row.number == second.half?.row.number && first.lane ^ second.lane == 1;
                let rank = Reverse((second.height, is_alike));
                Some((rank, it.index, self.needs([first, second])?))
            });
            if let Some((_, second, relations)) = matches.min_by_key(|&(rank, ..)| rank) {
                for relation in relations {
                    self.parities.add(relation);
                    self.related.push(relation.units[0]);
                }
                return (index, Some(second));
            }
        }
        (firsts.next().map_or(0, |first| first.index), None)
    }

    /// The halves that could come next; or as an error a step that can have no twin, and may free some that can.
    ///
    /// Scalar steps keep their order, for SCC's sake. No lane mask is made before the last is spent, for VCC's.
    fn ready_halves(&self) -> Result<SmallVec<[Ready; WINDOW]>, usize> {
        let (mut ready, mut scalar_waits, mut mask_waits) = (SmallVec::new(), false, false);
        for (index, entry) in self.pending.iter().take(WINDOW).enumerate() {
            let is_scalar = matches!(&entry.step.work, Work::Execute(inst, _) if inst.row.form.is_scalar());
            let writes_mask = writes_mask(&entry.step);
            let mut is_ready = !(is_scalar && scalar_waits || writes_mask && mask_waits);
            entry.step.for_each_read(|unit| is_ready &= self.is_written[unit as usize]);
            scalar_waits |= is_scalar;
            mask_waits |= writes_mask || reads_mask(&entry.step);
            if !is_ready {
                continue;
            }
            let reads_old = |&earlier: &usize| {
                let mut reads = false;
                self.pending[earlier].step.for_each_read(|unit| reads |= Some(unit) == entry.overwrites);
                reads
            };
            let mut holders = (0..entry.overwrites.map_or(0, |_| index)).filter(reads_old);
            match (holders.next(), holders.next(), entry.half) {
                (None, _, None) => return Err(index),
                (after, None, Some(_)) => ready.push(Ready { index, after }),
                _ => {}
            }
        }
        Ok(ready)
    }

    /// The parities that let two steps issue together, if earlier pairs leave them possible. The results must be unlike,
    /// and so must two VGPRs that are read in one place.
    fn needs(&mut self, [first, second]: [Entry; 2]) -> Option<Relations> {
        let (a, b) = (first.half?, second.half?);
        let mask = |inst: &Inst<Words>| (inst.row.operands.last() == Some(&Kind::Mask)).then(|| inst.operands()[2]);
        if !a.shares_issue_with(&b) || mask(&a).zip(mask(&b)).is_some_and(|(x, y)| x != y) {
            return None;
        }
        let mut results = Relations::new();
        results.push(Relation::unlike(first.step.result.first(), second.step.result.first()));
        for (inst, entry) in [(a, first), (b, second)] {
            if let Some(old) = inst.tied() {
                // The accumulating form is to be had only from the last reader of the addend.
                let mut own_reads = 0;
                entry.step.for_each_read(|unit| own_reads += u32::from(unit == old.first()));
                if self.reads_left[old.first() as usize] > own_reads {
                    return None;
                }
                results.push(Relation::like(old.first(), entry.step.result.first()));
            }
        }
        let vgpr = |operand: &Operand<Words>| operand.source.register().filter(|_| operand.source.is_vgpr());
        let is_short = |inst: &Inst<Words>| inst.operands().get(1).is_none_or(|it| it.source.is_vgpr());
        let orders = |inst: Inst<Words>| std::iter::once(inst).chain(inst.orders().skip(1).filter(is_short));
        let mut choices = orders(a).flat_map(|a| orders(b).map(move |b| (a, b))).map(|(a, b)| {
            let places = a.operands().iter().zip(b.operands());
            let operands = places.filter_map(|(x, y)| Some(Relation::unlike(vgpr(x)?.first(), vgpr(y)?.first())));
            operands.chain(results.iter().copied()).collect::<Relations>()
        });
        choices.find(|relations| self.parities.admits(relations))
    }
}
