//! What is known as the code runs: bits of registers, the float mode, and which loads may be under way.

use std::collections::BTreeSet;

use super::halves::{for_each_read, for_each_write};
use super::lanes::Pause;
use super::{Blocks, Halves, Live};
use crate::analysis::{Facts, Transfer};
use crate::asm::{Class, Instruction, Marks, Opaque};
use crate::ir::bits::mask;
use crate::ir::float::class;
use crate::ir::{Domain, FloatMode, Op};
use crate::machine::{Machine, Wave};
use crate::rewrite::descriptor::Descriptor;
use crate::target::{Bank, Features, Placed, Processor, Register, RegisterSet, Row, Scale, Source, Traits, index_of};

/// A loop's counter loses one known bit a round. After this many rounds, whatever still changes is given up.
const PATIENCE: u8 = 2;

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct WaveState {
    /// For the live registers of which anything is known, in order. Those of a VGPR hold on the active lanes.
    pub facts: Vec<(Register, Facts)>,
    /// `None` if it is not known, or not one that rules know.
    pub mode: Option<FloatMode>,
    /// A load or a matrix instruction may have yet to write these. The original code shows when they have arrived,
    /// by touching them.
    pub loading: Live,
    /// An export may have yet to read these.
    pub draining: RegisterSet,
    /// Vector instructions reach VGPRs that they do not name.
    pub is_indexing: bool,
    /// Lanes may be active that the caller had switched off, and whose registers are all its own.
    pub has_foreign_lanes: bool,
}

/// Whether an instruction's result depends on the float mode.
pub fn computes_floats(row: &Row) -> bool {
    row.meaning.pattern.nodes.iter().any(|node| node.op.is_arithmetic() || node.op == Op::FCmp)
}

/// Whether an instruction does in this mode what its row and its modifiers say.
pub fn is_exact(placed: &Placed, mode: Option<FloatMode>) -> bool {
    let inst = &placed.inst;
    match mode {
        _ if inst.row.has(Traits::DISPUTED_HIGH) && placed.keeps_high_half() => false,
        None => !computes_floats(inst.row) && !inst.clamp && inst.scale.is_none(),
        Some(mode) => {
            let can_scale = mode.is_regular() && Scale::works(mode, inst.row.result.width());
            inst.row.guard.admits_mode(mode) && (!inst.clamp || mode.dx10_clamp) && (inst.scale.is_none() || can_scale)
        }
    }
}

/// The machine's values as facts.
struct Abstract {
    transfer: Transfer,
    has_flushing_extremes: bool,
    /// The instruction being run has [`Traits::QUIET`].
    is_extreme: bool,
}

impl Domain for Abstract {
    type Value = Facts;

    fn width(&self, value: Facts) -> u8 {
        value.width
    }

    fn constant(&mut self, width: u8, bits: u64) -> Facts {
        Facts::constant(width, bits & mask(width))
    }

    fn apply(&mut self, op: Op, width: u8, operands: &[Facts]) -> Facts {
        let mode = self.transfer.0;
        if self.is_extreme && matches!(op, Op::FMin | Op::FMax | Op::FMed3) {
            let flushed = if mode.flushes(width) { class::DENORMAL } else { 0 };
            let mishandled = class::SIGNALLING | if self.has_flushing_extremes { 0 } else { flushed };
            if operands.iter().any(|operand| operand.classes() & mishandled != 0) {
                let quieted = if mode.ieee { class::SIGNALLING } else { 0 };
                return Facts { never: quieted | flushed & !mishandled, ..Facts::unknown(width) };
            }
        }
        self.transfer.apply(op, width, operands)
    }
}

impl Wave for Abstract {
    fn unknown(&mut self, _: Bank, width: u8) -> Facts {
        Facts::unknown(width)
    }

    /// Only the low word is ever asked for, or the high one, and nothing is known of either.
    fn ballot(&mut self, _: Facts) -> Facts {
        Facts::unknown(64)
    }

    fn lane_bit(&mut self, _: Facts) -> Facts {
        Facts::unknown(1)
    }

    /// With no lane active it reads one of which nothing is known.
    fn first_lane(&mut self, value: Facts) -> Facts {
        Facts::unknown(value.width)
    }

    fn begin(&mut self, row: &Row) {
        self.is_extreme = row.has(Traits::QUIET);
    }
}

/// Carries a state through instructions.
pub struct Follower {
    machine: Machine<Abstract>,
    /// Its facts are in the machine.
    pub state: WaveState,
}

impl Follower {
    pub fn new(state: &WaveState, processor: &'static Processor) -> Self {
        let has_flushing_extremes = processor.has(Features::FLUSHING_MIN_MAX);
        let wave =
            Abstract { transfer: Transfer(state.mode.unwrap_or_default()), has_flushing_extremes, is_extreme: false };
        let mut machine = Machine::new(wave, processor);
        state.facts.iter().for_each(|&(register, facts)| machine.set(register, facts));
        Self { machine, state: WaveState { facts: Vec::new(), ..*state } }
    }

