//! The instructions that copy registers: one word, or an aligned pair at once where the processor can.

use smallvec::SmallVec;

use crate::target::{Bank, Encoding, Features, Inst, Placed, Processor, Role, Source};

/// A copy of one register to another of its bank.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) struct Move {
    pub to: u16,
    pub from: u16,
}

/// A move of `count` registers, or of a constant to them.
pub(super) fn plain_move(processor: &'static Processor, bank: Bank, count: u16, to: u16, from: Source<u16>) -> Placed {
    let role = match (bank, count) {
        (Bank::Vgpr, _) => Role::VectorMove,
        (_, 1) => Role::ScalarMove,
        _ => Role::WideScalarMove,
    };
    let inst = Inst::new(processor.table().playing(role), &[from.into()]);
    Placed { inst, result: to, carry: 0, encoding: Encoding::Short }
}

/// Moves within a bank that are to happen as if all at once.
pub(super) struct Moves {
    processor: &'static Processor,
    bank: Bank,
    pending: SmallVec<[Move; 8]>,
}

impl Moves {
    pub fn new(processor: &'static Processor, bank: Bank, moves: impl IntoIterator<Item = Move>) -> Self {
        let pending = moves.into_iter().filter(|it| it.to != it.from).collect();
        Self { processor, bank, pending }
    }

    pub fn bank(&self) -> Bank {
        self.bank
    }

    pub fn is_empty(&self) -> bool {
        self.pending.is_empty()
    }

    /// Takes one or two moves that overwrite nothing which the others need. `None` if only cycles are left.
    pub fn take_ready(&mut self) -> Option<Placed> {
        let is_ready = |group: &[Move]| {
            let mut others = self.pending.iter().filter(|other| !group.contains(other));
            others.all(|other| group.iter().all(|own| own.to != other.from))
        };
        // A move that has a partner goes alone only if nothing else can go.
        let mut lone = None;
        let mut parted = None;
        for &own in &self.pending {
            let joined = self.joined_with_partner(own);
            match joined {
                Some((both, placed)) if is_ready(&both) => {
                    self.pending.retain(|other| !both.contains(other));
                    return Some(placed);
                }
                Some(_) if parted.is_none() && is_ready(&[own]) => parted = Some(own),
                None if is_ready(&[own]) => {
                    lone = Some(own);
                    break;
                }
                _ => {}
            }
        }
        let own = lone.or(parted)?;
        self.pending.retain(|other| *other != own);
        Some(self.single(own))
    }

    /// How many spare registers [`Self::break_cycle`] can use.
    pub fn spare_count(&self) -> u16 {
        1 + u16::from(self.joined_with_partner(self.pending[0]).is_some())
    }

    /// Copies the sources of the first moves to `count` spare registers, from which they are then read.
    pub fn break_cycle(&mut self, spare: u16, count: u16) -> Placed {
        let first = self.pending[0];
        let sources = match self.joined_with_partner(first) {
            Some(([low, high], _)) if count == 2 => [low.from, high.from],
            _ => [first.from; 2],
        };
        let saves = [Move { to: spare, from: sources[0] }, Move { to: spare + 1, from: sources[1] }];
        for waiting in &mut self.pending {
            if let Some(save) = saves[..count.into()].iter().find(|save| save.from == waiting.from) {
                waiting.from = save.to;
            }
        }
        match count {
            1 => self.single(saves[0]),
            _ => self.joined(saves).expect("these sources could be joined for another pair"),
        }
    }

    fn single(&self, Move { to, from }: Move) -> Placed {
        plain_move(self.processor, self.bank, 1, to, Source::Register(self.bank, from))
    }

    /// The moves to both words of an aligned pair, low word first, and the one instruction that does them.
    fn joined_with_partner(&self, own: Move) -> Option<([Move; 2], Placed)> {
        let partner = *self.pending.iter().find(|other| other.to == own.to ^ 1)?;
        let both = if own.to < partner.to { [own, partner] } else { [partner, own] };
        Some((both, self.joined(both)?))
    }

    fn joined(&self, [low, high]: [Move; 2]) -> Option<Placed> {
        let has_pair_moves = self.bank == Bank::Sgpr || self.processor.has(Features::PACKED_F32);
        let words = [low.from, high.from].map(|from| Source::Register(self.bank, from));
        has_pair_moves.then(|| Placed::pair_move((self.bank, low.to), words, self.processor))?
    }
}
