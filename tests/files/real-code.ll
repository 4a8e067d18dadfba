; Kinds of waste that recur in real kernels.
; run: --mcpu gfx900

; the high word doubled, with a sticky bit for the low word, answers every class or round bound on |x|
define amdgpu_ps float @f64_magnitude_key(double %x, float %a, float %b) {
  %m = call double @llvm.fabs.f64(double %x)
  %small = fcmp olt double %m, 0.375
  %inf = fcmp oeq double %m, 0x7FF0000000000000
  %nan = fcmp uno double %x, 0.0
  %p = select i1 %small, float %a, float %b
  %q = select i1 %inf, float 1.0, float %p
  %r = select i1 %nan, float 0.0, float %q
  ret float %r
}
;> --mcpu gfx900: cycles 28 -> 8
;>   v_min_u32_e32 v0, 1, v0
;>   v_lshl_or_b32 v0, v1, 1, v0
;>   v_cmp_gt_u32_e32 vcc, 0x7fb00000, v0
;>   v_cndmask_b32_e32 v1, v3, v2, vcc
;>   v_cmp_eq_u32_e32 vcc, 0xffe00000, v0
;>   v_cndmask_b32_e64 v1, v1, 1.0, vcc
;>   v_cmp_ge_u32_e32 vcc, 0xffe00000, v0
;>   v_cndmask_b32_e32 v0, 0, v1, vcc

; a double is zero when its bits other than the sign are: no f64 compare
define amdgpu_ps float @f64_is_zero(double %x, float %a, float %b) {
  %zero = fcmp oeq double %x, 0.0
  %sum = fadd float %a, %b
  %r = select i1 %zero, float %a, float %sum
  ret float %r
}
;> --mcpu gfx900: cycles 10 -> 4
;>   v_lshl_or_b32 v0, v1, 1, v0
;>   v_add_f32_e32 v1, v2, v3
;>   v_cmp_eq_u32_e32 vcc, 0, v0
;>   v_cndmask_b32_e32 v0, v1, v2, vcc

; regroup a sum so that each xor takes an add with it and the constant is the literal of a plain add
define amdgpu_ps float @sum_of_xors(i32 %a, i32 %b, i32 %c, i32 %d, i32 %e) {
  %x = xor i32 %a, %b
  %y = xor i32 %c, %d
  %p = add i32 %x, 305419896
  %q = add i32 %p, %y
  %r = add i32 %q, %e
  %o0 = bitcast i32 %r to float
  ret float %o0
}
;> --mcpu gfx900: cycles 4 -> 3
;>   v_add_u32_e32 v4, 0x12345678, v4
;>   v_xad_u32 v4, v0, v1, v4
;>   v_xad_u32 v0, v2, v3, v4

; trace each byte through shifts, masks and swaps to its source, and two words need one perm
define amdgpu_ps float @bytes_traced(i32 %a, i32 %b) {
  %s = lshr i32 %a, 8
  %low = and i32 %s, 65535
  %t = shl i32 %b, 8
  %third = and i32 %t, 16711680
  %top = shl i32 %a, 24
  %p = or i32 %low, %third
  %w = or i32 %p, %top
  %r = call i32 @llvm.bswap.i32(i32 %w)
  %o0 = bitcast i32 %r to float
  ret float %o0
}
;> --mcpu gfx900: cycles 7 -> 2
;>   s_mov_b32 s0, 0x1020500
;>   v_perm_b32 v0, v1, v0, s0

; a double equals a constant other than zero or NaN only when the bits are equal
define amdgpu_ps float @f64_equals(double %x, float %a, float %b) {
  %same = fcmp oeq double %x, 6.0
  %difference = fsub float %a, %b
  %r = select i1 %same, float %a, float %difference
  ret float %r
}
;> --mcpu gfx900: cycles 10 -> 5
;>   v_sub_f32_e32 v3, v2, v3
;>   v_cmp_eq_u32_e32 vcc, 0x40180000, v1
;>   v_cmp_eq_u32_e64 s[0:1], 0, v0
;>   s_and_b64 vcc, s[0:1], vcc
;>   v_cndmask_b32_e32 v0, v3, v2, vcc

