//! Facts in words, and the few of them that a condition needs.

use crate::analysis::{Facts, Range};
use crate::ir::bits::mask;
use crate::ir::float::class;

/// Sentences about the named value.
pub fn describe(name: &str, facts: Facts) -> Vec<String> {
    let bits = |set: u64, value: u8| match set.count_ones() {
        0 => None,
        1 => Some(format!("bit {} of {name} is {value}", runs(set))),
        _ => Some(format!("bits {} of {name} are {value}", runs(set))),
    };
    let is_sign_open = (facts.zeros | facts.ones) >> (facts.width - 1) == 0;
    let Range { least, greatest, low, high, smallest } = facts.range;
    let by_bits = Facts { range: Range::OPEN, ..facts }.signed_range();
    let sentences = [
        (least > i16::MIN && i64::from(least) > by_bits.0).then(|| format!("{name} is at least {least}")),
        (greatest < i16::MAX && i64::from(greatest) < by_bits.1).then(|| format!("{name} is at most {greatest}")),
        (low > Range::OPEN.low).then(|| format!("{name} is never below {low:?}")),
        (high < Range::OPEN.high).then(|| format!("{name} is never above {high:?}")),
        (smallest > 0.0).then(|| format!("{name} is zero or at least {smallest:?} in size")),
        bits(facts.zeros, 0),
        bits(facts.ones, 1),
        (facts.sign_bits > 1 && is_sign_open).then(|| format!("the top {} bits of {name} are equal", facts.sign_bits)),
        (facts.never != 0)
            .then(|| format!("{name} is never {}", class::words(facts.never).collect::<Vec<_>>().join(" or "))),
        facts.uniform.then(|| format!("{name} is uniform")),
    ];
    sentences.into_iter().flatten().collect()
}

/// A set of bits as `0, 8-31`.
fn runs(mut set: u64) -> String {
    let mut runs = Vec::new();
    while set != 0 {
        let first = set.trailing_zeros();
        let end = first + (set >> first).trailing_ones();
        runs.push(if end - first == 1 { first.to_string() } else { format!("{first}-{}", end - 1) });
        set &= !mask(end as u8);
    }
    runs.join(", ")
}

/// The facts without any part that `holds` can do without. Constants stay whole.
pub fn needed(mut facts: Vec<Facts>, holds: impl Fn(&[Facts]) -> bool) -> Vec<Facts> {
    for index in 0..facts.len() {
        let width = facts[index].width;
        if facts[index].is_constant() {
            continue;
        }
        let mut forget = |weaken: &dyn Fn(Facts) -> Facts| {
            let known = facts[index];
            facts[index] = weaken(known);
            if facts[index] != known && !holds(&facts) {
                facts[index] = known;
            }
        };
        forget(&|_| Facts::unknown(width));
        forget(&|facts| Facts { uniform: false, ..facts });
        forget(&|facts| Facts { range: Range { least: Range::OPEN.least, ..facts.range }, ..facts });
        forget(&|facts| Facts { range: Range { greatest: Range::OPEN.greatest, ..facts.range }, ..facts });
        forget(&|facts| Facts { range: Range { low: Range::OPEN.low, ..facts.range }, ..facts });
        forget(&|facts| Facts { range: Range { high: Range::OPEN.high, ..facts.range }, ..facts });
        forget(&|facts| Facts { range: Range { smallest: Range::OPEN.smallest, ..facts.range }, ..facts });
        (0..u16::BITS).for_each(|bit| forget(&|facts| Facts { never: facts.never & !(1 << bit), ..facts }));
        (1..width).rev().for_each(|count| forget(&|facts| Facts { sign_bits: facts.sign_bits.min(count), ..facts }));
        for others in (0..width).map(|bit| !(1 << bit)) {
            forget(&|facts| Facts { zeros: facts.zeros & others, ones: facts.ones & others, ..facts });
        }
    }
    facts
}
