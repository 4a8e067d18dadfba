//! Numbers for goals, handed out as they are first mentioned.

use rustc_hash::FxHashMap;

use crate::extract::Goal;
use crate::ir::Id;
use crate::target::Bank;

/// What a goal stands for.
///
/// A 16-bit value is in the low half of its register, with garbage above. A one-bit value in an SGPR pair is a lane
/// mask, whose inactive lanes are garbage.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub enum Key {
    Class(Id, Bank),
    /// Constants go by value, so that selection can invent ones that the e-graph lacks.
    Constant {
        bits: u64,
        width: u8,
        bank: Bank,
    },
    /// A constant word of a 64-bit result. What computes the other word may write this one too.
    ConstantWord {
        bits: u64,
        bank: Bank,
        whole: Id,
        index: u8,
    },
    /// In a VGPR, an f32 that becomes the class when denormals are flushed.
    Unflushed(Id),
    /// Both results of one instruction.
    TwoResults(u32),
}

impl Key {
    pub fn class(self) -> Option<Id> {
        if let Key::Class(class, _) | Key::Unflushed(class) = self { Some(class) } else { None }
    }

    /// Its bits and its width, if it is a constant.
    pub fn constant(self) -> Option<(u64, u8)> {
        match self {
            Key::Constant { bits, width, .. } => Some((bits, width)),
            Key::ConstantWord { bits, .. } => Some((bits, 32)),
            _ => None,
        }
    }
}

pub(super) struct Goals {
    pub keys: Vec<Key>,
    /// By goal: whether a root or a candidate reads it.
    is_reached: Vec<bool>,
    of_classes: Vec<[Goal; 3]>,
    others: FxHashMap<Key, Goal>,
}

const UNNAMED: Goal = Goal::MAX;

impl Goals {
    pub fn new(id_limit: usize) -> Self {
        let others = FxHashMap::with_capacity_and_hasher(id_limit, Default::default());
        let (keys, is_reached) = (Vec::with_capacity(id_limit * 2), Vec::with_capacity(id_limit * 2));
        Self { keys, is_reached, of_classes: vec![[UNNAMED; 3]; id_limit], others }
    }

    #[inline]
    pub fn number(&mut self, key: Key) -> Goal {
        let slot = match key {
            Key::Class(id, bank) => &mut self.of_classes[usize::from(id)][bank as usize],
            _ => self.others.entry(key).or_insert(UNNAMED),
        };
        if *slot == UNNAMED {
            *slot = self.keys.len() as Goal;
            self.keys.push(key);
            self.is_reached.push(false);
        }
        *slot
    }

    /// Adds the goal to `pending`, unless it has been there before.
    #[inline]
    pub fn reach(&mut self, goal: Goal, pending: &mut Vec<Goal>) {
        if !std::mem::replace(&mut self.is_reached[goal as usize], true) {
            pending.push(goal);
        }
    }
}
