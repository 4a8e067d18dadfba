//! The hazards of every supported processor.

use std::sync::LazyLock;

use super::event::{Ports, Span};
use super::rule::Life::{Counted, Passes, States, Undrained};
use super::rule::Likeness::{Other, Same};
use super::rule::{Remedy, Rule, Side};
use super::{Counters, Kinds as K};
use crate::target::Features as F;

pub(super) static RULES: LazyLock<Vec<Rule>> = LazyLock::new(|| {
    let of = |has: F, lacks: F, rules: Vec<Rule>| rules.into_iter().map(move |rule| rule.has(has).lacks(lacks));
    let groups = [
        of(F::empty(), F::GFX10, before_gfx10()),
        of(F::XNACK, F::empty(), clauses()),
        of(F::MATRIX, F::DOT_HAZARD, matrices_of_gfx908()),
        of(F::DOT_HAZARD, F::empty(), dot_products()),
        of(F::DOT_HAZARD, F::empty(), matrices_from_gfx90a()),
        of(F::FORWARDING_HAZARDS, F::empty(), forwarding()),
        of(F::GFX950, F::empty(), of_gfx950()),
        // LLVM's code for gfx9-4-generic waits only as long as gfx942 needs.
        of(F::GFX950_HAZARDS, F::GFX950, of_gfx950().into_iter().map(Rule::cautious).collect()),
        of(F::GFX10, F::empty(), from_gfx10()),
        of(F::WAVE64_HAZARDS, F::empty(), mask_writes()),
    ];
    groups.into_iter().flatten().collect()
});

const fn is(kinds: K) -> Side {
    Side::of(kinds)
}

const fn writes(kinds: K) -> Side {
    is(kinds).by(Ports::RESULT)
}

const fn reads(kinds: K) -> Side {
    is(kinds).by(Ports::SOURCE)
}

const fn touches(kinds: K) -> Side {
    is(kinds).by(Ports::ANY)
}

const fn adds(kinds: K) -> Side {
    is(kinds).by(Ports::ADDEND)
}

const fn multiplies(kinds: K) -> Side {
    is(kinds).by(Ports::FACTOR)
}

/// What reads VGPRs from outside the vector unit.
const MEMORY: K = K::VECTOR_MEMORY.union(K::LDS).union(K::EXPORT);
const LANE: K = K::LANE_READ.union(K::LANE_WRITE);
const DGEMM: K = K::DGEMM_4X4.union(K::DGEMM_16X16);

const FRESH_SGPR: &str = "reads an SGPR too soon after a vector instruction wrote it";
const FRESH_VGPR: &str = "reads a VGPR too soon after it was written";
const FRESH_EXEC: &str = "comes too soon after a vector instruction wrote exec";
const FRESH_M0: &str = "reads m0 too soon after it was written";
const HARDWARE_REGISTER: &str = "comes too soon after a write to the same hardware register";
const STORED_DATA: &str = "overwrites data that a store may not have read yet";
const MATRIX_RESULT: &str = "uses a register too soon after a matrix instruction wrote it";
const MATRIX_ADDEND: &str = "overwrites an addend that a matrix instruction may not have read yet";
const TRANSCENDENTAL: &str = "reads a transcendental's result too soon";

#[rustfmt::skip]
fn before_gfx10() -> Vec<Rule> {
    let rule = Rule::new;
    let (vector, lane) = (writes(K::VECTOR), is(LANE).by(Ports::LANE));
    let buffer_load = reads(K::SCALAR_MEMORY).and(K::BUFFER);
    let store = is(K::STORE).by(Ports::WIDE_DATA).but(K::SCALAR_OFFSET);
    vec![
        rule(FRESH_SGPR, vector, Span::SGPRS, reads(K::SCALAR_MEMORY), States(4)).lacks(F::GFX8),
        rule("reads a descriptor too soon after it was written", writes(K::SCALAR), Span::SGPRS, buffer_load, States(4)).lacks(F::GFX8),
        rule(FRESH_SGPR, vector, Span::SGPRS, reads(K::VECTOR_MEMORY), States(5)).has(F::GFX8),
        // The first generation's manual asks for this too.
        rule(FRESH_SGPR, vector, Span::SGPRS, reads(K::VECTOR_MEMORY), States(5)).lacks(F::GFX8).cautious(),
        rule(FRESH_EXEC, vector, Span::EXEC, is(K::VECTOR_MEMORY), States(5)).has(F::GFX8),
        rule(FRESH_SGPR, vector, Span::SGPRS, lane, States(4)),
        rule(FRESH_SGPR, vector, Span::VCC, is(K::DIV_FMAS), States(4)),
        rule(FRESH_VGPR, writes(K::VECTOR.union(MEMORY)), Span::VGPRS, reads(K::DPP), States(2)).seen_in_asm(),
        rule(FRESH_EXEC, vector, Span::EXEC, is(K::DPP), States(5)),
        rule(STORED_DATA, store, Span::VECTORS, vector, States(1)).has(F::GFX8).seen_in_asm(),
        rule(FRESH_M0, writes(K::SCALAR), Span::M0, is(K::MESSAGE), States(1)).has(F::GFX8),
        rule(FRESH_M0, writes(K::SCALAR), Span::M0, is(K::INDEXED_BY_M0), States(1)).has(F::GFX9),
        rule(HARDWARE_REGISTER, is(K::SETREG), Span::ALL, is(K::GETREG), States(2)).subjects(Same),
        rule(HARDWARE_REGISTER, is(K::SETREG), Span::ALL, is(K::SETREG), States(1)).subjects(Same).lacks(F::GFX8),
        rule(HARDWARE_REGISTER, is(K::SETREG), Span::ALL, is(K::SETREG), States(2)).subjects(Same).has(F::GFX8),
    ]
}

