//! Rule files: the built-in ones under `rules/`, and users' own.

mod rule;

pub use rule::{Instance, Rule, RuleFile};

use std::sync::Arc;

use indexmap::IndexMap;
use rustc_hash::FxBuildHasher;

use crate::pattern::{Macros, for_each_member};
use crate::syntax::{Diagnostic, Forms};

/// The group whose rules give an operator that lacks an instruction a form that has one. It cannot be switched off.
pub const LOWERING: &str = "lower";

static BUILT_IN: include_dir::Dir = include_dir::include_dir!("$CARGO_MANIFEST_DIR/rules");

/// Rules by name, in the order they were read.
#[derive(Debug, Clone)]
pub struct Rules {
    rules: IndexMap<String, Rule, FxBuildHasher>,
}

impl Rules {
    pub fn empty() -> Self {
        Self { rules: IndexMap::default() }
    }

    pub fn built_in() -> Self {
        let mut rules = Self::empty();
        for file in BUILT_IN.files() {
            let text = file.contents_utf8().expect("built-in rules are UTF-8");
            let file = RuleFile::new(format!("rules/{}", file.path().display()), text);
            if let Some(error) = rules.read(&file).first() {
                panic!("{}", error.render(&file.path, &file.text));
            }
        }
        rules
    }

    /// Adds the rules of a file, and returns what is wrong with the others. The rules are not checked for soundness.
    pub fn read(&mut self, file: &Arc<RuleFile>) -> Vec<Diagnostic> {
        let mut macros = Macros::over_prelude();
        let mut read_form = |tree: crate::syntax::Tree| {
            for_each_member(tree.root(), &mut |form, scope| {
                if form.starts_with("define") {
                    return macros.define(form, scope);
                }
                if !form.starts_with("rule") {
                    return Err(form.members().next().unwrap_or(form).error("expected `rule`, `each` or `define`"));
                }
                let rule = Rule::read(form, scope, &macros, file)?;
                if let Some(earlier) = self.rules.get(&rule.name) {
                    return Err(form.error(format!("{} already has a rule `{}`", earlier.file.path, rule.name)));
                }
                self.rules.insert(rule.name.clone(), rule);
                Ok(())
            })
        };
        Forms::new(&file.text).filter_map(|tree| tree.and_then(&mut read_form).err()).collect()
    }

    pub fn iter(&self) -> impl ExactSizeIterator<Item = &Rule> {
        self.rules.values()
    }

    pub fn retain(&mut self, mut keep: impl FnMut(&mut Rule) -> bool) {
        self.rules.retain(|_, rule| keep(rule));
    }
}

impl std::ops::Index<usize> for Rules {
    type Output = Rule;

    fn index(&self, number: usize) -> &Rule {
        &self.rules[number]
    }
}

impl RuleFile {
    /// Whether the text is one of those inside the binary.
    pub fn is_built_in(&self) -> bool {
        BUILT_IN.files().any(|file| std::ptr::eq(file.contents(), self.text.as_bytes()))
    }

    pub fn new(path: String, text: impl Into<std::borrow::Cow<'static, str>>) -> Arc<Self> {
        let group = std::path::Path::new(&path).file_stem().unwrap_or_default().to_string_lossy().into_owned();
        Arc::new(Self { path, group, text: text.into() })
    }
}
