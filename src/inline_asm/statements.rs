//! Divides allocated code into `asm` statements, whose operands stand for its registers.
//!
//! An operand cannot name half of a pair. So a statement ends where a register that was written as one thing is
//! read as another, and C does the packing, which costs the compiler at most a copy.

use std::ops::Range;

use indexmap::IndexMap;
use rustc_hash::FxHashMap;

use crate::target::{Bank, Placed, Run, Traits, VCC};

/// VCC and SCC, which keep their own names.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub struct Fixed {
    pub vcc: bool,
    pub scc: bool,
}

impl Fixed {
    fn among(runs: impl Iterator<Item = Run>) -> Self {
        runs.filter(is_fixed).fold(Self::default(), |found, run| Self {
            vcc: found.vcc || run.bank == Bank::Sgpr,
            scc: found.scc || run.bank == Bank::Scc,
        })
    }

    pub fn any(self) -> bool {
        self.vcc || self.scc
    }
}

fn is_fixed(run: &Run) -> bool {
    run.bank == Bank::Scc || (run.bank == Bank::Sgpr && run.first >= VCC)
}

/// How a statement treats one operand.
#[derive(Debug, Clone, Copy, Default)]
pub struct OperandAccess {
    /// It is read before it is written.
    pub is_input: bool,
    pub is_output: bool,
    /// It is written while inputs are still to be read, and so may share no register with one.
    pub is_early: bool,
    /// It keeps its number, since an instruction cannot use every register.
    pub is_pinned: bool,
}

pub struct InlineStatement {
    pub instructions: Range<usize>,
    pub operands: IndexMap<Run, OperandAccess>,
    /// The operand through which each register was last written.
    pub writers: IndexMap<(Bank, u16), Run>,
    /// What an earlier statement left for this or a later one, and what this one leaves.
    pub receives: Fixed,
    pub passes: Fixed,
    pub clobbers: Fixed,
}

pub enum CodePart {
    /// Both words of a pair are read before either is written.
    Copy {
        index: usize,
        to: Run,
        from: Vec<(Bank, u16)>,
    },
    Statement(InlineStatement),
}

impl CodePart {
    /// The index of its first instruction.
    pub fn start(&self) -> usize {
        match self {
            CodePart::Copy { index, .. } => *index,
            CodePart::Statement(statement) => statement.instructions.start,
        }
    }
}

pub fn divide(code: &[Placed]) -> Vec<CodePart> {
    // What is live before each instruction, and at the end.
    let mut live = vec![Fixed::default(); code.len() + 1];
    for (index, placed) in code.iter().enumerate().rev() {
        let (read, written, later) =
            (Fixed::among(placed.read_runs()), Fixed::among(placed.written_runs()), live[index + 1]);
        live[index] =
            Fixed { vcc: read.vcc || (later.vcc && !written.vcc), scc: read.scc || (later.scc && !written.scc) };
    }
    let (mut parts, mut start) = (Vec::new(), 0);
    while start < code.len() {
        if let Some((to, from)) = as_copy(&code[start]) {
            parts.push(CodePart::Copy { index: start, to, from });
            start += 1;
        } else {
            let end = end_of_statement(code, start, &live);
            parts.push(CodePart::Statement(InlineStatement::new(code, start..end, &live)));
            start = end;
        }
    }
    parts
}

/// A move that C can do, and the compiler perhaps avoid.
fn as_copy(placed: &Placed) -> Option<(Run, Vec<(Bank, u16)>)> {
    let to = placed.written_runs().next().filter(|to| placed.inst.is_copy() && !is_fixed(to))?;
    placed.read_runs().all(|from| !is_fixed(&from)).then(|| (to, placed.copied_registers().collect()))
}

/// A statement ends where neither VCC nor SCC is live, if it can.
fn end_of_statement(code: &[Placed], start: usize, live: &[Fixed]) -> usize {
    let mut writers = FxHashMap::<_, (Run, usize)>::default();
    for (index, placed) in code.iter().enumerate().skip(start) {
        let clashes = placed.read_runs().filter(|run| !is_fixed(run)).flat_map(|run| {
            let writers = &writers;
            run.registers().filter_map(move |register| writers.get(&register).filter(|(other, _)| *other != run))
        });
        if let Some(written) = clashes.map(|&(_, written)| written).max() {
            return (written + 1..=index).rfind(|&end| !live[end].any()).unwrap_or(index);
        }
        if as_copy(placed).is_some() && !live[index].any() {
            return index;
        }
        writers.extend(
            placed.written_runs().flat_map(|run| run.registers().map(move |register| (register, (run, index)))),
        );
    }
    code.len()
}

impl InlineStatement {
    fn new(code: &[Placed], instructions: Range<usize>, live: &[Fixed]) -> Self {
        let (mut operands, mut writers) = (IndexMap::<Run, OperandAccess>::new(), IndexMap::new());
        for index in instructions.clone() {
            for run in code[index].read_runs().filter(|run| !is_fixed(run)) {
                let access =
                    operands.entry(run).or_insert(OperandAccess { is_input: true, ..OperandAccess::default() });
                let is_amount = code[index].inst.row.has(Traits::MISREADS_AMOUNT) && run.count == 1;
                access.is_pinned |= run.bank == Bank::Vgpr && (is_amount || code[index].needs_low_vgprs());
            }
            for run in code[index].written_runs().filter(|run| run.count > 0 && !is_fixed(run)) {
                let access = operands.entry(run).or_default();
                access.is_pinned |= run.bank == Bank::Vgpr && code[index].needs_low_vgprs();
                // Some instructions write the low word of a pair before they have read their operands.
                (access.is_output, access.is_early) =
                    (true, access.is_early || index + 1 < instructions.end || run.count > 1);
                writers.extend(run.registers().map(|register| (register, run)));
            }
        }
        let (receives, passes) = (live[instructions.start], live[instructions.end]);
        let written = Fixed::among(code[instructions.clone()].iter().flat_map(Placed::written_runs));
        let clobbers = Fixed { vcc: written.vcc || receives.vcc, scc: written.scc || receives.scc };
        Self { instructions, operands, writers, receives, passes, clobbers }
    }
}
