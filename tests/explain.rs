//! Explanations and surveys of rules: replayed on random DAGs, and as a user meets them.

use std::process::Command;
use std::sync::LazyLock;

use egg::{EGraph, Language};
use serde_json::Value;

use crate::common::random::{RandomDag, check};
use crate::explain::trace::Trace;
use crate::explain::{page, story};
use crate::ir::float::Format;
use crate::ir::{Concrete, Domain, Id, Node, Op, Word};
use crate::optimise::{Optimiser, Options};
use crate::read::{self, read_all};
use crate::rules::Rules;
use crate::verify::Values;

static OPTIMISER: LazyLock<Optimiser> = LazyLock::new(|| Optimiser::new(Rules::built_in(), Options::default()));

/// Both sides of each step have the same value, wherever the input keeps its promises.
fn replay_values(trace: &Trace) {
    let (history, nodes) = (&trace.history, trace.history.terms.nodes());
    let (mut draws, mut machine) = (Values::new(1, nodes), Concrete(history.mode));
    for _ in 0..16 {
        // `None` is a value that the hardware or a broken promise leaves open.
        let mut values: Vec<Option<Word>> = Vec::new();
        let mut is_promised = true;
        for (node, facts) in nodes.iter().zip(&history.own_facts) {
            let is_open = |id: &Id| {
                let is_nan =
                    |word: Word| nodes[usize::from(*id)].op.is_arithmetic() && Format::of(word.width).is_nan(word.bits);
                values[usize::from(*id)].filter(|&word| !is_nan(word))
            };
            let value = match node.op {
                Op::Const => Some(machine.constant(node.width, node.payload())),
                Op::Input => Some(machine.constant(32, draws.any(32) & facts.max() | facts.ones)),
                op if op.is_opaque() => None,
                op => node
                    .operands()
                    .iter()
                    .map(is_open)
                    .collect::<Option<Vec<_>>>()
                    .map(|it| machine.apply(op, node.width, &it)),
            };
            is_promised &= value.is_none_or(|word| facts.admit(word.bits) || node.op.is_arithmetic());
            values.push(value);
        }
        for step in
            trace.used.iter().map(|&step| &history.steps[step]).filter(|step| is_promised && !step.is_licensed())
        {
            if let [Some(left), Some(right)] = [step.left, step.right].map(|term| values[usize::from(term)]) {
                let is_nan = |word: Word| Format::try_of(word.width).is_some_and(|format| format.is_nan(word.bits));
                let is_arithmetic = [step.left, step.right].iter().any(|&term| history.terms[term].op.is_arithmetic());
                assert!(left == right || (is_arithmetic && is_nan(left) && is_nan(right)), "{step:?}");
            }
        }
    }
}

/// In an e-graph that knows no rule, the steps alone lead from the input to the code.
fn replay_equalities(trace: &Trace) {
    let (mut egraph, mut ids) = (EGraph::<Node, ()>::default(), Vec::new());
    for node in trace.history.terms.nodes() {
        let mut node = node.map_children(|operand| ids[usize::from(operand)]);
        ids.push(egraph.add(node));
        if node.op.commutes() {
            node.children_mut().swap(0, 1);
            let mirrored = egraph.add(node);
            egraph.union(ids[ids.len() - 1], mirrored);
        }
    }
    for step in trace.used.iter().map(|&step| &trace.history.steps[step]).filter(|step| !step.is_licensed()) {
        egraph.union(ids[usize::from(step.left)], ids[usize::from(step.right)]);
    }
    egraph.rebuild();
    assert_eq!(trace.results.len(), trace.saturated.imported.roots.len());
    for ends in &trace.results {
        let [input, code] = ends.map(|term| egraph.find(ids[usize::from(term)]));
        assert_eq!(input, code);
    }
}

/// The term of each instruction is built over the terms of the registers that it reads.
fn check_coverage(trace: &Trace) {
    let (selection, terms) = (trace.choice.selection, &trace.history.terms);
    for (goal, number) in trace.choice.cover.choices.iter().enumerate() {
        let (Some(number), Some(term)) = (number, trace.computed[goal]) else { continue };
        let Some(inst) = selection.actions[*number as usize].instruction() else { continue };
        let below = terms.cone([term]);
        for read in inst.reads().filter(|&read| selection.keys[read as usize].class().is_some()) {
            assert!(
                below.contains(&trace.computed[read as usize].unwrap()),
                "{} in\n{}",
                inst.row.mnemonic,
                trace.optimised.code
            );
        }
    }
}

