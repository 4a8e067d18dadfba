//! Outside programs that some tests need.

use std::fmt::Display;
use std::io::Write;
use std::process::Command;

/// The tool, if it started. Otherwise the test says that it is skipped, or fails if `GCNSAT_REQUIRE_TOOLS` is set.
pub fn or_skip<T>(name: &str, tool: Result<T, impl Display>) -> Option<T> {
    let skip = |error| {
        assert!(std::env::var_os("GCNSAT_REQUIRE_TOOLS").is_none(), "{name} is required: {error}");
        // Unlike `eprintln!`, this is not captured by the test harness.
        let _ = writeln!(std::io::stderr(), "skipped a test that needs {name}: {error}");
    };
    tool.map_err(skip).ok()
}

/// The release of LLVM whose encodings and cycles the instruction table states.
const LLVM_RELEASE: u32 = 22;

/// Whether LLVM is installed; see [`or_skip`].
pub fn has_llvm() -> bool {
    or_skip("LLVM", Command::new(format!("llvm-mc-{LLVM_RELEASE}")).arg("--version").output()).is_some()
}

/// What an LLVM tool prints for an input; or its complaints, even if they are only warnings.
pub fn llvm(tool: &str, processor: &str, options: &[&str], input: &str) -> Result<String, String> {
    let mut file = tempfile::NamedTempFile::new().unwrap();
    file.write_all(input.as_bytes()).unwrap();
    let mut command = Command::new(format!("{tool}-{LLVM_RELEASE}"));
    command.arg(if tool == "llvm-mc" { "-triple=amdgcn--amdpal" } else { "-mtriple=amdgcn--amdpal" });
    let output = command.arg(format!("-mcpu={processor}")).args(options).arg(file.path()).output().unwrap();
    let [out, errors] = [output.stdout, output.stderr].map(|bytes| String::from_utf8(bytes).unwrap());
    if output.status.success() && errors.is_empty() { Ok(out) } else { Err(errors) }
}
