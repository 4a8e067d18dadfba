//! The types that a DAG holds as others: wide integers, pointers, `bfloat`, 8-bit floats and packed fields.

use std::time::Duration;

use rustc_apfloat::ieee::{BFloat, Double, Float8E4M3FN, Float8E5M2, Single};
use rustc_apfloat::{Float, FloatConvert};

use crate::common::evaluate::evaluate;
use crate::ir::{Dag, FloatMode};
use crate::lower::prepare;
use crate::optimise::{Optimiser, Options};
use crate::read::{InputFormat, read_all, units};
use crate::rules::Rules;
use crate::target::{Features, PROCESSORS, Processor};
use crate::verify::refine::{Query, Side, Verdict};
use crate::verify::{Semantics, Values};
use crate::write;

type WideMeaning<'m> = dyn Fn(u128, u128) -> u128 + 'm;
type BfloatMeaning<'m> = dyn Fn([u64; 4]) -> BFloat + 'm;

fn read(text: &str) -> Dag {
    let dag = read_all(text, InputFormat::of_text(text).unwrap(), FloatMode::default()).remove(0);
    dag.unwrap_or_else(|error| panic!("{}", error.render("test", text)))
}

/// The DAG, and what each writer makes of it.
fn copies(text: &str) -> [Dag; 3] {
    let dag = read(text);
    [read(&write::llvm(&dag)), read(&write::sexpr(&dag, &Default::default())), dag]
}

fn callable(inputs: &str, result: &str) -> String {
    format!("(dag f (convention callable) (in {inputs}) (out {result}))")
}

fn results(dag: &Dag, inputs: &[u64]) -> Vec<u64> {
    evaluate(dag, inputs).into_iter().flatten().map(Option::unwrap).collect()
}

/// The code, which has passed the output check.
fn code(text: &str, processor: &str) -> Result<String, String> {
    let optimiser =
        Optimiser::new(Rules::built_in(), Options { processor: Processor::named(processor), ..Options::default() });
    optimiser.optimise(&read(text)).map(|it| it.code.to_string()).map_err(|error| error.to_string())
}

#[test]
fn wide_integers_agree_with_native_ones() {
    let mut values = Values::new(1, &[]);
    for width in [65, 96, 128] {
        let (all, spare) = (u128::MAX >> (128 - width), 128 - width);
        let signed = |x: u128| (x << spare) as i128 >> spare;
        let amount = |x: u128| (x % u128::from(width)) as u32;
        let cases: [(&str, &WideMeaning); 16] = [
            ("(add a b)", &u128::wrapping_add),
            ("(sub a b)", &u128::wrapping_sub),
            ("(mul a b)", &u128::wrapping_mul),
            ("(mul (sext (i64 (trunc a))) (sext (i40 (trunc b))))", &|a, b| {
                (i128::from(a as i64) * i128::from((b as i64) << 24 >> 24)) as u128
            }),
            ("(shl a b)", &|a, b| a << amount(b)),
            ("(ashr a b)", &|a, b| (signed(a) >> amount(b)) as u128),
            ("(lshr a 64)", &|a, _| a >> 64),
            ("(rotl a b)", &|a, b| a << amount(b) | a.unbounded_shr(width - amount(b))),
            ("(smin a b)", &|a, b| signed(a).min(signed(b)) as u128),
            ("(xor a 0x1_0000_0000_0000_0002)", &|a, _| a ^ (1 << 64 | 2)),
            ("(uadd.sat a b)", &|a, b| a.saturating_add(b).min(all)),
            ("(ctlz a)", &|a, _| (a.leading_zeros() - spare).into()),
            ("(cttz a)", &|a, _| a.trailing_zeros().min(width).into()),
            ("(zext (carry a b))", &|a, b| (a > all - b).into()),
            ("(zext (umul.overflow a b))", &|a, b| a.checked_mul(b).is_none_or(|it| it > all).into()),
            ("(zext (smul.overflow a b))", &|a, b| {
                signed(a).checked_mul(signed(b)).is_none_or(|it| signed(it as u128) != it).into()
            }),
        ];
        for (expression, meaning) in cases {
            let text = callable(&format!("(a i{width}) (b i{width})"), &format!("(i{width} {expression})"));
            code(&text, "gfx942").unwrap();
            for dag in copies(&text) {
                for _ in 0..60 {
                    let mut draw = || (u128::from(values.integer(64)) << 64 | u128::from(values.integer(64))) & all;
                    let (a, b) = (draw(), draw());
                    let halves = |x: u128| [x as u64, (x >> 64) as u64];
                    let found = results(&dag, &[halves(a), halves(b)].concat());
                    assert_eq!(found, halves(meaning(a, b) & all), "{text} of {a:x}, {b:x}");
                }
            }
        }
    }
}

