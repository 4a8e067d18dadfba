//! The fast check and the prover accept sound rules and refute unsound ones.

use std::time::Duration;

use crate::ir::Id;
use crate::ir::float::Format;
use crate::ir::{Concrete, Domain, FloatMode, Op, Word};
use crate::pattern::Pattern;
use crate::rules::{RuleFile, Rules};
use crate::verify::Values;
use crate::verify::proof::{
    Admission, Cache, CostlyOperators, Prover, RuleVerdict, Script, Solver, SolverAnswer, SolverOptions,
};
use crate::verify::rule::{Fault, check};

fn rules(text: &'static str) -> Rules {
    let mut rules = Rules::empty();
    assert_eq!(rules.read(&RuleFile::new("test.rules".into(), text)), []);
    rules
}

fn solver(timeout: Duration) -> Option<Solver> {
    crate::common::tools::or_skip("an SMT solver", Solver::start(&SolverOptions { command: None, timeout }))
}

fn prover() -> Prover {
    Prover::new(&SolverOptions { command: None, timeout: PATIENCE }, Cache::default()).unwrap()
}

const PATIENCE: Duration = Duration::from_secs(300);
const TRAPS: &str = include_str!("soundness/traps.rules");
const PRODUCTS: &str = include_str!("soundness/products.rules");