/// After a page fault, neighbouring accesses of one kind are replayed together. None may have spoilt what another needs.
fn clauses() -> Vec<Rule> {
    const FAULT: &str = "cannot be replayed together with the access before it";
    /// LLVM looks back this far, and the second figure in a function that uses AGPRs.
    const LOOKBACKS: [u8; 2] = [5, 19];
    let mut rules = Vec::new();
    for (unit, length) in [K::SCALAR_MEMORY, K::VECTOR_MEMORY].into_iter().flat_map(|it| LOOKBACKS.map(|n| (it, n))) {
        let rule = |first, second| Rule {
            is_cautious: length > LOOKBACKS[0],
            ..Rule::new(FAULT, first, Span::ALL, second, Counted([(unit, length); 2], Remedy::Nop)).kept_by(unit)
        };
        let load = is(unit).and(K::LOAD);
        rules.extend([
            rule(writes(unit), reads(unit)),
            rule(load.by(Ports::SOURCE), writes(unit)),
            // LLVM lets a load spoil a register of a store, as long as no other load is with them.
            rule(reads(unit).but(K::LOAD), writes(unit)).via(load),
            rule(reads(unit).but(K::LOAD), is(unit)).via(writes(unit)),
            rule(load, is(K::STORE | K::OVERWRITES_SOURCE).and(unit)),
            rule(is(unit).and(K::OVERWRITES_SOURCE), is(unit)),
        ]);
    }
    rules
}

#[rustfmt::skip]
fn matrices_of_gfx908() -> Vec<Rule> {
    let rule = Rule::new;
    let (vector, mfma, moved) = (writes(K::VECTOR), writes(K::MFMA), writes(K::AGPR_WRITE));
    let takers = K::MFMA | K::AGPR_WRITE;
    vec![
        rule(FRESH_EXEC, vector, Span::EXEC, is(takers), States(4)),
        rule(FRESH_VGPR, vector, Span::VGPRS, reads(takers), States(2)),
        rule(MATRIX_RESULT, mfma, Span::AGPRS, multiplies(K::MFMA), States(4)).extents(Other),
        rule(MATRIX_RESULT, mfma, Span::AGPRS, adds(K::MFMA), States(2)).extents(Other),
        rule(MATRIX_RESULT, mfma, Span::AGPRS, reads(K::AGPR_READ), Passes(2)),
        rule(MATRIX_RESULT, mfma, Span::AGPRS, moved, Passes(-1)),
        rule(MATRIX_ADDEND, adds(K::MFMA), Span::AGPRS, moved, Passes(-3)),
        rule(FRESH_VGPR, moved, Span::AGPRS, adds(K::MFMA), States(1)),
        rule(FRESH_VGPR, moved, Span::AGPRS, multiplies(K::MFMA), States(3)),
        rule(FRESH_VGPR, moved, Span::AGPRS, touches(K::AGPR_READ | K::AGPR_WRITE), States(3)),
        rule(FRESH_VGPR, writes(K::AGPR_READ), Span::VGPRS, reads(K::VECTOR_MEMORY | K::LDS), States(2)),
        rule(FRESH_VGPR, vector.but(takers | K::AGPR_READ), Span::VGPRS, reads(K::VECTOR_MEMORY | K::LDS), States(2))
            .via(is(K::AGPR_READ | K::AGPR_WRITE)),
    ]
}

