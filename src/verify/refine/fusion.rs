//! The ways in which LLVM may fuse a DAG's products with its sums.

use std::borrow::Cow;

use rustc_hash::FxHashSet;
use smallvec::SmallVec;

use super::pair::joint_interface;
use super::{Counterexample, Side};
use crate::ir::bits::mask;
use crate::ir::float::Format;
use crate::ir::{Dag, Domain, Flags, Id, Node, Op, term};
use crate::verify::batch::{Batch, Column, VECTORS, Value};
use crate::verify::inputs::Inputs;
use crate::verify::{Semantics, Values};

/// A product that a sum reads, perhaps negated or extended on the way.
#[derive(Debug, Clone, Copy)]
struct FusableProduct {
    /// Which operand of the sum it is.
    slot: usize,
    node: Id,
    is_negated: bool,
}

/// An `fmuladd`, or a `contract` sum with the products that it may take in.
#[derive(Debug)]
struct FusableSum {
    node: Id,
    products: SmallVec<[FusableProduct; 2]>,
}

impl FusableSum {
    fn forms(&self) -> usize {
        1 + self.products.len().max(1)
    }
}

/// The sites at which a DAG has a choice. A choice gives each the number of a form, of which 0 is not fused.
#[derive(Debug)]
pub struct Fusions<'d> {
    dag: &'d Dag,
    sites: Vec<FusableSum>,
}

fn product(dag: &Dag, sum: Id, slot: usize) -> Option<FusableProduct> {
    let (mut node, mut is_negated) = (dag[sum][slot], dag[sum].op == Op::FSub && slot == 1);
    while matches!(dag[node].op, Op::FNeg | Op::FpExt) {
        is_negated ^= dag[node].op == Op::FNeg;
        node = dag[node][0];
    }
    let contracts = dag[node].op == Op::FMul && dag.flags[usize::from(node)].contains(Flags::CONTRACT);
    contracts.then_some(FusableProduct { slot, node, is_negated })
}

impl<'d> Fusions<'d> {
    pub fn of(Side { dag, semantics }: Side<'d>) -> Self {
        if semantics != Semantics::Llvm {
            return Self { dag, sites: Vec::new() };
        }
        let uses = dag.use_counts();
        let site = |node: Id| match dag[node].op {
            Op::FMulAdd => Some(FusableSum { node, products: SmallVec::new() }),
            Op::FAdd | Op::FSub if dag.flags[usize::from(node)].contains(Flags::CONTRACT) => {
                let products: SmallVec<_> = (0..2).filter_map(|slot| product(dag, node, slot)).collect();
                (!products.is_empty()).then_some(FusableSum { node, products })
            }
            _ => None,
        };
        Self {
            dag,
            sites: (0..dag.nodes.len()).filter(|&index| uses[index] > 0).map(Id::from).filter_map(site).collect(),
        }
    }

    pub fn is_empty(&self) -> bool {
        self.sites.is_empty()
    }

    /// Every choice, unless there are more than this many.
    pub fn all(&self, most: usize) -> Option<Vec<Vec<usize>>> {
        self.sites.iter().try_fold(vec![Vec::new()], |choices, site| {
            let extended = |choice: Vec<usize>| (0..site.forms()).map(move |form| [&choice[..], &[form]].concat());
            (choices.len() * site.forms() <= most).then(|| choices.into_iter().flat_map(extended).collect())
        })
    }

    /// The choices that fuse nothing, and everything.
    pub fn extremes(&self) -> Vec<Vec<usize>> {
        vec![vec![0; self.sites.len()], vec![1; self.sites.len()]]
    }

