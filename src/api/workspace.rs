//! The e-graph, as a caller's procedure sees it.

use egg::Id;
use smallvec::SmallVec;

use super::{Facts, Node};
use crate::ir::Op;
use crate::pattern::{WIDTHS, is_graph_shape};
use crate::rules::Host;

/// The e-graph during one iteration. A [procedure](crate::OptimiserBuilder::procedure) reads it, and builds terms in it.
///
/// An [`Id`] names a class. As with a slice's index, one that this graph did not give may cause a panic.
pub struct Workspace<'w>(pub(super) &'w mut dyn Host);

impl Workspace<'_> {
    /// The nodes that a class had as the iteration began. Operands that commute may stand in either order.
    pub fn nodes(&self, class: Id) -> Vec<Node> {
        self.0.nodes(class).iter().copied().map(Node::of).collect()
    }

    /// What is known of a class.
    pub fn facts(&self, class: Id) -> Facts {
        Facts(self.0.facts(class))
    }

    /// The class of the low bits of a number. `None` unless the width is 1, 16, 32 or 64.
    pub fn constant(&mut self, width: u8, bits: u64) -> Option<Id> {
        WIDTHS.contains(&width).then(|| self.0.constant(width, bits))
    }

    /// The class of an operation with a result of this width.
    ///
    /// `None` if it accesses memory, or if the operands are not of the number and the widths that it needs.
    pub fn apply(&mut self, op: Op, width: u8, operands: &[Id]) -> Option<Id> {
        let widths: SmallVec<[u8; 3]> = operands.iter().map(|&operand| self.0.facts(operand).width).collect();
        let fits = Node::new(op, width, operands).is_some() && !op.is_access() && is_graph_shape(op, width, &widths);
        fits.then(|| self.0.apply(op, width, operands))
    }
}
