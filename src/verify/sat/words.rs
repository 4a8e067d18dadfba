//! Integer operators as circuits. A word has its lowest bit first, and may be of any width.

use super::aig::{Bit, Circuit};

pub type BitVector = Vec<Bit>;

/// The low bits of a number, which is extended by its sign.
pub fn constant(width: usize, value: i128) -> BitVector {
    (0..width).map(|place| Bit::constant(value >> place.min(127) & 1 == 1)).collect()
}

pub fn as_constant(word: &[Bit]) -> Option<u64> {
    word.iter().rev().try_fold(0, |bits, bit| bit.is_constant().then(|| bits << 1 | u64::from(bit.is_inverted())))
}

/// Truncates, or extends with copies of a bit.
pub fn extended(word: &[Bit], width: usize, filler: Bit) -> BitVector {
    (0..width).map(|place| word.get(place).copied().unwrap_or(filler)).collect()
}

pub fn resized(word: &[Bit], width: usize) -> BitVector {
    extended(word, width, Bit::ZERO)
}

pub fn top(word: &[Bit]) -> Bit {
    word[word.len() - 1]
}

pub fn inverted(word: &[Bit]) -> BitVector {
    word.iter().map(|&bit| !bit).collect()
}

pub fn reversed(word: &[Bit]) -> BitVector {
    word.iter().rev().copied().collect()
}

impl Circuit {
    pub fn bitwise(&mut self, a: &[Bit], b: &[Bit], gate: fn(&mut Self, Bit, Bit) -> Bit) -> BitVector {
        a.iter().zip(b).map(|(&a, &b)| gate(self, a, b)).collect()
    }

    pub fn choose(&mut self, condition: Bit, yes: &[Bit], no: &[Bit]) -> BitVector {
        yes.iter().zip(no).map(|(&yes, &no)| self.select(condition, yes, no)).collect()
    }

    pub fn only_if(&mut self, condition: Bit, word: &[Bit]) -> BitVector {
        word.iter().map(|&bit| self.and(condition, bit)).collect()
    }

    /// The sum, and the carry out of it.
    pub fn add_with_carry(&mut self, a: &[Bit], b: &[Bit], mut carry: Bit) -> (BitVector, Bit) {
        let mut sum = BitVector::with_capacity(a.len());
        for (&a, &b) in a.iter().zip(b) {
            let differ = self.xor(a, b);
            sum.push(self.xor(differ, carry));
            let (made, passed) = (self.and(a, b), self.and(differ, carry));
            carry = self.or(made, passed);
        }
        (sum, carry)
    }

    pub fn add(&mut self, a: &[Bit], b: &[Bit]) -> BitVector {
        self.add_with_carry(a, b, Bit::ZERO).0
    }

    pub fn add_constant(&mut self, a: &[Bit], value: i128) -> BitVector {
        self.add(a, &constant(a.len(), value))
    }

    pub fn subtract(&mut self, a: &[Bit], b: &[Bit]) -> BitVector {
        self.add_with_carry(a, &inverted(b), Bit::ONE).0
    }

    pub fn negated_if(&mut self, condition: Bit, word: &[Bit]) -> BitVector {
        let flipped = self.bitwise(word, &vec![condition; word.len()], Self::xor);
        self.add_with_carry(&flipped, &constant(word.len(), 0), condition).0
    }

    pub fn equal(&mut self, a: &[Bit], b: &[Bit]) -> Bit {
        let differences = self.bitwise(a, b, Self::xor);
        !self.any(&differences)
    }

    pub fn below(&mut self, a: &[Bit], b: &[Bit]) -> Bit {
        !self.add_with_carry(a, &inverted(b), Bit::ONE).1
    }

    pub fn less(&mut self, a: &[Bit], b: &[Bit]) -> Bit {
        let biased = |word: &[Bit]| [&word[..word.len() - 1], &[!top(word)]].concat();
        self.below(&biased(a), &biased(b))
    }

