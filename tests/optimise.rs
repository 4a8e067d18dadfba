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
    for [name, _] in crate::rules::Rules::built_in().names() {
        assert!(name.split('-').all(is_word), "{name}");
    }
}

/// Bodies that lowering and the idioms treat specially. `T` is the type, and `K` a constant.
const IDIOMS: [&str; 17] = [
    "%r = call T @llvm.sadd.sat.T(T %a, T K)",
    "%r = call T @llvm.ssub.sat.T(T %a, T %b)",
    "%r = call T @llvm.uadd.sat.T(T %a, T %b)",
    "%r = call T @llvm.fshl.T(T %a, T %b, T K)",
    "%r = call T @llvm.fshr.T(T %a, T %b, T %b)",
    "%r = call T @llvm.ctlz.T(T %a, i1 false)",
    "%r = sdiv T %a, K",
    "%r = srem T %a, K",
    "%r = sdiv exact T %a, K",
    "%r = udiv exact T %a, K",
    "%t = shl T 2, %b\n %r = udiv T %a, %t",
    "%t = mul nsw T %a, K\n %r = sdiv T %t, 3",
    "%t = shl nsw T %a, 2\n %r = ashr T %t, 1",
    "%t = srem T %a, K\n %c = icmp eq T %t, 0\n %r = zext i1 %c to T",
    "%t = urem T %a, K\n %c = icmp ne T %t, 2\n %r = zext i1 %c to T",
    "%t = call {T, i1} @llvm.smul.with.overflow.T(T %a, T K)\n %c = extractvalue {T, i1} %t, 1\n %r = zext i1 %c to T",
    "%t = call {T, i1} @llvm.ssub.with.overflow.T(T %a, T K)\n %c = extractvalue {T, i1} %t, 1\n %r = zext i1 %c to T",
];

#[test]
fn idioms_are_proved_at_narrow_widths_and_tested_at_wide_ones() {
    let folder = tempfile::tempdir().unwrap();
    let module = |types: &[&str]| {
        let bodies = IDIOMS.iter().flat_map(|body| ["3", "-6", "-8", "12"].map(|it| body.replace('K', it)));
        let bodies: std::collections::BTreeSet<String> = bodies.collect();
        let typed = types.iter().flat_map(|ty| bodies.iter().map(move |body| (ty, body)));
        let function = |(number, (ty, body)): (usize, (&&str, &String))| {
            format!("define T @f{number}(T %a, T %b) {{\n {body}\n ret T %r\n}}\n").replace('T', ty)
        };
        let path = folder.path().join(format!("{}.ll", types[0])).display().to_string();
        std::fs::write(&path, typed.enumerate().map(function).collect::<String>()).unwrap();
        path
    };
    for record in records(&module(&["i5", "i8"]), &["--prove"]) {
        assert_eq!(record["verdict"], "proved", "{record}");
    }
    // Every output is checked as it is made.
    assert!(records(&module(&["i16", "i24", "i32", "i47", "i64"]), &[]).len() > 5 * IDIOMS.len());
}

#[test]
fn a_flag_is_no_licence_under_a_freeze_or_for_an_equal_operation_without_it() {
    let cost = |middle: &str| {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("flag.ll").display().to_string();
        let body = format!("%s = shl nuw i32 %x, 8\n {middle}\n %r = lshr i32 %t, 8\n ret i32 %r");
        std::fs::write(&path, format!("define i32 @f(i32 %x) {{\n {body}\n}}")).unwrap();
        cycles(&records(&path, &[])[0], "after")
    };
    assert_eq!(cost("%t = bitcast i32 %s to i32"), 0);
    assert_eq!(cost("%t = freeze i32 %s"), 1);
    assert_eq!(cost("%t = shl i32 %x, 8"), 1);
}
