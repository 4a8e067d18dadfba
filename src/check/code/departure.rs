//! Finds where wrong code stops computing the source's values.

use crate::ir::bits::mask;
use crate::ir::{Dag, Op};
use crate::target::{Register, RegisterSet};
use crate::verify::batch::{Batch, Column, VECTORS, Vectors, vectors_where};
use crate::verify::interpret::Expected;

/// A value that is known on fewer vectors than this would agree with too much.
const ENOUGH: u32 = 8;

/// What one step of the simulator did.
pub struct StepRecord {
    pub statement: usize,
    pub read: Vec<Register>,
    pub registers: Vec<Register>,
    /// Each with its width, which is 32 or 1.
    pub values: Vec<(u8, Column)>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Resemblance {
    /// It is a value of the source on every vector.
    Same,
    /// It is one on most vectors, but not on the failing one.
    Strays,
    Unlike,
}

/// Follows a wrong register back as far as values of the source. Of the statements on the way, it gives the first that
/// strays from such a value on the failing vector, or else the first of all.
pub fn departure(
    source: &Dag,
    allowed: &[Option<Expected>],
    batch: &Batch,
    trace: &[StepRecord],
    wrong: Register,
    failing: usize,
) -> Option<usize> {
    let nodes = source.nodes.iter().zip(allowed).filter(|(node, _)| node.op != Op::Const);
    let known: Vec<Expected> = nodes.filter_map(|(_, value)| *value).collect();
    let mut suspected: RegisterSet = [wrong].into_iter().collect();
    let mut suspects = Vec::new();
    for step in trace.iter().rev() {
        if !step.registers.iter().any(|&register| suspected.contains(register)) {
            continue;
        }
        step.registers.iter().for_each(|&register| suspected.remove(register));
        let pairs = step.values.iter().flat_map(|value| known.iter().map(move |node| (value, node)));
        let likeness =
            pairs.map(|(value, node)| likeness(value, node, batch, failing)).min().unwrap_or(Resemblance::Unlike);
        // The last writer is at fault even if it gives some other value of the source.
        if suspects.is_empty() || (likeness != Resemblance::Same && !step.read.is_empty()) {
            suspects.push((likeness != Resemblance::Strays, step.statement));
            suspected.extend(step.read.iter().copied());
        }
    }
    suspects.into_iter().min().map(|(_, statement)| statement)
}

fn likeness(&(width, ref column): &(u8, Column), node: &Expected, batch: &Batch, failing: usize) -> Resemblance {
    let (bits, open) = (&batch[node.bits], node.open.map_or([0; VECTORS], |open| batch[open]));
    let compared = !node.unknown;
    if compared.count_ones() < ENOUGH || compared >> failing & 1 == 0 {
        return Resemblance::Unlike;
    }
    // Each way for a register to hold the value: how far each of the two is shifted, and what is inverted.
    let layouts: &[(u8, u8, u64)] = match (width, node.bits.width) {
        (1, 1) => &[(0, 0, 0), (0, 0, 1)],
        (1, _) => &[],
        (_, 16) => &[(0, 0, 0), (16, 0, 0)],
        (_, 33..) => &[(0, 0, 0), (0, 32, 0)],
        _ => &[(0, 0, 0)],
    };
    let of_layout = |&(in_register, in_value, inverted): &(u8, u8, u64)| {
        // A value of a few bits counts only with zeros above it.
        let size = if node.bits.width < 8 { 32 } else { (node.bits.width - in_value).min(32) };
        let differs =
            |at: usize| (column[at] >> in_register ^ bits[at] >> in_value ^ inverted) & !(open[at] >> in_value);
        let differing: Vectors = compared & vectors_where(|at| differs(at) & mask(size) != 0);
        match differing {
            0 => Resemblance::Same,
            _ if differing >> failing & 1 == 1 && 2 * differing.count_ones() < compared.count_ones() => {
                Resemblance::Strays
            }
            _ => Resemblance::Unlike,
        }
    };
    layouts.iter().map(of_layout).min().unwrap_or(Resemblance::Unlike)
}
