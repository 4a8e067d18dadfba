//! What the rest of a function forbids in a block.

use super::{after, assert_stays, code_of, kernel, rewritten, saving};

const STORE: &str = "global_store_dword v[8:9], v4, off";
/// Leaves a temporary in `v5`, which can go only if nothing reads it.
const FUSIBLE: &str = "v_xor_b32 v5, v2, v3; v_add_u32 v4, v5, v6; global_store_dword v[8:9], v4, off";
const READ_TEMPORARY: &str = "global_store_dword v[8:9], v5, off";

#[test]
fn a_write_under_a_narrower_exec_kills_nothing() {
    let narrowings = [
        ("s_and_saveexec_b64 s[2:3], vcc", "s_or_b64 exec, exec, s[2:3]"),
        ("s_mov_b64 s[2:3], exec; s_and_b64 s[4:5], s[2:3], vcc; s_mov_b64 exec, s[4:5]", "s_mov_b64 exec, s[2:3]"),
        ("s_mov_b64 s[2:3], exec; v_cmpx_eq_u32 vcc, v1, v7; s_nop 4", "s_or_b64 exec, exec, s[2:3]"),
    ];
    for (narrow, widen) in narrowings {
        let code = |rest: &str| format!("{FUSIBLE}; {narrow}; v_mov_b32 v5, v7; {READ_TEMPORARY}; {widen}; {rest}");
        assert_stays("gfx900", &code(READ_TEMPORARY));
        assert_eq!(saving("gfx900", &code(&format!("v_not_b32 v5, v7; {READ_TEMPORARY}"))), 1, "{narrow}");
    }
}

#[test]
fn each_side_of_a_branch_has_its_own_lanes() {
    let code = |then: &str, otherwise: &str, rest: &str| {
        format!(
            "s_and_saveexec_b64 s[2:3], vcc; s_xor_b64 s[2:3], exec, s[2:3]; {then}; s_andn2_saveexec_b64 s[2:3], s[2:3]; \
             {otherwise}; s_or_b64 exec, exec, s[2:3]; {rest}"
        )
    };
    assert_stays("gfx900", &code(FUSIBLE, "v_mov_b32 v5, v7", READ_TEMPORARY));
    // The last write in the text is not the last for every lane.
    assert_stays("gfx900", &code("v_mov_b32 v4, v7", "v_mov_b32 v4, 3", &format!("v_and_b32 v4, 7, v4; {STORE}")));
    assert_eq!(
        saving("gfx900", &code("v_mov_b32 v4, 1", "v_mov_b32 v4, 3", &format!("v_and_b32 v4, 7, v4; {STORE}"))),
        1
    );
}

#[test]
fn a_lane_that_leaves_a_loop_keeps_its_values() {
    let code = format!(
        "s_mov_b64 s[2:3], 0; .LBB0_1:; {FUSIBLE}; v_cmp_eq_u32 vcc, v4, v7; s_or_b64 s[2:3], vcc, s[2:3]; \
         s_andn2_b64 exec, exec, s[2:3]; v_mov_b32 v5, v7; s_cbranch_execnz .LBB0_1; s_or_b64 exec, exec, s[2:3]; {READ_TEMPORARY}"
    );
    assert_stays("gfx900", &code);
}

#[test]
fn facts_do_not_outlive_a_loop() {
    for step in ["v_add_u32 v4, 1, v4", "v_lshlrev_b32 v4, 1, v4"] {
        let code =
            format!("v_mov_b32 v4, 1; .LBB0_1:; {step}; s_cbranch_scc1 .LBB0_1; v_and_b32 v4, 0xffffff, v4; {STORE}");
        assert_stays("gfx900", &code);
    }
}

#[test]
fn hidden_operands_keep_values_alive() {
    let narrowed =
        |reader: &str| format!("s_and_saveexec_b64 s[2:3], vcc; v_mov_b32 v5, v7; s_nop 4; {reader}; {STORE}");
    for reader in [
        narrowed("v_mov_b32_dpp v4, v5 row_shr:1 row_mask:0xf bank_mask:0xf"),
        narrowed("v_readlane_b32 s4, v5, 3"),
        narrowed("ds_swizzle_b32 v4, v5 offset:1; s_waitcnt lgkmcnt(0)"),
        format!("s_set_gpr_idx_on s0, gpr_idx(SRC0); v_mov_b32 v4, v1; s_set_gpr_idx_off; {STORE}"),
        format!("v_writelane_b32 v5, s0, 1; {READ_TEMPORARY}"),
        format!("global_load_short_d16_hi v5, v[8:9], off; s_waitcnt vmcnt(0); {READ_TEMPORARY}"),
        "s_swappc_b64 s[30:31], s[4:5]".to_owned(),
    ] {
        assert!(after("gfx900", &format!("{FUSIBLE}; {reader}")).starts_with("v_xor_b32 v5"), "{reader}");
    }
}

