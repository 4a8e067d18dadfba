//! What the writers print, the readers take back with the same meaning. Damaged text never makes them panic.

use quickcheck::Gen;
use rustc_hash::FxHashMap;

use crate::common::evaluate::evaluate;
use crate::common::random::{RandomDag, below, check, pick};
use crate::ir::bits::mask;
use crate::ir::{Convention, Dag, FloatMode, Id, Output, Promise};
use crate::read::{InputFormat, read_all, units};
use crate::write;

const VECTORS: usize = 24;

fn read_one(text: &str, format: InputFormat) -> Dag {
    // Written text states its mode, so the default must not matter.
    let mut dags = read_all(text, format, FloatMode { flush_f32: true, flush_f16_f64: true, ..FloatMode::default() });
    assert_eq!(dags.len(), 1, "{text}");
    dags.remove(0).unwrap_or_else(|error| panic!("{}\n{text}", error.render("written", text)))
}

fn sexpr(dag: &Dag) -> String {
    write::sexpr(dag, &FxHashMap::default())
}

#[test]
fn s_expressions_round_trip() {
    fn property(random: RandomDag, commented: u32) {
        let dag = &random.0;
        let ids = (0..dag.nodes.len()).filter(|index| commented >> (index % 32) & 1 == 1);
        let comments = ids.map(|index| (Id::from(index), "a comment\nof two lines )".to_owned())).collect();
        let copy = read_one(&write::sexpr(dag, &comments), InputFormat::Sexpr);

        let shape = |output: &Output| (output.element, output.extension, output.lanes.len());
        assert_eq!((&copy.name, copy.mode, copy.convention), (&dag.name, dag.mode, dag.convention));
        assert_eq!(copy.parameters, dag.parameters);
        assert!(copy.outputs.iter().map(shape).eq(dag.outputs.iter().map(shape)));
        for inputs in random.inputs(VECTORS) {
            assert_eq!(evaluate(&copy, &inputs), evaluate(dag, &inputs), "on {inputs:x?}");
        }
    }
    check(2000, property as fn(RandomDag, u32));
}

#[test]
fn printing_keeps_every_operator_and_flag() {
    fn property(RandomDag(dag): RandomDag) {
        let flagged = |dag: &Dag| {
            let live = dag.nodes.iter().zip(&dag.flags).zip(dag.use_counts()).filter(|(_, uses)| *uses > 0);
            let mut found: Vec<_> = live.map(|((node, flags), _)| (node.op, node.width, flags.bits())).collect();
            found.retain(|&(op, _, flags)| flags != 0 || op.is_arithmetic());
            found.sort();
            found
        };
        assert_eq!(flagged(&read_one(&sexpr(&dag), InputFormat::Sexpr)), flagged(&dag));
    }
    check(1000, property as fn(RandomDag));
}

#[test]
fn llvm_round_trips() {
    fn property(random: RandomDag) {
        let dag = &random.0;
        let copy = read_one(&write::llvm(dag), InputFormat::Llvm);
        assert_eq!((&copy.name, copy.mode), (&dag.name, dag.mode));
        assert_eq!(copy.convention == Convention::Callable, dag.convention == Convention::Callable);
        for (new, old) in copy.parameters.iter().zip(&dag.parameters) {
            assert_eq!(
                (&new.name, new.ty, new.uniform, new.extension),
                (&old.name, old.ty, old.uniform, old.extension)
            );
            let Promise { zeros, ones, never, .. } = old.promise;
            assert_eq!((new.promise.zeros & !zeros, new.promise.ones & !ones, new.promise.never), (0, 0, never));
        }
        for inputs in random.inputs(VECTORS) {
            for ((old, new), output) in evaluate(dag, &inputs).iter().zip(evaluate(&copy, &inputs)).zip(&dag.outputs) {
                // A lane may have been padded to a register, or cut into two.
                for (old, parts) in old.iter().zip(new.chunks(new.len() / old.len())).filter(|(old, _)| old.is_some()) {
                    let joined = parts.iter().rev().try_fold(0, |high: u64, low| Some(high << 32 | (*low)?));
                    assert_eq!(joined.map(|bits| bits & mask(output.element.width)), *old, "on {inputs:x?}");
                }
            }
        }
    }
    check(2000, property as fn(RandomDag));
}