#[test]
fn flags_on_wide_integers_leave_poison_open_to_a_check() {
    let function = |name: &str, body: &str| format!("define i1 @{name}(i128 %a, i128 %b) {{\n{body}\nret i1 %r\n}}\n");
    let as_written =
        |text: &str| units(text, InputFormat::Llvm).next().unwrap().read_as_written(FloatMode::default()).unwrap();
    let target = as_written(&function("tgt", "%r = add i1 true, false"));
    for (flag, holds) in [("nuw", true), ("", false)] {
        for step in ["add", "shl"] {
            let source =
                as_written(&function("src", &format!("%s = {step} {flag} i128 %a, %b\n%r = icmp uge i128 %s, %a")));
            let [source, target] = [&source, &target].map(|dag| Side { dag, semantics: Semantics::Llvm });
            assert_eq!(Query { source, target }.test(Query::BATCHES).passes(), holds, "{step} {flag}");
        }
    }
}

#[test]
fn code_that_rests_on_a_promise_about_a_wide_integer_or_a_bfloat_is_not_called_wrong() {
    let as_written =
        |text: &str| units(text, InputFormat::Llvm).next().unwrap().read_as_written(FloatMode::default()).unwrap();
    let is_ordered = "%r = fcmp ord bfloat %s, 0.0";
    for (parameter, promise, body) in [
        ("i128 %a", "true", "%s = call i128 @llvm.abs.i128(i128 %a, i1 P)\n%r = icmp sge i128 %s, 0".to_owned()),
        ("i128 P %a", "range(i128 0, 9)", "%r = icmp ult i128 %a, 9".to_owned()),
        ("bfloat P %s", "nofpclass(nan)", is_ordered.to_owned()),
        ("bfloat %a", "nnan", format!("%s = fneg P bfloat %a\n{is_ordered}")),
    ] {
        let function = |body: &str, promise: &str| {
            as_written(&format!("define i1 @f({parameter}) {{\n{body}\nret i1 %r\n}}\n").replace('P', promise))
        };
        let target = function("%r = add i1 true, false", "");
        let is_wrong = |promise: &str| {
            let source = function(&body, promise);
            let [source, target] = [&source, &target].map(|dag| Side { dag, semantics: Semantics::Llvm });
            matches!(Query { source, target }.prove(Duration::from_secs(60)), Verdict::Wrong(_))
        };
        assert!(!is_wrong(promise), "{promise}");
        assert!(is_wrong(if promise == "true" { "false" } else { "" }), "{promise}");
    }
}

#[test]
fn a_pointer_is_its_address() {
    let function = |space: u8, body: &str| {
        format!("define P @f(P %p, i32 %i) {{\n{body}\nret P %q\n}}").replace('P', &format!("ptr addrspace({space})"))
    };
    let step = "%q = getelementptr { i8, i128, ptr }, P %p, i32 %i, i32 2";
    assert_eq!(results(&read(&function(1, step)), &[1 << 32, 0xffff_ffff]), [(1 << 32) - 32 + 24]);
    assert_eq!(results(&read(&function(5, step)), &[0, 0xffff_ffff]), [0xffff_fff8]);
    let cast = "%n = ptrtoint P %p to i16\n%q = inttoptr i16 %n to P";
    assert_eq!(results(&read(&function(0, cast)), &[0x1_2345_6789, 0]), [0x6789]);
    // Private memory has addresses of 32 bits too, and is no LDS.
    let load = read(&function(5, "%n = add i32 %i, 1\n%q = load P, P %p\nstore i32 %n, P %q"));
    assert!(load.nodes.iter().all(|node| !node.op.is_access()));
}

