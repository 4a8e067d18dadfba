//! Constants: as operands, and as goals of their own when they must be in a register.

use super::build::{Action, Builder};
use super::goals::Key;
use super::reads::Reads;
use crate::extract::Goal;
use crate::ir::bits::{mask, sign_bit, sign_bits, signed};
use crate::ir::{Node, Op};
use crate::target::{Bank, Inst, Kind, Operand, Processor, Row, Source};

/// The immediate that gives an operand a constant of some width, which may be narrower than the operand.
fn immediate(processor: &Processor, kind: Kind, bits: u64, width: u8) -> Option<Source<Goal>> {
    match kind {
        Kind::U16 | Kind::Uimm if bits > mask(16) => None,
        Kind::S16 | Kind::Simm if width > 16 && sign_bits(bits, width) <= 16 => None,
        _ if width < kind.width() && signed(bits, width) >= -16 => {
            processor.immediate(kind, signed(bits, width) as u64)
        }
        _ => processor.immediate(kind, bits),
    }
}

impl Builder<'_> {
    /// Adds the ways to give operand `index` of a row a constant.
    pub fn constant_reads(&mut self, row: &Row, index: usize, bits: u64, width: u8, ways: &mut Reads) {
        let (processor, kind) = (self.selector.processor, row.operands[index]);
        if row.literal == Some(index) {
            return ways.push(Source::Literal(bits as u32).into());
        }
        let source = immediate(processor, kind, bits, width);
        ways.extend(source.map(Operand::from));
        let has_modifiers = kind.is_float() && kind.width() == width;
        let opposite = bits ^ sign_bit(width);
        let negate = |operand| Operand { neg: true, ..operand };
        let banks: &[Bank] = match (kind, source) {
            (_, Some(Source::Inline(_))) if row.tied != Some(index) && row.literal.is_none() => return,
            (Kind::Scc | Kind::Uimm | Kind::Simm, _) | (Kind::U16 | Kind::S16, None) => return,
            _ if has_modifiers && let Some(inline @ Source::Inline(_)) = processor.immediate(kind, opposite) => {
                return ways.push(negate(inline.into()));
            }
            _ if kind == Kind::Mask || row.form.is_scalar() => &[Bank::Sgpr],
            _ => &[Bank::Vgpr, Bank::Sgpr],
        };
        // A constant and its negation share the register of the positive one.
        let shares = has_modifiers && opposite < bits && self.graph.lookup(Node::constant(width, opposite)).is_some();
        for &bank in banks {
            ways.push(self.constant_register(bits, width, bank));
            if shares {
                ways.push(negate(self.constant_register(opposite, width, bank)));
            }
        }
    }

    pub fn constant_register(&mut self, bits: u64, width: u8, bank: Bank) -> Operand<Goal> {
        Source::Register(bank, self.goals.number(Key::Constant { bits, width, bank })).into()
    }

    pub fn constant_candidates(&mut self, bits: u64, width: u8, bank: Bank) {
        let (selector, processor) = (self.selector, self.selector.processor);
        for &number in selector.moves[bank as usize].iter().chain(&selector.constant_makers) {
            let recipe = &selector.recipes[usize::from(number)];
            if recipe.width() != width || recipe.row.result_bank() != bank {
                continue;
            }
            let kind = recipe.row.operands[0];
            let inline = |bits| processor.immediate(kind, bits).filter(|source| matches!(source, Source::Inline(_)));
            let operands = match recipe.using.pattern[recipe.using.term].op {
                Op::Input if recipe.feeds.len() == 1 => [immediate(processor, kind, bits, width), None],
                Op::Bitreverse => [inline(bits.reverse_bits() >> (64 - width)), None],
                Op::Xor => [inline(!bits), None],
                // However the literal is extended, the shift leaves only its 32 bits.
                Op::Shl if bits as u32 == 0 => [
                    inline(bits >> 32).filter(|_| bits >> 32 <= 64).or(Some(Source::Literal((bits >> 32) as u32))),
                    inline(32),
                ],
                _ => continue,
            };
            if let [Some(first), second] = operands {
                let inst = Inst::new(recipe.row, &[first.into(), second.unwrap_or(Source::Exec).into()]);
                self.offer_instruction(&inst, recipe.using);
            }
        }
        if width == 64 {
            let words =
                [bits & mask(32), bits >> 32].map(|bits| self.goals.number(Key::Constant { bits, width: 32, bank }));
            self.offer_free(Action::Pair(words));
        }
    }
}
