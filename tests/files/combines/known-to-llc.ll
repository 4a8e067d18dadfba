; Kinds of code that llc has a combine for.
; run: --mcpu gfx900

; a minimum that passes NaNs on needs no quiet operands
define float @spread(float %a, float %b) {
  %hi = call float @llvm.maximum.f32(float %a, float %b)
  %lo = call float @llvm.minimum.f32(float %a, float %b)
  %r = fsub float %hi, %lo
  ret float %r
}
;> --mcpu gfx900: cycles 6 -> 6
;>   s_waitcnt vmcnt(0) expcnt(0) lgkmcnt(0)
;>   v_min_f32_e32 v2, v0, v1
;>   v_cmp_o_f32_e32 vcc, v0, v1
;>   v_cndmask_b32_e32 v2, -1, v2, vcc
;>   v_max_f32_e32 v0, v0, v1
;>   v_cndmask_b32_e32 v0, -1, v0, vcc
;>   v_sub_f32_e32 v0, v0, v2
;>   s_setpc_b64 s[30:31]

; the steps of a lowered operation are packed too
define <2 x i16> @pair_distance(<2 x i16> %a, <2 x i16> %b) {
  %d = sub <2 x i16> %a, %b
  %r = call <2 x i16> @llvm.abs.v2i16(<2 x i16> %d, i1 false)
  ret <2 x i16> %r
}
;> --mcpu gfx900: cycles 3 -> 3
;>   s_waitcnt vmcnt(0) expcnt(0) lgkmcnt(0)
;>   v_pk_sub_u16 v2, v1, v0
;>   v_pk_sub_u16 v0, v0, v1
;>   v_pk_max_i16 v0, v0, v2
;>   s_setpc_b64 s[30:31]

; copysign reads a sign from before a conversion
define half @step_like_slope(half %step, double %slope, half %at) {
  %s = fptrunc double %slope to half
  %d = call half @llvm.copysign.f16(half %step, half %s)
  %r = fadd half %at, %d
  ret half %r
}
;> --mcpu gfx900: cycles 14 -> 4
;>   s_waitcnt vmcnt(0) expcnt(0) lgkmcnt(0)
;>   v_lshrrev_b32_e32 v1, 16, v2
;>   s_movk_i32 s4, 0x7fff
;>   v_bfi_b32 v1, s4, v0, v1
;>   v_add_f16_e32 v0, v3, v1
;>   s_setpc_b64 s[30:31]

; narrow saturating sums are limited once each
define i8 @mix_samples(i8 %a, i8 %b, i8 %c) {
  %s = call i8 @llvm.sadd.sat.i8(i8 %a, i8 %b)
  %r = call i8 @llvm.sadd.sat.i8(i8 %s, i8 %c)
  ret i8 %r
}
;> --mcpu gfx900: cycles 6 -> 6
;>   s_waitcnt vmcnt(0) expcnt(0) lgkmcnt(0)
;>   v_add_u32_sdwa v0, sext(v0), sext(v1) dst_sel:DWORD dst_unused:UNUSED_PAD src0_sel:BYTE_0 src1_sel:BYTE_0
;>   s_movk_i32 s4, 0x7f
;>   v_mov_b32_e32 v1, 0xffffff80
;>   v_med3_i32 v0, v0, v1, s4
;>   v_add_u32_sdwa v0, v0, sext(v2) dst_sel:DWORD dst_unused:UNUSED_PAD src0_sel:DWORD src1_sel:BYTE_0
;>   v_med3_i32 v0, v1, v0, s4
;>   s_setpc_b64 s[30:31]

; compares with one bound merge, whichever way round they are
define amdgpu_ps float @shade_if_any_below(float %r, float %g, float %floor, float %dark, float %light) {
  %c0 = fcmp olt float %r, %floor
  %c1 = fcmp ogt float %floor, %g
  %any = or i1 %c0, %c1
  %v = select i1 %any, float %dark, float %light
  ret float %v
}
;> --mcpu gfx900: cycles 4 -> 3
;>   v_min_f32_e32 v0, v0, v1
;>   v_cmp_lt_f32_e32 vcc, v0, v2
;>   v_cndmask_b32_e32 v0, v4, v3, vcc

