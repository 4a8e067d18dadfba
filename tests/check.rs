//! `gcnsat check` on assembly: typed by hand, written by gcnsat, and written by `llc`.

use std::fs;
use std::process::Command;
use std::time::Duration;

use serde_json::Value;

use crate::check::{Assembly, Judgement};
use crate::common::random::{RandomDag, check};
use crate::common::tools::{has_llvm, llvm};
use crate::ir::FloatMode;
use crate::optimise::{Optimiser, Options};
use crate::read::{InputFormat, units};
use crate::report;
use crate::rules::Rules;
use crate::target::Processor;

/// Far more than any of these proofs needs.
const PATIENCE: Option<Duration> = Some(Duration::from_secs(600));

/// Lines of code are separated by ` / `.
fn judge(processor: &str, source: &str, code: &str, proof_time: Option<Duration>) -> String {
    let format = InputFormat::of_text(source).unwrap();
    let mut dag = units(source, format).next().unwrap().read_as_written(FloatMode::default()).unwrap();
    dag.name = "f".into();
    let code = code.replace(" / ", "\n");
    Assembly::read(&code, Processor::named(processor).unwrap()).check(&dag, proof_time).to_string()
}

/// Each case is code, and how its verdict starts.
#[track_caller]
fn expect(processor: &str, source: &str, cases: &[(&str, &str)]) {
    for (code, start) in cases {
        let verdict = judge(processor, source, code, None);
        assert!(verdict.starts_with(start), "{code}\n{verdict}");
    }
}

#[test]
fn code_is_read_however_it_is_typed() {
    expect(
        "gfx900",
        "(sub a b)",
        &[
            ("v_sub_u32 v0, v0, v1", "tested"),
            ("v_ldexp_f32 v7, s0, s0 / v_sub_u32 v0, v0, v1", "tested"),
            ("F: / V_SUBREV_U32_E64 V0, V1, V0 ; a comment\r\n", "tested"),
            ("g: / v_nop / f: v_sub_co_u32 v0 v0 v1 / h: / v_mov_b32 v0, 0", "tested"),
            ("v_swap_b32 v0, v1 / v_sub_u32 v0, v1, v0", "tested"),
            ("g: / v_sub_u32 v0, v0, v1", "undecided: the assembly has no label `f`"),
            ("f: / v_sub_u32 v0, v0, v1 / f: / v_nop", "undecided: lines 1 and 3"),
        ],
    );
}

#[test]
fn what_cannot_be_read_never_passes() {
    let right = "v_sub_u32 v0, v0, v1";
    let lines = [
        "v_frobnicate v7, v8",
        "v_mov_b32_dpp v7, v8 row_shr:1",
        "s_mov_b64 exec, -1",
        "s_cbranch_scc0 .L1",
        ".long 0x7e000280",
        "v_add_u32 v7, s0, s1",
        "v_add_u32_e32 v7, v1, s1",
        "v_add_u32_sdwa v7, 0x12345, v1 dst_sel:WORD_1",
        "v_add_u32_e64 v7, 0x12345, v1",
        "s_setreg_imm32_b32 hwreg(HW_REG_MODE, 0, 4), 3",
    ];
    for line in lines {
        expect("gfx900", "(sub a b)", &[(&format!("{right} / {line}"), &format!("undecided: line 2, `{line}`"))]);
    }
}

#[test]
fn a_wrong_result_comes_with_its_input_and_its_instruction() {
    let source = "(xor (lshr (add a b) 3) (umin a b))";
    let code = "v_add_u32 v2, v0, v1 / v_min_u32 v3, v0, v1 / v_lshrrev_b32 v2, 3, v2 / v_xor_b32 v0, v2, v3";
    assert_eq!(judge("gfx900", source, code, PATIENCE), "proved");
    let faults =
        [("v_add_u32", "v_sub_u32", 1), ("min_u", "min_i", 2), ("lshrrev_b", "ashrrev_i", 3), ("xor", "or", 4)];
    for (old, new, line) in faults {
        let verdict = judge("gfx900", source, &code.replace(old, new), None);
        assert!(
            verdict.starts_with("wrong: with a = ") && verdict.contains(&format!("IR at line {line},")),
            "{verdict}"
        );
    }
    let verdict = "wrong: with a = 0x0, b = 0x1, result 1 should be 0xffffffff, but is 0x1";
    expect("gfx900", "(sub a b)", &[("v_add_u32 v0, v0, v1", verdict)]);
}

