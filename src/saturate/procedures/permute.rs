//! The term of `v_perm_b32`, which picks each byte of a word by a selector.

use crate::egraph::{Graph, Value};
use crate::ir::{Domain, term};

/// The selectors for a byte of zeros, and for one of ones.
pub(super) const ZERO_BYTE: u8 = 12;
pub(super) const ONES_BYTE: u8 = 13;

/// Bytes 0 to 3 are those of `low`, and 4 to 7 those of `high`.
pub(super) fn permuted(graph: &mut Graph, [low, high]: [Value; 2], selectors: [u8; 4]) -> Value {
    term!(graph, (Perm high low {graph.constant(32, u32::from_le_bytes(selectors).into())}))
}
