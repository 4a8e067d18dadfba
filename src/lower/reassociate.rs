//! Regroups the sums and products that have `reassoc`, where that saves an operation.
//!
//! As with fusion, the forms differ in value, so the choice is made before the e-graph and the output check is told.

use std::borrow::Cow;

use indexmap::IndexMap;

use crate::ir::float::{Format, class};
use crate::ir::{Dag, Domain, Flags, Id, Node, Op};

/// Regrouping a sum can change the sign of a zero.
const LOOSE_SUM: Flags = Flags::REASSOC.union(Flags::NSZ);

/// The flags that new operations may have. They could overflow where the old ones did not, so none that gives poison.
const INHERITED: Flags = LOOSE_SUM.union(Flags::CONTRACT);

pub fn reassociate(dag: &Dag) -> Cow<'_, Dag> {
    if !dag.flags.iter().any(|flags| flags.contains(Flags::REASSOC)) || !dag.mode.is_regular() {
        return Cow::Borrowed(dag);
    }
    let finder = SumFinder { dag, uses: dag.use_counts() };
    let mut is_link = vec![false; dag.nodes.len()];
    for id in (0..dag.nodes.len()).map(Id::from).filter(|&id| finder.uses[usize::from(id)] > 0 && finder.is_sum(id)) {
        for &(addend, _) in &addends(dag[id]) {
            is_link[usize::from(addend)] = finder.is_sum(addend) && finder.uses[usize::from(addend)] == 1;
        }
    }
    Cow::Owned(dag.rewritten(|new, id, node, renamed| match node.op {
        Op::FMul if finder.has(id, Flags::REASSOC) => gathered_factors(new, node, dag.flags[usize::from(id)]),
        _ if finder.is_sum(id) && !is_link[usize::from(id)] && finder.uses[usize::from(id)] > 0 => {
            finder.sum(id, &is_link).rebuilt(new, node.width, renamed)
        }
        _ => None,
    }))
}

/// The operands that a sum adds, each with its sign.
fn addends(node: Node) -> smallvec::SmallVec<[(Id, f64); 2]> {
    match node.op {
        Op::FAdd => [(node[0], 1.0), (node[1], 1.0)].into(),
        Op::FSub => [(node[0], 1.0), (node[1], -1.0)].into(),
        _ => smallvec::smallvec![(node[2], 1.0)],
    }
}

fn number(dag: &Dag, id: Id) -> Option<f64> {
    dag[id].as_constant().map(|bits| Format::of(dag[id].width).decode(bits))
}

/// The other factor of a product that has a constant one, and that constant.
fn scaled(dag: &Dag, product: Node) -> Option<(Id, f64)> {
    [0, 1].into_iter().find_map(|side| Some((product[1 - side], number(dag, product[side])?)))
}

/// Gathered constants are used only while they keep their precision.
fn is_normal(width: u8, value: f64) -> bool {
    let format = Format::of(width);
    format.class_of(format.encode(value)) & class::NORMAL != 0
}

/// `(x * a) * b` as `x * (a * b)`.
fn gathered_factors(new: &mut Dag, product: Node, flags: Flags) -> Option<Id> {
    let (inner, outer_factor) = scaled(new, product)?;
    let flags = flags & new.flags[usize::from(inner)] & INHERITED;
    let (x, inner_factor) =
        (new[inner].op == Op::FMul && flags.contains(Flags::REASSOC)).then(|| scaled(new, new[inner]))??;
    let factor = Some(inner_factor * outer_factor).filter(|&factor| is_normal(product.width, factor))?;
    let factor = new.float(product.width, factor);
    Some(new.push(Node::new(Op::FMul, product.width, &[x, factor]), flags))
}

struct SumFinder<'d> {
    dag: &'d Dag,
    uses: Vec<u32>,
}

/// A value, or the product of two, that a sum holds some number of times.
type Term = (Id, Option<Id>);

struct Sum {
    terms: IndexMap<Term, f64>,
    constant: f64,
    /// Those that all of its operations have.
    flags: Flags,
    /// The operator that adds a product, if the source has one that does.
    fusing: Option<Op>,
    /// How many operations the source spends on it, if each sum takes one product for free.
    operations: usize,
}

