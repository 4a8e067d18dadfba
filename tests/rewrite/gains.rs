//! One kind of gain a test, each in several forms.

use super::{after, assert_stays, code_of, kernel, kernel_with, rewritten, saving};

const STORE: &str = "global_store_dword v[8:9], v4, off";

#[test]
fn neighbours_fuse_even_across_a_wait() {
    assert_eq!(
        after("gfx900", &format!("v_xor_b32 v4, v1, v2; s_waitcnt vmcnt(0); v_add_u32 v4, v4, v3; {STORE}")),
        format!("s_waitcnt vmcnt(0); v_xad_u32 v4, v1, v2, v3; {STORE}")
    );
    assert_eq!(saving("gfx1030", &format!("v_xor_b32 v4, v1, v2; v_xor_b32 v4, v4, v3; {STORE}")), 1);
    assert_eq!(saving("gfx942", "s_lshl_b32 s4, s0, 2; s_add_i32 s4, s4, s1; s_load_dword s5, s[2:3], s4"), 1);
}

#[test]
fn a_step_runs_before_a_load_takes_its_operands_register() {
    let code = "v_xor_b32 v5, v1, v2; global_load_dword v1, v[8:9], off; v_add_u32 v4, v5, v3; s_waitcnt vmcnt(0)";
    let new = after("gfx900", &format!("{code}; {STORE}; global_store_dword v[8:9], v1, off"));
    assert!(new.starts_with("v_xad_u32 v4, v1, v2, v3; global_load_dword v1"), "{new}");
}

#[test]
fn carries_and_masks_are_lifted() {
    let wide = "v_add_co_u32 v4, vcc, v1, v2; v_addc_co_u32 v5, vcc, v3, v6, vcc";
    assert_eq!(saving("gfx900", &format!("{wide}; {STORE}")), 1);
    let tests = "v_cmp_gt_u32 vcc, v5, v6; v_cndmask_b32 v4, v5, v6, vcc";
    assert!(after("gfx900", &format!("{tests}; {STORE}")).starts_with("v_min_u32 v4"));
    assert_eq!(saving("gfx900", "s_cmp_lt_i32 s0, s1; s_cselect_b32 s4, s0, s1; s_load_dword s5, s[2:3], s4"), 1);
}

#[test]
fn constants_and_known_bits_cross_blocks() {
    let around =
        |first: &str, second: &str| format!("{first}; s_cbranch_scc1 .LBB0_1; s_barrier; .LBB0_1:; {second}; {STORE}");
    assert_eq!(
        saving("gfx900", &around("v_lshrrev_b32 v5, 8, v3; v_lshrrev_b32 v6, 9, v7", "v_mul_lo_u32 v4, v5, v6")),
        3
    );
    assert_eq!(saving("gfx900", &around("v_mov_b32 v4, 7", &format!("{STORE}; v_mov_b32 v4, 7"))), 1);
    assert_eq!(
        saving("gfx900", &around("global_load_ubyte v4, v[8:9], off", "s_waitcnt vmcnt(0); v_and_b32 v4, 0xff, v4")),
        1
    );
    // A work-item's id has ten bits.
    assert_eq!(saving("gfx900", &format!("v_mul_lo_u32 v4, v0, v0; {STORE}")), 3);
    assert!(saving("gfx900", &format!("v_mul_lo_u32 v4, v1, v1; {STORE}")) < 3);
}

#[test]
fn one_wide_product_gives_both_words() {
    for (processor, high, saved) in [("gfx900", "u32", 4), ("gfx942", "i32", 1), ("gfx1030", "u32", 4)] {
        let code = format!(
            "v_cmp_eq_u32 s[4:5], v5, v6; v_mul_lo_u32 v2, v5, v6; v_mul_hi_{high} v3, v5, v6; v_xor_b32 v4, v2, v3; {STORE}"
        );
        let code = if processor == "gfx1030" { code.replace("s[4:5]", "s4") } else { code };
        assert_eq!(saving(processor, &code), 1 + saved, "{}", after(processor, &code));
    }
}

#[test]
fn twins_join() {
    let store = "global_store_dwordx2 v[8:9], v[4:5], off";
    assert_eq!(
        after("gfx942", &format!("v_mov_b32 v4, 0; v_mov_b32 v5, v4; {store}")),
        format!("v_mov_b64 v[4:5], 0; {store}")
    );
    assert!(
        after("gfx90a", &format!("v_mul_f32 v4, v2, v6; v_mul_f32 v5, v3, v7; {store}")).starts_with("v_pk_mul_f32")
    );
    assert!(
        after("gfx900", "s_mov_b32 s5, s3; s_mov_b32 s4, s2; s_load_dword s0, s[4:5], 0")
            .starts_with("s_mov_b64 s[4:5], s[2:3]")
    );
    let store = "global_store_b64 v[8:9], v[4:5], off";
    assert!(after("gfx1100", &format!("v_mul_f32 v4, v2, v6; v_add_f32 v5, v3, v7; {store}")).starts_with("v_dual_"));
}

#[test]
fn wait_states_are_filled_and_redone() {
    let select =
        |result: u8, x: u8| format!("v_cmp_eq_u32 vcc, 1, v{x}; s_nop 1; v_cndmask_b32 v{result}, v6, v7, vcc");
    let code = format!(
        "s_load_dword s7, s[0:1], 0; {}; {}; global_store_dwordx2 v[8:9], v[4:5], off",
        select(4, 2),
        select(5, 3)
    );
    assert_eq!(saving("gfx942", &code), 3);
    // The two instructions were the wait states, so fusing them would gain nothing.
    let code = "v_cmp_eq_u32 vcc, 1, v2; v_xor_b32 v5, v3, v6; v_add_u32 v5, v5, v7; v_cndmask_b32 v4, v6, v7, vcc";
    assert_stays("gfx942", &format!("{code}; global_store_dwordx2 v[8:9], v[4:5], off"));
    // No hazard explains this one.
    assert_stays("gfx942", &format!("v_xor_b32 v4, v3, v6; s_nop 3; {STORE}"));
}

#[test]
fn floats_keep_the_hardwares_meaning() {
    let quieted = format!("v_add_f32 v5, v2, v3; v_max_f32 v4, v5, v5; {STORE}");
    assert_eq!(saving("gfx900", &quieted), 1);
    // A signalling NaN that is loaded must still be quieted.
    assert_stays("gfx900", &format!("v_max_f32 v5, v2, v2; v_max_f32 v4, 1.0, v5; {STORE}"));
    let unfused = format!("v_mul_f32 v5, v2, v3; v_add_f32 v4, v5, v6; {STORE}");
    assert_stays("gfx900", &unfused);
    let in_mode = |fields: &str| code_of(rewritten(&kernel_with("gfx900", fields, &unfused)).assembly());
    assert!(in_mode(".amdhsa_float_denorm_mode_32 0").starts_with("v_ma"));
    for other in [".amdhsa_float_denorm_mode_32 1", ".amdhsa_float_round_mode_32 1"] {
        assert_eq!(in_mode(other), code_of(&kernel("gfx900", &unfused)));
    }
    let switched =
        kernel_with("gfx900", "", &format!("s_setreg_imm32_b32 hwreg(HW_REG_MODE, 4, 2), 3; s_nop 1; {unfused}"));
    assert_eq!(rewritten(&switched).assembly(), switched);
}
