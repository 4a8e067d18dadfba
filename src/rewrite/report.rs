//! What rewriting did to each function.

use indexmap::IndexMap;
use rustc_hash::FxHashMap;
use serde::Serialize;

use super::block::NewInstruction;
use super::cost::cycles;
use super::descriptor::Descriptor;
use super::flow::{Blocks, Obstacle, innermost_loops};
use super::function::BlockResults;
use super::text::Location;
use super::waits::is_hint;
use crate::asm::{Function, Instruction, Marks};
use crate::target::{Bank, FIRST_AGPR, Processor, VCC};
use crate::verify::output::Assurance;

/// Changes with no more than so many instructions between them are shown as one.
const LONGEST_GAP: usize = 2;

/// One kernel, or one function that kernels call.
#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct FunctionReport {
    /// Its symbol.
    pub name: String,
    /// The line of its label.
    pub line: usize,
    /// Whether it has a kernel descriptor.
    pub is_kernel: bool,
    /// The original.
    pub before: Figures,
    /// What was written.
    pub after: Figures,
    /// How many waves fit on a SIMD as far as registers decide, if the file declares them as numbers. It never changes.
    pub occupancy: Option<u16>,
    /// The loops that hold no other.
    pub loops: Vec<LoopReport>,
    /// How many blocks have changed.
    pub changed_blocks: usize,
    /// How many of those changes are proved, and not only tested.
    pub proved_blocks: usize,
    /// Why the whole function stays as it is, if it does.
    pub left: Option<Obstacle>,
    /// The ALU instructions whose meaning is not known, which stay as they are.
    pub opaque: Vec<OpaqueReport>,
    /// Blocks whose change failed its check, and was not made. Each is a bug in gcnsat or in a rule.
    pub faults: Vec<Obstacle>,
    /// The changed stretches, if they were asked for.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub changes: Vec<Stretch>,
}

/// Static counts: each instruction counts once, however often it runs.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Default, Serialize)]
#[non_exhaustive]
pub struct Figures {
    /// The issue cycles of ALU instructions, copies included, and the wait states of `s_nop`.
    pub cycles: u64,
    /// How many ALU instructions there are.
    pub instructions: u64,
    /// One more than the highest VGPR that is named.
    pub vgprs: u16,
    /// One more than the highest SGPR that is named.
    pub sgprs: u16,
}

/// The cycles of all the blocks of one loop.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct LoopReport {
    /// The line of its first instruction in the original.
    pub line: usize,
    /// In the original.
    pub before: u64,
    /// In what was written.
    pub after: u64,
}

/// All the opaque instructions of one mnemonic.
#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct OpaqueReport {
    /// Without a suffix such as `_e32`.
    pub mnemonic: String,
    /// The line of the first.
    pub line: usize,
    /// How many there are.
    pub count: usize,
}

/// Neighbouring instructions that have changed.
#[derive(Debug, Clone, PartialEq, Eq, Default, Serialize)]
#[non_exhaustive]
pub struct Stretch {
    /// The line of the first in the original.
    pub line: usize,
    /// `file:line` in the program that was compiled, where debug information gives one.
    pub source: Option<String>,
    /// The original instructions.
    pub before: Vec<String>,
    /// Those that were written.
    pub after: Vec<String>,
    /// The rules that the change rests on. It needs none to choose a better instruction, or to drop a copy.
    pub rules: Vec<String>,
}

impl Stretch {
    /// One line with its place in the file, its function, its source line and its rules.
    pub fn heading(&self, function: &str, file: &str) -> String {
        let source = self.source.as_ref().map(|source| format!(", from {source}")).unwrap_or_default();
        let rules = if self.rules.is_empty() { String::new() } else { format!(": {}", self.rules.join(", ")) };
        format!("{file}:{}: in {function}{source}{rules}", self.line)
    }
}

impl Figures {
    fn of<'i>(code: impl Iterator<Item = &'i Instruction>, processor: &Processor) -> Self {
        let mut figures = Self::default();
        for instruction in code {
            let footprint = &instruction.footprint;
            figures.cycles += cycles(instruction, processor);
            figures.instructions += u64::from(footprint.class.is_alu());
            for run in footprint.reads.iter().chain(&footprint.writes) {
                match run.bank {
                    _ if footprint.marks.contains(Marks::INDEXED) => {}
                    Bank::Vgpr if run.first < FIRST_AGPR => figures.vgprs = figures.vgprs.max(run.first + run.count),
                    Bank::Sgpr if run.first < VCC => figures.sgprs = figures.sgprs.max(run.first + run.count),
                    _ => {}
                }
            }
        }
        figures
    }
}

