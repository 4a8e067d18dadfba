//! The reader of LLVM IR: what each construct means, and how bad input is refused.

use crate::common::evaluate::evaluate;
use crate::ir::float::class;
use crate::ir::{Convention, Dag, Extension, Flags, FloatMode, Flushing, Op, Promise};
use crate::read::{InputFormat, read_all, stream, units};
use crate::write;

fn read(text: &str) -> Dag {
    let dag = read_all(text, InputFormat::Llvm, FloatMode::default()).remove(0);
    dag.unwrap_or_else(|error| panic!("{}", error.render("test.ll", text)))
}

/// A function whose last instruction, which has no name, gives the result.
fn function(result: &str, parameters: &str, body: &str) -> String {
    let (earlier, last) = body.rsplit_once('\n').unwrap_or(("", body));
    format!("define {result} @f({parameters}) {{\n{earlier}\n%result = {last}\nret {result} %result\n}}\n")
}

const POISON: u64 = 0xdead_dead_dead;

#[track_caller]
fn gives(result: &str, parameters: &str, body: &str, inputs: &[u64], expected: &[u64]) {
    let lanes = evaluate(&read(&function(result, parameters, body)), inputs).concat();
    assert_eq!(lanes.iter().map(|lane| lane.unwrap_or(POISON)).collect::<Vec<_>>(), expected, "{body}");
}

fn flags_of(dag: &Dag, op: Op) -> Vec<Flags> {
    dag.nodes.iter().zip(&dag.flags).filter(|(node, _)| node.op == op).map(|(_, &flags)| flags).collect()
}

#[test]
fn integer_operations() {
    let bytes = "i8 %a, i8 %b";
    gives("i1", bytes, "icmp samesign ugt i8 %a, %b", &[200, 130], &[1]);
    gives("i1", bytes, "icmp sge i8 %a, %b", &[200, 3], &[0]);
    gives("i2", bytes, "call i2 @llvm.ucmp.i2.i8(i8 %a, i8 %b)", &[200, 3], &[1]);
    gives("i32", bytes, "call i32 @llvm.scmp.i32.i8(i8 %a, i8 %b)", &[200, 3], &[0xffff_ffff]);
    gives("i8", bytes, "call i8 @llvm.ushl.sat.i8(i8 %a, i8 %b)", &[0x41, 2], &[0xff]);
    gives("i8", bytes, "call i8 @llvm.sshl.sat.i8(i8 %a, i8 %b)", &[0xb0, 1], &[0x80]);
    gives("i8", bytes, "call i8 @llvm.sshl.sat.i8(i8 %a, i8 %b)", &[0xf0, 1], &[0xe0]);
    gives("{ i8, i1 }", bytes, "call { i8, i1 } @llvm.usub.with.overflow.i8(i8 %a, i8 %b)", &[1, 2], &[255, 1]);
    gives("i24", "i24 %a", "call i24 @llvm.umin.i24(i24 %a, i24 -2)", &[0xff_ffff], &[0xff_fffe]);
    gives("i64", "i32 %a", "call i64 @llvm.amdgcn.mul.i24.i64(i32 %a, i32 3)", &[0xff_ffff], &[-3_i64 as u64]);
    let align = "call i32 @llvm.amdgcn.alignbyte(i32 %a, i32 0, i32 %n)";
    gives("i32", "i32 %a, i32 %n", align, &[0x1122_3344, 5], &[0x4400_0000]);
    gives("i8", "<3 x i8> %v", "call i8 @llvm.vector.reduce.add.v3i8(<3 x i8> %v)", &[1, 2, 4], &[7]);
}

#[test]
fn float_constants_and_exponents() {
    gives("float", "", "fneg float 0x7FF0000020000000", &[], &[0xff80_0001]);
    gives("half", "", "fadd half 0xH3C00, 5.000000e-01", &[], &[0x3e00]);
    let wide = "call float @llvm.ldexp.f32.i64(float 1.0, i64 %n)";
    gives("float", "i64 %n", wide, &[1 << 32], &[0x7f80_0000]);
    gives("float", "i64 %n", wide, &[-(1_i64 << 32) as u64], &[0]);
    gives("half", "i8 %n", "call half @llvm.ldexp.f16.i8(half 1.0, i8 %n)", &[0xff], &[0x3800]);
    let pack = "call <2 x half> @llvm.amdgcn.cvt.pkrtz(float 1.0e+10, float poison)";
    gives("<2 x half>", "", pack, &[], &[0x7bff, POISON]);
}

