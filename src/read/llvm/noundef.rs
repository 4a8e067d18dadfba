//! Which of a function's parameters may be poison. Only reasoning by LLVM's semantics needs to know.

use super::function::Function;
use super::header;
use super::lexer::Lexer;
use super::module::Declarations;
use super::types::Types;
use crate::ir::{Extension, Parameter, Promise};
use crate::syntax::{Diagnostic, Span};

/// The numbers of the DAG's parameters that lack `noundef`, in order.
pub fn poisonable_parameters(text: &str, unit: Span, module: &Declarations) -> Result<Vec<usize>, Diagnostic> {
    let (mut lexer, mut types) = (Lexer::new(text, unit), Types::new(module));
    let header = header::parse(&mut lexer, &mut types, module)?;
    let (mut function, mut numbers) = (Function::new(lexer, types, 0), Vec::new());
    let (extension, promise) = (Extension::Garbage, Promise::default());
    for declared in &header.parameters {
        // Each member of an aggregate is a parameter of its own.
        let first = function.builder.dag.parameters.len();
        function.input(declared.ty, |ty| Parameter { name: String::new(), ty, uniform: false, extension, promise });
        numbers.extend((first..function.builder.dag.parameters.len()).filter(|_| !declared.attributes.noundef));
    }
    Ok(numbers)
}
