//! Runs a DAG, keeping track of the bits that its meaning leaves open.

use super::Logic;
use super::batch::{Value, Vectors};
use crate::ir::bits::mask;
use crate::ir::float::{Format, class};
use crate::ir::{Dag, Domain, Flags, Id, Op, define, term};

/// What a value must be.
#[derive(Debug, Clone, Copy)]
pub struct Expected<V = Value, S = Vectors> {
    pub bits: V,
    /// The bits that may be anything, if some case has any.
    pub open: Option<V>,
    /// The cases in which it is poison, or is computed from open bits in a way that is not followed.
    pub unknown: S,
}

pub type ExpectedIn<D> = Expected<<D as Domain>::Value, <D as Logic>::Set>;

impl Expected {
    pub fn exactly(bits: Value) -> Self {
        Self { bits, open: None, unknown: 0 }
    }
}

/// Has `step` give the value of each live node but the plain constants. Only the wanted ones are still held at the end.
pub fn walk<D: Logic>(
    dag: &Dag,
    wanted: impl Iterator<Item = Id>,
    d: &mut D,
    mut step: impl FnMut(&mut D, Id, &[ExpectedIn<D>]) -> ExpectedIn<D>,
) -> Vec<Option<ExpectedIn<D>>> {
    let mut uses = dag.use_counts_from(wanted);
    let mut values = vec![None::<ExpectedIn<D>>; dag.nodes.len()];
    d.set_mode(dag.mode);
    for (index, node) in dag.nodes.iter().enumerate() {
        if uses[index] == 0 {
            continue;
        }
        let value = match node.op {
            Op::Const if !dag.flags[index].intersects(Flags::MARKS) => {
                Interpreter(d).constant(node.width, node.payload())
            }
            Op::Const | Op::Input => step(d, index.into(), &[]),
            op => {
                let operand = |slot: usize| values[usize::from(node[slot.min(op.arity() - 1)])];
                let operands: [_; 3] = std::array::from_fn(|slot| operand(slot).expect("operands come first"));
                step(d, index.into(), &operands[..op.arity()])
            }
        };
        value.open.into_iter().chain([value.bits]).for_each(|value| d.hold(value));
        values[index] = Some(Expected { unknown: d.simplified(value.unknown), ..value });
        for &operand in node.operands() {
            uses[usize::from(operand)] -= 1;
            if let Some(spent) = values[usize::from(operand)].take_if(|_| uses[usize::from(operand)] == 0) {
                spent.open.into_iter().chain([spent.bits]).for_each(|value| d.release(value));
            }
        }
        d.tidy();
    }
    values
}

/// Whether the sign of a zero operand can become that of an infinity.
pub fn divides(op: Op) -> bool {
    matches!(op, Op::Rcp | Op::Rsq | Op::FDiv | Op::DivFixup)
}

/// Applies operators without flags.
pub struct Interpreter<'d, D>(pub &'d mut D);

