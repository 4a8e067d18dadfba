//! A built-in rule is read only when a graph first holds its outermost operator. Reading all of them would take
//! longer than optimising a small DAG does.

use std::sync::Arc;

use super::rule::Body;
use super::{Origin, Rule, RuleFile};
use crate::ir::Op;
use crate::pattern::{Macros, SavedScope, Scope};
use crate::read::vocabulary::split_width;
use crate::syntax::{Form, Forms};

/// What reading a rule needs, besides its text.
#[derive(Debug, Clone)]
pub(super) struct Deferred {
    pub root: Op,
    scope: SavedScope,
    macros: Arc<Macros>,
}

impl Deferred {
    /// `None` for a rule that must be read at once: one that may have errors, or that is for lowering.
    pub fn new<'t>(form: Form<'t>, scope: &Scope<'t>, macros: &Arc<Macros>, file: &RuleFile) -> Option<Self> {
        if file.origin != Origin::BuiltIn {
            return None;
        }
        let head = scope.word(form.members().nth(2)?.members().next()?).ok()?;
        let root = macros.outermost(split_width(&head).0)?;
        Some(Self { root, scope: scope.saved(), macros: macros.clone() })
    }

    pub fn read(&self, rule: &Rule) -> Body {
        let text = &rule.file.text;
        let tree = Forms::within(text, rule.span.clone()).next().and_then(Result::ok).expect("it was read before");
        let body = Body::read(tree.root(), &self.scope.restored(), &self.macros)
            .unwrap_or_else(|error| panic!("{}", error.render(&rule.file.path, text)));
        assert!(body.matched_root() == self.root, "{}", rule.name);
        body
    }
}
