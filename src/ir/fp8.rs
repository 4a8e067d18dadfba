//! The formats of 8-bit floats, which are only stored: all arithmetic on them is in f32.
//!
//! A format's number is a set of the bits below. With none it is OCP's fp8, which has three fraction bits and no infinity.

use super::bits::mask;
use super::float::Format;
use super::{Domain, term};

/// Two fraction bits. In OCP's family this format is laid out as IEEE's are.
pub const BF8: u64 = 1;

/// The family with one zero, one NaN where -0 would be, no infinity, and a bias that is one greater.
pub const FNUZ: u64 = 2;

/// The family is the processor's own, as in LLVM's intrinsics. It is settled before any code is made.
pub const NATIVE: u64 = 4;

const SINGLE: Format = Format::of(32);
const SIGN: u64 = 0x80;

#[derive(Clone, Copy)]
struct Layout {
    fraction_bits: u64,
    bias: u64,
    is_fnuz: bool,
    /// The least code past the finite values, and the code that a NaN gets.
    overflow: u64,
    nan: u64,
}

impl Layout {
    fn of(number: u64) -> Self {
        let (fraction_bits, is_fnuz) = (if number & BF8 == 0 { 3 } else { 2 }, number & FNUZ != 0);
        let nan = if is_fnuz { SIGN } else { 0x7f };
        let bias = mask(6 - fraction_bits as u8) + u64::from(is_fnuz);
        Self { fraction_bits, bias, is_fnuz, overflow: if number == BF8 { 0x7c } else { nan }, nan }
    }

    /// The value of the least denormal.
    fn step(self) -> f64 {
        2f64.powi(1 - (self.bias + self.fraction_bits) as i32)
    }

    /// The fraction bits that only an f32 has.
    fn extra_bits(self) -> u64 {
        u64::from(SINGLE.fraction_bits) - self.fraction_bits
    }

    /// What the greater bias adds to the bits of an f32.
    fn rebias(self) -> u64 {
        (SINGLE.bias() - self.bias) << SINGLE.fraction_bits
    }

    fn widened<D: Domain>(self, d: &mut D, byte: D::Value) -> D::Value {
        let code = term!(d, [And byte SIGN - 1]);
        let denormal = term!(d, (FMul (UiToFp code) {d.float(32, self.step())}));
        let normal = term!(d, [Add [Shl code self.extra_bits()] self.rebias()]);
        let mut size = term!(d, (Select [Ult code 1 << self.fraction_bits] denormal normal));
        let is_nan = if self.is_fnuz {
            term!(d, [Eq [And byte 0xff] SIGN])
        } else if self.overflow == self.nan {
            term!(d, [Eq code self.nan])
        } else {
            size = term!(d, (Select [Eq code self.overflow] {d.constant(32, SINGLE.infinity())} size));
            term!(d, (Ult {d.constant(32, self.overflow)} code))
        };
        term!(d, (Select is_nan {d.float(32, f64::NAN)} (Or size [Shl [And byte SIGN] 24])))
    }

    fn narrowed<D: Domain>(self, d: &mut D, single: D::Value) -> D::Value {
        let (size, extra) = (term!(d, [And single mask(31)]), self.extra_bits());
        let finite = term!(d, [UMin size SINGLE.infinity()]);
        // The last place of this number is worth one step, so a sum with it counts steps.
        let counter = d.float(32, self.step() * f64::from(1 << SINGLE.fraction_bits));
        let denormal = term!(d, (Sub (FAdd finite counter) counter));
        let tie_to_even = term!(d, [Add [And [LShr size extra] 1] mask(extra as u8 - 1)]);
        let normal = term!(d, [LShr (Add [Sub size self.rebias()] tie_to_even) extra]);
        let is_denormal = term!(d, [Ult size self.rebias() + (1 << SINGLE.fraction_bits)]);
        let number = term!(d, [UMin (Select is_denormal denormal normal) self.overflow]);
        let code = term!(d, (Select (Eq finite size) number {d.constant(32, self.nan)}));
        let signed = term!(d, (Or code [And [LShr single 24] SIGN]));
        let byte = if self.is_fnuz { term!(d, (Select [Eq code 0] code signed)) } else { signed };
        d.resize(byte, 8)
    }
}

/// The result for the format with this number.
fn in_format<D: Domain>(d: &mut D, number: D::Value, convert: impl Fn(Layout, &mut D) -> D::Value) -> D::Value {
    let [ocp, fnuz] = [0, FNUZ].map(|family| {
        let [fp8, bf8] = [0, BF8].map(|kind| convert(Layout::of(family | kind), d));
        term!(d, (Select [Eq [And number BF8] 0] fp8 bf8))
    });
    term!(d, (Select [Eq [And number FNUZ] 0] ocp fnuz))
}

pub(super) fn widened<D: Domain>(d: &mut D, byte: D::Value, format: D::Value) -> D::Value {
    in_format(d, format, |layout, d| layout.widened(d, byte))
}

pub(super) fn narrowed<D: Domain>(d: &mut D, single: D::Value, format: D::Value) -> D::Value {
    in_format(d, format, |layout, d| layout.narrowed(d, single))
}
