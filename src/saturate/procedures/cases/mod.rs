//! `decide-cases`. Nested selects give each of a few results in some of the cases that their conditions tell apart.
//! They are rebuilt with conditions that may do as they like in the cases that an outer select hides.

mod formula;
mod hidden;
mod space;
mod subject;
mod test;
mod tree;
mod worlds;

use rustc_hash::FxHashSet;
use smallvec::SmallVec;

use super::Skeleton;
use crate::ir::{Id, Op};
use crate::saturate::Rewriter;
use formula::Guards;
pub(super) use hidden::skip_hidden_cases;
use space::{Pricing, Space};
use tree::Nest;

/// How many selects are taken together. The next size is tried where they tell too many cases apart.
const SIZES: [usize; 3] = [10, 4, 2];

pub(super) fn decide_cases(rewriter: &mut Rewriter, skeleton: &Skeleton) {
    let mut inner = FxHashSet::default();
    for root in skeleton.classes_with(Op::Select.bit()).rev() {
        if inner.contains(&root) || !may_shrink(skeleton, root) {
            continue;
        }
        let members = SIZES.into_iter().find_map(|size| decide(rewriter, skeleton, root, size)).unwrap_or_default();
        inner.extend(members.selects);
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

/// The classes of a nest's selects, and its distinct results.
#[derive(Default)]
struct Members {
    selects: SmallVec<[Id; 8]>,
    results: SmallVec<[Id; 8]>,
}

/// Takes in a select, and those that only it reads, until there are `size`.
fn gather(skeleton: &Skeleton, select: Id, size: usize, space: &mut Space, members: &mut Members) -> Nest {
    members.selects.push(select);
    let node = skeleton.node(select);
    let condition = space.add(node[0]);
    let arms = [node[1], node[2]].map(|arm| {
        if is_inner_select(skeleton, arm) && members.selects.len() < size {
            return gather(skeleton, arm, size, space, members);
        }
        members.results.extend((!members.results.contains(&arm)).then_some(arm));
        Nest::Result(arm)
    });
    Nest::Select(condition, Box::new(arms))
}

/// Rebuilds a nest of up to `size` selects where that looks cheaper. `None` if it has too many cases.
fn decide(rewriter: &mut Rewriter, skeleton: &Skeleton, root: Id, size: usize) -> Option<Members> {
    let (mut space, mut members) = (Space::new(rewriter.view, skeleton, rewriter.graph.mode()), Members::default());
    let nest = gather(skeleton, root, size, &mut space, &mut members);
    let has_repeated_result = members.results.len() <= members.selects.len();
    if !space.has_repeats && !has_repeated_result {
        return Some(members);
    }
    space.survey()?;
    space.subjects.iter_mut().for_each(|subject| subject.mark(rewriter.graph.mode()));
    let conditions = &space.conditions;
    let has_shared = conditions.iter().any(|it| it.price(Pricing::Reusing) < it.price(Pricing::Afresh));
    for pricing in [Pricing::Afresh, Pricing::Reusing].into_iter().take(1 + usize::from(has_shared)) {
        let (guards, old) = (Guards::new(&space, pricing), nest.price(conditions, pricing));
        let pruned = nest.pruned(conditions, &guards, space.all);
        let chained = (members.selects.len() > 1).then(|| nest.chained(conditions, &guards, space.all)).flatten();
        let tree = chained.filter(|chained| chained.price() < pruned.price()).unwrap_or(pruned);
        if tree.price() < old {
            let value = tree.build(rewriter.graph, rewriter.view);
            rewriter.merge(root, value);
        }
        // A second form, which keeps more of the old conditions, would draw extraction away from the first.
        if tree.price().0 < old.0 {
            break;
        }
    }
    Some(members)
}
