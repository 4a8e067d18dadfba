//! The table's meanings agree with how LLVM uses the same instructions.
//!
//! The output check simulates from the table, so it cannot see a row whose meaning is not the hardware's. Here `llc`
//! compiles small DAGs, and its code is simulated from the table.

mod common;

use std::collections::BTreeSet;

use common::tools::{has_llvm, llvm};
use gcnsat::internals::emit::{Code, Issue};
use gcnsat::internals::ir::float::class;
use gcnsat::internals::ir::{
    Convention, Dag, Domain, Extension, FloatMode, Id, Op, Output, Parameter, Promise, Scalar, Type,
};
use gcnsat::internals::target::{
    Bank, Encoding, Inline, Inst, Kind, Operand, Placed, Processor, Row, Source, Traits, VCC,
};
use gcnsat::internals::verify::output::{self, Mismatch};

/// A DAG whose one result is built from parameters of these widths.
fn dag(widths: &[u8], uniform: bool, mode: FloatMode, build: impl FnOnce(&mut Dag, &[Id]) -> Id) -> Dag {
    // Shaders return integers in scalar registers.
    let convention = if uniform { Convention::Shader } else { Convention::Callable };
    let mut dag = Dag { mode, convention, ..Dag::default() };
    let parameter = |(number, &width): (usize, &u8)| {
        let (name, ty) = (format!("a{number}"), Type { element: Scalar::int(width), lanes: 1 });
        dag.add_parameter(Parameter { name, ty, uniform, extension: Extension::Garbage, promise: Promise::default() })
            [0]
    };
    let parameters: Vec<_> = widths.iter().enumerate().map(parameter).collect();
    let mut result = build(&mut dag, &parameters);
    if dag.width(result) == 1 {
        result = dag.resize(result, 32);
    }
    let element = Scalar::int(dag.width(result));
    dag.outputs.push(Output { element, extension: Extension::Garbage, lanes: vec![Some(result)] });
    dag
}

/// Each operator by itself, and each term that a row is selected for.
fn probes(processor: &Processor) -> Vec<Dag> {
    let mut dags = Vec::new();
    let mode = |flushes| FloatMode { flush_f32: flushes, flush_f16_f64: flushes, ..FloatMode::default() };
    for &op in Op::ALL.iter().filter(|op| {
        op.arity() > 0 && !matches!(op, Op::FCmp | Op::CvtUbyte | Op::FMulAdd | Op::DivFma | Op::DivFmaBack)
    }) {
        for (width, widths) in common::shapes::of(op, &[16, 32, 64]) {
            // The scalar unit has no 16-bit instructions to probe.
            let banks = [false, true].into_iter().filter(|&uniform| !uniform || !widths.contains(&16));
            dags.extend(banks.map(|uniform| dag(&widths, uniform, mode(false), |d, x| d.apply(op, width, x))));
        }
    }
    for row in processor.table().rows.iter().filter(|row| !row.has(Traits::UNSELECTED)) {
        let mode = mode(row.mnemonic.starts_with("v_ma"));
        for using in row.also.iter().chain([&row.meaning]) {
            let widths = &using.pattern.variable_widths[..row.operands.len()];
            dags.push(dag(widths, row.form.is_scalar(), mode, |d, x| using.pattern.evaluate(d, using.term, x)));
        }
    }
    dags.iter_mut().enumerate().for_each(|(number, dag)| dag.name = format!("f{number}"));
    dags
}

fn source(word: &str) -> Option<Source<u16>> {
    let first = || word.split(|letter: char| !letter.is_ascii_digit()).find_map(|digits| digits.parse().ok());
    Some(match word.as_bytes()[0] {
        _ if word.starts_with("vcc") => Source::Register(Bank::Sgpr, VCC),
        _ if word.starts_with("exec") => Source::Exec,
        b'v' => Source::Register(Bank::Vgpr, first()?),
        b's' => Source::Register(Bank::Sgpr, first()?),
        _ if let Some(digits) = word.strip_prefix("0x") => Source::Literal(u32::from_str_radix(digits, 16).ok()?),
        _ if let Ok(value) = word.parse() => Source::Inline(Inline::Integer(value)),
        _ => Source::Inline(Inline::Float(Inline::FLOATS.iter().position(|(text, _)| *text == word)? as u8)),
    })
}

