; Products and sums that fuse where there is no mad.
; run: --mcpu gfx942
; run: --mcpu gfx1100

; a 32-bit multiply-add is the low word of the wide one, whatever lies above the addend
define i32 @multiply_add(i32 %z, i32 %x, i32 %y) {
  %p = mul i32 %x, %y
  %r = add i32 %p, %z
  ret i32 %r
}
;> --mcpu gfx942: cycles 1 -> 1
;>   s_waitcnt vmcnt(0) expcnt(0) lgkmcnt(0)
;>   v_mad_u64_u32 v[0:1], vcc, v1, v2, v[0:1]
;>   s_setpc_b64 s[30:31]
;> --mcpu gfx1100: cycles 4 -> 3
;>   s_waitcnt vmcnt(0) expcnt(0) lgkmcnt(0)
;>   v_mad_u32_u16 v0, v1.l, v2.l, v0
;>   v_mad_u16 v3.l, v2.l, v1.h, v0.h
;>   v_mad_u16 v0.h, v1.l, v2.h, v3.l
;>   s_setpc_b64 s[30:31]

; a product with 2 and a sum with a small constant are exactly an fma
define float @exact_fma(float %x) {
  %p = fmul float %x, 2.0
  %r = fadd float %p, -1.0
  ret float %r
}
;> --mcpu gfx942: cycles 2 -> 1
;>   s_waitcnt vmcnt(0) expcnt(0) lgkmcnt(0)
;>   v_fma_f32 v0, v0, 2.0, -1.0
;>   s_setpc_b64 s[30:31]
;> --mcpu gfx1100: cycles 2 -> 1
;>   s_waitcnt vmcnt(0) expcnt(0) lgkmcnt(0)
;>   v_fma_f32 v0, v0, 2.0, -1.0
;>   s_setpc_b64 s[30:31]
