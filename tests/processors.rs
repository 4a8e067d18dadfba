//! Each processor uses what it has, keeps its conventions, and waits where it must.

use crate::common::evaluate::evaluate;
use crate::emit::Issue;
use crate::ir::{Dag, FloatMode, float};
use crate::lower::prepare;
use crate::optimise::{Error, Optimised, Optimiser, Options};
use crate::read::{InputFormat, read_all};
use crate::rules::Rules;
use crate::target::{Features, PROCESSORS, Processor};
use crate::verify::{Values, output};

fn read(text: &str) -> Dag {
    let format = if text.starts_with("define") { InputFormat::Llvm } else { InputFormat::Sexpr };
    read_all(text, format, FloatMode::default()).remove(0).unwrap()
}

fn compile(processor: Option<&str>, text: &str) -> Result<Optimised, Error> {
    let processor = processor.map(|name| Processor::named(name).unwrap());
    Optimiser::new(Rules::built_in(), Options { processor, ..Options::default() }).optimise(&read(text))
}

fn assembly(processor: &str, text: &str) -> String {
    compile(Some(processor), text).unwrap().code.to_string()
}

/// Asserts that the code is these lines, each of which may be cut short.
#[track_caller]
fn gives(processor: &str, text: &str, lines: &[&str]) {
    let code = assembly(processor, text);
    let matches = code.lines().zip(lines).all(|(line, start)| line.trim().starts_with(start));
    assert!(matches && code.lines().count() == lines.len(), "on {processor}, {text} gives\n{code}");
}

#[test]
fn a_half_is_classed_by_a_variable_set_from_gfx11_on() {
    let dag: gcnsat::Dag = "(dag f (in (a f16) (set i32)) (out (class a set)))".parse().unwrap();
    for processor in PROCESSORS.iter().filter(|processor| processor.has(Features::GFX11)) {
        let code = gcnsat::Optimiser::builder().processor(processor.name).unwrap().build().optimise(&dag).unwrap();
        assert!(code.assembly().contains("v_cmp_class_f16"), "{}", processor.name);
    }
}

#[test]
fn names_are_distinct_and_aliases_resolve() {
    for processor in &PROCESSORS {
        assert!(processor.names().all(|name| std::ptr::eq(Processor::named(name).unwrap(), processor)));
    }
    assert_eq!(Processor::named("Fiji").unwrap().name, "gfx803");
}

#[test]
fn a_target_id_sets_only_what_its_processor_has() {
    let name = |id| Processor::named(id).map(|processor| processor.name);
    assert_eq!(name("gfx942:sramecc+:xnack-"), Some("gfx942"));
    assert_eq!(name("GFX90A:XNACK+"), Some("gfx90a"));
    assert_eq!(name("gfx9-4-generic:xnack-:sramecc-"), Some("gfx9-4-generic"));
    for id in ["gfx900:sramecc+", "gfx1100:xnack-", "gfx942:xnack", "gfx942:xnack+:xnack-", "gfx942:dot+", "gfx942:"] {
        assert_eq!(name(id), None, "{id}");
    }
}

#[test]
fn a_generic_target_has_its_members_hazards_and_only_their_instructions() {
    let hazards = Features::all().iter_names().filter(|(name, _)| name.contains("HAZARD") || *name == "XNACK");
    let hazards: Features = hazards.map(|(_, feature)| feature).collect();
    for generic in &PROCESSORS {
        assert_eq!(generic.name.ends_with("-generic"), !generic.members().is_empty());
        for member in generic.members().iter().filter_map(|name| Processor::named(name)) {
            assert!(generic.has(member.features & hazards), "{}", member.name);
            assert!(member.has(generic.features - hazards), "{}", member.name);
        }
    }
}

