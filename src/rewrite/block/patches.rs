//! The differences between the original and the chosen cover, as small changes that each stand alone.
//!
//! Both compute many of the same values. Cut at those, the cover falls into pieces, and each is taken only if it is
//! cheaper than the original's piece. So a gain in one place is never spent on a loss in another, and what the
//! compiler did as well as we can stays as it is.

use rustc_hash::{FxHashMap, FxHashSet};
use smallvec::SmallVec;

use super::Context;
use super::lift::{Holding, LiftedBlock};
use super::program::{BlockProgram, ENTRY, RegisterUse, StepWork, WantedTime};
use super::read::Original;
use crate::analysis::{Facts, Transfer};
use crate::emit::{Unit, Words};
use crate::extract::{Cover, Goal};
use crate::ir::{FloatMode, Id};
use crate::optimise::Stretch;
use crate::rewrite::flow::computes_floats;
use crate::select::{Action, Key};
use crate::target::{Bank, Encoding, Inst, Kind, Source, Traits, Use};

/// Added to the price of a value that the original lacks, so that a tie leaves the original alone.
const NOVELTY: u32 = 16;
/// The price, in cycles, of an instruction that may not be used.
const FORBIDDEN: u32 = 1000;

#[derive(Debug, Clone, Default)]
pub struct Patch {
    /// Each original unit, and the one to read in its place.
    pub replacements: Vec<(Unit, Unit)>,
    /// The steps that it adds.
    pub steps: Vec<usize>,
    /// Each node that it computes anew, and the goal that does so.
    pub goals: Vec<(Id, Goal)>,
    /// What it saves if no copy or wait comes of it, as a price.
    pub gain: i64,
}

/// The original's units that hold each goal, in order.
pub struct Holders {
    by_goal: FxHashMap<Goal, SmallVec<[Words; 2]>>,
    /// One for each of [`LiftedBlock::holdings`].
    goals: Vec<Option<Goal>>,
}

impl Holders {
    pub fn new(original: &Original, lifted: &LiftedBlock, stretch: &Stretch) -> Self {
        let program = &original.program;
        let numbers: FxHashMap<Key, Goal> = stretch.selection.keys.iter().copied().zip(0..).collect();
        let mut by_goal = FxHashMap::<Goal, SmallVec<_>>::default();
        for unit in program.written_units(ENTRY) {
            let (facts, bank) = (original.facts[unit as usize], program.value(unit).bank);
            let key = facts.as_constant().map(|bits| Key::Constant { bits, width: facts.width, bank });
            if let Some(&goal) = key.and_then(|key| numbers.get(&key)) {
                by_goal.entry(goal).or_default().push(Words::of(unit, None));
            }
        }
        let goal_of = |&Holding { node, words }: &Holding| {
            let goal = *numbers.get(&stretch.key(node, program.value(words.first()).bank)?)?;
            by_goal.entry(goal).or_default().push(words);
            Some(goal)
        };
        let goals = lifted.holdings.iter().map(goal_of).collect();
        Self { by_goal, goals }
    }

    /// Forbids the values that the original lacks, and that the cover computes on its way to these goals.
    pub fn forbid_new_values(&self, stretch: &mut Stretch, cover: &Cover, mut goals: Vec<Goal>, context: &Context) {
        let (selection, mut seen) = (&mut stretch.selection, FxHashSet::default());
        while let Some(goal) = goals.pop() {
            let Some(number) = cover.choices[goal as usize].map(|number| number as usize) else { continue };
            let candidate = &mut selection.graph.candidates[number];
            let is_new = |goal: &Goal| !self.by_goal.contains_key(goal);
            goals.extend(candidate.reads().iter().filter(|read| is_new(read) && seen.insert(**read)));
            if is_new(&goal) && selection.actions[number].instruction().is_some() {
                for option in selection.graph.goals[goal as usize].clone() {
                    selection.graph.candidates[option as usize].cost = forbidden(context);
                }
            }
        }
    }

