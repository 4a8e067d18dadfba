//! A circuit of two-input gates, in which equal gates are one.

use std::ops::Not;

use rustc_hash::FxHashMap;

/// A gate's output, or its complement.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Bit(u32);

impl Bit {
    pub const ZERO: Self = Self(0);
    pub const ONE: Self = Self(1);

    pub fn of_gate(gate: usize) -> Self {
        Self((gate as u32) << 1)
    }

    pub fn constant(value: bool) -> Self {
        Self(value.into())
    }

    pub fn gate(self) -> usize {
        (self.0 >> 1) as usize
    }

    pub fn is_inverted(self) -> bool {
        self.0 & 1 == 1
    }

    pub fn is_constant(self) -> bool {
        self.gate() == 0
    }

    pub fn inverted_if(self, condition: bool) -> Self {
        Self(self.0 ^ u32::from(condition))
    }

    pub fn plain(self) -> Self {
        Self(self.0 & !1)
    }
}

impl Not for Bit {
    type Output = Self;

    fn not(self) -> Self {
        Self(self.0 ^ 1)
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub enum AigGate {
    /// Gate 0.
    Zero,
    /// A bit of an unknown.
    Free,
    /// A bit of the result of the [call](super::calls::OpaqueCall) with this number.
    Result(u32),
    And(Bit, Bit),
    Xor(Bit, Bit),
}

/// How many batches of 64 cases each gate is simulated on.
pub const ROUNDS: usize = 4;
pub const CASES: usize = 64 * ROUNDS;

/// A bit's value in each simulated case.
pub type Signature = [u64; ROUNDS];

/// Gates come after those that they read.
#[derive(Debug)]
pub struct Circuit {
    pub gates: Vec<AigGate>,
    signatures: Vec<Signature>,
    numbers: FxHashMap<AigGate, Bit>,
    /// For each gate, the earlier bit that it is proved to equal, or else itself.
    replacements: Vec<Bit>,
}

impl Default for Circuit {
    fn default() -> Self {
        let numbers = FxHashMap::default();
        Self { gates: vec![AigGate::Zero], signatures: vec![[0; ROUNDS]], numbers, replacements: vec![Bit::ZERO] }
    }
}

impl Circuit {
    pub fn push(&mut self, gate: AigGate, signature: Signature) -> Bit {
        let bit = Bit::of_gate(self.gates.len());
        self.gates.push(gate);
        self.signatures.push(signature);
        self.replacements.push(bit);
        bit
    }

    pub fn signature(&self, bit: Bit) -> Signature {
        self.signatures[bit.gate()].map(|cases| if bit.is_inverted() { !cases } else { cases })
    }

    /// The value of a word in one simulated case.
    pub fn simulated(&self, word: &[Bit], case: usize) -> u64 {
        let value = |bit: &Bit| (self.signatures[bit.gate()][case / 64] >> (case % 64) & 1 == 1) != bit.is_inverted();
        word.iter().rev().fold(0, |bits, bit| bits << 1 | u64::from(value(bit)))
    }

    /// Whether simulation cannot tell two bits apart.
    pub fn agree(&self, one: Bit, other: Bit) -> bool {
        self.signature(one) == self.signature(other)
    }

    /// Changes the value, in one case, of a word that [`Self::push_word`] made.
    pub fn set_simulated(&mut self, word: &[Bit], case: usize, value: u64) {
        for (place, bit) in word.iter().enumerate() {
            let cases = &mut self.signatures[bit.gate()][case / 64];
            *cases = *cases & !(1 << (case % 64)) | (value >> place & 1) << (case % 64);
        }
    }

    /// Brings a gate up to date with those that it reads, in the round that has this case.
    pub fn resimulate(&mut self, gate: usize, case: usize) {
        let cases = |bit: Bit| self.signature(bit)[case / 64];
        self.signatures[gate][case / 64] = match self.gates[gate] {
            AigGate::And(a, b) => cases(a) & cases(b),
            AigGate::Xor(a, b) => cases(a) ^ cases(b),
            _ => return,
        };
    }

    /// A word of new gates with these values in the simulated cases.
    pub fn push_word(&mut self, gate: AigGate, width: u8, values: &[u64; CASES]) -> Vec<Bit> {
        let cases = |place: u8, round: usize| {
            values[64 * round..][..64].iter().rev().fold(0, |cases, value| cases << 1 | value >> place & 1)
        };
        (0..width).map(|place| self.push(gate, std::array::from_fn(|round| cases(place, round)))).collect()
    }

    /// The earliest bit that is known to equal this one.
    pub fn representative(&self, mut bit: Bit) -> Bit {
        while self.replacements[bit.gate()] != bit.plain() {
            bit = self.replacements[bit.gate()].inverted_if(bit.is_inverted());
        }
        bit
    }

    /// Records that two bits are proved equal.
    pub fn merge(&mut self, one: Bit, other: Bit) {
        let (one, other) = (self.representative(one), self.representative(other));
        let (earlier, later) = (one.min(other), one.max(other));
        self.replacements[later.gate()] = earlier.inverted_if(later.is_inverted());
    }

    fn shared(&mut self, gate: AigGate, [a, b]: [Bit; 2], function: fn(u64, u64) -> u64) -> Bit {
        if let Some(&known) = self.numbers.get(&gate) {
            return self.representative(known);
        }
        let (a, b) = (self.signature(a), self.signature(b));
        let bit = self.push(gate, std::array::from_fn(|round| function(a[round], b[round])));
        self.numbers.insert(gate, bit);
        bit
    }

    pub fn and(&mut self, a: Bit, b: Bit) -> Bit {
        let (a, b) = (self.representative(a), self.representative(b));
        let (a, b) = (a.min(b), a.max(b));
        if a == Bit::ZERO || a == !b {
            return Bit::ZERO;
        }
        if a == Bit::ONE || a == b {
            return b;
        }
        // The later gate may read the earlier bit itself.
        if let AigGate::And(x, y) = self.gates[b.gate()] {
            if x == !a || y == !a {
                return if b.is_inverted() { a } else { Bit::ZERO };
            }
            if x == a || y == a {
                return if b.is_inverted() { self.and(a, if x == a { !y } else { !x }) } else { b };
            }
        }
        self.shared(AigGate::And(a, b), [a, b], |a, b| a & b)
    }

    pub fn or(&mut self, a: Bit, b: Bit) -> Bit {
        !self.and(!a, !b)
    }

    pub fn xor(&mut self, a: Bit, b: Bit) -> Bit {
        let (a, b) = (self.representative(a), self.representative(b));
        let is_inverted = a.is_inverted() != b.is_inverted();
        let (a, b) = (a.plain().min(b.plain()), a.plain().max(b.plain()));
        let plain = match self.gates[b.gate()] {
            _ if a == b => Bit::ZERO,
            _ if a == Bit::ZERO => b,
            AigGate::Xor(x, other) | AigGate::Xor(other, x) if x == a => self.representative(other),
            _ => self.shared(AigGate::Xor(a, b), [a, b], |a, b| a ^ b),
        };
        plain.inverted_if(is_inverted)
    }

    pub fn select(&mut self, condition: Bit, yes: Bit, no: Bit) -> Bit {
        match (yes, no) {
            _ if yes == no => yes,
            _ if yes == !no => self.xor(condition, no),
            (Bit::ONE, _) => self.or(condition, no),
            (_, Bit::ONE) => self.or(!condition, yes),
            _ => {
                let (yes, no) = (self.and(condition, yes), self.and(!condition, no));
                self.or(yes, no)
            }
        }
    }

    /// Whether the gates show at a glance that one bit is set only if the other is.
    pub fn implies(&self, one: Bit, other: Bit) -> bool {
        let reads_other = matches!(self.gates[one.gate()], AigGate::And(a, b) if a == other || b == other);
        one == Bit::ZERO || one == other || (reads_other && !one.is_inverted())
    }

    pub fn all(&mut self, bits: &[Bit]) -> Bit {
        bits.iter().fold(Bit::ONE, |all, &bit| self.and(all, bit))
    }

    pub fn any(&mut self, bits: &[Bit]) -> Bit {
        bits.iter().fold(Bit::ZERO, |any, &bit| self.or(any, bit))
    }
}
