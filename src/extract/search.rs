//! A cover that can be changed and changed back, with its exact DAG cost kept by counting references.

use super::cover::NONE;
use super::order::Shape;
use super::{Candidate, Cover, CoverGraph, Goal, MAX_READS};

/// How many reference counts one switch may touch, and how many goals one cycle test may visit.
/// This keeps a round linear in the size of the graph.
pub(super) const REACH: usize = 400;

#[derive(Debug, Clone, Copy)]
pub(super) enum Change {
    Referenced(Goal),
    Released(Goal),
    /// The goal had this choice before.
    Switched(Goal, u32),
}

/// A point that the search can go back to.
#[derive(Debug, Clone, Copy)]
pub(super) struct Mark {
    changes: usize,
    pub cost: u64,
}

/// The likely outcome of a switch.
pub(super) struct Glance {
    pub least_cost: u64,
    /// It may bring in a goal that others could read, or leave a shared one with a single reader.
    pub has_sequel: bool,
}

pub(super) struct Search<'g> {
    pub graph: &'g CoverGraph,
    pub shape: &'g Shape,
    /// Every goal that can be met has a choice, needed or not, and the choices form no cycle.
    pub choices: Vec<u32>,
    pub references: Vec<u32>,
    pub cost: u64,
    pub journal: Vec<Change>,
    stack: Vec<Goal>,
}

impl<'g> Search<'g> {
    pub fn new(graph: &'g CoverGraph, shape: &'g Shape, choices: Vec<u32>) -> Self {
        let references = vec![0; choices.len()];
        let (journal, stack) = (Vec::with_capacity(256), Vec::with_capacity(64));
        let mut search = Self { graph, shape, choices, references, cost: 0, journal, stack };
        search.reference(&graph.roots, usize::MAX);
        search
    }

    pub fn into_cover(self) -> Cover {
        let choices =
            self.choices.iter().zip(&self.references).map(|(&choice, &references)| (references > 0).then_some(choice));
        Cover { choices: choices.collect(), cost: self.cost, lower_bound: None }
    }