impl<D: Logic> Interpreter<'_, D> {
    /// The cases in which any of these bits is open.
    pub fn open_in(&mut self, value: ExpectedIn<D>, bits: u64) -> D::Set {
        value.open.map_or(D::NONE, |open| self.0.touching(open, bits))
    }

    pub fn opened(&mut self, value: ExpectedIn<D>, cases: D::Set, bits: u64) -> ExpectedIn<D> {
        if cases == D::NONE {
            return value;
        }
        let more = self.0.spread(cases, self.0.width(value.bits), bits);
        let open = value.open.map_or(more, |open| self.0.op(Op::Or, [open, more]));
        Expected { open: Some(open), ..value }
    }

    pub fn unknown_in(&mut self, value: ExpectedIn<D>, cases: D::Set) -> ExpectedIn<D> {
        Expected { unknown: self.0.either(value.unknown, cases), ..value }
    }

    /// The cases in which a float is a NaN that may be quiet or signalling. All of its fraction is then open, though
    /// it cannot be zero.
    pub fn any_nan(&mut self, value: ExpectedIn<D>) -> D::Set {
        let Some(open) = value.open else { return D::NONE };
        let format = Format::of(self.0.width(open));
        let is_free = self.0.matching(open, !format.sign(), mask(format.fraction_bits));
        if is_free == D::NONE {
            return D::NONE;
        }
        let is_nan = self.0.in_classes(value.bits, class::NAN);
        self.0.both(is_free, is_nan)
    }

    /// Of the cases in which a float has open bits, those in which it need not be a NaN.
    pub fn open_number(&mut self, value: ExpectedIn<D>) -> D::Set {
        let Some(open) = value.open else { return D::NONE };
        let d = &mut *self.0;
        let quiet_nan = Format::of(d.width(open)).quiet_nan();
        let (is_open, is_quiet) = (d.touching(open, u64::MAX), d.matching(value.bits, quiet_nan, quiet_nan));
        let is_closed = d.matching(open, quiet_nan, 0);
        let stays_quiet = d.both(is_quiet, is_closed);
        let rest = d.without(is_open, stays_quiet);
        if rest == D::NONE {
            return rest;
        }
        let any_nan = self.any_nan(value);
        self.0.without(rest, any_nan)
    }

    /// The cases in which a float is a zero of either sign.
    pub fn either_zero(&mut self, value: ExpectedIn<D>) -> D::Set {
        let Some(open) = value.open else { return D::NONE };
        let sign = Format::of(self.0.width(open)).sign();
        let (is_signless, is_zero) = (self.0.matching(open, u64::MAX, sign), self.0.matching(value.bits, !sign, 0));
        self.0.both(is_signless, is_zero)
    }

    /// Completes the result of an operation that reads floats as numbers, and so cannot tell NaNs apart.
    fn numeric(&mut self, op: Op, operands: &[ExpectedIn<D>], mut result: ExpectedIn<D>) -> ExpectedIn<D> {
        let mut unsigned_zeros = D::NONE;
        for (&operand, slot) in operands.iter().zip(op.operands()) {
            let mut lost = if slot.is_float() { self.open_number(operand) } else { self.open_in(operand, u64::MAX) };
            if lost != D::NONE && slot.is_float() && !divides(op) && op != Op::Class {
                let zeros = self.either_zero(operand);
                unsigned_zeros = self.0.either(unsigned_zeros, zeros);
                lost = self.0.without(lost, zeros);
            }
            result = self.unknown_in(result, lost);
        }
        if op == Op::Class {
            let (any_nan, set) = (self.any_nan(operands[0]), operands[1].bits);
            let kinds_differ = term!(self.0, (Xor set [LShr set 1]));
            let tells_nans_apart = self.0.touching(kinds_differ, class::SIGNALLING.into());
            let lost = self.0.both(any_nan, tells_nans_apart);
            return self.unknown_in(result, lost);
        }
        if !op.is_arithmetic() {
            return result;
        }
        let format = Format::of(self.0.width(result.bits));
        let nans = self.0.in_classes(result.bits, class::NAN);
        if nans != D::NONE && matches!(op, Op::FMin | Op::FMax | Op::FMed3) {
            // Outside IEEE mode the instruction hands one of its NaNs on as it is.
            for operand in operands {
                let signals = self.0.in_classes(operand.bits, class::SIGNALLING);
                let lost = self.0.both(nans, signals);
                result = self.unknown_in(result, lost);
            }
        }
        if unsigned_zeros != D::NONE {
            let zeros = self.0.in_classes(result.bits, class::ZERO);
            let signless = self.0.both(unsigned_zeros, zeros);
            result = self.opened(result, signless, format.sign());
        }
        self.opened(result, nans, mask(format.width) & !format.quiet_nan())
    }

    /// Completes the result of a core operation on bits, some of which are open.
    fn bitwise(&mut self, op: Op, operands: &[ExpectedIn<D>], mut result: ExpectedIn<D>) -> ExpectedIn<D> {
        let [a, b, c] = std::array::from_fn(|index| operands[index.min(operands.len() - 1)]);
        let (width, d) = (self.0.width(result.bits), &mut *self.0);
        let [(x, p), (y, q), (_, r)] =
            [a, b, c].map(|value| (value.bits, value.open.unwrap_or_else(|| d.constant(d.width(value.bits), 0))));
        let (open, needed) = match op {
            Op::And => (Some(term!(d, (And (Or p q) (And (Or x p) (Or y q))))), &[][..]),
            Op::Or => (Some(term!(d, (And (Or p q) (And (Or {d.not(x)} p) (Or {d.not(y)} q))))), &[][..]),
            Op::Xor => (Some(term!(d, (Or p q))), &[][..]),
            Op::Shl | Op::LShr | Op::AShr => (Some(d.op(op, [p, y])), &operands[1..]),
            Op::ZExt | Op::SExt | Op::Trunc | Op::Bitreverse => (Some(d.apply(op, width, &[p])), &[][..]),
            Op::Select => (Some(term!(d, (Select x q r))), &operands[..1]),
            _ => (None, operands),
        };
        for &operand in needed {
            let lost = self.open_in(operand, u64::MAX);
            result = self.unknown_in(result, lost);
        }
        Expected { open: open.filter(|&open| self.0.touching(open, u64::MAX) != D::NONE), ..result }
    }

    /// Where any operand is unknown. A select looks only at the one that it chooses.
    fn unknown_operands(&mut self, op: Op, [a, b, c]: [ExpectedIn<D>; 3]) -> D::Set {
        let d = &mut *self.0;
        let (mut second, mut third) = (b.unknown, c.unknown);
        if op == Op::Select && second != third {
            let chosen = d.touching(a.bits, 1);
            (second, third) = (d.both(second, chosen), d.without(third, chosen));
        }
        let later = d.either(second, third);
        d.either(a.unknown, later)
    }
}

impl<D: Logic> Domain for Interpreter<'_, D> {
    type Value = ExpectedIn<D>;

    fn width(&self, value: Self::Value) -> u8 {
        self.0.width(value.bits)
    }

    fn constant(&mut self, width: u8, bits: u64) -> Self::Value {
        Expected { bits: self.0.constant(width, bits), open: None, unknown: D::NONE }
    }

    fn apply(&mut self, op: Op, width: u8, operands: &[Self::Value]) -> Self::Value {
        let [a, b, c] = std::array::from_fn(|index| operands[index.min(operands.len() - 1)]);
        let moves_bits = matches!(op, Op::FNeg | Op::FAbs | Op::CopySign | Op::Flush);
        let is_numeric = op.is_arithmetic() || op.operands()[0].is_float() && !moves_bits;
        let has_open = a.open.or(b.open).or(c.open).is_some();
        let unknown = self.unknown_operands(op, [a, b, c]);
        if has_open && !is_numeric && !op.is_core() {
            let result = define(self, op, width, operands);
            return self.unknown_in(result, unknown);
        }
        let bits = self.0.apply(op, width, &[a.bits, b.bits, c.bits][..operands.len()]);
        let result = Expected { bits, open: None, unknown };
        match (is_numeric, has_open) {
            (true, _) => self.numeric(op, operands, result),
            (false, true) => self.bitwise(op, operands, result),
            (false, false) => result,
        }
    }
}
