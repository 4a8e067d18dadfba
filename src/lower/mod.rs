//! From a DAG of any widths to an e-graph that the target can cover.
//!
//! This is the part of lowering that patterns cannot say. The rest is `rules/lower.rules`.

mod convert;
mod divide;
mod emulate;
mod fuse;
mod halves;
mod import;
mod licence;
mod promote;

pub use fuse::resolve_fusion;
pub use halves::widen_halves;
pub use import::{Imported, Root, Unsupported, import};
