//! Divides the graph of a function into DAGs that fit the registers.
//!
//! A DAG holds nodes of one stage, and every path through an unsupported operation leads to a later stage. A stage
//! that is too large is divided in the order of its nodes. So no path leaves a DAG and comes back.

use egg::Language;
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use crate::ir::{Dag, Extension, Flags, Id, Op, Output, Parameter, Scalar, Type};

/// A DAG ends when its inputs, or the values that it holds for later, reach this many registers. Both together,
/// with temporaries, then fit any processor, and either fits the arguments or results of a shader.
const FULL: Load = Load { all: 64, scalar: 32 };

/// It also ends at this many operations, so that one long block is shared among threads.
const MAX_OPERATIONS: usize = 512;

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct BlockDepth {
    pub block: usize,
    pub depth: usize,
}

#[derive(Debug, Clone, Copy)]
pub struct NodeSite {
    /// The earliest at which the node can be computed.
    pub stage: BlockDepth,
    /// Something outside the graph reads it.
    pub escapes: bool,
    pub is_float: bool,
    /// It is read after a loop that lanes leave at different times, so it is not uniform even if its operands are.
    pub outlives_loop: bool,
}

pub struct CutRegion {
    pub dag: Dag,
    /// Its operations, as nodes of the whole graph.
    pub members: Vec<Id>,
    /// The node in its DAG for each node of the whole graph that it reads or computes.
    pub renamed: FxHashMap<Id, Id>,
}

/// A number of 32-bit registers.
#[derive(Debug, Clone, Copy, Default)]
struct Load {
    all: isize,
    scalar: isize,
}

impl Load {
    fn add(&mut self, times: isize, other: Load) {
        self.all += times * other.all;
        self.scalar += times * other.scalar;
    }

    fn is_full(self) -> bool {
        self.all >= FULL.all || self.scalar >= FULL.scalar
    }
}

#[derive(Clone, Copy)]
struct NodeState {
    site: NodeSite,
    uniform: bool,
    /// Its readers that are not in its own DAG, and one more if it escapes.
    readers: u32,
    /// The number of its DAG, and of the last that took it as an input.
    home: Option<usize>,
    taken_by: Option<usize>,
    /// The low and high lanes of a packed pair that it is in.
    pair: Option<[Id; 2]>,
}

struct RegionCutter<'w> {
    whole: &'w Dag,
    states: Vec<NodeState>,
}

/// The DAGs in order of their stages. `name` names a computed node that becomes an input.
pub fn cut(whole: &Dag, sites: &[NodeSite], name: impl Fn(Id) -> String) -> Vec<CutRegion> {
    let mut cutter = RegionCutter::new(whole, sites);
    cutter.sink();
    let is_work = |&id: &Id| whole[id].op.arity() > 0 && cutter.state(id).readers > 0;
    let mut order: Vec<Id> = (0..whole.nodes.len()).map(Id::from).filter(is_work).collect();
    order.sort_by_key(|&id| cutter.state(id).site.stage);

    let (mut pieces, mut rest) = (Vec::new(), &order[..]);
    while !rest.is_empty() {
        let members = rest.split_off(..cutter.take(rest, pieces.len())).unwrap_or_default();
        pieces.push(cutter.extract(members, pieces.len(), &name));
    }
    pieces
}

impl<'w> RegionCutter<'w> {
    fn new(whole: &'w Dag, sites: &[NodeSite]) -> Self {
        let (mut states, mut pairs) = (Vec::<NodeState>::with_capacity(sites.len()), whole.lane_pairs.clone());
        for (index, (node, &(mut site))) in whole.nodes.iter().zip(sites).enumerate() {
            let mut uniform = node.operands().iter().all(|&operand| states[usize::from(operand)].uniform);
            if node.op == Op::Input {
                let input = whole.inputs[node.payload() as usize];
                let parameter = &whole.parameters[input.parameter];
                (uniform, site.is_float) = (parameter.uniform, parameter.ty.element.is_float);
                pairs.extend((node.width == 16 && input.lane % 2 == 1).then(|| [index - 1, index].map(Id::from)));
            }
            uniform &= !site.outlives_loop || node.op == Op::Const;
            states.push(NodeState {
                site,
                uniform,
                readers: site.escapes.into(),
                home: None,
                taken_by: None,
                pair: None,
            });
        }
        for pair in pairs {
            let is_free = |id: Id| states[usize::from(id)].pair.is_none() && whole[id].op != Op::Const;
            if pair[0] != pair[1] && pair.into_iter().all(is_free) {
                pair.into_iter().for_each(|id| states[usize::from(id)].pair = Some(pair));
            }
        }
        Self { whole, states }
    }

    fn state(&self, id: Id) -> &NodeState {
        &self.states[usize::from(id)]
    }

    /// Counts readers, and moves each node to the stage of its first reader in its block, where they can combine.
    fn sink(&mut self) {
        let mut wanted: Vec<_> =
            self.states.iter().map(|state| state.site.escapes.then_some(state.site.stage)).collect();
        for (index, node) in self.whole.nodes.iter().enumerate().rev() {
            let Some(stage) = wanted[index] else { continue };
            self.states[index].site.stage = stage;
            for operand in node.operands().iter().map(|&operand| usize::from(operand)) {
                let own = self.states[operand].site.stage;
                let latest = if own.block == stage.block { stage } else { own };
                wanted[operand] = Some(wanted[operand].map_or(latest, |earlier| earlier.min(latest)));
                self.states[operand].readers += 1;
            }
        }
    }

