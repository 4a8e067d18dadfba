	.amdgcn_target "amdgcn-amd-amdhsa--gfx900"
	.amdhsa_code_object_version 6
	.text
	.protected	sha256                  ; -- Begin function sha256
	.globl	sha256
	.p2align	8
	.type	sha256,@function
sha256:                                 ; @sha256
; %bb.0:
	s_load_dwordx4 s[0:3], s[4:5], 0x0
	s_load_dwordx2 s[8:9], s[4:5], 0x10
	v_lshl_add_u32 v4, s6, 8, v0
	v_lshlrev_b32_e32 v0, 4, v4
	v_mov_b32_e32 v1, 0
	v_lshlrev_b64 v[2:3], 2, v[0:1]
	s_waitcnt lgkmcnt(0)
	v_mov_b32_e32 v0, s3
	v_add_co_u32_e32 v2, vcc, s2, v2
	v_addc_co_u32_e32 v3, vcc, v0, v3, vcc
	v_lshlrev_b32_e32 v0, 3, v4
	v_lshlrev_b64 v[0:1], 2, v[0:1]
	v_mov_b32_e32 v4, s1
	v_add_co_u32_e32 v8, vcc, s0, v0
	v_addc_co_u32_e32 v9, vcc, v4, v1, vcc
	global_load_dwordx4 v[10:13], v[2:3], off
	global_load_dwordx4 v[14:17], v[2:3], off offset:16
	global_load_dwordx4 v[18:21], v[2:3], off offset:32
	global_load_dwordx4 v[22:25], v[2:3], off offset:48
	global_load_dwordx4 v[4:7], v[8:9], off
	s_nop 0
	global_load_dwordx4 v[0:3], v[8:9], off offset:16
	s_mov_b32 s0, 0x10203
	s_add_u32 s17, s8, 32
	s_mov_b32 s16, -16
	s_addc_u32 s18, s9, 0
	s_waitcnt vmcnt(5)
	v_perm_b32 v10, 0, v10, s0
	v_perm_b32 v11, 0, v11, s0
	v_perm_b32 v12, 0, v12, s0
	v_perm_b32 v13, 0, v13, s0
	s_waitcnt vmcnt(4)
	v_perm_b32 v14, 0, v14, s0
	v_perm_b32 v15, 0, v15, s0
	v_perm_b32 v16, 0, v16, s0
	v_perm_b32 v17, 0, v17, s0
	s_waitcnt vmcnt(3)
	v_perm_b32 v18, 0, v18, s0
	v_perm_b32 v19, 0, v19, s0
	v_perm_b32 v20, 0, v20, s0
	v_perm_b32 v21, 0, v21, s0
	s_waitcnt vmcnt(2)
	v_perm_b32 v22, 0, v22, s0
	v_perm_b32 v23, 0, v23, s0
	v_perm_b32 v24, 0, v24, s0
	v_perm_b32 v25, 0, v25, s0
	s_waitcnt vmcnt(1)
	v_mov_b32_e32 v30, v4
	v_mov_b32_e32 v28, v5
	s_waitcnt vmcnt(0)
	v_mov_b32_e32 v29, v3
	v_mov_b32_e32 v31, v2
	v_mov_b32_e32 v32, v1
	v_mov_b32_e32 v33, v0
	v_mov_b32_e32 v26, v7
	v_mov_b32_e32 v27, v6
