//! One instruction.

use smallvec::SmallVec;

use crate::ir::Id;
use crate::pattern::Pattern;
use crate::target::{Bank, Guard, Kind, Rate};

/// The family of encodings that an instruction belongs to.
#[derive(Debug, Clone, Copy, PartialEq, Eq, strum::EnumString, strum::Display)]
#[strum(serialize_all = "lowercase")]
pub enum Form {
    Sop1,
    Sop2,
    Sopc,
    Sopk,
    /// These three have a short encoding, a long one with modifiers, and SDWA.
    Vop1,
    Vop2,
    Vopc,
    Vop3,
    /// The meaning applies to each of two lanes.
    Vop3p,
    /// Each operand is an f32, or either f16 half of a register.
    Mix,
    /// An access to LDS. Its operands are VGPRs, and last an offset.
    Ds,
}

impl Form {
    #[inline]
    pub fn is_scalar(self) -> bool {
        matches!(self, Form::Sop1 | Form::Sop2 | Form::Sopc | Form::Sopk)
    }

    #[inline]
    pub fn has_short_encoding(self) -> bool {
        matches!(self, Form::Vop1 | Form::Vop2 | Form::Vopc)
    }
}

bitflags::bitflags! {
    /// Options of a row, written `:keeps-scc` and so on.
    #[derive(Debug, Clone, Copy, PartialEq, Eq, Default)]
    pub struct Traits: u64 {
        const KEEPS_SCC = 1;
        /// A 16-bit result leaves the high half of its register as it was. Others clear it.
        const KEEPS_HIGH = 1 << 1;
        /// `op_sel` chooses the halves that are read and written. Implies `KEEPS_HIGH`.
        const OP_SEL = 1 << 2;
        /// The meaning is that of the instruction with its `clamp` bit set.
        const SATURATES = 1 << 3;
        /// In IEEE mode a signalling NaN operand gives a NaN, and before gfx9 denormals are not flushed.
        /// Where that matters, operands must be known to be neither.
        const QUIET = 1 << 4;
        /// Writes a lane mask that has no use here.
        const SCRATCH_FLAG = 1 << 5;
        /// Has only the short encoding.
        const ONE_ENCODING = 1 << 6;
        /// Reads a VGPR on the first active lane, and writes an SGPR.
        const FIRST_LANE = 1 << 7;
        const NO_SDWA = 1 << 8;
        /// Reads at most one scalar register or literal, however wide the constant bus is.
        const NARROW_BUS = 1 << 9;
        /// Writes before it has read everything, so the destination must overlap no operand.
        const WRITES_EARLY = 1 << 10;
        /// Can misread its first operand if that is the last VGPR of a block of eight.
        const MISREADS_AMOUNT = 1 << 13;
        /// Its operands have sign modifiers, but are integers to an inline constant.
        const NO_INLINE_FLOATS = 1 << 14;
        /// A literal in its last operand has only 16 bits.
        const SHORT_AMOUNT = 1 << 15;
        /// Its immediate field is a truth table, which the meaning calls `?table`. The first operand is the highest
        /// bit of an entry's number. It is selected for any bitwise function of three values.
        const TRUTH_TABLE = 1 << 19;
        /// Sources differ on whether it keeps the high half, and some code counts on zeros there. `rewrite` assumes neither.
        const DISPUTED_HIGH = 1 << 40;
        /// Can be either half of a dual issue.
        const DUAL = 1 << 20;
        /// Can be only the second half.
        const DUAL_SECOND = 1 << 21;
        /// Runs on the unit for dot products.
        const DOT = 1 << 22;
        /// gcnsat reads and simulates it in other compilers' code, but never selects it.
        const UNSELECTED = 1 << 24;
        /// It is selected for its flag too. Other flags are only simulated.
        const SELECTS_FLAG = 1 << 25;
        /// Reads VCC as a lane mask, which the text does not name and no operand holds. The meaning calls it `?vcc`.
        const READS_VCC = 1 << 26;
        /// Its 16-bit result always goes to the high half, and the low half is preserved.
        const WRITES_HIGH = 1 << 27;
        /// It is written like a packed instruction, but its meaning is the whole result, from the operands of the low lane.
        const UNPACKED = 1 << 28;
        /// `neg_lo` negates nothing: it says that an operand's fields are signed. The meaning calls those bits
        /// `?signed-a` and `?signed-b`.
        const SIGNED_BY_NEG = 1 << 29;
        /// The meaning is that of the instruction with `neg_lo` set for its first operand, or for its second.
        const SIGNED_A = 1 << 16;
        const SIGNED_B = 1 << 17;
        /// Its only modifier picks a byte of its operand: by SDWA where there is that, and else by `byte_sel`.
        const PICKS_BYTE = 1 << 30;
        /// Its short encoding is unreliable.
        const NEVER_SHORT = 1 << 31;
        /// A vector instruction that reads no VGPR and writes an SGPR, whatever lanes are active.
        const SCALAR_OPERANDS = 1 << 18;
        /// It has 16-bit operands, and its short encoding spends a bit of their numbers on which half. The processor
        /// implies this.
        const NUMBERS_HALVES = 1 << 23;
        /// Its 16-bit operands are written `v0.l` and `v0.h`, in the short encoding too. The processor implies this.
        const NAMES_HALVES = 1 << 11;
        /// Its lane masks are one register. The processor implies this.
        const WAVE32 = 1 << 12;
    }
}

