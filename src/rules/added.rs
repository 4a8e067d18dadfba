//! A procedure that a caller of the library has written.

use std::sync::Arc;

use crate::analysis::Facts;
use crate::ir::{Id, Node, Op};

/// The e-graph, as such a procedure reads and extends it.
pub trait Host {
    /// The nodes that the class had as the iteration began.
    fn nodes(&self, class: Id) -> &[Node];

    fn facts(&self, class: Id) -> Facts;

    fn constant(&mut self, width: u8, bits: u64) -> Id;

    fn apply(&mut self, op: Op, width: u8, operands: &[Id]) -> Id;
}

/// Gives a class that equals the node, if it finds one.
type Proposal = dyn Fn(&mut dyn Host, &Node) -> Option<Id> + Send + Sync;

#[derive(Clone)]
pub struct AddedProcedure {
    pub name: String,
    pub propose: Arc<Proposal>,
}

impl AddedProcedure {
    /// The group that they are all in.
    pub const GROUP: &str = "added-procedures";

    pub fn names(&self) -> [&str; 2] {
        [&self.name, Self::GROUP]
    }
}

impl std::fmt::Debug for AddedProcedure {
    fn fmt(&self, out: &mut std::fmt::Formatter) -> std::fmt::Result {
        out.write_str(&self.name)
    }
}
