//! Runs the code for `fdiv` and `sqrt` on hardware whose estimates are as poor as its manual allows.

use fastrand::Rng;

use crate::ir::bits::mask;
use crate::ir::float::{Format, class};
use crate::ir::{Concrete, Dag, Domain, Estimate, FloatMode, Op, Word, estimated};
use crate::lower::prepare;
use crate::machine::Fidelity;
use crate::optimise::{Optimiser, Options};
use crate::read::{self, read_all};
use crate::rules::Rules;
use crate::verify::{Values, output};

/// For each DAG on each processor.
const VECTORS: usize = 3000;

#[derive(Clone, Copy)]
enum Error {
    /// The float before the nearest, the nearest, or the one after.
    OneFloat,
    /// Either float around the true value.
    Faithful,
}

fn run(dag: &Dag, inputs: [u64; 2], error: Error, rng: &mut Rng) -> u64 {
    let mut values: Vec<Word> = Vec::with_capacity(dag.nodes.len());
    for node in &dag.nodes {
        let operands = [0, 1, 2].map(|slot| values.get(usize::from(node[slot])).copied().unwrap_or_default());
        let (format, width) = (Format::of(node.width), node.width);
        let mut bits = match node.op {
            Op::Const => node.payload(),
            Op::Input => inputs[node.payload() as usize],
            op => Concrete(dag.mode).apply(op, width, &operands[..op.arity()]).bits,
        };
        if let Some(function) = estimated(node.op).filter(|_| format.class_of(bits) & class::NORMAL != 0) {
            let truth = function(format.decode(operands[0].bits));
            let is_stepwise = dag[node[0]].op == Op::DivScale;
            let below_all_ones = !operands[0].bits & mask(format.fraction_bits);
            let step = match error {
                // No refinement mends an error here, so the hardware's own sequence must rely on there being none.
                _ if is_stepwise && below_all_ones < if width == 64 { 256 } else { 1 } => 0,
                _ if width == 64 => rng.i64(-1..=1) << 29,
                _ if is_stepwise => rng.i64(0..=1) * truth.abs().total_cmp(&format.decode(bits).abs()) as i64,
                Error::OneFloat => rng.i64(-1..=1),
                Error::Faithful => rng.i64(0..=1) * truth.abs().total_cmp(&format.decode(bits).abs()) as i64,
            };
            bits = Some(bits.wrapping_add_signed(step))
                .filter(|&it| format.class_of(it) & class::NORMAL != 0)
                .unwrap_or(bits);
        }
        values.push(Word { bits, width });
    }
    values[usize::from(dag.roots().next().unwrap())].bits
}

/// Operands whose exact result is often next to a tie, or at an end of the range.
fn hard_operands(op: Op, format: Format, values: &mut Values) -> [u64; 2] {
    let (width, places) = (format.width, format.fraction_bits);
    let [a, b] = [(); 2].map(|()| values.any(width));
    let rng = &mut values.rng;
    let mut float = || {
        let fraction = match rng.u8(..5) {
            0 => rng.u64(..4),
            1 => !rng.u64(..4),
            2 => rng.u64(..) << rng.u8(..places),
            _ => rng.u64(..),
        };
        rng.u64(..) & mask(width - 1) & !mask(places) | fraction & mask(places)
    };
    let (x, y) = (float(), float());
    let small = rng.u64(..2 << places) >> rng.u8(..=places);
    let result = [x, small, (1 << places) - rng.u64(..2), format.infinity() - 1][rng.usize(..4)];
    let [low, high, divisor] = [result, result + 1, y].map(|bits| format.decode(bits));
    let near_tie = if op == Op::Sqrt { low * high } else { low.mul_add(divisor, (high - low) * divisor / 2.0) };
    match rng.u8(..4) {
        0 => [a, b],
        1 => [x, y],
        _ => [format.encode(near_tie).wrapping_add_signed(rng.i64(-1..=1)) & mask(width), y],
    }
}

/// Calls `check` with the DAG and its code, on each processor and in each denormal mode.
fn for_each_code(expressions: &[String], mut check: impl FnMut(&Dag, &Dag, &str)) {
    let rules = Rules::built_in();
    for processor in crate::common::distinct_processors() {
        let optimiser = Optimiser::new(rules.clone(), Options { processor: Some(processor), ..Options::default() });
        for (expression, mode) in expressions.iter().flat_map(|it| ["ieee", "flush"].map(|mode| (it, mode))) {
            let text = format!("(dag f (denormals {mode}) (in a b) (out {expression}))");
            let dag = read_all(&text, read::InputFormat::Sexpr, Default::default()).remove(0).unwrap();
            let optimised = optimiser.optimise(&dag).unwrap_or_else(|error| panic!("{text}: {error}"));
            let code = optimised.lifted(&dag, Fidelity::Ideal).dag;
            check(&dag, &code, &format!("{text} on {}", processor.name));
        }
    }
}

