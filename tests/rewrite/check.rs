//! The check of a changed block, on changes that are planted.

use std::time::Duration;

use crate::asm::{AsmParser, Instruction};
use crate::ir::FloatMode;
use crate::target::{Bank, Processor, RegisterSet};
use crate::verify::block::{BlockChange, Difference};
use crate::verify::output::Assurance;

/// `v0` and `s[2:3]` are live at the end.
fn check(before: &str, after: &str, proof_time: Option<Duration>) -> Result<Assurance, Difference> {
    let processor = Processor::named("gfx900").unwrap();
    let mut parser = AsmParser::new(processor);
    let [before, after]: [Vec<Instruction>; 2] =
        [before, after].map(|code| code.split(';').map(|line| parser.instruction(line.trim())).collect());
    let [before, after] = [&before, &after].map(Vec::from_iter);
    let live: RegisterSet = [(Bank::Vgpr, 0), (Bank::Sgpr, 2), (Bank::Sgpr, 3)].into_iter().collect();
    let change = BlockChange {
        before: &before,
        after: &after,
        facts: &[],
        live_halves: [live; 2],
        mode: FloatMode::default(),
        processor,
    };
    change.check(proof_time)
}

#[test]
fn planted_faults_are_found() {
    for (before, after) in [
        ("v_xor_b32 v1, v2, v3; v_add_u32 v0, v1, v4", "v_xad_u32 v0, v2, v4, v3"),
        ("v_not_b32 v1, v2; ds_write_b32 v3, v1", "v_mov_b32 v1, v2; ds_write_b32 v3, v1"),
        ("v_not_b32 v1, v2", "v_not_b32 v0, v2"),
        ("ds_read_b32 v1, v2; s_waitcnt lgkmcnt(0)", "ds_read_b32 v1, v2"),
        ("v_cmp_ne_u32 s[2:3], v1, v2", "v_cmp_eq_u32 vcc, v1, v2; s_not_b64 s[2:3], vcc"),
        ("v_mul_f32 v1, v2, v3; v_add_f32 v0, v1, v4", "v_mul_f32 v1, |v2|, v3; v_add_f32 v0, v1, v4"),
    ] {
        assert!(check(before, after, None).is_err(), "{after}");
    }
}

#[test]
fn right_changes_are_proved() {
    for (before, after) in [
        ("v_xor_b32 v1, v2, v3; v_add_u32 v0, v1, v4", "v_xad_u32 v0, v2, v3, v4"),
        ("v_cmp_eq_u32 vcc, v1, v2; s_andn2_b64 s[2:3], exec, vcc", "v_cmp_ne_u32 s[2:3], v1, v2"),
        ("v_add_f32 v1, v2, v3; v_max_f32 v0, v1, v1", "v_add_f32 v0, v2, v3"),
    ] {
        assert_eq!(check(before, after, Some(Duration::from_secs(60))), Ok(Assurance::Proved), "{after}");
    }
}

#[test]
fn the_prover_finds_a_fault_on_one_input() {
    let before = "v_mov_b32 v0, v1";
    let after = "v_xor_b32 v3, 0x5bd1e995, v2; v_cmp_eq_u32 vcc, v3, v1; v_cndmask_b32 v0, v1, v2, vcc";
    assert_eq!(check(before, after, None), Ok(Assurance::Tested));
    assert!(check(before, after, Some(Duration::from_secs(60))).is_err());
}