#[test]
fn a_call_finds_all_of_the_conventions_registers_as_they_were() {
    for register in ["s30", "s31", "s8"] {
        assert_stays("gfx900", &format!("s_add_u32 {register}, s0, s1; s_swappc_b64 s[30:31], s[4:5]"));
    }
}

#[test]
fn a_high_half_lives_through_a_write_of_the_low_one() {
    let code = |reader: &str| {
        format!(
            "{}; s_cbranch_scc1 .LBB0_1; .LBB0_1:; v_add_f16 v5, v1, v7; {reader}",
            FUSIBLE.replace("add_u32", "add_nc_u32")
        )
    };
    assert_stays("gfx1030", &code(READ_TEMPORARY));
    assert_eq!(saving("gfx1030", &code(&format!("v_cvt_f32_f16 v4, v5; {STORE}"))), 1);
}

#[test]
fn a_loads_register_is_not_touched_before_it_arrives() {
    // The sum would be cheaper as one `v_add3_u32` at the first store, but `v7` is not there yet.
    let code = format!(
        "global_load_dword v7, v[8:9], off; v_add_u32 v4, v2, v3; {STORE}; s_waitcnt vmcnt(0); v_add_u32 v4, v4, v7; {STORE}"
    );
    assert_stays("gfx900", &code);
    // `v0` is the lowest register, and is never read again.
    let majority = "v_and_b32 v4, v1, v2; v_and_b32 v5, v1, v3; v_and_b32 v6, v2, v3; v_or3_b32 v4, v4, v5, v6";
    let code = format!("global_load_dword v0, v[8:9], off; s_cbranch_scc1 .LBB0_1; .LBB0_1:; {majority}; {STORE}");
    let new = after("gfx900", &code);
    assert!(new.contains("v_bfi_b32") && new.matches("v0").count() == 1, "{new}");
}

#[test]
fn a_mask_that_leaves_keeps_zeros_for_inactive_lanes() {
    // The second compare is the inverse of the first, but `s_not_b64` would switch lanes on.
    let code = "v_cmp_lt_f64 s[2:3], v[2:3], v[4:5]; v_cmp_nlt_f64 s[4:5], v[2:3], v[4:5]; s_nop 4; s_store_dwordx4 s[4:7], s[0:1], 0; s_store_dwordx2 s[2:3], s[0:1], 0";
    assert!(!after("gfx900", code).contains("s_not"));
    assert_stays("gfx900", "v_cmp_eq_u32 vcc, v2, v3; s_and_b64 s[2:3], vcc, exec; s_cbranch_scc1 .LBB0_1; .LBB0_1:");
    assert_stays("gfx900", "v_cmp_eq_u32 vcc, v2, v3; s_xor_b64 s[2:3], vcc, -1; s_store_dwordx2 s[2:3], s[0:1], 0");
}

#[test]
fn some_code_must_not_move() {
    let fenced = kernel("gfx900", &format!("FENCE1; {FUSIBLE}; FENCE2"))
        .replace("FENCE1", ";;#ASMSTART")
        .replace("FENCE2", ";;#ASMEND");
    assert_eq!(rewritten(&fenced).assembly(), fenced);
    assert_stays("gfx900", &format!("s_or_saveexec_b64 s[2:3], -1; {FUSIBLE}; s_mov_b64 exec, s[2:3]"));
    let address = "s_getpc_b64 s[2:3]; s_add_u32 s2, s2, table@rel32@lo+4; s_addc_u32 s3, s3, table@rel32@hi+12";
    assert!(
        after("gfx900", &format!("v_xor_b32 v5, v2, v3; {address}; v_add_u32 v4, v5, v6; {STORE}")).contains(address)
    );
}

