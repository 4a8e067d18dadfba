//! Arithmetic on integers of up to 128 bits, as nodes of at most 64.
//!
//! The core operators are done on operands that are extended to 128 bits. The others follow from their definitions.

use smallvec::SmallVec;

use super::{MAX_WIDTH, Operation};
use crate::ir::words::{whole_product, words};
use crate::ir::{Dag, Domain, Flags, Id, Op, define, term};

#[derive(Debug, Clone, Copy)]
pub(super) struct WideNumber {
    pub low: Id,
    /// The bits above the first 64, if there are any.
    pub high: Option<Id>,
}

impl From<Id> for WideNumber {
    fn from(low: Id) -> Self {
        Self { low, high: None }
    }
}

/// The low and the high half of 128 bits.
type WideHalves = [Id; 2];

pub(super) struct Wide<'d>(pub &'d mut Dag);

impl Wide<'_> {
    /// `None` if the operation is not supported on wide integers.
    pub fn operation(
        &mut self,
        operation: Operation,
        flags: Flags,
        width: u8,
        operands: &[WideNumber],
    ) -> Option<WideNumber> {
        use Op::*;
        let (a, b) = (operands[0], operands[operands.len() - 1]);
        Some(match operation {
            Operation::Plain(op @ (Shl | LShr | AShr)) if flags.contains(Flags::PARTIAL) => self.shifted(op, a, b.low),
            Operation::Plain(
                op @ (Add | Sub | Mul | MulHiU | MulHiS | MulWideU | MulWideS | And | Or | Xor | Shl | LShr | AShr
                | Fshl | Fshr | Eq | Ne | Ult | Ule | Slt | Sle | ZExt | SExt | Trunc | Hi | Pair | UMin | UMax
                | SMin | SMax | Abs | Ctpop | Ctlz | Cttz | Bitreverse | Bswap | UAddSat | USubSat | SAddSat
                | SSubSat | Carry | SAddOverflow | SSubOverflow | UMulOverflow | SMulOverflow),
            ) => self.apply(op, width, operands),
            Operation::Swapped(op) => self.op(op, [b, a]),
            Operation::Rotate(op) => self.op(op, [a, a, b]),
            Operation::Not => self.not(a),
            Operation::Negate => self.negate(a),
            _ => return None,
        })
    }

    /// The conditions under which an operation's flags make its result poison.
    pub fn breaches(&mut self, op: Op, flags: Flags, operands: &[WideNumber], result: WideNumber) -> Vec<WideNumber> {
        let (a, b) = (operands[0], operands[operands.len() - 1]);
        let width = self.width(a);
        let breach = |flag: Flags| {
            let (is_signed, d) = (flag == Flags::NSW, &mut *self);
            let either = |signed, unsigned| if is_signed { signed } else { unsigned };
            Some(match op {
                Op::Shl | Op::LShr | Op::AShr if flag == Flags::PARTIAL => {
                    term!(d, (Ule {d.constant(width, width.into())} {d.resize(b, width)}))
                }
                Op::Ctlz | Op::Cttz => term!(d, [Eq a 0]),
                Op::Abs => term!(d, [Slt result 0]),
                Op::Add => d.op(either(Op::SAddOverflow, Op::Carry), [a, b]),
                Op::Sub => d.op(either(Op::SSubOverflow, Op::Ult), [a, b]),
                Op::Mul => d.op(either(Op::SMulOverflow, Op::UMulOverflow), [a, b]),
                Op::Shl => term!(d, (Ne {d.shifted(either(Op::AShr, Op::LShr), result, b.low)} a)),
                Op::LShr | Op::AShr => term!(d, (Ne {d.shifted(Op::Shl, result, b.low)} a)),
                Op::Trunc => term!(d, (Ne {d.apply(either(Op::SExt, Op::ZExt), width, &[result])} a)),
                Op::Or => term!(d, [Ne (And a b) 0]),
                Op::ZExt => term!(d, [Slt a 0]),
                _ if flag == Flags::SAMESIGN => term!(d, [Slt (Xor a b) 0]),
                _ => return None,
            })
        };
        flags.iter().filter_map(breach).collect()
    }

    /// `extend` is `zext` or `sext`.
    fn extended(&mut self, x: WideNumber, extend: Op) -> WideHalves {
        let d = &mut *self.0;
        let mut widen = |id: Id| if d.width(id) < 64 { d.apply(extend, 64, &[id]) } else { id };
        let (low, high) = (widen(x.low), x.high.map(widen));
        [low, high.unwrap_or_else(|| if extend == Op::SExt { term!(d, [AShr low 63]) } else { d.constant(64, 0) })]
    }

    fn truncated(&mut self, [low, high]: WideHalves, width: u8) -> WideNumber {
        WideNumber {
            low: self.0.resize(low, width.min(64)),
            high: (width > 64).then(|| self.0.resize(high, width - 64)),
        }
    }

    /// A sum or a difference, and its carry or borrow. It goes word by word, as the instructions do.
    fn chain(&mut self, op: Op, a: WideHalves, b: WideHalves) -> (WideHalves, Id) {
        let [first_carry, step, next_carry] =
            if op == Op::Add { [Op::Carry, Op::AddC, Op::CarryOn] } else { [Op::Ult, Op::SubB, Op::BorrowOn] };
        let d = &mut *self.0;
        let [a, b] = [a, b].map(|halves| halves.map(|half| words(d, half)).concat());
        let (mut sum, mut carry) = (vec![d.op(op, [a[0], b[0]])], d.op(first_carry, [a[0], b[0]]));
        for (&x, &y) in a.iter().zip(&b).skip(1) {
            sum.push(d.op(step, [x, y, carry]));
            carry = d.op(next_carry, [x, y, carry]);
        }
        ([&sum[..2], &sum[2..]].map(|pair| d.apply(Op::Pair, 64, pair)), carry)
    }

    fn product(&mut self, a: WideHalves, b: WideHalves) -> WideHalves {
        let d = &mut *self.0;
        let [low, mut high] = whole_product(d, a[0], b[0]);
        for (upper, other) in [(a[1], b[0]), (b[1], a[0])] {
            // The upper half of an extended factor is 0, or 0 or -1.
            let is_signs = d[upper].op == Op::AShr && d[d[upper][1]].as_constant() == Some(63);
            if is_signs {
                high = term!(d, (Sub high (And upper other)));
            } else if d[upper].as_constant() != Some(0) {
                high = term!(d, (Add high (Mul upper other)));
            }
        }
        [low, high]
    }

    /// With one factor at the top of 128 bits, the high half of the product is the top half of 256.
    fn high_product(&mut self, a: WideNumber, b: WideNumber) -> WideHalves {
        let a = self.at_top(a);
        let (b, zero) = (self.extended(b, Op::ZExt), self.0.constant(64, 0));
        let [low, left, right, top] =
            [(a[0], b[0]), (a[1], b[0]), (a[0], b[1]), (a[1], b[1])].map(|(x, y)| whole_product(self.0, x, y));
        let (first, _) = self.chain(Op::Add, left, [low[1], zero]);
        let (second, _) = self.chain(Op::Add, right, [first[0], zero]);
        [first[1], second[1]].into_iter().fold(top, |sum, carried| self.chain(Op::Add, sum, [carried, zero]).0)
    }

    fn at_top(&mut self, x: WideNumber) -> WideHalves {
        let spare = self.0.constant(32, (MAX_WIDTH - self.width(x)).into());
        let halves = self.extended(x, Op::ZExt);
        self.shift(Op::Shl, halves, spare)
    }

    /// The amount is below the width.
    fn shifted(&mut self, op: Op, x: WideNumber, amount: Id) -> WideNumber {
        let halves = self.extended(x, if op == Op::AShr { Op::SExt } else { Op::ZExt });
        let halves = self.shift(op, halves, amount);
        self.truncated(halves, self.width(x))
    }

    /// The amount wraps at 128.
    fn shift(&mut self, op: Op, [low, high]: WideHalves, amount: Id) -> WideHalves {
        let d = &mut *self.0;
        let constant = d[amount].as_constant();
        let within = match constant {
            Some(bits) => d.constant(32, bits % 64),
            None => d.resize(amount, 32),
        };
        let (leaving, staying, funnel) = if op == Op::Shl { (low, high, Op::Fshl) } else { (high, low, Op::Fshr) };
        let (moved, mixed) = match constant {
            Some(bits) if bits % 64 == 0 => (leaving, staying),
            _ => (d.op(op, [leaving, within]), d.op(funnel, [high, low, within])),
        };
        let fill = if op == Op::AShr { term!(d, [AShr high 63]) } else { d.constant(64, 0) };
        let [near, far] = if op == Op::Shl { [[moved, mixed], [fill, moved]] } else { [[mixed, moved], [moved, fill]] };
        if let Some(bits) = constant {
            return if bits & 64 == 0 { near } else { far };
        }
        let is_near = term!(d, [Eq [And within 64] 0]);
        [0, 1].map(|half| d.op(Op::Select, [is_near, near[half], far[half]]))
    }

    /// The remainder of an amount by a width.
    fn wrapped(&mut self, amount: WideNumber, width: u8) -> Id {
        let (d, width) = (&mut *self.0, u64::from(width));
        let high = amount.high.filter(|&high| d[high].as_constant() != Some(0));
        if let (Some(bits), None) = (d[amount.low].as_constant(), high) {
            return d.constant(32, bits % width);
        }
        let low = d.resize(amount.low, d.width(amount.low).max(32));
        let rest = term!(d, [URem low width]);
        match (high, ((1u128 << 64) % u128::from(width)) as u64) {
            (None, _) | (_, 0) => rest,
            (Some(high), weight) => term!(d, [URem (Add rest [Mul [URem {d.resize(high, 64)} width] weight]) width]),
        }
    }

    fn funnel(&mut self, op: Op, high: WideNumber, low: WideNumber, amount: WideNumber) -> WideNumber {
        let width = self.width(high);
        let amount = self.wrapped(amount, width);
        let rest = match self.0[amount].as_constant() {
            Some(bits) => self.0.constant(32, u64::from(width) - bits),
            None => term!(self.0, (Sub {self.0.constant(self.0.width(amount), width.into())} amount)),
        };
        let (up, down, unmoved) = if op == Op::Fshl { (amount, rest, high) } else { (rest, amount, low) };
        let (upper, lower) = (self.shifted(Op::Shl, high, up), self.shifted(Op::LShr, low, down));
        let is_zero = WideNumber::from(term!(self.0, [Eq amount 0]));
        term!(self, (Select is_zero unmoved (Or upper lower)))
    }
}