; each half of a 64-bit rotate is one alignbit
define amdgpu_ps <2 x float> @rotate64(i64 %x) {
  %p = call i64 @llvm.fshl.i64(i64 %x, i64 %x, i64 11)
  %q = call i64 @llvm.fshl.i64(i64 %x, i64 %x, i64 45)
  %r = xor i64 %p, %q
  %o0 = bitcast i64 %r to <2 x float>
  ret <2 x float> %o0
}
;> --mcpu gfx900: cycles 6 -> 6
;>   v_alignbit_b32 v2, v1, v0, 19
;>   v_alignbit_b32 v3, v0, v1, 53
;>   v_alignbit_b32 v4, v0, v1, 19
;>   v_alignbit_b32 v0, v1, v0, 53
;>   v_xor_b32_e32 v1, v0, v4
;>   v_xor_b32_e32 v0, v3, v2

; a majority is a bfi under the xor of two inputs, and neighbouring majorities share that xor
define amdgpu_ps { float, float } @majority(i32 %a, i32 %b, i32 %c, i32 %d) {
  %both = and i32 %b, %c
  %differ = xor i32 %b, %c
  %tie = and i32 %differ, %d
  %m = or i32 %tie, %both
  %both2 = and i32 %a, %b
  %differ2 = xor i32 %a, %b
  %tie2 = and i32 %differ2, %c
  %n = or i32 %tie2, %both2
  %o0 = bitcast i32 %m to float
  %o1 = bitcast i32 %n to float
  %r0 = insertvalue { float, float } poison, float %o0, 0
  %r1 = insertvalue { float, float } %r0, float %o1, 1
  ret { float, float } %r1
}
;> --mcpu gfx900: cycles 6 -> 3
;>   v_xor_b32_e32 v2, v1, v2
;>   v_bfi_b32 v3, v2, v3, v1
;>   v_bfi_b32 v1, v2, v0, v1
;>   v_mov_b32_e32 v0, v3

; the doubles above a positive bound are one range of bit patterns, which ends at infinity
define amdgpu_ps float @f64_above_bound(double %x, float %a, float %b) {
  %above = fcmp ogt double %x, 640.0
  %product = fmul float %a, %b
  %r = select i1 %above, float %a, float %product
  ret float %r
}
;> --mcpu gfx900: cycles 10 -> 6
;>   v_min_u32_e32 v0, 1, v0
;>   v_or_b32_e32 v0, v1, v0
;>   v_add_u32_e32 v0, 0xbf7bffff, v0
;>   v_mul_f32_e32 v1, v2, v3
;>   v_cmp_ge_u32_e32 vcc, 0x3f6bffff, v0
;>   v_cndmask_b32_e32 v0, v1, v2, vcc

; an ordered compare with a constant is a range of bit patterns: subtract one, test the high word
define amdgpu_ps float @f64_is_negative(double %x, float %a) {
  %below = fcmp olt double %x, 0.0
  %n = fneg float %a
  %r = select i1 %below, float %n, float %a
  ret float %r
}
;> --mcpu gfx900: cycles 9 -> 4
;>   v_add_co_u32_e32 v0, vcc, -1, v0
;>   v_addc_co_u32_e32 v0, vcc, -1, v1, vcc
;>   v_cmp_gt_i32_e32 vcc, 0xfff00000, v0
;>   v_cndmask_b32_e64 v0, v2, -v2, vcc

; a compare takes a literal as its first operand: swap the predicate and drop the move
define amdgpu_ps float @compare_literal(float %x, float %a) {
  %low = fcmp olt float %x, -20.0
  %high = fcmp ogt float %x, 30.0
  %p = select i1 %low, float 0.0, float %a
  %r = select i1 %high, float 1.0, float %p
  ret float %r
}
;> --mcpu gfx900: cycles 4 -> 4
;>   v_cmp_ngt_f32_e32 vcc, 0xc1a00000, v0
;>   v_cndmask_b32_e32 v1, 0, v1, vcc
;>   v_cmp_lt_f32_e32 vcc, 0x41f00000, v0
;>   v_cndmask_b32_e64 v0, v1, 1.0, vcc

