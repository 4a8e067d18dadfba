//! Which of a function's values are the same in every lane, as LLVM's uniformity analysis finds for AMDGPU.
//!
//! Where this knows less than LLVM, as of an intrinsic that is not listed, it takes the value to be divergent.

use rustc_hash::FxHashSet;

use super::flow::{ControlFlow, Parting};
use super::kind::{IntrinsicCall, IrStatementKind};
use super::outline::{NameDefinition, Outline};
use crate::read::llvm::intrinsics;
use crate::read::llvm::lexer::Lexer;
use crate::read::llvm::opcode::NAMES;

/// The starts of the names of the `llvm.amdgcn` intrinsics that give one value for the whole wave.
const WAVE_WIDE: &[&str] = &["readfirstlane", "readlane", "ballot", "icmp", "fcmp"];

/// The same for those that are uniform if their operands are, beside the ones that gcnsat reads.
#[rustfmt::skip]
const LANE_BLIND: &[&str] = &[
    "workgroup.id.", "dispatch.", "implicitarg.ptr", "implicit.buffer.ptr", "kernarg.segment.ptr", "queue.ptr",
    "wavefrontsize", "groupstaticsize", "s.getpc", "s.getreg", "s.memtime", "s.memrealtime", "is.shared", "is.private",
    "make.buffer.rsrc", "s.buffer.load", "raw.buffer.load", "raw.ptr.buffer.load", "struct.buffer.load",
    "struct.ptr.buffer.load", "fdot2", "sad.", "msad.", "lerp", "sffbh", "cube", "cvt.pk",
    "div.", "trig.preop", "fmul.legacy", "fma.legacy", "rcp.legacy", "rsq.",
];

/// The address spaces in which one address can be a different place for each lane.
const FLAT: usize = 0;
const PRIVATE: usize = 5;

#[derive(Clone, Copy, PartialEq, Eq)]
enum Nature {
    Uniform,
    AsOperands,
    Divergent,
}

/// Both have an entry for each statement.
pub struct Uniformity {
    pub is_divergent: Vec<bool>,
    /// It is read, other than by a `phi`, after a loop that lanes leave at different times.
    pub outlives_loop: Vec<bool>,
}

struct DivergenceSearch<'o> {
    outline: &'o Outline<'o>,
    natures: Vec<Nature>,
    readers: &'o [Vec<usize>],
    found: Uniformity,
    /// The divergent statements whose readers are still to be marked.
    pending: Vec<usize>,
    /// The headers of the loops that lanes leave at different times.
    ragged_loops: FxHashSet<usize>,
}

impl Uniformity {
    pub fn of(text: &str, outline: &Outline) -> Self {
        let (statements, flow) = (&outline.statements, ControlFlow::of(outline));
        let count = statements.len();
        let mut readers = vec![Vec::new(); count];
        (0..count).for_each(|reader| outline.operands(reader).for_each(|read| readers[read].push(reader)));
        let natures = statements.iter().map(|it| nature(NAMES[it.opcode.0], &text[it.span.clone()])).collect();
        let found = Self { is_divergent: vec![false; count], outlives_loop: vec![false; count] };
        let (pending, ragged_loops) = Default::default();
        let mut search = DivergenceSearch { outline, natures, readers: &readers, found, pending, ragged_loops };

        let is_divergent_parameter = |name: &&str| {
            matches!(outline.definitions.get(*name), Some(NameDefinition::Parameter { uniform: false, .. }))
        };
        for (index, statement) in statements.iter().enumerate() {
            // Without the flow, any block but the first may be a join or in a loop.
            if flow.is_none() && statement.block > 0 && !statement.kind.may_be_supported() {
                search.natures[index] = Nature::Divergent;
            }
            if search.natures[index] == Nature::Divergent || outline.mentions(index).iter().any(is_divergent_parameter)
            {
                search.spread_to(index);
            }
        }
        while let Some(index) = search.pending.pop() {
            readers[index].iter().for_each(|&reader| search.spread_to(reader));
            if let Some(flow) = flow.as_ref().filter(|_| statements[index].kind == IrStatementKind::Branch) {
                let block = statements[index].block;
                search.follow(flow, flow.part(block, flow.edges_from(block)));
            }
        }
        search.found
    }
}

