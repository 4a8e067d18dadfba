//! What cannot be lowered under a mixed or dynamic denormal mode.

use crate::ir::{Dag, Node, Op};
use crate::target::{Features, Processor};

#[derive(Debug, Clone, Copy, PartialEq, Eq, thiserror::Error)]
#[error("`{}` of f{width} is not supported on {processor} in a mixed or dynamic denormal mode", op.name())]
pub struct IrregularMode {
    op: Op,
    width: u8,
    processor: &'static str,
}

/// Refuses an operation whose code would have to know the mode. One instruction follows any mode by itself.
pub fn check_mode(dag: &Dag, processor: &Processor) -> Result<(), IrregularMode> {
    if dag.mode.is_regular() {
        return Ok(());
    }
    let is_emulated = |node: &Node| {
        let has_half = node.width == 16 || dag[node[0]].width == 16;
        match node.op {
            Op::FMin | Op::FMax | Op::FMinIeee | Op::FMaxIeee | Op::Minimum | Op::Maximum => {
                !processor.has(Features::FLUSHING_MIN_MAX)
            }
            Op::Floor | Op::Ceil | Op::FTrunc | Op::Rint => node.width != 32 && !processor.has(Features::GFX8),
            _ => has_half && !processor.has(Features::GFX8),
        }
    };
    for (node, _) in dag.nodes.iter().zip(dag.use_counts()).filter(|&(_, uses)| uses > 0) {
        if dag.mode.rules_out(node, &dag.nodes) || (dag.mode.is_irregular_for(node, &dag.nodes) && is_emulated(node)) {
            return Err(IrregularMode { op: node.op, width: dag[node[0]].width, processor: processor.name });
        }
    }
    Ok(())
}
