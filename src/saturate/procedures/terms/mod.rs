//! `collect-terms`. Sums and products have a normal form, the polynomial. It shows which terms cancel, are uniform or have
//! a factor in common, and which sums are one step apart.

mod polynomial;

use indexmap::IndexMap;
use rustc_hash::{FxBuildHasher, FxHashMap};
use smallvec::SmallVec;

use super::Skeleton;
use crate::egraph::{Value, View};
use crate::ir::{Domain, Id, Node, Op, Word};
use crate::saturate::Rewriter;
use polynomial::{Polynomial, weight};

/// Anything larger counts as a variable of its own.
const MAX_TERMS: usize = 8;
const MAX_DEGREE: usize = 6;
const MAX_OPERATIONS: usize = 32;
/// How far a sum looks to either side for others that are one step away, and how many of those it takes.
const NEIGHBOURS: usize = 10;
const MAX_STEPS: usize = 2;
const SUMS: u128 = Op::Add.bit() | Op::Sub.bit();
const PRODUCTS: u128 = Op::Mul.bit() | Op::Shl.bit();

/// A class as a polynomial, and the operations that it takes now.
struct Expansion {
    node: Node,
    polynomial: Polynomial,
    operations: SmallVec<[(Id, Op); 8]>,
    /// Only one other sum reads it.
    is_link: bool,
}

/// Operands come first.
type Expansions = IndexMap<Id, Expansion, FxBuildHasher>;

pub(super) fn collect_terms(rewriter: &mut Rewriter, skeleton: &Skeleton) {
    let view = rewriter.view;
    let narrow = || {
        let nodes = skeleton.classes_with(SUMS | PRODUCTS).map(|class| (class, *skeleton.node(class)));
        nodes.filter(|(_, node)| node.width < 64)
    };
    // The skeleton shows these as pairs of words.
    let wide = || {
        let classes = view.ids().filter(|&class| view.width(class) == 64 && view.has(class, SUMS | PRODUCTS));
        classes.filter_map(|class| {
            Some((class, *view.nodes(class).iter().find(|it| it.op.bit() & (SUMS | PRODUCTS) != 0)?))
        })
    };
    let adds_product = |(_, node): &(Id, Node)| {
        node.op.bit() & SUMS != 0 && node.operands().iter().any(|&operand| view.has(operand, PRODUCTS))
    };
    let uniform_terms = |(_, node): (Id, Node)| node.operands().iter().filter(|&&it| view.facts(it).uniform).count();
    if narrow().any(|operation| adds_product(&operation)) {
        collect(rewriter, &expansions(view, narrow(), |class| skeleton.is_private(class)));
    }
    if wide().any(|operation| adds_product(&operation))
        || wide().filter(|(_, node)| node.op.bit() & SUMS != 0).map(uniform_terms).sum::<usize>() > 1
    {
        let is_private = |class: Id| view.nodes_of(class, Op::Pair).any(|pair| skeleton.is_private(pair[1]));
        collect(rewriter, &expansions(view, wide(), is_private));
    }
}

fn expansions(
    view: &View,
    operations: impl Iterator<Item = (Id, Node)>,
    is_private: impl Fn(Id) -> bool,
) -> Expansions {
    let mut expansions = Expansions::default();
    for (class, node) in operations {
        let Some(expansion) = expand(view, &expansions, class, node) else { continue };
        expansions.insert(class, expansion);
        for &operand in node.operands().iter().filter(|_| node.op.bit() & SUMS != 0) {
            expansions.entry(operand).and_modify(|expansion| expansion.is_link = is_private(operand));
        }
    }
    expansions
}

fn expand(view: &View, expansions: &Expansions, class: Id, node: Node) -> Option<Expansion> {
    let width = node.width;
    let operand = |index: usize| match (expansions.get(&node[index]), view.constant(node[index])) {
        (Some(expansion), _) => expansion.polynomial.clone(),
        (_, Some(bits)) => Polynomial::constant(width, bits),
        _ => Polynomial::variable(width, node[index]),
    };
    let polynomial = match node.op {
        Op::Add => Polynomial::new(width, operand(0).terms.into_iter().chain(operand(1).terms)),
        Op::Sub => operand(0).minus(&operand(1)),
        Op::Mul => operand(0).times(&operand(1)),
        _ => operand(0).times(&Polynomial::constant(width, 1 << (view.constant(node[1])? % u64::from(width)))),
    };
    let inner = node
        .operands()
        .iter()
        .filter_map(|operand| expansions.get(operand))
        .flat_map(|expansion| &expansion.operations);
    let mut operations: SmallVec<[(Id, Op); 8]> = inner.copied().chain([(class, node.op)]).collect();
    operations.sort_unstable();
    operations.dedup();
    let is_small = polynomial.terms.len() <= MAX_TERMS
        && polynomial.terms.iter().all(|(factors, _)| factors.len() <= MAX_DEGREE)
        && operations.len() <= MAX_OPERATIONS;
    is_small.then_some(Expansion { node, polynomial, operations, is_link: false })
}

