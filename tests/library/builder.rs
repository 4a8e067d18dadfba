//! A DAG from calls is the one that the same text gives.

use std::cmp::Ordering;

use gcnsat::{Dag, DagBuilder, Flags, Op, Operator, TextError, Type, Value};

fn assert_same(built: Result<Dag, TextError>, text: &str) {
    assert_eq!(built.unwrap_or_else(|error| panic!("{text}: {error}")).to_llvm(), super::dag(text).to_llvm(), "{text}");
}

#[test]
fn typed_calls_give_the_written_dag() {
    let mut dag = DagBuilder::new("f");
    let pair = dag.parameter("pair", Type::F16.vector(2).unwrap());
    let byte = dag.parameter("byte", Type::I8.sign_extended().uniform());
    let doubled = dag.apply(Operator::from(Op::FMul).with(Flags::NSZ), &[pair, Value::integer(2)]);
    let lane = dag.apply(Operator::EXTRACT_LANE, &[doubled, Value::integer(1)]);
    let is_low = dag.apply(Operator::float_comparison(&[Some(Ordering::Less), None]), &[lane, Value::float(0.1)]);
    let wide = dag.apply(Operator::from(Op::SExt).giving(Type::integer(128).unwrap()), &[byte]);
    let chosen = dag.apply(Op::Select, &[is_low, wide, Value::integer(-3)]);
    let bits = dag.apply(Operator::BITCAST.giving(Type::I32), &[doubled]);
    assert_same(
        dag.finish(&[chosen, bits]),
        "(dag f (in (pair v2f16) (byte i8 signext uniform)) (let d (fmul nsz pair 2))
            (out (select (fcmp ult (extractelement d 1) 0.1) (sext i128 byte) -3) (bitcast i32 d)))",
    );
}

/// Each case is a type for `x` and one for `y`, and operations. `_` is the result of the one before.
#[test]
fn open_types_are_settled_as_in_text() {
    type Operations = &'static [(&'static str, &'static str)];
    let cases: &[(&str, &str, Operations)] = &[
        ("i8", "f16", &[("uitofp", "x"), ("fmul", "_ 0.5"), ("fadd", "_ y")]),
        ("i8", "i64", &[("zext", "x"), ("shl", "_ 3"), ("add", "y _")]),
        ("i32", "i8", &[("trunc", "x"), ("icmp ugt", "_ y")]),
        ("i32", "i8", &[("trunc", "x")]),
        ("i32", "i8", &[("sext", "x"), ("ctpop", "_")]),
        ("f64", "f32", &[("fptrunc", "x"), ("trunc", "_"), ("fcmp olt", "_ 1")]),
        ("f32", "i32", &[("bitcast", "x"), ("and", "_ 255"), ("bitcast", "_")]),
        ("i32", "v2i16", &[("bitcast", "x"), ("add", "_ y"), ("lshr", "_ 3")]),
        ("v2i8", "v2f32", &[("sitofp", "x"), ("fma", "_ y 1.5")]),
        ("i1", "bf16", &[("select", "x 1.0 2.0"), ("fadd", "_ y")]),
        ("i1", "i8", &[("select", "x 1.0 2.0")]),
        ("i16", "i16", &[("pair", "x y"), ("hi", "_")]),
        ("i32", "i32", &[("uadd.with.overflow", "x y"), ("extractvalue", "_ 1"), ("zext i16", "_")]),
        ("i32", "f32", &[("load", "x"), ("fadd", "_ y")]),
        ("f32", "f32", &[("build_vector", "x y 1.0"), ("insertelement", "_ x 2")]),
        ("i16", "f16", &[("uitofp", "x"), ("*", "_ y"), ("+", "1 _")]),
        ("i16", "i32", &[("zext", "x"), ("i64", "_"), ("ctlz_zero_undef", "_")]),
    ];
    for &(x_type, y_type, operations) in cases {
        let mut dag = DagBuilder::new("f");
        let (x, y) = (dag.input("x", x_type), dag.input("y", y_type));
        let (mut latest, mut text) = (x, String::new());
        for &(operator, operands) in operations {
            let value = |word: &str| match word {
                "x" => x,
                "y" => y,
                "_" => latest,
                _ => word.parse::<i32>().map_or_else(|_| Value::float(word.parse().unwrap()), Value::integer),
            };
            latest = dag.operation(operator, &operands.split(' ').map(value).collect::<Vec<_>>());
            text = format!("({operator} {})", operands.replace('_', &text));
        }
        assert_same(dag.finish(&[latest]), &format!("(dag f (in (x {x_type}) (y {y_type})) (out {text}))"));
    }
}

#[test]
fn a_mistake_names_its_call_and_its_cause() {
    type Call = fn(&mut DagBuilder, Value) -> Value;
    let cases: &[(Call, &str)] = &[
        (|dag, x| dag.apply(Op::FAdd, &[x, x]), "`fadd` needs a float, not i8"),
        (|dag, x| dag.apply(Op::Add, &[x]), "`add` takes 2 operands, not 1"),
        (|dag, x| dag.apply(Op::Const, &[x]), "`const` is a leaf, and no operator"),
        (|dag, _| dag.apply(Op::Add, &[]), "`add` has no operands"),
        (|dag, x| dag.apply(Op::Add, &[x, Value::integer(256)]), "the constant 256 does not fit i8"),
        (|dag, x| dag.apply(Op::Add, &[x, Value::float(0.5)]), "the constant 0.5 does not fit i8"),
        (|dag, x| dag.apply(Operator::EXTRACT_LANE, &[x, Value::integer(1)]), "i8 has no lane 1"),
        (|dag, x| dag.operation("icmp", &[x, x]), "`icmp` needs a predicate"),
        (|dag, x| dag.operation("ad", &[x, x]), "unknown operator `ad`"),
        (|dag, _| dag.input("y", "v2i128"), "vectors of integers of over 64 bits are not supported"),
        (|dag, _| dag.parameter("y", Type::F32.zero_extended()), "only a scalar integer can be extended, not f32"),
    ];
    for &(call, message) in cases {
        let mut dag = DagBuilder::new("f");
        let x = dag.parameter("x", Type::I8);
        let result = call(&mut dag, x);
        let error = dag.finish(&[result]).unwrap_err();
        assert_eq!((error.line, error.message.as_str()), (2, message));
    }
    let foreign = DagBuilder::new("other").parameter("x", Type::I8);
    assert_eq!(DagBuilder::new("f").finish(&[foreign]).unwrap_err().message, "a value is from another builder");
}

#[test]
fn no_operator_panics_on_any_types() {
    let types = [Type::I1, Type::I8, Type::I64, Type::integer(128).unwrap(), Type::BF16, Type::F32.vector(3).unwrap()];
    let mut random = fastrand::Rng::with_seed(1);
    let mut built = 0;
    for op in Op::ALL.iter().flat_map(|&op| [op; 20]) {
        let mut dag = DagBuilder::new("f");
        let mut values = vec![Value::integer(1), Value::float(2.0)];
        values.extend((0..2).map(|_| dag.parameter("x", random.choice(types).unwrap())));
        values.push(dag.apply(Operator::BITCAST, &values[2..3]));
        let operands: Vec<_> = (0..op.arity()).map(|_| *random.choice(&values).unwrap()).collect();
        let result = dag.apply(op, &operands);
        if let Ok(dag) = dag.finish(&[result]) {
            dag.to_string().parse::<Dag>().unwrap_or_else(|error| panic!("{dag}{error}"));
            built += 1;
        }
    }
    assert!(built > Op::ALL.len(), "{built}");
}
