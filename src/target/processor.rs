//! Processors, as sets of features.

use std::sync::OnceLock;

use super::Table;

bitflags::bitflags! {
    /// What a processor has. Rules and table rows name these in lower case, with hyphens.
    #[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, Default)]
    pub struct Features: u64 {
        /// The instructions of the first generation.
        const GFX6 = 1 << 6;
        /// The instructions that came with gfx8: 16-bit arithmetic, `v_perm_b32`, saturating adds.
        const GFX8 = 1;
        /// The instructions that came with gfx9: three-operand integer forms, packed 16-bit arithmetic, `op_sel`.
        const GFX9 = 1 << 1;
        const SDWA = 1 << 2;
        const MAD_F32 = 1 << 3;
        const MAD_F16 = 1 << 4;
        const MAD_MIX = 1 << 5;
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

/// Groups of instructions that take the same time.
#[derive(Debug, Clone, Copy, PartialEq, Eq, strum::EnumString)]
#[strum(serialize_all = "lowercase")]
pub enum Rate {
    Full,
    /// 32-bit multiplies and transcendentals.
    Quarter,
    Convert,
    /// The f32 fused multiply-add.
    Fma,
    /// 64-bit shifts and integer compares.
    Wide,
    Double,
}

#[derive(Debug)]
pub struct Processor {
    pub name: &'static str,
    pub features: Features,
    /// How many distinct scalar registers and literals one vector instruction may read.
    pub constant_bus: usize,
    pub sgprs: u16,
    pub vgprs: u16,
    /// Cycles for each [`Rate`], as LLVM's scheduling model has them.
    cycles: [u8; 6],
    table: OnceLock<Table>,
}

pub static PROCESSORS: [Processor; 1] = [Processor {
    name: "gfx900",
    features: Features::all(),
    constant_bus: 1,
    sgprs: 102,
    vgprs: 256,
    cycles: [1, 4, 4, 1, 2, 8],
    table: OnceLock::new(),
}];

impl Processor {
    pub fn named(name: &str) -> Option<&'static Processor> {
        PROCESSORS.iter().find(|processor| processor.name.eq_ignore_ascii_case(name))
    }

    #[inline]
    pub fn has(&self, features: Features) -> bool {
        self.features.contains(features)
    }

    pub fn cycles(&self, rate: Rate) -> u8 {
        self.cycles[rate as usize]
    }

    pub fn table(&self) -> &Table {
        self.table.get_or_init(|| Table::read(self))
    }
}
