//! What the source's flags, and the freedom of NaNs, allow on the way into the e-graph.

use smallvec::SmallVec;

use super::promote::Held;
use crate::analysis::Facts;
use crate::egraph::{Event, Graph, Site, Value};
use crate::ir::bits::sign_bit;
use crate::ir::float::{Format, class};
use crate::ir::{Dag, Flags, Id, Node, Op};
use crate::pattern::{MAX_VARIABLES, Pattern};
use crate::rules::{Licence, Rule};

/// A DAG, and who reads each of its nodes.
pub(super) struct Source<'d> {
    pub dag: &'d Dag,
    pub uses: Vec<u32>,
    /// How many results and operations read the node as bits, and so can tell one NaN from another.
    bit_readers: Vec<u32>,
    /// Whether a select of 32 or 64 bits may choose the node.
    is_arm: Vec<bool>,
    /// Whether no result depends on the sign of a zero here, which is as good as `nsz`.
    hides_zero_sign: Vec<bool>,
}

fn hidden_zero_signs(dag: &Dag) -> Vec<bool> {
    use Op::*;
    let mut hidden = vec![true; dag.nodes.len()];
    dag.roots().for_each(|root| hidden[usize::from(root)] = false);
    for (index, node) in dag.nodes.iter().enumerate().rev() {
        let has_constant_in = |classes: u16| {
            node.operands()
                .iter()
                .filter_map(|&operand| dag[operand].as_constant())
                .any(|bits| Format::of(node.width).class_of(bits) & classes != 0)
        };
        let hides = match node.op {
            FCmp | FAbs | FpToSi | FpToUi | FpToSiSat | FpToUiSat => true,
            FMul if node[0] == node[1] => true,
            FAdd | FSub if has_constant_in(class::NORMAL) => true,
            FMax if has_constant_in(class::POSITIVE) => true,
            FAdd | FSub | FMul | Fma | FNeg | FMin | FMax | Floor | Ceil | FTrunc | Rint | FpExt | FpTrunc | Select => {
                hidden[index]
            }
            _ => false,
        };
        node.operands().iter().for_each(|&operand| hidden[usize::from(operand)] &= hides);
    }
    hidden
}

impl<'d> Source<'d> {
    pub fn new(dag: &'d Dag) -> Self {
        let reads_values =
            |node: &&Node| node.op.is_arithmetic() || matches!(node.op, Op::FCmp | Op::FpToSi | Op::FpToUi);
        let mut bit_readers = vec![0; dag.nodes.len()];
        let operands = dag.nodes.iter().filter(|node| !reads_values(node)).flat_map(Node::operands).copied();
        operands.chain(dag.roots()).for_each(|id| bit_readers[usize::from(id)] += 1);
        let mut is_arm = vec![false; dag.nodes.len()];
        let selects = dag.nodes.iter().filter(|node| node.op == Op::Select && node.width >= 32);
        selects.flat_map(|node| [node[1], node[2]]).for_each(|arm| is_arm[usize::from(arm)] = true);
        Self { dag, uses: dag.use_counts(), bit_readers, is_arm, hides_zero_sign: hidden_zero_signs(dag) }
    }

    /// Whether a negation or a select should count as arithmetic, so that rules may move it into arithmetic.
    /// It may when the NaNs that it passes on come from arithmetic, and nothing else sees their bits.
    pub fn counts_as_arithmetic(&self, id: Id) -> bool {
        let (dag, node) = (self.dag, self.dag[id]);
        let is_private =
            |operand: Id| dag[operand].op.follows_denormal_mode() && self.bit_readers[usize::from(operand)] == 1;
        match node.op {
            // Where only inputs may be flushed, more arithmetic changes the result of arithmetic.
            _ if !dag.mode.is_regular_at(node.width) => false,
            // No rule moves a sign into a sum, and a select changes the sign of a word for free.
            Op::FNeg if self.is_arm[usize::from(id)] && matches!(dag[node[0]].op, Op::Fma | Op::FAdd | Op::FSub) => {
                false
            }
            Op::FNeg => self.bit_readers[usize::from(id)] > 0 && is_private(node[0]),
            Op::Select if is_private(node[1]) && is_private(node[2]) => {
                let (yes, no) = (dag[node[1]], dag[node[2]]);
                let is_shared = |operand: &Id| {
                    no.operands().iter().any(|other| {
                        operand == other || (dag[*operand].op == Op::Const && dag[*operand] == dag[*other])
                    })
                };
                yes.operands().contains(&node[2])
                    || no.operands().contains(&node[1])
                    || (yes.op == no.op && yes.operands().iter().any(is_shared))
            }
            _ => false,
        }
    }

    /// For each node, the float classes that would make every one of its readers poison.
    /// Only an input's may be assumed away: an operation could share its e-class with one that has other readers.
    pub fn poisonous_classes(&self) -> Vec<u16> {
        let dag = self.dag;
        if !dag.flags.iter().any(|flags| flags.intersects(Flags::NNAN | Flags::NINF)) {
            return Vec::new();
        }
        let mut classes = vec![class::NAN | class::INF; dag.nodes.len()];
        dag.roots().for_each(|root| classes[usize::from(root)] = 0);
        for (node, flags) in dag.nodes.iter().zip(&dag.flags) {
            let excluded = |flag, set| if flags.contains(flag) { set } else { 0 };
            for (&operand, slot) in node.operands().iter().zip(node.op.operands()) {
                classes[usize::from(operand)] &= if slot.is_float() {
                    excluded(Flags::NNAN, class::NAN) | excluded(Flags::NINF, class::INF)
                } else {
                    0
                };
            }
        }
        classes
    }

