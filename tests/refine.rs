//! The refinement query proves what is right, and finds what is wrong however rare it is.

use std::process::Command;
use std::time::Duration;

use fastrand::Rng;

use crate::check::pairs;
use crate::common::random::{RandomDag, check};
use crate::ir::{Dag, FloatMode};
use crate::lower::prepare;
use crate::optimise::{Optimiser, Options};
use crate::read::{InputFormat, read_all, units};
use crate::rules::{RuleFile, Rules};
use crate::verify::Semantics;
use crate::verify::output::{self, Assurance};
use crate::verify::refine::{Query, Side, Verdict};

/// Far more than any of these proofs needs.
const PATIENCE: Duration = Duration::from_secs(600);

fn read(text: &str) -> Dag {
    read_all(text, InputFormat::Sexpr, FloatMode::default()).remove(0).unwrap()
}

fn query<'d>(source: &'d Dag, target: &'d Dag) -> Query<'d> {
    let target = Side { dag: target, semantics: Semantics::Machine };
    Query { source: Side { dag: source, semantics: Semantics::Strict }, target }
}

#[test]
fn each_pair_gets_the_verdict_above_it() {
    let text = include_str!("soundness/pairs.ll");
    let wanted: Vec<&str> = text.lines().filter_map(|line| line.strip_prefix("; verdict: ")).collect();
    let pairs = pairs(units(text, InputFormat::Llvm));
    assert_eq!(pairs.len(), wanted.len());
    let wrong = pairs.iter().zip(wanted).filter_map(|(pair, wanted)| {
        let verdict = pair.check("pairs.ll", FloatMode::default(), Some(PATIENCE)).to_string();
        (!verdict.starts_with(wanted)).then(|| format!("{}: {verdict}", pair.name))
    });
    assert_eq!(wrong.collect::<Vec<_>>(), [""; 0]);
}

#[test]
fn a_fault_on_one_input_is_found_by_proof() {
    for (ty, key) in [("i32", 0x5bd1_e995u64), ("i64", 0x9e37_79b9_7f4a_7c15), ("i27", 0x3c6_ef37)] {
        let dag = |result: &str| read(&format!("(dag f (in (a {ty}) (b {ty})) (out {result}))"));
        let is_rare = format!("(and (eq (xor a (lshr a 3)) {key}) (eq (add a b) 12345))");
        let (source, target) = (dag("(sub a b)"), dag(&format!("(select {is_rare} a (sub a b))")));
        assert_eq!(query(&source, &target).test(Query::BATCHES), Verdict::Tested);
        let Verdict::Wrong(example) = query(&source, &target).prove(PATIENCE) else { panic!("{ty}") };
        assert_eq!(example.found, Some(example.inputs[0]));
        assert_ne!(example.found, Some(example.expected));
    }
}

#[test]
fn the_target_must_be_right_for_all_garbage() {
    let source = read("(dag f (in (a i16)) (out (lshr a 3)))");
    let target = |word| read(&format!("(dag f (in (a i16) (junk i16)) (out (lshr {word} 3)))"));
    assert_eq!(query(&source, &target("(and (pair a junk) 0xffff)")).prove(PATIENCE), Verdict::Proved);
    let Verdict::Wrong(example) = query(&source, &target("(pair a junk)")).test(1) else { panic!() };
    assert_eq!(example.to_string(), "with a = 0x0, junk = 0x1, result 1 should be 0x0, but is 0x2000");
}

#[test]
fn long_sums_and_split_products_are_proved() {
    let cases = [
        ("(add (add (add a b) (add c d)) (add (shl e 3) f))", "(add (add (add f (mul e 8)) (add d a)) (add c b))"),
        ("(add (mul a b) a)", "(mul a (add b 1))"),
        (
            "(mul a b)",
            "(add (mul (and a 0xffff) (and b 0xffff)) (shl (add (mul (lshr a 16) b) (mul a (lshr b 16))) 16))",
        ),
    ];
    for (source, target) in cases {
        let [source, target] = [source, target].map(|result| read(&format!("(dag f (in a b c d e f) (out {result}))")));
        assert_eq!(query(&source, &target).prove(PATIENCE), Verdict::Proved);
    }
}

