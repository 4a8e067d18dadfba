//! Text to DAGs.
//!
//! A text is first cut into units, which is cheap. Each is then read by itself, so that units can be read in
//! parallel and a bad one costs only itself.

mod build;
mod llvm;

use std::sync::Arc;

use crate::ir::bits::mask;
use crate::ir::{Dag, FloatMode};
use crate::syntax::{Diagnostic, Span};

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Format {
    Llvm,
}

/// The text of one DAG, not yet read.
#[derive(Debug, Clone)]
pub struct Unit<'t> {
    text: &'t str,
    span: Span,
    declarations: Arc<llvm::Declarations>,
}

impl Unit<'_> {
    pub fn name(&self) -> Option<String> {
        llvm::unit_name(self.text, self.span.clone())
    }

    /// `defaults` gives the denormal modes of a DAG that states none.
    pub fn read(&self, defaults: FloatMode) -> Result<Dag, Diagnostic> {
        llvm::read(self.text, self.span.clone(), &self.declarations, defaults)
    }
}

pub fn units(text: &str, _: Format) -> impl Iterator<Item = Unit<'_>> {
    let mut declarations = llvm::Declarations::default();
    declarations.scan(text);
    let declarations = Arc::new(declarations);
    std::iter::successors(llvm::next_unit(text, 0), |span| llvm::next_unit(text, span.end)).map(move |span| Unit {
        text,
        span,
        declarations: declarations.clone(),
    })
}

/// Every DAG of a text, in order.
pub fn read_all(text: &str, format: Format, defaults: FloatMode) -> Vec<Result<Dag, Diagnostic>> {
    units(text, format).map(|unit| unit.read(defaults)).collect()
}

/// The bits of an integer that fits a width, signed or unsigned.
fn integer_bits(value: i128, width: u8) -> Option<u64> {
    (-(1 << (width - 1))..1 << width).contains(&value).then_some(value as u64 & mask(width))
}
