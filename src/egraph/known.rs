//! What an e-graph decides as it makes a node. Ours and the one that the library gives to egg decide alike.

use smallvec::SmallVec;

use super::{Lowering, Value};
use crate::analysis::{Facts, Transfer, given};
use crate::ir::float::relation;
use crate::ir::{FloatMode, Id, Node, Op, Word, fold};
use crate::pattern::MAX_VARIABLES;
use crate::rules::Rules;
use crate::target::Features;

/// How many of a class's nodes are searched for a pair.
const NEARBY_NODES: usize = 16;

/// What an e-graph knows so far.
pub trait Known {
    fn mode(&self) -> FloatMode;

    fn canonical(&self, id: Id) -> Id;

    fn class_facts(&self, id: Id) -> Facts;

    fn class_nodes(&self, id: Id) -> impl Iterator<Item = &Node>;

    #[inline]
    fn value_facts(&self, value: Value) -> Facts {
        match value {
            Value::Constant(word) => Facts::constant(word.width, word.bits),
            Value::Class { id, .. } => self.class_facts(id),
        }
    }

    /// The facts of a node that is no leaf.
    #[inline]
    fn operation_facts(&self, node: &Node) -> Facts {
        match node.op {
            Op::Select => Transfer(self.mode()).of_operation(node, |operand| self.as_chosen(node, operand)),
            _ => Transfer(self.mode()).of_operation(node, |operand| self.class_facts(operand)),
        }
    }

    /// The facts of a select's operand. An arm that the condition compares is chosen only where the compare allows.
    fn as_chosen(&self, select: &Node, operand: Id) -> Facts {
        let is_operand = |id: Id| self.canonical(id) == self.canonical(operand);
        let narrowed = || {
            let compare = self.class_nodes(select[0]).take(4).find(|node| node.op == Op::FCmp)?;
            let side = (0..2).find(|&side| is_operand(compare[side]))?;
            let set = self.class_facts(compare[2]).as_constant()?;
            let set = match (is_operand(select[1]), is_operand(select[2])) {
                (true, false) => set,
                (false, true) => !set,
                _ => return None,
            };
            let set = if side == 0 { set } else { relation::swapped(set) };
            Some(given(self.class_facts(operand), set, self.class_facts(compare[1 - side]), self.mode()))
        };
        narrowed().unwrap_or(self.class_facts(operand))
    }

    /// An operation that folds, only hands an operand on, or takes a pair apart, needs no node.
    #[inline]
    fn without_node(&self, op: Op, width: u8, operands: &[Value]) -> Option<Value> {
        if operands.iter().all(|operand| operand.constant().is_some()) {
            let word =
                |index| if let Some(&Value::Constant(word)) = operands.get(index) { word } else { Word::default() };
            if let Some(bits) = fold(op, width, &[word(0), word(1), word(2)][..operands.len()], self.mode()) {
                return Some(Value::Constant(Word { bits, width }));
            }
        }
        let with_constant =
            |first: usize, second: usize| operands[second].constant().map(|bits| (operands[first], bits));
        match op {
            Op::And => with_constant(0, 1)
                .or(with_constant(1, 0))
                .filter(|&(x, bits)| self.value_facts(x).max() & !bits == 0)
                .map(|(x, _)| x),
            Op::Or | Op::Xor | Op::Add => {
                with_constant(0, 1).or(with_constant(1, 0)).filter(|&(_, bits)| bits == 0).map(|(x, _)| x)
            }
            Op::Sub | Op::Shl | Op::LShr | Op::AShr => (operands[1].constant() == Some(0)).then_some(operands[0]),
            Op::Select => operands[0].constant().map(|condition| operands[2 - condition as usize]),
            Op::Trunc | Op::Hi => {
                let Value::Class { id, .. } = operands[0] else { return None };
                let pair = self.class_nodes(id).take(NEARBY_NODES).find(|node| node.op == Op::Pair)?;
                let half = pair[usize::from(op == Op::Hi)];
                Some(Value::of(half, self.class_facts(half)))
            }
            _ => None,
        }
    }
}

impl Lowering {
    /// The first rule that fits a new node and is not among the `active` ones, by its number and its instance's.
    pub fn first_fit(
        &self,
        rules: &Rules,
        graph: &impl Known,
        features: Features,
        (op, width): (Op, u8),
        operands: &[Value],
        active: &[usize],
    ) -> Option<(usize, usize)> {
        let mode = graph.mode();
        self.plain[op as usize].iter().copied().find(|&(number, index)| {
            let rule = &rules[number];
            let instance = &rule.instances[index];
            let pattern = &instance.pattern;
            let fits = |(variable, &operand): (usize, &Value)| {
                let must_be_constant = pattern.constant_variables >> variable & 1 != 0;
                operand.width() == pattern.variable_widths[variable]
                    && (!must_be_constant || operand.constant().is_some())
            };
            let facts = || -> SmallVec<[Facts; MAX_VARIABLES]> {
                operands.iter().map(|&operand| graph.value_facts(operand)).collect()
            };
            pattern[rule.left].width == width
                && operands.iter().enumerate().all(fits)
                && instance.guard.admits(features, mode)
                && !active.contains(&number)
                && rule.holds(instance, &facts(), mode)
        })
    }
}
