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
;> --mcpu gfx900: cycles 8 -> 8
;>   s_waitcnt vmcnt(0) expcnt(0) lgkmcnt(0)
;>   v_lshlrev_b32_e32 v0, 24, v0
;>   v_ffbh_u32_e32 v0, v0
;>   v_lshlrev_b32_e32 v1, 24, v1
;>   v_ffbh_u32_e32 v1, v1
;>   v_lshlrev_b32_e32 v2, 24, v2
;>   v_ffbh_u32_e32 v2, v2
;>   v_lshlrev_b32_e32 v3, 24, v3
;>   v_ffbh_u32_e32 v3, v3
;>   s_setpc_b64 s[30:31]
;> --mcpu fiji: cycles 8 -> 8
;>   s_waitcnt vmcnt(0) expcnt(0) lgkmcnt(0)
;>   v_lshlrev_b32_e32 v0, 24, v0
;>   v_ffbh_u32_e32 v0, v0
;>   v_lshlrev_b32_e32 v1, 24, v1
;>   v_ffbh_u32_e32 v1, v1
;>   v_lshlrev_b32_e32 v2, 24, v2
;>   v_ffbh_u32_e32 v2, v2
;>   v_lshlrev_b32_e32 v3, 24, v3
;>   v_ffbh_u32_e32 v3, v3
;>   s_setpc_b64 s[30:31]
;> --mcpu tahiti: cycles 8 -> 8
;>   s_waitcnt vmcnt(0) expcnt(0) lgkmcnt(0)
;>   v_lshlrev_b32_e32 v0, 24, v0
;>   v_ffbh_u32_e32 v0, v0
;>   v_lshlrev_b32_e32 v1, 24, v1
;>   v_ffbh_u32_e32 v1, v1
;>   v_lshlrev_b32_e32 v2, 24, v2
;>   v_ffbh_u32_e32 v2, v2
;>   v_lshlrev_b32_e32 v3, 24, v3
;>   v_ffbh_u32_e32 v3, v3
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
;> --mcpu gfx900: cycles 6 -> 2
;>   s_waitcnt vmcnt(0) expcnt(0) lgkmcnt(0)
;>   v_alignbit_b32 v0, v1, v0, 8
;>   v_ashrrev_i32_sdwa v1, 8, sext(v1) dst_sel:DWORD dst_unused:UNUSED_PAD src0_sel:DWORD src1_sel:WORD_0
;>   s_setpc_b64 s[30:31]
;> --mcpu fiji: cycles 6 -> 2
;>   s_waitcnt vmcnt(0) expcnt(0) lgkmcnt(0)
;>   v_alignbit_b32 v0, v1, v0, 8
;>   v_bfe_i32 v1, v1, 8, 8
;>   s_setpc_b64 s[30:31]
;> --mcpu tahiti: cycles 6 -> 2
;>   s_waitcnt vmcnt(0) expcnt(0) lgkmcnt(0)
;>   v_alignbit_b32 v0, v1, v0, 8
;>   v_bfe_i32 v1, v1, 8, 8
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

; gfx900, both: the float quotient can be one too high, if v_rcp_iflag_f32 rounds correctly.
define i24 @quotient_too_high(i24 %a, i24 %b) {
  %r = udiv i24 %a, %b
  ret i24 %r
}
;> --mcpu gfx900: cycles 40 -> 36
;>   s_waitcnt vmcnt(0) expcnt(0) lgkmcnt(0)
;>   v_and_b32_e32 v2, 0xffffff, v1
;>   v_cvt_f32_i32_e32 v3, v2
;>   v_rcp_f32_e32 v3, v3
;>   v_mul_f32_e32 v3, 0x4f7ffffe, v3
;>   v_cvt_u32_f32_e32 v3, v3
;>   v_sub_u32_e32 v4, 0, v2
;>   v_mul_u32_u24_sdwa v5, v3, v4 dst_sel:DWORD dst_unused:UNUSED_PAD src0_sel:WORD_0 src1_sel:WORD_0
;>   v_mad_u16 v6, v4, v3, v5 op_sel:[0,1,1,0]
;>   v_mad_u16 v5, v3, v4, v6 op_sel:[0,1,0,1]
;>   v_mul_hi_u32 v4, v3, v5
;>   v_add_u32_e32 v3, v3, v4
;>   v_and_b32_e32 v0, 0xffffff, v0
;>   v_mul_hi_u32 v3, v0, v3
;>   v_mul_u32_u24_e32 v1, v1, v3
;>   v_sub_u32_e32 v0, v0, v1
;>   v_sub_u32_e32 v1, v0, v2
;>   v_min_u32_e32 v1, v0, v1
;>   v_cmp_le_u32_e64 s[4:5], v2, v1
;>   v_cmp_le_u32_e32 vcc, v2, v0
;>   v_addc_co_u32_e32 v0, vcc, 0, v3, vcc
;>   v_addc_co_u32_e64 v0, vcc, 0, v0, s[4:5]
;>   s_setpc_b64 s[30:31]
;> --mcpu fiji: cycles 40 -> 37
;>   s_waitcnt vmcnt(0) expcnt(0) lgkmcnt(0)
;>   v_and_b32_e32 v2, 0xffffff, v1
;>   v_cvt_f32_i32_e32 v3, v2
;>   v_rcp_f32_e32 v3, v3
;>   v_mul_f32_e32 v3, 0x4f7ffffe, v3
;>   v_cvt_u32_f32_e32 v3, v3
;>   v_sub_u32_e32 v4, vcc, 0, v2
;>   v_mul_lo_u32 v4, v3, v4
;>   v_mul_hi_u32 v4, v3, v4
;>   v_add_u32_e32 v3, vcc, v3, v4
;>   v_and_b32_e32 v0, 0xffffff, v0
;>   v_mul_hi_u32 v3, v0, v3
;>   v_mul_u32_u24_e32 v1, v1, v3
;>   v_sub_u32_e32 v0, vcc, v0, v1
;>   v_sub_u32_e32 v1, vcc, v0, v2
;>   v_min_u32_e32 v1, v0, v1
;>   v_cmp_le_u32_e64 s[4:5], v2, v1
;>   v_cmp_le_u32_e32 vcc, v2, v0
;>   v_addc_u32_e32 v0, vcc, 0, v3, vcc
;>   v_addc_u32_e64 v0, vcc, 0, v0, s[4:5]
;>   s_setpc_b64 s[30:31]
;> --mcpu tahiti: cycles 40 -> 37
;>   s_waitcnt vmcnt(0) expcnt(0) lgkmcnt(0)
;>   v_and_b32_e32 v2, 0xffffff, v1
;>   v_cvt_f32_i32_e32 v3, v2
;>   v_rcp_f32_e32 v3, v3
;>   v_mul_f32_e32 v3, 0x4f7ffffe, v3
;>   v_cvt_u32_f32_e32 v3, v3
;>   v_sub_i32_e32 v4, vcc, 0, v2
;>   v_mul_lo_u32 v4, v3, v4
;>   v_mul_hi_u32 v4, v3, v4
;>   v_add_i32_e32 v3, vcc, v3, v4
;>   v_and_b32_e32 v0, 0xffffff, v0
;>   v_mul_hi_u32 v3, v0, v3
;>   v_mul_u32_u24_e32 v1, v1, v3
;>   v_sub_i32_e32 v0, vcc, v0, v1
;>   v_sub_i32_e32 v1, vcc, v0, v2
;>   v_min_u32_e32 v1, v0, v1
;>   v_cmp_le_u32_e64 s[4:5], v2, v1
;>   v_cmp_le_u32_e32 vcc, v2, v0
;>   v_addc_u32_e32 v0, vcc, 0, v3, vcc
;>   v_addc_u32_e64 v0, vcc, 0, v0, s[4:5]
;>   s_setpc_b64 s[30:31]

