; Functions that llc 22.1.8 compiles wrongly. Each comment names the processors and selectors.
; run: --mcpu gfx900
; run: --mcpu fiji
; run: --mcpu tahiti

; gfx900, SelectionDAG: becomes v_min_f32, which gives -0 for x = -0.
define amdgpu_ps float @select_to_min(float %x) {
  %c = fcmp olt float %x, 0.0
  %r = select i1 %c, float %x, float 0.0
  ret float %r
}

; gfx900, both: the or with -1 becomes a copy.
define <2 x i32> @or_all_ones(<2 x i32> %x) {
  %r = or <2 x i32> %x, <i32 -1, i32 -1155332924>
  ret <2 x i32> %r
}

; gfx900, SelectionDAG: a poison element (x[0] = 0) spoils its neighbours.
define <4 x i8> @poison_spreads(<4 x i8> %x) {
  %r = call <4 x i8> @llvm.ctlz.v4i8(<4 x i8> %x, i1 true)
  ret <4 x i8> %r
}

; gfx900, SelectionDAG: the extraction is dropped.
define i32 @ubfe_31(i32 %x) {
  %r = call i32 @llvm.amdgcn.ubfe.i32(i32 %x, i32 0, i32 31)
  ret i32 %r
}

; gfx900, GlobalISel: s_bfe_u32 does not take the width modulo 32.
define amdgpu_ps i32 @ubfe_scalar(i32 inreg %x, i32 inreg %width) {
  %r = call i32 @llvm.amdgcn.ubfe.i32(i32 %x, i32 4, i32 %width)
  ret i32 %r
}

; gfx900, GlobalISel: the high dword is sign-extended from the low one. sdiv i24 hits this too.
define i48 @ashr_i48(i48 %x) {
  %r = ashr i48 %x, 8
  ret i48 %r
}

; gfx900, both: negating the operands of v_med3_f32 changes what a NaN selects.
define float @negated_med3(float %x) {
  %m = call float @llvm.amdgcn.fmed3.f32(float %x, float 2.0, float 4.0)
  %r = fneg float %m
  ret float %r
}

; gfx906 and later, both: v_fma_mixlo_f16 adds +0, which loses a product of -0.
define half @mixlo_zero(float %x, float %y) "denormal-fp-math-f32"="preserve-sign,preserve-sign" {
  %p = fmul float %x, %y
  %r = fptrunc float %p to half
  ret half %r
}

; fiji, both: the clamp is lost when the literal is folded.
define i32 @lost_clamp(i32 %x) {
  %r = call i32 @llvm.uadd.sat.i32(i32 %x, i32 255)
  ret i32 %r
}

; tahiti, both: v_max_legacy_f32 gives its second operand on a tie, so +0 for x = -0.
define float @select_to_max_legacy(float %x) {
  %c = fcmp oge float %x, 0.0
  %r = select i1 %c, float %x, float 0.0
  ret float %r
}

; tahiti, both: the expansion gives +0 for x in [-0.5, -0]. ceil loses the sign too.
define double @rint_zero(double %x) {
  %r = call double @llvm.rint.f64(double %x)
  ret double %r
}

; tahiti: SelectionDAG does not round the first sum to half, and GlobalISel does not pass a half as a float.
define half @excess_precision(half %a, half %b) {
  %d = fadd half %a, %a
  %r = fadd half %d, %b
  ret half %r
}

; gfx1100, GlobalISel: the low half stands in for the high one.
define amdgpu_ps <2 x half> @lost_high_half(<2 x half> inreg %x) {
  %r = shufflevector <2 x half> %x, <2 x half> poison, <2 x i32> <i32 1, i32 0>
  ret <2 x half> %r
}
