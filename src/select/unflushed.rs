//! Minima and maxima that keep denormals although the mode flushes them, as they do before gfx9.
//!
//! Flushing keeps order, so a chain of them can run on raw operands and be flushed once at its end. That is free where
//! the reader is arithmetic.

use super::builder::Builder;
use super::goals::Key;
use super::instantiate::Write;
use crate::ir::Id;
use crate::target::{Bank, Inst, Kind, Role, Source, Traits};

impl Builder<'_> {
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
