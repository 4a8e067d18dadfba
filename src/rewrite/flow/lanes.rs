//! Where a lane that `exec` switches off is switched on again.
//!
//! A write under a narrower `exec` leaves the other lanes' values alive. So each lane is followed by itself: one that
//! pauses skips to where it resumes, and liveness and facts take that skip as an edge. The place is found by following
//! the lane's own bit through the masks that the code keeps, whatever their structure.

use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::Blocks;
use super::liveness::{passed_to_callee, returned};
use crate::analysis::{Facts, Transfer};
use crate::asm::{Class, Instruction, Marks, Opaque};
use crate::ir::{Domain, FloatMode, Op};
use crate::target::{Bank, EXEC, Kind, Placed, Processor, RegisterSet, Row, Run, Source, Use};

/// Following all lanes may take this many passes over the function. Real code takes about its depth of nesting.
const MAX_PASSES: usize = 64;

/// What becomes of the lanes that the last instruction of a block may switch off.
#[derive(Debug, Clone, Default)]
pub struct Pause {
    /// The blocks after which they may be active again.
    pub resumes: SmallVec<[usize; 2]>,
    /// The VGPRs that may be read from them meanwhile.
    pub exposed: RegisterSet,
    /// They were not followed to the end, so they may resume anywhere.
    pub is_lost: bool,
}

/// One lane's bit of each mask, by the mask's first SGPR.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Default)]
struct Bits {
    zeros: u128,
    ones: u128,
}

type LaneBit = Facts;

/// A lane's bit of a mask.
const SET: bool = true;
const CLEAR: bool = false;

fn known(bit: bool) -> LaneBit {
    Facts::constant(1, bit.into())
}

/// The use of a scalar row that applies its meaning to each lane of masks.
pub fn lane_use(row: &Row) -> Option<&Use> {
    let is_plain = |using: &&Use| {
        let mut operands = using.operands.iter().map(|&term| using.pattern[term]).zip(0..);
        using.pattern[using.term].width == 1 && operands.all(|(node, n)| node.op == Op::Input && node.payload() == n)
    };
    row.also.iter().filter(|_| row.form.is_scalar() && row.result != Kind::Scc).rfind(is_plain)
}

impl Bits {
    fn get(self, number: u16) -> LaneBit {
        let has = |set: u128| set.checked_shr(number.into()).unwrap_or(0) as u64 & 1;
        Facts::from_bits(1, has(self.zeros), has(self.ones))
    }

    fn set(&mut self, number: u16, bit: LaneBit) {
        let place = 1u128.checked_shl(number.into()).unwrap_or(0);
        self.zeros = self.zeros & !place | if bit.zeros == 1 { place } else { 0 };
        self.ones = self.ones & !place | if bit.ones == 1 { place } else { 0 };
    }

    fn with(mut self, number: u16, bit: bool) -> Self {
        self.set(number, known(bit));
        self
    }

    fn or(self, other: Self) -> Self {
        Self { zeros: self.zeros & other.zeros, ones: self.ones & other.ones }
    }

    fn of_constant(value: Option<i64>) -> LaneBit {
        match value {
            Some(value @ (0 | -1)) => known(value != 0),
            _ => Facts::unknown(1),
        }
    }

    fn logic(self, placed: &Placed) -> Option<LaneBit> {
        let using = lane_use(placed.inst.row)?;
        let operand = |source: Source<u16>| match source {
            Source::Register(Bank::Sgpr, number) => self.get(number),
            Source::Exec => self.get(EXEC),
            _ => Self::of_constant(source.constant(Kind::B64).map(|bits| bits as i64)),
        };
        let operands: SmallVec<[_; 3]> = placed.inst.operands().iter().map(|it| Some(operand(it.source))).collect();
        Some(placed.inst.execute(&mut Transfer(FloatMode::default()), using, &operands, None).result)
    }

    /// The new `exec` after `s_and_saveexec_b64` and its kin.
    fn after_saving(self, opaque: &Opaque, instruction: &Instruction) -> Option<LaneBit> {
        let (name, _) = opaque.mnemonic.strip_prefix("s_")?.split_once("_saveexec")?;
        let exec = self.get(EXEC);
        let source = match instruction.footprint.reads[..] {
            [Run { bank: Bank::Sgpr, first, .. }, _] => self.get(first),
            _ => Self::of_constant(opaque.number(1)),
        };
        let d = &mut Transfer(FloatMode::default());
        let (op, operands) = match name {
            "and" => (Op::And, [source, exec]),
            "or" => (Op::Or, [source, exec]),
            "xor" => (Op::Xor, [source, exec]),
            "andn2" | "and_not1" => (Op::And, [source, d.not(exec)]),
            "andn1" | "and_not0" => (Op::And, [d.not(source), exec]),
            _ => return Some(Facts::unknown(1)),
        };
        Some(d.op(op, operands))
    }

