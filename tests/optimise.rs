//! What holds for the optimiser as a whole, on the inputs of the file tests.

use std::path::Path;
use std::process::Command;

use serde_json::Value;

fn gcnsat(arguments: &[&str]) -> String {
    let output = Command::new(env!("CARGO_BIN_EXE_gcnsat")).arg("opt").args(arguments).output().unwrap();
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    String::from_utf8(output.stdout).unwrap()
}

fn records(path: &str, options: &[&str]) -> Vec<Value> {
    let lines = gcnsat(&[&["--emit", "json", path], options].concat());
    lines.lines().map(|line| serde_json::from_str(line).unwrap()).collect()
}

fn cycles(record: &Value, when: &str) -> u64 {
    record[when]["cycles"].as_u64().unwrap()
}

#[test]
fn each_of_the_five_combines_is_done_by_its_rules() {
    for group in ["byte-extract", "doubled-add", "fneg", "sign-bfe", "shift-add"] {
        let path = format!("tests/files/combines/{group}.ll");
        let (with, without) = (records(&path, &[]), records(&path, &["--disable", group]));
        let dearer =
            with.iter().zip(&without).filter(|(with, without)| cycles(without, "after") > cycles(with, "after"));
        assert_ne!(dearer.count(), 0, "{group}");
    }
}

#[test]
fn after_is_never_dearer_than_before_whatever_the_limits() {
    let limits: [&[&str]; 5] =
        [&[], &["--effort", "fast"], &["--iter-limit", "0"], &["--node-limit", "1"], &["--disable", "*"]];
    for options in limits {
        for record in records("tests/files", options) {
            assert!(cycles(&record, "after") <= cycles(&record, "before"), "{options:?}: {record}");
        }
    }
}

#[test]
fn limits_say_that_they_stopped_saturation() {
    let stop = |options: &[&str]| records("-e(add (shl (add a 3) 2) b)", options)[0]["stop"].clone();
    assert_eq!(stop(&[]), "saturated");
    assert_eq!(stop(&["--iter-limit", "1"]), "iteration-limit");
    assert_eq!(stop(&["--node-limit", "5"]), "node-limit");
}

#[test]
fn output_is_the_same_for_any_number_of_threads() {
    assert_eq!(gcnsat(&["tests/files", "-j", "1"]), gcnsat(&["tests/files", "-j", "5"]));
}

#[test]
fn chosen_code_is_valid_input() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("chosen.dag").display().to_string();
    gcnsat(&["tests/files", "--emit", "sexpr", "-o", &path]);
    assert!(Path::new(&path).exists());
    assert_eq!(records(&path, &[]).len(), records("tests/files", &[]).len());
}

#[test]
fn an_input_is_not_replaced_by_its_code() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("sum.dag");
    std::fs::write(&path, "(add a b)").unwrap();
    let run = Command::new(env!("CARGO_BIN_EXE_gcnsat")).arg("opt").arg(&path).arg("-o").arg(&path).output().unwrap();
    assert_eq!((run.status.code(), std::fs::read_to_string(&path).unwrap().as_str()), (Some(2), "(add a b)"));
}

#[test]
fn a_label_is_never_the_name_of_a_section() {
    assert!(gcnsat(&["-e", "(dag .text (in a) (out a))"]).starts_with(r#""\\2Etext":"#));
}

#[test]
fn a_runaway_rule_gives_code_that_is_not_called_optimal() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("runaway.rules").display().to_string();
    let rules =
        "(rule regroup (add (add ?a ?b) ?c) (add ?a (add ?b ?c))) (rule grow (add ?a ?b) (add (add ?a 1) (sub ?b 1)))";
    std::fs::write(&path, rules).unwrap();
    let [record] = &records("-e(add (and a b) (or c b))", &["--rules", &path, "--effort", "max"])[..] else { panic!() };
    assert!(cycles(record, "after") <= cycles(record, "before"));
    assert_eq!((&record["stop"], &record["optimal"]), (&"node-limit".into(), &false.into()));
}

#[test]
fn built_in_rules_are_named_in_hyphenated_lower_case() {
    let is_word =
        |word: &str| !word.is_empty() && word.bytes().all(|it| it.is_ascii_lowercase() || it.is_ascii_digit());
    for [name, _] in gcnsat::internals::rules::Rules::built_in().names() {
        assert!(name.split('-').all(is_word), "{name}");
    }
}
