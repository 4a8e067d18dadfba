; Halves, bytes and nibbles that are kept in their word, and values that depend on a few bits.
; run: --mcpu gfx900
; run: --mcpu gfx1100

; Bytewise subtraction.
define i32 @bytes_minus(i32 %a, i32 %b) {
  %x = bitcast i32 %a to <4 x i8>
  %y = bitcast i32 %b to <4 x i8>
  %d = sub <4 x i8> %x, %y
  %r = bitcast <4 x i8> %d to i32
  ret i32 %r
}
;> --mcpu gfx900: cycles 12 -> 4
;>   s_waitcnt vmcnt(0) expcnt(0) lgkmcnt(0)
;>   v_sub_u32_sdwa v2, v0, v1 dst_sel:DWORD dst_unused:UNUSED_PAD src0_sel:WORD_0 src1_sel:WORD_0
;>   v_sub_u32_sdwa v2, v0, v1 dst_sel:BYTE_1 dst_unused:UNUSED_PRESERVE src0_sel:BYTE_1 src1_sel:BYTE_1
;>   v_sub_u32_sdwa v2, v0, v1 dst_sel:BYTE_2 dst_unused:UNUSED_PRESERVE src0_sel:WORD_1 src1_sel:WORD_1
;>   v_sub_u32_sdwa v2, v0, v1 dst_sel:BYTE_3 dst_unused:UNUSED_PRESERVE src0_sel:BYTE_3 src1_sel:BYTE_3
;>   v_mov_b32_e32 v0, v2
;>   s_setpc_b64 s[30:31]
;> --mcpu gfx1100: cycles 26 -> 4
;>   s_waitcnt vmcnt(0) expcnt(0) lgkmcnt(0)
;>   v_and_b32_e32 v2, 0xff00ff00, v1
;>   v_pk_sub_u16 v2, v0, v2
;>   v_pk_sub_u16 v0, v0, v1
;>   v_bfi_b32 v0, 0xff00ff, v0, v2
;>   s_setpc_b64 s[30:31]

; Byte table look-up.
define i32 @look_up_four_codes(i32 %table, i32 %codes) {
  %t = bitcast i32 %table to <4 x i8>
  %c = bitcast i32 %codes to <4 x i8>
  %k = and <4 x i8> %c, splat (i8 3)
  %k0 = extractelement <4 x i8> %k, i32 0
  %k1 = extractelement <4 x i8> %k, i32 1
  %k2 = extractelement <4 x i8> %k, i32 2
  %k3 = extractelement <4 x i8> %k, i32 3
  %e0 = extractelement <4 x i8> %t, i8 %k0
  %e1 = extractelement <4 x i8> %t, i8 %k1
  %e2 = extractelement <4 x i8> %t, i8 %k2
  %e3 = extractelement <4 x i8> %t, i8 %k3
  %v0 = insertelement <4 x i8> poison, i8 %e0, i32 0
  %v1 = insertelement <4 x i8> %v0, i8 %e1, i32 1
  %v2 = insertelement <4 x i8> %v1, i8 %e2, i32 2
  %v3 = insertelement <4 x i8> %v2, i8 %e3, i32 3
  %r = bitcast <4 x i8> %v3 to i32
  ret i32 %r
}
;> --mcpu gfx900: cycles 36 -> 2
;>   s_waitcnt vmcnt(0) expcnt(0) lgkmcnt(0)
;>   v_and_b32_e32 v1, 0x3030303, v1
;>   v_perm_b32 v0, v0, v0, v1
;>   s_setpc_b64 s[30:31]
;> --mcpu gfx1100: cycles 40 -> 2
;>   s_waitcnt vmcnt(0) expcnt(0) lgkmcnt(0)
;>   v_and_b32_e32 v1, 0x3030303, v1
;>   v_perm_b32 v0, v0, v0, v1
;>   s_setpc_b64 s[30:31]

; Int4 pair to halves by a biased exponent.
define <2 x half> @nibbles_to_halves(i32 %packed) {
  %pair = bitcast i32 %packed to <2 x i16>
  %codes = and <2 x i16> %pair, splat (i16 15)
  %centred = sub <2 x i16> %codes, splat (i16 8)
  %r = sitofp <2 x i16> %centred to <2 x half>
  ret <2 x half> %r
}
;> --mcpu gfx900: cycles 5 -> 4
;>   s_waitcnt vmcnt(0) expcnt(0) lgkmcnt(0)
;>   v_and_b32_e32 v0, 0xf000f, v0
;>   v_or_b32_e32 v0, 0x64006400, v0
;>   s_movk_i32 s4, 0xe408
;>   v_pk_add_f16 v0, s4, v0 op_sel_hi:[0,1]
;>   s_setpc_b64 s[30:31]
;> --mcpu gfx1100: cycles 5 -> 3
;>   s_waitcnt vmcnt(0) expcnt(0) lgkmcnt(0)
;>   v_and_b32_e32 v0, 0xf000f, v0
;>   v_or_b32_e32 v0, 0x64006400, v0
;>   v_pk_add_f16 v0, 0xe408e408, v0
;>   s_setpc_b64 s[30:31]

; A class test of both halves that becomes a mask is packed integer arithmetic, with no compare.
define amdgpu_ps float @packed_class(<2 x half> %x) {
  %c = call <2 x i1> @llvm.is.fpclass.v2f16(<2 x half> %x, i32 264)
  %r = sext <2 x i1> %c to <2 x i16>
  %o0 = bitcast <2 x i16> %r to float
  ret float %o0
}
;> --mcpu gfx900: cycles 5 -> 4
;>   v_cmp_class_f16_e64 s[0:1], -|v0|, 8
;>   v_cmp_class_f16_sdwa vcc, -|v0|, 8 src0_sel:WORD_1 src1_sel:DWORD
;>   v_cndmask_b32_e64 v0, 0, -1, s[0:1]
;>   v_cndmask_b32_sdwa v0, 0, -1, vcc dst_sel:WORD_1 dst_unused:UNUSED_PRESERVE src0_sel:DWORD src1_sel:DWORD
;> --mcpu gfx1100: cycles 4 -> 3
;>   v_pk_mad_u16 v0, v0, 2, 0x78007800 op_sel_hi:[1,0,1]
;>   v_pk_sub_i16 v0, v0, 0x70007000 clamp
;>   v_pk_ashrrev_i16 v0, 15, v0 op_sel_hi:[0,1]

; One select over a vector of i4.
define <2 x i32> @mask_nibble_tile(<2 x i32> %tile, i32 %row, i32 %rows) {
  %inside = icmp ult i32 %row, %rows
  %n = bitcast <2 x i32> %tile to <16 x i4>
  %kept = select i1 %inside, <16 x i4> %n, <16 x i4> zeroinitializer
  %r = bitcast <16 x i4> %kept to <2 x i32>
  ret <2 x i32> %r
}
;> --mcpu gfx900: cycles 57 -> 3
;>   s_waitcnt vmcnt(0) expcnt(0) lgkmcnt(0)
;>   v_cmp_lt_u32_e32 vcc, v2, v3
;>   v_cndmask_b32_e32 v0, 0, v0, vcc
;>   v_cndmask_b32_e32 v1, 0, v1, vcc
;>   s_setpc_b64 s[30:31]
;> --mcpu gfx1100: cycles 51 -> 2
;>   s_waitcnt vmcnt(0) expcnt(0) lgkmcnt(0)
;>   v_cmp_lt_u32_e32 vcc_lo, v2, v3
;>   v_dual_cndmask_b32 v0, 0, v0 :: v_dual_cndmask_b32 v1, 0, v1
;>   s_setpc_b64 s[30:31]

; A select of both halves is a bfi under a mask that packed integer arithmetic makes.
define amdgpu_ps <2 x half> @packed_select(<2 x i16> %n, <2 x half> %a, <2 x half> %b) {
  %low = and <2 x i16> %n, splat (i16 1)
  %even = icmp eq <2 x i16> %low, zeroinitializer
  %r = select <2 x i1> %even, <2 x half> %a, <2 x half> %b
  ret <2 x half> %r
}
;> --mcpu gfx900: cycles 6 -> 3
;>   v_lshlrev_b32_e32 v0, 15, v0
;>   v_pk_ashrrev_i16 v0, 15, v0 op_sel_hi:[0,1]
;>   v_bfi_b32 v0, v0, v2, v1
;> --mcpu gfx1100: cycles 6 -> 3
;>   v_lshlrev_b32_e32 v0, 15, v0
;>   v_pk_ashrrev_i16 v0, 15, v0 op_sel_hi:[0,1]
;>   v_bfi_b32 v0, v0, v2, v1