/// The operation at the root of a DAG, and the operands that it has for these inputs.
fn operation(dag: &Dag, inputs: [u64; 2]) -> (Op, u8, [u64; 2]) {
    let root = dag[dag.roots().next().unwrap()];
    let operand = |id| dag[id].as_constant().unwrap_or_else(|| inputs[dag[id].payload() as usize]);
    (root.op, root.width, [root[0], root[root.op.arity() - 1]].map(operand))
}

fn assert_correctly_rounded(dag: &Dag, code: &Dag, name: &str, inputs: [u64; 2], rng: &mut Rng) {
    let [wanted, found] = [dag, code].map(|dag| run(dag, inputs, Error::OneFloat, rng));
    let format = Format::of(dag.outputs[0].element.width);
    let is_quiet_nan = |bits| format.class_of(bits) == class::QUIET;
    assert!(
        wanted == found || (is_quiet_nan(wanted) && is_quiet_nan(found)),
        "{name}: {inputs:x?} gives {found:x}, not {wanted:x}"
    );
}

fn at_each_width(expressions: &[&str]) -> Vec<String> {
    expressions.iter().flat_map(|it| ["f16", "f32", "f64"].map(|ty| format!("({ty} {it})"))).collect()
}

#[test]
fn quotients_and_roots_are_correctly_rounded() {
    let mut values = Values::new(1, &[]);
    let expressions = at_each_width(&["(fdiv a b)", "(fdiv 1 b)", "(fdiv a -6)", "(fdiv a 0.25)", "(sqrt a)"]);
    for_each_code(&expressions, |dag, code, name| {
        let (op, width, _) = operation(dag, [0; 2]);
        for _ in 0..VECTORS {
            let inputs = hard_operands(op, Format::of(width), &mut values);
            assert_correctly_rounded(dag, code, name, inputs, &mut values.rng);
        }
    });
}

#[test]
fn roots_of_halves_are_correctly_rounded_for_every_significand() {
    let mut rng = Rng::with_seed(2);
    for_each_code(&["(f16 (sqrt a))".to_owned()], |dag, code, name| {
        for x in (0x3c00..0x4400).flat_map(|x| [x; 8]) {
            assert_correctly_rounded(dag, code, name, [x, 0], &mut rng);
        }
    });
}

#[test]
fn inexact_quotients_and_roots_are_within_their_allowance() {
    let mut values = Values::new(3, &[]);
    let with_flags =
        |flag| ["fdiv # a b", "fdiv # -1 b", "fdiv # a 7", "sqrt # a"].map(|it| format!("({})", it.replace('#', flag)));
    let expressions = ["ulp1", "ulp2.5", "afn", "arcp"].map(with_flags).concat();
    for_each_code(&at_each_width(&expressions.iter().map(String::as_str).collect::<Vec<_>>()), |dag, code, name| {
        let (root, (op, width, _)) = (dag.roots().next().unwrap(), operation(dag, [0; 2]));
        for _ in 0..VECTORS / 10 {
            let inputs = hard_operands(op, Format::of(width), &mut values);
            let found = run(code, inputs, Error::Faithful, &mut values.rng);
            let is_allowed = Estimate { value: root, exact: root }.allows(dag, operation(dag, inputs).2, found);
            assert!(is_allowed, "{name}: {inputs:x?} gives {found:x}");
        }
    });
}

#[test]
fn library_functions_are_within_their_bounds() {
    let mut values = Values::new(7, &[]);
    let names = ["exp2", "exp", "exp10", "log2", "log", "log10", "sin", "cos"];
    let forms = ["(f32 (# a))", "(f32 (# afn a))", "(f16 (# a))"];
    let expressions: Vec<_> = names.iter().flat_map(|name| forms.map(|form| form.replace('#', name))).collect();
    for_each_code(&expressions, |dag, code, name| {
        let (root, format) = (dag.roots().next().unwrap(), Format::of(dag.outputs[0].element.width));
        for _ in 0..VECTORS / 10 {
            let moderate = format.encode((values.rng.f64() - 0.5) * [2.0, 40.0, 320.0][values.rng.usize(..3)]);
            let x = if values.rng.bool() { values.any(format.width) } else { moderate };
            let found = run(code, [x, 0], Error::Faithful, &mut values.rng);
            let estimate = Estimate { value: root, exact: root };
            assert!(estimate.allows(dag, [x, x], found), "{name}: {x:x} gives {found:x}");
        }
    });
}