    #[inline]
    pub fn chosen(&self, goal: Goal) -> &'g Candidate {
        &self.graph.candidates[self.choices[goal as usize] as usize]
    }

    #[inline]
    pub fn is_needed(&self, goal: Goal) -> bool {
        self.references[goal as usize] > 0
    }

    /// The cost of the goals that this cover needs and the other does not.
    pub fn cost_beyond(&self, other: &Self) -> u64 {
        let own = self.shape.order.iter().filter(|&&goal| self.is_needed(goal) && !other.is_needed(goal));
        own.map(|&goal| u64::from(self.chosen(goal).cost)).sum()
    }

    #[inline]
    pub fn mark(&self) -> Mark {
        Mark { changes: self.journal.len(), cost: self.cost }
    }

    #[inline]
    pub fn undo(&mut self, mark: Mark) {
        for change in self.journal.drain(mark.changes..).rev() {
            match change {
                Change::Referenced(goal) => self.references[goal as usize] -= 1,
                Change::Released(goal) => self.references[goal as usize] += 1,
                Change::Switched(goal, choice) => self.choices[goal as usize] = choice,
            }
        }
        self.cost = mark.cost;
    }

    /// Adds a reference to each goal, and pays for what becomes needed. False if that goes beyond `reach`.
    #[inline]
    pub fn reference(&mut self, goals: &[Goal], reach: usize) -> bool {
        self.count::<true>(goals, reach)
    }

    #[inline]
    pub fn release(&mut self, goals: &[Goal], reach: usize) -> bool {
        self.count::<false>(goals, reach)
    }

    #[inline]
    fn count<const UP: bool>(&mut self, first: &[Goal], reach: usize) -> bool {
        let mut goals = first;
        let limit = self.journal.len().saturating_add(reach);
        self.stack.clear();
        loop {
            for &goal in goals {
                let references = &mut self.references[goal as usize];
                *references = if UP { *references + 1 } else { *references - 1 };
                self.journal.push(if UP { Change::Referenced(goal) } else { Change::Released(goal) });
                if *references == u32::from(UP) {
                    self.stack.push(goal);
                }
            }
            let Some(goal) = self.stack.pop() else { return true };
            if self.journal.len() > limit {
                return false;
            }
            let chosen = self.chosen(goal);
            self.cost = if UP { self.cost + u64::from(chosen.cost) } else { self.cost - u64::from(chosen.cost) };
            goals = chosen.reads();
        }
    }

    /// Whether the goal could take the candidate: its reads can be met, and without the goal itself.
    #[inline]
    pub fn is_allowed(&mut self, goal: Goal, candidate: &Candidate) -> bool {
        let component = &self.shape.component;
        let on_cycle = |read: &&Goal| component[**read as usize] == component[goal as usize];
        let (mut is_unmet, mut may_cycle) = (false, false);
        for read in candidate.reads() {
            is_unmet |= self.choices[*read as usize] == NONE;
            may_cycle |= on_cycle(&read);
        }
        if is_unmet || !may_cycle {
            return !is_unmet;
        }
        self.stack.clear();
        self.stack.extend(candidate.reads().iter().filter(on_cycle));
        for _ in 0..REACH {
            match self.stack.pop() {
                None => return true,
                Some(next) if next == goal => return false,
                Some(next) => {
                    let reads = self.chosen(next).reads();
                    self.stack.extend(reads.iter().filter(on_cycle));
                }
            }
        }
        false
    }

    /// What a switch of a needed goal would do, from a look two steps down. That settles most with no counting.
    #[inline]
    pub fn glance(&self, goal: Goal, new: &Candidate) -> Glance {
        let old = self.chosen(goal);
        let mut glance =
            Glance { least_cost: self.cost + u64::from(new.cost) - u64::from(old.cost), has_sequel: false };

        // The candidates of the goals that would join the cover, in the places of their reads.
        let mut joining = [new; MAX_READS];
        for (joins, &read) in joining.iter_mut().zip(new.reads()).filter(|&(_, &read)| !self.is_needed(read)) {
            if self.choices[read as usize] == NONE {
                return Glance { least_cost: u64::MAX, has_sequel: false };
            }
            *joins = self.chosen(read);
            glance.least_cost += u64::from(joins.cost);
            glance.has_sequel |= self.shape.readers(read).len() > 1;
            glance.has_sequel |= joins.reads().iter().any(|&inner| !self.is_needed(inner));
        }

        // How many readers a goal has, if it is worth anything and would lose one.
        let readers_before_loss = |read: Goal| {
            let references = self.references[read as usize];
            let is_kept = || new.has_read(read) || joining.iter().any(|joins| joins.has_read(read));
            (references <= 2 && !is_kept() && !self.chosen(read).is_free()).then_some(references)
        };
        for &read in old.reads() {
            match readers_before_loss(read) {
                None => {}
                Some(1) => {
                    let leaves = self.chosen(read);
                    glance.least_cost -= u64::from(leaves.cost);
                    for references in leaves.reads().iter().filter_map(|&inner| readers_before_loss(inner)) {
                        if references == 1 {
                            return Glance { least_cost: 0, has_sequel: true };
                        }
                        glance.has_sequel = true;
                    }
                }
                Some(_) => glance.has_sequel = true,
            }
        }
        glance
    }

    /// Changes the choice of a needed goal. The new reads are counted first, so what both share is never walked.
    #[inline]
    pub fn switch(&mut self, goal: Goal, number: u32) -> bool {
        let (old, new) = (self.chosen(goal), &self.graph.candidates[number as usize]);
        self.journal.push(Change::Switched(goal, std::mem::replace(&mut self.choices[goal as usize], number)));
        self.cost = self.cost + u64::from(new.cost) - u64::from(old.cost);
        self.reference(new.reads(), REACH) && self.release(old.reads(), REACH)
    }

    /// The other candidate, among those that pass the filter, which leaves the cheapest cover below `bound`.
    #[inline]
    pub fn best_other(&mut self, goal: Goal, mut bound: u64, filter: impl Fn(&Candidate) -> bool) -> Option<u32> {
        let (mut best, current) = (None, self.choices[goal as usize]);
        for (number, candidate) in self.graph.options(goal) {
            if number != current
                && filter(candidate)
                && self.glance(goal, candidate).least_cost < bound
                && self.is_allowed(goal, candidate)
            {
                let mark = self.mark();
                if self.switch(goal, number) && self.cost < bound {
                    (best, bound) = (Some(number), self.cost);
                }
                self.undo(mark);
            }
        }
        best
    }

    /// Switches to the best candidate that passes the filter, if that makes the cover cheaper.
    #[inline]
    pub fn switch_if_better(&mut self, goal: Goal, filter: impl Fn(&Candidate) -> bool) {
        if self.is_needed(goal)
            && let Some(number) = self.best_other(goal, self.cost, filter)
        {
            self.switch(goal, number);
        }
    }
}