; Sixteen bytes transpose in two rounds of one shuffle, whose two selectors are shared.
define amdgpu_ps <4 x float> @transpose_bytes(<4 x i32> %x) {
  %b = bitcast <4 x i32> %x to <16 x i8>
  %t = shufflevector <16 x i8> %b, <16 x i8> poison, <16 x i32> <i32 0, i32 4, i32 8, i32 12, i32 1, i32 5, i32 9, i32 13, i32 2, i32 6, i32 10, i32 14, i32 3, i32 7, i32 11, i32 15>
  %r = bitcast <16 x i8> %t to <4 x float>
  ret <4 x float> %r
}
;> --mcpu gfx900: cycles 32 -> 10
;>   s_mov_b32 s0, 0x5010400
;>   v_perm_b32 v4, v2, v0, s0
;>   s_mov_b32 s1, 0x7030602
;>   v_perm_b32 v5, v2, v0, s1
;>   v_perm_b32 v2, v3, v1, s0
;>   v_perm_b32 v3, v3, v1, s1
;>   v_perm_b32 v0, v2, v4, s0
;>   v_perm_b32 v1, v2, v4, s1
;>   v_perm_b32 v2, v3, v5, s0
;>   v_perm_b32 v3, v3, v5, s1
;> --mcpu gfx1100: cycles 44 -> 8
;>   v_perm_b32 v4, v2, v0, 0x5010400
;>   v_perm_b32 v5, v2, v0, 0x7030602
;>   v_perm_b32 v2, v3, v1, 0x5010400
;>   v_perm_b32 v3, v3, v1, 0x7030602
;>   v_perm_b32 v0, v2, v4, 0x5010400
;>   v_perm_b32 v1, v2, v4, 0x7030602
;>   v_perm_b32 v2, v3, v5, 0x5010400
;>   v_perm_b32 v3, v3, v5, 0x7030602

; A bit trick that reads eight bits is a range check.
define amdgpu_ps float @lower_case_byte(i32 %x) {
  %low = and i32 %x, 31
  %from = add i32 %low, 31
  %to = sub i32 58, %low
  %six = lshr i32 %x, 1
  %seven = lshr i32 %x, 2
  %ascii = xor i32 %seven, -1
  %p = and i32 %from, %to
  %q = and i32 %six, %ascii
  %letter = and i32 %p, %q
  %bit = and i32 %letter, 32
  %r = or i32 %x, %bit
  %o0 = bitcast i32 %r to float
  ret float %o0
}
;> --mcpu gfx900: cycles 9 -> 4
;>   v_add_u32_e32 v1, 0xbf, v0
;>   v_cmp_le_u32_sdwa vcc, 26, v1 src0_sel:DWORD src1_sel:BYTE_0
;>   v_cndmask_b32_e64 v1, 32, 0, vcc
;>   v_xor_b32_e32 v0, v0, v1
;> --mcpu gfx1100: cycles 9 -> 5
;>   v_and_b32_e32 v1, 0xff, v0
;>   v_add_nc_u32_e32 v1, 0xffffffbf, v1
;>   v_cmp_le_u32_e32 vcc_lo, 26, v1
;>   v_cndmask_b32_e64 v1, 32, 0, vcc_lo
;>   v_xor_b32_e32 v0, v0, v1

define i32 @bytes_plus(i32 %aw, i32 %bw) {
  %a = bitcast i32 %aw to <4 x i8>
  %b = bitcast i32 %bw to <4 x i8>
  %r = add <4 x i8> %a, %b
  %w = bitcast <4 x i8> %r to i32
  ret i32 %w
}
;> --mcpu gfx900: cycles 12 -> 4
;>   s_waitcnt vmcnt(0) expcnt(0) lgkmcnt(0)
;>   v_add_u32_sdwa v2, v0, v1 dst_sel:DWORD dst_unused:UNUSED_PAD src0_sel:WORD_0 src1_sel:WORD_0
;>   v_add_u32_sdwa v2, v0, v1 dst_sel:BYTE_1 dst_unused:UNUSED_PRESERVE src0_sel:BYTE_1 src1_sel:BYTE_1
;>   v_add_u32_sdwa v2, v0, v1 dst_sel:BYTE_2 dst_unused:UNUSED_PRESERVE src0_sel:WORD_1 src1_sel:WORD_1
;>   v_add_u32_sdwa v2, v0, v1 dst_sel:BYTE_3 dst_unused:UNUSED_PRESERVE src0_sel:BYTE_3 src1_sel:BYTE_3
;>   v_mov_b32_e32 v0, v2
;>   s_setpc_b64 s[30:31]
;> --mcpu gfx1100: cycles 26 -> 4
;>   s_waitcnt vmcnt(0) expcnt(0) lgkmcnt(0)
;>   v_and_b32_e32 v2, 0xff00ff00, v1
;>   v_pk_add_u16 v2, v0, v2
;>   v_pk_add_u16 v0, v0, v1
;>   v_bfi_b32 v0, 0xff00ff, v0, v2
;>   s_setpc_b64 s[30:31]

define i32 @nibbles_plus(i32 %aw, i32 %bw) {
  %a = bitcast i32 %aw to <8 x i4>
  %b = bitcast i32 %bw to <8 x i4>
  %r = add <8 x i4> %a, %b
  %w = bitcast <8 x i4> %r to i32
  ret i32 %w
}
;> --mcpu gfx900: cycles 40 -> 6
;>   s_waitcnt vmcnt(0) expcnt(0) lgkmcnt(0)
;>   v_xor_b32_e32 v2, v0, v1
;>   v_and_b32_e32 v2, 0x88888888, v2
;>   v_and_b32_e32 v1, 0x77777777, v1
;>   v_and_b32_e32 v0, 0x77777777, v0
;>   v_add_u32_e32 v0, v0, v1
;>   v_xor_b32_e32 v0, v0, v2
;>   s_setpc_b64 s[30:31]
;> --mcpu gfx1100: cycles 50 -> 6
;>   s_waitcnt vmcnt(0) expcnt(0) lgkmcnt(0)
;>   v_xor_b32_e32 v2, v0, v1
;>   v_and_b32_e32 v2, 0x88888888, v2
;>   v_and_b32_e32 v1, 0x77777777, v1
;>   v_and_b32_e32 v0, 0x77777777, v0
;>   v_add_nc_u32_e32 v0, v0, v1
;>   v_xor_b32_e32 v0, v0, v2
;>   s_setpc_b64 s[30:31]

; Known bits leave the sum no carry to guard against.
define i32 @centred_nibbles(i32 %aw) {
  %a = bitcast i32 %aw to <4 x i8>
  %s = lshr <4 x i8> %a, splat (i8 4)
  %r = sub <4 x i8> %s, splat (i8 8)
  %w = bitcast <4 x i8> %r to i32
  ret i32 %w
}
;> --mcpu gfx900: cycles 16 -> 4
;>   s_waitcnt vmcnt(0) expcnt(0) lgkmcnt(0)
;>   v_lshrrev_b32_e32 v0, 4, v0
;>   v_and_b32_e32 v0, 0xf0f0f0f, v0
;>   v_add_u32_e32 v0, 0x78787878, v0
;>   v_xor_b32_e32 v0, 0x80808080, v0
;>   s_setpc_b64 s[30:31]
;> --mcpu gfx1100: cycles 23 -> 4
;>   s_waitcnt vmcnt(0) expcnt(0) lgkmcnt(0)
;>   v_lshrrev_b32_e32 v0, 4, v0
;>   v_and_b32_e32 v0, 0xf0f0f0f, v0
;>   v_add_nc_u32_e32 v0, 0x78787878, v0
;>   v_xor_b32_e32 v0, 0x80808080, v0
;>   s_setpc_b64 s[30:31]

