//! SelectionDAG dumps, as LLVM's debug output and bug reports give them.
//!
//! A dump is translated to an s-expression, whose reader knows the operators and infers the types of missing nodes.

mod float;
mod line;
mod translate;

use self::line::{DumpNode, is_meant_as_node, is_node};
use self::translate::Translation;
use super::sexpr;
use crate::ir::{Dag, FloatMode};
use crate::syntax::{Diagnostic, Span};

/// What stands between a phase and a block in the heading of a dump.
const HEADING: &str = " selection DAG: ";

/// The lines of part of a text without their indentation, other than blank ones, comments and elisions.
fn lines(text: &str, within: Span) -> impl Iterator<Item = Span> {
    let mut at = within.start;
    text[within].split(['\n', '\r']).filter_map(move |whole| {
        let line = whole.trim_start_matches([' ', '\t', '>', '\u{a0}', '\u{feff}']);
        let line = line.split_once("Cannot select: ").map_or(line, |(_, node)| node);
        let start = at + whole.len() - line.len();
        at += whole.len() + 1;
        let is_filler = ["...", ";", "//", "SelectionDAG has "].iter().any(|mark| line.starts_with(mark));
        (!is_filler && !line.trim_end().is_empty()).then(|| start..start + line.trim_end().len())
    })
}

pub fn has_nodes(text: &str) -> bool {
    lines(text, 0..text.len()).any(|line| is_node(&text[line]))
}

/// The next run of nodes from `at` on, with its heading. Dumps of machine instructions are passed over.
pub fn next_unit(text: &str, at: usize) -> Option<Span> {
    let (mut lines, mut heading) = (lines(text, at..text.len()), None);
    let first = lines.find(|span| match &text[span.clone()] {
        line if is_meant_as_node(line) => heading.is_none_or(|start| !text[start..].starts_with("Selected")),
        line => {
            heading = line.contains(HEADING).then_some(span.start);
            false
        }
    })?;
    let last = lines.take_while(|span| is_meant_as_node(&text[span.clone()])).last();
    Some(heading.unwrap_or(first.start)..last.unwrap_or(first).end)
}

/// `Optimized lowered selection DAG: %bb.0 'f:entry'` names `f.entry.optimized_lowered`.
pub fn unit_name(unit: &str) -> Option<String> {
    let (phase, block) = unit.split(['\n', '\r']).next()?.split_once(HEADING)?;
    let (number, quoted) = block.split_once(" '")?;
    let (function, label) = quoted.trim_end().trim_end_matches('\'').rsplit_once(':')?;
    let block = if label.is_empty() { number.replace(['%', '.'], "") } else { label.to_owned() };
    Some(format!("{function}.{block}.{}", phase.to_lowercase().replace([' ', '-'], "_")))
}

fn translation(text: &str, unit: Span) -> Result<Translation, Diagnostic> {
    let node = |line: Span| {
        let error = || Diagnostic::new(line.clone(), "expected a node such as `t4: i32 = shl t3, Constant:i32<2>`");
        DumpNode::parse(&text[line.clone()], line.start).ok_or_else(error)
    };
    let body = lines(text, unit.clone()).filter(|line| !text[line.clone()].contains(HEADING));
    translate::translate(&body.map(node).collect::<Result<Vec<_>, _>>()?, unit)
}

/// What the dump's float constants were taken for, if it leaves any open.
pub fn guesses(text: &str, unit: Span) -> Option<String> {
    let guesses = Vec::from_iter(translation(text, unit).ok()?.guesses);
    (!guesses.is_empty())
        .then(|| format!("a dump gives only seven digits of a float, so this takes {}", guesses.join(", ")))
}

pub fn read(text: &str, unit: Span, defaults: FloatMode) -> Result<Dag, Diagnostic> {
    let translation = translation(text, unit.clone())?;
    sexpr::read(&translation.text, 0..translation.text.len(), defaults)
        .map_err(|error| Diagnostic { span: translation.origin(error.span.start).unwrap_or(unit), ..error })
}
