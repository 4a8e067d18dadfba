; Pairs for `gcnsat check --prove`. Each comes after the start of the verdict that it must get.

; verdict: proved
define i1 @src_nsw(i32 %a) {
  %s = add nsw i32 %a, 1
  %r = icmp sgt i32 %s, %a
  ret i1 %r
}
define i1 @tgt_nsw(i32 %a) {
  ret i1 true
}

; verdict: wrong: with a = 0x7fffffff, result 1 should be 0x0, but is 0x1
define i1 @src_wraps(i32 %a) {
  %s = add i32 %a, 1
  %r = icmp sgt i32 %s, %a
  ret i1 %r
}
define i1 @tgt_wraps(i32 %a) {
  ret i1 true
}

; verdict: wrong: with a = 0x0, b = 0x1, result 1 should be 0x1fff, but is poison
define i13 @src_gains_nuw(i13 %a, i13 %b) {
  %r = sub i13 %a, %b
  ret i13 %r
}
define i13 @tgt_gains_nuw(i13 %a, i13 %b) {
  %r = sub nuw i13 %a, %b
  ret i13 %r
}

; verdict: proved
define i32 @src_exact(i32 %a) {
  %r = sdiv exact i32 %a, 8
  ret i32 %r
}
define i32 @tgt_exact(i32 %a) {
  %r = ashr exact i32 %a, 3
  ret i32 %r
}

; verdict: proved
define <2 x i7> @src_disjoint(<2 x i7> %a, <2 x i7> %b) {
  %r = or disjoint <2 x i7> %a, %b
  ret <2 x i7> %r
}
define <2 x i7> @tgt_disjoint(<2 x i7> %a, <2 x i7> %b) {
  %r = add nuw nsw <2 x i7> %a, %b
  ret <2 x i7> %r
}

; verdict: proved
define i64 @src_nneg(i32 %a) {
  %r = zext nneg i32 %a to i64
  ret i64 %r
}
define i64 @tgt_nneg(i32 %a) {
  %r = sext i32 %a to i64
  ret i64 %r
}

; verdict: proved
define i1 @src_samesign(i32 %a, i32 %b) {
  %r = icmp samesign ult i32 %a, %b
  ret i1 %r
}
define i1 @tgt_samesign(i32 %a, i32 %b) {
  %r = icmp slt i32 %a, %b
  ret i1 %r
}

; verdict: wrong
define i8 @src_shl_nsw(i8 %a) {
  %r = mul nsw i8 %a, -128
  ret i8 %r
}
define i8 @tgt_shl_nsw(i8 %a) {
  %r = shl nsw i8 %a, 7
  ret i8 %r
}

; verdict: wrong
define i32 @src_far_shift(i32 %a, i32 %b) {
  %m = and i32 %b, 31
  %r = shl i32 %a, %m
  ret i32 %r
}
define i32 @tgt_far_shift(i32 %a, i32 %b) {
  %r = shl i32 %a, %b
  ret i32 %r
}

; verdict: wrong: with a[0] = 0x0, a[1] = 0x1, result 1[1]
define <2 x i16> @src_lane(<2 x i16> %a) {
  %r = mul <2 x i16> %a, <i16 2, i16 3>
  ret <2 x i16> %r
}
define <2 x i16> @tgt_lane(<2 x i16> %a) {
  %r = add <2 x i16> %a, %a
  ret <2 x i16> %r
}

; verdict: wrong
define i1 @src_rare(i32 %a, i32 %b) {
  %k = icmp eq i32 %a, 1540483477
  %z = icmp eq i32 %b, 0
  %r = and i1 %k, %z
  ret i1 %r
}
define i1 @tgt_rare(i32 %a, i32 %b) {
  %s = add i32 %a, %b
  %r = icmp eq i32 %s, 1540483477
  ret i1 %r
}

; verdict: proved
define i32 @src_range(i32 range(i32 0, 256) %a) {
  %r = and i32 %a, 255
  ret i32 %r
}
define i32 @tgt_range(i32 range(i32 0, 256) %a) {
  ret i32 %a
}

