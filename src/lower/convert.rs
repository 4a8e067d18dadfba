//! Conversions between any two types, from those that have instructions.

use super::promote::{Held, Promoter};
use crate::ir::bits::{mask, sign_bit};
use crate::ir::words::words;
use crate::ir::{Domain, Extension, Flags, Op, define, rounding, term};
use crate::pattern::is_graph_shape;
use crate::target::Features;

const TWO_TO_32: f64 = 4_294_967_296.0;

impl Promoter<'_, '_> {
    /// `partial` says that a float out of the integer's range gives poison.
    pub(super) fn convert(&mut self, op: Op, width: u8, a: Held, partial: bool) -> Held {
        let is_signed = matches!(op, Op::SiToFp | Op::FpToSi | Op::FpToSiSat);
        let extension = if is_signed { Extension::Sign } else { Extension::Zero };
        let saturating = if is_signed { Op::FpToSiSat } else { Op::FpToUiSat };
        match op {
            // Every finite f16 fits 32 bits, and every positive one 16.
            Op::FpToSi | Op::FpToUi if partial && a.width == 16 => {
                let is_short = width <= 16 || (!is_signed && self.graph.features().contains(Features::GFX8));
                let whole = self.apply(saturating, if is_short { 16 } else { 32 }, &[a]);
                self.resized(whole, width, extension)
            }
            Op::FpToSi | Op::FpToUi if partial && width > 32 => {
                let whole = self.long_from_float_in_range(a, is_signed);
                self.resize(whole, width)
            }
            Op::FpToSi | Op::FpToUi => define(self, op, width, &[a]),
            _ if is_graph_shape(op, width, &[a.width]) => {
                Held { value: self.graph.apply(op, width, &[a.value]), width }
            }
            Op::FpExt => {
                let single = self.apply(op, 32, &[a]);
                self.apply(op, 64, &[single])
            }
            Op::FpTrunc => {
                // The high word, with a sticky bit for the low one, is exactly an f32 wherever an f16 could tell.
                let [low, high] = words(self, a);
                let short = [self.constant(32, 0), term!(self, (Or high [UMin low 1]))];
                let short = self.apply(Op::Pair, 64, &short);
                let single = self.apply(op, 32, &[short]);
                self.apply(op, 16, &[single])
            }
            Op::SiToFp | Op::UiToFp => self.float_from_integer(op, width, a, extension),
            _ => self.saturated_integer(op, width, a),
        }
    }

    /// Without an instruction, any quiet NaN will do, and all ones is an inline constant.
    pub(super) fn bfloat_by_bits(&mut self, a: Held, flags: Flags) -> Held {
        let x = if self.graph.mode().may_flush(32) { term!(self, (Canonicalize a)) } else { a };
        let nan = (!flags.contains(Flags::NNAN)).then(|| self.constant(32, u64::MAX));
        rounding::to_bfloat(self, x, nan)
    }

    fn float_from_integer(&mut self, op: Op, width: u8, a: Held, extension: Extension) -> Held {
        if width == 16 && a.width > 16 {
            // Whatever f32 must round is far beyond the largest f16.
            let single = self.apply(op, 32, &[a]);
            return self.apply(Op::FpTrunc, 16, &[single]);
        }
        if a.width <= 32 {
            let wider = self.resized(a, width.min(32), extension);
            return self.apply(op, width, &[wider]);
        }
        let x = self.resized(a, 64, extension);
        let (facts, [low, high]) = (self.graph.facts(x.value), words(self, x));
        if facts.max() <= mask(32) {
            return self.apply(Op::UiToFp, width, &[low]);
        }
        if op == Op::SiToFp && facts.sign_bits > 32 {
            return self.apply(op, width, &[low]);
        }
        if width == 64 {
            return term!(self, (FAdd [Ldexp {self.apply(op, 64, &[high])} 32] {self.apply(Op::UiToFp, 64, &[low])}));
        }
        // Convert the top 32 significant bits, with the rest as a sticky bit. A signed value starts where two
        // neighbouring bits differ.
        let mut leading = high;
        if op == Op::SiToFp {
            let doubled = term!(self, [Shl x 1]);
            leading = term!(self, (Xor high {self.top_word(doubled)}));
        }
        let spare = term!(self, (Ctlz leading));
        let normalised = term!(self, (Shl x spare));
        let [low, high] = words(self, normalised);
        let rounded = term!(self, (Or high [UMin low 1]));
        term!(self, (Ldexp {self.op(op, [rounded])} (Sub {self.constant(32, 32)} spare)))
    }

    fn saturated_integer(&mut self, op: Op, width: u8, a: Held) -> Held {
        let is_signed = op == Op::FpToSiSat;
        let whole = match (a.width, width) {
            (16, ..16) => self.apply(op, 16, &[a]),
            (16, ..=32) => {
                let single = self.apply(Op::FpExt, 32, &[a]);
                self.apply(op, 32, &[single])
            }
            (_, ..=32) => self.apply(op, 32, &[a]),
            // The low word is what is left after the high one, so it saturates when that has.
            _ => {
                let double = if a.width == 64 { a } else { self.apply(Op::FpExt, 64, &[a]) };
                self.long_by_words(double, op, |this, high| {
                    let high = this.apply(op, 32, &[high]);
                    this.apply(if is_signed { Op::SiToFp } else { Op::UiToFp }, 64, &[high])
                })
            }
        };
        let limited = match is_signed {
            _ if whole.width == width => whole,
            true => term!(self, [SMin [SMax whole !mask(width - 1)] mask(width - 1)]),
            false => term!(self, [UMin whole mask(width)]),
        };
        self.resize(limited, width)
    }

    fn long_from_float_in_range(&mut self, a: Held, is_signed: bool) -> Held {
        if !is_signed || a.width == 64 {
            return self.long_by_words(a, if is_signed { Op::FpToSiSat } else { Op::FpToUiSat }, |_, high| high);
        }
        // An f32 has too few bits for the low word of a negative number.
        let size = term!(self, (FAbs a));
        let size = self.long_by_words(size, Op::FpToUiSat, |_, high| high);
        let negative = term!(self, [Ne [And a sign_bit(32)] 0]);
        let signs = self.resized(negative, 64, Extension::Sign);
        term!(self, (Sub (Xor size signs) signs))
    }

    /// Converts the quotient by 2^32, and then what is left once `limit` of that quotient is taken away.
    fn long_by_words(&mut self, a: Held, convert_high: Op, limit: impl FnOnce(&mut Self, Held) -> Held) -> Held {
        let whole = term!(self, (FTrunc a));
        let high = term!(self, (Floor (FMul whole {self.float(a.width, 1.0 / TWO_TO_32)})));
        let low = term!(self, (Fma {limit(self, high)} {self.float(a.width, -TWO_TO_32)} whole));
        let words = [self.apply(Op::FpToUiSat, 32, &[low]), self.apply(convert_high, 32, &[high])];
        self.apply(Op::Pair, 64, &words)
    }
}