; a select with nnan and nsz is a minimum
define float @nearer_hit(float %best, float %origin, float %step) {
  %t = fadd float %origin, %step
  %keep = fcmp ult float %best, %t
  %r = select nnan nsz i1 %keep, float %best, float %t
  ret float %r
}
;> --mcpu gfx900: cycles 3 -> 2
;>   s_waitcnt vmcnt(0) expcnt(0) lgkmcnt(0)
;>   v_add_f32_e32 v1, v1, v2
;>   v_min_f32_e32 v0, v0, v1
;>   s_setpc_b64 s[30:31]

; a product is computed negated, and its other reader undoes that
define <2 x float> @force_and_reaction(float %mass, float %pull, float %dt) {
  %f = fmul float %mass, %pull
  %back = fneg float %f
  %impulse = fmul float %f, %dt
  %v = insertelement <2 x float> poison, float %back, i32 0
  %r = insertelement <2 x float> %v, float %impulse, i32 1
  ret <2 x float> %r
}
;> --mcpu gfx900: cycles 3 -> 2
;>   s_waitcnt vmcnt(0) expcnt(0) lgkmcnt(0)
;>   v_mul_f32_e64 v0, v0, -v1
;>   v_mul_f32_e64 v1, v2, -v0
;>   s_setpc_b64 s[30:31]

; a signed field of a half is one bfe
define half @signed_five_bits(i16 %texel) {
  %up = shl i16 %texel, 11
  %field = ashr i16 %up, 11
  %r = sitofp i16 %field to half
  ret half %r
}
;> --mcpu gfx900: cycles 3 -> 2
;>   s_waitcnt vmcnt(0) expcnt(0) lgkmcnt(0)
;>   v_bfe_i32 v0, v0, 0, 5
;>   v_cvt_f16_i16_e32 v0, v0
;>   s_setpc_b64 s[30:31]

; a product with a chosen power of two is an ldexp
define float @rescale_if_large(float %x, float %limit) {
  %large = fcmp ogt float %x, %limit
  %k = select i1 %large, float -32.0, float -512.0
  %r = fmul float %x, %k
  ret float %r
}
;> --mcpu gfx900: cycles 5 -> 3
;>   s_waitcnt vmcnt(0) expcnt(0) lgkmcnt(0)
;>   v_cmp_lt_f32_e32 vcc, v1, v0
;>   v_cndmask_b32_e64 v1, 9, 5, vcc
;>   v_ldexp_f32 v0, -v0, v1
;>   s_setpc_b64 s[30:31]

; two shifts merge across logic with a constant
define amdgpu_ps i32 @tagged_slot_offset(i32 inreg %slot) {
  %a = shl i32 %slot, 3
  %tagged = or i32 %a, 21
  %r = shl i32 %tagged, 4
  ret i32 %r
}
;> --mcpu gfx900: cycles 3 -> 2
;>   s_lshl_b32 s0, s0, 7
;>   s_or_b32 s0, s0, 0x150

; a narrow funnel shift by a constant is two shifts
define i16 @crc16_turn(i16 %state, i16 %next, i16 %key) {
  %t = call i16 @llvm.fshl.i16(i16 %state, i16 %next, i16 3)
  %r = mul i16 %t, %key
  ret i16 %r
}
;> --mcpu gfx900: cycles 4 -> 4
;>   s_waitcnt vmcnt(0) expcnt(0) lgkmcnt(0)
;>   v_lshrrev_b16_e32 v1, 13, v1
;>   v_lshlrev_b32_e32 v0, 3, v0
;>   v_or_b32_e32 v0, v0, v1
;>   v_mul_lo_u16_e32 v0, v2, v0
;>   s_setpc_b64 s[30:31]

