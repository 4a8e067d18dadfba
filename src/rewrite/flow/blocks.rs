//! A function as blocks, each of which runs under one `exec` and in one float mode.

use std::ops::Range;

use rustc_hash::{FxHashMap, FxHashSet};
use smallvec::SmallVec;

use crate::asm::{Class, Function, Instruction, ListingEntry, ListingItem, Marks};
use crate::rewrite::descriptor::Descriptor;

/// A longer run of instructions is cut into equal blocks, which keeps the time linear.
pub const MAX_LENGTH: usize = 320;

/// The additions that complete a long branch's address are among so many instructions before it.
const LONG_BRANCH: usize = 5;
/// `s_getpc_b64`, a sign extension and two additions, each with a wait and a hint.
const LONGEST_POSITION_SEQUENCE: usize = 12;

#[derive(Debug, Clone)]
pub struct BasicBlock {
    pub range: Range<usize>,
    pub successors: SmallVec<[usize; 2]>,
    pub predecessors: SmallVec<[usize; 2]>,
    /// It must stay as it is: it is inline assembly, or its size matters.
    pub is_fixed: bool,
    /// Control leaves the function here, and not by ending the wave.
    pub returns: bool,
}

#[derive(Debug)]
pub struct Blocks<'l> {
    pub instructions: Vec<&'l Instruction>,
    /// One for each instruction.
    pub entries: Vec<&'l ListingEntry>,
    pub blocks: Vec<BasicBlock>,
    /// The first instruction after each label.
    pub labels: FxHashMap<&'l str, usize>,
}

/// Why a function or a block stays as it is.
#[derive(Debug, Clone, PartialEq, Eq, serde::Serialize)]
#[non_exhaustive]
pub struct Obstacle {
    /// Counted from 1.
    pub line: usize,
    /// In words.
    pub reason: String,
}

/// The labels that a function's branches name.
pub fn branch_targets(function: &Function) -> impl Iterator<Item = &str> {
    function.instructions().filter_map(target)
}

fn target(instruction: &Instruction) -> Option<&str> {
    instruction.as_opaque().filter(|_| instruction.footprint.class == Class::Branch)?.words().next()
}

fn ends_block(instruction: &Instruction) -> bool {
    let footprint = &instruction.footprint;
    matches!(footprint.class, Class::Branch | Class::Call | Class::Jump | Class::End)
        || footprint.marks.intersects(Marks::SETS_MODE | Marks::INDEXED)
        || footprint.writes_exec()
}

impl<'l> Blocks<'l> {
    pub fn read(function: &'l Function, text: &'l str, descriptor: &Descriptor) -> Result<Self, Obstacle> {
        let mut this = Self { instructions: vec![], entries: vec![], blocks: vec![], labels: FxHashMap::default() };
        let mut starts = FxHashSet::from_iter([0]);
        let mut fixed = Vec::new();
        let mut is_inline = false;
        // A kernel with preloaded arguments has a second entry, 256 bytes after its first.
        let mut is_before_entry = descriptor.preloads_arguments;
        for entry in &function.entries {
            let words = &text[entry.span.clone()];
            let refuse = |reason: String| Err(Obstacle { line: entry.line, reason });
            let next = this.instructions.len();
            match &entry.item {
                ListingItem::Data => return refuse(format!("`{words}` makes the code differ from its text")),
                ListingItem::Label if this.labels.insert(words, next).is_some() && !is_inline => {
                    return refuse(format!("the label `{words}` stands twice"));
                }
                ListingItem::Label => {}
                ListingItem::Directive => is_before_entry &= !words.starts_with(".p2align"),
                ListingItem::InlineStart | ListingItem::InlineEnd => {
                    is_inline = matches!(entry.item, ListingItem::InlineStart);
                    starts.insert(next);
                }
                ListingItem::Instruction(instruction) if instruction.footprint.class == Class::Unknown => {
                    return refuse(format!("the operands of `{words}` are not known"));
                }
                ListingItem::Instruction(instruction) => {
                    this.instructions.push(instruction);
                    this.entries.push(entry);
                    fixed.push(is_inline || is_before_entry);
                    starts.extend((instruction.footprint.class == Class::Call).then_some(next));
                    starts.extend(ends_block(instruction).then_some(next + 1));
                }
            }
        }

        for sequence in this.spread_position_sequences() {
            starts.extend([sequence.start, sequence.end]);
            fixed[sequence].fill(true);
        }
        let jumps = this.jumps()?;
        starts.extend(jumps.values());
        starts.extend(this.labels.iter().filter(|(label, _)| label.starts_with(".LBB")).map(|(_, &start)| start));
        starts.insert(this.instructions.len());
        let mut starts = Vec::from_iter(starts);
        starts.sort_unstable();
        for range in starts.windows(2).flat_map(|ends| cut(ends[0]..ends[1])) {
            let is_fixed = fixed[range.clone()].contains(&true);
            let (successors, predecessors) = Default::default();
            this.blocks.push(BasicBlock { range, successors, predecessors, is_fixed, returns: false });
        }
        this.link(&jumps);
        Ok(this)
    }