#[test]
fn vectors_and_aggregates() {
    gives("i32", "<4 x i8> %v", "bitcast <4 x i8> %v to i32", &[1, 2, 3, 4], &[0x0403_0201]);
    gives("<4 x i16>", "i64 %x", "bitcast i64 %x to <4 x i16>", &[0x4_0003_0002_0001], &[1, 2, 3, 4]);
    gives(
        "<2 x i24>",
        "<3 x i16> %v",
        "bitcast <3 x i16> %v to <2 x i24>",
        &[0x1122, 0x3344, 0x5566],
        &[0x44_1122, 0x55_6633],
    );
    gives("i8", "<3 x i8> %v, i64 %i", "extractelement <3 x i8> %v, i64 %i", &[7, 8, 9, 2], &[9]);
    gives("i8", "<3 x i8> %v, i1 %i", "extractelement <3 x i8> %v, i1 %i", &[7, 8, 9, 0], &[7]);
    gives("<3 x i8>", "i32 %i", "insertelement <3 x i8> splat (i8 1), i8 5, i32 %i", &[1], &[1, 5, 1]);
    let shuffle = "shufflevector <2 x i8> %v, <2 x i8> <i8 8, i8 9>, <3 x i32> <i32 3, i32 poison, i32 0>";
    gives("<3 x i8>", "<2 x i8> %v", shuffle, &[1, 2], &[9, POISON, 1]);
    let nested = "{ i8, [2 x <2 x i8>] }";
    let insert = format!("insertvalue {nested} zeroinitializer, <2 x i8> %v, 1, 1");
    gives(nested, "<2 x i8> %v", &insert, &[1, 2], &[0, 0, 0, 1, 2]);
    gives("<2 x i8>", &format!("{nested} %s"), &format!("extractvalue {nested} %s, 1, 0"), &[1, 2, 3, 4, 5], &[2, 3]);

    let dag = read(&function("<3 x half>", "<3 x half> %v", "fadd <3 x half> %v, %v"));
    assert_eq!(dag.lane_pairs, [[0, 1].map(|lane| dag.outputs[0].lanes[lane].unwrap())]);
}

#[test]
fn poison_spreads_and_undef_does_not() {
    gives("<2 x i8>", "", "and <2 x i8> <i8 poison, i8 undef>, zeroinitializer", &[], &[POISON, 0]);
    gives("i8", "", "or i8 undef, -1", &[], &[255]);
    gives("i8", "", "%f = freeze i8 poison\nadd i8 %f, 1", &[], &[1]);
    gives("i8", "i1 %c", "select i1 %c, i8 7, i8 poison", &[1], &[7]);
    gives("i8", "<2 x i8> %v", "extractelement <2 x i8> %v, i32 2", &[1, 2], &[POISON]);
    gives("i16", "", "bitcast <2 x i8> <i8 7, i8 undef> to i16", &[], &[7]);
}

#[test]
fn flags_are_kept_unless_frozen() {
    let body = "%a = fadd nnan nsz float %x, %x\n%i = fptosi float %a to i32\n%f = freeze i32 %i\n\
        %c = call i32 @llvm.ctlz.i32(i32 %f, i1 true)\n%d = call i32 @llvm.ctlz.i32(i32 %c, i1 false)\nshl nuw i32 %d, %n";
    let dag = read(&function("i32", "float nofpclass(nan) %x, i32 %n", body));
    assert_eq!(flags_of(&dag, Op::FAdd), [Flags::NSZ]);
    assert_eq!(flags_of(&dag, Op::FpToSi), [Flags::empty()]);
    assert_eq!(flags_of(&dag, Op::Ctlz), [Flags::PARTIAL, Flags::empty()]);
    assert_eq!(flags_of(&dag, Op::Shl), [Flags::PARTIAL | Flags::NUW]);
    assert_eq!(dag.parameters[0].promise, Promise::default());
}

