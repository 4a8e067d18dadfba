; Small idioms that have a short form.
; run: --mcpu gfx900

; two signed halves saturate to bytes in one instruction
define i16 @saturate_pair(<2 x i16> %v) {
  %above = call <2 x i16> @llvm.smax.v2i16(<2 x i16> %v, <2 x i16> zeroinitializer)
  %within = call <2 x i16> @llvm.smin.v2i16(<2 x i16> %above, <2 x i16> <i16 255, i16 255>)
  %bytes = trunc <2 x i16> %within to <2 x i8>
  %r = bitcast <2 x i8> %bytes to i16
  ret i16 %r
}
;> --mcpu gfx900: cycles 6 -> 1
;>   s_waitcnt vmcnt(0) expcnt(0) lgkmcnt(0)
;>   v_sat_pk_u8_i16_e32 v0, v0
;>   s_setpc_b64 s[30:31]

; one bit of a scalar pair is set in place
define amdgpu_ps i64 @mark_bit_wide(i64 inreg %flags, i32 inreg %n) {
  %at = zext i32 %n to i64
  %bit = shl i64 1, %at
  %r = or i64 %bit, %flags
  ret i64 %r
}
;> --mcpu gfx900: cycles 1 -> 1
;>   s_bitset1_b64 s[0:1], s2

; one scalar bit is cleared in place, and the instruction wraps the index itself
define amdgpu_ps i32 @drop_bit(i32 inreg %flags, i32 inreg %n) {
  %at = and i32 %n, 31
  %bit = shl i32 1, %at
  %keep = xor i32 %bit, -1
  %r = and i32 %keep, %flags
  ret i32 %r
}
;> --mcpu gfx900: cycles 2 -> 1
;>   s_bitset0_b32 s0, s1

; the width less the set bits is the count of clear bits
define amdgpu_ps i32 @free_slots(i64 inreg %used) {
  %ones = call i64 @llvm.ctpop.i64(i64 %used)
  %n = trunc i64 %ones to i32
  %r = sub i32 64, %n
  ret i32 %r
}
;> --mcpu gfx900: cycles 1 -> 1
;>   s_bcnt0_i32_b64 s0, s[0:1]

; a field of a 16-bit value is still one 32-bit extraction
define i16 @green_of_565(i16 %pixel) {
  %s = lshr i16 %pixel, 5
  %r = and i16 %s, 63
  ret i16 %r
}
;> --mcpu gfx900: cycles 2 -> 1
;>   s_waitcnt vmcnt(0) expcnt(0) lgkmcnt(0)
;>   v_bfe_u32 v0, v0, 5, 6
;>   s_setpc_b64 s[30:31]

; three masks that partition the word are two nested inserts
define i32 @merge_three_fields(i32 %a, i32 %b, i32 %c) {
  %low = and i32 %a, 7
  %middle = and i32 %b, 56
  %high = and i32 %c, -64
  %both = or i32 %low, %middle
  %r = or i32 %both, %high
  ret i32 %r
}
;> --mcpu gfx900: cycles 4 -> 2
;>   s_waitcnt vmcnt(0) expcnt(0) lgkmcnt(0)
;>   v_bfi_b32 v1, 7, v0, v1
;>   v_bfi_b32 v0, 63, v1, v2
;>   s_setpc_b64 s[30:31]

; a byte shuffle with a zero byte is still one permute
define i32 @shuffle_with_gap(i32 %a, i32 %b) {
  %a2 = lshr i32 %a, 16
  %byte0 = and i32 %a2, 255
  %b0 = shl i32 %b, 8
  %byte1 = and i32 %b0, 65280
  %a1 = shl i32 %a, 16
  %byte3 = and i32 %a1, -16777216
  %low = or i32 %byte0, %byte1
  %r = or i32 %low, %byte3
  ret i32 %r
}
;> --mcpu gfx900: cycles 6 -> 2
;>   s_waitcnt vmcnt(0) expcnt(0) lgkmcnt(0)
;>   s_mov_b32 s4, 0x10c0402
;>   v_perm_b32 v0, v1, v0, s4
;>   s_setpc_b64 s[30:31]

; a negated select negates both of its sources for free
define float @negated_choice(float %a, float %b, i32 %i, i32 %n) {
  %c = icmp ult i32 %i, %n
  %s = select i1 %c, float %a, float %b
  %r = fneg float %s
  ret float %r
}
;> --mcpu gfx900: cycles 3 -> 2
;>   s_waitcnt vmcnt(0) expcnt(0) lgkmcnt(0)
;>   v_cmp_lt_u32_e32 vcc, v2, v3
;>   v_cndmask_b32_e64 v0, -v1, -v0, vcc
;>   s_setpc_b64 s[30:31]