; verdict: wrong
define i32 @src_gains_range(i32 %a) {
  ret i32 %a
}
define i32 @tgt_gains_range(i32 range(i32 0, 256) %a) {
  ret i32 %a
}

; verdict: wrong: with a = 0x0, b = poison
define i1 @src_poison_argument(i1 %a, i1 %b) {
  %r = select i1 %a, i1 %b, i1 false
  ret i1 %r
}
define i1 @tgt_poison_argument(i1 %a, i1 %b) {
  %r = and i1 %a, %b
  ret i1 %r
}

; verdict: proved
define i1 @src_noundef(i1 %a, i1 noundef %b) {
  %r = select i1 %a, i1 %b, i1 false
  ret i1 %r
}
define i1 @tgt_noundef(i1 %a, i1 noundef %b) {
  %r = and i1 %a, %b
  ret i1 %r
}

; verdict: proved
define i1 @src_frozen(i1 %a, i1 %b) {
  %r = select i1 %a, i1 %b, i1 false
  ret i1 %r
}
define i1 @tgt_frozen(i1 %a, i1 %b) {
  %f = freeze i1 %b
  %r = and i1 %a, %f
  ret i1 %r
}

; verdict: wrong
define i32 @src_thawed(i32 %a, i32 %b) {
  %s = add nsw i32 %a, %b
  %r = freeze i32 %s
  ret i32 %r
}
define i32 @tgt_thawed(i32 %a, i32 %b) {
  %r = add nsw i32 %a, %b
  ret i32 %r
}

; verdict: wrong: with a = 0x80000000, result 1 should be 0x0
define float @src_plus_zero(float %a) {
  %r = fadd float %a, 0.0
  ret float %r
}
define float @tgt_plus_zero(float %a) {
  ret float %a
}

; verdict: proved
define float @src_nsz(float %a) {
  %r = fadd nsz float %a, 0.0
  ret float %r
}
define float @tgt_nsz(float %a) {
  ret float %a
}

; verdict: wrong
define float @src_gains_nsz(float %a, float %b) {
  %r = fmul float %a, %b
  ret float %r
}
define float @tgt_gains_nsz(float %a, float %b) {
  %r = fmul nsz float %a, %b
  ret float %r
}

; verdict: proved
define double @src_times_one(double %a) {
  %r = fmul double %a, 1.0
  ret double %r
}
define double @tgt_times_one(double %a) {
  ret double %a
}

; verdict: wrong
define float @src_negation_is_exact(float %a) {
  %r = fneg float %a
  ret float %r
}
define float @tgt_negation_is_exact(float %a) {
  %r = fsub float -0.0, %a
  ret float %r
}

; verdict: proved
define half @src_doubled(half %a) {
  %r = fmul half %a, 2.0
  ret half %r
}
define half @tgt_doubled(half %a) {
  %r = fadd half %a, %a
  ret half %r
}

; verdict: proved
define float @src_nnan(float %a) {
  %r = fsub nnan float %a, %a
  ret float %r
}
define float @tgt_nnan(float %a) {
  ret float 0.0
}

; verdict: proved
define float @src_either_zero(float %a, float %b) {
  %r = call nnan float @llvm.minnum.f32(float %a, float %b)
  ret float %r
}
define float @tgt_either_zero(float %a, float %b) {
  %c = fcmp olt float %a, %b
  %r = select i1 %c, float %a, float %b
  ret float %r
}

; verdict: proved
define float @src_contract(float %a, float %b, float %c) {
  %p = fmul contract float %a, %b
  %r = fadd contract float %p, %c
  ret float %r
}
define float @tgt_contract(float %a, float %b, float %c) {
  %r = call float @llvm.fma.f32(float %a, float %b, float %c)
  ret float %r
}

