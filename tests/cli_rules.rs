//! `gcnsat rules`, `--rules` and `--disable`, as a user meets them.

mod common;

use std::process::Command;

const SOUND: &str = "; größe\n(rule mine (sub (add ?x ?y) ?y) ?x)\n";
const UNSOUND: &str = "\n(rule rare (umin (xor ?x 0x5bd1e995) 1) 1)\n";

/// The status, standard output and standard error of a run in a folder that holds these files.
fn run(arguments: &[&str], files: &[(&str, &[u8])]) -> (i32, String, String) {
    let folder = tempfile::tempdir().unwrap();
    files.iter().for_each(|(name, bytes)| std::fs::write(folder.path().join(name), bytes).unwrap());
    let output = Command::new(env!("CARGO_BIN_EXE_gcnsat")).current_dir(&folder).args(arguments).output().unwrap();
    let [out, errors] = [output.stdout, output.stderr].map(|bytes| String::from_utf8(bytes).unwrap());
    (output.status.code().unwrap(), out, errors)
}

#[test]
fn a_folder_gives_its_rule_files_once_in_any_encoding() {
    let utf16: Vec<u8> =
        format!("\u{feff}{SOUND}").replace('\n', "\r\n").encode_utf16().flat_map(u16::to_le_bytes).collect();
    let arguments = ["rules", "list", "--rules", ".", "--rules", "Own.RULES", "--only", "own"];
    let (status, out, _) = run(&arguments, &[("Own.RULES", &utf16), ("notes.txt", b"junk")]);
    assert_eq!(status, 0);
    let rows: Vec<String> =
        out.lines().skip(1).map(|row| row.split_whitespace().collect::<Vec<_>>().join(" ")).collect();
    assert_eq!(rows, ["Own mine 16,32,64 ./Own.RULES:2 all (sub (add ?x ?y) ?y) => ?x"]);
}

#[test]
fn an_unsound_rule_is_refused_before_it_touches_any_output() {
    let arguments = ["opt", "-e", "(umin (xor a 0x5bd1e995) 1)"];
    let (status, out, errors) =
        run(&[&arguments[..], &["--rules", "a.rules"]].concat(), &[("a.rules", UNSOUND.as_bytes())]);
    assert_eq!((status, out), (1, run(&arguments, &[]).1));
    for part in ["rule `rare` is unsound at width 32", "?x = 0x5bd1e995", "a.rules:2:1"] {
        assert!(errors.contains(part), "{errors}");
    }
}

#[test]
fn check_counts_what_passes_and_what_fails() {
    let text = format!("{SOUND}{UNSOUND}");
    let (status, out, _) =
        run(&["rules", "check", "--rules", "own.rules", "--only", "own"], &[("own.rules", text.as_bytes())]);
    assert_eq!((status, &*out), (1, "1 passed, 1 failed\n"));
}

#[test]
fn disabling_everything_leaves_the_lowering() {
    let (status, out, _) = run(&["rules", "list", "--disable", "*"], &[]);
    assert!(
        status == 0 && out.lines().count() > 1 && out.lines().skip(1).all(|line| line.starts_with("lower ")),
        "{out}"
    );
}

#[test]
fn a_glob_that_switches_nothing_off_is_wrong_usage() {
    for (glob, message) in [("fnge", "did you mean `fneg`?"), ("lower", "always on"), ("split-add", "always on")] {
        let (status, _, errors) = run(&["opt", "-e", "(add a b)", "--disable", glob], &[]);
        assert!(status == 2 && errors.contains(message), "{errors}");
    }
}

#[test]
fn files_that_cannot_be_used_are_named() {
    for (path, message) in [("lower.rules", "rename the file"), ("absent.rules", "absent.rules: error")] {
        let (status, out, errors) = run(&["rules", "list", "--rules", path], &[("lower.rules", SOUND.as_bytes())]);
        assert!(status == 1 && errors.contains(message) && !out.contains(" mine "), "{errors}");
    }
}

#[test]
fn prove_counts_verdicts_and_shows_counterexamples() {
    let text = format!("{SOUND}{UNSOUND}");
    let (status, out, errors) =
        run(&["rules", "prove", "--rules", "own.rules", "--only", "own"], &[("own.rules", text.as_bytes())]);
    let started = if errors.contains("pip install") { Err(&errors) } else { Ok(()) };
    let Some(()) = common::tools::or_skip("an SMT solver", started) else { return };
    assert_eq!((status, &*out), (1, "1 proved, 1 refuted, 0 undecided\n"));
    assert!(errors.contains("?x = 0x5bd1e995"), "{errors}");
}

#[test]
fn a_solver_that_is_missing_or_says_anything_proves_nothing() {
    for solver in ["no-such-solver", "true", "echo sat", "'"] {
        let (status, out, errors) = run(&["rules", "prove", "--solver", solver], &[]);
        assert!(status == 1 && out.is_empty() && errors.contains("pip install bitwuzla"), "{solver}: {errors}");
    }
}

#[test]
fn a_solver_that_overruns_leaves_the_rule_undecided() {
    let solver = r#"sh -c 'while read -r line; do [ "$line" != "(assert false)" ] || echo unsat; done'"#;
    let arguments = ["rules", "prove", "--only", "split-zext", "--timeout", "0.1", "--solver", solver];
    let (status, out, errors) = run(&arguments, &[]);
    assert_eq!((status, &*out), (1, "0 proved, 0 refuted, 1 undecided\n"), "{errors}");
}