#[test]
fn integer_flags_survive_both_writers() {
    let cases = [
        ("i32", "add nuw nsw i32 %a, %b", Flags::NUW | Flags::NSW),
        ("i32", "sub nsw i32 %a, %b", Flags::NSW),
        ("i8", "trunc nuw i32 %a to i8", Flags::NUW),
        ("i32", "sdiv exact i32 %a, %b", Flags::EXACT),
        ("i32", "lshr exact i32 %a, %b", Flags::EXACT),
        ("i32", "or disjoint i32 %a, %b", Flags::DISJOINT),
        ("i64", "zext nneg i32 %a to i64", Flags::NNEG),
        ("float", "uitofp nneg i32 %a to float", Flags::NNEG),
        ("i1", "icmp samesign ugt i32 %a, %b", Flags::SAMESIGN),
        ("i32", "xor nsw i32 %a, %b", Flags::empty()),
        ("i32", "%s = add nsw i32 %a, %b\nfreeze i32 %s", Flags::empty()),
        ("ptr addrspace(3)", "getelementptr inbounds i16, ptr addrspace(3) %p, i32 %a", Flags::NSW),
        ("ptr addrspace(3)", "getelementptr nuw i16, ptr addrspace(3) %p, i32 %a", Flags::NUW),
    ];
    for (result, body, expected) in cases {
        let dag = read(&function(result, "i32 %a, i32 %b, ptr addrspace(3) %p", body));
        let form = write::sexpr(&dag, &Default::default());
        let from_form = read_all(&form, InputFormat::Sexpr, FloatMode::default()).remove(0).unwrap();
        for copy in [read(&write::llvm(&dag)), from_form, dag] {
            assert_eq!(copy.flags.into_iter().collect::<Flags>() & Flags::INTEGER, expected, "{body}");
        }
    }
}

#[test]
fn a_function_as_written_marks_freeze_undef_and_poison() {
    let body = "%s = add nsw i32 %a, undef\n%f = freeze i32 %s\nselect i1 %c, i32 %f, i32 poison";
    let text = function("i32", "i32 range(i32 0, 4) %a, i1 %c", body);
    let dag = units(&text, InputFormat::Llvm).next().unwrap().read_as_written(FloatMode::default()).unwrap();
    assert_eq!(flags_of(&dag, Op::Add), [Flags::NSW]);
    assert_eq!(flags_of(&dag, Op::Or), [Flags::FREEZE]);
    assert_eq!(flags_of(&dag, Op::Const), [Flags::UNDEF, Flags::POISON]);
    assert_eq!(dag.parameters[0].promise, Promise::range(32, 0, 4));

    let refined = dag.refined();
    assert_eq!(refined[refined.roots().next().unwrap()].op, Op::Add);
    assert!(refined.flags.iter().all(Flags::is_empty));
}

#[test]
fn a_range_promises_only_what_holds_of_all_its_values() {
    for (low, high) in (0..64).flat_map(|low| (0..64).map(move |high| (low, high))) {
        let promise = Promise::range(6, low, high);
        for value in (0..(high + 64 - low) % 64).map(|step| (low + step) % 64) {
            assert_eq!((value & promise.zeros, value & promise.ones), (0, promise.ones));
            assert!(crate::ir::bits::sign_bits(value, 6) >= promise.sign_bits);
        }
    }
}