; the opposite of another value's sign needs neither a flip nor a mask
define float @opposite_sign(float %size, float %from) {
  %n = fneg float %from
  %r = call float @llvm.copysign.f32(float %size, float %n)
  ret float %r
}
;> --mcpu gfx900: cycles 3 -> 2
;>   s_waitcnt vmcnt(0) expcnt(0) lgkmcnt(0)
;>   v_cmp_lt_i32_e32 vcc, -1, v1
;>   v_cndmask_b32_e64 v0, |v0|, -|v0|, vcc
;>   s_setpc_b64 s[30:31]

; a balanced tree over eight values regroups in threes
define i32 @largest_of_eight(i32 %a, i32 %b, i32 %c, i32 %d, i32 %e, i32 %f, i32 %g, i32 %h) {
  %ab = call i32 @llvm.smax.i32(i32 %a, i32 %b)
  %cd = call i32 @llvm.smax.i32(i32 %c, i32 %d)
  %ef = call i32 @llvm.smax.i32(i32 %e, i32 %f)
  %gh = call i32 @llvm.smax.i32(i32 %g, i32 %h)
  %left = call i32 @llvm.smax.i32(i32 %ab, i32 %cd)
  %right = call i32 @llvm.smax.i32(i32 %ef, i32 %gh)
  %r = call i32 @llvm.smax.i32(i32 %left, i32 %right)
  ret i32 %r
}
;> --mcpu gfx900: cycles 5 -> 4
;>   s_waitcnt vmcnt(0) expcnt(0) lgkmcnt(0)
;>   v_max_i32_e32 v0, v0, v1
;>   v_max3_i32 v3, v2, v0, v3
;>   v_max3_i32 v5, v4, v3, v5
;>   v_max3_i32 v0, v6, v5, v7
;>   s_setpc_b64 s[30:31]

; sign modifiers make the class mask inline, and the infinite value supplies the constant
define float @keep_infinity(float %x, float %otherwise) {
  %size = call float @llvm.fabs.f32(float %x)
  %c = fcmp oeq float %size, 0x7FF0000000000000
  %r = select i1 %c, float 0xFFF0000000000000, float %otherwise
  ret float %r
}
;> --mcpu gfx900: cycles 3 -> 2
;>   s_waitcnt vmcnt(0) expcnt(0) lgkmcnt(0)
;>   v_cmp_class_f32_e64 vcc, -|v0|, 4
;>   v_cndmask_b32_e64 v0, v1, -|v0|, vcc
;>   s_setpc_b64 s[30:31]

; a bound that is a multiple of 2^32 looks at the high word only
define i32 @below_high_bound(i64 %x, i32 %a, i32 %b) {
  %c = icmp ult i64 %x, 21474836480
  %r = select i1 %c, i32 %a, i32 %b
  ret i32 %r
}
;> --mcpu gfx900: cycles 4 -> 2
;>   s_waitcnt vmcnt(0) expcnt(0) lgkmcnt(0)
;>   v_cmp_gt_u32_e32 vcc, 5, v1
;>   v_cndmask_b32_e32 v0, v3, v2, vcc
;>   s_setpc_b64 s[30:31]

; a three-operand instruction reads high halves through op_sel
define half @fma_of_high_lanes(<2 x half> %a, <2 x half> %b, half %c) {
  %x = extractelement <2 x half> %a, i32 1
  %y = extractelement <2 x half> %b, i32 1
  %r = call half @llvm.fma.f16(half %x, half %y, half %c)
  ret half %r
}
;> --mcpu gfx900: cycles 1 -> 1
;>   s_waitcnt vmcnt(0) expcnt(0) lgkmcnt(0)
;>   v_fma_f16 v0, v0, v1, v2 op_sel:[1,1,0,0]
;>   s_setpc_b64 s[30:31]

