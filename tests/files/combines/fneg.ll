; Pulling fneg through, and where it must not happen.
; run: --mcpu gfx900

; a negated vector lane is a source modifier
define amdgpu_ps half @fneg_lane0(<2 x half> %v, half %k, half %c) {
  %n = fneg <2 x half> %v
  %e = extractelement <2 x half> %n, i32 0
  %r = call half @llvm.fma.f16(half %e, half %k, half %c)
  ret half %r
}
;> --mcpu gfx900: cycles 1 -> 1
;>   v_fma_f16 v0, v1, -v0, v2

; a negated vector lane is a source modifier
define amdgpu_ps half @fneg_lane1(<2 x half> %v, half %k, half %c) {
  %n = fneg <2 x half> %v
  %e = extractelement <2 x half> %n, i32 1
  %r = call half @llvm.fma.f16(half %e, half %k, half %c)
  ret half %r
}
;> --mcpu gfx900: cycles 1 -> 1
;>   v_fma_f16 v0, v1, -v0, v2 op_sel:[0,1,0,0]

; both lanes feed instructions with modifiers
define amdgpu_ps { half, half } @fneg_both_lanes(<2 x half> %v) {
  %n = fneg <2 x half> %v
  %x = extractelement <2 x half> %n, i32 0
  %y = extractelement <2 x half> %n, i32 1
  %p = fmul half %x, 4.0
  %q = fadd half %y, 2.0
  %r0 = insertvalue { half, half } poison, half %p, 0
  %r1 = insertvalue { half, half } %r0, half %q, 1
  ret { half, half } %r1
}
;> --mcpu gfx900: cycles 2 -> 2
;>   v_add_f16_sdwa v1, -v0, 2.0 dst_sel:DWORD dst_unused:UNUSED_PAD src0_sel:WORD_1 src1_sel:DWORD
;>   v_mul_f16_e32 v0, -4.0, v0

; no user takes a modifier, so one xor serves both lanes
define amdgpu_ps { half, half } @fneg_no_modifier(<2 x half> %v) {
  %n = fneg <2 x half> %v
  %x = extractelement <2 x half> %n, i32 0
  %y = extractelement <2 x half> %n, i32 1
  %r0 = insertvalue { half, half } poison, half %x, 0
  %r1 = insertvalue { half, half } %r0, half %y, 1
  ret { half, half } %r1
}
;> --mcpu gfx900: cycles 3 -> 2
;>   v_xor_b32_e32 v0, 0x80008000, v0
;>   v_lshrrev_b32_e32 v1, 16, v0

; one lane negated: a packed neg_lo
define amdgpu_ps float @fneg_packed_low(<2 x half> %v, <2 x half> %k) {
  %x = extractelement <2 x half> %v, i32 0
  %n = fneg half %x
  %m = insertelement <2 x half> %v, half %n, i32 0
  %p = fmul <2 x half> %m, %k
  %i = bitcast <2 x half> %p to i32
  %o0 = bitcast i32 %i to float
  ret float %o0
}
;> --mcpu gfx900: cycles 1 -> 1
;>   v_pk_mul_f16 v0, v0, v1 neg_lo:[1,0]

; the lane index is not a constant
define amdgpu_ps float @fneg_variable_lane(<2 x float> %v, i32 %i, float %k) {
  %j = and i32 %i, 1
  %n = fneg <2 x float> %v
  %e = extractelement <2 x float> %n, i32 %j
  %r = fmul float %e, %k
  ret float %r
}
;> --mcpu gfx900: cycles 4 -> 3
;>   v_cmp_class_f32_e32 vcc, 0x7f800001, v2
;>   v_cndmask_b32_e32 v0, v0, v1, vcc
;>   v_mul_f32_e64 v0, v3, -v0

; a negated product
define amdgpu_ps float @fneg_product(float %a, float %b) {
  %p = fmul float %a, %b
  %r = fneg float %p
  ret float %r
}
;> --mcpu gfx900: cycles 2 -> 1
;>   v_mul_f32_e64 v0, v0, -v1

; a negated sum differs from the sum of negations at zero
define amdgpu_ps float @fneg_sum(float %a, float %b) {
  %p = fadd float %a, %b
  %r = fneg float %p
  ret float %r
}
;> --mcpu gfx900: cycles 2 -> 2
;>   v_add_f32_e32 v0, v0, v1
;>   v_mul_f32_e32 v0, -1.0, v0
