//! What a function's denormal mode, wave size and convention do to its code.

use crate::common::distinct_processors;
use crate::common::evaluate::evaluate;
use crate::common::random::{RandomDag, check};
use crate::ir::{Dag, FloatMode, Flushing};
use crate::lower::prepare;
use crate::optimise::{Error, Optimised, Optimiser, Options};
use crate::read::{InputFormat, read_all};
use crate::rules::Rules;
use crate::target::Processor;
use crate::verify::output;
use crate::{report, write};

const IRREGULAR: [&str; 3] = ["dynamic", "flush-inputs", "flush-results"];

fn read(text: &str) -> Dag {
    read_all(text, InputFormat::of_text(text).unwrap(), FloatMode::default()).remove(0).unwrap()
}

fn optimiser(processor: &str) -> Optimiser {
    Optimiser::new(Rules::built_in(), Options { processor: Processor::named(processor), ..Options::default() })
}

fn optimised(dag: &Dag, processor: &str) -> Result<Optimised, Error> {
    optimiser(processor).optimise(dag)
}

fn assembly(text: &str, processor: &str) -> String {
    let dag = read(text);
    report::assembly(&dag, &optimised(&dag, processor).unwrap())
}

fn in_mode(mode: &str, ty: &str, expression: &str) -> String {
    format!("(dag f (denormals {mode}) (in (x {ty}) (y {ty})) (out {expression}))")
}

#[test]
fn nothing_that_depends_on_the_mode_happens_in_an_irregular_one() {
    // In the regular mode the code has the word, or lacks it. In an irregular mode it is the other way round.
    let cases = [
        ("ieee", "f32", "(class x 96)", "v_cmp_eq_f32", true),
        ("ieee", "f16", "(class x 0x39f)", "v_cmp_neq_f16", true),
        ("ieee", "f64", "(fcmp oeq x 0.0)", "v_cmp_eq_f64", false),
        ("flush", "f32", "(fadd (fmul x y) y)", "v_mul_f32", false),
        ("ieee", "f32", "(canonicalize (fadd x y))", "1.0", false),
        ("ieee", "f32", "(fneg (fmul x y))", "v_xor_b32", false),
    ];
    for (regular, ty, expression, word, is_in_regular) in cases {
        assert_eq!(assembly(&in_mode(regular, ty, expression), "gfx803").contains(word), is_in_regular, "{expression}");
        for mode in IRREGULAR {
            let code = assembly(&in_mode(mode, ty, expression), "gfx803");
            assert_eq!(code.contains(word), !is_in_regular, "{code}");
        }
    }
}

#[test]
fn a_denormal_result_is_passed_on_where_only_inputs_flush() {
    for expression in ["(fneg (fsub x y))", "(select (fcmp olt x y) (fmul x y) (fmul x x))"] {
        for (mode, ty) in [("flush-inputs", "f32"), ("dynamic", "f16"), ("dynamic", "f64")] {
            let code = assembly(&in_mode(mode, ty, expression), "gfx900");
            assert!(!code.contains("1.0") && !code.contains("v_max"), "{code}");
        }
    }
}

#[test]
fn a_dynamic_mode_folds_only_what_every_setting_agrees_on() {
    assert!(!assembly(&in_mode("dynamic", "f32", "(fadd 1.5 2.0)"), "gfx900").contains("v_add_f32"));
    assert!(assembly(&in_mode("dynamic", "f32", "(fadd 1e-40 1e-41)"), "gfx900").contains("v_add_f32"));
}

#[test]
fn mixed_modes_flush_on_their_own_side() {
    // Twice a denormal is normal, and half of the least normal number is denormal.
    let results = |mode| evaluate(&read(&in_mode(mode, "f32", "(fmul x 2.0) (fmul y 0.5)")), &[0x40_0000, 0x80_0000]);
    assert_eq!(results("flush-inputs"), [[Some(0)], [Some(0x40_0000)]]);
    assert_eq!(results("flush-results"), [[Some(0x80_0000)], [Some(0)]]);
}

#[test]
fn the_check_tries_every_setting_of_a_dynamic_mode() {
    let Optimised { processor, code, .. } =
        optimised(&read(&in_mode("ieee", "f32", "(class x 96)")), "gfx900").unwrap();
    let fails = |mode| {
        let dag = read(&in_mode(mode, "f32", "(class x 96)"));
        (0..8).any(|seed| output::check(&prepare(&dag, processor).unwrap(), &code, seed).is_err())
    };
    assert_eq!(["ieee", "flush-results", "flush-inputs", "dynamic"].map(fails), [false, false, true, true]);
}

