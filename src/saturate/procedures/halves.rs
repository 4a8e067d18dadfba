//! `equate-halves`. The import takes each pair apart, so readers hold its halves and never see the whole. When a rule
//! gives the whole another pair, this is how they get the new halves.
//!
//! Only pairs of words are equated. With pairs of 16-bit halves, as in products, the new cycles mislead `greedy`.

use crate::egraph::Event;
use crate::ir::{Id, Node, Op};
use crate::saturate::Rewriter;

/// Makes the halves of a pair equal to those of another pair in its class.
pub(super) fn equate_halves(rewriter: &mut Rewriter, class: Id, pair: &Node) {
    let view = rewriter.view;
    let Some(other) = view.nodes_of(class, Op::Pair).find(|&other| other != pair) else { return };
    rewriter.graph.note(|| Event::RestsOn([*other, *pair]));
    for half in 0..2 {
        rewriter.merge(other[half], view.value(pair[half]));
    }
}
