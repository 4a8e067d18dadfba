//! The same DAGs under several settings, and under `llc`, side by side.

mod baseline;
pub mod exchange;
pub mod formats;
pub mod llc;
mod plan;
mod results;

pub use baseline::{Baseline, Gate};
pub use plan::{Author, Axes, Plan, Variant};
pub use results::{Comparison, Entry, Measured, Miscompile, NoCode, Omission, Row, Subject, Summary, Total};
