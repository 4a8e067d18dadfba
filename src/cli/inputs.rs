//! The texts that a command reads: files, folders, standard input and expressions.

use std::fs::File;
use std::io::{self, Cursor, IsTerminal, Read};
use std::path::{Path, PathBuf};

use clap::error::ErrorKind;
use clap::{Args, CommandFactory};
use gcnsat::input::{self, Unit};
use walkdir::WalkDir;

/// What messages call it.
const STANDARD_INPUT: &str = "<stdin>";

#[derive(Args)]
pub struct InputOptions {
    /// Files of LLVM IR (.ll), s-expressions or SelectionDAG dumps, or folders of them; `-` or nothing for standard input
    #[arg(value_name = "PATH")]
    pub paths: Vec<PathBuf>,
    /// An expression, such as '(fadd (fadd a a) b)'
    #[arg(short, long = "expr", value_name = "EXPR")]
    expressions: Vec<String>,
}

pub enum InputSource {
    File(PathBuf),
    Stdin,
    Expression(String),
    /// Part of a folder that cannot be listed.
    Unreadable(PathBuf, String),
}

impl InputOptions {
    pub fn of_path(path: PathBuf) -> Self {
        Self { paths: vec![path], expressions: Vec::new() }
    }

    /// Paths in the order given, each folder in the order of its names, and then expressions.
    /// Hidden files in folders are left out, and so is the output.
    pub fn list(&self, output: Option<&Path>) -> Vec<InputSource> {
        if self.paths.is_empty() && self.expressions.is_empty() {
            if io::stdin().is_terminal() {
                let message = "no input: give a file, a folder or `-e EXPR`, or `-` to type at the terminal";
                super::Cli::command().error(ErrorKind::MissingRequiredArgument, message).exit();
            }
            return vec![InputSource::Stdin];
        }
        let mut inputs = Vec::new();
        for path in &self.paths {
            match path {
                _ if path == Path::new("-") => inputs.push(InputSource::Stdin),
                _ if is_same_file(path, output) => {
                    let message = format!("{} is both an input and the output", path.display());
                    super::Cli::command().error(ErrorKind::ArgumentConflict, message).exit()
                }
                _ if path.is_dir() => inputs.extend(walk(path, output)),
                _ => inputs.push(InputSource::File(path.clone())),
            }
        }
        inputs.extend(self.expressions.iter().cloned().map(InputSource::Expression));
        inputs
    }
}

/// `resolved` has its links resolved.
pub fn is_same_file(path: &Path, resolved: Option<&Path>) -> bool {
    resolved.is_some_and(|resolved| {
        (path.is_file() || path.is_dir()) && path.canonicalize().is_ok_and(|path| path == resolved)
    })
}

pub fn walk(folder: &Path, output: Option<&Path>) -> impl Iterator<Item = InputSource> {
    let entries = WalkDir::new(folder).follow_links(true).sort_by_file_name().into_iter();

    let visible = entries.filter_entry(move |entry| {
        let is_hidden = entry.depth() > 0 && entry.file_name().to_string_lossy().starts_with('.');
        !is_hidden && !is_same_file(entry.path(), output)
    });
    visible.filter_map(move |entry| match entry {
        Ok(entry) => entry.file_type().is_file().then(|| InputSource::File(entry.into_path())),
        Err(error) => {
            let cause = error.io_error().map_or_else(|| error.to_string(), io::Error::to_string);
            Some(InputSource::Unreadable(error.path().unwrap_or(folder).to_owned(), cause))
        }
    })
}

impl InputSource {
    /// The size in bytes, where it is known beforehand.
    pub fn size(&self) -> Option<u64> {
        match self {
            InputSource::File(path) => path.metadata().ok().filter(|file| file.is_file()).map(|file| file.len()),
            InputSource::Stdin => None,
            InputSource::Expression(text) => Some(text.len() as u64),
            InputSource::Unreadable(..) => Some(0),
        }
    }

    /// Each unit, or a message where the input cannot be read.
    pub fn units(self) -> impl Iterator<Item = Result<Unit, String>> {
        let name = match &self {
            InputSource::File(path) | InputSource::Unreadable(path, _) => path.to_string_lossy().into_owned(),
            InputSource::Stdin => STANDARD_INPUT.to_owned(),
            InputSource::Expression(_) => "<expr>".to_owned(),
        };
        let (units, failure) = match self.open().and_then(|bytes| input::units(&name, bytes)) {
            Ok(units) => (Some(units), None),
            Err(error) => (None, Some(Err(error))),
        };
        let all = units.into_iter().flatten().chain(failure);
        all.map(move |unit| unit.map_err(|error| format!("{name}: error: {error}")))
    }

    fn open(self) -> io::Result<Box<dyn Read>> {
        Ok(match self {
            InputSource::File(path) => Box::new(File::open(path)?),
            InputSource::Stdin => Box::new(io::stdin()),
            InputSource::Expression(text) => Box::new(Cursor::new(text)),
            InputSource::Unreadable(_, cause) => return Err(io::Error::other(cause)),
        })
    }
}

pub fn file_text(path: impl AsRef<Path>) -> io::Result<String> {
    File::open(path).and_then(input::text)
}

/// The name and the text of a file, or for `-` of standard input.
pub fn whole_text(path: &Path) -> io::Result<(String, String)> {
    let (name, text) = match path == "-" {
        true => (STANDARD_INPUT.to_owned(), input::text(io::stdin())),
        false => (path.to_string_lossy().into_owned(), file_text(path)),
    };
    let text = text.map_err(|error| io::Error::new(error.kind(), format!("cannot read {name}: {error}")))?;
    Ok((name, text))
}