impl SumFinder<'_> {
    fn has(&self, id: Id, flags: Flags) -> bool {
        self.dag.flags[usize::from(id)].contains(flags)
    }

    fn is_sum(&self, id: Id) -> bool {
        matches!(self.dag[id].op, Op::FAdd | Op::FSub | Op::Fma | Op::FMulAdd) && self.has(id, LOOSE_SUM)
    }

    fn sum(&self, root: Id, is_link: &[bool]) -> Sum {
        let dag = self.dag;
        let mut sum =
            Sum { terms: IndexMap::new(), constant: 0.0, flags: INHERITED | Flags::NNAN, fusing: None, operations: 0 };
        let mut pending = vec![(root, 1.0)];
        while let Some((id, sign)) = pending.pop() {
            let node = dag[id];
            sum.flags &= dag.flags[usize::from(id)];
            sum.operations += 1;
            let mut has_product = node.op.arity() == 3;
            if has_product {
                sum.fusing = Some(node.op);
                sum.add_product(dag, node, sign);
            }
            for (addend, own_sign) in addends(node) {
                let (times, is_private) = (sign * own_sign, self.uses[usize::from(addend)] == 1);
                if is_link[usize::from(addend)] {
                    pending.push((addend, times));
                } else if let Some(value) = number(dag, addend) {
                    sum.constant += times * value;
                } else if dag[addend].op == Op::FMul && is_private && self.has(addend, Flags::REASSOC) {
                    sum.flags &= dag.flags[usize::from(addend)] | LOOSE_SUM | Flags::NNAN;
                    sum.operations += usize::from(std::mem::replace(&mut has_product, true));
                    sum.add_product(dag, dag[addend], times);
                } else {
                    *sum.terms.entry((addend, None)).or_default() += times;
                }
            }
        }
        sum
    }
}

impl Sum {
    fn add_product(&mut self, dag: &Dag, product: Node, times: f64) {
        // A product with zero stays a term: it is a NaN where the other factor is infinite.
        let (term, factor) = match scaled(dag, product).filter(|&(_, factor)| factor != 0.0) {
            Some((x, factor)) => ((x, None), factor),
            None => ((product[0].min(product[1]), Some(product[0].max(product[1]))), 1.0),
        };
        *self.terms.entry(term).or_default() += times * factor;
    }

    /// The sum with its products last, where each can fuse. `None` if that saves nothing.
    fn rebuilt(mut self, new: &mut Dag, width: u8, renamed: &[Id]) -> Option<Id> {
        let is_product = |(_, second): &Term, times: &f64| second.is_some() || times.abs() != 1.0;
        self.terms.retain(|_, times| *times != 0.0);
        self.terms.sort_by_cached_key(is_product);
        let mut numbers = self.terms.values().copied().chain(Some(self.constant).filter(|&it| it != 0.0));
        let first = self.terms.first().filter(|_| self.constant == 0.0);
        let starts_free = first.is_some_and(|(term, times)| !is_product(term, times));
        let rescaled = self.terms.iter().filter(|((_, second), times)| second.is_some() && times.abs() != 1.0);
        let operations = self.terms.len() - usize::from(starts_free) + rescaled.count();
        // `x - x` is no regrouping, and needs `nnan`. A lone `x * 3 + x` is one product, whether or not sums fuse.
        let is_lone_product = self.terms.len() == 1 && self.constant == 0.0 && self.operations == 1;
        let pays = (operations < self.operations && self.operations > 1) || is_lone_product;
        if !pays || !numbers.all(|value| is_normal(width, value)) {
            return None;
        }
        let mut total = (self.constant != 0.0).then(|| new.float(width, self.constant));
        for (&(x, y), &times) in &self.terms {
            let [x, y] = [Some(x), y].map(|factor| factor.map(|id| renamed[usize::from(id)]));
            total = Some(self.add_term(new, total, (x?, y), times));
        }
        let total = total.unwrap_or_else(|| new.float(width, 0.0));
        // A lone term is not yet the result of arithmetic. If it is a NaN, then so was the sum.
        let canonical = Node::new(Op::Canonicalize, width, &[total]);
        Some(if operations == 0 { new.push(canonical, self.flags & Flags::NNAN) } else { total })
    }

