//! What the hardware has: processors, their instructions and encodings, and calling conventions.

mod guard;
mod processor;

pub use guard::Guard;
pub use processor::{Features, PROCESSORS, Processor};
