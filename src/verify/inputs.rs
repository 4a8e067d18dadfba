//! The vectors that a DAG is run on.

use super::batch::{Column, LANES, VECTORS, Vectors, vectors_where};
use crate::analysis::Facts;
use crate::ir::bits::{mask, signed};
use crate::ir::float::Format;
use crate::ir::{Dag, Promise, Scalar};
use crate::verify::Values;

/// In this many vectors every float is moderate, so that long computations do not all end in NaN or infinity.
const TAME_VECTORS: usize = 3 * LANES;
/// Draws made to find a value that keeps a promise.
const ATTEMPTS: usize = 100;

#[derive(Debug)]
pub struct Inputs {
    /// One for each of [`Dag::inputs`].
    pub columns: Vec<Column>,
    /// The vectors in which some promise could not be kept.
    pub void: Vectors,
}

impl Inputs {
    pub fn draw(dag: &Dag, values: &mut Values) -> Self {
        let mut inputs = Self { columns: Vec::with_capacity(dag.inputs.len()), void: 0 };
        for input in &dag.inputs {
            let parameter = &dag.parameters[input.parameter];
            let (element, mut column) = (parameter.ty.element, [0; VECTORS]);
            let facts =
                (parameter.promise != Promise::default()).then(|| Facts::promised(element.width, parameter.promise));
            for vector in 0..VECTORS {
                column[vector] = match facts {
                    _ if parameter.uniform && vector % LANES > 0 => column[vector - 1],
                    None => inputs.value(element, vector, values),
                    Some(facts) => {
                        // A promise may rule out every moderate float.
                        let draw = |attempt: usize| inputs.value(element, (vector + attempt) % VECTORS, values);
                        let mut draws = (0..ATTEMPTS).map(draw).map(|bits| fitted(bits, facts));
                        draws.find(|&bits| facts.admit(bits)).unwrap_or_default()
                    }
                };
            }
            inputs.void |= facts.map_or(0, |facts| vectors_where(|vector| !facts.admit(column[vector])));
            inputs.columns.push(column);
        }
        inputs
    }

    fn value(&self, element: Scalar, vector: usize, values: &mut Values) -> u64 {
        match (element.is_float, vector < TAME_VECTORS) {
            (true, true) => values.moderate(Format::of(element.width)),
            (false, true) => values.integer(element.width),
            // Overflow and underflow show only where all inputs are extreme at once.
            (true, false) if vector < TAME_VECTORS + LANES => {
                let format = Format::of(element.width);
                if vector % LANES < 3 { values.huge(format) } else { values.tiny(format) }
            }
            // Comparisons need inputs that are equal.
            _ if !self.columns.is_empty() && values.rng.u8(..8) == 0 => {
                self.columns[values.rng.usize(..self.columns.len())][vector] & mask(element.width)
            }
            (true, false) => values.float(Format::of(element.width)),
            (false, false) => values.any(element.width),
        }
    }
}

/// The bits, changed to have the known bits and sign bits.
pub fn fitted(bits: u64, facts: Facts) -> u64 {
    signed(bits, facts.width - facts.sign_bits + 1) as u64 & facts.max() | facts.ones
}
