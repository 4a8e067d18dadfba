//! The fast check and the prover accept sound rules and refute unsound ones.

mod common;

use std::time::Duration;

use gcnsat::internals::ir::float::Format;
use gcnsat::internals::ir::{Concrete, Domain, FloatMode, Op, Word};
use gcnsat::internals::rules::{RuleFile, Rules};
use gcnsat::internals::verify::Values;
use gcnsat::internals::verify::proof::{
    Admission, Answer, Cache, Detail, Prover, Script, Solver, SolverOptions, Verdict,
};
use gcnsat::internals::verify::rule::{Fault, check};

fn rules(text: &'static str) -> Rules {
    let mut rules = Rules::empty();
    assert_eq!(rules.read(&RuleFile::new("test.rules".into(), text)), []);
    rules
}

fn solver(timeout: Duration) -> Option<Solver> {
    common::tools::or_skip("an SMT solver", Solver::start(&SolverOptions { command: None, timeout }))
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
        assert!(matches!(verdict, Verdict::Undecided(_)), "{}: {verdict:?}", rule.name);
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
        let Verdict::Refuted(Fault::Unsound(example)) = verdict else { panic!("{}: {verdict:?}", rule.name) };
        assert_ne!(example.left, example.right, "{}", rule.name);
    }
    assert_eq!(prover.prove(&rules(VACUOUS)[0]).unwrap(), Verdict::Refuted(Fault::Vacuous));
}

#[test]
fn the_prover_proves_sound_rules() {
    let mut prover = prover();
    for rule in [rules(PRODUCTS), rules(SUBTLE)].iter().flat_map(Rules::iter) {
        assert_eq!(prover.prove(rule).unwrap(), Verdict::Proved, "{}", rule.name);
    }
}

#[test]
fn export_and_evaluation_agree_on_each_core_operator() {
    let Some(mut solver) = solver(PATIENCE) else { return };
    let mut values = Values::new(1, &[]);
    for &op in Op::ALL.iter().filter(|op| op.is_core() && !op.is_opaque()) {
        for (width, operand_widths) in common::shapes::of(op, &[1, 8, 13, 16, 32, 64]) {
            for flushes in [false, true] {
                let mode = FloatMode { flush_f32: flushes, flush_f16_f64: flushes, ..FloatMode::default() };
                let (mut script, mut cases) = (Script::new(mode, Detail::Exact), Vec::new());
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
                let Answer::Sat(found) = solver.check(&script.query(&[], &names), &names).unwrap() else { panic!() };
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
        for (width, widths) in common::shapes::of(op, &[]).into_iter().filter(|shape| (op, shape.0) != (Op::Fma, 64)) {
            let mut script = Script::new(FloatMode::default(), Detail::Exact);
            let operands: Vec<_> = widths.iter().map(|&width| script.unknown(width)).collect();
            let [exact, lawful] = [Detail::Exact, Detail::ExactByLaws].map(|detail| {
                script.detail = detail;
                let result = script.apply(op, width, &operands);
                script.as_float(result)
            });
            let query = script.query(&[format!("(distinct {exact} {lawful})")], &[]);
            assert_eq!(solver.check(&query, &[]).unwrap(), Answer::Unsat, "{op:?} at {width}");
        }
    }
}