#[test]
fn random_dags_in_irregular_modes_pass_the_check_or_are_refused_by_name() {
    fn property(RandomDag(mut dag): RandomDag, choices: (u8, u8, u8)) {
        thread_local!(static OPTIMISERS: Vec<Optimiser> = distinct_processors().map(|it| optimiser(it.name)).collect());
        let settings = [Flushing::Dynamic, Flushing::Inputs, Flushing::Results, Flushing::Never, Flushing::Always];
        let [single, other] = [choices.0, choices.1].map(|choice| settings[usize::from(choice) % settings.len()]);
        dag.mode = dag.mode.with_flushing(32, single).with_flushing(64, other);
        for text in [write::llvm(&dag), write::sexpr(&dag, &Default::default())] {
            assert_eq!(read(&text).mode, dag.mode);
        }
        let outcome = OPTIMISERS.with(|all| all[usize::from(choices.2) % all.len()].optimise(&dag));
        assert!(matches!(outcome, Ok(_) | Err(Error::Unfit(_) | Error::Unsupported(_))), "{outcome:?}");
    }
    check(1500, property as fn(RandomDag, (u8, u8, u8)));
}

#[test]
fn code_that_must_know_the_mode_is_refused() {
    let refusal = |ty, expression, processor| {
        optimised(&read(&in_mode("dynamic", ty, expression)), processor).err().map(|error| error.to_string())
    };
    assert!(refusal("f32", "(fdiv x y)", "gfx900").unwrap().starts_with("`fdiv` of f32 is not supported"));
    assert!(refusal("f32", "(minnum x y)", "gfx803").is_some() && refusal("f32", "(minnum x y)", "gfx900").is_none());
    assert!(refusal("f16", "(fadd x y)", "gfx600").is_some() && refusal("f16", "(fadd x y)", "gfx803").is_none());
}

#[test]
fn a_half_that_travels_as_a_float_keeps_its_denormals() {
    for mode in ["flush", "dynamic"] {
        for expression in ["(fneg x)", "(bitcast i16 x)", "(bitcast f16 (xor (bitcast i16 x) 1))"] {
            let dag =
                read(&format!("(dag f (convention callable) (denormals {mode}) (in (x f16)) (out {expression}))"));
            let copy = read(&report::sexpr(&dag, &optimised(&dag, "gfx600").unwrap()));
            for (mode, half) in dag.mode.possibilities().flat_map(|mode| [1, 0x83ff, 0x3c00].map(|half| (mode, half))) {
                assert_eq!(evaluate(&Dag { mode, ..copy.clone() }, &[half]), evaluate(&dag, &[half]), "{expression}");
            }
        }
    }
}

#[test]
fn a_wave_size_is_honoured_or_refused() {
    for (own, feature, processor, is_refused) in [
        ("gfx1030", "+wavefrontsize64", "gfx1030", false),
        ("gfx1030", "-wavefrontsize32", "gfx1100", false),
        ("", "+wavefrontsize64", "gfx1100", false),
        ("gfx900", "+wavefrontsize32", "gfx900", true),
        ("gfx1030", "+wavefrontsize64", "gfx900", false),
        ("gfx1030", "+wavefrontsize32", "gfx900", false),
        ("gfx900", "+wavefrontsize64", "gfx1030", false),
    ] {
        let attributes = format!(r#""target-cpu"="{own}" "target-features"="{feature}""#);
        let body = "{\n%b = add i32 %a, 1\ncall void @g(i32 %b)\nret void\n}";
        let whole = read(&format!("define i32 @f(i32 %a) {attributes} {{\nret i32 %a\n}}"));
        let region = read(&format!("define amdgpu_kernel void @f(i32 %a) {attributes} {body}"));
        for dag in [read(&write::llvm(&whole)), read(&write::sexpr(&whole, &Default::default())), whole, region] {
            let refusal = optimised(&dag, processor).err();
            assert_eq!(refusal.map(|error| error.to_string().contains("`wavefrontsize")), is_refused.then_some(true));
        }
    }
}

#[test]
fn only_a_shader_without_results_ends_its_wave() {
    let ends = |convention, results| {
        let text = format!("(dag f (convention {convention}) (in p) (store p p) (out {results}))");
        assembly(&text, "gfx1030").trim_end().ends_with("s_endpgm")
    };
    assert_eq!(
        [ends("shader", ""), ends("shader", "p"), ends("callable", ""), ends("bare", "")],
        [true, false, false, false]
    );
}

#[test]
fn a_dead_estimate_keeps_no_load_alive() {
    for dead in ["(sqrt afn (load p))", "(fdiv ulp2.5 1.0 (load p))", "(fdiv afn (load p) (sqrt afn (load p)))"] {
        assert!(!assembly(&format!("(dag f (in p) (let unused {dead}) (out p))"), "gfx900").contains("ds_read"));
    }
}