    /// The low bits of the unsigned product. They are the same gates whatever the width and the order of the factors.
    pub fn multiply(&mut self, a: &[Bit], b: &[Bit], width: usize) -> BitVector {
        // Constants sort first, and then save the rows of their zeros.
        let (rows, factor) = (a.min(b), a.max(b));
        let mut product = constant(width, 0);
        for (place, &bit) in rows.iter().enumerate().take(width).filter(|&(_, &bit)| bit != Bit::ZERO) {
            let row = self.only_if(bit, &resized(factor, width - place));
            let sum = self.add(&product[place..], &row);
            product[place..].copy_from_slice(&sum);
        }
        product
    }

    /// The quotient and the remainder. Division by zero gives all ones and the dividend.
    pub fn divide(&mut self, a: &[Bit], b: &[Bit]) -> (BitVector, BitVector) {
        let (mut quotient, mut rest) = (constant(a.len(), 0), constant(b.len(), 0));
        let minus = inverted(&resized(b, b.len() + 1));
        for place in (0..a.len()).rev() {
            rest.insert(0, a[place]);
            let (reduced, fits) = self.add_with_carry(&rest, &minus, Bit::ONE);
            quotient[place] = fits;
            rest = self.choose(fits, &reduced[..b.len()], &rest);
        }
        (quotient, rest)
    }

    /// The square root of a word of even width, rounded down, and what is left over.
    pub fn root(&mut self, word: &[Bit]) -> (BitVector, BitVector) {
        let (mut root, mut rest) = (BitVector::new(), BitVector::new());
        for pair in word.rchunks(2) {
            rest = resized(&[pair, &rest].concat(), root.len() + 3);
            let trial = resized(&[&[Bit::ONE, Bit::ZERO], &root[..]].concat(), rest.len());
            let (reduced, fits) = self.add_with_carry(&rest, &inverted(&trial), Bit::ONE);
            rest = self.choose(fits, &reduced, &rest);
            root.insert(0, fits);
        }
        (root, rest)
    }

    /// Shifts by any amount. Also says whether a one was shifted out.
    pub fn shift_right(&mut self, word: &[Bit], amount: &[Bit], filler: Bit) -> (BitVector, Bit) {
        let stages = (usize::BITS - (word.len() - 1).leading_zeros()) as usize;
        let (near, far) = amount.split_at(stages.min(amount.len()));
        let is_far = self.any(far);
        let steps = near.iter().enumerate().map(|(stage, &bit)| (1 << stage, bit)).chain([(word.len(), is_far)]);
        let (mut word, mut lost) = (word.to_vec(), Bit::ZERO);
        for (step, bit) in steps.filter(|&(_, bit)| bit != Bit::ZERO) {
            let dropped = self.any(&word[..step]);
            let is_lost = self.and(bit, dropped);
            lost = self.or(lost, is_lost);
            word = self.choose(bit, &extended(&word[step..], word.len(), filler), &word);
        }
        (word, lost)
    }

    pub fn shift_left(&mut self, word: &[Bit], amount: &[Bit]) -> BitVector {
        reversed(&self.shift_right(&reversed(word), amount, Bit::ZERO).0)
    }

    /// The word shifted until its top bit is set, and by how much. The amount means nothing for zero.
    pub fn normalised(&mut self, word: &[Bit]) -> (BitVector, BitVector) {
        let (mut word, mut amount) = (word.to_vec(), BitVector::new());
        for stage in (0..usize::BITS - (word.len() - 1).leading_zeros()).rev() {
            let kept = word.len() - (1 << stage);
            let is_clear = !self.any(&word[kept..]);
            word = self.choose(is_clear, &[&constant(1 << stage, 0), &word[..kept]].concat(), &word);
            amount.insert(0, is_clear);
        }
        (word, amount)
    }

    pub fn leading_zeros(&mut self, word: &[Bit], width: usize) -> BitVector {
        let (shifted, amount) = self.normalised(word);
        self.choose(top(&shifted), &resized(&amount, width), &constant(width, word.len() as i128))
    }

    pub fn count_ones(&mut self, word: &[Bit]) -> BitVector {
        if word.len() == 1 {
            return word.to_vec();
        }
        let (low, high) = word.split_at(word.len() / 2);
        let (low, high) = (self.count_ones(low), self.count_ones(high));
        let (mut sum, carry) = self.add_with_carry(&resized(&low, high.len()), &high, Bit::ZERO);
        sum.push(carry);
        sum
    }
}
