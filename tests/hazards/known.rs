//! Cases whose waits are known from the manuals and from LLVM's source.

use super::{Graph, read};
use crate::asm::AsmParser;
use crate::hazard::{Counters, Model, Wait};

/// The waits that code needs, each with the mnemonic that it goes before. Instructions are separated by slashes.
fn waits_by(model: impl Fn(Model) -> Model, name: &str, code: &str) -> Vec<String> {
    let text = format!("f:\n{}", code.replace(" / ", "\n"));
    let (processor, listing) = read(name, &text);
    let Graph { instructions, mut blocks } = Graph::new(&listing.functions[0], &text, processor);
    let model = model(Model::cautious(processor));
    let waits = model.repair(&blocks);
    assert_eq!(model.check(&blocks).map(|hazard| hazard.at), waits.first().map(|&(at, _)| at));
    waits.iter().rev().for_each(|&(at, wait)| blocks[at.block].events.insert(at.index, wait.into()));
    assert_eq!(model.check(&blocks), None);
    waits.iter().map(|(at, wait)| format!("{wait} / {}", instructions[at.block][at.index].mnemonic())).collect()
}

#[track_caller]
fn needs(name: &str, code: &str, waits: &[&str]) {
    assert_eq!(waits_by(|model| model, name, code), waits, "{name}: {code}");
}

#[test]
fn distances_count_instructions_and_waits() {
    let (write, load) = ("v_readfirstlane_b32 s0, v0", "global_load_dword v1, v2, s[0:1]");
    needs("gfx900", &format!("{write} / {load}"), &["s_nop 4 / global_load_dword"]);
    needs("gfx900", &format!("{write} / s_nop 1 / s_mov_b32 s5, 0 / {load}"), &["s_nop 1 / global_load_dword"]);
    needs("gfx900", &format!("{write} / S_NOP 0x4 / {load}"), &[]);
    needs("gfx1030", &format!("{write} / {load}"), &[]);
    let product = "v_mfma_f32_32x32x2_f32 a[0:15], v0, v1, a[0:15]";
    needs("gfx942", &format!("{product} / {product}"), &[]);
    let waits = ["s_nop 7", "s_nop 7", "s_nop 1"].map(|wait| format!("{wait} / v_accvgpr_read_b32"));
    needs("gfx942", &format!("{product} / v_accvgpr_read_b32 v2, a9"), &waits.each_ref().map(String::as_str));
    needs(
        "gfx900",
        "s_setreg_b32 hwreg(HW_REG_MODE, 4, 2), s0 / s_getreg_b32 s1, hwreg(1)",
        &["s_nop 1 / s_getreg_b32"],
    );
    needs("gfx900", "s_setreg_b32 hwreg(HW_REG_MODE), s0 / s_getreg_b32 s1, hwreg(HW_REG_HW_ID)", &[]);
}

#[test]
fn hazards_cross_the_edges_of_blocks() {
    let (write, read) = ("v_cmp_eq_u32_e64 s[0:1], v0, v1", "v_cndmask_b32_e64 v0, v1, v2, s[0:1]");
    needs("gfx942", &format!("{write} / .L1: / {read}"), &["s_nop 1 / v_cndmask_b32"]);
    needs("gfx942", &format!(".L1: / {read} / {write} / s_cbranch_scc1 .L1"), &["s_nop 0 / v_cndmask_b32"]);
    needs("gfx942", &format!("{write} / s_cbranch_scc1 .L1 / s_nop 7 / .L1: / {read}"), &["s_nop 0 / v_cndmask_b32"]);
    needs("gfx942", &format!("{write} / s_endpgm / .L1: / {read}"), &[]);
    let backwards = "s_branch .L3 / .L1: / v_add_f32 v1, v0, v0 / s_endpgm / .L2: / s_branch .L1 / .L3: / v_rcp_f32 v0, v0 / s_branch .L2";
    needs("gfx1100", backwards, &["s_waitcnt_depctr 0xfff / v_add_f32"]);
}

