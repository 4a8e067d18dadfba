//! What the analyses know of a value.

use crate::analysis;
use crate::ir::float::class;

/// What holds of a value for every input: its known bits, its sign bits, its float classes and its uniformity.
///
/// ```
/// let optimiser = gcnsat::Optimiser::default();
/// let dag = "(shl (and x 15) 4)".parse()?;
/// let graph = optimiser.saturate(&dag)?;
/// assert_eq!(graph.result_facts()[0].known_zeros(), 0xffff_ff0f);
/// # Ok::<(), gcnsat::Error>(())
/// ```
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Facts(pub(super) analysis::Facts);

impl Facts {
    /// The width of the value, in bits.
    pub fn width(&self) -> u8 {
        self.0.width
    }

    /// The bits that are always 0.
    pub fn known_zeros(&self) -> u64 {
        self.0.zeros
    }

    /// The bits that are always 1.
    pub fn known_ones(&self) -> u64 {
        self.0.ones
    }

    /// The value, if all of its bits are known.
    pub fn as_constant(&self) -> Option<u64> {
        self.0.as_constant()
    }

    /// At least so many of the top bits equal the sign bit, which counts as one.
    pub fn sign_bits(&self) -> u8 {
        self.0.sign_bits
    }

    /// Bounds on the value as a signed integer.
    pub fn signed_range(&self) -> std::ops::RangeInclusive<i64> {
        let (least, greatest) = self.0.signed_range();
        least..=greatest
    }

    /// Whether the value is known to be the same in every lane of a wave.
    pub fn is_uniform(&self) -> bool {
        self.0.uniform
    }

    /// Whether the value may be in this class, when it is read as a float.
    pub fn may_be(&self, category: std::num::FpCategory) -> bool {
        let classes = match category {
            std::num::FpCategory::Nan => class::NAN,
            std::num::FpCategory::Infinite => class::INF,
            std::num::FpCategory::Zero => class::ZERO,
            std::num::FpCategory::Subnormal => class::DENORMAL,
            std::num::FpCategory::Normal => class::NORMAL,
        };
        self.0.classes() & classes != 0
    }
}
