; Inputs on which a tempting combine is wrong.
; run: --mcpu gfx900

; a 24-bit multiply drops the masks, so a 32-bit mad may not take over its operands
define i64 @wide_mad_masked(i32 %a, i32 %b, i64 %c) {
  %ma = and i32 %a, 16777215
  %mb = and i32 %b, 16777215
  %x = zext i32 %ma to i64
  %y = zext i32 %mb to i64
  %p = mul i64 %x, %y
  %r = add i64 %p, %c
  ret i64 %r
}
;> --mcpu gfx900: cycles 6 -> 4
;>   s_waitcnt vmcnt(0) expcnt(0) lgkmcnt(0)
;>   v_mul_u32_u24_e32 v4, v0, v1
;>   v_mul_hi_u32_u24_e32 v1, v0, v1
;>   v_add_co_u32_e32 v0, vcc, v2, v4
;>   v_addc_co_u32_e32 v1, vcc, v3, v1, vcc
;>   s_setpc_b64 s[30:31]

; the bytes above an arithmetic shift are sign copies, not bytes of the source or zero
define i32 @shuffle_of_sign_bytes(i32 %a, i32 %b) {
  %s = ashr i32 %a, 24
  %signs = and i32 %s, 65280
  %t = lshr i32 %b, 8
  %byte0 = and i32 %t, 255
  %high = shl i32 %b, 16
  %low = or i32 %signs, %byte0
  %r = or i32 %low, %high
  ret i32 %r
}
;> --mcpu gfx900: cycles 5 -> 3
;>   s_waitcnt vmcnt(0) expcnt(0) lgkmcnt(0)
;>   v_ashrrev_i32_e32 v0, 24, v0
;>   s_mov_b32 s4, 0x1000501
;>   v_perm_b32 v0, v0, v1, s4
;>   s_setpc_b64 s[30:31]

; the plain sum wraps silently, so only the increment may carry
define { i32, i32 } @carry_after_wrap(i32 %a, i32 %b, i32 %p, i32 %q) {
  %first = call { i32, i1 } @llvm.uadd.with.overflow.i32(i32 %p, i32 %q)
  %in = extractvalue { i32, i1 } %first, 1
  %one = zext i1 %in to i32
  %sum = add i32 %a, %b
  %pair = call { i32, i1 } @llvm.uadd.with.overflow.i32(i32 %sum, i32 %one)
  %value = extractvalue { i32, i1 } %pair, 0
  %over = extractvalue { i32, i1 } %pair, 1
  %carry = zext i1 %over to i32
  %r0 = insertvalue { i32, i32 } poison, i32 %value, 0
  %r1 = insertvalue { i32, i32 } %r0, i32 %carry, 1
  ret { i32, i32 } %r1
}
;> --mcpu gfx900: cycles 5 -> 5
;>   s_waitcnt vmcnt(0) expcnt(0) lgkmcnt(0)
;>   v_add_co_u32_e32 v2, vcc, v2, v3
;>   v_cndmask_b32_e64 v2, 0, 1, vcc
;>   v_add_u32_e32 v0, v0, v1
;>   v_add_co_u32_e32 v0, vcc, v2, v0
;>   v_cndmask_b32_e64 v1, 0, 1, vcc
;>   s_setpc_b64 s[30:31]

; a failed ordered inequality does not prove that the value is the constant
define float @constant_or_nan(float %x, float %y) {
  %c = fcmp one float %x, 7.5
  %r = select i1 %c, float %y, float 7.5
  ret float %r
}
;> --mcpu gfx900: cycles 3 -> 3
;>   s_waitcnt vmcnt(0) expcnt(0) lgkmcnt(0)
;>   v_mov_b32_e32 v2, 0x40f00000
;>   v_cmp_lg_f32_e32 vcc, v0, v2
;>   v_cndmask_b32_e32 v0, v2, v1, vcc
;>   s_setpc_b64 s[30:31]

; this select passes a NaN on, where a maximum would give the constant
define amdgpu_ps float @floor_keeps_nan(float %x) {
  %c = fcmp ugt float %x, 2.0
  %r = select i1 %c, float %x, float 2.0
  ret float %r
}
;> --mcpu gfx900: cycles 2 -> 2
;>   v_cmp_nge_f32_e32 vcc, 2.0, v0
;>   v_cndmask_b32_e32 v0, 2.0, v0, vcc

