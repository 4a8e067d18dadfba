//! `gcnsat rules`, `--rules` and `--disable`, as a user meets them.

use std::path::Path;
use std::process::Command;

const SOUND: &str = "; größe\n(rule mine (sub (add ?x ?y) ?y) ?x)\n";
const UNSOUND: &str = "\n(rule rare (umin (xor ?x 0x5bd1e995) 1) 1)\n";

/// The status, standard output and standard error of a run in a folder that holds these files.
fn run(arguments: &[&str], files: &[(&str, &[u8])]) -> (i32, String, String) {
    let folder = tempfile::tempdir().unwrap();
    files.iter().for_each(|(name, bytes)| std::fs::write(folder.path().join(name), bytes).unwrap());
    run_in(folder.path(), arguments, &[])
}

/// The same in a folder that is there already, and that also holds the cache.
fn run_in(folder: &Path, arguments: &[&str], variables: &[(&str, &str)]) -> (i32, String, String) {
    let mut command = Command::new(env!("CARGO_BIN_EXE_gcnsat"));
    command.current_dir(folder).args(arguments).env("XDG_CACHE_HOME", folder.join("cache"));
    let output = command.envs(variables.iter().copied()).output().unwrap();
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
fn a_file_that_cannot_be_read_is_named() {
    let (status, _, errors) = run(&["rules", "list", "--rules", "absent.rules"], &[]);
    assert!(status == 1 && errors.contains("absent.rules: error"), "{errors}");
}

#[test]
fn a_files_name_does_not_make_its_rules_lower() {
    let arguments = ["opt", "-e", "(sub a b)", "--rules", "lower.rules"];
    assert_eq!(run(&arguments, &[("lower.rules", SOUND.as_bytes())]), run(&arguments[..3], &[]));
}

#[test]
fn without_the_built_in_rules_the_added_ones_still_fire() {
    let arguments = ["rules", "list", "--no-builtin-rules", "--rules", "own.rules"];
    let (_, out, _) = run(&arguments, &[("own.rules", SOUND.as_bytes())]);
    let others: Vec<_> = out.lines().skip(1).filter(|line| !line.starts_with("lower ")).collect();
    assert!(matches!(others[..], [line] if line.starts_with("own ")), "{out}");
}

#[test]
fn a_rule_skips_the_cases_that_its_unless_shows() {
    let rule = "(rule twice (mul:32 ?x 2) (add ?x ?x) :if (unless (uniform ?x) (fits-unsigned ?x 8)))";
    let fires = |dag: &str| {
        let arguments = ["opt", "--no-builtin-rules", "--rules", "own.rules", "-e", dag];
        let (status, out, errors) = run(&arguments, &[("own.rules", rule.as_bytes())]);
        assert_eq!(status, 0, "{errors}");
        out.contains("add")
    };
    assert!(fires("(mul x 2)"));
    assert!(!fires("(mul (lshr x 24) 2)"));
    assert!(!fires("(dag scalar (in (x i32 uniform)) (out (mul x 2)))"));
}

/// Tests pass each of these.
#[test]
fn a_rule_that_is_wrong_on_rare_values_is_refused_even_on_trust() {
    let text = "
        (rule half-fma (fptrunc:16 (fma:32 (fpext ?a:16) (fpext ?b:16) (fpext ?c:16))) (fma ?a ?b ?c) :if (keeps-denormals ?a))
        (define (mix ?v) (xor ?v (lshr ?v 3)))
        (rule mixed (umin:32 (xor (mix (bitreverse (mix ?x))) 0x5bd1e995) 1) 1)";
    let arguments = ["opt", "-e", "(add a b)", "--rules", "own.rules", "--trust-rules"];
    let (status, out, errors) = run(&arguments, &[("own.rules", text.as_bytes())]);
    assert_eq!((status, out), (1, run(&arguments[..3], &[]).1));
    assert!(errors.contains("`half-fma` is unsound") && errors.contains("`mixed` is unsound"), "{errors}");
}

#[test]
fn verdicts_are_remembered_and_a_bad_cache_loses_nothing() {
    let folder = tempfile::tempdir().unwrap();
    std::fs::write(folder.path().join("own.rules"), SOUND).unwrap();
    let arguments = ["opt", "-e", "(sub (add a b) b)", "--rules", "own.rules"];
    let without_python = |more: &[&str]| run_in(folder.path(), &[&arguments, more].concat(), &[("PATH", "")]);
    let proved = without_python(&[]);
    assert_eq!((proved.0, &*proved.2), (0, ""));
    let change_entries = |change: fn(String) -> String| {
        let entries = std::fs::read_dir(folder.path().join("cache/gcnsat/proofs")).unwrap();
        for path in entries.map(|entry| entry.unwrap().path()) {
            std::fs::write(&path, change(std::fs::read_to_string(&path).unwrap())).unwrap();
        }
    };

    change_entries(|entry| entry.replace("Holds", "NeedsSolver"));
    let (status, _, errors) = without_python(&[]);
    assert!(status == 1 && errors.contains("pip install bitwuzla") && errors.contains("--trust-rules"), "{errors}");
    assert_eq!(without_python(&["--trust-rules"]), proved);

    change_entries(|entry| entry[..entry.len() - 3].to_owned());
    assert_eq!(without_python(&[]), proved);
    let in_a_file = folder.path().join("own.rules");
    assert_eq!(run_in(folder.path(), &arguments, &[("XDG_CACHE_HOME", in_a_file.to_str().unwrap())]), proved);
}

#[test]
fn an_added_rule_that_is_proved_only_at_half_width_is_undecided() {
    let text = "
        (define (mix ?v) (mul (xor ?v (lshr ?v 13)) (or (bitreverse ?v) 1)))
        (define key (or (or 0x15b (shl 0x5ad4 16)) (or (shl 0x2ba1 32) (shl 0x4cbc 48))))
        (rule false-at-f64 (fadd ?x ?x)
          (fmul (select (and (eq (bits ?x) 64) (eq (mix (mix (mix (mix ?x)))) key)) 0 ?x) 2.0))";
    let arguments = ["rules", "prove", "--rules", "own.rules", "--only", "own", "--timeout", "1"];
    let (status, out, _) = run(&arguments, &[("own.rules", text.as_bytes())]);
    assert_eq!((status, &*out), (1, "0 proved, 0 refuted, 1 undecided\n"));
}

#[test]
fn prove_counts_verdicts_and_shows_counterexamples() {
    let text = format!("{SOUND}{UNSOUND}");
    let (status, out, errors) =
        run(&["rules", "prove", "--rules", "own.rules", "--only", "own"], &[("own.rules", text.as_bytes())]);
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
    let arguments = ["rules", "prove", "--only", "fadd-in-f32", "--timeout", "0.1", "--solver", solver];
    let (status, out, errors) = run(&arguments, &[]);
    assert_eq!((status, &*out), (1, "0 proved, 0 refuted, 1 undecided\n"), "{errors}");
}

#[test]
fn every_built_in_rule_fires_on_its_witness_whose_code_is_right() {
    let (status, witnesses, errors) = run(&["rules", "witnesses"], &[]);
    assert_eq!((status, errors.as_str()), (0, ""));
    // This reads the text back, and checks the code of each DAG.
    let (status, counts, errors) =
        run(&["rules", "stats", "all.dag", "--format", "json"], &[("all.dag", witnesses.as_bytes())]);
    assert_eq!((status, errors.as_str()), (0, ""));
    let counts: Vec<serde_json::Value> = serde_json::from_str(&counts).unwrap();
    let rules: Vec<_> = counts.iter().filter(|rule| rule["group"] != "procedures").collect();
    assert_eq!(rules.len(), witnesses.matches("(dag ").count());
    let idle: Vec<_> = rules.iter().filter(|rule| rule["firings"] == 0 && rule["nodes"] == 0).collect();
    assert!(idle.is_empty(), "{idle:?}");
}

#[test]
fn a_rule_that_cannot_fire_is_named() {
    let rules = b"(rule hidden (umin:32 ?x ?y) ?x :if (ule ?x ?y) (has gfx9) (lacks gfx8))
        (rule repeat (sub:32 ?x ?x) 0)
        (rule expanded (udiv:32 ?x 1) ?x)
        (rule useful (sub:32 (or ?x ?y) (and ?x ?y)) (xor ?x ?y))";
    let (status, out, errors) =
        run(&["rules", "check", "--rules", "own.rules", "--only", "own"], &[("own.rules", rules)]);
    assert_eq!((status, out.as_str()), (0, "4 passed, 0 failed\n"));
    assert!(errors.contains("own.rules:1: warning: rule `hidden` has no witness: its left side never"), "{errors}");
    assert!(errors.contains("own.rules:2: warning: rule `repeat` has no witness: wherever it applied"), "{errors}");
    assert!(errors.contains("rule `expanded` has no witness") && !errors.contains("useful"), "{errors}");
}

/// The rules that are discovered from one expression, and the cycles of others with those rules.
fn discovered(options: &[&str], from: &str, others: &[&str]) -> (String, Vec<u64>) {
    let (status, rules, errors) = run(&[&["rules", "discover", "-e", from], options].concat(), &[]);
    assert_eq!(status, 0, "{errors}");
    let options: Vec<&str> = options.iter().copied().filter(|option| !option.starts_with("--llc")).collect();
    let arguments = [&["opt", "others.dag", "--emit", "json", "--rules", "found.rules"], &options[..]].concat();
    let others = others.join("\n");
    let (status, out, errors) =
        run(&arguments, &[("found.rules", rules.as_bytes()), ("others.dag", others.as_bytes())]);
    assert_eq!((status, errors.as_str()), (0, ""), "{rules}");
    let cycles = |line: &str| serde_json::from_str::<serde_json::Value>(line).unwrap()["after"]["cycles"].as_u64();
    (rules, out.lines().filter_map(cycles).collect())
}

#[test]
fn a_discovered_rule_holds_for_other_constants_and_only_where_it_is_true() {
    let others = ["(and (lshr a 11) 0x7f)", "(and (lshr a 3) 0x1ffff)", "(and (lshr a 5) 0x3fd)"];
    let (rules, cycles) = discovered(&["--no-builtin-rules"], "(and (lshr a 5) 0x3ff)", &others);
    assert!(rules.contains("(ubfe ?x #a (ctpop #b))") && rules.contains("(width ?x 16 32"), "{rules}");
    assert_eq!(cycles, [1, 1, 2]);
}

#[test]
fn a_discovered_rule_asks_no_more_of_a_value_than_it_needs() {
    let others = ["(uitofp (lshr a 24))", "(uitofp (lshr a 23))"];
    let narrow = "(dag f (in (a i32 (zeros 0xfffff000)) (b i32 (zeros 0xffffff00))) (out (mul a b)))";
    let (rules, cycles) =
        discovered(&["--no-builtin-rules"], narrow, &["(mul (lshr a 9) (lshr b 9))", "(mul a (lshr b 9))"]);
    assert_eq!(cycles, [3, 5], "{rules}");
    let (rules, cycles) = discovered(&["--no-builtin-rules", "--mcpu=tahiti"], others[0], &others);
    assert_eq!(cycles, [1, 5], "{rules}");
}

#[test]
fn a_discovered_rule_names_the_mode_that_it_needs() {
    let others =
        ["(fadd (fmul x y) z)", "(dag kept (denormals ieee) (in (x f32) (y f32) (z f32)) (out (fadd (fmul x y) z)))"];
    let (rules, cycles) = discovered(&["--no-builtin-rules", "--denormals=flush"], others[0], &others);
    assert!(rules.contains("(flushes ?x)"), "{rules}");
    assert_eq!(cycles, [1, 2]);
}

#[test]
fn what_passes_the_vectors_by_luck_or_is_derived_already_gives_no_rule() {
    for expression in ["(select (icmp eq (xor a (lshr a 7)) 0x12345) b a)", "(and (lshr a 5) 0x3ff)"] {
        let (rules, _) = discovered(&[], expression, &[expression]);
        assert!(!rules.contains("(rule "), "{rules}");
    }
}

#[test]
fn discovered_rules_come_in_order_of_worth_for_any_number_of_threads() {
    let batch = b"(ashr (shl a 8) 16) (add (shl a 3) b) (xor (add (shl a 5) b) c) (add (shl (or a c) 7) b)";
    let found =
        |jobs| run(&["rules", "discover", "batch.dag", "--no-builtin-rules", "-j", jobs], &[("batch.dag", batch)]).1;
    let rules = found("1");
    let savings: Vec<&str> =
        rules.lines().filter_map(|line| line.strip_prefix("; Saves ")?.split('.').next()).collect();
    assert_eq!(savings, ["3", "1"], "{rules}");
    assert_eq!(rules, found("3"));
}

#[test]
fn what_is_too_long_to_enumerate_is_learnt_from_llc() {
    let Some(_) = crate::common::tools::or_skip("llc-22", Command::new("llc-22").arg("--version").output()) else {
        return;
    };
    let swap = "(or (or (shl a 24) (lshr a 24)) (or (and (shl a 8) 0xff0000) (and (lshr a 8) 0xff00)))";
    let (_, alone) = discovered(&["--no-builtin-rules"], swap, &[swap]);
    let (rules, taught) = discovered(&["--no-builtin-rules", "--llc=llc-22"], swap, &[swap]);
    assert!(rules.contains("(perm ") && taught < alone, "{alone:?} {taught:?} {rules}");
}

#[test]
fn a_glob_is_not_blamed_for_rules_that_were_refused_or_switched_off() {
    let files = [("broken.rules", &b"(rule mine (ad ?x 0) ?x)"[..]), ("unsound.rules", UNSOUND.as_bytes())];
    for arguments in [
        "rules check --rules broken.rules --only broken",
        "rules list --rules absent.rules --only absent",
        "rules stats -e (not\ta) --rules broken.rules --rule mine",
        "explain -e (not\ta) --rules unsound.rules --why-not rare",
        "opt -e (not\ta) --rules broken.rules --disable mine",
        "compare -e (not\ta) --rules broken.rules --disable mine",
    ] {
        let (status, _, errors) = run(&arguments.split(' ').collect::<Vec<_>>(), &files);
        assert!(status == 1 && errors.ends_with("mend the errors above first\n"), "{arguments}: {errors}");
    }
    let (status, _, errors) = run(&["rules", "list", "--disable", "lshl-add", "--only", "lshl-add"], &[]);
    assert!(status == 2 && errors.contains("matches only rules that are switched off"), "{errors}");
}