    pub fn applied(&self, choice: &[usize]) -> Cow<'d, Dag> {
        match self.is_empty() {
            true => Cow::Borrowed(self.dag),
            false => Cow::Owned(self.rewritten(|_, site, forms| forms[choice[site]])),
        }
    }

    /// The DAG that is poison wherever the choice matters. What fails against it fails against every choice.
    pub fn where_all_agree(&self) -> Dag {
        self.rewritten(|dag, _, forms| {
            let width = dag.width(forms[0]);
            let too_far = [forms[0], dag.constant(width, width.into())];
            let poison = dag.push(Node::new(Op::Shl, width, &too_far), Flags::PARTIAL);
            forms[1..].iter().fold(forms[0], |value, &form| term!(dag, (Select (Eq value form) value poison)))
        })
    }

    /// The choice whose values the target computes too, on some samples and on the inputs that failed before.
    pub fn likeliest(&self, target: &Dag, failures: &[Counterexample]) -> Vec<usize> {
        let mut inputs = Inputs::draw(&joint_interface(self.dag, target), &mut Values::new(0, &self.dag.nodes)).columns;
        for (at, failure) in (0..VECTORS).rev().zip(failures) {
            inputs.iter_mut().zip(&failure.inputs).for_each(|(column, &bits)| column[at] = bits);
        }
        let mut theirs = NodeValues { batch: Batch::new(target.mode), inputs: &inputs, values: Vec::new() };
        theirs.catch_up(target);
        let computed: FxHashSet<Column> =
            (0..target.nodes.len()).filter_map(|node| theirs.sizes(node.into())).collect();

        let mut ours = NodeValues { batch: Batch::new(self.dag.mode), inputs: &inputs, values: Vec::new() };
        let mut choice = Vec::new();
        self.rewritten(|dag, _, forms| {
            ours.catch_up(dag);
            // Compilers fuse where they can, so that is the better guess where the samples cannot tell.
            let is_computed = |&form: &usize| ours.sizes(forms[form]).is_some_and(|sizes| computed.contains(&sizes));
            let form = (0..forms.len()).rev().find(is_computed).unwrap_or(1);
            choice.push(form);
            forms[form]
        });
        choice
    }

    /// `choose` is given the new DAG, the number of a site and the value of each of its forms.
    fn rewritten(&self, mut choose: impl FnMut(&mut Dag, usize, &[Id]) -> Id) -> Dag {
        self.dag.rewritten(|new, id, node, renamed| {
            let number = self.sites.binary_search_by_key(&id, |site| site.node).ok()?;
            let flags = self.dag.flags[usize::from(id)];
            let push = |new: &mut Dag, op, operands: &[Id]| new.push(Node::new(op, node.width, operands), flags);
            let mut forms = Vec::new();
            if node.op == Op::FMulAdd {
                let product = push(new, Op::FMul, &[node[0], node[1]]);
                forms = vec![push(new, Op::FAdd, &[product, node[2]]), push(new, Op::Fma, node.operands())];
            } else {
                forms.push(new.push(node, flags));
            }
            for product in &self.sites[number].products {
                let [a, b] = [0, 1].map(|slot| {
                    let factor = renamed[usize::from(self.dag[product.node][slot])];
                    if new.width(factor) < node.width { new.apply(Op::FpExt, node.width, &[factor]) } else { factor }
                });
                let a = if product.is_negated { new.op(Op::FNeg, [a]) } else { a };
                let addend = node[1 - product.slot];
                let addend = if node.op == Op::FSub && product.slot == 0 { new.op(Op::FNeg, [addend]) } else { addend };
                forms.push(push(new, Op::Fma, &[a, b, addend]));
            }
            Some(choose(new, number, &forms))
        })
    }
}

/// The plain value of each node of a DAG that may still grow.
struct NodeValues<'r> {
    batch: Batch,
    inputs: &'r [Column],
    values: Vec<Value>,
}

impl NodeValues<'_> {
    fn catch_up(&mut self, dag: &Dag) {
        for node in &dag.nodes[self.values.len()..] {
            let operands: SmallVec<[Value; 3]> =
                node.operands().iter().map(|&id| self.values[usize::from(id)]).collect();
            self.values.push(match node.op {
                Op::Const => self.batch.constant(node.width, node.payload()),
                Op::Input => self.batch.store(node.width, &self.inputs[node.payload() as usize]),
                op if op.is_access() => self.batch.constant(node.width, 0x3fab_cdef),
                op => self.batch.apply(op, node.width, &operands),
            });
        }
    }

    /// A float's values without their signs, since a negation may have moved.
    fn sizes(&self, id: Id) -> Option<Column> {
        let value = self.values[usize::from(id)];
        Format::try_of(value.width).map(|format| self.batch[value].map(|bits| bits & mask(format.width - 1)))
    }
}
