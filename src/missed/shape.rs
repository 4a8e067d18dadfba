//! The kind of a piece: its operators, without its constants, its predicates and the order of commuting operands.

use std::hash::BuildHasher;

use rustc_hash::{FxBuildHasher, FxHashMap};
use smallvec::SmallVec;

use crate::ir::{Dag, Id, Op};
use crate::write::{floats, sign_operation};

/// `a` to `z`, and then `a1` and so on.
pub fn letter(number: usize) -> String {
    let letter = char::from(b'a' + (number % 26) as u8);
    if number < 26 { letter.to_string() } else { format!("{letter}{}", number / 26) }
}

pub struct PieceShape {
    /// Such as `t1 = (add a C); (xor:64 t1 sb), t1`.
    pub text: String,
    /// The names of the operators, outermost first.
    pub operators: Vec<&'static str>,
}

/// A node as it is shown.
struct ShownNode {
    name: &'static str,
    operands: SmallVec<[Id; 3]>,
    /// The order of the first two operands does not matter.
    commutes: bool,
    /// Equal for terms that differ only in names, constants and order.
    hash: u64,
}

/// What is yet to be written.
enum Visit {
    Space,
    Open(Id),
    /// The end of an operation whose text began at this offset.
    Close {
        id: Id,
        start: usize,
    },
}

struct Printer<'d> {
    dag: &'d Dag,
    uses: Vec<u32>,
    terms: Vec<ShownNode>,
    /// The inputs and the shared values that have been met, each with its place among them.
    names: FxHashMap<Id, (usize, String)>,
    definitions: Vec<String>,
    operators: Vec<&'static str>,
}

impl PieceShape {
    pub fn of(dag: &Dag) -> Self {
        let mut roots: Vec<Id> = Vec::new();
        for root in dag.roots() {
            // A 64-bit result is returned as two words.
            let is_word = matches!(dag[root].op, Op::Trunc | Op::Hi) && dag[dag[root][0]].width == 64;
            let is_half = |other: Id| other != root && dag[other].operands() == dag[root].operands();
            let whole = if is_word && dag.roots().any(is_half) { dag[root][0] } else { root };
            roots.extend((!roots.contains(&whole)).then_some(whole));
        }
        let uses = dag.use_counts_from(roots.iter().copied());
        let terms = terms(dag, &uses);
        roots.sort_by_key(|&root| terms[usize::from(root)].hash);
        let (names, definitions, operators) = Default::default();
        let mut printer = Printer { dag, uses, terms, names, definitions, operators };
        let results: Vec<_> = roots.into_iter().map(|root| printer.text(root)).collect();
        printer.definitions.push(results.join(", "));
        Self { text: printer.definitions.join("; "), operators: printer.operators }
    }
}

fn is_uniform_input(dag: &Dag, id: Id) -> bool {
    dag[id].op == Op::Input && dag.parameter_of(dag[id].payload() as usize).uniform
}

fn terms(dag: &Dag, uses: &[u32]) -> Vec<ShownNode> {
    let mut terms = Vec::<ShownNode>::new();
    for ((index, node), is_float) in dag.nodes.iter().enumerate().zip(floats(dag)) {
        let (name, operands, commutes) = match (node.op, sign_operation(dag, node).filter(|_| is_float)) {
            (_, Some(([only], operand))) => (only.name(), SmallVec::from_slice(&[operand]), false),
            (Op::Eq | Op::Ne | Op::Ult | Op::Ule | Op::Slt | Op::Sle, _) => ("icmp", node.operands().into(), true),
            (Op::FCmp, _) => ("fcmp", node.operands()[..2].into(), true),
            (op, _) => (op.name(), node.operands().into(), op.commutes()),
        };
        let mut below: SmallVec<[u64; 3]> = operands.iter().map(|&operand| terms[usize::from(operand)].hash).collect();
        if commutes {
            below[..2].sort_unstable();
        }
        let sharing = if node.op == Op::Const { 0 } else { uses[index] };
        let hash = FxBuildHasher.hash_one((name, node.width, is_uniform_input(dag, index.into()), sharing, below));
        terms.push(ShownNode { name, operands, commutes, hash });
    }
    terms
}