#[test]
fn a_cross_lane_call_cuts_a_function() {
    for call in ["readfirstlane.i32(i32 %w)", "ds.bpermute(i32 %w, i32 %w)", "mbcnt.lo(i32 %w, i32 0)"] {
        let text = format!(
            "define i32 @f(i32 %t) {{\n%w = lshr i32 %t, 6\n%s = call i32 @llvm.amdgcn.{call}\n%r = mul i32 %s, %t\nret i32 %r\n}}"
        );
        let regions = read_all(&text, InputFormat::Llvm, FloatMode::default());
        assert_eq!(regions.into_iter().map(|dag| dag.unwrap().name).collect::<Vec<_>>(), ["f.entry", "f.entry.part2"]);
    }
}

#[test]
fn bfloat_arithmetic_rounds_once() {
    let mut values = Values::new(2, &[]);
    let bfloat = |bits: u64| BFloat::from_bits(bits.into());
    let cases: [(&str, &BfloatMeaning); 8] = [
        ("(fadd a b)", &|[a, b, ..]| (bfloat(a) + bfloat(b)).value),
        ("(fmul a b)", &|[a, b, ..]| (bfloat(a) * bfloat(b)).value),
        ("(fdiv a b)", &|[a, b, ..]| (bfloat(a) / bfloat(b)).value),
        ("(fma a b c)", &|[a, b, c, _]| bfloat(a).mul_add(bfloat(b), bfloat(c)).value),
        ("(sitofp n)", &|[.., n]| BFloat::from_i128((n as i64).into()).value),
        ("(uitofp (i32 (trunc n)))", &|[.., n]| BFloat::from_u128((n as u32).into()).value),
        ("(fptrunc (bitcast f64 n))", &|[.., n]| Double::from_bits(n.into()).convert(&mut false).value),
        ("(fadd a 0.1)", &|[a, ..]| (bfloat(a) + bfloat(0x3dcd)).value),
    ];
    for (expression, meaning) in cases {
        let text = callable("(a bf16) (b bf16) (c bf16) (n i64)", &format!("(bf16 {expression})"));
        for processor in ["gfx600", "gfx942", "gfx1100"] {
            code(&text, processor).unwrap();
        }
        for dag in copies(&text) {
            assert_eq!(dag.outputs[0].element.to_string(), "bf16");
            for _ in 0..3000 {
                // Factors with few bits often have a product that is a tie.
                let [a, b, c] = [(); 3].map(|()| u64::from(values.rng.u16(..) & !0 << values.rng.u8(..7)));
                let tie = (values.rng.u64(256..512) | 1) << values.rng.u8(..56);
                let near_tie = [tie, tie.wrapping_neg(), (tie as f64).to_bits(), values.any(64)][values.rng.usize(..4)];
                let inputs = [a, b, c, near_tie.wrapping_add_signed(values.rng.i64(-1..=1))];
                let (found, wanted) = (bfloat(results(&dag, &inputs)[0]), meaning(inputs));
                assert!(found.bitwise_eq(wanted) || (found.is_nan() && wanted.is_nan()), "{text} of {inputs:x?}");
            }
        }
    }
}

fn agrees_with_format<F: Float + FloatConvert<Single>>(format: u64)
where
    Single: FloatConvert<F>,
{
    let widen = read(&callable("(a i32)", &format!("(fp8.widen a {format})")));
    let narrow = read(&callable("(a i32)", &format!("(fp8.narrow a 0 {format})")));
    for byte in 0..256 {
        let wanted: Single = F::from_bits(byte.into()).convert(&mut false).value;
        let found = Single::from_bits(results(&widen, &[byte])[0].into());
        assert!(found.bitwise_eq(wanted) || (found.is_nan() && wanted.is_nan()), "{byte:x}");
    }
    for bits in (0..1u32 << 13).flat_map(|top| [top << 19, (top << 19) + 1, (top << 19).wrapping_sub(1)]) {
        let wanted: F = Single::from_bits(bits.into()).convert(&mut false).value;
        let found = F::from_bits(results(&narrow, &[bits.into()])[0].into());
        assert!(found.bitwise_eq(wanted) || (found.is_nan() && wanted.is_nan()), "{bits:x}");
    }
}