; a wrapped 64-bit sum has left its carry in the flag already
define { i64, i32 } @count_wraps(i64 %total, i32 %wraps, i64 %step) {
  %sum = add i64 %total, %step
  %c = icmp ult i64 %sum, %total
  %one = zext i1 %c to i32
  %more = add i32 %wraps, %one
  %r0 = insertvalue { i64, i32 } poison, i64 %sum, 0
  %r1 = insertvalue { i64, i32 } %r0, i32 %more, 1
  ret { i64, i32 } %r1
}
;> --mcpu gfx900: cycles 6 -> 3
;>   s_waitcnt vmcnt(0) expcnt(0) lgkmcnt(0)
;>   v_add_co_u32_e32 v0, vcc, v0, v3
;>   v_addc_co_u32_e32 v1, vcc, v1, v4, vcc
;>   v_addc_co_u32_e32 v2, vcc, 0, v2, vcc
;>   s_setpc_b64 s[30:31]

; a product with 9 * 5 is two shift-adds
define i32 @times_45(i32 %x) {
  %r = mul i32 %x, 45
  ret i32 %r
}
;> --mcpu gfx900: cycles 4 -> 2
;>   s_waitcnt vmcnt(0) expcnt(0) lgkmcnt(0)
;>   v_lshl_add_u32 v0, v0, 2, v0
;>   v_lshl_add_u32 v0, v0, 3, v0
;>   s_setpc_b64 s[30:31]

; a uniform saturating difference can stay on the scalar unit
define amdgpu_ps i32 @remaining_s(i32 inreg %limit, i32 inreg %used) {
  %r = call i32 @llvm.usub.sat.i32(i32 %limit, i32 %used)
  ret i32 %r
}
;> --mcpu gfx900: cycles 3 -> 2
;>   s_max_u32 s0, s0, s1
;>   s_sub_i32 s0, s0, s1

; a multiply that selects its own bytes beats extracting them for a mad
define i32 @byte_product_sum(i32 %a, i32 %b, i32 %sum) {
  %sa = lshr i32 %a, 8
  %x = and i32 %sa, 255
  %sb = lshr i32 %b, 16
  %y = and i32 %sb, 255
  %p = mul i32 %x, %y
  %r = add i32 %p, %sum
  ret i32 %r
}
;> --mcpu gfx900: cycles 3 -> 2
;>   s_waitcnt vmcnt(0) expcnt(0) lgkmcnt(0)
;>   v_mul_u32_u24_sdwa v0, v0, v1 dst_sel:DWORD dst_unused:UNUSED_PAD src0_sel:BYTE_1 src1_sel:BYTE_2
;>   v_add_u32_e32 v0, v2, v0
;>   s_setpc_b64 s[30:31]

; the magnitude of a uniform difference is one instruction
define amdgpu_ps i32 @distance_s(i32 inreg %from, i32 inreg %to) {
  %d = sub i32 %to, %from
  %r = call i32 @llvm.abs.i32(i32 %d, i1 false)
  ret i32 %r
}
;> --mcpu gfx900: cycles 1 -> 1
;>   s_absdiff_i32 s0, s1, s0

; a long vector difference is packed adds with both lanes negated
define <8 x half> @subtract_eight_halves(<8 x half> %a, <8 x half> %b) {
  %r = fsub <8 x half> %a, %b
  ret <8 x half> %r
}
;> --mcpu gfx900: cycles 4 -> 4
;>   s_waitcnt vmcnt(0) expcnt(0) lgkmcnt(0)
;>   v_pk_add_f16 v0, v0, v4 neg_lo:[0,1] neg_hi:[0,1]
;>   v_pk_add_f16 v1, v1, v5 neg_lo:[0,1] neg_hi:[0,1]
;>   v_pk_add_f16 v2, v2, v6 neg_lo:[0,1] neg_hi:[0,1]
;>   v_pk_add_f16 v3, v3, v7 neg_lo:[0,1] neg_hi:[0,1]
;>   s_setpc_b64 s[30:31]

; adjacent fields are all zero when the run that they form is
define i32 @fields_all_zero(i32 %w, i32 %a, i32 %b) {
  %f0 = and i32 %w, 127
  %s1 = lshr i32 %w, 7
  %f1 = and i32 %s1, 511
  %f2 = lshr i32 %w, 16
  %f01 = or i32 %f0, %f1
  %any = or i32 %f01, %f2
  %c = icmp eq i32 %any, 0
  %r = select i1 %c, i32 %a, i32 %b
  ret i32 %r
}
;> --mcpu gfx900: cycles 7 -> 2
;>   s_waitcnt vmcnt(0) expcnt(0) lgkmcnt(0)
;>   v_cmp_eq_u32_e32 vcc, 0, v0
;>   v_cndmask_b32_e32 v0, v2, v1, vcc
;>   s_setpc_b64 s[30:31]