/// Only the next in a chain of dot products can use a result at once, as its addend.
fn dot_products() -> Vec<Rule> {
    let rule = |second, states| {
        Rule::new("uses a dot product's result too soon", writes(K::DOT), Span::VECTORS, second, States(states))
    };
    vec![
        rule(touches(K::VECTOR | MEMORY).but(K::MFMA), 3).subjects(Other),
        rule(multiplies(K::DOT), 3).subjects(Same),
        rule(reads(K::MFMA), 2).cautious(),
    ]
}

#[rustfmt::skip]
fn matrices_from_gfx90a() -> Vec<Rule> {
    const GFX942: F = F::FORWARDING_HAZARDS;
    let rule = Rule::new;
    let result = |unit, second, life| rule(MATRIX_RESULT, writes(unit), Span::VECTORS, second, life);
    let plain = writes(K::VECTOR).but(K::MFMA);
    let other = touches(K::VECTOR | MEMORY).but(K::MFMA);
    let mut rules = vec![
        rule(FRESH_EXEC, plain, Span::EXEC, is(K::MFMA), States(4)),
        rule(FRESH_VGPR, plain.but(K::MFMA | K::DOT), Span::VECTORS, reads(K::MFMA), States(2)),
        rule(FRESH_VGPR, writes(K::VECTOR), Span::VECTORS, reads(K::VECTOR_MEMORY | K::LDS), States(2)).via(is(DGEMM)).lacks(GFX942),
        rule("comes too soon after an f64 matrix instruction", is(DGEMM), Span::ALL, is(K::FMA_F64), States(2)),
        rule(MATRIX_ADDEND, adds(K::XDL), Span::VECTORS, other.by(Ports::RESULT), Passes(-1)),
        result(K::DGEMM_4X4, reads(MEMORY), States(9)),
        result(K::DGEMM_16X16, reads(MEMORY), States(18)),
        // An accumulator that is passed on whole.
        result(K::DGEMM_4X4, adds(K::DGEMM_4X4), States(4)).extents(Same),
        result(K::TWO_PASSES, adds(K::MFMA), States(2)).extents(Same).has(GFX942),
    ];
    for (unit, life) in [(K::XDL, Passes(3)), (K::SGEMM, Passes(2)), (K::DGEMM_4X4, States(6)), (K::DGEMM_16X16, States(11))] {
        rules.extend([result(unit, other, life), result(unit, multiplies(K::MFMA), life)]);
    }
    // An accumulator that is passed on in part. The latest LLVM treats one that goes to another opcode alike.
    let overlaps = [
        result(K::XDL, adds(K::XDL), Passes(0)).lacks(GFX942),
        result(K::XDL, adds(DGEMM), Passes(1)).lacks(GFX942),
        result(K::XDL, adds(K::MFMA), Passes(1)).has(GFX942),
        result(K::SGEMM, adds(K::SGEMM | DGEMM), Passes(0)).has(GFX942),
        result(K::DGEMM_4X4, adds(K::SGEMM | DGEMM), States(4)),
        result(K::DGEMM_16X16, adds(K::SGEMM | DGEMM), States(9)),
    ];
    rules.extend(overlaps.map(|rule| rule.extents(Other)));
    rules.extend(overlaps[2..].iter().map(|rule| rule.extents(Same).subjects(Other).has(GFX942).cautious()));
    rules
}

/// Where gfx950 waits longer than gfx942, whose rules it has too.
#[rustfmt::skip]
fn of_gfx950() -> Vec<Rule> {
    let rule = Rule::new;
    let result = |first, second, life| rule(MATRIX_RESULT, first, Span::VECTORS, second, life);
    let (long, double) = (writes(K::XDL).but(K::TWO_PASSES), writes(K::DGEMM_16X16));
    let mut rules = vec![
        rule(FRESH_EXEC, writes(K::VECTOR), Span::EXEC, is(K::PERMLANE), States(4)),
        rule(FRESH_VGPR, writes(K::VECTOR), Span::VGPRS, reads(K::PERMLANE), States(2)),
        result(long, touches(K::VECTOR | MEMORY).but(K::MFMA), Passes(4)),
        result(long, multiplies(K::MFMA), Passes(4)),
        result(double, reads(K::VECTOR).but(K::MFMA), States(19)),
        result(double, multiplies(K::MFMA), States(19)),
    ];
    for overlap in [
        result(writes(K::XDL), adds(K::XDL), Passes(2)),
        result(long, adds(K::SGEMM | DGEMM), Passes(2)),
        result(double, adds(K::SGEMM | DGEMM), States(17)),
    ] {
        rules.extend([overlap.extents(Other), overlap.extents(Same).subjects(Other).cautious()]);
    }
    rules
}

