//! Choices of registers that no wait makes safe. The allocator avoids them.

use super::Block;
use super::event::{Ports, Span};
use crate::target::{Bank, Placed, Run, Source, Traits};

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Flaw {
    OverwritesFactor,
    /// A 64-bit shift's amount is in this VGPR, the last of a block of eight.
    LastOfBlock(u16),
}

impl Flaw {
    #[inline]
    pub fn of(placed: &Placed) -> Option<Self> {
        let (row, operands) = (placed.inst.row, placed.inst.operands());
        let is_result = |source: Source<u16>| matches!(source, Source::Register(Bank::Vgpr, it) if it.wrapping_sub(placed.result) < 2);
        if row.has(Traits::WRITES_EARLY) && operands[..2].iter().any(|factor| is_result(factor.source)) {
            return Some(Flaw::OverwritesFactor);
        }
        match operands.first()?.source {
            Source::Register(Bank::Vgpr, amount) if row.has(Traits::MISREADS_AMOUNT) && amount % 8 == 7 => {
                Some(Flaw::LastOfBlock(amount))
            }
            _ => None,
        }
    }

    /// What is wrong, as the end of a sentence, unless the rest of the function makes it harmless.
    pub fn fault(self, is_used: impl FnOnce(u16) -> bool) -> Option<&'static str> {
        match self {
            Flaw::OverwritesFactor => Some("must not overwrite a factor"),
            Flaw::LastOfBlock(amount) if is_used(amount + 1) => None,
            Flaw::LastOfBlock(_) => Some("may misread an amount that is in the last VGPR of a block of eight"),
        }
    }
}

/// By number, whether any instruction names the VGPR.
pub(super) fn used_vgprs(blocks: &[Block]) -> Vec<bool> {
    let mut halves = vec![false; Span::ALL.halves().len()];
    for span in blocks.iter().flat_map(|block| &block.events).flat_map(|event| event.spans(Ports::ANY)) {
        span.halves().for_each(|half| halves[usize::from(half)] = true);
    }
    let spans = (0..256).filter_map(|first| Span::of(Run { bank: Bank::Vgpr, first, count: 1 }));
    spans.map(|span| span.halves().any(|half| halves[usize::from(half)])).collect()
}
