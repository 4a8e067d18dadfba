//! Rewrites one function: each block by itself, and then what holds only of them all.

use std::collections::BTreeSet;

use super::block::{self, Cheaper, Context, NewInstruction};
use super::cost::{bytes, score};
use super::descriptor::Descriptor;
use super::flow::{Blocks, DataFlow, Obstacle};
use super::waits::Waits;
use super::{FileContext, ReportDetail};
use crate::asm::{AsmParser, Class, Instruction};
use crate::egraph::Journal;
use crate::optimise;
use crate::verify::block::BlockChange;
use crate::verify::output::Assurance;

/// A branch reaches this many bytes either way.
const BRANCH_REACH: u64 = (1 << 17) - 8;

/// After so many rounds of giving up blocks for their neighbours' waits, the function stays as it is.
const MAX_ROUNDS: usize = 16;

/// A hazard is gone after so many instructions, and more.
const LONGEST_HAZARD: usize = 32;

/// What became of a function's blocks.
#[derive(Debug, Default)]
pub struct BlockResults<'l> {
    /// By block, its new lines if it has any.
    pub changed: Vec<Option<Vec<NewInstruction<'l>>>>,
    /// By block: each rule behind its change, with an instruction that it replaced.
    pub rules: Vec<Vec<(usize, String)>>,
    /// By block, how its change was checked.
    pub assurances: Vec<Option<Assurance>>,
    /// Changes that failed their check, and were not made.
    pub faults: Vec<Obstacle>,
}

struct FunctionRewriter<'r, 'l> {
    file: &'r FileContext<'r>,
    blocks: &'r Blocks<'l>,
    descriptor: &'r Descriptor,
    flow: DataFlow,
    waits: Waits,
}

pub fn rewritten<'l>(
    file: &FileContext,
    blocks: &Blocks<'l>,
    descriptor: &Descriptor,
) -> Result<BlockResults<'l>, Obstacle> {
    let hazards = if descriptor.is_kernel { file.hazards.clone().starting_a_wave() } else { file.hazards.clone() };
    let waits = Waits::of(blocks, hazards, file.processor)?;
    let rewriter =
        FunctionRewriter { file, blocks, descriptor, flow: DataFlow::of(blocks, descriptor, file.processor), waits };
    let results = file.map(blocks.blocks.len(), |block| rewriter.block(block));

    let mut outcome = BlockResults::default();
    let mut bare = Vec::new();
    for (block, result) in blocks.blocks.iter().zip(results) {
        let found = result.unwrap_or_else(|reason| {
            outcome.faults.push(Obstacle { line: blocks.entries[block.range.start].line, reason });
            None
        });
        let (cheaper, assurance) = found.unzip();
        let (lines, rules) = cheaper.map(|cheaper| (cheaper.lines, cheaper.rules)).unzip();
        bare.push(lines);
        outcome.rules.push(rules.unwrap_or_default());
        outcome.assurances.push(assurance);
    }
    outcome.changed = rewriter.with_waits(bare);
    Ok(outcome)
}

