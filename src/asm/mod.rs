//! Reading assembly: a compiler's whole output, or lines typed by hand.
//!
//! An instruction that has a row in the table becomes a [`Placed`](crate::target::Placed), which prints as it was
//! read. Any other is opaque: all that is known of it is its [`Footprint`].

mod constant;
mod footprint;
mod instruction;
mod listing;
mod modifiers;
mod opaque;
mod parser;
mod placed;
mod timing;
mod words;

pub use footprint::{Class, Footprint, Marks};
pub use instruction::{Instruction, Opaque, Operation};
pub use listing::{Function, Listing, ListingEntry, ListingItem, target_of};
pub use parser::AsmParser;
pub use timing::{Timing, timings};
