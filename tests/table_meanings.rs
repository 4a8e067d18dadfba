//! The table's meanings agree with how LLVM uses the same instructions.
//!
//! The output check simulates from the table, so it cannot see a row whose meaning is not the hardware's. Here `llc`
//! compiles small DAGs, and its code is checked by the table's meanings.

use std::collections::BTreeSet;

use crate::asm::{self, Listing};
use crate::check::{CheckedListing, Compiler, Judgement, check_listing};
use crate::common::tools::has_llvm;
use crate::compare::llc::{Llc, LlcFunction, Selector};
use crate::ir::{Convention, Dag, Domain, Extension, FloatMode, Id, Op, Output, Parameter, Promise, Scalar, Type};
use crate::read::{InputFormat, units};
use crate::target::{Processor, Row, Traits};
use crate::write;

/// One processor of each generation, and of each set of added instructions.
const GENERATIONS: [&str; 10] =
    ["gfx600", "gfx803", "gfx900", "gfx906", "gfx942", "gfx950", "gfx1030", "gfx1100", "gfx1151", "gfx1201"];

/// The probes that `llc` gets wrong, by how the names of the processor and the probe start.
/// `files/llc-miscompiles.ll` has each fault.
const MISCOMPILED: [(&str, &str); 5] = [
    ("gfx", "ffbh.16"),
    ("gfx600", "ceil.64"),
    ("gfx600", "rint.64"),
    ("gfx600", "round.bf16"),
    ("gfx803", "v_subrev_u32"),
];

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

/// `llc` uses reversed operands, immediate fields and some compares only for constants.
fn with_constants(row: &Row, mode: FloatMode) -> impl Iterator<Item = Dag> {
    let is_special = ["cmp", "rev_", "k_"].iter().any(|part| row.mnemonic.contains(part));
    let (pattern, count) = (&row.meaning.pattern, row.operands.len());
    (0..count).filter(move |_| is_special).map(move |fixed| {
        dag(&pattern.variable_widths[..count], row.form.is_scalar(), mode, |d, x| {
            let (mut operands, width) = (x.to_vec(), d.width(x[fixed]));
            operands[fixed] =
                if row.operands[fixed].is_float() { d.float(width, 12.5) } else { d.constant(width, 0x1235) };
            pattern.evaluate(d, row.meaning.term, &operands)
        })
    })
}

/// A packed row's meaning on vectors of two lanes.
fn packed(row: &Row, mode: FloatMode) -> Option<Dag> {
    let element = if row.result.is_float() { Scalar::float(16) } else { Scalar::int(16) };
    let mut dag = Dag { mode, convention: Convention::Callable, ..Dag::default() };
    let parameter = |number| {
        let (name, ty) = (format!("a{number}"), Type { element, lanes: 2 });
        dag.add_parameter(Parameter {
            name,
            ty,
            uniform: false,
            extension: Extension::Garbage,
            promise: Promise::default(),
        })
    };
    let is_packed = row.has_two_lanes() && row.result.width() == 16;
    let parameters: Vec<_> = is_packed.then_some(0..row.operands.len())?.map(parameter).collect();
    let first = dag.nodes.len();
    let lanes = [0, 1].map(|lane| {
        let operands: Vec<_> = parameters.iter().map(|lanes| lanes[lane]).collect();
        Some(row.meaning.pattern.evaluate(&mut dag, row.meaning.term, &operands))
    });
    let size = (dag.nodes.len() - first) / 2;
    dag.lane_pairs = (first..first + size).map(|low| [low, low + size].map(Id::from)).collect();
    dag.outputs.push(Output { element, extension: Extension::Garbage, lanes: lanes.to_vec() });
    Some(dag)
}

