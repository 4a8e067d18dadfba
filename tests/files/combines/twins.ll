; Two instructions as one: packed f32, and dual issue.
; run: --mcpu gfx942
; run: --mcpu gfx1100

; A literal goes to an SGPR when that lets its users pack.
define amdgpu_ps <4 x float> @packed_constant(<4 x float> %x) {
  %p = fmul <4 x float> %x, splat (float 0.375)
  %r = fadd <4 x float> %p, splat (float 3.0)
  ret <4 x float> %r
}
;> --mcpu gfx942: cycles 6 -> 6
;>   s_mov_b32 s0, 0x3ec00000
;>   v_pk_mul_f32 v[0:1], s[0:1], v[0:1] op_sel_hi:[0,1]
;>   s_mov_b32 s1, 0x40400000
;>   v_pk_add_f32 v[0:1], s[0:1], v[0:1] op_sel:[1,0]
;>   v_pk_mul_f32 v[2:3], s[0:1], v[2:3] op_sel_hi:[0,1]
;>   v_pk_add_f32 v[2:3], s[0:1], v[2:3] op_sel:[1,0]
;> --mcpu gfx1100: cycles 4 -> 4
;>   v_dual_mul_f32 v0, 0x3ec00000, v0 :: v_dual_mul_f32 v1, 0x3ec00000, v1
;>   v_dual_mul_f32 v2, 0x3ec00000, v2 :: v_dual_mul_f32 v3, 0x3ec00000, v3
;>   v_dual_add_f32 v0, 0x40400000, v0 :: v_dual_add_f32 v1, 0x40400000, v1
;>   v_dual_add_f32 v2, 0x40400000, v2 :: v_dual_add_f32 v3, 0x40400000, v3

define amdgpu_ps <4 x float> @packed_addend(<4 x float> %x, <4 x float> %y) {
  %r = call <4 x float> @llvm.fma.v4f32(<4 x float> %y, <4 x float> %x, <4 x float> splat (float -7.0))
  ret <4 x float> %r
}
;> --mcpu gfx942: cycles 3 -> 3
;>   s_mov_b32 s0, 0xc0e00000
;>   v_pk_fma_f32 v[0:1], v[0:1], v[4:5], s[0:1] op_sel_hi:[1,1,0]
;>   v_pk_fma_f32 v[2:3], v[2:3], v[6:7], s[0:1] op_sel_hi:[1,1,0]
;> --mcpu gfx1100: cycles 2 -> 2
;>   v_dual_fmaak_f32 v0, v0, v4, 0xc0e00000 :: v_dual_fmaak_f32 v1, v1, v5, 0xc0e00000
;>   v_dual_fmaak_f32 v2, v2, v6, 0xc0e00000 :: v_dual_fmaak_f32 v3, v3, v7, 0xc0e00000

; One pair does not pay for the move.
define amdgpu_ps <2 x float> @lone_pair(<2 x float> %x) {
  %r = fsub <2 x float> splat (float 5.0), %x
  ret <2 x float> %r
}
;> --mcpu gfx942: cycles 2 -> 2
;>   v_sub_f32_e32 v0, 0x40a00000, v0
;>   v_sub_f32_e32 v1, 0x40a00000, v1
;> --mcpu gfx1100: cycles 1 -> 1
;>   v_dual_sub_f32 v0, 0x40a00000, v0 :: v_dual_sub_f32 v1, 0x40a00000, v1

; Two copies into one pair are one.
define amdgpu_ps <4 x float> @paired_copies(<4 x float> %x) {
  %r = shufflevector <4 x float> %x, <4 x float> poison, <4 x i32> <i32 0, i32 1, i32 1, i32 0>
  ret <4 x float> %r
}
;> --mcpu gfx942: cycles 0 -> 0
;>   v_pk_mov_b32 v[2:3], v[0:1], v[0:1] op_sel:[1,0]
;> --mcpu gfx1100: cycles 0 -> 0
;>   v_mov_b32_e32 v2, v1
;>   v_mov_b32_e32 v3, v0

