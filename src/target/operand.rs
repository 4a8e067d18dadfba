//! Operands: where they come from, and how they are read.

use crate::ir::bits::{mask, signed};

/// A kind of register.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub enum Bank {
    /// It has a value for each lane.
    Vgpr,
    /// It has one value for the wave. A one-bit value here is a lane mask.
    Sgpr,
    /// The scalar unit's one-bit condition.
    Scc,
}

impl Bank {
    /// The bits in one register.
    pub fn width(self) -> u8 {
        if self == Bank::Scc { 1 } else { 32 }
    }
}

/// How an instruction reads an operand or writes its result.
#[derive(Debug, Clone, Copy, PartialEq, Eq, strum::EnumString)]
#[strum(serialize_all = "lowercase")]
pub enum Kind {
    I16,
    B32,
    B64,
    F16,
    F32,
    F64,
    /// An f32, or an f16 that is converted on the way in.
    Mix,
    /// Half a register, zero-extended to 32 bits.
    U16,
    /// Half a register, sign-extended to 32 bits.
    S16,
    /// Sixteen bits of the instruction itself, zero-extended.
    Uimm,
    /// Sixteen bits of the instruction itself, sign-extended.
    Simm,
    Mask,
    Scc,
    /// The result of an instruction that only writes memory.
    Nothing,
}

/// A constant that costs no literal.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Inline {
    /// From -16 to 64.
    Integer(i8),
    /// An index into [`Inline::FLOATS`].
    Float(u8),
}

impl Inline {
    /// Each inline float as text, and as the bits of an f16, an f32 and an f64. The last is 1/(2 pi).
    pub const FLOATS: [(&str, [u64; 3]); 9] = [
        ("0.5", [0x3800, 0x3f00_0000, 0x3fe0 << 48]),
        ("-0.5", [0xb800, 0xbf00_0000, 0xbfe0 << 48]),
        ("1.0", [0x3c00, 0x3f80_0000, 0x3ff0 << 48]),
        ("-1.0", [0xbc00, 0xbf80_0000, 0xbff0 << 48]),
        ("2.0", [0x4000, 0x4000_0000, 0x4000 << 48]),
        ("-2.0", [0xc000, 0xc000_0000, 0xc000 << 48]),
        ("4.0", [0x4400, 0x4080_0000, 0x4010 << 48]),
        ("-4.0", [0xc400, 0xc080_0000, 0xc010 << 48]),
        ("0.15915494", [0x3118, 0x3e22_f983, 0x3fc4_5f30_6dc9_c882]),
    ];
}

impl Kind {
    /// The width of the value that the instruction's meaning sees.
    #[inline]
    pub fn width(self) -> u8 {
        match self {
            Kind::Mask | Kind::Scc => 1,
            Kind::I16 | Kind::F16 => 16,
            Kind::B64 | Kind::F64 => 64,
            _ => 32,
        }
    }

    /// How many bits are taken from a register or a constant.
    #[inline]
    pub fn stored_width(self) -> u8 {
        match self {
            Kind::U16 | Kind::S16 | Kind::Uimm | Kind::Simm => 16,
            Kind::Mask => 64,
            _ => self.width(),
        }
    }

    #[inline]
    pub fn is_float(self) -> bool {
        matches!(self, Kind::F16 | Kind::F32 | Kind::F64 | Kind::Mix)
    }

    /// The inline constant or the literal that gives these stored bits, if there is one.
    #[inline]
    pub(super) fn immediate<R>(self, bits: u64, has_inverse_two_pi: bool) -> Option<Source<R>> {
        let width = self.stored_width();
        let (bits, value) = (bits & mask(width), signed(bits, width));
        // A mixed operand takes an inline constant as an f16, which must then have the same value.
        let has_inverse_two_pi = has_inverse_two_pi && self != Kind::Mix;
        let integers = if self == Kind::Mix { 0..=0 } else { -16..=64 };
        let known = &Inline::FLOATS[..Inline::FLOATS.len() - usize::from(!has_inverse_two_pi)];
        let floats = || known.iter().position(|(_, patterns)| patterns[usize::from(width / 32)] == bits);
        Some(match self {
            Kind::Scc | Kind::Mask => return None,
            Kind::Uimm | Kind::Simm => Source::Literal(bits as u32),
            _ if integers.contains(&value) => Source::Inline(Inline::Integer(value as i8)),
            // Generations disagree on what an inline float gives a 16-bit integer operand.
            _ if (width > 16 || self == Kind::F16)
                && let Some(index) = floats() =>
            {
                Source::Inline(Inline::Float(index as u8))
            }
            Kind::F64 if bits as u32 == 0 => Source::Literal((bits >> 32) as u32),
            // Below 2^31 it does not matter whether the instruction extends a literal by sign.
            Kind::F64 | Kind::B64 if self == Kind::F64 || bits >> 31 != 0 => return None,
            _ => Source::Literal(bits as u32),
        })
    }
}