#[test]
fn each_step_holds_and_the_steps_lead_to_the_code_of_opt() {
    fn property(RandomDag(mut dag): RandomDag) -> bool {
        let processors: Vec<_> = crate::common::distinct_processors().collect();
        dag.processor = Some(processors[dag.nodes.len() % processors.len()].name.to_owned());
        let traced = Trace::record(&OPTIMISER, &dag, |trace| {
            replay_values(trace);
            replay_equalities(trace);
            check_coverage(trace);
            trace.optimised.code.to_string()
        });
        traced == OPTIMISER.optimise(&dag).map(|optimised| optimised.code.to_string())
    }
    check(300, property as fn(RandomDag) -> bool);
}

#[test]
fn selection_records_what_modifiers_and_packed_instructions_cover() {
    let read = |text| read_all(text, read::InputFormat::of_text(text).unwrap(), Default::default());
    let texts = [
        include_str!("files/real-code.ll"),
        include_str!("files/idioms.ll"),
        include_str!("files/combines/fneg.ll"),
        include_str!("files/combines/lds.dag"),
    ];
    for mut dag in texts.into_iter().flat_map(read).flatten() {
        for processor in ["gfx803", "gfx950"] {
            dag.processor = Some(processor.to_owned());
            let _ = Trace::record(&OPTIMISER, &dag, |trace| check_coverage(trace));
        }
    }
}

#[test]
fn any_dag_can_be_asked_about_every_rule_and_drawn() {
    fn property(RandomDag(dag): RandomDag) -> bool {
        let all: Vec<usize> = (0..OPTIMISER.rules().rewrites().count()).collect();
        let is_whole =
            |trace: &mut Trace| page::page(trace).is_ok() && story::explain(trace, &all).contains("\nafter: ");
        Trace::record(&OPTIMISER, &dag, is_whole).unwrap_or(true)
    }
    check(12, property as fn(RandomDag) -> bool);
}

/// The status, and standard output followed by standard error.
fn run(arguments: &[&str]) -> (i32, String) {
    let output = Command::new(env!("CARGO_BIN_EXE_gcnsat")).args(arguments).output().unwrap();
    (output.status.code().unwrap(), String::from_utf8([output.stdout, output.stderr].concat()).unwrap())
}

fn says(arguments: &[&str], status: i32, parts: &[&str]) {
    let (found, text) = run(arguments);
    assert!(found == status && parts.iter().all(|part| text.contains(part)), "{arguments:?}: {found}\n{text}");
}

fn rows(arguments: &[&str]) -> Vec<Value> {
    serde_json::from_str(&run(&[&["rules"], arguments, &["--format", "json"]].concat()).1).unwrap()
}

const FIELD: &str = "(sra (or (shl x 17) (shl y 19)) 17)";

#[test]
fn a_step_gives_only_the_facts_that_its_condition_needs() {
    let parts =
        ["mul-u24  rules/multiply.rules:", "because bits 24-31 of t1 are 0; bits 24-31 of t2 are 0", "before: "];
    says(&["explain", "-e", "(mul (lshr a 8) (and b 0xffff))"], 0, &parts);
}

#[test]
fn the_code_is_traced_through_its_own_constants_and_through_paired_instructions() {
    says(&["explain", "-e", "(select (class a 0x36f) b c)"], 0, &["class-of-either-sign  rules/"]);
    let pair = "(dag f (in (a f32) (b f32) (c f32) (d f32)) (out (fmul a c) (fmul b d)))";
    says(&["explain", "-e", pair, "--mcpu", "gfx90a"], 0, &["v_pk_mul_f32", "; t1 = (fmul a c)"]);
}

#[test]
fn why_not_names_the_condition_the_mode_the_flag_or_the_winner() {
    for (expression, rule, answer) in [
        ("(mul a (lshr b 8))", "mul-u24", "is a, of which nothing is known"),
        ("(fadd (fadd a a) b)", "mad-from-doubled-add-f32", "only where f32 denormals are flushed"),
        ("(fadd a 0.0)", "unsigned-zero-sum", "lacks the flag `nsz`"),
        ("(add a b)", "lshl-add", "the e-graph has no `shl`"),
        ("(add (and a 0xff) (shl b 8))", "lshl-add", "lost in extraction to v_add_u32"),
        ("(add (and a 0xff) (shl b 8))", "lshl-add", "v_add_u32_e32 t3, t1, t2  (1 cycle more in all)"),
        ("(add a b)", "trace-bytes", "found nothing to change"),
    ] {
        says(&["explain", "-e", expression, "--why-not", rule], 0, &[answer]);
    }
    says(&["explain", "-e", "(add a b)", "--why-not", "lshl-ad"], 2, &["did you mean"]);
}

