//! The programs that clang's driver would run, as `-###` lists them.

use std::path::Path;
use std::process::Command;

/// The options of a compilation that its assembler needs too, each of which has one value.
const SHARED_OPTIONS: [&str; 6] =
    ["-triple", "-target-cpu", "-target-feature", "-main-file-name", "-mrelocation-model", "-split-dwarf-output"];

/// A program and its arguments.
#[derive(Debug, Clone)]
pub struct Job(Vec<String>);

/// What a job makes of device code.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum JobProduct {
    Object,
    Assembly,
    /// The linker will generate the code.
    Bitcode,
}

pub struct JobPlan {
    pub jobs: Vec<Job>,
    /// The driver's own warnings.
    pub messages: String,
}

impl JobPlan {
    /// `None` if a job cannot be read.
    pub fn read(listing: &str) -> Option<Self> {
        let mut plan = Self { jobs: Vec::new(), messages: String::new() };
        for line in listing.lines() {
            if line.starts_with(" \"") {
                plan.jobs.push(Job(shlex::split(line)?));
            } else if ["warning: ", "note: ", "remark: "].iter().any(|kind| line.contains(kind)) {
                plan.messages.extend([line, "\n"]);
            }
        }
        Some(plan)
    }
}

impl Job {
    pub fn has(&self, option: &str) -> bool {
        self.0.iter().any(|argument| argument == option)
    }

    pub fn value(&self, option: &str) -> Option<&str> {
        self.0.windows(2).find(|pair| pair[0] == option).map(|pair| pair[1].as_str())
    }

    pub fn reads_standard_input(&self) -> bool {
        self.0.last().is_some_and(|input| input == "-")
    }

    /// `None` unless it compiles device code.
    pub fn product(&self) -> Option<JobProduct> {
        let is_device = self.value("-triple").is_some_and(|it| it.starts_with("amdgcn") || it.starts_with("amdgpu"));
        let products =
            [("-emit-obj", JobProduct::Object), ("-S", JobProduct::Assembly), ("-emit-llvm-bc", JobProduct::Bitcode)];
        let (_, product) = products.into_iter().find(|(option, _)| self.has(option))?;
        (self.has("-cc1") && is_device && !self.has("-emit-llvm")).then_some(product)
    }

    pub fn command(&self) -> Command {
        let mut command = Command::new(&self.0[0]);
        command.args(&self.0[1..]);
        command
    }

    /// The same compilation, which stops at assembly and writes it to a file.
    pub fn to_assembly(&self, path: &Path) -> Command {
        let mut command = Command::new(&self.0[0]);
        for pair in self.0.windows(2) {
            match [pair[0].as_str(), pair[1].as_str()] {
                ["-o", _] => command.arg(path),
                [_, "-emit-obj"] => command.arg("-S"),
                [_, argument] => command.arg(argument),
            };
        }
        command
    }

    /// What makes this job's object from assembly.
    pub fn assembler(&self, path: &Path) -> Command {
        let mut command = Command::new(&self.0[0]);
        command.args(["-cc1as", "-filetype", "obj"]);
        for pair in self.0.windows(2) {
            if SHARED_OPTIONS.contains(&pair[0].as_str()) || pair[0] == "-o" {
                command.args(pair);
            } else if pair[1].starts_with("-dwarf-version=") || pair[1].starts_with("-fdebug-compilation-dir=") {
                command.arg(&pair[1]);
            }
        }
        command.arg(path);
        command
    }
}
