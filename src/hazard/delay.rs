//! `s_delay_alu`, which tells gfx11 what an instruction will wait for so that it can run another wave meanwhile.
//!
//! These are hints, and change no result. They are placed as LLVM's `AMDGPUInsertDelayAlu` places them.

use std::fmt::{self, Display, Formatter};

use super::event::{Ports, Span};
use super::{Event, Kinds};
use crate::asm::{Footprint, Instruction, Marks};
use crate::target::{Features, Processor, Rate};

/// The most vector instructions, transcendentals and scalar cycles that a hint can count back.
const VECTOR_REACH: u8 = 4;
const TRANSCENDENTAL_REACH: u8 = 3;
const SCALAR_REACH: u8 = 3;
/// The most instructions that can lie between a hint and the second that it speaks of.
const MAX_SKIP: usize = 5;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
enum Dependence {
    /// On the vector instruction so many back, not counting transcendentals.
    Vector(u8),
    Transcendental(u8),
    ScalarCycles(u8),
}

/// One `s_delay_alu`: what the next instruction waits for, and what the one so many after that does.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Delay {
    first: Dependence,
    second: Option<(usize, Dependence)>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
enum Pipe {
    Vector,
    Transcendental,
    Scalar,
}

const PIPES: [(Kinds, Pipe); 3] =
    [(Kinds::TRANSCENDENTAL, Pipe::Transcendental), (Kinds::VECTOR, Pipe::Vector), (Kinds::SCALAR, Pipe::Scalar)];

/// Half a register whose value is on its way.
#[derive(Debug, Clone, Copy)]
struct Awaited {
    half: u16,
    pipe: Pipe,
    cycles_left: u8,
    /// How many have issued from its writer on, in each pipe.
    vectors: u8,
    transcendentals: u8,
}

/// The hints for a run of instructions, in order, each with the index of the instruction that it goes before.
///
/// The run should have its other waits already, since a hint counts the instructions that it skips. Hints that it has
/// are ignored, and must go. Nothing is taken to be under way when it starts.
pub fn delay_hints<'i>(run: impl IntoIterator<Item = &'i Instruction>, processor: &Processor) -> Vec<(usize, Delay)> {
    let mut hints = Vec::<(usize, Delay)>::new();
    if !processor.has(Features::GFX11) {
        return hints;
    }
    let mut pipes = Pipes::default();
    // Where the last hint stands among the instructions that count, if it has room for a second dependence.
    let mut open: Option<usize> = None;
    let kept = run.into_iter().enumerate().filter(|(_, instruction)| instruction.mnemonic() != "s_delay_alu");
    for (place, (index, instruction)) in kept.enumerate() {
        let [Some(first), second] = pipes.issue(instruction, processor) else { continue };
        let skip = open.take().map(|hinted| place - hinted).filter(|&skip| skip <= MAX_SKIP && second.is_none());
        if let (Some(skip), Some((_, last))) = (skip, hints.last_mut()) {
            last.second = Some((skip, first));
        } else {
            hints.push((index, Delay { first, second: second.map(|second| (0, second)) }));
            open = second.is_none().then_some(place);
        }
    }
    hints
}

#[derive(Default)]
struct Pipes {
    results: Vec<Awaited>,
    /// The first half of the SGPR that a vector instruction wrote last.
    last_sgpr: Option<u16>,
}

