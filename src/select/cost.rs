//! What a candidate costs.

use crate::target::Row;

/// Cycles, with ties broken by bytes.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct CostModel {
    cycle: u32,
    byte: u32,
}

impl Default for CostModel {
    fn default() -> Self {
        Self { cycle: 1 << 12, byte: 4 }
    }
}

impl CostModel {
    #[inline]
    pub fn instruction(&self, row: &Row, bytes: u32) -> u32 {
        u32::from(row.cycles) * self.cycle + bytes * self.byte
    }

    /// The charge for a constraint that the allocator may have to meet with a copy.
    #[inline]
    pub fn possible_copy(&self) -> u32 {
        self.byte
    }
}
