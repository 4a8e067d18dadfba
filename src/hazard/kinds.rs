//! The kinds of instruction that hazards tell apart.

use crate::asm::{Class, Footprint, Opaque};
use crate::target::{Bank, Features, Field, Form, Inst, Processor, Rate, Run, Traits};

bitflags::bitflags! {
    /// An instruction is of several kinds at once.
    #[derive(Debug, Clone, Copy, PartialEq, Eq, Default)]
    pub struct Kinds: u64 {
        const SCALAR = 1;
        /// Matrix instructions and `v_nop` too.
        const VECTOR = 1 << 1;
        /// Any of those but `v_nop`.
        const VECTOR_WORK = 1 << 2;
        const SCALAR_MEMORY = 1 << 3;
        const VECTOR_MEMORY = 1 << 4;
        const LDS = 1 << 5;
        const EXPORT = 1 << 6;

        const TRANSCENDENTAL = 1 << 8;
        const DOT = 1 << 9;
        const DPP = 1 << 10;
        const DIV_FMAS = 1 << 11;
        const FMA_F64 = 1 << 12;
        /// `v_readlane_b32` and `v_readfirstlane_b32`.
        const LANE_READ = 1 << 13;
        const LANE_WRITE = 1 << 14;
        const PERMLANE = 1 << 15;
        /// Its result goes to a byte or a high half by a path of its own.
        const WRITES_FIELD = 1 << 16;
        /// Some release of LLVM takes it for one that writes a field: a `v_*_mixlo` or `v_*_mixhi`, or a packed
        /// instruction that keeps a switch of its first operand in the bit that elsewhere picks the high half.
        const MAY_WRITE_FIELD = 1 << 17;

        const MFMA = 1 << 20;
        /// An MFMA on the unit for narrow types, which before gfx942 does f32 too.
        const XDL = 1 << 21;
        /// An MFMA of f32 on gfx942.
        const SGEMM = 1 << 22;
        const DGEMM_4X4 = 1 << 23;
        const DGEMM_16X16 = 1 << 24;
        const TWO_PASSES = 1 << 25;
        const AGPR_READ = 1 << 26;
        const AGPR_WRITE = 1 << 27;
        const WMMA = 1 << 28;
        /// A vector instruction with an SGPR or a literal among its sources. Only an event knows this.
        const READS_SCALAR = 1 << 29;

        /// An access to memory that writes a register.
        const LOAD = 1 << 32;
        /// Atomics too.
        const STORE = 1 << 33;
        const FLOAT_ATOMIC = 1 << 34;
        /// An access that writes a register which it also reads.
        const OVERWRITES_SOURCE = 1 << 35;
        const BUFFER = 1 << 36;
        /// A buffer access whose offset is in an SGPR.
        const SCALAR_OFFSET = 1 << 37;
        /// Messages and accesses to GDS.
        const MESSAGE = 1 << 38;
        /// Takes a register's number or an address in LDS from `m0`.
        const INDEXED_BY_M0 = 1 << 39;

        const SETREG = 1 << 44;
        const GETREG = 1 << 45;
        const DENORM_MODE = 1 << 46;
        const MEMORY_WAIT = 1 << 47;
        /// Waits until every vector instruction has written its VGPRs.
        const VECTOR_WAIT = 1 << 48;
        /// The message that gives a wave's VGPRs back before it ends.
        const FREES_VGPRS = 1 << 49;
        /// Waits until the scalar unit has written its SGPRs.
        const SCALAR_WAIT = 1 << 50;
        /// A call, a return or another jump to an address in SGPRs.
        const LEAVES = 1 << 56;
        /// An access to memory that waits for every write to an SGPR. Global, flat and scratch ones do not.
        const AWAITS_SGPRS = 1 << 57;
    }
}

impl Kinds {
    /// Matrix instructions, and the moves to and from their accumulation registers.
    pub const MATRICES: Self = Self::MFMA
        .union(Self::XDL)
        .union(Self::SGEMM)
        .union(Self::DGEMM_4X4)
        .union(Self::DGEMM_16X16)
        .union(Self::TWO_PASSES)
        .union(Self::AGPR_READ)
        .union(Self::AGPR_WRITE);
    pub(super) const WORKING_VECTOR: Self = Self::VECTOR.union(Self::VECTOR_WORK);

    /// Those of an instruction that has a row, whatever its registers.
    #[inline]
    pub fn of<R: Copy>(inst: &Inst<R>) -> Self {
        let row = inst.row;
        if row.form.is_scalar() {
            return Self::SCALAR;
        }
        if row.form == Form::Ds {
            return Self::LDS;
        }
        let mut kinds = Self::WORKING_VECTOR | Self::of_rate(row.rate);
        kinds.set(Self::DOT, row.has(Traits::DOT));
        kinds.set(Self::LANE_READ, row.has(Traits::FIRST_LANE));
        kinds.set(Self::DIV_FMAS, row.has(Traits::READS_VCC));
        kinds.set(Self::FMA_F64, row.rate == Rate::Double && row.mnemonic.starts_with("v_fma"));
        match row.form {
            Form::Mix if row.result.width() == 16 => kinds |= Self::MAY_WRITE_FIELD,
            Form::Vop3p | Form::Mix => kinds.set(Self::MAY_WRITE_FIELD, inst.operands()[0].select_high),
            Form::Vop3 if row.has(Traits::DOT) => kinds |= Self::MAY_WRITE_FIELD,
            _ => kinds.set(Self::WRITES_FIELD, inst.field != Field::Dword),
        }
        kinds
    }

