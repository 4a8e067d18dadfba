//! Accesses to LDS keep their order, fold their offsets and wait for their results.

use fastrand::Rng;

use crate::common::tools::{has_llvm, llvm};
use crate::ir::Dag;
use crate::optimise::{Optimised, Optimiser, Options};
use crate::read::{InputFormat, read_all};
use crate::rules::Rules;
use crate::target::{Form, Processor, Source};
use crate::verify::output::{self, Mismatch};
use crate::{report, write};

fn read(text: &str) -> Result<Dag, String> {
    read_all(text, InputFormat::of_text(text).unwrap(), Default::default()).remove(0).map_err(|error| error.message)
}

fn optimiser(processor: &'static Processor) -> Optimiser {
    Optimiser::new(Rules::built_in(), Options { processor: Some(processor), ..Options::default() })
}

fn compile(processor: &str, text: &str) -> Optimised {
    optimiser(Processor::named(processor).unwrap()).optimise(&read(text).unwrap()).unwrap()
}

fn lines(processor: &str, text: &str) -> Vec<String> {
    compile(processor, text).code.to_string().lines().map(|line| line.trim().to_owned()).collect()
}

fn check(dag: &Dag, optimised: &Optimised) -> Result<usize, Mismatch> {
    let prepared = crate::lower::prepare(dag, optimised.processor).unwrap();
    (0..4).map(|seed| output::check(&prepared, &optimised.code, seed)).sum()
}

/// Accesses whose addresses often meet, and depend on earlier loads.
fn random_dag(rng: &mut Rng) -> String {
    let mut names = vec!["p".to_owned(), "u".to_owned(), "x".to_owned()];
    let mut text =
        format!("(dag f (convention {}) (in p (u uniform) x)", ["bare", "callable", "shader"][rng.usize(..3)]);
    for number in 0..rng.usize(1..40) {
        let [a, b, c] = [(); 3].map(|()| names[rng.usize(..names.len())].clone());
        let offset = [0, 4, 8, 12, -4, 16383, 65532, 65536][rng.usize(..8)];
        let address = match rng.u8(..6) {
            0 => format!("{offset}"),
            1 => format!("(add p {offset})"),
            2 => format!("(add u (shl (add (and {a} 1) {offset}) 2))"),
            3 => format!("(or (shl (and {a} 1) 3) 4)"),
            4 => format!("(add (sub (add p {a}) {a}) (mul (add (lshr {b} 31) {offset}) 12))"),
            _ => format!("(add (and {a} 12) {offset})"),
        };
        let value = match rng.u8(..8) {
            0 | 1 => format!("(load {address})"),
            2 => format!("(load volatile {address})"),
            3 => format!("(atomic_add {} {address} {c})", ["", "fenced"][rng.usize(..2)]),
            4 => format!("(select (ult {a} {b}) (and {c} {a}) (add {b} {c}))"),
            5 => format!("(bitcast i32 (fadd nsz (bitcast f32 (and {a} 0x3fffffff)) 0))"),
            _ => {
                text += &format!("\n (store {} {address})", [&c, "7"][rng.usize(..2)]);
                continue;
            }
        };
        text += &format!("\n (let t{number} {value})");
        names.push(format!("t{number}"));
    }
    let [a, b] = [(); 2].map(|()| &names[rng.usize(..names.len())]);
    text + &format!("\n (out (bitcast f32 {a}) (bitcast f32 (add {a} {b}))))")
}

#[test]
fn random_accesses_compile_and_survive_both_writers() {
    let mut rng = Rng::with_seed(1);
    for processor in crate::common::distinct_processors() {
        let (optimiser, mut assembly, mut module) = (optimiser(processor), String::new(), String::new());
        for number in 0..40 {
            let text = random_dag(&mut rng);
            let dag = Dag { name: format!("f{number}"), ..read(&text).unwrap() };
            let optimised = optimiser.optimise(&dag).unwrap_or_else(|error| panic!("{text}: {error}"));
            let written = [write::sexpr(&dag, &Default::default()), write::llvm(&dag), report::sexpr(&dag, &optimised)];
            for again in &written {
                check(&read(again).unwrap(), &optimised).unwrap_or_else(|error| panic!("{again}: {error}"));
            }
            assembly += &report::assembly(&dag, &optimised);
            module += &written[1];
        }
        if has_llvm() {
            llvm("llvm-mc", processor.name, &[], &assembly).unwrap();
            if processor.name == "gfx900" {
                llvm("llc", processor.name, &["-O0"], &module).unwrap();
            }
        }
    }
}

#[test]
fn a_constant_in_an_address_goes_to_the_offset_field_where_it_may() {
    let load = |processor, address: &str| {
        let code = lines(processor, &format!("(load {address})"));
        code.iter().find_map(|line| line.split_once("offset:")).map(|(_, offset)| offset.parse::<u32>().unwrap())
    };
    assert_eq!(load("gfx900", "(shl (add x 2) 2)"), Some(8));
    assert_eq!(load("gfx803", "(add p (shl (add x 2) 2))"), Some(8));
    assert_eq!(load("gfx1100", "(add p (mul (add x 2) 12))"), Some(24));
    assert_eq!(load("gfx900", "(or (shl x 4) 12)"), Some(12));
    assert_eq!(load("gfx900", "(add x 65532)"), Some(65532));
    assert_eq!(load("gfx900", "(add x 65536)"), None);
    assert_eq!(load("gfx900", "(add x -4)"), None);
    assert_eq!(load("gfx600", "(shl (add x 2) 2)"), None);
    assert_eq!(load("gfx600", "(shl (add (and x 1023) 2) 2)"), Some(8));
}

