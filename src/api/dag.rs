//! A DAG, to and from text.

use std::fmt;
use std::str::FromStr;
use std::sync::Arc;

use super::TextError;
use crate::read::{InputFormat, read_all};
use crate::syntax::{Diagnostic, Position};
use crate::{ir, write};

const PATH: &str = "<text>";

/// A straight-line computation. Parse one, or make one with a [`DagBuilder`](crate::DagBuilder).
///
/// It is displayed as an s-expression that parses again.
///
/// ```
/// let dag: gcnsat::Dag = "(dag twice (in (x f32)) (out (fadd x x)))".parse()?;
/// assert_eq!(dag.name(), "twice");
/// assert!(dag.to_llvm().contains("fadd float %x, %x"));
///
/// let error = "(fadd x)".parse::<gcnsat::Dag>().unwrap_err();
/// assert_eq!((error.line, error.message.as_str()), (1, "`fadd` takes 2 or more operands, not 1"));
/// # Ok::<(), gcnsat::Error>(())
/// ```
#[derive(Debug, Clone)]
pub struct Dag(pub(super) Arc<ir::Dag>);

impl Dag {
    pub(super) fn new(dag: ir::Dag) -> Self {
        Self(Arc::new(dag))
    }

    /// Every DAG of a text, in any format that the command line reads. A bad one costs only itself.
    pub fn parse_all(text: &str) -> Vec<Result<Self, TextError>> {
        Self::parse_in(Default::default(), PATH, text)
    }

    /// The same, but a DAG that states no denormal mode has this one's. The path stands in errors.
    pub fn parse_alike(&self, path: &str, text: &str) -> Vec<Result<Self, TextError>> {
        Self::parse_in(self.0.mode, path, text)
    }

    fn parse_in(mode: ir::FloatMode, path: &str, text: &str) -> Vec<Result<Self, TextError>> {
        let dags = read_all(text, InputFormat::of_text(text).unwrap_or(InputFormat::Sexpr), mode);
        // Counting lines from the last error keeps the time linear in a text that is full of them.
        let (mut at, mut position) = (0, Position::START);
        let mut locate = |error: Diagnostic| {
            if error.span.start < at {
                (at, position) = (0, Position::START);
            }
            (at, position) = (error.span.start, position.after(&text[at..error.span.start]));
            TextError::at(position, error, path, text)
        };
        dags.into_iter().map(|dag| dag.map(Self::new).map_err(&mut locate)).collect()
    }

    /// The name of the function or `dag` form. It labels the code.
    pub fn name(&self) -> &str {
        &self.0.name
    }

    /// Sets whether denormals are flushed to zero, in f32 and in f16 and f64. They are kept unless the text says otherwise.
    pub fn set_flush_denormals(&mut self, f32: bool, f16_and_f64: bool) {
        let denormals = ir::FloatMode { flush_f32: f32, flush_f16_f64: f16_and_f64, ..Default::default() };
        Arc::make_mut(&mut self.0).mode = self.0.mode.with_denormals_of(denormals);
    }

    /// The DAG as an LLVM IR function.
    pub fn to_llvm(&self) -> String {
        write::llvm(&self.0)
    }
}

impl FromStr for Dag {
    type Err = TextError;

    fn from_str(text: &str) -> Result<Self, TextError> {
        let dags = Self::parse_all(text).into_iter().collect::<Result<Vec<_>, _>>()?;
        let [dag] = <[_; 1]>::try_from(dags).map_err(|dags| {
            TextError::new(Diagnostic::new(0..0, format!("expected one DAG, not {}", dags.len())), PATH, text)
        })?;
        Ok(dag)
    }
}

impl fmt::Display for Dag {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        out.write_str(&write::sexpr(&self.0, &Default::default()))
    }
}
