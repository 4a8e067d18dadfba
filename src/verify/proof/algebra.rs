//! Integer operators as polynomials. This proves identities of products, which defeat a solver that works bit by bit.

use indexmap::IndexSet;
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::polynomial::{Atoms, Polynomial};
use crate::analysis::{Facts, Transfer};
use crate::ir::bits::mask;
use crate::ir::{Domain, FloatMode, Op, define};

/// A product with more terms than this is left as an unknown.
const MAX_TERMS: usize = 300_000;

/// A polynomial that is congruent to the value modulo 2^width, and the value's known bits.
#[derive(Debug, Clone, Copy)]
pub struct AlgebraicValue {
    polynomial: usize,
    facts: Facts,
    /// An unsigned bound, which may be tighter than the known bits give.
    greatest: u64,
}

impl AlgebraicValue {
    /// `false` means only that they were not shown equal.
    pub fn equals(self, other: Self) -> bool {
        self.polynomial == other.polynomial
    }
}

/// How bits are read as a number.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
enum Sign {
    Unsigned,
    Signed,
}

/// An operator, its width, and each operand's polynomial and width.
type OperationKey = (Op, u8, SmallVec<[(usize, u8); 3]>);

#[derive(Debug, Default)]
pub struct Algebra {
    atoms: Atoms,
    polynomials: IndexSet<Polynomial>,
    /// The results of operations that have no polynomial form.
    unknowns: FxHashMap<OperationKey, AlgebraicValue>,
    /// The number, signed or not, of each polynomial and width that came of an operation which cannot wrap.
    numbers: FxHashMap<(usize, u8, Sign), Polynomial>,
    /// For the polynomial and width of each sum, the last two values that were added to give it.
    addends: FxHashMap<(usize, u8), [AlgebraicValue; 2]>,
}

impl Algebra {
    fn value(&mut self, polynomial: &Polynomial, facts: Facts) -> AlgebraicValue {
        let reduced = match facts.as_constant() {
            Some(bits) => Polynomial::constant(bits.into()),
            None => polynomial.modulo(facts.width),
        };
        AlgebraicValue { polynomial: self.polynomials.insert_full(reduced).0, facts, greatest: facts.max() }
    }

    /// A value of which only these facts are known.
    pub fn unknown(&mut self, facts: Facts) -> AlgebraicValue {
        let facts = facts.tightened();
        let sign = facts.width - facts.sign_bits;
        let mut sum = Polynomial::constant(facts.ones.into());
        for place in (0..=sign).filter(|place| (facts.zeros | facts.ones) >> place & 1 == 0) {
            sum = sum.plus(if place == sign { -1 << place } else { 1 << place }, &self.atoms.new_bit());
        }
        self.value(&sum, facts)
    }

    /// The value, with more known of it.
    pub fn assuming(&mut self, value: AlgebraicValue, facts: Facts) -> AlgebraicValue {
        AlgebraicValue { greatest: value.greatest, ..self.value(&self.congruent(value), value.facts.and(facts)) }
    }

    fn congruent(&self, value: AlgebraicValue) -> Polynomial {
        self.polynomials[value.polynomial].clone()
    }

    /// The very number that the bits stand for.
    fn exact(&mut self, value: AlgebraicValue, sign: Sign) -> Polynomial {
        let (polynomial, width) = (self.congruent(value), value.facts.width);
        if let Some(number) = self.numbers.get(&(value.polynomial, width, sign)) {
            return number.clone();
        }
        let offset = polynomial.clone().plus(i128::from(sign == Sign::Signed) << (width - 1), &Polynomial::constant(1));
        polynomial.plus(-1 << width, &self.atoms.floor(&offset, width))
    }

    fn product(&self, a: &Polynomial, b: &Polynomial) -> Option<Polynomial> {
        (a.terms() * b.terms() <= MAX_TERMS).then(|| self.atoms.product(a, b))
    }

    /// The `count` bits from `place` up, as a number.
    fn field(&mut self, value: AlgebraicValue, place: u8, count: u8) -> Polynomial {
        let polynomial = self.congruent(value);
        self.atoms.floor(&polynomial, place).plus(-1 << count, &self.atoms.floor(&polynomial, place + count))
    }

