//! The IR that `llc` is given: a function as its author wrote it, with the processor and modes that gcnsat used.

use std::sync::LazyLock;

use indexmap::IndexMap;
use regex_lite::Regex;
use rustc_hash::{FxHashMap, FxHashSet};

use crate::ir::{Dag, FloatMode};
use crate::read::{InputFormat, Standalone, Unit, units};
use crate::write;

/// Starting `llc` takes no time beside compiling this many functions.
const MAX_FUNCTIONS: usize = 2000;

/// `-mcpu` must choose the processor, and `-O3` the effort.
static OVERRIDES: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r#""target-(cpu|features)"\s*=\s*"[^"]*"|\soptnone\b"#).expect("the pattern is valid"));

/// A definition up to where its attributes go, with its name. Parentheses in parameters nest at most twice.
static HEADER: LazyLock<Regex> = LazyLock::new(|| {
    let parameters = r#"\((?:"[^"]*"|[^()"]|\((?:[^()]|\([^()]*\))*\))*\)"#;
    Regex::new(&format!(
        r#"^define[^@]*@("[^"]*"|[^(\s]*)\s*{parameters}(?:\s*\w*unnamed_addr)?(?:\s*addrspace\(\d+\))?"#
    ))
    .expect("the pattern is valid")
});

/// An empty attribute group is an error, so something harmless takes the attribute's place.
fn without_overrides(text: &str) -> String {
    OVERRIDES.replace_all(text, " nounwind").into_owned()
}

/// One definition, and the declarations that it needs.
#[derive(Debug, Clone)]
pub struct LlcFunction {
    name: String,
    text: Standalone,
    /// It is the input's own IR, and not the DAG written out.
    pub is_as_written: bool,
}

impl LlcFunction {
    /// The function, region or form that the DAG was read from.
    pub fn of(unit: &Unit, dag: &Dag) -> Self {
        let excerpt = unit.excerpt().map(|excerpt| write::llvm_excerpt(dag, excerpt));
        let written = excerpt.as_deref().or(unit.is_llvm().then(|| unit.text()));
        let Some(mut text) = written.and_then(|function| unit.standalone(function)) else {
            return Self::of_dag(dag);
        };
        let header = HEADER.captures(&text.definition);
        let name = header.as_ref().map_or(&*dag.name, |header| header[1].trim_matches('"')).to_owned();
        let (header, body) = text.definition.split_at(header.map_or(0, |header| header[0].len()));
        text.definition = format!("{header}{}", without_overrides(&format!("{}{body}", write::llvm_attributes(dag))));
        text.declarations.values_mut().for_each(|line| *line = without_overrides(line));
        Self { name, text, is_as_written: true }
    }

    /// The DAG written out.
    pub fn of_dag(dag: &Dag) -> Self {
        Self::standalone(dag.name.clone(), without_overrides(&write::llvm(dag)))
    }

    /// A definition that needs no declarations.
    pub fn standalone(name: String, definition: String) -> Self {
        Self { name, text: Standalone { definition, ..Standalone::default() }, is_as_written: false }
    }

    pub fn definition(&self) -> &str {
        &self.text.definition
    }

    /// A module of this function alone.
    pub fn module(&self) -> String {
        module(&[self])
    }

    /// The DAG of the very text that `llc` is given, with its `freeze`, `undef` and `poison`.
    pub fn source(&self) -> Result<Dag, String> {
        let text = self.module();
        let unit = units(&text, InputFormat::Llvm).next().ok_or("it has no definition")?;
        unit.read_as_written(FloatMode::default()).map_err(|error| error.message)
    }

    /// Another function, with those of this one's declarations that it names.
    pub fn with_definition(&self, name: String, definition: String) -> Self {
        let mut declarations = self.text.declarations.clone();
        // One type may name another.
        declarations.retain(|name, _| name.starts_with('%') || definition.contains(name));
        Self { name, text: Standalone { definition, declarations }, is_as_written: false }
    }

    /// From release 19 on, LLVM declares intrinsics itself.
    pub fn without_declared_intrinsics(mut self) -> Self {
        self.text.declarations.retain(|name, _| !name.starts_with('@'));
        self
    }
}

/// How many of the first functions can share a module. Those of different modules may give one name two meanings.
pub(super) fn compatible(functions: &[&LlcFunction]) -> usize {
    let (mut names, mut declared) = (FxHashSet::default(), FxHashMap::default());
    let mut fits = |function: &&LlcFunction| {
        let agrees =
            |(name, line): (&String, &String)| *declared.entry(name.clone()).or_insert_with(|| line.clone()) == *line;
        names.insert(function.name.clone()) && function.text.declarations.iter().all(agrees)
    };
    functions.iter().take(MAX_FUNCTIONS).take_while(|function| fits(function)).count()
}

/// The text of a module of [`compatible`] functions. Types must be defined before they are used.
pub(super) fn module(functions: &[&LlcFunction]) -> String {
    let declared: IndexMap<_, _> = functions.iter().flat_map(|function| &function.text.declarations).collect();
    let (types, others): (Vec<_>, Vec<_>) = declared.into_iter().partition(|(name, _)| name.starts_with('%'));
    let declarations = types.into_iter().chain(others).map(|(_, line)| line);
    let definitions = functions.iter().map(|function| &function.text.definition);
    declarations.chain(definitions).flat_map(|text| [text, "\n"]).collect()
}
