//! Float formats, classes, relations and modes.

use std::hint::select_unpredictable;

use super::Node;
use super::bits::{mask, sign_bit};

/// When arithmetic on one type takes a denormal for the zero of its sign. The hardware has the first four settings.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub enum Flushing {
    Never,
    Always,
    Inputs,
    Results,
    /// Any of the others, as the caller has set it.
    Dynamic,
}

/// The state of the mode register that code needs.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub struct FloatMode {
    /// f32 arithmetic reads and writes denormals as zeros of the same sign.
    pub flush_f32: bool,
    /// The same for f16 and f64, which share one setting.
    pub flush_f16_f64: bool,
    /// For f32, and for the other types: a mixed or dynamic setting, in which case that type's flag above is off.
    /// Rules are proved only for the two regular settings. [`Self::with_flushing`] sets both fields.
    pub irregular: [Option<Flushing>; 2],
    /// The minimum and maximum instructions turn a signalling NaN into a quiet result.
    pub ieee: bool,
    /// The `clamp` modifier turns NaN into 0.
    pub dx10_clamp: bool,
}

impl Default for FloatMode {
    /// The mode of a compute kernel.
    fn default() -> Self {
        Self { flush_f32: false, flush_f16_f64: false, irregular: [None; 2], ieee: true, dx10_clamp: true }
    }
}

impl FloatMode {
    /// Whether inputs and results are both known to be flushed. If not, they are kept only in a regular mode.
    #[inline]
    pub fn flushes(self, width: u8) -> bool {
        if width == 32 { self.flush_f32 } else { self.flush_f16_f64 }
    }

    #[inline]
    pub fn may_flush(self, width: u8) -> bool {
        self.flushing(width) != Flushing::Never
    }

    #[inline]
    pub fn flushing(self, width: u8) -> Flushing {
        let regular = if self.flushes(width) { Flushing::Always } else { Flushing::Never };
        self.irregular[usize::from(width != 32)].unwrap_or(regular)
    }

    pub fn with_flushing(mut self, width: u8, flushing: Flushing) -> Self {
        let flag = if width == 32 { &mut self.flush_f32 } else { &mut self.flush_f16_f64 };
        *flag = flushing == Flushing::Always;
        let is_regular = matches!(flushing, Flushing::Never | Flushing::Always);
        self.irregular[usize::from(width != 32)] = (!is_regular).then_some(flushing);
        self
    }

    pub fn with_denormals_of(self, other: Self) -> Self {
        Self { ieee: self.ieee, dx10_clamp: self.dx10_clamp, ..other }
    }

    #[inline]
    pub fn is_regular(self) -> bool {
        self.irregular == [None; 2]
    }

    #[inline]
    pub fn is_regular_at(self, width: u8) -> bool {
        self.irregular[usize::from(width != 32)].is_none()
    }

    #[inline]
    pub fn is_dynamic(self) -> bool {
        self.irregular.contains(&Some(Flushing::Dynamic))
    }

    /// Each state that the mode register may be in.
    pub fn possibilities(self) -> impl Iterator<Item = Self> {
        let settings = move |width| {
            let (own, all) =
                (self.flushing(width), [Flushing::Never, Flushing::Always, Flushing::Inputs, Flushing::Results]);
            all.into_iter().filter(move |&setting| own == setting || own == Flushing::Dynamic)
        };
        settings(32).flat_map(move |single| {
            settings(64).map(move |other| self.with_flushing(32, single).with_flushing(64, other))
        })
    }

    /// Whether a mixed or dynamic setting can change the value of one of the `nodes`.
    pub fn is_irregular_for(self, node: &Node, nodes: &[Node]) -> bool {
        node.op.reads_denormal_mode()
            && (!self.is_regular_at(nodes[usize::from(node[0])].width)
                || (node.op.is_arithmetic() && !self.is_regular_at(node.width)))
    }

    /// Whether what is proved of these nodes in the regular modes holds in this one.
    #[inline]
    pub fn is_regular_for_all(self, nodes: &[Node]) -> bool {
        self.is_regular() || !nodes.iter().any(|node| self.is_irregular_for(node, nodes))
    }

    /// Whether the node's code takes several steps that rely on a regular mode, which this is not.
    pub fn rules_out(self, node: &Node, nodes: &[Node]) -> bool {
        use super::Op::*;
        let is_direct = match node.op {
            FAdd | FSub | FMul | Fma | FMulAdd | FCmp | FMin | FMax | FMinIeee | FMaxIeee | Minimum | Maximum => true,
            Canonicalize | Floor | Ceil | FTrunc | Rint | Ldexp | FpExt | RoundBf16 => true,
            FpTrunc => nodes[usize::from(node[0])].width == 2 * node.width,
            op => op.is_opaque() && op.follows_denormal_mode(),
        };
        !is_direct && self.is_irregular_for(node, nodes)
    }
}

