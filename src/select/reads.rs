//! The ways in which an operand can be read: from either bank, through a field, and through sign modifiers.

use super::builder::{Builder, Reads};
use super::forms::{Part, parts, signed_forms};
use super::goals::Key;
use crate::extract::Goal;
use crate::ir::bits::{mask, sign_bit};
use crate::ir::float::class;
use crate::ir::{Id, Op};
use crate::target::{Bank, Field, Kind, Operand, Row, Source, Traits};

const EXTREMES: u128 = Op::FMin.bit() | Op::FMax.bit() | Op::FMed3.bit();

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

    pub fn is_extreme(&self, class: Id) -> bool {
        self.keeps_denormals && self.view.width(class) == 32 && self.view.has(class, EXTREMES)
    }

    /// Adds the reads of values that only flushing would turn into the class, if the row can do with those.
    pub fn unflushed_reads(&mut self, row: &Row, index: usize, class: Id, ways: &mut Reads) {
        let (view, op) = (self.view, row.meaning.pattern[row.meaning.term].op);
        let accepts =
            if row.has(Traits::QUIET) { self.is_unflushed() } else { op.follows_denormal_mode() || op == Op::FCmp };
        if !accepts || row.operands[index] != Kind::F32 || row.literal == Some(index) {
            return;
        }
        if self.is_extreme(class) {
            ways.push(Source::Register(Bank::Vgpr, self.goals.number(Key::Unflushed(class))).into());
        }
        let signals = self.graph.min_max_hazards(32) & class::SIGNALLING;
        for node in view.nodes_of(class, Op::Canonicalize).filter(|node| view.facts(node[0]).classes() & signals == 0) {
            self.record.pass(class, node);
            self.class_reads(row, index, node[0], false, ways);
        }
    }
}
