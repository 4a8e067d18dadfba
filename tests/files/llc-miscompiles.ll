; Functions that llc 22.1.8 compiles wrongly. Each comment names the processors and selectors.
; run: --mcpu gfx900
; run: --mcpu fiji
; run: --mcpu tahiti

; gfx900, SelectionDAG: becomes v_min_f32, which gives -0 for x = -0.
define amdgpu_ps float @select_to_min(float %x) {
  %c = fcmp olt float %x, 0.0
  %r = select i1 %c, float %x, float 0.0
  ret float %r
}
;> --mcpu gfx900: cycles 2 -> 2
;>   v_cmp_gt_f32_e32 vcc, 0, v0
;>   v_cndmask_b32_e32 v0, 0, v0, vcc
;> --mcpu fiji: cycles 2 -> 2
;>   v_cmp_gt_f32_e32 vcc, 0, v0
;>   v_cndmask_b32_e32 v0, 0, v0, vcc
;> --mcpu tahiti: cycles 1 -> 1
;>   v_min_legacy_f32_e64 v0, v0, 0

; gfx900, both: the or with -1 becomes a copy.
define <2 x i32> @or_all_ones(<2 x i32> %x) {
  %r = or <2 x i32> %x, <i32 -1, i32 -1155332924>
  ret <2 x i32> %r
}
;> --mcpu gfx900: cycles 2 -> 2
;>   s_waitcnt vmcnt(0) expcnt(0) lgkmcnt(0)
;>   v_mov_b32_e32 v0, -1
;>   v_or_b32_e32 v1, 0xbb2304c4, v1
;>   s_setpc_b64 s[30:31]
;> --mcpu fiji: cycles 2 -> 2
;>   s_waitcnt vmcnt(0) expcnt(0) lgkmcnt(0)
;>   v_mov_b32_e32 v0, -1
;>   v_or_b32_e32 v1, 0xbb2304c4, v1
;>   s_setpc_b64 s[30:31]
;> --mcpu tahiti: cycles 2 -> 2
;>   s_waitcnt vmcnt(0) expcnt(0) lgkmcnt(0)
;>   v_mov_b32_e32 v0, -1
;>   v_or_b32_e32 v1, 0xbb2304c4, v1
;>   s_setpc_b64 s[30:31]

