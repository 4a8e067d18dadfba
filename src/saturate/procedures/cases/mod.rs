//! `decide-cases`. Nested selects give each of a few results in some of the cases that their conditions tell apart.
//! They are rebuilt as one select for each result, whose condition may do as it likes in the cases that an outer one hides.

mod formula;
mod hidden;
mod space;
mod subject;
mod test;
mod worlds;

use smallvec::SmallVec;

use super::Skeleton;
use crate::ir::{Domain, Id, Op};
use crate::saturate::Rewriter;
use formula::{Formula, Guards};
pub(super) use hidden::skip_hidden_cases;
use space::{Pricing, Space};
use worlds::Worlds;

/// How many selects are taken together. The next size is tried where they tell too many cases apart.
const SIZES: [usize; 3] = [10, 4, 2];

/// Selects of which only the first has other readers, outermost first, each with the number of its condition.
type Nest = SmallVec<[(Id, usize); 4]>;

/// A result, and where it is the one that is chosen.
type Outcome = (Id, Worlds);

pub(super) fn decide_cases(rewriter: &mut Rewriter, skeleton: &Skeleton) {
    let mut is_inner = Vec::new();
    for root in skeleton.classes_with(Op::Select.bit()).rev() {
        is_inner.resize(rewriter.view.id_limit(), false);
        if is_inner[usize::from(root)] || !may_shrink(skeleton, root) {
            continue;
        }
        let nest = SIZES.into_iter().find_map(|size| decide(rewriter, skeleton, root, size));
        nest.into_iter().flatten().for_each(|(select, _)| is_inner[usize::from(select)] = true);
    }
}

fn is_inner_select(skeleton: &Skeleton, class: Id) -> bool {
    skeleton.private_node(class).is_some_and(|node| node.op == Op::Select)
}

/// Whether there is more to it than one select on one test.
fn may_shrink(skeleton: &Skeleton, select: Id) -> bool {
    let node = skeleton.node(select);
    let has_logic = matches!(skeleton.node(node[0]).op, Op::And | Op::Or | Op::Xor | Op::Select);
    node.width > 1 && (has_logic || is_inner_select(skeleton, node[1]) || is_inner_select(skeleton, node[2]))
}

/// Rebuilds a nest of up to `size` selects where that looks cheaper, and returns it. `None` if it has too many cases.
fn decide(rewriter: &mut Rewriter, skeleton: &Skeleton, root: Id, size: usize) -> Option<Nest> {
    let view = rewriter.view;
    let mut space = Space::new(view, skeleton, rewriter.graph.mode());
    let mut nest: Nest = [(root, space.add(skeleton.node(root)[0]))][..].into();
    let mut results = SmallVec::<[Id; 8]>::new();
    for place in 0..size {
        let Some(&(select, _)) = nest.get(place) else { break };
        for &arm in &skeleton.node(select).operands()[1..] {
            if is_inner_select(skeleton, arm) && nest.len() < size {
                nest.push((arm, space.add(skeleton.node(arm)[0])));
            } else if !results.contains(&arm) {
                results.push(arm);
            }
        }
    }
    if !space.has_repeats && results.len() > nest.len() {
        return Some(nest);
    }
    space.survey()?;
    let outcomes = outcomes(skeleton, &space, &nest, &results);
    let has_shared = space.conditions.iter().any(|it| it.price(Pricing::Reusing) < it.price(Pricing::Afresh));
    for pricing in [Pricing::Afresh, Pricing::Reusing].into_iter().take(1 + usize::from(has_shared)) {
        let Some((chain, last)) = chain(&Guards::new(&space, pricing), outcomes.clone()) else { continue };
        let old: u32 = nest.iter().map(|&(_, condition)| 1 + space.conditions[condition].price(pricing)).sum();
        let new: u32 = chain.iter().map(|(formula, _)| 1 + formula.price).sum();
        // Logic may be shared with other results, where a select cannot.
        if (new, chain.len()) < (old, nest.len()) {
            let value = chain.iter().rev().fold(view.value(last), |rest, (formula, result)| {
                let condition = formula.build(rewriter.graph, view);
                rewriter.graph.op(Op::Select, [condition, view.value(*result), rest])
            });
            rewriter.merge(root, value);
            // A second form, which keeps more of the old conditions, would draw extraction away from the first.
            if new < old {
                break;
            }
        }
    }
    Some(nest)
}

/// The results that are ever chosen.
fn outcomes(skeleton: &Skeleton, space: &Space, nest: &Nest, results: &[Id]) -> Vec<Outcome> {
    let classes = results.iter().copied().chain(nest.iter().map(|&(select, _)| select));
    let mut reached: Vec<Outcome> = classes.map(|class| (class, Worlds::default())).collect();
    reached[results.len()].1 = space.all;
    for (place, &(select, condition)) in nest.iter().enumerate() {
        let (here, holds) = (reached[results.len() + place].1, space.conditions[condition].holds);
        for (arm, worlds) in [(skeleton.node(select)[1], here & holds), (skeleton.node(select)[2], here & !holds)] {
            reached.iter_mut().filter(|(class, _)| *class == arm).for_each(|(_, known)| *known = *known | worlds);
        }
    }
    reached.truncate(results.len());
    reached.retain(|(_, worlds)| !worlds.is_empty());
    reached
}

/// Conditions and their results, outermost first, and the result where none holds. The cheapest to pick out goes first.
fn chain(guards: &Guards, mut outcomes: Vec<Outcome>) -> Option<(Vec<(Formula, Id)>, Id)> {
    let mut chain = Vec::new();
    while outcomes.len() > 1 {
        let open = outcomes.iter().fold(Worlds::default(), |open, &(_, worlds)| open | worlds);
        // Of two, either condition is the inverse of the other.
        let candidates = outcomes.iter().enumerate().take(if outcomes.len() == 2 { 1 } else { usize::MAX });
        let formulas = candidates.filter_map(|(place, &(_, own))| Some((place, guards.separate(own, open & !own)?)));
        let (place, formula) = formulas.min_by_key(|(_, formula)| formula.price)?;
        chain.push((formula, outcomes.remove(place).0));
    }
    Some((chain, outcomes.first()?.0))
}
