//! `--emit inline-asm`: its constraints, and that clang takes it as HIP and as OpenCL C.

use std::process::Command;

use crate::common::tools::{LANGUAGES, clang};
use crate::inline_asm::{Function, Neighbours};
use crate::optimise::{Optimiser, Options};
use crate::read::{InputFormat, read_all};
use crate::rules::Rules;
use crate::target::{Features, PROCESSORS, Processor};

fn functions(processor: &str, dags: &str) -> String {
    functions_among(Neighbours::Any, processor, dags)
}

fn functions_among(neighbours: Neighbours, processor: &str, dags: &str) -> String {
    let optimiser =
        Optimiser::new(Rules::built_in(), Options { processor: Processor::named(processor), ..Options::default() });
    let dags = read_all(dags, InputFormat::Sexpr, Default::default());
    let functions = dags.into_iter().map(|dag| Function::new(&optimiser, &dag.unwrap(), neighbours).unwrap());
    functions.map(|function| function.text(&function.usual_name())).collect()
}

#[track_caller]
fn has(processor: &str, dag: &str, pieces: &[&str]) {
    let text = functions(processor, dag);
    pieces.iter().for_each(|piece| assert!(text.contains(piece), "no {piece} in\n{text}"));
}

#[test]
fn constraints_say_what_the_code_does() {
    has(
        "gfx900",
        "(add a b)",
        &["unsigned int gcnsat_expr1(unsigned int in_a, unsigned int in_b)", "\"+v\"(v0)", ":);"],
    );
    has("gfx900", "(mul (udiv a b) a)", &["\"=&v\"", "\"vcc\""]);
    has("gfx900", "(dag f (in (a i32 uniform) b) (out (mul (lshr a 3) b)))", &["readfirstlane", "s\"(s0)", "\"scc\""]);
    has("gfx900", "(fadd f64 a b)", &["v_add_f64 %[v0_1], %[v0_1], %[v2_3]", "= v2 | (__UINT64_TYPE__)v3 << 32"]);
    has("gfx90a", "(dag f (in (a i64) (n i32)) (out (shl a n)))", &["\"{v2}\"(v2)"]);
    has("gfx803", "(load p)", &["volatile(", "m0, -1", "lgkmcnt(0)", "m0, %[saved_m0]", "\"memory\""]);
}

#[test]
fn half_of_a_pair_is_read_in_a_later_statement() {
    let text = functions("gfx900", "(dag f (in (a f64) (b i32)) (out (xor (hi (bitcast i64 (fmul a a))) b)))");
    let (first, second) = text.split_once(">> 32);\n    }").unwrap();
    assert!(first.contains("v_mul_f64") && second.contains("v_xor_b32"), "{text}");
}

const DAGS: &str = r#"
    (dag "a b.c" (in (x v3f16) (k i7 signext) (c i1) (u i64 uniform) (d f64))
      (out (fmul x x) (select c (add k k) k) (ult (add (shl u 5) (fptoui i64 d)) 99) (fma d d d)))
    (dag clamp (convention shader) (in (x v3f16) (y v2f32)) (out (fadd x x) (fmul y y)))"#;

const CALLER: &str = "
#ifdef __HIP__
__attribute__((device, used))
#endif
double f(gcnsat_v3f16 x, unsigned char k, bool c, __UINT64_TYPE__ u, double d, gcnsat_v2f32 y) {
    struct gcnsat_a_x20b__c_results first = gcnsat_a_x20b__c(x, k, c, u, d);
    struct gcnsat_clamp_results second = gcnsat_clamp(first.r0, y);
    return first.r2 ? first.r3 : first.r1 + second.r0[2] + second.r1[1];
}";

