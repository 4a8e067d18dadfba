//! Constants: as operands, and as goals of their own when they must be in a register.

use super::builder::{Builder, Reads};
use super::goals::Key;
use super::selection::Action;
use crate::egraph::View;
use crate::extract::Goal;
use crate::ir::bits::{mask, sign_bit, sign_bits, signed};
use crate::ir::{Node, Op};
use crate::target::{Bank, Field, Inline, Inst, Kind, Operand, Processor, Row, Source, Traits};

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

/// Words in which two 16-bit constants can share one move, to be read by `op_sel` or SDWA: the halves of a constant
/// factor, and each two that are neighbours in the source and cannot be literals.
pub(super) fn shared_words(processor: &Processor, view: &View) -> Vec<u32> {
    const NO_LITERAL: u128 = Op::Fma.bit() | Op::Select.bit() | Op::Bfi.bit() | Op::FMed3.bit();
    let (mut words, mut halves) = (Vec::new(), Vec::new());
    for node in view.ids().filter(|&id| view.has(id, NO_LITERAL | Op::Mul.bit())).flat_map(|id| view.nodes(id)) {
        match node.width {
            32 if node.op == Op::Mul => {
                words.extend(view.with_constant(node).map(|(_, bits)| bits as u32).filter(|word| word >> 16 != 0))
            }
            16 if node.op.bit() & NO_LITERAL != 0 => {
                let kind = if node.op.is_arithmetic() { Kind::F16 } else { Kind::I16 };
                for bits in node.operands().iter().filter_map(|&operand| view.constant(operand)) {
                    if !matches!(processor.immediate::<Goal>(kind, bits), Some(Source::Inline(_)))
                        && !halves.contains(&(bits as u32))
                    {
                        halves.push(bits as u32);
                    }
                }
            }
            _ => {}
        }
        if words.len() + halves.len() >= MAX_SHARED_WORDS {
            break;
        }
    }
    words.extend(halves.windows(2).map(|pair| pair[1] << 16 | pair[0]));
    words
}

/// The list is searched for each 16-bit constant, so it is kept short.
const MAX_SHARED_WORDS: usize = 256;

impl Builder<'_> {
    /// Reads of a 16-bit constant from the words that it shares with another.
    pub fn shared_half_reads(&mut self, bits: u64, is_packed: bool, ways: &mut Reads) {
        let words = std::mem::take(&mut self.shared_words);
        let halves = words.iter().flat_map(|&word| [(word, false), (word, true)]);
        for (word, high) in
            halves.filter(|&(word, high)| u64::from(if high { word >> 16 } else { word & 0xffff }) == bits).take(2)
        {
            let field = if high { Field::Word(1) } else { Field::Dword };
            ways.push(Operand {
                field,
                select_high: high && is_packed,
                ..self.constant_register(word.into(), 32, Bank::Vgpr)
            });
        }
        self.shared_words = words;
    }

    /// Adds the ways to give operand `index` of a row a constant.
    pub fn constant_reads(&mut self, row: &Row, index: usize, bits: u64, width: u8, ways: &mut Reads) {
        let (processor, kind) = (self.selector.processor, row.operands[index]);
        if row.literal == Some(index) {
            return ways.push(Source::Literal(bits as u32).into());
        }
        let source = immediate(processor, kind, bits, width).map(|source| match source {
            Source::Inline(Inline::Float(_)) if width == 16 && row.has(Traits::NO_INLINE_FLOATS) => {
                Source::Literal(bits as u32)
            }
            source => source,
        });
        // Sources disagree on what an inline float gives a mixed operand, unless it is read as an f16.
        let select_high = kind == Kind::Mix && matches!(source, Some(Source::Inline(Inline::Float(_))));
        ways.extend(source.map(|source| Operand { select_high, ..source.into() }));
        let has_modifiers = kind.is_float() && kind.width() == width && !row.form.is_scalar();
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
        if !row.form.is_scalar() && (width == 16 || kind == Kind::U16) {
            self.shared_half_reads(bits, false, ways);
        }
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
