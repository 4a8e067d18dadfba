//! Runs a DAG, keeping track of the bits that its meaning leaves open.

use super::batch::{Batch, VECTORS, Value, Vectors, members, vectors_where};
use super::inputs::Inputs;
use super::memory::Memory;
use crate::ir::bits::{mask, sign_bit};
use crate::ir::float::{Format, class};
use crate::ir::{Dag, Domain, Flags, Op, Slot, define, term};

/// What a value must be.
#[derive(Debug, Clone, Copy)]
pub struct Expected {
    pub bits: Value,
    /// The bits that may be anything, if some vector has any.
    pub open: Option<Value>,
    /// The vectors in which it is poison, or is computed from open bits in a way that is not followed.
    pub unknown: Vectors,
}

impl Expected {
    pub fn exactly(bits: Value) -> Self {
        Self { bits, open: None, unknown: 0 }
    }

    fn columns(self) -> impl Iterator<Item = Value> {
        self.open.into_iter().chain([self.bits])
    }
}

/// The value of each node. Only those of results and estimates are still held at the end.
pub fn interpret(dag: &Dag, inputs: &Inputs, batch: &mut Batch, memory: &mut Memory) -> Vec<Option<Expected>> {
    let mut uses = dag.use_counts_from(dag.roots().chain(super::accuracy::watched(dag)));
    let mut values = vec![None::<Expected>; dag.nodes.len()];
    for (index, node) in dag.nodes.iter().enumerate() {
        if uses[index] == 0 {
            continue;
        }
        let value = match node.op {
            Op::Const => Interpreter(batch).constant(node.width, node.payload()),
            Op::Input => Expected::exactly(batch.store(node.width, &inputs.columns[node.payload() as usize])),
            op => {
                let operand = |slot: usize| values[usize::from(node[slot.min(op.arity() - 1)])];
                let operands: [_; 3] = std::array::from_fn(|slot| operand(slot).expect("operands come first"));
                match op.is_access() {
                    true => memory.access(op, &operands[..op.arity()], batch),
                    false => {
                        Interpreter(batch).apply_flagged(op, node.width, &operands[..op.arity()], dag.flags[index])
                    }
                }
            }
        };
        value.columns().for_each(|column| batch.hold(column));
        values[index] = Some(value);
        for &operand in node.operands() {
            uses[usize::from(operand)] -= 1;
            if let Some(spent) = values[usize::from(operand)].take_if(|_| uses[usize::from(operand)] == 0) {
                spent.columns().for_each(|column| batch.release(column));
            }
        }
        batch.sweep();
    }
    values
}

/// Whether the sign of a zero operand can become that of an infinity.
fn divides(op: Op) -> bool {
    matches!(op, Op::Rcp | Op::Rsq | Op::FDiv | Op::DivFixup)
}

pub struct Interpreter<'b>(pub &'b mut Batch);