    pub fn facts(&self, register: Register) -> Facts {
        let facts = self.machine.peek(register).unwrap_or(Facts::unknown(register.0.width()));
        Facts { uniform: register.0 != Bank::Vgpr || facts.is_constant(), ..facts }
    }

    /// Whether the hardware may touch a register by itself.
    pub fn is_busy(&self, register: Register) -> bool {
        !self.state.loading.get(register).is_empty() || self.state.draining.contains(register)
    }

    /// The original code waits before it touches a register, so what an instruction touches is there.
    pub fn arrive(&mut self, instruction: &Instruction) {
        if instruction.footprint.marks.contains(Marks::INDEXED) || self.state.is_indexing {
            return;
        }
        let WaveState { loading, draining, .. } = &mut self.state;
        if may_touch_one_half(instruction) {
            return;
        }
        // One matrix instruction can take its addend from another without waiting.
        if instruction.footprint.class != Class::Matrix {
            for_each_read(instruction, |register, halves| loading.remove(register, halves));
        }
        if instruction.footprint.class.is_alu() {
            for_each_write(instruction, |register, halves| {
                loading.remove(register, halves);
                draining.remove(register);
            });
        }
    }

    /// Runs an instruction, after [`Self::arrive`].
    pub fn execute(&mut self, instruction: &Instruction) {
        let footprint = &instruction.footprint;
        let parts = instruction.parts();
        let is_followed = footprint.class.is_alu() && !self.state.is_indexing && !footprint.writes_exec();
        if is_followed && !parts.is_empty() && parts.iter().all(|placed| is_exact(placed, self.state.mode)) {
            return self.machine.execute_together(parts);
        }
        footprint.written().for_each(|register| self.machine.forget(register));
        if let Some(halves) = loaded_halves(instruction) {
            footprint.written().for_each(|register| self.state.loading.insert(register, halves));
        }
        if footprint.marks.contains(Marks::READS_LATE) {
            self.state.draining.extend(footprint.read().filter(|register| register.0 == Bank::Vgpr));
        }
        if footprint.marks.contains(Marks::INDEXED) && footprint.class == Class::Control {
            self.state.is_indexing = footprint.marks.contains(Marks::STARTS_INDEXING);
        }
        if footprint.writes_exec() {
            self.state.has_foreign_lanes = may_wake_any_lane(instruction);
        }
        if footprint.class == Class::Call {
            let everything = RegisterSet::of_bank(Bank::Vgpr) | RegisterSet::of_bank(Bank::Sgpr);
            everything.iter().chain([(Bank::Scc, 0)]).for_each(|register| self.machine.forget(register));
        }
        if let Some(opaque) = instruction.as_opaque().filter(|_| footprint.marks.contains(Marks::SETS_MODE)) {
            self.state.mode = self.state.mode.and_then(|mode| opaque.mode_after(mode)).filter(|mode| mode.is_regular());
        }
        if let Some(facts) = instruction.loaded_facts() {
            footprint.written().for_each(|register| self.machine.set(register, facts));
        }
    }

    /// The state, with the facts of what is live. A dead half may get another value, so nothing is known of it.
    fn state_for(&self, live: &Live) -> WaveState {
        let known = |register| {
            let facts = self.machine.peek(register)?;
            let facts = match live.get(register) {
                Halves::LOW => Facts::from_bits(32, facts.zeros & 0xffff, facts.ones & 0xffff),
                Halves::HIGH => Facts::from_bits(32, facts.zeros & !0xffff, facts.ones & !0xffff),
                _ => Facts { uniform: false, ..facts },
            };
            is_informative(&facts).then_some((register, facts))
        };
        WaveState { facts: live.registers().iter().filter_map(known).collect(), ..self.state }
    }
}

fn is_informative(facts: &Facts) -> bool {
    facts.zeros | facts.ones != 0 || facts.never != 0 || facts.sign_bits > 1
}

/// Whether an instruction's footprint has whole registers where it may use, and have waited for, only a half.
fn may_touch_one_half(instruction: &Instruction) -> bool {
    let is_narrow = |opaque: &Opaque| ["16", "b8", "short", "byte"].iter().any(|it| opaque.mnemonic.contains(it));
    instruction.footprint.class != Class::ScalarMemory && instruction.as_opaque().is_some_and(is_narrow)
}

/// The halves of its results that an instruction writes some time after it issues.
fn loaded_halves(instruction: &Instruction) -> Option<Halves> {
    let footprint = &instruction.footprint;
    let mnemonic = instruction.mnemonic();
    let is_late = footprint.class.is_memory() || footprint.class == Class::Matrix || mnemonic.starts_with("s_sendmsg");
    let is_half = mnemonic.contains("_d16") && !mnemonic.contains("format");
    is_late.then(|| match (is_half, mnemonic.contains("_hi")) {
        (true, true) => Halves::HIGH,
        (true, false) => Halves::LOW,
        (false, _) => Halves::all(),
    })
}