#[test]
fn every_bitwise_function_of_three_values_is_at_most_one_instruction_on_gfx950() {
    let options = Options { processor: Processor::named("gfx950"), ..Options::default() };
    let optimiser = Optimiser::new(Rules::built_in(), options);
    for (table, ty) in (1..255).zip(["i32", "i16"].into_iter().cycle()) {
        let product = |entry: u8| {
            let [a, b, c] = [("a", 4), ("b", 2), ("c", 1)]
                .map(|(name, bit)| if entry & bit == 0 { format!("(xor {name} -1)") } else { name.to_owned() });
            format!("(and (and {a} {b}) {c})")
        };
        let products = (0..8).filter(|entry| table >> entry & 1 == 1).map(product);
        let sum = products.reduce(|sum, product| format!("(or {sum} {product})")).unwrap();
        let text = format!("(dag f (in (a {ty}) (b {ty}) (c {ty})) (out {sum}))");
        let code = optimiser.optimise(&read(&text)).unwrap().code.to_string();
        assert!(code.lines().count() <= 1, "{text} gives\n{code}");
    }
}

#[test]
fn gfx950_packs_and_passes_nans_on() {
    gives("gfx950", "(f32 (minimum (minimum a b) c))", &["v_minimum3_f32"]);
    gives("gfx950", "(f32 (maximum a b))", &["v_maximum3_f32"]);
    gives("gfx950", "(f16 (maximum a b))", &["v_pk_maximum3_f16"]);
    gives("gfx950", "(v2f16 (minimum (minimum a b) c))", &["v_pk_minimum3_f16"]);
    gives("gfx950", "(dag f (in (a v2f32)) (out (v2f16 (fptrunc a))))", &["v_cvt_pk_f16_f32 v0, v0, v1"]);
    gives("gfx950", "(dag f (in (a v2f32)) (out (v2bf16 (fptrunc a))))", &["v_cvt_pk_bf16_f32 v0, v0, v1"]);
    let pair = "(i16 (trunc (i32 (or (smin (smax (ashr a c) 0) 255) (shl (smin (smax (ashr b c) 0) 255) 8)))))";
    gives("gfx950", pair, &["v_ashr_pk_u8_i32"]);
}

#[test]
fn a_wave_of_64_has_lane_masks_of_two_registers() {
    let code = assembly("gfx1030", "(dag f (wave-size 64) (in a b c d) (out (select (and (ult a b) (ult c d)) a c)))");
    assert!(code.contains("s_and_b64") && !code.contains("vcc_lo"), "{code}");
}

#[test]
fn a_function_may_name_its_processor() {
    let function = |cpu: &str| format!("define i32 @f(i32 %x) \"target-cpu\"=\"{cpu}\" {{\n ret i32 %x\n}}");
    assert_eq!(compile(None, &function("tahiti")).unwrap().processor.name, "gfx600");
    assert_eq!(compile(None, &function("gfx9999")).unwrap_err(), Error::UnknownProcessor("gfx9999".into()));
    assert_eq!(compile(Some("gfx90a"), &function("gfx9999")).unwrap().processor.name, "gfx90a");
}

#[test]
fn a_sum_has_each_generations_name() {
    gives("gfx600", "(add a b)", &["v_add_i32_e32 v0, vcc,"]);
    gives("gfx803", "(add a b)", &["v_add_u32_e32 v0, vcc,"]);
    gives("gfx900", "(add a b)", &["v_add_u32_e32 v0, v"]);
    gives("gfx1030", "(add a b)", &["v_add_nc_u32_e32 v0, v"]);
}

