//! The library's public face. It wraps the stages, so that they are free to change.

mod builder;
mod dag;
mod error;
mod explanation;
mod extractor;
mod facts;
mod graph;
mod instruction;
pub mod language;
mod node;
mod optimised;
mod optimiser;
mod processor;
mod rewritten;
mod settings;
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
pub use rewritten::Rewritten;
pub use settings::OptimiserBuilder;
pub use workspace::Workspace;

pub use crate::cost::Objective;
pub use crate::emit::Cost;
pub use crate::extract::{Candidate, CoverGraph, Goal};
pub use crate::ir::{Flags, Op};
pub use crate::optimise::{Effort, Extraction, Method};
pub use crate::rewrite::{Figures, FunctionReport, LoopReport, Obstacle, OpaqueReport, Stretch};
pub use crate::saturate::{Saturation, Stop};
pub use crate::target::{Bank, Encoding, Field};
