//! `three-input-logic`: a bitwise function of up to three values, rebuilt from its truth table in the fewest instructions.

use std::sync::LazyLock;

use smallvec::SmallVec;

use super::Skeleton;
use crate::egraph::{Cut, Graph, INPUTS, Truth, Value};
use crate::ir::{Domain, Id, Op, term};
use crate::saturate::Rewriter;

/// How many cuts a node keeps, and how many formulas a function.
const MAX_CUTS: usize = 5;
const MAX_FORMULAS: usize = 3;

/// What one instruction can compute.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
enum Gate {
    And,
    Or,
    Xor,
    Bfi,
    AndOr,
}

impl Gate {
    fn apply(self, [a, b, c]: [Truth; 3]) -> Truth {
        match self {
            Gate::And => a & b,
            Gate::Or => a | b,
            Gate::Xor => a ^ b,
            Gate::Bfi => a & b | !a & c,
            Gate::AndOr => a & b | c,
        }
    }
}

#[derive(Debug, Clone, Default)]
struct Function {
    /// `None` if it takes more than two instructions.
    instructions: Option<u32>,
    formulas: SmallVec<[(Gate, [Truth; 3]); MAX_FORMULAS]>,
}

/// The shortest formulas of each function. Those kept for one function each go through a different inner one.
static FUNCTIONS: LazyLock<Vec<Function>> = LazyLock::new(|| {
    let free = [INPUTS[0], INPUTS[1], INPUTS[2], 0, Truth::MAX];
    let mut functions = vec![Function::default(); 256];
    free.iter().for_each(|&truth| functions[usize::from(truth)].instructions = Some(0));
    for instructions in [1, 2] {
        let inner: Vec<Truth> = (0..=Truth::MAX)
            .filter(|&truth| functions[usize::from(truth)].instructions == Some(instructions - 1))
            .collect();
        for gate in [Gate::And, Gate::Or, Gate::Xor, Gate::Bfi, Gate::AndOr] {
            for (x, y, z) in inner.iter().flat_map(|&x| free.map(|y| free.map(|z| (x, y, z)))).flatten() {
                for operands in [[x, y, z], [y, x, z], [y, z, x]] {
                    let function = &mut functions[usize::from(gate.apply(operands))];
                    let is_new = |(_, known): &(Gate, [Truth; 3])| instructions > 1 && !known.contains(&x);
                    if *function.instructions.get_or_insert(instructions) == instructions
                        && function.formulas.len() < MAX_FORMULAS
                        && function.formulas.iter().all(is_new)
                    {
                        function.formulas.push((gate, operands));
                    }
                }
            }
        }
    }
    functions
});

pub(super) fn three_input_logic(rewriter: &mut Rewriter, skeleton: &Skeleton) {
    let view = rewriter.view;
    let is_logic = |class: Id| matches!(skeleton.node(class).op, Op::And | Op::Or | Op::Xor);
    let (mut cuts, mut ranges) = (Vec::<Cut>::new(), vec![0..0u32; view.id_limit()]);
    for &class in skeleton.order.iter().filter(|&&class| is_logic(class)) {
        let node = skeleton.node(class);
        let [left, right] = [node[0], node[1]].map(|operand| {
            let (own, range) = (Cut::trivial(view, operand), ranges[usize::from(operand)].clone());
            let inner = cuts[range.start as usize..range.end as usize].iter();
            let inner =
                inner.map(|&cut| Cut { private: if skeleton.is_private(operand) { cut.private } else { 0 }, ..cut });
            inner.chain([own]).collect::<SmallVec<[Cut; MAX_CUTS + 1]>>()
        });
        let gate = [(Op::And, Gate::And), (Op::Or, Gate::Or)]
            .into_iter()
            .find(|(op, _)| *op == node.op)
            .map_or(Gate::Xor, |(_, gate)| gate);
        let start = cuts.len();
        for (cut, other) in left.iter().flat_map(|a| right.iter().filter_map(|b| a.joined(b))).take(MAX_CUTS) {
            let cut = Cut {
                truth: gate.apply([cut.truth, other, 0]),
                size: (cut.size + 1).min(99),
                private: (cut.private + 1).min(99),
                ..cut
            };
            cuts.push(cut);
            // A formula of as many operators as the cut has leaves less one is as short as it can be.
            if (cut.size as usize) < cut.count.max(2) {
                continue;
            }
            let function = &FUNCTIONS[usize::from(cut.truth)];
            if function.instructions.is_some_and(|instructions| instructions <= cut.private && instructions < cut.size)
            {
                let leaves = cut.leaves.map(|leaf| view.value(leaf));
                for formula in 0..function.formulas.len().max(1) {
                    let value = build(rewriter.graph, cut.truth, formula, &leaves, node.width);
                    rewriter.merge(class, value);
                }
            }
        }
        ranges[usize::from(class)] = start as u32..cuts.len() as u32;
    }
}

fn build(graph: &mut Graph, truth: Truth, formula: usize, leaves: &[Value; 3], width: u8) -> Value {
    let Some(&(gate, operands)) = FUNCTIONS[usize::from(truth)].formulas.get(formula) else {
        let constant = graph.constant(width, if truth == 0 { 0 } else { u64::MAX });
        return INPUTS.iter().position(|&input| input == truth).map_or(constant, |input| leaves[input]);
    };
    let mut operand = |index: usize| build(graph, operands[index], 0, leaves, width);
    let (a, b) = (operand(0), operand(1));
    let c = if matches!(gate, Gate::Bfi | Gate::AndOr) { operand(2) } else { b };
    match gate {
        Gate::And => term!(graph, (And a b)),
        Gate::Or => term!(graph, (Or a b)),
        Gate::Xor => term!(graph, (Xor a b)),
        Gate::AndOr => term!(graph, (Or (And a b) c)),
        // Lane masks have no insert, but do have and-not.
        Gate::Bfi if width == 1 => term!(graph, (Or (And a b) (And {graph.not(a)} c))),
        Gate::Bfi => term!(graph, (Bfi a b c)),
    }
}