    /// Prices the candidates as they would be paid for here, where a copy costs a cycle and some constants nothing.
    pub fn reprice(&self, stretch: &mut Stretch, original: &Original, lifted: &LiftedBlock, context: &Context) {
        let cycle = context.prices.of_cycle();
        let banks = [Bank::Vgpr, Bank::Sgpr];
        let pairs = lifted.pairs.iter().flat_map(|&node| banks.map(|bank| stretch.key(node, bank))).flatten();
        let pairs: FxHashSet<Key> = pairs.collect();
        let selection = &mut stretch.selection;
        for (goal, options) in selection.graph.goals.iter().enumerate() {
            let holders = self.by_goal.get(&(goal as Goal));
            let is_free = holders.is_some_and(|all| original.program.value(all[0].first()).producer == ENTRY);
            for number in options.clone() {
                let cost = &mut selection.graph.candidates[number as usize].cost;
                *cost = match selection.actions[number as usize] {
                    _ if is_free => 0,
                    Action::Pair(_) if !pairs.contains(&selection.keys[goal]) && holders.is_none() => cycle / 2,
                    Action::Execute(inst, using) if !is_allowed(&inst, using, context) => forbidden(context),
                    Action::ExecuteForFlag(inst) if !is_allowed(&inst, &inst.row.meaning, context) => {
                        forbidden(context)
                    }
                    Action::Execute(..) if holders.is_none() => *cost + NOVELTY,
                    _ => *cost,
                };
            }
        }
    }
}

fn forbidden(context: &Context) -> u32 {
    FORBIDDEN.saturating_mul(context.prices.of_cycle()).min(u32::MAX / 4)
}

fn is_allowed(inst: &Inst<Goal>, using: &Use, context: &Context) -> bool {
    let row = inst.row;
    // No unit here stands for a register that may hold anything.
    if row.reads_low_word(using) {
        return false;
    }
    // With no lane active, these two would give the scalar unit garbage.
    let reads_lanes = row.has(Traits::FIRST_LANE) || inst.operands().iter().any(|it| it.source == Source::Exec);
    let needs_mode = computes_floats(row) || inst.clamp || inst.scale.is_some();
    !reads_lanes && row.suits_assembler(context.names_halves) && (context.entry.mode.is_some() || !needs_mode)
}

/// The words of a goal, and of its second result.
type Results = [Words; 2];

struct PatchBuilder<'b> {
    program: &'b mut BlockProgram,
    context: &'b Context<'b, 'b>,
    lifted: &'b LiftedBlock,
    stretch: &'b Stretch<'b>,
    cover: &'b Cover,
    holders: &'b Holders,
    /// By goal. The inner `None` is for one that needs an instruction which is not allowed.
    built: Vec<Option<Option<Results>>>,
    /// The first units of the masks that have zeros for the inactive lanes.
    clean_masks: FxHashSet<Unit>,
    /// The original step whose result is being made anew.
    position: usize,
}

/// Adds the cover's steps to the program, and returns the patches that may pay, in the order of the block.
pub fn patches(
    program: &mut BlockProgram,
    context: &Context,
    lifted: &LiftedBlock,
    stretch: &Stretch,
    cover: &Cover,
    holders: &Holders,
) -> Vec<Patch> {
    let is_mask = |holding: &&Holding| lifted.dag[holding.node].width == 1;
    let clean_masks = lifted.holdings.iter().filter(is_mask).map(|holding| holding.words.first()).collect();
    let mut is_settled = vec![false; program.values.len()];
    let built = vec![None; cover.choices.len()];
    let mut builder =
        PatchBuilder { program, context, lifted, stretch, cover, holders, built, clean_masks, position: 0 };
    let mut changes = Vec::<Patch>::new();
    for (&Holding { node, words }, &goal) in lifted.holdings.iter().zip(&holders.goals) {
        let Some(goal) = goal.filter(|_| !is_settled[words.first() as usize]) else { continue };
        let Some(new) = builder.replacement(goal, words) else { continue };
        let is_mask = lifted.dag[node].width == 1 && builder.program.value(words.first()).bank == Bank::Sgpr;
        if is_mask && !builder.clean_masks.contains(&new.first()) {
            continue;
        }
        let replacements: Vec<_> = words.units().iter().copied().zip(new.units().iter().copied()).collect();
        for &(old, new) in &replacements {
            is_settled[old as usize] = true;
            let old = *builder.program.value(old);
            let value = &mut builder.program.values[new as usize];
            if value.home.is_none() {
                value.home = old.home;
                value.is_pinned = old.is_pinned;
            }
        }
        changes.push(Patch { replacements, goals: vec![(node, goal)], ..Patch::default() });
    }
    grouped(changes, program, lifted, context)
}

