//! Selects whose lanes each have a condition. Arithmetic on the word puts it in the lane's top bit, with no compare.

use super::gather::{Each, Gatherer, size_of};
use super::lane::Lane;
use super::operations::Operands;
use super::swar::{on_halves, splat};
use crate::egraph::Value;
use crate::ir::bits::{mask, sign_bit};
use crate::ir::float::{Format, class};
use crate::ir::{Domain, Id, Op};
use crate::saturate::procedures::common;

/// How many logical operations deep conditions are followed.
const MAX_DEPTH: u8 = 3;

/// A word with each lane's condition in its top bit, or the inverse.
#[derive(Debug, Clone, Copy)]
struct Tops {
    word: Value,
    is_inverse: bool,
}

impl Tops {
    fn of(word: Value) -> Self {
        Self { word, is_inverse: false }
    }

    fn inverted_if(self, inverts: bool) -> Self {
        Self { is_inverse: self.is_inverse != inverts, ..self }
    }
}

impl Gatherer<'_, '_> {
    pub(super) fn selection(&mut self, operands: &[Operands]) -> Option<Value> {
        if let Some(condition) = common(operands[0].iter().flatten().copied()) {
            let arms = self.words(&operands[1..])?;
            return Some(self.graph.op(Op::Select, [condition, arms[0], arms[1]]));
        }
        let Tops { word, is_inverse } = self.tops(&operands[0], MAX_DEPTH)?;
        let arms = self.words(&operands[1..])?;
        let [chosen, other] = if is_inverse { [arms[1], arms[0]] } else { [arms[0], arms[1]] };
        Some(self.swar(size_of(&operands[0])).choice(word, chosen, other))
    }

    fn tops(&mut self, conditions: &[Option<Value>], depth: u8) -> Option<Tops> {
        if let Some(Some(bit)) = common(conditions.iter().flatten().map(|value| value.constant())) {
            return Some(Tops::of(self.graph.constant(32, 0)).inverted_if(bit == 1));
        }
        let class = |value: &Option<Value>| match *value {
            Some(Value::Class { id, .. }) => Some(Some(id)),
            Some(Value::Constant(_)) => None,
            None => Some(None),
        };
        let classes: Each<Option<Id>> = conditions.iter().map(class).collect::<Option<_>>()?;
        let (op, operands) = self.shared_operation(&classes)?;
        match op {
            Op::And | Op::Or | Op::Xor => {
                let depth = depth.checked_sub(1)?;
                let (first, second) = (self.tops(&operands[0], depth)?, self.tops(&operands[1], depth)?);
                Some(self.combined(op, first, second))
            }
            Op::Eq | Op::Ne => Some(self.differences(&operands)?.inverted_if(op == Op::Eq)),
            Op::Ult | Op::Slt => self.less(op, &operands),
            Op::Ule | Op::Sle => {
                let swapped = [operands[1].clone(), operands[0].clone()];
                Some(self.less(if op == Op::Ule { Op::Ult } else { Op::Slt }, &swapped)?.inverted_if(true))
            }
            Op::Class => self.in_classes(&operands),
            _ => None,
        }
    }

    fn combined(&mut self, op: Op, first: Tops, second: Tops) -> Tops {
        if op == Op::Xor {
            let word = self.graph.op(op, [first.word, second.word]);
            return Tops::of(word).inverted_if(first.is_inverse != second.is_inverse);
        }
        // De Morgan's law leaves the first as it is.
        let other = if first.is_inverse == second.is_inverse { second.word } else { self.graph.not(second.word) };
        let op = if (op == Op::And) == first.is_inverse { Op::Or } else { Op::And };
        Tops { word: self.graph.op(op, [first.word, other]), ..first }
    }

    /// One bit of each value, moved to the top of its lane.
    fn bits_at(&mut self, values: &[Option<Value>], place: impl Fn(&Self, Value) -> Option<u32>) -> Option<Tops> {
        let size = size_of(values);
        let lane = |value: &Option<Value>| match *value {
            Some(value @ Value::Class { id, .. }) => {
                Some(Lane { care: sign_bit(size), ..Lane::field(id, place(self, value)? as i32, 1).moved_up(size - 1) })
            }
            Some(Value::Constant(_)) => None,
            None => Some(Lane::default()),
        };
        let lanes: Each<Lane> = values.iter().map(lane).collect::<Option<_>>()?;
        self.gather(&lanes).map(Tops::of)
    }

