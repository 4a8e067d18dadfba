//! The moves of local search. Each pass is linear in the size of the graph, and none makes the cover dearer.

use super::cover::NONE;
use super::search::{Change, Glance, REACH, Search};
use super::{Candidate, Goal};

/// The estimate of a goal that has none yet. A few of them can be added without overflow.
const UNKNOWN: u64 = u64::MAX / 8;

/// How many changes a chain of moves follows up, and the most readers of a goal that it looks through.
const CHAIN_CHANGES: usize = 100;
const CHAIN_READERS: usize = 32;
/// The most readers to which a goal outside the cover passes an offer on.
const RELAY_READERS: usize = 2;

impl Search<'_> {
    /// Gives each goal outside the cover its most promising candidate, ready for a switch that comes to need it.
    ///
    /// A goal in the cover is not taken as free, but as its cost over its references. So a new route is preferred
    /// if it lets the old one go, and a chain of unshared values gets its best cover whole.
    ///
    /// On a cycle a goal may be read before its turn, so `estimates` are kept from one call to the next.
    pub fn prepare_unneeded(&mut self, estimates: &mut Vec<u64>) {
        if estimates.is_empty() {
            estimates.extend(self.references.iter().map(|&count| if count > 0 { 0 } else { UNKNOWN }));
        }
        for &goal in &self.shape.order {
            if self.choices[goal as usize] == NONE {
                continue;
            }
            let estimate = |candidate: &Candidate| {
                candidate.reads().iter().fold(u64::from(candidate.cost), |sum, &read| sum + estimates[read as usize])
            };
            let mut least = estimate(self.chosen(goal)).min(UNKNOWN);
            match self.references[goal as usize] {
                0 => {
                    for (number, candidate) in self.graph.options(goal) {
                        let estimate = estimate(candidate);
                        if estimate < least && self.is_allowed(goal, candidate) {
                            (least, self.choices[goal as usize]) = (estimate, number);
                        }
                    }
                }
                1 => {}
                references => least /= u64::from(references),
            }
            estimates[goal as usize] = least;
        }
    }

    /// Gives each goal in the cover its best candidate, from the leaves up.
    pub fn switch_each(&mut self) {
        for &goal in &self.shape.order {
            self.journal.clear();
            self.switch_if_better(goal, |_| true);
        }
    }

    /// Moves all the readers of a goal together: onto it if it is outside the cover, and off it if it is shared.
    pub fn switch_readers(&mut self) {
        for &goal in &self.shape.order {
            self.journal.clear();
            match self.references[goal as usize] {
                0 => self.try_sharing(goal),
                1 => {}
                _ => self.try_without(goal),
            }
        }
    }

    /// Tries each switch that loses little or nothing, with the gains that it opens up nearby.
    pub fn switch_in_chains(&mut self) {
        let paid = self.shape.order.iter().filter(|&&goal| self.is_needed(goal) && self.chosen(goal).cost > 0).count();
        // Little is about one ordinary candidate.
        let tolerance = self.cost * 3 / 2 / paid.max(1) as u64;
        for &goal in &self.shape.order {
            for (number, candidate) in self.graph.options(goal) {
                if !self.is_needed(goal) {
                    break;
                }
                if number == self.choices[goal as usize] {
                    continue;
                }
                let Glance { least_cost, has_sequel } = self.glance(goal, candidate);
                let bound = if has_sequel { self.cost + tolerance } else { self.cost };
                if least_cost >= bound || !self.is_allowed(goal, candidate) {
                    continue;
                }
                self.journal.clear();
                let mark = self.mark();
                let is_counted = self.switch(goal, number);
                if is_counted && (mark.cost..mark.cost + tolerance).contains(&self.cost) {
                    self.follow_up(goal);
                }
                if !is_counted || self.cost >= mark.cost {
                    self.undo(mark);
                }
            }
        }
    }

    /// Offers each goal that has just joined the cover to its other readers, and asks the last reader of a goal that
    /// was shared to let it go. What they change is followed up in turn.
    fn follow_up(&mut self, first: Goal) {
        for index in 0..CHAIN_CHANGES {
            let (goal, is_new) = match self.journal.get(index) {
                None => break,
                Some(&Change::Referenced(goal)) => (goal, true),
                Some(&Change::Released(goal)) => (goal, false),
                Some(Change::Switched(..)) => continue,
            };
            let readers = self.shape.readers(goal);
            if self.references[goal as usize] != 1 || self.chosen(goal).is_free() || readers.len() > CHAIN_READERS {
                continue;
            }
            for &reader in readers.iter().filter(|&&reader| reader != first) {
                if is_new {
                    self.offer_to(reader, goal, first);
                } else if self.is_needed(reader) && self.chosen(reader).has_read(goal) {
                    self.switch_if_better(reader, |candidate| !candidate.has_read(goal));
                }
            }
        }
    }

    /// Lets a reader move onto a goal that is paid for. A reader outside the cover passes the offer on to its own.
    fn offer_to(&mut self, reader: Goal, goal: Goal, first: Goal) {
        if self.is_needed(reader) {
            return self.switch_if_better(reader, |candidate| candidate.has_read(goal));
        }
        let outer_readers = self.shape.readers(reader);
        if self.choices[reader as usize] != NONE
            && outer_readers.len() <= RELAY_READERS
            && self.chosen(reader).has_read(goal)
        {
            for &outer in outer_readers.iter().filter(|&&outer| outer != first) {
                self.switch_if_better(outer, |candidate| candidate.has_read(reader));
            }
        }
    }

    /// A goal that no reader would pay for alone may pay when they all use it.
    fn try_sharing(&mut self, goal: Goal) {
        let readers = self.shape.readers(goal);
        if self.choices[goal as usize] == NONE
            || readers.iter().filter(|&&reader| self.is_needed(reader)).nth(1).is_none()
        {
            return;
        }
        let mark = self.mark();
        self.make_without(goal, readers);
        if self.reference(&[goal], REACH) {
            let paid = self.cost;
            for &reader in readers {
                self.switch_if_better(reader, |candidate| candidate.has_read(goal));
            }
            // A reader may gain only once a later one has moved, as the low word of a sum does after the high word.
            if (mark.cost..paid).contains(&self.cost) {
                for &reader in readers {
                    self.switch_if_better(reader, |candidate| candidate.has_read(goal));
                }
            }
            if self.release(&[goal], REACH) && self.cost < mark.cost {
                return;
            }
        }
        self.undo(mark);
    }

    /// A goal outside the cover that is put together from its own readers, as a pair is from its words, is of no
    /// use to them. This gives it another candidate, if it has one.
    fn make_without(&mut self, goal: Goal, readers: &[Goal]) {
        let reads_them = |candidate: &Candidate| candidate.reads().iter().any(|read| readers.contains(read));
        if !reads_them(self.chosen(goal)) {
            return;
        }
        let mut others = self.graph.options(goal).filter(|(_, candidate)| !reads_them(candidate));
        if let Some((number, _)) = others.find(|(_, candidate)| self.is_allowed(goal, candidate)) {
            self.journal.push(Change::Switched(goal, std::mem::replace(&mut self.choices[goal as usize], number)));
        }
    }

    /// A shared goal is saved only when all its readers do without it.
    fn try_without(&mut self, goal: Goal) {
        let avoids = |candidate: &Candidate| !candidate.has_read(goal);
        let is_user = |this: &Self, reader: Goal| this.is_needed(reader) && !avoids(this.chosen(reader));
        let can_avoid = |reader: Goal| self.graph.options(reader).any(|(_, candidate)| avoids(candidate));
        let readers = self.shape.readers(goal);
        if !readers.iter().all(|&reader| !is_user(self, reader) || can_avoid(reader)) {
            return;
        }
        let mark = self.mark();
        for &reader in readers {
            if is_user(self, reader) {
                let Some(number) = self.best_other(reader, u64::MAX, avoids) else { break };
                self.switch(reader, number);
            }
        }
        if self.cost >= mark.cost {
            self.undo(mark);
        }
    }
}
