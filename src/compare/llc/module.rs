//! The IR that `llc` is given: a function as its author wrote it, with the processor and modes that gcnsat used.

use std::sync::LazyLock;

use regex_lite::Regex;

use crate::ir::Dag;
use crate::read::{Format, units};
use crate::write;

/// `-mcpu` must choose the processor.
static TARGET: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r#""target-(cpu|features)"\s*=\s*"[^"]*""#).expect("the pattern is valid"));

/// A definition up to where its attributes go. Parentheses in parameters nest at most twice.
static HEADER: LazyLock<Regex> = LazyLock::new(|| {
    let parameters = r#"\((?:"[^"]*"|[^()"]|\((?:[^()]|\([^()]*\))*\))*\)"#;
    Regex::new(&format!(
        r#"^define[^@]*@(?:"[^"]*"|[^(]*)\s*{parameters}(?:\s*\w*unnamed_addr)?(?:\s*addrspace\(\d+\))?"#
    ))
    .expect("the pattern is valid")
});

/// An empty attribute group is an error, so something harmless takes the attribute's place.
fn without_target(text: &str) -> String {
    TARGET.replace_all(text, "nounwind").into_owned()
}

/// All of a module but its functions.
pub fn declarations(module: &str) -> String {
    let (mut rest, mut done) = (String::new(), 0);
    for span in units(module, Format::Llvm).map(|unit| unit.span()) {
        rest += &module[done..span.start];
        done = span.end;
    }
    without_target(&(rest + &module[done..]))
}

/// One definition.
#[derive(Debug, Clone)]
pub struct Function(pub(super) String);

impl Function {
    /// Needs no declarations.
    pub fn of(dag: &Dag) -> Self {
        Self(without_target(&write::llvm(dag)))
    }

    /// The definition that the DAG was read from. It needs the declarations of its module.
    pub fn as_written(text: &str, dag: &Dag) -> Self {
        let (header, body) = text.split_at(HEADER.find(text).map_or(0, |header| header.end()));
        Self(without_target(&format!("{header}{}{body}\n", write::llvm_attributes(dag))))
    }
}
