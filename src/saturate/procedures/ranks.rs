//! `rank-values`. A network of minima and maxima is known by what it does to zeros and ones. One that gives the value of
//! some rank among its inputs is rebuilt by insertion, where each place takes one median.

use indexmap::IndexMap;
use rustc_hash::{FxBuildHasher, FxHashMap};
use smallvec::SmallVec;

use super::Skeleton;
use crate::egraph::{Graph, Value};
use crate::ir::float::class;
use crate::ir::{Domain, Id, Op};
use crate::saturate::Rewriter;

/// Bit `n` is a value where the inputs are the bits of `n`.
const INPUTS: [u64; 6] = [
    0xaaaa_aaaa_aaaa_aaaa,
    0xcccc_cccc_cccc_cccc,
    0xf0f0_f0f0_f0f0_f0f0,
    0xff00_ff00_ff00_ff00,
    0xffff_0000_ffff_0000,
    0xffff_ffff_0000_0000,
];
/// The most operations in a network, with those that are shared counted at each use.
const MAX_SIZE: usize = 200;

/// The operators of one order.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
struct Ranking {
    min: Op,
    median: Op,
    max: Op,
}

const RANKINGS: [Ranking; 3] = [
    Ranking { min: Op::UMin, median: Op::UMed3, max: Op::UMax },
    Ranking { min: Op::SMin, median: Op::SMed3, max: Op::SMax },
    Ranking { min: Op::FMin, median: Op::FMed3, max: Op::FMax },
];

#[derive(Debug, Clone)]
struct Network {
    ranking: Ranking,
    /// Sorted.
    inputs: SmallVec<[Id; INPUTS.len()]>,
    size: usize,
}

/// The classes that rank the same inputs, each with its rank.
#[derive(Debug, Default)]
struct Group {
    members: SmallVec<[(Id, usize); 4]>,
    has_waste: bool,
}

pub(super) fn rank_values(rewriter: &mut Rewriter, skeleton: &Skeleton) {
    let view = rewriter.view;
    let mut networks = FxHashMap::<Id, Network>::default();
    let mut groups = IndexMap::<_, Group, FxBuildHasher>::default();
    for class in
        skeleton.classes_with(RANKINGS.iter().fold(0, |ops, ranking| ops | ranking.min.bit() | ranking.max.bit()))
    {
        let node = skeleton.node(class);
        let Some(ranking) = RANKINGS.into_iter().find(|ranking| [ranking.min, ranking.max].contains(&node.op)) else {
            continue;
        };
        let mut network = Network { ranking, inputs: SmallVec::new(), size: 1 };
        for operand in node.operands() {
            let inner = networks.get(operand).filter(|inner| inner.ranking == ranking);
            network.inputs.extend_from_slice(inner.map_or(std::slice::from_ref(operand), |inner| &inner.inputs));
            network.size += inner.map_or(0, |inner| inner.size);
        }
        network.inputs.sort();
        network.inputs.dedup();
        let is_regular = !node.op.is_arithmetic() || rewriter.graph.mode().is_regular_at(node.width);
        if network.inputs.len() > INPUTS.len() || network.size > MAX_SIZE || !is_regular {
            continue;
        }
        let may_be_nan = |&input: &Id| node.op.is_arithmetic() && view.facts(input).classes() & class::NAN != 0;
        let has_nans = network.inputs.iter().any(may_be_nan);
        let rank =
            network.rank(skeleton, class).filter(|&rank| !has_nans || network.ignores_nans(skeleton, class, rank));
        if let Some(rank) = rank {
            let group = groups.entry((ranking, network.inputs.clone())).or_default();
            group.members.push((class, rank));
            // With one operation fewer than it has inputs, a network is a plain chain.
            group.has_waste |= network.size >= network.inputs.len() || group.members.len() > 1;
        }
        networks.insert(class, network);
    }
    for ((ranking, inputs), group) in groups.into_iter().filter(|(_, group)| group.has_waste) {
        let inputs: SmallVec<[Value; INPUTS.len()]> = inputs.iter().map(|&input| view.value(input)).collect();
        for (class, rank) in group.members {
            let value = ranking.inserted(rewriter.graph, &inputs, rank);
            rewriter.merge(class, value);
        }
    }
}

impl Network {
    /// The truth table of a class, where the inputs of a set are NaN. `None` is a NaN, which operations pass over.
    fn truth(&self, skeleton: &Skeleton, class: Id, nans: u32) -> Option<u64> {
        if let Some(index) = self.inputs.iter().position(|&input| input == class) {
            return (nans >> index & 1 == 0).then_some(INPUTS[index]);
        }
        let node = skeleton.node(class);
        let operands = node.operands().iter().filter_map(|&operand| self.truth(skeleton, operand, nans));
        operands.reduce(|a, b| if node.op == self.ranking.min { a & b } else { a | b })
    }

    /// The place of the result among the sorted inputs, if it always has the same.
    fn rank(&self, skeleton: &Skeleton, class: Id) -> Option<usize> {
        let count = self.inputs.len();
        let truth = self.truth(skeleton, class, 0).filter(|_| count > 2)?;
        let is_rank = |&rank: &usize| {
            (0..1u32 << count).all(|row| (truth >> row & 1 == 1) == (row.count_ones() as usize >= count - rank))
        };
        (0..count).find(is_rank)
    }

    /// Whether the result is the least, or the greatest, of those inputs that are not NaN.
    fn ignores_nans(&self, skeleton: &Skeleton, class: Id, rank: usize) -> bool {
        let count = self.inputs.len();
        let extreme = |nans: u32| {
            let numbers = (0..count).filter(|index| nans >> index & 1 == 0).map(|index| INPUTS[index]);
            numbers.reduce(|a, b| if rank == 0 { a & b } else { a | b })
        };
        (rank == 0 || rank == count - 1)
            && (1..1 << count).all(|nans| self.truth(skeleton, class, nans) == extreme(nans))
    }
}

impl Ranking {
    /// The value of a rank, from those of its neighbours among all the inputs but the last.
    fn inserted(self, graph: &mut Graph, inputs: &[Value], rank: usize) -> Value {
        let (others, last) = (&inputs[..inputs.len() - 1], inputs[inputs.len() - 1]);
        if others.is_empty() {
            return last;
        }
        if let (&[a, b], 1) = (others, rank) {
            return graph.op(self.median, [a, b, last]);
        }
        let below = rank.checked_sub(1).map(|rank| self.inserted(graph, others, rank));
        let above = (rank < others.len()).then(|| self.inserted(graph, others, rank));
        match (below, above) {
            (Some(below), Some(above)) => graph.op(self.median, [below, above, last]),
            (Some(below), None) => graph.op(self.max, [below, last]),
            (None, above) => graph.op(self.min, [above.unwrap_or(last), last]),
        }
    }
}