    /// What the first licensed rule that fits puts in the node's place. `values` has the earlier nodes.
    pub fn licensed(&self, id: Id, values: &[Held], graph: &mut Graph) -> Option<Value> {
        let op = desugared(&self.dag[id]).map_or(self.dag[id].op, |(op, _)| op);
        graph.licensed_rules(op).find_map(|numbered| self.apply(numbered, id, values, graph))
    }

    fn apply(
        &self,
        (rule, number, index): (&Rule, usize, usize),
        id: Id,
        values: &[Held],
        graph: &mut Graph,
    ) -> Option<Value> {
        let instance = &rule.instances[index];
        let (pattern, Licence { left, right, conditions, flags, unshared }) =
            (&instance.pattern, rule.licence.as_ref()?);
        let has_flag = |node: usize, flag| {
            self.dag.flags[node].contains(flag) || (flag == Flags::NSZ && self.hides_zero_sign[node])
        };
        // Only a journal wants to know where a rule would have matched.
        if graph.journal().is_none() && flags.iter().any(|&(term, flag)| term == *left && !has_flag(id.into(), flag)) {
            return None;
        }
        let mut found =
            Match { dag: self.dag, values, pattern, variables: [None; MAX_VARIABLES], nodes: SmallVec::new() };
        if !found.matches(*left, id)
            || !instance.guard.admits(graph.features(), graph.mode())
            || !graph.mode().is_regular_for_all(&pattern.nodes)
        {
            return None;
        }
        let holds_at = |term: Id, test: &dyn Fn(usize) -> bool| {
            found.nodes.iter().any(|&node| test(node.into()) && found.clone().matches(term, node))
        };
        let lacking = flags.iter().find(|&&(term, flag)| !holds_at(term, &|node| has_flag(node, flag)));
        let variables: SmallVec<[Value; MAX_VARIABLES]> = found.variables.into_iter().flatten().collect();
        let facts: SmallVec<[Facts; MAX_VARIABLES]> = variables.iter().map(|&value| graph.facts(value)).collect();
        let bound = variables.iter().copied().zip(facts.iter().copied());
        if !graph.enter(number, || Some(Site { instance: index, class: None, variables: bound.collect() })) {
            return None;
        }
        let mut replacement = None;
        if let Some(&(_, flag)) = lacking {
            graph.note(|| Event::Lacks(flag));
        } else if !unshared.iter().all(|&term| holds_at(term, &|node| self.uses[node] == 1)) {
            graph.note(|| Event::Shared);
        } else if rule.conditions[..*conditions].iter().all(|&term| instance.proves(term, &facts, graph.mode())) {
            let value = *replacement.insert(pattern.evaluate(graph, *right, &variables));
            graph.note(|| Event::Replaced(value));
        }
        graph.leave();
        replacement
    }
}

/// The bit operation and the constant that a sign operation is in patterns.
fn desugared(node: &Node) -> Option<(Op, u64)> {
    match node.op {
        Op::FNeg => Some((Op::Xor, sign_bit(node.width))),
        Op::FAbs => Some((Op::And, sign_bit(node.width) - 1)),
        _ => None,
    }
}

/// A pattern matched against the source, where flags still are.
#[derive(Clone)]
struct Match<'m> {
    dag: &'m Dag,
    values: &'m [Held],
    pattern: &'m Pattern,
    variables: [Option<Value>; MAX_VARIABLES],
    /// The operations that were matched.
    nodes: SmallVec<[Id; 8]>,
}

impl Match<'_> {
    fn matches(&mut self, term: Id, id: Id) -> bool {
        let (wanted, node, value) = (self.pattern[term], self.dag[id], self.values[usize::from(id)].value);
        if wanted.width != node.width {
            return false;
        }
        match wanted.op {
            Op::Const => value.constant() == Some(wanted.payload()),
            Op::Input => {
                let number = wanted.payload() as usize;
                let fits = self.pattern.constant_variables >> number & 1 == 0 || value.constant().is_some();
                fits && *self.variables[number].get_or_insert(value) == value
            }
            op if let Some((bit_op, mask)) = desugared(&node) => {
                self.nodes.push(id);
                op == bit_op && self.pattern[wanted[1]].as_constant() == Some(mask) && self.matches(wanted[0], node[0])
            }
            op if op == node.op => {
                let before = (self.variables, self.nodes.len());
                [[0, 1, 2], [1, 0, 2]].iter().take(1 + usize::from(op.commutes())).any(|order| {
                    self.variables = before.0;
                    self.nodes.truncate(before.1);
                    self.nodes.push(id);
                    wanted.operands().iter().zip(order).all(|(&term, &operand)| self.matches(term, node[operand]))
                })
            }
            _ => false,
        }
    }
}
