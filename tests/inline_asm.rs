//! `--emit inline-asm`: its constraints, and that clang takes it as HIP and as OpenCL C.

mod common;

use common::tools::{LANGUAGES, clang};
use gcnsat::internals::inline_asm;
use gcnsat::internals::optimise::{Optimiser, Options};
use gcnsat::internals::read::{Format, read_all};
use gcnsat::internals::rules::Rules;
use gcnsat::internals::target::Processor;

fn functions(processor: &str, dags: &str) -> String {
    let optimiser =
        Optimiser::new(Rules::built_in(), Options { processor: Processor::named(processor), ..Options::default() });
    let dags = read_all(dags, Format::Sexpr, Default::default());
    dags.into_iter().map(|dag| inline_asm::function(&optimiser, &dag.unwrap()).unwrap()).collect()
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
    has("gfx942", "(add a b)", &["s_nop 2"]);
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
    for processor in ["gfx600", "gfx900", "gfx90a", "gfx1100"] {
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
