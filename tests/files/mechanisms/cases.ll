; Waste that recurs in real code.
; run: --mcpu gfx900
; run: --mcpu gfx1100

; selects with one fallback are one select, and the tests of one value are one compare
define amdgpu_ps { float, float } @guards_merge(float %x, float %y, float %a, i32 %n) {
  %zero = fcmp oeq float %x, 0.0
  %p = select i1 %zero, float 0x7FF8000000000000, float %a
  %m = select i1 %zero, i32 0, i32 %n
  %number = fcmp ord float %x, 0.0
  %small = fcmp olt float %y, 4.0
  %good = and i1 %number, %small
  %q = select i1 %good, float %p, float 0x7FF8000000000000
  %k = select i1 %good, i32 %m, i32 0
  %o1 = bitcast i32 %k to float
  %ret0 = insertvalue { float, float } poison, float %q, 0
  %ret1 = insertvalue { float, float } %ret0, float %o1, 1
  ret { float, float } %ret1
}
;> --mcpu gfx900: cycles 9 -> 6
;>   v_mov_b32_e32 v4, 0x7fc00000
;>   v_cmp_gt_f32_e64 s[0:1], 4.0, v1
;>   v_cmp_nlg_f32_e32 vcc, 0, v0
;>   s_orn2_b64 vcc, vcc, s[0:1]
;>   v_cndmask_b32_e32 v0, v2, v4, vcc
;>   v_cndmask_b32_e64 v1, v3, 0, vcc
;> --mcpu gfx1100: cycles 7 -> 5
;>   v_cmp_gt_f32_e64 s0, 4.0, v1
;>   v_cmp_nlg_f32_e32 vcc_lo, 0, v0
;>   s_or_not1_b32 vcc_lo, vcc_lo, s0
;>   v_cndmask_b32_e64 v0, v2, 0x7fc00000, vcc_lo
;>   v_cndmask_b32_e64 v1, v3, 0, vcc_lo

; a compare that is guarded against overflow and underflow is the sign of one exact fma
define amdgpu_ps float @past_half(float %d, float %r, float %a, float %b) {
  %safe = fcmp olt float %d, 0x47E0000000000000
  %twice = fadd float %r, %r
  %over = fcmp ogt float %twice, %d
  %half = fmul float %d, 0.5
  %above = fcmp ogt float %r, %half
  %p = and i1 %safe, %over
  %c = or i1 %p, %above
  %s = select i1 %c, float %a, float %b
  ret float %s
}
;> --mcpu gfx900: cycles 8 -> 3
;>   v_fma_f32 v0, v1, 2.0, -v0
;>   v_cmp_lt_f32_e32 vcc, 0, v0
;>   v_cndmask_b32_e32 v0, v3, v2, vcc
;> --mcpu gfx1100: cycles 7 -> 3
;>   v_fma_f32 v0, v1, 2.0, -v0
;>   v_cmp_lt_f32_e32 vcc_lo, 0, v0
;>   v_cndmask_b32_e32 v0, v3, v2, vcc_lo

; a later select hides NaNs, so two tests are one test of a minimum that exists already
define amdgpu_ps { float, float } @both_infinite(float %x, float %y, float %a, float %b) {
  %mx = call float @llvm.fabs.f32(float %x)
  %my = call float @llvm.fabs.f32(float %y)
  %least = call float @llvm.minnum.f32(float %mx, float %my)
  %ix = fcmp oeq float %mx, 0x7FF0000000000000
  %iy = fcmp oeq float %my, 0x7FF0000000000000
  %both = and i1 %ix, %iy
  %p = select i1 %both, float 1.0, float %a
  %nan = fcmp uno float %x, %y
  %r = select i1 %nan, float %b, float %p
  %ret0 = insertvalue { float, float } poison, float %least, 0
  %ret1 = insertvalue { float, float } %ret0, float %r, 1
  ret { float, float } %ret1
}
;> --mcpu gfx900: cycles 8 -> 5
;>   v_cmp_u_f32_e64 s[0:1], v0, v1
;>   v_min_f32_e64 v0, |v0|, |v1|
;>   v_cmp_le_f32_e32 vcc, 0x7f800000, v0
;>   v_cndmask_b32_e64 v1, v2, 1.0, vcc
;>   v_cndmask_b32_e64 v1, v1, v3, s[0:1]
;> --mcpu gfx1100: cycles 7 -> 5
;>   v_cmp_u_f32_e64 s0, v0, v1
;>   v_min_f32_e64 v0, |v0|, |v1|
;>   v_cmp_le_f32_e32 vcc_lo, 0x7f800000, v0
;>   v_cndmask_b32_e64 v1, v2, 1.0, vcc_lo
;>   v_cndmask_b32_e64 v1, v1, v3, s0

