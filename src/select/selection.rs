//! The cover graph, and what each of its candidates means.

use super::goals::Key;
use super::record::Record;
use crate::extract::{CoverGraph, Goal};
use crate::target::{Inst, Use};

/// What choosing a candidate means.
#[derive(Debug, Clone, Copy)]
pub enum Action {
    /// The goal is the instruction's result.
    Execute(Inst<Goal>, &'static Use),
    /// The goal is the instruction's second result.
    ExecuteForFlag(Inst<Goal>),
    /// The goal is the second result of a [`Key::TwoResults`].
    FlagOf(Goal),
    /// The goal is in the register of this input.
    Input(usize),
    /// The goal is in the registers of another.
    Same(Goal),
    /// The goal is one word of a 64-bit one: 0 is the low word.
    Word(Goal, usize),
    /// The goal is 64 bits wide, and made of these two.
    Pair([Goal; 2]),
}

impl Action {
    pub fn instruction(&self) -> Option<&Inst<Goal>> {
        if let Action::Execute(inst, _) | Action::ExecuteForFlag(inst) = self { Some(inst) } else { None }
    }
}

#[derive(Debug, Clone)]
pub struct Selection {
    pub graph: CoverGraph,
    /// One for each candidate.
    pub actions: Vec<Action>,
    /// One for each goal.
    pub keys: Vec<Key>,
    /// No goal had more candidates than it may keep.
    pub is_whole: bool,
    /// Present if the graph keeps a journal.
    pub record: Option<Box<Record>>,
}

impl Selection {
    /// The goal of an instruction with two results, if the action takes one of them.
    pub fn both_results(&self, action: &Action) -> Option<Goal> {
        let (Action::Same(goal) | Action::FlagOf(goal)) = *action else { return None };
        matches!(self.keys[goal as usize], Key::TwoResults(_)).then_some(goal)
    }
}
