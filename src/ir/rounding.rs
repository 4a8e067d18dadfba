//! Roundings that are made of other operations.

use super::bits::mask;
use super::float::relation;
use super::{Domain, Op, term};

/// The bits of an f32 rounded to its high half, with `nan` in the place of a NaN if there can be one.
pub fn to_bfloat<D: Domain>(d: &mut D, x: D::Value, nan: Option<D::Value>) -> D::Value {
    let last_place = term!(d, (Ubfe x {d.constant(32, 16)} {d.constant(32, 1)}));
    let mut sum = term!(d, [Add (Add x last_place) 0x7fff]);
    if let Some(nan) = nan {
        sum = term!(d, (Select {d.compare(x, x, relation::UNORDERED)} nan sum));
    }
    term!(d, [And sum !mask(16)])
}

/// An f64 as an f32 whose last bit is set where it is inexact. A second rounding then gives what a single one would.
pub fn to_odd_single<D: Domain>(d: &mut D, double: D::Value) -> D::Value {
    let near = d.apply(Op::FpTrunc, 32, &[double]);
    let back = d.apply(Op::FpExt, 64, &[near]);
    let [exact, rounded] = [double, back].map(|value| term!(d, (FAbs value)));
    let inexact = d.compare(rounded, exact, relation::LESS | relation::GREATER);
    let too_large = d.compare(rounded, exact, relation::GREATER);
    term!(d, (Or (Sub near {d.resize(too_large, 32)}) {d.resize(inexact, 32)}))
}
