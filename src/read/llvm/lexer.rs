//! The tokens of LLVM IR, as slices of the text.

use crate::syntax::{Diagnostic, Span};

/// A word (a keyword, number or name, with its sigil), a quoted string, or one punctuation mark.
#[derive(Debug, Clone, Copy)]
pub struct Token<'t> {
    /// Empty at the end of the text.
    pub text: &'t str,
    pub start: usize,
}

impl<'t> Token<'t> {
    /// The first byte, which tells the kind of token; 0 at the end.
    #[inline]
    pub fn first(self) -> u8 {
        self.text.bytes().next().unwrap_or(0)
    }

    pub fn span(self) -> Span {
        self.start..self.start + self.text.len()
    }

    /// The text without its sigil or quotes.
    #[inline]
    pub fn name(self) -> &'t str {
        let name = self.text.strip_prefix(['%', '@']).unwrap_or(self.text);
        name.strip_prefix('"').map_or(name, |quoted| quoted.strip_suffix('"').unwrap_or(quoted))
    }

    #[cold]
    pub fn error(self, message: impl Into<String>) -> Diagnostic {
        Diagnostic::new(self.span(), message)
    }

    #[cold]
    pub fn unexpected(self, wanted: &str) -> Diagnostic {
        match self.text {
            "" => self.error(format!("expected {wanted}, but the function is cut off here")),
            text => self.error(format!("expected {wanted}, found `{text}`")),
        }
    }
}

/// The bytes that words are made of.
static IN_WORD: [bool; 256] = {
    let (mut table, mut byte) = ([false; 256], 0u8);
    while byte < 128 {
        table[byte as usize] = byte.is_ascii_alphanumeric() || matches!(byte, b'_' | b'.' | b'$' | b'-' | b'+');
        byte += 1;
    }
    table
};

#[derive(Debug, Clone)]
pub struct Lexer<'t> {
    text: &'t str,
    /// The token that [`Self::take`] gives next.
    pub next: Token<'t>,
    /// Where the last token taken ends.
    pub taken: usize,
}

impl<'t> Lexer<'t> {
    pub fn new(text: &'t str, span: Span) -> Self {
        let mut lexer = Self { text: &text[..span.end], next: Token { text: "", start: span.start }, taken: 0 };
        lexer.take();
        lexer
    }

    #[inline]
    pub fn take(&mut self) -> Token<'t> {
        let token = self.next;
        self.jump_to(token.start + token.text.len());
        token
    }

    /// The text from the next token on.
    pub fn rest(&self) -> &'t str {
        &self.text[self.next.start..]
    }

    /// The text from `start` to the end of the last token taken.
    pub fn since(&self, start: usize) -> &'t str {
        &self.text[start..self.taken]
    }

    /// Takes everything before `at`.
    pub fn jump_to(&mut self, mut at: usize) {
        let bytes = self.text.as_bytes();
        self.taken = at;
        let first = loop {
            match bytes.get(at) {
                Some(b' ' | b'\t'..=b'\r') => at += 1,
                Some(b';') => at = line_end(bytes, at),
                Some(&byte) => break byte,
                None => return self.next = Token { text: "", start: self.taken },
            }
        };
        let start = at;
        at += 1;
        if IN_WORD[usize::from(first)] || matches!(first, b'%' | b'@' | b'#' | b'!') {
            while at < bytes.len() && IN_WORD[usize::from(bytes[at])] {
                at += 1;
            }
            if at == start + 1 && bytes.get(at) == Some(&b'"') {
                at = string_end(bytes, at + 1);
            }
        } else if first == b'"' {
            at = string_end(bytes, at);
        } else if !first.is_ascii() {
            at = self.text.ceil_char_boundary(at);
        }
        self.next = Token { text: &self.text[start..at], start };
    }

    #[inline]
    pub fn accept(&mut self, text: &str) -> bool {
        let found = self.next.text == text;
        if found {
            self.take();
        }
        found
    }

    #[inline]
    pub fn expect(&mut self, text: &str) -> Result<(), Diagnostic> {
        if self.accept(text) { Ok(()) } else { Err(self.next.unexpected(&format!("`{text}`"))) }
    }

    /// Takes a count or an index.
    pub fn number(&mut self) -> Result<usize, Diagnostic> {
        let token = self.take();
        token.text.parse().map_err(|_| token.unexpected("a number"))
    }

    /// Whether the next token is on the same line as the last one.
    pub fn continues_line(&self) -> bool {
        !self.next.text.is_empty() && !self.text[self.taken..self.next.start].contains(['\n', '\r'])
    }

    /// Skips a token, or everything up to the bracket that closes it.
    pub fn skip_item(&mut self) {
        let mut depth = 0;
        loop {
            match self.take().text {
                "(" | "[" | "{" => depth += 1,
                ")" | "]" | "}" => depth -= 1,
                "" => return,
                _ => {}
            }
            if depth <= 0 {
                return;
            }
        }
    }
}

pub fn line_end(bytes: &[u8], at: usize) -> usize {
    memchr::memchr2(b'\n', b'\r', &bytes[at..]).map_or(bytes.len(), |length| at + length)
}

fn string_end(bytes: &[u8], at: usize) -> usize {
    memchr::memchr3(b'"', b'\n', b'\r', &bytes[at..])
        .map_or(bytes.len(), |to| at + to + usize::from(bytes[at + to] == b'"'))
}
