//! `llc` as a rival: it compiles the same functions, and its code is costed by the same model.

mod module;
mod run;

pub use module::Function;
pub use run::{Llc, Selector};
