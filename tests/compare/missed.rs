//! `gcnsat missed`

use std::fs;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use gcnsat::missed::Search;
use gcnsat::{Llc, Optimiser, input};
use serde_json::Value;

use super::{folder_with, has_llc, run};
use crate::common::tools::{LANGUAGES, clang};

/// `llc` takes three instructions to add a moved bit, and two will do. It loses nothing on the operations around.
const MOVED_BITS: &str = "
(dag once (in a b c) (out (ctpop (add (and (shl (bitreverse a) 1) 0x10000) b)) (sub c a)))
(dag twice (in a b c)
  (let first (add b (and (shl a 3) 0x4000)))
  (out first (add (and (shl first 2) 0x100000) c)))
; It has two such pieces as well, but `llc` wins a cycle back by joining the first sum to the second shift.
(dag joined (in a b c) (out (add (and (shl (add b (and (shl a 3) 0x4000)) 2) 0x100000) c)))
(dag product (in a b) (out (bitreverse (mul a (ctpop b)))))
(dag tie (in a b) (out (sub a b)))";

fn field<'j>(list: &'j Value, name: &str) -> Vec<&'j Value> {
    list.as_array().unwrap().iter().map(|item| &item[name]).collect()
}

#[test]
fn wins_are_cut_down_grouped_and_ranked_and_no_cycle_counts_twice() {
    if !has_llc() {
        return;
    }
    let folder = folder_with(&[("bits.dag", MOVED_BITS)]);
    let found = run(&folder, "missed bits.dag --llc llc-22 --format json -j 1");
    let report = found.json();
    let kinds = &report["kinds"];
    assert_eq!(field(kinds, "shape"), ["(add (and (shl a C) C) b)", "(mul a b)"]);
    assert_eq!(
        (field(kinds, "count"), field(kinds, "lost")),
        (vec![&4.into(), &1.into()], vec![&4.0.into(), &1.0.into()])
    );
    assert_eq!(field(&kinds[0]["sites"], "name"), ["twice", "once", "joined"]);
    assert!(kinds[0]["rules"].as_array().unwrap().contains(&"lshl-add".into()), "{report}");

    let compared = run(&folder, "compare bits.dag --llc llc-22 --format json").json();
    let [theirs, ours] = [0, 1].map(|variant| compared["variants"][variant]["totals"][0]["sum"].as_f64().unwrap());
    assert_eq!(
        (&report["total"], &report["lost"], &report["wins"]),
        (&theirs.into(), &(theirs - ours).into(), &4.into())
    );
    assert_eq!(run(&folder, "missed bits.dag --llc llc-22 --format json -j 3").out, found.out);
}

#[test]
fn each_test_expects_code_that_check_proves_and_keeps_its_flags() {
    if !has_llc() {
        return;
    }
    let functions = "define amdgpu_ps float @f(float %x, i32 inreg %s) {
          %whole = fptosi float %x to i32
          %positive = call i32 @llvm.smax.i32(i32 %whole, i32 0)
          %noise = call i32 @llvm.bitreverse.i32(i32 %positive)
          %moved = shl nuw i32 %noise, 1
          %bit = and i32 %moved, 65536
          %sum = add nsw i32 %bit, %s
          %result = bitcast i32 %sum to float
          ret float %result
        }";
    let folder = folder_with(&[("f.ll", functions)]);
    let found = run(&folder, "missed f.ll --llc llc-22 -o tests");
    assert!(found.status == Some(0) && found.errors.contains("tests: 2 proved"), "{}{}", found.out, found.errors);
    assert!(found.out.contains("1 in f, at f.ll:1:1") && found.out.contains("v_cvt_u32_f32"), "{}", found.out);
    let mut names: Vec<_> =
        fs::read_dir(folder.path().join("tests")).unwrap().map(|it| it.unwrap().file_name()).collect();
    names.sort();
    let mut all = String::new();
    for (name, rank) in names.iter().map(|name| name.to_str().unwrap()).zip(["001-", "002-"]) {
        let test = fs::read_to_string(folder.path().join("tests").join(name)).unwrap();
        assert!(
            name.starts_with(rank)
                && test.starts_with("; RUN: llc -O3 -mtriple=amdgcn-- -mcpu=gfx900 < %s | FileCheck %s\n")
        );
        let expected: Vec<_> = test.lines().filter_map(|line| line.strip_prefix("; CHECK-NEXT:")).collect();
        fs::write(folder.path().join("expected.s"), expected.join("\n")).unwrap();
        assert!(run(&folder, &format!("check tests/{name} expected.s --prove")).out.ends_with(": proved\n"), "{test}");
        let compared = run(&folder, &format!("compare tests/{name} --llc llc-22 --format json"));
        assert_eq!(compared.json()["variants"][1]["wins"], 1, "{test}");
        all += &test;
    }
    assert!(all.contains("shl nuw") && all.contains("add nsw") && !all.contains("bitreverse"), "{all}");
}

