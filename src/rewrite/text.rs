//! Puts changed blocks into the file's text, and leaves every other byte as it is.

use rustc_hash::FxHashMap;

use super::block::NewInstruction;
use super::flow::Blocks;
use crate::asm::{Function, Listing, ListingItem};
use crate::syntax::Span;

/// New text for a part of the file.
#[derive(Debug, Clone)]
pub struct Edit {
    span: Span,
    text: String,
}

/// The file, line and column of a `.loc`, as it writes them.
pub type Location<'t> = [&'t str; 3];

/// By instruction, the `.loc` that holds for it.
pub fn locations<'t>(function: &Function, text: &'t str) -> Vec<Option<Location<'t>>> {
    let mut current = None;
    let mut locations = Vec::new();
    for entry in &function.entries {
        let mut words = text[entry.span.clone()].split_whitespace();
        match entry.item {
            ListingItem::Instruction(_) => locations.push(current),
            ListingItem::Directive if words.next() == Some(".loc") => {
                let mut numbers = words.take_while(|word| word.starts_with(|first: char| first.is_ascii_digit()));
                current = Some(std::array::from_fn(|_| numbers.next().unwrap_or("0")));
            }
            _ => {}
        }
    }
    locations
}

/// By number, the name that a `.file` gives a source file.
pub fn source_files<'t>(listing: &Listing, text: &'t str) -> FxHashMap<&'t str, &'t str> {
    let entries = listing.functions.iter().flat_map(|function| &function.entries).chain(&listing.directives);
    let named = |words: &'t str| {
        let (number, rest) = words.strip_prefix(".file")?.trim_start().split_once(char::is_whitespace)?;
        // A folder may come before the name.
        Some((number, rest.split('"').skip(1).step_by(2).take(2).last()?))
    };
    entries
        .filter(|entry| matches!(entry.item, ListingItem::Directive))
        .filter_map(|it| named(&text[it.span.clone()]))
        .collect()
}

/// The edits, in order, that turn a block into these lines.
pub fn edits(
    blocks: &Blocks,
    block: usize,
    lines: &[NewInstruction],
    locations: &[Option<Location>],
    text: &str,
) -> Vec<Edit> {
    let range = blocks.blocks[block].range.clone();
    let entries = &blocks.entries[range.clone()];
    let locations = &locations[range];
    let last = entries.len() - 1;
    let mut edits = Vec::new();
    let mut rest = lines;
    for (place, entry) in entries.iter().enumerate() {
        let (here, later) = rest.split_at(rest.partition_point(|line| line.place.min(last) <= place));
        rest = later;
        if matches!(here, [only] if only.is_original() && only.origin == place) {
            continue;
        }
        let mut statements = Vec::new();
        let mut in_force = locations[place];
        let mut locate = |wanted, statements: &mut Vec<String>| {
            if let Some([file, line, column]) = Some(wanted).filter(|&wanted| wanted != in_force).flatten() {
                statements.push(format!(".loc\t{file} {line} {column}"));
                in_force = wanted;
            }
        };
        for line in here {
            let origin = line.origin.min(last);
            locate(locations[origin], &mut statements);
            let original = line.is_original().then(|| text[entries[origin].span.clone()].to_owned());
            statements.push(original.unwrap_or_else(|| line.instruction.to_string()));
        }
        locate(locations[place], &mut statements);
        edits.push(replacing(entry.span.clone(), &statements, text));
    }
    edits
}

fn replacing(span: Span, statements: &[String], text: &str) -> Edit {
    let line_start = text[..span.start].rfind('\n').map_or(0, |at| at + 1);
    let line_end = text[span.end..].find('\n').map_or(text.len(), |length| span.end + length + 1);
    let (before, after) = (&text[line_start..span.start], &text[span.end..line_end]);
    if statements.is_empty() && before.trim().is_empty() && after.trim().is_empty() {
        return Edit { span: line_start..line_end, text: String::new() };
    }
    let newline = if after.ends_with("\r\n") { "\r\n" } else { "\n" };
    let indent = if before.trim().is_empty() { before } else { "\t" };
    Edit { span, text: statements.join(&format!("{newline}{indent}")) }
}

/// The edits are in order, and do not overlap.
pub fn edited(text: &str, edits: impl IntoIterator<Item = Edit>) -> String {
    let mut result = String::with_capacity(text.len());
    let mut copied = 0;
    for edit in edits {
        result.push_str(&text[copied..edit.span.start]);
        result.push_str(&edit.text);
        copied = edit.span.end;
    }
    result + &text[copied..]
}