#[test]
fn instructions_are_used_where_they_exist() {
    gives("gfx600", "(select (fcmp olt a b) a b)", &["v_min_legacy_f32_e32 v0, v0, v1"]);
    gives("gfx600", "(select (fcmp oge a b) a b)", &["v_max_legacy_f32_e32 v0, v0, v1"]);
    gives("gfx600", "(select (fcmp ogt a 2.0) a 2.0)", &["v_max_legacy_f32_e64 v0, v0, 2.0"]);
    gives("gfx600", "(select (fcmp ogt a 0.0) a 0.0)", &["v_cmp", "v_cndmask_b32"]);
    gives("gfx906", "(xor (xor a b) -1)", &["v_xnor_b32"]);
    gives("gfx1030", "(xor (xor a b) c)", &["v_xor3_b32"]);
    gives("gfx942", "(dag f (in (a i64) (b i64)) (out (add (shl a 3) b)))", &["v_lshl_add_u64 v[0:1], v[0:1], 3,"]);
    gives("gfx906", "(dag f (in (a f16) (b f32) (c f32)) (out (fma (fpext a) b c)))", &["v_fma_mix_f32"]);
    let scaled = |factor| format!("(dag f (in (a f16) (c f32)) (out (fma (fpext a) {factor} c)))");
    gives("gfx906", &scaled("2.0"), &["v_fma_mix_f32 v0, v0, 2.0, v1 op_sel_hi:[1,1,0]"]);
    assert!(!assembly("gfx906", &scaled("0x3e22f983")).contains("0.15915494, v1 op_sel_hi"));
    // Two roundings are not the one of `v_fma_mixlo_f16`.
    gives("gfx906", "(f16 (fptrunc (f32 (fma a b c))))", &["v_fma", "v_cvt_f16_f32"]);
    gives("gfx942", "(f16 (fptrunc (f32 (fmul a b))))", &["v_mul_f32", "v_cvt_f16_f32"]);
    gives("gfx1030", "(f16 (fptrunc (f32 (fadd a b))))", &["v_add_f32", "v_cvt_f16_f32"]);
    gives("gfx1100", "(fma.to_half a b c)", &["v_fma_mixlo_f16"]);
    let byte_product = |at: u8| format!("(mul (and (lshr a {at}) 255) (and (lshr b {at}) 255))");
    let dot = [0, 8, 16, 24].into_iter().fold("c".to_owned(), |sum, at| format!("(add {sum} {})", byte_product(at)));
    gives("gfx906", &dot, &["v_dot4_u32_u8"]);
    gives("gfx90a", &format!("(xor {dot} a)"), &["v_dot4_u32_u8", "s_nop 2", "v_xor_b32"]);
}

#[test]
fn constants_follow_the_encodings() {
    gives("gfx600", "(fmul a 0x3e22f983)", &["v_mul_f32_e32 v0, 0x3e22f983,"]);
    gives("gfx803", "(fmul a 0x3e22f983)", &["v_mul_f32_e32 v0, 0.15915494,"]);
    gives("gfx1030", "(mul a 0x12345679)", &["v_mul_lo_u32"]);
    let sum = "(dag f (in (a i32 uniform) (b i32 uniform) (c i32)) (out (or (and a c) b)))";
    gives("gfx1030", sum, &["v_and_or_b32"]);
    assert_eq!(assembly("gfx900", sum).lines().count(), 2);
}

#[test]
fn independent_operations_pair_up() {
    let sums = "(dag f (in (a f32) (b f32) (c f32) (d f32)) (out (fadd a c) (fsub b d)))";
    gives("gfx90a", sums, &["v_pk_add_f32 v[0:1],"]);
    gives("gfx1100", sums, &["v_dual_add_f32 v0,"]);
    let cost = compile(Some("gfx1100"), sums).unwrap().after;
    assert_eq!((cost.cycles, cost.instructions, cost.bytes), (1, 1, 8));
    gives("gfx1100", "(fadd (fmul a b) c)", &["v_mul_f32", "v_add_f32"]);
}

#[test]
fn hazards_are_waited_for() {
    let choice = "(select (icmp ult a b) c d)";
    gives("gfx942", choice, &["v_cmp_", "s_nop 1", "v_cndmask_b32"]);
    gives("gfx90a", choice, &["v_cmp_", "v_cndmask_b32"]);
    gives("gfx942", "(fadd (rcp a) b)", &["v_rcp_f32", "s_nop 0", "v_add_f32"]);
    gives("gfx1100", "(fadd (rcp a) b)", &["v_rcp_f32", "s_waitcnt_depctr 0xfff", "v_add_f32"]);
    gives("gfx1030", "(fadd (rcp a) b)", &["v_rcp_f32", "v_add_f32"]);
}

