//! Whole modules: how functions are cut into regions, and that every region can be compiled.

use std::fmt::Write;
use std::process::{Command, Output};

use crate::common::evaluate::evaluate;
use crate::common::tools::{LANGUAGES, clang};
use crate::ir::{Dag, Flags, FloatMode, Op};
use crate::optimise::{Optimiser, Options};
use crate::read::{InputFormat, read_all};
use crate::rules::Rules;
use crate::target::Processor;

const OLD_MODULE: &str = include_str!("modules/llvm14.ll");

fn read(text: &str) -> Vec<Dag> {
    let dags = read_all(text, InputFormat::Llvm, FloatMode::default()).into_iter();
    dags.map(|dag| dag.unwrap_or_else(|error| panic!("{}", error.render("test.ll", text)))).collect()
}

fn kernel(parameters: &str, body: &str) -> Vec<Dag> {
    read(&format!("define amdgpu_kernel void @k(ptr addrspace(1) %p, {parameters}) {{\n{body}\nret void\n}}\n"))
}

/// The name, the inputs with a mark on those that are uniform, and the number of results.
fn outline(dag: &Dag) -> String {
    let inputs: Vec<_> = dag.parameters.iter().map(|it| it.name.clone() + if it.uniform { "!" } else { "" }).collect();
    format!("{}({}) -> {}", dag.name, inputs.join(", "), dag.outputs.len())
}

fn outlines(dags: &[Dag]) -> Vec<String> {
    dags.iter().map(outline).collect()
}

fn gcnsat(arguments: &[&str]) -> (Option<i32>, String, String) {
    let Output { status, stdout, stderr } =
        Command::new(env!("CARGO_BIN_EXE_gcnsat")).args(arguments).output().unwrap();
    (status.code(), String::from_utf8(stdout).unwrap(), String::from_utf8(stderr).unwrap())
}

#[test]
fn regions_have_names_lines_modes_and_uniformity() {
    let dags = read(OLD_MODULE);
    let expected =
        ["sum.entry(x4!, x2!) -> 2", "sum.bb8(x6!, x2!, x9!, x5) -> 3", "sum.bb8.part2(x14, x15!, x10) -> 1"];
    let sorted = |text: &str| {
        let mut words: Vec<_> = text.split(['(', ')', ',', ' ']).map(str::to_owned).collect();
        words.sort();
        words
    };
    assert!(outlines(&dags).iter().map(|it| sorted(it)).eq(expected.map(sorted)), "{:?}", outlines(&dags));
    let lines: Vec<_> = dags.iter().map(|dag| dag.source.as_deref().unwrap()).collect();
    assert_eq!(lines, ["sum.cl:4", "sum.cl:6", "sum.cl:7"]);
    assert!(dags.iter().all(|dag| dag.mode == FloatMode { flush_f32: true, ..FloatMode::default() }));
    assert_eq!(evaluate(&dags[0], &[2, 5]), [[Some(128)], [Some(133)]]);
}

#[test]
fn no_path_leaves_a_region_and_comes_back() {
    let through_call =
        "%b = add i32 %a, 1\n%c = call i32 @g(i32 %b)\n%d = xor i32 %c, %b\nstore i32 %d, ptr addrspace(1) %p";
    assert_eq!(outlines(&kernel("i32 %a", through_call)), ["k.entry(a!) -> 1", "k.entry.part2(b!, c) -> 1"]);
    let through_memory = through_call
        .replace("%c = call i32 @g(i32 %b)", "store i32 %b, ptr addrspace(1) %p\n%c = load i32, ptr addrspace(1) %p");
    assert_eq!(kernel("i32 %a", &through_memory).len(), 2);
    let beside = through_call.replace("call i32 @g(i32 %b)", "load i32, ptr addrspace(1) %p");
    assert_eq!(outlines(&kernel("i32 %a", &beside)), ["k.entry(a!, c!) -> 1"]);
}

#[test]
fn an_operation_joins_its_reader() {
    let body = "%n = fneg float %x\n%i = add i64 %j, 1\n%q = getelementptr float, ptr addrspace(1) %p, i64 %i\n\
        %y = load float, ptr addrspace(1) %q\n%z = fmul float %n, %y\nstore float %z, ptr addrspace(1) %p";
    assert_eq!(outlines(&kernel("float %x, i64 %j", body)), ["k.entry(j!) -> 1", "k.entry.part2(x!, y!) -> 1"]);
}

