//! The reader of s-expressions: spellings, inference, the long form, and how bad input is refused.

use crate::common::evaluate::evaluate;
use crate::ir::float::class;
use crate::ir::{Dag, Flags, FloatMode, Promise};
use crate::read::{InputFormat, Names, read_all, stream, units};
use crate::write;

fn read(text: &str) -> Dag {
    let dag = read_all(text, InputFormat::Sexpr, FloatMode::default()).remove(0);
    dag.unwrap_or_else(|error| panic!("{}", error.render("test", text)))
}

/// The types of the inputs and of the result.
fn signature(text: &str) -> String {
    let dag = read(text);
    let inputs: Vec<_> = dag.parameters.iter().map(|input| format!("{}:{}", input.name, input.ty)).collect();
    let result = crate::ir::Type { element: dag.outputs[0].element, lanes: dag.outputs[0].lanes.len() as u16 };
    format!("{} -> {result}", inputs.join(" "))
}

#[test]
fn types_are_inferred() {
    for (text, types) in [
        ("(fadd (fadd a a) b)", "a:f32 b:f32 -> f32"),
        ("(sra (or (shl x, 17), (shl y, 19)), 17)", "x:i32 y:i32 -> i32"),
        ("(fmul (f16 a) (uitofp n))", "a:f16 n:i32 -> f16"),
        ("(select c a 1.5)", "c:i1 a:f32 -> f32"),
        ("(add (zext a) b)", "a:i16 b:i32 -> i32"),
        ("(zext (zext (i16 a)))", "a:i16 -> i64"),
        ("(zext x to i64)", "x:i32 -> i64"),
        ("(trunc i8 x)", "x:i32 -> i8"),
        ("(trunc (lshr (mul (zext a) (zext b)) 32))", "a:i32 b:i32 -> i32"),
        ("(lshr (mul (zext a) (zext b)) 32)", "a:i32 b:i32 -> i64"),
        ("(ashr (sext a) 40)", "a:i32 -> i64"),
        ("(rotr a 33)", "a:i64 -> i64"),
        ("(sext_inreg a i32)", "a:i64 -> i64"),
        ("(ubfe a 36 4)", "a:i64 -> i64"),
        ("(zext (lshr a 16))", "a:i32 -> i64"),
        ("(zext (lshr a 8))", "a:i16 -> i32"),
        ("(shl (i32 a) 32)", "a:i32 -> i32"),
        ("(fadd (trunc a) b)", "a:f32 b:f32 -> f32"),
        ("(fadd (fpext a) b)", "a:f16 b:f32 -> f32"),
        ("(bitcast (fneg (f64 x)))", "x:f64 -> i64"),
        ("(fneg (bitcast x))", "x:i32 -> f32"),
        ("(extractelement (bitcast (i32 x)) 1)", "x:i32 -> f16"),
        ("(extract_vector_elt (fneg v) 2)", "v:v3f32 -> f32"),
        ("(shl (v2i16 v) 3)", "v:v2i16 -> v2i16"),
        ("(cvt_pkrtz (fneg a) b)", "a:f32 b:f32 -> v2f16"),
        ("(pair (i32 a) b)", "a:i32 b:i32 -> i64"),
        ("(ctpop (i64 x))", "x:i64 -> i64"),
        ("(setcc a (fabs b) setult)", "a:f32 b:f32 -> i1"),
        ("(+ (* a b) (- c))", "a:i32 b:i32 c:i32 -> i32"),
        ("(+ (* a b) (* (- c a) (- d 0.5)))", "a:f32 b:f32 c:f32 d:f32 -> f32"),
        ("(fptosi (* a (+ b (f16 c))))", "a:f16 b:f16 c:f16 -> i32"),
        ("(add:16 a b)", "a:i16 b:i16 -> i16"),
        ("(fadd:64 a (fpext b))", "a:f64 b:f32 -> f64"),
        ("(ISD::TRUNCATE:8 t5:1)", "t5:1:i32 -> i8"),
        ("(dag f (let t (* b 2.0)) (out (+ a t)))", "b:f32 a:f32 -> f32"),
        ("(add i1 i2)", "i1:i32 i2:i32 -> i32"),
    ] {
        assert_eq!(signature(text), types, "{text}");
    }
}

