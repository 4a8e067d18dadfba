//! Settles which family of 8-bit floats a conversion means, where that is the processor's own.

use std::borrow::Cow;

use egg::Language;

use super::promote::{Held, Promoter};
use crate::ir::{Dag, Domain, Op, define, fp8};
use crate::target::{Features, Processor};

/// The family that the instructions convert, if there are any.
fn family(features: Features) -> Option<u64> {
    features.contains(Features::FP8).then_some(if features.contains(Features::FP8_FNUZ) { fp8::FNUZ } else { 0 })
}

pub fn settle_fp8<'d>(dag: &'d Dag, processor: &Processor) -> Cow<'d, Dag> {
    let converts = || dag.nodes.iter().any(|node| node.op.converts_fp8());
    let Some(family) = family(processor.features).filter(|_| converts()) else { return Cow::Borrowed(dag) };
    Cow::Owned(dag.rewritten(|new, id, mut node, _| {
        let is_conversion = node.op.converts_fp8();
        let format = node.children_mut().last_mut().filter(|_| is_conversion)?;
        let number = new[*format].as_constant().filter(|number| number & fp8::NATIVE != 0)?;
        *format = new.constant(32, number & fp8::BF8 | family);
        Some(new.push(node, dag.flags[usize::from(id)]))
    }))
}

impl Promoter<'_, '_> {
    /// A format that the processor lacks is converted bit by bit. Its own is refused if it has none.
    pub(super) fn convert_fp8(&mut self, op: Op, width: u8, operands: &[Held]) -> Held {
        match operands[operands.len() - 1].value.constant() {
            Some(number) if number & fp8::NATIVE != 0 => self.refuse(op, width),
            Some(number) if Some(number & !fp8::BF8) == family(self.graph.features()) => {
                let values: Vec<_> = operands.iter().map(|operand| operand.value).collect();
                Held { value: self.graph.apply(op, width, &values), width }
            }
            _ => define(self, op, width, operands),
        }
    }
}
