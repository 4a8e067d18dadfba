//! Polynomials in classes, modulo a power of two.

use smallvec::{SmallVec, smallvec};

use crate::ir::bits::{mask, sign_bit};
use crate::ir::{Domain, Id, Op};

/// Sorted factors.
pub(super) type Monomial = SmallVec<[Id; 4]>;

/// Modulo 2 to the width. The terms are sorted, and no coefficient is zero.
#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub(super) struct Polynomial {
    pub width: u8,
    pub terms: SmallVec<[(Monomial, u64); 4]>,
}

impl Polynomial {
    pub fn new(width: u8, terms: impl IntoIterator<Item = (Monomial, u64)>) -> Self {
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

    pub fn constant(width: u8, bits: u64) -> Self {
        Self::new(width, [(Monomial::new(), bits)])
    }

    pub fn variable(width: u8, class: Id) -> Self {
        Self { width, terms: smallvec![(smallvec![class], 1)] }
    }

    /// A coefficient without its sign.
    fn size(&self, coefficient: u64) -> u64 {
        coefficient.min(coefficient.wrapping_neg() & mask(self.width))
    }

    /// The sum of the sizes of the variables' coefficients.
    pub fn height(&self) -> u64 {
        self.terms
            .iter()
            .filter(|(factors, _)| !factors.is_empty())
            .map(|&(_, it)| self.size(it))
            .fold(0, u64::saturating_add)
    }

    pub fn negated_terms(&self) -> impl Iterator<Item = (Monomial, u64)> {
        self.terms.iter().map(|(factors, coefficient)| (factors.clone(), coefficient.wrapping_neg()))
    }

    pub fn minus(&self, other: &Self) -> Self {
        Self::new(self.width, self.terms.iter().cloned().chain(other.negated_terms()))
    }

    pub fn times(&self, other: &Self) -> Self {
        let product = |(a, j): &(Monomial, u64), (b, k): &(Monomial, u64)| {
            let mut factors: Monomial = a.iter().chain(b).copied().collect();
            factors.sort_unstable();
            (factors, j.wrapping_mul(*k))
        };
        Self::new(self.width, self.terms.iter().flat_map(|a| other.terms.iter().map(move |b| product(a, b))))
    }

    /// The weight of the operations that [`Self::build`] takes.
    pub fn weight(&self) -> usize {
        let mut scales = Scales(0);
        self.build(&mut scales, &|_| self.width);
        scales.0
    }

    /// Builds it by Horner's rule. Terms whose coefficients are equal or opposite share one product.
    pub fn build<D: Domain>(&self, d: &mut D, variable: &impl Fn(Id) -> D::Value) -> D::Value {
        let (width, mut rest) = (self.width, self.terms.clone());
        let size = |coefficient: u64| self.size(coefficient);
        let (mut added, mut taken) = (SmallVec::<[D::Value; 8]>::new(), SmallVec::<[D::Value; 8]>::new());
        while let Some(factor) = commonest_factor(&rest) {
            let (multiples, others): (SmallVec<_>, _) = rest.into_iter().partition(|(it, _)| it.contains(&factor));
            let divided = multiples.into_iter().map(|(mut factors, coefficient): (Monomial, u64)| {
                factors.remove(factors.partition_point(|&own| own < factor));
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
pub(super) fn weight(op: Op) -> usize {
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
