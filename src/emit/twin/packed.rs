//! Chooses the pairs of f32 operations that become packed instructions.
//!
//! A pair needs its results side by side, and its operands too. A value has only one neighbour, so pairs exclude each
//! other. The one that excludes the fewest others, and shares its needs with the most, is taken again and again.

use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::constants::{literal_of, with_literals_in_sgprs};
use super::precedence::{Precedence, STRETCH};
use super::{Wish, in_turns, overwritten_inputs};
use crate::emit::program::{Program, Step, Unit, Words, Work};
use crate::target::{Inst, Processor};

/// How far apart the steps of a pair may stand.
const REACH: usize = 64;

/// A literal has to be moved to an SGPR first, which pays from this many pairs on.
const PAIRS_FOR_A_MOVE: usize = 2;

/// Another pair with the same need makes up for this many that clash with it.
const SUPPORT_WEIGHT: i64 = 8;

/// Two steps that could be one instruction.
struct Pair {
    steps: [usize; 2],
    /// The units that would have to become neighbours, each two with a number that all who need the same have.
    needs: SmallVec<[([Unit; 2], usize); 4]>,
    literal: Option<u32>,
}

struct Packer<'p> {
    program: &'p Program,
    processor: &'static Processor,
    overwritten: Vec<Option<Unit>>,
    /// By unit: the one that it shares an aligned pair with, or itself if it can have none.
    neighbour: Vec<Option<Unit>>,
    /// By unit: how many of the pairs that are left want a neighbour for it.
    demand: Vec<u32>,
    wishes: Vec<Wish>,
}

pub(super) fn with_packed_pairs(program: &Program, processor: &'static Processor) -> Option<(Program, Vec<Wish>)> {
    program.steps.iter().filter_map(|step| lane_of(step, processor)).nth(1)?;
    let mut packer = Packer {
        program,
        processor,
        overwritten: overwritten_inputs(program),
        neighbour: fixed_neighbours(program),
        demand: vec![0; program.units.len()],
        wishes: Vec::new(),
    };
    let steps: Vec<Step> = program.steps.chunks(STRETCH).flat_map(|steps| packer.pack(steps)).collect();
    steps.iter().find(|step| step.is_twin())?;
    Some((with_literals_in_sgprs(program.with_steps(steps), processor), packer.wishes))
}

fn lane_of(step: &Step, processor: &'static Processor) -> Option<Inst<Words>> {
    if let Work::Execute(inst, _) = &step.work { inst.as_lane(processor) } else { None }
}

/// The pairs that the calling convention and 64-bit values already fix.
fn fixed_neighbours(program: &Program) -> Vec<Option<Unit>> {
    let mut neighbour = vec![None; program.units.len()];
    for &(unit, (bank, number)) in &program.outputs {
        let other = program.outputs.iter().find(|(_, register)| *register == (bank, number ^ 1));
        neighbour[unit as usize] = other.map(|&(other, _)| other);
    }
    for (unit, &(bank, number)) in program.inputs.iter().enumerate() {
        neighbour[unit] = Some(program.input_in((bank, number ^ 1)).unwrap_or(unit as Unit));
    }
    for step in &program.steps {
        if let &[low, high] = step.result.units() {
            (neighbour[low as usize], neighbour[high as usize]) = (Some(high), Some(low));
        }
    }
    neighbour
}