define i32 @six_bit_codes(i32 %aw, i32 %bw) {
  %a = bitcast i32 %aw to <4 x i8>
  %b = bitcast i32 %bw to <4 x i8>
  %l = and <4 x i8> %a, splat (i8 15)
  %s = shl <4 x i8> %b, splat (i8 2)
  %h = and <4 x i8> %s, splat (i8 48)
  %o = or <4 x i8> %h, %l
  %r = sub <4 x i8> %o, splat (i8 32)
  %w = bitcast <4 x i8> %r to i32
  ret i32 %w
}
;> --mcpu gfx900: cycles 24 -> 6
;>   s_waitcnt vmcnt(0) expcnt(0) lgkmcnt(0)
;>   v_lshlrev_b32_e32 v1, 2, v1
;>   v_and_b32_e32 v1, 0x30303030, v1
;>   v_and_b32_e32 v0, 0xf0f0f0f, v0
;>   v_add_u32_e32 v0, v0, v1
;>   v_add_u32_e32 v0, 0x60606060, v0
;>   v_xor_b32_e32 v0, 0x80808080, v0
;>   s_setpc_b64 s[30:31]
;> --mcpu gfx1100: cycles 38 -> 5
;>   s_waitcnt vmcnt(0) expcnt(0) lgkmcnt(0)
;>   v_lshlrev_b32_e32 v1, 2, v1
;>   v_and_b32_e32 v1, 0x30303030, v1
;>   v_and_or_b32 v1, v0, 0xf0f0f0f, v1
;>   v_add_nc_u32_e32 v0, 0x60606060, v1
;>   v_xor_b32_e32 v0, 0x80808080, v0
;>   s_setpc_b64 s[30:31]

define i32 @bytes_times(i32 %aw, i32 %bw) {
  %a = bitcast i32 %aw to <4 x i8>
  %b = bitcast i32 %bw to <4 x i8>
  %r = mul <4 x i8> %a, %b
  %w = bitcast <4 x i8> %r to i32
  ret i32 %w
}
;> --mcpu gfx900: cycles 12 -> 4
;>   s_waitcnt vmcnt(0) expcnt(0) lgkmcnt(0)
;>   v_mul_u32_u24_sdwa v2, v0, v1 dst_sel:DWORD dst_unused:UNUSED_PAD src0_sel:WORD_0 src1_sel:WORD_0
;>   v_mul_u32_u24_sdwa v2, v0, v1 dst_sel:BYTE_1 dst_unused:UNUSED_PRESERVE src0_sel:BYTE_1 src1_sel:BYTE_1
;>   v_mul_u32_u24_sdwa v2, v0, v1 dst_sel:BYTE_2 dst_unused:UNUSED_PRESERVE src0_sel:WORD_1 src1_sel:WORD_1
;>   v_mul_u32_u24_sdwa v2, v0, v1 dst_sel:BYTE_3 dst_unused:UNUSED_PRESERVE src0_sel:BYTE_3 src1_sel:BYTE_3
;>   v_mov_b32_e32 v0, v2
;>   s_setpc_b64 s[30:31]
;> --mcpu gfx1100: cycles 26 -> 5
;>   s_waitcnt vmcnt(0) expcnt(0) lgkmcnt(0)
;>   v_pk_lshrrev_b16 v2, 8, v1 op_sel_hi:[0,1]
;>   v_pk_mul_lo_u16 v1, v0, v1
;>   v_pk_lshrrev_b16 v0, 8, v0 op_sel_hi:[0,1]
;>   v_pk_mul_lo_u16 v0, v0, v2
;>   v_perm_b32 v0, v0, v1, 0x6020400
;>   s_setpc_b64 s[30:31]

define i32 @bytes_by_sign(i32 %aw) {
  %a = bitcast i32 %aw to <4 x i8>
  %r = ashr <4 x i8> %a, splat (i8 4)
  %w = bitcast <4 x i8> %r to i32
  ret i32 %w
}
;> --mcpu gfx900: cycles 12 -> 4
;>   s_waitcnt vmcnt(0) expcnt(0) lgkmcnt(0)
;>   v_lshrrev_b32_e32 v0, 4, v0
;>   v_and_b32_e32 v0, 0xf0f0f0f, v0
;>   v_and_b32_e32 v1, 0x8080808, v0
;>   v_pk_mad_u16 v0, 30, v1, v0 op_sel_hi:[0,1,1]
;>   s_setpc_b64 s[30:31]
;> --mcpu gfx1100: cycles 19 -> 4
;>   s_waitcnt vmcnt(0) expcnt(0) lgkmcnt(0)
;>   v_lshrrev_b32_e32 v0, 4, v0
;>   v_and_b32_e32 v0, 0xf0f0f0f, v0
;>   v_and_b32_e32 v1, 0x8080808, v0
;>   v_pk_mad_u16 v0, 30, v1, v0 op_sel_hi:[0,1,1]
;>   s_setpc_b64 s[30:31]

define i32 @greater_bytes(i32 %aw, i32 %bw) {
  %a = bitcast i32 %aw to <4 x i8>
  %b = bitcast i32 %bw to <4 x i8>
  %r = call <4 x i8> @llvm.smax.v4i8(<4 x i8> %a, <4 x i8> %b)
  %w = bitcast <4 x i8> %r to i32
  ret i32 %w
}
;> --mcpu gfx900: cycles 16 -> 4
;>   s_waitcnt vmcnt(0) expcnt(0) lgkmcnt(0)
;>   v_max_i32_sdwa v2, sext(v0), sext(v1) dst_sel:DWORD dst_unused:UNUSED_PAD src0_sel:BYTE_0 src1_sel:BYTE_0
;>   v_max_i32_sdwa v2, sext(v0), sext(v1) dst_sel:BYTE_1 dst_unused:UNUSED_PRESERVE src0_sel:BYTE_1 src1_sel:BYTE_1
;>   v_max_i32_sdwa v2, sext(v0), sext(v1) dst_sel:BYTE_2 dst_unused:UNUSED_PRESERVE src0_sel:BYTE_2 src1_sel:BYTE_2
;>   v_max_i32_sdwa v2, sext(v0), sext(v1) dst_sel:BYTE_3 dst_unused:UNUSED_PRESERVE src0_sel:BYTE_3 src1_sel:BYTE_3
;>   v_mov_b32_e32 v0, v2
;>   s_setpc_b64 s[30:31]
;> --mcpu gfx1100: cycles 26 -> 5
;>   s_waitcnt vmcnt(0) expcnt(0) lgkmcnt(0)
;>   v_lshlrev_b32_e32 v2, 8, v1
;>   v_pk_max_i16 v1, v0, v1
;>   v_lshlrev_b32_e32 v0, 8, v0
;>   v_pk_max_i16 v0, v0, v2
;>   v_perm_b32 v0, v1, v0, 0x7030501
;>   s_setpc_b64 s[30:31]

define i32 @lesser_nibbles(i32 %aw, i32 %bw) {
  %a = bitcast i32 %aw to <8 x i4>
  %b = bitcast i32 %bw to <8 x i4>
  %r = call <8 x i4> @llvm.umin.v8i4(<8 x i4> %a, <8 x i4> %b)
  %w = bitcast <8 x i4> %r to i32
  ret i32 %w
}
;> --mcpu gfx900: cycles 40 -> 10
;>   s_waitcnt vmcnt(0) expcnt(0) lgkmcnt(0)
;>   v_and_b32_e32 v2, 0x77777777, v1
;>   v_or_b32_e32 v3, 0x88888888, v0
;>   v_sub_u32_e32 v2, v3, v2
;>   v_xor_b32_e32 v3, v0, v1
;>   v_bfi_b32 v2, v3, v0, v2
;>   v_and_b32_e32 v2, 0x88888888, v2
;>   v_lshrrev_b32_e32 v3, 3, v2
;>   v_lshlrev_b32_e32 v2, 1, v2
;>   v_sub_u32_e32 v2, v2, v3
;>   v_bfi_b32 v0, v2, v1, v0
;>   s_setpc_b64 s[30:31]
;> --mcpu gfx1100: cycles 50 -> 10
;>   s_waitcnt vmcnt(0) expcnt(0) lgkmcnt(0)
;>   v_and_b32_e32 v2, 0x77777777, v1
;>   v_or_b32_e32 v3, 0x88888888, v0
;>   v_sub_nc_u32_e32 v2, v3, v2
;>   v_xor_b32_e32 v3, v0, v1
;>   v_bfi_b32 v2, v3, v0, v2
;>   v_and_b32_e32 v2, 0x88888888, v2
;>   v_lshrrev_b32_e32 v3, 3, v2
;>   v_lshlrev_b32_e32 v2, 1, v2
;>   v_sub_nc_u32_e32 v2, v2, v3
;>   v_bfi_b32 v0, v2, v1, v0
;>   s_setpc_b64 s[30:31]

