//! The facts that the analyses give hold for the values that operators compute.

use quickcheck::TestResult;

use crate::analysis::{Facts, Span, Transfer, given};
use crate::common::random::{RandomDag, check};
use crate::common::shapes::{self, combinations};
use crate::ir::bits::{mask, sign_bits, signed};
use crate::ir::float::{Format, class};
use crate::ir::{Concrete, Domain, FloatMode, Op, Word};
use crate::verify::Values;

type TransferFunction = fn(FloatMode, Op, u8, &[Facts]) -> Facts;

fn transfer(mode: FloatMode, op: Op, width: u8, operands: &[Facts]) -> Facts {
    Transfer(mode).apply(op, width, operands)
}

fn operators() -> impl Iterator<Item = Op> {
    Op::ALL.iter().copied().filter(|op| op.arity() > 0 && !op.is_access())
}

/// One of the results that the hardware may give.
fn result(mode: FloatMode, op: Op, width: u8, operands: &[Word], values: &mut Values) -> u64 {
    let bits = Concrete(mode).apply(op, width, operands).bits;
    if op.is_arithmetic() && Format::of(width).is_nan(bits) { bits | values.integer(width) } else { bits }
}

/// Some of what is true of a value.
fn facts_of(Word { bits, width }: Word, values: &mut Values) -> Facts {
    let known = [0, 0, u64::MAX, values.integer(width), !values.integer(width)][values.rng.usize(..5)];
    let copies = [1, sign_bits(bits, width), values.rng.u8(1..=sign_bits(bits, width))][values.rng.usize(..3)];
    let other_classes = Format::try_of(width).map_or(0, |format| class::ALL & !format.class_of(bits));
    let never = other_classes & [0, class::ALL, values.rng.u16(..)][values.rng.usize(..3)];
    let facts = Facts { never, ..Facts::from_bits(width, !bits & known, bits & known) }.with_sign_bits(copies.into());
    with_range(facts.tightened(), bits, values)
}

/// Adds bounds that the value keeps, often with nothing to spare.
fn with_range(mut facts: Facts, bits: u64, values: &mut Values) -> Facts {
    if values.rng.bool() {
        let [below, above] = [(); 2].map(|()| [0, 1, values.rng.i128(0..300), 1 << 20][values.rng.usize(..4)]);
        let value = i128::from(signed(bits, facts.width));
        facts = facts.within(value - below, value + above);
    }
    if let Some(format) = Format::try_of(facts.width).filter(|_| values.rng.bool()) {
        let value = format.decode(bits);
        let [a, b, c] =
            [(); 3].map(|()| if values.rng.bool() { value } else { format.decode(values.any(facts.width)) });
        let smallest = if value == 0.0 { c.abs() } else { c.abs().min(value.abs()) };
        let span = Span { low: value.min(a), high: value.max(b), smallest };
        if [span.low, span.high, span.smallest].iter().all(|bound| !bound.is_nan()) {
            facts = facts.spanning(span);
        }
    }
    facts
}

/// Tries every operator at every shape once, on values and facts that the seed chooses.
fn sampled(seed: u64, transfer: TransferFunction) -> Result<(), String> {
    let values = &mut Values::new(seed, &[]);
    let mode = FloatMode { flush_f32: values.rng.bool(), flush_f16_f64: values.rng.bool(), ..FloatMode::default() };
    for op in operators() {
        for (width, widths) in shapes::of(op, &[1, 8, 16, 32, 64, values.rng.u8(2..64)]) {
            let mut words: Vec<_> = widths.iter().map(|&width| Word { bits: values.any(width), width }).collect();
            // Sums cancel only where operands are close.
            if let [first, .., last] = &mut words[..]
                && values.rng.u8(..4) == 0
            {
                last.bits = (first.bits ^ values.integer(first.width) & !mask(first.width - 1) ^ values.rng.u64(..4))
                    & mask(last.width);
            }
            let operands: Vec<_> = words.iter().map(|&word| facts_of(word, values)).collect();
            let (facts, bits) = (transfer(mode, op, width, &operands), result(mode, op, width, &words, values));
            if !facts.admit(bits) {
                return Err(format!(
                    "{op:?} of {words:x?} is {bits:#x} in {mode:?}, but {operands:x?} give {facts:x?}"
                ));
            }
        }
    }
    Ok(())
}

