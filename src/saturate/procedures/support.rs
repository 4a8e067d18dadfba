//! Values that depend on only a few bits of one class, and so can be worked out for every value of those bits.

use smallvec::SmallVec;

use super::Skeleton;
use super::unread::bits_read;
use crate::egraph::View;
use crate::ir::bits::mask;
use crate::ir::{FloatMode, Id, Op, Word, fold};

/// The most operations between the bits and the values.
const MAX_OPERATIONS: usize = 48;

/// How many more classes than it started with the walk back may have open at once.
const MAX_SPREAD: usize = 4;

pub(super) struct Support {
    pub source: Id,
    /// The index is `size` bits of the source, from `low` on.
    pub low: u8,
    pub size: u8,
    /// The bits of the index that make a difference.
    pub bits: u64,
    /// The operations that lie between, each before its operands.
    pub cone: SmallVec<[Id; 16]>,
}

/// What the classes of a cone hold for one index. Bits that nothing reads may be wrong.
pub(super) struct Values<'v> {
    view: &'v View,
    known: SmallVec<[(Id, u64); 16]>,
}

impl Values<'_> {
    pub fn of(&self, class: Id) -> u64 {
        let known = || self.known.iter().rev().find(|&&(known, _)| known == class).map(|&(_, bits)| bits);
        self.view.constant(class).or_else(known).expect("a cone has the operands of its operations")
    }
}

impl Support {
    /// The earliest run of at most `max_size` bits that decides the wanted bits of some classes.
    pub fn of(view: &View, skeleton: &Skeleton, wanted: &[(Id, u64)], max_size: u8) -> Option<Self> {
        let mut open = SmallVec::<[(Id, u64); 8]>::new();
        wanted.iter().for_each(|&(class, bits)| want(view, &mut open, class, bits));
        let (mut cone, mut found) = (SmallVec::<[Id; 16]>::new(), None);
        let is_leaf = |class: Id| matches!(skeleton.node(class).op, Op::Input) || skeleton.node(class).op.is_access();
        while open.len() <= wanted.len() + MAX_SPREAD && cone.len() <= MAX_OPERATIONS {
            if let [(source, bits)] = open[..]
                && (1..=max_size).contains(&span(bits))
                && matches!(view.width(source), 16 | 32)
            {
                found = Some((source, bits, cone.len()));
            }
            let latest = (0..open.len()).max_by_key(|&index| skeleton.place(open[index].0));
            let leaves = open.iter().filter(|&&(class, _)| is_leaf(class)).count();
            let Some(latest) = latest.filter(|&latest| leaves < 2 && !is_leaf(open[latest].0)) else { break };
            let (class, bits) = open.swap_remove(latest);
            let node = skeleton.node(class);
            cone.push(class);
            for (index, &operand) in node.operands().iter().enumerate() {
                want(view, &mut open, operand, bits_read(view, node, index, bits));
            }
        }
        let (source, bits, operations) = found?;
        let low = bits.trailing_zeros() as u8;
        cone.truncate(operations);
        Some(Self { source, low, size: span(bits), bits: bits >> low, cone })
    }

    pub fn indices(&self) -> std::ops::RangeInclusive<u64> {
        0..=mask(self.size)
    }

    /// `None` if the hardware leaves some bits open, as of a NaN.
    pub fn evaluate<'v>(&self, view: &'v View, skeleton: &Skeleton, mode: FloatMode, index: u64) -> Option<Values<'v>> {
        let mut values = Values { view, known: SmallVec::new() };
        let facts = view.facts(self.source);
        values.known.push((self.source, index << self.low & facts.max() | facts.ones));
        for &class in self.cone.iter().rev() {
            let node = skeleton.node(class);
            let word = |&operand: &Id| Word { bits: values.of(operand), width: view.width(operand) };
            let operands: SmallVec<[Word; 3]> = node.operands().iter().map(word).collect();
            // The walk did not follow bits that are known.
            let facts = view.facts(class);
            values.known.push((class, fold(node.op, node.width, &operands, mode)? & facts.max() | facts.ones));
        }
        Some(values)
    }
}

/// How many bits lie from the lowest that is set to the highest.
pub(super) fn span(bits: u64) -> u8 {
    64u32.saturating_sub(bits.leading_zeros() + bits.trailing_zeros()) as u8
}

fn want(view: &View, open: &mut SmallVec<[(Id, u64); 8]>, class: Id, bits: u64) {
    let facts = view.facts(class);
    let bits = bits & !(facts.zeros | facts.ones);
    match open.iter_mut().find(|(known, _)| *known == class) {
        Some((_, wanted)) => *wanted |= bits,
        None => open.extend(view.constant(class).is_none().then_some((class, bits))),
    }
}
