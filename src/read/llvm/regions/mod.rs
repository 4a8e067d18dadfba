//! A function that is more than one DAG, as its straight-line regions.
//!
//! `outline` lists its statements. `graph` builds those that are supported into one scalar graph, whose inputs are
//! the values of all others. `cut` divides that graph. `uniformity` says which inputs all lanes share, and `flow` what
//! branches do to that.

mod coverage;
mod cut;
pub mod excerpt;
mod flow;
mod graph;
mod kind;
mod outline;
mod uniformity;

use std::sync::{Arc, OnceLock};

use rustc_hash::FxHashMap;

pub use self::coverage::Coverage;
use self::excerpt::{CutFunction, Excerpt, FunctionValues};
use self::graph::FunctionGraph;
use self::kind::IrStatementKind;
use self::outline::Outline;
use super::module::{Declarations, code_lines};
use crate::ir::{Dag, FloatMode, Id};
use crate::syntax::{Diagnostic, Position, Span};

#[derive(Debug)]
pub struct Region {
    dag: Dag,
    states_denormals: bool,
    /// Its first instruction.
    pub span: Span,
    pub position: Position,
    /// Its function, and its place among that function's regions.
    parent: Arc<Parent>,
    number: usize,
    /// Each operation that has a debug location, with that location.
    locations: Vec<(Id, u32)>,
}

#[derive(Debug)]
struct Parent {
    span: Span,
    subprogram: Option<u32>,
    /// Few commands need these, so the function is cut again when one is first asked for.
    excerpts: OnceLock<Vec<Option<Excerpt>>>,
}

impl Region {
    pub fn name(&self) -> &str {
        &self.dag.name
    }

    pub fn nodes(&self) -> usize {
        self.dag.nodes.len()
    }

    pub fn excerpt(&self, text: &str, module: &Declarations) -> Option<&Excerpt> {
        let excerpts = || excerpts(text, self.parent.span.clone(), module).unwrap_or_default();
        self.parent.excerpts.get_or_init(excerpts).get(self.number)?.as_ref()
    }

    pub fn source_lines(&self, module: &Declarations) -> FxHashMap<Id, u32> {
        module.debug.lines(&self.locations, self.parent.subprogram)
    }

    pub fn dag(&self, defaults: FloatMode) -> Dag {
        let denormals = if self.states_denormals { self.dag.mode } else { defaults };
        Dag { mode: self.dag.mode.with_denormals_of(denormals), ..self.dag.clone() }
    }
}

/// Whether a function is a kernel, or has branches, calls or memory operations that one DAG cannot hold.
pub fn has_regions(text: &str, unit: Span, module: &Declarations) -> bool {
    let mut lines = code_lines(&text[..unit.end], unit.start).map(|(_, line)| &text[line]);
    let Some(header) = lines.next().and_then(|line| line.strip_prefix("define")) else { return false };
    (header.split(['@', '(']).next().is_some_and(|words| words.split_ascii_whitespace().any(outline::is_kernel))
        || lines.any(|line| IrStatementKind::of(line).reaches_outside()))
        && super::function::read(text, unit, module, FloatMode::default()).is_err()
}

/// The regions of a function that starts at `start`, in the order of its blocks.
pub fn regions(
    text: &str,
    unit: Span,
    start: Position,
    module: &Declarations,
) -> Result<(Vec<Region>, Coverage), Diagnostic> {
    let outline = Outline::of(text, unit.clone(), start, module)?;
    let parent = Arc::new(Parent { span: unit, subprogram: outline.subprogram, excerpts: OnceLock::new() });
    let graph = FunctionGraph::build(text, &outline, module, |_| ())?;
    let (function, attributes) = (crate::syntax::unescape(outline.name.name()), &outline.attributes);
    let (mut regions, mut last) = (Vec::new(), (usize::MAX, 0));
    for piece in cut::cut(&graph.dag, &graph.sites, |id| graph.name(id, &outline)) {
        let statement = |id: Id| &outline.statements[graph.statement(id)];
        let first = statement(piece.members[0]);
        let located = |&id: &Id| statement(id).location.map(|location| (piece.renamed[&id], location));
        let locations: Vec<_> = piece.members.iter().filter_map(located).collect();
        last = (first.block, if last.0 == first.block { last.1 + 1 } else { 1 });
        let part = if last.1 > 1 { format!(".part{}", last.1) } else { String::new() };
        let mut dag = Dag {
            name: format!("{function}.{}{part}", outline.blocks[first.block]),
            mode: graph.mode,
            processor: attributes.processor.clone(),
            wave_size: attributes.unusual_wave_size(),
            ..piece.dag
        };
        module.debug.place(&mut dag, locations.iter().map(|&(_, location)| location), outline.subprogram);
        let states_denormals = attributes.states_denormals();
        regions.push(Region {
            dag,
            states_denormals,
            span: first.span.clone(),
            position: first.position,
            parent: parent.clone(),
            number: regions.len(),
            locations,
        });
    }
    let mut coverage =
        Coverage { functions: 1, regions: regions.len(), operations: outline.statements.len(), ..Coverage::default() };
    for (statement, _) in outline.statements.iter().zip(&graph.is_built).filter(|(_, is_built)| !**is_built) {
        coverage.leave_outside(statement.opcode);
    }
    Ok((regions, coverage))
}

/// One for each of the function's regions.
fn excerpts(text: &str, unit: Span, module: &Declarations) -> Result<Vec<Option<Excerpt>>, Diagnostic> {
    let (outline, mut values) = (Outline::of(text, unit, Position::START, module)?, FunctionValues::default());
    let graph = FunctionGraph::build(text, &outline, module, |function| values = FunctionValues::of(function))?;
    let whole = CutFunction::new(text, &outline, &graph, values);
    Ok(cut::cut(&graph.dag, &graph.sites, |_| String::new()).iter().map(|piece| whole.excerpt(piece)).collect())
}
