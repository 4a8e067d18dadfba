//! The lines of a module that a function may need to be compiled alone, as they are written.

use rustc_hash::FxHashMap;

use super::lexer::{Lexer, line_end};
use crate::syntax::Span;

/// The text of a module's attribute groups, declared intrinsics, and metadata nodes of numbers, each by its name.
#[derive(Debug, Default)]
pub struct Verbatim(FxHashMap<String, String>);

impl Verbatim {
    pub fn get(&self, name: &str) -> Option<&String> {
        self.0.get(name)
    }

    /// Adds those in some whole lines.
    pub fn scan(&mut self, text: &str) {
        for word in ["attributes", "declare", "!{float", "!{i"] {
            let mut searched = 0;
            for at in memchr::memmem::find_iter(text.as_bytes(), word) {
                if at >= searched {
                    let start = memchr::memrchr2(b'\n', b'\r', &text.as_bytes()[..at]).map_or(0, |end| end + 1);
                    searched = line_end(text.as_bytes(), at);
                    self.0.extend(declaration(text, start..searched));
                }
            }
        }
    }
}

/// The name and text of the declaration that starts on a line.
fn declaration(text: &str, line: Span) -> Option<(String, String)> {
    let mut lexer = Lexer::new(text, line.start..text.len());
    let first = lexer.take();
    let name = match first.text {
        "attributes" if lexer.next.first() == b'#' => {
            let name = lexer.take();
            while !matches!(lexer.next.text, "}" | "" | "attributes" | "define") {
                lexer.take();
            }
            lexer.accept("}").then_some(name)?
        }
        "declare" => {
            while lexer.next.first() != b'@' && lexer.continues_line() {
                lexer.take();
            }
            let name = Some(lexer.take()).filter(|name| name.name().starts_with("llvm."))?;
            // An intrinsic has its own attributes, so those after its parameters can go.
            lexer.skip_item();
            name
        }
        _ if first.first() == b'!' && lexer.accept("=") && lexer.accept("!") => {
            lexer.skip_item();
            first
        }
        _ => return None,
    };
    Some((name.text.to_owned(), lexer.since(first.start).to_owned()))
}