/// Sets of float classes, numbered as in `v_cmp_class` and `llvm.is.fpclass`.
pub mod class {
    pub const SIGNALLING: u16 = 1;
    pub const QUIET: u16 = 2;
    pub const NEG_INF: u16 = 4;
    pub const NEG_NORMAL: u16 = 8;
    pub const NEG_DENORMAL: u16 = 16;
    pub const NEG_ZERO: u16 = 32;
    pub const POS_ZERO: u16 = 64;
    pub const POS_DENORMAL: u16 = 128;
    pub const POS_NORMAL: u16 = 256;
    pub const POS_INF: u16 = 512;
    pub const NAN: u16 = SIGNALLING | QUIET;
    pub const INF: u16 = NEG_INF | POS_INF;
    pub const NORMAL: u16 = NEG_NORMAL | POS_NORMAL;
    pub const DENORMAL: u16 = NEG_DENORMAL | POS_DENORMAL;
    pub const ZERO: u16 = NEG_ZERO | POS_ZERO;
    pub const NEGATIVE: u16 = NEG_INF | NEG_NORMAL | NEG_DENORMAL | NEG_ZERO;
    pub const POSITIVE: u16 = POS_INF | POS_NORMAL | POS_DENORMAL | POS_ZERO;
    pub const ALL: u16 = NAN | NEGATIVE | POSITIVE;

    /// The names that `nofpclass` uses.
    #[rustfmt::skip]
    pub const NAMES: [(&str, u16); 16] = [
        ("all", ALL), ("nan", NAN), ("inf", INF), ("norm", NORMAL), ("sub", DENORMAL), ("zero", ZERO),
        ("snan", SIGNALLING), ("qnan", QUIET), ("ninf", NEG_INF), ("nnorm", NEG_NORMAL), ("nsub", NEG_DENORMAL),
        ("nzero", NEG_ZERO), ("pzero", POS_ZERO), ("psub", POS_DENORMAL), ("pnorm", POS_NORMAL), ("pinf", POS_INF),
    ];

    pub fn named(name: &str) -> Option<u16> {
        NAMES.iter().find(|(known, _)| *known == name).map(|&(_, classes)| classes)
    }

    /// The fewest names that make up a set.
    pub fn words(mut classes: u16) -> impl Iterator<Item = &'static str> {
        NAMES.into_iter().filter_map(move |(name, set)| {
            let is_within = classes & set == set;
            classes &= if is_within { !set } else { ALL };
            is_within.then_some(name)
        })
    }

    /// The classes of the negated values.
    #[inline]
    pub const fn negated(classes: u16) -> u16 {
        classes & NAN | (((classes >> 2) as u8).reverse_bits() as u16) << 2
    }
}

/// Sets of the ways in which two floats can compare, numbered as LLVM's `fcmp` predicates are.
pub mod relation {
    pub const EQUAL: u64 = 1;
    pub const GREATER: u64 = 2;
    pub const LESS: u64 = 4;
    pub const UNORDERED: u64 = 8;
    pub const ORDERED: u64 = LESS | EQUAL | GREATER;

    /// Each set's name, by its number.
    pub const NAMES: [&str; 16] = [
        "false", "oeq", "ogt", "oge", "olt", "ole", "one", "ord", "uno", "ueq", "ugt", "uge", "ult", "ule", "une",
        "true",
    ];

    /// The set that holds with the operands exchanged.
    pub const fn swapped(set: u64) -> u64 {
        set & (EQUAL | UNORDERED) | (set & GREATER) << 1 | (set & LESS) >> 1
    }
}

/// The binary interchange format of 16, 32 or 64 bits.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Format {
    pub width: u8,
    pub fraction_bits: u8,
}

/// 2 to a power within the normal range of an f64.
#[inline]
fn power_of_two(exponent: i64) -> f64 {
    f64::from_bits(((exponent + 1023) as u64) << 52)
}

impl Format {
    /// The format of this width, if there is one.
    #[inline]
    pub const fn try_of(width: u8) -> Option<Format> {
        if matches!(width, 16 | 32 | 64) { Some(Self::of(width)) } else { None }
    }

    #[inline]
    pub const fn of(width: u8) -> Format {
        let fraction_bits = match width {
            16 => 10,
            32 => 23,
            _ => 52,
        };
        Format { width, fraction_bits }
    }