#[test]
fn no_amount_wraps_in_a_guessed_type_and_no_property_is_overruled() {
    for (text, words) in [
        ("(shl a 64)", "only a guess"),
        ("(bitcast (lshr a 40))", "only a guess"),
        ("(dag f (in (a uniform divergent)) (out a))", "contradicts"),
        ("(dag f (in (a i8 zeroext signext)) (out a))", "contradicts"),
    ] {
        let error = read_all(text, InputFormat::Sexpr, FloatMode::default()).remove(0).unwrap_err();
        assert!(error.message.contains(words), "{text}: {error}");
    }
}

#[test]
fn spellings_agree() {
    for (text, plain) in [
        ("(SRL (ISD::Zero_Extend I64 x) 0X8)", "(lshr (zext i64 x) 8)"),
        ("(icmp sgt a (add a b))", "(slt (add a b) a)"),
        ("(setcc a b SETULT)", "(ult a b)"),
        ("(setcc (f32 a) b ult)", "(fcmp ult a b)"),
        ("(fcmp a b 4)", "(fcmp olt a b)"),
        ("(llvm.trunc x)", "(trunc (float x))"),
        ("(llvm.amdgcn.fmad.ftz a b c)", "(fmad a b c)"),
        ("(amdgcn.ubfe x 1 2)", "(bfe_u32 x 1 2)"),
        ("(sext_inreg x i8)", "(bfe_i32 x 0 8)"),
        ("(cvt_f32_ubyte2 x)", "(cvt_f32_ubyte x 2)"),
        ("(fmul a 2)", "(fmul a 0x40000000)"),
        ("(fadd a -0)", "(fadd a 0x8000_0000)"),
        ("(add a -1)", "(add a 4294967295)"),
        ("(ctlz x true)", "(ctlz partial x)"),
        ("(| (& a 1) (^ (<< b 2) (>> (~ c) 3)))", "(or (and a 1) (xor (shl b 2) (lshr (not c) 3)))"),
        ("(- (* a 2) (- b))", "(sub (mul a 2) (neg b))"),
        ("(- (* a 2.0) (- b))", "(fsub (fmul a 2) (fneg b))"),
        ("(add a b c d)", "(add (add (add a b) c) d)"),
        ("(* nsz a b 0.5)", "(fmul nsz (fmul nsz a b) 0.5)"),
        ("(umin i16 a b c)", "(umin (umin (i16 a) b) c)"),
        ("(let ((t (+ a 1)) (u (* t t))) (- u t))", "(dag (in a) (let t (add a 1)) (out (sub (mul t t) t)))"),
        ("(xor a (let ((a (not a)) (a (neg a))) a) a)", "(xor (xor a (neg (not a))) a)"),
        ("(dag (let ((t (not a)) (u b)) (out t u)))", "(dag (in a b) (out (not a) b))"),
        ("(rotl x n)", "(fshl x x n)"),
        ("(extractvalue (uadd.with.overflow a b) 1)", "(carry a b)"),
    ] {
        let [dag, plain] = [text, plain].map(|text| write::sexpr(&read(text), &Default::default()));
        assert_eq!(dag, plain, "{text}");
    }
}

