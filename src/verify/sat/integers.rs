//! The integer operators, as circuits that keep track of their sums.

use super::Blaster;
use super::aig::{Bit, Circuit};
use super::sums::LinearForm;
use super::words::{BitVector, as_constant, constant, extended, resized, reversed, top};
use crate::ir::Op;
use crate::ir::bits::mask;

/// -1 as a coefficient.
const MINUS: u64 = u64::MAX;

impl Blaster<'_> {
    /// `None` for an operator on floats, or one that is left to its definition.
    pub(super) fn apply_integer(&mut self, op: Op, width: usize, operands: &[BitVector]) -> Option<BitVector> {
        let [a, b, c] = std::array::from_fn(|index| &operands[index.min(operands.len() - 1)][..]);
        let circuit = &mut self.circuit;
        Some(match op {
            Op::Add | Op::Sub => self.add_or_subtract(op, a, b),
            Op::AddC => self.high_word(Op::Add, a, b, c[0])?,
            Op::SubB => self.high_word(Op::Sub, a, b, c[0])?,
            Op::Carry | Op::Ult => {
                let bit = if op == Op::Carry { circuit.add_with_carry(a, b, Bit::ZERO).1 } else { circuit.below(a, b) };
                let sum = if op == Op::Carry { Op::Add } else { Op::Sub };
                self.carries.insert((sum, bit), [a.to_vec(), b.to_vec()]);
                vec![bit]
            }
            Op::Mul => self.multiply(a, b),
            Op::MulHiU | Op::MulHiS if width <= 32 => {
                let filler = |word: &[Bit]| if op == Op::MulHiS { top(word) } else { Bit::ZERO };
                let [a, b] = [a, b].map(|word| extended(word, 2 * width, filler(word)));
                self.multiply(&a, &b).split_off(width)
            }
            Op::MulHiU => circuit.multiply(a, b, 2 * width).split_off(width),
            Op::UDiv => circuit.divide(a, b).0,
            Op::URem => circuit.divide(a, b).1,
            Op::And => circuit.bitwise(a, b, Circuit::and),
            Op::Or | Op::Xor => self.or_or_xor(op, a, b),
            Op::Shl | Op::LShr | Op::AShr => self.shift(op, a, b),
            Op::Eq => vec![circuit.equal(a, b)],
            Op::Slt => vec![circuit.less(a, b)],
            Op::Select => circuit.choose(a[0], b, c),
            Op::ZExt => resized(a, width),
            Op::SExt => extended(a, width, top(a)),
            Op::Trunc => self.scaled(a, 1, resized(a, width)),
            Op::Ctpop => resized(&circuit.count_ones(a), width),
            Op::Ctlz => circuit.leading_zeros(a, width),
            Op::Bitreverse => reversed(a),
            _ => return None,
        })
    }

    fn add_or_subtract(&mut self, op: Op, a: &[Bit], b: &[Bit]) -> BitVector {
        let (first, second) = (self.sums.form(a), self.sums.form(b));
        let form = LinearForm::combined(a.len(), &[(&first, 1), (&second, if op == Op::Add { 1 } else { MINUS })]);
        let build = |circuit: &mut Circuit| if op == Op::Add { circuit.add(a, b) } else { circuit.subtract(a, b) };
        self.sums.word(&mut self.circuit, form, build)
    }

    /// Where a carry or a borrow came from two low words, the high word of the whole sum or difference.
    fn high_word(&mut self, op: Op, a: &[Bit], b: &[Bit], carry: Bit) -> Option<BitVector> {
        let [low_a, low_b] =
            self.carries.get(&(op, carry)).filter(|[low, _]| low.len() == 32 && a.len() == 32)?.clone();
        let whole = |first: &[Bit], second: &[Bit]| [[&low_a, first].concat(), [&low_b, second].concat()];
        // The high words of a sum may come in either order.
        let (straight, crossed) = (whole(a, b), whole(b, a));
        let is_sum = |word: &BitVector| self.sums.known_form(word).is_some();
        let [a, b] = if op == Op::Add && crossed.iter().any(is_sum) { crossed } else { straight };
        Some(self.add_or_subtract(op, &a, &b).split_off(32))
    }

    /// The form is that of the factors' bits, which stays the same when the product is split into narrower ones.
    fn multiply(&mut self, a: &[Bit], b: &[Bit]) -> BitVector {
        let Some(form) = LinearForm::of_bits(a).times(&LinearForm::of_bits(b), &mut self.circuit) else {
            return self.circuit.multiply(a, b, a.len());
        };
        // Multiplying out the factors' own sums finds a product that was distributed.
        let distributed = self.sums.form(a).times(&self.sums.form(b), &mut self.circuit);
        let known = distributed.as_ref().and_then(|form| self.sums.existing(form));
        let build = |circuit: &mut Circuit| known.unwrap_or_else(|| circuit.multiply(a, b, a.len()));
        let form = self.sums.expanded(form);
        let product = self.sums.word(&mut self.circuit, form, build);
        distributed.into_iter().for_each(|form| self.sums.record(&product, form));
        product
    }

    /// Hands on `result`, which is `word` times a factor, and with it the form of `word` if it has one.
    fn scaled(&mut self, word: &[Bit], factor: u64, result: BitVector) -> BitVector {
        if let Some(form) = self.sums.known_form(word) {
            self.sums.record(&result, LinearForm::combined(result.len(), &[(&form, factor)]));
        }
        result
    }

    /// A complement is a difference, and words that share no bit add up.
    fn or_or_xor(&mut self, op: Op, a: &[Bit], b: &[Bit]) -> BitVector {
        let result = self.circuit.bitwise(a, b, if op == Op::Or { Circuit::or } else { Circuit::xor });
        let is_disjoint = a.iter().zip(b).all(|(&a, &b)| a == Bit::ZERO || b == Bit::ZERO);
        let is_complement = op == Op::Xor && as_constant(b) == Some(mask(a.len() as u8));
        if (is_disjoint || is_complement) && [a, b].iter().any(|word| self.sums.known_form(word).is_some()) {
            let (first, second) = (self.sums.form(a), self.sums.form(b));
            let form = LinearForm::combined(a.len(), &[(&first, if is_disjoint { 1 } else { MINUS }), (&second, 1)]);
            self.sums.record(&result, form);
        }
        result
    }

    fn shift(&mut self, op: Op, word: &[Bit], amount: &[Bit]) -> BitVector {
        let (circuit, width) = (&mut self.circuit, word.len());
        let amount = match width.is_power_of_two() {
            true => resized(amount, width.ilog2() as usize),
            false => circuit.divide(amount, &constant(u8::BITS as usize, width as i128)).1,
        };
        if op != Op::Shl {
            return circuit.shift_right(word, &amount, if op == Op::AShr { top(word) } else { Bit::ZERO }).0;
        }
        let result = circuit.shift_left(word, &amount);
        match as_constant(&amount) {
            Some(places) => self.scaled(word, 1 << places, result),
            None => result,
        }
    }
}
