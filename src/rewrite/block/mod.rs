//! Makes one block cheaper.
//!
//! ```text
//! instructions -> program -> DAG -> e-graph -> cover -> patches -> order -> registers -> instructions
//!            read        lift                      patches      order    colour       place
//! ```

mod colour;
mod lift;
mod order;
mod patches;
mod place;
mod program;
mod read;
mod search;
mod spread;
mod twins;

use std::borrow::Cow;

use super::descriptor::Descriptor;
use super::flow::{Live, WaveState};
use super::waits::Surroundings;
use crate::asm::Instruction;
use crate::cost::Prices;
use crate::egraph::Journal;
use crate::explain::trace::rules_behind;
use crate::extract::{Cover, Goal};
use crate::optimise::{self, Optimiser, Stretch};
use crate::target::Processor;

/// A block, and what the rest of its function says about it.
pub struct Context<'c, 'l> {
    pub code: &'c [&'l Instruction],
    /// By instruction: it is a wait that is worked out afresh.
    pub is_redone: &'c [bool],
    pub entry: &'c WaveState,
    pub live_out: &'c Live,
    pub descriptor: &'c Descriptor,
    pub surroundings: Surroundings<'c>,
    /// The file writes 16-bit operands as `v0.l`, so its assembler reads them.
    pub names_halves: bool,
    pub processor: &'static Processor,
    pub prices: &'c Prices,
}

/// One instruction of a new block. Both numbers are those of instructions of the old one.
#[derive(Debug, Clone)]
pub struct NewInstruction<'l> {
    /// It is borrowed if it is unchanged.
    pub instruction: Cow<'l, Instruction>,
    /// The one whose work it does, and whose source line it has.
    pub origin: usize,
    /// The one in whose place it stands. These never fall from one line to the next.
    pub place: usize,
    /// It only computes, so it may trade places with another such line.
    is_movable: bool,
    /// The word that it gives, if that is known.
    constant: Option<u32>,
}

impl<'l> NewInstruction<'l> {
    pub fn original(instruction: &'l Instruction, origin: usize, place: usize) -> Self {
        Self { instruction: Cow::Borrowed(instruction), origin, place, is_movable: false, constant: None }
    }

    pub fn new(instruction: Instruction, origin: usize, place: usize) -> Self {
        Self { instruction: Cow::Owned(instruction), origin, place, is_movable: false, constant: None }
    }

    /// A wait or a hint for this line, to go before it.
    pub fn preceded_by(&self, instruction: Instruction) -> Self {
        Self::new(instruction, self.origin, self.place)
    }

    pub fn is_original(&self) -> bool {
        matches!(self.instruction, Cow::Borrowed(_))
    }
}

/// A cheaper block, without the waits that are worked out afresh.
#[derive(Debug, Clone)]
pub struct Cheaper<'l> {
    pub lines: Vec<NewInstruction<'l>>,
    /// If they were asked for: each rule that the change rests on, with an instruction that it replaced.
    pub rules: Vec<(usize, String)>,
}

/// From this many cycles on, a patch that is not taken is worth a second cover.
const LARGE_GAIN: i64 = 8;

/// A cover, its patches, and what came of them.
struct CoverAttempt<'l> {
    cover: Cover,
    patches: Vec<patches::Patch>,
    found: Option<search::Found<'l>>,
}

impl CoverAttempt<'_> {
    fn score(&self) -> f64 {
        self.found.as_ref().map_or(f64::INFINITY, |found| found.score)
    }

    /// The goals of the patches that promised much, and were not taken.
    fn large_misses(&self, prices: &Prices) -> Vec<Goal> {
        let is_taken = |number: usize| self.found.as_ref().is_some_and(|found| found.taken.contains(&number));
        let is_large = |patch: &patches::Patch| patch.gain >= LARGE_GAIN * i64::from(prices.of_cycle().max(1));
        let missed = self.patches.iter().enumerate().filter(|&(number, patch)| is_large(patch) && !is_taken(number));
        missed.flat_map(|(_, patch)| &patch.goals).map(|&(_, goal)| goal).collect()
    }
}

/// `None` if nothing is gained. With a journal, the rules are named.
pub fn cheaper<'l>(
    context: &Context<'_, 'l>,
    optimiser: &Optimiser,
    journal: Option<Journal>,
) -> Result<Option<Cheaper<'l>>, optimise::Error> {
    let original = read::read(context);
    let lifted = lift::lift(&original, context);
    if lifted.dag.outputs.is_empty() {
        let found = search::best(original.program.clone(), &[], &original, context);
        return Ok(found.map(|found| Cheaper { lines: found.lines, rules: vec![] }));
    }

    let input_banks: Vec<_> = lifted.inputs.iter().map(|words| original.program.value(words.first()).bank).collect();
    let mut stretch = optimiser.stretch(&lifted.dag, &input_banks, &lifted.output_banks, context.processor, journal)?;
    let holders = patches::Holders::new(&original, &lifted, &stretch);
    holders.reprice(&mut stretch, &original, &lifted, context);
    let attempt = |stretch: &Stretch| -> Result<CoverAttempt<'l>, optimise::Error> {
        let (cover, mut program) = (stretch.cover()?, original.program.clone());
        let patches = patches::patches(&mut program, context, &lifted, stretch, &cover, &holders);
        let found = search::best(program, &patches, &original, context);
        Ok(CoverAttempt { cover, patches, found })
    };
    let mut best = attempt(&stretch)?;
    // A large patch that finds no registers may have hidden smaller ones that would.
    let missed = best.large_misses(context.prices);
    if !missed.is_empty() {
        holders.forbid_new_values(&mut stretch, &best.cover, missed, context);
        let other = attempt(&stretch)?;
        best = if other.score() < best.score() { other } else { best };
    }
    let CoverAttempt { cover, patches, found: Some(found) } = best else { return Ok(None) };

    let mut rules = Vec::new();
    if stretch.graph.journal().is_some() {
        let taken = found.taken.iter().map(|&number| &patches[number]);
        let names = rules_behind(&stretch, &cover, optimiser.rules(), taken.clone().map(|patch| &patch.goals[..]));
        for (patch, names) in taken.zip(names) {
            let replaced = original.program.value(patch.replacements[0].0).producer;
            let origin = original.program.steps[replaced].origin.unwrap_or_default();
            rules.extend(names.into_iter().map(|name| (origin, name)));
        }
    }
    Ok(Some(Cheaper { lines: found.lines, rules }))
}