; gfx900, SelectionDAG: the count is of 32 bits, and nothing takes the other 16 off.
define i16 @leading_zeros_i16(i16 %x) {
  %n = call i16 @llvm.ctlz.i16(i16 %x, i1 false)
  %z = icmp eq i16 %x, 0
  %r = select i1 %z, i16 -1, i16 %n
  ret i16 %r
}
;> --mcpu gfx900: cycles 5 -> 2
;>   s_waitcnt vmcnt(0) expcnt(0) lgkmcnt(0)
;>   v_lshlrev_b32_e32 v0, 16, v0
;>   v_ffbh_u32_e32 v0, v0
;>   s_setpc_b64 s[30:31]
;> --mcpu fiji: cycles 5 -> 2
;>   s_waitcnt vmcnt(0) expcnt(0) lgkmcnt(0)
;>   v_lshlrev_b32_e32 v0, 16, v0
;>   v_ffbh_u32_e32 v0, v0
;>   s_setpc_b64 s[30:31]
;> --mcpu tahiti: cycles 6 -> 2
;>   s_waitcnt vmcnt(0) expcnt(0) lgkmcnt(0)
;>   v_lshlrev_b32_e32 v0, 16, v0
;>   v_ffbh_u32_e32 v0, v0
;>   s_setpc_b64 s[30:31]

; gfx900, SelectionDAG: v_perm_b32 loses the copies of the sign.
define i32 @lost_sign_byte(i32 %a, i32 %b) {
  %low = ashr i32 %a, 8
  %high = shl i32 %b, 24
  %r = or i32 %low, %high
  ret i32 %r
}
;> --mcpu gfx900: cycles 2 -> 2
;>   s_waitcnt vmcnt(0) expcnt(0) lgkmcnt(0)
;>   v_ashrrev_i32_e32 v0, 8, v0
;>   v_lshl_or_b32 v0, v1, 24, v0
;>   s_setpc_b64 s[30:31]
;> --mcpu fiji: cycles 3 -> 3
;>   s_waitcnt vmcnt(0) expcnt(0) lgkmcnt(0)
;>   v_lshlrev_b32_e32 v1, 24, v1
;>   v_ashrrev_i32_e32 v0, 8, v0
;>   v_or_b32_e32 v0, v0, v1
;>   s_setpc_b64 s[30:31]
;> --mcpu tahiti: cycles 3 -> 3
;>   s_waitcnt vmcnt(0) expcnt(0) lgkmcnt(0)
;>   v_lshlrev_b32_e32 v1, 24, v1
;>   v_ashrrev_i32_e32 v0, 8, v0
;>   v_or_b32_e32 v0, v0, v1
;>   s_setpc_b64 s[30:31]

; gfx900, both: SDWA extends the byte by sign to 32 bits, where 16 are wanted.
define float @sign_byte_to_float(i16 %a) {
  %byte = ashr i16 %a, 8
  %r = uitofp i16 %byte to float
  ret float %r
}
;> --mcpu gfx900: cycles 5 -> 5
;>   s_waitcnt vmcnt(0) expcnt(0) lgkmcnt(0)
;>   v_ashrrev_i16_e32 v0, 8, v0
;>   v_cvt_f32_i32_e32 v0, v0
;>   s_setpc_b64 s[30:31]
;> --mcpu fiji: cycles 5 -> 5
;>   s_waitcnt vmcnt(0) expcnt(0) lgkmcnt(0)
;>   v_ashrrev_i16_e32 v0, 8, v0
;>   v_cvt_f32_i32_e32 v0, v0
;>   s_setpc_b64 s[30:31]
;> --mcpu tahiti: cycles 7 -> 6
;>   s_waitcnt vmcnt(0) expcnt(0) lgkmcnt(0)
;>   v_bfe_i32 v0, v0, 0, 16
;>   v_bfe_u32 v0, v0, 8, 16
;>   v_cvt_f32_i32_e32 v0, v0
;>   s_setpc_b64 s[30:31]

