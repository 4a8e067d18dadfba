//! `collect-terms`. Sums and products have a normal form, the polynomial. It shows which terms cancel or have a factor in
//! common, and which sums are one step apart.

use rustc_hash::FxHashMap;
use smallvec::{SmallVec, smallvec};

use super::Skeleton;
use crate::egraph::{Value, View};
use crate::ir::bits::{mask, sign_bit};
use crate::ir::{Domain, Id, Op, Word};
use crate::saturate::Rewriter;

/// Anything larger counts as a variable of its own.
const MAX_TERMS: usize = 8;
const MAX_DEGREE: usize = 6;
const MAX_OPERATIONS: usize = 32;
/// How far a sum looks to either side for others that are one step away, and how many of those it takes.
const NEIGHBOURS: usize = 10;
const MAX_STEPS: usize = 2;
const SUMS: u128 = Op::Add.bit() | Op::Sub.bit();
const PRODUCTS: u128 = Op::Mul.bit() | Op::Shl.bit();

/// Sorted factors.
type Monomial = SmallVec<[Id; 4]>;

/// Modulo 2 to the width. The terms are sorted, and no coefficient is zero.
#[derive(Debug, Clone, PartialEq, Eq, Hash)]
struct Polynomial {
    width: u8,
    terms: SmallVec<[(Monomial, u64); 4]>,
}

impl Polynomial {
    fn new(width: u8, terms: impl IntoIterator<Item = (Monomial, u64)>) -> Self {
        let mut terms: SmallVec<[(Monomial, u64); 4]> = terms.into_iter().collect();
        terms.sort_unstable();
        terms.dedup_by(|next, kept| {
            let is_like = next.0 == kept.0;
            kept.1 = kept.1.wrapping_add(if is_like { next.1 } else { 0 });
            is_like
        });
        terms.retain(|(_, coefficient)| {
            *coefficient &= mask(width);
            *coefficient != 0
        });
        Self { width, terms }
    }

    fn constant(width: u8, bits: u64) -> Self {
        Self::new(width, [(Monomial::new(), bits)])
    }

    /// A coefficient without its sign.
    fn size(&self, coefficient: u64) -> u64 {
        coefficient.min(coefficient.wrapping_neg() & mask(self.width))
    }

    /// The sum of the sizes of the variables' coefficients.
    fn height(&self) -> u64 {
        self.terms.iter().filter(|(factors, _)| !factors.is_empty()).map(|&(_, it)| self.size(it)).sum()
    }

    fn negated_terms(&self) -> impl Iterator<Item = (Monomial, u64)> {
        self.terms.iter().map(|(factors, coefficient)| (factors.clone(), coefficient.wrapping_neg()))
    }

    fn minus(&self, other: &Self) -> Self {
        Self::new(self.width, self.terms.iter().cloned().chain(other.negated_terms()))
    }

    fn times(&self, other: &Self) -> Self {
        let product = |(a, j): &(Monomial, u64), (b, k): &(Monomial, u64)| {
            let mut factors: Monomial = a.iter().chain(b).copied().collect();
            factors.sort_unstable();
            (factors, j.wrapping_mul(*k))
        };
        Self::new(self.width, self.terms.iter().flat_map(|a| other.terms.iter().map(move |b| product(a, b))))
    }

