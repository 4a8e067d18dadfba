//! The instruction table agrees with itself, and with LLVM's assembler and scheduling model.

mod common;

use common::random::RandomDag;
use common::tools::{has_llvm, llvm};
use gcnsat::internals::ir::bits::mask;
use gcnsat::internals::ir::{Concrete, Domain, FloatMode, Op, Word};
use gcnsat::internals::optimise::{Optimiser, Options};
use gcnsat::internals::rules::Rules;
use gcnsat::internals::target::{
    Bank, Encoding, Field, Form, Inst, Kind, Operand, PROCESSORS, Placed, Processor, Rate, Row, Source, Traits, VCC,
};
use gcnsat::internals::verify::Values;
use indexmap::IndexMap;
use quickcheck::{Arbitrary, Gen};

const RESULT: u16 = 20;

/// Each kind of place that an operand can come from.
fn sources(processor: &Processor, row: &Row, index: usize, lane_mask: u16) -> Vec<Source<u16>> {
    let (kind, number) = (row.operands[index], 4 + 2 * index as u16);
    let bank = if row.form.is_scalar() { Bank::Sgpr } else { Bank::Vgpr };
    let [one, literal] = match kind.stored_width() {
        16 => [0x3c00, 0x1234],
        32 => [0x3f80_0000, 0x1234_5678],
        _ => [0x3ff0 << 48, if kind == Kind::F64 { 0x1234_5678 << 32 } else { 0x1234_5678 }],
    };
    match kind {
        Kind::Scc => vec![Source::Register(Bank::Scc, 0)],
        Kind::Mask => vec![Source::Register(Bank::Sgpr, lane_mask)],
        _ if row.tied == Some(index) => vec![Source::Register(bank, RESULT)],
        _ if row.literal == Some(index) || matches!(kind, Kind::Simm | Kind::Uimm) => vec![Source::Literal(0x1234)],
        _ => {
            let constants = [u64::MAX, one, literal].into_iter().filter_map(|bits| processor.immediate(kind, bits));
            [bank, Bank::Sgpr].map(|bank| Source::Register(bank, number)).into_iter().chain(constants).collect()
        }
    }
}

/// The operand with each set of modifiers that its kind has.
fn modified(row: &Row, kind: Kind, plain: Operand<u16>) -> Vec<Operand<u16>> {
    let (is_packed, is_register) = (row.form == Form::Vop3p, plain.source.register().is_some());
    let mut forms = Vec::new();
    if kind.is_float() {
        forms.push(Operand { neg: true, ..plain });
        forms.push(if is_packed { Operand { neg_high: true, ..plain } } else { Operand { abs: true, ..plain } });
    }
    if is_packed || kind == Kind::Mix {
        forms.extend([Field::Dword, Field::Word(1)].map(|field| Operand { field, select_high: true, ..plain }));
    }
    if is_register && kind != Kind::Mask && !row.form.is_scalar() {
        let sext = !kind.is_float() && row.has_sdwa();
        forms.push(Operand { field: Field::Word(1), neg: kind.is_float(), ..plain });
        forms.push(Operand { field: Field::Byte(2), sext, ..plain });
    }
    forms
}

/// The row with each choice of sources, plain and with each modifier in turn, wherever that has an encoding.
fn forms(row: &'static Row, processor: &Processor) -> Vec<Placed> {
    let mut placed = Vec::new();
    for lane_mask in [VCC, 24] {
        let choices = (0..row.operands.len()).map(|index| sources(processor, row, index, lane_mask));
        for sources in common::shapes::combinations(choices) {
            let plain = Inst::new(row, &sources.into_iter().map(Operand::from).collect::<Vec<_>>());
            let mut variants = vec![plain];
            let mut vary = |change: &dyn Fn(&mut Inst<u16>)| {
                variants.push(plain);
                change(variants.last_mut().unwrap());
            };
            for (index, &kind) in row.operands.iter().enumerate() {
                for operand in modified(row, kind, plain.operands()[index]) {
                    vary(&|inst| inst.operands_mut()[index] = operand);
                }
            }
            vary(&|inst| inst.clamp = row.result.is_float());
            if row.result_bank() == Bank::Vgpr {
                for (field, preserved) in [(Field::Word(1), Some(RESULT)), (Field::Byte(1), None)] {
                    vary(&|inst| (inst.field, inst.preserved) = (field, preserved));
                }
            }
            let result = if row.result == Kind::Mask { lane_mask } else { RESULT };
            placed.extend(variants.into_iter().filter_map(|inst| {
                Some(Placed { inst, result, carry: lane_mask, encoding: inst.encoding(processor, lane_mask == VCC)? })
            }));
        }
    }
    // A row that only shrinks another is used in its short form alone.
    placed.retain(|placed| row.shrinks.is_none() || placed.encoding == Encoding::Short);
    assert!(!placed.is_empty(), "{} has no form", row.mnemonic);
    placed
}

/// Each instruction's text, with the bytes and the rate that the table states.
type Stated = IndexMap<String, (u32, Rate)>;

fn stated(instructions: impl IntoIterator<Item = Placed>) -> Stated {
    let entry = |placed: Placed| (placed.to_string(), (placed.inst.bytes(placed.encoding), placed.inst.row.rate));
    instructions.into_iter().map(entry).collect()
}