#[test]
fn a_module_as_clang_prints_it() {
    let dag = read(
        r#"; ModuleID = 'pair.cl'
source_filename = "pair.cl"
target triple = "amdgcn-amd-amdhsa"
%struct.pair = type { float, i8 }
@table = constant [2 x i32] [
  i32 1, i32 2
]
define hidden %struct.pair @"make\20pair"(float inreg nofpclass(nan ninf) %0, i8 noundef zeroext range(i8 0, 16), i32) local_unnamed_addr #1 !dbg !9 {
entry:
    #dbg_value(float %0, !15, !DIExpression(), !17)
  call void @llvm.dbg.value(metadata i8 %1, metadata !16, metadata !DIExpression()), !dbg !17
  %c = icmp ne i8 %1, 0 ; a comment
  tail call void @llvm.assume(i1 %c) [ "cold"() ]
  %x = tail call contract noundef float @llvm.fabs.f32(float noundef %0) #2, !dbg !18, !fpmath !{float 2.5}
  %s = insertvalue %struct.pair undef, float %x, 0, !dbg !19
  %t = insertvalue %struct.pair %s, i8 %1, 1
  ret %struct.pair %t, !dbg !19
}
declare float @llvm.fabs.f32(float) #2
attributes #1 = { memory(none) "denormal-fp-math-f32"="preserve-sign" "no-nans-fp-math"="true" "target-cpu"="gfx906" }
!9 = distinct !DISubprogram(name: "define", type: !10)
"#,
    );
    assert_eq!(
        (&*dag.name, dag.processor.as_deref(), dag.convention),
        ("make pair", Some("gfx906"), Convention::Callable)
    );
    assert_eq!(dag.mode, FloatMode { flush_f32: true, ..FloatMode::default() });
    let [x, n, _] = &dag.parameters[..] else { panic!("three parameters") };
    assert_eq!((x.uniform, x.promise.never), (true, class::NAN | class::NEG_INF));
    assert_eq!((n.extension, n.promise.zeros, n.promise.sign_bits), (Extension::Zero, 0xf0, 4));
    assert_eq!(flags_of(&dag, Op::FAbs), [Flags::CONTRACT | Flags::NNAN]);
    assert_eq!(evaluate(&dag, &[0xbf80_0000, 5, 0]), [[Some(0x3f80_0000)], [Some(5)]]);
}

