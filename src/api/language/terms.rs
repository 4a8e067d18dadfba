//! Builds the right side of a rule in egg's e-graph, just as our own graph builds it.

use egg::{Id, Symbol};
use smallvec::SmallVec;

use super::EGraph;
use crate::api::Node;
use crate::egraph::{Known, Lowering, Value};
use crate::ir::bits::mask;
use crate::ir::{self, Domain, Op, Word};
use crate::rules::Rules;

pub(super) struct Terms<'t> {
    egraph: &'t mut EGraph,
    rules: &'t Rules,
    lowering: &'t Lowering,
    /// The lowering rules that are building their right sides.
    active: SmallVec<[usize; 8]>,
}

impl<'t> Terms<'t> {
    pub fn new(egraph: &'t mut EGraph, rules: &'t Rules, lowering: &'t Lowering) -> Self {
        Self { egraph, rules, lowering, active: SmallVec::new() }
    }

    pub fn value(&self, id: Id) -> Value {
        Value::of(id, self.egraph[id].data.0)
    }

    /// Records that a value equals a class. Returns whether that is news.
    pub fn merge(&mut self, id: Id, value: Value, reason: Symbol) -> bool {
        let other = self.class(value);
        self.egraph.union_trusted(id, other, reason)
    }

    fn class(&mut self, value: Value) -> Id {
        match value {
            Value::Constant(word) => self.egraph.add(Node::of(ir::Node::constant(word.width, word.bits))),
            Value::Class { id, .. } => self.egraph.find(id),
        }
    }

    fn lower(&mut self, id: Id, op: Op, width: u8, operands: &[Value]) {
        let features = self.egraph.analysis.features;
        let fit = self.lowering.first_fit(self.rules, self.egraph, features, (op, width), operands, &self.active);
        let Some((number, index)) = fit else {
            return;
        };
        let rule = &self.rules[number];
        self.active.push(number);
        let lowered = rule.instances[index].pattern.evaluate(self, rule.right, operands);
        self.active.pop();
        self.merge(id, lowered, rule.name.as_str().into());
    }
}

impl Domain for Terms<'_> {
    type Value = Value;

    fn width(&self, value: Value) -> u8 {
        value.width()
    }

    fn constant(&mut self, width: u8, bits: u64) -> Value {
        Value::Constant(Word { bits: bits & mask(width), width })
    }

    fn apply(&mut self, op: Op, width: u8, operands: &[Value]) -> Value {
        if let Some(value) = self.egraph.without_node(op, width, operands) {
            return value;
        }
        let ids: SmallVec<[Id; 3]> = operands.iter().map(|&operand| self.class(operand)).collect();
        let size = self.egraph.nodes().len();
        let id = self.egraph.add(Node::of(ir::Node::new(op, width, &ids).sorted()));
        if self.egraph.nodes().len() > size && self.egraph[id].data.as_constant().is_none() {
            self.lower(id, op, width, operands);
        }
        self.value(id)
    }
}