#[test]
fn clang_assembles_it_for_its_own_processor_only() {
    for processor in ["gfx600", "gfx900", "gfx90a", "gfx1100", "gfx1201"] {
        let source = functions(processor, DAGS) + CALLER;
        for language in LANGUAGES {
            let Some(listing) = clang(language, processor, &["-S", "-Wall", "-Werror"], &source) else { return };
            let listing = listing.unwrap_or_else(|errors| panic!("{errors}\n{source}"));
            assert!(listing.contains("#ASMSTART") && listing.contains("_f64"), "{listing}");
            let refusal = clang(language, "gfx906", &["-S"], &source).unwrap().unwrap_err();
            assert!(refusal.contains(&format!("gcnsat_clamp is code for {processor}")), "{refusal}");
        }
    }
}

/// What the command writes, and its warnings.
fn opt(arguments: &str) -> [String; 2] {
    let arguments = shlex::split(arguments).unwrap();
    let output = Command::new(env!("CARGO_BIN_EXE_gcnsat")).arg("opt").args(arguments).output().unwrap();
    let texts = [output.stdout, output.stderr].map(|bytes| String::from_utf8(bytes).unwrap());
    assert!(output.status.success(), "{}", texts[1]);
    texts
}

/// The wait states of the `s_nop` on a line, if there is one.
fn wait_states(line: &str) -> Option<u64> {
    let digits: String = line.split_once("s_nop ")?.1.chars().take_while(char::is_ascii_digit).collect();
    Some(1 + digits.parse::<u64>().unwrap())
}

/// The wait states before the first instruction of a function, and after the last.
fn padding(text: &str) -> [u64; 2] {
    let lines: Vec<_> = text.lines().filter(|line| line.trim_start().starts_with('"')).map(wait_states).collect();
    [lines.iter().map_while(|&states| states).sum(), lines.iter().rev().map_while(|&states| states).sum()]
}

const PRODUCT: &str = "(dag product (in (x f32) (y f32)) (out (fmul x y)))";
const DOT: &str = "(add (add (mul (and a 0xffff) (and b 0xffff)) (mul (lshr a 16) (lshr b 16))) c)";
const CHOICE: &str = "(select (ult a b) c d)";

#[test]
fn padding_suits_the_worst_neighbour() {
    for (processor, dag, beside_any, without_matrix) in [
        ("gfx900", PRODUCT, [0, 0], [0, 0]),
        ("gfx900", CHOICE, [0, 4], [0, 4]),
        ("gfx908", PRODUCT, [0, 2], [0, 0]),
        ("gfx908", "(load p)", [2, 0], [0, 0]),
        ("gfx90a", PRODUCT, [19, 2], [3, 0]),
        ("gfx90a", DOT, [19, 3], [3, 3]),
        ("gfx90a", "(load p)", [19, 0], [3, 0]),
        ("gfx942", PRODUCT, [19, 2], [3, 1]),
        ("gfx942", DOT, [19, 3], [3, 3]),
        ("gfx950", PRODUCT, [20, 2], [3, 2]),
        ("gfx9-4-generic", PRODUCT, [20, 2], [3, 2]),
        ("gfx803", "(load p)", [0, 1], [0, 1]),
        ("gfx1030", CHOICE, [0, 0], [0, 0]),
    ] {
        let found = [Neighbours::Any, Neighbours::NoMatrix].map(|it| padding(&functions_among(it, processor, dag)));
        assert_eq!(found, [beside_any, without_matrix], "{processor} {dag}");
    }
}

#[test]
fn padding_is_at_least_what_clang_puts_around_its_own_code() {
    let source = "typedef float Tile __attribute__((ext_vector_type(32)));
        __attribute__((reqd_work_group_size(64, 1, 1))) kernel void k(global float *p) {
            int id = __builtin_amdgcn_workitem_id_x();
            float x = p[id] * p[id + 64];
            Tile tile = __builtin_amdgcn_mfma_f32_32x32x1f32(x, x, (Tile)0, 0, 0, 0);
            p[id] = tile[0] * tile[1];
        }";
    for processor in PROCESSORS.iter().filter(|it| it.has(Features::MATRIX | Features::DOT_HAZARD)) {
        let options = ["-S", "-mllvm", "-amdgpu-mfma-vgpr-form"];
        let Some(listing) = clang(LANGUAGES[0], processor.name, &options, source) else { return };
        let listing = listing.unwrap();
        let (start, rest) = listing.split_once("v_mfma").unwrap();
        let own = [rest.split_once("v_mul_f32").unwrap().0, start.rsplit_once("v_mul_f32").unwrap().1];
        let own = own.map(|between| between.lines().filter_map(wait_states).sum::<u64>());
        let ours = padding(&functions(processor.name, PRODUCT));
        assert!(own[0] > 10 && ours[0] >= own[0] && ours[1] >= own[1], "{ours:?} against {own:?} in {listing}");
    }
}