#[test]
fn near_misses_and_limits_are_reported() {
    says(&["explain", "-e", "(fadd (fadd a a) b)"], 0, &["flushing f32 denormals saves 1 cycle (mad-from-"]);
    says(&["explain", "-e", "(fadd (fmul a b) 0.0)"], 0, &["`nsz` on (fadd (fmul a b) 0.0) saves 1 cycle"]);
    let parts = ["Stopped at the iteration limit", "most nodes added by", "`--effort max --extractor greedy` saves"];
    says(&["explain", "-e", FIELD, "--iter-limit", "1"], 0, &parts);
}

#[test]
fn two_expressions_are_joined_refuted_or_left_open() {
    let to = |other, status, parts: &[&str]| says(&["explain", "-e", "(mul a 5)", "--to", other], status, parts);
    to("(add (shl a 2) a)", 0, &["Equal, by these rewrites", "as written: cycles 4", "as written: cycles 2"]);
    to("(add (shl a 2) b)", 0, &["Not equal: with a = "]);
    to("(add (shl a 2)", 1, &["`--to` cannot be read", "<to>:1:"]);
    to("(dag f (in (a i64)) (out a))", 1, &["widths of their results"]);
    says(&["explain", "-e", "(mul a 5)", "--to", "(add (shl a 2) a)", "--disable", "*"], 0, &["No rule joins them"]);
}

#[test]
fn ablation_agrees_with_disabling() {
    let path = "tests/files/combines/sign-bfe.ll";
    let cycles = |options: &[&str]| -> i64 {
        let records = run(&[&["opt", "--emit", "json", path], options].concat()).1;
        records
            .lines()
            .map(|line| serde_json::from_str::<Value>(line).unwrap()["after"]["cycles"].as_i64().unwrap())
            .sum()
    };
    let (rows, with_all) = (rows(&["ablate", path]), cycles(&[]));
    assert!(rows.iter().any(|row| row["name"] == "sign-bfe" && row["lost"].as_i64() > Some(0)));
    for row in rows {
        assert_eq!(row["lost"], cycles(&["--disable", row["name"].as_str().unwrap()]) - with_all, "{row}");
    }
}

#[test]
fn procedures_are_listed_counted_ablated_and_explained() {
    let chain = "(xor (xor (xor (xor (xor a b) c) d) e) a)";
    assert_eq!(rows(&["list", "--only", "regroup-chain"])[0]["group"], "procedures");
    assert_eq!(rows(&["stats", "-e", chain, "--rule", "regroup-chain"])[0]["uses"], 1);
    assert!(rows(&["ablate", "-e", chain, "--rule", "procedures"])[0]["lost"].as_i64() > Some(0));
    let product = "(mul (ashr (shl a 8) 8) (ashr (shl b 8) 8))";
    says(&["explain", "-e", product], 0, &["mul-i24  rules/", "skip-unread-bits  src/"]);
    says(&["explain", "-e", chain], 0, &["regroup-chain  src/saturate/procedures"]);
}

#[test]
fn growth_is_counted_by_rule_and_iteration_and_plotted() {
    let growth = rows(&["growth", "-e", FIELD, "-e", "(mul a 5)"]);
    let first = growth.iter().find(|row| row["name"] == "sbfe-from-or-of-shifts").unwrap();
    assert!(
        first["iteration"] == 1 && first["dags"] == 2 && first["enodes"].as_u64() > first["nodes"].as_u64(),
        "{first}"
    );
    for counts in rows(&["stats", "-e", FIELD, "-e", "(mul a 5)"]) {
        let own = growth.iter().filter(|row| row["name"] == counts["name"]);
        assert_eq!(counts["nodes"], own.map(|row| row["nodes"].as_u64().unwrap()).sum::<u64>(), "{counts}");
    }
    says(&["rules", "growth", "-e", FIELD], 0, &["import", "sbfe-from-shifts", "e-nodes in all"]);
    says(&["rules", "growth", "-e", FIELD, "--format", "svg"], 0, &["<svg xmlns", "<title>sbfe-from-shifts: "]);
}

