//! Which steps read and write each unit. None of this depends on the order.

use crate::emit::program::{Program, Unit};

/// The place of a step in the program that is being scheduled.
pub(super) type StepId = u32;

/// The depth of a step that needs no input: it makes a constant.
const CONSTANT_DEPTH: u32 = 0;

pub(super) struct Dependences {
    /// By step: the distinct units that it reads.
    reads: Lists,
    /// By step: the length of the longest path to it from an input.
    depths: Vec<u32>,
    /// By step: the input that arrives in the output register of its result.
    overwritten: Vec<Option<Unit>>,
    /// By unit: the steps that read it.
    readers: Lists,
    /// By unit: the step that writes it. An input has none.
    writers: Vec<Option<StepId>>,
}

impl Dependences {
    pub fn new(program: &Program) -> Self {
        let mut reads = Lists::with_capacity(program.steps.len());
        let mut depths = Vec::with_capacity(program.steps.len());
        let mut writers = vec![None; program.units.len()];
        for (number, step) in (0..).zip(&program.steps) {
            step.for_each_read(|unit| reads.add_to_open_list(unit));
            reads.close_list();
            let depth_after = |&unit: &Unit| match writers[unit as usize] {
                None => 1,
                Some(writer) if depths[writer as usize] == CONSTANT_DEPTH => CONSTANT_DEPTH,
                Some(writer) => depths[writer as usize] + 1,
            };
            let depth = reads.get(number).iter().map(depth_after).max().unwrap_or(CONSTANT_DEPTH);
            depths.push(depth);
            for unit in step.writes() {
                writers[unit as usize] = Some(number);
            }
        }

        let mut overwritten = vec![None; program.steps.len()];
        for &(unit, register) in &program.outputs {
            if let Some(writer) = writers[unit as usize]
                && let Some(input) = program.input_in(register)
            {
                overwritten[writer as usize] = Some(input);
            }
        }

        let readers = reads.inverted(program.units.len());
        Self { reads, depths, overwritten, readers, writers }
    }

    #[inline]
    pub fn reads(&self, step: StepId) -> &[Unit] {
        self.reads.get(step)
    }

    #[inline]
    pub fn depth(&self, step: StepId) -> u32 {
        self.depths[step as usize]
    }

    #[inline]
    pub fn is_constant(&self, step: StepId) -> bool {
        self.depth(step) == CONSTANT_DEPTH
    }

    #[inline]
    pub fn overwritten_input(&self, step: StepId) -> Option<Unit> {
        self.overwritten[step as usize]
    }

    #[inline]
    pub fn readers(&self, unit: Unit) -> &[StepId] {
        self.readers.get(unit)
    }

    #[inline]
    pub fn writer(&self, unit: Unit) -> Option<StepId> {
        self.writers[unit as usize]
    }
}

/// Numbered lists without repeats, stored end to end so that they take two allocations in all.
struct Lists {
    /// Where each list starts, and last where the one that is being filled does.
    starts: Vec<u32>,
    items: Vec<u32>,
}

impl Lists {
    fn with_capacity(lists: usize) -> Self {
        const USUAL_LENGTH: usize = 3;
        let mut starts = Vec::with_capacity(lists + 1);
        starts.push(0);
        Self { starts, items: Vec::with_capacity(lists * USUAL_LENGTH) }
    }

    fn len(&self) -> usize {
        self.starts.len() - 1
    }

    #[inline]
    fn add_to_open_list(&mut self, item: u32) {
        let start = self.starts[self.len()] as usize;
        if !self.items[start..].contains(&item) {
            self.items.push(item);
        }
    }

    fn close_list(&mut self) {
        self.starts.push(self.items.len() as u32);
    }

    #[inline]
    fn get(&self, list: u32) -> &[u32] {
        let start = self.starts[list as usize] as usize;
        let end = self.starts[list as usize + 1] as usize;
        &self.items[start..end]
    }

    /// For each item below `count`, the numbers of the lists that have it, in order.
    fn inverted(&self, count: usize) -> Self {
        // Running totals of the items say where each new list ends.
        let mut starts = vec![0u32; count + 1];
        for &item in &self.items {
            starts[item as usize] += 1;
        }
        for item in 1..=count {
            starts[item] += starts[item - 1];
        }

        // Filling each list from its end leaves its total at its start.
        let mut items = vec![0; self.items.len()];
        for list in (0..self.len() as u32).rev() {
            for &item in self.get(list) {
                starts[item as usize] -= 1;
                items[starts[item as usize] as usize] = list;
            }
        }
        Self { starts, items }
    }
}
