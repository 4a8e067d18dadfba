//! Runs the procedures that a caller of the library has added.

use smallvec::SmallVec;

use super::Rewriter;
use crate::analysis::Facts;
use crate::egraph::{Event, Known, Value};
use crate::ir::{Domain, Id, Node, Op};
use crate::rules::Host;

impl Rewriter<'_, '_> {
    /// Each sees every operation in every iteration, since nothing says how far below a node it looks.
    pub(super) fn run_added(&mut self, node_limit: usize) {
        let view = self.view;
        for (number, procedure) in self.rules.added_procedures() {
            let nodes = view.ids().flat_map(|class| view.nodes(class).iter().map(move |node| (class, node)));
            for (class, node) in nodes.filter(|(_, node)| node.op.arity() > 0 && !node.op.is_access()) {
                if self.graph.size() < node_limit && self.graph.enter(number, || None) {
                    self.graph.note(|| Event::Reads(*node));
                    if let Some(other) = (procedure.propose)(self, node) {
                        self.accept(class, other);
                    }
                    self.graph.leave();
                }
            }
        }
    }

    fn accept(&mut self, class: Id, other: Id) {
        if self.facts(class).width == self.facts(other).width {
            self.merge(class, self.value(other));
        } else {
            self.graph.contradict();
        }
    }

    fn value(&self, class: Id) -> Value {
        Value::of(class, self.facts(class))
    }
}

impl Host for Rewriter<'_, '_> {
    fn nodes(&self, class: Id) -> &[Node] {
        if usize::from(class) < self.view.id_limit() { self.view.nodes(class) } else { &[] }
    }

    fn facts(&self, class: Id) -> Facts {
        self.graph.egraph().class_facts(class)
    }

    fn constant(&mut self, width: u8, bits: u64) -> Id {
        let value = self.graph.constant(width, bits);
        self.graph.class(value)
    }

    fn apply(&mut self, op: Op, width: u8, operands: &[Id]) -> Id {
        let operands: SmallVec<[Value; 3]> = operands.iter().map(|&operand| self.value(operand)).collect();
        let value = self.graph.apply(op, width, &operands);
        self.graph.class(value)
    }
}
