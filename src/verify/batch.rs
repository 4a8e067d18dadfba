//! Evaluation on many vectors at once, so that decoding an operator is paid once for all.

use crate::ir::bits::mask;
use crate::ir::float::{Format, class};
use crate::ir::{Concrete, Domain, FloatMode, Kernel, Op, Shape, Word, define, with_core};
use crate::verify::{Conjecture, Logic};

pub const VECTORS: usize = 32;
/// The vectors come in waves of this many active lanes.
pub const LANES: usize = 4;

/// One value for each vector.
pub type Column = [u64; VECTORS];
/// A set of vectors.
pub type Vectors = u32;

/// The vectors that pass a test.
#[inline]
pub fn vectors_where(test: impl Fn(usize) -> bool) -> Vectors {
    (0..VECTORS).fold(0, |set, vector| set | Vectors::from(test(vector)) << vector)
}

/// The members of a set of vectors, in order.
#[inline]
pub fn members(mut set: Vectors) -> impl Iterator<Item = usize> {
    std::iter::from_fn(move || {
        let first = (set != 0).then(|| set.trailing_zeros() as usize);
        set &= set.wrapping_sub(1);
        first
    })
}

#[derive(Debug, Clone, Copy)]
pub struct Value {
    slot: u32,
    pub width: u8,
    is_constant: bool,
}

/// A pool of columns. A new one lasts until the next [`sweep`](Self::sweep), unless it is held.
#[derive(Debug)]
pub struct Batch {
    pub mode: FloatMode,
    columns: Vec<Column>,
    holders: Vec<u32>,
    free: Vec<u32>,
    fresh: Vec<u32>,
}

impl Batch {
    pub fn new(mode: FloatMode) -> Self {
        let numbers = || Vec::with_capacity(64);
        Self { mode, columns: Vec::with_capacity(64), holders: numbers(), free: numbers(), fresh: numbers() }
    }

    /// The column must have no bits above the width.
    #[inline]
    pub fn store(&mut self, width: u8, column: &Column) -> Value {
        let slot = self.free.pop().unwrap_or_else(|| self.grow());
        (self.columns[slot as usize], self.holders[slot as usize]) = (*column, 1);
        self.fresh.push(slot);
        Value { slot, width, is_constant: false }
    }

    /// Stores columns for good.
    pub fn kept(&mut self, widths: &[u8], columns: &[Column]) -> Vec<Value> {
        let values: Vec<Value> = widths.iter().zip(columns).map(|(&width, column)| self.store(width, column)).collect();
        values.iter().for_each(|&value| self.hold(value));
        values
    }

    #[cold]
    fn grow(&mut self) -> u32 {
        self.columns.push([0; VECTORS]);
        self.holders.push(0);
        self.holders.len() as u32 - 1
    }

    #[inline]
    pub fn hold(&mut self, value: Value) {
        self.holders[value.slot as usize] += 1;
    }

    #[inline]
    pub fn release(&mut self, value: Value) {
        self.release_slot(value.slot);
    }

    #[inline]
    fn release_slot(&mut self, slot: u32) {
        self.holders[slot as usize] -= 1;
        if self.holders[slot as usize] == 0 {
            self.free.push(slot);
        }
    }

    pub fn nans(&self, value: Value) -> Vectors {
        let (format, column) = (Format::of(value.width), &self[value]);
        vectors_where(|at| format.is_nan(column[at]))
    }

    pub fn sweep(&mut self) {
        while let Some(slot) = self.fresh.pop() {
            self.release_slot(slot);
        }
    }
}

impl std::ops::Index<Value> for Batch {
    type Output = Column;

    #[inline]
    fn index(&self, value: Value) -> &Column {
        &self.columns[value.slot as usize]
    }
}

/// Runs an operator's function down three columns.
struct Loop<'b>([&'b Column; 3], &'b mut Column);

impl Kernel for Loop<'_> {
    type Output = ();

    #[inline(always)]
    fn run(self, function: impl Fn(u64, u64, u64) -> u64) {
        let Self([a, b, c], results) = self;
        for vector in 0..VECTORS {
            results[vector] = function(a[vector], b[vector], c[vector]);
        }
    }
}

impl Domain for Batch {
    type Value = Value;

    #[inline]
    fn width(&self, value: Value) -> u8 {
        value.width
    }

    fn constant(&mut self, width: u8, bits: u64) -> Value {
        Value { is_constant: true, ..self.store(width, &[bits & mask(width); VECTORS]) }
    }

    fn apply(&mut self, op: Op, width: u8, operands: &[Value]) -> Value {
        let [a, b, c] = std::array::from_fn(|index| operands[index.min(operands.len() - 1)]);
        match op {
            Op::ZExt => return Value { width, ..a },
            // Definitions compute much from their constant operands alone.
            Op::Select if a.is_constant => return if self[a][0] != 0 { b } else { c },
            _ if a.is_constant && b.is_constant && c.is_constant => {
                let words = [a, b, c].map(|value| Word { bits: self[value][0], width: value.width });
                return self.constant(width, Concrete(self.mode).apply(op, width, &words[..operands.len()]).bits);
            }
            _ => {}
        }
        let (shape, mut results) = (Shape { result: width, source: a.width, mode: self.mode }, [0; VECTORS]);
        match with_core(op, shape, Loop([&self[a], &self[b], &self[c]], &mut results)) {
            Some(()) => self.store(width, &results),
            None => define(self, op, width, operands),
        }
    }
}

impl Logic for Batch {
    type Set = Vectors;

    const NONE: Vectors = 0;

    #[inline]
    fn both(&mut self, first: Vectors, second: Vectors) -> Vectors {
        first & second
    }

    #[inline]
    fn others(&mut self, set: Vectors) -> Vectors {
        !set
    }

    fn matching(&mut self, value: Value, mask: u64, wanted: u64) -> Vectors {
        let column = &self[value];
        vectors_where(|at| column[at] & mask == wanted)
    }

    fn in_classes(&mut self, value: Value, classes: u16) -> Vectors {
        if classes == class::NAN {
            return self.nans(value);
        }
        let (format, column) = (Format::of(value.width), &self[value]);
        vectors_where(|at| format.class_of(column[at]) & classes != 0)
    }

    fn spread(&mut self, set: Vectors, width: u8, bits: u64) -> Value {
        let mut column = [0; VECTORS];
        members(set).for_each(|at| column[at] = bits & mask(width));
        self.store(width, &column)
    }

    fn set_mode(&mut self, mode: FloatMode) {
        self.mode = mode;
    }

    #[inline]
    fn hold(&mut self, value: Value) {
        Batch::hold(self, value);
    }

    #[inline]
    fn release(&mut self, value: Value) {
        self.release_slot(value.slot);
    }

    #[inline]
    fn tidy(&mut self) {
        self.sweep();
    }
}

/// The vectors on which a conjecture is false, given a column for each unknown.
pub fn failing_vectors(conjecture: &impl Conjecture, columns: &[Column]) -> Vectors {
    let mut batch = Batch::new(FloatMode::default());
    let unknowns = batch.kept(conjecture.widths(), columns);
    conjecture.failures(&mut batch, &unknowns).into_iter().fold(0, |all, failing| all | failing)
}