    /// Builds it by Horner's rule. Terms whose coefficients are equal or opposite share one product.
    fn build<D: Domain>(&self, d: &mut D, variable: &impl Fn(Id) -> D::Value) -> D::Value {
        let (width, mut rest) = (self.width, self.terms.clone());
        let size = |coefficient: u64| self.size(coefficient);
        let (mut added, mut taken) = (SmallVec::<[D::Value; 8]>::new(), SmallVec::<[D::Value; 8]>::new());
        while let Some(factor) = commonest_factor(&rest) {
            let (multiples, others): (SmallVec<_>, _) = rest.into_iter().partition(|(it, _)| it.contains(&factor));
            let divided = multiples.into_iter().map(|(mut factors, coefficient): (Monomial, u64)| {
                factors.iter().position(|&own| own == factor).map(|place| factors.remove(place));
                (factors, coefficient)
            });
            let quotient = Self::new(width, divided).build(d, variable);
            added.push(d.op(Op::Mul, [quotient, variable(factor)]));
            rest = others;
        }
        while let Some((factors, coefficient)) = rest.pop() {
            let product = factors.iter().map(|&factor| variable(factor)).reduce(|a, b| d.op(Op::Mul, [a, b]));
            let Some(mut sum) = product else {
                added.push(d.constant(width, coefficient));
                continue;
            };
            let is_like = |(factors, own): &(Monomial, u64)| factors.len() == 1 && size(*own) == size(coefficient);
            while let Some(place) = rest.iter().position(is_like).filter(|_| size(coefficient) > 1) {
                let (factors, own) = rest.remove(place);
                sum = d.op(if own == coefficient { Op::Add } else { Op::Sub }, [sum, variable(factors[0])]);
            }
            let scaled = match size(coefficient) {
                1 => sum,
                size if size.is_power_of_two() => d.op_with(Op::Shl, sum, size.trailing_zeros().into()),
                size => d.op_with(Op::Mul, sum, size),
            };
            if coefficient > sign_bit(width) { &mut taken } else { &mut added }.push(scaled);
        }
        // Products come last, where each can fuse with its sum.
        let start = added.pop().unwrap_or(d.constant(width, 0));
        let difference = taken.into_iter().fold(start, |sum, term| d.op(Op::Sub, [sum, term]));
        added.into_iter().rev().fold(difference, |sum, term| d.op(Op::Add, [sum, term]))
    }
}

/// The variable that most terms have as a factor, if any two have.
fn commonest_factor(terms: &[(Monomial, u64)]) -> Option<Id> {
    let count = |factor: &Id| terms.iter().filter(|(factors, _)| factors.contains(factor)).count();
    terms.iter().flat_map(|(factors, _)| factors).copied().max_by_key(count).filter(|factor| count(factor) > 1)
}

/// About how many instructions an operation takes.
fn weight(op: Op) -> usize {
    if op == Op::Mul { 3 } else { 1 }
}

/// Adds up the weights of what is built in it. A value is only its width.
struct Scales(usize);

impl Domain for Scales {
    type Value = u8;

    fn width(&self, width: u8) -> u8 {
        width
    }

    fn constant(&mut self, width: u8, _: u64) -> u8 {
        width
    }

    fn apply(&mut self, op: Op, width: u8, _: &[u8]) -> u8 {
        self.0 += weight(op);
        width
    }
}

/// A class as a polynomial, and the classes of the operations that it takes now.
struct Form {
    polynomial: Polynomial,
    operations: SmallVec<[Id; 8]>,
}

struct Forms<'f> {
    view: &'f View,
    skeleton: &'f Skeleton,
    of_class: FxHashMap<Id, Form>,
}

impl Forms<'_> {
    fn polynomial(&self, class: Id) -> Polynomial {
        let width = self.view.width(class);
        match (self.of_class.get(&class), self.view.constant(class)) {
            (Some(form), _) => form.polynomial.clone(),
            (_, Some(bits)) => Polynomial::constant(width, bits),
            _ => Polynomial { width, terms: smallvec![(smallvec![class], 1)] },
        }
    }

    fn expand(&self, class: Id) -> Option<Form> {
        let node = Some(self.skeleton.node(class)).filter(|node| matches!(node.width, 16 | 32))?;
        let (width, first) = (node.width, self.polynomial(node[0]));
        let polynomial = match node.op {
            Op::Add => Polynomial::new(width, first.terms.into_iter().chain(self.polynomial(node[1]).terms)),
            Op::Sub => first.minus(&self.polynomial(node[1])),
            Op::Mul => first.times(&self.polynomial(node[1])),
            _ => first.times(&Polynomial::constant(width, 1 << (self.view.constant(node[1])? % u64::from(width)))),
        };
        let inner = node.operands().iter().filter_map(|operand| self.of_class.get(operand));
        let mut operations: SmallVec<[Id; 8]> =
            inner.flat_map(|form| &form.operations).copied().chain([class]).collect();
        operations.sort_unstable();
        operations.dedup();
        let is_small = polynomial.terms.len() <= MAX_TERMS
            && polynomial.terms.iter().all(|(factors, _)| factors.len() <= MAX_DEGREE)
            && operations.len() <= MAX_OPERATIONS;
        is_small.then_some(Form { polynomial, operations })
    }

    fn has_product(&self, form: &Form) -> bool {
        form.operations.iter().any(|&class| self.skeleton.node(class).op.bit() & PRODUCTS != 0)
    }
}

