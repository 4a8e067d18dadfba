//! What an instruction computes, modifiers included, in any [`Domain`].

use super::{Field, Form, Inline, Inst, Kind, Operand, Source, Traits, Use};
use crate::ir::bits::mask;
use crate::ir::{Domain, Id, Op, term};

/// What an instruction writes.
#[derive(Debug, Clone, Copy)]
pub struct Outcome<V> {
    /// A 16-bit result that went to no field is 16 bits wide: see [`Row::clears_high`](super::Row::clears_high).
    pub result: V,
    pub flag: Option<V>,
}

impl<R: Copy> Inst<R> {
    /// Evaluates one of the row's terms: its meaning, for what the hardware does.
    ///
    /// `registers` has the contents of each operand that is not a constant, and `preserved` those of the destination.
    /// A row with [`Traits::READS_VCC`] takes its lane's bit of VCC as one more register.
    /// A value narrower than its operand is extended with zeros, and a one-bit operand reads bit 0.
    pub fn execute<D: Domain>(
        &self,
        d: &mut D,
        using: &Use,
        registers: &[Option<D::Value>],
        preserved: Option<D::Value>,
    ) -> Outcome<D::Value> {
        let variables = self.variables(d, using, registers, false);
        let mut result = self.finished(d, using, using.term, &variables);
        if self.row.has_two_lanes() {
            let variables = self.variables(d, using, registers, true);
            let high = self.finished(d, using, using.term, &variables);
            result = d.apply(Op::Pair, 2 * self.row.result.width(), &[result, high]);
        }
        if self.field != Field::Dword {
            let [field, bits] = [d.constant(32, self.field.mask()), d.resize(result, 32)];
            let old = preserved.map(|old| d.resize(old, 32)).unwrap_or_else(|| d.constant(32, 0));
            result = term!(d, (Deposit old bits field));
        }
        let flag = self.row.flag.filter(|_| std::ptr::eq(using, &self.row.meaning));
        Outcome { result, flag: flag.map(|flag| using.pattern.evaluate(d, flag, &variables)) }
    }

    fn finished<D: Domain>(&self, d: &mut D, using: &Use, term: Id, variables: &[D::Value]) -> D::Value {
        let mut result = using.pattern.evaluate(d, term, variables);
        if let Some(scale) = self.scale {
            result = term!(d, [FAdd (FMul result {d.float(d.width(result), scale.factor())}) 0]);
        }
        if self.clamp { term!(d, (Clamp result)) } else { result }
    }

    fn variables<D: Domain>(
        &self,
        d: &mut D,
        using: &Use,
        registers: &[Option<D::Value>],
        high_lane: bool,
    ) -> [D::Value; 5] {
        let mut variables = [None; 5];
        let is_signed_by_neg = self.row.has(Traits::SIGNED_BY_NEG);
        let operands = self.operands().iter().zip(&self.row.operands).zip(registers).zip(&using.operands);
        for (index, (((&operand, &kind), &register), &term)) in operands.enumerate() {
            let node = &using.pattern[term];
            let negated = node.op == Op::Xor;
            let variable = if negated { &using.pattern[node[0]] } else { node };
            if variable.op == Op::Input {
                let operand = match high_lane {
                    true => {
                        Operand { field: Field::Word(operand.select_high.into()), neg: operand.neg_high, ..operand }
                    }
                    // A tied operand is the half that is written.
                    false if self.row.tied == Some(index) => Operand { field: self.field, ..operand },
                    false => operand,
                };
                let stored = register.unwrap_or_else(|| self.constant(d, operand, kind));
                let (operand, stored) = match self.row.is_packed_f32() {
                    true => {
                        let word = if operand.field == Field::Word(1) { Op::Hi } else { Op::Trunc };
                        let pair = d.resize(stored, 64);
                        (Operand { field: Field::Dword, ..operand }, d.apply(word, 32, &[pair]))
                    }
                    false => (operand, stored),
                };
                let neg = operand.neg != negated && !is_signed_by_neg;
                let value = read(d, Operand { neg, ..operand }, kind, stored, variable.width);
                variables[variable.payload() as usize] = Some(value);
            }
        }
        if self.row.has(Traits::READS_VCC) {
            variables[3] = registers[3];
        }
        if self.row.has(Traits::TRUTH_TABLE) {
            variables[3] = Some(d.constant(32, self.immediate.into()));
        }
        if is_signed_by_neg {
            [variables[3], variables[4]] = [0, 1].map(|index| Some(d.constant(1, self.operands()[index].neg.into())));
        }
        let any = variables.into_iter().flatten().next().unwrap_or_else(|| d.constant(32, 0));
        variables.map(|variable| variable.unwrap_or(any))
    }

    /// A packed constant is a word that holds both lanes. Only an inline f16 is made at the width of one lane.
    fn constant<D: Domain>(&self, d: &mut D, operand: Operand<R>, kind: Kind) -> D::Value {
        let source = operand.source;
        let is_packed = self.row.form == Form::Vop3p;
        let reads_half = kind == Kind::F16 || (kind == Kind::Mix && operand.select_high);
        let made_as = match source {
            Source::Inline(Inline::Float(_)) if reads_half => Kind::F16,
            _ if is_packed => Kind::B32,
            _ => kind,
        };
        d.constant(if is_packed { 32 } else { kind.stored_width() }, source.constant(made_as).unwrap_or(u64::MAX))
    }
}

/// The value that an operand gives a variable of some width.
fn read<D: Domain, R>(d: &mut D, operand: Operand<R>, kind: Kind, stored: D::Value, width: u8) -> D::Value {
    let is_half = kind.stored_width() == 16 || (kind == Kind::Mix && operand.select_high);
    let read_width = if is_half { 16 } else { width };
    let mut value = match operand.field {
        Field::Dword => stored,
        Field::Word(0) if read_width == 16 => stored,
        field => {
            let (word, offset) = (d.resize(stored, 32), field.offset().into());
            match (field, operand.sext) {
                (Field::Word(_), _) if read_width == 16 => d.apply(Op::Hi, 16, &[word]),
                (_, true) => term!(d, (Sbfe word {d.constant(32, offset)} {d.constant(32, field.size().into())})),
                (_, false) => term!(d, [And [LShr word offset] mask(field.size())]),
            }
        }
    };
    value = d.resize(value, read_width);
    if operand.abs {
        value = term!(d, (FAbs value));
    }
    if operand.neg {
        value = term!(d, (FNeg value));
    }
    match kind {
        _ if read_width == width => value,
        Kind::Mix => d.apply(Op::FpExt, width, &[value]),
        Kind::S16 | Kind::Simm => d.apply(Op::SExt, width, &[value]),
        _ => d.resize(value, width),
    }
}
