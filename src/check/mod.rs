//! Holds code that gcnsat did not make against the IR that it stands for, by LLVM's semantics.

mod code;
mod compiler;
mod contest;
mod judgement;
mod pairs;
mod record;
mod reduce;

pub use code::Assembly;
pub use compiler::{Compiler, Finding, check_listing};
pub use contest::Answer;
pub use judgement::{Fault, Judgement, Line};
pub use pairs::{Pair, pairs};
pub use record::Record;
pub use reduce::reduce;

use std::time::Duration;

use crate::verify::refine::{Query, Verdict};

/// Tests, and proves if there is a time limit for that.
pub fn decide(query: Query, proof_time: Option<Duration>) -> Verdict {
    proof_time.map_or_else(|| query.test(Query::BATCHES), |time| query.prove(time))
}