#[test]
fn what_is_not_understood_is_named_with_its_line() {
    for (obstacle, reason) in [
        ("v_new_thing v1, v2", "operands of `v_new_thing v1, v2`"),
        (".long 0xbf800000", "`.long 0xbf800000`"),
        ("s_branch elsewhere", "no label"),
        ("s_getpc_b64 s[2:3]; s_add_u32 s2, s2, 24", "own address"),
        ("v_mov_b32 v[base+1], 0", "operands"),
    ] {
        let text = kernel("gfx900", &format!("{FUSIBLE}; {obstacle}"));
        let result = rewritten(&text);
        let left = result.functions()[0].left.clone().unwrap();
        assert_eq!((result.assembly(), left.line), (text.as_str(), 7));
        assert!(left.reason.contains(reason), "{}", left.reason);
    }
    let result = rewritten(&kernel("gfx900", &format!("v_cubeid_f32 v2, v1, v2, v3; {FUSIBLE}")));
    let opaque = &result.functions()[0].opaque[0];
    assert_eq!((opaque.mnemonic.as_str(), opaque.line, result.functions()[0].changed_blocks), ("v_cubeid_f32", 4, 1));

    let wide =
        super::kernel_with("gfx1100", ".amdhsa_wavefront_size32 0", "v_xor_b32 v4, v2, v3; v_xor_b32 v4, v4, v3");
    for wide in [wide.replace("gfx1100", "gfx1030"), wide] {
        assert_ne!(rewritten(&wide).assembly(), wide);
    }
}

#[test]
fn nothing_is_assumed_of_the_high_half_after_v_ashr_pk() {
    let code = "v_mov_b32 v4, -1; v_ashr_pk_u8_i32 v4, v2, v3, 1; v_lshrrev_b32 v4, 16, v4; global_store_dword v[0:1], v4, off";
    assert_stays("gfx950", code);
}

#[test]
fn a_callee_keeps_its_results_and_writes_no_new_register() {
    let callee = |code: &str| {
        kernel("gfx900", &format!("{code}; s_setpc_b64 s[30:31]")).replace(".amdhsa_kernel k", ".amdhsa_kernel other")
    };
    let unchanged = callee(FUSIBLE);
    assert_eq!(rewritten(&unchanged).assembly(), unchanged);
    let majority = "v_and_b32 v32, v1, v2; v_and_b32 v33, v1, v3; v_or_b32 v32, v32, v33; v_and_b32 v33, v2, v3; v_or_b32 v0, v32, v33";
    let new = code_of(rewritten(&callee(majority)).assembly());
    let written: Vec<&str> =
        new.split("; ").filter_map(|line| line.strip_prefix("v_")?.split([' ', ',']).nth(1)).collect();
    assert!(written.len() == 2 && written.iter().all(|register| ["v0", "v32", "v33"].contains(register)), "{new}");
    // Its float mode is its caller's.
    let floats = callee("v_add_f32 v32, v2, v3; v_max_f32 v0, v32, v32");
    assert_eq!(rewritten(&floats).assembly(), floats);
}

#[test]
fn debug_lines_stay_with_their_instructions() {
    let code = format!(
        ".file 1 \"dir\" \"a.hip\"; .loc 1 10 1; v_xor_b32 v5, v1, v2; .loc 1 11 2; global_load_dword v1, v[8:9], off; \
         .loc 1 12 3 prologue_end; v_add_u32 v4, v5, v3; .loc 1 13 4; s_waitcnt vmcnt(0); {STORE}; global_store_dword v[8:9], v1, off"
    );
    let options = gcnsat::RewriteOptions { lists_changes: true, ..Default::default() };
    let result = gcnsat::Optimiser::default().rewrite_with(&kernel("gfx900", &code), options).unwrap();
    let new = code_of(result.assembly()).replace('\t', " ");
    assert!(new.contains(".loc 1 12 3; v_xad_u32") && new.contains(".loc 1 11 2; global_load"), "{new}");
    assert_eq!(result.functions()[0].changes[0].source.as_deref(), Some("a.hip:10"));
}

#[test]
fn gfx12_keeps_the_distances_that_an_address_counts() {
    let address = "s_getpc_b64 s[0:1]; s_wait_alu 0xfffe; s_sext_i32_i16 s1, s1; s_add_co_u32 s0, s0, g@rel32@lo+12; \
                   s_wait_alu 0xfffe; s_add_co_ci_u32 s1, s1, g@rel32@hi+24";
    let code = format!("v_lshlrev_b32 v1, 2, v0; v_add_nc_u32 v1, s0, v1; {address}; global_store_b32 v1, v0, s[0:1]");
    let after = after("gfx1201", &code);
    assert!(after.contains("v_lshl_add_u32") && after.contains(address), "{after}");
}

#[test]
fn the_id_of_a_work_group_is_read_from_the_trap_handlers_registers() {
    let code = "s_lshl_b32 s2, ttmp9, 3; s_lshl_b32 s2, s2, 2; v_mov_b32 v1, s2; global_store_b32 v0, v1, s[0:1]";
    let after = after("gfx1201", code);
    assert!(after.contains("ttmp9") && !after.contains("ttmp9, 3"), "{after}");
    assert_stays("gfx1201", "s_mov_b32 ttmp9, 1; s_mov_b32 ttmp9, 2");
}
