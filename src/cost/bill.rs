//! What one instruction of a listing costs, whoever wrote it.

use super::CostModel;
use crate::asm::{Class, Instruction, Operation};
use crate::target::{Encoding, Placed, Processor, Rate, Time};

/// Waits, returns and copies take no time and no bytes.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Default)]
pub struct Bill {
    /// Its issue cycles and its latency, under the model.
    pub time: Time,
    /// Its issue cycles in the processor's table.
    pub listed_cycles: u8,
    pub bytes: u32,
    pub has_literal: bool,
    /// A dual issue can have two.
    pub copies: u8,
    /// The wait states of an `s_nop`.
    pub nops: u32,
}

/// Whether it is a plain move within a bank.
fn is_copy(placed: &Placed) -> bool {
    placed.inst.is_copy() && placed.encoding != Encoding::Sdwa
}

impl CostModel {
    /// `None` for a matrix instruction, and for one that is not known.
    ///
    /// A branch, or an access to memory other than LDS, takes a time that is not fixed. It is billed the least that any
    /// instruction takes.
    pub fn bill(&self, instruction: &Instruction, processor: &Processor) -> Option<Bill> {
        let timed = |mnemonic: &str, rate| {
            let listed = processor.time(rate);
            Bill { time: self.time(mnemonic, listed), listed_cycles: listed.issue, ..Bill::default() }
        };
        if let Operation::Opaque(opaque) = &instruction.operation {
            return match instruction.footprint.class {
                Class::Wait | Class::Jump | Class::End => Some(Bill { nops: opaque.nops(), ..Bill::default() }),
                // It ends a fence, and is as free as the waits that start one.
                Class::VectorMemory if &*opaque.mnemonic == "buffer_gl0_inv" => Some(Bill::default()),
                Class::Unknown | Class::Matrix => None,
                class => {
                    let rate = opaque.rate.unwrap_or(if class == Class::Lds { Rate::Lds } else { Rate::Scalar });
                    Some(Bill { bytes: opaque.bytes, ..timed(&opaque.mnemonic, rate) })
                }
            };
        }
        let parts = instruction.parts();
        let copies = parts.iter().filter(|part| is_copy(part)).count() as u8;
        let Some(first) = parts.iter().find(|part| !is_copy(part)) else {
            return Some(Bill { copies, ..Bill::default() });
        };
        let has_literal = parts.iter().any(|part| part.inst.has_literal_word());
        let is_long = parts.len() == 2 || first.encoding != Encoding::Short;
        let bytes = 4 + 4 * u32::from(is_long) + 4 * u32::from(has_literal);
        Some(Bill { bytes, has_literal, copies, ..timed(&first.inst.row.mnemonic, first.inst.row.rate) })
    }
}