#[test]
fn a_value_may_be_read_above_its_definition() {
    let body = "br label %b\na:\n%y = mul i32 %x, 3\nstore i32 %y, ptr addrspace(1) %p\nret void\nb:\n%x = add i32 %n, 1\nbr label %a\nc:";
    assert_eq!(outlines(&kernel("i32 %n", body)), ["k.a(x!) -> 1", "k.b(n!) -> 1"]);
}

/// Whether the region that reads `%v`, in a last block, takes it as uniform. `%d` is divergent and `%u` is not.
fn is_uniform(body: &str) -> bool {
    let start = "entry:\n%id = call i32 @llvm.amdgcn.workitem.id.x()\n%d = icmp eq i32 %id, 0\n%u = icmp eq i32 %n, 0";
    let end = "br label %last\nlast:\n%w = xor i32 %v, 1\nstore i32 %w, ptr addrspace(1) %p";
    let dag = kernel("i32 %n, ptr %flat, ptr addrspace(5) %private", &format!("{start}\n{body}\n{end}")).pop().unwrap();
    assert_eq!((&*dag.name, dag.parameters.len()), ("k.last", 1));
    dag.parameters[0].uniform
}

#[test]
fn loads_and_calls_are_uniform_as_in_llvm() {
    let size = "%a = call ptr addrspace(4) @llvm.amdgcn.implicitarg.ptr()\n\
        %q = getelementptr i8, ptr addrspace(4) %a, i64 12\n%v = load i32, ptr addrspace(4) %q";
    for (body, expected) in [
        (size, true),
        (&size.replace("i64 12", "i32 %id"), false),
        ("%v = load i32, ptr addrspace(3) @shared", true),
        ("%v = load i32, ptr %flat", false),
        ("%v = load i32, ptr addrspace(5) %private", false),
        ("%v = load i32, ptr addrspacecast (ptr addrspace(1) @g to ptr)", false),
        ("%q = load i32 addrspace(1)*, i32 addrspace(1)** %flat\n%v = load i32, i32 addrspace(1)* %q", false),
        ("%v = atomicrmw add ptr addrspace(1) %p, i32 1 monotonic", false),
        ("%v = call i32 @llvm.amdgcn.readfirstlane.i32(i32 %id)", true),
        ("%v = call i32 @llvm.amdgcn.mbcnt.lo(i32 -1, i32 0)", false),
        ("%v = call i32 @g(i32 %n)", false),
        ("%v = call i32 asm \"v_mov_b32 $0, v1\", \"=v\"()", false),
    ] {
        assert_eq!(is_uniform(body), expected, "{body}");
    }
}

#[test]
fn control_flow_makes_values_divergent_as_in_llvm() {
    let join = "br i1 %c, label %a, label %b\na:\nbr label %b\nb:\n%v = phi i32 [ 1, %entry ], [ 2, %a ]";
    let round =
        "br label %a\na:\n%i = phi i32 [ 0, %entry ], [ %v, %a ]\n%v = add i32 %i, 1\nbr i1 %c, label %a, label %b\nb:";
    let through_phi = round.replace("%v", "%j") + "\n%v = phi i32 [ %j, %a ]";
    let through_cast = round.replace("%v", "%j").replace("\nbr i1", "\n%v = bitcast i32 %j to i32\nbr i1");
    let two_exits = "br label %a\na:\nbr i1 %u, label %x, label %b\nb:\nbr i1 %c, label %a, label %y\n\
        x:\nbr label %z\ny:\nbr label %z\nz:\n%v = phi i32 [ 1, %x ], [ 2, %y ]";
    for body in [join, round, &through_phi, &through_cast, two_exits] {
        assert_eq!(["%u", "%d"].map(|condition| is_uniform(&body.replace("%c", condition))), [true, false], "{body}");
    }
    let under_a_branch = format!("br i1 %d, label %top, label %out\nout:\nret void\ntop:\n{round}");
    assert!(is_uniform(&under_a_branch.replace("%c", "%u").replace("%entry", "%top")));
    let two_entries = "br i1 %d, label %a, label %b\na:\n%v = phi i32 [ 1, %entry ], [ 2, %b ]\n\
        br i1 %u, label %b, label %z\nb:\nbr label %a\nz:";
    assert!(!is_uniform(two_entries));
}

