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
    /// In a VGPR, an f32 that becomes the class when denormals are flushed.
    Unflushed(Id),
    /// Both results of one instruction.
    Dual(u32),
}

impl Key {
    pub fn class(self) -> Option<Id> {
        if let Key::Class(class, _) | Key::Unflushed(class) = self { Some(class) } else { None }
    }
}

pub(super) struct Goals {
    pub keys: Vec<Key>,
    of_classes: Vec<[Goal; 3]>,
    others: FxHashMap<Key, Goal>,
}

const UNNAMED: Goal = Goal::MAX;

impl Goals {
    pub fn new(id_limit: usize) -> Self {
        let others = FxHashMap::with_capacity_and_hasher(48, Default::default());
        Self { keys: Vec::with_capacity(id_limit * 2), of_classes: vec![[UNNAMED; 3]; id_limit], others }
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
        }
        *slot
    }
}