/// gfx942 runs vector instructions so close together that some results reach the next too late.
#[rustfmt::skip]
fn forwarding() -> Vec<Rule> {
    const FIELD: &str = "uses a VGPR too soon after a part of it was written";
    let rule = Rule::new;
    let (vector, store) = (writes(K::VECTOR), is(K::STORE).by(Ports::WIDE_DATA));
    let plain = is(K::VECTOR).but(K::TRANSCENDENTAL);
    vec![
        rule(FRESH_SGPR, vector, Span::SGPRS, reads(K::VECTOR), States(2)),
        rule(FRESH_VGPR, vector, Span::VGPRS, reads(K::LANE_READ), States(1)),
        rule(FRESH_EXEC, vector, Span::EXEC, is(LANE), States(4)),
        rule(TRANSCENDENTAL, writes(K::TRANSCENDENTAL), Span::VGPRS, plain.by(Ports::FACTOR | Ports::ADDEND), States(1)),
        // Also by one that keeps a part of the register.
        rule(TRANSCENDENTAL, writes(K::TRANSCENDENTAL), Span::VGPRS, plain.by(Ports::SOURCE), States(1)).cautious(),
        rule(FIELD, writes(K::WRITES_FIELD), Span::VGPRS, touches(K::VECTOR), States(1)),
        rule(FIELD, writes(K::MAY_WRITE_FIELD), Span::VGPRS, touches(K::VECTOR), States(1)).cautious(),
        rule(STORED_DATA, store.but(K::SCALAR_OFFSET), Span::VECTORS, vector, States(2)),
        rule(STORED_DATA, store.and(K::SCALAR_OFFSET), Span::VECTORS, vector, States(1)).cautious(),
    ]
}

#[rustfmt::skip]
fn from_gfx10() -> Vec<Rule> {
    let rule = Rule::new;
    let in_flight = Counted([(K::VECTOR, 6), (K::TRANSCENDENTAL, 2)], Remedy::Drain(Counters::VA_VDST));
    let transcendental = rule(TRANSCENDENTAL, writes(K::TRANSCENDENTAL), Span::VGPRS, reads(K::VECTOR), in_flight)
        .has(F::TRANSCENDENTAL_HAZARD);
    let until = |kinds, remedy| Counted([(kinds, 1); 2], remedy);
    vec![
        rule("comes too soon after a float atomic", is(K::FLOAT_ATOMIC), Span::ALL, is(K::DENORM_MODE), States(3))
            .ended_by(K::VECTOR | K::MEMORY_WAIT)
            .lacks(F::GFX11),
        transcendental.ended_by(K::VECTOR_WAIT | MEMORY),
        // Without counting on an access to wait for the vector unit.
        transcendental.ended_by(K::VECTOR_WAIT).cautious(),
        rule(FRESH_EXEC, writes(K::VECTOR), Span::EXEC, is(K::PERMLANE), until(K::VECTOR_WORK, Remedy::Move)).has(F::GFX11),
        rule(MATRIX_RESULT, writes(K::WMMA), Span::VGPRS, multiplies(K::WMMA), until(K::VECTOR, Remedy::VectorNop)),
        rule("must follow an s_nop", is(K::all()), Span::ALL, is(K::FREES_VGPRS), States(1)).has(F::GFX11).cautious().seen_in_asm(),
    ]
}

/// Once a vector instruction has read an SGPR as a lane mask, the next write to it must land before it is read again.
fn mask_writes() -> Vec<Rule> {
    const FAULT: &str = "may come before a write to a lane mask has landed";
    let mask = is(K::VECTOR).by(Ports::MASK);
    let (any_write, other_read) = (writes(K::all()), is(K::READS_SCALAR | K::SCALAR_WAIT));
    let mut rules = Vec::new();
    for (registers, vector_counter) in [(Span::BELOW_VCC, Counters::VA_SDST), (Span::VCC, Counters::VA_VCC)] {
        // The code that control goes to knows nothing of the write.
        for reader in [reads(K::all()), is(K::LEAVES)] {
            let rule = |unit, counter| Rule::new(FAULT, mask, registers, reader, Undrained(counter)).via(writes(unit));
            let (scalar, vector) = (rule(K::SCALAR, Counters::SA_SDST), rule(K::VECTOR, vector_counter));
            rules.extend([
                scalar.averted_by(any_write).averted_by(other_read),
                // Up to release 21, LLVM waits only for the scalar unit, and lets any other scalar source avert that.
                scalar.averted_by(other_read).cautious(),
                scalar.averted_by(any_write).cautious(),
                vector.averted_by(any_write).cautious(),
            ]);
        }
    }
    rules
}