    fn of_rate(rate: Rate) -> Self {
        let is_transcendental = matches!(rate, Rate::Transcendental | Rate::DoubleTranscendental);
        if is_transcendental { Self::TRANSCENDENTAL } else { Self::empty() }
    }

    /// Those of any other. `text` is in lower case.
    pub(super) fn of_opaque(opaque: &Opaque, text: &str, footprint: &Footprint) -> Self {
        let mnemonic = &*opaque.mnemonic;
        match footprint.class {
            Class::Vector | Class::Matrix => {
                let of_rate = opaque.rate.map_or(Self::empty(), Self::of_rate);
                Self::WORKING_VECTOR | of_rate | of_vector(mnemonic) | of_vector_modifiers(mnemonic, text)
            }
            Class::ScalarMemory => Self::SCALAR_MEMORY | of_access(mnemonic, text, footprint),
            Class::VectorMemory => Self::VECTOR_MEMORY | of_access(mnemonic, text, footprint),
            Class::Lds => Self::LDS | of_access(mnemonic, text, footprint),
            Class::Export => Self::EXPORT,
            Class::Wait if mnemonic.starts_with("s_waitcnt") => Self::MEMORY_WAIT,
            Class::Wait | Class::Unknown => Self::empty(),
            Class::Call | Class::Jump => Self::SCALAR | Self::LEAVES,
            _ => Self::SCALAR | of_scalar(mnemonic, text),
        }
    }
}

/// The kinds whose conditions hold.
fn those<const N: usize>(conditions: [(Kinds, bool); N]) -> Kinds {
    conditions.into_iter().filter(|&(_, holds)| holds).map(|(kinds, _)| kinds).collect()
}

fn of_scalar(mnemonic: &str, text: &str) -> Kinds {
    those([
        (Kinds::SETREG, mnemonic.starts_with("s_setreg")),
        (Kinds::GETREG, mnemonic.starts_with("s_getreg")),
        (Kinds::DENORM_MODE, mnemonic == "s_denorm_mode"),
        (Kinds::MESSAGE, mnemonic.starts_with("s_sendmsg") || mnemonic == "s_ttracedata"),
        (Kinds::FREES_VGPRS, text.contains("msg_dealloc_vgprs")),
        (Kinds::INDEXED_BY_M0, mnemonic.starts_with("s_movrel")),
    ])
}

fn of_vector(mnemonic: &str) -> Kinds {
    let starts = |start| mnemonic.starts_with(start);
    those([
        (Kinds::DOT, starts("v_dot")),
        (Kinds::DIV_FMAS, starts("v_div_fmas")),
        (Kinds::FMA_F64, matches!(mnemonic, "v_fma_f64" | "v_fmac_f64")),
        (Kinds::LANE_READ, starts("v_readlane") || starts("v_readfirstlane")),
        (Kinds::LANE_WRITE, starts("v_writelane")),
        (Kinds::PERMLANE, starts("v_permlane")),
        (Kinds::MFMA, starts("v_mfma") || starts("v_smfmac")),
        (Kinds::AGPR_READ, starts("v_accvgpr_read")),
        (Kinds::AGPR_WRITE, starts("v_accvgpr_write")),
        (Kinds::WMMA, starts("v_wmma") || starts("v_swmmac")),
        (Kinds::INDEXED_BY_M0, starts("v_interp")),
    ])
}

fn of_vector_modifiers(mnemonic: &str, text: &str) -> Kinds {
    let switches = |name: &str| Some(text.split_once(name)?.1.split(']').next()?.split(',').map(|it| it.trim() == "1"));
    let is_mix = mnemonic.contains("_mix");
    let is_packed = mnemonic.starts_with("v_pk_") || (mnemonic.starts_with("v_dot") && !is_accumulating(mnemonic));
    let selects_high = switches("op_sel_hi:[").map_or(is_packed, |mut switches| switches.next() == Some(true));
    let is_scaled = mnemonic.starts_with("v_cvt_scalef32_");
    let makes = |formats: &[&str]| is_scaled && formats.iter().any(|format| mnemonic.contains(format));
    let picks_byte = mnemonic.starts_with("v_cvt_sr_") || makes(&["sr_fp8_", "sr_bf8_", "pk_fp4_"]);
    // LLVM waits after these even for the lowest byte.
    let is_byte = makes(&["sr_pk_fp4_"]);
    let picks_field = is_byte
        || switches("op_sel:[").is_some_and(|mut switches| match picks_byte {
            true => switches.skip(2).any(|is_set| is_set),
            false => !is_packed && !is_mix && switches.next_back() == Some(true),
        });
    those([
        (Kinds::DPP, ["quad_perm:", " row_", " wave_", "dpp8:"].iter().any(|control| text.contains(control))),
        (Kinds::WRITES_FIELD, picks_field || text.contains("dst_sel:byte") || text.contains("dst_sel:word")),
        (Kinds::MAY_WRITE_FIELD, selects_high || (is_mix && mnemonic.ends_with("_f16"))),
    ])
}

