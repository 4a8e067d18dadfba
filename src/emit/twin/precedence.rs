//! Which steps of a stretch must come before which, as pairs of them are made one.

use super::Turn;
use crate::emit::program::{Program, Step, Unit, Work};
use crate::target::{Bank, Kind};

/// A set of the stretch's steps.
type Steps = u128;

/// The most steps in a stretch. This bounds the time taken, and how many more values are live.
pub(super) const STRETCH: usize = Steps::BITS as usize;

pub(super) struct Precedence {
    /// By step: those whose results it reads, and all that come before and after it.
    feeders: Vec<Steps>,
    before: Vec<Steps>,
    after: Vec<Steps>,
    twins: Vec<Option<usize>>,
}

fn members(mut steps: Steps) -> impl Iterator<Item = usize> {
    std::iter::from_fn(move || {
        let lowest = (steps != 0).then(|| steps.trailing_zeros() as usize)?;
        steps &= steps - 1;
        Some(lowest)
    })
}

pub(super) fn writes_mask(step: &Step) -> bool {
    step.is_mask || matches!(&step.work, Work::Execute(inst, _) if inst.row.writes_carry())
}

pub(super) fn reads_mask(step: &Step) -> bool {
    matches!(&step.work, Work::Execute(inst, _) if inst.row.operands.last() == Some(&Kind::Mask))
}

impl Precedence {
    /// Steps that touch SCC keep their order. No lane mask is made before the last is spent, for VCC's sake, and no
    /// output is written over an input that is still to be read.
    pub fn new(program: &Program, steps: &[Step], overwritten: &[Option<Unit>]) -> Self {
        let none = vec![0; steps.len()];
        let mut order =
            Self { feeders: none.clone(), before: none.clone(), after: none, twins: vec![None; steps.len()] };
        // By unit: the step that writes it, and those that read it.
        let mut uses = rustc_hash::FxHashMap::<Unit, [Steps; 2]>::default();
        let (mut with_scc, mut with_masks): (Steps, Steps) = (0, 0);
        for (number, step) in steps.iter().enumerate() {
            let mut earlier = if writes_mask(step) { with_masks } else { 0 };
            for input in step.writes().filter_map(|unit| overwritten[unit as usize]) {
                earlier |= uses.get(&input).map_or(0, |&[_, readers]| readers);
            }
            let mut touches_scc = matches!(&step.work, Work::Execute(inst, _) if inst.row.writes_scc());
            step.for_each_read(|unit| {
                let [writer, readers] = uses.entry(unit).or_default();
                order.feeders[number] |= *writer;
                *readers |= 1 << number;
                touches_scc |= program.bank(unit) == Bank::Scc;
            });
            uses.extend(step.writes().map(|unit| (unit, [1 << number, 0])));
            earlier |= order.feeders[number] | if touches_scc { with_scc } else { 0 };
            with_scc |= Steps::from(touches_scc) << number;
            with_masks |= Steps::from(writes_mask(step) || reads_mask(step)) << number;

            order.before[number] = members(earlier).fold(earlier, |all, step| all | order.before[step]);
            members(order.before[number]).for_each(|step| order.after[step] |= 1 << number);
        }
        order
    }

    /// Whether a step and a later one are single, and nothing has to come between them.
    pub fn can_join(&self, [first, second]: [usize; 2]) -> bool {
        let between = self.after[first] & self.before[second] | self.after[second] & self.before[first];
        let are_single = self.twins[first].is_none() && self.twins[second].is_none();
        are_single && between == 0 && self.feeders[second] >> first & 1 == 0
    }

    pub fn join(&mut self, [first, second]: [usize; 2]) {
        let both: Steps = 1 << first | 1 << second;
        let before = (self.before[first] | self.before[second]) & !both;
        let after = (self.after[first] | self.after[second]) & !both;
        members(before).for_each(|step| self.after[step] |= after | both);
        members(after).for_each(|step| self.before[step] |= before | both);
        for (step, twin) in [(first, second), (second, first)] {
            (self.before[step], self.after[step], self.twins[step]) = (before, after, Some(twin));
        }
    }

    /// The steps in their old order, except that a twin moves up with all that it needs.
    pub fn turns(&self) -> Vec<Turn> {
        let (mut turns, mut done) = (Vec::with_capacity(self.twins.len()), 0);
        (0..self.twins.len()).for_each(|step| self.take_turn(step, &mut done, &mut turns));
        turns
    }

    fn take_turn(&self, step: usize, done: &mut Steps, turns: &mut Vec<Turn>) {
        if *done >> step & 1 == 0 {
            members(self.before[step] & !*done).for_each(|earlier| self.take_turn(earlier, done, turns));
            let twin = self.twins[step].unwrap_or(step);
            *done |= 1 << step | 1 << twin;
            turns.push((step.min(twin), self.twins[step].map(|_| step.max(twin))));
        }
    }
}
