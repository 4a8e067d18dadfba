//! The s-expression language: bare expressions and `(dag ...)` forms.
//!
//! A form becomes a flat list of terms. Their types are inferred, and then they are built in order.

mod clauses;
mod expression;
mod infer;
mod input;
mod literal;
mod split;
mod terms;
mod unknowns;

pub use literal::nearest_float;
pub use split::{Splitter, unit_name};

use super::vocabulary;
use crate::ir::{Dag, FloatMode};
use crate::syntax::{Diagnostic, Form, Forms, Span, unescape};

pub fn read(text: &str, unit: Span, defaults: FloatMode) -> Result<Dag, Diagnostic> {
    let empty = || Diagnostic::new(unit.clone(), "expected an expression");
    let tree = Forms::within(text, unit.clone()).next().ok_or_else(empty)??;
    clauses::read(tree.root(), defaults)
}

/// Whether a word, as the name of a value, could be taken for a constant, a keyword or a type.
pub fn is_reserved(word: &str) -> bool {
    literal::LiteralKind::of(word).is_some()
        || vocabulary::flag(word).is_some()
        || vocabulary::type_named(word).is_some()
        || word.eq_ignore_ascii_case("dag")
}

/// The name that an atom spells.
fn name_of(atom: &str) -> String {
    unescape(atom.strip_prefix('"').and_then(|quoted| quoted.strip_suffix('"')).unwrap_or(atom))
}

/// The meaning of a keyword, in any letter case.
fn keyword<T: Copy>(form: Form, what: &str, choices: &[(&str, T)]) -> Result<T, Diagnostic> {
    let found = choices.iter().find(|(name, _)| name.eq_ignore_ascii_case(form.text()));
    found.map(|&(_, meaning)| meaning).ok_or_else(|| {
        let names: Vec<_> = choices.iter().map(|&(name, _)| name).collect();
        (form.error(format!("expected {what}, found `{}`", form.text())))
            .with_help(format!("the choices are `{}`", names.join("`, `")))
            .suggesting(form.text(), names)
    })
}

/// The members of a list after its head, which must be as many as `shape` shows.
fn arguments<'t, const N: usize>(form: Form<'t>, shape: &str) -> Result<[Form<'t>; N], Diagnostic> {
    let found: smallvec::SmallVec<[Form; 4]> = form.members().skip(1).take(N + 1).collect();
    found.as_slice().try_into().map_err(|_| form.error(format!("expected `{shape}`")))
}
