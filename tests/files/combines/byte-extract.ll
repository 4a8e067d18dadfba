; Byte-extract shifts, and where it must not happen.
; run: --mcpu gfx900

; byte 1 of a word to float
define amdgpu_ps float @ubyte1(i32 %w) {
  %s = lshr i32 %w, 8
  %b = and i32 %s, 255
  %f = uitofp i32 %b to float
  ret float %f
}
;> --mcpu gfx900: cycles 5 -> 1
;>   v_cvt_f32_ubyte1_e32 v0, v0

; byte 2 of a word to float
define amdgpu_ps float @ubyte2(i32 %w) {
  %s = lshr i32 %w, 16
  %b = and i32 %s, 255
  %f = uitofp i32 %b to float
  ret float %f
}
;> --mcpu gfx900: cycles 5 -> 1
;>   v_cvt_f32_ubyte2_e32 v0, v0

; the top byte needs no mask: known bits
define amdgpu_ps float @ubyte3(i32 %w) {
  %s = lshr i32 %w, 24
  %f = uitofp i32 %s to float
  ret float %f
}
;> --mcpu gfx900: cycles 4 -> 1
;>   v_cvt_f32_ubyte3_e32 v0, v0

; a signed conversion of a value known to be a byte
define amdgpu_ps float @ubyte_signed_convert(i32 %w) {
  %s = lshr i32 %w, 16
  %b = and i32 %s, 255
  %f = sitofp i32 %b to float
  ret float %f
}
;> --mcpu gfx900: cycles 5 -> 1
;>   v_cvt_f32_ubyte2_e32 v0, v0

; a shift that is no whole number of bytes must stay
define amdgpu_ps float @ubyte_odd_shift(i32 %w) {
  %s = lshr i32 %w, 7
  %b = and i32 %s, 255
  %f = uitofp i32 %b to float
  ret float %f
}
;> --mcpu gfx900: cycles 5 -> 2
;>   v_lshrrev_b32_e32 v0, 7, v0
;>   v_cvt_f32_ubyte0_e32 v0, v0

; the shift is narrower than the conversion
define amdgpu_ps float @ubyte_through_zext(i16 %h) {
  %s = lshr i16 %h, 8
  %z = zext i16 %s to i32
  %f = uitofp i32 %z to float
  ret float %f
}
;> --mcpu gfx900: cycles 5 -> 1
;>   v_cvt_f32_ubyte1_e32 v0, v0

; only byte 3 is read, and one side of the or is zero there
define amdgpu_ps float @ubyte_skips_or(i32 %a, i32 %b) {
  %hi = shl i32 %a, 16
  %lo = and i32 %b, 65535
  %w = or i32 %hi, %lo
  %s = lshr i32 %w, 24
  %f = uitofp i32 %s to float
  ret float %f
}
;> --mcpu gfx900: cycles 6 -> 1
;>   v_cvt_f32_ubyte1_e32 v0, v0

; the or is skipped for the conversion but kept for its other user
define amdgpu_ps { float, float } @ubyte_or_shared(i32 %a, i32 %b) {
  %hi = shl i32 %a, 16
  %lo = and i32 %b, 65535
  %w = or i32 %hi, %lo
  %s = lshr i32 %w, 24
  %f = uitofp i32 %s to float
  %o1 = bitcast i32 %w to float
  %r0 = insertvalue { float, float } poison, float %f, 0
  %r1 = insertvalue { float, float } %r0, float %o1, 1
  ret { float, float } %r1
}
;> --mcpu gfx900: cycles 6 -> 2
;>   v_mov_b32_sdwa v1, v0 dst_sel:WORD_1 dst_unused:UNUSED_PRESERVE src0_sel:DWORD
;>   v_cvt_f32_ubyte1_e32 v0, v0

; four bytes packed into a word, then each converted
define amdgpu_ps <4 x float> @ubyte_repacked(i8 %a, i8 %b, i8 %c, i8 %d) {
  %za = zext i8 %a to i32
  %zb = zext i8 %b to i32
  %zc = zext i8 %c to i32
  %zd = zext i8 %d to i32
  %sb = shl i32 %zb, 8
  %lo = or i32 %sb, %za
  %sd = shl i32 %zd, 8
  %dc = or i32 %sd, %zc
  %hi = shl i32 %dc, 16
  %w = or i32 %hi, %lo
  %v = bitcast i32 %w to <4 x i8>
  %f = uitofp <4 x i8> %v to <4 x float>
  ret <4 x float> %f
}
;> --mcpu gfx900: cycles 25 -> 4
;>   v_cvt_f32_ubyte0_e32 v0, v0
;>   v_cvt_f32_ubyte0_e32 v1, v1
;>   v_cvt_f32_ubyte0_e32 v2, v2
;>   v_cvt_f32_ubyte0_e32 v3, v3