#[test]
fn awkward_names_survive_both_languages() {
    let mut dag =
        read_one("(dag f (in (a f32) (b f32) (c f32)) (let s (fadd a b)) (out (fmul nsz s c) s))", InputFormat::Sexpr);
    let names =
        ["a b", "(;)", "\"", "\\41", "1x", "-1", "nsz", "f32", "inf", "t0", "tt1", "größe", "%x", "a,b", "dag", "\n"];
    let bits = |value: f32| u64::from(value.to_bits());
    for name in names {
        (dag.name, dag.parameters[0].name) = (name.to_owned(), name.to_owned());
        for copy in [read_one(&sexpr(&dag), InputFormat::Sexpr), read_one(&write::llvm(&dag), InputFormat::Llvm)] {
            assert_eq!((&copy.name, &copy.parameters), (&dag.name, &dag.parameters));
            assert_eq!(evaluate(&copy, &[bits(1.0), bits(2.0), bits(4.0)]), [[Some(bits(12.0))], [Some(bits(3.0))]]);
        }
    }
    dag.parameters.iter_mut().for_each(|parameter| parameter.name = "same".to_owned());
    assert_eq!(read_one(&sexpr(&dag), InputFormat::Sexpr).parameters.len(), 3);
    assert_eq!(read_one(&write::llvm(&dag), InputFormat::Llvm).parameters.len(), 3);
}

#[test]
fn comments_mark_the_nodes_that_get_a_let() {
    let text =
        "(dag f (in (x f32) (n i32 uniform)) (out (fadd (bitcast (xor (bitcast i32 x) 0x80000000)) (uitofp n))))";
    let dag = read_one(text, InputFormat::Sexpr);
    let comments = dag.roots().map(|root| (root, "v_add_f32: 1 cycle".to_owned())).collect();
    let expected = "\
(dag f
  (denormals flush)
  (in (x f32) (n i32 uniform))
  (let t0 (fadd (fneg x) (uitofp f32 n))) ; v_add_f32: 1 cycle
  (out t0))
";
    assert_eq!(write::sexpr(&dag, &comments), expected);
}

#[test]
fn damaged_text_is_read_or_refused() {
    fn property(RandomDag(dag): RandomDag, seed: u64) {
        let g = &mut Gen::from_size_and_seed(1, seed);
        let strays =
            ["(", ")", "{", "}", "<", ",", "\"", "\n", "é", "0", "-1", "i64", "f16", "v2i8", "half", "%x", "undef"];
        for (text, format) in [(sexpr(&dag), InputFormat::Sexpr), (write::llvm(&dag), InputFormat::Llvm)] {
            let words: Vec<_> = text.split_inclusive([' ', '(', ')', ',', '\n']).collect();
            for _ in 0..8 {
                let (mut damaged, at) = (words.clone(), below(g, words.len()));
                match below(g, 5) {
                    0 => damaged.truncate(at),
                    1 => drop(damaged.remove(at)),
                    2 => drop(damaged.splice(at..=at, [pick(g, &strays), " "])),
                    _ => damaged[at] = pick(g, &words),
                }
                for unit in units(&damaged.concat(), format) {
                    match unit.read(FloatMode::default()) {
                        Ok(dag) => assert_eq!(evaluate(&dag, &vec![1; dag.inputs.len()]).len(), dag.outputs.len()),
                        Err(error) => assert!(unit.render(&error, "damaged").starts_with("damaged:")),
                    }
                }
            }
        }
    }
    check(1000, property as fn(RandomDag, u64));
}