; this select keeps a negative zero, where a maximum would give the positive one
define amdgpu_ps float @floor_keeps_zero_sign(float %x) {
  %c = fcmp ult float %x, 0.0
  %r = select i1 %c, float 0.0, float %x
  ret float %r
}
;> --mcpu gfx900: cycles 2 -> 2
;>   v_cmp_le_f32_e32 vcc, 0, v0
;>   v_cndmask_b32_e32 v0, 0, v0, vcc

; narrow factors can still have a product whose high word is not zero
define i32 @narrow_product_high(i32 %a, i32 %b) {
  %ma = and i32 %a, 1048575
  %sb = lshr i32 %b, 19
  %x = zext i32 %ma to i64
  %y = zext i32 %sb to i64
  %p = mul i64 %x, %y
  %high = lshr i64 %p, 32
  %r = trunc i64 %high to i32
  ret i32 %r
}
;> --mcpu gfx900: cycles 8 -> 3
;>   s_waitcnt vmcnt(0) expcnt(0) lgkmcnt(0)
;>   v_lshrrev_b32_e32 v1, 19, v1
;>   v_and_b32_e32 v0, 0xfffff, v0
;>   v_mul_hi_u32_u24_e32 v0, v0, v1
;>   s_setpc_b64 s[30:31]

; a field as wide as the register would be an extraction of width zero
define i64 @word_wide_field(i64 %x) {
  %s = lshr i64 %x, 11
  %r = and i64 %s, 4294967295
  ret i64 %r
}
;> --mcpu gfx900: cycles 3 -> 2
;>   s_waitcnt vmcnt(0) expcnt(0) lgkmcnt(0)
;>   v_alignbit_b32 v0, v1, v0, 11
;>   v_mov_b32_e32 v1, 0
;>   s_setpc_b64 s[30:31]

; the negation may ignore the sign of zero, but the sum's other user may not
define { float, float } @negation_shares_sum(float %a, float %b, float %k) {
  %sum = fadd float %a, %b
  %n = fneg nsz float %sum
  %p = fmul float %sum, %k
  %r0 = insertvalue { float, float } poison, float %n, 0
  %r1 = insertvalue { float, float } %r0, float %p, 1
  ret { float, float } %r1
}
;> --mcpu gfx900: cycles 3 -> 3
;>   s_waitcnt vmcnt(0) expcnt(0) lgkmcnt(0)
;>   v_add_f32_e32 v0, v0, v1
;>   v_mul_f32_e32 v1, v2, v0
;>   v_mul_f32_e32 v0, -1.0, v0
;>   s_setpc_b64 s[30:31]

; two byte shifts do not add up to byte 2 when the first is narrow and signed
define float @sign_byte_to_float(i16 %h) {
  %s = ashr i16 %h, 8
  %z = zext i16 %s to i32
  %b = lshr i32 %z, 8
  %f = uitofp i32 %b to float
  ret float %f
}
;> --mcpu gfx900: cycles 6 -> 1
;>   s_waitcnt vmcnt(0) expcnt(0) lgkmcnt(0)
;>   v_cvt_f32_ubyte1_sdwa v0, sext(v0) dst_sel:DWORD dst_unused:UNUSED_PAD src0_sel:BYTE_1
;>   s_setpc_b64 s[30:31]

; a mixed mad needs both widths to flush, and here f32 keeps its denormals
define float @mixed_mad_keeps_denormal(half %h, float %k, float %c) "denormal-fp-math"="preserve-sign,preserve-sign" "denormal-fp-math-f32"="ieee,ieee" {
  %x = fpext half %h to float
  %p = fmul float %x, %k
  %r = fadd float %p, %c
  ret float %r
}
;> --mcpu gfx900: cycles 6 -> 6
;>   s_waitcnt vmcnt(0) expcnt(0) lgkmcnt(0)
;>   v_cvt_f32_f16_e32 v0, v0
;>   v_mul_f32_e32 v0, v1, v0
;>   v_add_f32_e32 v0, v2, v0
;>   s_setpc_b64 s[30:31]

