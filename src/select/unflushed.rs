//! Minima and maxima that keep denormals although the mode flushes them, as they do before gfx9.
//!
//! Flushing keeps order, so a chain of them can run on raw operands and be flushed once at its end. That is free where
//! the reader is arithmetic.

use super::build::Builder;
use super::goals::Key;
use super::reads::Reads;
use super::writes::Write;
use crate::ir::float::class;
use crate::ir::{Id, Op};
use crate::target::{Bank, Inst, Kind, Role, Row, Source, Traits};

const EXTREMES: u128 = Op::FMin.bit() | Op::FMax.bit() | Op::FMed3.bit();

impl Builder<'_> {
    fn is_extreme(&self, class: Id) -> bool {
        self.keeps_denormals && self.view.width(class) == 32 && self.view.has(class, EXTREMES)
    }

    /// Adds the reads of values that only flushing would turn into the class, if the row can do with those.
    pub fn unflushed_reads(&mut self, row: &Row, index: usize, class: Id, ways: &mut Reads) {
        let (view, op) = (self.view, row.meaning.pattern[row.meaning.term].op);
        let accepts =
            if row.has(Traits::QUIET) { self.is_unflushed() } else { op.follows_denormal_mode() || op == Op::FCmp };
        if !accepts || row.operands[index] != Kind::F32 || row.literal == Some(index) {
            return;
        }
        if self.is_extreme(class) {
            ways.push(Source::Register(Bank::Vgpr, self.goals.number(Key::Unflushed(class))).into());
        }
        let signals = self.graph.min_max_hazards(32) & class::SIGNALLING;
        for node in view.nodes_of(class, Op::Canonicalize).filter(|node| view.facts(node[0]).classes() & signals == 0) {
            self.record.pass(class, node);
            self.class_reads(row, index, node[0], false, ways);
        }
    }

    pub fn unflushed_candidates(&mut self, class: Id) {
        let selector = self.selector;
        self.for_each_match(&selector.tries[Bank::Vgpr as usize], class, |this, recipe, bindings| {
            if selector.recipes[usize::from(recipe)].row.has(Traits::QUIET) {
                this.instantiate(recipe, bindings, Write::WHOLE);
            }
        });
    }

    /// Offers the product of 1 and the unflushed form of the class.
    pub fn flush_candidate(&mut self, class: Id) {
        if self.is_extreme(class) {
            let processor = self.selector.processor;
            let row = processor.table().playing(Role::Product);
            let raw = Source::Register(Bank::Vgpr, self.goals.number(Key::Unflushed(class)));
            let one = processor.immediate(Kind::F32, 1f32.to_bits().into()).expect("1.0 is inline");
            self.offer_instruction(&Inst::new(row, &[one.into(), raw.into()]), &row.meaning);
        }
    }
}