#[test]
fn the_bound_of_a_library_function_refuses_a_result_outside_it() {
    let dag = read_all("(f32 (exp a))", read::InputFormat::Sexpr, Default::default()).remove(0).unwrap();
    let (root, one, e) = (dag.roots().next().unwrap(), 0x3f80_0000, 0x402d_f854);
    let allowed = [e - 2, e - 1, e, e + 2, e + 3]
        .map(|found| Estimate { value: root, exact: root }.allows(&dag, [one; 2], found));
    assert_eq!(allowed, [false, true, true, true, false]);
}

#[test]
fn long_quotients_and_remainders_are_exact() {
    let mut values = Values::new(8, &[]);
    let divisors = ["b", "7", "768", "-5", "0x123456789abcd", "0x7fffffffffffffff"];
    let with_divisors = |op| divisors.map(|divisor| format!("(i64 ({op} a {divisor}))"));
    for_each_code(&["udiv", "urem", "sdiv", "srem"].map(with_divisors).concat(), |dag, code, name| {
        for _ in 0..VECTORS / 20 {
            let [a, b] = [(); 2].map(|()| values.integer(64) >> (values.rng.u8(..64) * values.rng.u8(..2)));
            let divisor = operation(dag, [a, b.max(1)]).2[1];
            // Just at a multiple of the divisor, or just below one.
            let a = [a, a / divisor * divisor, (a / divisor * divisor).wrapping_sub(1)][values.rng.usize(..3)];
            let [wanted, found] = [dag, code].map(|dag| run(dag, [a, b.max(1)], Error::OneFloat, &mut values.rng));
            assert_eq!(found, wanted, "{name}: {a:x}, {b:x}");
        }
    });
}

#[test]
fn the_output_check_holds_an_estimate_to_its_allowance() {
    let dag = read_all("(fadd (fdiv ulp2.5 a b) c)", read::InputFormat::Sexpr, Default::default()).remove(0).unwrap();
    let it = Optimiser::new(Rules::built_in(), Options::default()).optimise(&dag).unwrap();
    let mut resolved = prepare(&dag, it.processor).unwrap().dag().clone();
    let check = |dag: &Dag| output::check(&prepare(dag, it.processor).unwrap(), &it.code, 0);
    assert_eq!(check(&resolved), Ok(32), "the sum after the quotient is compared on every vector");
    resolved.estimates[0].value = resolved[resolved.estimates[0].value][0];
    assert!(check(&resolved).unwrap_err().to_string().contains("allowed error"));
}

#[test]
fn a_flushed_quotient_is_never_denormal() {
    let mut rng = Rng::with_seed(4);
    for_each_code(&["(f32 (fdiv a b))".to_owned(), "(f64 (fdiv a b))".to_owned()], |dag, code, name| {
        let format = Format::of(dag.outputs[0].element.width);
        let tiny = format.decode(1 << format.fraction_bits) * 2f64.powi(26);
        let half_least = if dag.mode.flushes(format.width) { 0 } else { 1 << (format.fraction_bits - 1) };
        let inputs = [tiny, 2f64.powi(27)].map(|value| format.encode(value));
        assert_eq!(run(code, inputs, Error::OneFloat, &mut rng), half_least, "{name}");
    });
}

fn apply(mode: FloatMode, op: Op, width: u8, operands: [f64; 3]) -> f64 {
    let format = Format::of(width);
    let words = operands.map(|value| Word { bits: format.encode(value), width });
    format.decode(Concrete(mode).apply(op, width, &words).bits)
}

#[test]
fn the_steps_of_a_division_give_known_values() {
    let (kept, two) = (FloatMode::default(), |power| 2f64.powi(power));
    let flushed = FloatMode { flush_f32: true, flush_f16_f64: true, ..kept };
    assert_eq!(apply(flushed, Op::DivFixup, 32, [two(-140), -3.0, 5.0]), -two(-140));
    assert_eq!(apply(flushed, Op::DivFixup, 32, [7.0, 3.0, two(-140)]), 0.0);
    assert_eq!(apply(kept, Op::DivFixup, 64, [f64::NAN, 0.5, f64::MAX]), f64::INFINITY);
    assert_eq!(apply(kept, Op::DivFixup, 32, [f64::NAN, two(100), two(-100)]), 0.0);
    assert_eq!(apply(flushed, Op::DivFma, 32, [two(-140), two(40), 0.0]), two(-100));
    assert_eq!(apply(kept, Op::DivFmaBack, 32, [1.0, 1.0, 3.0]), two(66));
    // A product far too small for the format still breaks a tie between denormals.
    assert_eq!(apply(kept, Op::DivFmaBack, 64, [two(-700), two(-700), 5.0 * two(-947)]).to_bits(), 3);
    assert_eq!(apply(kept, Op::DivFmaBack, 64, [0.0, two(-700), 5.0 * two(-947)]).to_bits(), 2);
}

