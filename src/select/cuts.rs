//! Each class as bitwise functions of up to three others.

use std::cmp::Reverse;

use smallvec::SmallVec;

use super::forms::LOGIC;
use crate::egraph::{Cut, View};
use crate::ir::{Id, Op};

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