.LBB0_1:                                ; =>This Inner Loop Header: Depth=1
	v_alignbit_b32 v34, v33, v33, 6
	v_alignbit_b32 v35, v33, v33, 11
	s_add_u32 s20, s17, 0xffffffe0
	v_xor_b32_e32 v34, v34, v35
	v_alignbit_b32 v35, v33, v33, 25
	s_addc_u32 s21, s18, -1
	v_xor_b32_e32 v34, v34, v35
	v_bfi_b32 v35, v33, v32, v31
	s_load_dwordx16 s[0:15], s[20:21], 0x0
	v_add3_u32 v29, v29, v34, v35
	v_alignbit_b32 v34, v11, v11, 7
	v_alignbit_b32 v35, v11, v11, 18
	v_xor_b32_e32 v34, v34, v35
	v_alignbit_b32 v35, v24, v24, 17
	v_alignbit_b32 v36, v24, v24, 19
	v_xor_b32_e32 v35, v35, v36
	v_lshrrev_b32_e32 v36, 3, v11
	v_xor_b32_e32 v34, v34, v36
	v_lshrrev_b32_e32 v36, 10, v24
	v_xor_b32_e32 v35, v35, v36
	s_waitcnt lgkmcnt(0)
	v_add3_u32 v29, v29, v10, s0
	v_add_u32_e32 v10, v19, v10
	v_add3_u32 v10, v10, v34, v35
	v_alignbit_b32 v34, v30, v30, 2
	v_alignbit_b32 v35, v30, v30, 13
	v_xor_b32_e32 v34, v34, v35
	v_alignbit_b32 v35, v30, v30, 22
	v_xor_b32_e32 v34, v34, v35
	v_xor_b32_e32 v35, v28, v27
	v_and_b32_e32 v35, v30, v35
	v_and_b32_e32 v36, v28, v27
	v_xor_b32_e32 v35, v35, v36
	v_add3_u32 v34, v34, v35, v29
	v_add_u32_e32 v29, v29, v26
	v_alignbit_b32 v26, v29, v29, 6
	v_alignbit_b32 v35, v29, v29, 11
	v_xor_b32_e32 v26, v26, v35
	v_alignbit_b32 v35, v29, v29, 25
	v_xor_b32_e32 v26, v26, v35
	v_bfi_b32 v35, v29, v33, v32
	v_add3_u32 v26, v31, v26, v35
	v_alignbit_b32 v31, v12, v12, 7
	v_alignbit_b32 v35, v12, v12, 18
	v_xor_b32_e32 v31, v31, v35
	v_alignbit_b32 v35, v25, v25, 17
	v_alignbit_b32 v36, v25, v25, 19
	v_xor_b32_e32 v35, v35, v36
	v_lshrrev_b32_e32 v36, 3, v12
	v_xor_b32_e32 v31, v31, v36
	v_lshrrev_b32_e32 v36, 10, v25
	v_xor_b32_e32 v35, v35, v36
	v_add3_u32 v36, v26, v11, s1
	v_add_u32_e32 v11, v20, v11
	v_add3_u32 v11, v11, v31, v35
	v_alignbit_b32 v26, v34, v34, 2
	v_alignbit_b32 v31, v34, v34, 13
	v_xor_b32_e32 v26, v26, v31
	v_xor_b32_e32 v31, v30, v28
	v_and_b32_e32 v31, v34, v31
	v_and_b32_e32 v35, v30, v28
	v_xor_b32_e32 v31, v31, v35
	v_alignbit_b32 v35, v34, v34, 22
	v_xor_b32_e32 v26, v26, v35
	v_add_u32_e32 v35, v36, v27
	v_add3_u32 v26, v26, v31, v36
	v_alignbit_b32 v27, v35, v35, 6
	v_alignbit_b32 v31, v35, v35, 11
	v_xor_b32_e32 v27, v27, v31
	v_alignbit_b32 v31, v35, v35, 25
	v_xor_b32_e32 v27, v27, v31
	v_bfi_b32 v31, v35, v29, v33
	v_add3_u32 v27, v32, v27, v31
	v_alignbit_b32 v31, v13, v13, 7
	v_alignbit_b32 v32, v13, v13, 18
	v_xor_b32_e32 v31, v31, v32
	v_lshrrev_b32_e32 v32, 3, v13
	v_xor_b32_e32 v31, v31, v32
	v_alignbit_b32 v32, v10, v10, 17
	v_alignbit_b32 v36, v10, v10, 19
	v_xor_b32_e32 v32, v32, v36
	v_lshrrev_b32_e32 v36, 10, v10
	v_xor_b32_e32 v32, v32, v36
	v_add3_u32 v36, v27, v12, s2
	v_add_u32_e32 v12, v21, v12
	v_add3_u32 v12, v12, v31, v32
	v_alignbit_b32 v27, v26, v26, 2
	v_alignbit_b32 v31, v26, v26, 13
	v_xor_b32_e32 v27, v27, v31
	v_xor_b32_e32 v31, v34, v30
	v_and_b32_e32 v31, v26, v31
	v_and_b32_e32 v32, v34, v30
	v_xor_b32_e32 v31, v31, v32
	v_alignbit_b32 v32, v26, v26, 22
	v_xor_b32_e32 v27, v27, v32
	v_add3_u32 v27, v27, v31, v36
	v_add_u32_e32 v31, v36, v28
	v_alignbit_b32 v28, v31, v31, 6
	v_alignbit_b32 v32, v31, v31, 11
	v_xor_b32_e32 v28, v28, v32
	v_alignbit_b32 v32, v31, v31, 25
	v_xor_b32_e32 v28, v28, v32
	v_bfi_b32 v32, v31, v35, v29
	v_add3_u32 v28, v33, v28, v32
	v_alignbit_b32 v32, v14, v14, 7
	v_alignbit_b32 v33, v14, v14, 18
	v_xor_b32_e32 v32, v32, v33
	v_lshrrev_b32_e32 v33, 3, v14
	v_xor_b32_e32 v32, v32, v33
	v_alignbit_b32 v33, v11, v11, 17
	v_alignbit_b32 v36, v11, v11, 19
	v_xor_b32_e32 v33, v33, v36
	v_lshrrev_b32_e32 v36, 10, v11
	v_xor_b32_e32 v33, v33, v36
	v_add3_u32 v28, v28, v13, s3
	v_add_u32_e32 v13, v22, v13
	v_add3_u32 v13, v13, v32, v33
	v_alignbit_b32 v32, v27, v27, 2
	v_alignbit_b32 v33, v27, v27, 13
	v_xor_b32_e32 v32, v32, v33
	v_xor_b32_e32 v33, v26, v34
	v_and_b32_e32 v33, v27, v33
	v_and_b32_e32 v36, v26, v34
	v_xor_b32_e32 v33, v33, v36
	v_alignbit_b32 v36, v27, v27, 22
	v_xor_b32_e32 v32, v32, v36
	v_add_u32_e32 v30, v28, v30
	v_add3_u32 v32, v32, v33, v28
	v_alignbit_b32 v28, v30, v30, 6
	v_alignbit_b32 v33, v30, v30, 11
	v_xor_b32_e32 v28, v28, v33
	v_alignbit_b32 v33, v30, v30, 25
	v_xor_b32_e32 v28, v28, v33
	v_bfi_b32 v33, v30, v31, v35
	v_add3_u32 v28, v29, v28, v33
	v_alignbit_b32 v29, v15, v15, 7
	v_alignbit_b32 v33, v15, v15, 18
	v_xor_b32_e32 v29, v29, v33
	v_lshrrev_b32_e32 v33, 3, v15
	v_xor_b32_e32 v29, v29, v33
	v_alignbit_b32 v33, v12, v12, 17
	v_alignbit_b32 v36, v12, v12, 19
	v_xor_b32_e32 v33, v33, v36
	v_lshrrev_b32_e32 v36, 10, v12
	v_xor_b32_e32 v33, v33, v36
	v_add3_u32 v28, v28, v14, s4
	v_add_u32_e32 v14, v23, v14
	v_add3_u32 v14, v14, v29, v33
	v_alignbit_b32 v29, v32, v32, 2
	v_alignbit_b32 v33, v32, v32, 13
	v_xor_b32_e32 v29, v29, v33
	v_xor_b32_e32 v33, v27, v26
	v_and_b32_e32 v33, v32, v33
	v_and_b32_e32 v36, v27, v26
	v_xor_b32_e32 v33, v33, v36
	v_alignbit_b32 v36, v32, v32, 22
	v_xor_b32_e32 v29, v29, v36
	v_add_u32_e32 v34, v28, v34
	v_add3_u32 v29, v29, v33, v28
	v_alignbit_b32 v28, v34, v34, 6
	v_alignbit_b32 v33, v34, v34, 11
	v_xor_b32_e32 v28, v28, v33
	v_alignbit_b32 v33, v34, v34, 25
	v_xor_b32_e32 v28, v28, v33
	v_bfi_b32 v33, v34, v30, v31
	v_add3_u32 v28, v35, v28, v33
	v_alignbit_b32 v33, v16, v16, 7
	v_alignbit_b32 v35, v16, v16, 18
	v_xor_b32_e32 v33, v33, v35
	v_lshrrev_b32_e32 v35, 3, v16
	v_xor_b32_e32 v33, v33, v35
	v_alignbit_b32 v35, v13, v13, 17
	v_alignbit_b32 v36, v13, v13, 19
	v_xor_b32_e32 v35, v35, v36
	v_lshrrev_b32_e32 v36, 10, v13
	v_xor_b32_e32 v35, v35, v36
	v_add3_u32 v36, v28, v15, s5
	v_add_u32_e32 v15, v24, v15
	v_add3_u32 v15, v15, v33, v35
	v_alignbit_b32 v28, v29, v29, 2
	v_alignbit_b32 v33, v29, v29, 13
	v_xor_b32_e32 v28, v28, v33
	v_xor_b32_e32 v33, v32, v27
	v_and_b32_e32 v33, v29, v33
	v_and_b32_e32 v35, v32, v27
	v_xor_b32_e32 v33, v33, v35
	v_alignbit_b32 v35, v29, v29, 22
	v_xor_b32_e32 v28, v28, v35
	v_add3_u32 v28, v28, v33, v36
	v_add_u32_e32 v33, v36, v26
	v_alignbit_b32 v26, v33, v33, 6
	v_alignbit_b32 v35, v33, v33, 11
	v_xor_b32_e32 v26, v26, v35
	v_alignbit_b32 v35, v33, v33, 25
	v_xor_b32_e32 v26, v26, v35
	v_bfi_b32 v35, v33, v34, v30
	v_add3_u32 v26, v31, v26, v35
	v_alignbit_b32 v31, v17, v17, 7
	v_alignbit_b32 v35, v17, v17, 18
	v_xor_b32_e32 v31, v31, v35
	v_lshrrev_b32_e32 v35, 3, v17
	v_xor_b32_e32 v31, v31, v35
	v_alignbit_b32 v35, v14, v14, 17
	v_alignbit_b32 v36, v14, v14, 19
	v_xor_b32_e32 v35, v35, v36
	v_lshrrev_b32_e32 v36, 10, v14
	v_xor_b32_e32 v35, v35, v36
	v_add3_u32 v36, v26, v16, s6
	v_add_u32_e32 v16, v25, v16
	v_add3_u32 v16, v16, v31, v35
	v_alignbit_b32 v26, v28, v28, 2
	v_alignbit_b32 v31, v28, v28, 13
	v_xor_b32_e32 v26, v26, v31
	v_xor_b32_e32 v31, v29, v32
	v_and_b32_e32 v31, v28, v31
	v_and_b32_e32 v35, v29, v32
	v_xor_b32_e32 v31, v31, v35
	v_alignbit_b32 v35, v28, v28, 22
	v_xor_b32_e32 v26, v26, v35
	v_add3_u32 v26, v26, v31, v36
	v_add_u32_e32 v31, v36, v27
	v_alignbit_b32 v27, v31, v31, 6
	v_alignbit_b32 v35, v31, v31, 11
	v_xor_b32_e32 v27, v27, v35
	v_alignbit_b32 v35, v31, v31, 25
	v_xor_b32_e32 v27, v27, v35
	v_bfi_b32 v35, v31, v33, v34
	v_add3_u32 v27, v30, v27, v35
	v_alignbit_b32 v30, v18, v18, 7
	v_alignbit_b32 v35, v18, v18, 18
	v_xor_b32_e32 v30, v30, v35
	v_lshrrev_b32_e32 v35, 3, v18
	v_xor_b32_e32 v30, v30, v35
	v_alignbit_b32 v35, v15, v15, 17
	v_alignbit_b32 v36, v15, v15, 19
	v_xor_b32_e32 v35, v35, v36
	v_lshrrev_b32_e32 v36, 10, v15
	v_xor_b32_e32 v35, v35, v36
	v_add3_u32 v36, v27, v17, s7
	v_add_u32_e32 v17, v10, v17
	v_add3_u32 v17, v17, v30, v35
	v_alignbit_b32 v27, v26, v26, 2
	v_alignbit_b32 v30, v26, v26, 13
	v_xor_b32_e32 v27, v27, v30
	v_xor_b32_e32 v30, v28, v29
	v_and_b32_e32 v30, v26, v30
	v_and_b32_e32 v35, v28, v29
	v_xor_b32_e32 v30, v30, v35
	v_alignbit_b32 v35, v26, v26, 22
	v_xor_b32_e32 v27, v27, v35
	v_add3_u32 v27, v27, v30, v36
	v_add_u32_e32 v30, v36, v32
	v_alignbit_b32 v32, v30, v30, 6
	v_alignbit_b32 v35, v30, v30, 11
	v_xor_b32_e32 v32, v32, v35
	v_alignbit_b32 v35, v30, v30, 25
	v_xor_b32_e32 v32, v32, v35
	v_bfi_b32 v35, v30, v31, v33
	v_add3_u32 v32, v34, v32, v35
	v_alignbit_b32 v34, v19, v19, 7
	v_alignbit_b32 v35, v19, v19, 18
	v_xor_b32_e32 v34, v34, v35
	v_lshrrev_b32_e32 v35, 3, v19
	v_xor_b32_e32 v34, v34, v35
	v_alignbit_b32 v35, v16, v16, 17
	v_alignbit_b32 v36, v16, v16, 19
	v_xor_b32_e32 v35, v35, v36
	v_lshrrev_b32_e32 v36, 10, v16
	v_xor_b32_e32 v35, v35, v36
	v_add3_u32 v36, v32, v18, s8
	v_add_u32_e32 v18, v11, v18
	v_add3_u32 v18, v18, v34, v35
	v_alignbit_b32 v32, v27, v27, 2
	v_alignbit_b32 v34, v27, v27, 13
	v_xor_b32_e32 v32, v32, v34
	v_xor_b32_e32 v34, v26, v28
	v_and_b32_e32 v34, v27, v34
	v_and_b32_e32 v35, v26, v28
	v_xor_b32_e32 v34, v34, v35
	v_alignbit_b32 v35, v27, v27, 22
	v_xor_b32_e32 v32, v32, v35
	v_add_u32_e32 v29, v36, v29
	v_add3_u32 v32, v32, v34, v36
	v_alignbit_b32 v34, v29, v29, 6
	v_alignbit_b32 v35, v29, v29, 11
	v_xor_b32_e32 v34, v34, v35
	v_alignbit_b32 v35, v29, v29, 25
	v_xor_b32_e32 v34, v34, v35
	v_bfi_b32 v35, v29, v30, v31
	v_add3_u32 v33, v33, v34, v35
	v_alignbit_b32 v34, v20, v20, 7
	v_alignbit_b32 v35, v20, v20, 18
	v_xor_b32_e32 v34, v34, v35
	v_lshrrev_b32_e32 v35, 3, v20
	v_xor_b32_e32 v34, v34, v35
	v_alignbit_b32 v35, v17, v17, 17
	v_alignbit_b32 v36, v17, v17, 19
	v_xor_b32_e32 v35, v35, v36
	v_lshrrev_b32_e32 v36, 10, v17
	v_xor_b32_e32 v35, v35, v36
	v_add3_u32 v33, v33, v19, s9
	v_add_u32_e32 v19, v12, v19
	v_add3_u32 v19, v19, v34, v35
	v_alignbit_b32 v34, v32, v32, 2
	v_alignbit_b32 v35, v32, v32, 13
	v_xor_b32_e32 v34, v34, v35
	v_xor_b32_e32 v35, v27, v26
	v_and_b32_e32 v35, v32, v35
	v_and_b32_e32 v36, v27, v26
	v_xor_b32_e32 v35, v35, v36
	v_alignbit_b32 v36, v32, v32, 22
	v_xor_b32_e32 v34, v34, v36
	v_add_u32_e32 v28, v33, v28
	v_add3_u32 v34, v34, v35, v33
	v_alignbit_b32 v33, v28, v28, 6
	v_alignbit_b32 v35, v28, v28, 11
	v_xor_b32_e32 v33, v33, v35
	v_alignbit_b32 v35, v28, v28, 25
	v_xor_b32_e32 v33, v33, v35
	v_bfi_b32 v35, v28, v29, v30
	v_add3_u32 v31, v31, v33, v35
	v_alignbit_b32 v33, v21, v21, 7
	v_alignbit_b32 v35, v21, v21, 18
	v_xor_b32_e32 v33, v33, v35
	v_lshrrev_b32_e32 v35, 3, v21
	v_xor_b32_e32 v33, v33, v35
	v_alignbit_b32 v35, v18, v18, 17
	v_alignbit_b32 v36, v18, v18, 19
	v_xor_b32_e32 v35, v35, v36
	v_lshrrev_b32_e32 v36, 10, v18
	v_xor_b32_e32 v35, v35, v36
	v_add3_u32 v31, v31, v20, s10
	v_add_u32_e32 v20, v13, v20
	v_add3_u32 v20, v20, v33, v35
	v_alignbit_b32 v33, v34, v34, 2
	v_alignbit_b32 v35, v34, v34, 13
	v_xor_b32_e32 v33, v33, v35
	v_xor_b32_e32 v35, v32, v27
	v_and_b32_e32 v35, v34, v35
	v_and_b32_e32 v36, v32, v27
	v_xor_b32_e32 v35, v35, v36
	v_alignbit_b32 v36, v34, v34, 22
	v_xor_b32_e32 v33, v33, v36
	v_add_u32_e32 v36, v31, v26
	v_add3_u32 v35, v33, v35, v31
	v_alignbit_b32 v26, v36, v36, 6
	v_alignbit_b32 v31, v36, v36, 11
	v_xor_b32_e32 v26, v26, v31
	v_alignbit_b32 v31, v36, v36, 25
	v_xor_b32_e32 v26, v26, v31
	v_bfi_b32 v31, v36, v28, v29
	v_add3_u32 v26, v30, v26, v31
	v_alignbit_b32 v30, v22, v22, 7
	v_alignbit_b32 v31, v22, v22, 18
	v_xor_b32_e32 v30, v30, v31
	v_lshrrev_b32_e32 v31, 3, v22
	v_xor_b32_e32 v30, v30, v31
	v_alignbit_b32 v31, v19, v19, 17
	v_alignbit_b32 v33, v19, v19, 19
	v_xor_b32_e32 v31, v31, v33
	v_lshrrev_b32_e32 v33, 10, v19
	v_xor_b32_e32 v31, v31, v33
	v_add3_u32 v26, v26, v21, s11
	v_add_u32_e32 v21, v14, v21
	v_add3_u32 v21, v21, v30, v31
	v_alignbit_b32 v30, v35, v35, 2
	v_alignbit_b32 v31, v35, v35, 13
	v_xor_b32_e32 v30, v30, v31
	v_xor_b32_e32 v31, v34, v32
	v_and_b32_e32 v31, v35, v31
	v_and_b32_e32 v33, v34, v32
	v_xor_b32_e32 v31, v31, v33
	v_alignbit_b32 v33, v35, v35, 22
	v_xor_b32_e32 v30, v30, v33
	v_add3_u32 v33, v30, v31, v26
	v_add_u32_e32 v30, v26, v27
	v_alignbit_b32 v26, v30, v30, 6
	v_alignbit_b32 v27, v30, v30, 11
	v_xor_b32_e32 v26, v26, v27
	v_alignbit_b32 v27, v30, v30, 25
	v_xor_b32_e32 v26, v26, v27
	v_bfi_b32 v27, v30, v36, v28
	v_add3_u32 v26, v29, v26, v27
	v_alignbit_b32 v27, v23, v23, 7
	v_alignbit_b32 v29, v23, v23, 18
	v_xor_b32_e32 v27, v27, v29
	v_lshrrev_b32_e32 v29, 3, v23
	v_xor_b32_e32 v27, v27, v29
	v_alignbit_b32 v29, v20, v20, 17
	v_alignbit_b32 v31, v20, v20, 19
	v_xor_b32_e32 v29, v29, v31
	v_lshrrev_b32_e32 v31, 10, v20
	v_xor_b32_e32 v29, v29, v31
	v_add3_u32 v31, v26, v22, s12
	v_add_u32_e32 v22, v15, v22
	v_add3_u32 v22, v22, v27, v29
	v_alignbit_b32 v26, v33, v33, 2
	v_alignbit_b32 v27, v33, v33, 13
	v_xor_b32_e32 v26, v26, v27
	v_xor_b32_e32 v27, v35, v34
	v_and_b32_e32 v27, v33, v27
	v_and_b32_e32 v29, v35, v34
	v_xor_b32_e32 v27, v27, v29
	v_alignbit_b32 v29, v33, v33, 22
	v_xor_b32_e32 v26, v26, v29
	v_add_u32_e32 v29, v31, v32
	v_add3_u32 v26, v26, v27, v31
	v_alignbit_b32 v27, v29, v29, 6
	v_alignbit_b32 v31, v29, v29, 11
	v_xor_b32_e32 v27, v27, v31
	v_alignbit_b32 v31, v29, v29, 25
	v_xor_b32_e32 v27, v27, v31
	v_bfi_b32 v31, v29, v30, v36
	v_add3_u32 v27, v28, v27, v31
	v_alignbit_b32 v28, v24, v24, 7
	v_alignbit_b32 v31, v24, v24, 18
	v_xor_b32_e32 v28, v28, v31
	v_lshrrev_b32_e32 v31, 3, v24
	v_xor_b32_e32 v28, v28, v31
	v_alignbit_b32 v31, v21, v21, 17
	v_alignbit_b32 v32, v21, v21, 19
	v_xor_b32_e32 v31, v31, v32
	v_lshrrev_b32_e32 v32, 10, v21
	v_xor_b32_e32 v31, v31, v32
	v_add3_u32 v32, v27, v23, s13
	v_add_u32_e32 v23, v16, v23
	v_add3_u32 v23, v23, v28, v31
	v_alignbit_b32 v27, v26, v26, 2
	v_alignbit_b32 v28, v26, v26, 13
	v_xor_b32_e32 v27, v27, v28
	v_xor_b32_e32 v28, v33, v35
	v_and_b32_e32 v28, v26, v28
	v_and_b32_e32 v31, v33, v35
	v_xor_b32_e32 v28, v28, v31
	v_alignbit_b32 v31, v26, v26, 22
	v_xor_b32_e32 v27, v27, v31
	v_add_u32_e32 v31, v32, v34
	v_add3_u32 v27, v27, v28, v32
	v_alignbit_b32 v28, v31, v31, 6
	v_alignbit_b32 v32, v31, v31, 11
	v_xor_b32_e32 v28, v28, v32
	v_alignbit_b32 v32, v31, v31, 25
	v_xor_b32_e32 v28, v28, v32
	v_bfi_b32 v32, v31, v29, v30
	v_add3_u32 v28, v36, v28, v32
	v_alignbit_b32 v32, v25, v25, 7
	v_alignbit_b32 v34, v25, v25, 18
	v_xor_b32_e32 v32, v32, v34
	v_lshrrev_b32_e32 v34, 3, v25
	v_xor_b32_e32 v32, v32, v34
	v_alignbit_b32 v34, v22, v22, 17
	v_alignbit_b32 v36, v22, v22, 19
	v_xor_b32_e32 v34, v34, v36
	v_lshrrev_b32_e32 v36, 10, v22
	v_xor_b32_e32 v34, v34, v36
	v_add3_u32 v36, v28, v24, s14
	v_add_u32_e32 v24, v17, v24
	v_add3_u32 v24, v24, v32, v34
	v_alignbit_b32 v28, v27, v27, 2
	v_alignbit_b32 v32, v27, v27, 13
	v_xor_b32_e32 v28, v28, v32
	v_xor_b32_e32 v32, v26, v33
	v_and_b32_e32 v32, v27, v32
	v_and_b32_e32 v34, v26, v33
	v_xor_b32_e32 v32, v32, v34
	v_alignbit_b32 v34, v27, v27, 22
	v_xor_b32_e32 v28, v28, v34
	v_add3_u32 v28, v28, v32, v36
	v_add_u32_e32 v32, v36, v35
	v_alignbit_b32 v34, v32, v32, 6
	v_alignbit_b32 v35, v32, v32, 11
	v_xor_b32_e32 v34, v34, v35
	v_alignbit_b32 v35, v32, v32, 25
	v_xor_b32_e32 v34, v34, v35
	v_bfi_b32 v35, v32, v31, v29
	v_add3_u32 v30, v30, v34, v35
	v_alignbit_b32 v34, v10, v10, 7
	v_alignbit_b32 v35, v10, v10, 18
	v_xor_b32_e32 v34, v34, v35
	v_lshrrev_b32_e32 v35, 3, v10
	v_xor_b32_e32 v35, v34, v35
	v_alignbit_b32 v34, v23, v23, 17
	v_alignbit_b32 v36, v23, v23, 19
	v_xor_b32_e32 v34, v34, v36
	v_lshrrev_b32_e32 v36, 10, v23
	v_xor_b32_e32 v36, v34, v36
	v_add3_u32 v34, v30, v25, s15
	v_add_u32_e32 v25, v18, v25
	v_add3_u32 v25, v25, v35, v36
	v_alignbit_b32 v30, v28, v28, 2
	v_alignbit_b32 v35, v28, v28, 13
	v_xor_b32_e32 v30, v30, v35
	v_xor_b32_e32 v35, v27, v26
	v_and_b32_e32 v35, v28, v35
	v_and_b32_e32 v36, v27, v26
	v_xor_b32_e32 v35, v35, v36
	v_alignbit_b32 v36, v28, v28, 22
	s_add_u32 s17, s17, 64
	v_xor_b32_e32 v30, v30, v36
	s_addc_u32 s18, s18, 0
	s_add_i32 s16, s16, 16
	v_add3_u32 v30, v30, v35, v34
	s_cmp_lt_u32 s16, 48
	v_add_u32_e32 v33, v34, v33
	s_cbranch_scc1 .LBB0_1