    fn common_bits(&mut self, a: AlgebraicValue, b: AlgebraicValue) -> Option<Polynomial> {
        if let Some((kept, _)) = [(a, b), (b, a)].into_iter().find(|(x, y)| x.facts.max() & !y.facts.ones == 0) {
            return Some(self.congruent(kept));
        }
        let (a, b) = if a.facts.is_constant() { (b, a) } else { (a, b) };
        let (mut sum, mut places) = (Polynomial::default(), a.facts.max() & b.facts.max());
        while places != 0 {
            let place = places.trailing_zeros() as u8;
            let run = ((b.facts.ones & places) >> place).trailing_ones() as u8;
            let mut part = self.field(a, place, run.max(1));
            if run == 0 {
                let bit = self.field(b, place, 1);
                part = self.product(&part, &bit)?;
            }
            (sum, places) = (sum.plus(1 << place, &part), places & !mask(place + run.max(1)));
        }
        Some(sum)
    }

    /// The result of an operation. Keeping track of those that cannot wrap is what makes long multiplication add up.
    fn result(&mut self, op: Op, operands: &[AlgebraicValue], polynomial: Polynomial, facts: Facts) -> AlgebraicValue {
        let (a, b, result) = (operands[0], operands[operands.len() - 1], self.value(&polynomial, facts));
        let (x, y) = (u128::from(a.greatest), u128::from(b.greatest));
        if op == Op::Add {
            self.addends.insert((result.polynomial, facts.width), [a, b]);
        }
        let bound = match op {
            Op::Add => x + y,
            Op::Ult => 1,
            Op::Mul => x * y,
            Op::MulHiU => (x * y) >> facts.width,
            Op::ZExt | Op::Trunc | Op::LShr => x,
            Op::Shl if b.facts.is_constant() && b.facts.ones < a.facts.sign_bits.into() => {
                let signed = Polynomial::default().plus(1 << b.facts.ones, &self.exact(a, Sign::Signed));
                self.numbers.entry((result.polynomial, facts.width, Sign::Signed)).or_insert(signed);
                return result;
            }
            _ => return result,
        };
        if bound <= mask(facts.width).into() && !matches!(op, Op::Mul | Op::MulHiU) {
            let unsigned = match op {
                Op::Add => self.exact(a, Sign::Unsigned).plus(1, &self.exact(b, Sign::Unsigned)),
                Op::Trunc => self.exact(a, Sign::Unsigned),
                _ => polynomial,
            };
            self.numbers.entry((result.polynomial, facts.width, Sign::Unsigned)).or_insert(unsigned);
        }
        AlgebraicValue { greatest: bound.min(result.greatest.into()) as u64, ..result }
    }

    /// The two values that were added to give the sum, if this is one of them.
    fn addends_with(&self, sum: AlgebraicValue, addend: AlgebraicValue) -> Option<[AlgebraicValue; 2]> {
        let both = self.addends.get(&(sum.polynomial, sum.facts.width))?;
        both.iter().any(|it| it.equals(addend)).then_some(*both)
    }

    /// `None` if the operation has no polynomial form.
    fn polynomial(&mut self, op: Op, w: u8, operands: &[AlgebraicValue]) -> Option<Polynomial> {
        let [a, b, c] = std::array::from_fn(|index| operands[index.min(operands.len() - 1)]);
        let (x, y) = (self.congruent(a), self.congruent(b));
        let places = u64::from(w - 1);
        let is_known = w.is_power_of_two() && b.facts.max() & places == b.facts.ones & places;
        let amount = is_known.then_some((b.facts.ones & places) as u8);
        let sign = if matches!(op, Op::AShr | Op::Slt | Op::SExt) { Sign::Signed } else { Sign::Unsigned };
        Some(match op {
            Op::Add => x.plus(1, &y),
            Op::Sub => x.plus(-1, &y),
            Op::Mul => self.product(&x, &y)?,
            Op::MulHiU => {
                let (x, y) = (self.exact(a, Sign::Unsigned), self.exact(b, Sign::Unsigned));
                self.atoms.floor(&self.product(&x, &y)?, w)
            }
            Op::UDiv => {
                let divisor = b.facts.as_constant().filter(|divisor| divisor.is_power_of_two())?;
                let dividend = self.exact(a, Sign::Unsigned);
                self.atoms.floor(&dividend, divisor.ilog2() as u8)
            }
            Op::URem => {
                let quotient = self.op(Op::UDiv, [a, b]);
                x.plus(-1, &self.product(&self.congruent(quotient), &y)?)
            }
            Op::And => self.common_bits(a, b)?,
            Op::Or => x.plus(1, &y).plus(-1, &self.common_bits(a, b)?),
            Op::Xor => x.plus(1, &y).plus(-2, &self.common_bits(a, b)?),
            Op::Shl => Polynomial::default().plus(1 << amount?, &x),
            Op::LShr | Op::AShr => {
                let number = self.exact(a, sign);
                self.atoms.floor(&number, amount?)
            }
            // A sum is below one of its addends just when it carries.
            Op::Ult if let Some([x, y]) = self.addends_with(a, b) => {
                let sum = self.exact(x, sign).plus(1, &self.exact(y, sign));
                self.atoms.floor(&sum, a.facts.width)
            }
            Op::Ult | Op::Slt => {
                let difference = self.exact(a, sign).plus(-1, &self.exact(b, sign));
                Polynomial::default().plus(-1, &self.atoms.floor(&difference, a.facts.width))
            }
            Op::Select => {
                let (condition, other) = (self.exact(a, Sign::Unsigned), self.congruent(c));
                self.product(&condition, &y.plus(-1, &other))?.plus(1, &other)
            }
            Op::ZExt | Op::SExt => self.exact(a, sign),
            Op::Trunc => x,
            _ => return None,
        })
    }
}

