//! A DAG on which `llc` is dearer, and the pieces that it can be cut into.

mod writer;

pub use writer::NAME;

use std::collections::BTreeSet;

use egg::Language;
use rustc_hash::{FxHashMap, FxHashSet};

use super::Case;
use crate::ir::{Convention, Dag, Id, Node, Op, Output};
use crate::target::{Features, Processor};
use crate::write;

/// Some operations of a [`Whole`].
#[derive(Debug, Clone, Default)]
pub struct Piece {
    /// In an order that keeps each expression together. One lane stands for both of a packed pair.
    pub members: Vec<Id>,
    /// Members that are no results, although the rest of the DAG reads them.
    pub hidden: Vec<Id>,
    /// Its inputs are all divergent, whatever they are in the DAG.
    pub is_divergent: bool,
}

pub struct Whole {
    dag: Dag,
    source_lines: FxHashMap<Id, u32>,
    pub processor: &'static Processor,
    /// For each node, how many others and how many results read it.
    uses: Vec<u32>,
    is_float: Vec<bool>,
    /// For each node, whether the scalar unit computes it.
    is_scalar: Vec<bool>,
    /// The low and the high lane, for each lane of a packed pair.
    pairs: FxHashMap<Id, [Id; 2]>,
    /// The nodes that something other than an operation reads.
    escaping: FxHashSet<Id>,
    /// The results that the calling convention wants in VGPRs.
    in_vgprs: FxHashSet<Id>,
    /// The source has `llvm.minimumnum` or `llvm.maximumnum`, which can cost `llc` more than `minnum` and `maxnum`.
    has_strict_minimum: bool,
}

impl Whole {
    pub fn new(Case { dag, source_lines, function, is_region, processor, .. }: Case) -> Self {
        let wants_vgprs = |output: &&Output| match dag.convention {
            // Where a region's results go is up to their readers.
            Convention::Bare => !is_region,
            Convention::Shader => output.element.is_float,
            Convention::Callable => true,
        };
        let in_vgprs = dag.outputs.iter().filter(wants_vgprs).flat_map(|output| output.lanes.iter().flatten());
        let accessed = dag.nodes.iter().filter(|node| node.op.is_access()).flat_map(Node::operands);
        Self {
            processor,
            uses: dag.use_counts(),
            is_float: write::floats(&dag),
            is_scalar: scalar_nodes(&dag, processor),
            pairs: packed_pairs(&dag),
            escaping: dag.roots().chain(accessed.copied()).collect(),
            in_vgprs: in_vgprs.copied().collect(),
            has_strict_minimum: function.definition().contains("imumnum."),
            dag,
            source_lines,
        }
    }

    /// The piece that has every operation.
    pub fn all(&self) -> Piece {
        let ids = (0..self.dag.nodes.len()).map(Id::from);
        let is_inner = |id: Id| self.uses[usize::from(id)] == 1 && !self.escaping.contains(&id);
        // The operations in each node's expression, which ends at the values that are shared.
        let mut sizes = Vec::<usize>::new();
        for node in &self.dag.nodes {
            let inner = node.operands().iter().filter(|&&operand| is_inner(operand));
            sizes.push(1 + inner.map(|&operand| sizes[usize::from(operand)]).sum::<usize>());
        }
        // From the last operation back, with small operands nearest to their reader.
        let mut pending: Vec<_> = ids.filter(|&id| self.uses[usize::from(id)] > 0 && !is_inner(id)).collect();
        let (mut members, mut taken) = (Vec::new(), FxHashSet::default());
        while let Some(id) = pending.pop() {
            if self.can_be_member(id) && taken.insert(self.pairs.get(&id).map_or(id, |pair| pair[0])) {
                members.push(id);
            }
            let operands = self.dag[id].operands().iter().filter(|_| self.is_operation(id));
            let mut inner: Vec<_> = operands.copied().filter(|&operand| is_inner(operand)).collect();
            inner.sort_by_key(|&operand| std::cmp::Reverse(sizes[usize::from(operand)]));
            pending.extend(inner);
        }
        members.reverse();
        Piece { members, ..Piece::default() }
    }

    /// The lines of the piece's operations in the program that was compiled, as far as they are known.
    pub fn source_lines(&self, piece: &Piece) -> BTreeSet<u32> {
        self.operations(&piece.members).iter().filter_map(|id| self.source_lines.get(id)).copied().collect()
    }

    /// Accesses to memory stay outside every piece.
    fn is_operation(&self, id: Id) -> bool {
        let op = self.dag[id].op;
        op.arity() > 0 && !op.is_access() && self.uses[usize::from(id)] > 0
    }

    /// A result of an odd width would have to be extended, so every piece that reads one computes it.
    fn is_odd(&self, id: Id) -> bool {
        !matches!(self.dag[id].width, 1 | 16 | 32 | 64)
    }

    fn can_be_member(&self, id: Id) -> bool {
        self.is_operation(id) && (!self.is_odd(id) || self.escaping.contains(&id))
    }

    /// The operations that a member stands for.
    fn lanes(&self, member: Id) -> impl Iterator<Item = Id> {
        let other = self.pairs.get(&member).into_iter().flatten().copied().filter(move |&lane| lane != member);
        [member].into_iter().chain(other.filter(|&lane| self.is_operation(lane)))
    }