; x * (y + 1) is one mad
define i16 @scale_by_alpha(i16 %channel, i16 %alpha) {
  %a = add i16 %alpha, 1
  %p = mul i16 %a, %channel
  %r = lshr i16 %p, 8
  ret i16 %r
}
;> --mcpu gfx900: cycles 3 -> 2
;>   s_waitcnt vmcnt(0) expcnt(0) lgkmcnt(0)
;>   v_mad_legacy_u16 v0, v0, v1, v0
;>   v_lshrrev_b16_e32 v0, 8, v0
;>   s_setpc_b64 s[30:31]

; a sum overflows where it differs from the saturated one
define i32 @sum_or_fallback(i32 %a, i32 %b, i32 %fallback) {
  %s = call { i32, i1 } @llvm.sadd.with.overflow.i32(i32 %a, i32 %b)
  %sum = extractvalue { i32, i1 } %s, 0
  %over = extractvalue { i32, i1 } %s, 1
  %r = select i1 %over, i32 %fallback, i32 %sum
  ret i32 %r
}
;> --mcpu gfx900: cycles 4 -> 4
;>   s_waitcnt vmcnt(0) expcnt(0) lgkmcnt(0)
;>   v_add_i32 v3, v0, v1 clamp
;>   v_add_u32_e32 v0, v0, v1
;>   v_cmp_ne_u32_e32 vcc, v0, v3
;>   v_cndmask_b32_e32 v0, v0, v2, vcc
;>   s_setpc_b64 s[30:31]

; a divisor with one bit needs no reciprocal
define i32 @place_in_tile(i32 %x, i32 %level) {
  %tile = shl i32 8, %level
  %r = urem i32 %x, %tile
  ret i32 %r
}
;> --mcpu gfx900: cycles 37 -> 2
;>   s_waitcnt vmcnt(0) expcnt(0) lgkmcnt(0)
;>   v_lshl_add_u32 v1, 8, v1, -1
;>   v_and_b32_e32 v0, v0, v1
;>   s_setpc_b64 s[30:31]

; the scalar unit shifts a half as a word
define amdgpu_ps i16 @lane_mask_16(i16 inreg %pattern, i16 inreg %at, i16 inreg %keep) {
  %m = shl i16 %pattern, %at
  %r = and i16 %m, %keep
  ret i16 %r
}
;> --mcpu gfx900: cycles 4 -> 2
;>   s_lshl_b32 s0, s0, s1
;>   s_and_b32 s0, s2, s0

; a count whose zero is poison needs no guard
define i8 @byte_exponent(i8 %a, i8 %b) {
  %x = or i8 %a, %b
  %r = call i8 @llvm.ctlz.i8(i8 %x, i1 true)
  ret i8 %r
}
;> --mcpu gfx900: cycles 2 -> 2
;>   s_waitcnt vmcnt(0) expcnt(0) lgkmcnt(0)
;>   v_or_b32_sdwa v0, v0, v1 dst_sel:BYTE_3 dst_unused:UNUSED_PAD src0_sel:DWORD src1_sel:DWORD
;>   v_ffbh_u32_e32 v0, v0
;>   s_setpc_b64 s[30:31]

; complementary constants are chosen by a spread sign
define i32 @limit_toward(i32 %a, i32 %b) {
  %d = sub i32 %a, %b
  %negative = icmp slt i32 %d, 0
  %r = select i1 %negative, i32 -32768, i32 32767
  ret i32 %r
}
;> --mcpu gfx900: cycles 5 -> 3
;>   s_waitcnt vmcnt(0) expcnt(0) lgkmcnt(0)
;>   v_sub_u32_e32 v0, v0, v1
;>   v_ashrrev_i32_e32 v0, 31, v0
;>   v_xor_b32_e32 v0, 0x7fff, v0
;>   s_setpc_b64 s[30:31]