impl Domain for Algebra {
    type Value = AlgebraicValue;

    fn width(&self, value: AlgebraicValue) -> u8 {
        value.facts.width
    }

    fn constant(&mut self, width: u8, bits: u64) -> AlgebraicValue {
        self.value(&Polynomial::default(), Facts::constant(width, bits))
    }

    /// The operator must be an integer one.
    fn apply(&mut self, op: Op, width: u8, operands: &[AlgebraicValue]) -> AlgebraicValue {
        if !op.is_core() {
            return define(self, op, width, operands);
        }
        let facts: SmallVec<[Facts; 3]> = operands.iter().map(|operand| operand.facts).collect();
        let facts = Transfer(FloatMode::default()).apply(op, width, &facts);
        if let Some(bits) = facts.as_constant() {
            return self.constant(width, bits);
        }
        if let Some(polynomial) = self.polynomial(op, width, operands) {
            return self.result(op, operands, polynomial, facts);
        }
        let operation = (op, width, operands.iter().map(|x| (x.polynomial, x.facts.width)).collect());
        if let Some(&known) = self.unknowns.get(&operation) {
            return known;
        }
        let unknown = self.unknown(facts);
        *self.unknowns.entry(operation).or_insert(unknown)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::ir::{Concrete, Word};
    use crate::verify::Values;

    /// Random terms over two unknowns, at a width where no product is too large to expand.
    #[test]
    fn polynomials_have_the_values_of_their_terms() {
        use Op::*;
        let (mut values, mut checked) = (Values::new(1, &[]), 0);
        for _ in 0..1500 {
            let width = [2, 4, 8][values.rng.usize(..3)];
            let (mut algebra, mut concrete) = (Algebra::default(), Concrete(FloatMode::default()));
            let inputs = [(); 2].map(|()| values.integer(width));
            let mut terms = inputs.map(|bits| (algebra.unknown(Facts::unknown(width)), Word { bits, width })).to_vec();
            let bits = || inputs.into_iter().flat_map(|input| (0..width).map(move |place| input >> place & 1 == 1));
            for _ in 0..4 {
                let constant = values.integer(width);
                terms.push((algebra.constant(width, constant), concrete.constant(width, constant)));
                let [a, b] = [(); 2].map(|()| terms[values.rng.usize(..terms.len())]);
                let ops = [
                    Add, Sub, Mul, MulHiU, MulHiS, UDiv, URem, And, Or, Xor, Shl, LShr, AShr, UMin, SMax, UAddSat,
                    USubSat,
                ];
                let op = ops[values.rng.usize(..ops.len())];
                let (value, word) = (algebra.op(op, [a.0, b.0]), concrete.op(op, [a.1, b.1]));
                if !algebra.unknowns.is_empty() || algebra.congruent(value).terms() > 100 {
                    break;
                }
                let signed = crate::ir::bits::signed(word.bits, width);
                for (sign, number) in [(Sign::Unsigned, word.bits as i64), (Sign::Signed, signed)] {
                    let exact = algebra.exact(value, sign);
                    assert_eq!(algebra.atoms.evaluate(&exact, bits()), number.into(), "{op:?} of {a:?} and {b:?}");
                }
                terms.push((value, word));
                checked += 1;
            }
        }
        assert!(checked > 3000, "only {checked} terms had a polynomial form");
    }
}