; the negation of one arm of a select joins the sign that is put on after it
define amdgpu_ps float @quadrant(i32 %q, float %x, float %y, float %c) {
  %s = call float @llvm.fma.f32(float %x, float %y, float %x)
  %minus = fneg float %s
  %low = and i32 %q, 1
  %even = icmp eq i32 %low, 0
  %p = select i1 %even, float %c, float %minus
  %bits = bitcast float %p to i32
  %up = shl i32 %q, 30
  %sign = and i32 %up, -2147483648
  %r = xor i32 %bits, %sign
  %o0 = bitcast i32 %r to float
  ret float %o0
}
;> --mcpu gfx900: cycles 7 -> 5
;>   v_fma_f32 v1, v1, v2, v1
;>   v_cmp_class_f32_e32 vcc, 0x7f800001, v0
;>   v_cndmask_b32_e64 v1, v3, -v1, vcc
;>   v_lshrrev_b32_e32 v0, 1, v0
;>   v_lshl_add_u32 v0, v0, 31, v1
;> --mcpu gfx1100: cycles 6 -> 5
;>   v_fmac_f32_e32 v1, v1, v2
;>   v_cmp_class_f32_e32 vcc_lo, 0x7f800001, v0
;>   v_cndmask_b32_e64 v1, v3, -v1, vcc_lo
;>   v_lshrrev_b32_e32 v0, 1, v0
;>   v_lshl_add_u32 v0, v0, 31, v1

; the four bytes of a word, anywhere in a sum, are one v_sad_u8
define amdgpu_ps float @byte_checksum(i32 %sum, i32 %a, i32 %b) {
  %a0 = and i32 %a, 255
  %a1s = lshr i32 %a, 8
  %a1 = and i32 %a1s, 255
  %a2s = lshr i32 %a, 16
  %a2 = and i32 %a2s, 255
  %a3 = lshr i32 %a, 24
  %b0 = and i32 %b, 255
  %b1s = lshr i32 %b, 8
  %b1 = and i32 %b1s, 255
  %b2s = lshr i32 %b, 16
  %b2 = and i32 %b2s, 255
  %b3 = lshr i32 %b, 24
  %s0 = add i32 %sum, %a0
  %s1 = add i32 %s0, %a1
  %s2 = add i32 %s1, %b0
  %s3 = add i32 %s2, %a2
  %s4 = add i32 %s3, %a3
  %s5 = add i32 %s4, %b1
  %s6 = add i32 %s5, %b2
  %s7 = add i32 %s6, %b3
  %o0 = bitcast i32 %s7 to float
  ret float %o0
}
;> --mcpu gfx900: cycles 11 -> 2
;>   v_sad_u8 v0, v1, 0, v0
;>   v_sad_u8 v0, v2, 0, v0
;> --mcpu gfx1100: cycles 16 -> 2
;>   v_sad_u8 v0, v1, 0, v0
;>   v_sad_u8 v0, v2, 0, v0

; each of several results is one step from another, so no multiple of the stride is made
define amdgpu_ps { float, float, float, float } @stencil(i32 %x, i32 inreg %s) {
  %s2 = shl i32 %s, 1
  %s3 = mul i32 %s, 3
  %a = sub i32 %x, %s3
  %b = sub i32 %x, %s2
  %c = sub i32 %x, %s
  %d = add i32 %x, %s
  %o0 = bitcast i32 %a to float
  %o1 = bitcast i32 %b to float
  %o2 = bitcast i32 %c to float
  %o3 = bitcast i32 %d to float
  %ret0 = insertvalue { float, float, float, float } poison, float %o0, 0
  %ret1 = insertvalue { float, float, float, float } %ret0, float %o1, 1
  %ret2 = insertvalue { float, float, float, float } %ret1, float %o2, 2
  %ret3 = insertvalue { float, float, float, float } %ret2, float %o3, 3
  ret { float, float, float, float } %ret3
}
;> --mcpu gfx900: cycles 6 -> 4
;>   v_subrev_u32_e32 v2, s0, v0
;>   v_add_u32_e32 v3, s0, v0
;>   v_subrev_u32_e32 v1, s0, v2
;>   v_subrev_u32_e32 v0, s0, v1
;> --mcpu gfx1100: cycles 6 -> 4
;>   v_subrev_nc_u32_e32 v2, s0, v0
;>   v_add_nc_u32_e32 v3, s0, v0
;>   v_subrev_nc_u32_e32 v1, s0, v2
;>   v_subrev_nc_u32_e32 v0, s0, v1

