//! Applies the rules that rest on flags to the source, where the flags still are.

use smallvec::SmallVec;

use super::promote::{Held, Promoter};
use super::source::Source;
use crate::analysis::Facts;
use crate::egraph::{Event, Site};
use crate::ir::bits::sign_bit;
use crate::ir::{Dag, Domain, Id, Node, Op, Slot};
use crate::pattern::{MAX_VARIABLES, Pattern};
use crate::rules::{Licence, Rule};

impl Source<'_> {
    /// What the first licensed rule that fits puts in the node's place. `values` has the earlier nodes.
    pub fn licensed(&self, id: Id, values: &[Held], promoter: &mut Promoter) -> Option<Held> {
        let op = desugared(&self.dag[id]).map_or(self.dag[id].op, |(op, _)| op);
        let mut rules = promoter.graph.licensed_rules(op);
        // Looking at a built-in rule makes it be read. Only a journal wants to know where one would have matched.
        let is_hopeless = || rules.clone().all(|(rule, _)| rule.file.is_built_in()) && !self.is_near_flag(id);
        if promoter.graph.journal().is_none() && is_hopeless() {
            return None;
        }
        rules.find_map(|(rule, number)| {
            (0..rule.instances.len()).find_map(|index| self.apply((rule, number, index), id, values, promoter))
        })
    }

    /// Each built-in rule asks for a flag of its root, or of an operand of that.
    fn is_near_flag(&self, id: Id) -> bool {
        self.dag[id].operands().iter().chain([&id]).any(|&near| !self.flags(near).is_empty())
    }

    fn apply(
        &self,
        (rule, number, index): (&Rule, usize, usize),
        id: Id,
        values: &[Held],
        promoter: &mut Promoter,
    ) -> Option<Held> {
        let instance = &rule.instances[index];
        let (pattern, Licence { left, right, conditions, flags, unshared }) =
            (&instance.pattern, rule.licence.as_ref()?);
        let (mode, has_journal) = (promoter.graph.mode(), promoter.graph.journal().is_some());
        if !has_journal && flags.iter().any(|&(term, flag)| term == *left && !self.has(id, flag)) {
            return None;
        }
        let mut found =
            Match { dag: self.dag, values, pattern, variables: [None; MAX_VARIABLES], nodes: SmallVec::new() };
        if !found.matches(*left, id)
            || !instance.guard.admits(promoter.graph.features(), mode)
            || !mode.is_regular_for_all(&pattern.nodes)
        {
            return None;
        }
        let node_at = |term: Id, test: &dyn Fn(Id) -> bool| {
            found.nodes.iter().copied().find(|&node| test(node) && found.clone().matches(term, node))
        };
        let carrier = |&(term, flag): &(Id, _)| node_at(term, &|node| self.has(node, flag));
        let lacking = flags.iter().find(|flag| carrier(flag).is_none());
        let bound = found.variables.into_iter().flatten().zip(pattern.variable_widths);
        let variables: SmallVec<[Held; MAX_VARIABLES]> =
            bound.map(|(held, width)| promoter.resize(held, width)).collect();
        let facts: SmallVec<[Facts; MAX_VARIABLES]> =
            variables.iter().map(|held| promoter.graph.facts(held.value)).collect();
        let bound = variables.iter().map(|held| held.value).zip(facts.iter().copied());
        if !promoter.graph.enter(number, || Some(Site { instance: index, class: None, variables: bound.collect() })) {
            return None;
        }
        let mut replacement = None;
        if let Some(&(_, flag)) = lacking {
            promoter.graph.note(|| Event::Lacks(flag));
        } else if !unshared.iter().all(|&term| node_at(term, &|node| self.is_unshared(node)).is_some()) {
            promoter.graph.note(|| Event::Shared);
        } else if rule.are_uniform(instance, &facts, mode)
            && !rule.is_excepted(instance, &facts, mode)
            && rule.conditions[..*conditions].iter().all(|&term| instance.proves(term, &facts, mode))
            && flags.iter().all(|flag| carrier(flag).is_some_and(|node| self.relies_on(node, flag.1)))
        {
            let held = *replacement.insert(pattern.evaluate(promoter, *right, &variables));
            promoter.graph.note(|| Event::Replaced(held.value));
        }
        promoter.graph.leave();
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
    variables: [Option<Held>; MAX_VARIABLES],
    /// The operations that were matched.
    nodes: SmallVec<[Id; 8]>,
}

impl Match<'_> {
    fn matches(&mut self, term: Id, id: Id) -> bool {
        self.pattern[term].width == self.dag[id].width && self.matches_low_bits(term, id)
    }

    /// The source's amount of a 64-bit shift may be wider than a pattern's, and only its low bits count.
    fn matches_operand(&mut self, slot: Slot, term: Id, id: Id) -> bool {
        let wanted = self.pattern[term];
        let is_wide_amount =
            slot == Slot::Count && wanted.op.arity() == 0 && wanted.width == 32 && self.dag[id].width == 64;
        if is_wide_amount { self.matches_low_bits(term, id) } else { self.matches(term, id) }
    }

    fn matches_low_bits(&mut self, term: Id, id: Id) -> bool {
        let (wanted, node, held) = (self.pattern[term], self.dag[id], self.values[usize::from(id)]);
        match wanted.op {
            Op::Const => held.value.constant() == Some(wanted.payload()),
            Op::Input => {
                let number = wanted.payload() as usize;
                let fits = self.pattern.constant_variables >> number & 1 == 0 || held.value.constant().is_some();
                fits && *self.variables[number].get_or_insert(held) == held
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
                    let mut operands = wanted.operands().iter().zip(op.operands()).zip(order);
                    operands.all(|((&term, &slot), &operand)| self.matches_operand(slot, term, node[operand]))
                })
            }
            _ => false,
        }
    }
}