impl Interpreter<'_> {
    fn apply_flagged(&mut self, op: Op, width: u8, operands: &[Expected], flags: Flags) -> Expected {
        let mut result = self.apply(op, width, operands);
        if flags.contains(Flags::PARTIAL) || matches!(op, Op::UDiv | Op::URem | Op::SDiv | Op::SRem) {
            result.unknown |= self.outside_domain(op, width, operands);
        }
        if flags.contains(Flags::REASSOC) {
            result.unknown = Vectors::MAX;
        }
        let is_float = |slot: Slot, value: &Expected| {
            (slot.is_float() || slot == Slot::Any) && Format::try_of(value.bits.width).is_some()
        };
        let floats = operands.iter().zip(op.operands()).filter(|&(value, &slot)| is_float(slot, value));
        let banned = [(Flags::NNAN, class::NAN), (Flags::NINF, class::INF)];
        let banned = banned.iter().filter(|(flag, _)| flags.contains(*flag)).fold(0, |set, (_, classes)| set | classes);
        if banned != 0 {
            let own = is_float(op.result(), &result).then_some(result);
            for value in floats.clone().map(|(&value, _)| value).chain(own) {
                let size_is_open = self.open_in(value, mask(value.bits.width - 1));
                result.unknown |= self.in_classes(value.bits, banned) | size_is_open;
            }
        }
        if flags.contains(Flags::NSZ) && is_float(op.result(), &result) {
            let passes_sign = floats.filter(|_| divides(op) || op == Op::CopySign);
            let zeros = passes_sign.map(|(value, _)| value).chain([&result]);
            let zeros = zeros.fold(0, |set, value| set | self.in_classes(value.bits, class::ZERO));
            result = self.opened(result, zeros, sign_bit(width));
        }
        result
    }

    fn outside_domain(&self, op: Op, width: u8, operands: &[Expected]) -> Vectors {
        let (first, last) = (operands[0], operands[operands.len() - 1]);
        let (a, b) = (&self.0[first.bits], &self.0[last.bits]);
        match op {
            Op::Shl | Op::LShr | Op::AShr => vectors_where(|at| b[at] >= width.into()),
            Op::Ctlz | Op::Cttz | Op::UDiv | Op::URem => vectors_where(|at| b[at] == 0),
            Op::SDiv | Op::SRem => vectors_where(|at| b[at] == 0 || (a[at], b[at]) == (sign_bit(width), mask(width))),
            Op::FpToSi | Op::FpToUi => {
                let (format, size) = (Format::of(first.bits.width), 2f64.powi(width.into()));
                let range = if op == Op::FpToSi { -size / 2.0..size / 2.0 } else { 0.0..size };
                vectors_where(|at| !range.contains(&format.decode(a[at]).trunc()))
            }
            _ => 0,
        }
    }

    fn in_classes(&self, value: Value, classes: u16) -> Vectors {
        let (format, column) = (Format::of(value.width), &self.0[value]);
        vectors_where(|at| format.class_of(column[at]) & classes != 0)
    }

    /// The vectors in which any of these bits is open.
    fn open_in(&self, value: Expected, bits: u64) -> Vectors {
        value.open.map(|open| &self.0[open]).map_or(0, |open| vectors_where(|at| open[at] & bits != 0))
    }

    fn opened(&mut self, value: Expected, vectors: Vectors, bits: u64) -> Expected {
        if vectors == 0 {
            return value;
        }
        let mut open = value.open.map_or([0; VECTORS], |open| self.0[open]);
        members(vectors).for_each(|at| open[at] |= bits);
        Expected { open: Some(self.0.store(value.bits.width, &open)), ..value }
    }

    /// Completes the result of an operation that reads floats as numbers, and so cannot tell NaNs apart.
    fn numeric(&mut self, op: Op, operands: &[Expected], mut result: Expected) -> Expected {
        let mut unsigned_zeros = 0;
        for (&operand, slot) in operands.iter().zip(op.operands()) {
            let Some(open) = operand.open else { continue };
            let (format, bits, open) = (Format::of(open.width), &self.0[operand.bits], &self.0[open]);
            for at in members(self.open_in(operand, u64::MAX)) {
                let is_nan = bits[at] & !open[at] & format.quiet_nan() == format.quiet_nan();
                let is_zero = (bits[at] | open[at]) == format.sign() && !divides(op) && op != Op::Class;
                unsigned_zeros |= Vectors::from(is_zero) << at;
                result.unknown |= Vectors::from(!(slot.is_float() && (is_nan || is_zero))) << at;
            }
        }
        if !op.is_arithmetic() {
            return result;
        }
        let format = Format::of(result.bits.width);
        let nans = self.0.nans(result.bits);
        if nans != 0 && matches!(op, Op::FMin | Op::FMax | Op::FMed3) {
            // Outside IEEE mode the instruction hands one of its NaNs on as it is.
            operands.iter().for_each(|value| result.unknown |= nans & self.in_classes(value.bits, class::SIGNALLING));
        }
        if unsigned_zeros != 0 {
            result = self.opened(result, unsigned_zeros & self.in_classes(result.bits, class::ZERO), format.sign());
        }
        self.opened(result, nans, mask(format.width) & !format.quiet_nan())
    }

    /// Completes the result of a core operation on bits, some of which are open.
    fn bitwise(&mut self, op: Op, operands: &[Expected], mut result: Expected) -> Expected {
        let [a, b, c] = std::array::from_fn(|index| operands[index.min(operands.len() - 1)]);
        let (d, width, bits) = (&mut *self.0, result.bits.width, result.bits);
        let [(x, p), (y, q), (_, r)] =
            [a, b, c].map(|value| (value.bits, value.open.unwrap_or_else(|| d.constant(value.bits.width, 0))));
        let (open, needed) = match op {
            Op::And => (Some(term!(d, (And (Or p q) (And (Or x p) (Or y q))))), &[][..]),
            Op::Or => (Some(term!(d, (And (Or p q) (And (Or {d.not(x)} p) (Or {d.not(y)} q))))), &[][..]),
            Op::Xor => (Some(term!(d, (Or p q))), &[][..]),
            Op::Shl | Op::LShr | Op::AShr => (Some(d.op(op, [p, y])), &operands[1..]),
            Op::ZExt | Op::SExt | Op::Trunc | Op::Bitreverse => (Some(d.apply(op, width, &[p])), &[][..]),
            Op::Select => (Some(term!(d, (Select x q r))), &operands[..1]),
            _ => (None, operands),
        };
        needed.iter().for_each(|&operand| result.unknown |= self.open_in(operand, u64::MAX));
        Expected { bits, open: open.filter(|&open| self.0[open] != [0; VECTORS]), ..result }
    }
}

impl Domain for Interpreter<'_> {
    type Value = Expected;

    fn width(&self, value: Expected) -> u8 {
        value.bits.width
    }

    fn constant(&mut self, width: u8, bits: u64) -> Expected {
        Expected::exactly(self.0.constant(width, bits))
    }

    fn apply(&mut self, op: Op, width: u8, operands: &[Expected]) -> Expected {
        let [a, b, c] = std::array::from_fn(|index| operands[index.min(operands.len() - 1)]);
        let moves_bits = matches!(op, Op::FNeg | Op::FAbs | Op::CopySign | Op::Flush);
        let is_numeric = op.is_arithmetic() || op.operands()[0].is_float() && !moves_bits;
        let has_open = a.open.or(b.open).or(c.open).is_some();
        if has_open && !is_numeric && !op.is_core() {
            let result = define(self, op, width, operands);
            return Expected { unknown: result.unknown | a.unknown | b.unknown | c.unknown, ..result };
        }
        let unknown = match op {
            Op::Select if b.unknown != c.unknown => {
                let chosen = vectors_where(|at| self.0[a.bits][at] != 0);
                a.unknown | b.unknown & chosen | c.unknown & !chosen
            }
            _ => a.unknown | b.unknown | c.unknown,
        };
        let bits = self.0.apply(op, width, &[a.bits, b.bits, c.bits][..operands.len()]);
        let result = Expected { bits, open: None, unknown };
        match (is_numeric, has_open) {
            (true, _) => self.numeric(op, operands, result),
            (false, true) => self.bitwise(op, operands, result),
            (false, false) => result,
        }
    }
}
