//! Amounts in the unit of the cost model.

use crate::cost::{Objective, rounded};
use crate::explain::trace::Trace;

fn counted(value: f64, unit: &str) -> String {
    format!("{value} {unit}{}", if value == 1.0 { "" } else { "s" })
}

/// A score, or a difference of scores.
pub fn amount(trace: &Trace, value: f64) -> String {
    let value = rounded(value);
    match trace.optimised.model.as_deref() {
        None => counted(value, "cycle"),
        Some("size") => counted(value, "byte"),
        Some("instructions") => counted(value, "instruction"),
        Some("latency") => counted(value, "cycle") + " of latency",
        Some(file) => format!("{value} by {file:?}"),
    }
}

/// What an extractor adds up for some instructions. Latency is no sum, so under that model this is their issue cycles.
pub fn price(trace: &Trace, value: f64) -> String {
    match trace.optimiser.options().cost.objective {
        Objective::Latency => counted(rounded(value), "issue cycle"),
        _ => amount(trace, value),
    }
}