/// Each operator by itself, and each term that a row computes.
fn probes(processor: &Processor) -> Vec<Dag> {
    let mut dags = Vec::new();
    let mode = |flushes| FloatMode { flush_f32: flushes, flush_f16_f64: flushes, ..FloatMode::default() };
    let has_own_ir = |op: &Op| op.arity() > 0 && !matches!(op, Op::FCmp | Op::CvtUbyte | Op::DivFma | Op::DivFmaBack);
    for op in Op::ALL.iter().copied().filter(has_own_ir) {
        // The meaning of these depends on the processor.
        if op == Op::Dot2F || op.converts_fp8() || crate::ir::library_function(op).is_some() {
            continue;
        }
        // A 64-bit division branches.
        let divides = matches!(op, Op::UDiv | Op::URem | Op::SDiv | Op::SRem);
        for (width, widths) in crate::common::shapes::of(op, if divides { &[16, 32] } else { &[16, 32, 64] }) {
            // The scalar unit has no 16-bit instructions to probe.
            for uniform in [false, true].into_iter().filter(|&uniform| !uniform || !widths.contains(&16)) {
                let probe = dag(&widths, uniform, mode(false), |d, x| d.apply(op, width, x));
                dags.push(Dag { name: format!("{}.{width}", op.name()), ..probe });
            }
        }
    }
    // No IR has the operands that these rows leave unnamed. The probes of division hold `v_div_fmas`.
    for row in processor.table().rows.iter().filter(|row| !row.has(Traits::READS_VCC | Traits::SIGNED_BY_NEG)) {
        let mode = mode(row.mnemonic.starts_with("v_ma"));
        for using in row.also.iter().chain([&row.meaning]) {
            let widths = &using.pattern.variable_widths[..row.operands.len()];
            let probe = dag(widths, row.form.is_scalar() || row.has(Traits::SCALAR_OPERANDS), mode, |d, operands| {
                // This function changes if any two of its operands trade places.
                let table = row.has(Traits::TRUTH_TABLE).then(|| d.constant(32, 0x4b));
                using.pattern.evaluate(d, using.term, &[operands, table.as_slice()].concat())
            });
            dags.push(Dag { name: row.mnemonic.clone(), ..probe });
        }
        dags.extend(
            with_constants(row, mode).chain(packed(row, mode)).map(|probe| Dag { name: row.mnemonic.clone(), ..probe }),
        );
    }
    dags.iter_mut().enumerate().for_each(|(number, dag)| dag.name += &format!(".{number}"));
    dags
}

fn function(dag: &Dag) -> LlcFunction {
    LlcFunction::of(&units(&write::llvm(dag), InputFormat::Llvm).next().unwrap(), dag)
}

/// Each probe that `llc` can compile, with the verdict on its code.
fn findings(processor: &'static Processor, dags: &[Dag]) -> Vec<(String, CheckedListing)> {
    let llc = &Llc::new("llc-22").unwrap();
    let functions: Vec<_> = dags.iter().map(function).collect();
    let compiler = Compiler { llc, selector: Selector::SelectionDag, processor, proof_time: None };
    let findings = compiler.check(&functions.iter().collect::<Vec<_>>()).unwrap();
    let named = dags.iter().map(|dag| dag.name.clone()).zip(findings);
    named.filter(|(_, finding)| !finding.listing.is_empty()).collect()
}

#[test]
fn llvm_uses_instructions_as_the_table_says() {
    let mut failures = String::new();
    let widened =
        ["gfx1030", "gfx1100", "gfx1201"].map(|name| Processor::named(name).unwrap().with_lanes(Some(64)).unwrap());
    for processor in GENERATIONS.into_iter().filter_map(Processor::named).chain(widened).filter(|_| has_llvm()) {
        let mut confirmed = BTreeSet::new();
        for (name, CheckedListing { verdict, listing }) in findings(processor, &probes(processor)) {
            let is_known =
                MISCOMPILED.iter().any(|(on, start)| processor.name.starts_with(on) && name.starts_with(start));
            // What gfx6's `v_fract` gives is not known, nor which bits of a NaN its conversions keep.
            let reads_nan_bits = ["copysign.16", "div.scale.16", "minnum.ieee.16", "maxnum.ieee.16"];
            let is_unknown = processor.name == "gfx600"
                && (listing.contains("v_fract") || reads_nan_bits.iter().any(|start| name.starts_with(start)));
            match verdict {
                Judgement::Proved | Judgement::Tested => {
                    let listing = Listing::read(&listing, processor);
                    let parts =
                        listing.functions.iter().flat_map(asm::Function::instructions).flat_map(|it| it.parts());
                    confirmed.extend(parts.map(|placed| placed.inst.row.mnemonic.as_str()));
                }
                Judgement::Wrong(_) if is_known => {}
                Judgement::Undecided(..) if is_unknown => {}
                verdict => failures += &format!("`{name}` on {}: {verdict}\n{listing}", processor.name),
            }
        }
        let all: BTreeSet<_> = processor.table().rows.iter().map(|row| row.mnemonic.as_str()).collect();
        let (name, unused) = (processor.name, &all - &confirmed);
        println!("{name}: {} of {} mnemonics confirmed; `llc` did not use {unused:?}", confirmed.len(), all.len());
        assert!(4 * confirmed.len() > 3 * all.len(), "{name}");
    }
    assert!(failures.is_empty(), "{failures}");
}

/// Changing the mnemonic is as if its row had the other's meaning.
#[test]
fn a_planted_meaning_is_caught() {
    let Some(processor) = Processor::named("gfx900").filter(|_| has_llvm()) else { return };
    let probe = probes(processor).into_iter().find(|dag| dag.name.starts_with("v_max_u32")).unwrap();
    let (_, finding) = findings(processor, std::slice::from_ref(&probe)).remove(0);
    let planted = finding.listing.replace("v_max_u32", "v_max_i32");
    assert_eq!(finding.verdict, Judgement::Tested);
    assert!(matches!(check_listing(&function(&probe), &planted, processor, None), Judgement::Wrong(_)));
}