impl DivergenceSearch<'_> {
    /// Tells a statement that an operand is divergent.
    fn spread_to(&mut self, statement: usize) {
        if self.natures[statement] != Nature::Uniform {
            self.mark(statement);
        }
    }

    fn mark(&mut self, statement: usize) {
        if !std::mem::replace(&mut self.found.is_divergent[statement], true) {
            self.pending.push(statement);
        }
    }

    fn statements_of(&self, block: usize) -> std::ops::Range<usize> {
        let start = |block| self.outline.statements.partition_point(|statement| statement.block < block);
        start(block)..start(block + 1)
    }

    fn follow(&mut self, flow: &ControlFlow, first: Parting) {
        let (statements, mut partings) = (&self.outline.statements, vec![first]);
        while let Some(Parting { joins, loops }) = partings.pop() {
            for block in joins {
                let phis =
                    self.statements_of(block).take_while(|&index| statements[index].kind == IrStatementKind::Phi);
                phis.for_each(|phi| self.mark(phi));
            }
            for header in loops {
                if self.ragged_loops.insert(header) {
                    self.leave_raggedly(&flow.loops[&header]);
                    partings.push(flow.part(header, flow.exits(header)));
                }
            }
        }
    }

    /// Each lane keeps the values of its own last round. A value has one uniformity for all its regions, so unless a
    /// `phi` stands between, it loses it inside the loop too.
    fn leave_raggedly(&mut self, blocks: &FxHashSet<usize>) {
        let statements = &self.outline.statements;
        let inside: Vec<usize> = blocks.iter().flat_map(|&block| self.statements_of(block)).collect();
        for index in inside {
            for &reader in self.readers[index].iter().filter(|&&it| !blocks.contains(&statements[it].block)) {
                if statements[reader].kind == IrStatementKind::Phi {
                    self.mark(reader);
                } else {
                    self.found.outlives_loop[index] = true;
                    self.mark(index);
                }
            }
        }
    }
}

fn nature(opcode: &str, instruction: &str) -> Nature {
    match opcode {
        "load" if matches!(address_space(instruction), FLAT | PRIVATE) => Nature::Divergent,
        "call" => IntrinsicCall::of(instruction).map_or(Nature::Divergent, |call| intrinsic_nature(call.name)),
        "atomicrmw" | "cmpxchg" | "invoke" | "callbr" | "va_arg" | "landingpad" => Nature::Divergent,
        _ => Nature::AsOperands,
    }
}

fn intrinsic_nature(name: &str) -> Nature {
    let is_among = |name: &str, starts: &[&str]| starts.iter().any(|start| name.starts_with(start));
    match name.strip_prefix("amdgcn.") {
        Some(own) if is_among(own, WAVE_WIDE) => Nature::Uniform,
        Some(own) if is_among(own, LANE_BLIND) => Nature::AsOperands,
        Some(_) if intrinsics::named(intrinsics::without_types(name)).is_none() => Nature::Divergent,
        None if is_among(name, &["read_", "masked.", "vp."]) => Nature::Divergent,
        _ => Nature::AsOperands,
    }
}

/// Of the pointer that a `load` reads through: `ptr addrspace(N)`, or in LLVM 14, `TYPE addrspace(N)*`.
fn address_space(load: &str) -> usize {
    let mut lexer = Lexer::new(load, 0..load.len());
    while !lexer.accept(",") && !lexer.next.text.is_empty() {
        lexer.skip_item();
    }
    let (is_opaque, mut space, mut stated) = (lexer.accept("ptr"), FLAT, None);
    loop {
        if lexer.accept("addrspace") && lexer.accept("(") {
            stated = lexer.number().ok();
            lexer.take();
        }
        match lexer.next.text {
            _ if is_opaque => return stated.unwrap_or(FLAT),
            "," | "" => return space,
            "*" => space = stated.take().unwrap_or(FLAT),
            _ => {}
        }
        lexer.skip_item();
    }
}
