//! The reader of SelectionDAG dumps.

use crate::common::evaluate::evaluate;
use crate::ir::{Dag, Flags, FloatMode};
use crate::read::{InputFormat, read_all, stream, units};

const LOG: &str = include_str!("modules/debug.log");

fn read(text: &str) -> Vec<Dag> {
    let dags = read_all(text, InputFormat::of_text(text).unwrap(), FloatMode::default()).into_iter();
    dags.map(|dag| dag.unwrap_or_else(|error| panic!("{}", error.render("dump", text)))).collect()
}

#[track_caller]
fn gives(text: &str, inputs: &[u64], expected: &[u64]) {
    let lanes = evaluate(&read(text)[0], inputs).concat();
    assert_eq!(lanes.into_iter().flatten().collect::<Vec<_>>(), expected, "{text}");
}

#[test]
fn a_debug_log_gives_a_dag_for_each_phase() {
    let [initial, lowered] = &read(LOG)[..] else { panic!("two DAGs") };
    assert_eq!([&initial.name, &lowered.name], ["green.entry.initial", "green.bb0.optimized_lowered"]);
    assert!(initial.parameters.iter().map(|it| (&*it.name, it.uniform)).eq([("t2", false), ("t4", true)]));
    assert!(initial.flags.contains(&(Flags::NSZ | Flags::CONTRACT)));
    assert_eq!(evaluate(initial, &[0x1_03ff, 4f32.to_bits().into()]), [[Some(6f32.to_bits().into())]]);
    assert_eq!(evaluate(lowered, &[0x1_03ff]), [[Some(3f32.to_bits().into())]]);
}

#[test]
fn a_long_log_is_read_in_pieces() {
    let units = stream(std::io::Cursor::new(LOG.replace('\n', "\r\n").repeat(200)), None).unwrap();
    let dags: Vec<_> = units.map(|unit| unit.unwrap().read(FloatMode::default()).unwrap()).collect();
    assert_eq!(dags.len(), 400);
    assert!(dags.chunks(2).all(|pair| pair == &dags[..2]));
}

#[test]
fn missing_nodes_are_inputs() {
    gives("t7: i32 = srl t5, Constant:i32<8>", &[0x1234], &[0x12]);
    gives("t7: i16 = sub t5, t6\n\n...\nt9: i16 = sign_extend_inreg t7, ValueType:ch:i8", &[1, 3], &[0xfffe]);
    assert!(!read("t7: i32 = add # D:1 t5, t6")[0].parameters[0].uniform);
}

#[test]
fn nodes_with_forms_of_their_own() {
    gives("t3: i32,i1 = uaddo t1, Constant:i32<-1>", &[2], &[1, 1]);
    gives("t3: i32,i32 = umul_lohi t1, t1\nt4: i32 = add t3:1, Constant:i32<1>", &[1 << 17], &[5]);
    gives("t3: i32 = select_cc t1, Constant:i32<0>, t1, Constant:i32<7>, setlt:ch", &[1], &[7]);
    gives(
        "t3: f16 = fp_round t1, TargetConstant:i32<0>\nt4: f16 = fadd t3, ConstantFP:f16<APFloat(15360)>",
        &[0],
        &[0x3c00],
    );
    gives(
        "t2: v2i16 = BUILD_VECTOR t1, Constant:i16<9>\nt3: v2i16 = vector_shuffle<1,0> t2, undef:v2i16",
        &[4],
        &[9, 4],
    );
    gives("t3: i32 = llvm.amdgcn.ubfe TargetConstant:i64<3000>, t1, Constant:i32<4>, Constant:i32<4>", &[0x123], &[2]);
    gives(
        "t2: i32 = AssertZext t1, ValueType:ch:i8\nt3: i32 = AMDGPUISD::MUL_U24 [ORD=2] [ID=4] # D:0 t2, t2",
        &[3],
        &[9],
    );
}