/// The instruction that prints as this line, if it has plain operands.
fn assemble(line: &str, rows: &[&'static Row]) -> Option<Placed> {
    let words: Vec<_> = line.split([' ', ',']).filter(|word| !word.is_empty()).collect();
    rows.iter().filter(|row| line.starts_with(&row.mnemonic)).find_map(|&row| {
        let mut sources = words[1..].iter().map(|word| source(word));
        let mut register = |is_written: bool| if is_written { sources.next()??.register() } else { Some(0) };
        let (result, carry) = (register(row.result != Kind::Scc)?, register(row.writes_carry())?);
        let operand = |(index, &kind): (usize, &Kind)| match kind {
            Kind::Scc => Some(Source::Register(Bank::Scc, 0)),
            _ if row.tied == Some(index) => Some(Source::Register(row.result_bank(), result)),
            _ => sources.next()?,
        };
        let sources: Vec<_> = row.operands.iter().enumerate().map(operand).collect::<Option<_>>()?;
        let inst = Inst::new(row, &sources.into_iter().map(Operand::from).collect::<Vec<_>>());
        let placed = [Encoding::Short, Encoding::Long].map(|encoding| Placed { inst, result, carry, encoding });
        let is_possible = |placed: &Placed| {
            placed.encoding == Encoding::Long || row.form.is_scalar() || row.form.has_short_encoding()
        };
        placed.into_iter().filter(is_possible).find(|placed| placed.to_string() == line)
    })
}

/// The mnemonics in those of `llc`'s listings that could be simulated, and the listings that gave wrong results.
fn simulate(processor: &'static Processor, rows: &[&'static Row]) -> (BTreeSet<&'static str>, Vec<String>) {
    let mut dags = probes(processor);
    let module: String = dags.iter().map(gcnsat::internals::write::llvm).collect();
    let listing = llvm("llc", processor.name, &["-O3", "-o", "-"], &module).unwrap();
    // LLVM lets a signalling NaN through a minimum, where gcnsat does not.
    dags.iter_mut().flat_map(|dag| &mut dag.parameters).for_each(|it| it.promise.never = class::SIGNALLING);
    let (mut confirmed, mut wrong) = (BTreeSet::new(), Vec::new());
    for (dag, text) in dags.iter().zip(listing.split("; %bb.0:").skip(1)) {
        let lines = text.lines().take_while(|line| !line.starts_with(".Lfunc_end")).map(str::trim);
        let is_work =
            |line: &&str| !["s_wait", "s_setpc", "s_nop", "s_delay", ";"].iter().any(|it| line.starts_with(it));
        let lines = lines.filter(|line| !line.is_empty()).filter(is_work);
        let Some(instructions) = lines.map(|line| assemble(line, rows)).collect::<Option<Vec<_>>>() else { continue };
        let issues = vec![Issue::InTurn; instructions.len()];
        let (code, prepared) = (
            Code {
                instructions,
                convention: dag.convention,
                issues,
                memory: Default::default(),
                step_ends: Vec::new(),
            },
            gcnsat::internals::lower::prepare(dag, processor).unwrap(),
        );
        match (0..8).try_for_each(|seed| output::check(&prepared, &code, seed).map(drop)) {
            Ok(()) => confirmed.extend(code.instructions.iter().map(|placed| placed.inst.row.mnemonic.as_str())),
            Err(Mismatch::Illegal { .. }) => {}
            Err(error) => {
                wrong.push(format!("{}{code}{error}\n", gcnsat::internals::write::sexpr(dag, &Default::default())))
            }
        }
    }
    (confirmed, wrong)
}

#[test]
fn llvm_uses_instructions_as_the_table_says() {
    let Some(processor) = Processor::named("gfx900").filter(|_| has_llvm()) else { return };
    let rows: Vec<_> = processor.table().rows.iter().collect();
    let (confirmed, wrong) = simulate(processor, &rows);
    let all: BTreeSet<_> = rows.iter().map(|row| row.mnemonic.as_str()).collect();
    println!("{} of {} mnemonics confirmed, but not {:?}", confirmed.len(), all.len(), &all - &confirmed);
    assert!(wrong.is_empty(), "{}", wrong.join("\n"));
    assert!(2 * confirmed.len() > all.len());
}

#[test]
fn a_planted_meaning_is_caught() {
    let Some(processor) = Processor::named("gfx900").filter(|_| has_llvm()) else { return };
    let mut rows: Vec<_> = processor.table().rows.iter().collect();
    let named = |mnemonic: &str| rows.iter().position(|row| row.mnemonic == mnemonic).unwrap();
    let (unsigned, signed) = (named("v_max_u32"), named("v_max_i32"));
    rows[unsigned] = Box::leak(Box::new(Row { meaning: rows[signed].meaning.clone(), ..rows[unsigned].clone() }));
    assert!(simulate(processor, &rows).1.iter().any(|listing| listing.contains("v_max_u32")));
}
