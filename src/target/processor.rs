//! Processors, as features and rates.

use std::sync::{LazyLock, OnceLock};

use strum::EnumCount;

use super::{Features, Kind, Misfit, Source, Table};
use crate::ir::FloatMode;

/// Groups of instructions that take the same time.
#[derive(Debug, Clone, Copy, PartialEq, Eq, strum::EnumString, strum::EnumCount)]
#[strum(serialize_all = "kebab-case")]
pub enum Rate {
    Scalar,
    Full,
    /// 32-bit multiplies.
    Multiply,
    Transcendental,
    Convert,
    /// The f32 fused multiply-add.
    Fma,
    /// 64-bit shifts and integer compares.
    Wide,
    Double,
    /// Conversions to and from f64.
    DoubleConvert,
    DoubleTranscendental,
    /// An access to LDS.
    Lds,
    /// `v_div_scale` and `v_div_fmas`.
    Divide,
    DoubleDivide,
    /// Floats on the scalar unit.
    ScalarFloat,
    /// A transcendental from one SGPR to another.
    ScalarTranscendental,
}

/// How long an instruction takes, in cycles of a full-rate one.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Default)]
pub struct Time {
    /// Until the next instruction can start.
    pub issue: u8,
    /// Until the result can be read.
    pub latency: u8,
}

/// Cycles for each [`Rate`].
type ByRate = [u8; Rate::COUNT];

#[derive(Debug, Clone, Copy)]
struct Cycles {
    issue: ByRate,
    latency: ByRate,
}

/// The latencies are those of LLVM's scheduling models. Up to gfx9 they are issue times too. From gfx10 on they include
/// the depth of the pipeline, and the issue time is the instruction's rate.
#[rustfmt::skip]
mod cycles {
    use super::{ByRate, Cycles};

    const fn unpipelined(cycles: ByRate) -> Cycles {
        Cycles { issue: cycles, latency: cycles }
    }

    //                                      scalar full multiply transcendental convert fma wide double double-convert double-transcendental lds divide double-divide scalar-float scalar-transcendental
    pub const TAHITI: Cycles = unpipelined([1,     1,   4,       4,             4,      1,  2,   2,     4,             4,                    5,  1,     4,            1,           1]);
    pub const GCN: Cycles = unpipelined([   1,     1,   4,       4,             4,      1,  2,   8,     4,             16,                   5,  16,    16,           1,           1]);
    pub const CDNA2: Cycles = unpipelined([ 1,     1,   1,       4,             4,      1,  1,   1,     1,             4,                    5,  1,     1,            1,           1]);
    pub const RDNA2: Cycles = Cycles {
        issue: [                            1,     1,   4,       4,             1,      1,  2,   16,    16,            16,                   1,  1,     16,           1,           1],
        latency: [                          2,     5,   8,       10,            5,      5,  6,   22,    22,            24,                   20, 5,     22,           4,           7],
    };
    pub const RDNA3: Cycles = Cycles {
        issue: [                            1,     1,   4,       4,             1,      1,  2,   32,    32,            32,                   1,  1,     32,           1,           1],
        latency: [                          2,     5,   8,       10,            5,      5,  6,   38,    38,            40,                   20, 5,     38,           4,           7],
    };
}

/// `features!(BASE + ADDED... - REMOVED...)`
macro_rules! features {
    ($base:ident $(+ $added:ident)* $(- $removed:ident)*) => {
        $base$(.union(Features::$added))*$(.difference(Features::$removed))*
    };
}