impl Printer<'_> {
    /// Keeps a stack of its own, since a piece that no cut makes smaller is as deep as its DAG.
    fn text(&mut self, root: Id) -> String {
        let mut text = String::new();
        let mut pending = vec![Visit::Open(root)];
        while let Some(visit) = pending.pop() {
            match visit {
                Visit::Space => text.push(' '),
                Visit::Open(id) if let Some(word) = self.word(id) => text += &word,
                Visit::Open(id) => {
                    pending.push(Visit::Close { id, start: text.len() });
                    let operator = self.terms[usize::from(id)].name;
                    self.operators.push(operator);
                    text += &format!("({operator}{}", self.width(id));
                    for operand in self.operands(id).into_iter().rev() {
                        pending.extend([Visit::Open(operand), Visit::Space]);
                    }
                }
                Visit::Close { id, start } => {
                    text.push(')');
                    if self.uses[usize::from(id)] > 1 {
                        let definition = text.split_off(start);
                        text += &self.define(id, &definition);
                    }
                }
            }
        }
        text
    }

    /// The one word for a constant, an input, or a shared value that has been defined.
    fn word(&mut self, id: Id) -> Option<String> {
        if let Some((_, name)) = self.names.get(&id) {
            return Some(name.clone());
        }
        match self.dag[id].op {
            Op::Const => Some("C".to_owned()),
            Op::Input => {
                let bank = if is_uniform_input(self.dag, id) { "s" } else { "" };
                let name = format!("{bank}{}", letter(self.names.len() - self.definitions.len()));
                Some(self.name(id, name) + &self.width(id))
            }
            _ => None,
        }
    }

    fn width(&self, id: Id) -> String {
        let width = self.dag[id].width;
        if matches!(width, 1 | 32) { String::new() } else { format!(":{width}") }
    }

    /// Gives a shared value its name.
    fn define(&mut self, id: Id, definition: &str) -> String {
        let name = format!("t{}", self.definitions.len() + 1);
        self.definitions.push(format!("{name} = {definition}"));
        self.name(id, name)
    }

    fn name(&mut self, id: Id, name: String) -> String {
        self.names.insert(id, (self.names.len(), name.clone()));
        name
    }

    /// Of operands that commute, operations come first and constants last. Names that are alike keep their order.
    fn operands(&self, id: Id) -> SmallVec<[Id; 3]> {
        let term = &self.terms[usize::from(id)];
        let mut operands = term.operands.clone();
        if term.commutes {
            operands[..2].sort_by_key(|operand| {
                let op = self.dag[*operand].op;
                let met = self.names.get(operand).map_or(usize::MAX, |&(place, _)| place);
                (op == Op::Const, op == Op::Input, met, self.terms[usize::from(*operand)].hash)
            });
        }
        operands
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::read::{InputFormat, read_all};

    fn shape(text: &str) -> String {
        PieceShape::of(&read_all(text, InputFormat::Sexpr, Default::default()).remove(0).unwrap()).text
    }

    #[test]
    fn a_shared_value_is_defined_before_its_readers() {
        let text = "(dag f (in a b) (let s (sub b a)) (let t (shl s 3)) (out (sub t (lshr t s))))";
        assert_eq!(shape(text), "t1 = (sub a b); t2 = (shl t1 C); (sub t2 (lshr t2 t1))");
    }

    #[test]
    fn a_chain_of_any_depth_has_a_shape() {
        const DEPTH: usize = 100_000;
        let chain = format!("{}a{}", "(ctpop ".repeat(DEPTH), ")".repeat(DEPTH));
        assert!(shape(&chain) == chain);
    }
}
