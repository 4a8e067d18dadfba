//! Rule files: the built-in ones under `rules/`, and users' own.

mod added;
mod deferred;
mod licence;
mod procedure;
mod rule;
mod wording;

pub use added::{AddedProcedure, Host};
pub use licence::Licence;
pub use procedure::Procedure;
pub use rule::{Instance, Origin, Phase, Rule, RuleFile};
pub use wording::Rewrite;

use std::borrow::Cow;
use std::sync::Arc;

use indexmap::IndexMap;
use rustc_hash::FxBuildHasher;

use crate::pattern::{Macros, for_each_member};
use crate::syntax::{Diagnostic, Forms};

/// The built-in file that holds the rules of [`Origin::Lowering`].
const LOWERING_FILE: &str = "lower.rules";

static BUILT_IN: include_dir::Dir = include_dir::include_dir!("$CARGO_MANIFEST_DIR/rules");

/// Rules by name, in the order they were read.
#[derive(Debug, Clone)]
pub struct Rules {
    rules: IndexMap<String, Rule, FxBuildHasher>,
    procedures: Vec<Procedure>,
    added: Vec<AddedProcedure>,
}

impl Rules {
    pub fn empty() -> Self {
        Self { rules: IndexMap::default(), procedures: Vec::new(), added: Vec::new() }
    }

    pub fn built_in() -> Self {
        let mut rules = Self { procedures: <Procedure as strum::VariantArray>::VARIANTS.to_vec(), ..Self::empty() };
        // About as many as there are: growing the table is a tenth of starting up.
        rules.rules.reserve(1024);
        let mut errors = Vec::new();
        for file in BUILT_IN.files() {
            let text = file.contents_utf8().expect("built-in rules are UTF-8");
            let origin = if file.path() == LOWERING_FILE { Origin::Lowering } else { Origin::BuiltIn };
            let file = RuleFile::of(origin, format!("rules/{}", file.path().display()), text.into());
            errors.extend(rules.read(&file).iter().map(|error| error.render(&file.path, &file.text)));
        }
        assert!(errors.is_empty(), "{}", errors.join("\n"));
        rules
    }

    /// Adds the rules of a file, and returns what is wrong with the others. The rules are not checked for soundness.
    pub fn read(&mut self, file: &Arc<RuleFile>) -> Vec<Diagnostic> {
        let mut macros = Arc::new(Macros::over_prelude());
        let mut read_form = |tree: crate::syntax::Tree| {
            for_each_member(tree.root(), &mut |form, scope| {
                if form.starts_with("define") {
                    return Arc::make_mut(&mut macros).define(form, scope);
                }
                if !form.starts_with("rule") {
                    return Err(form.members().next().unwrap_or(form).error("expected `rule`, `each` or `define`"));
                }
                let rule = Rule::read(form, scope, &macros, file)?;
                // A user's rule takes the place of a built-in one, so that no new built-in name can break a user's file.
                let is_kept = |earlier: &&Rule| file.is_built_in() || earlier.file.origin != Origin::BuiltIn;
                if let Some(earlier) = self.rules.get(&rule.name).filter(is_kept) {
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

    pub fn procedures(&self) -> &[Procedure] {
        &self.procedures
    }

    /// A procedure's place among [`Self::names`], unless it is switched off.
    #[inline]
    pub fn number_of(&self, procedure: Procedure) -> Option<usize> {
        self.procedures.iter().position(|&known| known == procedure).map(|index| self.rules.len() + index)
    }

    pub fn add_procedure(&mut self, procedure: AddedProcedure) {
        self.added.push(procedure);
    }

    /// Each with its place among [`Self::names`].
    pub fn added_procedures(&self) -> impl Iterator<Item = (usize, &AddedProcedure)> {
        (self.rules.len() + self.procedures.len()..).zip(&self.added)
    }

    /// The name and the group of each rule and procedure.
    pub fn names(&self) -> impl Iterator<Item = [&str; 2]> {
        self.rewrites().map(Rewrite::names)
    }

    /// Switches off the rules and procedures whose name and group pass the test. Lowering stays.
    pub fn disable(&mut self, is_off: impl Fn([&str; 2]) -> bool) {
        self.retain(|rule| rule.phase() == Phase::Lowering || !is_off(rule.names()));
        self.procedures.retain(|procedure| !is_off([procedure.name(), Procedure::GROUP]));
        self.added.retain(|procedure| !is_off(procedure.names()));
    }

    /// Leaves the added rules, and lowering.
    pub fn disable_built_in(&mut self) {
        self.retain(|rule| rule.file.origin != Origin::BuiltIn);
        self.procedures.clear();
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
        self.origin != Origin::Added
    }

    /// A user's file.
    pub fn new(path: String, text: impl Into<Cow<'static, str>>) -> Arc<Self> {
        Self::of(Origin::Added, path, text.into())
    }

    fn of(origin: Origin, path: String, text: Cow<'static, str>) -> Arc<Self> {
        let group = std::path::Path::new(&path).file_stem().unwrap_or_default().to_string_lossy().into_owned();
        Arc::new(Self { path, group, origin, text })
    }
}
