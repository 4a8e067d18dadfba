//! Idioms of conversions, signs and scales.

use super::Idioms;
use crate::ir::float::Format;
use crate::ir::{Domain, Extension, Flags, Id, Node, Op, term};
use crate::lower::promote::Held;
use crate::target::Scale;

impl Idioms<'_, '_, '_> {
    /// An f64 that was widened from a narrower format holds nothing that an f32 does not.
    pub(super) fn half_by_way_of_double(&mut self, node: Node) -> Option<Held> {
        let widening = Some(self.node(node[0])).filter(|double| double.op == Op::FpExt && double.width == 64)?;
        let narrow = self.value(widening[0]);
        let single = if narrow.width == 16 { self.promoter.apply(Op::FpExt, 32, &[narrow]) } else { narrow };
        Some(self.promoter.apply(Op::FpTrunc, 16, &[single]))
    }

    pub(super) fn converts_integer(&self, id: Id) -> bool {
        matches!(self.node(id).op, Op::SiToFp | Op::UiToFp)
    }

    /// To an integer that it fits, and back, a float is truncated and loses the sign of a zero.
    pub(super) fn float_round_trip(&mut self, id: Id) -> Option<Held> {
        let (node, integer) = (self.node(id), self.node(self.node(id)[0]));
        let (there, extension) =
            if node.op == Op::SiToFp { (Op::FpToSi, Extension::Sign) } else { (Op::FpToUi, Extension::Zero) };
        let is_round_trip = integer.op == there && self.source.has(node[0], Flags::PARTIAL);
        // An f64 is converted to and from a word in less time than it is truncated.
        let pays = || self.source.is_unshared(node[0]) && (self.node(integer[0]).width < 64 || integer.width > 32);
        if !is_round_trip || !pays() {
            let is_narrow = integer.width < 32 && node.width >= 32;
            let word = is_narrow.then(|| self.extended(node[0], extension))?.filter(|wider| wider.width <= 32)?;
            return Some(self.promoter.apply(node.op, node.width, &[word]));
        }
        let x = self.value(integer[0]);
        let whole = match node.op {
            Op::UiToFp => term!(self.promoter, (FTrunc (FAbs x))),
            _ if self.source.has(id, Flags::NSZ) => term!(self.promoter, (FTrunc x)),
            _ => term!(self.promoter, [FAdd (FTrunc x) 0]),
        };
        Some(match node.width.cmp(&x.width) {
            std::cmp::Ordering::Less => self.promoter.apply(Op::FpTrunc, node.width, &[whole]),
            std::cmp::Ordering::Equal => whole,
            std::cmp::Ordering::Greater => self.promoter.apply(Op::FpExt, node.width, &[whole]),
        })
    }

    /// To a float and back, an integer stays as it is if the float holds every value that both integers can have.
    pub(super) fn integer_round_trip(&mut self, node: Node) -> Option<Held> {
        let mut float = node[0];
        if matches!(self.node(float).op, Op::Floor | Op::Ceil | Op::FTrunc | Op::Rint | Op::Round) {
            float = self.node(float)[0];
        }
        let there = self.converts_integer(float).then(|| self.node(float))?;
        let (x, is_signed) = (self.value(there[0]), there.op == Op::SiToFp);
        let digits = (x.width - u8::from(is_signed)).min(node.width);
        let extension = if is_signed { Extension::Sign } else { Extension::Zero };
        (digits <= Format::of(there.width).fraction_bits + 1).then(|| self.promoter.resized(x, node.width, extension))
    }

    /// A conversion keeps the sign of a number, and may keep that of a NaN.
    pub(super) fn sign_of_conversion(&mut self, node: Node) -> Option<Held> {
        let conversion = self.node(node[1]);
        if !matches!(conversion.op, Op::FpExt | Op::FpTrunc) || !self.source.is_unshared(node[1]) {
            return None;
        }
        let mut sign = self.value(conversion[0]);
        while sign.width > node.width {
            sign = self.promoter.apply(Op::Hi, sign.width / 2, &[sign]);
        }
        while sign.width < node.width {
            let below = self.promoter.constant(sign.width, 0);
            sign = self.promoter.apply(Op::Pair, sign.width * 2, &[below, sign]);
        }
        Some(term!(self.promoter, (CopySign {self.value(node[0])} sign)))
    }

    /// Where the sign of a zero is free, a sum is negated by the modifiers of its operands.
    pub(super) fn negated_sum(&mut self, id: Id) -> Option<Held> {
        let inner = self.node(id)[0];
        let is_free = self.source.has(id, Flags::NSZ) || self.source.has(inner, Flags::NSZ);
        if !is_free || !self.source.counts_as_arithmetic(id) || !self.source.is_unshared(inner) {
            return None;
        }
        self.with_signs_flipped(self.node(inner))
    }

    /// The negation of a sum, but for the sign of a zero. `None` for any other operation.
    fn with_signs_flipped(&mut self, sum: Node) -> Option<Held> {
        let [x, y, z] = [0, 1, 2].map(|slot| self.value(sum[slot.min(sum.op.arity() - 1)]));
        match sum.op {
            // A product stays as it is, so that it can still become a mad.
            Op::FAdd if self.node(sum[0]).op == Op::FMul => Some(term!(self.promoter, (FSub (FNeg y) x))),
            Op::FAdd => Some(term!(self.promoter, (FSub (FNeg x) y))),
            Op::FSub => Some(term!(self.promoter, (FSub y x))),
            Op::Fma => Some(term!(self.promoter, (Fma (FNeg x) y (FNeg z)))),
            _ => None,
        }
    }

    /// A result whose negation must be stored is computed negated, and its other readers undo that with a modifier.
    pub(super) fn stored_negated(&mut self, id: Id) -> Option<Held> {
        use Op::*;
        let node = self.node(id);
        if !self.source.is_stored_negated(id) || self.source.is_unshared(id) {
            return None;
        }
        if !matches!(node.op, FMul | Ldexp | FpExt | FpTrunc | Floor | Ceil | FTrunc | Rint | FMin | FMax) {
            let negated = self.source.has(id, Flags::NSZ).then(|| self.with_signs_flipped(node))??;
            return Some(term!(self.promoter, (FNeg negated)));
        }
        let operands = [0, 1].map(|slot| self.value(node[slot]));
        let value =
            self.promoter.apply_flagged(node.op, node.width, &operands[..node.op.arity()], self.source.flags(id));
        Some(term!(self.promoter, (FNeg (Canonicalize (FNeg value)))))
    }

    /// The output modifier scales a result and adds +0, which is the same where the sign of a zero is free.
    pub(super) fn scaled_result(&mut self, id: Id) -> Option<Held> {
        let node = self.node(id);
        if !Scale::works(self.source.dag.mode, node.width) || !self.source.has(id, Flags::NSZ) {
            return None;
        }
        let (inner, scale, reads) = match node.op {
            Op::FAdd => (Some(node[0]).filter(|&inner| inner == node[1])?, Scale::Double, 2),
            _ => self.with_constant(node).and_then(|(inner, bits)| Some((inner, Scale::by(bits, node.width)?, 1)))?,
        };
        let has_modifier = self.node(inner).op.follows_denormal_mode() && self.source.uses[usize::from(inner)] == reads;
        // A sum takes the product for free, in a mad.
        if !has_modifier || self.source.is_addend(id) {
            return None;
        }
        let (x, factor) = (self.value(inner), self.promoter.float(node.width, scale.factor()));
        Some(term!(self.promoter, [FAdd (FMul x factor) 0]))
    }
}
