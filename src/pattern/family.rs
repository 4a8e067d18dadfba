//! `(each ...)`: one form written for a family of operators, widths or instructions.

use std::borrow::Cow;

use crate::syntax::{Diagnostic, Form};

/// How deep families may nest.
const MAX_NESTING: usize = 4;
/// How many forms one family may stand for.
const MAX_MEMBERS: usize = 4096;

/// What each `{placeholder}` stands for in the present member of a family.
#[derive(Debug, Default)]
pub struct Scope<'t> {
    values: Vec<(&'t str, &'t str)>,
    members: usize,
}

/// A scope that outlives its family's text.
#[derive(Debug, Clone)]
pub struct SavedScope(Vec<[Box<str>; 2]>);

impl SavedScope {
    pub fn restored(&self) -> Scope<'_> {
        Scope { values: self.0.iter().map(|[name, value]| (&**name, &**value)).collect(), members: 0 }
    }
}

impl<'t> Scope<'t> {
    pub fn saved(&self) -> SavedScope {
        SavedScope(self.values.iter().map(|&(name, value)| [name.into(), value.into()]).collect())
    }

    /// The text of an atom in lower case, with placeholders filled in.
    pub fn word(&self, form: Form<'t>) -> Result<Cow<'t, str>, Diagnostic> {
        let text = form.atom().ok_or_else(|| form.error("expected a word, not a list"))?;
        if !text.bytes().any(|byte| byte == b'{' || byte.is_ascii_uppercase()) {
            return Ok(text.into());
        }
        let mut pieces = text.split('{');
        let mut word = pieces.next().unwrap_or_default().to_owned();
        for piece in pieces {
            let (name, rest) = piece.split_once('}').ok_or_else(|| form.error("this `{` is never closed"))?;
            let value = self.values.iter().rfind(|(known, _)| known.eq_ignore_ascii_case(name));
            let (_, value) = value.ok_or_else(|| form.error(format!("no enclosing `each` names `{name}`")))?;
            word.extend([value, rest]);
        }
        word.make_ascii_lowercase();
        Ok(word.into())
    }
}

/// Visits a form; or, if it is `(each TABLE FORM...)`, each of its forms once for every row of the table.
///
/// A table is `(name value...)`, or `((name...) (value...)...)` for several placeholders.
pub fn for_each_member<'t>(
    form: Form<'t>,
    visit: &mut impl FnMut(Form<'t>, &Scope<'t>) -> Result<(), Diagnostic>,
) -> Result<(), Diagnostic> {
    expand(form, &mut Scope::default(), 0, visit)
}

fn expand<'t>(
    form: Form<'t>,
    scope: &mut Scope<'t>,
    depth: usize,
    visit: &mut impl FnMut(Form<'t>, &Scope<'t>) -> Result<(), Diagnostic>,
) -> Result<(), Diagnostic> {
    scope.members += 1;
    if depth > MAX_NESTING || scope.members > MAX_MEMBERS {
        return Err(form.error(format!("a family may nest {MAX_NESTING} deep and have {MAX_MEMBERS} members")));
    }
    if !form.starts_with("each") {
        return visit(form, scope);
    }
    let cells = |row: Form<'t>| row.atom().into_iter().chain(row.members().map(Form::text));
    let mut rows = form.members().nth(1).into_iter().flat_map(Form::members);
    let names = rows.next().ok_or_else(|| form.error("expected `(each (NAME VALUE...) FORM...)`"))?;
    for row in rows {
        if cells(row).count() != cells(names).count() {
            return Err(row.error(format!("expected one value for each of `{}`", names.text())));
        }
        let outer = scope.values.len();
        scope.values.extend(cells(names).zip(cells(row)));
        form.members().skip(2).try_for_each(|member| expand(member, scope, depth + 1, visit))?;
        scope.values.truncate(outer);
    }
    Ok(())
}