#[test]
fn clangs_spare_copy_of_a_kernel_is_left_out() {
    let body = "(ptr addrspace(1) %p, i32 %a) {\n%b = add i32 %a, 1\nstore i32 %b, ptr addrspace(1) %p\nret void\n}\n";
    let (kernel, copy) =
        (format!("define amdgpu_kernel void @k{body}"), format!("define void @__clang_ocl_kern_imp_k{body}"));
    assert_eq!(outlines(&read(&format!("{copy}{kernel}"))), ["k.entry(a!) -> 1"]);
    let stub = "define amdgpu_kernel void @k() {\ncall void @__clang_ocl_kern_imp_k(ptr addrspace(1) null, i32 0)\nret void\n}\n";
    for text in [format!("{stub}{copy}"), copy] {
        assert_eq!(outlines(&read(&text)), ["__clang_ocl_kern_imp_k.entry(a) -> 1"]);
    }
}

#[test]
fn a_function_that_changes_the_float_mode_is_refused() {
    for (call, is_refused) in [
        ("set.rounding(i32 0)", true),
        ("set.fpenv.i64(i64 0)", true),
        ("amdgcn.s.setreg(i32 2305, i32 0)", true),
        ("amdgcn.s.setreg(i32 2307, i32 0)", false),
    ] {
        let text = format!("define amdgpu_kernel void @k() {{\ncall void @llvm.{call}\nret void\n}}");
        let errors = read_all(&text, InputFormat::Llvm, FloatMode::default()).into_iter().filter_map(Result::err);
        assert_eq!(
            errors.filter(|error| error.message.contains("changes the float mode")).count(),
            usize::from(is_refused)
        );
    }
}

#[test]
fn halves_stay_packed() {
    let body = "%v = load <4 x half>, ptr addrspace(1) %p\n%w = fadd <4 x half> %v, %v\nstore <4 x half> %w, ptr addrspace(1) %p";
    let [dag] = &kernel("i32 %unused", body)[..] else { panic!("one region") };
    assert!(dag.parameters.iter().map(|it| it.ty.lanes).eq([2, 2]));
    assert!(dag.outputs.iter().map(|it| it.lanes.len()).eq([2, 2]));
}

#[test]
fn a_freeze_in_another_block_takes_away_licences() {
    let flags = |reader: &str| {
        let body = format!(
            "%y = fadd nnan nsz float %x, 1.0\nbr label %b\nb:\n%z = phi float [ %y, %0 ]\n%f = {reader} float %z\n\
             store float %f, ptr addrspace(1) %p"
        );
        let dag = kernel("float nofpclass(nan) %x", &body).remove(0);
        (
            dag.flags[dag.nodes.iter().position(|node| node.op == Op::FAdd).unwrap()],
            dag.parameters[0].promise.never != 0,
        )
    };
    assert_eq!([flags("fneg"), flags("freeze")], [(Flags::NNAN | Flags::NSZ, true), (Flags::NSZ, false)]);
}

#[test]
fn what_is_not_supported_stays_outside() {
    let body = "%w = zext i64 %a to i256\n%q = frem double %x, %x\n%r = fadd double %q, %q\n%b = add i64 %a, 1\n\
        call void asm sideeffect \"; $0 }\", \"v\"(i64 %b, double %r, i256 %w)";
    assert_eq!(outlines(&kernel("i64 %a, double %x", body)), ["k.entry(q!, a!) -> 2"]);
    let dynamic = format!(
        "define amdgpu_kernel void @k(i64 %a, double %x) \"denormal-fp-math\"=\"dynamic\" {{\n{body}\nret void\n}}"
    );
    assert_eq!(outlines(&read(&dynamic)), ["k.entry(q!, a!) -> 2"]);
    assert_eq!(outlines(&read(&dynamic.replace("fadd", "fdiv"))), ["k.entry(a!) -> 1"]);
}