#[test]
fn a_float_of_seven_digits_is_a_well_known_value_and_says_so() {
    let cases = [
        ("f32<3.333333e-01>", 0x3eaa_aaab, Some("as 1/3 (0x3eaaaaab)")),
        ("f64<2.328306e-10>", 0x3df0_0000_0000_0000, Some("as 2^-32")),
        ("f32<-3.921569e-03>", 0xbb80_8081, Some("as -1/255")),
        ("f32<1.591549e-01>", 0x3e22_f983, Some("as 1/(2 pi)")),
        ("f64<1.000000e-01>", 0.1f64.to_bits(), Some("as 0.1")),
        ("f32<6.553500e+04>", 0x477f_ff00, Some("as 65535.0")),
        ("f32<9.876543e+06>", 9_876_543f32.to_bits().into(), None),
        ("f32<0.000000e+00>", 0, None),
        ("f32<0x3eaaaaaa>", 0x3eaa_aaaa, None),
    ];
    for (constant, bits, note) in cases {
        let text = format!("t3: {} = select t1, ConstantFP:{constant}, t2", &constant[..3]);
        gives(&text, &[1, 0], &[bits]);
        let said = units(&text, InputFormat::Dump).next().unwrap().guesses();
        assert_eq!(said.is_some(), note.is_some(), "{constant}");
        assert!(said.unwrap_or_default().contains(note.unwrap_or_default()), "{constant}");
    }
}

#[test]
fn the_tree_in_an_error_report() {
    let report = "LLVM ERROR: Cannot select: 0x5f10: i32 = mul 0x5e20, 0x5e20\n  0x5e20: i32 = add 0x5a00, Constant:i32<1>\n    \
        0x5b00: i32 = Constant<1>\n  0x5e20: i32 = add 0x5a00, Constant:i32<1>\nIn function: f\n";
    gives(report, &[2], &[9]);
}

#[test]
fn errors_name_the_node_and_cost_only_one_dag() {
    let cases = [
        ("t3: i32 = slr t1, t2", "slr", "did you mean"),
        ("t3: i256 = add t1, t2", "add", "type `i256` is not supported"),
        ("t3: i32 = add t1", "add", "takes 2 or more operands"),
        ("t3: i32 = add t1, 5", "add", "found `5`"),
        ("t3: i32 = add t1, t2\nt3: i32 = sub t1, t2", "sub", "defined twice"),
        ("t3: i32 = add t4, t1\nt4: i32 = sub t3, t1\nt5: i32 = mul t3, t3", "sub", "depends on itself"),
        ("t3: f32 = fadd t1, t2\nt4: i32 = xor t3, t3", "xor", "f32"),
        ("t3: i32 = add t1, t2\nt4 i32 = shl t3, t1\nt5: i32 = xor t4, t1", "t4 i32 = shl t3, t1", "expected a node"),
        ("t4: i32 shl t3, t1\nt5: i32 = xor t4, t1", "t4: i32 shl t3, t1", "expected a node"),
        ("t3: i32 = add t1, t2\n4: i32 = shl t3, t1", "4: i32 = shl t3, t1", "expected a node"),
        ("t3: i32 = add t1, t2\nt4 = shl t3, t1", "t4 = shl t3, t1", "expected a node"),
        ("t3: i32 = add t1, t2\n+ t4: i32 = shl t3, t1", "+ t4: i32 = shl t3, t1", "expected a node"),
        ("t3: i32 = add t1, t2\n\u{1b}[1mt4: i32 = shl t3, t1", "\u{1b}[1mt4: i32 = shl t3, t1", "expected a node"),
        ("t4: i32 = shl\nt5: i32 = xor t4, t1", "shl", "takes 2 operands"),
        ("t3: f32 = fmul t2, ConstantFP:f32<1.234568e-01>", "fmul", "several values of f32 print as"),
        ("t3: f32 = fmul t2, ConstantFP:f32<4.294967e+09>", "fmul", "several values"),
        ("t1: f64 = ConstantFP<9.876543e+00>\nt3: f64 = fmul t2, t1", "ConstantFP", "several values of f64"),
        ("t0: ch = EntryToken", "t0: ch = EntryToken", "no result"),
    ];
    for (bad, marked, words) in cases {
        let text = format!("{bad}\nand then\nt3: i32 = add t1, t2\n");
        let results = read_all(&text, InputFormat::Dump, FloatMode::default());
        let [Err(error), Ok(_)] = &results[..] else { panic!("{bad}: {results:?}") };
        assert_eq!(&text[error.span.clone()], marked, "{error}");
        assert!(error.render("dump", &text).contains(words), "{}", error.render("dump", &text));
    }
}
