//! The hazard model: on cases with known waits, and against what LLVM inserts in random functions.

mod known;
mod llvm;

use crate::asm::{Class, Function, Instruction, Listing, ListingItem, Marks};
use crate::hazard::Block;
use crate::target::Processor;

/// A function's instructions, block by block, and what the model sees of them.
struct Graph<'f> {
    instructions: Vec<Vec<&'f Instruction>>,
    blocks: Vec<Block>,
}

impl<'f> Graph<'f> {
    fn new(function: &'f Function, text: &str, processor: &Processor) -> Self {
        let ends_block = |it: &Instruction| matches!(it.footprint.class, Class::Branch | Class::Jump | Class::End);
        let (mut instructions, mut labels) = (vec![Vec::new()], Vec::new());
        for entry in &function.entries {
            if let ListingItem::Label = entry.item {
                labels.push((&text[entry.span.clone()], instructions.len()));
            }
            instructions.last_mut().unwrap().extend(entry.instruction());
            if matches!(entry.item, ListingItem::Label) || entry.instruction().is_some_and(ends_block) {
                instructions.push(Vec::new());
            }
        }
        let block = |(number, block): (usize, &Vec<&Instruction>)| {
            let last = block.last().filter(|last| ends_block(last));
            let goes_on = last.is_none_or(|last| last.footprint.marks.contains(Marks::CONDITIONAL));
            let name = last.and_then(|last| last.as_opaque()?.words().next());
            let target = labels.iter().find(|&&(label, _)| Some(label) == name).map(|&(_, target)| target);
            let next = Some(number + 1).filter(|&next| goes_on && next < instructions.len());
            Block::new(block.iter().copied(), next.into_iter().chain(target).collect(), processor)
        };
        Self { blocks: instructions.iter().enumerate().map(block).collect(), instructions }
    }
}

/// A processor's name, with this after it for waves of 64.
const WAVE64: &str = " wave64";

fn read(name: &str, text: &str) -> (&'static Processor, Listing) {
    let lanes = name.ends_with(WAVE64).then_some(64);
    let processor = Processor::named(name.trim_end_matches(WAVE64)).unwrap().with_lanes(lanes).unwrap();
    (processor, Listing::read(text, processor))
}