#[test]
fn ocp_formats_agree_with_a_soft_float_library() {
    agrees_with_format::<Float8E4M3FN>(0);
    agrees_with_format::<Float8E5M2>(1);
}

#[test]
fn gfx942_alone_converts_the_formats_with_one_zero() {
    assert!(PROCESSORS.iter().all(|it| it.has(Features::FP8_FNUZ) == (it.name == "gfx942")));
    let on_gfx942 =
        |dag: &Dag, input| results(prepare(dag, Processor::named("gfx942").unwrap()).unwrap().dag(), &[input]);
    let single = |value: f32| u64::from(value.to_bits());
    let cases = [
        ("(cvt.f32.fp8 a 2)", 0x007f_0000, vec![single(240.0)], "v_cvt_f32_fp8_sdwa"),
        ("(cvt.f32.bf8 a 0)", 0x01, vec![single(2f32.powi(-17))], "v_cvt_f32_bf8_e64"),
        ("(cvt.pk.f32.fp8 a true)", 0xc040_0000, vec![single(1.0), single(-1.0)], "v_cvt_pk_f32_fp8"),
        ("(cvt.pk.fp8 (bitcast a) -0.0 7 true)", single(248.0), vec![0x0080_0007], "v_cvt_pk_fp8_f32"),
    ];
    for (expression, input, wanted, instruction) in cases {
        let text = callable("(a i32)", expression);
        copies(&text).iter().for_each(|dag| assert_eq!(on_gfx942(dag, input), wanted, "{text}"));
        assert!(code(&text, "gfx942").unwrap().contains(instruction), "{text}");
        assert!(code(&text, "gfx900").unwrap_err().contains("not supported"), "{text}");
    }
}

#[test]
fn dot_intrinsics_give_known_values_and_one_instruction() {
    let cases = [
        ("(sdot4 a b c false)", [0xff02, 0x0380, 10], -249i32, "gfx906", "v_dot4_i32_i8"),
        ("(sdot4 a b c false)", [0xff02, 0x0380, 10], -249, "gfx1100", "neg_lo:[1,1,0]"),
        ("(udot4 a 0x01010101 c true)", [0xff02, 0, 0xffff_ff00], -1, "gfx942", "clamp"),
        ("(sudot4 false a true b c false)", [0xff02, 0x0380, 10], 519, "gfx1100", "neg_lo:[1,0,0]"),
        ("(sdot8 a b c false)", [0xf000_0002, 0x7000_0008, 1], -22, "gfx1030", "v_dot8_i32_i4"),
        (
            "(udot2 (bitcast a) (bitcast b) c false)",
            [0xffff_0002, 0x0001_0003, 1],
            0x1_0006,
            "gfx906",
            "v_dot2_u32_u16",
        ),
        ("(sdot2 (bitcast a) (bitcast b) c true)", [0x8000_8000, 0x8000_8000, 0], i32::MAX, "gfx906", "v_"),
        (
            "(fdot2 (bitcast a) (bitcast b) (bitcast c) false)",
            [0x4000_3c00, 0x4400_c000, 0x4000_0000],
            0x4100_0000,
            "gfx942",
            "v_dot2_f32_f16",
        ),
    ];
    for (expression, inputs, wanted, processor, instruction) in cases {
        let text = callable("(a i32) (b i32) (c i32)", expression);
        copies(&text).iter().for_each(|dag| assert_eq!(results(dag, &inputs), [u64::from(wanted as u32)], "{text}"));
        assert!(code(&text, processor).unwrap().contains(instruction), "{text}");
    }
}