#[test]
fn a_wide_shift_avoids_the_last_register_of_a_block_on_gfx90a() {
    let shift = "(dag f (in (x i64) (y i64) (z i64) (w i32) (n i32)) (out (shl x (zext i64 n))))";
    gives("gfx942", shift, &["v_lshlrev_b64 v[0:1], v7,"]);
    gives("gfx90a", shift, &["v_mov_b32_e32 v2, v7", "v_lshlrev_b64 v[0:1], v2,"]);
}

#[test]
fn conventions_differ() {
    let uniform = "define i32 @f(i32 inreg %x) {\n ret i32 %x\n}";
    gives("gfx90a", uniform, &["s_waitcnt", "v_mov_b32_e32 v0, s16", "s_setpc"]);
    gives("gfx942", uniform, &["s_waitcnt", "v_mov_b32_e32 v0, s0", "s_setpc"]);
    let negation = "define amdgpu_ps half @f(half %x) {\n %y = fneg half %x\n ret half %y\n}";
    gives("gfx600", negation, &["v_xor_b32_e32 v0, 0x80000000, v0"]);
}

#[test]
fn a_minimum_needs_flushing_before_gfx9() {
    let least = "define amdgpu_ps float @f(float %x) \"denormal-fp-math\"=\"preserve-sign\" {
        %y = call float @llvm.minnum.f32(float %x, float 2.0)\n ret float %y\n}";
    assert!(assembly("gfx803", least).contains("v_mul_f32_e32 v0, 1.0,"));
    gives(
        "gfx803",
        "(dag f (denormals flush) (ieee off) (in (a f32) (b f32) (c f32)) (out (fadd (minnum a b) c)))",
        &["v_min_f32", "v_add_f32"],
    );
    gives("gfx900", least, &["v_min_f32"]);
}

#[test]
fn what_gfx6_lacks_is_computed_exactly() {
    let roundings = "(dag f (in (x f64)) (out (floor x) (ceil x) (ftrunc x) (rint x) (round x) (fract x)))";
    // The product is a tie between two halves, which the tiny addend must break.
    let tie = "(dag f (in (c f16) (k i16)) (out (fma (bitcast f16 (or (and k 0x3f) 0x6001)) 1.5 (fmul c 0x0001))))";
    for text in [roundings, tie, "(dag f (in (a f16) (b f16) (c f16)) (out (fma a b c) (fract a)))"] {
        let Optimised { processor, code, .. } = compile(Some("gfx600"), text).unwrap();
        let dag = read(text);
        let prepared = prepare(&dag, processor).unwrap();
        let run = |seed| output::check(&prepared, &code, seed).unwrap();
        assert!((0..500).map(run).sum::<usize>() > 0);
    }
}

/// The output check starts from the widened DAG, so the widening needs a test of its own.
#[test]
fn passing_halves_as_floats_keeps_their_values() {
    let (half, single) = (float::Format::of(16), float::Format::of(32));
    let results = "(fadd (fadd a a) b) (fsub (fmul a b) 0x0001) (fma a b b) (minnum (fneg a) (floor b)) (round a)
        (canonicalize b) (select (fcmp olt a b) (fabs a) (copysign b a)) (ldexp a (fptosi.sat i32 b))
        (fptrunc f16 (fpext f32 a)) (bitcast f16 (xor (bitcast i16 a) 0x8000))";
    for mode in ["ieee", "flush", "f32 ieee f16 flush", "f32 flush f16 ieee"] {
        let dag =
            read(&format!("(dag f (convention callable) (denormals {mode}) (in (a f16) (b f16)) (out {results}))"));
        let prepared = prepare(&dag, Processor::named("gfx600").unwrap()).unwrap();
        let (widened, mut values) = (prepared.dag(), Values::new(0, &dag.nodes));
        let widen = |bits: u64| single.encode(half.decode(bits));
        for _ in 0..5000 {
            let inputs = [values.float(half), values.float(half)];
            let expected = evaluate(&dag, &inputs).concat().into_iter().flatten().map(widen);
            let found = evaluate(widened, &inputs.map(widen)).concat().into_iter().flatten();
            // The sign of a NaN is lost on the way in.
            for (number, (expected, found)) in expected.zip(found).enumerate().filter(|_| !half.is_nan(inputs[0])) {
                let agrees = expected == found || (single.is_nan(expected) && single.is_nan(found));
                assert!(agrees, "result {number} of {inputs:x?} with denormals {mode} is {found:x}, not {expected:x}");
            }
        }
    }
}