#[test]
fn the_long_form_states_modes_flags_and_promises() {
    let dag = read(
        "(DAG \"two words\" (denormals f32 flush) (ieee off) (flags contract)
           (in (x f32 uniform (nofpclass nan)) (n i8 zeroext (range 0 256) (zeros 0x81)) (fast f32))
           (let sum (fadd nsz fast x))
           (out (shufflevector (build_vector sum 1.0) undef (build_vector 1 0)) (shl n 9)))",
    );
    assert_eq!(
        (&*dag.name, dag.mode),
        ("two words", FloatMode { flush_f32: true, ieee: false, ..FloatMode::default() })
    );
    assert_eq!((dag.parameters[0].uniform, dag.parameters[0].promise.never), (true, class::NAN));
    assert_eq!(dag.parameters[1].promise, Promise { zeros: 0x81, ..Promise::default() });
    assert_eq!(
        dag.flags.iter().filter(|flags| !flags.is_empty()).collect::<Vec<_>>(),
        [&(Flags::NSZ | Flags::CONTRACT)]
    );
    let one = 0x3f80_0000;
    assert_eq!(evaluate(&dag, &[one, 6, one]).concat(), [Some(one), Some(0x4000_0000), Some(12)]);
}

/// Each case is a bad form, the text that the error marks, and part of its message or help.
#[test]
fn errors_name_the_place_and_cost_only_one_form() {
    for (bad, marked, words) in [
        ("(fad a b)", "fad", "did you mean `fadd`?"),
        ("(fmin a b)", "fmin", "did you mean `minnum`?"),
        ("(fmed a b c)", "fmed", "did you mean `fm"),
        ("(rsqrt a)", "rsqrt", "did you mean `rsq`?"),
        ("(/ a b)", "/", "`udiv` or `sdiv`"),
        ("(icmp lt a b)", "lt", "did you mean `ult` or `slt`?"),
        ("(fcmp lt a b)", "lt", "did you mean `ult` or `olt`?"),
        ("(icmp olt a b)", "olt", "`fcmp olt`"),
        ("(fcmp sge a b)", "sge", "`icmp sge`"),
        ("(a + b)", "a", "`(+ a ...)`"),
        ("(mad24 a b c)", "mad24", "`mul.i24`"),
        ("(sub a b c)", "sub", "takes 2 operands, not 3"),
        ("(+ (shl a 1) 1.5)", "1.5", "needs an integer"),
        ("(add:16 (i32 a) b)", "(add:16 (i32 a) b)", "expected 16 bits, found i32"),
        ("(add:0 a b)", "add:0", "a width is from 1"),
        ("(not (let (t 1) t))", "t", "expected `(NAME VALUE)`"),
        ("(dag f (in a) (out (let ((t a)) t) t))", "t", "`t` is not defined"),
        ("(dag f (add a b))", "add", "(out EXPRESSION)"),
        ("(add a)", "add", "takes 2 or more operands, not 1"),
        ("(+ a)", "+", "takes 2 or more operands, not 1"),
        ("(- a b c)", "-", "takes 1 or 2 operands, not 3"),
        ("(fadd nsz a)", "fadd", "takes 2 or more operands, not 1"),
        ("(fadd (add a b) c)", "(add a b)", "needs a float, not an integer"),
        ("(add a 1.5)", "1.5", "needs an integer"),
        ("(add (i16 a) (i32 b))", "(i32 b)", "needs i16, not i32"),
        ("(add (v2i16 a) (v3i16 b))", "(v3i16 b)", "needs 2 lanes, not 3 lanes"),
        ("(add a 0x100000000)", "0x100000000", "does not fit i32"),
        ("(add (i8 a) -129)", "-129", "does not fit i8"),
        ("(add a 12x)", "12x", "not a whole number"),
        ("(fmul (f16 a) 70000)", "70000", "does not fit f16"),
        ("(fmul a 1e-60)", "1e-60", "does not fit f32"),
        ("(zext i8 (i16 a))", "zext", "must widen"),
        ("(udiv (i128 a) b)", "udiv", "of i128 is not supported"),
        ("(icmp ultt a b)", "ultt", "did you mean `ult`?"),
        ("(extractelement (v2f16 v) 2)", "2", "has no lane 2"),
        ("(sext_inreg x n)", "n", "constant width"),
        ("(uadd.with.overflow a b)", "(uadd.with.overflow a b)", "extractvalue"),
        ("()", "()", "expected an operator"),
        ("fadd(a, b)", "fadd", "expected `(`"),
        (")", ")", "closes nothing"),
        ("(add a b", "(", "never closed"),
        ("(dag f\n(in (x i32))\n(out x)", "(", "never closed"),
        ("(dag f (in (pixel i32)) (out pixle))", "pixle", "did you mean `pixel`?"),
        ("(dag f (in (x i32) (x i32)) (out x))", "x", "defined twice"),
        ("(dag f (in (x flaot)) (out x))", "flaot", "did you mean `float`?"),
        ("(dag f (in (x i129)) (out x))", "i129", "i1 to i128"),
        ("(dag f (in (x i32 unifrom)) (out x))", "unifrom", "did you mean `uniform`?"),
        ("(dag f (in (x i8 (zeros 1) (ones 3))) (out x))", "(ones 3)", "no value keeps"),
        ("(dag f (denormal flush) (out 1))", "denormal", "did you mean `denormals`?"),
        ("(dag f (denormals f16 flush f64 ieee) (out 1))", "(denormals f16 flush f64 ieee)", "share one mode"),
        ("(dag f (in (x i32)))", "(dag f (in (x i32)))", "no results"),
    ] {
        for good in ["(dag good (in x) (out x))", "(add a b)"] {
            let text = format!("{good}\n{bad}\n{good}\n");
            let results = read_all(&text, InputFormat::Sexpr, FloatMode::default());
            let [Ok(_), Err(error), Ok(_)] = &results[..] else { panic!("{bad}: {results:?}") };
            assert_eq!(&text[error.span.clone()], marked, "{error}");
            assert!(error.render("test", &text).contains(words), "{}", error.render("test", &text));
        }
    }
}