; the high word of a 64-bit sum is a sum whose terms may leave the carry chain
define amdgpu_ps <2 x float> @wide_sum(i64 %a, i64 %b, i64 %c, i64 inreg %k) {
  %x = xor i64 %a, %b
  %p = add i64 %k, %c
  %r = add i64 %p, %x
  %o0 = bitcast i64 %r to <2 x float>
  ret <2 x float> %o0
}
;> --mcpu gfx900: cycles 7 -> 6
;>   v_add_co_u32_e64 v4, s[2:3], s0, v4
;>   v_xor_b32_e32 v0, v0, v2
;>   v_add_co_u32_e32 v0, vcc, v0, v4
;>   v_xad_u32 v1, v1, v3, s1
;>   v_addc_co_u32_e32 v1, vcc, v5, v1, vcc
;>   v_addc_co_u32_e64 v1, vcc, 0, v1, s[2:3]
;> --mcpu gfx1100: cycles 6 -> 6
;>   v_add_co_u32 v4, vcc_lo, v4, s0
;>   v_add_co_ci_u32_e32 v5, vcc_lo, s1, v5, vcc_lo
;>   v_xor_b32_e32 v0, v0, v2
;>   v_add_co_u32 v0, vcc_lo, v0, v4
;>   v_xor_b32_e32 v1, v1, v3
;>   v_add_co_ci_u32_e32 v1, vcc_lo, v1, v5, vcc_lo

; carries written as widening sums
define { i32, i32, i32 } @sum_three_limbs(i32 %a0, i32 %a1, i32 %a2, i32 %b0, i32 %b1, i32 %b2) {
  %x0 = zext i32 %a0 to i64
  %y0 = zext i32 %b0 to i64
  %s0 = add i64 %x0, %y0
  %c0 = lshr i64 %s0, 32
  %x1 = zext i32 %a1 to i64
  %y1 = zext i32 %b1 to i64
  %t1 = add i64 %x1, %y1
  %s1 = add i64 %t1, %c0
  %c1 = lshr i64 %s1, 32
  %c = trunc i64 %c1 to i32
  %t2 = add i32 %a2, %b2
  %r2 = add i32 %t2, %c
  %r0 = trunc i64 %s0 to i32
  %r1 = trunc i64 %s1 to i32
  %p0 = insertvalue { i32, i32, i32 } poison, i32 %r0, 0
  %p1 = insertvalue { i32, i32, i32 } %p0, i32 %r1, 1
  %p2 = insertvalue { i32, i32, i32 } %p1, i32 %r2, 2
  ret { i32, i32, i32 } %p2
}
;> --mcpu gfx900: cycles 11 -> 3
;>   s_waitcnt vmcnt(0) expcnt(0) lgkmcnt(0)
;>   v_add_co_u32_e32 v0, vcc, v0, v3
;>   v_addc_co_u32_e32 v1, vcc, v1, v4, vcc
;>   v_addc_co_u32_e32 v2, vcc, v2, v5, vcc
;>   s_setpc_b64 s[30:31]
;> --mcpu gfx1100: cycles 11 -> 3
;>   s_waitcnt vmcnt(0) expcnt(0) lgkmcnt(0)
;>   v_add_co_u32 v0, vcc_lo, v0, v3
;>   v_add_co_ci_u32_e32 v1, vcc_lo, v1, v4, vcc_lo
;>   v_add_co_ci_u32_e32 v2, vcc_lo, v2, v5, vcc_lo
;>   s_setpc_b64 s[30:31]

; a sorting network is min3, med3 and max3, and one med3 for each later place
define amdgpu_ps { float, float, float, float } @sort_four(i32 %a, i32 %b, i32 %c, i32 %d) {
  %l1 = call i32 @llvm.umin.i32(i32 %a, i32 %b)
  %h1 = call i32 @llvm.umax.i32(i32 %a, i32 %b)
  %l2 = call i32 @llvm.umin.i32(i32 %c, i32 %d)
  %h2 = call i32 @llvm.umax.i32(i32 %c, i32 %d)
  %w = call i32 @llvm.umin.i32(i32 %l1, i32 %l2)
  %p = call i32 @llvm.umax.i32(i32 %l1, i32 %l2)
  %q = call i32 @llvm.umin.i32(i32 %h1, i32 %h2)
  %z = call i32 @llvm.umax.i32(i32 %h1, i32 %h2)
  %x = call i32 @llvm.umin.i32(i32 %p, i32 %q)
  %y = call i32 @llvm.umax.i32(i32 %p, i32 %q)
  %o0 = bitcast i32 %w to float
  %o1 = bitcast i32 %x to float
  %o2 = bitcast i32 %y to float
  %o3 = bitcast i32 %z to float
  %ret0 = insertvalue { float, float, float, float } poison, float %o0, 0
  %ret1 = insertvalue { float, float, float, float } %ret0, float %o1, 1
  %ret2 = insertvalue { float, float, float, float } %ret1, float %o2, 2
  %ret3 = insertvalue { float, float, float, float } %ret2, float %o3, 3
  ret { float, float, float, float } %ret3
}
;> --mcpu gfx900: cycles 10 -> 7
;>   v_min3_u32 v4, v0, v1, v2
;>   v_med3_u32 v5, v0, v1, v2
;>   v_max3_u32 v6, v0, v1, v2
;>   v_med3_u32 v1, v5, v4, v3
;>   v_min_u32_e32 v0, v3, v4
;>   v_med3_u32 v2, v6, v5, v3
;>   v_max_u32_e32 v3, v3, v6
;> --mcpu gfx1100: cycles 8 -> 7
;>   v_min3_u32 v4, v0, v1, v2
;>   v_med3_u32 v5, v0, v1, v2
;>   v_max3_u32 v6, v0, v1, v2
;>   v_med3_u32 v1, v5, v4, v3
;>   v_min_u32_e32 v0, v3, v4
;>   v_med3_u32 v2, v6, v5, v3
;>   v_max_u32_e32 v3, v3, v6

