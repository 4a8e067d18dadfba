//! What sets one processor apart from another.

bitflags::bitflags! {
    /// What a processor has. Rules and table rows name these in lower case, with hyphens.
    ///
    /// A processor has the feature of its own generation and of every earlier one.
    #[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, Default)]
    pub struct Features: u64 {
        /// The instructions of the first generation.
        const GFX6 = 1;
        /// 16-bit arithmetic, `v_perm_b32`, saturating adds, f64 rounding, and inline f16 constants and 1/(2 pi).
        const GFX8 = 1 << 1;
        /// Three-operand integer forms, packed 16-bit arithmetic, `op_sel`, and sums without a carry.
        const GFX9 = 1 << 2;
        /// `v_xor3_b32`, and 16-bit results that leave the high half alone.
        const GFX10 = 1 << 3;
        /// `v_minmax`, and 16-bit logic.
        const GFX11 = 1 << 4;

        // gfx950, and what target ids can say.
        /// `v_bitop3`, `v_ashr_pk`, `v_minimum3`, and packed conversions that round to nearest.
        const GFX950 = 1 << 36;
        /// Matrix results come later than on gfx942, and `v_permlane` reads its operands early.
        const GFX950_HAZARDS = 1 << 37;
        /// A target id can say whether memory corrects errors. That bears on no code that gcnsat writes.
        const SRAMECC = 1 << 38;

        // Encodings.
        const SDWA = 1 << 8;
        /// SDWA can read scalar registers and inline constants, and a compare can write any lane mask.
        const SCALAR_SDWA = 1 << 9;
        /// The long encodings can take a literal.
        const LONG_LITERAL = 1 << 10;
        /// A vector instruction can read two scalar registers or literals, not one.
        const WIDE_BUS = 1 << 11;
        /// A lane mask is one register, not two.
        const WAVE32 = 1 << 12;
        /// 16-bit operands name a half of a register, as in `v0.h`.
        const TRUE16 = 1 << 13;
        /// VGPR pairs start at even numbers.
        const EVEN_VGPRS = 1 << 14;
        /// Scratch memory needs no descriptor, which frees `s0` to `s3` in a callable function.
        const FLAT_SCRATCH = 1 << 15;
        /// The minimum and maximum instructions follow the denormal mode.
        const FLUSHING_MIN_MAX = 1 << 16;
        /// A kernel gets its three work-item ids in `v0`, ten bits each.
        const PACKED_IDS = 1 << 22;
        /// A SIMD has 1,536 VGPRs, not 1,024.
        const LARGE_VGPR_FILE = 1 << 23;

        // Instructions that come and go.
        const MAD_F32 = 1 << 24;
        const MAD_F16 = 1 << 25;
        const MAD_MIX = 1 << 26;
        const FMA_MIX = 1 << 27;
        /// The f32 fused multiply-add is as quick as an add on the chip, whatever LLVM's model says.
        const FAST_FMA = 1 << 28;
        /// `v_fmac_f32` and `v_xnor_b32`.
        const FMAC = 1 << 29;
        const FMAC_F64 = 1 << 30;
        /// `v_fmaak_f32` and `v_fmamk_f32`.
        const FMAAK = 1 << 31;
        /// `v_lshl_add_u64` and `v_mov_b64`.
        const LSHL_ADD_U64 = 1 << 32;
        /// `v_dot4_u32_u8`.
        const DOT = 1 << 42;
        /// The signed `v_dot4_i32_i8`, and dot products of 16-bit integers.
        const MORE_DOTS = 1 << 43;
        /// `v_dot2c_i32_i16` and `v_dot8c_i32_i4`, which add to their destination.
        const TIED_DOTS = 1 << 44;
        /// `v_pk_add_f32`, `v_pk_mul_f32`, `v_pk_fma_f32` and `v_pk_mov_b32`.
        const PACKED_F32 = 1 << 40;
        /// The `v_mfma` instructions, which gcnsat never selects but must keep its distance from.
        const MATRIX = 1 << 46;
        /// Two short vector instructions can be issued as one.
        const DUAL_ISSUE = 1 << 41;
        /// Conversions of 8-bit floats, in OCP's formats unless the next says otherwise.
        const FP8 = 1 << 62;
        const FP8_FNUZ = 1 << 63;

        /// No processor has this, but the e-graph of a DAG that accesses memory does. Others are spared its rules.
        const ADDRESSES = 1 << 47;

        // Hazards, which `hazard` and the allocator work around.
        /// The result of a vector instruction can reach the next too late: see `hazard::rules`.
        const FORWARDING_HAZARDS = 1 << 48;
        /// A transcendental's result must be waited for.
        const TRANSCENDENTAL_HAZARD = 1 << 49;
        /// A 64-bit shift can misread an amount that is in the last VGPR of a block of eight.
        const SHIFT64_HAZARD = 1 << 50;
        /// A dot product's result reaches other instructions late.
        const DOT_HAZARD = 1 << 51;
        /// A dual issue can miss the wait for an operand, if both halves have an even VGPR there, or both an odd one.
        const DUAL_PARITY_HAZARD = 1 << 56;
        /// Accesses to memory may be replayed after a page fault, unless the code's target says `xnack-`.
        const XNACK = 1 << 57;
        /// gfx11's waves of 64 can miss a write to a lane mask, and a VGPR that was written before `exec` changed.
        const WAVE64_HAZARDS = 1 << 55;

        // The generations after gfx11.
        /// gfx1150's floats on the scalar unit.
        const GFX11_5 = 1 << 58;
        /// Scalar 64-bit sums and products, `v_minimum`, a wait for each kind of access, and no IEEE mode.
        const GFX12 = 1 << 59;
        /// A write to an SGPR must be waited for, once the vector unit has read that register: see `hazard::sgprs`.
        const SGPR_READ_HAZARD = 1 << 60;
    }
}

impl Features {
    /// The feature that rules and table rows spell this way.
    pub fn spelled(word: &str) -> Option<Self> {
        Self::from_name(&word.to_ascii_uppercase().replace('-', "_"))
    }

    pub fn spellings() -> impl Iterator<Item = String> {
        Self::all().iter_names().map(|(name, _)| name.to_ascii_lowercase().replace('_', "-"))
    }
}
