//! Integer polynomials over bits and over floors of other polynomials.
//!
//! Coefficients wrap at 2^128, so a quotient by 2^k is right modulo 2^(128 - k). No value has over 64 bits.

use std::collections::BTreeMap;

use indexmap::IndexSet;
use smallvec::SmallVec;

/// The numbers of the atoms that are multiplied, in order.
type Monomial = SmallVec<[u32; 4]>;

/// No coefficient is zero, so equal polynomials compare equal.
#[derive(Debug, Clone, Default, PartialEq, Eq, Hash)]
pub struct Polynomial(BTreeMap<Monomial, i128>);

impl FromIterator<(Monomial, i128)> for Polynomial {
    fn from_iter<I: IntoIterator<Item = (Monomial, i128)>>(terms: I) -> Self {
        let mut sum = BTreeMap::<Monomial, i128>::new();
        for (monomial, coefficient) in terms.into_iter().filter(|&(_, coefficient)| coefficient != 0) {
            let total = sum.entry(monomial).or_default();
            *total = total.wrapping_add(coefficient);
        }
        sum.retain(|_, coefficient| *coefficient != 0);
        Self(sum)
    }
}

impl Polynomial {
    pub fn constant(value: i128) -> Self {
        [(Monomial::new(), value)].into_iter().collect()
    }

    pub fn terms(&self) -> usize {
        self.0.len()
    }

    fn map(&self, change: impl Fn(&Monomial, i128) -> i128) -> Self {
        let terms = self.0.iter().map(|(monomial, &coefficient)| (monomial.clone(), change(monomial, coefficient)));
        Self(terms.filter(|&(_, coefficient)| coefficient != 0).collect())
    }

    /// `self + factor * other`
    pub fn plus(self, factor: i128, other: &Self) -> Self {
        self.0.into_iter().chain(other.map(|_, coefficient| coefficient.wrapping_mul(factor)).0).collect()
    }

    /// The polynomial with coefficients from 0 to 2^bits - 1 that is congruent to this one.
    pub fn modulo(&self, bits: u8) -> Self {
        self.map(|_, coefficient| coefficient & ((1 << bits) - 1))
    }
}

#[derive(Debug, Clone, PartialEq, Eq, Hash)]
enum Atom {
    /// 0 or 1. The number only tells it from others.
    Bit(usize),
    /// A polynomial with positive coefficients, over 2 to a power, rounded down.
    Floor(Polynomial, u8),
}

/// The unknowns that polynomials are over. None is negative.
#[derive(Debug, Default)]
pub struct Atoms {
    atoms: IndexSet<Atom>,
    /// The greatest value of each, or `i128::MAX` if no bound is known.
    bounds: Vec<i128>,
}

impl Atoms {
    fn intern(&mut self, atom: Atom, bound: i128) -> Polynomial {
        let (number, is_new) = self.atoms.insert_full(atom);
        if is_new {
            self.bounds.push(bound);
        }
        [(Monomial::from_slice(&[number as u32]), 1)].into_iter().collect()
    }

    pub fn new_bit(&mut self) -> Polynomial {
        self.intern(Atom::Bit(self.atoms.len()), 1)
    }

    pub fn product(&self, a: &Polynomial, b: &Polynomial) -> Polynomial {
        let pairs = a.0.iter().flat_map(|x| b.0.iter().map(move |y| (x, y)));
        let times = |((x, m), (y, n)): ((&Monomial, &i128), (&Monomial, &i128))| {
            let mut atoms: Monomial = x.iter().chain(y).copied().collect();
            atoms.sort_unstable();
            // A bit is its own square.
            atoms.dedup_by(|next, atom| next == atom && self.bounds[*atom as usize] == 1);
            (atoms, m.wrapping_mul(*n))
        };
        pairs.map(times).collect()
    }

    /// The least and greatest values, unless they are too large to hold.
    fn range(&self, polynomial: &Polynomial) -> Option<(i128, i128)> {
        polynomial.0.iter().try_fold((0i128, 0i128), |(least, greatest), (monomial, &coefficient)| {
            let mut bounds = monomial.iter().map(|&atom| Some(self.bounds[atom as usize]).filter(|&b| b < i128::MAX));
            let far = bounds.try_fold(coefficient, |product, bound| product.checked_mul(bound?))?;
            let near = if monomial.is_empty() { far } else { 0 };
            Some((least.checked_add(near.min(far))?, greatest.checked_add(near.max(far))?))
        })
    }

    /// The polynomial over 2^power, rounded down.
    pub fn floor(&mut self, polynomial: &Polynomial, power: u8) -> Polynomial {
        let rest = self.floor_of_remainder(polynomial.modulo(power), power);
        polynomial.map(|_, coefficient| coefficient >> power).plus(1, &rest)
    }

    /// Makes an atom only where nothing simpler will do, so that equal floors tend to get the same one.
    fn floor_of_remainder(&mut self, rest: Polynomial, power: u8) -> Polynomial {
        let bound = self.range(&rest).map_or(i128::MAX, |(_, greatest)| greatest >> power);
        if bound == 0 {
            return Polynomial::default();
        }
        // Large coefficients may be small negative ones, as in a sign extension.
        let wrapped =
            rest.map(|monomial, coefficient| if monomial.is_empty() { 0 } else { coefficient >> (power - 1) });
        if let Some((least, greatest)) = self.range(&rest.clone().plus(-1 << power, &wrapped))
            && least >> power == greatest >> power
        {
            return wrapped.plus(least >> power, &Polynomial::constant(1));
        }
        if rest.0.values().all(|coefficient| coefficient % 2 == 0) {
            return self.floor_of_remainder(rest.map(|_, coefficient| coefficient / 2), power - 1);
        }
        // floor((floor(a / 2^j) + b) / 2^k) = floor((a + 2^j b) / 2^(j + k))
        for (monomial, &coefficient) in &rest.0 {
            if let (&[atom], 1) = (&monomial[..], coefficient)
                && let Atom::Floor(inner, inner_power) = self.atoms[atom as usize].clone()
                && inner_power + power < 120
            {
                let others = rest.map(|other, coefficient| if other == monomial { 0 } else { coefficient });
                return self.floor(&inner.plus(1 << inner_power, &others), inner_power + power);
            }
        }
        self.intern(Atom::Floor(rest, power), bound)
    }

    /// A polynomial's value, given that of each bit in order of making.
    #[cfg(test)]
    pub fn evaluate(&self, polynomial: &Polynomial, mut bits: impl Iterator<Item = bool>) -> i128 {
        let sum = |polynomial: &Polynomial, values: &[i128]| {
            let term = |(monomial, &coefficient): (&Monomial, &i128)| {
                monomial.iter().fold(coefficient, |product, &atom| product.wrapping_mul(values[atom as usize]))
            };
            polynomial.0.iter().map(term).fold(0, i128::wrapping_add)
        };
        let mut values = Vec::new();
        for atom in &self.atoms {
            values.push(match atom {
                Atom::Bit(_) => bits.next().expect("a value for each bit").into(),
                Atom::Floor(inner, power) => sum(inner, &values) >> power,
            });
        }
        sum(polynomial, &values)
    }
}
