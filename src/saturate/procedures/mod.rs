//! Rewrites in Rust. Most read the input's own structure once; two look at every new node.

mod bytes;
mod carries;
mod cases;
mod distances;
mod dots;
mod halves;
mod lanes;
mod logic;
mod permute;
mod ranks;
mod regroup;
mod skeleton;
mod support;
mod tabulate;
mod terms;
mod unread;

use super::Rewriter;
use crate::egraph::Event;
use crate::ir::{Id, Node, Op};
use crate::rules::Procedure;
use skeleton::Skeleton;

/// Runs the procedures that work on the graph as it was imported.
pub(super) fn on_input(rewriter: &mut Rewriter, roots: &[Id]) {
    let skeleton = Skeleton::new(rewriter.view, roots);
    for &procedure in rewriter.rules.procedures() {
        rewriter.run(procedure, |rewriter| match procedure {
            Procedure::RegroupChain => regroup::regroup_chains(rewriter, &skeleton),
            Procedure::TraceBytes => bytes::trace_bytes(rewriter, &skeleton),
            Procedure::ThreeInputLogic => logic::three_input_logic(rewriter, &skeleton),
            Procedure::GatherDots => dots::gather_dots(rewriter, &skeleton),
            Procedure::GatherDistances => distances::gather_distances(rewriter, &skeleton),
            Procedure::CollectTerms => terms::collect_terms(rewriter, &skeleton),
            Procedure::ChainCarries => carries::chain_carries(rewriter, &skeleton),
            Procedure::RankValues => ranks::rank_values(rewriter, &skeleton),
            Procedure::DecideCases => cases::decide_cases(rewriter, &skeleton),
            Procedure::SkipHiddenCases => cases::skip_hidden_cases(rewriter, &skeleton, roots),
            Procedure::KeepLanes => lanes::keep_lanes(rewriter, &skeleton),
            Procedure::TabulateBits => tabulate::tabulate_bits(rewriter, &skeleton),
            Procedure::SkipUnreadBits | Procedure::EquateHalves | Procedure::SourceIdioms => {}
        });
    }
}

#[inline]
pub(super) fn on_node(rewriter: &mut Rewriter, class: Id, node: &Node, fresh: bool) {
    if unread::READERS & node.op.bit() != 0 {
        rewriter.run(Procedure::SkipUnreadBits, |rewriter| {
            rewriter.graph.note(|| Event::Reads(*node));
            unread::skip_unread_bits(rewriter, class, node, fresh);
        });
    } else if (node.op, node.width) == (Op::Pair, 64) && fresh {
        rewriter.run(Procedure::EquateHalves, |rewriter| halves::equate_halves(rewriter, class, node));
    }
}

/// The item that all are equal to.
fn common<T: PartialEq>(mut items: impl Iterator<Item = T>) -> Option<T> {
    let first = items.next()?;
    items.all(|item| item == first).then_some(first)
}