impl Domain for Wide<'_> {
    type Value = WideNumber;

    fn width(&self, value: WideNumber) -> u8 {
        self.0.width(value.low) + value.high.map_or(0, |high| self.0.width(high))
    }

    fn constant(&mut self, width: u8, bits: u64) -> WideNumber {
        let high = (width > 64).then(|| self.0.constant(width - 64, (bits as i64 >> 63) as u64));
        WideNumber { low: self.0.constant(width.min(64), bits), high }
    }

    fn apply(&mut self, op: Op, width: u8, operands: &[WideNumber]) -> WideNumber {
        use Op::*;
        if width <= 64 && operands.iter().all(|operand| operand.high.is_none()) {
            let ids: SmallVec<[Id; 3]> = operands.iter().map(|operand| operand.low).collect();
            return self.0.apply(op, width, &ids).into();
        }
        let (first, last) = (operands[0], operands[operands.len() - 1]);
        let own = self.width(first);
        let extend = if matches!(op, SExt | Slt) { SExt } else { ZExt };
        let (a, b) = (self.extended(first, extend), self.extended(last, extend));
        let halves = match op {
            ZExt | SExt | Trunc => a,
            And | Or | Xor => [0, 1].map(|half| self.0.op(op, [a[half], b[half]])),
            Select => {
                let yes = self.extended(operands[1], ZExt);
                [0, 1].map(|half| self.0.op(op, [first.low, yes[half], b[half]]))
            }
            Add | Sub => self.chain(op, a, b).0,
            Carry if own == MAX_WIDTH => return self.chain(Add, a, b).1.into(),
            Mul => self.product(a, b),
            MulHiU => self.high_product(first, last),
            Shl | LShr | AShr => {
                let amount = self.wrapped(last, own);
                return self.shifted(op, first, amount);
            }
            Fshl | Fshr => return self.funnel(op, first, operands[1], last),
            Eq => return term!(self.0, (And (Eq {a[0]} {b[0]}) (Eq {a[1]} {b[1]}))).into(),
            Ult | Slt => {
                let by_low = term!(self.0, (And (Eq {a[1]} {b[1]}) (Ult {a[0]} {b[0]})));
                return term!(self.0, (Or {self.0.op(op, [a[1], b[1]])} by_low)).into();
            }
            Ctpop | Ctlz => {
                let [low, high] = a.map(|half| self.0.apply(op, 32, &[half]));
                let count = match op {
                    Ctpop => term!(self.0, (Add low high)),
                    _ => term!(self.0, [Sub (Select [Eq high 64] [Add low 64] high) (MAX_WIDTH - own).into()]),
                };
                return self.resize(count.into(), width);
            }
            Bitreverse | Bswap => {
                let [low, high] = self.at_top(first);
                [high, low].map(|half| self.0.op(op, [half]))
            }
            _ => return define(self, op, width, operands),
        };
        self.truncated(halves, width)
    }
}
