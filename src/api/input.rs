//! Large inputs, a piece at a time.
//!
//! [`Dag::parse_all`] needs the whole text. [`units`] only cuts a stream into forms and functions, which is cheap. Each
//! [`Unit`] is then read by itself, on any thread, and a bad one costs only itself.
//!
//! ```
//! use gcnsat::input::{Denormals, units};
//!
//! let text = "(dag good (in x) (out x))\n(dag bad (in x) (out y))";
//! let dags: Vec<_> = units("both.dag", text.as_bytes())?.map(|unit| unit.unwrap().read(Denormals::Ieee)).collect();
//! assert_eq!(dags[0].as_ref().unwrap().name(), "good");
//! assert!(dags[1].as_ref().unwrap_err().to_string().starts_with("both.dag:2:22: error: in `bad`"));
//! # Ok::<(), std::io::Error>(())
//! ```

use std::io::{self, Read};
use std::path::Path;
use std::sync::Arc;

use super::{Dag, TextError};
use crate::ir;
use crate::read::{self, InputFormat};
pub use crate::read::{Coverage, Denormals, Names, text};
use crate::syntax::{Diagnostic, quoted};

/// The units of UTF-8 text, or of UTF-16 with a byte-order mark. An error ends them.
///
/// The path stands in messages. If it ends in `.ll` the text is LLVM IR, and otherwise its first line of code decides.
pub fn units<R: Read + 'static>(path: &str, bytes: R) -> io::Result<impl Iterator<Item = io::Result<Unit>> + use<R>> {
    let is_llvm = Path::new(path).extension().is_some_and(|extension| extension.eq_ignore_ascii_case("ll"));
    let (units, path) = (read::stream(bytes, is_llvm.then_some(InputFormat::Llvm))?, Arc::<str>::from(path));
    Ok(units.map(move |inner| Ok(Unit { inner: inner?, path: path.clone(), label: None })))
}

/// The text of one form, function or [region](Self::regions), not yet read.
#[derive(Debug, Clone)]
pub struct Unit {
    pub(super) inner: read::Unit<'static>,
    path: Arc<str>,
    label: Option<String>,
}

impl Unit {
    /// The file that it is in.
    pub fn path(&self) -> &str {
        &self.path
    }

    /// Where it starts, as `path:line:column`.
    pub fn place(&self) -> String {
        let position = self.inner.position();
        format!("{}:{}:{}", self.path, position.line, position.column)
    }

    /// How many bytes of the input it stands for.
    pub fn size(&self) -> usize {
        self.inner.size()
    }

    /// The name that the text gives it.
    pub fn name(&self) -> Option<String> {
        self.inner.name()
    }

    /// The same unit, whose DAG is to have this name. [`Names`] gives names that are distinct within a batch.
    #[must_use]
    pub fn labelled(self, label: String) -> Self {
        Self { label: Some(label), ..self }
    }

    /// The name that its DAG has.
    pub fn label(&self) -> String {
        self.label.clone().unwrap_or_else(|| Names::default().assign(self.name().as_deref()))
    }

    /// The straight-line parts of a function that is a kernel, or has branches, calls or unsupported accesses to memory.
    /// `None` for any other unit, which is one DAG as it stands.
    pub fn regions(&self) -> Result<Option<(Vec<Self>, Coverage)>, TextError> {
        let cut = self.inner.regions().map_err(|error| self.located(error))?;
        let region = |inner| Self { inner, path: self.path.clone(), label: None };
        Ok(cut.map(|(regions, coverage)| (regions.into_iter().map(region).collect(), coverage)))
    }

    /// Its DAG, which has this denormal mode unless it states one.
    pub fn read(&self, denormals: Denormals) -> Result<Dag, TextError> {
        self.read_inner(denormals).map(Dag::new)
    }

    pub(super) fn read_inner(&self, denormals: Denormals) -> Result<ir::Dag, TextError> {
        let dag = self.inner.read(denormals.defaults()).map_err(|error| self.located(error))?;
        Ok(ir::Dag { name: self.label(), ..dag })
    }

    /// What reading takes for granted where a SelectionDAG dump does not say, for the user to see.
    pub fn guesses(&self) -> Option<String> {
        self.inner.guesses()
    }

    /// An error about the unit as a whole, such as that its DAG got no code.
    pub fn error(&self, message: impl Into<String>) -> TextError {
        self.located(self.inner.error(message))
    }

    fn located(&self, mut error: Diagnostic) -> TextError {
        if let Some(name) = self.name() {
            error.message = format!("in {}: {}", quoted(&name), error.message);
        }
        TextError::rendered(self.inner.position_of(&error), self.inner.render(&error, &self.path), error)
    }
}