; with a 16-bit factor a multiply-add is two full-rate 16-bit ones, and op_sel extracts the halves
define amdgpu_ps float @multiply_narrow(i32 inreg %sizes, i32 %x, i32 %y) {
  %width = lshr i32 %sizes, 16
  %row = mul i32 %width, %y
  %r = add i32 %row, %x
  %o0 = bitcast i32 %r to float
  ret float %o0
}
;> --mcpu gfx900: cycles 5 -> 2
;>   v_mad_u32_u16 v0, s0, v1, v0 op_sel:[1,0,0,0]
;>   v_mad_u16 v0, s0, v1, v0 op_sel:[1,1,1,1]

; a class test that ignores the sign needs only the negative classes of -|x|, and those masks are inline
define amdgpu_ps float @class_inline_mask(float %x, float %a, float %b) {
  %m = call float @llvm.fabs.f32(float %x)
  %finite = fcmp one float %m, 0x7FF0000000000000
  %denormal = call i1 @llvm.is.fpclass.f32(float %x, i32 144)
  %p = select i1 %finite, float %a, float %x
  %r = select i1 %denormal, float %b, float %p
  ret float %r
}
;> --mcpu gfx900: cycles 6 -> 4
;>   v_cmp_class_f32_e64 vcc, -|v0|, 56
;>   v_cndmask_b32_e32 v1, v0, v1, vcc
;>   v_cmp_class_f32_e64 vcc, -|v0|, 16
;>   v_cndmask_b32_e32 v0, v1, v2, vcc

; SDWA reads and writes the high lane where it lies: no shift to unpack, no perm to repack
define amdgpu_ps <2 x half> @half_lanes_in_place(<2 x half> %v, <2 x half> %w) {
  %less = fcmp olt <2 x half> %v, %w
  %sum = fadd <2 x half> %v, %w
  %r = select <2 x i1> %less, <2 x half> %sum, <2 x half> %v
  ret <2 x half> %r
}
;> --mcpu gfx900: cycles 5 -> 5
;>   v_pk_add_f16 v2, v0, v1
;>   v_cmp_lt_f16_e32 vcc, v0, v1
;>   v_cndmask_b32_e32 v3, v0, v2, vcc
;>   v_cmp_lt_f16_sdwa vcc, v0, v1 src0_sel:WORD_1 src1_sel:WORD_1
;>   v_cndmask_b32_sdwa v3, v0, v2, vcc dst_sel:WORD_1 dst_unused:UNUSED_PRESERVE src0_sel:WORD_1 src1_sel:WORD_1
;>   v_mov_b32_e32 v0, v3

; a select on one bit is a bfi under that bit sign-extended
define amdgpu_ps float @select_on_bit(i32 %n, float %a, float %b) {
  %bit = and i32 %n, 4
  %clear = icmp eq i32 %bit, 0
  %r = select i1 %clear, float %a, float %b
  ret float %r
}
;> --mcpu gfx900: cycles 3 -> 2
;>   v_cmp_class_f32_e32 vcc, 0xff800000, v0
;>   v_cndmask_b32_e32 v0, v1, v2, vcc

; a 32-bit multiply-add is three full-rate 16-bit ones, two of them into the high half
define amdgpu_ps float @multiply_by_halves(i32 %a, i32 %b, i32 %c, i32 %d) {
  %p = mul i32 %a, %b
  %q = add i32 %p, %c
  %r = xor i32 %q, %d
  %o0 = bitcast i32 %r to float
  ret float %o0
}
;> --mcpu gfx900: cycles 5 -> 4
;>   v_mad_u32_u16 v2, v0, v1, v2
;>   v_mad_u16 v4, v1, v0, v2 op_sel:[0,1,1,0]
;>   v_mad_u16 v2, v0, v1, v4 op_sel:[0,1,0,1]
;>   v_xor_b32_e32 v0, v3, v2

