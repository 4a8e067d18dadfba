//! A function of one block as lines of text, and the simpler functions that are one change away.

use std::sync::LazyLock;

use regex_lite::{Captures, Regex};
use rustc_hash::FxHashSet;

use super::types::{result_type, types_in};

fn pattern(text: &str) -> Regex {
    Regex::new(text).expect("the pattern is valid")
}

/// What comes before the name, the parameters, the attributes and the body.
static DEFINITION: LazyLock<Regex> =
    LazyLock::new(|| pattern(r#"(?s)^\s*define\s+([^@]*)@(?:"[^"]*"|[^(]*)\((.*?)\)([^()]*?)\{(.*)\}\s*$"#));
static VALUE: LazyLock<Regex> = LazyLock::new(|| pattern(r#"%(?:"[^"]*"|[-\w$.]+)"#));
static NUMBERED: LazyLock<Regex> = LazyLock::new(|| pattern(r"%(\d+)\b"));
static COMMENT: LazyLock<Regex> = LazyLock::new(|| pattern(r";.*"));
/// A parameter, in which commas stand only within brackets.
static PARAMETER: LazyLock<Regex> = LazyLock::new(|| pattern(r"(?:\([^)]*\)|\{[^}]*\}|[^,])+"));
/// What can be left out of a line, with the space after or before it.
static OPTIONAL: LazyLock<Regex> = LazyLock::new(|| {
    let flags = "nsw|nuw|exact|disjoint|nneg|samesign|fast|nnan|ninf|nsz|arcp|contract|afn|reassoc|tail";
    let attributes = r"inreg|noundef|zeroext|signext|dso_local|hidden|protected|(?:range|nofpclass)\([^)]*\)";
    pattern(&format!(
        r#"\b(?:{flags}|{attributes}) | #\d+| \w*unnamed_addr| nounwind| "(?:denormal|amdgpu)[^"]*"="[^"]*""#
    ))
});

/// Without this attribute LLVM renumbers the arguments of a pixel shader, so it goes only with the convention.
const KEEPS_ARGUMENTS: &str = r#" "InitialPSInputAddr"="16777215""#;

#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub struct ReducedFunction {
    /// The calling convention, and the type of the result with its attributes.
    head: String,
    parameters: Vec<String>,
    attributes: String,
    /// The last is the `ret`.
    lines: Vec<String>,
}

/// The name and the instruction, if the line gives a value.
fn assignment(line: &str) -> Option<(&str, &str)> {
    line.split_once(" = ").filter(|(name, _)| name.starts_with('%'))
}

fn values(text: &str) -> impl Iterator<Item = &str> {
    VALUE.find_iter(text).map(|found| found.as_str())
}

impl ReducedFunction {
    pub fn read(definition: &str) -> Option<Self> {
        // Numbered values must be in order, which a change would upset.
        let text = NUMBERED.replace_all(&COMMENT.replace_all(definition, ""), "%v.$1").into_owned();
        let parts = DEFINITION.captures(&text)?;
        let lines = parts[4].lines().map(str::trim).filter(|line| !line.is_empty() && !line.ends_with(':'));
        let outline = Self {
            head: parts[1].to_owned(),
            parameters: PARAMETER.find_iter(&parts[2]).map(|found| found.as_str().trim().to_owned()).collect(),
            attributes: parts[3].trim_end().to_owned(),
            lines: lines.map(str::to_owned).collect(),
        };
        outline.lines.last()?.starts_with("ret ").then_some(outline)
    }

    pub fn definition(&self, name: &str) -> String {
        let body: String = self.lines.iter().map(|line| format!("  {line}\n")).collect();
        format!("define {}@{name}({}){} {{\n{body}}}\n", self.head, self.parameters.join(", "), self.attributes)
    }

    /// Its instructions, and then its letters.
    pub fn size(&self) -> (usize, usize) {
        (self.lines.len(), self.definition("").len())
    }

    /// The smallest come first.
    pub fn simpler(&self) -> Vec<Self> {
        let mut all = vec![self.clone()];
        for (index, line) in self.lines.iter().enumerate() {
            let Some((name, instruction)) = assignment(line) else {
                all.extend((index + 1 < self.lines.len()).then(|| self.without_line(index)));
                continue;
            };
            let Some(ty) = result_type(instruction) else { continue };
            all.push(self.returning(name, &ty));
            all.extend(["", " inreg"].map(|bank| self.with_parameter(index, format!("{ty}{bank} {name}"))));
            let operands = values(instruction).filter(|operand| self.type_of(operand).as_ref() == Some(&ty));
            all.extend(operands.map(|operand| self.without_line(index).replacing(name, operand)));
        }
        all.extend(self.is_shader().then(|| self.callable()));
        all.extend(self.each_without_a_word());

        let mut seen = FxHashSet::default();
        let mut all: Vec<_> = all.into_iter().map(Self::pruned).filter(|it| seen.insert(it.clone())).collect();
        let size = self.size();
        all.retain(|candidate| candidate.size() < size);
        all.sort_by_cached_key(Self::size);
        all
    }

    fn is_shader(&self) -> bool {
        self.head.contains("amdgpu_ps ")
    }

    fn type_of(&self, value: &str) -> Option<String> {
        match self.lines.iter().filter_map(|line| assignment(line)).find(|&(name, _)| name == value) {
            Some((_, instruction)) => result_type(instruction),
            None => {
                let parameter = self.parameters.iter().find(|parameter| values(parameter).any(|name| name == value))?;
                types_in(parameter).first().map(|&ty| ty.to_owned())
            }
        }
    }

    fn without_line(&self, index: usize) -> Self {
        let mut changed = self.clone();
        changed.lines.remove(index);
        changed
    }

    fn with_parameter(&self, line: usize, parameter: String) -> Self {
        let mut changed = self.without_line(line);
        changed.parameters.push(parameter);
        changed
    }

    fn replacing(mut self, old: &str, new: &str) -> Self {
        let renamed = |found: &Captures| if &found[0] == old { new.to_owned() } else { found[0].to_owned() };
        for line in self.lines.iter_mut().filter(|line| line.contains(old)) {
            *line = VALUE.replace_all(line, renamed).into_owned();
        }
        self
    }

    fn returning(&self, value: &str, ty: &str) -> Self {
        let mut changed = self.without_line(self.lines.len() - 1);
        changed.lines.push(format!("ret {ty} {value}"));
        changed.head = format!("{}{ty} ", if self.is_shader() { "amdgpu_ps " } else { "" });
        // No shader can return an `i1`.
        if ty.contains("i1>") || ty == "i1" { changed.callable() } else { changed }
    }

    fn callable(&self) -> Self {
        Self {
            head: self.head.replace("amdgpu_ps ", ""),
            attributes: self.attributes.replace(KEEPS_ARGUMENTS, ""),
            ..self.clone()
        }
    }

    /// Each without one flag or attribute.
    fn each_without_a_word(&self) -> Vec<Self> {
        let text = self.definition("f");
        let without = |word: regex_lite::Match| Self::read(&[&text[..word.start()], &text[word.end()..]].concat());
        OPTIONAL.find_iter(&text).filter_map(without).collect()
    }

    /// Without the values and the parameters that nothing reads.
    fn pruned(self) -> Self {
        let mut read = FxHashSet::default();
        let mut lines = Vec::new();
        for line in self.lines.iter().rev() {
            if assignment(line).is_none_or(|(name, _)| read.contains(name)) {
                read.extend(values(line));
                lines.push(line.clone());
            }
        }
        lines.reverse();
        let parameters = self.parameters.iter().filter(|parameter| values(parameter).any(|name| read.contains(name)));
        Self {
            head: self.head.clone(),
            parameters: parameters.cloned().collect(),
            attributes: self.attributes.clone(),
            lines,
        }
    }
}