#[test]
fn the_unscaled_fma_of_a_division_is_an_fma() {
    let (mut machine, mut values) = (Concrete(FloatMode::default()), Values::new(5, &[]));
    for width in [32, 64].into_iter().cycle().take(40_000) {
        let [a, b, mut c] = [(); 3].map(|()| Word { bits: values.any(width), width });
        if values.rng.bool() {
            c = machine.op(Op::FMul, [a, b]);
            c = machine.op(Op::FNeg, [c]);
        }
        assert_eq!(machine.op(Op::DivFma, [a, b, c]), machine.op(Op::Fma, [a, b, c]), "{a:x?} {b:x?} {c:x?}");
    }
}

/// The sequence that the instructions were made for. Its middle runs with denormals kept, whatever the mode.
fn divided_in_steps(mode: FloatMode, a: Word, b: Word) -> Word {
    let (mut machine, mut keeping) = (Concrete(mode), Concrete(FloatMode::default()));
    let [n, d] = [a, b].map(|operand| machine.op(Op::DivScale, [operand, b, a]));
    let (one, minus_d) = (keeping.float(a.width, 1.0), keeping.op(Op::FNeg, [d]));
    let mut fma = |x, y, z| keeping.op(Op::Fma, [x, y, z]);
    let mut inverse = machine.op(Op::Rcp, [d]);
    for _ in 0..a.width / 32 {
        let error = fma(minus_d, inverse, one);
        inverse = fma(error, inverse, inverse);
    }
    let mut quotient = fma(n, inverse, Word { bits: 0, ..a });
    if a.width == 32 {
        let rest = fma(minus_d, quotient, n);
        quotient = fma(rest, inverse, quotient);
    }
    let last = if machine.op(Op::DivMoves, [a, b, a]).bits == 1 { Op::DivFmaBack } else { Op::DivFma };
    quotient = machine.op(last, [fma(minus_d, quotient, n), inverse, quotient]);
    machine.op(Op::DivFixup, [quotient, b, a])
}

/// Whether an f64 quotient is exactly between two neighbouring denormals. The sequence may then give either.
fn is_tie_of_denormals(operands: [u64; 2], neighbours: [u64; 2]) -> bool {
    let ([a, b], [x, y]) = (operands.map(|bits| f64::from_bits(bits).abs()), neighbours.map(|bits| bits & mask(63)));
    let is_exact = || ((x + y) as f64).mul_add(b * 2f64.powi(-600), -a * 2f64.powi(475)) == 0.0;
    x.abs_diff(y) == 1 && x.max(y) <= 1 << 52 && is_exact()
}

#[test]
fn the_steps_of_a_division_give_the_correctly_rounded_quotient() {
    let mut values = Values::new(6, &[]);
    for (width, flush_f32) in [(32, false), (32, true), (64, false)].into_iter().cycle().take(60_000) {
        let mode = FloatMode { flush_f32, ..FloatMode::default() };
        let [a, b] = hard_operands(Op::FDiv, Format::of(width), &mut values).map(|bits| Word { bits, width });
        let [found, wanted] = [divided_in_steps(mode, a, b), Concrete(mode).op(Op::FDiv, [a, b])].map(|it| it.bits);
        let is_excused = width == 64 && is_tie_of_denormals([a.bits, b.bits], [found, wanted]);
        assert!(found == wanted || is_excused, "{a:x?} / {b:x?} gives {found:x}, not {wanted:x}, in {mode:?}");
    }
}

#[test]
fn a_tie_between_denormal_doubles_goes_to_the_even_one() {
    let mut rng = Rng::with_seed(9);
    for_each_code(&["(f64 (fdiv a b))".to_owned()], |dag, code, name| {
        // `llc` 22 gives 1 for the first, which is 1.5 of the least denormal.
        for (dividend, divisor) in [(147, 98f64), (7 * 49, 98.0), (3 * 103, 206.0), (9 * 107, 214.0)] {
            assert_correctly_rounded(dag, code, name, [dividend, divisor.to_bits()], &mut rng);
        }
    });
}