#[test]
fn each_command_can_do_without_the_built_in_rules() {
    for (command, trace_of_rules) in [
        (&["opt"][..], "v_bfe_i32"),
        (&["explain"], "sbfe"),
        (&["explore"], "sbfe"),
        (&["export"], "sbfe"),
        (&["rules", "stats"], "sbfe"),
        (&["rules", "growth"], "sbfe"),
        (&["rules", "ablate"], "sbfe"),
        (&["rules", "interactions"], "sbfe"),
    ] {
        let [(_, with), (status, without)] =
            [&[][..], &["--no-builtin-rules"]].map(|flag| run(&[command, &["-e", FIELD], flag].concat()));
        assert!(
            with.contains(trace_of_rules) && status == 0 && !without.contains(trace_of_rules),
            "{command:?}: {without}"
        );
    }
}

#[test]
fn a_rule_can_enable_another_by_a_fact_alone() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("own.rules");
    std::fs::write(&path, "(rule cancel (sub (add (bitreverse ?x) ?y) (bitreverse ?x)) ?y)").unwrap();
    let expression = "(mul (add (sub (add (bitreverse a) (lshr b 20)) (bitreverse a)) 1) (lshr c 9))";
    let found = rows(&["interactions", "-e", expression, "--rules", path.to_str().unwrap(), "--rule", "mul-u24"]);
    assert!(found.iter().any(|row| row["relation"] == "enables-by-fact" && row["second"] == "mul-u24"), "{found:?}");
}

#[test]
fn surveys_do_not_depend_on_threads_and_keep_names_as_text() {
    for survey in ["stats", "ablate", "interactions"] {
        let with = |threads| run(&["rules", survey, "tests/files/combines/byte-extract.ll", "-j", threads]);
        assert_eq!(with("1"), with("3"));
    }
    let dag = format!(r#"(dag =\22x (in (x i32) (y i32)) (out {FIELD}))"#);
    says(&["rules", "ablate", "-e", &dag, "--format", "csv"], 0, &[r#""'=""x""#]);
    says(
        &["rules", "interactions", "-e", &dag, "--format", "dot"],
        0,
        &[r#"-> "sbfe-from-shifts""#, r#"tooltip="=\"x""#],
    );
    says(&["explore", "-e", "(add a b) (sub a b)"], 1, &["choose one with --only"]);
}

/// In a `console` block, `$ cat FILE` shows a file, and any other command must print the lines under it, in order.
/// `...` stands for any text.
fn follow(page: &str) -> tempfile::TempDir {
    let folder = tempfile::tempdir().unwrap();
    let blocks = page.split("\n```console").skip(1).map(|rest| rest.split_once("\n```").unwrap().0);
    let commands: Vec<&str> = blocks.flat_map(|block| block.split("\n$ ").skip(1)).collect();
    assert!(commands.len() > 8);
    for (command, shown) in commands.into_iter().map(|text| text.split_once('\n').unwrap_or((text, ""))) {
        let words = shlex::split(command).unwrap();
        if words[0] == "cat" {
            std::fs::write(folder.path().join(&words[1]), shown).unwrap();
            continue;
        }
        let output =
            Command::new(env!("CARGO_BIN_EXE_gcnsat")).current_dir(&folder).args(&words[1..]).output().unwrap();
        let printed = String::from_utf8([output.stderr, output.stdout].concat()).unwrap();
        let started = if printed.contains("pip install") { Err(&printed) } else { Ok(()) };
        let Some(()) = crate::common::tools::or_skip("an SMT solver", started) else { continue };
        assert_eq!(output.status.success(), !shown.contains("error:"), "{command}\n{printed}");
        let squeezed = |text: &str| text.split_whitespace().collect::<Vec<_>>().join(" ");
        let (all, mut at) = (squeezed(&printed), 0);
        for part in shown.split("...").map(squeezed) {
            at += all[at..].find(&part).unwrap_or_else(|| panic!("`{command}` did not print `{part}`:\n{printed}"))
                + part.len();
        }
    }
    folder
}

#[test]
fn the_tutorial_does_what_it_says() {
    assert!(follow(include_str!("../docs/tutorial.md")).path().join("mix.html").exists());
}

#[test]
fn the_stages_do_what_the_manual_says() {
    let page = include_str!("../docs/stages.md");
    let cover = std::fs::read_to_string(follow(page).path().join("cover.json")).unwrap();
    let candidates = page.lines().filter_map(|line| line.split("| `v_").nth(1)?.split('`').next());
    assert_eq!(candidates.filter(|name| cover.contains(&format!("\"v_{name}\""))).count(), 9, "{cover}");
}