/// What the engine needs a particular row for.
#[derive(Debug, Clone, Copy, PartialEq, Eq, strum::EnumString)]
#[strum(serialize_all = "kebab-case")]
pub enum Role {
    VectorMove,
    ScalarMove,
    WideScalarMove,
    /// Only some processors have one.
    WideVectorMove,
    /// Makes a pair from a word of each of two others. Only some processors have one.
    PairMove,
    /// With `exec`, sets SCC if a lane mask holds on any active lane.
    LaneTest,
    Load,
    Store,
    /// These two differ in whether they give the word that was there before.
    FetchAndAdd,
    AtomicAdd,
    /// With 1, flushes an f32.
    Product,
}

/// A term that an instruction can compute, and the operands that make it do so.
#[derive(Debug, Clone)]
pub struct Use {
    pub pattern: Pattern,
    pub term: Id,
    /// Each is a variable, a constant or a negated variable.
    pub operands: SmallVec<[Id; 3]>,
}

#[derive(Debug, Clone)]
pub struct Row {
    /// The row's place in its table.
    pub number: usize,
    pub mnemonic: String,
    pub form: Form,
    pub rate: Rate,
    pub cycles: u8,
    pub result: Kind,
    pub operands: SmallVec<[Kind; 3]>,
    /// What the hardware computes. Variable `n` is operand `n`, and those that a trait names come after.
    pub meaning: Use,
    /// The second result, as a term of the meaning's pattern: SCC on the scalar unit, or else a lane mask.
    pub flag: Option<Id>,
    /// Other terms that follow from the meaning. A value may stand in the low bits of a wider operand or result.
    pub also: Vec<Use>,
    pub traits: Traits,
    pub guard: Guard,
    pub role: Option<Role>,
    /// The operand that is the destination's old value, and is not written out.
    pub tied: Option<usize>,
    /// The operand that is always a literal.
    pub literal: Option<usize>,
    /// This row is never selected. After allocation it replaces the row with that number, where it is shorter.
    pub shrinks: Option<usize>,
    /// The number of the row that shrinks this one.
    pub shrinks_to: Option<usize>,
    /// The number of the packed row that can do two of these after allocation. That row is never selected.
    pub packs_to: Option<usize>,
}

impl Row {
    #[inline]
    pub fn has(&self, traits: Traits) -> bool {
        self.traits.intersects(traits)
    }

    /// How many registers hold an operand or a result of this kind.
    #[inline]
    pub fn registers(&self, kind: Kind) -> u16 {
        if (kind.stored_width() == 64 && !(kind == Kind::Mask && self.has(Traits::WAVE32))) || self.is_packed_f32() {
            2
        } else {
            u16::from(kind != Kind::Nothing)
        }
    }

    /// Whether each operand and the result are a pair of registers, with an f32 lane in each.
    #[inline]
    pub fn is_packed_f32(&self) -> bool {
        self.form == Form::Vop3p && self.result == Kind::F32
    }

    /// Where the main result goes.
    #[inline]
    pub fn result_bank(&self) -> Bank {
        match self.result {
            Kind::Scc => Bank::Scc,
            Kind::Mask => Bank::Sgpr,
            _ if self.form.is_scalar() || self.has(Traits::FIRST_LANE | Traits::SCALAR_OPERANDS) => Bank::Sgpr,
            _ => Bank::Vgpr,
        }
    }

    /// Whether a lane mask is written beside the main result.
    #[inline]
    pub fn writes_carry(&self) -> bool {
        !self.form.is_scalar() && (self.flag.is_some() || self.has(Traits::SCRATCH_FLAG))
    }

    /// Whether its text starts with a destination. SCC has no place there.
    #[inline]
    pub fn names_result(&self) -> bool {
        !matches!(self.result, Kind::Scc | Kind::Nothing)
    }

    #[inline]
    pub fn writes_scc(&self) -> bool {
        self.form.is_scalar() && !self.has(Traits::KEEPS_SCC)
    }

    /// Whether the meaning applies to each of two lanes.
    #[inline]
    pub fn has_two_lanes(&self) -> bool {
        self.form == Form::Vop3p && !self.has(Traits::UNPACKED)
    }

    /// Whether a use gives one of the row's 64-bit operands only a low word, with anything above it.
    #[inline]
    pub fn reads_low_word(&self, using: &Use) -> bool {
        let is_narrower =
            |(&term, &kind): (&Id, &Kind)| kind == Kind::B64 && matches!(using.pattern[term].width, 16 | 32);
        self.result == Kind::B64 && using.operands.iter().zip(&self.operands).any(is_narrower)
    }

    /// Whether it has an output modifier. Of conversions, only those to f32 are relied on.
    pub fn can_scale(&self) -> bool {
        let is_known = self.result == Kind::F32 || (self.result.is_float() && self.operands[0] == self.result);
        is_known && !matches!(self.form, Form::Mix | Form::Vop3p) && !self.has(Traits::OP_SEL)
    }

    /// Whether the result is a 16-bit value with zeros above it.
    pub fn clears_high(&self) -> bool {
        self.result.width() == 16 && !self.has(Traits::KEEPS_HIGH | Traits::OP_SEL | Traits::WRITES_HIGH)
    }

    /// Whether an assembler reads it as it is printed, given whether that wants halves to be named, as in `v0.l`.
    pub fn suits_assembler(&self, names_halves: bool) -> bool {
        !self.has(Traits::NUMBERS_HALVES) || self.has(Traits::NAMES_HALVES) == names_halves
    }

    pub fn is_move(&self) -> bool {
        matches!(self.role, Some(Role::VectorMove | Role::ScalarMove | Role::WideScalarMove))
    }
}