#[test]
fn a_cut_makes_no_difference_of_its_own() {
    if !has_llc() {
        return;
    }
    // Each has one product that `llc` loses on, among values that are awkward to pass: a condition, a byte, packed
    // halves, a uniform value, and factors that are known to be small.
    let dags = "
        (dag condition (in a b c d) (out (select (icmp ult (mul a b) c) c d)))
        (dag byte (in a b) (out (uitofp f32 (trunc i8 (bitreverse (mul a b))))))
        (dag halves (in a b (h v2f16)) (out (mul a b) (fadd (fmul h h) h)))
        (dag uniform (in a b (s i32 uniform)) (out (sub (mul a b) (bitreverse (add s 1)))))
        (dag small (in a b c) (out (mul (mul (lshr a 16) (lshr b 16)) c)))";
    let found = run(&folder_with(&[("edges.dag", dags)]), "missed edges.dag --llc llc-22 --format json");
    let report = found.json();
    assert_eq!(field(&report["kinds"], "shape"), ["(mul a b)"], "{}", found.errors);
    assert_eq!((&report["kinds"][0]["count"], &report["lost"]), (&5.into(), &5.0.into()), "{}", found.errors);
}

#[test]
fn llc_is_not_blamed_for_the_vectors_that_a_piece_has_as_scalars() {
    if !has_llc() {
        return;
    }
    let dag = "define { <4 x float>, i32 } @f(<4 x float> %a, <4 x float> %b, i32 %c, i32 %d) {
          %products = fmul <4 x float> %a, %b
          %moved = shl i32 %c, 1
          %bit = and i32 %moved, 65536
          %sum = add i32 %bit, %d
          %first = insertvalue { <4 x float>, i32 } poison, <4 x float> %products, 0
          %both = insertvalue { <4 x float>, i32 } %first, i32 %sum, 1
          ret { <4 x float>, i32 } %both
        }";
    let report = run(&folder_with(&[("f.ll", dag)]), "missed f.ll --llc llc-22 --mcpu gfx942 --format json").json();
    assert_eq!(field(&report["kinds"], "shape"), ["(add (and (shl a C) C) b)"]);
}

#[test]
fn a_kernel_s_kinds_have_their_source_lines_on_any_processor() {
    let source = "kernel void bits(global unsigned *words) {\n\
        global unsigned *own = words + 2 * __builtin_amdgcn_workitem_id_x();\n\
        unsigned bit = own[0] << 1 & 0x10000;\n  own[0] = bit + own[1];\n}\n";
    let Some(module) = clang(LANGUAGES[0], "gfx1100", &["-S", "-emit-llvm", "-g"], source).filter(|_| has_llc()) else {
        return;
    };
    let folder = folder_with(&[("bits.ll", &module.unwrap())]);
    let report = run(&folder, "missed bits.ll --llc llc-22 --format json").json();
    let kinds = report["kinds"].as_array().unwrap();
    let kind =
        kinds.iter().find(|kind| kind["shape"] == "(add (and (shl a C) C) b)").unwrap_or_else(|| panic!("{report}"));
    assert_eq!(kind["processor"], "gfx1100");
    assert!(kind["sites"][0]["source"].as_str().unwrap().ends_with("source:3-4"), "{kind}");
}

