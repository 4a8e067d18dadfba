//! The widths at which an operator can be applied.

use crate::ir::{Op, Slot, library_function};

/// Each result width with its operands' widths, where integers have the given widths.
pub fn of(op: Op, integers: &[u8]) -> Vec<(u8, Vec<u8>)> {
    let slots: Vec<Slot> = op.operands().iter().copied().chain([op.result()]).collect();
    let widths = |float: Slot, others: &[Slot]| match () {
        () if slots.contains(&float) => vec![16, 32, 64],
        () if others.iter().any(|slot| slots.contains(slot)) => integers.to_vec(),
        () => vec![32],
    };
    let mut shapes = Vec::new();
    for own in widths(Slot::Float, &[Slot::Int, Slot::Any]) {
        for other in widths(Slot::OtherFloat, &[Slot::OtherInt]) {
            let fits = match op {
                Op::ZExt | Op::SExt | Op::FpExt => other < own,
                Op::Trunc | Op::FpTrunc => other > own,
                Op::Bswap => own % 16 == 0,
                Op::Exp2Estimate | Op::Log2Estimate | Op::SinEstimate | Op::CosEstimate => own < 64,
                _ if op.is_access() => false,
                _ if library_function(op).is_some() => own < 64,
                _ => own % 2 == 0 || !slots.contains(&Slot::Half),
            };
            let width = |slot: &Slot| match slot {
                Slot::Int | Slot::Float | Slot::Any => own,
                Slot::Count => own.min(32),
                Slot::Half => own / 2,
                Slot::OtherInt | Slot::OtherFloat => other,
                Slot::Bit => 1,
                Slot::I16 | Slot::F16 => 16,
                Slot::I64 => 64,
                Slot::I32 | Slot::F32 => 32,
            };
            shapes.extend(fits.then(|| (width(&op.result()), op.operands().iter().map(width).collect())));
        }
    }
    shapes
}

/// Every way to take one item from each list.
pub fn combinations<T: Copy>(lists: impl Iterator<Item = Vec<T>>) -> Vec<Vec<T>> {
    lists.fold(vec![Vec::new()], |starts, list| {
        starts.iter().flat_map(|start| list.iter().map(move |&item| [&start[..], &[item]].concat())).collect()
    })
}