/// Every choice of known bits. Bit `n` is 0, 1 or unknown as digit `n` of the index is 0, 1 or 2, in base 3.
fn all_known_bits(width: u8) -> Vec<Facts> {
    let with_bit = |lower: Vec<(u64, u64)>, place| {
        let digits = [(1u64 << place, 0), (0, 1u64 << place), (0, 0)].into_iter();
        digits.flat_map(|(zero, one)| lower.iter().map(move |(zeros, ones)| (zeros | zero, ones | one))).collect()
    };
    let pairs = (0..width).fold(vec![(0, 0)], with_bit).into_iter();
    pairs.map(|(zeros, ones)| Facts::from_bits(width, zeros, ones).tightened()).collect()
}

/// Compares the transfer with the truth for every choice of the operands' known bits.
///
/// The truth for an unknown bit of the last operand is what its two cases share, which saves visiting each value.
fn exhaustive(op: Op, width: u8, widths: &[u8], transfer: TransferFunction) -> Result<(), String> {
    let (mode, (&last_width, earlier_widths)) = (FloatMode::default(), widths.split_last().unwrap());
    let last_choices = all_known_bits(last_width);
    for mut operands in combinations(earlier_widths.iter().map(|&width| all_known_bits(width))) {
        let members = |facts: &Facts| {
            let admitted = (0..=mask(facts.width)).filter(|&bits| facts.admit(bits));
            admitted.map(|bits| Word { bits, width: facts.width }).collect()
        };
        let mut cases = combinations(operands.iter().map(members).chain([vec![Word { bits: 0, width: last_width }]]));
        let (mut truths, last) = (Vec::<Facts>::new(), operands.len());
        operands.push(Facts::default());
        for (index, &facts) in last_choices.iter().enumerate() {
            let truth = if let Some(bits) = facts.as_constant() {
                let results = cases.iter_mut().map(|words| {
                    words[last].bits = bits;
                    Facts::constant(width, Concrete(mode).apply(op, width, words).bits)
                });
                results.reduce(Facts::or).unwrap()
            } else {
                let step = 3usize.pow((facts.zeros | facts.ones).trailing_ones());
                truths[index - step].or(truths[index - 2 * step])
            };
            truths.push(truth);
            operands[last] = facts;
            let given = transfer(mode, op, width, &operands);
            if given.zeros & !truth.zeros != 0 || given.ones & !truth.ones != 0 || given.sign_bits > truth.sign_bits {
                return Err(format!("{op:?} of {operands:x?} gives {given:x?}, but only {truth:x?} holds"));
            }
        }
    }
    Ok(())
}

fn integer_shapes(op: Op, integers: &[u8]) -> impl Iterator<Item = (u8, Vec<u8>)> {
    shapes::of(op, integers).into_iter().filter(|(width, widths)| widths.iter().chain([width]).all(|&width| width <= 8))
}

#[test]
fn facts_hold_for_every_operator() {
    check(1000, (|seed| sampled(seed, transfer)) as fn(u64) -> Result<(), String>);
}

#[test]
fn what_a_compare_tells_of_its_operand_holds() {
    fn property(seed: u64) {
        let values = &mut Values::new(seed, &[]);
        let mode = FloatMode { flush_f32: values.rng.bool(), flush_f16_f64: values.rng.bool(), ..FloatMode::default() };
        for (width, set) in [16, 32, 64].into_iter().flat_map(|width| (0..16).map(move |set| (width, set))) {
            let [x, y] = [(); 2].map(|()| Word { bits: values.any(width), width });
            let known = given(facts_of(x, values), set, facts_of(y, values), mode);
            let holds = Concrete(mode).compare(x, y, set).bits == 1;
            assert!(!holds || known.admit(x.bits), "{x:x?} in relations {set} to {y:x?}, but {known:x?}");
        }
    }
    check(2000, property as fn(u64));
}

