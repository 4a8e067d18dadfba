//! The other forms that a class has: another class with its sign changed, or a field of one.

use smallvec::SmallVec;

use crate::egraph::View;
use crate::ir::bits::sign_bit;
use crate::ir::{Id, Node, Op};
use crate::target::Field;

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