#[test]
fn halves_of_registers_are_followed() {
    let source = "(dag f (in (a f16) (b f16) (c f16)) (out (fma a b c)))";
    expect(
        "gfx1100",
        source,
        &[
            ("v_mov_b16 v0.h, v2.l / v_fmac_f16 v0.h, v0.l, v1.l / v_mov_b16 v0.l, v0.h", "tested"),
            ("v_fmac_f16 v2.l, v0.l, v1.l / v_swap_b16 v0.h, v2.l / v_swap_b16 v0.l, v0.h", "tested"),
            ("v_fmac_f16 v2.h, v0.l, v1.l / v_mov_b16 v0.l, v2.h", "wrong"),
        ],
    );
}

#[test]
fn poison_allows_anything() {
    let source = |poison: bool| {
        let abs = format!("%s = call i32 @llvm.abs.i32(i32 %a, i1 {poison})");
        format!("define i32 @f(i32 %a) {{\n {abs}\n %r = lshr i32 %s, 31\n ret i32 %r\n}}")
    };
    let zero = "v_mov_b32 v0, 0 / s_setpc_b64 s[30:31]";
    expect("gfx900", &source(true), &[(zero, "tested")]);
    expect("gfx900", &source(false), &[(zero, "wrong: with a = 0x80000000")]);
}

#[test]
fn gfx6_passes_sixteen_bit_floats_as_f32() {
    for ty in ["half", "bfloat"] {
        let source = format!("define amdgpu_ps {ty} @f({ty} %a) {{\n %r = fneg {ty} %a\n ret {ty} %r\n}}");
        expect("gfx600", &source, &[("v_xor_b32 v0, 0x80000000, v0", "tested"), ("v_xor_b32 v0, 0x8000, v0", "wrong")]);
    }
}

#[test]
fn garbage_and_other_lanes_count() {
    expect(
        "gfx900",
        "(dag f (in (a i8)) (out (lshr a 4)))",
        &[
            ("v_bfe_u32 v0, v0, 4, 4", "tested"),
            ("v_lshrrev_b32 v0, 4, v0", "wrong: with a = 0x0, the garbage around a = "),
            ("v_bfe_u32 v0, v0, 4, 4 / v_or_b32 v0, v0, v9", "wrong: with a = 0x0, the garbage in v9 = 0x1,"),
            ("v_bfe_u32 v0, v0, 4, 4 / v_readfirstlane_b32 s0, v0 / v_mov_b32 v0, s0", "wrong"),
        ],
    );
}

#[test]
fn a_proof_finds_a_fault_on_one_input() {
    let sum = "v_add_u32 v0, v0, v1 / v_cmp_eq_u32 vcc, 0x5bd1e995, v0 / v_cndmask_b32 v0, 0, 1, vcc";
    assert!(judge("gfx900", "(select (and (eq a 0x5bd1e995) (eq b 0)) 1 0)", sum, PATIENCE).starts_with("wrong"));
    // Tests do not meet these. In the first, the one input is garbage.
    let rare = "v_mad_u32_u24 v9, v9, 61, v9 / v_cmp_eq_u32 vcc, 0x3e0f83e2, v9 / v_cndmask_b32 v0, v0, v1, vcc";
    for code in [rare.to_owned(), rare.replace("v9, v9, 61, v9", "v9, v1, 61, v1")] {
        let verdict = |proof_time| judge("gfx900", "(dag f (in (a i32) (b i32)) (out a))", &code, proof_time);
        assert_eq!(verdict(None), "tested");
        assert!(verdict(PATIENCE).starts_with("wrong"), "{code}");
    }
}

#[test]
fn the_calling_convention_is_kept() {
    expect(
        "gfx900",
        "define i32 @f(i32 %a) {\n ret i32 %a\n}",
        &[
            ("s_setpc_b64 s[30:31]", "tested"),
            ("v_mov_b32 v1, v40 / v_mov_b32 v40, 0 / v_mov_b32 v40, v1 / s_setpc_b64 s[30:31]", "tested"),
            (
                "s_mov_b64 s[4:5], s[34:35] / s_mov_b64 s[34:35], 0 / s_mov_b64 s[34:35], s[4:5] / s_setpc_b64 s[30:31]",
                "tested",
            ),
            ("v_mov_b32 v40, 0 / s_setpc_b64 s[30:31]", "wrong: line 1, `v_mov_b32 v40, 0`, overwrites v40"),
            ("v_cmp_eq_u32 s[30:31], v0, v1 / s_setpc_b64 s[30:31]", "wrong: line 1"),
            ("v_swap_b32 v1, v56 / s_setpc_b64 s[30:31]", "wrong: line 1"),
            ("s_mov_b64 s[5:6], 0 / s_setpc_b64 s[30:31]", "wrong: line 1"),
            ("s_nop 0", "wrong: the code does not end"),
            ("s_endpgm", "wrong: the code does not end"),
            ("s_setpc_b64 s[4:5]", "wrong: the code does not end"),
        ],
    );
    expect(
        "gfx900",
        "define amdgpu_ps float @f(float %a) {\n ret float %a\n}",
        &[("f:", "tested"), ("s_endpgm", "wrong")],
    );
    expect(
        "gfx900",
        "define signext i8 @f(i8 %a) {\n ret i8 %a\n}",
        &[
            ("v_bfe_i32 v0, v0, 0, 8 / s_setpc_b64 s[30:31]", "tested"),
            ("v_bfe_u32 v0, v0, 0, 8 / s_setpc_b64 s[30:31]", "wrong"),
        ],
    );
}

