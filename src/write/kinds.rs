//! Which nodes to write as floats. A DAG knows only widths, but both languages tell integers from floats.

use crate::ir::bits::{mask, sign_bit};
use crate::ir::float::Format;
use crate::ir::{Dag, Id, Node, Op, Scalar, Slot};

/// What some bits are taken for.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum ReadAs {
    Integer,
    Float,
}

impl ReadAs {
    pub fn float_if(is_float: bool) -> Self {
        if is_float { Self::Float } else { Self::Integer }
    }

    pub fn of(ty: Scalar) -> Self {
        Self::float_if(ty.is_float)
    }

    /// How an operand is read, where the result is read in this way.
    pub fn operand(self, slot: Slot) -> Self {
        if slot == Slot::Any { self } else { Self::float_if(slot.is_float()) }
    }

    pub fn scalar(self, width: u8) -> Scalar {
        Scalar::new(width, self == Self::Float)
    }
}

/// For each node, whether it is written as a float. Bitcasts go wherever a user disagrees.
pub fn floats(dag: &Dag) -> Vec<bool> {
    // Constants, and selects of constants, have no kind of their own.
    let mut kinds: Vec<Option<bool>> = Vec::with_capacity(dag.nodes.len());
    for (node, flags) in dag.nodes.iter().zip(&dag.flags) {
        let of = |id: Id| kinds[usize::from(id)];
        kinds.push(match node.op {
            Op::Const => None,
            Op::Input => Some(dag.parameter_of(node.payload() as usize).ty.element.is_float),
            Op::Select if !flags.is_empty() && Format::try_of(node.width).is_some() => Some(true),
            Op::Select => of(node[1]).max(of(node[2])),
            _ => Some(sign_operation(dag, node).map_or(node.op.result().is_float(), |(_, id)| of(id) == Some(true))),
        });
    }
    for output in &dag.outputs {
        for &lane in output.lanes.iter().flatten() {
            kinds[usize::from(lane)].get_or_insert(output.element.is_float);
        }
    }
    for (index, node) in dag.nodes.iter().enumerate().rev() {
        let result = ReadAs::float_if(*kinds[index].get_or_insert(false));
        for (&operand, &slot) in node.operands().iter().zip(node.op.operands()) {
            kinds[usize::from(operand)].get_or_insert(result.operand(slot) == ReadAs::Float);
        }
    }
    kinds.into_iter().map(|kind| kind == Some(true)).collect()
}

/// The float operators, innermost first, that a bitwise operation with the sign mask stands for, and their operand.
pub fn sign_operation(dag: &Dag, node: &Node) -> Option<(&'static [Op], Id)> {
    let sign = sign_bit(node.width);
    let (operators, bits): (&[Op], u64) = match node.op {
        Op::Xor => (&[Op::FNeg], sign),
        Op::And => (&[Op::FAbs], mask(node.width) ^ sign),
        Op::Or => (&[Op::FAbs, Op::FNeg], sign),
        _ => return None,
    };
    (0..2).find(|&side| dag[node[side]].as_constant() == Some(bits)).map(|side| (operators, node[1 - side]))
}