/// Compilers get their masks from `exec` and from compares. Any other way to set it is taken to wake lanes at will.
fn may_wake_any_lane(instruction: &Instruction) -> bool {
    let has_constant = match instruction.as_opaque() {
        Some(opaque) => instruction.footprint.class == Class::Scalar && opaque.number(1).is_some(),
        None => instruction.parts()[0].inst.operands().iter().any(|operand| {
            instruction.footprint.class == Class::Scalar
                && matches!(operand.source, Source::Inline(_) | Source::Literal(_))
        }),
    };
    has_constant || ["s_not", "s_wqm", "s_orn", "s_or_not"].iter().any(|it| instruction.mnemonic().starts_with(it))
}

/// What becomes of a register's facts when another path has other ones.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
enum OnChange {
    Weaken,
    /// A loop could otherwise take a round for each bit.
    Forget,
}

impl WaveState {
    fn at_entry(descriptor: &Descriptor) -> Self {
        Self {
            facts: descriptor.work_item_ids.clone(),
            mode: descriptor.mode,
            loading: Live::default(),
            draining: RegisterSet::default(),
            is_indexing: false,
            has_foreign_lanes: false,
        }
    }

    fn fact(&self, register: Register) -> Option<Facts> {
        let place = self.facts.binary_search_by_key(&index_of(register), |&(known, _)| index_of(known));
        place.ok().map(|place| self.facts[place].1)
    }

    /// What holds whichever of two ways the code came. Registers outside `among` keep the facts that they have here.
    fn joined_facts(&self, other: &Self, among: impl Fn(Register) -> bool, change: OnChange) -> Vec<(Register, Facts)> {
        let join = |&(register, ours): &(Register, Facts)| {
            let both = if among(register) { ours.or(other.fact(register)?) } else { ours };
            let both = if both.classes() == ours.classes() { Facts { never: ours.never, ..both } } else { both };
            (is_informative(&both) && (change == OnChange::Weaken || both == ours)).then_some((register, both))
        };
        self.facts.iter().filter_map(join).collect()
    }

    fn or(&self, other: &Self, change: OnChange) -> Self {
        Self {
            facts: self.joined_facts(other, |_| true, change),
            mode: self.mode.filter(|&mode| other.mode == Some(mode)),
            loading: self.loading.union(other.loading),
            draining: self.draining | other.draining,
            is_indexing: self.is_indexing || other.is_indexing,
            has_foreign_lanes: self.has_foreign_lanes || other.has_foreign_lanes,
        }
    }
}

/// The state before each block.
pub fn solve(
    blocks: &Blocks,
    pauses: &[Pause],
    live_in: &[Live],
    descriptor: &Descriptor,
    processor: &'static Processor,
) -> Vec<Option<WaveState>> {
    let count = blocks.blocks.len();
    let is_lost = pauses.iter().any(|pause| pause.is_lost);
    let mut entry: Vec<Option<WaveState>> = vec![None; count];
    // By block: what is known of the lanes that join the others at its start.
    let mut resuming: Vec<Option<WaveState>> = vec![None; count];
    let mut visits = vec![0u8; count];
    let mut pending = BTreeSet::new();
    if let Some(first) = entry.first_mut() {
        *first = Some(Follower::new(&WaveState::at_entry(descriptor), processor).state_for(&live_in[0]));
        pending.insert(0);
    }
    while let Some(block) = pending.pop_first() {
        let Some(state) = &mut entry[block] else { continue };
        if let Some(resumed) = &resuming[block] {
            state.facts = state.joined_facts(resumed, |register| register.0 == Bank::Vgpr, OnChange::Weaken);
        }
        visits[block] = visits[block].saturating_add(1);
        let mut follower = Follower::new(state, processor);
        for instruction in blocks.code(block) {
            follower.arrive(instruction);
            follower.execute(instruction);
        }
        let mut pass_on = |known: &mut Option<WaveState>, next: usize| {
            let mut arriving = follower.state_for(&live_in[next]);
            if is_lost && blocks.last(block).footprint.writes_exec() {
                arriving.facts.retain(|(register, _)| register.0 != Bank::Vgpr);
            }
            let change = if visits[next] <= PATIENCE { OnChange::Weaken } else { OnChange::Forget };
            let joined = known.as_ref().map(|known| known.or(&arriving, change)).unwrap_or(arriving);
            if known.as_ref() != Some(&joined) {
                *known = Some(joined);
                pending.insert(next);
            }
        };
        blocks.blocks[block].successors.iter().for_each(|&next| pass_on(&mut entry[next], next));
        let resumed = pauses[block].resumes.iter().flat_map(|&other| &blocks.blocks[other].successors);
        resumed.for_each(|&next| pass_on(&mut resuming[next], next));
    }
    entry
}