#[test]
fn the_mode_register_is_followed() {
    let source = "(dag f (in (a f32) (b f32)) (out (fadd (fmul a b) b)))";
    let [product, sum] = ["v_mul_f32 v0, v0, v1", "v_add_f32 v0, v0, v1"];
    expect(
        "gfx1030",
        source,
        &[
            (&format!("{product} / s_denorm_mode 12 / s_denorm_mode 15 / {sum}"), "tested"),
            (&format!("s_denorm_mode 3 / {product} / {sum} / s_denorm_mode 15"), "tested"),
            (&format!("s_denorm_mode 12 / {product} / s_denorm_mode 15 / {sum}"), "wrong: with"),
            (&format!("{product} / {sum} / s_denorm_mode 12"), "wrong: line 3"),
        ],
    );
    let set = |bits| format!("s_setreg_imm32_b32 hwreg(HW_REG_MODE, 4, 2), {bits} / s_nop 1");
    expect("gfx900", source, &[(&format!("{} / {product} / {sum} / {}", set(0), set(3)), "wrong: with")]);
    // An output modifier acts only outside IEEE mode, and where denormals are flushed.
    expect("gfx900", source, &[(&format!("{product} / {sum} mul:2"), "tested")]);
    let doubled = "(dag f (in (a f32) (b f32)) (out (fmul (fadd a b) 2)))";
    expect("gfx900", doubled, &[(&format!("{sum} mul:2"), "wrong")]);
}

#[test]
fn waits_are_required() {
    let code = |wait: &str| format!("v_cmp_lt_u32 vcc, v0, v1 / {wait} / v_cndmask_b32 v0, v1, v0, vcc");
    expect("gfx942", "(umin a b)", &[(&code("s_nop 1"), "tested"), (&code("s_nop 0"), "wrong: line 3")]);
    let code = |wait: &str| format!("ds_read_b32 v0, v0 offset:4 / {wait} / v_not_b32 v0, v0");
    let source = "(xor (load (add a 4)) -1)";
    expect(
        "gfx900",
        source,
        &[
            (&code("s_waitcnt lgkmcnt(0)"), "tested"),
            (&code("s_waitcnt vmcnt(0)"), "wrong: line 3"),
            (&code("s_waitcnt lgkmcnt(0)").replace(":4", ":8"), "wrong: with"),
            (&code("s_waitcnt lgkmcnt(0)").replace("not", "bfrev"), "wrong: with"),
        ],
    );
    expect("gfx803", source, &[(&code("s_waitcnt lgkmcnt(0)"), "wrong: line 1")]);
}

#[test]
fn our_own_code_passes_as_text() {
    fn property(RandomDag(dag): RandomDag) {
        let processors = ["gfx600", "gfx803", "gfx900", "gfx942", "gfx1030", "gfx1100"];
        let processor = Processor::named(processors[dag.nodes.len() % processors.len()]).unwrap();
        let optimiser = Optimiser::new(Rules::built_in(), Options { processor: Some(processor), ..Options::default() });
        let Ok(optimised) = optimiser.optimise(&dag) else { return };
        let text = report::assembly(&dag, &optimised);
        let verdict = Assembly::read(&text, processor).check_whole(&dag, None);
        assert!(!matches!(verdict, Judgement::Wrong(_) | Judgement::Undecided(_, Some(_))), "{text}{verdict}");
    }
    check(60, property as fn(RandomDag));
}

/// The exit status and the standard output.
fn gcnsat(arguments: &[&str]) -> (Option<i32>, String) {
    let output = Command::new(env!("CARGO_BIN_EXE_gcnsat")).args(arguments).output().unwrap();
    (output.status.code(), String::from_utf8(output.stdout).unwrap())
}

