//! The ways in which an instruction can write its result: scaled, clamped, or into a field of the destination.

use super::builder::Builder;
use super::forms::parts;
use super::instantiate::Write;
use crate::ir::float::class;
use crate::ir::{Id, Node, Op};
use crate::target::{Bank, Field, Form, Scale, Traits};

impl Builder<'_> {
    /// Candidates that compute another class, and turn it into this one as they write it.
    pub fn partial_write_candidates(&mut self, class: Id) {
        const WRAPPERS: u128 = Op::Clamp.bit()
            | Op::ZExt.bit()
            | Op::Pair.bit()
            | Op::And.bit()
            | Op::Shl.bit()
            | Op::Deposit.bit()
            | Op::FMul.bit()
            | Op::FAdd.bit();
        let view = self.view;
        if !self.is_plain[usize::from(class)] && !parts(view, class).is_empty() {
            self.move_candidates(class, Bank::Vgpr, Write::WHOLE);
        }
        for node in view.nodes(class).iter().filter(|node| node.op.bit() & WRAPPERS != 0) {
            self.record.pass(class, node);
            match node.op {
                Op::Clamp if self.graph.mode().dx10_clamp => {
                    self.written_as(node[0], Write::CLAMPED);
                    self.scaled(node[0], Write::CLAMPED);
                }
                Op::FMul | Op::FAdd => self.scaled_by_node(class, node, Write::WHOLE),
                _ if node.width != 32 => {}
                Op::ZExt if view.width(node[0]) == 16 => self.placed(node[0], Field::Word(0), None),
                Op::Pair if view.constant(node[0]) == Some(0) => self.placed(node[1], Field::Word(1), None),
                Op::Pair => {
                    self.placed(node[1], Field::Word(1), Some(node[0]));
                    view.nodes_of(node[1], Op::Hi).for_each(|high| self.placed(node[0], Field::Word(0), Some(high[0])));
                }
                Op::And
                    if let Some((inner, bits)) = view.with_constant(node)
                        && let Some(field) = Field::covering(bits)
                        && field.offset() == 0 =>
                {
                    self.placed(inner, field, None);
                }
                Op::Shl
                    if let Some(amount) = view.constant(node[1])
                        && let Some(field) = Field::at(amount, 32u64.wrapping_sub(amount)) =>
                {
                    self.placed(node[0], field, None);
                }
                Op::Deposit if let Some(field) = view.constant(node[2]).and_then(Field::covering) => {
                    self.placed(node[1], field, Some(node[0]).filter(|&old| view.constant(old) != Some(0)))
                }
                _ => {}
            }
        }
    }

    fn scaled(&mut self, class: Id, write: Write) {
        self.view.nodes(class).iter().for_each(|node| self.scaled_by_node(class, node, write));
    }

    /// The output modifier is a product, and then a sum with +0. That changes only -0, as a clamp does too.
    fn scaled_by_node(&mut self, class: Id, node: &Node, write: Write) {
        let (view, mode) = (self.view, self.graph.mode());
        if !Scale::works(mode, node.width) || !mode.is_regular_at(node.width) {
            return;
        }
        match node.op {
            Op::FAdd if let Some((product, 0)) = view.with_constant(node) => {
                self.record.pass(class, node);
                view.nodes_of(product, Op::FMul).for_each(|node| self.scaled_factor(product, node, write));
            }
            Op::FMul if write.clamp || view.facts(class).classes() & class::NEG_ZERO == 0 => {
                self.scaled_factor(class, node, write)
            }
            _ => {}
        }
    }

    fn scaled_factor(&mut self, class: Id, product: &Node, write: Write) {
        if let Some((inner, bits)) = self.view.with_constant(product)
            && let scale @ Some(_) = Scale::by(bits, product.width)
        {
            self.record.pass(class, product);
            self.written_as(inner, Write { scale, ..write });
        }
    }

    /// Puts the low bits of `inner` into a field, and keeps the other bits of `around` or else clears them.
    fn placed(&mut self, inner: Id, field: Field, around: Option<Id>) {
        let write = Write { field, preserved: around.map(|class| self.goal(class, Bank::Vgpr)), ..Write::WHOLE };
        let view = self.view;
        self.written_as(inner, write);
        for node in view.nodes(inner) {
            if (node.op, node.width) == (Op::Trunc, 16) || (node.op == Op::Canonicalize && self.is_canonical(node[0])) {
                self.record.pass(inner, node);
                self.written_as(node[0], write);
            } else if node.op == Op::Clamp && self.graph.mode().dx10_clamp {
                self.record.pass(inner, node);
                self.written_as(node[0], Write { clamp: true, ..write });
            }
        }
        self.move_candidates(inner, Bank::Vgpr, write);
        if field == Field::Word(1) && around.is_some() {
            let selector = self.selector;
            self.for_each_match(&selector.high_writes, inner, |this, recipe, bindings| {
                this.instantiate(recipe, bindings, write)
            });
        }
    }

    fn written_as(&mut self, inner: Id, write: Write) {
        let selector = self.selector;
        self.for_each_match(&selector.tries[Bank::Vgpr as usize], inner, |this, recipe, bindings| {
            let row = selector.recipes[usize::from(recipe)].row;
            // Whether the mixed form clamps before or after it narrows is not documented.
            let can_clamp = row.result.is_float() && !(row.form == Form::Mix && row.result.width() == 16);
            let can_place = row.has_sdwa() || row.has(Traits::OP_SEL) || row.clears_high();
            let can_modify = if write.scale.is_some() { row.can_scale() } else { can_clamp || !write.clamp };
            if can_modify && (can_place || write.field == Field::Dword) {
                this.instantiate(recipe, bindings, write);
            }
        });
    }
}
