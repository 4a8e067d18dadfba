//! Textual LLVM IR, as LLVM 14 to 22 print it.

mod attributes;
mod constant;
mod debug;
mod features;
mod function;
mod header;
mod instruction;
pub mod intrinsics;
mod layout;
mod lexer;
mod literal;
mod machine;
mod memory;
mod module;
mod modules;
mod noundef;
mod opcode;
mod regions;
mod settings;
mod standalone;
mod types;
mod verbatim;

pub use function::read;
pub use module::{Declarations, next_unit, starts_module, unit_name};
pub use modules::Modules;
pub use noundef::poisonable_parameters;
pub use regions::{Coverage, Region, excerpt, has_regions, regions};
pub use standalone::{Standalone, standalone};