; with nnan the upper bound may come first
define float @coverage(float %distance, float %width) {
  %t = fmul float %distance, %width
  %upper = call nnan float @llvm.minnum.f32(float %t, float 1.0)
  %r = call nnan float @llvm.maxnum.f32(float %upper, float 0.0)
  ret float %r
}
;> --mcpu gfx900: cycles 3 -> 1
;>   s_waitcnt vmcnt(0) expcnt(0) lgkmcnt(0)
;>   v_mul_f32_e64 v0, v0, v1 clamp
;>   s_setpc_b64 s[30:31]

; a median of numbers is one med3
define float @despeckle(float %left, float %here, float %right, float %gain) {
  %hi = call nnan float @llvm.maxnum.f32(float %left, float %right)
  %lo = call nnan float @llvm.minnum.f32(float %left, float %right)
  %capped = call nnan float @llvm.minnum.f32(float %here, float %hi)
  %mid = call nnan float @llvm.maxnum.f32(float %capped, float %lo)
  %r = fmul float %mid, %gain
  ret float %r
}
;> --mcpu gfx900: cycles 5 -> 2
;>   s_waitcnt vmcnt(0) expcnt(0) lgkmcnt(0)
;>   v_med3_f32 v1, v0, v2, v1
;>   v_mul_f32_e32 v0, v3, v1
;>   s_setpc_b64 s[30:31]

; only the high word of an f64 need become a NaN
define double @wide_maximum(double %a, double %b) {
  %r = call double @llvm.maximum.f64(double %a, double %b)
  ret double %r
}
;> --mcpu gfx900: cycles 17 -> 15
;>   s_waitcnt vmcnt(0) expcnt(0) lgkmcnt(0)
;>   v_min_u32_e32 v4, 1, v2
;>   v_lshl_or_b32 v4, v3, 1, v4
;>   v_min_u32_e32 v5, 1, v0
;>   v_lshl_or_b32 v5, v1, 1, v5
;>   v_max_u32_e32 v4, v5, v4
;>   v_max_f64 v[0:1], v[0:1], v[2:3]
;>   v_cmp_ge_u32_e32 vcc, 0xffe00000, v4
;>   v_cndmask_b32_e32 v1, -1, v1, vcc
;>   s_setpc_b64 s[30:31]

; both lanes of a minimum are one instruction
define <2 x half> @packed_minimum(<2 x half> %a, <2 x half> %b) {
  %r = call <2 x half> @llvm.minimum.v2f16(<2 x half> %a, <2 x half> %b)
  ret <2 x half> %r
}
;> --mcpu gfx900: cycles 5 -> 5
;>   s_waitcnt vmcnt(0) expcnt(0) lgkmcnt(0)
;>   v_pk_min_f16 v2, v0, v1
;>   v_cmp_o_f16_e64 s[4:5], v0, v1
;>   v_cmp_u_f16_sdwa vcc, v0, v1 src0_sel:WORD_1 src1_sel:WORD_1
;>   v_cndmask_b32_e64 v0, -1, v2, s[4:5]
;>   v_cndmask_b32_sdwa v0, v2, -1, vcc dst_sel:WORD_1 dst_unused:UNUSED_PRESERVE src0_sel:WORD_1 src1_sel:DWORD
;>   s_setpc_b64 s[30:31]

; nnan on a select says nothing of the value that it passes over, which may signal
define float @passed_over(float %a, float %b) {
  %c = fcmp olt float %a, %b
  %r = select nnan nsz i1 %c, float %a, float %b
  ret float %r
}
;> --mcpu gfx900: cycles 2 -> 2
;>   s_waitcnt vmcnt(0) expcnt(0) lgkmcnt(0)
;>   v_cmp_lt_f32_e32 vcc, v0, v1
;>   v_cndmask_b32_e32 v0, v1, v0, vcc
;>   s_setpc_b64 s[30:31]

