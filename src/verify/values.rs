//! Seeded test values that favour the places where code goes wrong.

use fastrand::Rng;

use crate::ir::Node;
use crate::ir::bits::{mask, sign_bit, signed};
use crate::ir::float::Format;

/// A source of edge values, random values, and values near the constants of the code under test.
#[derive(Debug)]
pub struct Values {
    pub rng: Rng,
    constants: Vec<u64>,
}

impl Values {
    pub fn new(seed: u64, nodes: &[Node]) -> Self {
        Self { rng: Rng::with_seed(seed), constants: nodes.iter().filter_map(Node::as_constant).collect() }
    }

    /// A value for bits that may be read in any way, whole or as two halves.
    pub fn any(&mut self, width: u8) -> u64 {
        match (self.rng.u8(..8), Format::try_of(width)) {
            (0..3, Some(format)) => self.float(format),
            (3, Some(_)) => self.any(width / 2) << (width / 2) | self.any(width / 2),
            _ => self.integer(width),
        }
    }

    pub fn integer(&mut self, width: u8) -> u64 {
        let (random, place, nudge) = (self.rng.u64(..), self.rng.u8(..width), self.nudge());
        let bits = match self.rng.u8(..12) {
            0 => random,
            1 => near_tie(random, width),
            2 => nudge,
            3 => sign_bit(width).wrapping_add(nudge),
            4 | 5 => place.into(),
            6 => (1u64 << place).wrapping_add(nudge),
            7 => random & mask(place),
            8 => signed(random, place + 1) as u64,
            9 => mask(self.rng.u8(1..=width)) << place,
            _ => self.constant().wrapping_add(nudge) ^ if random.is_multiple_of(4) { u64::MAX } else { 0 },
        };
        bits & mask(width)
    }

    pub fn float(&mut self, format: Format) -> u64 {
        let (random, nudge, infinity) = (self.rng.u64(..), self.nudge(), format.infinity());
        let size = match self.rng.u8(..12) {
            0 => 0,
            1 => infinity,
            2 => infinity | random >> self.rng.u8(..64) | 1,
            3 => [1, mask(format.fraction_bits), infinity - 1][self.rng.usize(..3)].wrapping_add(nudge),
            4 if random.is_multiple_of(2) => return self.huge(format),
            4 => return self.tiny(format),
            // Where rounding to a whole number and conversion to an integer change their ways.
            5 => {
                let exponent = [-1, 0, 0, 1, 7, 8, 10, 15, 16, 23, 24, 31, 32, 52, 63][self.rng.usize(..15)];
                format.encode(2f64.powi(exponent)).wrapping_add(nudge)
            }
            6 | 7 => self.constant().wrapping_add(nudge),
            8 => random,
            _ => return self.moderate(format),
        };
        size & mask(format.width - 1) | self.rng.u64(..) & format.sign()
    }

    /// A float between 1/16 and 16 in size, which survives much arithmetic. Half have few digits, so that ties occur.
    pub fn moderate(&mut self, format: Format) -> u64 {
        let random = self.rng.u64(..);
        let sixteenth = (format.infinity() >> 1 & format.infinity()) - (4 << format.fraction_bits);
        let dropped = if random >> 60 & 1 == 0 { 0 } else { mask(format.fraction_bits - 2) };
        (sixteenth + (random & mask(format.fraction_bits + 3) & !dropped)) | random & format.sign()
    }

    /// A float about as small as the denormals.
    pub fn tiny(&mut self, format: Format) -> u64 {
        self.rng.u64(..) & (format.sign() | mask(format.fraction_bits + 1))
    }

    /// A float just below overflow.
    pub fn huge(&mut self, format: Format) -> u64 {
        self.tiny(format) ^ (format.infinity() - 1)
    }

    /// -1, 0 or 1.
    fn nudge(&mut self) -> u64 {
        [u64::MAX, 0, 0, 1][self.rng.usize(..4)]
    }

    fn constant(&mut self) -> u64 {
        if self.constants.is_empty() { 0 } else { self.constants[self.rng.usize(..self.constants.len())] }
    }
}

/// An integer beside one that lies halfway between two floats, where rounding twice goes wrong.
fn near_tie(random: u64, width: u8) -> u64 {
    const PRECISIONS: [u8; 4] = [8, 11, 24, 53];
    let top = (width - 1).saturating_sub((random >> 2) as u8 % 8);
    let Some(half) = top.checked_sub(PRECISIONS[random as usize % PRECISIONS.len()]) else { return random };
    let tie: u64 = 1 << top | (random >> 8 & mask(top) & !mask(half)) | 1 << half;
    if random >> 5 & 1 == 0 { tie.wrapping_add(1) } else { tie - 1 }
}