/// Sums over so few bits that all inputs can be tried, with subterms that are shared, reordered and slightly wrong.
#[test]
fn proofs_agree_with_trying_every_input() {
    fn term(rng: &mut Rng, terms: &[String]) -> String {
        let [a, b] = [(); 2].map(|()| &terms[rng.usize(..terms.len())]);
        let constant = [1, 3, 16, 0xffff, 0x1_0000, 0x8000_0001, 0xffff_ffffu32][rng.usize(..7)];
        match rng.u8(..12) {
            0 | 1 => format!("(add {a} {b})"),
            2 => format!("(sub {a} {b})"),
            3 => format!("(mul {a} {b})"),
            4 => format!("(mul {a} {constant})"),
            5 => format!("(shl {a} {})", [1, 16, 31][rng.usize(..3)]),
            6 => format!("(xor {a} {constant})"),
            7 => format!("(pair (trunc i16 {a}) (add (hi {a}) (trunc i16 {b})))"),
            8 => format!("(zext i32 (mul (trunc i16 {a}) (hi {b})))"),
            9 => format!("(add (mulhu {a} {b}) {b})"),
            10 => format!("(addc {a} {b} (carry {b} {constant}))"),
            _ => format!("(or (shl {a} 16) (and {b} 0xffff))"),
        }
    }
    let mut rng = Rng::with_seed(1);
    for _ in 0..30 {
        let (mut lets, mut terms) = (String::new(), vec!["x".to_owned(), "y".to_owned()]);
        for number in 0..10 {
            lets += &format!("(let t{number} {})", term(&mut rng, &terms));
            terms.push(format!("t{number}"));
        }
        let dag = |result: &str| {
            let inputs =
                "(in (a i3) (b i3)) (let x (mul (sext i32 a) 0x4001)) (let y (fshl (zext i32 b) (zext i32 b) 30))";
            read(&format!("(dag f {inputs} {lets} (out {result}))"))
        };
        let mixed = terms.iter().fold("x".to_owned(), |all, term| format!("(xor {all} {term})"));
        let source = dag(&mixed);
        let value = |bits: u64| crate::common::evaluate::evaluate(&source, &[bits & 7, bits >> 3])[0][0].unwrap();
        let table = (0..64).fold("0".to_owned(), |rest, bits| {
            format!("(select (and (eq a {}) (eq b {})) {} {rest})", bits & 7, bits >> 3, value(bits))
        });
        let target = dag(&format!("(add (and x 0) {table})"));
        assert_eq!(query(&source, &target).prove(PATIENCE), Verdict::Proved, "{lets}");
    }
}

#[test]
fn a_product_with_a_power_of_two_is_told_from_its_neighbours() {
    let dag = |result: &str| read(&format!("(dag f (in (x f64) (c i1) (n i32)) (out {result}))"));
    let product = dag("(fmul x (select c 0.25 1.0))");
    assert_eq!(query(&product, &dag("(ldexp x (select c -2 0))")).prove(PATIENCE), Verdict::Proved);
    let rarely_wrong = dag("(ldexp x (select c (select (eq (mul n 0x10193) 0x5bd1e995) -1 -2) 0))");
    assert!(matches!(query(&product, &rarely_wrong).prove(PATIENCE), Verdict::Wrong(_)));
}

#[test]
fn random_code_is_never_refuted() {
    fn property(RandomDag(dag): RandomDag) -> bool {
        let options = Options { proof_time: Some(Duration::from_millis(100)), ..Options::default() };
        Optimiser::new(Rules::built_in(), options).optimise(&dag).is_ok()
    }
    check(60, property as fn(RandomDag) -> bool);
}

