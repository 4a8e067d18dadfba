//! The cover graph: goals, and the candidates that can meet them.

use std::ops::Range;

/// A value in a location.
pub type Goal = u32;

/// In a list of choices, that of a goal which cannot be met.
pub(super) const NONE: u32 = u32::MAX;

pub const MAX_READS: usize = 4;

/// One way to meet a goal: pay the cost, and meet the goals that it reads.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Candidate {
    /// Scaled so that ties are broken too. Only its order and sums mean anything.
    pub cost: u32,
    count: u8,
    /// A bit for each read, by its number modulo the bits. It shows at once that most sets of reads differ.
    signature: u16,
    /// Filled up with [`NONE`].
    reads: [Goal; MAX_READS],
}

impl Candidate {
    /// A goal that is read twice counts once.
    #[inline]
    pub fn new(cost: u32, reads: impl IntoIterator<Item = Goal>) -> Self {
        let mut slots = [None; MAX_READS];
        for goal in reads {
            let place = slots.iter().position(|slot| slot.is_none_or(|known| known == goal));
            slots[place.expect("a candidate reads few goals")] = Some(goal);
        }
        Self::of(cost, slots)
    }

    /// The same, from a list with gaps.
    #[inline]
    pub(crate) fn of(cost: u32, slots: [Option<Goal>; MAX_READS]) -> Self {
        // The list grows in registers: reading it whole just after a store to part of it would stall.
        let (mut packed, mut count, mut signature) = (u128::MAX, 0, 0);
        for (index, slot) in slots.iter().enumerate() {
            if let Some(goal) = *slot
                && !slots[..index].iter().fold(false, |any, earlier| any | (earlier == slot))
            {
                packed ^= u128::from(!goal) << (Goal::BITS * count);
                count += 1;
                signature |= 1 << (goal % u16::BITS);
            }
        }
        let reads = std::array::from_fn(|index| (packed >> (Goal::BITS * index as u32)) as Goal);
        Self { cost, count: count as u8, signature, reads }
    }

    /// The goals that must be met first.
    #[inline]
    pub fn reads(&self) -> &[Goal] {
        &self.reads[..self.count.into()]
    }

    /// Whether the goal is among [`Self::reads`].
    #[inline]
    pub fn has_read(&self, goal: Goal) -> bool {
        self.reads.iter().fold(false, |any, &read| any | (read == goal))
    }

    /// Whether it costs nothing and needs nothing, as an input does.
    #[inline]
    pub(super) fn is_free(&self) -> bool {
        (self.cost == 0) & (self.count == 0)
    }

    /// Whether no cover is the better for choosing `other` over this.
    #[inline]
    pub fn dominates(&self, other: &Self) -> bool {
        let may = (self.cost <= other.cost) & (self.signature & !other.signature == 0);
        may && self.reads().iter().all(|&goal| other.has_read(goal))
    }
}

/// Every way that selection found to compute a DAG. It may have cycles, and goals that cannot be met.
#[derive(Debug, Clone, Default)]
pub struct CoverGraph {
    /// For each goal, its candidates' numbers.
    pub goals: Vec<Range<u32>>,
    /// Each goal's lie together.
    pub candidates: Vec<Candidate>,
    /// The goals that the code must meet.
    pub roots: Vec<Goal>,
}

impl CoverGraph {
    /// Goals are numbered from 0 up to this.
    pub fn goal_count(&self) -> usize {
        self.goals.len()
    }

    /// A goal's candidates, with their numbers.
    #[inline]
    pub fn options(&self, goal: Goal) -> impl Iterator<Item = (u32, &Candidate)> {
        let range = self.goals[goal as usize].clone();
        range.clone().zip(&self.candidates[range.start as usize..range.end as usize])
    }

    /// Fails with a root that has no choice.
    pub(super) fn check_roots(&self, choices: &[u32]) -> Result<(), Goal> {
        self.roots.iter().find(|&&root| choices[root as usize] == NONE).map_or(Ok(()), |&root| Err(root))
    }
}

/// A candidate for each goal that the roots need, with no cycle among them.
#[derive(Debug, Clone)]
pub struct Cover {
    /// A candidate's number for each goal that is needed.
    pub choices: Vec<Option<u32>>,
    /// Each needed candidate is paid once.
    pub cost: u64,
    /// No cover of the graph costs less. Only an extractor that proves such things gives one.
    pub lower_bound: Option<u64>,
}

impl Cover {
    /// The part of some acyclic choices that the roots need.
    pub(super) fn of(graph: &CoverGraph, choices: &[u32]) -> Result<Self, Goal> {
        graph.check_roots(choices)?;
        let mut cover = Self { choices: vec![None; choices.len()], cost: 0, lower_bound: None };
        let mut pending = graph.roots.clone();
        while let Some(goal) = pending.pop() {
            let number = choices[goal as usize];
            if cover.choices[goal as usize].replace(number).is_none() {
                let candidate = &graph.candidates[number as usize];
                cover.cost += u64::from(candidate.cost);
                pending.extend_from_slice(candidate.reads());
            }
        }
        Ok(cover)
    }

    /// The same for choices that nothing vouches for. Fails with a goal whose choice is missing, foreign or cyclic.
    pub fn checked(graph: &CoverGraph, choices: &[Option<u32>]) -> Result<Self, Goal> {
        let (mut done, mut is_open) = (vec![NONE; graph.goals.len()], vec![false; graph.goals.len()]);
        let mut pending: Vec<_> = graph.roots.iter().map(|&root| (root, false)).collect();
        while let Some((goal, is_leaving)) = pending.pop() {
            let index = goal as usize;
            let number =
                choices.get(index).copied().flatten().filter(|it| graph.goals[index].contains(it)).ok_or(goal)?;
            if is_leaving {
                done[index] = number;
            } else if done[index] == NONE {
                if std::mem::replace(&mut is_open[index], true) {
                    return Err(goal);
                }
                pending.push((goal, true));
                pending.extend(graph.candidates[number as usize].reads().iter().map(|&read| (read, false)));
            }
        }
        Self::of(graph, &done)
    }

    pub fn is_optimal(&self) -> bool {
        self.lower_bound == Some(self.cost)
    }
}
