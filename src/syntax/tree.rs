//! An s-expression reader that keeps positions and never recurses.

use super::{Diagnostic, Span};

#[derive(Debug, Clone, Copy)]
struct Item {
    start: usize,
    end: usize,
    /// The index of the first item that is not part of this one.
    after: usize,
}

/// One top-level form, stored flat in reading order.
#[derive(Debug)]
pub struct Tree<'t> {
    text: &'t str,
    items: Vec<Item>,
}

impl Tree<'_> {
    pub fn root(&self) -> Form<'_> {
        Form { tree: self, index: 0 }
    }
}

/// An atom or a list within a [`Tree`].
#[derive(Debug, Clone, Copy)]
pub struct Form<'t> {
    tree: &'t Tree<'t>,
    index: usize,
}

impl<'t> Form<'t> {
    pub fn span(self) -> Span {
        let item = self.tree.items[self.index];
        item.start..item.end
    }

    pub fn text(self) -> &'t str {
        &self.tree.text[self.span()]
    }

    pub fn atom(self) -> Option<&'t str> {
        Some(self.text()).filter(|text| !text.starts_with('('))
    }

    /// The members of a list. An atom has none.
    pub fn members(self) -> impl Iterator<Item = Form<'t>> + Clone {
        let Form { tree, index } = self;
        let within = move |next: usize| (next < tree.items[index].after).then_some(next);
        std::iter::successors(within(index + 1), move |&member| within(tree.items[member].after))
            .map(move |index| Form { tree, index })
    }

    /// Whether this is a list that starts with `keyword`, in any letter case.
    pub fn starts_with(self, keyword: &str) -> bool {
        self.members().next().is_some_and(|head| head.text().eq_ignore_ascii_case(keyword))
    }

    pub fn error(self, message: impl Into<String>) -> Diagnostic {
        Diagnostic::new(self.span(), message)
    }
}

/// The top-level forms of a text. Commas are white space, and `;` starts a comment.
#[derive(Debug)]
pub struct Forms<'t> {
    text: &'t str,
    at: usize,
}

fn is_space(byte: u8) -> bool {
    byte.is_ascii_whitespace() || byte == b','
}

impl<'t> Forms<'t> {
    pub fn new(text: &'t str) -> Self {
        Self { text, at: 0 }
    }

    fn skip_until(&mut self, stop: impl Fn(u8) -> bool) {
        let rest = &self.text.as_bytes()[self.at..];
        self.at += rest.iter().position(|&byte| stop(byte)).unwrap_or(rest.len());
    }
}

impl<'t> Iterator for Forms<'t> {
    type Item = Result<Tree<'t>, Diagnostic>;

    fn next(&mut self) -> Option<Self::Item> {
        let (mut items, mut open) = (Vec::<Item>::with_capacity(32), Vec::<usize>::new());
        while items.is_empty() || !open.is_empty() {
            self.skip_until(|byte| !is_space(byte));
            let start = self.at;
            match self.text.as_bytes().get(start) {
                None => {
                    let start = items[*open.first()?].start;
                    return Some(Err(Diagnostic::new(start..start + 1, "this `(` is never closed")));
                }
                Some(b';') => self.skip_until(|byte| byte == b'\n' || byte == b'\r'),
                Some(b'(') => {
                    self.at += 1;
                    open.push(items.len());
                    items.push(Item { start, end: start, after: 0 });
                }
                Some(b')') => {
                    self.at += 1;
                    let Some(list) = open.pop() else {
                        return Some(Err(Diagnostic::new(start..self.at, "this `)` closes nothing")));
                    };
                    (items[list].end, items[list].after) = (self.at, items.len());
                }
                Some(_) => {
                    self.skip_until(|byte| is_space(byte) || matches!(byte, b'(' | b')' | b';'));
                    items.push(Item { start, end: self.at, after: items.len() + 1 });
                }
            }
        }
        Some(Ok(Tree { text: self.text, items }))
    }
}