const NONE: Features = Features::empty();
const GFX601: Features = features!(NONE + GFX6 + MAD_F32);
const GFX600: Features = features!(GFX601 + FAST_FMA);
const GFX803: Features = features!(GFX601 + GFX8 + SDWA + MAD_F16);
const GFX801: Features = features!(GFX803 + FAST_FMA + XNACK);
const GFX810: Features = features!(GFX803 + XNACK);
const VEGA: Features = features!(GFX801 + GFX9 + SCALAR_SDWA + FLUSHING_MIN_MAX);
const GFX900: Features = features!(VEGA + MAD_MIX);
const GFX904: Features = features!(VEGA + FMA_MIX);
const GFX906: Features = features!(GFX904 + FMAC + DOT + MORE_DOTS + SRAMECC);
const GFX908: Features = features!(GFX906 + MATRIX + TIED_DOTS);
const CDNA2: Features = features!(GFX908 + FMAC_F64 + PACKED_F32 + EVEN_VGPRS + PACKED_IDS + DOT_HAZARD);
const GFX90A: Features = features!(CDNA2 + SHIFT64_HAZARD);
const CDNA3: Features = features!(CDNA2 + FMAAK + LSHL_ADD_U64 + FLAT_SCRATCH + FORWARDING_HAZARDS - MAD_F32);
const GFX942: Features = features!(CDNA3 + FP8 + FP8_FNUZ);
const GFX9_4: Features = features!(CDNA3 + GFX950_HAZARDS);
const GFX950: Features = features!(GFX9_4 + GFX950 + FP8);
const GFX1030: Features =
    features!(GFX906 + GFX10 + FMAAK + LONG_LITERAL + WIDE_BUS + WAVE32 - MAD_F32 - MAD_F16 - XNACK - SRAMECC);
const GFX1102: Features = features!(
    GFX1030 + GFX11 + TRUE16 + PACKED_IDS + DUAL_ISSUE + FLAT_SCRATCH + TRANSCENDENTAL_HAZARD + DUAL_PARITY_HAZARD
        - SDWA
        - SCALAR_SDWA
        - MORE_DOTS
);
const GFX1100: Features = features!(GFX1102 + LARGE_VGPR_FILE);
const GFX1150: Features = features!(GFX1102 + GFX11_5 - TRANSCENDENTAL_HAZARD - DUAL_PARITY_HAZARD);
const GFX1151: Features = features!(GFX1150 + LARGE_VGPR_FILE);
/// The hardware has named halves, but LLVM 22's assembler takes them for gfx12 only when it is asked to.
const GFX1200: Features = features!(GFX1151 + GFX12 + FP8 + SGPR_READ_HAZARD - TRUE16);

#[derive(Debug)]
pub struct Processor {
    pub name: &'static str,
    /// LLVM's other names for it.
    pub aliases: &'static [&'static str],
    pub features: Features,
    pub sgprs: u16,
    pub vgprs: u16,
    cycles: Cycles,
    table: OnceLock<Table>,
}

const fn processor(
    name: &'static str,
    features: Features,
    cycles: Cycles,
    sgprs: u16,
    aliases: &'static [&'static str],
) -> Processor {
    Processor { name, aliases, features, sgprs, vgprs: 256, cycles, table: OnceLock::new() }
}