#[test]
fn code_waits_for_no_more_than_it_needs() {
    let text =
        "(dag f (in p) (let a (load p)) (let b (load (add p 4))) (let unread (load 8)) (store (not a) p) (out b))";
    let code = lines("gfx803", text);
    let kinds: Vec<_> =
        code.iter().filter(|line| !line.starts_with("v_")).map(|line| line.split(" v").next().unwrap()).collect();
    assert_eq!(kinds[..4], ["s_mov_b32 m0, -1", "ds_read_b32", "ds_read_b32", "s_waitcnt lgkmcnt(1)"]);
    assert_eq!(kinds[4..], ["ds_write_b32", "s_waitcnt lgkmcnt(1)", "s_waitcnt lgkmcnt(0)"]);
}

#[test]
fn an_ordered_atomic_is_fenced_where_a_wait_is_not_enough() {
    let text = |ordering| {
        format!(
            "define void @f(ptr addrspace(3) %p) {{\n atomicrmw add ptr addrspace(3) %p, i32 1 {ordering}\n ret void\n}}"
        )
    };
    let is_fenced = |processor, ordering| lines(processor, &text(ordering)).contains(&"buffer_gl0_inv".to_owned());
    assert!(is_fenced("gfx1030", "seq_cst") && !is_fenced("gfx1030", "monotonic") && !is_fenced("gfx900", "seq_cst"));
    assert!(lines("gfx900", &text("monotonic")).iter().any(|line| line.starts_with("ds_add_u32")));
}

#[test]
fn hundreds_of_loads_fit_the_registers() {
    let sums = (1..600).map(|n| format!("(let s{n} (fadd s{} (load (add p {}))))", n - 1, 4 * n));
    compile("gfx900", &format!("(dag f (in p s0) {} (out s599))", sums.collect::<String>()));
}

#[test]
fn the_output_check_refuses_faults_in_accesses() {
    let text = "(dag f (in p q x) (store x p) (store p q) (let a (load (add p 4))) (out (not a)))";
    let faults: [fn(&mut Optimised); 5] = [
        |it| it.code.instructions.swap(0, 1),
        |it| it.code.instructions[0].inst.operands_mut()[2].source = Source::Literal(4),
        |it| it.code.memory.waits.clear(),
        |it| it.code.memory.waits[0].1 = 1,
        |it| it.code.memory.sets_limit = None,
    ];
    for fault in faults {
        let mut optimised = compile("gfx803", text);
        assert!(optimised.code.instructions[..3].iter().all(|placed| placed.inst.row.form == Form::Ds));
        fault(&mut optimised);
        assert!(check(&read(text).unwrap(), &optimised).is_err());
    }
}

fn function(body: &str) -> String {
    let types = "%pair = type { i8, double, [3 x i16], float }";
    format!(
        "{types}\ndefine float @f(ptr addrspace(3) noundef align 4 captures(none) %p, i16 %i) {{\n{body}\nret float %r\n}}"
    )
}

#[test]
fn getelementptr_follows_the_data_layout() {
    let cases = [
        ("inbounds nuw i8, ptr addrspace(3) %p, i32 12", "(add p 12)"),
        ("[4096 x float], ptr addrspace(3) %p, i64 1, i16 %i", "(add (add p 16384) (mul (sext i) 4))"),
        ("%pair, ptr addrspace(3) %p, i16 %i, i32 3", "(add (add p 24) (mul (sext i) 32))"),
        ("<{ i8, [3 x i8], i64, <3 x i32> }>, ptr addrspace(3) %p, i32 -1, i32 3, i32 1", "(add p -12)"),
        ("[2 x float], [2 x float] addrspace(3)* %p, i32 3, i32 1, !dbg !1", "(add p 28)"),
        ("i32, ptr addrspace(3) inttoptr (i32 64 to ptr addrspace(3)), i32 2", "72"),
        ("ptr addrspace(3), ptr addrspace(3) null, i16 %i", "(shl (sext i) 2)"),
    ];
    for (operands, address) in cases {
        let code = compile(
            "gfx900",
            &function(&format!("%q = getelementptr {operands}\n%r = load float, ptr addrspace(3) %q, align 4")),
        );
        let dag = read(&format!("(dag f (convention callable) (in (p i32) (i i16)) (out (load {address})))")).unwrap();
        check(&dag, &code).unwrap_or_else(|error| panic!("{operands}: {error}"));
    }
}

#[test]
fn other_memory_stays_outside_regions() {
    let cases = [
        ("%r = load float, ptr addrspace(1) %p", "only accesses to LDS"),
        ("%r = load float, ptr addrspace(3) %p, align 2", "not aligned"),
        ("%r = load double, ptr addrspace(3) %p", "gives a value of 32 bits"),
        ("store i16 %i, ptr addrspace(3) %p", "needs a value of 32 bits"),
        ("%r = load float, ptr addrspace(3) @lds", "address of a global"),
        ("%r = atomicrmw xchg ptr addrspace(3) %p, i32 1 seq_cst", "`atomicrmw xchg`"),
        ("%q = getelementptr %pair, ptr addrspace(3) %p, i32 0, i32 4", "no such member"),
    ];
    for (body, message) in cases {
        let text = function(body);
        let unit = crate::read::units(&text, InputFormat::Llvm).next().unwrap();
        assert!(unit.regions().unwrap().is_some(), "{body}");
        let error = unit.read(Default::default()).unwrap_err().message;
        assert!(error.contains(message), "{body}: {error}");
    }
}