    fn add_term(&self, new: &mut Dag, total: Option<Id>, (mut x, mut y): Term, times: f64) -> Id {
        let width = new.width(x);
        let push =
            |new: &mut Dag, op, operands: &[Id]| new.push(Node::new(op, width, operands), self.flags & INHERITED);
        if times == -1.0 {
            x = new.op(Op::FNeg, [x]);
        } else if times != 1.0 {
            x = y.map_or(x, |y| push(new, Op::FMul, &[x, y]));
            y = Some(new.float(width, times));
        }
        if let (Some(total), Some(y), Some(fusing)) = (total, y, self.fusing) {
            return push(new, fusing, &[x, y, total]);
        }
        let term = y.map_or(x, |y| push(new, Op::FMul, &[x, y]));
        total.map_or(term, |total| push(new, Op::FAdd, &[total, term]))
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::ir::{Concrete, Extension, Output, Scalar, Word};

    const INPUTS: usize = 3;

    fn random_dag(rng: &mut fastrand::Rng, flags: Flags) -> Dag {
        let mut dag = Dag::default();
        (0..INPUTS).for_each(|number| _ = dag.push(Node::input(64, number), Flags::empty()));
        let mut last = Id::from(0);
        for _ in 0..rng.usize(2..6) {
            let op = [Op::FAdd, Op::FAdd, Op::FSub, Op::FMul, Op::Fma][rng.usize(..5)];
            let mut operands = [last; 3].map(|_| match rng.u8(..3) {
                0 => dag.float(64, rng.i8(-3..4).into()),
                _ => rng.usize(..dag.nodes.len()).into(),
            });
            operands[rng.usize(..op.arity())] = last;
            last = dag.push(Node::new(op, 64, &operands[..op.arity()]), flags);
        }
        dag.outputs.push(Output { element: Scalar::float(64), extension: Extension::Garbage, lanes: vec![Some(last)] });
        dag
    }

    fn result(dag: &Dag, inputs: [f64; INPUTS]) -> f64 {
        let mut values: Vec<Word> = Vec::new();
        for node in &dag.nodes {
            let operands: Vec<Word> = node.operands().iter().map(|&id| values[usize::from(id)]).collect();
            values.push(match node.op {
                Op::Input => Word { bits: inputs[node.payload() as usize].to_bits(), width: 64 },
                Op::Const => Word { bits: node.payload(), width: 64 },
                op => Concrete(dag.mode).apply(op, 64, &operands),
            });
        }
        f64::from_bits(values[usize::from(dag.roots().next().unwrap())].bits)
    }

    #[test]
    fn regrouping_keeps_the_value_where_no_step_rounds() {
        let (rng, mut regrouped) = (&mut fastrand::Rng::with_seed(1), 0);
        for _ in 0..3000 {
            let dag = random_dag(rng, LOOSE_SUM);
            let (new, inputs) = (reassociate(&dag), std::array::from_fn(|_| rng.i8(-2..3).into()));
            assert_eq!(result(&new, inputs), result(&dag, inputs), "{dag:?}");
            regrouped += usize::from(new.nodes != dag.nodes);
        }
        assert!(regrouped > 300, "{regrouped}");
    }

    #[test]
    fn a_product_with_zero_is_not_dropped() {
        let mut dag = Dag::default();
        let [x, y] = [0, 1].map(|number| dag.push(Node::input(64, number), Flags::empty()));
        let zero = dag.float(64, 0.0);
        let sum = dag.push(Node::new(Op::Fma, 64, &[x, zero, y]), LOOSE_SUM);
        dag.outputs.push(Output { element: Scalar::float(64), extension: Extension::Garbage, lanes: vec![Some(sum)] });
        assert!(result(&reassociate(&dag), [f64::INFINITY, 1.0, 0.0]).is_nan());
    }

    #[test]
    fn nothing_moves_without_the_flag() {
        let dag = random_dag(&mut fastrand::Rng::with_seed(2), Flags::FAST - Flags::REASSOC);
        assert_eq!(*reassociate(&dag), dag);
    }
}