/// The first is the default.
#[rustfmt::skip]
pub static PROCESSORS: [Processor; 40] = [
    //        name       features cycles          SGPRs aliases
    processor("gfx900",  GFX900,  cycles::GCN,    102, &[]),
    processor("gfx600",  GFX600,  cycles::TAHITI, 104, &["tahiti"]),
    processor("gfx601",  GFX601,  cycles::GCN,    104, &["pitcairn", "verde"]),
    processor("gfx602",  GFX601,  cycles::GCN,    104, &["hainan", "oland"]),
    processor("gfx801",  GFX801,  cycles::GCN,    102, &["carrizo"]),
    // A fault in these two fixes the allocation at 96 SGPRs, of which VCC and the like take six.
    processor("gfx802",  GFX803,  cycles::GCN,    90,  &["iceland", "tonga"]),
    processor("gfx805",  GFX803,  cycles::GCN,    90,  &["tongapro"]),
    processor("gfx803",  GFX803,  cycles::GCN,    102, &["fiji", "polaris10", "polaris11"]),
    processor("gfx810",  GFX810,  cycles::GCN,    102, &["stoney"]),
    processor("gfx902",  GFX900,  cycles::GCN,    102, &[]),
    processor("gfx904",  GFX904,  cycles::GCN,    102, &[]),
    processor("gfx906",  GFX906,  cycles::GCN,    102, &[]),
    processor("gfx908",  GFX908,  cycles::GCN,    102, &[]),
    processor("gfx909",  GFX900,  cycles::GCN,    102, &[]),
    processor("gfx90a",  GFX90A,  cycles::CDNA2,  102, &[]),
    processor("gfx90c",  GFX900,  cycles::GCN,    102, &[]),
    processor("gfx942",  GFX942,  cycles::CDNA2,  102, &[]),
    processor("gfx950",  GFX950,  cycles::CDNA2,  102, &[]),
    processor("gfx1030", GFX1030, cycles::RDNA2,  106, &[]),
    processor("gfx1031", GFX1030, cycles::RDNA2,  106, &[]),
    processor("gfx1032", GFX1030, cycles::RDNA2,  106, &[]),
    processor("gfx1033", GFX1030, cycles::RDNA2,  106, &[]),
    processor("gfx1034", GFX1030, cycles::RDNA2,  106, &[]),
    processor("gfx1035", GFX1030, cycles::RDNA2,  106, &[]),
    processor("gfx1036", GFX1030, cycles::RDNA2,  106, &[]),
    processor("gfx1100", GFX1100, cycles::RDNA3,  106, &[]),
    processor("gfx1101", GFX1100, cycles::RDNA3,  106, &[]),
    processor("gfx1102", GFX1102, cycles::RDNA3,  106, &[]),
    processor("gfx1103", GFX1102, cycles::RDNA3,  106, &[]),
    processor("gfx1150", GFX1150, cycles::RDNA3,  106, &[]),
    processor("gfx1151", GFX1151, cycles::RDNA3,  106, &[]),
    processor("gfx1152", GFX1150, cycles::RDNA3,  106, &[]),
    processor("gfx1153", GFX1150, cycles::RDNA3,  106, &[]),
    processor("gfx1200", GFX1200, cycles::RDNA3,  106, &[]),
    processor("gfx1201", GFX1200, cycles::RDNA3,  106, &[]),
    // Each has the instructions that its members share, and the hazards of them all.
    processor("gfx9-generic",    VEGA,    cycles::GCN,   102, &[]),
    processor("gfx9-4-generic",  GFX9_4,  cycles::CDNA2, 102, &[]),
    processor("gfx10-3-generic", GFX1030, cycles::RDNA2, 106, &[]),
    processor("gfx11-generic",   GFX1102, cycles::RDNA3, 106, &[]),
    processor("gfx12-generic",   GFX1200, cycles::RDNA3, 106, &[]),
];

/// The processors whose waves have 32 lanes unless they are asked for 64, as they are then.
static WIDENED: LazyLock<Vec<Processor>> = LazyLock::new(|| {
    let widened = |narrow: &Processor| {
        let mut features = narrow.features - Features::WAVE32 - Features::DUAL_ISSUE;
        features.set(Features::WAVE64_HAZARDS, narrow.has(Features::GFX11) && !narrow.has(Features::GFX12));
        Processor { features, table: OnceLock::new(), ..*narrow }
    };
    PROCESSORS.iter().filter(|it| it.has(Features::WAVE32)).map(widened).collect()
});

/// The processors that run the code of each generic target.
const MEMBERS: &[(&str, &[&str])] = &[
    ("gfx9-generic", &["gfx900", "gfx902", "gfx904", "gfx906", "gfx909", "gfx90c"]),
    ("gfx9-4-generic", &["gfx942", "gfx950"]),
    ("gfx10-3-generic", &["gfx1030", "gfx1031", "gfx1032", "gfx1033", "gfx1034", "gfx1035", "gfx1036"]),
    ("gfx11-generic", &["gfx1100", "gfx1101", "gfx1102", "gfx1103", "gfx1150", "gfx1151", "gfx1152", "gfx1153"]),
    ("gfx12-generic", &["gfx1200", "gfx1201"]),
];