#[test]
fn ranges_know_what_bits_cannot() {
    let d = &mut Transfer(FloatMode::default());
    let at_least_one = d.op_with(Op::SMax, Facts::unknown(32), 1);
    assert_eq!(d.op_with(Op::Sub, at_least_one, 1).signed_range().0, 0);
    let remainder = d.op_with(Op::URem, Facts::unknown(32), 200);
    assert_eq!(d.op_with(Op::Add, remainder, 56).signed_range(), (56, 255));

    let [scale, half] = [255.0, 0.5].map(|value| d.float(32, value));
    let clamped = d.op(Op::Clamp, [Facts::unknown(32)]);
    let level = d.op(Op::Fma, [clamped, scale, half]);
    assert_eq!(d.apply(Op::FpToUiSat, 32, &[level]).max(), 0xff);
}

#[test]
fn facts_hold_for_the_values_of_random_dags() {
    fn property(random: RandomDag) -> TestResult {
        let (dag, values) = (&random.0, &mut Values::new(0, &[]));
        for inputs in random.inputs(8) {
            let mut known = Vec::<(Word, Facts)>::new();
            for node in &dag.nodes {
                let (op, width, number) = (node.op, node.width, node.payload());
                let (words, operands): (Vec<_>, Vec<_>) =
                    node.operands().iter().map(|&id| known[usize::from(id)]).unzip();
                let (bits, facts) = match op {
                    Op::Const => (number, Facts::constant(width, number)),
                    Op::Input => {
                        let promise = dag.parameters[dag.inputs[number as usize].parameter].promise;
                        (inputs[number as usize], Facts::promised(width, promise))
                    }
                    _ => (result(dag.mode, op, width, &words, values), transfer(dag.mode, op, width, &operands)),
                };
                if !facts.admit(bits) {
                    return TestResult::error(format!("{op:?} of {words:x?} is {bits:#x}, against {facts:x?}"));
                }
                known.push((Word { bits, width }, facts));
            }
        }
        TestResult::passed()
    }
    check(2000, property as fn(RandomDag) -> TestResult);
}

#[test]
fn known_bits_are_right_exhaustively_at_small_widths() {
    for op in operators() {
        for (width, widths) in integer_shapes(op, [&[1, 3, 4, 8][..], &[1, 4, 5], &[1, 2, 3]][op.arity() - 1]) {
            exhaustive(op, width, &widths, transfer).unwrap();
        }
    }
}

/// The operators left out take their transfer from their definitions, and so from these.
#[test]
#[ignore = "takes a minute: run with --include-ignored"]
fn known_bits_of_two_operands_are_right_exhaustively_at_8_bits() {
    let has_own_transfer = |op: &Op| op.is_core() || matches!(op, Op::UMin | Op::SMin | Op::SMax | Op::FitsSigned);
    for op in operators().filter(|op| op.arity() == 2).filter(has_own_transfer) {
        integer_shapes(op, &[8]).for_each(|(width, widths)| exhaustive(op, width, &widths, transfer).unwrap());
    }
}

#[test]
fn a_planted_transfer_function_is_caught() {
    let sum_without_carries: TransferFunction =
        |mode, op, width, operands| transfer(mode, if op == Op::Add { Op::Xor } else { op }, width, operands);
    let square_without_sign: TransferFunction = |mode, op, width, operands| {
        let facts = transfer(mode, op, width, operands);
        let is_positive = op == Op::FMul && operands.iter().all(|operand| operand.zeros >> (width - 1) == 1);
        Facts { zeros: facts.zeros | u64::from(is_positive) << (width - 1), ..facts }
    };
    assert!(exhaustive(Op::Add, 4, &[4, 4], sum_without_carries).is_err());
    for planted in [sum_without_carries, square_without_sign] {
        assert!((0..1000).any(|seed| sampled(seed, planted).is_err()));
    }
}

#[test]
fn operators_that_are_said_to_commute_do() {
    fn property(seed: u64) {
        let values = &mut Values::new(seed, &[]);
        let mut machine = Concrete(FloatMode { flush_f32: values.rng.bool(), ..FloatMode::default() });
        for op in operators().filter(|op| op.commutes()) {
            for (width, widths) in shapes::of(op, &[1, 16, 32, 64]) {
                let mut words: Vec<_> = widths.iter().map(|&width| Word { bits: values.any(width), width }).collect();
                let straight = machine.apply(op, width, &words);
                words.swap(0, 1);
                assert_eq!(machine.apply(op, width, &words), straight, "{op:?} of {words:x?}");
            }
        }
    }
    check(500, property as fn(u64));
}