#[test]
fn an_access_waits_for_those_that_the_compiler_cannot_tie_to_it() {
    for processor in ["gfx1030", "gfx1100"] {
        let pieces = ["s_waitcnt vmcnt(0) lgkmcnt(0)", "s_waitcnt_vscnt null, 0x0", "ds_", "buffer_gl0_inv"];
        for dag in ["(load fenced p)", "(atomic_add fenced p v)"] {
            let text = functions(processor, dag);
            assert!(pieces.map(|piece| text.find(piece).expect(&text)).is_sorted(), "{text}");
        }
    }
    has("gfx942", "(load p)", &["s_waitcnt vmcnt(0)"]);
    assert!(!functions("gfx1100", "(load p)").contains("vmcnt"));
}

#[test]
fn gfx12_hides_its_use_of_sgprs_from_the_code_around() {
    has("gfx1201", "(select (ult a b) c d)", &["s_wait_alu 0xf1fc", "s_wait_alu 0xfffd", "ds_nop"]);
    has("gfx1201", "(load fenced p)", &["s_wait_loadcnt_dscnt 0x0", "s_wait_storecnt 0x0", "global_inv"]);
    let plain = functions("gfx1201", "(add a b)");
    assert!(!plain.contains("s_wait") && !plain.contains("ds_nop"), "{plain}");
}

#[test]
fn the_cost_is_that_of_the_statements_as_written() {
    let cost = |arguments: &str| {
        let record: serde_json::Value =
            serde_json::from_str(&opt(&format!("--emit inline-json {arguments}"))[0]).unwrap();
        let [cycles, bytes, nops] = ["cycles", "bytes", "nops"].map(|key| record["after"][key].as_u64().unwrap());
        let text = record["c"].as_str().unwrap();
        assert_eq!(text.lines().filter_map(wait_states).sum::<u64>(), nops, "{text}");
        assert!(text.contains(&format!("cycles {cycles},")) && text.contains(&format!("nops {nops},")), "{text}");
        [cycles, bytes, nops]
    };
    assert_eq!(cost(&format!("-e '{PRODUCT}' --mcpu gfx942")), [1, 4, 21]);
    assert_eq!(cost(&format!("-e '{PRODUCT}' --mcpu gfx942 --no-matrix-padding")), [1, 4, 4]);
    // No dual issue, a long encoding, and three moves of `m0`.
    assert_eq!(cost("-e '(dag f (in (a f32) (b f32)) (out (fmul a a) (fadd b b)))' --mcpu gfx1100"), [2, 8, 0]);
    assert_eq!(cost("-e '(fadd f16 a b)' --mcpu gfx1100"), [1, 8, 0]);
    assert_eq!(cost("-e '(load p)' --mcpu gfx803"), [8, 20, 1]);
    cost("-e '(dag f (in (a i64) (b i64)) (out (add (mul a b) a)))' --mcpu gfx942");
}

#[test]
fn code_is_for_the_mode_of_a_kernel() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("shader.ll");
    let shader = r#"define amdgpu_ps float @halve(i32 %a) "denormal-fp-math-f32"="preserve-sign,preserve-sign" {
        %f = uitofp i32 %a to float
        %r = fmul float %f, 0.5
        ret float %r
    }"#;
    std::fs::write(&path, shader).unwrap();
    let [as_shader, inline] = ["asm", "inline-asm"].map(|emit| opt(&format!("'{}' --emit {emit}", path.display())));
    assert!(as_shader[0].contains("div:2"), "{}", as_shader[0]);
    assert!(!inline[0].contains("div:2") && inline[0].contains("IEEE mode on"), "{}", inline[0]);
}

