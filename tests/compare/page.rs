//! The page that `compare`, `rewrite` and `missed` write, used in a browser.

use serde_json::{Value, json};

use super::{folder_with, has_llc, run};
use crate::common::browser::visit;
use crate::common::tools::{LANGUAGES, clang};

/// What `page.js` sees on a page, on which it also searches for these words.
fn used(page: &str, search: &str) -> Option<Value> {
    let seen = visit(page, &format!("{}\nreturn useComparisonPage({});", include_str!("page.js"), json!(search)))?;
    for fault in ["cutOff", "brokenWords", "injected", "requests"] {
        assert_eq!(seen[fault], 0, "{fault}: {seen}");
    }
    let numbers = |order: &str| serde_json::from_value::<Vec<f64>>(seen[order].clone()).unwrap();
    assert!(numbers("rising").is_sorted() && numbers("falling").iter().rev().is_sorted(), "{seen}");
    Some(seen)
}

fn mentions(texts: &Value, part: &str) -> bool {
    texts.as_array().unwrap().iter().any(|text| text.as_str().unwrap().contains(part))
}

#[test]
fn losses_and_wins_come_first_and_ties_are_folded() {
    let mut dags: String = (0..60).map(|number| format!("(dag tie{number} (in a) (out (add a {number})))")).collect();
    dags += r"(dag \3C/script\3E\3Cimg\20src=x\3E (in (a f32)) (out (fadd (fadd a a) 1.0)))
        (dag small (in a b c) (out (add (add a b) c)))
        (dag large (in a b c d e) (out (add (add (add (add a b) c) d) e)))";
    // Only gfx900 has `v_add3_u32`.
    let folder = folder_with(&[("many.dag", &dags)]);
    let page = run(&folder, "compare many.dag --mcpu fiji,gfx900 --format html").out;
    let Some(seen) = used(&page, "TIE5 v_add") else { return };
    assert_eq!(seen["opening"]["groups"], json!(["Wins (2)", "Ties (61)"]));
    assert_eq!(seen["opening"]["names"], json!(["large", "small"]));
    assert!(mentions(&seen["listings"], "v_add3_u32") && mentions(&seen["captions"], "many.dag:3:9"), "{seen}");
    assert_eq!(seen["filtered"]["groups"], json!(["Wins (0 of 2)", "Ties (11 of 61)"]));
    assert_eq!(seen["filtered"]["names"][0], "tie5");
    assert_eq!((&seen["rising"], &seen["unfolded"], &seen["extended"]), (&json!([2, 4]), &json!(52), &json!(63)));

    let page = run(&folder, "compare many.dag --only '*l*' --mcpu gfx900,fiji --format html").out;
    let Some(seen) = used(&page, "") else { return };
    assert_eq!(seen["opening"]["groups"], json!(["Losses (2)"]));
}

#[test]
fn a_module_gives_ranges_of_lines_under_sixteen_variants() {
    let source = format!(
        "{}\nunsigned whole(unsigned a, unsigned b) {{\n  a += b;\n  return a >> 8 & 0xff;\n}}\n",
        include_str!("../modules/shade.cl")
    );
    let Some(module) = clang(LANGUAGES[0], "gfx900", &["-S", "-emit-llvm", "-g"], &source) else { return };
    let folder = folder_with(&[("shade.ll", &module.unwrap())]);
    let variants = "--mcpu gfx600,gfx900 --denormals ieee,flush --iter-limit 0,5 --extractor tree,greedy";
    let Some(seen) = used(&run(&folder, &format!("compare shade.ll {variants} --format html")).out, "source:") else {
        return;
    };
    assert_eq!(seen["listings"].as_array().unwrap().len(), 16);
    for range in ["source:8-9", "source:16-17"] {
        assert!(mentions(&seen["filtered"]["sources"], range), "{range}: {seen}");
    }
}

#[test]
fn rewrite_shows_the_changes_of_a_real_kernel() {
    let folder = folder_with(&[("sha256.s", include_str!("../../examples/sha256.s"))]);
    assert_eq!(run(&folder, "rewrite sha256.s -o faster.s --report page.html").status, Some(0));
    let page = std::fs::read_to_string(folder.path().join("page.html")).unwrap();
    let Some(seen) = used(&page, "no-such-word") else { return };
    assert_eq!((&seen["opening"]["groups"], &seen["opening"]["names"]), (&json!(["Wins (1)"]), &json!(["sha256"])));
    assert!(mentions(&seen["captions"], "loop at line") && mentions(&seen["listings"], "v_bfi_b32"), "{seen}");
    assert_eq!(seen["filtered"]["names"], json!([]));
}

#[test]
fn missed_shows_each_kind_with_both_listings_and_its_example() {
    if !has_llc() {
        return;
    }
    let page =
        run(&folder_with(&[]), "missed -e '(mul a b) (add (and (shl a 1) 0x10000) b)' --llc llc-22 --format html").out;
    let Some(seen) = used(&page, "v_bfe_u32") else { return };
    assert_eq!(seen["opening"]["groups"], json!(["Kinds (2)"]));
    assert!(["v_mul_lo_u32", "v_mad_u16", "mul i32"].iter().all(|part| mentions(&seen["listings"], part)), "{seen}");
    assert_eq!(seen["filtered"]["names"], json!(["(add (and (shl a C) C) b)"]));
}
