; Shift-add fusion, and where it must not happen.
; run: --mcpu gfx900

; scalar shift-add: fused for 1 to 4 from gfx9 on
define amdgpu_ps i32 @shl1_add_s(i32 inreg %x, i32 inreg %y) {
  %s = shl i32 %x, 1
  %r = add i32 %s, %y
  ret i32 %r
}
;> --mcpu gfx900: cycles 2 -> 1
;>   s_lshl1_add_u32 s0, s0, s1

; scalar shift-add: fused for 1 to 4 from gfx9 on
define amdgpu_ps i32 @shl2_add_s(i32 inreg %x, i32 inreg %y) {
  %s = shl i32 %x, 2
  %r = add i32 %s, %y
  ret i32 %r
}
;> --mcpu gfx900: cycles 2 -> 1
;>   s_lshl2_add_u32 s0, s0, s1

; scalar shift-add: fused for 1 to 4 from gfx9 on
define amdgpu_ps i32 @shl3_add_s(i32 inreg %x, i32 inreg %y) {
  %s = shl i32 %x, 3
  %r = add i32 %s, %y
  ret i32 %r
}
;> --mcpu gfx900: cycles 2 -> 1
;>   s_lshl3_add_u32 s0, s0, s1

; scalar shift-add: fused for 1 to 4 from gfx9 on
define amdgpu_ps i32 @shl4_add_s(i32 inreg %x, i32 inreg %y) {
  %s = shl i32 %x, 4
  %r = add i32 %s, %y
  ret i32 %r
}
;> --mcpu gfx900: cycles 2 -> 1
;>   s_lshl4_add_u32 s0, s0, s1

; scalar shift-add: fused for 1 to 4 from gfx9 on
define amdgpu_ps i32 @shl5_add_s(i32 inreg %x, i32 inreg %y) {
  %s = shl i32 %x, 5
  %r = add i32 %s, %y
  ret i32 %r
}
;> --mcpu gfx900: cycles 2 -> 2
;>   s_lshl_b32 s0, s0, 5
;>   s_add_i32 s0, s1, s0

; vector shift-add takes any amount; default calling convention
define i32 @shl5_add_v(i32 %x, i32 %y) {
  %s = shl i32 %x, 5
  %r = add i32 %s, %y
  ret i32 %r
}
;> --mcpu gfx900: cycles 2 -> 1
;>   s_waitcnt vmcnt(0) expcnt(0) lgkmcnt(0)
;>   v_lshl_add_u32 v0, v0, 5, v1
;>   s_setpc_b64 s[30:31]

; uniform shift, divergent add: still one instruction
define amdgpu_ps float @shl2_add_mixed(i32 inreg %x, i32 %y) {
  %s = shl i32 %x, 2
  %r = add i32 %s, %y
  %o0 = bitcast i32 %r to float
  ret float %o0
}
;> --mcpu gfx900: cycles 2 -> 1
;>   v_lshl_add_u32 v0, s0, 2, v0

; two scalar operands exceed the constant bus before gfx10
define amdgpu_ps float @shl_add_two_scalars(i32 %x, i32 inreg %n, i32 inreg %y) {
  %k = and i32 %n, 31
  %s = shl i32 %x, %k
  %r = add i32 %s, %y
  %o0 = bitcast i32 %r to float
  ret float %o0
}
;> --mcpu gfx900: cycles 3 -> 2
;>   v_lshlrev_b32_e32 v0, s0, v0
;>   v_add_u32_e32 v0, s1, v0

; each lane has its own amount
define amdgpu_ps <2 x i32> @shl_add_lanes(<2 x i32> inreg %x, <2 x i32> inreg %y) {
  %s = shl <2 x i32> %x, <i32 2, i32 4>
  %r = add <2 x i32> %s, %y
  ret <2 x i32> %r
}
;> --mcpu gfx900: cycles 4 -> 2
;>   s_lshl2_add_u32 s0, s0, s2
;>   s_lshl4_add_u32 s1, s1, s3

; the shift has another user
define amdgpu_ps { i32, i32 } @shl_add_shared(i32 inreg %x, i32 inreg %y) {
  %s = shl i32 %x, 3
  %r = add i32 %s, %y
  %r0 = insertvalue { i32, i32 } poison, i32 %s, 0
  %r1 = insertvalue { i32, i32 } %r0, i32 %r, 1
  ret { i32, i32 } %r1
}
;> --mcpu gfx900: cycles 2 -> 2
;>   s_lshl3_add_u32 s1, s0, s1
;>   s_lshl_b32 s0, s0, 3

; add, then shift
define amdgpu_ps float @add_shl(i32 %x, i32 %y) {
  %s = add i32 %x, %y
  %r = shl i32 %s, 3
  %o0 = bitcast i32 %r to float
  ret float %o0
}
;> --mcpu gfx900: cycles 2 -> 1
;>   v_add_lshl_u32 v0, v0, v1, 3
