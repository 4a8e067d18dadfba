//! Float arithmetic as unknown functions. Most proofs need only that equal operands give equal results.

use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::aig::{AigGate, Circuit};
use super::words::{BitVector, as_constant, constant};
use crate::ir::{self, Concrete, Domain, FloatMode, Op};

/// An operator, the width of its result, and its operands.
pub type Application = (Op, u8, Vec<BitVector>);

#[derive(Debug)]
pub struct OpaqueCall {
    pub op: Op,
    pub operands: Vec<BitVector>,
    /// Gates of their own, which nothing ties to the operands until a proof needs it.
    pub result: BitVector,
    /// It was asked for again, as it is when both sides have it alike.
    pub is_shared: bool,
}

/// The true result, given a way to read each operand.
fn evaluate(op: Op, width: u8, operands: &[BitVector], read: impl Fn(&BitVector) -> u64) -> u64 {
    let word = |operand: &BitVector| ir::Word { bits: read(operand), width: operand.len() as u8 };
    let words: SmallVec<[_; 3]> = operands.iter().map(word).collect();
    Concrete(FloatMode::default()).apply(op, width, &words).bits
}

impl OpaqueCall {
    pub fn evaluate(&self, read: impl Fn(&BitVector) -> u64) -> u64 {
        evaluate(self.op, self.result.len() as u8, &self.operands, read)
    }
}

#[derive(Debug, Default)]
pub struct Calls {
    pub all: Vec<OpaqueCall>,
    numbers: FxHashMap<Application, usize>,
}

impl Calls {
    /// One result for two applications that are known to be equal, so that either is found under the other's name.
    pub fn make_equal(&mut self, circuit: &mut Circuit, first: Application, second: Application) -> BitVector {
        if self.numbers.contains_key(&second) {
            return self.make(circuit, second);
        }
        let result = self.make(circuit, first);
        if let AigGate::Result(number) = circuit.gates[result[0].gate()] {
            self.numbers.insert(second, number as usize);
        }
        result
    }

    /// The result of an operator with denormals kept.
    pub fn make(&mut self, circuit: &mut Circuit, (op, width, mut operands): Application) -> BitVector {
        operands.iter_mut().flatten().for_each(|bit| *bit = circuit.representative(*bit));
        if op.commutes() && operands[0] > operands[1] {
            operands.swap(0, 1);
        }
        if !op.is_opaque() && operands.iter().all(|operand| as_constant(operand).is_some()) {
            let bits = evaluate(op, width, &operands, |operand| as_constant(operand).unwrap_or_default());
            return constant(width.into(), bits.into());
        }
        let number = *self.numbers.entry((op, width, operands.clone())).or_insert(self.all.len());
        if let Some(call) = self.all.get_mut(number) {
            call.is_shared = true;
            return call.result.clone();
        }
        let values = std::array::from_fn(|case| evaluate(op, width, &operands, |word| circuit.simulated(word, case)));
        let result = circuit.push_word(AigGate::Result(number as u32), width, &values);
        self.all.push(OpaqueCall { op, operands, result: result.clone(), is_shared: false });
        result
    }
}