; verdict: proved
define float @src_unfused(float %a, float %b, float %c) {
  %r = call float @llvm.fmuladd.f32(float %a, float %b, float %c)
  ret float %r
}
define float @tgt_unfused(float %a, float %b, float %c) {
  %p = fmul float %a, %b
  %r = fadd float %p, %c
  ret float %r
}

; verdict: wrong
define float @src_fused_unasked(float %a, float %b, float %c) {
  %p = fmul float %a, %b
  %r = fadd float %p, %c
  ret float %r
}
define float @tgt_fused_unasked(float %a, float %b, float %c) {
  %r = call float @llvm.fma.f32(float %a, float %b, float %c)
  ret float %r
}

; verdict: wrong
define float @src_gains_contract(float %a, float %b, float %c) {
  %p = fmul float %a, %b
  %r = fadd float %p, %c
  ret float %r
}
define float @tgt_gains_contract(float %a, float %b, float %c) {
  %p = fmul contract float %a, %b
  %r = fadd contract float %p, %c
  ret float %r
}

; verdict: wrong
define float @src_neither_form(float %a, float %b, float %c) {
  %p = fmul contract float %a, %b
  %r = fadd contract float %p, %c
  ret float %r
}
define float @tgt_neither_form(float %a, float %b, float %c) {
  %p = fmul float %a, %b
  %r = fsub float %p, %c
  ret float %r
}

; verdict: undecided: `reassoc` on `fadd`
define float @src_reassoc(float %a, float %b, float %c) {
  %s = fadd reassoc float %a, %b
  %r = fadd reassoc float %s, %c
  ret float %r
}
define float @tgt_reassoc(float %a, float %b, float %c) {
  %s = fadd float %b, %c
  %r = fadd float %a, %s
  ret float %r
}

; verdict: proved
define i1 @src_zero_test(float %a) {
  %r = call i1 @llvm.is.fpclass.f32(float %a, i32 96)
  ret i1 %r
}
define i1 @tgt_zero_test(float %a) {
  %r = fcmp oeq float %a, 0.0
  ret i1 %r
}

; verdict: wrong: with a = 0x1,
define i1 @src_flushed_zero_test(float %a) "denormal-fp-math"="preserve-sign,preserve-sign" {
  %r = call i1 @llvm.is.fpclass.f32(float %a, i32 96)
  ret i1 %r
}
define i1 @tgt_flushed_zero_test(float %a) "denormal-fp-math"="preserve-sign,preserve-sign" {
  %r = fcmp oeq float %a, 0.0
  ret i1 %r
}

; verdict: wrong: with a = 0x1,
define i1 @src_dynamic_zero_test(float %a) "denormal-fp-math"="dynamic,dynamic" {
  %r = call i1 @llvm.is.fpclass.f32(float %a, i32 96)
  ret i1 %r
}
define i1 @tgt_dynamic_zero_test(float %a) "denormal-fp-math"="dynamic,dynamic" {
  %r = fcmp oeq float %a, 0.0
  ret i1 %r
}

; verdict: proved
define float @src_may_flush(float %a, float %b) "denormal-fp-math"="preserve-sign,preserve-sign" {
  %r = fadd float %a, %b
  ret float %r
}
define float @tgt_may_flush(float %a, float %b) {
  %r = fadd float %a, %b
  ret float %r
}

; verdict: wrong
define float @src_must_not_flush(float %a, float %b) {
  %r = fadd float %a, %b
  ret float %r
}
define float @tgt_must_not_flush(float %a, float %b) "denormal-fp-math"="preserve-sign,preserve-sign" {
  %r = fadd float %a, %b
  ret float %r
}

; verdict: undecided: the two functions differ
define i32 @src_types(i32 %a) {
  ret i32 %a
}
define i32 @tgt_types(i32 %a, i32 %b) {
  ret i32 %a
}

; verdict: undecided: pairs.ll:
define i32 @src_unread(i32 %a) {
  %r = call i32 @unknown(i32 %a)
  ret i32 %r
}
define i32 @tgt_unread(i32 %a) {
  ret i32 %a
}