impl Pipes {
    /// Moves past an instruction, and returns what it depends on.
    fn issue(&mut self, instruction: &Instruction, processor: &Processor) -> [Option<Dependence>; 2] {
        let event = Event::of(instruction, processor);
        let rate = instruction.as_opaque().map_or_else(|| Some(instruction.parts()[0].inst.row.rate), |it| it.rate);
        let pipe = PIPES.into_iter().find(|&(kinds, _)| event.kinds.contains(kinds)).map(|(_, pipe)| pipe);
        let Footprint { reads, writes, marks, .. } = &instruction.footprint;
        let has_registers = !reads.is_empty() || !writes.is_empty() || marks.contains(Marks::SETS_MODE);
        if event.kinds.contains(Kinds::SCALAR_MEMORY) || (pipe == Some(Pipe::Scalar) && has_registers) {
            self.wait_for_sgprs();
        }
        if event.kinds.intersects(Kinds::VECTOR_MEMORY | Kinds::LDS | Kinds::EXPORT | Kinds::VECTOR_WAIT) {
            self.results.clear();
        }

        let mut dependences = [None; 2];
        if let Some(pipe) = pipe {
            let named = |port| {
                let operands = event.operands.iter().filter(move |(ports, _)| ports.contains(port));
                operands.filter(|(ports, _)| !ports.contains(Ports::IMPLIED)).map(|&(ports, span)| (ports, span))
            };
            // `v_writelane` does not wait for the lanes that it keeps.
            let is_kept = |ports: Ports| event.kinds.contains(Kinds::LANE_WRITE) && ports.contains(Ports::RESULT);
            let is_read = |it: &mut Awaited| {
                named(Ports::SOURCE).any(|(ports, span)| !is_kept(ports) && span.halves().contains(&it.half))
            };
            dependences = dependences_on(&self.results.extract_if(.., is_read).collect::<Vec<_>>());
            for (index, (_, span)) in named(Ports::RESULT).enumerate() {
                // A carry is ready as soon as a scalar result would be.
                let is_scalar = index > 0 && span.overlaps(Span::SGPRS);
                let usual = if pipe == Pipe::Scalar { Rate::Scalar } else { Rate::Full };
                let cycles_left = processor.time(if is_scalar { Rate::Scalar } else { rate.unwrap_or(usual) }).latency;
                self.results.retain(|it| !span.halves().contains(&it.half));
                let result = |half| Awaited { half, pipe, cycles_left, vectors: 0, transcendentals: 0 };
                self.results.extend(span.halves().map(result));
                if pipe != Pipe::Scalar && span.overlaps(Span::SGPRS) {
                    self.last_sgpr = Some(span.halves().start);
                }
            }
        }
        self.advance(pipe, event.states);
        dependences
    }

    /// A scalar instruction waits by itself for the last SGPR from the vector unit, and so for all that came before.
    fn wait_for_sgprs(&mut self) {
        if let Some(last) = self.results.iter().find(|it| Some(it.half) == self.last_sgpr).copied() {
            self.results.retain(|it| it.pipe != Pipe::Vector || last.pipe != Pipe::Vector || it.vectors < last.vectors);
            self.last_sgpr = None;
        }
    }

    fn advance(&mut self, pipe: Option<Pipe>, cycles: u8) {
        self.results.retain_mut(|result| {
            result.cycles_left = result.cycles_left.saturating_sub(cycles);
            result.vectors += u8::from(pipe == Some(Pipe::Vector));
            result.transcendentals += u8::from(pipe == Some(Pipe::Transcendental));
            let is_in_reach = match result.pipe {
                Pipe::Vector => result.vectors <= VECTOR_REACH,
                Pipe::Transcendental => result.transcendentals <= TRANSCENDENTAL_REACH,
                Pipe::Scalar => true,
            };
            result.cycles_left > 0 && is_in_reach
        });
    }
}

/// The two that matter most of the dependences on some results.
fn dependences_on(results: &[Awaited]) -> [Option<Dependence>; 2] {
    let of = |pipe| results.iter().filter(move |result| result.pipe == pipe);
    // To wait for a transcendental is to wait for the vector instructions before it.
    let since_transcendental = of(Pipe::Transcendental).map(|it| it.vectors).min().unwrap_or(u8::MAX);
    let all = [
        of(Pipe::Transcendental).map(|it| it.transcendentals).min().map(Dependence::Transcendental),
        of(Pipe::Vector)
            .map(|it| it.vectors)
            .min()
            .filter(|&back| back <= since_transcendental)
            .map(Dependence::Vector),
        of(Pipe::Scalar).map(|it| it.cycles_left.min(SCALAR_REACH)).max().map(Dependence::ScalarCycles),
    ];
    let mut present = all.into_iter().flatten();
    [present.next(), present.next()]
}

impl Display for Dependence {
    fn fmt(&self, out: &mut Formatter) -> fmt::Result {
        match self {
            Dependence::Vector(back) => write!(out, "VALU_DEP_{back}"),
            Dependence::Transcendental(back) => write!(out, "TRANS32_DEP_{back}"),
            Dependence::ScalarCycles(cycles) => write!(out, "SALU_CYCLE_{cycles}"),
        }
    }
}

impl Display for Delay {
    fn fmt(&self, out: &mut Formatter) -> fmt::Result {
        write!(out, "s_delay_alu instid0({})", self.first)?;
        let Some((skip, second)) = self.second else { return Ok(()) };
        match skip {
            0 => {}
            1 => out.write_str(" | instskip(NEXT)")?,
            _ => write!(out, " | instskip(SKIP_{})", skip - 1)?,
        }
        write!(out, " | instid1({second})")
    }
}
