//! Text to DAGs.
//!
//! A text is first cut into units, which is cheap. Each is then read by itself, so that units can be read in
//! parallel and a bad one costs only itself.

pub(crate) mod build;
mod dump;
mod llvm;
mod names;
mod sexpr;
mod stream;
mod unit;
pub(crate) mod vocabulary;

pub use llvm::{Coverage, Standalone, excerpt};
pub use names::Names;
pub(crate) use sexpr::{is_reserved, nearest_float};
pub use stream::{stream, text};
pub use unit::{Denormals, Unit, units};

use crate::ir::bits::mask;
use crate::ir::{Dag, FloatMode, Flushing};
use crate::syntax::{Diagnostic, next_token};

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum InputFormat {
    Llvm,
    Sexpr,
    /// SelectionDAG nodes, perhaps among other debug output.
    Dump,
}

impl InputFormat {
    /// The format that a text's first line of code is in; `None` if it has only comments. A dump may start with anything.
    pub fn of_text(text: &str) -> Option<Self> {
        let line = text[next_token(text, 0)?.start..].lines().next()?;
        Some(match line {
            _ if llvm::starts_module(line) => Self::Llvm,
            _ if !line.starts_with('(') && dump::has_nodes(text) => Self::Dump,
            _ => Self::Sexpr,
        })
    }
}

/// Every DAG of a text, in order, each with a name of its own.
pub fn read_all(text: &str, format: InputFormat, defaults: FloatMode) -> Vec<Result<Dag, Diagnostic>> {
    let mut names = Names::default();
    let mut read = |unit: Unit| {
        let name = names.assign(unit.name().as_deref());
        unit.read(defaults).map(|dag| Dag { name, ..dag })
    };
    let dags = |unit: Unit| match unit.regions() {
        Ok(Some((regions, _))) => regions.into_iter().map(&mut read).collect(),
        Ok(None) => vec![read(unit)],
        Err(error) => vec![Err(error)],
    };
    units(text, format).flat_map(dags).collect()
}

/// A mode with the settings that a text states for f32 and for the other types, unless it states neither.
fn stated_denormals(single: Option<Flushing>, other: Option<Flushing>) -> Option<FloatMode> {
    let mode = FloatMode::default().with_flushing(32, single.unwrap_or(Flushing::Never));
    single.or(other).map(|_| mode.with_flushing(64, other.unwrap_or(Flushing::Never)))
}

/// The bits of an integer that fits a width, signed or unsigned.
pub(crate) fn integer_bits(value: i128, width: u8) -> Option<u64> {
    (-(1 << (width - 1))..1 << width).contains(&value).then_some(value as u64 & mask(width))
}