#[cfg(unix)]
#[test]
fn a_failure_of_llc_costs_only_its_dag_and_no_input_is_replaced() {
    let folder = super::folder_with_faulty_llc();
    let found = run(&folder, "missed in.dag last.dag bad.dag --llc ./llc --format json");
    assert!(
        found.status == Some(1) && ["planted", "bad.dag:1:"].iter().all(|it| found.errors.contains(it)),
        "{}",
        found.errors
    );
    assert_eq!(field(&found.json()["left_out"], "name"), ["doubled", "field"]);
    assert_eq!(found.json()["dags"], 1);
    assert_eq!(run(&folder, "missed last.dag --llc ./llc -o tests --report last.dag").status, Some(1));
    assert!(fs::read_to_string(folder.path().join("last.dag")).unwrap().starts_with("(dag last"));
    let mistaken = run(&folder, "missed last.dag --llc ./llc -o page.html");
    assert!(mistaken.status == Some(2) && mistaken.errors.contains("`--report`"), "{}", mistaken.errors);
}

#[test]
fn a_bug_that_a_piece_meets_costs_only_that_piece_and_is_reported_once() {
    if !has_llc() {
        return;
    }
    let is_armed = Arc::new(AtomicBool::new(false));
    let trigger = is_armed.clone();
    let builder = Optimiser::builder().procedure("planted", move |_, node| {
        assert!(!trigger.load(Ordering::Relaxed) || node.op() != gcnsat::Op::Ctpop, "planted");
        None
    });
    let (optimiser, llc) = (builder.build(), Llc::new("llc-22").unwrap());
    let search = Search::new(&optimiser, &llc, 1);
    let units = input::units("bits.dag", MOVED_BITS.as_bytes()).unwrap();
    let cases = units.map(|unit| search.case(&unit.unwrap(), Default::default()).unwrap()).collect();

    is_armed.store(true, Ordering::Relaxed);
    let report = search.run(cases, &|_| ()).unwrap();
    assert_eq!(report.kinds[0].shape, "(add (and (shl a C) C) b)");
    let [bug] = &report.bugs[..] else { panic!("{:?}", report.bugs) };
    assert!(bug.starts_with("internal error: ") && bug.contains("missed.rs:") && bug.ends_with("planted"), "{bug}");
}

#[test]
fn a_site_has_the_lines_of_its_pieces_and_not_of_the_whole_region() {
    let source = "kernel void bits(global unsigned *words) {
        global unsigned *own = words + 4 * __builtin_amdgcn_workitem_id_x();
        unsigned a = own[0], b = own[1], c = own[2];
        unsigned noise = __builtin_bitreverse32(a);
        unsigned bit = noise << 1 & 0x10000;
        unsigned count = __builtin_bitreverse32(c - b);
        unsigned sum = bit + b;
        own[0] = __builtin_popcount(sum) ^ count;
    }";
    let Some(module) = clang(LANGUAGES[0], "gfx900", &["-S", "-emit-llvm", "-g"], source).filter(|_| has_llc()) else {
        return;
    };
    let report =
        run(&folder_with(&[("bits.ll", &module.unwrap())]), "missed bits.ll --llc llc-22 --format json").json();
    let kind = &report["kinds"][0];
    assert_eq!(kind["shape"], "(add (and (shl a C) C) b)");
    assert!(kind["sites"][0]["source"].as_str().unwrap().ends_with("source:5,7"), "{kind}");
}