impl Processor {
    /// The processor with this name, alias or target id, in any letter case.
    ///
    /// An id such as `gfx942:sramecc+:xnack-` sets features of the processor, each at most once. Its code is right
    /// under any setting.
    pub fn named(id: &str) -> Option<&'static Processor> {
        let mut parts = id.split(':');
        let name = parts.next()?;
        let processor = PROCESSORS.iter().find(|it| it.names().any(|known| known.eq_ignore_ascii_case(name)))?;
        let mut unset = processor.features & (Features::SRAMECC | Features::XNACK);
        for setting in parts {
            let feature = Features::spelled(setting.strip_suffix(['+', '-'])?)?;
            unset = unset.contains(feature).then(|| unset - feature)?;
        }
        Some(processor)
    }

    /// Every [`Self::number`] is below this.
    pub const LIMIT: usize = 2 * PROCESSORS.len();

    /// Each processor, with each size of wave that it can have.
    pub fn all() -> impl Iterator<Item = &'static Processor> {
        PROCESSORS.iter().chain(WIDENED.iter())
    }

    /// Its place in [`Self::all`].
    pub fn number(&self) -> usize {
        Self::all().position(|known| std::ptr::eq(known, self)).expect("every processor is listed")
    }

    /// The same processor with waves of so many lanes, if any are asked for.
    pub fn with_lanes(&'static self, wanted: Option<u8>) -> Result<&'static Processor, Misfit> {
        let Some(wanted) = wanted else { return Ok(self) };
        let found = Self::all().find(|it| it.name == self.name && it.lanes() == wanted);
        found.ok_or(Misfit::WaveSize { wanted, processor: self.name, lanes: self.lanes() })
    }

    /// Whether its waves have 64 lanes, where 32 are usual.
    pub fn is_widened(&self) -> bool {
        self.has(Features::GFX10) && !self.has(Features::WAVE32)
    }

    /// The names of the processors that a generic target stands for. Any other has none.
    pub fn members(&self) -> &'static [&'static str] {
        MEMBERS.iter().find(|(name, _)| *name == self.name).map_or(&[], |(_, members)| members)
    }

    /// Its name, and then its aliases.
    pub fn names(&self) -> impl Iterator<Item = &'static str> {
        std::iter::once(self.name).chain(self.aliases.iter().copied())
    }

    #[inline]
    pub fn has(&self, features: Features) -> bool {
        self.features.contains(features)
    }

    /// The cycles that an instruction takes to issue.
    pub fn cycles(&self, rate: Rate) -> u8 {
        self.cycles.issue[rate as usize]
    }

    pub fn time(&self, rate: Rate) -> Time {
        Time { issue: self.cycles(rate), latency: self.cycles.latency[rate as usize] }
    }

    /// The mode that code runs in when it asks for this one. gfx12 has no IEEE mode, and its clamp always turns NaN into 0.
    pub fn running_mode(&self, mode: FloatMode) -> FloatMode {
        if self.has(Features::GFX12) { FloatMode { ieee: false, dx10_clamp: true, ..mode } } else { mode }
    }

    /// How many lanes a wave has, and so how many bits a lane mask.
    pub fn lanes(&self) -> u8 {
        if self.has(Features::WAVE32) { 32 } else { 64 }
    }

    /// The inline constant or the literal that gives an operand these stored bits, if there is one.
    #[inline]
    pub fn immediate<R>(&self, kind: Kind, bits: u64) -> Option<Source<R>> {
        match self.has(Features::GFX8) {
            // gfx6 has no inline f16, yet the assembler encodes one wherever the bits suggest it.
            false if kind == Kind::F16 => None,
            has_inverse_two_pi => kind.immediate(bits, has_inverse_two_pi),
        }
    }

    pub fn table(&self) -> &Table {
        self.table.get_or_init(|| Table::read(self))
    }
}
