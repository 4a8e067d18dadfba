//! Counts of zeros and funnel shifts, at widths for which they have no instruction.

use super::promote::{Held, Promoter};
use crate::egraph::{Graph, Value};
use crate::ir::{Domain, Extension, Flags, Op, define, term};

/// A word whose low half is this 16-bit value.
fn word_around(graph: &Graph, half: Value) -> Option<Value> {
    let Value::Class { id, .. } = half else { return None };
    let low = graph.egraph()[id].nodes.iter().find(|node| node.op == Op::Trunc)?;
    Some(Value::of(low[0], graph.egraph()[low[0]].data))
}

impl Promoter<'_, '_> {
    /// A count of leading or trailing zeros, in 32 bits. With [`Flags::PARTIAL`], zero gives poison.
    pub(super) fn count_zeros(&mut self, op: Op, a: Held, flags: Flags) -> Held {
        let mut x = match op {
            Op::Ffbl => self.in_words(a, Extension::Zero),
            _ if a.width == 16
                && let Some(value) = word_around(self.graph, a.value) =>
            {
                Held { value, width: 32 }
            }
            _ => self.in_words(a, Extension::Garbage),
        };
        let spare = x.width - a.width;
        let (raw, next_bit) = match op {
            Op::Ctlz | Op::Ffbh => {
                x = term!(self, [Shl x spare.into()]);
                (Op::Ffbh, spare.saturating_sub(1))
            }
            _ => (Op::Ffbl, a.width),
        };
        // A one just past the value's end stops the count there.
        if op != raw && !flags.contains(Flags::PARTIAL) {
            x = term!(self, [Or x 1 << next_bit]);
        }
        Held { value: self.graph.apply(raw, 32, &[x.value]), width: 32 }
    }

    pub(super) fn narrow_funnel(&mut self, op: Op, operands: [Held; 3]) -> Held {
        let [high, low, amount] = operands;
        if !self.is_native(Op::Shl, high.width) || amount.value.constant().is_some() {
            return self.funnel_in_words(op, operands);
        }
        // 16-bit shifts wrap their amount, and can be packed.
        if high == low { self.rotation(op, high, amount) } else { define(self, op, high.width, &operands) }
    }

    /// For a width at which shifts wrap their amount.
    pub(super) fn rotation(&mut self, op: Op, x: Held, amount: Held) -> Held {
        let amount = self.resize(amount, x.width.min(32));
        let rest = self.negate(amount);
        let [left, right] = if op == Op::Fshl { [amount, rest] } else { [rest, amount] };
        term!(self, (Or (Shl x left) (LShr x right)))
    }

    pub(super) fn funnel_in_words(&mut self, op: Op, [high, low, amount]: [Held; 3]) -> Held {
        let width = u64::from(high.width);
        let amount = term!(self, [URem {self.in_words(amount, Extension::Zero)} width]);
        let amount = self.resize(amount, 32);
        let rest = term!(self, (Sub {self.constant(32, width)} amount));
        let [left, right] = if op == Op::Fshl { [amount, rest] } else { [rest, amount] };
        match [left, right].map(|amount| amount.value.constant()) {
            [Some(0), _] => high,
            [_, Some(0)] => low,
            [Some(left), Some(right)] => term!(self, (Or [Shl high left] [LShr low right])),
            // In a wider register a shift by the whole width needs no care.
            _ => {
                let (x, y) = (self.in_words(high, Extension::Garbage), self.in_words(low, Extension::Zero));
                let joined = term!(self, (Or (Shl x left) (LShr y right)));
                self.resize(joined, high.width)
            }
        }
    }
}