/// The operands of each half of each dual pair, with the destination first.
fn dual_operands(code: &str) -> Vec<[Vec<&str>; 2]> {
    let halves = code.lines().filter_map(|line| line.split_once(" :: "));
    halves
        .map(|(x, y)| [x, y].map(|half| half.split([' ', ',']).filter(|it| !it.is_empty()).skip(1).collect()))
        .collect()
}

#[test]
fn no_dual_pair_reads_like_parities_in_one_operand() {
    let parity = |operand: &str| Some(operand.strip_prefix('v')?.parse::<u16>().ok()? % 2);
    for results in [
        "(fsub (floor a) b) (fsub (floor c) d)",
        "(fsub a b) (fsub c d)",
        "(fmul (fsub b a) (floor c)) (fmul (fsub d c) (floor a))",
        "(fadd (fmul a c) 3.0) (fadd (fmul c a) d) (fsub b d)",
    ] {
        let code = assembly("gfx1100", &format!("(dag f (in (a f32) (b f32) (c f32) (d f32)) (out {results}))"));
        for [x, y] in dual_operands(&code) {
            assert!(x.iter().zip(&y).all(|(x, y)| parity(x).is_none() || parity(x) != parity(y)), "{code}");
        }
    }
}

#[test]
fn registers_are_steered_so_that_dual_pairs_form() {
    let chains = "(fsub (floor a) b) (fsub (floor d) c)";
    let tree = "(fmul (fsub (fmul a b) (fmul b c)) (fsub (fmul c d) (fmul d a)))";
    for (results, pairs) in [(chains, 1), (tree, 3)] {
        let code = assembly("gfx1100", &format!("(dag f (in (a f32) (b f32) (c f32) (d f32)) (out {results}))"));
        assert_eq!(dual_operands(&code).len(), pairs, "{code}");
    }
}

#[test]
fn independent_work_fills_wait_states() {
    let inputs = "(in (a i32) (b i32) (c i32) (d i32) (x f32) (y f32))";
    for results in [
        "(xor (select (icmp ult a b) c d) (xor (select (icmp eq b c) d a) (select (icmp slt c d) a b)))",
        "(select (icmp ult a b) (xor (mul c d) a) d)",
        "(fmul (rcp x) (rcp y)) (xor a b)",
        "(fadd (rcp x) y) (fmul (rcp y) 3.0)",
    ] {
        let Optimised { after, code, .. } =
            compile(Some("gfx942"), &format!("(dag f {inputs} (out {results}))")).unwrap();
        assert_eq!(after.nops, 0, "{code}");
    }
    let alone = compile(Some("gfx942"), "(select (icmp ult a b) c d)").unwrap();
    assert_eq!((alone.after.cycles, alone.after.nops, alone.score.value()), (2, 2, 4.0));
}

#[test]
fn a_result_waits_for_the_readers_of_its_register() {
    for results in
        ["(lshr a 16) (xor (lshr b 3) (lshr a 16)) (mul (xor c b) (lshr a 16))", "(xor a b) (mul (add (mul a a) b) c)"]
    {
        let text = format!("(dag f (in (a i32) (b i32) (c i32)) (out {results}))");
        let Optimised { after, code, .. } = compile(Some("gfx900"), &text).unwrap();
        assert_eq!(after.copies, 0, "{code}");
    }
}

#[test]
fn a_returned_input_makes_way_for_a_result_or_fills_a_wait() {
    let cost = |processor, results| {
        let Optimised { after, .. } =
            compile(Some(processor), &format!("(dag f (in a b c d) (out {results}))")).unwrap();
        [after.copies, after.nops]
    };
    assert_eq!(cost("gfx900", "b (xor c 5)"), [1, 0]);
    assert_eq!(cost("gfx1030", "b c (lshr d 3)"), [2, 0]);
    assert_eq!(cost("gfx942", "(select (ult a 7) a 0) d"), [1, 1]);
}

