//! 64-bit values as their two words.

use super::{Domain, Op, term};

/// The low word, and the high one.
pub fn words<D: Domain>(d: &mut D, value: D::Value) -> [D::Value; 2] {
    [Op::Trunc, Op::Hi].map(|half| d.apply(half, 32, &[value]))
}

/// The low and the high 64 bits of an unsigned product. Each step is a 32-bit product and an addend, and only one
/// can carry.
pub fn whole_product<D: Domain>(d: &mut D, a: D::Value, b: D::Value) -> [D::Value; 2] {
    let [[a0, a1], [b0, b1]] = [a, b].map(|factor| words(d, factor));
    let [low, left, right, top] = [[a0, b0], [a1, b0], [a0, b1], [a1, b1]].map(|pair| d.apply(Op::MulWideU, 64, &pair));
    let first = term!(d, (Add left [LShr low 32]));
    let second = term!(d, (Add right first));
    let carry = term!(d, (Carry right first));
    let middle = [d.apply(Op::Hi, 32, &[second]), d.resize(carry, 32)];
    let high = term!(d, (Add top {d.apply(Op::Pair, 64, &middle)}));
    let low_words = [low, second].map(|sum| d.resize(sum, 32));
    [d.apply(Op::Pair, 64, &low_words), high]
}