; gfx900, SelectionDAG: a poison element (x[0] = 0) spoils its neighbours.
define <4 x i8> @poison_spreads(<4 x i8> %x) {
  %r = call <4 x i8> @llvm.ctlz.v4i8(<4 x i8> %x, i1 true)
  ret <4 x i8> %r
}
;> --mcpu gfx900: cycles 12 -> 12
;>   s_waitcnt vmcnt(0) expcnt(0) lgkmcnt(0)
;>   v_ffbh_u32_sdwa v0, v0 dst_sel:DWORD dst_unused:UNUSED_PAD src0_sel:BYTE_0
;>   v_min_u32_e32 v0, 32, v0
;>   v_subrev_u32_e32 v0, 24, v0
;>   v_ffbh_u32_sdwa v1, v1 dst_sel:DWORD dst_unused:UNUSED_PAD src0_sel:BYTE_0
;>   v_min_u32_e32 v1, 32, v1
;>   v_subrev_u32_e32 v1, 24, v1
;>   v_ffbh_u32_sdwa v2, v2 dst_sel:DWORD dst_unused:UNUSED_PAD src0_sel:BYTE_0
;>   v_min_u32_e32 v2, 32, v2
;>   v_subrev_u32_e32 v2, 24, v2
;>   v_ffbh_u32_sdwa v3, v3 dst_sel:DWORD dst_unused:UNUSED_PAD src0_sel:BYTE_0
;>   v_min_u32_e32 v3, 32, v3
;>   v_subrev_u32_e32 v3, 24, v3
;>   s_setpc_b64 s[30:31]
;> --mcpu fiji: cycles 12 -> 12
;>   s_waitcnt vmcnt(0) expcnt(0) lgkmcnt(0)
;>   v_ffbh_u32_sdwa v0, v0 dst_sel:DWORD dst_unused:UNUSED_PAD src0_sel:BYTE_0
;>   v_min_u32_e32 v0, 32, v0
;>   v_subrev_u32_e32 v0, vcc, 24, v0
;>   v_ffbh_u32_sdwa v1, v1 dst_sel:DWORD dst_unused:UNUSED_PAD src0_sel:BYTE_0
;>   v_min_u32_e32 v1, 32, v1
;>   v_subrev_u32_e32 v1, vcc, 24, v1
;>   v_ffbh_u32_sdwa v2, v2 dst_sel:DWORD dst_unused:UNUSED_PAD src0_sel:BYTE_0
;>   v_min_u32_e32 v2, 32, v2
;>   v_subrev_u32_e32 v2, vcc, 24, v2
;>   v_ffbh_u32_sdwa v3, v3 dst_sel:DWORD dst_unused:UNUSED_PAD src0_sel:BYTE_0
;>   v_min_u32_e32 v3, 32, v3
;>   v_subrev_u32_e32 v3, vcc, 24, v3
;>   s_setpc_b64 s[30:31]
;> --mcpu tahiti: cycles 16 -> 16
;>   s_waitcnt vmcnt(0) expcnt(0) lgkmcnt(0)
;>   v_and_b32_e32 v0, 0xff, v0
;>   v_ffbh_u32_e32 v0, v0
;>   v_min_u32_e32 v0, 32, v0
;>   v_subrev_i32_e32 v0, vcc, 24, v0
;>   v_and_b32_e32 v1, 0xff, v1
;>   v_ffbh_u32_e32 v1, v1
;>   v_min_u32_e32 v1, 32, v1
;>   v_subrev_i32_e32 v1, vcc, 24, v1
;>   v_and_b32_e32 v2, 0xff, v2
;>   v_ffbh_u32_e32 v2, v2
;>   v_min_u32_e32 v2, 32, v2
;>   v_subrev_i32_e32 v2, vcc, 24, v2
;>   v_and_b32_e32 v3, 0xff, v3
;>   v_ffbh_u32_e32 v3, v3
;>   v_min_u32_e32 v3, 32, v3
;>   v_subrev_i32_e32 v3, vcc, 24, v3
;>   s_setpc_b64 s[30:31]

; gfx900, SelectionDAG: the extraction is dropped.
define i32 @ubfe_31(i32 %x) {
  %r = call i32 @llvm.amdgcn.ubfe.i32(i32 %x, i32 0, i32 31)
  ret i32 %r
}
;> --mcpu gfx900: cycles 1 -> 1
;>   s_waitcnt vmcnt(0) expcnt(0) lgkmcnt(0)
;>   v_and_b32_e32 v0, 0x7fffffff, v0
;>   s_setpc_b64 s[30:31]
;> --mcpu fiji: cycles 1 -> 1
;>   s_waitcnt vmcnt(0) expcnt(0) lgkmcnt(0)
;>   v_and_b32_e32 v0, 0x7fffffff, v0
;>   s_setpc_b64 s[30:31]
;> --mcpu tahiti: cycles 1 -> 1
;>   s_waitcnt vmcnt(0) expcnt(0) lgkmcnt(0)
;>   v_and_b32_e32 v0, 0x7fffffff, v0
;>   s_setpc_b64 s[30:31]

; gfx900, GlobalISel: s_bfe_u32 does not take the width modulo 32.
define amdgpu_ps i32 @ubfe_scalar(i32 inreg %x, i32 inreg %width) {
  %r = call i32 @llvm.amdgcn.ubfe.i32(i32 %x, i32 4, i32 %width)
  ret i32 %r
}
;> --mcpu gfx900: cycles 3 -> 3
;>   v_mov_b32_e32 v0, s0
;>   v_bfe_u32 v0, v0, 4, s1
;>   v_readfirstlane_b32 s0, v0
;> --mcpu fiji: cycles 3 -> 3
;>   v_mov_b32_e32 v0, s0
;>   v_bfe_u32 v0, v0, 4, s1
;>   v_readfirstlane_b32 s0, v0
;> --mcpu tahiti: cycles 3 -> 3
;>   v_mov_b32_e32 v0, s0
;>   v_bfe_u32 v0, v0, 4, s1
;>   v_readfirstlane_b32 s0, v0