    fn step(&mut self, instruction: &Instruction, processor: &Processor) {
        let mask_size = u16::from(processor.lanes() / 32);
        let before = *self;
        for run in instruction.footprint.writes.iter().filter(|run| run.bank == Bank::Sgpr) {
            let first_mask = run.first - run.first % mask_size;
            (first_mask..run.first + run.count).for_each(|number| self.set(number, Facts::unknown(1)));
            if run.count == mask_size {
                self.set(run.first, before.written_by(instruction, run.first).unwrap_or(Facts::unknown(1)));
            }
        }
    }

    fn written_by(self, instruction: &Instruction, mask: u16) -> Option<LaneBit> {
        let exec = self.get(EXEC);
        let writes_lanes = !instruction.footprint.marks.contains(Marks::CROSS_LANE);
        match (instruction.footprint.class, instruction.as_opaque()) {
            (Class::Vector, _) => (writes_lanes && exec.zeros == 1).then_some(known(CLEAR)),
            (Class::Scalar, None) => self.logic(&instruction.parts()[0]),
            (Class::Scalar, Some(opaque)) => {
                self.after_saving(opaque, instruction).map(|new| if mask == EXEC { new } else { exec })
            }
            _ => None,
        }
    }
}

/// The masks of a lane that is active in the block, and that its last instruction switches off; `None` if none can be.
fn on_pausing(code: &[&Instruction], processor: &Processor) -> Option<Bits> {
    let (last, earlier) = code.split_last().filter(|(last, _)| last.footprint.writes_exec())?;
    let mut bits = Bits::default().with(EXEC, SET);
    earlier.iter().for_each(|instruction| bits.step(instruction, processor));
    // That the lane pauses says something of the mask which made it do so.
    let is_open = |run: &&Run| run.bank == Bank::Sgpr && !bits.get(run.first).is_constant();
    let cause = last.footprint.reads.iter().find(is_open).filter(|_| last.footprint.class == Class::Scalar);
    let cases = [CLEAR, SET].map(|bit| {
        let mut case = cause.map_or(bits, |run| bits.with(run.first, bit));
        case.step(last, processor);
        (case.get(EXEC).ones == 0).then(|| case.with(EXEC, CLEAR))
    });
    cases.into_iter().flatten().reduce(Bits::or)
}

/// The VGPRs that a block may read from its inactive lanes, or hand to code that may.
fn exposed_in(blocks: &Blocks, block: usize, processor: &Processor) -> RegisterSet {
    let mut exposed = RegisterSet::default();
    for footprint in blocks.code(block).iter().map(|instruction| &instruction.footprint) {
        if footprint.marks.contains(Marks::CROSS_LANE) {
            exposed.extend(footprint.read());
        } else if footprint.class == Class::Call {
            exposed |= passed_to_callee();
        }
    }
    if blocks.blocks[block].returns {
        exposed |= returned(blocks.last(block), processor);
    }
    exposed
}

/// One for each block.
pub fn pauses(blocks: &Blocks, processor: &Processor) -> Vec<Pause> {
    let vgprs = RegisterSet::of_bank(Bank::Vgpr);
    let exposed: Vec<_> = (0..blocks.blocks.len()).map(|block| exposed_in(blocks, block, processor) & vgprs).collect();
    let mut work_left = MAX_PASSES * blocks.instructions.len();
    let mut follow = |start: usize, bits: Bits| {
        let mut pause = Pause::default();
        let mut seen = FxHashMap::<usize, Bits>::default();
        let mut pending: Vec<_> = blocks.blocks[start].successors.iter().map(|&next| (next, bits)).collect();
        while let Some((block, arriving)) = pending.pop() {
            let mut bits = seen.get(&block).map_or(arriving, |known| known.or(arriving));
            if seen.insert(block, bits) == Some(bits) {
                continue;
            }
            let Some(rest) = work_left.checked_sub(blocks.code(block).len()) else {
                return Pause { resumes: SmallVec::new(), exposed: vgprs, is_lost: true };
            };
            work_left = rest;
            pause.exposed |= exposed[block];
            blocks.code(block).iter().for_each(|instruction| bits.step(instruction, processor));
            let exec = bits.get(EXEC);
            if exec.zeros == 0 && !pause.resumes.contains(&block) {
                pause.resumes.push(block);
            }
            if exec.ones == 0 {
                pending.extend(blocks.blocks[block].successors.iter().map(|&next| (next, bits.with(EXEC, CLEAR))));
            }
        }
        pause
    };
    let pause = |block| on_pausing(blocks.code(block), processor).map(|bits| follow(block, bits)).unwrap_or_default();
    (0..blocks.blocks.len()).map(pause).collect()
}