; with the minimum first a NaN gives the upper bound, where a median gives the lower
define amdgpu_ps float @clamp_nan_to_upper(float %x) {
  %below = call float @llvm.minnum.f32(float %x, float 4.0)
  %r = call float @llvm.maxnum.f32(float %below, float 0.5)
  ret float %r
}
;> --mcpu gfx900: cycles 2 -> 2
;>   v_min_f32_e32 v0, 4.0, v0
;>   v_max_f32_e32 v0, 0.5, v0

; a product done as a mad must add negative zero to keep its sign
define half @narrowed_product_sign(half %h, float %k) "denormal-fp-math"="preserve-sign,preserve-sign" {
  %x = fpext half %h to float
  %p = fmul float %x, %k
  %r = fptrunc float %p to half
  ret half %r
}
;> --mcpu gfx900: cycles 9 -> 9
;>   s_waitcnt vmcnt(0) expcnt(0) lgkmcnt(0)
;>   v_cvt_f32_f16_e32 v0, v0
;>   v_mul_f32_e32 v0, v1, v0
;>   v_cvt_f16_f32_e32 v0, v0
;>   s_setpc_b64 s[30:31]

; many sign bits are not many zero bits, so the unsigned extraction stays
define i32 @unsigned_field_of_signed(i32 %x) {
  %s = ashr i32 %x, 22
  %r = call i32 @llvm.amdgcn.ubfe.i32(i32 %s, i32 0, i32 12)
  ret i32 %r
}
;> --mcpu gfx900: cycles 2 -> 2
;>   s_waitcnt vmcnt(0) expcnt(0) lgkmcnt(0)
;>   v_ashrrev_i32_e32 v0, 22, v0
;>   v_and_b32_e32 v0, 0xfff, v0
;>   s_setpc_b64 s[30:31]

; the most negative byte over minus one needs a ninth bit
define i32 @quotient_outgrows_operands(i32 %a, i32 %b) {
  %x = ashr i32 %a, 24
  %y = ashr i32 %b, 30
  %d = or i32 %y, 1
  %r = sdiv i32 %x, %d
  ret i32 %r
}
;> --mcpu gfx900: cycles 28 -> 17
;>   s_waitcnt vmcnt(0) expcnt(0) lgkmcnt(0)
;>   v_sub_u32_sdwa v2, 0, sext(v0) dst_sel:DWORD dst_unused:UNUSED_PAD src0_sel:DWORD src1_sel:BYTE_3
;>   v_max_i32_sdwa v2, sext(v0), v2 dst_sel:DWORD dst_unused:UNUSED_PAD src0_sel:BYTE_3 src1_sel:DWORD
;>   v_cvt_f32_ubyte0_e32 v2, v2
;>   v_add_f32_e32 v2, 0.5, v2
;>   v_rcp_f32_e32 v3, 1.0
;>   v_mul_f32_e32 v2, v3, v2
;>   v_cvt_u32_f32_e32 v2, v2
;>   v_xor_b32_e32 v0, v0, v1
;>   v_ashrrev_i32_e32 v0, 31, v0
;>   v_xor_b32_e32 v1, v2, v0
;>   v_sub_u32_e32 v0, v1, v0
;>   s_setpc_b64 s[30:31]

; two equal words are not the 64-bit inline constant of that value
define i32 @equal_words_constant(i32 %lo, i32 %hi, i32 %a, i32 %b) {
  %l = and i32 %lo, 3
  %h = and i32 %hi, 3
  %v0 = insertelement <2 x i32> poison, i32 %l, i32 0
  %v1 = insertelement <2 x i32> %v0, i32 %h, i32 1
  %x = bitcast <2 x i32> %v1 to i64
  %c = icmp ugt i64 %x, 8589934594
  %r = select i1 %c, i32 %a, i32 %b
  ret i32 %r
}
;> --mcpu gfx900: cycles 6 -> 5
;>   s_waitcnt vmcnt(0) expcnt(0) lgkmcnt(0)
;>   v_and_b32_e32 v0, 3, v0
;>   v_and_b32_e32 v1, 3, v1
;>   v_cmp_lt_u32_e32 vcc, 2, v0
;>   v_subb_co_u32_e32 v0, vcc, 2, v1, vcc
;>   v_cndmask_b32_e32 v0, v3, v2, vcc
;>   s_setpc_b64 s[30:31]
