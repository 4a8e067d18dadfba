//! Holds each inexact quotient and root against the true one.
//!
//! The DAG has the inexact code in their place, so everything after them is still compared bit for bit.

use super::{Mismatch, describe};
use crate::ir::{Dag, Id};
use crate::verify::batch::{Batch, members};
use crate::verify::inputs::Inputs;
use crate::verify::interpret::Expected;

/// The nodes whose values [`check`] needs.
pub fn watched(dag: &Dag) -> impl Iterator<Item = Id> {
    dag.estimates.iter().flat_map(|estimate| {
        [estimate.value, estimate.exact].into_iter().chain(dag[estimate.exact].operands().iter().copied())
    })
}

pub fn check(dag: &Dag, inputs: &Inputs, values: &[Option<Expected>], batch: &Batch) -> Result<(), Mismatch> {
    for &estimate in &dag.estimates {
        let node = dag[estimate.exact];
        let [a, b, found, exact] = [node[0], node[node.op.arity() - 1], estimate.value, estimate.exact]
            .map(|id| values[usize::from(id)].expect("these nodes are watched"));
        let is_wrong =
            |&at: &usize| !estimate.allows(dag, [batch[a.bits][at], batch[b.bits][at]], batch[found.bits][at]);
        if let Some(at) = members(!(a.unknown | b.unknown | inputs.void)).find(is_wrong) {
            let (inputs, result) =
                (describe(dag, inputs, at), format!("`{}`, to within its allowed error,", node.op.name()));
            return Err(Mismatch::Result {
                inputs,
                result,
                expected: batch[exact.bits][at],
                found: batch[found.bits][at],
            });
        }
    }
    Ok(())
}
