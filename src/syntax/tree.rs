//! An s-expression reader that keeps positions and never recurses.

use smallvec::SmallVec;

use super::{Diagnostic, Span};

#[derive(Debug, Clone, Copy)]
struct FormExtent {
    start: usize,
    end: usize,
    /// The index of the first item that is not part of this one.
    after: usize,
}

/// One top-level form, stored flat in reading order.
#[derive(Debug)]
pub struct Tree<'t> {
    text: &'t str,
    items: Vec<FormExtent>,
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

/// The next parenthesis or atom from `at` on. Commas are white space, `;` starts a comment, and an atom that
/// starts with a quote runs to the next quote on its line.
#[inline]
pub fn next_token(text: &str, mut at: usize) -> Option<Span> {
    let until = |at: usize, stop: fn(char) -> bool| text[at..].find(stop).map_or(text.len(), |length| at + length);
    // Nearly all text is brackets, blanks and words in ASCII, which need no decoding.
    let bytes = text.as_bytes();
    while let Some(b' ' | b'\n') = bytes.get(at) {
        at += 1;
    }
    let word = bytes[at..].iter().take_while(|&&byte| matches!(byte, b'-'..=b':' | b'?'..=b'~' | b'#')).count();
    match (word, bytes.get(at + word)) {
        (0, Some(b'(' | b')')) => return Some(at..at + 1),
        (1.., Some(b' ' | b'\n' | b')')) => return Some(at..at + word),
        _ => {}
    }
    loop {
        let first = text[at..].chars().next()?;
        match first {
            '(' | ')' => return Some(at..at + 1),
            ';' => at = until(at, |next| matches!(next, '\n' | '\r')),
            '"' => {
                let end = until(at + 1, |next| matches!(next, '"' | '\n' | '\r'));
                return Some(at..end + usize::from(text[end..].starts_with('"')));
            }
            _ if is_space(first) => at += first.len_utf8(),
            _ => return Some(at..until(at, |next| is_space(next) || matches!(next, '(' | ')' | ';'))),
        }
    }
}

/// A byte-order mark counts, because joining files leaves them in the middle.
#[inline]
fn is_space(character: char) -> bool {
    character.is_whitespace() || matches!(character, ',' | '\u{feff}')
}

/// The top-level forms of a text.
#[derive(Debug)]
pub struct Forms<'t> {
    text: &'t str,
    at: usize,
}

impl<'t> Forms<'t> {
    pub fn new(text: &'t str) -> Self {
        Self::within(text, 0..text.len())
    }

    /// The forms in part of a text. Their spans count from the start of the whole.
    pub fn within(text: &'t str, part: Span) -> Self {
        Self { text: &text[..part.end], at: part.start }
    }
}

impl<'t> Iterator for Forms<'t> {
    type Item = Result<Tree<'t>, Diagnostic>;

    fn next(&mut self) -> Option<Self::Item> {
        let (mut items, mut open) = (Vec::<FormExtent>::with_capacity(64), SmallVec::<[usize; 16]>::new());
        while items.is_empty() || !open.is_empty() {
            let Some(Span { start, end }) = next_token(self.text, self.at) else {
                let start = items[*open.first()?].start;
                return Some(Err(Diagnostic::new(start..start + 1, "this `(` is never closed")));
            };
            self.at = end;
            match self.text.as_bytes()[start] {
                b'(' => {
                    open.push(items.len());
                    items.push(FormExtent { start, end, after: 0 });
                }
                b')' => {
                    let Some(list) = open.pop() else {
                        return Some(Err(Diagnostic::new(start..end, "this `)` closes nothing")));
                    };
                    (items[list].end, items[list].after) = (end, items.len());
                }
                _ => items.push(FormExtent { start, end, after: items.len() + 1 }),
            }
        }
        Some(Ok(Tree { text: self.text, items }))
    }
}