#[test]
fn some_hazards_need_a_vector_instruction() {
    let product =
        |to: u8, from: u8| format!("v_wmma_f32_16x16x16_f16 v[{to}:{}], v[{from}:{}], v[32:39], 0", to + 7, from + 7);
    needs(
        "gfx1100",
        &format!("{} / s_nop 7 / {}", product(0, 8), product(16, 0)),
        &["v_nop / v_wmma_f32_16x16x16_f16"],
    );
    let permutation = "v_cmpx_eq_u32_e32 0, v0 / v_nop / v_permlane16_b32 v1, v2, s0, s1";
    needs("gfx1100", permutation, &["v_mov_b32_e32 v2, v2 / v_permlane16_b32"]);
    needs("gfx1100", "v_rcp_f16 v0.h, v1.l / v_fmac_f16 v0.h, v1.l, v1.l", &["s_waitcnt_depctr 0xfff / v_fmac_f16"]);
    needs("gfx1100", "v_rcp_f16 v0.l, v1.l / v_add_f16 v2.l, v0.h, v0.h", &[]);
    needs("gfx1100", "v_rcp_f16 v0.h, v1.l / v_add_f16 v2.l, v0.h, v0.h", &["s_waitcnt_depctr 0xfff / v_add_f16"]);
}

#[test]
fn accesses_are_kept_apart_only_where_they_may_be_replayed() {
    let loads = "global_load_dword v2, v[0:1], off / global_load_dword v0, v[4:5], off";
    needs("gfx900", loads, &["s_nop 0 / global_load_dword"]);
    needs("gfx1030", loads, &[]);
    let spoilt = "global_store_dword v[0:1], v2, off / global_load_dword v2, v[4:5], off";
    needs("gfx900", spoilt, &[]);
    needs("gfx900", &format!("{spoilt} / flat_load_dword v6, v[4:5]"), &["s_nop 0 / flat_load_dword"]);
    assert!(waits_by(Model::without_xnack, "gfx900", loads).is_empty());
}

#[test]
fn a_function_is_held_only_to_the_cautious_rules_that_it_obeys() {
    let code = |wait| format!("v_pk_add_u16 v0, v1, v2\n{wait}\nv_xor_b32 v3, v0, v0");
    let blocks = |text: String| {
        let (processor, listing) = read("gfx942", &text);
        Graph::new(&listing.functions[0], &text, processor).blocks
    };
    let (careful, careless, processor) = (blocks(code("s_nop 0")), blocks(code("")), read("gfx942", "").0);
    assert!(Model::cautious(processor).obeyed_by(&careful).check(&careless).is_some());
    assert!(Model::cautious(processor).obeyed_by(&careless).check(&careless).is_none());
    assert!(Model::agreed(processor).check(&careless).is_none());
}

#[test]
fn some_registers_are_wrong_whatever_the_wait() {
    for (name, text, is_wrong) in [
        ("gfx1100", "v_mad_u64_u32 v[0:1], null, v1, v2, 0", true),
        ("gfx1100", "v_mad_u64_u32 v[0:1], null, v2, v3, v[0:1]", false),
        ("gfx1030", "v_mad_u64_u32 v[0:1], null, v1, v2, 0", false),
        ("gfx90a", "v_lshlrev_b64 v[0:1], v7, v[0:1]", true),
        ("gfx90a", "v_lshlrev_b64 v[8:9], v7, v[0:1]", false),
    ] {
        let (processor, listing) = read(name, text);
        let hazard = Model::agreed(processor).check(&Graph::new(&listing.functions[0], text, processor).blocks);
        assert_eq!(hazard.map(|hazard| hazard.wait), is_wrong.then_some(None), "{text}");
    }
}

#[test]
fn waits_are_read_as_they_are_written() {
    let mut parser = AsmParser::new(read("gfx1100", "").0);
    let both = Wait::Drain(Counters::VA_VDST | Counters::SA_SDST);
    for wait in [Wait::Nops(1), Wait::Nops(8), Wait::VectorNop, Wait::Drain(Counters::VM_VSRC), both] {
        assert_eq!(Wait::of(&parser.instruction(&wait.to_string())), Some(wait));
    }
    let named = "s_waitcnt_depctr depctr_sa_sdst(0) depctr_va_vdst(0) depctr_vm_vsrc(1)";
    assert_eq!(Wait::of(&parser.instruction(named)), Some(both));
    assert_eq!(Wait::of(&parser.instruction("s_waitcnt vmcnt(0)")), None);
}