    /// Whether two operands differ.
    fn differences(&mut self, operands: &[Operands]) -> Option<Tops> {
        let only_bit = |this: &Self, value: Value| {
            Some(this.graph.facts(value).max()).filter(|bits| bits.is_power_of_two()).map(u64::trailing_zeros)
        };
        let tested = (0..2).find(|&side| are_all(&operands[1 - side], |_| 0));
        if let Some(tops) = tested.and_then(|side| self.bits_at(&operands[side], only_bit)) {
            return Some(tops);
        }
        self.in_lane_order(Op::Ne, operands)?;
        let words = self.words(operands)?;
        let difference = self.graph.op(Op::Xor, [words[0], words[1]]);
        Some(Tops::of(self.swar(size_of(&operands[0])).non_zero(difference)))
    }

    /// `op` is `Ult` or `Slt`.
    fn less(&mut self, op: Op, operands: &[Operands]) -> Option<Tops> {
        let size = size_of(&operands[0]);
        // The lowest copy of a sign is the one that can be followed.
        let sign = |this: &Self, value: Value| {
            let facts = this.graph.facts(value);
            Some(u32::from(facts.width - facts.sign_bits))
        };
        if op == Op::Slt && are_all(&operands[1], |_| 0) {
            return self.bits_at(&operands[0], sign);
        }
        if op == Op::Slt && are_all(&operands[0], mask) {
            return Some(self.bits_at(&operands[1], sign)?.inverted_if(true));
        }
        let op = self.in_lane_order(op, operands)?;
        let words = self.words(operands)?;
        Some(match (size, op) {
            (16, Op::Slt) => Tops::of(on_halves(self.graph, Op::SSubSat, &words)),
            (16, _) => {
                let excess = on_halves(self.graph, Op::USubSat, &[words[1], words[0]]);
                Tops::of(self.swar(size).non_zero(excess))
            }
            _ => Tops::of(self.swar(size).at_least(op, words[0], words[1])).inverted_if(true),
        })
    }

    /// Whether f16 values are in a set of classes that ignores the sign, and is one run of sizes or all but one.
    fn in_classes(&mut self, operands: &[Operands]) -> Option<Tops> {
        let set = common(operands[1].iter().flatten().map(|value| value.constant()))?? as u16 & class::ALL;
        let are_halves = operands[0].len() == 2 && operands[0].iter().flatten().all(|&it| self.graph.width(it) == 16);
        if !are_halves || class::negated(set) != set {
            return None;
        }
        let format = Format::of(16);
        let starts = format.class_starts();
        let has = |index: usize| set & format.class_of(starts[index]) != 0;
        let changes: Each<u64> = (1..starts.len()).filter(|&at| has(at) != has(at - 1)).map(|at| starts[at]).collect();
        let (first, end) = match changes[..] {
            [first] => (first, format.sign()),
            [first, end] => (first, end),
            _ => return None,
        };
        // Doubling drops the sign, and the sum makes the run's first size the least signed number.
        let word = self.word(&operands[0])?;
        let [two, addend, bound] = [2, format.sign().wrapping_sub(2 * first), format.sign() + 2 * (end - first)]
            .map(|bits| self.graph.constant(32, splat(bits, 16)));
        let doubled = on_halves(self.graph, Op::Mul, &[word, two]);
        let key = on_halves(self.graph, Op::Add, &[doubled, addend]);
        Some(Tops::of(on_halves(self.graph, Op::SSubSat, &[key, bound])).inverted_if(has(0)))
    }
}

/// Whether each value is the constant for its width.
fn are_all(values: &[Option<Value>], bits: impl Fn(u8) -> u64) -> bool {
    values.iter().flatten().all(|value| matches!(value, Value::Constant(word) if word.bits == bits(word.width)))
}
