//! LDS, as the DAG and the code each see it.
//!
//! Each vector has a memory of its own. What lanes see of each other's writes follows from the order of the accesses,
//! so both sides must also make the same accesses in the same order.

use std::hash::BuildHasher;

use rustc_hash::{FxBuildHasher, FxHashMap};

use super::{Mismatch, describe};
use crate::emit::{Code, Issue};
use crate::ir::bits::mask;
use crate::ir::{Dag, Op};
use crate::target::{Features, Form, Processor};
use crate::verify::batch::{Batch, Column, VECTORS, Vectors, members, vectors_where};
use crate::verify::inputs::Inputs;
use crate::verify::interpret::Expected;

/// A word, and those of its bits that may be anything.
#[derive(Debug, Clone, Copy, Default)]
struct Cell {
    bits: u64,
    open: u64,
}

#[derive(Debug)]
struct Access {
    op: Op,
    addresses: Column,
    data: [Cell; VECTORS],
}

#[derive(Debug, Default)]
pub struct Memory {
    /// By vector and address.
    written: FxHashMap<(usize, u64), Cell>,
    log: Vec<Access>,
    /// The vectors in which an address was open, after which nothing is known.
    lost: Vectors,
}

fn cells(value: Expected, batch: &Batch) -> [Cell; VECTORS] {
    std::array::from_fn(|at| Cell {
        bits: batch[value.bits][at],
        open: if value.unknown >> at & 1 == 1 { mask(32) } else { value.open.map_or(0, |open| batch[open][at]) },
    })
}

impl Memory {
    /// Carries out a load, a store or an atomic add, and gives the words that were there before.
    pub fn access(&mut self, op: Op, operands: &[Expected], batch: &mut Batch) -> Expected {
        let addresses = cells(operands[op.address_operand()], batch);
        let data = operands.get(1 - op.address_operand()).map_or([Cell::default(); _], |&data| cells(data, batch));
        self.lost |= vectors_where(|at| addresses[at].open != 0);
        let addresses = addresses.map(|address| address.bits);
        let old: [Cell; VECTORS] = std::array::from_fn(|at| {
            let (place, data) = ((at, addresses[at]), data[at]);
            let old = self.written.get(&place).copied();
            let old = old.unwrap_or(Cell { bits: FxBuildHasher.hash_one(place) & mask(32), open: 0 });
            let sum = Cell { bits: (old.bits + data.bits) & mask(32), open: mask(32) * (old.open | data.open).min(1) };
            if op != Op::Load {
                self.written.insert(place, if op == Op::Store { data } else { sum });
            }
            old
        });
        self.log.push(Access { op, addresses, data });
        let open = Some(old.map(|cell| cell.open)).filter(|open| *open != [0; VECTORS]);
        let open = open.map(|open| batch.store(32, &open));
        Expected { bits: batch.store(32, &old.map(|cell| cell.bits)), open, unknown: self.lost }
    }

    pub fn is_untouched(&self) -> bool {
        self.log.is_empty()
    }

    /// Compares the code's accesses with these, which are the DAG's.
    pub fn compare(&self, code: &Memory, dag: &Dag, inputs: &Inputs) -> Result<(), Mismatch> {
        if !self.log.iter().map(|access| access.op).eq(code.log.iter().map(|access| access.op)) {
            return Err(Mismatch::Memory("makes other accesses than the DAG, or makes them in another order"));
        }
        for (number, (wanted, made)) in self.log.iter().zip(&code.log).enumerate() {
            for at in members(!(self.lost | inputs.void)) {
                let address = Cell { bits: wanted.addresses[at], open: 0 };
                for (part, cell, found) in
                    [("address", address, made.addresses[at]), ("data", wanted.data[at], made.data[at].bits)]
                {
                    if (cell.bits ^ found) & !cell.open != 0 {
                        let (inputs, result) =
                            (describe(dag, inputs, at), format!("the {part} of access {}", number + 1));
                        return Err(Mismatch::Result { inputs, result, expected: cell.bits, found });
                    }
                }
            }
        }
        Ok(())
    }
}

/// Checks that the code sets `m0` where it must, and touches no register that an access has yet to write.
pub fn check_protocol(code: &Code, processor: &Processor) -> Result<(), Mismatch> {
    if code.memory.sets_limit.is_none() && !processor.has(Features::GFX9) {
        return Err(Mismatch::Memory("accesses LDS without setting `m0`"));
    }
    // Accesses are numbered from 1, and finish in order.
    let (mut started, mut finished, mut writers) = (0usize, 0, FxHashMap::default());
    for (index, placed) in code.instructions.iter().enumerate() {
        let wait = code.memory.wait_before(index).filter(|_| code.issues[index] != Issue::Alongside);
        finished = finished.max(wait.map_or(0, |count| started.saturating_sub(count.into())));
        if placed.read().chain(placed.written()).any(|register| writers.get(&register) > Some(&finished)) {
            return Err(Mismatch::Illegal { instruction: placed.to_string(), fault: "does not wait for a load" });
        }
        if placed.inst.row.form == Form::Ds {
            started += 1;
            writers.extend(placed.written().map(|register| (register, started)));
        }
    }
    if finished < started && code.memory.wait_before(code.instructions.len()) != Some(0) {
        return Err(Mismatch::Memory("ends before its accesses do"));
    }
    Ok(())
}
