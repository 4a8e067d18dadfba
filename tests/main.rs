//! All tests are this one program, so that the source is compiled for them once and they are linked once.
//!
//! The library's source is a module here. So a test reaches a stage's insides by `crate::`, and the public API, as a
//! caller sees it, by `gcnsat::`. The unit tests in `src/` come along. `cargo test --test suite table::` runs one file.
//!
//! Since the source is not the root here, it cannot say `pub(in crate::...)`.

#[path = "../src/lib.rs"]
#[allow(dead_code, unused_imports, unnameable_types)]
mod source;
use source::*;

#[path = "../src/cli/mod.rs"]
#[allow(dead_code)]
mod cli;

mod common;

/// Several of these share a name with the stage that they test.
#[path = "."]
mod tests {
    mod analysis;
    mod check;
    mod cli;
    mod cli_rules;
    mod compare;
    mod costs;
    mod explain;
    mod explore;
    mod extract;
    mod files;
    mod float;
    mod hazards;
    mod inline_asm;
    mod library;
    mod memory;
    mod modes;
    mod optimise;
    mod output_check;
    mod processors;
    mod prove;
    mod quotients;
    mod read_dump;
    mod read_llvm;
    mod read_sexpr;
    mod read_write;
    mod refine;
    mod regions;
    mod rewrite;
    mod table;
    mod table_meanings;
    mod types;
}

#[test]
fn every_file_of_tests_is_listed() {
    for entry in std::fs::read_dir("tests").unwrap() {
        let path = entry.unwrap().path();
        let name = path.file_stem().unwrap().to_string_lossy();
        let has_tests = path.extension().is_some_and(|it| it == "rs") || path.join("mod.rs").exists();
        let is_listed = name == "main" || include_str!("main.rs").contains(&format!("mod {name};"));
        assert!(is_listed || !has_tests, "{} does not run: add it to tests/main.rs", path.display());
        assert!(!path.join("main.rs").exists(), "{} does not run: its root must be mod.rs", path.display());
    }
}
