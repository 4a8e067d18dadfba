//! Decides, once for each site, whether a multiply and an add that may be fused are.
//!
//! Fused and unfused results differ, so the two forms can never share an e-class, and the output check must be told
//! which was meant. The choice is safe to make early: where both forms are one instruction neither is dearer.

use std::borrow::Cow;

use egg::Language;

use crate::ir::{Dag, Domain, Flags, Id, Node, Op};
use crate::target::{Features, Processor};

/// The DAG with no `fmuladd`, and with each `contract` pair that is worth it as an `fma`.
pub fn resolve_fusion<'d>(dag: &'d Dag, processor: &Processor) -> Cow<'d, Dag> {
    let is_choice = |(node, flags): (&Node, &Flags)| node.op == Op::FMulAdd || flags.contains(Flags::CONTRACT);
    if !dag.nodes.iter().zip(&dag.flags).any(is_choice) {
        return Cow::Borrowed(dag);
    }
    // A mad is the unfused form in one instruction, and unlike an fma it can take a literal.
    let fuses = |width: u8| {
        let has_mad = |feature| processor.has(feature) && dag.mode.flushes(width);
        match width {
            16 => processor.has(Features::GFX8) && !has_mad(Features::MAD_F16),
            32 => processor.has(Features::FAST_FMA) && !has_mad(Features::MAD_F32),
            _ => true,
        }
    };
    let uses = dag.use_counts();
    let contracts = |id: Id, op| dag[id].op == op && dag.flags[usize::from(id)].contains(Flags::CONTRACT);
    // The product under an addend, and whether it is negated on the way.
    let product = |addend: Id| {
        let (id, negated) = if dag[addend].op == Op::FNeg { (dag[addend][0], true) } else { (addend, false) };
        contracts(id, Op::FMul).then_some((id, negated))
    };

    let fused = dag.rewritten(|new, id, node, renamed| {
        let flags = dag.flags[usize::from(id)];
        let fma = |new: &mut Dag, operands: [Id; 3]| new.push(Node::new(Op::Fma, node.width, &operands), flags);
        match node.op {
            Op::FMulAdd if fuses(node.width) => Some(fma(new, [node[0], node[1], node[2]])),
            Op::FMulAdd => {
                let product = new.push(Node::new(Op::FMul, node.width, &[node[0], node[1]]), flags);
                Some(new.push(Node::new(Op::FAdd, node.width, &[product, node[2]]), flags))
            }
            Op::FAdd | Op::FSub if flags.contains(Flags::CONTRACT) && fuses(node.width) => {
                let sides = [0, 1].into_iter().filter_map(|side| Some((side, product(dag[id][side])?)));
                let (side, (product, negated)) = sides.min_by_key(|(_, (product, _))| uses[usize::from(*product)])?;
                let factors = dag[product].map_children(|factor| renamed[usize::from(factor)]);
                let mut negate_if = |negate: bool, value| if negate { new.op(Op::FNeg, [value]) } else { value };
                let factor = negate_if(negated != (node.op == Op::FSub && side == 1), factors[0]);
                let addend = negate_if(node.op == Op::FSub && side == 0, node[1 - side]);
                Some(fma(new, [factor, factors[1], addend]))
            }
            _ => None,
        }
    });
    Cow::Owned(fused)
}
