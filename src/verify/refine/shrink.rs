//! From one failing input to the simplest one nearby.

use crate::ir::Scalar;
use crate::ir::bits::{mask, sign_bit};
use crate::ir::float::Format;
use crate::verify::Conjecture;
use crate::verify::batch::{Column, VECTORS, failing_vectors, members};

/// Passes over all inputs. One that changes nothing is the last.
const ROUNDS: usize = 4;

/// The values that are easiest to reason about, easiest first.
fn plain_values(Scalar { width, is_float, .. }: Scalar) -> Vec<u64> {
    match Format::try_of(width).filter(|_| is_float) {
        Some(format) => [0.0, 1.0, -1.0, 2.0, 0.5, 3.0, -0.0, f64::INFINITY, f64::NEG_INFINITY, f64::NAN]
            .map(|value| format.encode(value))
            .to_vec(),
        None => [0, 1, u64::MAX, 2, 3, 4, sign_bit(width), mask(width - 1)].map(|bits| bits & mask(width)).to_vec(),
    }
}

/// Values that are simpler than these bits: plainer ones, and then those with fewer bits set.
fn simpler(ty: Scalar, bits: u64) -> Vec<u64> {
    let mut values = plain_values(ty);
    if let Some(rank) = values.iter().position(|&plain| plain == bits) {
        values.truncate(rank);
        return values;
    }
    let ones = (0..ty.width).filter(|place| bits >> place & 1 == 1);
    let single = ones.clone().map(|place| 1 << place);
    let without_low = ones.clone().rev().map(|place| bits & !mask(place));
    let without_one = ones.rev().map(|place| bits & !(1 << place));
    values.extend(single.chain(without_low).chain(without_one).filter(|&value| value != bits));
    values
}

/// `types` has those of the first unknowns. The others are only cleared, if all can be.
pub fn simplest(conjecture: &impl Conjecture, types: &[Scalar], mut failing: Vec<u64>) -> Vec<u64> {
    let spread = |point: &[u64]| point.iter().map(|&bits| [bits; VECTORS]).collect::<Vec<Column>>();
    let mut cleared = failing.clone();
    cleared[types.len()..].fill(0);
    if failing_vectors(conjecture, &spread(&cleared)) != 0 {
        failing = cleared;
    }
    for _ in 0..ROUNDS {
        let before = failing.clone();
        for (input, &ty) in types.iter().enumerate() {
            loop {
                let found = simpler(ty, failing[input]).chunks(VECTORS).find_map(|values| {
                    let mut columns = spread(&failing);
                    columns[input] = std::array::from_fn(|at| values[at % values.len()]);
                    members(failing_vectors(conjecture, &columns)).next().map(|at| columns[input][at])
                });
                let Some(bits) = found else { break };
                failing[input] = bits;
            }
        }
        if failing == before {
            break;
        }
    }
    failing
}