; gfx900, both: SDWA on a float operand is written without its sign extension.
define half @sdwa_without_sext(i8 %a) {
  %word = sext i8 %a to i32
  %single = bitcast i32 %word to float
  %r = fptrunc float %single to half
  ret half %r
}
;> --mcpu gfx900: cycles 5 -> 5
;>   s_waitcnt vmcnt(0) expcnt(0) lgkmcnt(0)
;>   v_bfe_i32 v0, v0, 0, 8
;>   v_cvt_f16_f32_e32 v0, v0
;>   s_setpc_b64 s[30:31]
;> --mcpu fiji: cycles 5 -> 5
;>   s_waitcnt vmcnt(0) expcnt(0) lgkmcnt(0)
;>   v_bfe_i32 v0, v0, 0, 8
;>   v_cvt_f16_f32_e32 v0, v0
;>   s_setpc_b64 s[30:31]
;> --mcpu tahiti: cycles 9 -> 9
;>   s_waitcnt vmcnt(0) expcnt(0) lgkmcnt(0)
;>   v_bfe_i32 v0, v0, 0, 8
;>   v_cvt_f16_f32_e32 v0, v0
;>   v_cvt_f32_f16_e32 v0, v0
;>   s_setpc_b64 s[30:31]

; gfx900, SelectionDAG: two canonical halves are taken for a canonical float.
define float @canonical_halves(<2 x half> %a) "denormal-fp-math"="preserve-sign,preserve-sign" {
  %halves = call <2 x half> @llvm.ceil.v2f16(<2 x half> %a)
  %single = bitcast <2 x half> %halves to float
  %r = call float @llvm.canonicalize.f32(float %single)
  ret float %r
}
;> --mcpu gfx900: cycles 3 -> 3
;>   s_waitcnt vmcnt(0) expcnt(0) lgkmcnt(0)
;>   v_ceil_f16_e32 v1, v0
;>   v_ceil_f16_sdwa v1, v0 dst_sel:WORD_1 dst_unused:UNUSED_PRESERVE src0_sel:WORD_1
;>   v_mul_f32_e32 v0, 1.0, v1
;>   s_setpc_b64 s[30:31]
;> --mcpu fiji: cycles 3 -> 3
;>   s_waitcnt vmcnt(0) expcnt(0) lgkmcnt(0)
;>   v_ceil_f16_e32 v1, v0
;>   v_ceil_f16_sdwa v1, v0 dst_sel:WORD_1 dst_unused:UNUSED_PRESERVE src0_sel:WORD_1
;>   v_mul_f32_e32 v0, 1.0, v1
;>   s_setpc_b64 s[30:31]
;> --mcpu tahiti: cycles 17 -> 17
;>   s_waitcnt vmcnt(0) expcnt(0) lgkmcnt(0)
;>   v_mul_f32_e32 v1, 0x7800000, v1
;>   v_mul_f32_e32 v1, 0x77800000, v1
;>   v_ceil_f32_e32 v1, v1
;>   v_cvt_f16_f32_e32 v1, v1
;>   v_lshlrev_b32_e32 v1, 16, v1
;>   v_mul_f32_e32 v0, 0x7800000, v0
;>   v_mul_f32_e32 v0, 0x77800000, v0
;>   v_ceil_f32_e32 v0, v0
;>   v_cvt_f16_f32_e32 v0, v0
;>   v_or_b32_e32 v0, v0, v1
;>   v_mul_f32_e32 v0, 1.0, v0
;>   s_setpc_b64 s[30:31]

; gfx900, GlobalISel: an integer instruction has no modifier for fabs or fneg, so it is dropped.
define i32 @lost_fneg(float %a) {
  %negated = fneg float %a
  %bits = bitcast float %negated to i32
  %r = urem i32 %bits, 3
  ret i32 %r
}
;> --mcpu gfx900: cycles 12 -> 9
;>   s_waitcnt vmcnt(0) expcnt(0) lgkmcnt(0)
;>   v_xor_b32_e32 v0, 0x80000000, v0
;>   s_mov_b32 s4, 0xaaaaaaab
;>   v_mul_hi_u32 v1, v0, s4
;>   v_lshrrev_b32_e32 v1, 1, v1
;>   v_lshl_add_u32 v1, v1, 1, v1
;>   v_sub_u32_e32 v0, v0, v1
;>   s_setpc_b64 s[30:31]
;> --mcpu fiji: cycles 12 -> 10
;>   s_waitcnt vmcnt(0) expcnt(0) lgkmcnt(0)
;>   v_xor_b32_e32 v0, 0x80000000, v0
;>   s_mov_b32 s4, 0xaaaaaaab
;>   v_mul_hi_u32 v1, v0, s4
;>   v_lshrrev_b32_e32 v1, 1, v1
;>   v_lshlrev_b32_e32 v2, 1, v1
;>   v_add_u32_e32 v1, vcc, v1, v2
;>   v_sub_u32_e32 v0, vcc, v0, v1
;>   s_setpc_b64 s[30:31]
;> --mcpu tahiti: cycles 12 -> 10
;>   s_waitcnt vmcnt(0) expcnt(0) lgkmcnt(0)
;>   v_xor_b32_e32 v0, 0x80000000, v0
;>   s_mov_b32 s4, 0xaaaaaaab
;>   v_mul_hi_u32 v1, v0, s4
;>   v_lshrrev_b32_e32 v1, 1, v1
;>   v_lshlrev_b32_e32 v2, 1, v1
;>   v_add_i32_e32 v1, vcc, v1, v2
;>   v_sub_i32_e32 v0, vcc, v0, v1
;>   s_setpc_b64 s[30:31]