/// Whether a vector instruction adds to its destination, or picks a part of it, as against only keeping its high half.
pub(super) fn is_accumulating(mnemonic: &str) -> bool {
    let family = mnemonic.split('_').nth(1).unwrap_or_default();
    let adds = family.ends_with("mac") || (family.starts_with("dot") && family.ends_with('c'));
    let makes_part =
        |made: &str| ["_f32", "_f16", "_bf16"].iter().any(|from| mnemonic.contains(&[made, from].concat()));
    let converts_to_part = family == "cvt" && ["fp8", "bf8", "fp4", "sr_f16", "sr_bf16"].into_iter().any(makes_part);
    let others = ["_fmac_", "_mixhi_", "_mixlo_", "writelane", "permlane", "swap"];
    adds || converts_to_part || others.iter().any(|it| mnemonic.contains(it))
}

fn of_access(mnemonic: &str, text: &str, footprint: &Footprint) -> Kinds {
    let has_modifier = |name| text.split_ascii_whitespace().any(|word| word == name);
    let is_atomic = mnemonic.contains("_atomic_");
    let is_float = ["_f16", "_f32", "_f64", "_fmin", "_fmax", "_fcmpswap"].iter().any(|it| mnemonic.contains(it));
    let goes_to_lds = mnemonic.contains("_lds_") || has_modifier("lds");
    let is_buffer = mnemonic.contains("buffer_");
    let has_scalar_offset = footprint.reads.iter().any(|run| run.bank == Bank::Sgpr && run.count == 1);
    let is_overwritten = |read: &Run| read.registers().any(|read| footprint.written().any(|it| it == read));
    those([
        (Kinds::LOAD, !footprint.writes.is_empty()),
        (Kinds::STORE, is_atomic || goes_to_lds || mnemonic.contains("_store")),
        (Kinds::FLOAT_ATOMIC, is_atomic && is_float),
        (Kinds::OVERWRITES_SOURCE, footprint.reads.iter().any(is_overwritten)),
        (Kinds::BUFFER, is_buffer),
        (Kinds::AWAITS_SGPRS, is_buffer || mnemonic.starts_with("s_") || mnemonic.starts_with("image_")),
        (Kinds::SCALAR_OFFSET, is_buffer && has_scalar_offset),
        (Kinds::MESSAGE, has_modifier("gds") || mnemonic.starts_with("ds_gws") || mnemonic == "ds_ordered_count"),
        (Kinds::INDEXED_BY_M0, goes_to_lds || mnemonic.starts_with("ds_") && mnemonic.contains("_addtid_")),
    ])
}

/// The unit that runs an MFMA, and how many passes it takes. Its name gives its shape, as in `32x32x8`, and its types.
pub(super) fn mfma_timing(mnemonic: &str, text: &str, processor: &Processor) -> (Kinds, u8) {
    let shape = mnemonic.split('_').find(|part| part.starts_with(|it: char| it.is_ascii_digit())).unwrap_or_default();
    let mut sizes = shape.split(|it: char| !it.is_ascii_digit()).map(|size| size.parse::<u8>().unwrap_or(0));
    let (side, depth) = (sizes.next().unwrap_or(0), sizes.nth(1).unwrap_or(0));
    if mnemonic.starts_with("v_mfma_f64") {
        return if side == 4 { (Kinds::DGEMM_4X4, 4) } else { (Kinds::DGEMM_16X16, 8) };
    }
    let is_third_generation = processor.has(Features::FORWARDING_HAZARDS);
    let is_short_f32 = mnemonic.ends_with("xf32");
    let is_doubled = is_third_generation && (depth >= 8 || is_short_f32) && !has_wide_factor(mnemonic, text);
    let unit =
        if is_third_generation && mnemonic.ends_with("f32") && !is_short_f32 { Kinds::SGEMM } else { Kinds::XDL };
    match side {
        4 => (unit | Kinds::TWO_PASSES, 2),
        16 => (unit, if is_doubled { 4 } else { 8 }),
        _ => (unit, if is_doubled { 8 } else { 16 }),
    }
}

/// Whether an MFMA that takes 4, 6 or 8 bits is given 8, which halves its rate. Formats 0 and 1 are those.
fn has_wide_factor(mnemonic: &str, text: &str) -> bool {
    let is_narrow = |name| text.split_once(name).is_some_and(|(_, format)| format.starts_with(['2', '3', '4']));
    mnemonic.ends_with("f8f6f4") && !(is_narrow("cbsz:") && is_narrow("blgp:"))
}