    /// The operations of these members, and the odd ones that they read, in the DAG's order.
    fn operations(&self, members: &[Id]) -> Vec<Id> {
        let mut pending: Vec<_> = members.iter().flat_map(|&member| self.lanes(member)).collect();
        let mut all = BTreeSet::new();
        while let Some(id) = pending.pop() {
            if all.insert(id) {
                pending.extend(self.dag[id].operands().iter().filter(|&&it| self.is_operation(it) && self.is_odd(it)));
            }
        }
        all.into_iter().collect()
    }

    /// How many times the operations read each node.
    fn reads(&self, operations: &[Id]) -> FxHashMap<Id, u32> {
        let mut reads = FxHashMap::default();
        for &operand in operations.iter().flat_map(|&id| self.dag[id].operands()) {
            *reads.entry(operand).or_default() += 1;
        }
        reads
    }

    /// The groups of members that pass no value to each other.
    pub fn components(&self, piece: &Piece) -> Vec<Vec<Id>> {
        let lanes = |(place, &member): (usize, &Id)| self.lanes(member).map(move |lane| (lane, place));
        let places: FxHashMap<Id, usize> = piece.members.iter().enumerate().flat_map(lanes).collect();
        let mut neighbours = vec![Vec::new(); piece.members.len()];
        for (reader, &member) in piece.members.iter().enumerate() {
            let operands = self.operations(&[member]).into_iter().flat_map(|id| self.dag[id].operands());
            for &read in operands.filter_map(|operand| places.get(operand)) {
                neighbours[reader].push(read);
                neighbours[read].push(reader);
            }
        }
        let (mut groups, mut is_taken) = (Vec::new(), vec![false; neighbours.len()]);
        for first in 0..neighbours.len() {
            if is_taken[first] {
                continue;
            }
            let (mut pending, mut group) = (vec![first], BTreeSet::new());
            while let Some(place) = pending.pop() {
                if !std::mem::replace(&mut is_taken[place], true) {
                    group.insert(place);
                    pending.extend(&neighbours[place]);
                }
            }
            groups.push(group.into_iter().map(|place| piece.members[place]).collect());
        }
        groups
    }

    /// The piece without each thing that may be beside the point: uniform inputs, or a second use of a value.
    pub fn plainer(&self, piece: &Piece) -> Vec<Piece> {
        let operations = self.operations(&piece.members);
        let reads = self.reads(&operations);
        let shared = self.results(piece, &operations).into_iter().filter(|result| reads.contains_key(result));
        let hiding = |result: Id| {
            let hidden = piece.hidden.iter().copied().chain(self.lanes(result).filter(|it| reads.contains_key(it)));
            Piece { hidden: hidden.collect(), ..piece.clone() }
        };
        let mut plainer: Vec<_> = shared.map(hiding).collect();
        // Code for the scalar unit is a kind of its own.
        if !piece.is_divergent && operations.iter().any(|&id| !self.is_scalar[usize::from(id)]) {
            plainer.push(Piece { is_divergent: true, ..piece.clone() });
        }
        plainer
    }

    fn results(&self, piece: &Piece, operations: &[Id]) -> Vec<Id> {
        let reads = self.reads(operations);
        let is_result = |id: &Id| match reads.get(id) {
            None => true,
            Some(&count) => {
                count < self.uses[usize::from(*id)] && self.can_be_member(*id) && !piece.hidden.contains(id)
            }
        };
        operations.iter().copied().filter(is_result).collect()
    }
}

fn scalar_nodes(dag: &Dag, processor: &Processor) -> Vec<bool> {
    let has_floats = processor.features.contains(Features::GFX11_5);
    let mut is_scalar = Vec::<bool>::new();
    for node in &dag.nodes {
        let is_float = node.op.is_arithmetic() || matches!(node.op, Op::FCmp | Op::Class | Op::FpToSi | Op::FpToUi);
        let fits_unit = |operand: Id| !is_float || (has_floats && node.width.max(dag[operand].width) < 64);
        is_scalar.push(match node.op {
            Op::Input => dag.parameter_of(node.payload() as usize).uniform,
            op => !op.is_access() && node.all(|operand| is_scalar[usize::from(operand)] && fits_unit(operand)),
        });
    }
    is_scalar
}

/// The 16-bit lanes that share a register: in a parameter, in a vector operation or in a result.
fn packed_pairs(dag: &Dag) -> FxHashMap<Id, [Id; 2]> {
    let is_high_lane = |node: &Node| node.op == Op::Input && dag.inputs[node.payload() as usize].lane % 2 == 1;
    let high_lanes = (1..dag.nodes.len()).filter(|&index| is_high_lane(&dag.nodes[index]));
    let passed = high_lanes.map(|index| [index - 1, index].map(Id::from));
    let returned = dag.outputs.iter().flat_map(|output| output.lanes.as_chunks::<2>().0);
    let returned = returned.filter_map(|&[low, high]| Some([low?, high?]));
    let mut pairs = FxHashMap::default();
    for pair in passed.chain(dag.lane_pairs.iter().copied()).chain(returned) {
        let is_free = |id: Id| dag[id].width == 16 && dag[id].op != Op::Const && !pairs.contains_key(&id);
        if pair[0] != pair[1] && pair.into_iter().all(is_free) {
            pairs.extend(pair.map(|lane| (lane, pair)));
        }
    }
    pairs
}
