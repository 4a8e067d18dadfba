//! Optimised code as a function for HIP and OpenCL C, in which the compiler chooses the registers.
//!
//! ```
//! use gcnsat::inline::Neighbours;
//!
//! let dag = "(dag index (in a b) (out (add (shl a 20) b)))".parse()?;
//! let function = gcnsat::Optimiser::default().inline(&dag, Neighbours::Any)?;
//! assert!(function.text(&function.usual_name()).contains("gcnsat_index("));
//! # Ok::<(), gcnsat::Error>(())
//! ```

use super::{Dag, Error, Optimiser};
pub use crate::inline_asm::{Function as InlineFunction, Identifiers, Neighbours};

impl Optimiser {
    /// Optimises a DAG, whatever its calling convention, for the state in which a kernel runs.
    pub fn inline(&self, dag: &Dag, neighbours: Neighbours) -> Result<InlineFunction, Error> {
        Ok(InlineFunction::new(&self.0, &dag.0, neighbours)?)
    }
}