; a constant and its negation share a register through the neg modifier
define amdgpu_ps float @negated_constant(float %x, float %y) {
  %less = fcmp olt float %x, %y
  %step = select i1 %less, float 0.75, float -0.75
  %r = fadd float %x, %step
  ret float %r
}
;> --mcpu gfx900: cycles 4 -> 4
;>   v_mov_b32_e32 v2, 0x3f400000
;>   v_cmp_lt_f32_e32 vcc, v0, v1
;>   v_cndmask_b32_e64 v1, -v2, v2, vcc
;>   v_add_f32_e32 v0, v0, v1

; regroup two chains so that the terms they have in common are combined once
define amdgpu_ps { float, float } @xor_chains_shared(i32 %a, i32 %b, i32 %c, i32 %d, i32 %e) {
  %p0 = xor i32 %a, %c
  %p1 = xor i32 %p0, %d
  %p = xor i32 %p1, %e
  %q0 = xor i32 %b, %e
  %q1 = xor i32 %q0, %c
  %q = xor i32 %q1, %d
  %o0 = bitcast i32 %p to float
  %o1 = bitcast i32 %q to float
  %r0 = insertvalue { float, float } poison, float %o0, 0
  %r1 = insertvalue { float, float } %r0, float %o1, 1
  ret { float, float } %r1
}
;> --mcpu gfx900: cycles 6 -> 4
;>   v_xor_b32_e32 v3, v3, v4
;>   v_xor_b32_e32 v2, v2, v3
;>   v_xor_b32_e32 v0, v0, v2
;>   v_xor_b32_e32 v1, v1, v2

; one move loads two f16 constants, and op_sel picks either
define amdgpu_ps half @half_constants_paired(half %x) {
  %p = call half @llvm.fma.f16(half %x, half 0xH2E66, half 0xH3266)
  %q = call half @llvm.fma.f16(half %x, half %p, half 0xH34CD)
  %r = call half @llvm.fma.f16(half %x, half %q, half 0xH3666)
  ret half %r
}
;> --mcpu gfx900: cycles 6 -> 5
;>   v_mov_b32_e32 v1, 0x32662e66
;>   v_fma_f16 v1, v0, v1, v1 op_sel:[0,0,1,0]
;>   v_mov_b32_e32 v2, 0x366634cd
;>   v_fma_f16 v1, v0, v1, v2
;>   v_fma_f16 v0, v0, v1, v2 op_sel:[0,0,1,0]

; to integer and back is a trunc where the sign of a zero cannot matter; here x is never -0
define amdgpu_ps float @integer_round_trip(float %a) "denormal-fp-math-f32"="preserve-sign,preserve-sign" {
  %x = fadd float %a, 0.5
  %i = fptosi float %x to i32
  %whole = sitofp i32 %i to float
  %r = fsub float %x, %whole
  ret float %r
}
;> --mcpu gfx900: cycles 10 -> 3
;>   v_add_f32_e32 v0, 0.5, v0
;>   v_trunc_f32_e32 v1, v0
;>   v_sub_f32_e32 v0, v0, v1

; one vector compare of scalar operands replaces a scalar compare and the copy out of SCC
define amdgpu_ps float @uniform_condition(i32 inreg %mode, float %a, float %b) "denormal-fp-math-f32"="preserve-sign,preserve-sign" {
  %on = icmp sgt i32 %mode, 3
  %p = fmul float %a, %b
  %r = select i1 %on, float %p, float %a
  ret float %r
}
;> --mcpu gfx900: cycles 3 -> 3
;>   v_mul_f32_e32 v1, v0, v1
;>   v_cmp_lt_i32_e64 vcc, 3, s0
;>   v_cndmask_b32_e32 v0, v0, v1, vcc

