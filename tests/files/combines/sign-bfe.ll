; Forming signed fields, and where it must not happen.
; run: --mcpu gfx900

; a shift pair is a signed field
define amdgpu_ps i32 @sbfe_pair_s(i32 inreg %x) {
  %l = shl i32 %x, 13
  %r = ashr i32 %l, 13
  ret i32 %r
}
;> --mcpu gfx900: cycles 2 -> 1
;>   s_bfe_i32 s0, s0, 0x130000

; equal shifts sink behind the or
define amdgpu_ps i32 @sbfe_or_same_s(i32 inreg %x, i32 inreg %y) {
  %l = shl i32 %x, 17
  %m = shl i32 %y, 17
  %o = or i32 %m, %l
  %r = ashr i32 %o, 17
  ret i32 %r
}
;> --mcpu gfx900: cycles 4 -> 2
;>   s_or_b32 s0, s0, s1
;>   s_bfe_i32 s0, s0, 0xf0000

; the second shift is larger, so its excess stays
define amdgpu_ps i32 @sbfe_or_wider_s(i32 inreg %x, i32 inreg %y) {
  %l = shl i32 %x, 17
  %m = shl i32 %y, 19
  %o = or i32 %m, %l
  %r = ashr i32 %o, 17
  ret i32 %r
}
;> --mcpu gfx900: cycles 4 -> 3
;>   s_lshl_b32 s1, s1, 2
;>   s_or_b32 s0, s0, s1
;>   s_bfe_i32 s0, s0, 0xf0000

; the second shift is smaller: the fold does not apply as stated
define amdgpu_ps i32 @sbfe_or_narrower_s(i32 inreg %x, i32 inreg %y) {
  %l = shl i32 %x, 17
  %m = shl i32 %y, 15
  %o = or i32 %m, %l
  %r = ashr i32 %o, 17
  ret i32 %r
}
;> --mcpu gfx900: cycles 4 -> 3
;>   s_lshl_b32 s0, s0, 2
;>   s_or_b32 s0, s1, s0
;>   s_bfe_i32 s0, s0, 0xf0002

; a shift pair is a signed field
define amdgpu_ps float @sbfe_pair_v(i32 %x) {
  %l = shl i32 %x, 13
  %r = ashr i32 %l, 13
  %o0 = bitcast i32 %r to float
  ret float %o0
}
;> --mcpu gfx900: cycles 2 -> 1
;>   v_bfe_i32 v0, v0, 0, 19

; equal shifts sink behind the or
define amdgpu_ps float @sbfe_or_same_v(i32 %x, i32 %y) {
  %l = shl i32 %x, 17
  %m = shl i32 %y, 17
  %o = or i32 %m, %l
  %r = ashr i32 %o, 17
  %o0 = bitcast i32 %r to float
  ret float %o0
}
;> --mcpu gfx900: cycles 3 -> 2
;>   v_or_b32_e32 v0, v0, v1
;>   v_bfe_i32 v0, v0, 0, 15

; the second shift is larger, so its excess stays
define amdgpu_ps float @sbfe_or_wider_v(i32 %x, i32 %y) {
  %l = shl i32 %x, 17
  %m = shl i32 %y, 19
  %o = or i32 %m, %l
  %r = ashr i32 %o, 17
  %o0 = bitcast i32 %r to float
  ret float %o0
}
;> --mcpu gfx900: cycles 3 -> 2
;>   v_lshl_or_b32 v0, v1, 2, v0
;>   v_bfe_i32 v0, v0, 0, 15

; the second shift is smaller: the fold does not apply as stated
define amdgpu_ps float @sbfe_or_narrower_v(i32 %x, i32 %y) {
  %l = shl i32 %x, 17
  %m = shl i32 %y, 15
  %o = or i32 %m, %l
  %r = ashr i32 %o, 17
  %o0 = bitcast i32 %r to float
  ret float %o0
}
;> --mcpu gfx900: cycles 3 -> 2
;>   v_lshl_or_b32 v1, v0, 2, v1
;>   v_bfe_i32 v0, v1, 2, 15

; the input is sign-extended already: known sign bits
define amdgpu_ps float @sbfe_redundant(i32 %x) {
  %e = ashr i32 %x, 20
  %l = shl i32 %e, 16
  %r = ashr i32 %l, 16
  %o0 = bitcast i32 %r to float
  ret float %o0
}
;> --mcpu gfx900: cycles 2 -> 1
;>   v_ashrrev_i32_e32 v0, 20, v0

; the or has another user
define amdgpu_ps { float, float } @sbfe_or_shared(i32 %x, i32 %y) {
  %l = shl i32 %x, 17
  %m = shl i32 %y, 19
  %o = or i32 %l, %m
  %r = ashr i32 %o, 17
  %o0 = bitcast i32 %r to float
  %o1 = bitcast i32 %o to float
  %r0 = insertvalue { float, float } poison, float %o0, 0
  %r1 = insertvalue { float, float } %r0, float %o1, 1
  ret { float, float } %r1
}
;> --mcpu gfx900: cycles 3 -> 3
;>   v_lshlrev_b32_e32 v1, 19, v1
;>   v_lshl_or_b32 v1, v0, 17, v1
;>   v_ashrrev_i32_e32 v0, 17, v1