fn records(json: &str) -> Vec<Value> {
    json.lines().map(|line| serde_json::from_str(line).unwrap()).collect()
}

const MODULE: &str = "define i32 @sum(i32 %a, i32 %b) {\n  %r = add i32 %a, %b\n  ret i32 %r\n}\n
define i32 @lane(i32 %a) {\n  %r = call i32 @llvm.amdgcn.readlane.i32(i32 %a, i32 3)\n  ret i32 %r\n}\n
define i32 @field(i32 %0, i32 %1, float %2) {
  %4 = mul nsw i32 %0, %1
  %5 = fptosi float %2 to i32
  %6 = xor i32 %4, %5
  %7 = call i32 @llvm.amdgcn.ubfe.i32(i32 %6, i32 0, i32 31)
  %8 = add i32 %7, %1
  ret i32 %8
}\n";

#[test]
fn a_compilers_whole_output_names_its_processor() {
    let Some(folder) = has_llvm().then(|| tempfile::tempdir().unwrap()) else { return };
    let [module, code] = ["f.ll", "f.s"].map(|name| folder.path().join(name).to_str().unwrap().to_owned());
    fs::write(&module, MODULE).unwrap();
    fs::write(&code, llvm("llc", "gfx1100", &["-o", "-"], MODULE).unwrap()).unwrap();
    let (status, json) = gcnsat(&["check", &module, &code, "--format", "json"]);
    let verdicts: Vec<_> = records(&json).iter().map(|record| record["verdict"].to_string()).collect();
    assert_eq!((status, verdicts.join(" ")), (Some(1), r#""tested" "undecided" "wrong""#.to_owned()));
    assert_eq!(gcnsat(&["check", &module, &code, "--only", "s*", "--prove"]), (Some(0), "sum: proved\n".to_owned()));
    assert_eq!(gcnsat(&["check", &module, &code, "--only", "s*", "--mcpu", "gfx900"]).0, Some(1));
    assert_eq!(gcnsat(&["check", &module, &code, "--reduce"]).0, Some(2));
}

#[test]
fn a_miscompile_is_reduced_to_a_test_and_is_no_baseline() {
    let Some(folder) = has_llvm().then(|| tempfile::tempdir().unwrap()) else { return };
    let [module, test] = ["f.ll", "test.ll"].map(|name| folder.path().join(name).to_str().unwrap().to_owned());
    fs::write(&module, MODULE).unwrap();
    assert_eq!(gcnsat(&["check", &module, "--llc", "llc-22", "--reduce", "-o", &test]).0, Some(1));
    let text = fs::read_to_string(&test).unwrap();
    assert!(text.contains("; RUN: llc -O3 -mtriple=amdgcn-- -mcpu=gfx900 < %s\n"), "{text}");
    assert_eq!(text.lines().filter(|line| line.starts_with("  ")).count(), 2, "{text}");
    let again = gcnsat(&["check", &test, "--llc", "llc-22"]).1;
    assert!(again.starts_with("field.sdag (sdag): wrong") && again.ends_with("(gisel): tested\n"), "{again}");

    let (status, json) = gcnsat(&["compare", &module, "--only", "field", "--llc", "llc-22", "--format", "json"]);
    let comparison: Value = serde_json::from_str(&json).unwrap();
    let results = comparison["dags"][0]["results"].as_array().unwrap();
    let theirs = results.iter().find(|result| result["selector"].is_string()).unwrap();
    assert_eq!(status, Some(0));
    assert_eq!([&theirs["selector"], &theirs["miscompiles"][0]["selector"]], ["GlobalISel", "SelectionDAG"]);
}

#[test]
fn each_known_miscompile_is_found() {
    let path = "tests/files/llc-miscompiles.ll";
    let text = fs::read_to_string(path).unwrap();
    for processor in
        ["gfx900", "gfx906", "gfx942", "fiji", "tahiti", "gfx1030", "gfx1100"].into_iter().filter(|_| has_llvm())
    {
        let found = records(&gcnsat(&["check", path, "--llc", "llc-22", "--mcpu", processor, "--format", "json"]).1);
        for paragraph in text.split("\n\n").filter(|paragraph| paragraph.starts_with(&format!("; {processor}"))) {
            let name = paragraph.split_once("define ").unwrap().1.split(['@', '(']).nth(1).unwrap();
            let is_wrong = |record: &Value| record["name"] == name && record["verdict"] == "wrong";
            assert!(found.iter().any(is_wrong), "`{name}` on {processor}");
        }
    }
}