#[test]
fn halves_assemble_in_any_register() {
    let dags = "(dag sum (in (a f16) (b f16)) (out (fmul (fadd a b) b)))
        (dag mixed (in (a f16) (b f16)) (out (select (fcmp olt a b) (fma a b 3.5) (fptrunc f16 (sqrt afn (fpext f32 a))))))
        (dag odd (in (a i16) (b i16)) (out (select (eq a 0x3c00) b a)))";
    let kernel = "__attribute__((reqd_work_group_size(32, 1, 1))) kernel void k(global volatile _Float16 *p) {
        _Float16 x[150];
        int id = __builtin_amdgcn_workitem_id_x();
        #pragma unroll
        for (int i = 0; i < 150; i++) x[i] = gcnsat_mixed(gcnsat_sum(p[id + 32 * i], p[id]), p[id]);
        #pragma unroll
        for (int i = 0; i < 150; i++) p[id + 32 * i] = gcnsat_odd(gcnsat_sum(x[i], x[149 - i]), id);
    }";
    let Some(object) = clang(LANGUAGES[0], "gfx1100", &["-c"], &(functions("gfx1100", dags) + kernel)) else { return };
    object.unwrap();
}

#[test]
fn scalar_operands_get_scalar_registers_without_optimisation() {
    let dags = format!(
        "{DAGS} (dag both (in (a i32 uniform) b (c i64) (d i64)) (out (xor (add a 77) b) (select (ult c d) (mul c d) (add c d))))"
    );
    let second = "kernel void k(global unsigned *p) { *p = gcnsat_both(p[0], p[1], p[2], p[3]).r1; }";
    for processor in ["gfx600", "gfx900", "gfx942", "gfx1100", "gfx1201"] {
        let source = functions(processor, &dags) + CALLER + second;
        let Some(object) = clang(LANGUAGES[0], processor, &["-O0", "-c"], &source) else { return };
        object.unwrap_or_else(|errors| panic!("{errors}\n{source}"));
    }
}

#[test]
fn waves_of_another_size_are_refused() {
    let source = functions("gfx1100", PRODUCT);
    let Some(refusal) = clang(LANGUAGES[0], "gfx1100", &["-S", "-mwavefrontsize64"], &source) else { return };
    assert!(refusal.unwrap_err().contains("with waves of 32"));
}

#[test]
fn lane_masks_are_refused_in_waves_of_64_on_gfx11() {
    let options = Options { processor: Processor::named("gfx1151"), ..Options::default() };
    let optimiser = Optimiser::new(Rules::built_in(), options);
    let text = |result: &str| {
        let dag = format!("(dag f (wave-size 64) (in a b c) (out {result}))");
        let dag = read_all(&dag, InputFormat::Sexpr, Default::default()).remove(0).unwrap();
        Function::new(&optimiser, &dag, Neighbours::Any).map(|function| function.text("f"))
    };
    assert_eq!(text("(add a b)").unwrap().matches("s_waitcnt_depctr").count(), 2);
    assert!(text("(select (ult a b) c b)").unwrap_err().to_string().contains("waves of 64"));
}

#[test]
fn a_swap_within_a_pair_becomes_assignments() {
    has("gfx942", "(dag f (in a b) (out b a))", &["{ unsigned int old = v0; v0 = v1; v1 = old; }"]);
}

#[test]
fn names_are_distinct_in_c() {
    let dags =
        "(dag f.1 (in a.b a__b) (out (add a.b a__b))) (dag f__1 (in a) (out a)) (dag v2f32 (in (a v2f32)) (out a))";
    let [text, warnings] = opt(&format!("--emit inline-asm -e '{dags}'"));
    for piece in ["gcnsat_f__1(unsigned int in_a__b, unsigned int in_a__b_2)", "gcnsat_f__1_2(", "gcnsat_v2f32_2("] {
        assert!(text.contains(piece), "no {piece} in\n{text}");
    }
    assert!(warnings.contains("`f__1` is `gcnsat_f__1_2`"), "{warnings}");
}
