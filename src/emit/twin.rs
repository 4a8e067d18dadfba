//! Brings together steps that the processor may do as one, once they have the right registers.
//!
//! This only reorders, and leaves wishes for the allocator. Whether two neighbours become one instruction is decided
//! from the registers that they get, so that no copy is ever spent on it.

use std::cmp::Reverse;
use std::collections::VecDeque;

use smallvec::SmallVec;

use super::program::{Program, Step, Unit, Words, Work};
use crate::target::{Bank, Encoding, Features, Inst, Kind, Operand, Processor, Source};

/// How far a step may move up. This bounds the time taken, and how many more values are live.
const WINDOW: usize = 24;

/// What two units ask of their registers.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Wish {
    /// The low and the high word of a pair.
    Neighbours([Unit; 2]),
    /// One even and one odd.
    Unlike([Unit; 2]),
}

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
    let mut twinner = Twinner { program, packs, pending, is_written, neighbour, wishes: Vec::new() };
    let mut steps = Vec::with_capacity(program.steps.len());
    while !twinner.pending.is_empty() {
        let (first, second) = twinner.choose();
        for index in [Some(first), second.map(|second| second - usize::from(second > first))].into_iter().flatten() {
            let step = twinner.pending.remove(index)?.step;
            step.writes().for_each(|unit| twinner.is_written[unit as usize] = true);
            steps.push(step);
        }
    }
    (!twinner.wishes.is_empty()).then(|| (Program { steps, ..program.clone() }, twinner.wishes))
}

fn entries(program: &Program, processor: &'static Processor) -> VecDeque<Entry> {
    let mut above = vec![(0, u32::MAX, None); program.units.len()];
    for (lane, &(unit, register)) in program.outputs.iter().enumerate().rev() {
        let input = program.inputs.iter().position(|&input| input == register);
        above[unit as usize] = (0, lane as u32, input.map(|input| input as Unit));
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

impl Twinner<'_> {
    /// The places in the window of the next step, and of its twin if it has one.
    fn choose(&mut self) -> (usize, Option<usize>) {
        let mut ready = match self.ready_halves() {
            Ok(ready) => ready,
            Err(single) => return (single, None),
        };
        ready.sort_by_key(|ready| Reverse(self.pending[ready.index].height));
        let mut firsts = ready.iter().filter(|first| first.after.is_none());
        for &Ready { index, .. } in firsts.clone() {
            let first = &self.pending[index];
            let seconds = ready.iter().filter(|it| it.index != index && it.after.is_none_or(|after| after == index));
            let matches = seconds.filter_map(|it| Some((it.index, self.needs(first, &self.pending[it.index])?)));
            let best = matches.min_by_key(|(second, wishes)| {
                let second = &self.pending[*second];
                (wishes.len(), Reverse(second.height), first.lane ^ second.lane != 1)
            });
            if let Some((second, wishes)) = best {
                for &wish in &wishes {
                    if let Wish::Neighbours([low, high]) = wish {
                        (self.neighbour[low as usize], self.neighbour[high as usize]) = (Some(high), Some(low));
                    }
                }
                self.wishes.extend(wishes);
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

    /// What must be true of registers for two steps to be one instruction. `None` if they cannot.
    fn needs(&self, first: &Entry, second: &Entry) -> Option<SmallVec<[Wish; 4]>> {
        let (a, b, results) = (first.half?, second.half?, [first, second].map(|entry| entry.step.result.first()));
        if !self.packs {
            let mask = |inst: &Inst<Words>| (inst.row.operands.last() == Some(&Kind::Mask)).then(|| inst.operands()[2]);
            let fits = a.shares_issue_with(&b)
                && mask(&a).zip(mask(&b)).is_none_or(|(x, y)| x == y)
                && self.has_free_banks(&a, &b);
            return fits.then(|| SmallVec::from_elem(Wish::Unlike(results), 1));
        }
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
                        wishes.push(Wish::Neighbours(in_order([x, y])));
                    }
                    _ => return None,
                }
            }
            let is_free = results.iter().all(|&unit| self.neighbour[unit as usize].is_none());
            wishes.push(Wish::Neighbours(in_order(results)));
            (is_free || self.neighbour[results[0] as usize] == Some(results[1])).then_some(wishes)
        };
        b.orders().filter_map(attempt).min_by_key(SmallVec::len)
    }

    /// Whether the operands can be ordered so that no two in one place are known to share a bank of VGPRs.
    fn has_free_banks(&self, a: &Inst<Words>, b: &Inst<Words>) -> bool {
        let bank = |words: Words| self.program.inputs.get(words.first() as usize).map(|&(_, number)| number % 4);
        let clashes = |(x, y): (&Operand<Words>, &Operand<Words>)| match (x.source, y.source) {
            (Source::Register(Bank::Vgpr, x), Source::Register(Bank::Vgpr, y)) => {
                x == y || bank(x).is_some_and(|bank_of_x| Some(bank_of_x) == bank(y))
            }
            _ => false,
        };
        let is_short = |inst: &Inst<Words>| inst.operands().get(1).is_none_or(|it| it.source.is_vgpr());
        let orders = |inst: &Inst<Words>| std::iter::once(*inst).chain(inst.orders().skip(1).filter(is_short));
        orders(a).any(|a| orders(b).any(|b| !a.operands().iter().zip(b.operands()).any(clashes)))
    }
}
