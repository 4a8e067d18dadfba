//! DAGs to text that the readers take back.

mod kinds;
mod llvm;
mod sexpr;

pub use kinds::{ReadAs, floats, sign_operation};
pub use llvm::{attributes as llvm_attributes, identifier as llvm_identifier, llvm, llvm_excerpt};
pub use sexpr::{literal, sexpr};

use crate::ir::Dag;
use crate::read::Names;

/// Distinct names for the parameters, as far as possible their own.
fn parameter_names(dag: &Dag) -> Vec<String> {
    let mut names = Names::default();
    let wanted = dag.parameters.iter().map(|parameter| if parameter.name.is_empty() { "arg" } else { &parameter.name });
    wanted.map(|name| names.assign(Some(name))).collect()
}

/// A letter or letters that no parameter's name has in front of a number, to number other values with.
pub fn free_prefix(names: &[String]) -> String {
    let numbered = |name: &String| {
        let rest = name.trim_start_matches('t');
        if rest.bytes().all(|byte| byte.is_ascii_digit()) { name.len() - rest.len() } else { 0 }
    };
    "t".repeat(names.iter().map(numbered).max().unwrap_or(0) + 1)
}