; Work is held back so that every select has a partner.
define amdgpu_ps <4 x float> @paired_selects(<4 x float> %x, <4 x float> %t, <4 x float> inreg %k) {
  %c = fcmp ogt <4 x float> %t, splat (float 0.5)
  %p = fadd <4 x float> %x, splat (float 2.0)
  %q = select <4 x i1> %c, <4 x float> %p, <4 x float> splat (float 1.0)
  %r = fmul <4 x float> %q, %k
  ret <4 x float> %r
}
;> --mcpu gfx942: cycles 12 -> 12
;>   v_cmp_lt_f32_e64 s[4:5], 0.5, v4
;>   v_cmp_lt_f32_e64 s[6:7], 0.5, v5
;>   v_cmp_lt_f32_e64 s[8:9], 0.5, v6
;>   v_cmp_lt_f32_e32 vcc, 0.5, v7
;>   v_pk_add_f32 v[0:1], 2.0, v[0:1] op_sel_hi:[0,1]
;>   v_pk_add_f32 v[2:3], 2.0, v[2:3] op_sel_hi:[0,1]
;>   v_cndmask_b32_e64 v0, 1.0, v0, s[4:5]
;>   v_cndmask_b32_e64 v1, 1.0, v1, s[6:7]
;>   v_pk_mul_f32 v[0:1], s[0:1], v[0:1]
;>   v_cndmask_b32_e64 v2, 1.0, v2, s[8:9]
;>   v_cndmask_b32_e32 v3, 1.0, v3, vcc
;>   v_pk_mul_f32 v[2:3], s[2:3], v[2:3]
;> --mcpu gfx1100: cycles 10 -> 10
;>   v_cmp_lt_f32_e32 vcc_lo, 0.5, v4
;>   v_dual_add_f32 v9, 2.0, v0 :: v_dual_add_f32 v0, 2.0, v1
;>   v_dual_cndmask_b32 v4, 1.0, v9 :: v_dual_add_f32 v1, 2.0, v2
;>   v_cmp_lt_f32_e32 vcc_lo, 0.5, v5
;>   v_dual_cndmask_b32 v2, 1.0, v0 :: v_dual_add_f32 v3, 2.0, v3
;>   v_cmp_lt_f32_e32 vcc_lo, 0.5, v6
;>   v_dual_cndmask_b32 v5, 1.0, v1 :: v_dual_mul_f32 v0, s0, v4
;>   v_cmp_lt_f32_e32 vcc_lo, 0.5, v7
;>   v_dual_cndmask_b32 v4, 1.0, v3 :: v_dual_mul_f32 v1, s1, v2
;>   v_dual_mul_f32 v2, s2, v5 :: v_dual_mul_f32 v3, s3, v4

define amdgpu_ps <4 x float> @selects_of_products(<4 x float> %x, <4 x float> %t, <4 x float> inreg %k) {
  %c = fcmp olt <4 x float> %t, zeroinitializer
  %p = fmul <4 x float> %x, %k
  %r = select <4 x i1> %c, <4 x float> %p, <4 x float> splat (float 4.0)
  ret <4 x float> %r
}
;> --mcpu gfx942: cycles 10 -> 10
;>   v_cmp_gt_f32_e64 s[4:5], 0, v4
;>   v_cmp_gt_f32_e64 s[6:7], 0, v5
;>   v_cmp_gt_f32_e64 s[8:9], 0, v6
;>   v_cmp_gt_f32_e32 vcc, 0, v7
;>   v_pk_mul_f32 v[0:1], s[0:1], v[0:1]
;>   v_pk_mul_f32 v[2:3], s[2:3], v[2:3]
;>   v_cndmask_b32_e64 v0, 4.0, v0, s[4:5]
;>   v_cndmask_b32_e64 v1, 4.0, v1, s[6:7]
;>   v_cndmask_b32_e64 v2, 4.0, v2, s[8:9]
;>   v_cndmask_b32_e32 v3, 4.0, v3, vcc
;> --mcpu gfx1100: cycles 9 -> 9
;>   v_cmp_gt_f32_e32 vcc_lo, 0, v4
;>   v_dual_mul_f32 v9, s0, v0 :: v_dual_mul_f32 v4, s1, v1
;>   v_dual_cndmask_b32 v0, 4.0, v9 :: v_dual_mul_f32 v9, s2, v2
;>   v_cmp_gt_f32_e32 vcc_lo, 0, v5
;>   v_dual_cndmask_b32 v1, 4.0, v4 :: v_dual_mul_f32 v4, s3, v3
;>   v_cmp_gt_f32_e32 vcc_lo, 0, v6
;>   v_cndmask_b32_e32 v2, 4.0, v9, vcc_lo
;>   v_cmp_gt_f32_e32 vcc_lo, 0, v7
;>   v_cndmask_b32_e32 v3, 4.0, v4, vcc_lo

