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

pub struct Shape {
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

struct Printer<'d> {
    dag: &'d Dag,
    uses: Vec<u32>,
    terms: Vec<ShownNode>,
    /// The inputs and the shared values that have been met, each with its place among them.
    names: FxHashMap<Id, (usize, String)>,
    definitions: Vec<String>,
    operators: Vec<&'static str>,
}

impl Shape {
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
    fn text(&mut self, id: Id) -> String {
        if let Some((_, name)) = self.names.get(&id) {
            return name.clone();
        }
        let node = self.dag[id];
        let width = if matches!(node.width, 1 | 32) { String::new() } else { format!(":{}", node.width) };
        match node.op {
            Op::Const => "C".to_owned(),
            Op::Input => {
                let bank = if is_uniform_input(self.dag, id) { "s" } else { "" };
                let name = format!("{bank}{}", letter(self.names.len() - self.definitions.len()));
                self.name(id, name) + &width
            }
            _ => {
                let name = self.terms[usize::from(id)].name;
                self.operators.push(name);
                let operands: Vec<_> = self.operands(id).into_iter().map(|operand| self.text(operand)).collect();
                let text = format!("({name}{width} {})", operands.join(" "));
                if self.uses[usize::from(id)] == 1 {
                    return text;
                }
                let name = format!("t{}", self.definitions.len() + 1);
                self.definitions.push(format!("{name} = {text}"));
                self.name(id, name)
            }
        }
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