fn llvm_agrees(stated: &Stated, processor: &Processor) -> Result<(), String> {
    let text = |lines: &mut dyn Iterator<Item = &String>| lines.fold(String::new(), |text, line| text + line + "\n");
    let first_lines = |errors: String| errors.lines().take(30).collect::<Vec<_>>().join("\n");
    let listing =
        llvm("llvm-mc", processor.name, &["-show-encoding"], &text(&mut stated.keys())).map_err(first_lines)?;
    let sizes: Vec<_> = listing.lines().filter_map(|line| line.split_once("encoding:")).collect();
    assert_eq!(sizes.len(), stated.len());
    let mut errors = String::new();
    for ((line, (bytes, _)), (_, encoding)) in stated.iter().zip(sizes) {
        if encoding.matches("0x").count() != *bytes as usize {
            errors += &format!("`{line}` is not {bytes} bytes but{encoding}\n");
        }
    }

    // Cycles go by mnemonic, so one line of each will do.
    let samples: IndexMap<_, _> = stated
        .iter()
        .map(|(line, &(_, rate))| ((line.split(' ').next(), processor.time(rate).latency), line))
        .collect();
    let options = ["-instruction-info", "-iterations=1", "-resource-pressure=false", "-summary-view=false"];
    let report = llvm("llvm-mca", processor.name, &options, &text(&mut samples.values().copied()))?;
    let rows: Vec<_> = report.lines().skip_while(|line| !line.ends_with("Instructions:")).skip(1).collect();
    assert!(rows.len() >= samples.len(), "{report}");
    for (((_, cycles), line), row) in samples.iter().zip(rows) {
        if row.split_whitespace().nth(1) != Some(&cycles.to_string()) {
            errors += &format!("`{line}` does not take {cycles} cycles:{row}\n");
        }
    }
    if errors.is_empty() { Ok(()) } else { Err(first_lines(errors)) }
}

#[test]
fn every_row_assembles_in_every_form_to_its_size_and_cycles() {
    let disagreement = |processor: &'static Processor| {
        let all = processor.table().rows.iter().flat_map(|row| forms(row, processor));
        llvm_agrees(&stated(all), processor).err().map(|errors| format!("on {}:\n{errors}\n", processor.name))
    };
    let errors: String = PROCESSORS.iter().filter(|_| has_llvm()).filter_map(disagreement).collect();
    assert!(errors.is_empty(), "{errors}");
}

/// Selection combines modifiers, which the test above applies one at a time.
#[test]
fn the_code_of_random_dags_assembles_to_its_size_and_cycles() {
    for processor in common::distinct_processors().filter(|_| has_llvm()) {
        let optimiser = Optimiser::new(Rules::built_in(), Options { processor: Some(processor), ..Options::default() });
        let generator = &mut Gen::from_size_and_seed(12, 1);
        let optimised = (0..500).filter_map(|_| optimiser.optimise(&RandomDag::arbitrary(generator).0).ok());
        let all = optimised.flat_map(|optimised| optimised.code.instructions);
        llvm_agrees(&stated(all), processor).unwrap_or_else(|errors| panic!("on {}:\n{errors}", processor.name));
    }
}

/// Whether each other term that the row is selected for follows from its meaning, whatever is above a narrow operand.
fn uses_follow_from_meaning(row: &Row) -> Result<(), String> {
    let (mut machine, values) = (Concrete(FloatMode::default()), &mut Values::new(0, &row.meaning.pattern.nodes));
    for (using, _) in row.also.iter().flat_map(|using| (0..500).map(move |trial| (using, trial))) {
        let widths = using.pattern.variable_widths;
        let variables: Vec<_> =
            widths[..row.operands.len()].iter().map(|&width| Word { bits: values.any(width), width }).collect();
        let operands = using.operands.iter().zip(&row.operands).map(|(&term, kind)| {
            let Word { bits, width } = using.pattern.evaluate(&mut machine, term, &variables);
            Word { bits: bits | values.any(kind.width()) & !mask(width), width: kind.width() }
        });
        let operands: Vec<_> = operands.collect();
        let expected = using.pattern.evaluate(&mut machine, using.term, &variables);
        let found = row.meaning.pattern.evaluate(&mut machine, row.meaning.term, &operands);
        if machine.resize(found, expected.width) != expected {
            return Err(format!("{} of {operands:x?} is {found:x?}, not {expected:x?}", row.mnemonic));
        }
    }
    Ok(())
}

#[test]
fn every_use_of_a_row_follows_from_its_meaning() {
    for row in common::distinct_processors().flat_map(|processor| &processor.table().rows) {
        uses_follow_from_meaning(row).unwrap();
    }
}

/// A row of the first processor, with a fault.
fn planted(mnemonic: &str, fault: impl FnOnce(&mut Row)) -> &'static Row {
    let mut row = PROCESSORS[0].table().rows.iter().find(|row| row.mnemonic == mnemonic).unwrap().clone();
    fault(&mut row);
    Box::leak(Box::new(row))
}

#[test]
fn a_planted_row_is_caught() {
    let processor = &PROCESSORS[0];
    let misused = planted("v_bfe_i32", |row| {
        let root = usize::from(row.meaning.term);
        row.meaning.pattern.nodes[root].op = Op::Ubfe;
    });
    assert!(uses_follow_from_meaning(misused).is_err());
    let faults: [fn(&mut Row); 3] =
        [|row| row.rate = Rate::Full, |row| row.form = Form::Vop2, |row| row.traits |= Traits::SCRATCH_FLAG];
    for fault in faults.into_iter().filter(|_| has_llvm()) {
        assert!(llvm_agrees(&stated(forms(planted("v_mul_lo_u32", fault), processor)), processor).is_err());
    }
}
