//! Holds code that gcnsat did not make against the IR that it stands for, by LLVM's semantics.

mod pairs;
mod record;

pub use pairs::{Pair, pairs};
pub use record::{Record, Tally};

use std::time::Duration;

use crate::verify::refine::{Query, Verdict};

/// Tests, and proves if there is a time limit for that.
pub fn decide(query: Query, proof_time: Option<Duration>) -> Verdict {
    proof_time.map_or_else(|| query.test(Query::BATCHES), |time| query.prove(time))
}
