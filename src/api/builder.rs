//! A DAG from calls. They are written as an s-expression, so types are inferred and checked just as for text.

use std::fmt::{self, Write};

use super::{Dag, TextError};
use crate::syntax::escape;

/// An input, constant or result of the [`DagBuilder`] that returned it.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub struct Value(Term);

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
enum Term {
    Named(usize),
    Integer(i128),
    Float(u64),
}

impl fmt::Display for Term {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        match *self {
            Term::Named(number) => write!(out, "t{number}"),
            Term::Integer(value) => write!(out, "{value}"),
            Term::Float(bits) => write!(out, "{:?}", f64::from_bits(bits)),
        }
    }
}

impl Value {
    /// A constant, which takes the type of its place. It must fit, signed or unsigned.
    pub fn integer(value: impl Into<i128>) -> Self {
        Self(Term::Integer(value.into()))
    }

    /// A constant, rounded to the float type of its place.
    pub fn float(value: f64) -> Self {
        Self(Term::Float(value.to_bits()))
    }
}

/// Makes a [`Dag`] one operation at a time. Types and operators are spelled as in s-expressions.
///
/// ```
/// use gcnsat::{DagBuilder, Optimiser, Value};
///
/// let mut dag = DagBuilder::new("index");
/// let (row, base) = (dag.input("row", "i32"), dag.input("base", "i32 uniform"));
/// let offset = dag.operation("shl", &[row, Value::integer(4)]);
/// let address = dag.operation("add", &[offset, base]);
/// let code = Optimiser::default().optimise(&dag.finish(&[address])?)?;
/// assert!(code.assembly().contains("v_lshl_add_u32 v0, v0, 4, s0"));
/// # Ok::<(), gcnsat::Error>(())
/// ```
#[derive(Debug, Clone)]
pub struct DagBuilder {
    name: String,
    input_names: Vec<String>,
    inputs: String,
    operations: String,
    values: usize,
}

impl DagBuilder {
    /// Starts a DAG with this name.
    pub fn new(name: &str) -> Self {
        Self { name: name.into(), input_names: Vec::new(), inputs: String::new(), operations: String::new(), values: 0 }
    }

    /// Adds an input. Properties may follow its type: `"f32"`, `"v2i16 uniform"`, `"i8 zeroext"`.
    pub fn input(&mut self, name: &str, ty: &str) -> Value {
        let value = self.next_value();
        self.input_names.push(name.into());
        let _ = write!(self.inputs, "\n  ({} {})", value.0, words(ty));
        value
    }

    /// Adds an operation. Flags, a predicate or a result type may follow its name: `"fadd nsz"`, `"zext i64"`.
    pub fn operation(&mut self, operator: &str, operands: &[Value]) -> Value {
        let value = self.next_value();
        let _ = write!(self.operations, "\n (let {} ({}{}))", value.0, words(operator), list(operands));
        value
    }

    /// Checks the types, and returns the DAG with these results.
    pub fn finish(self, results: &[Value]) -> Result<Dag, TextError> {
        let text = format!("(dag built\n (in{}){}\n (out{}))", self.inputs, self.operations, list(results));
        let Dag(mut dag) = text.parse()?;
        dag.name = self.name;
        dag.parameters.iter_mut().zip(self.input_names).for_each(|(parameter, name)| parameter.name = name);
        Ok(Dag(dag))
    }

    fn next_value(&mut self) -> Value {
        self.values += 1;
        Value(Term::Named(self.values))
    }
}

/// Keeps a caller's words from opening or closing a form.
fn words(text: &str) -> impl fmt::Display {
    escape(text, |_, character| character.is_ascii_alphanumeric() || " ._".contains(character))
}

fn list(values: &[Value]) -> String {
    values.iter().map(|value| format!(" {}", value.0)).collect()
}