; %bb.2:
	v_add_u32_e32 v4, v30, v4
	v_add_u32_e32 v5, v28, v5
	v_add_u32_e32 v6, v27, v6
	v_add_u32_e32 v7, v26, v7
	v_add_u32_e32 v0, v33, v0
	v_add_u32_e32 v1, v32, v1
	v_add_u32_e32 v2, v31, v2
	v_add_u32_e32 v3, v29, v3
	global_store_dwordx4 v[8:9], v[4:7], off
	global_store_dwordx4 v[8:9], v[0:3], off offset:16
	s_endpgm
	.section	.rodata,"a",@progbits
	.p2align	6, 0x0
	.amdhsa_kernel sha256
		.amdhsa_group_segment_fixed_size 0
		.amdhsa_private_segment_fixed_size 0
		.amdhsa_kernarg_size 24
		.amdhsa_user_sgpr_count 6
		.amdhsa_user_sgpr_private_segment_buffer 1
		.amdhsa_user_sgpr_dispatch_ptr 0
		.amdhsa_user_sgpr_queue_ptr 0
		.amdhsa_user_sgpr_kernarg_segment_ptr 1
		.amdhsa_user_sgpr_dispatch_id 0
		.amdhsa_user_sgpr_flat_scratch_init 0
		.amdhsa_user_sgpr_private_segment_size 0
		.amdhsa_uses_dynamic_stack 0
		.amdhsa_system_sgpr_private_segment_wavefront_offset 0
		.amdhsa_system_sgpr_workgroup_id_x 1
		.amdhsa_system_sgpr_workgroup_id_y 0
		.amdhsa_system_sgpr_workgroup_id_z 0
		.amdhsa_system_sgpr_workgroup_info 0
		.amdhsa_system_vgpr_workitem_id 0
		.amdhsa_next_free_vgpr 37
		.amdhsa_next_free_sgpr 22
		.amdhsa_reserve_vcc 1
		.amdhsa_reserve_flat_scratch 0
		.amdhsa_float_round_mode_32 0
		.amdhsa_float_round_mode_16_64 0
		.amdhsa_float_denorm_mode_32 3
		.amdhsa_float_denorm_mode_16_64 3
		.amdhsa_dx10_clamp 1
		.amdhsa_ieee_mode 1
		.amdhsa_fp16_overflow 0
		.amdhsa_exception_fp_ieee_invalid_op 0
		.amdhsa_exception_fp_denorm_src 0
		.amdhsa_exception_fp_ieee_div_zero 0
		.amdhsa_exception_fp_ieee_overflow 0
		.amdhsa_exception_fp_ieee_underflow 0
		.amdhsa_exception_fp_ieee_inexact 0
		.amdhsa_exception_int_div_zero 0
	.end_amdhsa_kernel
	.text
