//! Where results go: standard output, or a file that is replaced all at once.

use std::fs::File;
use std::io::{self, BufWriter, IsTerminal, Write};
use std::path::{Path, PathBuf};

use atomic_write_file::AtomicWriteFile;
use clap::ValueEnum;

const BUFFER: usize = 1 << 16;

pub struct Destination {
    sink: Sink,
    path: Option<PathBuf>,
}

enum Sink {
    /// Unbuffered, so that results show as they come.
    Terminal,
    Stream(BufWriter<Box<dyn Write>>),
    File(BufWriter<AtomicWriteFile>),
}

impl Destination {
    pub fn create(path: Option<&Path>) -> io::Result<Self> {
        let stream = |writer| Sink::Stream(BufWriter::with_capacity(BUFFER, writer));
        let path = path.filter(|&path| path != "-");
        if path.is_some_and(names_folder) {
            return Err(explain(
                path,
                io::Error::new(io::ErrorKind::IsADirectory, "this command writes a file, not a folder"),
            ));
        }
        // Resolving links makes the file that one points to be replaced, and not the link.
        let resolved = path.map(|path| path.canonicalize().unwrap_or_else(|_| path.to_owned()));
        let sink = match &resolved {
            None if io::stdout().is_terminal() => Ok(Sink::Terminal),
            None => Ok(stream(Box::new(io::stdout()) as Box<dyn Write>)),
            // A device or a pipe cannot be replaced.
            Some(path) if path.exists() && !path.is_file() => File::create(path).map(|file| stream(Box::new(file))),
            Some(path) => AtomicWriteFile::open(path).map(|file| Sink::File(BufWriter::with_capacity(BUFFER, file))),
        };
        Ok(Self { sink: sink.map_err(|error| explain(path, error))?, path: resolved })
    }

    /// For a command that fills a folder, by an output for each file. This one only keeps the folder out of the inputs.
    pub fn folder(path: &Path) -> Self {
        let resolved = path.canonicalize().unwrap_or_else(|_| path.to_owned());
        Self { sink: Sink::Stream(BufWriter::new(Box::new(io::sink()))), path: Some(resolved) }
    }

    /// The file, with links resolved if it exists already.
    pub fn path(&self) -> Option<&Path> {
        self.path.as_deref()
    }

    pub fn is_terminal(&self) -> bool {
        matches!(self.sink, Sink::Terminal)
    }

    pub fn write(&mut self, text: &str) -> io::Result<()> {
        let written = match &mut self.sink {
            Sink::Terminal => io::stdout().write_all(text.as_bytes()),
            Sink::Stream(stream) => stream.write_all(text.as_bytes()),
            Sink::File(file) => file.write_all(text.as_bytes()),
        };
        written.map_err(|error| explain(self.path(), error))
    }

    /// Puts a file in its place. Without this call, an earlier file stays as it was.
    pub fn finish(self) -> io::Result<()> {
        let finished = match self.sink {
            Sink::Terminal => io::stdout().flush(),
            Sink::Stream(mut stream) => stream.flush(),
            Sink::File(file) => file.into_inner().map_err(io::Error::from).and_then(AtomicWriteFile::commit),
        };
        finished.map_err(|error| explain(self.path.as_deref(), error))
    }
}

/// Whether it is a folder, or is written as one.
pub fn names_folder(path: &Path) -> bool {
    path.is_dir() || path.to_string_lossy().ends_with(std::path::is_separator)
}

pub fn explain(path: Option<&Path>, error: io::Error) -> io::Error {
    let place = path.map_or_else(|| "standard output".into(), Path::to_string_lossy);
    io::Error::new(error.kind(), format!("cannot write {place}: {error}"))
}

/// The format that is asked for, or else the one that the file's extension names.
pub fn format_for<F: ValueEnum + Default>(asked: Option<F>, path: Option<&Path>) -> F {
    asked.or_else(|| F::from_str(path?.extension()?.to_str()?, true).ok()).unwrap_or_default()
}