#[test]
fn dot_products_are_found_in_any_order_among_other_terms() {
    // The size of a lane, how each factor is taken from it, the processor, and the instruction.
    let cases = [
        (8, "(ubfe a # 8)", "(sbfe b # 8)", "gfx1100", "v_dot4_i32_iu8"),
        (8, "(and (lshr a (add # 4)) 15)", "(sext (i8 (trunc (lshr b #))))", "gfx942", "v_dot4_i32_i8"),
        (4, "(and (lshr a #) 15)", "(ubfe b # 4)", "gfx906", "v_dot8_u32_u4"),
        (4, "(ashr (shl a (sub 28 #)) 28)", "(sbfe b # 4)", "gfx1100", "v_dot8_i32_iu4"),
    ];
    for (size, first, second, processor, instruction) in cases {
        let product = |lane: u32| format!("(mul {first} {second})").replace('#', &(lane * 3 * size % 32).to_string());
        let sum = (1..32 / size)
            .fold(format!("(add {} c)", product(0)), |sum, lane| format!("(add {} {sum})", product(lane)));
        let code = code(&callable("(a i32) (b i32) (c i32)", &sum), processor).unwrap();
        assert!(code.contains(instruction) && !code.contains("v_mul") && !code.contains("v_mad"), "{sum}\n{code}");
    }
}

#[test]
fn float_operations_of_several_steps_give_known_values() {
    let single = |value: f32| u64::from(value.to_bits());
    let cases = [
        ("(powi a 5)", -2.0, single(-32.0)),
        ("(powi a -2)", 4.0, single(0.0625)),
        ("(powi a (fptosi i32 (fadd a 5.0)))", -2.0, single(-8.0)),
        ("(extractvalue (frexp a) 1)", 20.0, 5),
        ("(fptrunc.upward f16 a)", 1.0001, 0x3c01),
        ("(fptrunc.downward f16 a)", -1e-20, 0x8001),
        ("(fptrunc.downward f16 a)", 1e20, 0x7bff),
        ("(fptrunc.towardzero f16 (fpext f64 a))", -1.0009, 0xbc00),
        ("(vector.reduce.fadd 1e10 (build_vector a -1e10 a))", 1.0, single(1.0)),
    ];
    for (expression, input, wanted) in cases {
        let text = callable("(a f32)", expression);
        copies(&text).iter().for_each(|dag| assert_eq!(results(dag, &[single(input)]), [wanted], "{text}"));
        code(&text, "gfx900").unwrap();
    }
}

#[test]
fn single_quotients_use_the_scaling_instructions_where_those_are_quick() {
    let quotients = "(fadd (select (fcmp olt a b) (fdiv a b) (fdiv b a)) (fdiv 3.0 (fneg c)))";
    for (processor, mode, count) in
        [("gfx942", "ieee", 3), ("gfx1100", "ieee", 3), ("gfx900", "ieee", 0), ("gfx942", "flush", 0)]
    {
        let text = format!("(dag f (denormals {mode}) (in a b (c f32 uniform)) (out {quotients}))");
        assert_eq!(code(&text, processor).unwrap().matches("v_div_fmas_f32").count(), count, "{processor}, {mode}");
    }
}

#[test]
fn dump_nodes_give_known_values() {
    let cases: [(&str, &[u64], &[u64]); 7] = [
        ("t3: f32 = fmaxnum_ieee t1, t2", &[0x7f80_0001, 0], &[0x7fc0_0000]),
        ("t3: f32 = fmaxnum_ieee t1, t2", &[0x7fc0_0001, 5], &[5]),
        ("t3: v2i16 = splat_vector t1", &[9], &[9, 9]),
        ("t3: f32 = AMDGPUISD::EXP t1", &[0x4000_0000], &[0x4080_0000]),
        ("t4: i32 = SMIN3 t1, t2, t3", &[3, 0xffff_ffff, 1], &[0xffff_ffff]),
        ("t4: i64,i1 = AMDGPUISD::MAD_U64_U32 t1, t2, t3", &[2, 3, u64::MAX], &[5, 1]),
        ("t3: i32 = BFM t1, t2", &[4, 8], &[0xf00]),
    ];
    for (text, inputs, wanted) in cases {
        assert_eq!(results(&read(text), inputs), wanted, "{text}");
    }
}
