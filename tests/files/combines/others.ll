; Splitting, class tests, canonicalize, min3 and med3.
; run: --mcpu gfx900

; a 64-bit mask whose halves are trivial
define amdgpu_ps <2 x float> @split_and64(i64 %x) {
  %r = and i64 %x, -4294967041
  %o0 = bitcast i64 %r to <2 x float>
  ret <2 x float> %o0
}
;> --mcpu gfx900: cycles 1 -> 1
;>   v_and_b32_e32 v0, 0xff, v0

; a 64-bit xor that touches one half
define amdgpu_ps <2 x float> @split_xor64(i64 %x) {
  %r = xor i64 %x, -9223372036854775808
  %o0 = bitcast i64 %r to <2 x float>
  ret <2 x float> %o0
}
;> --mcpu gfx900: cycles 1 -> 1
;>   v_xor_b32_e32 v1, 0x80000000, v1

; three-way minimum
define amdgpu_ps float @min3(i32 %a, i32 %b, i32 %c) {
  %m = call i32 @llvm.smin.i32(i32 %a, i32 %b)
  %r = call i32 @llvm.smin.i32(i32 %m, i32 %c)
  %o0 = bitcast i32 %r to float
  ret float %o0
}
;> --mcpu gfx900: cycles 1 -> 1
;>   v_min3_i32 v0, v0, v1, v2

; integer clamp
define amdgpu_ps float @med3_int(i32 %a) {
  %m = call i32 @llvm.umax.i32(i32 %a, i32 12)
  %r = call i32 @llvm.umin.i32(i32 %m, i32 40)
  %o0 = bitcast i32 %r to float
  ret float %o0
}
;> --mcpu gfx900: cycles 2 -> 1
;>   v_med3_u32 v0, v0, 12, 40

; float clamp of a value that is never a signalling NaN
define amdgpu_ps float @med3_float(float %a, float %b) {
  %s = fadd float %a, %b
  %m = call float @llvm.maxnum.f32(float %s, float 2.0)
  %r = call float @llvm.minnum.f32(float %m, float 4.0)
  ret float %r
}
;> --mcpu gfx900: cycles 3 -> 2
;>   v_add_f32_e32 v0, v0, v1
;>   v_med3_f32 v0, v0, 2.0, 4.0

; compare and select is a legacy minimum on gfx600
define amdgpu_ps float @min_legacy(float %a, float %b) {
  %c = fcmp olt float %a, %b
  %r = select i1 %c, float %a, float %b
  ret float %r
}
;> --mcpu gfx900: cycles 2 -> 2
;>   v_cmp_lt_f32_e32 vcc, v0, v1
;>   v_cndmask_b32_e32 v0, v1, v0, vcc

; is infinite
define amdgpu_ps float @class_infinite(float %a, float %x, float %y) {
  %m = call float @llvm.fabs.f32(float %a)
  %c = fcmp oeq float %m, 0x7FF0000000000000
  %r = select i1 %c, float %x, float %y
  ret float %r
}
;> --mcpu gfx900: cycles 3 -> 2
;>   v_cmp_class_f32_e64 vcc, -|v0|, 4
;>   v_cndmask_b32_e32 v0, v2, v1, vcc

; two class tests of one value
define amdgpu_ps float @class_merged(float %a, float %x, float %y) {
  %c = call i1 @llvm.amdgcn.class.f32(float %a, i32 3)
  %d = call i1 @llvm.amdgcn.class.f32(float %a, i32 32)
  %e = or i1 %c, %d
  %r = select i1 %e, float %x, float %y
  ret float %r
}
;> --mcpu gfx900: cycles 4 -> 2
;>   v_cmp_class_f32_e64 vcc, v0, 35
;>   v_cndmask_b32_e32 v0, v2, v1, vcc

; arithmetic results are canonical already
define amdgpu_ps float @canonical_sum(float %a, float %b) {
  %s = fadd float %a, %b
  %r = call float @llvm.canonicalize.f32(float %s)
  ret float %r
}
;> --mcpu gfx900: cycles 1 -> 1
;>   v_add_f32_e32 v0, v0, v1

; a constant moves out through a shift
define amdgpu_ps float @shl_offset(i32 %x) {
  %a = add i32 %x, 3
  %s = shl i32 %a, 2
  %r = add i32 %s, -12
  %o0 = bitcast i32 %r to float
  ret float %o0
}
;> --mcpu gfx900: cycles 3 -> 1
;>   v_lshlrev_b32_e32 v0, 2, v0

; a constant pair converts at compile time
define amdgpu_ps float @pkrtz_constant(i32 %x) {
  %p = call <2 x half> @llvm.amdgcn.cvt.pkrtz(float 1.0, float 0.5)
  %i = bitcast <2 x half> %p to i32
  %r = xor i32 %i, %x
  %o0 = bitcast i32 %r to float
  ret float %o0
}
;> --mcpu gfx900: cycles 1 -> 1
;>   v_xor_b32_e32 v0, 0x38003c00, v0
