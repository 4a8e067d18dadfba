//! Operators, what they mean, and DAGs of them.
//!
//! Values are typed by width alone, as registers are: the operator says how the bits are read.

pub mod bits;
mod core;
mod dag;
mod derived;
mod division;
mod domain;
pub mod dot;
mod estimate;
pub mod float;
pub mod fp8;
mod node;
mod op;
pub mod rounding;
mod spelling;
pub mod words;

#[cfg(test)]
pub use self::core::estimated;
pub use self::core::{Kernel, Shape, library_function, with_core};
pub use dag::{Convention, Dag, Extension, Flags, Input, Output, Parameter, Promise, Scalar, Type};
pub(crate) use derived::term;
pub use derived::{define, fma_to_half, rounded_to_odd};
pub use domain::{Concrete, Domain, Word, fold};
pub use egg::Id;
pub use estimate::Estimate;
pub use float::{FloatMode, Flushing};
pub use node::Node;
pub use op::{Op, Slot};
