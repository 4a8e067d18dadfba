//! What a lane holds, followed back through the operations that only move and mask bits.

use crate::egraph::{Value, View};
use crate::ir::bits::mask;
use crate::ir::{Id, Op};
use crate::saturate::procedures::Skeleton;

/// How many operations are looked through.
const MAX_STEPS: usize = 24;

/// Bit `n` of a lane is bit `n + offset` of the class where `keep` has it, and elsewhere that of `ones`.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Hash)]
pub(super) struct Lane {
    pub class: Id,
    pub offset: i32,
    pub keep: u64,
    pub ones: u64,
    /// The bits that matter. The others may come out as anything.
    pub care: u64,
    /// The bits of the class, a word, that are flipped first. Such a lane is followed no further.
    pub flipped: u64,
}

/// Moves bits up, or down by a negative amount.
pub(super) fn raised(bits: u64, by: i32) -> u64 {
    if by < 0 { bits.unbounded_shr(by.unsigned_abs()) } else { bits.unbounded_shl(by.unsigned_abs()) }
}

impl Lane {
    /// `size` bits of a class.
    pub fn field(class: Id, offset: i32, size: u8) -> Self {
        Self { class, offset, keep: mask(size), care: mask(size), ..Self::default() }
    }

    pub fn constant(bits: u64, size: u8) -> Self {
        Self { ones: bits & mask(size), care: mask(size), ..Self::default() }
    }

    /// The low bits of a value.
    pub fn of(value: Value, size: u8) -> Self {
        match value {
            Value::Constant(word) => Self::constant(word.bits, size),
            Value::Class { id, .. } => Self::field(id, 0, size),
        }
    }

    /// The same bits higher up in the lane, above zeros.
    pub fn moved_up(self, by: u8) -> Self {
        Self { offset: self.offset - i32::from(by), keep: self.keep << by, ones: self.ones << by, ..self }
    }

    /// Whether it takes any bit from its class.
    pub fn reads(&self) -> bool {
        self.keep != 0
    }

    /// The bits that it takes, where the class has them.
    pub fn read(&self) -> u64 {
        raised(self.keep, self.offset)
    }

    /// The same, but zero wherever it took a bit of the class other than these.
    fn within(self, bits: u64) -> Self {
        Self { keep: self.keep & raised(bits, -self.offset), ..self }
    }

    /// The same, but one wherever it took one of these bits of the class.
    fn with_ones(self, bits: u64) -> Self {
        Self { ones: self.ones | self.within(bits).keep, ..self.within(!bits) }
    }

    /// The lane in terms of the class that computes its bits.
    pub fn followed(mut self, view: &View, skeleton: &Skeleton) -> Self {
        if self.flipped != 0 {
            return self;
        }
        for steps in 0.. {
            if !self.reads() {
                break;
            }
            let facts = view.facts(self.class);
            self = self.within(mask(facts.width));
            if self.read() & !(facts.zeros | facts.ones) == 0 {
                self = self.with_ones(facts.ones).within(0);
                break;
            }
            match self.step(view, skeleton) {
                Some(next) if steps < MAX_STEPS => self = next,
                _ => return self,
            }
        }
        Self { ones: self.ones, care: self.care, ..Self::default() }
    }

    /// The lane in terms of an operand of its class.
    fn step(self, view: &View, skeleton: &Skeleton) -> Option<Self> {
        let (node, read) = (skeleton.node(self.class), self.read());
        let width = node.width;
        let from = |lane: Self, index: usize, by: i32| Self { class: node[index], offset: lane.offset + by, ..lane };
        let count = |index: usize| view.constant(node[index]).map(|bits| (bits % u64::from(width)) as u8);
        let is_below = |size: u8| read & !mask(size) == 0;
        let may_be_set = |index: usize| view.facts(node[index]).max();
        // The operand whose bits come through, since the other has none among these.
        let lone = |bits: u64| (0..2).find(|&side| may_be_set(1 - side) & bits == 0).map(|side| from(self, side, 0));
        match node.op {
            Op::And => view.with_constant(node).map(|(class, bits)| Self { class, ..self.within(bits) }),
            Op::Or if let Some((class, bits)) = view.with_constant(node) => {
                Some(Self { class, ..self.with_ones(bits) })
            }
            Op::Or | Op::Xor => lone(read),
            Op::Add if may_be_set(0) & may_be_set(1) == 0 => lone(read),
            Op::Bfi => match view.constant(node[0])? & read {
                0 => Some(from(self, 2, 0)),
                chosen => (chosen == read).then(|| from(self, 1, 0)),
            },
            Op::Shl => Some(from(self, 0, -i32::from(count(1)?))),
            Op::LShr => Some(from(self, 0, count(1)?.into())),
            Op::AShr => count(1).filter(|&by| is_below(width - by)).map(|by| from(self, 0, by.into())),
            Op::Ubfe => Some(from(self.within(mask(count(2)?)), 0, count(1)?.into())),
            Op::Sbfe => {
                let (offset, size) = count(1).zip(count(2))?;
                is_below(size.min(width - offset)).then(|| from(self, 0, offset.into()))
            }
            Op::Fshr if is_below(width - count(2)?) => Some(from(self, 1, count(2)?.into())),
            Op::Fshr if read & mask(width - count(2)?) == 0 => Some(from(self, 0, -i32::from(width - count(2)?))),
            Op::Trunc | Op::ZExt if view.width(node[0]) > 1 => Some(from(self, 0, 0)),
            Op::SExt if view.width(node[0]) > 1 && is_below(view.width(node[0])) => Some(from(self, 0, 0)),
            Op::Hi => Some(from(self, 0, width.into())),
            Op::Pair if is_below(width / 2) => Some(from(self, 0, 0)),
            Op::Pair if read & mask(width / 2) == 0 => Some(from(self, 1, -i32::from(width / 2))),
            Op::Perm => {
                // One byte, wherever the selector takes it from.
                let at = read.trailing_zeros() as i32 & !7;
                let selector = (view.constant(node[2])? >> at & 0xff) as i32;
                let side = usize::from(selector < 4);
                (selector < 8 && read >> at <= 0xff).then(|| from(self, side, 8 * (selector % 4) - at))
            }
            _ => None,
        }
    }
}