; a test for a multiple needs no quotient
define i1 @is_multiple(i32 %x) {
  %rest = urem i32 %x, 12
  %r = icmp eq i32 %rest, 0
  ret i1 %r
}
;> --mcpu gfx900: cycles 13 -> 8
;>   s_waitcnt vmcnt(0) expcnt(0) lgkmcnt(0)
;>   s_mov_b32 s4, 0xaaaaaaab
;>   v_mad_u64_u32 v[0:1], vcc, v0, s4, 0
;>   v_alignbit_b32 v0, v0, v0, 2
;>   v_cmp_ge_u32_e32 vcc, 0x15555555, v0
;>   v_cndmask_b32_e64 v0, 0, 1, vcc
;>   s_setpc_b64 s[30:31]

; an exact quotient is a shift and a product
define amdgpu_ps i32 @elements(i32 inreg %bytes) {
  %r = sdiv exact i32 %bytes, 24
  ret i32 %r
}
;> --mcpu gfx900: cycles 4 -> 2
;>   s_ashr_i32 s0, s0, 3
;>   s_mul_i32 s0, s0, 0xaaaaaaab

; a shift that loses nothing is undone
define i64 @undone(i64 %x) {
  %up = shl nsw i64 %x, 5
  %r = ashr i64 %up, 5
  ret i64 %r
}
;> --mcpu gfx900: cycles 4 -> 0
;>   s_waitcnt vmcnt(0) expcnt(0) lgkmcnt(0)
;>   s_setpc_b64 s[30:31]

; a disjoint or joins a sum
define i32 @joined(i32 %a, i32 %b, i32 %c) {
  %t = or disjoint i32 %a, %b
  %r = add i32 %t, %c
  ret i32 %r
}
;> --mcpu gfx900: cycles 2 -> 1
;>   s_waitcnt vmcnt(0) expcnt(0) lgkmcnt(0)
;>   v_add3_u32 v0, v0, v1, v2
;>   s_setpc_b64 s[30:31]

; reassoc puts the plain term first, so that both products fuse
define float @regrouped(float %a, float %b, float %c, float %d, float %e) {
  %p = fmul fast float %a, %b
  %q = fmul fast float %c, %d
  %s = fadd fast float %p, %q
  %r = fadd fast float %s, %e
  ret float %r
}
;> --mcpu gfx900: cycles 2 -> 2
;>   s_waitcnt vmcnt(0) expcnt(0) lgkmcnt(0)
;>   v_fma_f32 v4, v0, v1, v4
;>   v_fma_f32 v0, v2, v3, v4
;>   s_setpc_b64 s[30:31]

; with nsz, halving is an output modifier
define amdgpu_ps half @mean(half %a, half %b) "denormal-fp-math"="preserve-sign,preserve-sign" {
  %s = fadd half %a, %b
  %r = fmul nsz half %s, 0.5
  ret half %r
}
;> --mcpu gfx900: cycles 2 -> 1
;>   v_add_f16_e64 v0, v0, v1 div:2

; an output modifier goes with a clamp
define amdgpu_ps float @doubled_and_clamped(float %a, float %b) "denormal-fp-math"="preserve-sign,preserve-sign" {
  %s = fsub float %a, %b
  %d = fmul float %s, 2.0
  %l = call float @llvm.maxnum.f32(float %d, float 0.0)
  %r = call float @llvm.minnum.f32(float %l, float 1.0)
  ret float %r
}
;> --mcpu gfx900: cycles 4 -> 1
;>   v_sub_f32_e64 v0, v0, v1 clamp mul:2

; a mixed mad writes either half
define <2 x half> @both_halves(<2 x float> %a, <2 x float> %b, <2 x float> %c) "denormal-fp-math"="preserve-sign,preserve-sign" {
  %m = call <2 x float> @llvm.fmuladd.v2f32(<2 x float> %a, <2 x float> %b, <2 x float> %c)
  %r = fptrunc <2 x float> %m to <2 x half>
  ret <2 x half> %r
}
;> --mcpu gfx900: cycles 12 -> 2
;>   s_waitcnt vmcnt(0) expcnt(0) lgkmcnt(0)
;>   v_mad_mixlo_f16 v0, v0, v2, v4
;>   v_mad_mixhi_f16 v0, v1, v3, v5
;>   s_setpc_b64 s[30:31]

