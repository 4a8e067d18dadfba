//! `skip-hidden-cases`. A select may guard against a case that a later one replaces anyway, with any amount of work
//! between them. That work is built again without the first select.
//!
//! The new values differ from the old in the hidden cases, so they are merged only past the select that hides those.

use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::space::Space;
use crate::egraph::Value;
use crate::ir::{Domain, Id, Op};
use crate::saturate::Rewriter;
use crate::saturate::procedures::Skeleton;

const MAX_PREMISES: usize = 4;

/// A condition has this value wherever some class matters.
#[derive(Debug, Clone, Copy)]
struct Premise {
    condition: Id,
    holds: bool,
    /// More than selects lie between, so that `decide-cases` does not see it.
    is_far: bool,
}

type Premises = SmallVec<[Premise; MAX_PREMISES]>;

pub(crate) fn skip_hidden_cases(rewriter: &mut Rewriter, skeleton: &Skeleton, roots: &[Id]) {
    if skeleton.classes_with(Op::Select.bit()).nth(1).is_none() {
        return;
    }
    let (view, premises) = (rewriter.view, premises(skeleton, roots, rewriter.view.id_limit()));
    // Each equals its class wherever the premises of that hold.
    let mut rebuilt = FxHashMap::<Id, Value>::default();
    for &class in &skeleton.order {
        let (node, own) = (skeleton.node(class), premises[usize::from(class)].as_deref().unwrap_or_default());
        let operand = |id: &Id| rebuilt.get(id).copied().unwrap_or(view.value(*id));
        let is_guarded_select = node.op == Op::Select && own.iter().any(|premise| premise.is_far);
        let value = if is_guarded_select && let Some(holds) = settled(rewriter, skeleton, node[0], own) {
            operand(&node[if holds { 1 } else { 2 }])
        } else if node.operands().iter().any(|id| rebuilt.contains_key(id)) {
            let operands: SmallVec<[Value; 3]> = node.operands().iter().map(operand).collect();
            rewriter.graph.apply(node.op, node.width, &operands)
        } else {
            continue;
        };
        if own.is_empty() {
            rewriter.merge(class, value);
        } else {
            rebuilt.insert(class, value);
        }
    }
}

/// For each class, what all its readers have in common.
fn premises(skeleton: &Skeleton, roots: &[Id], id_limit: usize) -> Vec<Option<Premises>> {
    let mut premises = vec![None; id_limit];
    roots.iter().for_each(|&root| premises[usize::from(root)] = Some(Premises::new()));
    for &class in skeleton.order.iter().rev() {
        let node = skeleton.node(class);
        let mut own = premises[usize::from(class)].clone().filter(|_| !node.op.is_access()).unwrap_or_default();
        own.iter_mut().for_each(|premise| premise.is_far |= node.op != Op::Select);
        for (place, &operand) in node.operands().iter().enumerate() {
            let mut given = own.clone();
            if node.op == Op::Select && place > 0 {
                given.truncate(MAX_PREMISES - 1);
                given.push(Premise { condition: node[0], holds: place == 1, is_far: false });
            }
            match &mut premises[usize::from(operand)] {
                Some(known) => {
                    known.retain(|it| given.iter().any(|new| (new.condition, new.holds) == (it.condition, it.holds)))
                }
                first => *first = Some(given),
            }
        }
    }
    premises
}

/// The value that a condition has wherever the premises hold, if it is always the same.
fn settled(rewriter: &Rewriter, skeleton: &Skeleton, condition: Id, premises: &[Premise]) -> Option<bool> {
    let mut space = Space::new(rewriter.view, skeleton, rewriter.graph.mode());
    let numbers: SmallVec<[usize; MAX_PREMISES]> =
        premises.iter().map(|premise| space.add(premise.condition)).collect();
    space.has_repeats = false;
    let own = space.add(condition);
    space.has_repeats.then(|| space.survey())??;
    let possible = numbers.iter().zip(premises).fold(space.all, |worlds, (&number, premise)| {
        let holds = space.conditions[number].holds;
        worlds & if premise.holds { holds } else { !holds }
    });
    let holds = space.conditions[own].holds;
    [(true, holds), (false, !holds)].into_iter().find(|&(_, worlds)| possible.is_within(worlds)).map(|(value, _)| value)
}