#[test]
fn a_pair_is_copied_at_once_where_it_can_be() {
    gives("gfx942", "(dag f (in a b) (out b a))", &["v_pk_mov_b32 v[0:1], v[0:1], v[0:1] op_sel:[1,0]"]);
    gives("gfx942", "(dag f (in a b c d) (out c d a b))", &["v_mov_b64"; 3]);
    gives("gfx900", "(dag f (in a b) (out b a))", &["v_mov_b32"; 3]);
}

#[test]
fn a_high_product_takes_its_carry_from_a_mad() {
    for (processor, cycles, copies) in [("gfx900", 18, 0), ("gfx942", 6, 1), ("gfx1030", 18, 0), ("gfx1201", 18, 0)] {
        let Optimised { after, code, .. } = compile(Some(processor), "(i64 (mulhu a b))").unwrap();
        assert_eq!([after.cycles, after.copies], [cycles, copies], "on {processor}:\n{code}");
    }
}

#[test]
fn a_constant_goes_through_the_scalar_unit_where_that_costs_the_same() {
    gives("gfx900", "(mul a 0x12345679)", &["s_mov_b32", "v_mul_lo_u32"]);
    gives("gfx803", "(fma a b 1.25)", &["s_mov_b32", "v_fma_f32"]);
    gives("gfx942", "(dag f (in (a f64)) (out (fmul a 0.1)))", &["s_mov_b32", "s_mov_b32", "v_mul_f64"]);
}

#[test]
fn the_check_of_an_output_misses_no_wait() {
    for (name, text) in [("gfx942", "(select (icmp ult a b) c d)"), ("gfx1100", "(fadd (rcp a) b)")] {
        let Optimised { processor, mut code, .. } = compile(Some(name), text).unwrap();
        code.issues.fill(Issue::InTurn);
        let fault = output::check(&prepare(&read(text), processor).unwrap(), &code, 0).unwrap_err();
        assert!(fault.to_string().contains("too soon"), "{fault}");
    }
}

#[test]
fn later_generations_compute_more_on_the_scalar_unit() {
    let shader = |ty: &str, body: &str| {
        format!("define amdgpu_ps {ty} @f({ty} inreg %a, {ty} inreg %b) {{\n{body}\nret {ty} %r\n}}")
    };
    let wide = shader("i64", "%p = mul i64 %a, %b\n%r = sub i64 %p, %b");
    gives("gfx1201", &wide, &["s_mul_u64", "s_sub_nc_u64"]);
    let float = shader("i32", "%x = uitofp i32 %a to float\n%y = fmul float %x, -0.25\n%r = bitcast float %y to i32");
    for processor in ["gfx1150", "gfx1201"] {
        gives(processor, &float, &["s_cvt_f32_u32", "s_mul_f32 s0, s0, 0xbe800000"]);
    }
}

#[test]
fn gfx12_has_its_own_extremes_and_waits() {
    gives("gfx1201", "(maximum (minimum a b) c)", &["v_minimummaximum_f32"]);
    gives("gfx1201", "(minnum a b)", &["v_min_num_f32_e32"]);
    gives("gfx1201", "(load p)", &["ds_load_b32", "s_wait_dscnt 0x0"]);
    gives("gfx1201", "(select (ult a b) c d)", &["v_cmp", "s_wait_alu 0xfffd", "v_cndmask_b32"]);
    let code = assembly("gfx1201", "define i32 @f(i32 %x) {\n ret i32 %x\n}");
    assert!(code.starts_with("\ts_wait_loadcnt_dscnt 0x0\n") && !code.contains("s_waitcnt"), "{code}");
}

#[test]
fn waves_of_64_on_gfx11_wait_for_a_lane_mask_that_is_written_again() {
    let dag = "(dag f (wave-size 64) (in a b c) (out (select (ult (select (ult a b) c b) c) a b)))";
    let lines = ["v_cmp", "v_cndmask_b32", "v_cmp", "s_waitcnt_depctr 0xfffd", "v_cndmask_b32"];
    gives("gfx1151", dag, &lines);
}
