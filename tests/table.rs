//! The instruction table agrees with itself, and with LLVM's assembler and scheduling model.

use indexmap::IndexMap;
use quickcheck::{Arbitrary, Gen};

use crate::asm::{AsmParser, Class};
use crate::common::random::RandomDag;
use crate::common::tools::{has_llvm, llvm};
use crate::ir::bits::mask;
use crate::ir::float::{Format, class};
use crate::ir::{Concrete, Domain, FloatMode, Op, Word};
use crate::machine::Machine;
use crate::optimise::{Optimiser, Options};
use crate::rules::Rules;
use crate::target::{
    Bank, Encoding, Field, Form, Inline, Inst, Kind, Operand, PROCESSORS, Placed, Processor, Rate, Row, Run, Source,
    Traits, VCC,
};
use crate::verify::Values;
use crate::verify::batch::{Batch, Column};
use crate::verify::output::Simulator;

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
        for sources in crate::common::shapes::combinations(choices) {
            let mut plain = Inst::new(row, &sources.into_iter().map(Operand::from).collect::<Vec<_>>());
            plain.preserved = row.has(Traits::WRITES_HIGH).then_some(RESULT);
            plain.immediate = if row.has(Traits::TRUTH_TABLE) { 0x4b } else { 0 };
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

#[test]
fn every_row_in_every_form_is_read_as_it_is_printed() {
    let mut errors = Vec::new();
    for processor in crate::common::distinct_processors() {
        let mut parser = AsmParser::new(processor);
        for placed in processor.table().rows.iter().flat_map(|row| forms(row, processor)) {
            let text = placed.to_string();
            for spelling in [text.clone(), text.to_uppercase()] {
                let read = parser.instruction(&spelling);
                let is_same = read.parts().first().is_some_and(|found| {
                    found.encoding == placed.encoding
                        && read.to_string() == text
                        && found.written().eq(placed.written())
                        && (is_same_form(found, &placed) || outcomes(found, processor) == outcomes(&placed, processor))
                });
                if !is_same {
                    errors.push(format!(
                        "on {}, `{spelling}` is read as `{read}`, in {} parts",
                        processor.name,
                        read.parts().len()
                    ));
                }
            }
        }
    }
    assert!(errors.is_empty(), "{} in all:\n{}", errors.len(), errors[..errors.len().min(40)].join("\n"));
}

fn is_same_form(one: &Placed, other: &Placed) -> bool {
    let form = |Placed { inst, .. }: &Placed| (inst.row.number, inst.field, inst.preserved, inst.clamp, inst.scale);
    form(one) == form(other) && one.inst.operands() == other.inst.operands()
}

#[test]
fn constants_are_read_as_the_assembler_encodes_them() {
    let result = |name: &str, text: &str| {
        let processor = Processor::named(name).unwrap();
        outcomes(&AsmParser::new(processor).instruction(text).parts()[0], processor)[0][0]
    };
    assert_eq!(result("gfx906", "v_fma_mix_f32 v0, 2.0, 4.0, 0 op_sel_hi:[1,0,0]"), u64::from(8f32.to_bits()));
    assert_eq!(result("gfx1100", "v_fma_mix_f32 v0, 0x4200, 1.0, 0.5 op_sel_hi:[1,1,1]"), u64::from(3.5f32.to_bits()));
    assert_eq!(result("gfx900", "v_mul_f32 v0, 1.5, 2.0"), u64::from(3f32.to_bits()));
    // This one's operands are integers to an inline constant, so the literal must stay one.
    let text = "v_cndmask_b16 v1.l, v1.l, 0x3c00, s0";
    assert_eq!(AsmParser::new(Processor::named("gfx1100").unwrap()).instruction(text).to_string(), text);
}

#[test]
fn opaque_instructions_touch_what_the_hardware_does() {
    let cases = [
        ("gfx900", "global_atomic_add v1, v[2:3], v5, off glc", "v1 <- v[2:3] v5"),
        ("gfx900", "global_atomic_add v[2:3], v5, off", " <- v[2:3] v5"),
        ("gfx900", "flat_load_dword v1, v[2:3]", "v1 <- v[2:3] flat_scratch"),
        ("gfx900", "global_load_short_d16_hi v1, v[2:3], off", "v1 <- v[2:3] v1"),
        ("gfx900", "ds_append v1", "v1 <- m0"),
        ("gfx803", "ds_write_b64 v1, v[2:3]", " <- v1 v[2:3] m0"),
        ("gfx900", "s_and_saveexec_b64 s[0:1], vcc", "s[0:1] exec scc <- vcc exec"),
        ("gfx900", "v_cmpx_eq_u32_e32 vcc, 0, v1", "vcc exec <- v1 exec"),
        ("gfx1100", "v_cmpx_eq_u32_e32 0, v1", "exec_lo <- v1 exec_lo"),
        ("gfx900", "v_mov_b32_dpp v5, v4 row_shr:8", "v5 <- v4 v5"),
        ("gfx900", "v_writelane_b32 v0, s26, m0", "v0 <- s26 m0 v0"),
        ("gfx900", "v_swap_b32 v0, v1", "v0 v1 <- v0 v1"),
    ];
    let read = |name, text| AsmParser::new(Processor::named(name).unwrap()).instruction(text).footprint;
    for (name, text, expected) in cases {
        let (footprint, list) =
            (read(name, text), |runs: &[Run]| runs.iter().map(Run::to_string).collect::<Vec<_>>().join(" "));
        assert_eq!(format!("{} <- {}", list(&footprint.writes), list(&footprint.reads)), expected, "{text}");
    }
    // The first leaves out its lane mask, and gfx803 lacks the second.
    for text in ["v_cmp_lt_f32 v0, v1 row_shr:8", "v_swap_b32 v0, v1", "v_add_f32 v[base], v0, v1", "v_unheard_of v0"] {
        assert_eq!(read("gfx803", text).class, Class::Unknown, "{text}");
    }
}

/// What an instruction writes, from seeded random registers.
fn outcomes(placed: &Placed, processor: &'static Processor) -> Vec<Column> {
    let (mut batch, mut rng) = (Batch::new(FloatMode::default()), fastrand::Rng::with_seed(1));
    let mut machine = Machine::new(Simulator::new(&mut batch, &mut rng, processor), processor);
    machine.execute(placed);
    let values: Vec<_> = placed.written().map(|register| machine.get(register)).collect();
    values.into_iter().map(|value| machine.wave.batch[value]).collect()
}

/// Selection combines modifiers, which the test above applies one at a time.
#[test]
fn the_code_of_random_dags_assembles_to_its_size_and_cycles() {
    for processor in crate::common::distinct_processors().filter(|_| has_llvm()) {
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
        // These are selected only where the mode makes a row mind a signalling NaN, which its meaning does not say.
        let minds_signals = matches!(using.pattern[using.term].op, Op::FMinIeee | Op::FMaxIeee);
        let signals = |word: &Word| Format::of(word.width).class_of(word.bits) == class::SIGNALLING;
        if !(minds_signals && variables.iter().any(signals)) && machine.resize(found, expected.width) != expected {
            return Err(format!("{} of {operands:x?} is {found:x?}, not {expected:x?}", row.mnemonic));
        }
    }
    Ok(())
}

#[test]
fn every_use_of_a_row_follows_from_its_meaning() {
    for row in crate::common::distinct_processors().flat_map(|processor| &processor.table().rows) {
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

/// What the hardware gives for these operands, by the table: the result and any flag.
fn run(processor: &str, mnemonic: &str, operands: &[u64]) -> (u64, Option<u64>) {
    let rows = &Processor::named(processor).unwrap().table().rows;
    let row = rows.iter().find(|row| row.mnemonic == mnemonic && !row.has(Traits::SATURATES)).expect(mnemonic);
    let inst = Inst::new(row, &[Source::Register(Bank::Vgpr, 0).into(); 3]);
    execute(&inst, operands)
}

/// A value after the operands is the destination's old one.
fn execute(inst: &Inst<u16>, values: &[u64]) -> (u64, Option<u64>) {
    let (row, mut machine) = (inst.row, Concrete(FloatMode::default()));
    let word = |(&bits, &kind): (&u64, &Kind)| Some(Word { bits, width: 32 * row.registers(kind) as u8 });
    let registers: Vec<_> = values.iter().zip(&row.operands).map(word).collect();
    let old = values.get(row.operands.len()).map(|&bits| Word { bits, width: 32 });
    let outcome = inst.execute(&mut machine, &row.meaning, &registers, old);
    (outcome.result.bits, outcome.flag.map(|flag| flag.bits))
}

#[test]
fn scalar_rows_say_what_they_leave_in_scc() {
    for row in crate::common::distinct_processors().flat_map(|processor| &processor.table().rows) {
        let is_defined = row.flag.is_some() || row.result == Kind::Scc;
        assert_eq!(
            row.writes_scc() && !is_defined,
            matches!(&*row.mnemonic, "s_max_i32" | "s_max_u32"),
            "{}",
            row.mnemonic
        );
    }
    assert_eq!(run("gfx900", "s_add_i32", &[0x7fff_ffff, 1]), (0x8000_0000, Some(1)));
    assert_eq!(run("gfx900", "s_add_i32", &[0xffff_ffff, 1]), (0, Some(0)));
    assert_eq!(run("gfx900", "s_lshl2_add_u32", &[0x4000_0000, 1]), (1, Some(1)));
    assert_eq!(run("gfx900", "s_lshl2_add_u32", &[0x3fff_ffff, 3]), (0xffff_ffff, Some(0)));
    assert_eq!(run("gfx900", "s_lshl2_add_u32", &[0x3fff_ffff, 4]), (0, Some(1)));
    assert_eq!(run("gfx600", "s_lshr_b64", &[1 << 40, 4]), (1 << 36, Some(1)));
    assert_eq!(run("gfx1100", "s_bfe_i64", &[0x80 << 32, 8 << 16 | 32]), (-128i64 as u64, Some(1)));
    assert_eq!(run("gfx1100", "s_min_u32", &[3, 3]), (3, Some(0)));
}

#[test]
fn rows_give_known_values() {
    const MINUS_ZERO: u64 = 0x8000_0000;
    assert_eq!(run("gfx600", "v_max_legacy_f32", &[MINUS_ZERO, 0]).0, MINUS_ZERO);
    assert_eq!(run("gfx600", "v_min_legacy_f32", &[MINUS_ZERO, 0]).0, 0);
    assert_eq!(run("gfx900", "v_ffbh_i32", &[0xffff_0000]).0, 16);
    assert_eq!(run("gfx1100", "v_cls_i32", &[0xffff_ffff]).0, 0xffff_ffff);
    assert_eq!(run("gfx900", "v_mad_u64_u32", &[2, 1, u64::MAX]), (1, Some(1)));
    assert_eq!(run("gfx900", "v_mad_i64_i32", &[2, 1, i64::MAX as u64]), (1 << 63 | 1, Some(0)));
    assert_eq!(run("gfx900", "v_mad_i64_i32", &[2, 1, -3i64 as u64]), (u64::MAX, Some(1)));
    assert_eq!(run("gfx900", "v_mul_legacy_f32", &[MINUS_ZERO, 0x7f80_0000]).0, 0);
    assert_eq!(run("gfx900", "v_pack_b32_f16", &[0xaaaa_fe01, 0x0001]).0, 0x0001_fe01);
    assert_eq!(run("gfx906", "v_fma_mixhi_f16", &[0x4000_0000, 0x4000_0000, 0, 0xaaaa_1234]).0, 0x4400_1234);
    assert_eq!(run("gfx942", "v_pk_mov_b32", &[1 << 32 | 2, 3 << 32 | 4]).0, 4 << 32 | 2);
    assert_eq!(run("gfx942", "v_dot8_i32_i4", &[0xf000_0002, 0x7000_0003, 10]).0, 9);
    assert_eq!(run("gfx900", "v_cvt_pk_u8_f32", &[0x4020_0000, 6, 0x1122_3344]).0, 0x1102_3344);
    assert_eq!(run("gfx900", "v_cvt_rpi_i32_f32", &[0x3eff_ffff]).0, 0);
    assert_eq!(run("gfx900", "v_cvt_rpi_i32_f32", &[0xbfc0_0000]).0, 0xffff_ffff);
    assert_eq!(run("gfx900", "v_cvt_flr_i32_f32", &[0xffc0_0000]).0, 0x8000_0000);
    // Just above a tie of halves, by less than an f32 can hold.
    assert_eq!(run("gfx906", "v_fma_mixlo_f16", &[0x3f80_1000, 0x3f80_0000, 0x0080_0000]).0, 0x3c01);
    assert_eq!(run("gfx900", "v_mad_mixlo_f16", &[0x3f80_1000, 0x3f80_0000, 0x0080_0000]).0, 0x3c00);
    assert_eq!(run("gfx1100", "v_cvt_pk_u16_f32", &[0x4780_0000, 0xbf80_0000]).0, 0xffff);
}

#[test]
fn modifiers_and_constants_are_read_as_the_hardware_does() {
    let row = |mnemonic| Processor::named("gfx1100").unwrap().table().rows.iter().find(|row| row.mnemonic == mnemonic);
    let register = Operand { select_high: true, ..Source::Register(Bank::Vgpr, 0).into() };
    let signed = Operand { neg: true, ..register };
    let dot = |a, b| execute(&Inst::new(row("v_dot4_i32_iu8").unwrap(), &[a, b, register]), &[0xff, 0xfe, 0]).0 as i32;
    assert_eq!([dot(register, register), dot(signed, register), dot(signed, signed)], [255 * 254, -254, 2]);

    let minus_two = Operand { source: Source::Inline(Inline::Integer(-2)), ..register };
    let sum = Inst::new(row("v_pk_add_u16").unwrap(), &[register, minus_two]);
    let registers = [Some(Word { bits: 0x0005_0005, width: 32 }), None];
    let outcome = sum.execute(&mut Concrete(FloatMode::default()), &sum.row.meaning, &registers, None);
    assert_eq!(outcome.result.bits, 0x0004_0003);

    let half_two = Operand { source: Source::Inline(Inline::Float(4)), ..register };
    let mixed = Inst::new(row("v_fma_mix_f32").unwrap(), &[half_two; 3]);
    let outcome = mixed.execute(&mut Concrete(FloatMode::default()), &mixed.row.meaning, &[None; 3], None);
    assert_eq!(outcome.result.bits, u64::from(6f32.to_bits()));

    let cdna = Processor::named("gfx942").unwrap();
    let packed_sum = cdna.table().rows.iter().find(|row| row.mnemonic == "v_pk_add_f32").unwrap();
    let encoding = |select_high| {
        let two = Operand { select_high, ..half_two };
        Inst::new(packed_sum, &[register, two]).encoding(cdna, true)
    };
    assert_eq!([encoding(false), encoding(true)], [Some(Encoding::Long), None]);

    let mut into_high_half = Inst::new(row("v_fmac_f16").unwrap(), &[Source::Register(Bank::Vgpr, 0).into(); 3]);
    into_high_half.field = Field::Word(1);
    assert_eq!(execute(&into_high_half, &[0x4000, 0x4000, 0x3c00_1234, 0x3c00_1234]).0, 0x4500_1234);
}

#[test]
fn sixteen_bit_results_clear_the_high_half_only_where_the_hardware_does() {
    let clears = |mnemonic: &str| {
        ["gfx803", "gfx900", "gfx1030", "gfx1100"].map(|name| {
            let mut rows = Processor::named(name).unwrap().table().rows.iter();
            rows.find(|row| row.mnemonic == mnemonic).map(Row::clears_high)
        })
    };
    assert_eq!(clears("v_add_f16"), [Some(true), Some(true), Some(false), Some(false)]);
    assert_eq!(clears("v_fma_f16"), [Some(true), Some(false), Some(false), Some(false)]);
    assert_eq!(clears("v_mac_f16"), [Some(true), Some(false), None, None]);
    assert_eq!(clears("v_sat_pk_u8_i16"), [None, Some(true), Some(false), Some(false)]);
}

#[test]
fn a_float_for_a_pair_of_halves_is_not_read_as_an_f32() {
    let mut parser = AsmParser::new(Processor::named("gfx950").unwrap());
    assert!(parser.instruction("v_dot2_f32_f16 v0, 1.0, v1, v2").as_opaque().is_some());
    assert!(parser.instruction("v_dot2_f32_f16 v0, 0, v1, v2").as_opaque().is_none());
}