; A sum that needs nine bits is done in halves, the even bytes and then the odd ones.
define i32 @mean_bytes(i32 %aw, i32 %bw) {
  %a = bitcast i32 %aw to <4 x i8>
  %b = bitcast i32 %bw to <4 x i8>
  %x = zext <4 x i8> %a to <4 x i16>
  %y = zext <4 x i8> %b to <4 x i16>
  %s = add <4 x i16> %x, %y
  %h = lshr <4 x i16> %s, splat (i16 1)
  %r = trunc <4 x i16> %h to <4 x i8>
  %w = bitcast <4 x i8> %r to i32
  ret i32 %w
}
;> --mcpu gfx900: cycles 21 -> 1
;>   s_waitcnt vmcnt(0) expcnt(0) lgkmcnt(0)
;>   v_lerp_u8 v0, v0, v1, 0
;>   s_setpc_b64 s[30:31]
;> --mcpu gfx1100: cycles 30 -> 1
;>   s_waitcnt vmcnt(0) expcnt(0) lgkmcnt(0)
;>   v_lerp_u8 v0, v0, v1, 0
;>   s_setpc_b64 s[30:31]

define i32 @select_bytes(i32 %aw, i32 %bw, i32 %cw) {
  %a = bitcast i32 %aw to <4 x i8>
  %b = bitcast i32 %bw to <4 x i8>
  %c = bitcast i32 %cw to <4 x i8>
  %t = icmp slt <4 x i8> %c, zeroinitializer
  %r = select <4 x i1> %t, <4 x i8> %a, <4 x i8> %b
  %w = bitcast <4 x i8> %r to i32
  ret i32 %w
}
;> --mcpu gfx900: cycles 20 -> 4
;>   s_waitcnt vmcnt(0) expcnt(0) lgkmcnt(0)
;>   v_lshlrev_b32_e32 v3, 8, v2
;>   s_mov_b32 s4, 0x90b080a
;>   v_perm_b32 v2, v3, v2, s4
;>   v_bfi_b32 v0, v2, v0, v1
;>   s_setpc_b64 s[30:31]
;> --mcpu gfx1100: cycles 31 -> 3
;>   s_waitcnt vmcnt(0) expcnt(0) lgkmcnt(0)
;>   v_lshlrev_b32_e32 v3, 8, v2
;>   v_perm_b32 v2, v3, v2, 0x90b080a
;>   v_bfi_b32 v0, v2, v0, v1
;>   s_setpc_b64 s[30:31]

define i32 @equal_bytes(i32 %aw, i32 %bw) {
  %a = bitcast i32 %aw to <4 x i8>
  %b = bitcast i32 %bw to <4 x i8>
  %t = icmp eq <4 x i8> %a, %b
  %r = sext <4 x i1> %t to <4 x i8>
  %w = bitcast <4 x i8> %r to i32
  ret i32 %w
}
;> --mcpu gfx900: cycles 20 -> 8
;>   s_waitcnt vmcnt(0) expcnt(0) lgkmcnt(0)
;>   v_xor_b32_e32 v0, v0, v1
;>   v_and_b32_e32 v1, 0x7f7f7f7f, v0
;>   v_add_u32_e32 v1, 0x7f7f7f7f, v1
;>   v_or_b32_e32 v0, v0, v1
;>   v_lshlrev_b32_e32 v1, 8, v0
;>   s_mov_b32 s4, 0x90b080a
;>   v_perm_b32 v0, v1, v0, s4
;>   v_xor_b32_e32 v0, -1, v0
;>   s_setpc_b64 s[30:31]
;> --mcpu gfx1100: cycles 30 -> 7
;>   s_waitcnt vmcnt(0) expcnt(0) lgkmcnt(0)
;>   v_xor_b32_e32 v0, v0, v1
;>   v_and_b32_e32 v1, 0x7f7f7f7f, v0
;>   v_add_nc_u32_e32 v1, 0x7f7f7f7f, v1
;>   v_or_b32_e32 v0, v0, v1
;>   v_lshlrev_b32_e32 v1, 8, v0
;>   v_perm_b32 v0, v1, v0, 0x90b080a
;>   v_xor_b32_e32 v0, -1, v0
;>   s_setpc_b64 s[30:31]

define i32 @select_halves_by_bit(i32 %aw, i32 %bw, i32 %cw) {
  %a = bitcast i32 %aw to <2 x i16>
  %b = bitcast i32 %bw to <2 x i16>
  %c = bitcast i32 %cw to <2 x i16>
  %m = and <2 x i16> %c, splat (i16 64)
  %t = icmp ne <2 x i16> %m, zeroinitializer
  %r = select <2 x i1> %t, <2 x i16> %a, <2 x i16> %b
  %w = bitcast <2 x i16> %r to i32
  ret i32 %w
}
;> --mcpu gfx900: cycles 6 -> 3
;>   s_waitcnt vmcnt(0) expcnt(0) lgkmcnt(0)
;>   v_lshlrev_b32_e32 v2, 9, v2
;>   v_pk_ashrrev_i16 v2, 15, v2 op_sel_hi:[0,1]
;>   v_bfi_b32 v0, v2, v0, v1
;>   s_setpc_b64 s[30:31]
;> --mcpu gfx1100: cycles 6 -> 3
;>   s_waitcnt vmcnt(0) expcnt(0) lgkmcnt(0)
;>   v_lshlrev_b32_e32 v2, 9, v2
;>   v_pk_ashrrev_i16 v2, 15, v2 op_sel_hi:[0,1]
;>   v_bfi_b32 v0, v2, v0, v1
;>   s_setpc_b64 s[30:31]

define i32 @select_halves_by_order(i32 %aw, i32 %bw, i32 %cw, i32 %dw) {
  %a = bitcast i32 %aw to <2 x i16>
  %b = bitcast i32 %bw to <2 x i16>
  %c = bitcast i32 %cw to <2 x i16>
  %d = bitcast i32 %dw to <2 x i16>
  %t = icmp sgt <2 x i16> %c, %d
  %r = select <2 x i1> %t, <2 x i16> %a, <2 x i16> %b
  %w = bitcast <2 x i16> %r to i32
  ret i32 %w
}
;> --mcpu gfx900: cycles 4 -> 3
;>   s_waitcnt vmcnt(0) expcnt(0) lgkmcnt(0)
;>   v_pk_sub_i16 v2, v3, v2 clamp
;>   v_pk_ashrrev_i16 v2, 15, v2 op_sel_hi:[0,1]
;>   v_bfi_b32 v0, v2, v0, v1
;>   s_setpc_b64 s[30:31]
;> --mcpu gfx1100: cycles 4 -> 3
;>   s_waitcnt vmcnt(0) expcnt(0) lgkmcnt(0)
;>   v_pk_sub_i16 v2, v3, v2 clamp
;>   v_pk_ashrrev_i16 v2, 15, v2 op_sel_hi:[0,1]
;>   v_bfi_b32 v0, v2, v0, v1
;>   s_setpc_b64 s[30:31]

define i32 @look_up_in_eight(i64 %table, i32 %codes) {
  %t = bitcast i64 %table to <8 x i8>
  %c = bitcast i32 %codes to <4 x i8>
  %k = lshr <4 x i8> %c, splat (i8 5)
  %k0 = extractelement <4 x i8> %k, i32 0
  %e0 = extractelement <8 x i8> %t, i8 %k0
  %v0 = insertelement <4 x i8> poison, i8 %e0, i32 0
  %k1 = extractelement <4 x i8> %k, i32 1
  %e1 = extractelement <8 x i8> %t, i8 %k1
  %v1 = insertelement <4 x i8> %v0, i8 %e1, i32 1
  %k2 = extractelement <4 x i8> %k, i32 2
  %e2 = extractelement <8 x i8> %t, i8 %k2
  %v2 = insertelement <4 x i8> %v1, i8 %e2, i32 2
  %k3 = extractelement <4 x i8> %k, i32 3
  %e3 = extractelement <8 x i8> %t, i8 %k3
  %v3 = insertelement <4 x i8> %v2, i8 %e3, i32 3
  %r = bitcast <4 x i8> %v3 to i32
  ret i32 %r
}
;> --mcpu gfx900: cycles 72 -> 3
;>   s_waitcnt vmcnt(0) expcnt(0) lgkmcnt(0)
;>   v_lshrrev_b32_e32 v2, 5, v2
;>   v_and_b32_e32 v2, 0x7070707, v2
;>   v_perm_b32 v0, v1, v0, v2
;>   s_setpc_b64 s[30:31]
;> --mcpu gfx1100: cycles 78 -> 3
;>   s_waitcnt vmcnt(0) expcnt(0) lgkmcnt(0)
;>   v_lshrrev_b32_e32 v2, 5, v2
;>   v_and_b32_e32 v2, 0x7070707, v2
;>   v_perm_b32 v0, v1, v0, v2
;>   s_setpc_b64 s[30:31]