; gfx900, GlobalISel: the high dword is sign-extended from the low one. sdiv i24 hits this too.
define i48 @ashr_i48(i48 %x) {
  %r = ashr i48 %x, 8
  ret i48 %r
}
;> --mcpu gfx900: cycles 6 -> 4
;>   s_waitcnt vmcnt(0) expcnt(0) lgkmcnt(0)
;>   v_lshlrev_b64 v[0:1], 16, v[0:1]
;>   v_ashrrev_i64 v[0:1], 24, v[0:1]
;>   s_setpc_b64 s[30:31]
;> --mcpu fiji: cycles 6 -> 4
;>   s_waitcnt vmcnt(0) expcnt(0) lgkmcnt(0)
;>   v_lshlrev_b64 v[0:1], 16, v[0:1]
;>   v_ashrrev_i64 v[0:1], 24, v[0:1]
;>   s_setpc_b64 s[30:31]
;> --mcpu tahiti: cycles 6 -> 4
;>   s_waitcnt vmcnt(0) expcnt(0) lgkmcnt(0)
;>   v_lshl_b64 v[0:1], v[0:1], 16
;>   v_ashr_i64 v[0:1], v[0:1], 24
;>   s_setpc_b64 s[30:31]

; gfx900, both: negating the operands of v_med3_f32 changes what a NaN selects.
define float @negated_med3(float %x) {
  %m = call float @llvm.amdgcn.fmed3.f32(float %x, float 2.0, float 4.0)
  %r = fneg float %m
  ret float %r
}
;> --mcpu gfx900: cycles 3 -> 3
;>   s_waitcnt vmcnt(0) expcnt(0) lgkmcnt(0)
;>   v_mul_f32_e32 v0, 1.0, v0
;>   v_med3_f32 v0, v0, 2.0, 4.0
;>   v_mul_f32_e32 v0, -1.0, v0
;>   s_setpc_b64 s[30:31]
;> --mcpu fiji: cycles 3 -> 3
;>   s_waitcnt vmcnt(0) expcnt(0) lgkmcnt(0)
;>   v_mul_f32_e32 v0, 1.0, v0
;>   v_med3_f32 v0, v0, 2.0, 4.0
;>   v_mul_f32_e32 v0, -1.0, v0
;>   s_setpc_b64 s[30:31]
;> --mcpu tahiti: cycles 3 -> 3
;>   s_waitcnt vmcnt(0) expcnt(0) lgkmcnt(0)
;>   v_mul_f32_e32 v0, 1.0, v0
;>   v_med3_f32 v0, v0, 2.0, 4.0
;>   v_mul_f32_e32 v0, -1.0, v0
;>   s_setpc_b64 s[30:31]

; gfx906 and later, both: v_fma_mixlo_f16 adds +0, which loses a product of -0.
define half @mixlo_zero(float %x, float %y) "denormal-fp-math-f32"="preserve-sign,preserve-sign" {
  %p = fmul float %x, %y
  %r = fptrunc float %p to half
  ret half %r
}
;> --mcpu gfx900: cycles 5 -> 5
;>   s_waitcnt vmcnt(0) expcnt(0) lgkmcnt(0)
;>   v_mul_f32_e32 v0, v0, v1
;>   v_cvt_f16_f32_e32 v0, v0
;>   s_setpc_b64 s[30:31]
;> --mcpu fiji: cycles 5 -> 5
;>   s_waitcnt vmcnt(0) expcnt(0) lgkmcnt(0)
;>   v_mul_f32_e32 v0, v0, v1
;>   v_cvt_f16_f32_e32 v0, v0
;>   s_setpc_b64 s[30:31]
;> --mcpu tahiti: cycles 9 -> 9
;>   s_waitcnt vmcnt(0) expcnt(0) lgkmcnt(0)
;>   v_mul_f32_e32 v0, v0, v1
;>   v_cvt_f16_f32_e32 v0, v0
;>   v_cvt_f32_f16_e32 v0, v0
;>   s_setpc_b64 s[30:31]