impl Packer<'_> {
    /// The steps of a stretch in a new order, with its pairs marked.
    fn pack(&mut self, steps: &[Step]) -> Vec<Step> {
        let mut order = Precedence::new(self.program, steps, &self.overwritten);
        let (mut pairs, need_count) = self.possible_pairs(steps, &order);
        let mut moved_literals = FxHashMap::<u32, usize>::default();
        let mut support = vec![0; need_count];
        loop {
            drop_lone_literals(&mut pairs, &moved_literals);
            let Some(best) = self.least_exclusive(&pairs, &mut support) else { break };
            let pair = pairs.swap_remove(best);
            order.join(pair.steps);
            pair.needs.iter().for_each(|&(units, _)| self.make_neighbours(units));
            pair.literal.into_iter().for_each(|bits| *moved_literals.entry(bits).or_default() += 1);
            pairs.retain_mut(|pair| {
                pair.needs.retain(|&mut (units, _)| !self.are_neighbours(units));
                order.can_join(pair.steps) && pair.needs.iter().all(|&(units, _)| self.are_free(units))
            });
        }
        in_turns(steps, &order.turns())
    }

    /// The pairs, and how many different needs they have.
    fn possible_pairs(&self, steps: &[Step], order: &Precedence) -> (Vec<Pair>, usize) {
        let lanes =
            steps.iter().enumerate().filter_map(|(number, step)| Some((number, lane_of(step, self.processor)?)));
        let lanes: Vec<(usize, Inst<Words>)> = lanes.collect();
        let (mut pairs, mut numbers) = (Vec::new(), FxHashMap::<[Unit; 2], usize>::default());
        for (index, (first, low)) in lanes.iter().enumerate() {
            for (second, high) in lanes[index + 1..].iter().take_while(|(second, _)| second - first <= REACH) {
                let both = [*first, *second];
                if !std::ptr::eq(low.row, high.row) || low.clamp != high.clamp || !order.can_join(both) {
                    continue;
                }
                let results = both.map(|number| steps[number].result.first());
                for needs in high.orders().filter_map(|high| self.needs(low, &high, results)) {
                    let numbered = |[x, y]: [Unit; 2]| {
                        let next = numbers.len();
                        ([x, y], *numbers.entry([x.min(y), x.max(y)]).or_insert(next))
                    };
                    let needs = needs.into_iter().map(numbered).collect();
                    pairs.push(Pair { steps: both, needs, literal: literal_of(low) });
                }
            }
        }
        (pairs, numbers.len())
    }

    /// Which units must become neighbours for two lanes to be one instruction. `None` if they cannot.
    fn needs(&self, low: &Inst<Words>, high: &Inst<Words>, results: [Unit; 2]) -> Option<SmallVec<[[Unit; 2]; 4]>> {
        let mut needs = SmallVec::<[[Unit; 2]; 4]>::new();
        let sources = low.operands().iter().zip(high.operands()).map(|(x, y)| (x.source, y.source));
        let operands =
            sources.filter(|(x, y)| x != y).map(|(x, y)| Some([x.register()?.first(), y.register()?.first()]));
        for units in operands.chain([Some(results)]) {
            let units @ [x, y] = units?;
            if self.are_neighbours(units) || needs.contains(&[x, y]) || needs.contains(&[y, x]) {
                continue;
            }
            let is_claimed = needs.iter().flatten().any(|unit| units.contains(unit));
            if is_claimed || !self.are_free(units) || self.program.bank(x) != self.program.bank(y) {
                return None;
            }
            needs.push(units);
        }
        Some(needs)
    }

    /// The place of the pair that hinders the others least, or helps them most. `support` is all zeros, and stays so.
    fn least_exclusive(&mut self, pairs: &[Pair], support: &mut [u32]) -> Option<usize> {
        let all_needs = || pairs.iter().flat_map(|pair| pair.needs.iter().copied());
        for (units, number) in all_needs() {
            support[number] += 1;
            units.into_iter().for_each(|unit| self.demand[unit as usize] += 1);
        }
        let harm = |&([x, y], number): &([Unit; 2], usize)| {
            let clashes = self.demand[x as usize] + self.demand[y as usize] - 2 * support[number];
            i64::from(clashes) - SUPPORT_WEIGHT * i64::from(support[number] - 1)
        };
        let rank = |pair: &Pair| (pair.needs.iter().map(harm).sum::<i64>(), pair.steps);
        let best = (0..pairs.len()).min_by_key(|&index| rank(&pairs[index]));
        for (units, number) in all_needs() {
            support[number] = 0;
            units.into_iter().for_each(|unit| self.demand[unit as usize] = 0);
        }
        best
    }

    fn are_neighbours(&self, [x, y]: [Unit; 2]) -> bool {
        self.neighbour[x as usize] == Some(y)
    }

    fn are_free(&self, units: [Unit; 2]) -> bool {
        units.iter().all(|&unit| self.neighbour[unit as usize].is_none())
    }

    /// Either order will do for the instruction, but an output has its register already.
    fn make_neighbours(&mut self, [x, y]: [Unit; 2]) {
        let is_misplaced = |&(unit, (_, number)): &(Unit, (_, u16))| unit == [y, x][usize::from(number % 2)];
        let is_swapped = self.program.outputs.iter().any(is_misplaced);
        self.wishes.push(Wish::Neighbours(if is_swapped { [y, x] } else { [x, y] }));
        (self.neighbour[x as usize], self.neighbour[y as usize]) = (Some(y), Some(x));
    }
}

/// Drops the pairs whose literal cannot get enough pairs, with those that it has, to pay for its move.
fn drop_lone_literals(pairs: &mut Vec<Pair>, taken: &FxHashMap<u32, usize>) {
    let mut readers = FxHashMap::<u32, u128>::default();
    for Pair { steps: [first, second], literal, .. } in pairs.iter() {
        literal.iter().for_each(|&bits| *readers.entry(bits).or_default() |= 1 << first | 1 << second);
    }
    let most_pairs = |bits: u32| readers[&bits].count_ones() as usize / 2 + taken.get(&bits).unwrap_or(&0);
    pairs.retain(|pair| pair.literal.is_none_or(|bits| most_pairs(bits) >= PAIRS_FOR_A_MOVE));
}
