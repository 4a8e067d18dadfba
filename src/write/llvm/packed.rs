//! Two 16-bit lanes that were read as one vector operation, written as one again. LLVM's back end packs nothing itself.

use egg::Language;

use super::body::{FunctionBody, IrValue};
use super::operators::allowed_flags;
use crate::ir::{Dag, Flags, Id, Op, Scalar, Type};
use crate::write::kinds::{ReadAs, sign_operation};

/// How LLVM spells an operation on vectors.
enum Spelling {
    Negation,
    Binary,
    Shift,
    Intrinsic(&'static str),
}

fn spelling(op: Op) -> Option<Spelling> {
    Some(match op {
        Op::Add | Op::Sub | Op::Mul | Op::And | Op::Or | Op::Xor | Op::FAdd | Op::FSub | Op::FMul => Spelling::Binary,
        Op::FNeg => Spelling::Negation,
        Op::Shl | Op::LShr | Op::AShr => Spelling::Shift,
        Op::UMin | Op::UMax | Op::SMin | Op::SMax => Spelling::Intrinsic(op.name()),
        Op::UAddSat | Op::USubSat | Op::SAddSat | Op::SSubSat => Spelling::Intrinsic(op.name()),
        Op::Fma | Op::FMulAdd | Op::FAbs | Op::Canonicalize | Op::CopySign => Spelling::Intrinsic(op.name()),
        Op::Minimum | Op::Maximum => Spelling::Intrinsic(op.name()),
        Op::FMin => Spelling::Intrinsic("minimumnum"),
        Op::FMax => Spelling::Intrinsic("maximumnum"),
        _ => return None,
    })
}

/// Writes both lanes, if they do the same and all their operands are among `values`.
pub fn packed(dag: &Dag, pair: [Id; 2], values: &[IrValue], body: &mut FunctionBody) -> Option<[IrValue; 2]> {
    let ([low, high], [flags, high_flags]) = (pair.map(|id| &dag[id]), pair.map(|id| dag.flags[usize::from(id)]));
    let is_ready = |operand: Id| usize::from(operand) < values.len() && dag[operand].width == 16;
    let is_alike = low.op == high.op && flags == high_flags && low.all(is_ready) && high.all(is_ready);
    let spelling = spelling(low.op).filter(|_| is_alike && sign_operation(dag, low).is_none())?;

    let element = Scalar::new(16, low.op.result().is_float());
    let vector = Type { element, lanes: 2 };
    let ty = vector.in_llvm();
    let mut operands = Vec::new();
    for (index, &slot) in low.op.operands().iter().enumerate() {
        let mut whole = "poison".to_owned();
        for (lane, node) in [low, high].into_iter().enumerate() {
            let value = body.read(values[usize::from(node.operands()[index])], ReadAs::of(element).operand(slot));
            whole = body.line(format_args!("insertelement {ty} {whole}, {value}, i32 {lane}"));
        }
        operands.push(whole);
    }
    if matches!(spelling, Spelling::Shift) && !flags.contains(Flags::PARTIAL) {
        operands[1] = body.line(format_args!("and {ty} {}, <i16 15, i16 15>", operands[1]));
    }
    let words = allowed_flags(low.op, flags, element);
    let both = match spelling {
        Spelling::Negation => body.line(format_args!("fneg {words}{ty} {}", operands[0])),
        Spelling::Binary | Spelling::Shift => {
            body.line(format_args!("{} {words}{ty} {}, {}", low.op.name(), operands[0], operands[1]))
        }
        Spelling::Intrinsic(name) => {
            let arguments: Vec<_> = operands.iter().map(|operand| format!("{ty} {operand}")).collect();
            body.line(format_args!("call {words}{ty} @llvm.{name}.{vector}({})", arguments.join(", ")))
        }
    };
    Some([0, 1].map(|lane| body.instruction(element, format_args!("extractelement {ty} {both}, i32 {lane}"))))
}