#[test]
fn mistakes_are_still_errors() {
    let cases =
        [("%7 = add i32 %6", "%7 = ad i32 %6", "ad"), ("shl i32 %4", "shl i32 %44", "%44"), ("%17 =", "%16 =", "%16")];
    for (right, wrong, marked) in cases {
        let text = OLD_MODULE.replace(right, wrong);
        let [Err(error)] = &read_all(&text, InputFormat::Llvm, FloatMode::default())[..] else { panic!("{wrong}") };
        assert_eq!(&text[error.span.clone()], marked);
    }
    for end in (0..OLD_MODULE.find("  ret void").unwrap()).skip(OLD_MODULE.find("(%struct").unwrap()) {
        assert!(matches!(read_all(&OLD_MODULE[..end], InputFormat::Llvm, FloatMode::default())[..], [Err(_)]), "{end}");
    }
}

/// More values are live in each block than there are registers of their kind.
#[test]
fn no_region_is_too_large() {
    let kinds = [
        ("i64", "%v# = load i64, ptr addrspace(1) %p\n%w# = xor i64 %v#, 5"),
        ("i64", "%w# = xor i64 %u, #"),
        ("i1", "%v# = load i64, ptr addrspace(1) %p\n%w# = icmp ult i64 %v#, %u"),
    ];
    for (processor, (ty, value)) in ["gfx802", "gfx1100"].into_iter().flat_map(|it| kinds.map(|kind| (it, kind))) {
        let mut body: String = (0..150).map(|index| value.replace('#', &index.to_string()) + "\n").collect();
        let _ = writeln!(body, "%s150 = load {ty}, ptr addrspace(1) %p");
        for index in (0..150).rev() {
            let operator = if index % 2 == 0 { "xor" } else { "or" };
            let _ = writeln!(body, "%s{index} = {operator} {ty} %s{}, %w{index}", index + 1);
        }
        let dags = kernel("i64 %u", &format!("{body}store {ty} %s0, ptr addrspace(1) %p"));
        let optimiser =
            Optimiser::new(Rules::built_in(), Options { processor: Processor::named(processor), ..Options::default() });
        for dag in &dags {
            optimiser.optimise(dag).unwrap_or_else(|error| panic!("{}: {error}", outline(dag)));
            optimiser.optimise(&read(&crate::write::llvm(dag))[0]).unwrap();
        }
        assert!((2..40).contains(&dags.len()), "{}", dags.len());
    }
}

#[test]
fn commands_count_what_is_outside_and_choose_by_function() {
    let (module, note) = ("tests/modules/llvm14.ll", "1 function cut into 3 regions; 13 of 22 operations fell outside");
    let (status, code, errors) = gcnsat(&["opt", module, "-e", "(add a b)", "--only", "sum"]);
    assert_eq!((status, code.matches("; from sum.cl:").count(), code.contains("expr1")), (Some(0), 3, false));
    assert!(errors.contains(note) && errors.contains("every region (phi 3, call 2, load 2, "), "{errors}");
    assert_eq!(gcnsat(&["opt", module, "--only", "*.part2"]).1.matches("; from").count(), 1);
    assert_eq!(gcnsat(&["opt", module, "-e", "(add a b)", "--only", "expr1"]).2, "");
    let (_, twice, errors) = gcnsat(&["opt", module, module]);
    assert!(twice.contains("\nsum.2.bb8:") && errors.matches("warning").count() == 1, "{errors}");
    let (_, table, _) = gcnsat(&["compare", module]);
    assert!(table.contains("sum.bb8.part2 (sum.cl:7)") && table.contains(note), "{table}");
}

#[test]
fn what_clang_prints_is_read() {
    for language in LANGUAGES {
        let source = include_str!("modules/shade.cl");
        let Some(module) = clang(language, "gfx900", &["-S", "-emit-llvm", "-g"], source) else { return };
        let dags = read(&module.unwrap());
        let conversion = dags.iter().find(|dag| dag.nodes.iter().any(|node| node.op == Op::UiToFp)).unwrap();
        assert!(conversion.name.starts_with("shade.") && conversion.source.as_ref().unwrap().ends_with(":11"));
        assert!(dags.iter().all(|dag| !dag.name.starts_with("__clang")));
        assert!(conversion.parameters.iter().map(|parameter| parameter.uniform).eq([false, true]));
    }
}
