//! Orders a program's steps as nearly as can be like the original's.
//!
//! That keeps what the compiler's schedule was for: few registers, and work between a load and its use.

use super::program::{BlockProgram, WantedTime};

/// A step, and the position before whose anchor it runs.
#[derive(Debug, Clone, Copy)]
pub struct ScheduledStep {
    pub step: usize,
    pub position: usize,
}

/// By step, whether an anchor depends on it.
pub fn needed(program: &BlockProgram) -> Vec<bool> {
    let mut is_needed = vec![false; program.steps.len()];
    let mut pending: Vec<usize> = (0..program.steps.len()).filter(|&step| program.is_anchor(step)).collect();
    while let Some(step) = pending.pop() {
        if !std::mem::replace(&mut is_needed[step], true) {
            pending.extend(program.read_units(step).map(|unit| program.value(unit).producer));
        }
    }
    is_needed
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
enum VisitMark {
    Unseen,
    Open,
    Done,
}

struct TopologicalSort<'p> {
    program: &'p BlockProgram,
    marks: Vec<VisitMark>,
    /// By step, the first position at which all that it needs from anchors is there.
    earliest: Vec<usize>,
    /// Each step after those that it reads.
    sorted: Vec<usize>,
}

impl TopologicalSort<'_> {
    /// `None` if a step depends on itself, as an old and a new one can that each use the other's value.
    fn visit(&mut self, step: usize) -> Option<()> {
        let program = self.program;
        self.marks[step] = VisitMark::Open;
        let mut earliest = 0;
        for unit in program.read_units(step) {
            let producer = program.value(unit).producer;
            match self.marks[producer] {
                VisitMark::Unseen if !program.is_anchor(producer) => self.visit(producer)?,
                VisitMark::Done => {}
                _ => return None,
            }
            earliest = earliest.max(self.earliest[producer]);
        }
        self.earliest[step] = if program.is_anchor(step) { step + 1 } else { earliest };
        self.marks[step] = VisitMark::Done;
        self.sorted.push(step);
        Some(())
    }
}

impl BlockProgram {
    pub fn last_open(&self, position: usize) -> Option<usize> {
        self.is_open[..=position].iter().rposition(|&is_open| is_open)
    }

    fn next_open(&self, position: usize) -> Option<usize> {
        (position..self.is_open.len()).find(|&position| self.is_open[position])
    }
}

/// The steps that are needed, in order. `None` if an anchor would need a value before it can be computed.
pub fn ordered(program: &BlockProgram) -> Option<Vec<ScheduledStep>> {
    const UNBOUND: usize = usize::MAX;
    let count = program.steps.len();
    let mut walk = TopologicalSort {
        program,
        marks: vec![VisitMark::Unseen; count],
        earliest: vec![0; count],
        sorted: Vec::new(),
    };
    (0..program.is_open.len()).filter(|&step| program.is_anchor(step)).try_for_each(|step| walk.visit(step))?;
    let TopologicalSort { earliest, sorted, .. } = walk;
    let producers = |step: usize| program.read_units(step).map(|unit| program.value(unit).producer);

    let mut positions = vec![UNBOUND; count];
    for &step in &sorted {
        positions[step] = match program.steps[step].timing {
            WantedTime::At(position) | WantedTime::Before(position)
                if program.is_anchor(step) || position >= earliest[step] =>
            {
                position
            }
            WantedTime::At(_) | WantedTime::Before(_) => program.next_open(earliest[step])?,
            WantedTime::Early if !program.reads(step).is_empty() => {
                let operands = producers(step).map(|producer| positions[producer]).filter(|&at| at != UNBOUND);
                program.next_open(operands.fold(earliest[step], usize::max))?
            }
            WantedTime::Early | WantedTime::Late => UNBOUND,
        };
    }
    for &step in sorted.iter().rev() {
        if positions[step] < earliest[step] && !program.is_anchor(step) {
            return None;
        }
        for producer in producers(step) {
            if positions[producer] > positions[step] {
                positions[producer] = program.last_open(positions[step])?;
            }
        }
    }

    let mut slots: Vec<ScheduledStep> =
        sorted.into_iter().map(|step| ScheduledStep { step, position: positions[step] }).collect();
    let rank = |&ScheduledStep { step, position }: &ScheduledStep| match program.steps[step].timing {
        _ if program.is_anchor(step) => 2,
        WantedTime::Before(_) if producers(step).all(|producer| positions[producer] < position) => 0,
        _ => 1,
    };
    slots.sort_by_cached_key(|slot| (slot.position, rank(slot)));
    Some(slots)
}
