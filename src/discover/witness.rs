//! Makes a DAG on which a rule fires, from the rule's left side and its conditions.
//!
//! Values that meet the conditions are found as a rule's tests find them. Each variable then becomes an input that
//! promises no more of its value than the analyses need.

use super::known::{VariableFacts, with_result};
use crate::analysis::Facts;
use crate::egraph::Journal;
use crate::explain::trace::Attempts;
use crate::ir::bits::sign_bit;
use crate::ir::float::{Format, class};
use crate::ir::{Dag, Domain, Flags, FloatMode, Id, Node, Op, Word, term};
use crate::optimise::Optimiser;
use crate::pattern::Variable;
use crate::rules::{Instance, Rule};
use crate::target::{Features, PROCESSORS, Processor};
use crate::verify::rule::example;

/// How many DAGs are tried for one rule. The first ones are plain, and for the first processor that it applies to.
const ATTEMPTS: usize = 200;
const PLAIN_ATTEMPTS: usize = 20;

/// Why a rule has no witness.
#[derive(Debug, Clone, Copy, PartialEq, Eq, thiserror::Error)]
pub enum Idle {
    /// It fired on none of the DAGs that were tried.
    #[error("its left side never reached the e-graph with conditions that the analyses could prove")]
    NeverApplies,
    /// It fired, but told the e-graph nothing new.
    #[error("wherever it applied, other rules had derived the same")]
    Redundant,
}

/// A DAG in which the optimiser's rule of this number changes the e-graph. It has the rule's name, and names its
/// processor, which the optimiser must leave to it.
pub fn witness(optimiser: &Optimiser, number: usize) -> Result<Dag, Idle> {
    let rule = &optimiser.rules()[number];
    let mut found = Err(Idle::NeverApplies);
    for dag in (0..ATTEMPTS).filter_map(|attempt| attempted(rule, attempt)) {
        let Ok(saturated) = optimiser.saturate_with(&dag, Some(Journal::recording())) else { continue };
        let entries = saturated.graph.journal().map_or(&[][..], |journal| &journal.entries);
        for attempt in Attempts::new(entries).all.iter().filter(|attempt| attempt.rewrite == number) {
            if attempt.firings() > 0 {
                return Ok(dag.clone());
            }
            // Lowering may make the merge for a rule, from a node that the rule has made.
            if found.is_err() && !attempt.merges.is_empty() {
                found = if attempt.left_a_mark() { Ok(dag.clone()) } else { Err(Idle::Redundant) };
            }
        }
    }
    found
}

fn attempted(rule: &Rule, attempt: usize) -> Option<Dag> {
    let mut rng = fastrand::Rng::with_seed(attempt as u64);
    let instance = &rule.instances[attempt % rule.instances.len()];
    let guard = instance.guard;
    let admits = |processor: &&Processor| guard.admits_features(processor.features | guard.has & Features::ADDRESSES);
    let processors: Vec<&Processor> = PROCESSORS.iter().filter(admits).collect();
    let is_plain = attempt < PLAIN_ATTEMPTS;
    let processor = if is_plain { processors.first() } else { rng.choice(&processors) }?;
    let (mut mode, values) = example(rule, instance, attempt as u64)?;
    mode.ieee = guard.ieee.unwrap_or(mode.ieee);
    let veiled = if is_plain || !rule.saturates() || rng.bool() { 0 } else { rng.u64(..) };
    let site = RuleSetting { rule, instance, mode, veiled };
    let mut dag = Dag { name: rule.name.clone(), mode, processor: Some(processor.name.to_owned()), ..Dag::default() };
    let value = |(known, variable): (&VariableFacts, &Variable)| match known.facts().as_constant() {
        Some(bits) => dag.constant(known.width, bits),
        None => known.add_input(&mut dag, &variable.name),
    };
    let variables: Vec<Id> = site.least_known(&values).iter().zip(&rule.variables).map(value).collect();
    let mut result = site.build(&mut dag, site.left(), &variables);
    if guard.has.contains(Features::ADDRESSES) && dag[result].width == 32 {
        result = dag.apply(Op::Load, 32, &[result]);
    }
    // A conversion from an integer has no `nsz`, but its reader can hide the sign of a zero.
    if matches!(dag[result].op, Op::SiToFp | Op::UiToFp) && dag.flags[usize::from(result)].contains(Flags::NSZ) {
        dag.flags[usize::from(result)] -= Flags::NSZ;
        result = dag.op(Op::FAbs, [result]);
    }
    Some(with_result(dag, result))
}

/// A rule at one choice of widths, in one mode.
struct RuleSetting<'s> {
    rule: &'s Rule,
    instance: &'s Instance,
    mode: FloatMode,
    /// A set of terms, by their numbers modulo 64, that the e-graph is to see only after some rewriting. Some rules
    /// match only then, because the same is done on import.
    veiled: u64,
}

