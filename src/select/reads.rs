//! The ways in which an operand can be read: from either bank, through a field, and through sign modifiers.

use smallvec::SmallVec;

use super::build::Builder;
use crate::egraph::View;
use crate::extract::Goal;
use crate::ir::bits::{mask, sign_bit};
use crate::ir::{Id, Node, Op};
use crate::target::{Bank, Field, Kind, Operand, Row, Source, Traits};

pub(super) type Reads = SmallVec<[Operand<Goal>; 8]>;

/// A class that is another with its sign changed.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) struct Signed {
    pub class: Id,
    pub abs: bool,
    pub neg: bool,
}

/// A class that is a field of another.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) struct Part {
    pub whole: Id,
    pub field: Field,
    pub sext: bool,
}

/// More forms of one operand than this add time and nothing else.
const MAX_FORMS: usize = 4;

pub(super) const LOGIC: u128 = Op::And.bit() | Op::Or.bit() | Op::Xor.bit();

/// The class itself, and the classes that sign modifiers turn into it.
pub(super) fn signed_forms(view: &View, class: Id) -> SmallVec<[Signed; MAX_FORMS]> {
    signed_forms_through(view, class, |_, _| {})
}

/// The same, and `pass` is told each class and node that a modifier stands for.
pub(super) fn signed_forms_through(
    view: &View,
    class: Id,
    mut pass: impl FnMut(Id, &Node),
) -> SmallVec<[Signed; MAX_FORMS]> {
    let mut forms = SmallVec::from_elem(Signed { class, abs: false, neg: false }, 1);
    let (sign, mut next) = (sign_bit(view.width(class)), 0);
    while let Some(&Signed { class: outer, abs, neg }) = forms.get(next) {
        next += 1;
        for node in view.nodes(outer).iter().filter(|node| node.op.bit() & LOGIC != 0) {
            let form = match (node.op, view.with_constant(node)) {
                (Op::Xor, Some((class, bits))) if bits == sign => Signed { class, abs, neg: neg == abs },
                (Op::And, Some((class, bits))) if bits == sign - 1 => Signed { class, abs: true, neg },
                (Op::Or, Some((class, bits))) if bits == sign => Signed { class, abs: true, neg: neg == abs },
                _ => continue,
            };
            if forms.len() < MAX_FORMS && forms.iter().all(|known| known.class != form.class) {
                pass(outer, node);
                forms.push(form);
            }
        }
    }
    forms
}

/// The bytes and halves of other classes that a class is, extended by zeros or by sign.
pub(super) fn parts(view: &View, class: Id) -> SmallVec<[Part; MAX_FORMS]> {
    parts_through(view, class, |_, _| {})
}

/// The same, and `pass` is told each class and node that a field stands for.
pub(super) fn parts_through(view: &View, class: Id, mut pass: impl FnMut(Id, &Node)) -> SmallVec<[Part; MAX_FORMS]> {
    const FIELDS: u128 = Op::Ubfe.bit() | Op::Sbfe.bit() | Op::And.bit() | Op::LShr.bit() | Op::AShr.bit();
    const HALVES: u128 = Op::ZExt.bit() | Op::SExt.bit() | Op::Hi.bit();
    let (mut parts, width) = (SmallVec::new(), u64::from(view.width(class)));
    if width == 16 {
        // A byte that is extended to a word is extended to its low half too.
        for low in view.nodes_of(class, Op::Trunc).filter(|low| view.has(low[0], FIELDS)) {
            let bytes = self::parts(view, low[0]).into_iter().filter(|part| part.field.size() == 8);
            parts.extend(bytes.take(MAX_FORMS - parts.len()).inspect(|_| pass(class, low)));
        }
    }
    if !view.has(class, FIELDS | HALVES) || width > 32 {
        return parts;
    }
    let mut add = |whole: Id, offset: u64, size: u64, sext: bool| {
        let part = Field::at(offset, size).map(|field| Part { whole, field, sext });
        parts.extend(part.filter(|part| parts.len() < MAX_FORMS && !parts.contains(part)));
    };
    for node in view.nodes(class) {
        let (whole, offset, size) = match node.op {
            Op::Ubfe | Op::Sbfe
                if let (Some(offset), Some(size)) = (view.constant(node[1]), view.constant(node[2])) =>
            {
                (node[0], offset, size)
            }
            Op::And if let Some((whole, bits @ (0xff | 0xffff))) = view.with_constant(node) => {
                (whole, 0, bits.count_ones().into())
            }
            Op::LShr | Op::AShr if let Some(amount) = view.constant(node[1]) => {
                (node[0], amount, width.wrapping_sub(amount))
            }
            Op::ZExt | Op::SExt if view.width(node[0]) == 16 => (node[0], 0, 16),
            Op::Hi if width == 16 => (node[0], 16, 16),
            _ => continue,
        };
        let sext = matches!(node.op, Op::Sbfe | Op::AShr | Op::SExt);
        if offset.saturating_add(size) <= view.width(whole).into() {
            if Field::at(offset, size).is_some() {
                pass(class, node);
            }
            add(whole, offset, size, sext);
            if view.width(whole) == 16 {
                view.nodes_of(whole, Op::Hi).for_each(|high| add(high[0], offset + 16, size, sext));
            }
        }
    }
    parts
}