define i32 @look_up_in_sixteen(<4 x i32> %table, i32 %codes) {
  %t = bitcast <4 x i32> %table to <16 x i8>
  %c = bitcast i32 %codes to <4 x i8>
  %k = and <4 x i8> %c, splat (i8 15)
  %k0 = extractelement <4 x i8> %k, i32 0
  %e0 = extractelement <16 x i8> %t, i8 %k0
  %v0 = insertelement <4 x i8> poison, i8 %e0, i32 0
  %k1 = extractelement <4 x i8> %k, i32 1
  %e1 = extractelement <16 x i8> %t, i8 %k1
  %v1 = insertelement <4 x i8> %v0, i8 %e1, i32 1
  %k2 = extractelement <4 x i8> %k, i32 2
  %e2 = extractelement <16 x i8> %t, i8 %k2
  %v2 = insertelement <4 x i8> %v1, i8 %e2, i32 2
  %k3 = extractelement <4 x i8> %k, i32 3
  %e3 = extractelement <16 x i8> %t, i8 %k3
  %v3 = insertelement <4 x i8> %v2, i8 %e3, i32 3
  %r = bitcast <4 x i8> %v3 to i32
  ret i32 %r
}
;> --mcpu gfx900: cycles 138 -> 8
;>   s_waitcnt vmcnt(0) expcnt(0) lgkmcnt(0)
;>   v_and_b32_e32 v5, 0x7070707, v4
;>   v_perm_b32 v2, v3, v2, v5
;>   v_perm_b32 v5, v1, v0, v5
;>   v_lshlrev_b32_e32 v0, 4, v4
;>   v_lshlrev_b32_e32 v1, 12, v4
;>   s_mov_b32 s4, 0x90b080a
;>   v_perm_b32 v0, v1, v0, s4
;>   v_bfi_b32 v0, v0, v2, v5
;>   s_setpc_b64 s[30:31]
;> --mcpu gfx1100: cycles 145 -> 7
;>   s_waitcnt vmcnt(0) expcnt(0) lgkmcnt(0)
;>   v_and_b32_e32 v5, 0x7070707, v4
;>   v_perm_b32 v2, v3, v2, v5
;>   v_perm_b32 v5, v1, v0, v5
;>   v_lshlrev_b32_e32 v0, 4, v4
;>   v_lshlrev_b32_e32 v1, 12, v4
;>   v_perm_b32 v0, v1, v0, 0x90b080a
;>   v_bfi_b32 v0, v0, v2, v5
;>   s_setpc_b64 s[30:31]

define i32 @look_up_halves(<4 x i16> %t, i32 %codes) {
  %c = bitcast i32 %codes to <2 x i16>
  %k = and <2 x i16> %c, splat (i16 3)
  %k0 = extractelement <2 x i16> %k, i32 0
  %e0 = extractelement <4 x i16> %t, i16 %k0
  %v0 = insertelement <2 x i16> poison, i16 %e0, i32 0
  %k1 = extractelement <2 x i16> %k, i32 1
  %e1 = extractelement <4 x i16> %t, i16 %k1
  %v1 = insertelement <2 x i16> %v0, i16 %e1, i32 1
  %r = bitcast <2 x i16> %v1 to i32
  ret i32 %r
}
;> --mcpu gfx900: cycles 14 -> 5
;>   s_waitcnt vmcnt(0) expcnt(0) lgkmcnt(0)
;>   v_and_b32_e32 v2, 0x30003, v2
;>   s_movk_i32 s4, 0x100
;>   v_mov_b32_e32 v3, 0x202
;>   v_pk_mad_u16 v2, v2, v3, s4 op_sel_hi:[1,0,0]
;>   v_perm_b32 v0, v1, v0, v2
;>   s_setpc_b64 s[30:31]
;> --mcpu gfx1100: cycles 14 -> 4
;>   s_waitcnt vmcnt(0) expcnt(0) lgkmcnt(0)
;>   v_and_b32_e32 v2, 0x30003, v2
;>   s_movk_i32 s0, 0x202
;>   v_pk_mad_u16 v2, v2, s0, 0x1000100 op_sel_hi:[1,0,1]
;>   v_perm_b32 v0, v1, v0, v2
;>   s_setpc_b64 s[30:31]

define i32 @look_up_constants(i32 %codes) {
  %c = bitcast i32 %codes to <4 x i8>
  %k = and <4 x i8> %c, splat (i8 7)
  %k0 = extractelement <4 x i8> %k, i32 0
  %e0 = extractelement <8 x i8> <i8 0, i8 1, i8 2, i8 3, i8 4, i8 6, i8 8, i8 12>, i8 %k0
  %v0 = insertelement <4 x i8> poison, i8 %e0, i32 0
  %k1 = extractelement <4 x i8> %k, i32 1
  %e1 = extractelement <8 x i8> <i8 0, i8 1, i8 2, i8 3, i8 4, i8 6, i8 8, i8 12>, i8 %k1
  %v1 = insertelement <4 x i8> %v0, i8 %e1, i32 1
  %k2 = extractelement <4 x i8> %k, i32 2
  %e2 = extractelement <8 x i8> <i8 0, i8 1, i8 2, i8 3, i8 4, i8 6, i8 8, i8 12>, i8 %k2
  %v2 = insertelement <4 x i8> %v1, i8 %e2, i32 2
  %k3 = extractelement <4 x i8> %k, i32 3
  %e3 = extractelement <8 x i8> <i8 0, i8 1, i8 2, i8 3, i8 4, i8 6, i8 8, i8 12>, i8 %k3
  %v3 = insertelement <4 x i8> %v2, i8 %e3, i32 3
  %r = bitcast <4 x i8> %v3 to i32
  ret i32 %r
}
;> --mcpu gfx900: cycles 66 -> 4
;>   s_waitcnt vmcnt(0) expcnt(0) lgkmcnt(0)
;>   v_and_b32_e32 v0, 0x7070707, v0
;>   s_mov_b32 s4, 0x3020100
;>   v_mov_b32_e32 v1, 0xc080604
;>   v_perm_b32 v0, v1, s4, v0
;>   s_setpc_b64 s[30:31]
;> --mcpu gfx1100: cycles 71 -> 3
;>   s_waitcnt vmcnt(0) expcnt(0) lgkmcnt(0)
;>   v_and_b32_e32 v0, 0x7070707, v0
;>   s_mov_b32 s0, 0x3020100
;>   v_perm_b32 v0, 0xc080604, s0, v0
;>   s_setpc_b64 s[30:31]

; Scalar source code: two nibbles of one byte, each with its own power of two, and then a product.
define <2 x half> @scaled_nibbles(i32 %q, half %scale) {
  %s0 = lshr i32 %q, 8
  %n0 = and i32 %s0, 15
  %c0 = add i32 %n0, -8
  %h0 = sitofp i32 %c0 to half
  %p0 = fmul half %h0, %scale
  %s1 = lshr i32 %q, 12
  %n1 = and i32 %s1, 15
  %c1 = add i32 %n1, -8
  %h1 = sitofp i32 %c1 to half
  %p1 = fmul half %scale, %h1
  %v = insertelement <2 x half> poison, half %p0, i32 0
  %r = insertelement <2 x half> %v, half %p1, i32 1
  ret <2 x half> %r
}
;> --mcpu gfx900: cycles 23 -> 7
;>   s_waitcnt vmcnt(0) expcnt(0) lgkmcnt(0)
;>   v_bfe_u32 v2, v0, 8, 4
;>   v_add_u32_e32 v2, -8, v2
;>   v_cvt_f16_i16_e32 v2, v2
;>   v_bfe_u32 v0, v0, 12, 4
;>   v_add_u32_e32 v0, -8, v0
;>   v_cvt_f16_i16_sdwa v2, v0 dst_sel:WORD_1 dst_unused:UNUSED_PRESERVE src0_sel:DWORD
;>   v_pk_mul_f16 v0, v1, v2 op_sel_hi:[0,1]
;>   s_setpc_b64 s[30:31]
;> --mcpu gfx1100: cycles 11 -> 5
;>   s_waitcnt vmcnt(0) expcnt(0) lgkmcnt(0)
;>   v_perm_b32 v0, v0, v0, 0xc010c01
;>   v_and_b32_e32 v0, 0xf0000f, v0
;>   v_or_b32_e32 v0, 0x54006400, v0
;>   v_pk_add_f16 v0, v0, 0xd480e408
;>   v_pk_mul_f16 v0, v1, v0 op_sel_hi:[0,1]
;>   s_setpc_b64 s[30:31]