#[test]
fn gfx12_waits_for_writes_to_the_sgprs_that_the_vector_unit_has_read() {
    let in_kernel = |code: &str| waits_by(Model::starting_a_wave, "gfx1201", code);
    let chain = "s_mov_b32 s1, 1 / s_add_co_i32 s2, s1, s1";
    assert!(in_kernel(chain).is_empty());
    assert_eq!(in_kernel(&format!("v_mov_b32 v0, s0 / {chain}")), ["s_wait_alu 0xfffe / s_add_co_i32"]);
    assert!(in_kernel(&format!("v_mov_b32 v0, s4 / {chain}")).is_empty());
    // The read that exposes the pair comes later in a loop.
    assert_eq!(in_kernel(&format!(".L: / {chain} / v_mov_b32 v0, s0 / s_cbranch_scc1 .L")).len(), 1);
    // A caller may have read any.
    needs("gfx1201", chain, &["s_wait_alu 0xfffe / s_add_co_i32"]);
    needs("gfx1151", chain, &[]);
    let (compare, select) = ("v_cmp_eq_u32 vcc_lo, v0, v1", "v_cndmask_b32 v0, v0, v1, vcc_lo");
    needs("gfx1201", &format!("{compare} / {select}"), &["s_wait_alu 0xfffd / v_cndmask_b32"]);
    needs("gfx1201", &format!("{compare} / s_cmp_eq_u32 vcc_lo, 0 / {select}"), &[]);
    needs("gfx1201", "v_readfirstlane_b32 s0, v0 / s_setpc_b64 s[30:31]", &["s_wait_alu 0xf1ff / s_setpc_b64"]);
}

#[test]
fn gfx11_waits_for_writes_to_lane_masks_in_waves_of_64() {
    let select = "v_cndmask_b32_e64 v0, v1, v2, s[2:3]";
    let (write, read) = ("s_mov_b32 s3, 0", "s_not_b32 s4, s3");
    let waits = ["s_waitcnt_depctr 0xfffe / s_not_b32"];
    needs("gfx1100 wave64", &format!("{select} / {write} / {read}"), &waits);
    needs("gfx1100 wave64", &format!(".L: / {write} / {read} / {select} / s_cbranch_scc1 .L"), &waits);
    needs("gfx1100 wave64", &format!("{write} / {read} / {select}"), &[]);
    needs("gfx1030 wave64", &format!("{select} / {write} / {read}"), &[]);
    let carry = "v_add_co_ci_u32 v0, vcc, v0, v1, vcc";
    needs("gfx1100 wave64", &[carry; 4].join(" / "), &["s_waitcnt_depctr 0xfffd / v_add_co_ci_u32"; 2]);
    let both = format!("{select} / v_readfirstlane_b32 s2, v0 / {write} / s_setpc_b64 s[30:31]");
    needs("gfx1151 wave64", &both, &["s_waitcnt_depctr 0xf1fe / s_setpc_b64"]);
}

#[test]
fn gfx11_waits_for_results_on_both_sides_of_a_write_to_exec_in_waves_of_64() {
    let (first, second, read) = ("v_mov_b32 v0, 0", "v_mov_b32 v1, 0", "v_add_f32 v2, v0, v1");
    let (branch, waits) = ("s_mov_b64 exec, s[0:1] / s_cbranch_execz .L", ["s_waitcnt_depctr 0xfff / v_add_f32"]);
    needs("gfx1151 wave64", &format!("{first} / {branch} / {second} / .L: / {read}"), &waits);
    needs("gfx1151 wave64", &format!("{first} / {second} / {branch} / .L: / {read}"), &[]);
    needs("gfx1201 wave64", &format!("{first} / {branch} / {second} / .L: / {read}"), &[]);
}