; bytes that keep their places are SDWA moves into one of the words
define amdgpu_ps float @bytes_merged(i32 %a, i32 %b, i32 %c, i32 %d) {
  %b0 = and i32 %a, 255
  %b1 = and i32 %b, 65280
  %b2 = and i32 %c, 16711680
  %b3 = and i32 %d, -16777216
  %p = or i32 %b0, %b1
  %q = or i32 %p, %b2
  %r = or i32 %q, %b3
  %o0 = bitcast i32 %r to float
  ret float %o0
}
;> --mcpu gfx900: cycles 5 -> 3
;>   v_lshrrev_b32_sdwa v0, 8, v1 dst_sel:BYTE_1 dst_unused:UNUSED_PRESERVE src0_sel:DWORD src1_sel:DWORD
;>   v_lshrrev_b32_sdwa v0, 16, v2 dst_sel:BYTE_2 dst_unused:UNUSED_PRESERVE src0_sel:DWORD src1_sel:DWORD
;>   v_lshrrev_b32_sdwa v0, 24, v3 dst_sel:BYTE_3 dst_unused:UNUSED_PRESERVE src0_sel:DWORD src1_sel:DWORD

; to apply an operation or not, select once between its operand and its identity
define amdgpu_ps <3 x float> @select_the_operand(<3 x float> %v, float %gain, i32 inreg %keep) "denormal-fp-math-f32"="preserve-sign,preserve-sign" {
  %one = insertelement <3 x float> poison, float %gain, i32 0
  %all = shufflevector <3 x float> %one, <3 x float> poison, <3 x i32> zeroinitializer
  %p = fmul <3 x float> %v, %all
  %positive = call <3 x float> @llvm.maxnum.v3f32(<3 x float> %p, <3 x float> zeroinitializer)
  %clip = icmp eq i32 %keep, 0
  %r = select i1 %clip, <3 x float> %positive, <3 x float> %p
  ret <3 x float> %r
}
;> --mcpu gfx900: cycles 10 -> 8
;>   v_cmp_eq_u32_e64 vcc, s0, 0
;>   v_cndmask_b32_e64 v4, -1, 0, vcc
;>   v_mul_f32_e32 v0, v0, v3
;>   v_max_f32_e32 v0, v0, v4
;>   v_mul_f32_e32 v1, v1, v3
;>   v_max_f32_e32 v1, v1, v4
;>   v_mul_f32_e32 v2, v2, v3
;>   v_max_f32_e32 v2, v2, v4

; an xor that changes one field writes that field alone, so the shift or mask goes
define amdgpu_ps float @xor_into_field(i32 %x, i32 %a, i32 %b) {
  %s = shl i32 %a, 16
  %p = xor i32 %x, %s
  %m = and i32 %b, -65536
  %r = xor i32 %p, %m
  %o0 = bitcast i32 %r to float
  ret float %o0
}
;> --mcpu gfx900: cycles 4 -> 2
;>   v_xor_b32_sdwa v0, v1, v0 dst_sel:WORD_1 dst_unused:UNUSED_PRESERVE src0_sel:DWORD src1_sel:WORD_1
;>   v_xor_b32_sdwa v0, v0, v2 dst_sel:WORD_1 dst_unused:UNUSED_PRESERVE src0_sel:WORD_1 src1_sel:WORD_1

; an xor into the top bit is an add, and an add fuses with the shift
define amdgpu_ps float @sign_flip_by_add(i32 %x, i32 %n) {
  %s = shl i32 %n, 28
  %sign = and i32 %s, -2147483648
  %r = xor i32 %x, %sign
  %o0 = bitcast i32 %r to float
  ret float %o0
}
;> --mcpu gfx900: cycles 3 -> 2
;>   v_lshrrev_b32_e32 v1, 3, v1
;>   v_lshl_add_u32 v0, v1, 31, v0

; a double whose low word is zero takes one scalar shift, not two moves
define amdgpu_ps <2 x float> @f64_round_constant(double %x, double %y) {
  %r = call double @llvm.fma.f64(double %x, double 0.3125, double %y)
  %o0 = bitcast double %r to <2 x float>
  ret <2 x float> %o0
}
;> --mcpu gfx900: cycles 9 -> 9
;>   s_lshl_b64 s[0:1], 0x3fd40000, 32
;>   v_fma_f64 v[0:1], v[0:1], s[0:1], v[2:3]

