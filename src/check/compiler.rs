//! Has `llc` compile functions, and checks its code.

use std::io;
use std::time::Duration;

use super::{Assembly, Judgement};
use crate::compare::llc::{Llc, LlcFunction, Selector};
use crate::target::Processor;

/// One selector of one `llc`, for one processor.
#[derive(Debug, Clone, Copy)]
pub struct Compiler<'l> {
    pub llc: &'l Llc,
    pub selector: Selector,
    pub processor: &'static Processor,
    /// How long each proof may take. Without it, code is only tested.
    pub proof_time: Option<Duration>,
}

#[derive(Debug, Clone)]
pub struct CheckedListing {
    pub verdict: Judgement,
    /// Empty if `llc` failed. The verdict's line is one of these.
    pub listing: String,
}

impl Compiler<'_> {
    /// A finding for each function.
    pub fn check(&self, functions: &[&LlcFunction]) -> io::Result<Vec<CheckedListing>> {
        let listings = self.llc.compile(functions, self.processor, self.selector)?.listings;
        let finding = |(function, listing): (&&LlcFunction, Result<String, String>)| match listing {
            Ok(listing) => {
                CheckedListing { verdict: check_listing(function, &listing, self.processor, self.proof_time), listing }
            }
            Err(cause) => CheckedListing {
                verdict: Judgement::Undecided(format!("`llc` failed: {cause}"), None),
                listing: String::new(),
            },
        };
        Ok(functions.iter().zip(listings).map(finding).collect())
    }
}

/// Holds the code that `llc` wrote against the IR that it was given.
pub fn check_listing(
    function: &LlcFunction,
    listing: &str,
    processor: &'static Processor,
    proof_time: Option<Duration>,
) -> Judgement {
    match function.source() {
        Ok(source) => Assembly::read(listing, processor).check_whole(&source, proof_time),
        Err(cause) => Judgement::Undecided(format!("the IR that `llc` was given cannot be read: {cause}"), None),
    }
}
