//! The instruction that takes a truth table, for any class that is a bitwise function of up to three others.

use super::builder::{Builder, Reads};
use super::forms::LOGIC;
use crate::egraph::Truth;
use crate::ir::Id;
use crate::target::Inst;

/// A cut's first leaf is the lowest bit of an entry's number, and the instruction's first operand the highest.
fn reversed(truth: Truth) -> u8 {
    (0..8u8).fold(0, |table, entry| table | (truth >> (entry.reverse_bits() >> 5) & 1) << entry)
}

impl Builder<'_> {
    pub fn truth_table_candidates(&mut self, class: Id) {
        let Some(row) = self.selector.truth_table else { return };
        self.record.pass_each(self.view, class, LOGIC);
        // One operator has a shorter instruction.
        for cut in self.cuts[usize::from(class)].clone().into_iter().filter(|cut| cut.size > 1) {
            let mut ways: [Reads; 3] = Default::default();
            for (index, ways) in ways.iter_mut().enumerate() {
                match cut.leaves[..cut.count].get(index) {
                    Some(&leaf) => self.class_reads(row, index, leaf, false, ways),
                    None => self.constant_reads(row, index, 0, 32, ways),
                }
            }
            let mut inst = Inst::new(row, &[]);
            inst.immediate = reversed(cut.truth);
            self.offer_with_operands(inst, &row.meaning, &ways);
        }
    }
}