; compare and select is min, max or med3 when NaNs go the same way and the value is never -0
define amdgpu_ps float @select_is_clamp(float %x) "denormal-fp-math-f32"="preserve-sign,preserve-sign" {
  %y = fadd float %x, -3.0
  %inside = fcmp oge float %y, 0.0
  %low = select i1 %inside, float %y, float 0.0
  %under = fcmp ole float %low, 4.0
  %r = select i1 %under, float %low, float 4.0
  ret float %r
}
;> --mcpu gfx900: cycles 5 -> 2
;>   v_add_f32_e32 v0, 0xc0400000, v0
;>   v_med3_f32 v0, v0, 0, 4.0

; one test of the largest magnitude replaces a test of each value, since max skips NaNs outside IEEE mode
define amdgpu_ps float @any_infinite(float %x, float %y, float %z, float %a) {
  %mx = call float @llvm.fabs.f32(float %x)
  %my = call float @llvm.fabs.f32(float %y)
  %mz = call float @llvm.fabs.f32(float %z)
  %ix = fcmp oeq float %mx, 0x7FF0000000000000
  %iy = fcmp oeq float %my, 0x7FF0000000000000
  %iz = fcmp oeq float %mz, 0x7FF0000000000000
  %xy = or i1 %ix, %iy
  %any = or i1 %xy, %iz
  %r = select i1 %any, float 1.0, float %a
  ret float %r
}
;> --mcpu gfx900: cycles 7 -> 3
;>   v_max3_f32 v2, |v0|, |v1|, |v2|
;>   v_cmp_eq_f32_e32 vcc, 0x7f800000, v2
;>   v_cndmask_b32_e64 v0, v3, 1.0, vcc

; when only the bytes of a bitwise result are used, compute each with SDWA and never the word
define amdgpu_ps <4 x float> @xor_split_into_bytes(i32 %a, i32 inreg %key) {
  %w = xor i32 %a, %key
  %v = bitcast i32 %w to <4 x i8>
  %r = zext <4 x i8> %v to <4 x i32>
  %o0 = bitcast <4 x i32> %r to <4 x float>
  ret <4 x float> %o0
}
;> --mcpu gfx900: cycles 5 -> 4
;>   v_xor_b32_sdwa v1, v0, s0 dst_sel:DWORD dst_unused:UNUSED_PAD src0_sel:BYTE_1 src1_sel:BYTE_1
;>   v_xor_b32_sdwa v2, v0, s0 dst_sel:DWORD dst_unused:UNUSED_PAD src0_sel:BYTE_2 src1_sel:BYTE_2
;>   v_xor_b32_sdwa v3, v0, s0 dst_sel:DWORD dst_unused:UNUSED_PAD src0_sel:BYTE_3 src1_sel:BYTE_3
;>   v_xor_b32_sdwa v0, v0, s0 dst_sel:DWORD dst_unused:UNUSED_PAD src0_sel:BYTE_0 src1_sel:BYTE_0

; the unsigned conversion already turns negative values into 0
define amdgpu_ps float @convert_saturates(float %x, float %scale) "denormal-fp-math-f32"="preserve-sign,preserve-sign" {
  %p = fmul float %x, %scale
  %i = fptosi float %p to i32
  %r = call i32 @llvm.smax.i32(i32 %i, i32 0)
  %o0 = bitcast i32 %r to float
  ret float %o0
}
;> --mcpu gfx900: cycles 6 -> 5
;>   v_mul_f32_e32 v0, v0, v1
;>   v_cvt_u32_f32_e32 v0, v0

; only five bits of a shift amount are read, so masks drop and alignbit joins the fields
define amdgpu_ps float @shift_amount_bits(i32 inreg %table, i32 %y, i32 %x) {
  %row = and i32 %y, 3
  %high = shl i32 %row, 3
  %column = and i32 %x, 1
  %low = shl i32 %column, 2
  %at = or i32 %high, %low
  %s = lshr i32 %table, %at
  %r = and i32 %s, 15
  %o0 = bitcast i32 %r to float
  ret float %o0
}
;> --mcpu gfx900: cycles 6 -> 3
;>   v_lshlrev_b32_e32 v1, 31, v1
;>   v_alignbit_b32 v0, v0, v1, 29
;>   v_bfe_u32 v0, s0, v0, 4
