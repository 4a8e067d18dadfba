; Work on 16-bit values that needs no step to clear or move a half.
; run: --mcpu gfx900
; run: --mcpu gfx1100

; a clamp goes with the write to a half
define amdgpu_ps float @clamped_halves(half %a, half %b, half %c) {
  %p = fmul half %a, %b
  %p0 = call half @llvm.maxnum.f16(half %p, half 0.0)
  %p1 = call half @llvm.minnum.f16(half %p0, half 1.0)
  %q = fadd half %a, %c
  %q0 = call half @llvm.maxnum.f16(half %q, half 0.0)
  %q1 = call half @llvm.minnum.f16(half %q0, half 1.0)
  %low = insertelement <2 x half> poison, half %p1, i64 0
  %both = insertelement <2 x half> %low, half %q1, i64 1
  %r = bitcast <2 x half> %both to float
  ret float %r
}
;> --mcpu gfx900: cycles 4 -> 2
;>   v_mul_f16_e64 v1, v0, v1 clamp
;>   v_add_f16_sdwa v1, v0, v2 clamp dst_sel:WORD_1 dst_unused:UNUSED_PRESERVE src0_sel:DWORD src1_sel:DWORD
;>   v_mov_b32_e32 v0, v1
;> --mcpu gfx1100: cycles 4 -> 2
;>   v_mul_f16_e64 v1.l, v0.l, v1.l clamp
;>   v_add_f16_e64 v1.h, v0.l, v2.l clamp
;>   v_mov_b32_e32 v0, v1

; a 16-bit select takes 1.0 as a literal
define amdgpu_ps <2 x half> @step(<2 x half> %x, <2 x half> %edge) {
  %below = fcmp olt <2 x half> %x, %edge
  %r = select <2 x i1> %below, <2 x half> zeroinitializer, <2 x half> splat (half 1.0)
  ret <2 x half> %r
}
;> --mcpu gfx900: cycles 5 -> 5
;>   v_mov_b32_e32 v2, 0x3c00
;>   v_cmp_ngt_f16_e64 s[0:1], v1, v0
;>   v_cmp_lt_f16_sdwa vcc, v0, v1 src0_sel:WORD_1 src1_sel:WORD_1
;>   v_cndmask_b32_e64 v0, 0, v2, s[0:1]
;>   v_cndmask_b32_sdwa v0, v2, 0, vcc dst_sel:WORD_1 dst_unused:UNUSED_PRESERVE src0_sel:DWORD src1_sel:DWORD
;> --mcpu gfx1100: cycles 4 -> 4
;>   v_cmp_lt_f16_e64 s0, v0.l, v1.l
;>   v_cmp_lt_f16_e32 vcc_lo, v0.h, v1.h
;>   v_cndmask_b32_e64 v0, 0x3c00, 0, s0
;>   v_cndmask_b16 v0.h, 0x3c00, 0, vcc_lo

; one mask takes the low byte of a half
define amdgpu_ps float @low_byte(i16 %x, i16 %y) {
  %product = mul i16 %x, %y
  %shifted = lshr i16 %product, 4
  %byte = trunc i16 %shifted to i8
  %word = zext i8 %byte to i32
  %r = bitcast i32 %word to float
  ret float %r
}
;> --mcpu gfx900: cycles 3 -> 3
;>   v_mul_lo_u16_e32 v0, v0, v1
;>   v_lshrrev_b16_e32 v0, 4, v0
;>   v_and_b32_e32 v0, 0xff, v0
;> --mcpu gfx1100: cycles 3 -> 3
;>   v_mul_lo_u16 v0.l, v0.l, v1.l
;>   v_lshrrev_b16 v0.l, 4, v0.l
;>   v_and_b32_e32 v0, 0xff, v0

; an insert under a mask, on both lanes at once
define amdgpu_ps <2 x half> @bitselect(<2 x i16> %x, <2 x i16> %y, <2 x i16> %mask) {
  %difference = xor <2 x i16> %x, %y
  %masked = and <2 x i16> %difference, %mask
  %chosen = xor <2 x i16> %masked, %x
  %r = bitcast <2 x i16> %chosen to <2 x half>
  ret <2 x half> %r
}
;> --mcpu gfx900: cycles 6 -> 1
;>   v_bfi_b32 v0, v2, v1, v0
;> --mcpu gfx1100: cycles 6 -> 1
;>   v_bfi_b32 v0, v2, v1, v0
