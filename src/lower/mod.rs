//! From a DAG of any widths to an e-graph that the target can cover.
//!
//! This is the part of lowering that patterns cannot say. The rest is `rules/lower.rules`.

mod convert;
mod divide;
mod fuse;
mod import;
mod licence;
mod promote;

pub use fuse::resolve_fusion;
pub use import::{Imported, Root, Unsupported, import};
