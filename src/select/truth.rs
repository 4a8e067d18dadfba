//! The instruction that takes a truth table, for any class that is a bitwise function of up to three others.

use std::cmp::Reverse;

use smallvec::SmallVec;

use super::build::Builder;
use super::reads::{LOGIC, Reads};
use crate::egraph::{Cut, Truth, View};
use crate::ir::{Id, Op};
use crate::target::Inst;

/// How many cuts a class keeps. Those that cover most come first.
const MAX_CUTS: usize = 6;
/// Operands mostly come before their users. The second pass serves classes that rules made.
const PASSES: usize = 2;

pub(super) type Cuts = SmallVec<[Cut; 2]>;

/// For each class.
pub(super) fn all_cuts(view: &View) -> Vec<Cuts> {
    let mut all = vec![Cuts::new(); view.id_limit()];
    let is_logic = |&class: &Id| view.has(class, LOGIC) && matches!(view.width(class), 16 | 32);
    let classes: Vec<Id> = view.ids().filter(is_logic).filter(|&class| view.constant(class).is_none()).collect();
    for _ in 0..PASSES {
        for &class in &classes {
            all[usize::from(class)] = cuts_of(view, class, &all);
        }
    }
    all
}

fn cuts_of(view: &View, class: Id, known: &[Cuts]) -> Cuts {
    let of =
        |operand: Id| std::iter::once(Cut::trivial(view, operand)).chain(known[usize::from(operand)].iter().copied());
    let mut cuts = Cuts::new();
    for node in view.nodes(class).iter().filter(|node| node.op.bit() & LOGIC != 0) {
        for (cut, other) in of(node[0]).flat_map(|left| of(node[1]).filter_map(move |right| left.joined(&right))) {
            let leaves = &cut.leaves[..cut.count];
            let is_same =
                |it: &Cut| it.count == cut.count && it.leaves[..it.count].iter().all(|it| leaves.contains(it));
            if leaves.contains(&class) || cuts.iter().any(is_same) {
                continue;
            }
            let truth = match node.op {
                Op::And => cut.truth & other,
                Op::Or => cut.truth | other,
                _ => cut.truth ^ other,
            };
            cuts.push(Cut { truth, size: cut.size.min(u16::MAX.into()) + 1, ..cut });
        }
    }
    cuts.sort_by_key(|cut| Reverse(cut.size));
    cuts.truncate(MAX_CUTS);
    cuts
}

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
