//! From a DAG of any widths to an e-graph that the target can cover.
//!
//! This is the part of lowering that patterns cannot say. The rest is `rules/lower.rules`.

mod approximate;
mod convert;
mod divide;
mod emulate;
mod extremes;
mod fields;
mod fp8;
mod fuse;
mod halves;
mod idioms;
mod import;
mod library;
mod licence;
mod mode;
mod native;
mod overflow;
mod pairs;
mod prepare;
mod promote;
mod quotient;
mod reassociate;
mod source;

pub use fp8::settle_fp8;
pub use halves::{passed_half, passed_single};
pub use import::{Access, Imported, Root, Unsupported, import, import_stretch};
pub use prepare::{Prepared, Unfit, prepare};
