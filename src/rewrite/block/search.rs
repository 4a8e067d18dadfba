//! Takes the patches that still pay once they have registers, copies and waits.

use super::colour::{ColouringFailure, colour};
use super::order::{ScheduledStep, ordered};
use super::patches::Patch;
use super::place::lines;
use super::program::{BlockProgram, WantedTime};
use super::read::Original;
use super::spread::spread;
use super::twins::with_twins;
use super::{Context, NewInstruction};
use crate::emit::{Unit, Words};
use crate::hazard::Wait;
use crate::rewrite::cost::score;
use crate::rewrite::waits::burden;

/// Each copy means ordering and colouring again, so one attempt adds no more than these.
const MAX_COPIES: u64 = 24;

pub struct Found<'l> {
    pub lines: Vec<NewInstruction<'l>>,
    /// The numbers of the patches in it.
    pub taken: Vec<usize>,
    pub score: f64,
}

struct ScoredLines<'l> {
    lines: Vec<NewInstruction<'l>>,
    waits: u32,
    score: f64,
}

struct PatchSearch<'s, 'l> {
    original: &'s Original,
    context: &'s Context<'s, 'l>,
    patches: &'s [Patch],
    program: BlockProgram,
    score: f64,
    found: Option<Found<'l>>,
}

pub fn best<'l>(
    program: BlockProgram,
    patches: &[Patch],
    original: &Original,
    context: &Context<'_, 'l>,
) -> Option<Found<'l>> {
    let code = context.code.iter().copied().zip(context.is_redone);
    let redone = code.clone().filter_map(|(instruction, is_redone)| is_redone.then_some(instruction));
    let kept = code.filter_map(|(instruction, is_redone)| (!is_redone).then_some(instruction));
    let score = score(kept, burden(redone.filter_map(Wait::of)), context.prices);
    let mut search = PatchSearch { original, context, patches, program, score, found: None };
    let all: Vec<usize> = (0..patches.len()).collect();
    // Even with no patch, dead steps go, twins join and wait states fill.
    search.take(&[], WantedTime::Late, 0, 0.0);
    search.take_some(&all);
    search.found
}