; one lane reads an inline constant, and the other the zeros above it
define <2 x half> @one_lane(<2 x half> %a) {
  %r = fmul <2 x half> %a, <half 0.0, half 4.0>
  ret <2 x half> %r
}
;> --mcpu gfx900: cycles 1 -> 1
;>   s_waitcnt vmcnt(0) expcnt(0) lgkmcnt(0)
;>   v_pk_mul_f16 v0, v0, 4.0 op_sel:[0,1] op_sel_hi:[1,0]
;>   s_setpc_b64 s[30:31]

; the scalar unit extends a half to 64 bits at once
define amdgpu_ps i64 @extended(i16 inreg %a) {
  %r = sext i16 %a to i64
  ret i64 %r
}
;> --mcpu gfx900: cycles 1 -> 1
;>   s_bfe_i64 s[0:1], s[0:1], 0x100000

; the scalar unit takes two words at once
define amdgpu_ps <2 x i32> @two_words(<2 x i32> inreg %a, <2 x i32> inreg %b) {
  %r = xor <2 x i32> %a, %b
  ret <2 x i32> %r
}
;> --mcpu gfx900: cycles 1 -> 1
;>   s_xor_b64 s[0:1], s[0:1], s[2:3]

; a signed 64-bit integer is normalised as it is
define float @from_long(i64 %a) {
  %r = sitofp i64 %a to float
  ret float %r
}
;> --mcpu gfx900: cycles 15 -> 14
;>   s_waitcnt vmcnt(0) expcnt(0) lgkmcnt(0)
;>   v_alignbit_b32 v2, v1, v0, 31
;>   v_xor_b32_e32 v2, v1, v2
;>   v_ffbh_u32_e32 v2, v2
;>   v_min_u32_e32 v2, 32, v2
;>   v_lshlrev_b64 v[0:1], v2, v[0:1]
;>   v_min_u32_e32 v0, 1, v0
;>   v_or_b32_e32 v0, v1, v0
;>   v_cvt_f32_i32_e32 v0, v0
;>   v_sub_u32_e32 v1, 32, v2
;>   v_ldexp_f32 v0, v0, v1
;>   s_setpc_b64 s[30:31]

; a half that went by way of a double needs no second rounding
define half @half_through_double(float %x) {
  %wide = fpext float %x to double
  %r = fptrunc double %wide to half
  ret half %r
}
;> --mcpu gfx900: cycles 15 -> 4
;>   s_waitcnt vmcnt(0) expcnt(0) lgkmcnt(0)
;>   v_cvt_f16_f32_e32 v0, v0
;>   s_setpc_b64 s[30:31]

; the instruction that makes the low word clears the high one
define amdgpu_ps <2 x i32> @masked_pair(i64 inreg %x) {
  %masked = and i64 %x, 127
  %r = bitcast i64 %masked to <2 x i32>
  ret <2 x i32> %r
}
;> --mcpu gfx900: cycles 1 -> 1
;>   s_and_b64 s[0:1], s[0:1], 0x7f

; the scalar unit chooses twice
define amdgpu_ps i32 @either(i32 inreg %x, i32 inreg %y, i32 inreg %z) {
  %first = icmp eq i32 %x, %y
  %second = icmp eq i32 %x, %z
  %any = or i1 %first, %second
  %r = select i1 %any, i32 7, i32 9
  ret i32 %r
}
;> --mcpu gfx900: cycles 6 -> 4
;>   s_cmp_eq_u32 s0, s2
;>   s_cselect_b32 s2, 7, 9
;>   s_cmp_eq_u32 s0, s1
;>   s_cselect_b32 s0, 7, s2
