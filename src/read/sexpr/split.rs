//! Finds the top-level forms of a text without parsing them.

use super::clauses::CLAUSES;
use super::name_of;
use crate::read::unit::TextEnd;
use crate::syntax::{Span, next_token};

#[derive(Debug, Default)]
pub struct Splitter {
    /// Up to here some form is known never to close. Remembering it keeps many such forms from being quadratic.
    unbalanced_until: usize,
}

impl Splitter {
    /// The next form, or the next run of stray words.
    ///
    /// A form that is still open at a line that starts with `(dag`, or at the end of the text, is never closed.
    /// It then ends at the first line that starts a form in column 1.
    pub fn next_unit(&mut self, text: &str, at: usize, text_end: TextEnd) -> Option<Span> {
        let first = next_token(text, at)?;
        if &text[first.clone()] != "(" {
            return Some(first.start..stray_end(text, first.end));
        }
        let (mut depth, mut end, mut restart) = (1_usize, first.end, None);
        loop {
            let Some(token) = next_token(text, end) else {
                if text_end == TextEnd::Here {
                    break;
                }
                return Some(first.start..text.len());
            };
            match &text[token.clone()] {
                ")" if depth == 1 => return Some(first.start..token.end),
                ")" => depth -= 1,
                "(" => {
                    depth += 1;
                    let gap = &text[end..token.start];
                    if gap.contains(['\n', '\r']) {
                        let head = next_token(text, token.end).map_or("", |head| &text[head]);
                        let is_clause = || CLAUSES.iter().any(|(name, _)| name.eq_ignore_ascii_case(head));
                        if gap.ends_with(['\n', '\r']) && !is_clause() {
                            restart.get_or_insert(end);
                        }
                        if head.eq_ignore_ascii_case("dag") || (restart.is_some() && end < self.unbalanced_until) {
                            break;
                        }
                    }
                }
                _ => {}
            }
            end = token.end;
        }
        self.unbalanced_until = self.unbalanced_until.max(end);
        Some(first.start..restart.unwrap_or(end))
    }
}

/// Stray words end with their line, or at a form that stands apart from them.
fn stray_end(text: &str, mut end: usize) -> usize {
    let mut in_call = false;
    while let Some(token) = next_token(text, end) {
        let opens = &text[token.clone()] == "(";
        in_call |= opens && token.start == end && !text[..end].ends_with(')');
        if text[end..token.start].contains(['\n', '\r']) || (opens && !in_call) {
            break;
        }
        end = token.end;
    }
    end
}

/// The name in `(dag NAME ...`.
pub fn unit_name(unit: &str) -> Option<String> {
    let mut tokens = std::iter::successors(next_token(unit, 0), |token| next_token(unit, token.end));
    let mut next = || tokens.next().map(|token| &unit[token]);
    let is_dag = next()? == "(" && next()?.eq_ignore_ascii_case("dag");
    next().filter(|&name| is_dag && name != "(" && name != ")").map(name_of).filter(|name| !name.is_empty())
}