impl<'l> FunctionRewriter<'_, 'l> {
    /// The error is a fault of ours.
    fn block(&self, number: usize) -> Result<Option<(Cheaper<'l>, Assurance)>, String> {
        let FileContext { optimiser, options, processor, .. } = *self.file;
        let block = &self.blocks.blocks[number];
        let code = self.blocks.code(number);
        let Some(entry) = &self.flow.entry[number] else { return Ok(None) };
        let computes = code.iter().any(|it| it.footprint.class.is_alu() && !it.parts().is_empty());
        if !computes || block.is_fixed || entry.is_indexing || entry.has_foreign_lanes {
            return Ok(None);
        }
        let context = Context {
            code,
            is_redone: &self.waits.is_redone[block.range.clone()],
            entry,
            live_out: &self.flow.live_out[number],
            descriptor: self.descriptor,
            surroundings: self.waits.around(self.blocks, number),
            names_halves: self.file.names_halves,
            processor,
            prices: optimiser.prices(0, processor),
        };
        let cheaper = match block::cheaper(
            &context,
            optimiser,
            (options.detail == ReportDetail::Changes).then(Journal::recording),
        ) {
            Ok(Some(cheaper)) => cheaper,
            Ok(None) => return Ok(None),
            // Some instruction has a meaning that gcnsat would not write.
            Err(optimise::Error::Unsupported(_) | optimise::Error::NoCover(_)) => return Ok(None),
            Err(error) => return Err(error.to_string()),
        };
        let assurance = self.check(&context, &cheaper.lines)?;
        Ok(Some((cheaper, assurance)))
    }

    /// Runs the new block as it will be read again, so that the check covers its text too.
    fn check(&self, context: &Context, lines: &[NewInstruction]) -> Result<Assurance, String> {
        let options = self.file.optimiser.options();
        if options.skip_check {
            return Ok(Assurance::Tested);
        }
        let mut parser = self.file.parser.clone();
        let reread =
            |line: &NewInstruction| (!line.is_original()).then(|| parser.instruction(&line.instruction.to_string()));
        let reread: Vec<Option<Instruction>> = lines.iter().map(reread).collect();
        let after: Vec<&Instruction> =
            lines.iter().zip(&reread).map(|(line, it)| it.as_ref().unwrap_or(&line.instruction)).collect();
        let change = BlockChange {
            before: context.code,
            after: &after,
            facts: &context.entry.facts,
            live_halves: [context.live_out.low, context.live_out.high],
            mode: context.entry.mode.unwrap_or_default(),
            processor: context.processor,
        };
        change.check(options.proof_time).map_err(|difference| difference.to_string())
    }

    /// Completes the changed blocks, and gives up those that would make any block dearer, or a branch too long.
    fn with_waits(&self, mut bare: Vec<Option<Vec<NewInstruction<'l>>>>) -> Vec<Option<Vec<NewInstruction<'l>>>> {
        let mut parser = self.file.parser.clone();
        for _ in 0..MAX_ROUNDS {
            if bare.iter().all(Option::is_none) {
                return bare;
            }
            let mut complete = bare.clone();
            let troubled = match self.waits.complete(self.blocks, &mut complete, &mut parser) {
                Ok(()) => self.dearer(&complete),
                Err(stuck) => stuck,
            };
            let mut culprits: BTreeSet<usize> =
                troubled.iter().flat_map(|&block| self.culprits(block, &bare)).collect();
            if troubled.is_empty() {
                self.add_hints(&mut complete, &mut parser);
                culprits = self.lengthening_far_branches(&complete);
                if culprits.is_empty() {
                    return complete;
                }
            }
            culprits.into_iter().for_each(|block| bare[block] = None);
        }
        vec![None; bare.len()]
    }

    fn dearer(&self, complete: &[Option<Vec<NewInstruction>>]) -> Vec<usize> {
        let prices = self.file.optimiser.prices(0, self.file.processor);
        let is_dearer = |block: usize, lines: &Vec<NewInstruction>| {
            let after = score(lines.iter().map(|line| &*line.instruction), 0, prices);
            after > score(self.blocks.code(block).iter().copied(), 0, prices)
        };
        (0..complete.len()).filter(|&block| complete[block].as_ref().is_some_and(|it| is_dearer(block, it))).collect()
    }

    /// The block itself if it has changed, or else the nearest before it that have.
    fn culprits(&self, block: usize, bare: &[Option<Vec<NewInstruction>>]) -> BTreeSet<usize> {
        let mut culprits = BTreeSet::new();
        let mut seen = BTreeSet::new();
        let mut pending = vec![(block, 0)];
        while let Some((block, distance)) = pending.pop() {
            if bare[block].is_some() {
                culprits.insert(block);
            } else if distance <= LONGEST_HAZARD && seen.insert((block, distance)) {
                let passed = if seen.len() == 1 { 0 } else { distance + self.blocks.code(block).len() };
                pending.extend(self.blocks.blocks[block].predecessors.iter().map(|&previous| (previous, passed)));
            }
        }
        culprits
    }

    fn add_hints(&self, complete: &mut [Option<Vec<NewInstruction<'l>>>], parser: &mut AsmParser) {
        for (block, lines) in self.blocks.blocks.iter().zip(complete) {
            if let Some(lines) = lines {
                self.waits.add_hints(lines, &self.blocks.instructions[..block.range.start], parser);
            }
        }
    }

    /// The blocks that grow under a branch which may then be out of reach.
    fn lengthening_far_branches(&self, complete: &[Option<Vec<NewInstruction>>]) -> BTreeSet<usize> {
        // Where each block starts, at most, before and after.
        let mut starts = vec![[0u64; 2]];
        for (block, lines) in complete.iter().enumerate() {
            let before: u32 = self.blocks.code(block).iter().map(|it| bytes(it)).sum();
            let after = lines.as_ref().map_or(before, |lines| lines.iter().map(|line| bytes(&line.instruction)).sum());
            let [old, new] = starts[block];
            starts.push([old + u64::from(before), new + u64::from(after)]);
        }
        let sizes = |from: usize, to: usize| [0, 1].map(|side| starts[to][side] - starts[from][side]);
        let mut culprits = BTreeSet::new();
        for (number, block) in self.blocks.blocks.iter().enumerate() {
            for &target in block.successors.iter().filter(|_| self.blocks.last(number).footprint.class == Class::Branch)
            {
                let (from, to) = (target.min(number + 1), target.max(number + 1));
                let [before, after] = sizes(from, to);
                if after > before.max(BRANCH_REACH) {
                    culprits
                        .extend((from..to).filter(|&block| matches!(sizes(block, block + 1), [old, new] if new > old)));
                }
            }
        }
        culprits
    }
}
