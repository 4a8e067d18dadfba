//! What an operation's flags leave open, and what LLVM leaves open without any.

use super::Logic;
use super::interpret::{Expected, ExpectedIn, Interpreter, divides};
use crate::ir::bits::{mask, sign_bit};
use crate::ir::float::{Format, class, relation};
use crate::ir::{Dag, Domain, Flags, FloatMode, Id, Op, Slot, term};

/// How much a DAG leaves open. The NaNs of arithmetic have any sign and payload in each.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Semantics {
    /// What instructions compute: flags count for nothing, and no value is poison.
    Machine,
    /// What gcnsat promises: `nnan`, `ninf`, `nsz`, `partial` and the integer flags count, and division by zero is poison.
    Strict,
    /// Also the choice of fusions, the zeros of `minnum`, signalling NaNs, and flushing or not.
    Llvm,
}

impl Semantics {
    /// What one node of a DAG must be, given its operands. The domain must be in the DAG's mode.
    pub fn apply<D: Logic>(self, d: &mut D, dag: &Dag, id: Id, operands: &[ExpectedIn<D>]) -> ExpectedIn<D> {
        let (op, width, flags) = (dag[id].op, dag[id].width, dag.flags[usize::from(id)]);
        if flags.intersects(Flags::MARKS) {
            return marked(Interpreter(d), width, flags, operands);
        }
        let result = Interpreter(d).apply(op, width, operands);
        let result = Expected { bits: d.merged(result.bits), ..result };
        let mut step = FlaggedOperation { d: Interpreter(d), op, width, flags, operands, result };
        if self == Self::Machine {
            return Expected { unknown: D::NONE, ..result };
        }
        if flags.contains(Flags::PARTIAL) || matches!(op, Op::UDiv | Op::URem | Op::SDiv | Op::SRem) {
            step.restrict_domain();
        }
        if flags.intersects(Flags::INTEGER) {
            step.use_integer_flags();
        }
        if self == Self::Llvm {
            step.loosen_floats();
            step.loosen_flushing(dag.mode);
        }
        if flags.intersects(Flags::NNAN | Flags::NINF | Flags::NSZ) {
            step.use_float_flags();
        }
        step.result
    }
}

/// `poison`, `undef` or `freeze`. The last two are any value, but no poison.
fn marked<D: Logic>(mut d: Interpreter<D>, width: u8, mark: Flags, operands: &[ExpectedIn<D>]) -> ExpectedIn<D> {
    let poison = Expected { unknown: d.0.others(D::NONE), ..d.constant(width, 0) };
    if mark.contains(Flags::POISON) {
        return poison;
    }
    let frozen = operands.first().copied().unwrap_or(poison);
    d.opened(Expected { unknown: D::NONE, ..frozen }, frozen.unknown, mask(width))
}

/// One operation, and its result so far.
struct FlaggedOperation<'s, D: Logic> {
    d: Interpreter<'s, D>,
    op: Op,
    width: u8,
    flags: Flags,
    operands: &'s [ExpectedIn<D>],
    result: ExpectedIn<D>,
}

