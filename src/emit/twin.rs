//! Brings together steps that the processor may do as one, once they have the right registers.
//!
//! This only reorders, and leaves wishes for the allocator. Whether two neighbours become one instruction is decided
//! from the registers that they get, so that no copy is ever spent on it.

use std::cmp::Reverse;
use std::collections::VecDeque;

use smallvec::SmallVec;

use super::parity::{Parities, Relation};
use super::program::{Program, Step, Unit, Words, Work};
use crate::target::{Bank, Encoding, Features, Inst, Kind, Operand, Processor, Source};

/// How far a step may move up. This bounds the time taken, and how many more values are live.
const WINDOW: usize = 24;

/// What units ask of their registers.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Wish {
    /// The low and the high word of a pair.
    Neighbours([Unit; 2]),
    /// An odd register, or an even one.
    Parity { unit: Unit, is_odd: bool },
}

type Neighbours = SmallVec<[[Unit; 2]; 4]>;
type Relations = SmallVec<[Relation; 6]>;

#[derive(Debug, Clone, Copy)]
struct Entry {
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

struct Twinner<'p> {
    program: &'p Program,
    packs: bool,
    pending: VecDeque<Entry>,
    is_written: Vec<bool>,
    /// By unit: the one that it shares an aligned pair with, or itself if it can have none.
    neighbour: Vec<Option<Unit>>,
    wishes: Vec<Wish>,
    /// By unit: how many reads of it are still to come, as an output too.
    reads_left: Vec<u32>,
    parities: Parities,
    /// A unit of each relation that some dual issue rests on.
    related: Vec<Unit>,
}

/// The scheduled program with twins side by side, and what they wish of the allocator. `None` if it has no twins.
pub fn with_twins(program: &Program, processor: &'static Processor) -> Option<(Program, Vec<Wish>)> {
    if !processor.features.intersects(Features::PACKED_F32 | Features::DUAL_ISSUE) {
        return None;
    }
    let pending = entries(program, processor);
    pending.iter().filter(|entry| entry.half.is_some()).nth(1)?;
    let packs = processor.has(Features::PACKED_F32);
    let is_written = (0..program.units.len()).map(|unit| unit < program.inputs.len()).collect();
    let neighbour = if packs { neighbours(program) } else { Vec::new() };
    let mut reads_left = vec![0; program.units.len()];
    program.steps.iter().for_each(|step| step.for_each_read(|unit| reads_left[unit as usize] += 1));
    program.outputs.iter().for_each(|&(unit, _)| reads_left[unit as usize] += 1);
    let (parities, wishes, related) = (fixed_parities(program), Vec::new(), Vec::new());
    let mut twinner = Twinner { program, packs, pending, is_written, neighbour, wishes, reads_left, parities, related };
    let mut steps = Vec::with_capacity(program.steps.len());
    while !twinner.pending.is_empty() {
        let (first, second) = twinner.choose();
        for index in [Some(first), second.map(|second| second - usize::from(second > first))].into_iter().flatten() {
            let step = twinner.pending.remove(index)?.step;
            step.writes().for_each(|unit| twinner.is_written[unit as usize] = true);
            step.for_each_read(|unit| twinner.reads_left[unit as usize] -= 1);
            steps.push(step);
        }
        if let (Some(_), [.., first, second]) = (second, &mut steps[..]) {
            (first.is_first_twin, second.is_second_twin) = (true, true);
        }
    }
    twinner.wish_for_parities();
    (!twinner.wishes.is_empty()).then(|| (Program { steps, ..program.clone() }, twinner.wishes))
}

fn entries(program: &Program, processor: &'static Processor) -> VecDeque<Entry> {
    let mut above = vec![(0, u32::MAX, None); program.units.len()];
    for (lane, &(unit, register)) in program.outputs.iter().enumerate().rev() {
        above[unit as usize] = (0, lane as u32, program.input_in(register));
    }
    let mut entries = VecDeque::with_capacity(program.steps.len());
    for &step in program.steps.iter().rev() {
        let (height, lane, overwrites) = step.writes().map(|unit| above[unit as usize]).max().unwrap_or_default();
        step.for_each_read(|unit| {
            let below = &mut above[unit as usize];
            (below.0, below.1) = (below.0.max(height + 1), below.1.min(lane));
        });
        let half = if let Work::Execute(inst, _) = step.work { as_half(inst, processor) } else { None };
        entries.push_front(Entry { step, half, height, lane, overwrites });
    }
    entries
}

fn as_half(mut inst: Inst<Words>, processor: &'static Processor) -> Option<Inst<Words>> {
    if processor.has(Features::PACKED_F32) {
        let is_literal = |operand: &Operand<Words>| matches!(operand.source, Source::Literal(_));
        return inst.as_lane(processor).filter(|lane| !lane.operands().iter().any(is_literal));
    }
    inst.row = inst.row.shrinks_to.map_or(inst.row, |number| &processor.table().rows[number]);
    let is_short = |inst: &Inst<Words>| inst.encoding(processor, true) == Some(Encoding::Short);
    inst.row.can_be_dual().then(|| inst.orders().find(is_short))?
}