; gfx900, GlobalISel: the fabs becomes the conversion's clamp.
define float @fabs_to_clamp(float %a) {
  %size = call float @llvm.fabs.f32(float %a)
  %bits = bitcast float %size to i32
  %r = uitofp i32 %bits to float
  ret float %r
}
;> --mcpu gfx900: cycles 5 -> 5
;>   s_waitcnt vmcnt(0) expcnt(0) lgkmcnt(0)
;>   v_and_b32_e32 v0, 0x7fffffff, v0
;>   v_cvt_f32_i32_e32 v0, v0
;>   s_setpc_b64 s[30:31]
;> --mcpu fiji: cycles 5 -> 5
;>   s_waitcnt vmcnt(0) expcnt(0) lgkmcnt(0)
;>   v_and_b32_e32 v0, 0x7fffffff, v0
;>   v_cvt_f32_i32_e32 v0, v0
;>   s_setpc_b64 s[30:31]
;> --mcpu tahiti: cycles 5 -> 5
;>   s_waitcnt vmcnt(0) expcnt(0) lgkmcnt(0)
;>   v_and_b32_e32 v0, 0x7fffffff, v0
;>   v_cvt_f32_i32_e32 v0, v0
;>   s_setpc_b64 s[30:31]

; gfx900, SelectionDAG: ninf alone lets the product be distributed over the sum.
define float @distributed(float %a) "denormal-fp-math"="preserve-sign,preserve-sign" {
  %sum = fadd ninf float %a, 1.0
  %r = fmul float %sum, 255.0
  ret float %r
}
;> --mcpu gfx900: cycles 2 -> 2
;>   s_waitcnt vmcnt(0) expcnt(0) lgkmcnt(0)
;>   v_add_f32_e32 v0, 1.0, v0
;>   v_mul_f32_e32 v0, 0x437f0000, v0
;>   s_setpc_b64 s[30:31]
;> --mcpu fiji: cycles 2 -> 2
;>   s_waitcnt vmcnt(0) expcnt(0) lgkmcnt(0)
;>   v_add_f32_e32 v0, 1.0, v0
;>   v_mul_f32_e32 v0, 0x437f0000, v0
;>   s_setpc_b64 s[30:31]
;> --mcpu tahiti: cycles 2 -> 2
;>   s_waitcnt vmcnt(0) expcnt(0) lgkmcnt(0)
;>   v_add_f32_e32 v0, 1.0, v0
;>   v_mul_f32_e32 v0, 0x437f0000, v0
;>   s_setpc_b64 s[30:31]

; gfx900, SelectionDAG: subtracting -0 is dropped, although it turns -0 into +0.
define float @minus_negative_zero(float %a) {
  %negated = fneg float %a
  %difference = fsub float %negated, -0.0
  %r = call float @llvm.maxnum.f32(float %difference, float -1.0)
  ret float %r
}
;> --mcpu gfx900: cycles 2 -> 2
;>   s_waitcnt vmcnt(0) expcnt(0) lgkmcnt(0)
;>   v_sub_f32_e32 v0, 0, v0
;>   v_max_f32_e32 v0, -1.0, v0
;>   s_setpc_b64 s[30:31]
;> --mcpu fiji: cycles 2 -> 2
;>   s_waitcnt vmcnt(0) expcnt(0) lgkmcnt(0)
;>   v_sub_f32_e32 v0, 0, v0
;>   v_max_f32_e32 v0, -1.0, v0
;>   s_setpc_b64 s[30:31]
;> --mcpu tahiti: cycles 2 -> 2
;>   s_waitcnt vmcnt(0) expcnt(0) lgkmcnt(0)
;>   v_sub_f32_e32 v0, 0, v0
;>   v_max_f32_e32 v0, -1.0, v0
;>   s_setpc_b64 s[30:31]

; gfx900, SelectionDAG: the carry out of the product's high word is taken for that of the sum.
define i64 @saturating_product(i64 %a, i64 %b) {
  %product = mul i64 %a, %b
  %r = call i64 @llvm.uadd.sat.i64(i64 %product, i64 8)
  ret i64 %r
}
;> --mcpu gfx900: cycles 17 -> 14
;>   s_waitcnt vmcnt(0) expcnt(0) lgkmcnt(0)
;>   v_mad_u64_u32 v[4:5], vcc, v0, v2, 0
;>   v_mad_u32_u16 v5, v0, v3, v5
;>   v_add_co_u32_e32 v4, vcc, 8, v4
;>   v_mad_u16 v6, v0, v3, v5 op_sel:[1,0,1,0]
;>   v_mad_u16 v5, v0, v3, v6 op_sel:[0,1,0,1]
;>   v_mad_u32_u16 v5, v2, v1, v5
;>   v_mad_u16 v0, v2, v1, v5 op_sel:[0,1,1,0]
;>   v_mad_u16 v5, v2, v1, v0 op_sel:[1,0,0,1]
;>   v_addc_co_u32_e32 v1, vcc, 0, v5, vcc
;>   v_cndmask_b32_e64 v0, v4, -1, vcc
;>   v_cndmask_b32_e64 v1, v1, -1, vcc
;>   s_setpc_b64 s[30:31]
;> --mcpu fiji: cycles 17 -> 16
;>   s_waitcnt vmcnt(0) expcnt(0) lgkmcnt(0)
;>   v_mad_u64_u32 v[4:5], vcc, v0, v2, 0
;>   v_add_u32_e64 v4, s[4:5], 8, v4
;>   v_mad_u64_u32 v[5:6], vcc, v0, v3, v[5:6]
;>   v_mad_u64_u32 v[5:6], vcc, v1, v2, v[5:6]
;>   v_addc_u32_e64 v1, vcc, 0, v5, s[4:5]
;>   v_cndmask_b32_e64 v0, v4, -1, vcc
;>   v_cndmask_b32_e64 v1, v1, -1, vcc
;>   s_setpc_b64 s[30:31]
;> --mcpu tahiti: cycles 22 -> 22
;>   s_waitcnt vmcnt(0) expcnt(0) lgkmcnt(0)
;>   v_mul_lo_u32 v1, v1, v2
;>   v_mul_lo_u32 v3, v0, v3
;>   v_add_i32_e32 v1, vcc, v3, v1
;>   v_mul_hi_u32 v3, v0, v2
;>   v_add_i32_e32 v1, vcc, v3, v1
;>   v_mul_lo_u32 v0, v0, v2
;>   v_add_i32_e32 v0, vcc, 8, v0
;>   v_addc_u32_e32 v1, vcc, 0, v1, vcc
;>   v_cndmask_b32_e64 v0, v0, -1, vcc
;>   v_cndmask_b32_e64 v1, v1, -1, vcc
;>   s_setpc_b64 s[30:31]