pub(super) fn collect_terms(rewriter: &mut Rewriter, skeleton: &Skeleton) {
    let view = rewriter.view;
    let is_product = |&class: &Id| skeleton.node(class).op.bit() & PRODUCTS != 0;
    if !skeleton.classes_with(SUMS).any(|sum| skeleton.node(sum).operands().iter().any(is_product)) {
        return;
    }
    let mut forms = Forms { view, skeleton, of_class: FxHashMap::default() };
    let mut is_link = vec![false; view.id_limit()];
    for class in skeleton.classes_with(SUMS | PRODUCTS) {
        let Some(form) = forms.expand(class) else { continue };
        forms.of_class.insert(class, form);
        if skeleton.node(class).op.bit() & SUMS != 0 {
            skeleton.node(class).operands().iter().for_each(|&it| is_link[usize::from(it)] = skeleton.is_private(it));
        }
    }
    let sums: Vec<(Id, &Form)> = skeleton
        .classes_with(SUMS | PRODUCTS)
        .filter(|&class| !is_link[usize::from(class)])
        .filter_map(|class| Some((class, forms.of_class.get(&class)?)))
        .filter(|(_, form)| form.operations.len() > 1 || form.polynomial.terms.len() > 1)
        .collect();
    let by_polynomial: FxHashMap<&Polynomial, Id> = skeleton
        .classes_with(SUMS | PRODUCTS)
        .filter_map(|class| Some((&forms.of_class.get(&class)?.polynomial, class)))
        .collect();
    // What a polynomial is without a new operation.
    let at_hand = |polynomial: &Polynomial| match &polynomial.terms[..] {
        [(factors, 1)] if factors.len() == 1 => Some(factors[0]),
        _ => by_polynomial.get(polynomial).copied(),
    };
    for (place, &(class, form)) in sums.iter().enumerate().filter(|(_, (_, form))| forms.has_product(form)) {
        let (polynomial, mut scales) = (&form.polynomial, Scales(0));
        polynomial.build(&mut scales, &|_| polynomial.width);
        if scales.0 < form.operations.iter().map(|&operation| weight(skeleton.node(operation).op)).sum() {
            let value = polynomial.build(rewriter.graph, &|variable| view.value(variable));
            rewriter.merge(class, value);
        }
        let step_from = |&(other, theirs): &(Id, &Form)| -> Option<(Op, [Value; 2])> {
            // Steps lead one way, away from small coefficients, so that extraction meets no cycle.
            let is_before = (theirs.polynomial.height(), other) < (polynomial.height(), class);
            if !is_before || skeleton.node(class).operands().contains(&other) || view.width(other) != polynomial.width {
                return None;
            }
            let difference = polynomial.minus(&theirs.polynomial);
            let (op, step) = match &difference.terms[..] {
                [(factors, bits)] if factors.is_empty() => {
                    (Op::Add, Value::Constant(Word { bits: *bits, width: difference.width }))
                }
                [_] if let Some(step) = at_hand(&difference) => (Op::Add, view.value(step)),
                [_] => (Op::Sub, view.value(at_hand(&Polynomial::new(difference.width, difference.negated_terms()))?)),
                _ => return None,
            };
            Some((op, [view.value(other), step]))
        };
        let places = (1..=NEIGHBOURS).flat_map(|distance| [place.wrapping_sub(distance), place + distance]);
        for (op, operands) in places.filter_map(|place| sums.get(place)).filter_map(step_from).take(MAX_STEPS) {
            let value = rewriter.graph.op(op, operands);
            rewriter.merge(class, value);
        }
    }
}