#[test]
fn proving_an_output_catches_a_rule_that_tests_miss() {
    let dag = read("(umin (xor (mul (add a b) 0x01000193) 0x5bd1e995) 1)");
    let mut rules = Rules::built_in();
    assert_eq!(rules.read(&RuleFile::new("planted.rules".into(), "(rule planted (umin (xor ?x #c) 1) 1)")), []);
    let wrong = Optimiser::new(rules, Options::default()).optimise(&dag).expect("the tests miss it");
    let prepared = prepare(&dag, wrong.processor).unwrap();
    let error = output::prove(&prepared, &wrong.code, PATIENCE).unwrap_err().to_string();
    assert!(error.contains("should be 0x0, but the code gives 0x1"), "{error}");

    let right = Optimiser::new(Rules::built_in(), Options::default()).optimise(&dag).unwrap();
    assert_eq!(output::prove(&prepared, &right.code, PATIENCE), Ok(Assurance::Proved));
}

/// The status, standard output and standard error of a run that is given a file with this text.
fn run(arguments: &[&str], text: &str) -> (i32, String, String) {
    let folder = tempfile::tempdir().unwrap();
    std::fs::write(folder.path().join("in.ll"), text).unwrap();
    let output = Command::new(env!("CARGO_BIN_EXE_gcnsat")).current_dir(&folder).args(arguments).output().unwrap();
    let [out, errors] = [output.stdout, output.stderr].map(|bytes| String::from_utf8(bytes).unwrap());
    (output.status.code().unwrap(), out, errors)
}

fn function(name: &str, operation: &str) -> String {
    format!("define i8 @{name}(i8 %x) {{\n  %r = {operation}\n  ret i8 %r\n}}\n")
}

#[test]
fn check_writes_a_verdict_for_each_pair() {
    let right = function("src", "mul i8 %x, 2") + &function("tgt", "shl i8 %x, 1");
    assert_eq!(
        run(&["check", "in.ll"], &right),
        (0, "src: tested\n".into(), "0 proved, 1 tested, 0 wrong, 0 undecided\n".into())
    );

    let wrong = function("src", "sdiv i8 %x, 2") + &function("tgt", "ashr i8 %x, 1");
    let text = [right, wrong, function("src_alone", "add i8 %x, 1")].concat();
    let (status, out, _) = run(&["check", "in.ll", "--prove", "--timeout", "600", "--format", "json"], &text);
    let lines = [
        r#"{"name":"src","verdict":"proved"}"#,
        concat!(
            r#"{"name":"src.2","verdict":"wrong","reason":"with x = 0xff, result 1 should be 0x0, but is 0xff","#,
            r#""input":"x = 0xff","result":"result 1","expected":"0x0","actual":"0xff"}"#
        ),
        r#"{"name":"src_alone","verdict":"undecided","reason":"there is no `@tgt_alone`"}"#,
    ];
    assert_eq!((status, out.lines().collect::<Vec<_>>()), (1, lines.to_vec()));
    assert_eq!(run(&["check", "in.ll"], &function("f", "add i8 %x, 1")).0, 1);
}

#[test]
fn opt_says_what_it_has_proved() {
    let text = function("f", "mul i8 %x, 5");
    let prove = ["opt", "in.ll", "--prove", "--timeout", "600"];
    assert!(run(&prove, &text).1.contains("\t; proved for all inputs\n"));
    assert!(run(&[&prove[..], &["--emit", "json"]].concat(), &text).1.contains(r#""verdict":"proved""#));
    assert!(!run(&["opt", "in.ll", "--emit", "json"], &text).1.contains("verdict"));
}

#[test]
fn explain_compares_halves_that_are_passed_as_floats() {
    for (first, second) in [("(fadd a b)", "(fadd b a)"), ("(fmul a (fneg b))", "(fmul (fneg b) a)")] {
        let [first, second] =
            [first, second].map(|result| format!("(dag f (convention callable) (in (a f16) (b f16)) (out {result}))"));
        let (status, out, _) = run(&["explain", "--mcpu", "gfx600", "-e", &first, "--to", &second], "");
        assert!(status == 0 && out.contains("\nEqual"), "{out}");
    }
}
