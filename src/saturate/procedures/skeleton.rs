//! The imported graph as a plain DAG: one node for each class that the results need.

use smallvec::SmallVec;

use crate::egraph::View;
use crate::ir::{Id, Node, Op};

pub(super) struct Skeleton {
    /// Operands come before their readers.
    pub order: Vec<Id>,
    /// By class.
    nodes: Vec<Option<Node>>,
    uses: Vec<u32>,
    places: Vec<u32>,
}

impl Skeleton {
    pub fn new(view: &View, roots: &[Id]) -> Self {
        let (nodes, uses) = (vec![None; view.id_limit()], vec![0; view.id_limit()]);
        let mut skeleton = Self { order: Vec::with_capacity(view.id_limit()), nodes, places: uses.clone(), uses };
        // A class, and its node once its operands are on the stack.
        let mut stack: Vec<(Id, Option<Node>)> = roots.iter().map(|&root| (root, None)).collect();
        while let Some((class, node)) = stack.pop() {
            if let Some(node) = node {
                // An operand that is not finished yet lies on a cycle.
                let is_grounded = node.operands().iter().all(|&operand| skeleton.nodes[usize::from(operand)].is_some());
                skeleton.nodes[usize::from(class)] = Some(if is_grounded { node } else { Node::input(node.width, 0) });
                skeleton.places[usize::from(class)] = skeleton.order.len() as u32;
                skeleton.order.push(class);
                continue;
            }
            skeleton.uses[usize::from(class)] += 1;
            if skeleton.uses[usize::from(class)] == 1 {
                // Of an operation and its lowered form, take the lowered one.
                const LOWERED: u128 = Op::Input.bit() | Op::Pair.bit() | Op::Perm.bit() | Op::Select.bit();
                let nodes = view.nodes(class);
                let rank = |node: &&Node| {
                    (node.op.bit() & LOWERED == 0 || (node.op, node.width) == (Op::Select, 64), node.op != Op::Fshr)
                };
                let node = *nodes.iter().min_by_key(rank).unwrap_or(&nodes[0]);
                stack.push((class, Some(node)));
                stack.extend(node.operands().iter().rev().map(|&operand| (operand, None)));
            }
        }
        skeleton
    }

    #[inline]
    pub fn node(&self, class: Id) -> &Node {
        self.nodes[usize::from(class)].as_ref().expect("the skeleton has the operands of its nodes")
    }

    /// The classes whose operator is in a set, operands first.
    pub fn classes_with(&self, ops: u128) -> impl DoubleEndedIterator<Item = Id> {
        self.order.iter().copied().filter(move |&class| self.node(class).op.bit() & ops != 0)
    }

    /// Each whole sum of up to 32 bits that the operators of a set make, with its terms. A carry is a term of one bit.
    pub fn sums(&self, ops: u128) -> impl Iterator<Item = (Id, SmallVec<[Id; 8]>)> {
        let is_sum = move |node: &&Node| node.op.bit() & ops != 0 && node.width <= 32;
        let mut is_link = vec![false; self.nodes.len()];
        self.classes_with(ops).rev().filter_map(move |class| {
            let root = Some(self.node(class)).filter(|node| is_sum(node) && !is_link[usize::from(class)])?;
            let (mut pending, mut terms) = (SmallVec::<[Id; 8]>::from(root.operands()), SmallVec::new());
            while let Some(term) = pending.pop() {
                match self.private_node(term).filter(is_sum) {
                    Some(link) => {
                        is_link[usize::from(term)] = true;
                        pending.extend_from_slice(link.operands());
                    }
                    None => terms.push(term),
                }
            }
            Some((class, terms))
        })
    }

    /// Where the class stands in the order.
    pub fn place(&self, class: Id) -> u32 {
        self.places[usize::from(class)]
    }

    /// The node of a private class. Any id may be asked about.
    pub fn private_node(&self, class: Id) -> Option<&Node> {
        self.nodes.get(usize::from(class))?.as_ref().filter(|_| self.is_private(class))
    }

    /// Whether one operation or result alone reads the class, so that it is saved when that does without it.
    #[inline]
    pub fn is_private(&self, class: Id) -> bool {
        self.uses[usize::from(class)] == 1
    }
}