#[test]
fn modes_come_from_attributes_or_the_default() {
    let flush = FloatMode { flush_f32: true, flush_f16_f64: true, ..FloatMode::default() };
    let mode = |convention: &str, attributes: &str| {
        let text = format!("define {convention} half @f(half %x) {attributes} {{ %y = fadd half %x, %x ret half %y }}");
        read_all(&text, InputFormat::Llvm, flush).remove(0).map(|dag| dag.mode).map_err(|error| error.message)
    };
    assert_eq!(mode("", ""), Ok(flush));
    assert_eq!(mode("amdgpu_ps", ""), Ok(FloatMode { ieee: false, ..flush }));
    assert_eq!(
        mode("amdgpu_cs", r#""amdgpu-ieee"="true" "amdgpu-dx10-clamp"="false""#),
        Ok(FloatMode { dx10_clamp: false, ..flush })
    );
    let settings = |attributes: &str| mode("", attributes).map(|mode| [mode.flushing(32), mode.flushing(16)]);
    assert_eq!(settings(r#""denormal-fp-math-f32"="dynamic""#), Ok([Flushing::Dynamic, Flushing::Never]));
    assert_eq!(settings(r#""denormal-fp-math"="preserve-sign,ieee""#), Ok([Flushing::Results; 2]));
    assert_eq!(
        settings(r#""denormal-fp-math"="ieee,dynamic" "denormal-fp-math-f32"="ieee,preserve-sign""#),
        Ok([Flushing::Inputs, Flushing::Dynamic])
    );
}

#[test]
fn hexadecimal_integers() {
    gives("i32", "", "add i32 u0x00ff00ff, 0", &[], &[0xff_00ff]);
    gives("i64", "", "add i64 u0xFFFFFFFFFFFFFFFF, s0x0", &[], &[u64::MAX]);
    // The sign is the highest bit that is set.
    gives("i16", "", "add i16 s0x0001, 0", &[], &[0xffff]);
    gives("<2 x i16>", "", "add <2 x i16> <i16 s0x80, i16 s0x8000>, splat (i16 u0x1)", &[], &[0xff81, 0x8001]);
}

fn refusal(text: &str) -> Option<String> {
    read_all(text, InputFormat::Llvm, FloatMode::default()).into_iter().find_map(Result::err).map(|error| error.message)
}

#[test]
fn an_attribute_is_harmless_or_refused_by_name() {
    // The attributes, what a refusal names, and whether they stop the regions of a kernel too.
    let cases = [
        (r#"nounwind memory(none) "frame-pointer"="all" "amdgpu-no-heap-ptr" "unsafe-fp-math"="true""#, None, false),
        (r#""target-features"="+16-bit-insts,+dpp,-xnack,+sramecc,+cumode,-mai-insts,+wavefrontsize64""#, None, false),
        (r#""target-features"="+dpp,-dot1-insts""#, Some("`-dot1-insts`"), true),
        (r#""target-features"="-packed-fp32-ops""#, Some("`-packed-fp32-ops`"), true),
        (r#""target-features"="+enable-flat-scratch""#, Some("`+enable-flat-scratch`"), true),
        (r#""target-features"="+precise-memory""#, Some("`+precise-memory`"), true),
        (r#""target-features"="+wavefrontsize32,+wavefrontsize64""#, Some("`+wavefrontsize64`"), true),
        (r#""denormal-fp-math"="positive-zero""#, Some("positive-zero"), true),
        (r#""denormal-fp-math-f32"="flush""#, Some("\"flush\""), true),
        ("denormal_fpenv(preservesign)", Some("`denormal_fpenv`"), true),
        ("strictfp", Some("`strictfp`"), true),
        ("naked", Some("`naked`"), false),
        (r#""amdgpu-num-vgpr"="4""#, Some("amdgpu-num-vgpr"), false),
        (r#""amdgpu-no-dispatch-ptr""#, Some("amdgpu-no-dispatch-ptr"), false),
        (r#""amdgpu-no-lds-kernel-id""#, Some("amdgpu-no-lds-kernel-id"), false),
    ];
    for (attributes, named, stops_regions) in cases {
        for (own, group) in [(attributes, "nounwind"), ("#0", attributes)] {
            let rest = format!("@f(i32 inreg %a) {own} {{\nret void\n}}\nattributes #0 = {{ {group} }}\n");
            let whole = refusal(&format!("define void {rest}"));
            assert_eq!(whole.is_some(), named.is_some(), "{attributes}");
            assert!(whole.unwrap_or_default().contains(named.unwrap_or_default()), "{attributes}");
            assert_eq!(refusal(&format!("define amdgpu_kernel void {rest}")).is_some(), stops_regions, "{attributes}");
        }
    }
    assert_eq!(refusal("define void @f(i32 %a) \"amdgpu-no-dispatch-ptr\" {\nret void\n}"), None);
}

#[test]
fn another_machine_is_harmless_or_refused() {
    let sum = "define i32 @f(i32 %a) \"target-features\"=\"+sse2\" {\nret i32 %a\n}\n";
    let pointer = "define void @f(ptr addrspace(3) %p) {\nret void\n}\n";
    assert_eq!(refusal(&format!("target triple = \"x86_64-pc-linux\"\n{sum}")), None);
    for (top, function, named) in [
        ("triple = \"amdgcn-amd-amdhsa\"", sum, "`+sse2`"),
        ("triple = \"nvptx64-nvidia-cuda\"", pointer, "`target triple`"),
        ("datalayout = \"e-p3:64:64\"", pointer, "`datalayout`"),
        ("datalayout = \"E-m:e\"", sum, "big-endian"),
    ] {
        assert!(refusal(&format!("target {top}\n{function}")).unwrap().contains(named), "{top}");
    }
}

#[test]
fn joined_modules_keep_their_own_declarations() {
    let module = |top: &str, processor: &str, member: &str, error: &str| {
        format!(
            "{top}\n%t = type {{ {member} }}\ndefine float @f(float %x, %t %s) #0 {{\n\
             %y = fdiv float %x, %x, !fpmath !0\nret float %y\n}}\n\
             attributes #0 = {{ \"target-cpu\"=\"{processor}\" }}\n!0 = !{{float {error}}}\n"
        )
    };
    let pair = |top| module(top, "gfx906", "i8", "0.5") + &module(top, "gfx1030", "i16", "2.5");
    for top in ["source_filename = \"a\"", "target triple = \"amdgcn\"", "\u{feff}; a\r\nsource_filename = \"a\""] {
        // Long enough to be read in several pieces.
        let units = stream(std::io::Cursor::new(pair(top).repeat(500)), Some(InputFormat::Llvm)).unwrap();
        let dags: Vec<Dag> = units.map(|unit| unit.unwrap().read(FloatMode::default()).unwrap()).collect();
        assert_eq!(dags.len(), 1000);
        let expected = [("gfx906", 8, Flags::empty()), ("gfx1030", 16, Flags::ULP2_5)];
        for (dag, expected) in dags.iter().zip(expected.into_iter().cycle()) {
            let (processor, width) = (dag.processor.as_deref().unwrap(), dag.parameters[1].ty.element.width);
            assert_eq!((processor, width, flags_of(dag, Op::FDiv)[0]), expected);
        }
    }
    // With nothing to say where the second starts, what they define differently cannot be used.
    let first = module("", "gfx906", "i8", "0.5");
    assert!(refusal(&pair("")).unwrap().contains("type `%t` is defined twice"));
    assert!(refusal(&(first.clone() + &module("", "gfx1030", "i8", "0.5"))).unwrap().contains("`#0` is defined twice"));
    assert_eq!(flags_of(&read(&(first + &module("", "gfx906", "i8", "2.5"))), Op::FDiv), [Flags::empty()]);
}

/// Each case is a bad function, the text that the error marks, and part of its message or help.
#[test]
fn errors_name_the_place_and_cost_only_one_function() {
    let body = |body| function("i32", "i32 %left, float %x", body);
    let cases = [
        (body("ad i32 %left, 1"), "ad", "did you mean `add`?"),
        (body("frem float %x, %x"), "frem", "instruction `frem` is not supported"),
        (body("add i32 %lfet, 1"), "%lfet", "did you mean `%left`?"),
        (body("add i32 %x, 1"), "%x", "has type `float`, not `i32`"),
        (body("add float %x, %x"), "%x", "`add` needs an integer, not f32"),
        (body("%left = add i32 1, 1\nadd i32 1, 1"), "%left", "defined twice"),
        (body("add i32 %left, 4294967296"), "4294967296", "does not fit `i32`"),
        (body("fadd float %x, 0.1"), "0.1", "does not fit `float`"),
        (body("udiv i128 1, 3"), "udiv", "of i128 is not supported"),
        (body("zext i32 %left to i129"), "i129", "integers have 1 to 128 bits"),
        (body("zext i32 %left to i32"), "zext", "must widen"),
        (body("bitcast i32 %left to double"), "bitcast", "differs in size"),
        (body("icmp ugtt i32 1, 2"), "ugtt", "did you mean `ugt`?"),
        (body("call i32 @llvm.umin.i32(i32 1)"), "@llvm.umin.i32", "takes 2 operands, not 1"),
        (body("call float @llvm.tan.f32(float %x)"), "@llvm.tan.f32", "intrinsic `llvm.tan.f32` is not supported"),
        (body("fneg float %x"), "%result", "has type `float`, not `i32`"),
        (function("i32", "i32 addrspace(7)* %p", ""), "i32", "address space 7 is not supported"),
        (function("i32", "ptr addrspace(3) byval(i32) %p", ""), "byval", "attribute `byval` is not supported"),
        (body("call float @llvm.fabs.f32(float %x) strictfp"), "strictfp", "is not supported"),
        (body("call float @llvm.fabs.f32(float %x) [ \"x\"() ]"), "[", "operand bundle"),
        (body("add i32 %left, u0x100000000"), "u0x100000000", "does not fit `i32`"),
        (function("amdgpu_gfx i32", "", "add i32 1, 1"), "amdgpu_gfx", "calling convention"),
        (function(&"{".repeat(300_000), "", ""), "{", "nest only 16 deep"),
        (function("[1000 x [1000 x i8]]", "", ""), "[", "1 to 1024 lanes"),
        ("define i32 @f(i32 %a) {\n  %b = add i32 %a,\n".to_owned(), "", "cut off"),
        ("attributes #0 = { \"denormal-fp\n".to_owned(), "attributes", "cut off"),
        ("defin i32 @f() {\n  ret i32 0\n}\n".to_owned(), "defin", "did you mean `define`?"),
        ("(add a b)\n".to_owned(), "(", "s-expressions"),
    ];
    for (bad, marked, words) in cases {
        let good = function("i8", "", "add i8 1, 1");
        let text = format!("{good}{bad}{good}");
        let results = read_all(&text, InputFormat::Llvm, FloatMode::default());
        let [Ok(_), Err(error), Ok(_)] = &results[..] else { panic!("{bad}: {results:?}") };
        assert_eq!(&text[error.span.clone()], marked, "{error}");
        assert!(error.render("test.ll", &text).contains(words), "{}", error.render("test.ll", &text));
    }
}