    pub fn code(&self, block: usize) -> &[&'l Instruction] {
        &self.instructions[self.blocks[block].range.clone()]
    }

    pub fn last(&self, block: usize) -> &'l Instruction {
        self.instructions[self.blocks[block].range.end - 1]
    }

    /// By branch, the instruction that it goes to.
    pub fn jumps(&self) -> Result<FxHashMap<usize, usize>, Obstacle> {
        let mut jumps = FxHashMap::default();
        for (index, instruction) in self.instructions.iter().enumerate() {
            let refuse = |reason: &str| Obstacle { line: self.entries[index].line, reason: reason.to_owned() };
            if let Some(label) = target(instruction) {
                let &start =
                    self.labels.get(label).ok_or_else(|| refuse("the branch names no label of its function"))?;
                jumps.insert(index, start);
            } else if instruction.footprint.class == Class::Jump {
                jumps.extend(self.long_branch_target(index).map(|start| (index, start)));
            } else if instruction.footprint.marks.contains(Marks::POSITION) && !self.is_completed_by_symbol(index) {
                return Err(refuse("the code computes with its own address"));
            }
        }
        Ok(jumps)
    }

    /// On gfx12, waits and a sign extension stand between `s_getpc_b64` and the additions whose offsets count them.
    fn spread_position_sequences(&self) -> Vec<Range<usize>> {
        let sequence = |start: usize| {
            let mut following = self.instructions[start..].iter().take(LONGEST_POSITION_SEQUENCE);
            let last = following.position(|instruction| instruction.mnemonic() == "s_add_co_ci_u32")?;
            Some(start..start + last + 1)
        };
        let is_position = |&index: &usize| self.instructions[index].footprint.marks.contains(Marks::POSITION);
        (0..self.instructions.len()).filter(is_position).filter_map(sequence).collect()
    }

    /// The assembler works out a symbol's distance afresh, but not a number.
    fn is_completed_by_symbol(&self, position: usize) -> bool {
        let mut following = self.instructions[position + 1..].iter().take(LONG_BRANCH);
        let addition = following.find(|instruction| instruction.mnemonic().starts_with("s_add"));
        addition.is_none_or(|addition| addition.as_opaque().is_some())
    }

    fn long_branch_target(&self, jump: usize) -> Option<usize> {
        let earlier = self.instructions[..jump].iter().rev().take(LONG_BRANCH);
        let additions = earlier.filter(|it| it.mnemonic().starts_with("s_add")).filter_map(|it| it.as_opaque());
        // The offset is written `(TARGET-ORIGIN)`.
        let mut offsets = additions.filter_map(|addition| addition.words().nth(2));
        offsets.find_map(|offset| self.labels.get(offset.trim_start_matches('(').split('-').next()?).copied())
    }

    fn link(&mut self, jumps: &FxHashMap<usize, usize>) {
        let starts: Vec<usize> = self.blocks.iter().map(|block| block.range.start).collect();
        for block in &mut self.blocks {
            let last = block.range.end - 1;
            let footprint = &self.instructions[last].footprint;
            let goes_on = match footprint.class {
                Class::Branch => footprint.marks.contains(Marks::CONDITIONAL),
                class => !matches!(class, Class::Jump | Class::End),
            };
            block.returns = footprint.class == Class::Jump && !jumps.contains_key(&last);
            for start in jumps.get(&last).copied().into_iter().chain(goes_on.then_some(last + 1)) {
                match starts.binary_search(&start) {
                    Ok(successor) => block.successors.push(successor),
                    // A shader runs on into its epilogue.
                    Err(_) => block.returns = true,
                }
            }
        }
        for number in 0..self.blocks.len() {
            for successor in self.blocks[number].successors.clone() {
                self.blocks[successor].predecessors.push(number);
            }
        }
    }
}

fn cut(range: Range<usize>) -> impl Iterator<Item = Range<usize>> {
    let count = range.len().div_ceil(MAX_LENGTH);
    let boundary = move |part: usize| range.start + range.len() * part / count;
    (0..count).map(move |part| boundary(part)..boundary(part + 1))
}