; A constant goes to a VGPR when its move can ride in a pair.
define amdgpu_ps float @first_coefficient(float %x) {
  %s = fmul float %x, %x
  %p = call float @llvm.fma.f32(float %s, float 0x3F81111120000000, float 0xBFC5555560000000)
  %r = call float @llvm.fma.f32(float %s, float %p, float 1.0)
  ret float %r
}
;> --mcpu gfx942: cycles 4 -> 4
;>   v_mul_f32_e32 v0, v0, v0
;>   v_mov_b32_e32 v1, 0xbe2aaaab
;>   v_fmamk_f32 v1, v0, 0x3c088889, v1
;>   v_fma_f32 v0, v0, v1, 1.0
;> --mcpu gfx1100: cycles 3 -> 3
;>   v_dual_mul_f32 v0, v0, v0 :: v_dual_mov_b32 v1, 0x3c088889
;>   v_fmaak_f32 v1, v1, v0, 0xbe2aaaab
;>   v_fma_f32 v0, v0, v1, 1.0

; The maximum of two doubles that are not signalling NaNs, where it is slow.
define amdgpu_ps <2 x float> @double_maximum(double nofpclass(snan) %x, double nofpclass(snan) %y) {
  %r = call double @llvm.maxnum.f64(double %x, double %y)
  %o = bitcast double %r to <2 x float>
  ret <2 x float> %o
}
;> --mcpu gfx942: cycles 1 -> 1
;>   v_max_f64 v[0:1], v[0:1], v[2:3]
;> --mcpu gfx1100: cycles 32 -> 14
;>   v_or_b32_e32 v4, v1, v3
;>   v_min_u32_e32 v5, 1, v0
;>   v_lshl_or_b32 v5, v1, 1, v5
;>   v_min_u32_e32 v6, 1, v2
;>   v_lshl_or_b32 v6, v3, 1, v6
;>   v_cmp_ge_u32_e64 s0, 0xffe00000, v6
;>   v_cmp_lt_u64_e64 s1, v[2:3], v[0:1]
;>   v_cmp_gt_i32_e32 vcc_lo, 0, v4
;>   s_xor_b32 s1, vcc_lo, s1
;>   v_cmp_ge_u32_e32 vcc_lo, 0xffe00000, v5
;>   s_and_b32 vcc_lo, vcc_lo, s1
;>   s_or_not1_b32 vcc_lo, vcc_lo, s0
;>   v_dual_cndmask_b32 v0, v2, v0 :: v_dual_cndmask_b32 v1, v3, v1

; four polynomials whose first coefficient stays in an SGPR
define amdgpu_ps <4 x float> @polynomials(<4 x float> %x) {
  %first = call <4 x float> @llvm.fma.v4f32(<4 x float> %x, <4 x float> splat (float 0.1875), <4 x float> splat (float 1.25))
  %second = call <4 x float> @llvm.fma.v4f32(<4 x float> %x, <4 x float> %first, <4 x float> splat (float 6.5))
  ret <4 x float> %second
}
;> --mcpu gfx942: cycles 7 -> 7
;>   v_mov_b32_e32 v4, 0x3fa00000
;>   s_mov_b32 s0, 0x3e400000
;>   v_pk_fma_f32 v[6:7], s[0:1], v[0:1], v[4:5] op_sel_hi:[0,1,0]
;>   s_mov_b32 s1, 0x40d00000
;>   v_pk_fma_f32 v[0:1], v[0:1], v[6:7], s[0:1] op_sel:[0,0,1]
;>   v_pk_fma_f32 v[6:7], s[0:1], v[2:3], v[4:5] op_sel_hi:[0,1,0]
;>   v_pk_fma_f32 v[2:3], v[2:3], v[6:7], s[0:1] op_sel:[0,0,1]
;> --mcpu gfx1100: cycles 5 -> 5
;>   s_mov_b32 s0, 0x3e400000
;>   v_dual_fmaak_f32 v4, s0, v0, 0x3fa00000 :: v_dual_fmaak_f32 v5, s0, v1, 0x3fa00000
;>   v_dual_fmaak_f32 v6, s0, v2, 0x3fa00000 :: v_dual_fmaak_f32 v7, s0, v3, 0x3fa00000
;>   v_dual_fmaak_f32 v0, v0, v4, 0x40d00000 :: v_dual_fmaak_f32 v1, v1, v5, 0x40d00000
;>   v_dual_fmaak_f32 v2, v2, v6, 0x40d00000 :: v_dual_fmaak_f32 v3, v3, v7, 0x40d00000
