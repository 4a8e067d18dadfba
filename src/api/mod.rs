//! The library's public face. It wraps the stages, so that they are free to change.

mod builder;
#[cfg(feature = "cli")]
pub mod checking;
#[cfg(feature = "cli")]
pub mod comparison;
mod dag;
#[cfg(feature = "cli")]
pub mod discovery;
mod error;
mod explanation;
mod extractor;
mod facts;
mod graph;
pub mod inline;
pub mod input;
mod instruction;
pub mod language;
#[cfg(feature = "cli")]
mod missed;
mod node;
mod optimised;
mod optimiser;
mod processor;
mod rewritten;
pub mod rule_set;
mod settings;
pub mod survey;
mod workspace;

pub use builder::{DagBuilder, Operator, Parameter, Type, Value};
pub use dag::Dag;
pub use error::{Error, TextError};
pub use explanation::{Cause, Explanation, Step};
pub use extractor::Extractor;
pub use facts::Facts;
pub use graph::Graph;
pub use instruction::{Instruction, Operand, Place, Registers};
pub use node::{Node, NodeError};
pub use optimised::Optimised;
pub use optimiser::Optimiser;
pub use processor::{CostModel, Price, Processor};
pub use rewritten::{RewriteOptions, Rewritten};
pub use settings::OptimiserBuilder;
pub use workspace::Workspace;

#[cfg(feature = "cli")]
pub use crate::compare::llc::{Llc, Selector};
pub use crate::cost::Objective;
pub use crate::emit::Cost;
pub use crate::extract::{Candidate, CoverGraph, Goal};
pub use crate::ir::{Flags, Op};
pub use crate::optimise::{Effort, Extraction, Method};
pub use crate::rewrite::{Figures, FunctionReport, LoopReport, Obstacle, OpaqueReport, Stretch};
pub use crate::saturate::{Saturation, Stop};
pub use crate::target::{Bank, Encoding, Field};
pub use crate::threads::thread_pool;

/// Names from an input, made safe to show.
pub mod escape {
    #[cfg(feature = "cli")]
    pub use crate::compare::formats::inert;
    pub use crate::explain::story::plain;
    pub use crate::syntax::quoted;
}