; gfx900, both: a constant offset and width are packed for s_bfe_i32 without taking them modulo 32.
define i32 @sbfe_constants(i32 inreg %a) {
  %r = call i32 @llvm.amdgcn.sbfe.i32(i32 %a, i32 -17, i32 -17)
  ret i32 %r
}
;> --mcpu gfx900: cycles 2 -> 1
;>   s_waitcnt vmcnt(0) expcnt(0) lgkmcnt(0)
;>   v_bfe_i32 v0, s16, 15, 15
;>   s_setpc_b64 s[30:31]
;> --mcpu fiji: cycles 2 -> 1
;>   s_waitcnt vmcnt(0) expcnt(0) lgkmcnt(0)
;>   v_bfe_i32 v0, s16, 15, 15
;>   s_setpc_b64 s[30:31]
;> --mcpu tahiti: cycles 2 -> 1
;>   s_waitcnt vmcnt(0) expcnt(0) lgkmcnt(0)
;>   v_bfe_i32 v0, s16, 15, 15
;>   s_setpc_b64 s[30:31]

; gfx900, SelectionDAG: the select takes x for the constant, although x may be a NaN.
define float @nan_for_constant(float %x, float %y) {
  %differs = fcmp one float %x, 0.3125
  %r = select i1 %differs, float %y, float 0.3125
  ret float %r
}
;> --mcpu gfx900: cycles 3 -> 3
;>   s_waitcnt vmcnt(0) expcnt(0) lgkmcnt(0)
;>   v_mov_b32_e32 v2, 0x3ea00000
;>   v_cmp_lg_f32_e32 vcc, v0, v2
;>   v_cndmask_b32_e32 v0, v2, v1, vcc
;>   s_setpc_b64 s[30:31]
;> --mcpu fiji: cycles 3 -> 3
;>   s_waitcnt vmcnt(0) expcnt(0) lgkmcnt(0)
;>   v_mov_b32_e32 v2, 0x3ea00000
;>   v_cmp_lg_f32_e32 vcc, v0, v2
;>   v_cndmask_b32_e32 v0, v2, v1, vcc
;>   s_setpc_b64 s[30:31]
;> --mcpu tahiti: cycles 3 -> 3
;>   s_waitcnt vmcnt(0) expcnt(0) lgkmcnt(0)
;>   v_mov_b32_e32 v2, 0x3ea00000
;>   v_cmp_lg_f32_e32 vcc, v0, v2
;>   v_cndmask_b32_e32 v0, v2, v1, vcc
;>   s_setpc_b64 s[30:31]

; gfx900, GlobalISel: v_bfe_u32 takes a width of 32 for 0.
define i64 @field_of_32_bits(i64 %x) {
  %up = shl i64 %x, 2
  %r = lshr i64 %up, 32
  ret i64 %r
}
;> --mcpu gfx900: cycles 4 -> 2
;>   s_waitcnt vmcnt(0) expcnt(0) lgkmcnt(0)
;>   v_alignbit_b32 v0, v1, v0, 30
;>   v_mov_b32_e32 v1, 0
;>   s_setpc_b64 s[30:31]
;> --mcpu fiji: cycles 4 -> 2
;>   s_waitcnt vmcnt(0) expcnt(0) lgkmcnt(0)
;>   v_alignbit_b32 v0, v1, v0, 30
;>   v_mov_b32_e32 v1, 0
;>   s_setpc_b64 s[30:31]
;> --mcpu tahiti: cycles 4 -> 2
;>   s_waitcnt vmcnt(0) expcnt(0) lgkmcnt(0)
;>   v_alignbit_b32 v0, v1, v0, 30
;>   v_mov_b32_e32 v1, 0
;>   s_setpc_b64 s[30:31]

; gfx942, SelectionDAG: the negation is an addition, which quiets a signalling NaN.
define <2 x float> @negation_by_addition(<2 x float> %x) {
  %r = fneg <2 x float> %x
  ret <2 x float> %r
}
;> --mcpu gfx900: cycles 2 -> 2
;>   s_waitcnt vmcnt(0) expcnt(0) lgkmcnt(0)
;>   v_xor_b32_e32 v0, 0x80000000, v0
;>   v_xor_b32_e32 v1, 0x80000000, v1
;>   s_setpc_b64 s[30:31]
;> --mcpu fiji: cycles 2 -> 2
;>   s_waitcnt vmcnt(0) expcnt(0) lgkmcnt(0)
;>   v_xor_b32_e32 v0, 0x80000000, v0
;>   v_xor_b32_e32 v1, 0x80000000, v1
;>   s_setpc_b64 s[30:31]
;> --mcpu tahiti: cycles 2 -> 2
;>   s_waitcnt vmcnt(0) expcnt(0) lgkmcnt(0)
;>   v_xor_b32_e32 v0, 0x80000000, v0
;>   v_xor_b32_e32 v1, 0x80000000, v1
;>   s_setpc_b64 s[30:31]