/// A block's instructions as they are written.
fn written<'c>(blocks: &'c Blocks, outcome: &'c BlockResults, block: usize) -> impl Iterator<Item = &'c Instruction> {
    let lines = outcome.changed[block].iter().flatten().map(|line| &*line.instruction);
    lines.chain(blocks.code(block).iter().copied().filter(move |_| outcome.changed[block].is_none()))
}

impl FunctionReport {
    pub(super) fn unchanged(function: &Function, descriptor: &Descriptor, processor: &Processor) -> Self {
        let figures = Figures::of(function.instructions(), processor);
        let mut opaque = IndexMap::<&str, OpaqueReport>::new();
        for entry in &function.entries {
            let computes = |it: &&Instruction| it.footprint.class.is_alu() && !it.footprint.writes_exec();
            if let Some(found) = entry.instruction().filter(computes).and_then(Instruction::as_opaque) {
                let first = || OpaqueReport { mnemonic: found.mnemonic.to_string(), line: entry.line, count: 0 };
                opaque.entry(&found.mnemonic).or_insert_with(first).count += 1;
            }
        }
        Self {
            name: function.name.clone(),
            line: function.line,
            is_kernel: descriptor.is_kernel,
            before: figures,
            after: figures,
            occupancy: descriptor.occupancy,
            loops: Vec::new(),
            changed_blocks: 0,
            proved_blocks: 0,
            left: None,
            opaque: opaque.into_values().collect(),
            faults: Vec::new(),
            changes: Vec::new(),
        }
    }

    pub(super) fn record(&mut self, blocks: &Blocks, outcome: &BlockResults, processor: &Processor) {
        let numbers = 0..blocks.blocks.len();
        self.after = Figures::of(numbers.clone().flat_map(|block| written(blocks, outcome, block)), processor);
        let assurances =
            numbers.filter(|&block| outcome.changed[block].is_some()).filter_map(|it| outcome.assurances[it]);
        self.changed_blocks = assurances.clone().count();
        self.proved_blocks = assurances.filter(|&assurance| assurance == Assurance::Proved).count();
        self.faults.clone_from(&outcome.faults);
        for body in innermost_loops(blocks) {
            let before = body.iter().flat_map(|&block| blocks.code(block)).map(|it| cycles(it, processor)).sum();
            let after = body.iter().flat_map(|&block| written(blocks, outcome, block));
            let after = after.map(|instruction| cycles(instruction, processor)).sum();
            self.loops.push(LoopReport {
                line: blocks.entries[blocks.blocks[body[0]].range.start].line,
                before,
                after,
            });
        }
    }

    pub(super) fn record_changes(
        &mut self,
        blocks: &Blocks,
        outcome: &BlockResults,
        locations: &[Option<Location>],
        files: &FxHashMap<&str, &str>,
    ) {
        for (number, lines) in outcome.changed.iter().enumerate().filter_map(|(at, it)| Some((at, it.as_ref()?))) {
            let start = blocks.blocks[number].range.start;
            let code = blocks.code(number);
            for places in changed_places(code, lines) {
                let is_here = |place: usize| places.contains(&place.min(code.len() - 1));
                let shown = |instruction: &Instruction| (!is_hint(instruction)).then(|| instruction.to_string());
                let mut rules: Vec<String> =
                    outcome.rules[number].iter().filter(|(at, _)| is_here(*at)).map(|(_, name)| name.clone()).collect();
                rules.sort();
                rules.dedup();
                let known = places.clone().filter_map(|place| locations[start + place]).find(|it| it[1] != "0");
                let stretch = Stretch {
                    line: blocks.entries[start + places.start].line,
                    source: known.and_then(|[file, line, _]| Some(format!("{}:{line}", files.get(file)?))),
                    before: code[places.clone()].iter().filter_map(|it| shown(it)).collect(),
                    after: lines
                        .iter()
                        .filter(|it| is_here(it.place))
                        .filter_map(|it| shown(&it.instruction))
                        .collect(),
                    rules,
                };
                // A wait may only have been written again.
                self.changes.extend(Some(stretch).filter(|stretch| stretch.before != stretch.after));
            }
        }
    }
}

/// The runs of the original's instructions in whose places other ones stand.
fn changed_places(code: &[&Instruction], lines: &[NewInstruction]) -> Vec<std::ops::Range<usize>> {
    let mut written = vec![Vec::new(); code.len()];
    for line in lines.iter().filter(|line| !is_hint(&line.instruction)) {
        written[line.place.min(code.len() - 1)].push(line.instruction.to_string());
    }
    let mut runs = Vec::<std::ops::Range<usize>>::new();
    for (place, (old, new)) in code.iter().zip(written).enumerate() {
        match runs.last_mut() {
            _ if new == Vec::from_iter((!is_hint(old)).then(|| old.to_string())) => {}
            Some(run) if place - run.end <= LONGEST_GAP => run.end = place + 1,
            _ => runs.push(place..place + 1),
        }
    }
    runs
}
