//! Names for common terms, from `(define (NAME ?x...) TERM)` and `(define NAME TERM)`.

use std::sync::LazyLock;

use indexmap::IndexMap;
use rustc_hash::FxBuildHasher;

use super::reader::outermost_operator;
use super::{Draft, Scope, for_each_member};
use crate::ir::Op;
use crate::syntax::{Diagnostic, Form, Forms};

#[derive(Debug, Clone)]
pub(super) struct Macro {
    pub body: Draft,
    pub root: usize,
}

#[derive(Debug, Clone, Default)]
pub struct Macros {
    own: IndexMap<String, Macro, FxBuildHasher>,
    outer: Option<&'static Macros>,
}

static PRELUDE: LazyLock<Macros> = LazyLock::new(|| {
    let mut macros = Macros::default();
    for tree in Forms::new(include_str!("prelude.terms")) {
        let defined = tree.and_then(|tree| for_each_member(tree.root(), &mut |form, scope| macros.define(form, scope)));
        defined.expect("the prelude is well formed");
    }
    macros
});

impl Macros {
    /// The macros of a file that has defined none of its own yet.
    pub fn over_prelude() -> Self {
        Self { own: IndexMap::default(), outer: Some(&PRELUDE) }
    }

    pub(super) fn get(&self, name: &str) -> Option<&Macro> {
        self.own.get(name).or_else(|| self.outer?.get(name))
    }

    /// The prelude's own macro, whatever the file has defined.
    pub(super) fn of_prelude(&self, name: &str) -> Option<&Macro> {
        self.outer?.get(name)
    }

    /// The outermost operator of a term that starts with this word, if the word alone decides it.
    pub fn outermost(&self, name: &str) -> Option<Op> {
        let of_macro = |Macro { body, root }: &Macro| body.fixed_operator(*root);
        if let Some(definition) = self.get(name) {
            return of_macro(definition);
        }
        let op = outermost_operator(name)?;
        let for_synonym = if op.name() == name { None } else { self.of_prelude(op.name()) };
        for_synonym.map_or(Some(op), of_macro)
    }

    pub(super) fn names(&self) -> impl Iterator<Item = &str> {
        self.outer.into_iter().chain([self]).flat_map(|macros| macros.own.keys().map(String::as_str))
    }

    pub fn define<'t>(&mut self, form: Form<'t>, scope: &Scope<'t>) -> Result<(), Diagnostic> {
        let [_, head, body] = form.members().collect::<Vec<_>>()[..] else {
            return Err(form.error("expected `(define (NAME ?x...) TERM)`"));
        };
        let mut draft = Draft::default();
        for parameter in head.members().skip(1) {
            draft.declare(&scope.word(parameter)?, parameter)?;
        }
        draft.close();
        let root = draft.read(body, scope, self)?.into();
        let name = head.members().next().unwrap_or(head);
        match self.own.insert(scope.word(name)?.into_owned(), Macro { body: draft, root }) {
            Some(_) => Err(name.error(format!("`{}` is defined twice", name.text()))),
            None => Ok(()),
        }
    }
}