; gfx900, SelectionDAG: the signs are taken from the wrong bits of the doubles.
define <2 x half> @signs_of_doubles(<2 x double> %signs, <2 x half> %x) {
  %narrow = fptrunc <2 x double> %signs to <2 x half>
  %r = call <2 x half> @llvm.copysign.v2f16(<2 x half> %x, <2 x half> %narrow)
  ret <2 x half> %r
}
;> --mcpu gfx900: cycles 26 -> 3
;>   s_waitcnt vmcnt(0) expcnt(0) lgkmcnt(0)
;>   v_lshrrev_b32_sdwa v3, 16, v1 dst_sel:WORD_0 dst_unused:UNUSED_PRESERVE src0_sel:DWORD src1_sel:DWORD
;>   s_mov_b32 s4, 0x7fff7fff
;>   v_bfi_b32 v0, s4, v4, v3
;>   s_setpc_b64 s[30:31]
;> --mcpu fiji: cycles 26 -> 3
;>   s_waitcnt vmcnt(0) expcnt(0) lgkmcnt(0)
;>   v_mov_b32_sdwa v3, v1 dst_sel:WORD_0 dst_unused:UNUSED_PRESERVE src0_sel:WORD_1
;>   s_mov_b32 s4, 0x7fff7fff
;>   v_bfi_b32 v0, s4, v4, v3
;>   s_setpc_b64 s[30:31]
;> --mcpu tahiti: cycles 32 -> 26
;>   s_waitcnt vmcnt(0) expcnt(0) lgkmcnt(0)
;>   v_min_u32_e32 v0, 1, v0
;>   v_or_b32_e32 v7, v1, v0
;>   v_mov_b32_e32 v6, 0
;>   v_cvt_f32_f64_e32 v0, v[6:7]
;>   v_cvt_f16_f32_e32 v0, v0
;>   v_lshlrev_b32_e32 v0, 16, v0
;>   s_brev_b32 s4, -2
;>   v_bfi_b32 v0, s4, v4, v0
;>   v_min_u32_e32 v1, 1, v2
;>   v_or_b32_e32 v7, v3, v1
;>   v_cvt_f32_f64_e32 v1, v[6:7]
;>   v_cvt_f16_f32_e32 v1, v1
;>   v_lshlrev_b32_e32 v1, 16, v1
;>   v_bfi_b32 v1, s4, v5, v1
;>   s_setpc_b64 s[30:31]

; gfx1100, GlobalISel: the fneg is dropped.
define half @negated_sign(half %x, half %sign) {
  %negated = fneg half %sign
  %r = call half @llvm.copysign.f16(half %x, half %negated)
  ret half %r
}
;> --mcpu gfx900: cycles 3 -> 3
;>   s_waitcnt vmcnt(0) expcnt(0) lgkmcnt(0)
;>   v_not_b32_e32 v1, v1
;>   s_movk_i32 s4, 0x7fff
;>   v_bfi_b32 v0, s4, v0, v1
;>   s_setpc_b64 s[30:31]
;> --mcpu fiji: cycles 3 -> 3
;>   s_waitcnt vmcnt(0) expcnt(0) lgkmcnt(0)
;>   v_not_b32_e32 v1, v1
;>   s_movk_i32 s4, 0x7fff
;>   v_bfi_b32 v0, s4, v0, v1
;>   s_setpc_b64 s[30:31]
;> --mcpu tahiti: cycles 3 -> 2
;>   s_waitcnt vmcnt(0) expcnt(0) lgkmcnt(0)
;>   v_cmp_lt_i32_e32 vcc, -1, v1
;>   v_cndmask_b32_e64 v0, |v0|, -|v0|, vcc
;>   s_setpc_b64 s[30:31]

; gfx1100, GlobalISel: the odd lanes add the half below their own.
define <4 x i8> @lost_addend(<4 x i16> %wide, <4 x i8> %x) {
  %counts = call <4 x i8> @llvm.ctpop.v4i8(<4 x i8> %x)
  %narrow = trunc <4 x i16> %wide to <4 x i8>
  %r = add <4 x i8> %counts, %narrow
  ret <4 x i8> %r
}
;> --mcpu gfx900: cycles 12 -> 12
;>   s_waitcnt vmcnt(0) expcnt(0) lgkmcnt(0)
;>   v_and_b32_e32 v2, 0xff, v2
;>   v_bcnt_u32_b32 v2, v2, 0
;>   v_lshrrev_b32_e32 v6, 16, v0
;>   v_add_u16_e32 v0, v0, v2
;>   v_and_b32_e32 v7, 0xff, v3
;>   v_and_b32_e32 v2, 0xff, v4
;>   v_bcnt_u32_b32 v2, v2, 0
;>   v_add_u16_e32 v2, v1, v2
;>   v_lshrrev_b32_e32 v1, 16, v1
;>   v_and_b32_e32 v3, 0xff, v5
;>   v_bcnt_u32_b32 v3, v3, v1
;>   v_bcnt_u32_b32 v1, v7, v6
;>   s_setpc_b64 s[30:31]
;> --mcpu fiji: cycles 12 -> 12
;>   s_waitcnt vmcnt(0) expcnt(0) lgkmcnt(0)
;>   v_and_b32_e32 v2, 0xff, v2
;>   v_bcnt_u32_b32 v2, v2, 0
;>   v_lshrrev_b32_e32 v6, 16, v0
;>   v_add_u16_e32 v0, v0, v2
;>   v_and_b32_e32 v7, 0xff, v3
;>   v_and_b32_e32 v2, 0xff, v4
;>   v_bcnt_u32_b32 v2, v2, 0
;>   v_add_u16_e32 v2, v1, v2
;>   v_lshrrev_b32_e32 v1, 16, v1
;>   v_and_b32_e32 v3, 0xff, v5
;>   v_bcnt_u32_b32 v3, v3, v1
;>   v_bcnt_u32_b32 v1, v7, v6
;>   s_setpc_b64 s[30:31]
;> --mcpu tahiti: cycles 12 -> 12
;>   s_waitcnt vmcnt(0) expcnt(0) lgkmcnt(0)
;>   v_and_b32_e32 v0, 0xffff, v0
;>   v_and_b32_e32 v4, 0xff, v4
;>   v_bcnt_u32_b32_e32 v0, v4, v0
;>   v_and_b32_e32 v1, 0xffff, v1
;>   v_and_b32_e32 v4, 0xff, v5
;>   v_bcnt_u32_b32_e32 v1, v4, v1
;>   v_and_b32_e32 v2, 0xffff, v2
;>   v_and_b32_e32 v4, 0xff, v6
;>   v_bcnt_u32_b32_e32 v2, v4, v2
;>   v_and_b32_e32 v3, 0xffff, v3
;>   v_and_b32_e32 v4, 0xff, v7
;>   v_bcnt_u32_b32_e32 v3, v4, v3
;>   s_setpc_b64 s[30:31]