define <4 x half> @bytes_to_halves(i32 %q) {
  %b = bitcast i32 %q to <4 x i8>
  %r = uitofp <4 x i8> %b to <4 x half>
  ret <4 x half> %r
}
;> --mcpu gfx900: cycles 8 -> 4
;>   s_waitcnt vmcnt(0) expcnt(0) lgkmcnt(0)
;>   v_cvt_f16_i16_sdwa v2, v0 dst_sel:DWORD dst_unused:UNUSED_PAD src0_sel:BYTE_0
;>   v_cvt_f16_i16_sdwa v1, v0 dst_sel:DWORD dst_unused:UNUSED_PAD src0_sel:BYTE_2
;>   v_cvt_f16_i16_sdwa v1, v0 dst_sel:WORD_1 dst_unused:UNUSED_PRESERVE src0_sel:BYTE_3
;>   v_cvt_f16_i16_sdwa v2, v0 dst_sel:WORD_1 dst_unused:UNUSED_PRESERVE src0_sel:BYTE_1
;>   v_mov_b32_e32 v0, v2
;>   s_setpc_b64 s[30:31]
;> --mcpu gfx1100: cycles 11 -> 5
;>   s_waitcnt vmcnt(0) expcnt(0) lgkmcnt(0)
;>   s_mov_b32 s0, 0x64006400
;>   v_perm_b32 v2, s0, v0, 0x7010500
;>   v_perm_b32 v0, s0, v0, 0x7030502
;>   v_pk_add_f16 v1, 0xe400e400, v0
;>   v_pk_add_f16 v0, 0xe400e400, v2
;>   s_setpc_b64 s[30:31]

define <4 x half> @signed_bytes_to_halves(i32 %q) {
  %b = bitcast i32 %q to <4 x i8>
  %r = sitofp <4 x i8> %b to <4 x half>
  ret <4 x half> %r
}
;> --mcpu gfx900: cycles 8 -> 4
;>   s_waitcnt vmcnt(0) expcnt(0) lgkmcnt(0)
;>   v_cvt_f16_i16_sdwa v2, sext(v0) dst_sel:DWORD dst_unused:UNUSED_PAD src0_sel:BYTE_0
;>   v_cvt_f16_i16_sdwa v1, sext(v0) dst_sel:DWORD dst_unused:UNUSED_PAD src0_sel:BYTE_2
;>   v_cvt_f16_i16_sdwa v1, sext(v0) dst_sel:WORD_1 dst_unused:UNUSED_PRESERVE src0_sel:BYTE_3
;>   v_cvt_f16_i16_sdwa v2, sext(v0) dst_sel:WORD_1 dst_unused:UNUSED_PRESERVE src0_sel:BYTE_1
;>   v_mov_b32_e32 v0, v2
;>   s_setpc_b64 s[30:31]
;> --mcpu gfx1100: cycles 11 -> 6
;>   s_waitcnt vmcnt(0) expcnt(0) lgkmcnt(0)
;>   v_xor_b32_e32 v1, 0x80808080, v0
;>   s_mov_b32 s0, 0x64006400
;>   v_perm_b32 v0, s0, v1, 0x7010500
;>   v_pk_add_f16 v0, 0xe480e480, v0
;>   v_perm_b32 v1, s0, v1, 0x7030502
;>   v_pk_add_f16 v1, 0xe480e480, v1
;>   s_setpc_b64 s[30:31]

define <8 x half> @signed_nibbles_to_halves(i32 %q) {
  %b = bitcast i32 %q to <8 x i4>
  %r = sitofp <8 x i4> %b to <8 x half>
  ret <8 x half> %r
}
;> --mcpu gfx900: cycles 24 -> 16
;>   s_waitcnt vmcnt(0) expcnt(0) lgkmcnt(0)
;>   v_bfe_i32 v4, v0, 0, 4
;>   v_bfe_i32 v5, v0, 4, 4
;>   v_bfe_i32 v1, v0, 8, 4
;>   v_cvt_f16_i16_e32 v1, v1
;>   v_bfe_i32 v2, v0, 12, 4
;>   v_cvt_f16_i16_sdwa v1, v2 dst_sel:WORD_1 dst_unused:UNUSED_PRESERVE src0_sel:DWORD
;>   v_bfe_i32 v2, v0, 16, 4
;>   v_cvt_f16_i16_e32 v2, v2
;>   v_bfe_i32 v3, v0, 20, 4
;>   v_cvt_f16_i16_sdwa v2, v3 dst_sel:WORD_1 dst_unused:UNUSED_PRESERVE src0_sel:DWORD
;>   v_bfe_i32 v3, v0, 24, 4
;>   v_cvt_f16_i16_e32 v3, v3
;>   v_ashrrev_i32_e32 v6, 28, v0
;>   v_cvt_f16_i16_e32 v0, v4
;>   v_cvt_f16_i16_sdwa v3, v6 dst_sel:WORD_1 dst_unused:UNUSED_PRESERVE src0_sel:DWORD
;>   v_cvt_f16_i16_sdwa v0, v5 dst_sel:WORD_1 dst_unused:UNUSED_PRESERVE src0_sel:DWORD
;>   s_setpc_b64 s[30:31]
;> --mcpu gfx1100: cycles 29 -> 14
;>   s_waitcnt vmcnt(0) expcnt(0) lgkmcnt(0)
;>   v_xor_b32_e32 v3, 0x88888888, v0
;>   v_perm_b32 v0, 0, v3, 0xc000c00
;>   s_mov_b32 s0, 0xf0000f
;>   v_and_or_b32 v0, v0, s0, 0x54006400
;>   v_pk_add_f16 v0, v0, 0xd480e408
;>   v_perm_b32 v1, 0, v3, 0xc010c01
;>   v_and_or_b32 v1, s0, v1, 0x54006400
;>   v_pk_add_f16 v1, 0xd480e408, v1
;>   v_perm_b32 v2, 0, v3, 0xc020c02
;>   v_and_or_b32 v2, s0, v2, 0x54006400
;>   v_pk_add_f16 v2, 0xd480e408, v2
;>   v_perm_b32 v3, 0, v3, 0xc030c03
;>   v_and_or_b32 v3, s0, v3, 0x54006400
;>   v_pk_add_f16 v3, 0xd480e408, v3
;>   s_setpc_b64 s[30:31]

; Each row is rotated by its number.
define <4 x i32> @shift_rows(<4 x i32> %x) {
  %b = bitcast <4 x i32> %x to <16 x i8>
  %t = shufflevector <16 x i8> %b, <16 x i8> poison, <16 x i32> <i32 0, i32 5, i32 10, i32 15, i32 4, i32 9, i32 14, i32 3, i32 8, i32 13, i32 2, i32 7, i32 12, i32 1, i32 6, i32 11>
  %r = bitcast <16 x i8> %t to <4 x i32>
  ret <4 x i32> %r
}
;> --mcpu gfx900: cycles 32 -> 9
;>   s_waitcnt vmcnt(0) expcnt(0) lgkmcnt(0)
;>   v_mov_b32_e32 v4, v1
;>   v_lshrrev_b32_sdwa v4, 16, v3 dst_sel:WORD_1 dst_unused:UNUSED_PRESERVE src0_sel:DWORD src1_sel:DWORD
;>   v_lshrrev_b32_sdwa v3, 16, v1 dst_sel:WORD_1 dst_unused:UNUSED_PRESERVE src0_sel:DWORD src1_sel:DWORD
;>   v_mov_b32_e32 v5, v0
;>   v_lshrrev_b32_sdwa v5, 16, v2 dst_sel:WORD_1 dst_unused:UNUSED_PRESERVE src0_sel:DWORD src1_sel:DWORD
;>   v_lshrrev_b32_sdwa v2, 16, v0 dst_sel:WORD_1 dst_unused:UNUSED_PRESERVE src0_sel:DWORD src1_sel:DWORD
;>   s_mov_b32 s4, 0xff00ff
;>   v_bfi_b32 v0, s4, v5, v4
;>   v_bfi_b32 v1, s4, v4, v2
;>   v_bfi_b32 v2, s4, v2, v3
;>   v_bfi_b32 v3, s4, v3, v5
;>   s_setpc_b64 s[30:31]
;> --mcpu gfx1100: cycles 44 -> 8
;>   s_waitcnt vmcnt(0) expcnt(0) lgkmcnt(0)
;>   v_mov_b32_e32 v4, v1
;>   v_mov_b16_e32 v4.h, v3.h
;>   v_mov_b16_e32 v3.h, v1.h
;>   v_mov_b32_e32 v5, v0
;>   v_mov_b16_e32 v5.h, v2.h
;>   v_mov_b16_e32 v2.h, v0.h
;>   v_bfi_b32 v0, 0xff00ff, v5, v4
;>   v_bfi_b32 v1, 0xff00ff, v4, v2
;>   v_bfi_b32 v2, 0xff00ff, v2, v3
;>   v_bfi_b32 v3, 0xff00ff, v3, v5
;>   s_setpc_b64 s[30:31]

