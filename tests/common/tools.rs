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

/// The options for OpenCL C and for HIP, each ending with the one that takes the processor.
pub const LANGUAGES: [&str; 2] = [
    "-x cl --target=amdgcn-amd-amdhsa -nogpulib -mcpu=",
    "-x hip --cuda-device-only --no-gpu-bundle-output -nogpuinc -nogpulib --offload-arch=",
];

/// What clang writes for a source, or its errors. `None` if the test is skipped.
pub fn clang(language: &str, processor: &str, options: &[&str], source: &str) -> Option<Result<String, String>> {
    let folder = tempfile::tempdir().unwrap();
    std::fs::write(folder.path().join("source"), source).unwrap();
    let mut command = Command::new("clang-22");
    command.current_dir(&folder).args(format!("{language}{processor} -O3 source -o output").split(' ')).args(options);
    let run = or_skip("clang-22", command.output())?;
    let text = |bytes: &[u8]| String::from_utf8_lossy(bytes).into_owned();
    Some(match run.status.success() {
        true => Ok(text(&std::fs::read(folder.path().join("output")).unwrap())),
        false => Err(text(&run.stderr)),
    })
}