impl PatchBuilder<'_> {
    fn action(&self, goal: Goal) -> Option<Action> {
        Some(self.stretch.selection.actions[self.cover.choices[goal as usize]? as usize])
    }

    /// The holders of a goal that are written before the step in question, the last first.
    fn earlier_holders(&self, goal: Goal) -> impl Iterator<Item = Words> {
        let holders = self.holders.by_goal.get(&goal).into_iter().flatten().rev().copied();
        holders.filter(|words| self.program.value(words.first()).producer < self.position)
    }

    /// What the cover offers in place of some of the original's units.
    fn replacement(&mut self, goal: Goal, old: Words) -> Option<Words> {
        self.position = self.program.value(old.first()).producer;
        let action = self.action(goal)?;
        let sharers = || self.earlier_holders(goal).filter(|&held| self.can_share(old, held));
        if let Some(held) = sharers().find(|&held| self.pin(held).is_some()).or_else(|| sharers().next()) {
            return Some(held);
        }
        if self.earlier_holders(goal).next().is_some() || matches!(action, Action::Pair(_)) {
            return None;
        }
        let [new, _] = self.build(goal)?;
        let producer = self.program.value(new.first()).producer;
        let step = &mut self.program.steps[producer];
        if step.timing == WantedTime::Late {
            step.timing = WantedTime::At(self.position);
        }
        Some(new).filter(|&new| new != old && self.can_share(old, new))
    }

    fn pin(&self, words: Words) -> Option<u16> {
        Some(self.program.value(words.first())).filter(|value| value.is_pinned)?.home
    }

    /// A value that must be in two registers needs an instruction for each.
    fn can_share(&self, first: Words, second: Words) -> bool {
        self.pin(first).zip(self.pin(second)).is_none_or(|(first, second)| first == second)
    }

    /// Where a new step finds a goal: in the original's units if it has the value, which another patch may replace.
    fn find(&mut self, goal: Goal) -> Option<Words> {
        let holders = self.holders.by_goal.get(&goal).filter(|_| !matches!(self.action(goal), Some(Action::Pair(_))));
        match holders {
            Some(holders) => Some(self.earlier_holders(goal).next().unwrap_or(holders[0])),
            None => Some(self.build(goal)?[0]),
        }
    }

    fn build(&mut self, goal: Goal) -> Option<Results> {
        if let Some(known) = self.built[goal as usize] {
            return known;
        }
        let only = |words| Some([words, Words::NONE]);
        let results = match self.action(goal)? {
            Action::Input(number) => only(self.lifted.inputs[number]),
            Action::Same(other) => only(self.find(other)?),
            Action::FlagOf(both) => only(self.build(both)?[1]),
            Action::Word(pair, index) => only(Words::of(self.find(pair)?.units()[index], None)),
            Action::Pair([low, high]) => {
                return only(Words::of(self.find(low)?.first(), Some(self.find(high)?.first())));
            }
            Action::Execute(inst, using) => self.execute(inst, using),
            Action::ExecuteForFlag(_) => None,
        };
        self.built[goal as usize] = Some(results);
        results
    }

    fn execute(&mut self, inst: Inst<Goal>, using: &Use) -> Option<Results> {
        if !is_allowed(&inst, using, self.context) {
            return None;
        }
        let row = inst.row;
        let goals: SmallVec<[Goal; 4]> = inst.reads().collect();
        let reads = goals.iter().map(|&goal| self.find(goal).map(RegisterUse::free));
        let reads: SmallVec<[RegisterUse; 4]> = reads.collect::<Option<_>>()?;
        let mut sites = 0..;
        let numbered = inst.map(|_| sites.next().unwrap_or_default());

        let count = if row.result == Kind::Scc { 0 } else { row.registers(row.result) };
        let result = self.program.new_words(row.result_bank(), count, None);
        let flag = match (row.writes_carry(), row.writes_scc()) {
            (true, _) => self.program.new_words(Bank::Sgpr, row.registers(Kind::Mask), None),
            (_, true) => self.program.new_words(Bank::Scc, 1, None),
            _ => Words::NONE,
        };
        let is_mask = count > 0 && using.pattern[using.term].width == 1;
        if is_mask && (!row.form.is_scalar() || self.keeps_zeros(&numbered.map(|site| reads[site].words), using)) {
            self.clean_masks.insert(result.first());
        }
        self.clean_masks.extend(row.writes_carry().then(|| flag.first()));
        let masks = [result].into_iter().filter(|_| is_mask).chain(row.writes_carry().then_some(flag));
        masks.for_each(|words| self.program.values[words.first() as usize].is_mask = true);

        let work = StepWork::Compute { inst: numbered, tied: numbered.tied() };
        let origin = self.program.steps[self.position].origin;
        self.program.add_step(
            work,
            &reads,
            &[RegisterUse::free(result), RegisterUse::free(flag)],
            WantedTime::Late,
            origin,
        );
        self.program.pin_masks(self.context.processor);
        Some(if count == 0 { [flag, Words::NONE] } else { [result, flag] })
    }

    /// Whether scalar logic on masks leaves zeros for the inactive lanes.
    fn keeps_zeros(&self, inst: &Inst<Words>, using: &Use) -> bool {
        let inactive = |source: Source<Words>| match source {
            Source::Register(Bank::Sgpr, words) if self.clean_masks.contains(&words.first()) => {
                Some(Facts::constant(1, 0))
            }
            Source::Register(..) => Some(Facts::unknown(1)),
            _ => None,
        };
        let operands: SmallVec<[_; 3]> = inst.operands().iter().map(|operand| inactive(operand.source)).collect();
        inst.execute(&mut Transfer(FloatMode::default()), using, &operands, None).result.max() == 0
    }
}