/// The pairs that the calling convention and 64-bit values already fix.
fn neighbours(program: &Program) -> Vec<Option<Unit>> {
    let mut neighbour = vec![None; program.units.len()];
    for &(unit, (bank, number)) in &program.outputs {
        let other = program.outputs.iter().find(|(_, register)| *register == (bank, number ^ 1));
        neighbour[unit as usize] = other.map(|&(other, _)| other);
    }
    for (unit, &(bank, number)) in program.inputs.iter().enumerate() {
        let other = program.inputs.iter().position(|&register| register == (bank, number ^ 1));
        neighbour[unit] = Some(other.unwrap_or(unit) as Unit);
    }
    for step in &program.steps {
        if let &[low, high] = step.result.units() {
            (neighbour[low as usize], neighbour[high as usize]) = (Some(high), Some(low));
        }
    }
    neighbour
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

impl Twinner<'_> {
    /// Gives a parity to each VGPR on which some dual issue depends.
    fn wish_for_parities(&mut self) {
        let mut matters = vec![false; self.program.units.len() + 1];
        self.related.iter().for_each(|&unit| matters[self.parities.root(unit).0 as usize] = true);
        for unit in 0..self.program.units.len() as Unit {
            if self.program.bank(unit) == Bank::Vgpr && matters[self.parities.root(unit).0 as usize] {
                self.wishes.push(Wish::Parity { unit, is_odd: self.parities.is_odd(unit) });
            }
        }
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
                let (neighbours, relations) = match self.packs {
                    true => (self.packed_needs([first, second])?, Relations::new()),
                    false => (Neighbours::new(), self.dual_needs([first, second])?),
                };
                let rank = (neighbours.len(), Reverse(second.height), first.lane ^ second.lane != 1);
                Some((rank, it.index, neighbours, relations))
            });
            if let Some((_, second, neighbours, relations)) = matches.min_by_key(|&(rank, ..)| rank) {
                for [low, high] in neighbours {
                    (self.neighbour[low as usize], self.neighbour[high as usize]) = (Some(high), Some(low));
                    self.wishes.push(Wish::Neighbours([low, high]));
                }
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
            let row = if let Work::Execute(inst, _) = &entry.step.work { Some(inst.row) } else { None };
            let is_scalar = row.is_some_and(|row| row.form.is_scalar());
            let writes_mask = entry.step.is_mask || row.is_some_and(|row| row.writes_carry());
            let mut is_ready = !(is_scalar && scalar_waits || writes_mask && mask_waits);
            entry.step.for_each_read(|unit| is_ready &= self.is_written[unit as usize]);
            scalar_waits |= is_scalar;
            mask_waits |= writes_mask || row.is_some_and(|row| row.operands.last() == Some(&Kind::Mask));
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

    /// Which registers must be neighbours for two steps to be one packed instruction. `None` if they cannot be.
    fn packed_needs(&self, [first, second]: [Entry; 2]) -> Option<Neighbours> {
        let (a, b, results) = (first.half?, second.half?, [first, second].map(|entry| entry.step.result.first()));
        if !std::ptr::eq(a.row, b.row) || a.clamp != b.clamp {
            return None;
        }
        let in_order = |[x, y]: [Unit; 2]| if first.lane > second.lane { [y, x] } else { [x, y] };
        let attempt = |b: Inst<Words>| {
            let mut wishes = SmallVec::new();
            for (x, y) in a.operands().iter().zip(b.operands()).filter(|(x, y)| x.source != y.source) {
                let [x, y] = [x.source.register()?.first(), y.source.register()?.first()];
                match [x, y].map(|unit| self.neighbour[unit as usize]) {
                    [Some(other), _] if other == y => {}
                    [None, None] if self.program.bank(x) == self.program.bank(y) => {
                        wishes.push(in_order([x, y]));
                    }
                    _ => return None,
                }
            }
            let is_free = results.iter().all(|&unit| self.neighbour[unit as usize].is_none());
            wishes.push(in_order(results));
            (is_free || self.neighbour[results[0] as usize] == Some(results[1])).then_some(wishes)
        };
        b.orders().filter_map(attempt).min_by_key(SmallVec::len)
    }

    /// The parities that let two steps issue together, if earlier pairs leave them possible. The results must be unlike,
    /// and so must two VGPRs that are read in one place.
    fn dual_needs(&mut self, [first, second]: [Entry; 2]) -> Option<Relations> {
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
                if self.reads_left[old.first() as usize] > 1 {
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