impl RuleSetting<'_> {
    /// The term that is matched.
    fn left(&self) -> Id {
        self.rule.licence.as_ref().map_or(self.rule.left, |licence| licence.left)
    }

    /// Whether the analyses prove the conditions that no flag vouches for. Knowing less never hurts an `unless`.
    fn holds(&self, variables: &[VariableFacts]) -> bool {
        let facts: Vec<Facts> = variables.iter().map(|known| known.facts()).collect();
        let count = self.rule.licence.as_ref().map_or(self.rule.conditions.len(), |licence| licence.conditions);
        self.rule.conditions[..count].iter().all(|&term| self.instance.proves(term, &facts, self.mode))
            && self.rule.uniform.iter().all(|&term| self.instance.proves_uniform(term, &facts, self.mode))
    }

    /// Starts from all that is known of some values, and forgets what the conditions can do without.
    fn least_known(&self, values: &[Word]) -> Vec<VariableFacts> {
        let mut variables: Vec<VariableFacts> = values.iter().map(|&word| exactly(word)).collect();
        let pattern = &self.instance.pattern;
        let relations = pattern.nodes.iter().filter(|node| node.op == Op::FCmp).map(|node| pattern[node[2]]);
        let relations: Vec<Node> = relations.collect();
        for number in 0..values.len() {
            // A compare's relation is a constant, however a rule writes it.
            if relations.contains(&Node::input(32, number)) {
                variables[number] = exactly(Word { bits: values[number].bits % 16, width: 32 });
                continue;
            }
            if pattern.constant_variables >> number & 1 == 1 {
                continue;
            }
            let mut forget = |change: &dyn Fn(VariableFacts) -> VariableFacts| {
                let before = variables[number];
                variables[number] = change(before);
                if variables[number] != before && !self.holds(&variables) {
                    variables[number] = before;
                }
            };
            forget(&VariableFacts::forgotten);
            forget(&|known| VariableFacts { zeros: 0, ones: 0, ..known });
            forget(&|known| VariableFacts { sign_bits: 0, ..known });
            forget(&|known| VariableFacts { never: 0, ..known });
            for place in 0..values[number].width {
                let bit = 1u64 << place;
                forget(&|known| VariableFacts { zeros: known.zeros & !bit, ones: known.ones & !bit, ..known });
                forget(&|known| VariableFacts { never: known.never & !(bit as u16), ..known });
                forget(&|known| VariableFacts { sign_bits: known.sign_bits.saturating_sub(1), ..known });
            }
            forget(&|known| VariableFacts { uniform: false, ..known });
        }
        variables
    }

    fn operand(&self, dag: &mut Dag, term: Id, variables: &[Id]) -> Id {
        let value = self.build(dag, term, variables);
        if self.veiled >> (usize::from(term) % 64) & 1 == 0 {
            return value;
        }
        let name = format!("veil{}", dag.parameters.len());
        let is_bit = dag[value].width == 1 && dag[value].op == Op::Const;
        let any = VariableFacts { width: if is_bit { 32 } else { dag[value].width }, ..VariableFacts::default() }
            .add_input(dag, &name);
        match dag[value].as_constant() {
            Some(bit) if is_bit => dag.op(if bit == 1 { Op::Eq } else { Op::Ne }, [any, any]),
            _ => term!(dag, (Xor value (Xor any any))),
        }
    }

    /// Adds a term of the left side to a DAG, with the flags that the rule asks for.
    fn build(&self, dag: &mut Dag, term: Id, variables: &[Id]) -> Id {
        let pattern = &self.instance.pattern;
        let node = pattern[term];
        if node.op.arity() == 0 {
            return pattern.evaluate(dag, term, variables);
        }
        let licensed = self.rule.licence.iter().flat_map(|licence| &licence.flags);
        let flags: Flags = licensed.filter(|(it, _)| pattern[*it].op == node.op).map(|&(_, flag)| flag).collect();
        let operands: Vec<Id> = node.operands().iter().map(|&operand| self.operand(dag, operand, variables)).collect();
        // A choice between bits is expanded on import, but rules make one from a compare of a wider choice.
        if let (Op::Select, 1, &[condition, yes, no]) = (node.op, node.width, &operands[..]) {
            let [yes, no] = [yes, no].map(|bit| dag.resize(bit, 32));
            return term!(dag, [Eq (Select condition yes no) 1]);
        }
        // In a pattern the sign operations are bitwise ones, which carry no float's flags.
        let (op, operands) = match (node.op, operands.last().and_then(|&last| dag[last].as_constant())) {
            (Op::Xor, Some(bits)) if !flags.is_empty() && bits == sign_bit(node.width) => (Op::FNeg, &operands[..1]),
            (Op::And, Some(bits)) if !flags.is_empty() && bits + 1 == sign_bit(node.width) => {
                (Op::FAbs, &operands[..1])
            }
            (op, _) => (op, &operands[..]),
        };
        dag.push(Node::new(op, node.width, operands), flags)
    }
}

fn exactly(Word { bits, width }: Word) -> VariableFacts {
    let Facts { zeros, ones, sign_bits, .. } = Facts::constant(width, bits);
    let never = Format::try_of(width).map_or(0, |format| class::ALL & !format.class_of(bits));
    VariableFacts { width, uniform: true, zeros, ones, sign_bits, never }
}
