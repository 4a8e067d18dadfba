//! Source lines, from a module's debug information.

use rustc_hash::FxHashMap;

use super::lexer::{Lexer, line_end};
use crate::ir::{Dag, Id};
use crate::syntax::unescape;

/// How far a chain of inlined calls is followed. A damaged module may have a cycle.
const MAX_INLINING: usize = 64;

/// A `DILocation`, or a scope.
#[derive(Debug, Default, Clone, Copy)]
struct MetadataNode {
    line: u32,
    scope: Option<u32>,
    file: Option<u32>,
    inlined_at: Option<u32>,
}

#[derive(Debug, Default)]
pub struct DebugInfo {
    nodes: FxHashMap<u32, MetadataNode>,
    files: FxHashMap<u32, String>,
}

/// The number of the metadata node that a text starts with.
pub fn number(text: &str) -> Option<u32> {
    text.strip_prefix('!')?.split(|character: char| !character.is_ascii_digit()).next()?.parse().ok()
}

impl DebugInfo {
    /// Adds the nodes in some whole lines.
    pub fn scan(&mut self, text: &str) {
        for at in memchr::memmem::find_iter(text.as_bytes(), " !DI") {
            let before = text[..at].trim_end_matches(" distinct").strip_suffix(" =").unwrap_or_default();
            let name = before.trim_end_matches(|digit: char| digit.is_ascii_digit()).len().saturating_sub(1);
            if let Some(own) = before.get(name..).and_then(number) {
                self.add(own, Lexer::new(text, at..text.len()));
            }
        }
    }

    fn add(&mut self, own: u32, mut lexer: Lexer) {
        let kind = lexer.take().text;
        if !matches!(kind, "!DILocation" | "!DISubprogram" | "!DILexicalBlock" | "!DILexicalBlockFile" | "!DIFile") {
            return;
        }
        let (rest, mut node) = (lexer.rest(), MetadataNode::default());
        let mut fields = Lexer::new(rest, 0..line_end(rest.as_bytes(), 0));
        while !matches!(fields.next.text, "" | ")") {
            let key = fields.take().text;
            match (fields.accept(":").then_some(key), fields.next) {
                (Some("line"), value) => node.line = value.text.parse().unwrap_or(0),
                (Some("scope"), value) => node.scope = number(value.text),
                (Some("file"), value) => node.file = number(value.text),
                (Some("inlinedAt"), value) => node.inlined_at = number(value.text),
                (Some("filename"), value) => drop(self.files.insert(own, unescape(value.name()))),
                _ => {}
            }
        }
        self.nodes.insert(own, node);
    }

    /// Gives a DAG the place of the first of these locations that has one, and the range of those in the same file.
    pub fn place(&self, dag: &mut Dag, locations: impl Iterator<Item = u32>, subprogram: Option<u32>) {
        let mut places = locations.filter_map(|location| self.source(location, subprogram));
        let Some((file, first)) = places.next() else { return };
        let lines = places.filter(|&(other, _)| other == file).map(|(_, line)| line);
        dag.source = Some(format!("{file}:{first}"));
        dag.source_lines =
            Some(lines.fold([first, first], |[least, greatest], line| [least.min(line), greatest.max(line)]));
    }

    /// The same for a DAG that is all of the function with this text.
    pub fn place_function(&self, dag: &mut Dag, function: &str) {
        if self.nodes.is_empty() {
            return;
        }
        // The first node is the function's own, and each of the others that of an instruction.
        let mut nodes = function.split("!dbg ").skip(1).filter_map(number);
        let subprogram = nodes.next();
        self.place(dag, nodes, subprogram);
    }

    /// The line of each node whose location is in the file that [`Self::place`] chooses.
    pub fn lines(&self, locations: &[(Id, u32)], subprogram: Option<u32>) -> FxHashMap<Id, u32> {
        let place = |&(node, location): &(Id, u32)| Some((node, self.source(location, subprogram)?));
        let places: Vec<_> = locations.iter().filter_map(place).collect();
        let Some(&(_, (chosen, _))) = places.first() else { return FxHashMap::default() };
        places.into_iter().filter(|&(_, (file, _))| file == chosen).map(|(node, (_, line))| (node, line)).collect()
    }

    /// The file and line of a location. Code that was inlined from another file is placed at its call in the
    /// function's own.
    fn source(&self, location: u32, subprogram: Option<u32>) -> Option<(&str, u32)> {
        let file_of = |scope: Option<u32>| self.files.get(&self.nodes.get(&scope?)?.file?);
        let calls = std::iter::successors(self.nodes.get(&location), |node| self.nodes.get(&node.inlined_at?));
        let lines = calls.take(MAX_INLINING).filter_map(|node| Some((file_of(node.scope)?, node.line)));
        let (file, line) = lines.min_by_key(|&(file, _)| Some(file) != file_of(subprogram))?;
        (line > 0).then_some((file, line))
    }
}