/// Sets of steps, each known by one of its members.
struct Groups(Vec<usize>);

impl Groups {
    fn find(&mut self, mut step: usize) -> usize {
        while self.0[step] != step {
            self.0[step] = self.0[self.0[step]];
            step = self.0[step];
        }
        step
    }

    fn join(&mut self, first: usize, second: usize) {
        let [first, second] = [self.find(first), self.find(second)];
        self.0[first.min(second)] = first.max(second);
    }
}

/// Joins the changes that share a step, old or new, which goes or comes with them.
fn grouped(changes: Vec<Patch>, program: &BlockProgram, lifted: &LiftedBlock, context: &Context) -> Vec<Patch> {
    let producer = |unit: Unit| program.value(unit).producer;
    let is_new = |step: usize| !program.is_original(step);
    let is_lifted = |step: usize| lifted.is_lifted.get(step) == Some(&true);
    let mut groups = Groups((0..program.steps.len()).collect());
    let mut is_replaced = vec![false; program.values.len()];
    for &(old, new) in changes.iter().flat_map(|change| &change.replacements) {
        is_replaced[old as usize] = true;
        if is_new(producer(new)) {
            groups.join(producer(old), producer(new));
        }
    }

    // What stays of the original, and what comes of the cover, if every change is made.
    let mut changed = program.clone();
    changed.replace(changes.iter().flat_map(|change| change.replacements.iter().copied()));
    let is_needed = super::order::needed(&changed);
    for step in 0..program.steps.len() {
        let moves = |step: usize| is_new(step) == is_needed[step] && (is_new(step) || is_lifted(step));
        for unit in program.read_units(step).filter(|_| moves(step)) {
            if moves(producer(unit)) && !is_replaced[unit as usize] {
                groups.join(step, producer(unit));
            }
        }
    }

    let mut patches = vec![Patch::default(); program.steps.len()];
    for change in changes {
        let patch = &mut patches[groups.find(producer(change.replacements[0].0))];
        patch.replacements.extend(change.replacements);
        patch.goals.extend(change.goals);
    }
    for (step, &is_needed) in is_needed.iter().enumerate() {
        let patch = &mut patches[groups.find(step)];
        match (is_new(step), is_needed) {
            (true, true) => {
                patch.steps.push(step);
                patch.gain -= price(program, step, context);
            }
            (false, false) => patch.gain += price(program, step, context),
            _ => {}
        }
    }
    patches.retain(|patch| context.prices.is_more_than_a_tie(patch.gain) && !patch.replacements.is_empty());
    patches.sort_by_key(|patch| producer(patch.replacements[0].0));
    patches
}

fn price(program: &BlockProgram, step: usize, context: &Context) -> i64 {
    let StepWork::Compute { inst, .. } = &program.steps[step].work else { return 0 };
    let inst = inst.map(|site| program.reads(step)[site].words);
    context.prices.instruction(&inst, inst.encoding_with_vcc(context.processor).unwrap_or(Encoding::Long)).into()
}