; gfx900, both: it rounds to float and then to bfloat.
define bfloat @integer_rounded_twice(i32 %x) {
  %r = sitofp i32 %x to bfloat
  ret bfloat %r
}
;> --mcpu gfx900: cycles 19 -> 18
;>   s_waitcnt vmcnt(0) expcnt(0) lgkmcnt(0)
;>   v_sub_u32_e32 v1, 0, v0
;>   v_max_i32_e32 v1, v0, v1
;>   v_ffbh_u32_e32 v1, v1
;>   v_min_u32_e32 v1, 32, v1
;>   s_movk_i32 s4, 0xff
;>   v_lshrrev_b32_e64 v1, v1, s4
;>   v_and_b32_e32 v2, v0, v1
;>   v_add_u32_e32 v2, v1, v2
;>   v_or_b32_e32 v0, v0, v2
;>   v_bfi_b32 v0, v1, 0, v0
;>   v_cvt_f32_i32_e32 v0, v0
;>   v_and_b32_sdwa v1, 1, v0 dst_sel:DWORD dst_unused:UNUSED_PAD src0_sel:DWORD src1_sel:WORD_1
;>   s_movk_i32 s4, 0x7fff
;>   v_add3_u32 v0, v0, v1, s4
;>   v_lshrrev_b32_e32 v0, 16, v0
;>   s_setpc_b64 s[30:31]
;> --mcpu fiji: cycles 19 -> 18
;>   s_waitcnt vmcnt(0) expcnt(0) lgkmcnt(0)
;>   v_sub_u32_e32 v1, vcc, 0, v0
;>   v_max_i32_e32 v1, v0, v1
;>   v_ffbh_u32_e32 v1, v1
;>   v_min_u32_e32 v1, 32, v1
;>   s_movk_i32 s4, 0xff
;>   v_lshrrev_b32_e64 v1, v1, s4
;>   v_and_b32_e32 v2, v0, v1
;>   v_add_u32_e32 v2, vcc, v1, v2
;>   v_or_b32_e32 v0, v0, v2
;>   v_bfi_b32 v0, v1, 0, v0
;>   v_cvt_f32_i32_e32 v0, v0
;>   v_bfe_u32 v1, v0, 16, 1
;>   v_add_u32_e32 v0, vcc, v0, v1
;>   v_add_u32_e32 v0, vcc, 0x7fff, v0
;>   v_lshrrev_b32_e32 v0, 16, v0
;>   s_setpc_b64 s[30:31]
;> --mcpu tahiti: cycles 19 -> 18
;>   s_waitcnt vmcnt(0) expcnt(0) lgkmcnt(0)
;>   v_sub_i32_e32 v1, vcc, 0, v0
;>   v_max_i32_e32 v1, v0, v1
;>   v_ffbh_u32_e32 v1, v1
;>   v_min_u32_e32 v1, 32, v1
;>   v_lshr_b32_e32 v1, 0xff, v1
;>   v_and_b32_e32 v2, v0, v1
;>   v_add_i32_e32 v2, vcc, v1, v2
;>   v_or_b32_e32 v0, v0, v2
;>   v_bfi_b32 v0, v1, 0, v0
;>   v_cvt_f32_i32_e32 v0, v0
;>   v_bfe_u32 v1, v0, 16, 1
;>   v_add_i32_e32 v0, vcc, v0, v1
;>   v_add_i32_e32 v0, vcc, 0x7fff, v0
;>   v_lshrrev_b32_e32 v0, 16, v0
;>   v_lshlrev_b32_e32 v0, 16, v0
;>   s_setpc_b64 s[30:31]