    #[inline]
    pub const fn sign(self) -> u64 {
        sign_bit(self.width)
    }

    #[inline]
    pub const fn infinity(self) -> u64 {
        mask(self.width - 1) & !mask(self.fraction_bits)
    }

    #[inline]
    pub fn least_normal(self) -> f64 {
        self.decode(1 << self.fraction_bits)
    }

    /// The first pattern of each class that has no sign bit, in order, from zero to the quiet NaNs.
    pub const fn class_starts(self) -> [u64; 6] {
        [0, 1, 1 << self.fraction_bits, self.infinity(), self.infinity() + 1, self.quiet_nan()]
    }

    /// The stored exponent of 1.
    #[inline]
    pub const fn bias(self) -> u64 {
        self.infinity() >> (self.fraction_bits + 1)
    }

    #[inline]
    pub const fn quiet_bit(self) -> u64 {
        1 << (self.fraction_bits - 1)
    }

    /// The bits that every quiet NaN has set.
    #[inline]
    pub const fn quiet_nan(self) -> u64 {
        self.infinity() | self.quiet_bit()
    }

    #[inline]
    pub const fn is_nan(self, bits: u64) -> bool {
        bits & !self.sign() > self.infinity()
    }

    #[inline]
    pub const fn flush(self, bits: u64) -> u64 {
        if bits & self.infinity() == 0 { bits & self.sign() } else { bits }
    }

    /// The one [`class`] that the value is in. It has no branches, which test vectors would defeat.
    #[inline]
    pub fn class_of(self, bits: u64) -> u16 {
        let size = bits & !self.sign();
        let nan = select_unpredictable(size & self.quiet_bit() == 0, class::SIGNALLING, class::QUIET);
        let steps_from_zero =
            (size > 0) as u8 + (size > mask(self.fraction_bits)) as u8 + (size == self.infinity()) as u8;
        let (positive, negative) = (class::POS_ZERO << steps_from_zero, class::NEG_ZERO >> steps_from_zero);
        select_unpredictable(size > self.infinity(), nan, select_unpredictable(bits == size, positive, negative))
    }

    /// The nearest value to the reciprocal, if both it and the value are normal.
    pub fn reciprocal(self, bits: u64) -> Option<u64> {
        let inverse = self.encode(self.decode(bits).recip());
        ((self.class_of(bits) | self.class_of(inverse)) & !class::NORMAL == 0).then_some(inverse)
    }

    /// The value, exactly.
    #[inline]
    pub fn decode(self, bits: u64) -> f64 {
        match self.width {
            16 if bits & 0x7c00 == 0x7c00 => f64::from_bits((bits & 0x8000) << 48 | 0x7ff << 52 | (bits & 0x3ff) << 42),
            16 => {
                let (exponent, fraction) = ((bits >> 10 & 31) as i64, (bits & 0x3ff) as i32);
                let size = f64::from(fraction | i32::from(exponent > 0) << 10) * power_of_two(exponent.max(1) - 25);
                f64::from_bits(size.to_bits() | (bits & 0x8000) << 48)
            }
            32 => f64::from(f32::from_bits(bits as u32)),
            _ => f64::from_bits(bits),
        }
    }

    /// The nearest value, ties to even. Every NaN becomes [`Self::quiet_nan`].
    #[inline]
    pub fn encode(self, value: f64) -> u64 {
        match self.width {
            _ if value.is_nan() => self.quiet_nan(),
            // Adding and removing 2^52 rounds to a whole number without a library call.
            16 => encode_half(value, |steps| steps + power_of_two(52) - power_of_two(52), 0x7c00),
            32 => u64::from((value as f32).to_bits()),
            _ => value.to_bits(),
        }
    }
}

/// The nearest f16 that is no larger in magnitude.
pub(super) fn encode_half_toward_zero(value: f64) -> u64 {
    if value.is_finite() { encode_half(value, |steps| steps, 0x7bff) } else { Format::of(16).encode(value) }
}

/// Rounds once, where the `half` crate would go through f32 and round twice.
#[inline]
fn encode_half(value: f64, round: impl Fn(f64) -> f64, largest: u64) -> u64 {
    let size = value.abs().min(65536.0);
    let exponent = ((size.to_bits() >> 52) as i64 - 1023).max(-14);
    let steps = round(size * power_of_two(10 - exponent)) as i32 as u64;
    (value.to_bits() >> 63) << 15 | ((((exponent + 14) as u64) << 10) + steps).min(largest)
}
