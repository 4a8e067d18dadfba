//! Lanes that each look up one small table, by `v_perm_b32` with the indices as its selectors.

use smallvec::SmallVec;

use super::gather::{Each, Gatherer, size_of};
use super::lane::Lane;
use super::swar::{lowered, on_halves, splat};
use crate::egraph::Value;
use crate::ir::bits::mask;
use crate::ir::{Domain, Id, Op, term};
use crate::saturate::procedures::permute::permuted;
use crate::saturate::procedures::support::Support;
use crate::target::Features;

/// One permute reads eight bytes, and two with a choice between them sixteen.
const MAX_INDEX_BITS: u8 = 4;

/// A function of fewer operations than this is as cheap to compute.
const MIN_OPERATIONS: usize = 4;

/// The most selects that one look-up is written with.
const MAX_SELECTS: usize = 16;

type Entries = SmallVec<[Lane; 16]>;

impl Gatherer<'_, '_> {
    pub(super) fn looked_up(&mut self, classes: &[Option<Id>]) -> Option<Value> {
        let size = size_of(classes);
        if size < 8 || !self.has(Features::GFX8) {
            return None;
        }
        let (mut indices, mut shared) = (Each::new(), None);
        for &class in classes {
            let Some(class) = class else {
                indices.push(Lane::constant(0, size));
                continue;
            };
            let (support, entries) = self.constant_table(class, size).or_else(|| self.chosen_table(class, size))?;
            indices.push(Lane { care: mask(size), ..Lane::field(support.source, support.low.into(), support.size) });
            if *shared.get_or_insert_with(|| entries.clone()) != entries {
                return None;
            }
        }
        let (entries, indices) = (shared?, self.gather(&indices)?);
        match (size, entries.len()) {
            _ if (0..).zip(&entries).all(|(index, &entry)| entry == Lane::constant(index, size)) => Some(indices),
            (8, _) => self.bytes_at(&entries, indices),
            (_, ..=4) => self.halves_at(&entries, indices),
            _ => {
                let mut plane = |at: i32| {
                    let byte = |it: &Lane| {
                        let [keep, ones] = [it.keep, it.ones].map(|bits| bits >> at & 0xff);
                        Lane { offset: it.offset + at, keep, ones, care: 0xff, ..*it }
                    };
                    self.bytes_at(&entries.iter().map(byte).collect::<Entries>(), indices)
                };
                let planes = [plane(0)?, plane(8)?];
                Some(permuted(self.graph, planes, [0, 4, 2, 6]))
            }
        }
    }

    /// The values of a class that depends on only a few bits.
    fn constant_table(&self, class: Id, size: u8) -> Option<(Support, Entries)> {
        let support = Support::of(self.view, self.skeleton, &[(class, mask(size))], MAX_INDEX_BITS)?;
        if support.cone.len() < MIN_OPERATIONS {
            return None;
        }
        let entry = |index| {
            let values = support.evaluate(self.view, self.skeleton, self.graph.mode(), index)?;
            Some(Lane::constant(values.of(class), size))
        };
        let entries = support.indices().map(entry).collect::<Option<_>>()?;
        Some((support, entries))
    }

    /// The fields among which selects, or a shift, choose by a few bits.
    fn chosen_table(&self, class: Id, size: u8) -> Option<(Support, Entries)> {
        let (mut deciders, mut pending) = (SmallVec::<[(Id, u64); MAX_SELECTS]>::new(), vec![class]);
        while let Some(node) = pending.pop().map(|class| self.skeleton.node(class)) {
            match node.op {
                Op::Select if deciders.len() == MAX_SELECTS => return None,
                Op::Select => {
                    deciders.push((node[0], 1));
                    pending.extend([node[1], node[2]]);
                }
                Op::LShr if self.view.constant(node[1]).is_none() => deciders.push((node[1], (node.width - 1).into())),
                _ => {}
            }
        }
        let support = Support::of(self.view, self.skeleton, &deciders, MAX_INDEX_BITS)?;
        let entry = |index| {
            let values = support.evaluate(self.view, self.skeleton, self.graph.mode(), index)?;
            let mut class = class;
            let field = loop {
                let node = self.skeleton.node(class);
                match node.op {
                    Op::Select => class = node[2 - values.of(node[0]) as usize],
                    Op::LShr => break Lane::field(node[0], (values.of(node[1]) % u64::from(node.width)) as i32, size),
                    _ => break Lane::field(class, 0, size),
                }
            };
            Some(field.followed(self.view, self.skeleton))
        };
        let entries = support.indices().map(entry).collect::<Option<_>>()?;
        Some((support, entries))
    }

    /// The two words that hold up to eight bytes of a table.
    fn table_words(&mut self, entries: &[Lane], size: u8) -> Option<[Value; 2]> {
        let count = usize::from(32 / size);
        let mut words = entries.chunks(count).map(|entries| {
            let padded: Each<Lane> = (0..count).map(|index| entries.get(index).copied().unwrap_or_default()).collect();
            self.gather(&padded)
        });
        let low = words.next()??;
        Some([low, words.next().unwrap_or(Some(low))?])
    }

    /// For each byte of the indices, that entry.
    fn bytes_at(&mut self, entries: &[Lane], indices: Value) -> Option<Value> {
        if entries.iter().all(|entry| !entry.reads() && entry.ones == entries[0].ones) {
            return Some(self.graph.constant(32, splat(entries[0].ones, 8)));
        }
        if entries.len() <= 8 {
            let [low, high] = self.table_words(entries, 8)?;
            return Some(term!(self.graph, (Perm high low indices)));
        }
        let selectors = self.graph.op_with(Op::And, indices, splat(7, 8));
        let (first, second) = (self.bytes_at(&entries[..8], selectors)?, self.bytes_at(&entries[8..], selectors)?);
        let tops = lowered(self.graph, indices, -4);
        Some(self.swar(8).choice(tops, second, first))
    }

    /// For each half of the indices, that entry of up to four.
    fn halves_at(&mut self, entries: &[Lane], indices: Value) -> Option<Value> {
        let [low, high] = self.table_words(entries, 16)?;
        // Entry `n` is bytes `2n` and `2n + 1`.
        let [stride, first] = [0x0202, 0x0100].map(|bits| self.graph.constant(32, splat(bits, 16)));
        let scaled = on_halves(self.graph, Op::Mul, &[indices, stride]);
        let selectors = on_halves(self.graph, Op::Add, &[scaled, first]);
        Some(term!(self.graph, (Perm high low selectors)))
    }
}