; Four bits, each to a byte of its own.
define i32 @bits_to_bytes(i32 %q) {
  %n = trunc i32 %q to i4
  %b = bitcast i4 %n to <4 x i1>
  %z = zext <4 x i1> %b to <4 x i8>
  %r = bitcast <4 x i8> %z to i32
  ret i32 %r
}
;> --mcpu gfx900: cycles 19 -> 3
;>   s_waitcnt vmcnt(0) expcnt(0) lgkmcnt(0)
;>   v_and_b32_e32 v0, 15, v0
;>   v_mul_u32_u24_e32 v0, 0x204081, v0
;>   v_and_b32_e32 v0, 0x1010101, v0
;>   s_setpc_b64 s[30:31]
;> --mcpu gfx1100: cycles 19 -> 3
;>   s_waitcnt vmcnt(0) expcnt(0) lgkmcnt(0)
;>   v_and_b32_e32 v0, 15, v0
;>   v_mul_u32_u24_e32 v0, 0x204081, v0
;>   v_and_b32_e32 v0, 0x1010101, v0
;>   s_setpc_b64 s[30:31]

; A table of one bit for each value of a nibble.
define i32 @nibble_parity(i32 %x) {
  %a = lshr i32 %x, 2
  %b = xor i32 %a, %x
  %c = lshr i32 %b, 1
  %d = xor i32 %b, %c
  %r = and i32 %d, 1
  ret i32 %r
}
;> --mcpu gfx900: cycles 5 -> 3
;>   s_waitcnt vmcnt(0) expcnt(0) lgkmcnt(0)
;>   v_and_b32_e32 v0, 15, v0
;>   s_movk_i32 s4, 0x6996
;>   v_bfe_u32 v0, s4, v0, 1
;>   s_setpc_b64 s[30:31]
;> --mcpu gfx1100: cycles 5 -> 2
;>   s_waitcnt vmcnt(0) expcnt(0) lgkmcnt(0)
;>   v_and_b32_e32 v0, 15, v0
;>   v_bfe_u32 v0, 0x6996, v0, 1
;>   s_setpc_b64 s[30:31]

; A table of one byte for each value of three bits.
define i32 @small_float(i32 %x) {
  %m = and i32 %x, 1
  %s = lshr i32 %x, 1
  %e = and i32 %s, 3
  %n = or i32 %m, 2
  %w = shl i32 %n, %e
  %h = lshr i32 %w, 1
  %z = icmp eq i32 %e, 0
  %r = select i1 %z, i32 %m, i32 %h
  ret i32 %r
}
;> --mcpu gfx900: cycles 8 -> 3
;>   s_waitcnt vmcnt(0) expcnt(0) lgkmcnt(0)
;>   v_lshlrev_b32_e32 v0, 2, v0
;>   s_mov_b32 s4, 0xc8643210
;>   v_bfe_u32 v0, s4, v0, 4
;>   s_setpc_b64 s[30:31]
;> --mcpu gfx1100: cycles 8 -> 2
;>   s_waitcnt vmcnt(0) expcnt(0) lgkmcnt(0)
;>   v_lshlrev_b32_e32 v0, 2, v0
;>   v_bfe_u32 v0, 0xc8643210, v0, 4
;>   s_setpc_b64 s[30:31]

; A range in the second byte of a word.
define i32 @second_byte_is_digit(i32 %x) {
  %s = lshr i32 %x, 8
  %b = and i32 %s, 127
  %from = add i32 %b, 80
  %to = sub i32 185, %b
  %n = xor i32 %s, -1
  %p = and i32 %from, %to
  %q = and i32 %p, %n
  %t = lshr i32 %q, 7
  %r = and i32 %t, 1
  ret i32 %r
}
;> --mcpu gfx900: cycles 7 -> 3
;>   s_waitcnt vmcnt(0) expcnt(0) lgkmcnt(0)
;>   v_sub_u32_sdwa v0, v0, 48 dst_sel:DWORD dst_unused:UNUSED_PAD src0_sel:BYTE_1 src1_sel:DWORD
;>   v_cmp_le_u32_e32 vcc, 10, v0
;>   v_cndmask_b32_e64 v0, 1, 0, vcc
;>   s_setpc_b64 s[30:31]
;> --mcpu gfx1100: cycles 7 -> 4
;>   s_waitcnt vmcnt(0) expcnt(0) lgkmcnt(0)
;>   v_bfe_u32 v0, v0, 8, 8
;>   v_subrev_nc_u32_e32 v0, 48, v0
;>   v_cmp_le_u32_e32 vcc_lo, 10, v0
;>   v_cndmask_b32_e64 v0, 1, 0, vcc_lo
;>   s_setpc_b64 s[30:31]

; The weights of a dot product are computed in their word.
define i32 @dot_of_centred_nibbles(i32 %w, i32 %x, i32 %sum) {
  %q = bitcast i32 %w to <4 x i8>
  %n = lshr <4 x i8> %q, splat (i8 4)
  %z = zext <4 x i8> %n to <4 x i32>
  %c = add <4 x i32> %z, splat (i32 -8)
  %b = bitcast i32 %x to <4 x i8>
  %y = sext <4 x i8> %b to <4 x i32>
  %p = mul <4 x i32> %y, %c
  %s = call i32 @llvm.vector.reduce.add.v4i32(<4 x i32> %p)
  %r = add i32 %s, %sum
  ret i32 %r
}
;> --mcpu gfx900: cycles 27 -> 14
;>   s_waitcnt vmcnt(0) expcnt(0) lgkmcnt(0)
;>   v_lshrrev_b32_sdwa v3, 4, v0 dst_sel:DWORD dst_unused:UNUSED_PAD src0_sel:DWORD src1_sel:BYTE_2
;>   v_add_u32_e32 v3, -8, v3
;>   v_mul_i32_i24_sdwa v3, v3, sext(v1) dst_sel:DWORD dst_unused:UNUSED_PAD src0_sel:DWORD src1_sel:BYTE_2
;>   v_lshrrev_b32_sdwa v4, 12, v0 dst_sel:DWORD dst_unused:UNUSED_PAD src0_sel:DWORD src1_sel:WORD_0
;>   v_add_u32_e32 v4, -8, v4
;>   v_mul_i32_i24_sdwa v4, v4, sext(v1) dst_sel:DWORD dst_unused:UNUSED_PAD src0_sel:DWORD src1_sel:BYTE_1
;>   v_lshrrev_b32_sdwa v5, 4, v0 dst_sel:DWORD dst_unused:UNUSED_PAD src0_sel:DWORD src1_sel:BYTE_0
;>   v_add_u32_e32 v5, -8, v5
;>   v_mul_i32_i24_sdwa v5, v5, sext(v1) dst_sel:DWORD dst_unused:UNUSED_PAD src0_sel:DWORD src1_sel:BYTE_0
;>   v_add3_u32 v3, v5, v4, v3
;>   v_lshrrev_b32_e32 v0, 28, v0
;>   v_add_u32_e32 v0, -8, v0
;>   v_mul_i32_i24_sdwa v0, v0, sext(v1) dst_sel:DWORD dst_unused:UNUSED_PAD src0_sel:DWORD src1_sel:BYTE_3
;>   v_add3_u32 v0, v0, v3, v2
;>   s_setpc_b64 s[30:31]
;> --mcpu gfx1100: cycles 30 -> 5
;>   s_waitcnt vmcnt(0) expcnt(0) lgkmcnt(0)
;>   v_lshrrev_b32_e32 v0, 4, v0
;>   v_and_b32_e32 v0, 0xf0f0f0f, v0
;>   v_add_nc_u32_e32 v0, 0x78787878, v0
;>   v_xor_b32_e32 v0, 0x80808080, v0
;>   v_dot4_i32_iu8 v0, v1, v0, v2 neg_lo:[1,1,0]
;>   s_setpc_b64 s[30:31]

