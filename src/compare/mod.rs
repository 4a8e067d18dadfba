//! The same DAGs under several settings, and under `llc`, side by side.

mod baseline;
pub mod exchange;
pub mod formats;
pub mod llc;
mod plan;
mod results;

pub use baseline::{Baseline, Verdict};
pub use plan::{Axes, Plan, Source, Variant};
pub use results::{Comparison, Entry, Measured, Miscompile, Omission, Row, Subject, Summary, Total};