; fiji, both: the clamp is lost when the literal is folded.
define i32 @lost_clamp(i32 %x) {
  %r = call i32 @llvm.uadd.sat.i32(i32 %x, i32 255)
  ret i32 %r
}
;> --mcpu gfx900: cycles 2 -> 2
;>   s_waitcnt vmcnt(0) expcnt(0) lgkmcnt(0)
;>   s_movk_i32 s4, 0xff
;>   v_add_u32_e64 v0, v0, s4 clamp
;>   s_setpc_b64 s[30:31]
;> --mcpu fiji: cycles 2 -> 2
;>   s_waitcnt vmcnt(0) expcnt(0) lgkmcnt(0)
;>   s_movk_i32 s4, 0xff
;>   v_add_u32_e64 v0, vcc, v0, s4 clamp
;>   s_setpc_b64 s[30:31]
;> --mcpu tahiti: cycles 2 -> 2
;>   s_waitcnt vmcnt(0) expcnt(0) lgkmcnt(0)
;>   v_min_u32_e32 v0, 0xffffff00, v0
;>   v_add_i32_e32 v0, vcc, 0xff, v0
;>   s_setpc_b64 s[30:31]

; tahiti, both: the expansion gives +0 for x in [-0.5, -0]. ceil loses the sign too.
define double @rint_zero(double %x) {
  %r = call double @llvm.rint.f64(double %x)
  ret double %r
}
;> --mcpu gfx900: cycles 8 -> 8
;>   s_waitcnt vmcnt(0) expcnt(0) lgkmcnt(0)
;>   v_rndne_f64_e32 v[0:1], v[0:1]
;>   s_setpc_b64 s[30:31]
;> --mcpu fiji: cycles 8 -> 8
;>   s_waitcnt vmcnt(0) expcnt(0) lgkmcnt(0)
;>   v_rndne_f64_e32 v[0:1], v[0:1]
;>   s_setpc_b64 s[30:31]
;> --mcpu tahiti: cycles 11 -> 10
;>   s_waitcnt vmcnt(0) expcnt(0) lgkmcnt(0)
;>   v_mov_b32_e32 v2, 0x43300000
;>   v_cmp_lt_f32_e64 vcc, |v1|, v2
;>   v_cndmask_b32_e32 v3, 0, v2, vcc
;>   v_mov_b32_e32 v2, 0
;>   v_add_f64 v[4:5], |v[0:1]|, v[2:3]
;>   v_add_f64 v[2:3], v[4:5], -v[2:3]
;>   s_brev_b32 s4, -2
;>   v_bfi_b32 v1, s4, v3, v1
;>   v_mov_b32_e32 v0, v2
;>   s_setpc_b64 s[30:31]

; tahiti: SelectionDAG does not round the first sum to half, and GlobalISel does not pass a half as a float.
define half @excess_precision(half %a, half %b) {
  %d = fadd half %a, %a
  %r = fadd half %d, %b
  ret half %r
}
;> --mcpu gfx900: cycles 2 -> 2
;>   s_waitcnt vmcnt(0) expcnt(0) lgkmcnt(0)
;>   v_add_f16_e32 v0, v0, v0
;>   v_add_f16_e32 v0, v1, v0
;>   s_setpc_b64 s[30:31]
;> --mcpu fiji: cycles 2 -> 2
;>   s_waitcnt vmcnt(0) expcnt(0) lgkmcnt(0)
;>   v_add_f16_e32 v0, v0, v0
;>   v_add_f16_e32 v0, v1, v0
;>   s_setpc_b64 s[30:31]
;> --mcpu tahiti: cycles 11 -> 11
;>   s_waitcnt vmcnt(0) expcnt(0) lgkmcnt(0)
;>   v_mul_f32_e32 v0, 0x78000000, v0
;>   v_mul_f32_e32 v0, 0x7800000, v0
;>   v_add_f32_e32 v0, v1, v0
;>   v_cvt_f16_f32_e32 v0, v0
;>   v_cvt_f32_f16_e32 v0, v0
;>   s_setpc_b64 s[30:31]

; gfx1100, GlobalISel: the low half stands in for the high one.
define amdgpu_ps <2 x half> @lost_high_half(<2 x half> inreg %x) {
  %r = shufflevector <2 x half> %x, <2 x half> poison, <2 x i32> <i32 1, i32 0>
  ret <2 x half> %r
}
;> --mcpu gfx900: cycles 2 -> 1
;>   v_alignbit_b32 v0, s0, s0, 16
;> --mcpu fiji: cycles 2 -> 1
;>   v_alignbit_b32 v0, s0, s0, 16
;> --mcpu tahiti: cycles 2 -> 2
;>   v_mov_b32_e32 v0, s1
;>   v_mov_b32_e32 v1, s0
