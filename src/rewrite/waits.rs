//! Works the waits of changed blocks out afresh, since to remove an instruction shortens distances.

use rustc_hash::FxHashMap;

use super::block::NewInstruction;
use super::flow::{Blocks, Obstacle};
use crate::asm::{AsmParser, Instruction, Marks};
use crate::hazard::{self, Counters, Model, Position, Wait, delay_hints};
use crate::target::Processor;

/// So many instructions of a neighbour are enough for all hazards but a matrix instruction's. Those are met later,
/// when the whole function is.
const REACH: usize = 8;

/// The additions that complete `s_getpc_b64` must be the next two instructions.
const POSITION_SEQUENCE: usize = 2;

pub struct Waits {
    model: Model,
    /// By instruction: it is a hint, or a wait that the model would put just there. Any other wait has a reason that
    /// is not known, and stays.
    pub is_redone: Vec<bool>,

    has_hints: bool,
}

/// The code around a block.
pub struct Surroundings<'s> {
    waits: &'s Waits,
    blocks: &'s Blocks<'s>,
    block: usize,
}

pub fn is_hint(instruction: &Instruction) -> bool {
    instruction.mnemonic() == "s_delay_alu"
}

fn is_wait(instruction: &Instruction) -> bool {
    matches!(Wait::of(instruction), Some(Wait::Nops(_) | Wait::Drain(_) | Wait::Alu(_)))
}

/// The wait states of some waits, and the counters that they drain.
fn total(waits: impl Iterator<Item = Wait>) -> (u32, Counters) {
    waits.fold((0, Counters::empty()), |(states, drained), wait| match wait {
        Wait::Nops(more) => (states + u32::from(more), drained),
        Wait::Drain(more) | Wait::Alu(more) => (states, drained | more),
        Wait::VectorNop | Wait::Move(_) => (states + 1, drained),
    })
}

/// What some waits cost a search. To drain a counter takes no issue cycle, but it is no gain to need more of them.
pub fn burden(waits: impl Iterator<Item = Wait>) -> u32 {
    waits.filter(|&wait| is_local(wait)).map(|wait| if let Wait::Nops(states) = wait { states.into() } else { 1 }).sum()
}

/// Which writes to SGPRs need a wait depends on the whole function, so the search of one block cannot count those.
fn is_local(wait: Wait) -> bool {
    match wait {
        Wait::Alu(_) => false,
        Wait::Drain(counters) => !Counters::SGPRS.contains(counters),
        _ => true,
    }
}

fn events<'i, C>(blocks: &Blocks, code: impl Fn(usize) -> C, processor: &Processor) -> Vec<hazard::Block>
where
    C: IntoIterator<Item = &'i Instruction>,
{
    let block = |number: usize| hazard::Block::new(code(number), blocks.blocks[number].successors.to_vec(), processor);
    (0..blocks.blocks.len()).map(block).collect()
}

/// Whether nothing may be put after these instructions, which come last first.
fn is_sealed<'i>(earlier: impl Iterator<Item = &'i Instruction>) -> bool {
    const LONGEST_CLAUSE: usize = 64;
    earlier.take(LONGEST_CLAUSE).enumerate().any(|(distance, instruction)| {
        let clause = instruction.as_opaque().filter(|opaque| &*opaque.mnemonic == "s_clause");
        clause.is_some_and(|clause| clause.number(0).is_none_or(|last| distance as i64 <= last & 63))
            || (distance < POSITION_SEQUENCE && instruction.footprint.marks.contains(Marks::POSITION))
    })
}

impl Waits {
    /// It is an obstacle if the code lacks a wait, since the model then does not describe it.
    pub fn of(blocks: &Blocks, model: Model, processor: &Processor) -> Result<Self, Obstacle> {
        let original = events(blocks, |block| blocks.code(block).iter().copied(), processor);
        let model = model.obeyed_by(&original);
        if let Some(hazard) = model.check(&original) {
            let index = blocks.blocks[hazard.at.block].range.start + hazard.at.index;
            let reason = format!("`{}` {}", blocks.instructions[index], hazard.fault);
            return Err(Obstacle { line: blocks.entries[index].line, reason });
        }
        let is_redone: Vec<bool> = blocks.instructions.iter().map(|instruction| is_hint(instruction)).collect();
        let mut waits = Self { model, has_hints: is_redone.contains(&true), is_redone };
        if blocks.instructions.iter().any(|instruction| is_wait(instruction)) {
            waits.mark_explained(blocks, processor);
        }
        Ok(waits)
    }