; a power of two goes through a sum with a constant
define amdgpu_ps { float, float } @centre_and_scale(float %x, float %y) {
  %p = fadd float %x, -0.5
  %q = fmul float %p, 2.0
  %s = fadd float %y, -1.0
  %t = fmul float %s, -4.0
  %r = fadd float %t, 1.0
  %ret0 = insertvalue { float, float } poison, float %q, 0
  %ret1 = insertvalue { float, float } %ret0, float %r, 1
  ret { float, float } %ret1
}
;> --mcpu gfx900: cycles 5 -> 3
;>   v_fma_f32 v0, v0, 2.0, -1.0
;>   v_add_f32_e32 v1, -1.0, v1
;>   v_fma_f32 v1, v1, -4.0, 1.0
;> --mcpu gfx1100: cycles 3 -> 2
;>   v_dual_add_f32 v1, -1.0, v1 :: v_dual_fmaak_f32 v0, 2.0, v0, 0xbf800000
;>   v_fma_f32 v1, v1, -4.0, 1.0

; where half of x would round, the sum with 1 hides it
define amdgpu_ps <2 x float> @one_less_half_square(double %x) {
  %s = fmul double %x, %x
  %h = fmul double %s, 0.5
  %r = fsub double 1.0, %h
  %o0 = bitcast double %r to <2 x float>
  ret <2 x float> %o0
}
;> --mcpu gfx900: cycles 24 -> 16
;>   v_mul_f64 v[0:1], v[0:1], v[0:1]
;>   v_fma_f64 v[0:1], v[0:1], -0.5, 1.0
;> --mcpu gfx1100: cycles 96 -> 64
;>   v_mul_f64 v[0:1], v[0:1], v[0:1]
;>   v_fma_f64 v[0:1], v[0:1], -0.5, 1.0

; a running maximum that starts above zero meets no NaN and no tie of zeros
define amdgpu_ps float @running_maximum(float %a, float %b, float %c, float %d, float %e, float %f, float %g, float %h) "denormal-fp-math-f32"="preserve-sign,preserve-sign" {
  %c0 = fcmp ogt float %a, 1.0
  %m0 = select i1 %c0, float %a, float 1.0
  %c1 = fcmp ogt float %b, %m0
  %m1 = select i1 %c1, float %b, float %m0
  %c2 = fcmp ogt float %c, %m1
  %m2 = select i1 %c2, float %c, float %m1
  %c3 = fcmp ogt float %d, %m2
  %m3 = select i1 %c3, float %d, float %m2
  %c4 = fcmp ogt float %e, %m3
  %m4 = select i1 %c4, float %e, float %m3
  %c5 = fcmp ogt float %f, %m4
  %m5 = select i1 %c5, float %f, float %m4
  %c6 = fcmp ogt float %g, %m5
  %m6 = select i1 %c6, float %g, float %m5
  %c7 = fcmp ogt float %h, %m6
  %m7 = select i1 %c7, float %h, float %m6
  ret float %m7
}
;> --mcpu gfx900: cycles 16 -> 4
;>   v_max3_f32 v1, v0, 1.0, v1
;>   v_max3_f32 v3, v2, v1, v3
;>   v_max3_f32 v5, v4, v3, v5
;>   v_max3_f32 v0, v6, v5, v7
;> --mcpu gfx1100: cycles 16 -> 4
;>   v_max3_f32 v1, v0, 1.0, v1
;>   v_max3_f32 v3, v2, v1, v3
;>   v_max3_f32 v5, v4, v3, v5
;>   v_max3_f32 v0, v6, v5, v7