impl<'l> PatchSearch<'_, 'l> {
    /// Most patches fit as they are, so many are tried at once, and halved only if they give less than they promise.
    fn take_some(&mut self, numbers: &[usize]) {
        let gain: i64 = numbers.iter().map(|&number| self.patches[number].gain).sum();
        let prices = self.context.prices;
        if numbers.len() > 1 {
            if !self.take(numbers, WantedTime::Late, 0, prices.whole_score(gain)) {
                let (first, second) = numbers.split_at(numbers.len() / 2);
                self.take_some(first);
                self.take_some(second);
            }
            return;
        }
        let copies = (gain.max(0) as f64 / f64::from(prices.of_cycle().max(1))).round() as u64;
        let copies = copies.saturating_sub(1).min(MAX_COPIES);
        let adds_steps = numbers.iter().any(|&number| !self.patches[number].steps.is_empty());
        let mut is_taken = numbers.is_empty() || self.take(numbers, WantedTime::Late, 0, 0.0);
        is_taken = is_taken || (adds_steps && self.take(numbers, WantedTime::Early, 0, 0.0));
        if !is_taken && copies > 0 {
            self.take(numbers, WantedTime::Late, copies, 0.0);
        }
    }

    /// Applies the patches if that lowers the score, and by at least so much.
    fn take(&mut self, numbers: &[usize], timing: WantedTime, copies: u64, least_gain: f64) -> bool {
        let mut program = self.program.clone();
        let patches = || numbers.iter().map(|&number| &self.patches[number]);
        program.replace(patches().flat_map(|patch| patch.replacements.iter().copied()));
        if timing == WantedTime::Early {
            patches().flat_map(|patch| &patch.steps).for_each(|&step| program.steps[step].timing = timing);
        }
        let Some((order, registers)) = self.with_copies(&mut program, copies) else { return false };
        let is_enough = |score: f64| score < self.score && score <= self.score - least_gain;
        // Waits only add, and take long to find.
        let Some(lines) = self.lines(&program, &order, &registers).filter(|it| is_enough(self.score_of(it, 0))) else {
            return false;
        };
        let mut best = self.with_waits(lines);
        if best.as_ref().is_some_and(|best| best.waits > 0) {
            best = [best, self.spread_out(&program, order)]
                .into_iter()
                .flatten()
                .min_by(|a, b| a.score.total_cmp(&b.score));
        }
        let Some(best) = best.filter(|best| is_enough(best.score)) else { return false };

        for (value, register) in program.values.iter_mut().zip(registers) {
            value.home = register.or(value.home);
        }
        let mut taken = self.found.take().map(|found| found.taken).unwrap_or_default();
        taken.extend(numbers);
        self.found = Some(Found { lines: best.lines, taken, score: best.score });
        self.program = program;
        self.score = best.score;
        true
    }

    fn lines(
        &self,
        program: &BlockProgram,
        order: &[ScheduledStep],
        registers: &[Option<u16>],
    ) -> Option<Vec<NewInstruction<'l>>> {
        let lines = lines(program, order, registers, self.original, self.context)?;
        Some(with_twins(lines, &self.original.calm, self.context))
    }

    fn score_of(&self, lines: &[NewInstruction], waits: u32) -> f64 {
        score(lines.iter().map(|line| &*line.instruction), waits, self.context.prices)
    }

    fn with_waits(&self, lines: Vec<NewInstruction<'l>>) -> Option<ScoredLines<'l>> {
        let code = lines.iter().map(|line| &*line.instruction);
        let waits = self.context.surroundings.burden_of(code, self.context.processor)?;
        Some(ScoredLines { score: self.score_of(&lines, waits), lines, waits })
    }

    fn spread_out(&self, program: &BlockProgram, order: Vec<ScheduledStep>) -> Option<ScoredLines<'l>> {
        let order = spread(program, order, self.context.surroundings.hazards());
        let registers = colour(program, &order, &self.original.usable, self.context.processor).ok()?;
        self.with_waits(self.lines(program, &order, &registers)?)
    }

    /// An order and registers for the program, to which at most so many copies are added.
    fn with_copies(
        &self,
        program: &mut BlockProgram,
        mut copies: u64,
    ) -> Option<(Vec<ScheduledStep>, Vec<Option<u16>>)> {
        loop {
            let order = ordered(program)?;
            match colour(program, &order, &self.original.usable, self.context.processor) {
                Ok(registers) => return Some((order, registers)),
                Err(conflict) => {
                    copies = copies.checked_sub(1)?;
                    self.add_copy(program, &order, conflict)?;
                }
            }
        }
    }

    fn add_copy(&self, program: &mut BlockProgram, order: &[ScheduledStep], conflict: ColouringFailure) -> Option<()> {
        let processor = self.context.processor;
        match conflict {
            ColouringFailure::Read { site, word } => {
                let words = program.sites[site].words;
                let unit = Some(words.units()[word]).filter(|&unit| !program.value(unit).is_copy)?;
                let copy = program.add_copy(unit, WantedTime::Late, processor)?;
                let with_copy =
                    |index: usize| words.units().get(index).map(|&it| if index == word { copy } else { it });
                program.sites[site].words = Words::of(with_copy(0)?, with_copy(1));
            }
            ColouringFailure::Displaced { unit, time } => {
                let position = program.last_open(order[time].position)?;
                let copy = program.add_copy(unit, WantedTime::Before(position), processor)?;
                let renamed = |read: Unit| if read == unit { copy } else { read };
                for slot in &order[time + 1..] {
                    for site in program.steps[slot.step].reads.clone() {
                        program.sites[site].words = program.sites[site].words.map(renamed);
                    }
                }
            }
            ColouringFailure::Full => return None,
        }
        Some(())
    }
}