/// Whether the class's own register is the only way for the vector unit to read it.
pub(super) fn is_plain(view: &View, class: Id) -> bool {
    match view.facts(class) {
        _ if view.ops(class) == 0 => false,
        facts if facts.width == 1 => !facts.is_constant(),
        facts => {
            !facts.uniform
                && (!view.has(class, LOGIC) || signed_forms(view, class).len() == 1)
                && parts(view, class).is_empty()
        }
    }
}

impl Builder<'_> {
    /// Adds the ways to give operand `index` of a row the value of a class, or of its negation.
    #[inline]
    pub fn class_reads(&mut self, row: &Row, index: usize, class: Id, negated: bool, ways: &mut Reads) {
        let (view, kind) = (self.view, row.operands[index]);
        let width = view.width(class);
        if let Some(bits) = view.constant(class) {
            return self.constant_reads(row, index, bits ^ if negated { sign_bit(width) } else { 0 }, width, ways);
        }
        match kind {
            Kind::Uimm | Kind::Simm => {}
            _ if row.literal == Some(index) => {}
            Kind::Scc => self.read_from(class, Bank::Scc, |operand| operand, ways),
            _ if kind == Kind::Mask || row.form.is_scalar() => {
                self.read_from(class, Bank::Sgpr, |operand| operand, ways)
            }
            Kind::U16 | Kind::S16 => self.half_reads(class, kind == Kind::S16, ways),
            _ if self.is_plain[usize::from(class)] && kind != Kind::Mix => {
                ways.push(Operand {
                    neg: negated,
                    ..Source::Register(Bank::Vgpr, self.goal(class, Bank::Vgpr)).into()
                });
            }
            _ if !kind.is_float() || kind.width() != width => {
                self.field_reads(row, kind, class, |operand| operand, ways)
            }
            _ => {
                for outer in signed_forms(view, class) {
                    let (abs, neg) = (outer.abs, outer.neg != negated);
                    self.field_reads(row, kind, outer.class, |operand| Operand { abs, neg, ..operand }, ways);
                    if kind == Kind::Mix {
                        self.record.pass_each(view, outer.class, Op::FpExt.bit());
                        for inner in view.nodes_of(outer.class, Op::FpExt).flat_map(|node| signed_forms(view, node[0]))
                        {
                            let (abs, neg) = (abs || inner.abs, neg != (inner.neg && !abs));
                            self.field_reads(
                                row,
                                Kind::F16,
                                inner.class,
                                |operand| Operand { abs, neg, select_high: true, ..operand },
                                ways,
                            );
                        }
                    }
                }
            }
        }
    }

    #[inline]
    fn read_from(&mut self, class: Id, bank: Bank, modify: impl Fn(Operand<Goal>) -> Operand<Goal>, ways: &mut Reads) {
        if self.can_live_in(class, bank) {
            ways.push(modify(Source::Register(bank, self.goal(class, bank)).into()));
        }
    }

    /// Reads of a class by the vector unit.
    #[inline]
    pub fn register_reads(&mut self, class: Id, modify: impl Fn(Operand<Goal>) -> Operand<Goal>, ways: &mut Reads) {
        self.read_from(class, Bank::Vgpr, &modify, ways);
        self.read_from(class, Bank::Sgpr, &modify, ways);
    }

    /// Reads of the class's own register, and of the fields that the row can pick.
    #[inline]
    fn field_reads(
        &mut self,
        row: &Row,
        kind: Kind,
        class: Id,
        modify: impl Fn(Operand<Goal>) -> Operand<Goal>,
        ways: &mut Reads,
    ) {
        self.register_reads(class, &modify, ways);
        let has_sdwa = row.has_sdwa();
        if has_sdwa
            || row.has(Traits::PICKS_BYTE)
            || (kind.width() == 16 && (row.has(Traits::OP_SEL) || row.operands[0] == Kind::Mix))
        {
            for Part { whole, field, sext } in parts(self.view, class) {
                // A float operand has no `sext` bit.
                if !sext || (has_sdwa && !kind.is_float()) {
                    self.register_reads(whole, |operand| modify(Operand { field, sext, ..operand }), ways);
                }
            }
        }
    }

    /// Reads of a 32-bit class that is the extension of half a register.
    fn half_reads(&mut self, class: Id, is_signed: bool, ways: &mut Reads) {
        let facts = self.view.facts(class);
        if if is_signed { facts.sign_bits > 16 } else { facts.max() <= mask(16) } {
            self.register_reads(class, |operand| operand, ways);
        }
        for part in parts(self.view, class).into_iter().filter(|part| part.field.size() == 16 && part.sext == is_signed)
        {
            let field = if part.field == Field::Word(0) { Field::Dword } else { part.field };
            self.register_reads(part.whole, |operand| Operand { field, ..operand }, ways);
        }
    }
}
