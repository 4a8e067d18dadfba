//! A processor's rules, run over a function.

use std::cell::LazyCell;
use std::collections::BTreeSet;

use super::event::{Ports, Span};
use super::placement::used_vgprs;
use super::rule::{Life, Likeness, Rule, Side};
use super::rules::RULES;
use super::sgprs::{self, Sgprs};
use super::state::State;
use super::straddle::{self, Straddles};
use super::{Counters, Event, Kinds, Wait};
use crate::asm::Instruction;
use crate::target::{Bank, Features, Inst, Processor};

/// Instructions that run in turn. Only the last may branch.
#[derive(Debug, Clone, Default)]
pub struct Block {
    pub events: Vec<Event>,
    /// The numbers of the blocks that may run next.
    pub successors: Vec<usize>,
}

impl Block {
    pub fn new<'i>(
        instructions: impl IntoIterator<Item = &'i Instruction>,
        successors: Vec<usize>,
        processor: &Processor,
    ) -> Self {
        Self { events: instructions.into_iter().map(|it| Event::of(it, processor)).collect(), successors }
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct Position {
    pub block: usize,
    pub index: usize,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Hazard {
    /// The instruction that comes too soon, and the one that it should have waited for.
    pub at: Position,
    pub cause: Option<Position>,
    /// Completes a sentence that starts with the instruction.
    pub fault: &'static str,
    /// What to put before it, or the first of several. `None` if it needs other registers.
    pub wait: Option<Wait>,
}

#[derive(Debug, Clone)]
pub struct Model {
    rules: Vec<&'static Rule>,
    /// Where the processor has gfx12's hazard, how the SGPRs stand at the start.
    sgprs: Option<Sgprs>,
    /// The processor has gfx11's partial forwarding.
    has_straddles: bool,
}

/// All that is open at one point of a function.
#[derive(Debug, Clone, Default)]
struct Open {
    rules: State,
    sgprs: Sgprs,
    straddles: Straddles,
}

impl Open {
    /// Adds what is open on another path. Returns whether anything was new.
    fn join(&mut self, other: &Self) -> bool {
        self.rules.join(&other.rules) | self.sgprs.join(&other.sgprs) | self.straddles.join(&other.straddles)
    }

    /// The first hazard that the event must wait for.
    #[inline]
    fn hazard(&self, event: &Event, at: Position) -> Option<Hazard> {
        let waiting = |fault, wait| Hazard { at, cause: None, fault, wait: Some(wait) };
        self.rules.hazard(event, at).or_else(|| {
            if self.straddles.stop(event) {
                return Some(waiting(straddle::FAULT, Wait::Drain(Counters::VA_VDST)));
            }
            let counters = self.sgprs.awaited_by(event);
            (!counters.is_empty()).then(|| waiting(sgprs::FAULT, Wait::Alu(counters)))
        })
    }
}

impl Model {
    /// The hazards that every release of LLVM waits for. Hold other compilers' code to these.
    pub fn agreed(processor: &Processor) -> Self {
        Self::cautious(processor).keeping(|rule| !rule.is_cautious)
    }

    /// Also those that only some release waits for. Write code to these.
    pub fn cautious(processor: &Processor) -> Self {
        let applies = |rule: &&Rule| processor.has(rule.has) && !processor.features.intersects(rule.lacks);
        let sgprs = processor.has(Features::SGPR_READ_HAZARD).then_some(Sgprs::ALL_EXPOSED);
        let has_straddles = processor.has(Features::WAVE64_HAZARDS);
        Self { rules: RULES.iter().filter(applies).collect(), sgprs, has_straddles }
    }

    /// For a kernel or a shader, before which its wave has run nothing.
    pub fn starting_a_wave(self) -> Self {
        Self { sgprs: self.sgprs.map(|_| Sgprs::default()), ..self }
    }

    /// For code whose target says `xnack-`, so that no access is replayed.
    pub fn without_xnack(self) -> Self {
        self.keeping(|rule| !rule.has.contains(Features::XNACK))
    }

    /// Without the cautious rules that this function breaks, so that a rewrite of it need be no more careful than it is.
    pub fn obeyed_by(self, blocks: &[Block]) -> Self {
        let present = kinds_in(blocks);
        let alone = |rules, sgprs| Self { rules, sgprs, has_straddles: false };
        let is_obeyed = |rule| alone(vec![rule], None).among(present).run(blocks).is_empty();
        // A shader cannot be told from a callable function, except by its waits.
        let could_be_called = alone(Vec::new(), self.sgprs).run(blocks).is_empty();
        let model = if could_be_called { self } else { self.starting_a_wave() };
        model.keeping(|rule| !rule.is_cautious || is_obeyed(rule))
    }

    /// Only the rules that can matter in code which has no other kinds of instruction than these.
    pub fn among(self, present: Kinds) -> Self {
        let may_occur = |side: Side| present.intersects(side.any) && present.contains(side.all);
        self.keeping(|rule| may_occur(rule.first) && may_occur(rule.second) && rule.via.is_none_or(may_occur))
    }

    pub fn is_empty(&self) -> bool {
        self.rules.is_empty() && self.sgprs.is_none() && !self.has_straddles
    }

    fn keeping(mut self, keep: impl Fn(&'static Rule) -> bool) -> Self {
        self.rules.retain(|rule| keep(rule));
        self
    }

    /// The first hazard that is not waited for, in the order of the blocks.
    pub fn check(&self, blocks: &[Block]) -> Option<Hazard> {
        let used = LazyCell::new(|| used_vgprs(blocks));
        let is_used = |number: u16| used.get(usize::from(number)) == Some(&true);
        let events = blocks.iter().enumerate().flat_map(|(block, it)| positioned(block, &it.events));
        let mut flaws = events
            .filter_map(|(at, event)| Some(Hazard { at, cause: None, fault: event.flaw?.fault(is_used)?, wait: None }));
        let unwaited = self.clone().among(kinds_in(blocks)).run(blocks);
        flaws.next().into_iter().chain(unwaited.first().copied()).min_by_key(|hazard| hazard.at)
    }

    /// The waits that leave no hazard, in order, each with the instruction that it goes before. Those that are there
    /// already count. A choice of registers that no wait makes safe is left to [`Self::check`].
    pub fn repair(&self, blocks: &[Block]) -> Vec<(Position, Wait)> {
        let hazards = self.clone().among(kinds_in(blocks)).run(blocks);
        hazards.into_iter().filter_map(|hazard| Some((hazard.at, hazard.wait?))).collect()
    }

    /// For a scheduler: the wait states before one instruction can read, from this bank, what another wrote.
    pub fn states_to_read<R: Copy>(&self, writer: &Inst<R>, reader: &Inst<R>, bank: Bank) -> u8 {
        let (first, second) = (Kinds::of(writer), Kinds::of(reader));
        let registers = if bank == Bank::Vgpr { Span::VGPRS } else { Span::VCC };
        let applies = |rule: &&&Rule| {
            (rule.first.admits(first) && rule.first.ports.contains(Ports::RESULT))
                && (rule.second.admits(second) && rule.second.ports.contains(Ports::SOURCE))
                && rule.registers.overlaps(registers)
                && (rule.subjects != Likeness::Other || !std::ptr::eq(writer.row, reader.row))
                && rule.via.is_none()
        };
        let states = |rule: &&Rule| if let Life::States(states) = rule.life { states } else { 0 };
        self.rules.iter().filter(applies).map(states).max().unwrap_or(0)
    }

    /// For inline assembly: the wait states that the event needs after any instruction, and before any. Those that the
    /// compiler provides are left out.
    pub fn states_around(&self, event: &Event) -> [u8; 2] {
        let longest = |side: fn(&Rule) -> Side| {
            let applies = |rule: &&&Rule| {
                let Side { ports, .. } = side(rule);
                let has_register = ports.is_empty() || event.spans(ports).any(|span| span.overlaps(rule.registers));
                !rule.is_seen_in_asm && side(rule).admits(event.kinds) && has_register
            };
            self.rules.iter().filter(applies).map(|rule| rule.most_states()).max().unwrap_or(0)
        };
        [longest(|rule| rule.second), longest(|rule| rule.first)]
    }

    /// Every hazard, given that each is waited for where it is found.
    ///
    /// What is open at a block's start only grows, and the block is run again when it does. A hazard lasts only a few
    /// instructions, so that happens only a few times.
    fn run(&self, blocks: &[Block]) -> Vec<Hazard> {
        if self.is_empty() {
            return Vec::new();
        }
        let mut starts = vec![Open::default(); blocks.len()];
        if let Some((first, sgprs)) = starts.first_mut().zip(self.sgprs) {
            first.sgprs = sgprs;
        }
        let mut found = vec![Vec::new(); blocks.len()];
        let mut stale: BTreeSet<usize> = (0..blocks.len()).collect();
        let mut next = 0;
        // Going on from the last, and only then back, lets a loop's head hear from all of its ends at once.
        while let Some(&number) = stale.range(next..).next().or(stale.first()) {
            stale.remove(&number);
            next = number + 1;
            let mut open = starts[number].clone();
            found[number] = self.run_block(number, &blocks[number].events, &mut open);
            let grows = |&&successor: &&usize| starts[successor].join(&open);
            stale.extend(blocks[number].successors.iter().filter(grows));
        }
        found.concat()
    }

    fn run_block(&self, block: usize, events: &[Event], open: &mut Open) -> Vec<Hazard> {
        let mut found = Vec::<Hazard>::new();
        for (at, event) in positioned(block, events) {
            while let Some(hazard @ Hazard { wait: Some(wait), .. }) = open.hazard(event, at) {
                self.advance(open, &wait.into(), at);
                match (found.last_mut().filter(|last| last.at == at), wait) {
                    // One instruction can drain several counters.
                    (Some(Hazard { wait: Some(Wait::Drain(counters)), .. }), Wait::Drain(more)) => *counters |= more,
                    _ => found.push(hazard),
                }
            }
            self.advance(open, event, at);
        }
        found
    }

    #[inline]
    fn advance(&self, open: &mut Open, event: &Event, at: Position) {
        open.rules.advance(event, at, &self.rules);
        if self.sgprs.is_some() {
            open.sgprs.advance(event);
        }
        if self.has_straddles {
            open.straddles.advance(event);
        }
    }
}

fn positioned(block: usize, events: &[Event]) -> impl Iterator<Item = (Position, &Event)> {
    events.iter().enumerate().map(move |(index, event)| (Position { block, index }, event))
}

fn kinds_in(blocks: &[Block]) -> Kinds {
    blocks.iter().flat_map(|block| &block.events).map(|event| event.kinds).collect()
}
