//! Rules that rest on the flags of the source's operations.
//!
//! Such a rule has two forms. The one that is matched lives in its [`Licence`]. The one that is checked and proved is
//! the rule's own sides and conditions, which this file derives from what each flag promises.

use crate::ir::{Flags, Id, Op};
use crate::pattern::{Draft, Macros};
use crate::syntax::{Diagnostic, Form};

#[derive(Debug, Clone, Default)]
pub struct Licence {
    pub left: Id,
    pub right: Id,
    /// How many of the rule's conditions the analyses must prove. The others follow from the flags.
    pub conditions: usize,
    /// Terms of the left side whose operations must carry a flag.
    pub flags: Vec<(Id, Flags)>,
    /// Terms of the left side that nothing else may read, since the rule would not then save them.
    pub unshared: Vec<Id>,
}

/// Reads the flag that `word`, written at `place`, names, and checks that `term` can carry it.
pub(super) fn flag(word: &str, place: Form, draft: &Draft, term: Id, left: Id) -> Result<Flags, Diagnostic> {
    let op = draft.application_at(term).map(|(op, _)| op);
    let flag = if word == "partial" { Some(Flags::PARTIAL) } else { Flags::of_llvm(word) };
    let fits = |&flag: &Flags| match flag {
        Flags::NNAN | Flags::NINF => true,
        Flags::NSZ => term == left,
        Flags::PARTIAL if op == Some(Op::FpToSi) => true,
        _ => op.is_some_and(|op| promise(op, flag).is_some()),
    };
    flag.filter(fits).ok_or_else(|| place.error("this is no flag that the term can carry").with_help(FLAGS))
}

const FLAGS: &str = "the flags are `nnan`, `ninf`, `nsz` of the whole left side, `partial` of a shift or an `fptosi`, \
    `nuw` and `nsw` of `add`, `sub`, `mul` and `shl`, `exact` of a right shift, and `disjoint` of `or`";

/// The prelude's name for what a flag promises of the two operands of an integer operation.
fn promise(op: Op, flag: Flags) -> Option<&'static str> {
    Some(match (op, flag) {
        (Op::Add, Flags::NUW) => "unsigned-sum-fits",
        (Op::Add, Flags::NSW) => "signed-sum-fits",
        (Op::Sub, Flags::NUW) => "unsigned-difference-fits",
        (Op::Sub, Flags::NSW) => "signed-difference-fits",
        (Op::Mul, Flags::NUW) => "unsigned-product-fits",
        (Op::Mul, Flags::NSW) => "signed-product-fits",
        (Op::Shl, Flags::NUW) => "unsigned-shift-fits",
        (Op::Shl, Flags::NSW) => "signed-shift-fits",
        (Op::LShr | Op::AShr, Flags::EXACT) => "shift-is-exact",
        (Op::Shl | Op::LShr | Op::AShr, Flags::PARTIAL) => "amount-fits",
        (Op::Or, Flags::DISJOINT) => "disjoint",
        _ => return None,
    })
}

impl Licence {
    /// Adds what the flags promise to the conditions, and returns the two sides that are then equal.
    pub(super) fn obligation(&self, draft: &mut Draft, macros: &Macros, conditions: &mut impl Extend<Id>) -> [Id; 2] {
        let mut sides = [self.left, self.right];
        for &(term, flag) in &self.flags {
            let Some((op, operands)) = draft.application_at(term) else { continue };
            if let Some(name) = promise(op, flag) {
                conditions.extend([draft.expand(name, &operands[..2], macros)]);
            } else if flag == Flags::NSZ {
                let is_arithmetic = |side: &Id| draft.application_at(*side).is_some_and(|(op, _)| op.is_arithmetic());
                let name = if sides.iter().all(is_arithmetic) { "sum-with-zero" } else { "with-positive-zero" };
                sides = sides.map(|side| draft.expand(name, &[side], macros));
            } else if flag == Flags::PARTIAL {
                draft.restrict(term, [32]);
                draft.restrict(operands[0], [32, 64]);
                conditions.extend([draft.expand("fits-i32", &operands[..1], macros)]);
            } else {
                let floats = operands
                    .into_iter()
                    .zip(op.operands())
                    .filter(|(_, slot)| slot.is_float())
                    .map(|(operand, _)| operand);
                let result = (op.result().is_float() || matches!(op, Op::Select | Op::Xor | Op::And)).then_some(term);
                let name = if flag == Flags::NNAN { "never-nan" } else { "never-infinite" };
                conditions
                    .extend(floats.chain(result).map(|value| draft.expand(name, &[value], macros)).collect::<Vec<_>>());
            }
        }
        sides
    }
}