    fn mark_explained(&mut self, blocks: &Blocks, processor: &Processor) {
        let bare = |block: usize| blocks.code(block).iter().copied().filter(|it| !is_wait(it) && !is_hint(it));
        let mut needed = FxHashMap::<_, Vec<Wait>>::default();
        for (Position { block, index }, wait) in self.model.repair(&events(blocks, bare, processor)) {
            needed.entry((block, index)).or_default().push(wait);
        }
        for (number, block) in blocks.blocks.iter().enumerate() {
            let mut before = Vec::new();
            let mut count = 0;
            for index in block.range.clone().filter(|&index| !is_hint(blocks.instructions[index])) {
                if is_wait(blocks.instructions[index]) {
                    before.push(index);
                    continue;
                }
                if let Some(needed) = needed.get(&(number, count)) {
                    let present = before.iter().filter_map(|&index| Wait::of(blocks.instructions[index]));
                    let is_explained = total(present) == total(needed.iter().copied());
                    for &index in before.iter().filter(|_| is_explained) {
                        self.is_redone[index] = !is_sealed(blocks.instructions[..index].iter().rev().copied());
                    }
                }
                before.clear();
                count += 1;
            }
        }
    }

    pub fn around<'s>(&'s self, blocks: &'s Blocks, block: usize) -> Surroundings<'s> {
        Surroundings { waits: self, blocks, block }
    }

    /// Adds the waits that the changed blocks need, or that others now do. Those others are then changed too.
    /// The error lists the blocks that need a wait where none may go.
    pub fn complete<'l>(
        &self,
        blocks: &Blocks<'l>,
        changed: &mut [Option<Vec<NewInstruction<'l>>>],
        parser: &mut AsmParser,
    ) -> Result<(), Vec<usize>> {
        let processor = parser.processor();
        let code = |block: usize| match &changed[block] {
            Some(lines) => lines.iter().map(|line| &*line.instruction).collect(),
            None => blocks.code(block).to_vec(),
        };
        let needed = self.model.repair(&events(blocks, code, processor));
        let mut stuck = Vec::new();
        for (Position { block, index }, wait) in needed.into_iter().rev() {
            let unchanged = blocks.code(block).iter().enumerate();
            let lines = changed[block]
                .get_or_insert_with(|| unchanged.map(|(at, &it)| NewInstruction::original(it, at, at)).collect());
            let earlier = lines[..index].iter().rev().map(|line| &*line.instruction);
            let before_block = blocks.instructions[..blocks.blocks[block].range.start].iter().rev().copied();
            if blocks.blocks[block].is_fixed || is_sealed(earlier.chain(before_block)) {
                stuck.push(block);
            }
            lines.insert(index, lines[index].preceded_by(parser.instruction(&wait.to_string())));
        }
        if stuck.is_empty() { Ok(()) } else { Err(stuck) }
    }

    /// Gives a changed block the hints that its compiler would.
    pub fn add_hints(&self, lines: &mut Vec<NewInstruction>, earlier: &[&Instruction], parser: &mut AsmParser) {
        if !self.has_hints {
            return;
        }
        lines.retain(|line| !is_hint(&line.instruction));
        let hints = delay_hints(lines.iter().map(|line| &*line.instruction), parser.processor());
        for (index, hint) in hints.into_iter().rev() {
            let before = lines[..index].iter().rev().map(|line| &*line.instruction);
            if !is_sealed(before.chain(earlier.iter().rev().copied())) {
                lines.insert(index, lines[index].preceded_by(parser.instruction(&hint.to_string())));
            }
        }
    }
}

impl Surroundings<'_> {
    pub fn hazards(&self) -> &Model {
        &self.waits.model
    }

    /// The [`burden`] of the waits that the block would need with this code. `None` if a neighbour would need one.
    pub fn burden_of<'i>(&self, code: impl Iterator<Item = &'i Instruction>, processor: &Processor) -> Option<u32> {
        let Self { waits, blocks, block } = *self;
        let mut all = vec![hazard::Block::new(code, Vec::new(), processor)];
        for &next in &blocks.blocks[block].successors {
            let number = if next == block { 0 } else { all.len() };
            all[0].successors.push(number);
            if next != block {
                all.push(hazard::Block::new(blocks.code(next).iter().copied().take(REACH), Vec::new(), processor));
            }
        }
        for &previous in blocks.blocks[block].predecessors.iter().filter(|&&previous| previous != block).take(REACH) {
            let code = blocks.code(previous);
            all.push(hazard::Block::new(code[code.len().saturating_sub(REACH)..].iter().copied(), vec![0], processor));
        }
        let mut needed = waits.model.repair(&all);
        needed.retain(|&(_, wait)| is_local(wait));
        needed.iter().all(|(position, _)| position.block == 0).then(|| burden(needed.iter().map(|&(_, wait)| wait)))
    }
}
