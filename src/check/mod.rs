//! Holds code that gcnsat did not make against the IR that it stands for, by LLVM's semantics.

mod code;
mod compiler;
mod contest;
mod judgement;
mod pairs;
mod record;
mod reduce;

pub use code::Assembly;
pub use compiler::{CheckedListing, Compiler, check_listing};
pub use contest::LlcAnswer;
pub use judgement::{AsmLine, CodeFault, Judgement};
pub use pairs::{FunctionPair, pairs};
pub use record::VerdictRecord;
pub use reduce::reduce;

use std::time::Duration;

use crate::verify::refine::{Query, Verdict};

/// Tests, and proves if there is a time limit for that.
pub fn decide(query: Query, proof_time: Option<Duration>) -> Verdict {
    proof_time.map_or_else(|| query.test(Query::BATCHES), |time| query.prove(time))
}