/// Tight conditions, and the freedoms that NaNs leave.
const SUBTLE: &str = "
    (rule one-solution (add ?x #a) (add ?x 0x12345678) :if (eq (xor (add #a 0x1111) 0x55) 0x123467dc))
    (rule both-may-be-nan (canonicalize (fneg (fmul ?a ?b))) (fmul (fneg ?a) ?b))
    (rule one-term-one-nan (xor (fadd ?a ?b) (fadd ?b ?a)) 0)
    (rule nan-is-quiet (class (fadd ?a ?b) is-snan) 0)
    (rule same-reciprocal (rcp (canonicalize ?a)) (rcp ?a))
    (rule dead-at-one-width (lshr (shl ?x #n) #n) (and ?x (lshr -1 #n)) :if (eq #n 20) (ult #n (bits ?x)))";

/// Each is true of the exact function, and nobody knows whether of the hardware's.
const ESTIMATES: &str = "
    (rule odd-reciprocal (rcp:32 (fneg ?x)) (fneg (rcp ?x)))
    (rule odd-sine (amdgcn.sin:16 (fneg ?x)) (fneg (amdgcn.sin ?x)))
    (rule exact-reciprocal (rcp:32 #c) (canonicalize 0.5) :if (eq #c 2.0))";

const VACUOUS: &str = "(rule never (add ?x #c) ?x :if (ult #c 3) (ugt #c 5))";

#[test]
fn sound_rules_pass_the_check() {
    for rule in [Rules::built_in(), rules(PRODUCTS), rules(SUBTLE)].iter().flat_map(Rules::iter) {
        check(rule).unwrap_or_else(|fault| panic!("{}", rule.error(fault)));
    }
}

#[test]
fn the_check_catches_each_trap() {
    for rule in rules(TRAPS).iter() {
        assert!(matches!(check(rule), Err(Fault::Unsound(_))), "{}", rule.name);
    }
    assert_eq!(check(&rules(VACUOUS)[0]), Err(Fault::NeverMet));
}

#[test]
fn a_rule_that_rests_on_an_estimate_is_undecided_and_needs_trust() {
    for rule in rules(ESTIMATES).iter() {
        assert_eq!(check(rule), Err(Fault::RestsOnEstimate), "{}", rule.name);
        let verdict = prover().prove(rule).unwrap();
        assert!(matches!(verdict, RuleVerdict::Undecided(_)), "{}: {verdict:?}", rule.name);
    }
    for (trusts, refused) in [(false, 3), (true, 0)] {
        assert_eq!(Admission { trusts, ..Admission::default() }.admit(&mut rules(ESTIMATES), |_| true).len(), refused);
    }
}

#[test]
fn sound_rules_are_admitted_and_no_trap_is_even_on_trust() {
    let admission = Admission { trusts: true, ..Admission::default() };
    let mut traps = rules(TRAPS);
    admission.admit(&mut traps, |_| true);
    assert_eq!(traps.iter().map(|rule| &rule.name).collect::<Vec<_>>(), [""; 0]);
    assert!(Admission::default().admit(&mut rules(SUBTLE), |_| true).is_empty());
}

#[test]
fn the_prover_refutes_each_trap() {
    let mut prover = prover();
    for rule in rules(TRAPS).iter() {
        let verdict = prover.prove(rule).unwrap();
        let RuleVerdict::Refuted(Fault::Unsound(example)) = verdict else { panic!("{}: {verdict:?}", rule.name) };
        assert_ne!(example.left, example.right, "{}", rule.name);
    }
    assert_eq!(prover.prove(&rules(VACUOUS)[0]).unwrap(), RuleVerdict::Refuted(Fault::Vacuous));
}

#[test]
fn the_prover_proves_sound_rules() {
    let mut prover = prover();
    for rule in [rules(PRODUCTS), rules(SUBTLE)].iter().flat_map(Rules::iter) {
        assert_eq!(prover.prove(rule).unwrap(), RuleVerdict::Proved, "{}", rule.name);
    }
}

#[test]
fn export_and_evaluation_agree_on_each_core_operator() {
    let Some(mut solver) = solver(PATIENCE) else { return };
    let mut values = Values::new(1, &[]);
    for &op in Op::ALL.iter().filter(|op| op.is_core() && !op.is_opaque()) {
        for (width, operand_widths) in crate::common::shapes::of(op, &[1, 8, 13, 16, 32, 64]) {
            for flushes in [false, true] {
                let mode = FloatMode { flush_f32: flushes, flush_f16_f64: flushes, ..FloatMode::default() };
                let (mut script, mut cases) = (Script::new(mode, CostlyOperators::Exact), Vec::new());
                for _ in 0..24 {
                    let words: Vec<_> =
                        operand_widths.iter().map(|&width| Word { bits: values.any(width), width }).collect();
                    let terms: Vec<_> = words.iter().map(|word| script.constant(word.width, word.bits)).collect();
                    let result = script.apply(op, width, &terms);
                    cases.push((result.to_string(), Concrete(mode).apply(op, width, &words).bits, words));
                    // A float's other form must say the same as its bits.
                    if Format::try_of(width).is_some() {
                        let expected = Word { bits: cases[cases.len() - 1].1, width };
                        let again = script.op(Op::Canonicalize, [result]).to_string();
                        cases.push((again, Concrete(mode).op(Op::Canonicalize, [expected]).bits, vec![expected]));
                    }
                }
                let names: Vec<_> = cases.iter().map(|case| case.0.clone()).collect();
                let SolverAnswer::Sat(found) = solver.check(&script.query(&[], &names), &names).unwrap() else {
                    panic!()
                };
                for ((_, expected, words), found) in cases.iter().zip(found) {
                    assert_eq!(found, *expected, "{op:?} at {width} of {words:x?} in {mode:?}");
                }
            }
        }
    }
}

/// The solver cannot finish the f64 `fma`, whose one law is that only the product of the factors' signs matters.
#[test]
fn the_laws_that_abstraction_keeps_are_proved() {
    let Some(mut solver) = solver(PATIENCE) else { return };
    for op in [Op::FAdd, Op::FMul, Op::Fma, Op::Ldexp] {
        for (width, widths) in
            crate::common::shapes::of(op, &[]).into_iter().filter(|shape| (op, shape.0) != (Op::Fma, 64))
        {
            let mut script = Script::new(FloatMode::default(), CostlyOperators::Exact);
            let operands: Vec<_> = widths.iter().map(|&width| script.unknown(width)).collect();
            let [exact, lawful] = [CostlyOperators::Exact, CostlyOperators::ExactByLaws].map(|detail| {
                script.detail = detail;
                let result = script.apply(op, width, &operands);
                script.as_float(result)
            });
            let query = script.query(&[format!("(distinct {exact} {lawful})")], &[]);
            assert_eq!(solver.check(&query, &[]).unwrap(), SolverAnswer::Unsat, "{op:?} at {width}");
        }
    }
}

/// The left side, the right side and the conditions of a rule, at each choice of widths.
fn spelled_out(sides: &str) -> Vec<String> {
    fn term(pattern: &Pattern, id: Id) -> String {
        let node = pattern[id];
        let operands: Vec<String> = node.operands().iter().map(|&operand| term(pattern, operand)).collect();
        let inside = if operands.is_empty() { node.payload().to_string() } else { operands.join(" ") };
        format!("({}:{} {inside})", node.op.name(), node.width)
    }
    let mut rules = Rules::empty();
    assert_eq!(rules.read(&RuleFile::new("test.rules".into(), format!("(rule r {sides})"))), []);
    let rule = &rules[0];
    let roots = || [rule.left, rule.right].into_iter().chain(rule.conditions.iter().copied());
    rule.instances.iter().map(|instance| roots().map(|id| term(&instance.pattern, id)).collect()).collect()
}

#[test]
fn rules_take_the_spellings_of_dags() {
    for (typed, plain) in [
        ("(icmp ugt ?a ?b) (ICMP ult ?b ?a)", "(ugt ?a ?b) (ult ?b ?a)"),
        ("(fcmp olt ?a 1) (setcc ?a 1 setolt)", "(fcmp ?a 1.0 4) (fcmp ?a 1 olt)"),
        ("(ISD::SRL:32 ?a 1) (llvm.amdgcn.ubfe ?a 1 31)", "(lshr:32 ?a 1) (ubfe ?a 1 31)"),
        ("(rotr (i32 ?a) 8) (sext_inreg ?a i8)", "(fshr ?a:32 ?a 8) (sbfe ?a 0 8)"),
        ("(fcopysign ?a ?b) (~ (lo (pair ?a ?b)))", "(bfi magnitude ?a ?b) (xor (trunc (pair ?a ?b)) -1)"),
        ("(zext i64 ?a) (sext ?a to i64)", "(zext:64 ?a) (sext ?a)"),
        (
            "(+ ?a ?b (- ?a)) (| (& ?b 1) (^ (<< (>> ?b 1) 1) 0))",
            "(add (add ?a ?b) (sub 0 ?a)) (or (and ?b 1) (xor (shl (lshr ?b 1) 1) 0))",
        ),
        ("(+ ?a ?a) (* ?a 2)", "(add ?a ?a) (mul ?a 2)"),
        ("(+ ?a ?a) (* ?a 2.0)", "(fadd ?a ?a) (fmul ?a 2)"),
        ("(- ?a (- ?b)) (+ (f32 ?a) ?b)", "(fsub:32 ?a (fneg ?b)) (fadd ?a ?b)"),
        ("(* (fabs ?a) 2) (+ ?a ?a) :if (non-negative ?a)", "(fmul (fabs ?a) 2) (fadd ?a ?a) :if (non-negative ?a)"),
        (
            "(let ((t (not ?a)) (?u (shl t 1))) (add t ?u)) (xor ?a 1 2)",
            "(add (xor ?a -1) (shl (not ?a) 1)) (xor (xor ?a 1) 2)",
        ),
    ] {
        assert_eq!(spelled_out(typed), spelled_out(plain), "{typed}");
    }
}

/// Each case is the sides of a bad rule, the text that the error marks, and part of its message or help.
#[test]
fn an_error_in_a_rule_points_at_its_term() {
    for (sides, marked, words) in [
        (
            "(xor (add ?a:16 (zext:32 ?b)) 1) ?a",
            "(add ?a:16 (zext:32 ?b))",
            "1 can have 16 bits; operand 2 can have 32",
        ),
        ("(not ?a:16) (sub (and ?a 0x12345) 1)", "(and ?a 0x12345)", "operand 2 can have 32 or 64 bits"),
        ("(add ?a:16 ?a:32) ?a", "?a:16", "every use of `?a`"),
        ("(add ?a 0x10000:16) ?a", "0x10000:16", "does not fit 16 bits"),
        ("(ult ?a ?b) (sub ?a ?b)", "(sub ?a ?b)", "the left side can have 1 bit"),
        ("(not ?a) ?a :if (add ?a 1)", "(add ?a 1)", "the result must have 1 bit"),
        ("(fmin ?a ?a) ?a", "fmin", "did you mean `minnum`?"),
        ("(icmp lt ?a ?a) 0", "lt", "`ult` or `slt`"),
        ("(setcc ?a ?a setlt) 0", "setcc", "write `icmp` or `fcmp`"),
        ("(add ?a 0) => ?a", "=>", "no arrow"),
        ("(bitcast ?a) ?a", "bitcast", "no rule sees `bitcast`"),
        ("(let ((t ?b)) (not ?a)) ?b", "t", "never used"),
    ] {
        let text = format!("(rule r {sides})");
        let errors = Rules::empty().read(&RuleFile::new("test.rules".into(), text.clone()));
        let report = errors[0].render("test.rules", &text);
        assert!(text[errors[0].span.clone()] == *marked && report.contains(words), "{report}");
    }
}