/// `R` names a register: a goal during selection, a value during scheduling, a number after allocation.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Source<R> {
    Register(Bank, R),
    Inline(Inline),
    Literal(u32),
    Exec,
}

impl<R: Copy> Source<R> {
    #[inline]
    pub fn register(self) -> Option<R> {
        if let Source::Register(_, register) = self { Some(register) } else { None }
    }

    #[inline]
    pub fn is_vgpr(self) -> bool {
        matches!(self, Source::Register(Bank::Vgpr, _))
    }

    /// The stored bits that a constant gives an operand of this kind.
    pub fn constant(self, kind: Kind) -> Option<u64> {
        let width = kind.stored_width();
        match self {
            Source::Inline(Inline::Integer(value)) => Some(value as u64 & mask(width)),
            Source::Inline(Inline::Float(index)) => Some(Inline::FLOATS[usize::from(index)].1[usize::from(width / 32)]),
            Source::Literal(bits) if kind == Kind::F64 => Some(u64::from(bits) << 32),
            Source::Literal(bits) => Some(bits.into()),
            Source::Register(..) | Source::Exec => None,
        }
    }
}

/// The part of a register that SDWA or `op_sel` picks.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Default)]
pub enum Field {
    /// All of it; a 16-bit operand reads the low half.
    #[default]
    Dword,
    /// A half, counted from the low end.
    Word(u8),
    /// A byte, counted from the low end.
    Byte(u8),
}

impl Field {
    /// The field at this place, if SDWA has one.
    pub(crate) fn at(offset: u64, size: u64) -> Option<Self> {
        match (size, offset) {
            (8, 0 | 8 | 16 | 24) => Some(Field::Byte(offset as u8 / 8)),
            (16, 0 | 16) => Some(Field::Word(offset as u8 / 16)),
            _ => None,
        }
    }

    /// The field whose bits are exactly these.
    pub(crate) fn covering(bits: u64) -> Option<Self> {
        Self::at(bits.trailing_zeros().into(), bits.count_ones().into()).filter(|field| field.mask() == bits)
    }

    /// The number of its lowest bit.
    pub fn offset(self) -> u8 {
        match self {
            Field::Dword => 0,
            Field::Word(index) | Field::Byte(index) => index * self.size(),
        }
    }

    /// How many bits it has.
    pub fn size(self) -> u8 {
        match self {
            Field::Dword => 32,
            Field::Word(_) => 16,
            Field::Byte(_) => 8,
        }
    }

    /// Its bits within the register.
    pub fn mask(self) -> u64 {
        mask(self.size()) << self.offset()
    }
}

/// A source and its modifiers, which apply in the order field, `abs`, `neg`.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Operand<R> {
    pub source: Source<R>,
    /// For a packed operand, the half that feeds the low lane.
    pub field: Field,
    /// The field is extended by sign.
    pub sext: bool,
    pub abs: bool,
    pub neg: bool,
    /// `op_sel_hi`: a packed operand's high lane reads the high half; a mixed operand is an f16.
    pub select_high: bool,
    /// A packed operand's high lane is negated.
    pub neg_high: bool,
}

impl<R> From<Source<R>> for Operand<R> {
    #[inline]
    fn from(source: Source<R>) -> Self {
        Self { source, field: Field::Dword, sext: false, abs: false, neg: false, select_high: false, neg_high: false }
    }
}

impl<R: Copy> Operand<R> {
    /// Whether the vector unit fetches it over the constant bus.
    #[inline]
    pub fn uses_bus(&self) -> bool {
        matches!(self.source, Source::Register(Bank::Sgpr, _) | Source::Literal(_))
    }

    #[inline]
    pub fn map<S>(self, rename: impl FnOnce(R) -> S) -> Operand<S> {
        let source = match self.source {
            Source::Register(bank, register) => Source::Register(bank, rename(register)),
            Source::Inline(inline) => Source::Inline(inline),
            Source::Literal(bits) => Source::Literal(bits),
            Source::Exec => Source::Exec,
        };
        let Self { field, sext, abs, neg, select_high, neg_high, .. } = self;
        Operand { source, field, sext, abs, neg, select_high, neg_high }
    }
}
