; A mad from a doubled add, and where it must not happen.
; run: --mcpu gfx900

; a doubled add is one mad where f32 denormals flush
define amdgpu_ps float @mad_left_f32(float %a, float %b) "denormal-fp-math-f32"="preserve-sign,preserve-sign" {
  %d = fadd float %a, %a
  %r = fadd float %d, %b
  ret float %r
}
;> --mcpu gfx900: cycles 2 -> 1
;>   v_mad_f32 v0, v0, 2.0, v1

; the same in f16
define amdgpu_ps half @mad_left_f16(half %a, half %b) "denormal-fp-math"="preserve-sign,preserve-sign" {
  %d = fadd half %a, %a
  %r = fadd half %d, %b
  ret half %r
}
;> --mcpu gfx900: cycles 2 -> 1
;>   v_mad_f16 v0, v0, 2.0, v1

; a doubled add is one mad where f32 denormals flush
define amdgpu_ps float @mad_right_f32(float %a, float %b) "denormal-fp-math-f32"="preserve-sign,preserve-sign" {
  %d = fadd float %a, %a
  %r = fadd float %b, %d
  ret float %r
}
;> --mcpu gfx900: cycles 2 -> 1
;>   v_mad_f32 v0, v0, 2.0, v1

; the same in f16
define amdgpu_ps half @mad_right_f16(half %a, half %b) "denormal-fp-math"="preserve-sign,preserve-sign" {
  %d = fadd half %a, %a
  %r = fadd half %b, %d
  ret half %r
}
;> --mcpu gfx900: cycles 2 -> 1
;>   v_mad_f16 v0, v0, 2.0, v1

; a doubled add is one mad where f32 denormals flush
define amdgpu_ps float @mad_minus_f32(float %a, float %b) "denormal-fp-math-f32"="preserve-sign,preserve-sign" {
  %d = fadd float %a, %a
  %r = fsub float %d, %b
  ret float %r
}
;> --mcpu gfx900: cycles 2 -> 1
;>   v_mad_f32 v0, v0, 2.0, -v1

; the same in f16
define amdgpu_ps half @mad_minus_f16(half %a, half %b) "denormal-fp-math"="preserve-sign,preserve-sign" {
  %d = fadd half %a, %a
  %r = fsub half %d, %b
  ret half %r
}
;> --mcpu gfx900: cycles 2 -> 1
;>   v_mad_f16 v0, v0, 2.0, -v1

; a doubled add is one mad where f32 denormals flush
define amdgpu_ps float @mad_from_f32(float %a, float %b) "denormal-fp-math-f32"="preserve-sign,preserve-sign" {
  %d = fadd float %a, %a
  %r = fsub float %b, %d
  ret float %r
}
;> --mcpu gfx900: cycles 2 -> 1
;>   v_mad_f32 v0, v0, -2.0, v1

; the same in f16
define amdgpu_ps half @mad_from_f16(half %a, half %b) "denormal-fp-math"="preserve-sign,preserve-sign" {
  %d = fadd half %a, %a
  %r = fsub half %b, %d
  ret half %r
}
;> --mcpu gfx900: cycles 2 -> 1
;>   v_mad_f16 v0, v0, -2.0, v1

; no mad where denormals are kept, and no fma without contract
define amdgpu_ps float @mad_denormals_f32(float %a, float %b) {
  %d = fadd float %a, %a
  %r = fadd float %d, %b
  ret float %r
}
;> --mcpu gfx900: cycles 2 -> 2
;>   v_add_f32_e32 v0, v0, v0
;>   v_add_f32_e32 v0, v1, v0

; flushing f32 says nothing about f16
define amdgpu_ps half @mad_denormals_f16(half %a, half %b) "denormal-fp-math-f32"="preserve-sign,preserve-sign" {
  %d = fadd half %a, %a
  %r = fadd half %d, %b
  ret half %r
}
;> --mcpu gfx900: cycles 2 -> 2
;>   v_add_f16_e32 v0, v0, v0
;>   v_add_f16_e32 v0, v1, v0

; there is no f64 mad
define amdgpu_ps <2 x float> @mad_f64(double %a, double %b) "denormal-fp-math"="preserve-sign,preserve-sign" {
  %d = fadd double %a, %a
  %r = fadd double %d, %b
  %i = bitcast double %r to i64
  %o0 = bitcast i64 %i to <2 x float>
  ret <2 x float> %o0
}
;> --mcpu gfx900: cycles 16 -> 16
;>   v_add_f64 v[0:1], v[0:1], v[0:1]
;>   v_add_f64 v[0:1], v[2:3], v[0:1]
