//! What must stand around accesses to LDS: waits for their results, the limit in `m0`, and fences.

use std::collections::VecDeque;
use std::fmt::{self, Formatter};

use super::code::Issue;
use crate::target::{Features, Form, Placed, Processor, Rate};

/// The largest count that every processor's `lgkmcnt` can wait for.
const MAX_COUNT: usize = 14;

#[derive(Debug, Clone, Default)]
pub struct Protocol {
    /// Before gfx9, an address must be below `m0`. This has the cycles of the move that lifts the limit.
    pub sets_limit: Option<u8>,
    /// From gfx10 on, a wait for LDS does not order other memory.
    is_fenced: bool,
    /// From gfx12 on, each kind of access has a counter and a wait of its own.
    has_split_counters: bool,
    /// Before the instruction with this index, wait until at most so many accesses are unfinished. In order of index;
    /// the last is for the end of the code.
    pub waits: Vec<(usize, u8)>,
}

impl Protocol {
    pub(super) fn new(code: &[Placed], issues: &[Issue], processor: &Processor, is_fenced: bool) -> Self {
        let has_split_counters = processor.has(Features::GFX12);
        let Some(first) = code.iter().position(|placed| placed.inst.row.form == Form::Ds) else {
            return Self { has_split_counters, ..Self::default() };
        };
        // Accesses finish in order. For each that may not have, the register that it will write.
        let (mut running, mut waits) = (VecDeque::new(), Vec::new());
        for (index, placed) in code.iter().enumerate().skip(first) {
            // Nothing can stand between two instructions that issue together.
            let together = &code[index..=index + usize::from(issues.get(index + 1) == Some(&Issue::Alongside))];
            let touched = || together.iter().flat_map(|placed| placed.read().chain(placed.written()));
            let is_touched = |result: &Option<_>| touched().any(|register| Some(register) == *result);
            if let Some(latest) = running.iter().rposition(is_touched) {
                let count = (running.len() - 1 - latest).min(MAX_COUNT);
                running.drain(..running.len() - count);
                waits.push((index, count as u8));
            }
            if placed.inst.row.form == Form::Ds {
                running.push_back(placed.written().next());
                // The counter cannot tell older accesses apart, so only their registers matter.
                if let Some(old) = running.len().checked_sub(MAX_COUNT + 2).filter(|&old| running[old].is_none()) {
                    running.remove(old);
                }
            }
        }
        if !running.is_empty() {
            waits.push((code.len(), 0));
        }
        let sets_limit = (!processor.has(Features::GFX9)).then(|| processor.cycles(Rate::Scalar));
        Self { sets_limit, is_fenced: is_fenced && processor.has(Features::GFX10), has_split_counters, waits }
    }

    /// How many accesses may be unfinished at this index, if the code waits there.
    #[inline]
    pub fn wait_before(&self, index: usize) -> Option<u8> {
        self.waits.binary_search_by_key(&index, |&(at, _)| at).ok().map(|found| self.waits[found].1)
    }

    /// The caller of a function need not have waited for the loads of the arguments.
    pub fn write_entry(&self, out: &mut Formatter) -> fmt::Result {
        if !self.has_split_counters {
            return out.write_str("\ts_waitcnt vmcnt(0) expcnt(0) lgkmcnt(0)\n");
        }
        let counters = ["loadcnt_dscnt", "expcnt", "samplecnt", "bvhcnt", "kmcnt"];
        counters.iter().try_for_each(|counter| writeln!(out, "\ts_wait_{counter} 0x0"))
    }

    pub fn write_start(&self, out: &mut Formatter) -> fmt::Result {
        if self.is_fenced {
            out.write_str(if self.has_split_counters {
                "\ts_wait_storecnt 0x0\n"
            } else {
                "\ts_waitcnt_vscnt null, 0x0\n"
            })?;
        }
        self.sets_limit.map_or(Ok(()), |_| out.write_str("\ts_mov_b32 m0, -1\n"))
    }

    #[inline]
    pub fn write_wait(&self, out: &mut Formatter, index: usize) -> fmt::Result {
        self.wait_before(index).map_or(Ok(()), |count| self.write_count(out, count))
    }

    /// The wait until at most so many accesses are unfinished.
    pub fn write_count(&self, out: &mut Formatter, count: u8) -> fmt::Result {
        if self.has_split_counters {
            writeln!(out, "\ts_wait_dscnt {count:#x}")
        } else {
            writeln!(out, "\ts_waitcnt lgkmcnt({count})")
        }
    }

    pub fn write_end(&self, out: &mut Formatter, length: usize) -> fmt::Result {
        self.write_wait(out, length)?;
        let invalidation = if self.has_split_counters { "global_inv scope:SCOPE_SE" } else { "buffer_gl0_inv" };
        if self.is_fenced { writeln!(out, "\t{invalidation}") } else { Ok(()) }
    }
}