; gfx900, both: the fused sum is rounded twice.
define bfloat @fma_rounded_twice(bfloat %a, bfloat %b, bfloat %c) {
  %r = call bfloat @llvm.fma.bf16(bfloat %a, bfloat %b, bfloat %c)
  ret bfloat %r
}
;> --mcpu gfx900: cycles 19 -> 18
;>   s_waitcnt vmcnt(0) expcnt(0) lgkmcnt(0)
;>   v_lshlrev_b32_e32 v2, 16, v2
;>   v_lshlrev_b32_e32 v1, 16, v1
;>   v_lshlrev_b32_e32 v0, 16, v0
;>   v_fma_f32 v3, v0, v1, v2
;>   v_fma_f32 v0, v0, v1, -v3
;>   v_add_f32_e32 v1, v2, v0
;>   v_xor_b32_e32 v1, v3, v1
;>   v_ashrrev_i32_e32 v1, 31, v1
;>   v_add_u32_e32 v1, v3, v1
;>   v_or_b32_e32 v1, 1, v1
;>   v_cmp_lg_f32_e64 vcc, v0, -v2
;>   v_cndmask_b32_e32 v0, v3, v1, vcc
;>   v_and_b32_sdwa v1, 1, v0 dst_sel:DWORD dst_unused:UNUSED_PAD src0_sel:DWORD src1_sel:WORD_1
;>   s_movk_i32 s4, 0x7fff
;>   v_add3_u32 v1, v0, v1, s4
;>   v_cmp_o_f32_e32 vcc, v0, v0
;>   v_cndmask_b32_e32 v0, -1, v1, vcc
;>   v_lshrrev_b32_e32 v0, 16, v0
;>   s_setpc_b64 s[30:31]
;> --mcpu fiji: cycles 19 -> 18
;>   s_waitcnt vmcnt(0) expcnt(0) lgkmcnt(0)
;>   v_lshlrev_b32_e32 v2, 16, v2
;>   v_lshlrev_b32_e32 v1, 16, v1
;>   v_lshlrev_b32_e32 v0, 16, v0
;>   v_fma_f32 v3, v0, v1, v2
;>   v_fma_f32 v0, v0, v1, -v3
;>   v_add_f32_e32 v1, v2, v0
;>   v_xor_b32_e32 v1, v3, v1
;>   v_ashrrev_i32_e32 v1, 31, v1
;>   v_add_u32_e32 v1, vcc, v3, v1
;>   v_or_b32_e32 v1, 1, v1
;>   v_cmp_lg_f32_e64 vcc, v0, -v2
;>   v_cndmask_b32_e32 v0, v3, v1, vcc
;>   v_bfe_u32 v1, v0, 16, 1
;>   v_add_u32_e32 v1, vcc, v0, v1
;>   v_add_u32_e32 v1, vcc, 0x7fff, v1
;>   v_cmp_o_f32_e32 vcc, v0, v0
;>   v_cndmask_b32_e32 v0, -1, v1, vcc
;>   v_lshrrev_b32_e32 v0, 16, v0
;>   s_setpc_b64 s[30:31]
;> --mcpu tahiti: cycles 23 -> 22
;>   s_waitcnt vmcnt(0) expcnt(0) lgkmcnt(0)
;>   v_lshrrev_b32_e32 v2, 16, v2
;>   v_lshlrev_b32_e32 v2, 16, v2
;>   v_lshrrev_b32_e32 v1, 16, v1
;>   v_lshlrev_b32_e32 v1, 16, v1
;>   v_lshrrev_b32_e32 v0, 16, v0
;>   v_lshlrev_b32_e32 v0, 16, v0
;>   v_fma_f32 v3, v0, v1, v2
;>   v_fma_f32 v0, v0, v1, -v3
;>   v_add_f32_e32 v1, v2, v0
;>   v_xor_b32_e32 v1, v3, v1
;>   v_ashrrev_i32_e32 v1, 31, v1
;>   v_add_i32_e32 v1, vcc, v3, v1
;>   v_or_b32_e32 v1, 1, v1
;>   v_cmp_lg_f32_e64 vcc, v0, -v2
;>   v_cndmask_b32_e32 v0, v3, v1, vcc
;>   v_bfe_u32 v1, v0, 16, 1
;>   v_add_i32_e32 v1, vcc, v0, v1
;>   v_add_i32_e32 v1, vcc, 0x7fff, v1
;>   v_cmp_o_f32_e32 vcc, v0, v0
;>   v_cndmask_b32_e32 v0, -1, v1, vcc
;>   v_lshrrev_b32_e32 v0, 16, v0
;>   v_lshlrev_b32_e32 v0, 16, v0
;>   s_setpc_b64 s[30:31]

; tahiti, both: it truncates where it should round.
define bfloat @bfloat_not_rounded(float %x) {
  %r = fptrunc float %x to bfloat
  ret bfloat %r
}
;> --mcpu gfx900: cycles 7 -> 6
;>   s_waitcnt vmcnt(0) expcnt(0) lgkmcnt(0)
;>   v_and_b32_sdwa v1, 1, v0 dst_sel:DWORD dst_unused:UNUSED_PAD src0_sel:DWORD src1_sel:WORD_1
;>   s_movk_i32 s4, 0x7fff
;>   v_add3_u32 v1, v0, v1, s4
;>   v_cmp_o_f32_e32 vcc, v0, v0
;>   v_cndmask_b32_e32 v0, -1, v1, vcc
;>   v_lshrrev_b32_e32 v0, 16, v0
;>   s_setpc_b64 s[30:31]
;> --mcpu fiji: cycles 7 -> 6
;>   s_waitcnt vmcnt(0) expcnt(0) lgkmcnt(0)
;>   v_bfe_u32 v1, v0, 16, 1
;>   v_add_u32_e32 v1, vcc, v0, v1
;>   v_add_u32_e32 v1, vcc, 0x7fff, v1
;>   v_cmp_o_f32_e32 vcc, v0, v0
;>   v_cndmask_b32_e32 v0, -1, v1, vcc
;>   v_lshrrev_b32_e32 v0, 16, v0
;>   s_setpc_b64 s[30:31]
;> --mcpu tahiti: cycles 8 -> 7
;>   s_waitcnt vmcnt(0) expcnt(0) lgkmcnt(0)
;>   v_bfe_u32 v1, v0, 16, 1
;>   v_add_i32_e32 v1, vcc, v0, v1
;>   v_add_i32_e32 v1, vcc, 0x7fff, v1
;>   v_cmp_o_f32_e32 vcc, v0, v0
;>   v_cndmask_b32_e32 v0, -1, v1, vcc
;>   v_lshrrev_b32_e32 v0, 16, v0
;>   v_lshlrev_b32_e32 v0, 16, v0
;>   s_setpc_b64 s[30:31]
