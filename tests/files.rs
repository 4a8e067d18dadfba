//! File tests: every file under `tests/files` holds inputs, each followed by the code that it should give.
//!
//! A file starts with one `; run: OPTIONS` line for each way to call `gcnsat opt`. Each paragraph after that is one
//! input, and its lines that start with `;>` are the expected output. To write them afresh:
//!
//! ```sh
//! UPDATE=1 cargo test --test suite files::
//! ```

use std::fs;
use std::path::Path;
use std::process::Command;

const EXPECTED: &str = ";>";

/// Each DAG's cost and instructions, in input order.
fn listings(path: &Path, options: &str) -> Vec<String> {
    let mut command = Command::new(env!("CARGO_BIN_EXE_gcnsat"));
    let output = command.args(["opt", "--emit", "json"]).arg(path).args(options.split_whitespace()).output().unwrap();
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    let listing = |line: &str| {
        let record: serde_json::Value = serde_json::from_str(line).unwrap();
        let (before, after) = (&record["before"]["cycles"], &record["after"]["cycles"]);
        let code = record["asm"].as_str().unwrap().lines().filter_map(|line| line.strip_prefix('\t'));
        let code: String =
            code.filter(|line| !line.starts_with(';')).map(|line| format!("\n{EXPECTED}   {line}")).collect();
        format!("\n{EXPECTED} {options}: cycles {before} -> {after}{code}")
    };
    String::from_utf8(output.stdout).unwrap().lines().map(listing).collect()
}

/// The file as it should be.
fn refreshed(path: &Path, text: &str) -> String {
    let runs = text.lines().filter_map(|line| line.strip_prefix("; run: "));
    let mut runs: Vec<_> = runs.map(|options| listings(path, options).into_iter()).collect();
    assert!(!runs.is_empty(), "{} has no `; run:` line", path.display());
    let paragraph = |paragraph: &str| {
        let kept: Vec<_> = paragraph.lines().filter(|line| !line.starts_with(EXPECTED)).collect();
        let is_input = kept.iter().any(|line| line.starts_with('(') || line.starts_with("define"));
        let expected = runs.iter_mut().filter(|_| is_input).map(|run| run.next().expect("one DAG in each paragraph"));
        kept.join("\n") + &expected.collect::<String>()
    };
    let text = text.trim_end().split("\n\n").map(paragraph).collect::<Vec<_>>().join("\n\n") + "\n";
    assert!(runs.iter_mut().all(|run| run.next().is_none()), "{}: one DAG in each paragraph", path.display());
    text
}

#[test]
fn each_input_gives_its_expected_code() {
    let files = walkdir::WalkDir::new("tests/files").sort_by_file_name().into_iter().map(Result::unwrap);
    let mut differences = Vec::new();
    for file in files.filter(|entry| entry.file_type().is_file()) {
        let old = fs::read_to_string(file.path()).unwrap();
        let new = refreshed(file.path(), &old);
        if std::env::var_os("UPDATE").is_some() {
            fs::write(file.path(), new).unwrap();
        } else {
            let changed = old.split("\n\n").zip(new.split("\n\n")).filter(|(old, new)| old != new);
            differences
                .extend(changed.map(|(old, new)| format!("{}\n-- has\n{old}\n-- gives\n{new}", file.path().display())));
        }
    }
    assert!(
        differences.is_empty(),
        "{}\n\nIf this is right: UPDATE=1 cargo test --test suite files::",
        differences.join("\n\n")
    );
}
