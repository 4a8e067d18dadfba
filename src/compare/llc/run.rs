//! Runs `llc`, and cuts its output into functions.

use std::io::{self, Read, Seek, Write};
use std::path::PathBuf;
use std::process::Command;
use std::time::Duration;

use wait4::Wait4;

use super::Function;
use crate::target::Processor;

#[derive(Debug, Clone, Copy, PartialEq, Eq, serde::Serialize, strum::Display)]
pub enum Selector {
    #[serde(rename = "SelectionDAG")]
    #[strum(serialize = "SelectionDAG")]
    SelectionDag,
    #[serde(rename = "GlobalISel")]
    #[strum(serialize = "GlobalISel")]
    GlobalIsel,
}

#[derive(Debug, Clone)]
pub struct Llc(PathBuf);

#[derive(Debug, Default)]
pub struct Compiled {
    /// For each function, its assembly or why there is none.
    pub listings: Vec<Result<String, String>>,
    /// The CPU time of the runs that succeeded.
    pub time: Duration,
}

impl Llc {
    /// Fails unless the program runs and has the AMDGPU back end.
    pub fn new(program: &str) -> Result<Self, String> {
        let output =
            Command::new(program).arg("--version").output().map_err(|cause| format!("cannot run it: {cause}"))?;
        let is_able = String::from_utf8_lossy(&output.stdout).contains("amdgcn");
        is_able.then(|| Self(program.into())).ok_or_else(|| "its `--version` lists no `amdgcn` target".to_owned())
    }

    /// Compiles the functions as one module. If that fails, halving it finds the functions that are to blame.
    pub fn compile(
        &self,
        declarations: &str,
        functions: &[&Function],
        processor: &Processor,
        selector: Selector,
    ) -> io::Result<Compiled> {
        let (mut compiled, mut pending) = (Compiled::default(), vec![functions]);
        let run = |functions| self.run(declarations, functions, processor, selector);
        while let Some(part) = pending.pop() {
            match run(part)? {
                Ok((listings, time)) => {
                    compiled.listings.extend(listings.into_iter().map(Ok));
                    compiled.time += time;
                }
                Err(cause) if part.len() == 1 || (part.len() == functions.len() && run(&[])?.is_err()) => {
                    compiled.listings.extend(part.iter().map(|_| Err(cause.clone())));
                }
                Err(_) => {
                    let (first, second) = part.split_at(part.len() / 2);
                    pending.extend([second, first]);
                }
            }
        }
        Ok(compiled)
    }

    fn run(
        &self,
        declarations: &str,
        functions: &[&Function],
        processor: &Processor,
        selector: Selector,
    ) -> io::Result<Result<(Vec<String>, Duration), String>> {
        // Files, unlike pipes, need no threads to keep them from filling.
        let (mut input, output, errors) = (tempfile::tempfile()?, tempfile::tempfile()?, tempfile::tempfile()?);
        let module: String = [declarations, "\n"].into_iter().chain(functions.iter().map(|it| it.0.as_str())).collect();
        input.write_all(module.as_bytes())?;
        input.rewind()?;
        let mut command = Command::new(&self.0);
        command.args(["-O3", "-mtriple=amdgcn--", &format!("-mcpu={}", processor.name), "-o", "-"]);
        if selector == Selector::GlobalIsel {
            command.args(["-global-isel", "-global-isel-abort=2"]);
        }
        // Looking up the symbols of a crash takes far longer than compiling.
        command.env("LLVM_DISABLE_SYMBOLIZATION", "1");
        let ended = command.stdin(input).stdout(output.try_clone()?).stderr(errors.try_clone()?).spawn()?.wait4()?;
        if !ended.status.success() {
            let errors = text_of(errors)?;
            let line = errors.lines().find(|line| line.to_ascii_lowercase().contains("error"));
            return Ok(Err(line.map_or_else(|| ended.status.to_string(), str::to_owned)));
        }
        let listings: Vec<_> = text_of(output)?.split("; -- Begin function").skip(1).map(instructions).collect();
        let time = ended.rusage.utime + ended.rusage.stime;
        Ok(if listings.len() == functions.len() { Ok((listings, time)) } else { Err("it wrote no code".to_owned()) })
    }
}

fn text_of(mut file: std::fs::File) -> io::Result<String> {
    let mut bytes = Vec::new();
    file.rewind()?;
    file.read_to_end(&mut bytes)?;
    Ok(String::from_utf8_lossy(&bytes).into_owned())
}

/// One function without its labels, directives and comments.
fn instructions(function: &str) -> String {
    let lines = function.lines().skip(1).take_while(|line| !line.starts_with(".Lfunc_end"));
    let code = lines.filter_map(|line| line.strip_prefix('\t')?.split(';').next()).map(str::trim);
    code.filter(|line| line.starts_with(char::is_alphabetic)).flat_map(|line| ["\t", line, "\n"]).collect()
}