; The weights are spread from nibbles to bytes.
define i32 @dot_of_adjacent_nibbles(i32 %w, i32 %x, i32 %sum) {
  %h = trunc i32 %w to i16
  %q = bitcast i16 %h to <4 x i4>
  %c = zext <4 x i4> %q to <4 x i32>
  %b = bitcast i32 %x to <4 x i8>
  %y = sext <4 x i8> %b to <4 x i32>
  %p = mul <4 x i32> %y, %c
  %s = call i32 @llvm.vector.reduce.add.v4i32(<4 x i32> %p)
  %r = add i32 %s, %sum
  ret i32 %r
}
;> --mcpu gfx900: cycles 21 -> 10
;>   s_waitcnt vmcnt(0) expcnt(0) lgkmcnt(0)
;>   v_and_b32_sdwa v3, v0, 15 dst_sel:DWORD dst_unused:UNUSED_PAD src0_sel:BYTE_1 src1_sel:DWORD
;>   v_mul_i32_i24_sdwa v3, v3, sext(v1) dst_sel:DWORD dst_unused:UNUSED_PAD src0_sel:DWORD src1_sel:BYTE_2
;>   v_lshrrev_b32_sdwa v4, 4, v0 dst_sel:DWORD dst_unused:UNUSED_PAD src0_sel:DWORD src1_sel:BYTE_0
;>   v_mul_i32_i24_sdwa v4, v4, sext(v1) dst_sel:DWORD dst_unused:UNUSED_PAD src0_sel:DWORD src1_sel:BYTE_1
;>   v_and_b32_e32 v5, 15, v0
;>   v_mul_i32_i24_sdwa v5, v5, sext(v1) dst_sel:DWORD dst_unused:UNUSED_PAD src0_sel:DWORD src1_sel:BYTE_0
;>   v_add3_u32 v3, v5, v4, v3
;>   v_lshrrev_b32_sdwa v0, 12, v0 dst_sel:DWORD dst_unused:UNUSED_PAD src0_sel:DWORD src1_sel:WORD_0
;>   v_mul_i32_i24_sdwa v0, v0, sext(v1) dst_sel:DWORD dst_unused:UNUSED_PAD src0_sel:DWORD src1_sel:BYTE_3
;>   v_add3_u32 v0, v0, v3, v2
;>   s_setpc_b64 s[30:31]
;> --mcpu gfx1100: cycles 23 -> 4
;>   s_waitcnt vmcnt(0) expcnt(0) lgkmcnt(0)
;>   v_lshrrev_b32_e32 v3, 4, v0
;>   v_perm_b32 v0, v3, v0, 0x5010400
;>   v_and_b32_e32 v0, 0xf0f0f0f, v0
;>   v_dot4_i32_iu8 v0, v1, v0, v2 neg_lo:[1,1,0]
;>   s_setpc_b64 s[30:31]

; The weights are constants.
define i32 @dot_of_constants(i32 %w, i32 %x, i32 %sum) {
  %b = bitcast i32 %x to <4 x i8>
  %y = zext <4 x i8> %b to <4 x i32>
  %p = mul <4 x i32> %y, <i32 77, i32 150, i32 29, i32 3>
  %s = call i32 @llvm.vector.reduce.add.v4i32(<4 x i32> %p)
  %r = add i32 %s, %sum
  ret i32 %r
}
;> --mcpu gfx900: cycles 14 -> 8
;>   s_waitcnt vmcnt(0) expcnt(0) lgkmcnt(0)
;>   s_movk_i32 s4, 0x96
;>   v_mul_u32_u24_sdwa v0, v1, s4 dst_sel:DWORD dst_unused:UNUSED_PAD src0_sel:BYTE_1 src1_sel:DWORD
;>   s_movk_i32 s4, 0x4d
;>   v_mul_u32_u24_sdwa v3, v1, s4 dst_sel:DWORD dst_unused:UNUSED_PAD src0_sel:BYTE_0 src1_sel:DWORD
;>   v_add3_u32 v0, v2, v3, v0
;>   v_mul_u32_u24_sdwa v2, v1, 3 dst_sel:DWORD dst_unused:UNUSED_PAD src0_sel:BYTE_3 src1_sel:DWORD
;>   v_mul_u32_u24_sdwa v1, v1, 29 dst_sel:DWORD dst_unused:UNUSED_PAD src0_sel:BYTE_2 src1_sel:DWORD
;>   v_add3_u32 v0, v1, v0, v2
;>   s_setpc_b64 s[30:31]
;> --mcpu gfx1100: cycles 13 -> 1
;>   s_waitcnt vmcnt(0) expcnt(0) lgkmcnt(0)
;>   v_dot4_u32_u8 v0, v1, 0x31d964d, v2
;>   s_setpc_b64 s[30:31]

; a signed mean stays in its lanes
define amdgpu_ps float @signed_mean(i32 %a, i32 %b) {
  %x = bitcast i32 %a to <4 x i8>
  %y = bitcast i32 %b to <4 x i8>
  %either = or <4 x i8> %x, %y
  %differing = xor <4 x i8> %x, %y
  %half = ashr <4 x i8> %differing, splat (i8 1)
  %mean = sub <4 x i8> %either, %half
  %r = bitcast <4 x i8> %mean to float
  ret float %r
}
;> --mcpu gfx900: cycles 24 -> 10
;>   v_xor_b32_e32 v2, v0, v1
;>   v_or_b32_e32 v1, v0, v1
;>   v_ashrrev_i32_sdwa v0, 1, sext(v2) dst_sel:DWORD dst_unused:UNUSED_PAD src0_sel:DWORD src1_sel:BYTE_0
;>   v_sub_u32_sdwa v0, v1, v0 dst_sel:DWORD dst_unused:UNUSED_PAD src0_sel:WORD_0 src1_sel:DWORD
;>   v_ashrrev_i32_sdwa v3, 1, sext(v2) dst_sel:DWORD dst_unused:UNUSED_PAD src0_sel:DWORD src1_sel:BYTE_1
;>   v_sub_u32_sdwa v0, v1, v3 dst_sel:BYTE_1 dst_unused:UNUSED_PRESERVE src0_sel:BYTE_1 src1_sel:DWORD
;>   v_ashrrev_i32_sdwa v3, 1, sext(v2) dst_sel:DWORD dst_unused:UNUSED_PAD src0_sel:DWORD src1_sel:BYTE_2
;>   v_sub_u32_sdwa v0, v1, v3 dst_sel:BYTE_2 dst_unused:UNUSED_PRESERVE src0_sel:WORD_1 src1_sel:DWORD
;>   v_ashrrev_i32_e32 v2, 25, v2
;>   v_sub_u32_sdwa v0, v1, v2 dst_sel:BYTE_3 dst_unused:UNUSED_PRESERVE src0_sel:BYTE_3 src1_sel:DWORD
;> --mcpu gfx1100: cycles 42 -> 10
;>   v_xor_b32_e32 v2, v0, v1
;>   v_lshrrev_b32_e32 v2, 1, v2
;>   v_or_b32_e32 v0, v0, v1
;>   v_and_b32_e32 v1, 0x7f7f7f7f, v2
;>   v_and_b32_e32 v2, 0x40404040, v2
;>   v_pk_mad_u16 v1, 2, v2, v1 op_sel_hi:[0,1,1]
;>   v_and_b32_e32 v2, 0xff00ff00, v1
;>   v_pk_sub_u16 v2, v0, v2
;>   v_pk_sub_u16 v0, v0, v1
;>   v_bfi_b32 v0, 0xff00ff, v0, v2

; an unsigned one is one instruction
define amdgpu_ps float @mean_of_halves(i32 %a, i32 %b) {
  %x = bitcast i32 %a to <4 x i8>
  %y = bitcast i32 %b to <4 x i8>
  %both = and <4 x i8> %x, %y
  %carry = and <4 x i8> %both, splat (i8 1)
  %half_x = lshr <4 x i8> %x, splat (i8 1)
  %half_y = lshr <4 x i8> %y, splat (i8 1)
  %sum = add <4 x i8> %half_x, %half_y
  %mean = add <4 x i8> %sum, %carry
  %r = bitcast <4 x i8> %mean to float
  ret float %r
}
;> --mcpu gfx900: cycles 32 -> 1
;>   v_lerp_u8 v0, v0, v1, 0
;> --mcpu gfx1100: cycles 42 -> 1
;>   v_lerp_u8 v0, v0, v1, 0