impl<D: Logic> FlaggedOperation<'_, D> {
    fn poison(&mut self, cases: D::Set) {
        self.result = self.d.unknown_in(self.result, cases);
    }

    fn poison_if(&mut self, condition: D::Value) {
        let cases = self.d.0.touching(condition, 1);
        self.poison(cases);
    }

    fn poison_in(&mut self, float: D::Value, classes: u16) {
        let cases = self.d.0.in_classes(float, classes);
        self.poison(cases);
    }

    fn is_float(&self, slot: Slot, value: ExpectedIn<D>) -> bool {
        (slot.is_float() || slot == Slot::Any) && Format::try_of(self.d.width(value)).is_some()
    }

    fn floats(&self) -> smallvec::SmallVec<[ExpectedIn<D>; 3]> {
        let operands = self.operands.iter().zip(self.op.operands());
        operands.filter(|&(&value, &slot)| self.is_float(slot, value)).map(|(&value, _)| value).collect()
    }

    fn restrict_domain(&mut self) {
        let (a, b) = (self.operands[0].bits, self.operands[self.operands.len() - 1].bits);
        let (d, width) = (&mut *self.d.0, self.width);
        let is_outside = match self.op {
            Op::Shl | Op::LShr | Op::AShr if u64::from(width) <= mask(d.width(b)) => {
                term!(d, (Ule {d.constant(d.width(b), width.into())} b))
            }
            Op::Ctlz | Op::Cttz | Op::UDiv | Op::URem => term!(d, [Eq b 0]),
            Op::Abs => term!(d, [Eq a sign_bit(width)]),
            Op::SDiv | Op::SRem => term!(d, (Or [Eq b 0] (And [Eq a sign_bit(width)] [Eq b mask(width)]))),
            Op::FpToSi | Op::FpToUi => {
                let size = 2f64.powi(width.into());
                let bounds = if self.op == Op::FpToSi { [-size / 2.0, size / 2.0] } else { [0.0, size] };
                let [low, high] = bounds.map(|bound| d.float(d.width(a), bound));
                let whole = term!(d, (FTrunc a));
                let is_low = d.compare(whole, low, relation::LESS);
                let is_high = d.compare(whole, high, relation::GREATER | relation::EQUAL);
                term!(d, (Or (Or is_low is_high) [Class a (class::NAN | class::INF).into()]))
            }
            _ => return,
        };
        self.poison_if(is_outside);
    }

    fn use_float_flags(&mut self) {
        let own = self.is_float(self.op.result(), self.result).then_some(self.result);
        let only_if = |flag, classes| if self.flags.contains(flag) { classes } else { 0 };
        let banned = only_if(Flags::NNAN, class::NAN) | only_if(Flags::NINF, class::INF);
        if banned != 0 {
            for value in self.floats().into_iter().chain(own) {
                let size_is_open = self.d.open_in(value, mask(self.d.width(value) - 1));
                let open_number = self.d.open_number(value);
                let may_break = self.d.0.both(size_is_open, open_number);
                self.poison(may_break);
                self.poison_in(value.bits, banned);
            }
        }
        if let Some(own) = own.filter(|_| self.flags.contains(Flags::NSZ)) {
            let passes_sign = divides(self.op) || self.op == Op::CopySign;
            for value in self.floats().into_iter().filter(|_| passes_sign).chain([own]) {
                let zeros = self.d.0.in_classes(value.bits, class::ZERO);
                self.result = self.d.opened(self.result, zeros, sign_bit(self.width));
            }
        }
    }

    fn use_integer_flags(&mut self) {
        let (a, b, result) = (self.operands[0].bits, self.operands[self.operands.len() - 1].bits, self.result.bits);
        for flag in (self.flags & Flags::INTEGER).iter() {
            let d = &mut *self.d.0;
            let is_broken = match (flag, self.op) {
                (Flags::NUW, Op::Add) => term!(d, (Carry a b)),
                (Flags::NUW, Op::Sub) => term!(d, (Ult a b)),
                (Flags::NUW, Op::Mul) => term!(d, (UMulOverflow a b)),
                (Flags::NUW, Op::Shl) => term!(d, (Ne (LShr result b) a)),
                (Flags::NUW, Op::Trunc) => term!(d, (Ne {d.resize(result, d.width(a))} a)),
                (Flags::NSW, Op::Add) => term!(d, (SAddOverflow a b)),
                (Flags::NSW, Op::Sub) => term!(d, (SSubOverflow a b)),
                (Flags::NSW, Op::Mul) => term!(d, (SMulOverflow a b)),
                (Flags::NSW, Op::Shl) => term!(d, (Ne (AShr result b) a)),
                (Flags::NSW, Op::Trunc) => term!(d, (Ne {d.apply(Op::SExt, d.width(a), &[result])} a)),
                (Flags::EXACT, Op::LShr | Op::AShr) => term!(d, (Ne (Shl result b) a)),
                (Flags::EXACT, Op::UDiv | Op::SDiv) => term!(d, (Ne (Mul result b) a)),
                (Flags::DISJOINT, Op::Or) => term!(d, [Ne (And a b) 0]),
                (Flags::NNEG, Op::ZExt | Op::UiToFp) => term!(d, [Slt a 0]),
                (Flags::SAMESIGN, _) => term!(d, [Slt (Xor a b) 0]),
                _ => continue,
            };
            self.poison_if(is_broken);
            // Some value of the open bits may break it too.
            for &operand in self.operands {
                let is_open = self.d.open_in(operand, u64::MAX);
                self.poison(is_open);
            }
        }
    }

    fn loosen_floats(&mut self) {
        if self.op == Op::FrexpExp {
            self.poison_in(self.operands[0].bits, class::NAN | class::INF);
        }
        if !self.op.is_arithmetic() {
            return;
        }
        let (mut signals, mut zeros) = (D::NONE, [D::NONE; 2]);
        let is_extreme = matches!(self.op, Op::FMin | Op::FMax | Op::FMed3);
        for value in self.floats() {
            for cases in [self.d.0.in_classes(value.bits, class::SIGNALLING), self.d.any_nan(value)] {
                signals = self.d.0.either(signals, cases);
            }
            for (zeros, class) in zeros.iter_mut().zip([class::POS_ZERO, class::NEG_ZERO]).filter(|_| is_extreme) {
                let cases = self.d.0.in_classes(value.bits, class);
                *zeros = self.d.0.either(*zeros, cases);
            }
        }
        let format = Format::of(self.width);
        if is_extreme {
            self.poison(signals);
            let (both_zeros, is_zero) =
                (self.d.0.both(zeros[0], zeros[1]), self.d.0.in_classes(self.result.bits, class::ZERO));
            let signless = self.d.0.both(both_zeros, is_zero);
            self.result = self.d.opened(self.result, signless, format.sign());
        } else if signals != D::NONE {
            // A signalling NaN may be handed on.
            let nans = self.d.0.in_classes(self.result.bits, class::NAN);
            let may_signal = self.d.0.both(signals, nans);
            self.result = self.d.opened(self.result, may_signal, format.quiet_bit());
        }
    }

    /// A mode that flushes only allows it, so arithmetic that reads or makes a denormal may give anything.
    fn loosen_flushing(&mut self, mode: FloatMode) {
        let reads_numbers = self.op.is_arithmetic() || matches!(self.op, Op::FCmp | Op::FrexpExp);
        if !reads_numbers || matches!(self.op, Op::Canonicalize | Op::Mad) {
            return;
        }
        let mut flushed = [self.operands[0].bits; 3];
        for ((flushed, operand), slot) in flushed.iter_mut().zip(self.operands).zip(self.op.operands()) {
            *flushed = operand.bits;
            if slot.is_float() && mode.may_flush(self.d.width(*operand)) {
                self.poison_in(operand.bits, class::DENORMAL);
                *flushed = self.d.0.op(Op::Flush, [operand.bits]);
            }
        }
        if self.op.is_arithmetic() && mode.may_flush(self.width) {
            self.d.0.set_mode(FloatMode::default());
            let unflushed = self.d.0.apply(self.op, self.width, &flushed[..self.operands.len()]);
            self.d.0.set_mode(mode);
            self.poison_in(unflushed, class::DENORMAL);
        }
    }
}