    /// A one-bit value is a lane mask, in two scalar registers.
    fn load(&self, id: Id) -> Load {
        let width = self.whole[id].width;
        let all = 1 + isize::from(width > 32);
        Load { all, scalar: if width == 1 { 2 } else { all * isize::from(self.state(id).uniform) } }
    }

    /// Gives DAG `number` as many of the first nodes as it can hold, and says how many.
    fn take(&mut self, nodes: &[Id], number: usize) -> usize {
        let (stage, mut inputs, mut held) = (self.state(nodes[0]).site.stage, Load::default(), Load::default());
        for (count, &id) in nodes.iter().enumerate() {
            if self.state(id).site.stage != stage || count == MAX_OPERATIONS || inputs.is_full() || held.is_full() {
                return count;
            }
            for &operand in self.whole[id].operands().iter().filter(|&&operand| self.whole[operand].op != Op::Const) {
                let (load, state) = (self.load(operand), &mut self.states[usize::from(operand)]);
                if state.home == Some(number) {
                    state.readers -= 1;
                    held.add(-isize::from(state.readers == 0), load);
                } else if state.taken_by.replace(number) != Some(number) {
                    inputs.add(1, load);
                }
            }
            self.states[usize::from(id)].home = Some(number);
            held.add(1, self.load(id));
        }
        nodes.len()
    }

    /// The node, or its packed pair if both lanes are alike and qualify.
    fn lanes(&self, id: Id, qualifies: impl Fn(&NodeState) -> bool) -> (SmallVec<[Id; 2]>, Type) {
        let own = self.state(id);
        let suits = |other: &NodeState| qualifies(other) && other.uniform == own.uniform;
        let pair = own.pair.filter(|pair| pair.iter().all(|&lane| suits(self.state(lane))));
        let lanes = pair.map_or_else(|| SmallVec::from_slice(&[id]), SmallVec::from);
        let element = Scalar::new(self.whole[id].width, own.site.is_float);
        let ty = Type { element, lanes: lanes.len() as u16 };
        (lanes, ty)
    }

    fn extract(&self, members: &[Id], number: usize, name: impl Fn(Id) -> String) -> CutRegion {
        let (whole, mut dag, mut renamed) = (self.whole, Dag::default(), FxHashMap::<Id, Id>::default());
        let is_input = |state: &NodeState| state.taken_by == Some(number);
        let mut inputs: Vec<Id> = members.iter().flat_map(|&id| whole[id].operands()).copied().collect();
        inputs.retain(|&id| is_input(self.state(id)));
        inputs.sort_unstable();
        for id in inputs {
            if !renamed.contains_key(&id) {
                let (lanes, ty) = self.lanes(id, is_input);
                let parameter = self.parameter(&lanes, ty, &name);
                renamed.extend(lanes.into_iter().zip(dag.add_parameter(parameter)));
            }
        }
        for &id in members {
            let mut rename =
                |operand| *renamed.entry(operand).or_insert_with(|| dag.push(whole[operand], Flags::empty()));
            let node = whole[id].map_children(&mut rename);
            renamed.insert(id, dag.push(node, whole.flags[usize::from(id)]));
        }
        let is_result = |state: &NodeState| state.home == Some(number) && state.readers > 0;
        for &id in members {
            if let Some([Some(low), Some(high)]) =
                self.state(id).pair.filter(|pair| pair[0] == id).map(|pair| pair.map(|lane| renamed.get(&lane)))
            {
                dag.lane_pairs.push([*low, *high]);
            }
            let (lanes, Type { element, .. }) = self.lanes(id, is_result);
            if is_result(self.state(id)) && lanes[0] == id {
                // A shader, as which the DAG is written in LLVM IR, has no results of other widths.
                let extension =
                    if matches!(element.width, 16 | 32 | 64) { Extension::Garbage } else { Extension::Zero };
                let lanes = lanes.iter().map(|lane| Some(renamed[lane])).collect();
                dag.outputs.push(Output { element, extension, lanes });
            }
        }
        CutRegion { dag, members: members.to_vec(), renamed }
    }

    fn parameter(&self, lanes: &[Id], ty: Type, name: impl Fn(Id) -> String) -> Parameter {
        let source = |id: Id| {
            let input =
                (self.whole[id].op == Op::Input).then(|| self.whole.inputs[self.whole[id].payload() as usize])?;
            Some((&self.whole.parameters[input.parameter], input.lane))
        };
        let promise = |id: Id| source(id).map(|(parameter, _)| parameter.promise).unwrap_or_default();
        let is_shared = lanes.iter().all(|&lane| promise(lane) == promise(lanes[0]));
        Parameter {
            name: match source(lanes[0]) {
                Some((whole, lane)) if whole.ty.lanes > ty.lanes => format!("{}.{lane}", whole.name),
                Some((whole, _)) => whole.name.clone(),
                None => name(lanes[0]),
            },
            ty,
            uniform: self.state(lanes[0]).uniform,
            extension: Extension::Garbage,
            promise: if is_shared { promise(lanes[0]) } else { Default::default() },
        }
    }
}