.Lfunc_end0:
	.size	sha256, .Lfunc_end0-sha256
                                        ; -- End function
	.set sha256.num_vgpr, 37
	.set sha256.num_agpr, 0
	.set sha256.numbered_sgpr, 22
	.set sha256.num_named_barrier, 0
	.set sha256.private_seg_size, 0
	.set sha256.uses_vcc, 1
	.set sha256.uses_flat_scratch, 0
	.set sha256.has_dyn_sized_stack, 0
	.set sha256.has_recursion, 0
	.set sha256.has_indirect_call, 0
	.section	.AMDGPU.csdata,"",@progbits
; Kernel info:
; codeLenInByte = 3376
; TotalNumSgprs: 26
; NumVgprs: 37
; ScratchSize: 0
; MemoryBound: 0
; FloatMode: 240
; IeeeMode: 1
; LDSByteSize: 0 bytes/workgroup (compile time only)
; SGPRBlocks: 3
; VGPRBlocks: 9
; NumSGPRsForWavesPerEU: 26
; NumVGPRsForWavesPerEU: 37
; Occupancy: 6
; WaveLimiterHint : 0
; COMPUTE_PGM_RSRC2:SCRATCH_EN: 0
; COMPUTE_PGM_RSRC2:USER_SGPR: 6
; COMPUTE_PGM_RSRC2:TRAP_HANDLER: 0
; COMPUTE_PGM_RSRC2:TGID_X_EN: 1
; COMPUTE_PGM_RSRC2:TGID_Y_EN: 0
; COMPUTE_PGM_RSRC2:TGID_Z_EN: 0
; COMPUTE_PGM_RSRC2:TIDIG_COMP_CNT: 0
	.section	.AMDGPU.gpr_maximums,"",@progbits
	.set amdgpu.max_num_vgpr, 0
	.set amdgpu.max_num_agpr, 0
	.set amdgpu.max_num_sgpr, 0
	.set amdgpu.max_num_named_barrier, 0
	.section	.AMDGPU.csdata,"",@progbits
	.type	__hip_cuid_,@object             ; @__hip_cuid_
	.section	.bss,"aw",@nobits
	.globl	__hip_cuid_