fn collect(rewriter: &mut Rewriter, expansions: &Expansions) {
    let view = rewriter.view;
    let is_sum = |expansion: &Expansion| {
        !expansion.is_link && (expansion.operations.len() > 1 || expansion.polynomial.terms.len() > 1)
    };
    let sums: Vec<(Id, &Expansion)> =
        expansions.iter().map(|(&class, expansion)| (class, expansion)).filter(|(_, it)| is_sum(it)).collect();
    let at_hand: FxHashMap<&Polynomial, Id> =
        expansions.iter().map(|(&class, expansion)| (&expansion.polynomial, class)).collect();
    for (place, &(class, expansion)) in sums.iter().enumerate() {
        if let Some(value) = with_uniform_terms_apart(rewriter, class, expansion) {
            merge(rewriter, class, value);
        }
        if expansion.operations.iter().all(|(_, op)| op.bit() & PRODUCTS == 0) {
            continue;
        }
        if expansion.polynomial.weight() < expansion.operations.iter().map(|&(_, op)| weight(op)).sum() {
            let value = expansion.polynomial.build(rewriter.graph, &|variable| view.value(variable));
            merge(rewriter, class, value);
        }
        // Steps lead one way, away from small coefficients, so that extraction meets no cycle.
        let height = expansion.polynomial.height();
        let is_start = |&&(other, theirs): &&(Id, &Expansion)| {
            theirs.node.width == expansion.node.width
                && (theirs.polynomial.height(), other) < (height, class)
                && !expansion.node.operands().contains(&other)
        };
        let places = (1..=NEIGHBOURS).flat_map(|distance| [place.wrapping_sub(distance), place + distance]);
        let starts = places.filter_map(|place| sums.get(place)).filter(is_start);
        let steps = starts.filter_map(|&(other, theirs)| {
            Some((other, step(view, &at_hand, &expansion.polynomial.minus(&theirs.polynomial))?))
        });
        for (other, (op, step)) in steps.take(MAX_STEPS) {
            let value = rewriter.graph.op(op, [view.value(other), step]);
            merge(rewriter, class, value);
        }
    }
}

/// How to add a polynomial of one term, if it takes no operation to make.
fn step(view: &View, at_hand: &FxHashMap<&Polynomial, Id>, difference: &Polynomial) -> Option<(Op, Value)> {
    let width = difference.width;
    let value = |polynomial: &Polynomial| match &polynomial.terms[..] {
        [(factors, bits)] if factors.is_empty() => Some(Value::Constant(Word { bits: *bits, width })),
        [(factors, 1)] if factors.len() == 1 => Some(view.value(factors[0])),
        _ => at_hand.get(polynomial).map(|&class| view.value(class)),
    };
    let negated = || Some((Op::Sub, value(&Polynomial::new(width, difference.negated_terms()))?));
    (difference.terms.len() == 1).then(|| value(difference).map(|value| (Op::Add, value)).or_else(negated))?
}

/// A 64-bit sum in which the scalar unit adds up the uniform terms. `regroup-chain` does this for narrower sums.
fn with_uniform_terms_apart(rewriter: &mut Rewriter, class: Id, expansion: &Expansion) -> Option<Value> {
    let (view, Polynomial { width, terms }) = (rewriter.view, &expansion.polynomial);
    if *width < 64 || view.facts(class).uniform {
        return None;
    }
    let (uniform, others): (Vec<_>, Vec<_>) =
        terms.iter().cloned().partition(|(factors, _)| factors.iter().all(|&factor| view.facts(factor).uniform));
    (uniform.len() > 1).then(|| {
        let parts =
            [uniform, others].map(|terms| Polynomial::new(*width, terms).build(rewriter.graph, &|it| view.value(it)));
        rewriter.graph.op(Op::Add, parts)
    })
}

/// The readers of a 64-bit class read its words, so those are merged too.
fn merge(rewriter: &mut Rewriter, class: Id, value: Value) {
    let view = rewriter.view;
    for pair in view.nodes_of(class, Op::Pair).filter(|pair| pair.width == 64) {
        for (&word, half) in pair.operands().iter().zip([Op::Trunc, Op::Hi]) {
            let new = rewriter.graph.apply(half, 32, &[value]);
            rewriter.merge(word, new);
        }
    }
    rewriter.merge(class, value);
}
