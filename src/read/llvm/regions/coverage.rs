//! How much of some functions their regions hold, and what is left outside.

use std::cmp::Reverse;
use std::fmt;
use std::ops::AddAssign;

use serde::{Serialize, Serializer};

use crate::read::llvm::opcode::{NAMES, Opcode};

/// How much of the functions that were cut is in regions. Operations are LLVM's instructions, other than hints.
#[derive(Debug, Default, Clone, Copy, PartialEq, Eq, Serialize)]
pub struct Coverage {
    /// The functions that were cut.
    pub functions: usize,
    /// The regions that they gave.
    pub regions: usize,
    /// All of their operations.
    pub operations: usize,
    /// The operations that are in no region.
    pub outside: usize,
    pub(crate) outside_by_opcode: OpcodeCounts,
}

/// It is displayed as `load 5, br 2`, and serialised as a map.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct OpcodeCounts([usize; NAMES.len()]);

impl OpcodeCounts {
    /// Each opcode that was counted, the commonest first.
    pub fn ranked(&self) -> Vec<(&'static str, usize)> {
        let mut counts: Vec<_> = NAMES.into_iter().zip(self.0).filter(|&(_, count)| count > 0).collect();
        counts.sort_by_key(|&(name, count)| (Reverse(count), name));
        counts
    }
}

impl Default for OpcodeCounts {
    fn default() -> Self {
        Self([0; NAMES.len()])
    }
}

impl Serialize for OpcodeCounts {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_map(self.ranked())
    }
}

impl fmt::Display for OpcodeCounts {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        let counts: Vec<_> = self.ranked().into_iter().map(|(name, count)| format!("{name} {count}")).collect();
        out.write_str(&counts.join(", "))
    }
}

impl Coverage {
    pub(super) fn leave_outside(&mut self, opcode: Opcode) {
        self.outside += 1;
        self.outside_by_opcode.0[opcode.0] += 1;
    }
}

impl AddAssign for Coverage {
    fn add_assign(&mut self, other: Self) {
        self.functions += other.functions;
        self.regions += other.regions;
        self.operations += other.operations;
        self.outside += other.outside;
        for (count, more) in self.outside_by_opcode.0.iter_mut().zip(other.outside_by_opcode.0) {
            *count += more;
        }
    }
}

impl fmt::Display for Coverage {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        let count = |count, noun| format!("{count} {noun}{}", if count == 1 { "" } else { "s" });
        let (functions, regions) = (count(self.functions, "function"), count(self.regions, "region"));
        let operations = count(self.operations, "operation");
        write!(out, "{functions} cut into {regions}; {} of {operations} fell outside every region", self.outside)?;
        if self.outside > 0 { write!(out, " ({})", self.outside_by_opcode) } else { Ok(()) }
    }
}