__hip_cuid_:
	.byte	0                               ; 0x0
	.size	__hip_cuid_, 1

	.section	".note.GNU-stack","",@progbits
	.addrsig
	.addrsig_sym __hip_cuid_
	.amdgpu_metadata
---
amdhsa.kernels:
  - .args:
      - .address_space:  global
        .offset:         0
        .size:           8
        .value_kind:     global_buffer
      - .actual_access:  read_only
        .address_space:  global
        .offset:         8
        .size:           8
        .value_kind:     global_buffer
      - .actual_access:  read_only
        .address_space:  global
        .offset:         16
        .size:           8
        .value_kind:     global_buffer
    .group_segment_fixed_size: 0
    .kernarg_segment_align: 8
    .kernarg_segment_size: 24
    .max_flat_workgroup_size: 1024
    .name:           sha256
    .private_segment_fixed_size: 0
    .sgpr_count:     26
    .sgpr_spill_count: 0
    .symbol:         sha256.kd
    .uniform_work_group_size: 1
    .uses_dynamic_stack: false
    .vgpr_count:     37
    .vgpr_spill_count: 0
    .wavefront_size: 64
amdhsa.target:   amdgcn-amd-amdhsa--gfx900
amdhsa.version:
  - 1
  - 2
...

	.end_amdgpu_metadata