#[test]
fn nesting_needs_no_stack() {
    let depth = 300_000;
    let dag = read(&format!("{}x{}", "(add 1 ".repeat(depth), ")".repeat(depth)));
    assert_eq!(evaluate(&dag, &[5]), [[Some(300_005)]]);
    assert_eq!(evaluate(&read(&write::sexpr(&dag, &Default::default())), &[5]), [[Some(300_005)]]);
    assert!(read_all(&"(".repeat(depth), InputFormat::Sexpr, FloatMode::default())[0].is_err());
}

#[test]
fn names_in_a_batch_are_distinct() {
    let mut names = Names::default();
    let written = [Some("f"), None, Some("f"), Some("f.2"), Some("expr2"), None, Some("f"), Some("f1"), Some("f01")];
    let given = ["f", "expr1", "f.2", "f.2.2", "expr2", "expr2.2", "f.3", "f1", "f01"];
    assert_eq!(written.map(|name| names.assign(name)), given);
}

/// The texts are long enough to be cut into many pieces, at all sorts of places.
#[test]
fn a_stream_gives_the_same_units_as_a_whole_text() {
    let forms = "(dag é ; größe\n  (in x) (out (not x)))  (add a b) (fadd x)\n(dag open (out 1)\n".repeat(7000);
    let function = "define float @f(float %x) #0 {\n  ret float %x ; größe\n}\ndeclare void @g()\nstray\n";
    let module = function.repeat(7000) + "attributes #0 = { \"amdgpu-ieee\"=\"false\" }\n";
    for (text, format) in [(format!("(add a\n{forms}"), InputFormat::Sexpr), (module, InputFormat::Llvm)] {
        let describe =
            |unit: crate::read::Unit| (unit.position(), unit.read(FloatMode::default()).map_err(|error| error.message));
        let utf16: Vec<u8> = format!("\u{feff}{text}").encode_utf16().flat_map(u16::to_le_bytes).collect();
        for bytes in [text.clone().into_bytes(), utf16] {
            let streamed = stream(std::io::Cursor::new(bytes), None).unwrap().map(Result::unwrap);
            assert!(streamed.map(describe).eq(units(&text, format).map(describe)));
        }
    }
}
